/* build.c: making the code of checks: words, and the functions that hold what sites share. */
#include "passes/instrument/build.h"

#include "ir/cfg.h"

uint32_t type_address(struct ir *ir)
{
    module_add_capability(ir, SpvCapabilityInt64);
    return type_int(ir, 64, false);
}

static void append_halves(struct site at, uint32_t wide, u32vec *words)
{
    struct ir *ir = at.ir;
    uint32_t pair = BUILD(at, Bitcast, type_vector(ir, type_word(ir), 2), wide);

    for (uint32_t half = 0; half < 2; half++)
        u32vec_push(ir->scratch, words, BUILD_WORD(at, CompositeExtract, pair, ir_lit(ir, half)));
}

/* A Boolean, or a number of up to 32 bits. A small one is widened as C's printf would have it. */
static uint32_t word_of(struct site at, uint32_t value)
{
    struct ir *ir = at.ir;
    uint32_t type = ir_type(ir, value);

    if (ir_op(ir, type) == SpvOpTypeBool)
        return BUILD_WORD(at, Select, value, constant_uint(ir, 1), constant_uint(ir, 0));
    if (type_width(ir, type) == 32)
        return type == type_word(ir) ? value : BUILD_WORD(at, Bitcast, value);
    if (ir_op(ir, type) == SpvOpTypeInt)
        return ir_literal(ir, type, 1) ? BUILD_WORD(at, SConvert, value)
                                       : BUILD_WORD(at, UConvert, value);
    value = BUILD(at, FConvert, type_float(ir, 32), value);
    return BUILD_WORD(at, Bitcast, value);
}

bool build_words(struct site at, uint32_t value, u32vec *words)
{
    struct ir *ir = at.ir;
    uint32_t type = ir_type(ir, value);

    if (type_is_pointer(ir, type) &&
        type_storage(ir, type) == SpvStorageClassPhysicalStorageBuffer) {
        type = type_address(ir);
        value = BUILD(at, ConvertPtrToU, type, value);
    }
    uint32_t scalar = type_scalar(ir, type), width = type_width(ir, type);
    if (width > 64 || (!width && ir_op(ir, scalar) != SpvOpTypeBool))
        return false;
    for (uint32_t n = 0; n < type_lanes(ir, type); n++) {
        uint32_t lane =
            type == scalar ? value : BUILD(at, CompositeExtract, scalar, value, ir_lit(ir, n));

        if (width > 32)
            append_halves(at, lane, words);
        else
            u32vec_push(ir->scratch, words, word_of(at, lane));
    }
    return true;
}

uint32_t build_index(struct site at, uint32_t value)
{
    struct ir *ir = at.ir;

    value = ir_resolve(ir, value);
    uint32_t width = type_width(ir, ir_type(ir, value));
    if (constant_is_scalar(ir, value))
        return constant_uint(ir, width == 32 ? (uint32_t)constant_bits(ir, value)
                                             : constant_index(ir, value));
    if (width <= 32)
        return word_of(at, value);

    u32vec halves = {0};
    append_halves(at, value, &halves);
    uint32_t fits = BUILD_TEST(at, IEqual, halves.at[1], constant_uint(ir, 0));
    return BUILD_WORD(at, Select, fits, halves.at[0], constant_uint(ir, UINT32_MAX));
}

uint32_t build_element_pointer(struct site at, uint32_t buffer, uint32_t member, uint32_t index)
{
    struct ir *ir = at.ir;
    uint32_t element = type_element(ir, type_element(ir, pointee_of(ir, buffer), member), 0);

    return BUILD(at, AccessChain, type_pointer(ir, SpvStorageClassStorageBuffer, element), buffer,
                 constant_uint(ir, member), index);
}

uint32_t build_table_read(struct site at, uint32_t table, uint32_t index)
{
    struct ir *ir = at.ir;
    uint32_t length = BUILD_WORD(at, ArrayLength, table, ir_lit(ir, 0));
    uint32_t within = BUILD_TEST(at, ULessThan, index, length);
    uint32_t safe = BUILD_WORD(at, Select, within, index, constant_uint(ir, 0));
    uint32_t pointer = build_element_pointer(at, table, 0, safe);
    uint32_t type = pointee_of(ir, pointer), entry = BUILD(at, Load, type, pointer);

    return BUILD(at, Select, type, within, entry, constant_zero(ir, type));
}

void build_name(struct ir *ir, uint32_t value, uint32_t member, const char *name)
{
    if (ir->sections[SECTION_NAMES].count)
        names_add(ir, value, member, name);
}

struct helper helper_begin(struct ir *ir, const char *name, uint32_t result_type,
                           uint32_t param_count, const uint32_t *param_types)
{
    uint32_t *types = ARENA_NEW(ir->scratch, uint32_t, 1 + param_count);

    types[0] = result_type;
    for (uint32_t n = 0; n < param_count; n++)
        types[1 + n] = param_types ? param_types[n] : type_word(ir);

    uint32_t type = ir_intern(ir, ir_new(ir, SpvOpTypeFunction, 0, 1 + param_count, types));
    uint32_t value = ir_new(ir, SpvOpFunction, result_type, IR_ARGS(ir_lit(ir, 0), type));
    struct ir_function *function = ir_add_function(ir, value);
    uint32_t entry = cfg_add_block(ir, function, 0);
    for (uint32_t n = 0; n < param_count; n++) {
        uint32_t param = ir_new(ir, SpvOpFunctionParameter, types[1 + n], 0, NULL);

        ir_at(ir, param)->block = entry;
        u32vec_push(ir->arena, &function->params, param);
    }
    ir->code_size += param_count;
    build_name(ir, value, NO_MEMBER, name);
    return (struct helper){{ir, ir_terminator(ir, entry)}, function, function->params.at};
}

void build_selection(struct ir *ir, uint32_t head, uint32_t condition, uint32_t then,
                     uint32_t merge)
{
    ir_rewrite(ir, ir_terminator(ir, head), SpvOpBranchConditional,
               IR_ARGS(condition, then, merge));
    cfg_set_construct(ir, head, CONSTRUCT_IF, merge, 0);
}

struct site helper_if(struct helper *h, uint32_t condition)
{
    struct ir *ir = h->at.ir;
    uint32_t head = ir_block_of(ir, h->at.before);
    uint32_t merge = cfg_cut(ir, h->function, h->at.before);
    uint32_t then = cfg_add_block(ir, h->function, merge);

    build_selection(ir, head, condition, then, merge);
    return (struct site){ir, ir_terminator(ir, then)};
}

uint32_t helper_end(struct helper *h, uint32_t result)
{
    ir_rewrite(h->at.ir, h->at.before, result ? SpvOpReturnValue : SpvOpReturn, result != 0,
               &result);
    return h->function->value;
}

uint32_t build_call(struct site at, uint32_t count, const uint32_t *operands)
{
    return ir_build(at.ir, at.before, SpvOpFunctionCall, ir_type(at.ir, operands[0]), count,
                    operands);
}
