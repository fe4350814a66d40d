/* addresses.c: checks that each access through a physical pointer lies within a known buffer.
 *
 * Skips: cooperative loads and stores, whose extent is not that of their pointer's type.
 * Cost:  O(code). A check walks the table of buffers as far as the address.
 */
#include "ir/cfg.h"
#include "passes/instrument/accesses.h"
#include "passes/instrument/guard.h"
#include "passes/instrument/instrument.h"
#include "passes/instrument/layout.h"

/* Entry 0 says where the lengths start. */
enum { FIRST_ADDRESS = 1 };

/* The tag of a pointer that an access chain made is 1 + a place in `pointees`. */
struct checker {
    struct instrument t;
    struct layouts layouts;
    VEC(struct laid_type) pointees;
    uint32_t check;
};

/* One round of the search, in a loop of one block. Returns whether the bytes are in buffer `n`. */
static uint32_t build_round(struct site at, uint32_t table, uint32_t n, uint32_t lengths,
                            const uint32_t *params, uint32_t *goes_on)
{
    struct ir *ir = at.ir;
    uint32_t wide = type_address(ir), address = params[1], last_byte = params[2];
    uint32_t start = build_table_read(at, table, n);
    uint32_t length = build_table_read(at, table, BUILD_WORD(at, IAdd, lengths, n));
    uint32_t offset = BUILD(at, ISub, wide, address, start);
    uint32_t room = BUILD(at, ISub, wide, length, offset);

    uint32_t is_listed =
        BUILD_TEST(at, ULessThan, n, BUILD_WORD(at, ArrayLength, table, ir_lit(ir, 0)));
    uint32_t is_buffer = BUILD_TEST(at, INotEqual, start, constant_scalar(ir, wide, UINT64_MAX));
    uint32_t is_below = BUILD_TEST(at, ULessThanEqual, start, address);
    uint32_t starts_within = BUILD_TEST(at, ULessThan, offset, length);
    uint32_t ends_within = BUILD_TEST(at, ULessThan, BUILD(at, UConvert, wide, last_byte), room);

    uint32_t may_hold =
        BUILD_TEST(at, LogicalAnd, BUILD_TEST(at, LogicalAnd, is_listed, is_buffer), is_below);
    uint32_t fits = BUILD_TEST(at, LogicalAnd, starts_within, ends_within);
    *goes_on = BUILD_TEST(at, LogicalAnd, may_hold, BUILD_TEST(at, LogicalNot, fits));
    return BUILD_TEST(at, LogicalAnd, may_hold, fits);
}

/* It takes the instruction's index, the address, and the offset from there of the last byte. */
static uint32_t make_check(struct instrument *t)
{
    struct ir *ir = t->ir;
    uint32_t table = instrument_buffer(t, BINDING_ADDRESSES),
             first = constant_uint(ir, FIRST_ADDRESS);
    struct helper h = helper_begin(ir, "inst_check_address", type_bool(ir),
                                   IR_ARGS(type_word(ir), type_address(ir), type_word(ir)));
    uint32_t lengths =
        BUILD_WORD(h.at, UConvert, build_table_read(h.at, table, constant_uint(ir, 0)));

    lengths = BUILD_WORD(h.at, ISub, lengths, first);

    uint32_t entry = ir_block_of(ir, h.at.before), loop = cfg_cut(ir, h.function, h.at.before);
    uint32_t merge = cfg_cut(ir, h.function, h.at.before), goes_on;
    struct site round = {ir, ir_terminator(ir, loop)};
    uint32_t n = BUILD_WORD(round, Phi, first, entry, first, loop);
    uint32_t found = build_round(round, table, n, lengths, h.params, &goes_on);
    ir_set_arg(ir, n, 2, BUILD_WORD(round, IAdd, n, constant_uint(ir, 1)));
    ir_rewrite(ir, round.before, SpvOpBranchConditional, IR_ARGS(goes_on, loop, merge));
    cfg_set_construct(ir, loop, CONSTRUCT_LOOP, merge, loop);

    u32vec payload = {0};
    u32vec_push(ir->scratch, &payload, constant_uint(ir, ERROR_ADDRESS));
    build_words(h.at, h.params[1], &payload);
    return instrument_end_check(t, &h, found, payload.count, payload.at);
}

static bool is_physical(const struct ir *ir, uint32_t value)
{
    uint32_t type = ir_type(ir, ir_value_or_none(value));

    return type_is_pointer(ir, type) &&
           type_storage(ir, type) == SpvStorageClassPhysicalStorageBuffer;
}

static struct laid_type laid_pointee(const struct checker *c, uint32_t pointer)
{
    uint32_t tag = ir_tag(c->t.ir, pointer);

    return tag ? c->pointees.at[tag - 1] : (struct laid_type){.type = pointee_of(c->t.ir, pointer)};
}

/* Only the way to a matrix, or to a column of one, tells how it is laid out. */
static void follow_chain(struct checker *c, uint32_t chain)
{
    struct ir *ir = c->t.ir;
    struct laid_type laid = laid_pointee(c, ir_arg(ir, chain, 0));

    for (uint32_t n = ir_op(ir, chain) == SpvOpPtrAccessChain ? 2 : 1; n < ir_count(ir, chain);
         n++) {
        if (ir_op(ir, laid.type) == SpvOpTypeStruct)
            laid = layout_member(&c->layouts, laid.type, constant_index(ir, ir_arg(ir, chain, n)))
                       .laid;
        else
            layout_enter_element(ir, &laid);
    }
    VEC_PUSH(ir->scratch, &c->pointees, laid);
    ir_set_tag(ir, chain, c->pointees.count);
}

static bool needs_check(const struct ir *ir, uint32_t inst, uint32_t n)
{
    return n < ir_count(ir, inst) && is_physical(ir, ir_arg(ir, inst, n)) &&
           accesses_pointee(ir, inst, n);
}

/* Through an untyped pointer, it is the value that has a type. */
static uint32_t last_byte_of(struct checker *c, uint32_t inst, uint32_t pointer)
{
    struct ir *ir = c->t.ir;
    struct laid_type laid = laid_pointee(c, pointer);
    uint32_t op = ir_op(ir, inst);

    if (!laid.type && (op == SpvOpStore || op == SpvOpAtomicStore))
        laid.type = ir_type(ir, ir_arg(ir, inst, op == SpvOpStore ? 1 : 3));
    if (!laid.type)
        laid.type = ir_type(ir, inst);
    if (!laid.type)
        ir_refuse(ir, INSTRUMENT_RULE, "%s through an untyped pointer cannot be checked",
                  ir_grammar(op)->name);
    return layout_last_byte(&c->layouts, laid);
}

static void check_access(struct checker *c, struct guards *guards, uint32_t inst)
{
    struct ir *ir = c->t.ir;
    uint32_t origin = constant_uint(ir, instrument_origin(ir, inst));

    if (!c->check)
        c->check = make_check(&c->t);
    for (uint32_t n = 0; n <= LAST_ACCESSED_OPERAND; n++) {
        if (!needs_check(ir, inst, n))
            continue;
        struct site at = {ir, inst};
        uint32_t pointer = ir_arg(ir, inst, n);
        uint32_t address = BUILD(at, ConvertPtrToU, type_address(ir), pointer);
        uint32_t last_byte = constant_uint(ir, last_byte_of(c, inst, pointer));

        inst = guard(guards, inst, build_call(at, IR_ARGS(c->check, origin, address, last_byte)));
    }
}

static void check_function(struct checker *c, struct ir_function *function)
{
    struct ir *ir = c->t.ir;
    struct guards guards = guards_begin(ir, function);
    u32vec accesses = {0};

    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            bool leads_on = ir_is_chain(ir, inst) || ir_op(ir, inst) == SpvOpPtrAccessChain ||
                            ir_op(ir, inst) == SpvOpCopyObject;

            if (leads_on && is_physical(ir, inst))
                follow_chain(c, inst);
            else if (needs_check(ir, inst, 0) || needs_check(ir, inst, 1))
                u32vec_push(ir->scratch, &accesses, inst);
        }
    }
    if (!accesses.count || !instrument_enter(&c->t, function))
        return;
    while (accesses.count)
        check_access(c, &guards, VEC_POP(&accesses));
    guards_finish(&guards);
}

bool pass_check_addresses(struct ir *ir, const struct pass_call *call)
{
    if (!ir->structured)
        return false;
    if (!ir_has_capability(ir, SpvCapabilityPhysicalStorageBufferAddresses))
        return instrument_sweep(call->run);
    struct checker c = {instrument_begin(ir, call, "buff_addr", BINDING_ERRORS),
                        .layouts = {.ir = ir}};

    ir_clear_tags(ir);
    VEC_EACH (function, &c.t.graph.order)
        check_function(&c, ir_function(ir, function));
    bool changed = instrument_end(&c.t);

    return instrument_sweep(call->run) || changed;
}
