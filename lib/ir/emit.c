/* emit.c: writes the IR out as words.
 *
 * Each section has its own buffer. A declaration is written when it is first needed, after whatever
 * it needs in turn, and a value's decorations are written with it.
 */
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/debug.h"
#include "ir/decor.h"
#include "ir/table.h"
#include "ir/types.h"

/* A value's tag is its id, and these. */
enum {
    ID_MASK = (1 << 28) - 1,
    FORWARD_DECLARED = 1 << 28,
    STARTED = 1 << 29, /* what it needs is being declared; or it is not a declaration */
    WRITTEN = 1 << 30,
};

struct emitter {
    struct ir *ir;
    bool renumber;
    uint32_t bound;
    u32vec out[SECTION_COUNT];
    u32vec stack, postponed;
    u32vec notes;               /* waiting for the end of the phis and variables */
    struct ir_location current; /* in the code */
    uint32_t global_line;
    uint32_t unlisted_count; /* instructions among the code that ir->code_size leaves out */
};

static uint32_t fresh_id(struct emitter *e)
{
    if (e->bound == ID_MASK)
        ir_give_up(e->ir, "the module needs more than %d ids", ID_MASK);
    return e->bound++;
}

static uint32_t assign_id(struct emitter *e, uint32_t value)
{
    struct ir *ir = e->ir;
    bool keep = !e->renumber && value < ir->source->inst_count;
    uint32_t id = keep ? ir->source->insts[value].id : fresh_id(e);

    ir_set_tag(ir, value, ir_tag(ir, value) | id);
    return id;
}

static inline uint32_t id_of(struct emitter *e, uint32_t value)
{
    uint32_t id = ir_tag(e->ir, value) & ID_MASK;

    return id ? id : assign_id(e, value);
}

static inline void add_state(struct emitter *e, uint32_t value, uint32_t state)
{
    ir_set_tag(e->ir, value, ir_tag(e->ir, value) | state);
}

/* Writing one instruction */

static inline uint32_t *reserve(struct emitter *e, u32vec *out, uint32_t word_count)
{
    VEC_RESERVE(e->ir->scratch, out, word_count);
    return out->at + out->count;
}

static inline uint32_t start_instruction(struct emitter *e, u32vec *out, uint32_t opcode)
{
    u32vec_push(e->ir->scratch, out, opcode);
    return out->count - 1;
}

static inline void end_instruction(struct emitter *e, u32vec *out, uint32_t start)
{
    if (out->count - start > SPIRV_MAX_INST_WORDS)
        ir_give_up(e->ir, "an instruction would have %u words", out->count - start);
    out->at[start] |= (out->count - start) << SpvWordCountShift;
}

static void write_words(struct emitter *e, u32vec *out, uint32_t opcode, uint32_t count,
                        const uint32_t *words)
{
    uint32_t start = start_instruction(e, out, opcode);

    u32vec_append(e->ir->scratch, out, words, count);
    end_instruction(e, out, start);
}

/* Writes the operands from `first` on. */
static inline void write_operands(struct emitter *e, u32vec *out, uint32_t value, uint32_t first)
{
    struct ir *ir = e->ir;
    uint32_t count = ir_count(ir, value);

    reserve(e, out, count);
    for (uint32_t i = first; i < count; i++) {
        uint32_t operand = ir_arg(ir, value, i);

        if (ir_is_blob(operand)) {
            struct ir_blob blob = ir_blob(ir, operand);

            reserve(e, out, blob.word_count + count);
            u32vec_append(ir->scratch, out, blob.words, blob.word_count);
        } else {
            out->at[out->count++] =
                ir_is_value(operand) ? id_of(e, operand) : ir_untag(ir, operand);
        }
    }
}

static void write_decorations(struct emitter *e, uint32_t value)
{
    struct ir *ir = e->ir;
    u32vec *out = &e->out[SECTION_ANNOTATIONS];

    IR_EACH_DECORATION (ir, decoration, value) {
        uint32_t op = ir_op(ir, decoration);
        uint32_t group = op == SpvOpGroupDecorate && !ir->flattens_groups ? fresh_id(e) : 0;
        uint32_t start = start_instruction(e, out, op == SpvOpGroupDecorate ? SpvOpDecorate : op);
        bool on_member = ir_literal(ir, decoration, DECOR_MEMBER) != NO_MEMBER;

        u32vec_push(ir->scratch, out, group ? group : id_of(e, value));
        write_operands(e, out, decoration, on_member ? DECOR_MEMBER : DECOR_KIND);
        end_instruction(e, out, start);
        if (group) {
            write_words(e, out, SpvOpDecorationGroup, IR_ARGS(group));
            write_words(e, out, SpvOpGroupDecorate, IR_ARGS(group, id_of(e, value)));
        }
    }
}

static void write_constant_bits(struct emitter *e, u32vec *out, uint32_t value)
{
    struct ir *ir = e->ir;
    uint32_t type = ir_type(ir, value);
    uint32_t width = type_width(ir, type);
    uint64_t bits = constant_bits(ir, value);

    if (ir_op(ir, type) == SpvOpTypeInt && ir_literal(ir, type, 1) && bits >> (width - 1))
        bits |= UINT64_MAX << (width - 1);
    u32vec_append(ir->scratch, out, (uint32_t[]){(uint32_t)bits, (uint32_t)(bits >> 32)},
                  width > 32 ? 2 : 1);
}

/* The declarations that it needs must have been seen to. */
static inline void write_instruction(struct emitter *e, u32vec *out, uint32_t value)
{
    struct ir *ir = e->ir;
    const struct ir_inst *inst = ir_at(ir, value);
    bool is_glsl = inst->op >= IR_FIRST_GLSL;
    uint32_t *words = reserve(e, out, 5);
    uint32_t start = out->count;
    uint32_t count = 1;

    words[0] = is_glsl ? SpvOpExtInst : inst->op;
    if (inst->type)
        words[count++] = id_of(e, inst->type);
    if (inst->type || grammar_op(inst->op)->has_result)
        words[count++] = id_of(e, value);
    if (is_glsl) {
        words[count++] = id_of(e, ir->glsl_set);
        words[count++] = inst->op - (uint32_t)IR_FIRST_GLSL;
    }
    out->count += count;
    if (inst->op == SpvOpConstant && inst->count == 0)
        write_constant_bits(e, out, value);
    else
        write_operands(e, out, value, 0);
    end_instruction(e, out, start);
    add_state(e, value, STARTED | WRITTEN);
    if (inst->decor)
        write_decorations(e, value);
}

/* Whether two records, either of which may be 0, have the same operands. */
static bool same_operands(const struct ir *ir, uint32_t a, uint32_t b)
{
    return a == b ||
           (a && b && ir_count(ir, a) == ir_count(ir, b) &&
            memcmp(ir_args(ir, a), ir_args(ir, b), ir_count(ir, a) * sizeof(uint32_t)) == 0);
}

static void write_line(struct emitter *e, u32vec *out, uint32_t *current, uint32_t line)
{
    if (same_operands(e->ir, *current, line))
        return;
    if (line)
        write_instruction(e, out, line);
    else
        write_words(e, out, SpvOpNoLine, 0, NULL);
    *current = line;
}

/* Declarations */

static inline bool is_undeclared(const struct emitter *e, uint32_t operand)
{
    const struct ir *ir = e->ir;

    return ir_is_value(operand) && !(ir_tag(ir, operand) & STARTED) && !ir_at(ir, operand)->block;
}

static inline void push_need(struct emitter *e, uint32_t operand)
{
    if (is_undeclared(e, operand))
        u32vec_push(e->ir->scratch, &e->stack, operand);
}

static void push_decoration_needs(struct emitter *e, uint32_t value)
{
    struct ir *ir = e->ir;

    IR_EACH_DECORATION (ir, decoration, value)
        for (uint32_t i = DECOR_PARAMETERS; i < ir_count(ir, decoration); i++)
            push_need(e, ir_arg(ir, decoration, i));
}

/* Types can be cyclic only through a pointer that was declared forward, so that is done again. */
static bool declare_forward(struct emitter *e, uint32_t user, uint32_t pointer)
{
    struct ir *ir = e->ir;

    if (!type_is_pointer(ir, pointer) || !*ir_aux(ir, pointer) || ir_tag(ir, pointer) & WRITTEN ||
        !(ir_traits(ir, user) & OP_TYPE) || ir_op(ir, user) == SpvOpTypeFunction)
        return false;
    if (!(ir_tag(ir, pointer) & FORWARD_DECLARED)) {
        write_words(e, &e->out[SECTION_GLOBALS], SpvOpTypeForwardPointer,
                    IR_ARGS(id_of(e, pointer), type_storage(ir, pointer)));
        add_state(e, pointer, FORWARD_DECLARED);
        u32vec_push(ir->scratch, &e->postponed, pointer);
    }
    return true;
}

/* A matrix that a workgroup shares must be declared after the workgroup's size. */
static void push_workgroup_size(struct emitter *e, uint32_t matrix)
{
    struct ir *ir = e->ir;

    if (constant_index(ir, ir_arg(ir, matrix, 1)) != SpvScopeWorkgroup)
        return;
    VEC_EACH (mode, &ir->sections[SECTION_MODES]) {
        ir_spend(ir, 1);
        if (ir_op(ir, mode) == SpvOpExecutionModeId &&
            ir_literal(ir, mode, 1) == SpvExecutionModeLocalSizeId)
            for (uint32_t i = 2; i < ir_count(ir, mode); i++)
                push_need(e, ir_arg(ir, mode, i));
    }
}

/* Pushes what a declaration needs, the last operand first so that it comes out last. */
static void push_declaration_needs(struct emitter *e, uint32_t value)
{
    struct ir *ir = e->ir;
    bool is_debug = debug_is_instruction(ir, value);

    if (ir_op(ir, value) == SpvOpTypeCooperativeMatrixKHR)
        push_workgroup_size(e, value);
    /* Shared memory can only start as OpConstantNull, which a scalar zero otherwise never is. */
    if (ir_op(ir, value) == SpvOpVariable && ir_count(ir, value) > 1 &&
        ir_literal(ir, value, 0) == SpvStorageClassWorkgroup &&
        constant_is_zero(ir, ir_arg(ir, value, 1)))
        ir_set_arg(ir, value, 1,
                   ir_intern(ir, ir_new(ir, SpvOpConstantNull, ir_type(ir, ir_arg(ir, value, 1)), 0,
                                        NULL)));
    for (uint32_t i = ir_count(ir, value); i-- > 0;) {
        uint32_t operand = ir_arg(ir, value, i);

        if (!ir_is_value(operand) || declare_forward(e, value, operand))
            continue;
        if (is_debug && ir_op(ir, operand) == IR_DEAD) {
            operand = debug_none(ir);
            ir_set_arg(ir, value, i, operand);
        }
        /* These may refer forward, and keep their order. */
        if (operand > value && operand < ir->source->inst_count &&
            (is_debug ? debug_is_instruction(ir, operand)
                      : ir_op(ir, value) == SpvOpExtInstWithForwardRefsKHR &&
                            opcode_is_ext_inst(ir_op(ir, operand))))
            continue;
        push_need(e, operand);
    }
    if (decor_has(ir, value, DECOR_USES_VALUE))
        push_decoration_needs(e, value);
    push_need(e, ir_type(ir, value));
}

static bool refers_forward(const struct ir *ir, uint32_t value)
{
    for (uint32_t i = EXT_OPERANDS; i < ir_count(ir, value); i++)
        if (ir_is_value(ir_arg(ir, value, i)) && !(ir_tag(ir, ir_arg(ir, value, i)) & WRITTEN))
            return true;
    return false;
}

static void write_declaration(struct emitter *e, uint32_t value)
{
    struct ir *ir = e->ir;
    uint32_t op = ir_op(ir, value);
    u32vec *out = &e->out[op == SpvOpString          ? SECTION_SOURCES
                          : op == SpvOpExtInstImport ? SECTION_IMPORTS
                                                     : SECTION_GLOBALS];

    /* What it named may have been declared for it, or be gone. */
    if (op == SpvOpExtInstWithForwardRefsKHR && !refers_forward(ir, value))
        ir_at(ir, value)->op = SpvOpExtInst;
    if (out == &e->out[SECTION_GLOBALS])
        write_line(e, out, &e->global_line, ir->locations.at[ir_at(ir, value)->location].line);
    write_instruction(e, out, value);
}

/* On the stack, a declaration whose needs have been pushed above it. */
#define READY UINT32_C(0x80000000)

static void declare_pushed(struct emitter *e)
{
    while (e->stack.count || e->postponed.count) {
        uint32_t value = e->stack.count ? VEC_POP(&e->stack) : VEC_POP(&e->postponed);

        if (value & READY) {
            write_declaration(e, value & ~READY);
        } else if (is_undeclared(e, value)) {
            if (ir_op(e->ir, value) == IR_DEAD)
                ir_give_up(e->ir, "value %u is used after it was removed", value);
            add_state(e, value, STARTED);
            u32vec_push(e->ir->scratch, &e->stack, value | READY);
            push_declaration_needs(e, value);
        }
    }
}

/* A listed declaration. Most are numbers, which need only their type. */
static inline void declare(struct emitter *e, uint32_t value)
{
    struct ir *ir = e->ir;

    if (!is_undeclared(e, value))
        return;
    if (ir_op(ir, value) == SpvOpConstant && ir_tag(ir, ir_type(ir, value)) & WRITTEN &&
        !ir_at(ir, value)->decor) {
        write_declaration(e, value);
    } else {
        push_need(e, value);
        declare_pushed(e);
    }
}

/* Declares what an instruction that is not itself a global declaration needs. */
static inline void declare_needs(struct emitter *e, uint32_t value)
{
    struct ir *ir = e->ir;
    const uint32_t *args = ir_args(ir, value);

    for (uint32_t i = ir_count(ir, value); i-- > 0;)
        push_need(e, args[i]);
    push_need(e, ir_type(ir, value));
    if (decor_has(ir, value, DECOR_USES_VALUE))
        push_decoration_needs(e, value);
    if (ir_op(ir, value) >= IR_FIRST_GLSL) {
        if (!ir->glsl_set) {
            ir->glsl_set = ir_new(ir, SpvOpExtInstImport, 0,
                                  IR_ARGS(ir_lit_string(ir, grammar_sets[SET_GLSL].import)));
            *ir_aux(ir, ir->glsl_set) = SET_GLSL;
        }
        push_need(e, ir->glsl_set);
    }
    if (e->stack.count)
        declare_pushed(e);
}

static void emit(struct emitter *e, enum ir_section section, uint32_t value)
{
    declare_needs(e, value);
    write_instruction(e, &e->out[section], value);
}

/* Code */

static void emit_debug(struct emitter *e, uint32_t value)
{
    emit(e, SECTION_CODE, value);
    e->unlisted_count++;
}

static void emit_new_debug(struct emitter *e, uint32_t number, uint32_t count, const uint32_t *args)
{
    emit_debug(e, debug_new(e->ir, number, count, args));
}

/* Extended instructions may not stand among phis and variables, so there only OpLine follows. */
static void emit_location(struct emitter *e, uint32_t value, bool in_prefix)
{
    struct ir *ir = e->ir;
    struct ir_location want = ir->locations.at[ir_at(ir, value)->location];
    struct ir_location *current = &e->current;

    write_line(e, &e->out[SECTION_CODE], &current->line, want.line);
    if (in_prefix)
        return;
    if (want.scope != current->scope || want.inlined_at != current->inlined_at)
        emit_new_debug(e, want.scope ? DEBUG_SCOPE : DEBUG_NO_SCOPE,
                       want.inlined_at ? 2 : want.scope != 0,
                       (uint32_t[]){want.scope, want.inlined_at});
    if (!same_operands(ir, current->debug_line, want.debug_line)) {
        if (want.debug_line)
            emit_debug(e, ir_copy(ir, want.debug_line));
        else
            emit_new_debug(e, DEBUG_NO_LINE, 0, NULL);
    }
    *current = want;
}

/* A note must not bring back a specialization constant that the code has no use for. */
static bool is_at_hand(const struct ir *ir, uint32_t operand, uint32_t label)
{
    if (!ir_is_value(operand))
        return true;
    bool is_written = ir_tag(ir, operand) & WRITTEN;
    if (ir_is_local(ir, operand))
        return is_written && cfg_dominates(ir, ir_block_of(ir, operand), label);
    return is_written ||
           (ir_op(ir, operand) != IR_DEAD && !(ir_traits(ir, operand) & OP_SPECIALIZED));
}

/* A variable whose new value is gone becomes undefined, so that it does not show the old one. */
static bool note_holds(struct emitter *e, uint32_t note, uint32_t label)
{
    struct ir *ir = e->ir;

    for (uint32_t i = EXT_OPERANDS; i < ir_count(ir, note); i++) {
        uint32_t operand = ir_arg(ir, note, i);

        if (is_at_hand(ir, operand, label))
            continue;
        if (i != NOTE_VALUE || ir_literal(ir, note, EXT_NUMBER) != DEBUG_VALUE ||
            !ir_type(ir, operand) || !type_is_data(ir, ir_type(ir, operand)))
            return false;
        ir_set_arg(ir, note, i, constant_undef(ir, ir_type(ir, operand)));
    }
    if (ir_literal(ir, note, EXT_NUMBER) != DEBUG_DECLARE || ir_count(ir, note) < EXT_OPERANDS + 3)
        return true;
    uint32_t declared = ir_arg(ir, note, NOTE_VALUE);
    /* Only the newest set can declare a part of a variable. */
    return (ir_is_variable(ir, declared) || ir_op(ir, declared) == SpvOpFunctionParameter) &&
           (ir_count(ir, note) == EXT_OPERANDS + 3 || ir_ext_set(ir, note) == SET_SHADER_DEBUG);
}

static void emit_debug_before(struct emitter *e, const struct ir_function *function, uint32_t label,
                              uint32_t inst)
{
    struct ir *ir = e->ir;
    bool in_prefix = ir_op(ir, inst) == SpvOpPhi || ir_is_variable(ir, inst);
    uint32_t definition = function->debug_definition;

    for (uint32_t note = debug_first_note(ir, inst); note; note = debug_next_note(ir, inst, note))
        u32vec_push(ir->scratch, &e->notes, note);
    if (!in_prefix) {
        if (definition && !(ir_tag(ir, definition) & WRITTEN))
            emit_debug(e, definition);
        VEC_EACH (note, &e->notes) {
            if (note_holds(e, note, label)) {
                emit_location(e, note, false);
                emit_debug(e, note);
            }
        }
        e->notes.count = 0;
    }
    emit_location(e, inst, in_prefix);
}

static inline void write_label(struct emitter *e, uint32_t opcode, uint32_t label)
{
    uint32_t *words = reserve(e, &e->out[SECTION_CODE], 2);

    words[0] = 2 << SpvWordCountShift | opcode;
    words[1] = id_of(e, label);
    e->out[SECTION_CODE].count += 2;
}

static void emit_merge(struct emitter *e, uint32_t header)
{
    struct ir *ir = e->ir;
    const struct ir_block *block = ir_block(ir, header);
    bool is_loop = block->construct == CONSTRUCT_LOOP;
    u32vec *out = &e->out[SECTION_CODE];
    uint32_t start = start_instruction(e, out, is_loop ? SpvOpLoopMerge : SpvOpSelectionMerge);

    u32vec_push(ir->scratch, out, id_of(e, cfg_merge(ir, header)));
    if (is_loop)
        u32vec_push(ir->scratch, out, id_of(e, cfg_continue(ir, header)));
    if (block->control)
        write_operands(e, out, block->control, 0);
    else
        u32vec_push(ir->scratch, out, 0);
    end_instruction(e, out, start);
}

static inline bool has_unusual_pointer(const struct ir *ir, uint32_t inst)
{
    return (ir_op(ir, inst) == SpvOpLoad || ir_op(ir, inst) == SpvOpStore) && ir->logical &&
           ir_op(ir, ir_arg(ir, inst, 0)) != SpvOpAccessChain &&
           ir_op(ir, ir_arg(ir, inst, 0)) != SpvOpVariable;
}

static void hide_forbidden_constants(struct emitter *e, uint32_t inst)
{
    struct ir *ir = e->ir;

    for (uint32_t n; (n = ir_forbidden_constant(ir, inst)) != NO_OPERAND;) {
        uint32_t constant = ir_arg(ir, inst, n);
        uint32_t type = ir_type(ir, constant);
        bool is_query = ir_op(ir, type_pointee(ir, type)) == SpvOpTypeRayQueryKHR;
        uint32_t copy = ir_build(ir, inst, is_query ? SpvOpAccessChain : SpvOpCopyObject, type,
                                 IR_ARGS(constant));

        ir_set_arg(ir, inst, n, copy);
        emit(e, SECTION_CODE, copy);
    }
}

/* Most instructions have a type or are stores, and have operands that are small numbers or have all
 * been written, which one that was replaced never is. This writes such a one, or returns false. */
static inline bool write_if_usual(struct emitter *e, uint32_t value)
{
    struct ir *ir = e->ir;
    const struct ir_inst *inst = ir_at(ir, value);
    const uint32_t *args = ir->pool.at + inst->args, *end = args + inst->count;
    u32vec *out = &e->out[SECTION_CODE];
    uint32_t *words = reserve(e, out, inst->count + 5u), *next = words + (inst->type ? 3 : 1);
    uint32_t opcode = inst->op, all = ir_tag(ir, inst->type);

    words[1] = all & ID_MASK;
    if (opcode >= IR_FIRST_GLSL) {
        all &= ir->glsl_set ? ir_tag(ir, ir->glsl_set) : 0;
        *next++ = ir_tag(ir, ir->glsl_set) & ID_MASK;
        *next++ = opcode - IR_FIRST_GLSL;
        opcode = SpvOpExtInst;
    }
    for (; args < end; args++) {
        uint32_t tag = ir_is_value(*args)                  ? ir_tag(ir, *args)
                       : *args - IR_LITERAL_TAG <= ID_MASK ? *args | WRITTEN
                                                           : 0;

        all &= tag;
        *next++ = tag & ID_MASK;
    }
    if (!(all & WRITTEN) || (!inst->type && opcode != SpvOpStore) ||
        next - words > SPIRV_MAX_INST_WORDS ||
        (inst->decor && decor_has(ir, value, DECOR_USES_VALUE)))
        return false;
    uint32_t id = inst->type ? words[2] = id_of(e, value) : 0;

    words[0] = (uint32_t)(next - words) << SpvWordCountShift | opcode;
    out->count += (uint32_t)(next - words);
    ir_set_tag(ir, value, id | STARTED | WRITTEN);
    if (inst->decor)
        write_decorations(e, value);
    return true;
}

/* A label needs no declaration. Returns false if the condition does, or if there are weights. */
static inline bool write_if_plain_conditional(struct emitter *e, uint32_t branch)
{
    struct ir *ir = e->ir;
    uint32_t condition = ir_tag(ir, ir_arg(ir, branch, 0));

    if (!(condition & WRITTEN) || ir_count(ir, branch) != 3)
        return false;
    uint32_t *words = reserve(e, &e->out[SECTION_CODE], 4);

    words[0] = 4 << SpvWordCountShift | SpvOpBranchConditional;
    words[1] = condition & ID_MASK;
    words[2] = id_of(e, ir_arg(ir, branch, 1));
    words[3] = id_of(e, ir_arg(ir, branch, 2));
    e->out[SECTION_CODE].count += 4;
    return true;
}

static void emit_block(struct emitter *e, const struct ir_function *function, uint32_t label)
{
    struct ir *ir = e->ir;
    uint32_t terminator = ir_terminator(ir, label);
    bool has_debug = ir->locations.count > 1 || ir->notes, has_sampled_image = false;

    if (decor_has(ir, label, DECOR_USES_VALUE))
        declare_needs(e, label);
    write_label(e, SpvOpLabel, label);
    add_state(e, label, STARTED | WRITTEN);
    if (ir_at(ir, label)->decor)
        write_decorations(e, label);
    IR_EACH_INST (ir, inst, label) {
        uint32_t op = ir_op(ir, inst);

        if (has_debug)
            emit_debug_before(e, function, label, inst);
        if (!ir_op_computes(op)) {
            if (inst == terminator && ir_block(ir, label)->construct)
                emit_merge(e, label);
            has_sampled_image |= op == SpvOpSampledImage;
            if (has_sampled_image || has_unusual_pointer(ir, inst) || ir_may_forbid_constant(op))
                hide_forbidden_constants(e, inst);
        }
        if (op == SpvOpBranch)
            write_label(e, SpvOpBranch, ir_arg(ir, inst, 0));
        else if (op == SpvOpBranchConditional ? !write_if_plain_conditional(e, inst)
                                              : !write_if_usual(e, inst))
            emit(e, SECTION_CODE, inst);
    }
    e->current = (struct ir_location){0};
}

static void emit_function(struct emitter *e, struct ir_function *function)
{
    emit_location(e, function->value, true);
    emit(e, SECTION_CODE, function->value);
    VEC_EACH (param, &function->params)
        emit(e, SECTION_CODE, param);
    IR_EACH_BLOCK (label, function)
        emit_block(e, function, label);
    write_words(e, &e->out[SECTION_CODE], SpvOpFunctionEnd, 0, NULL);
}

/* The module */

static void emit_section(struct emitter *e, enum ir_section section)
{
    struct ir *ir = e->ir;

    VEC_EACH (value, &ir->sections[section]) {
        if (ir_op(ir, value) == IR_DEAD)
            continue;
        if (section == SECTION_GLOBALS || section == SECTION_IMPORTS ||
            ir_op(ir, value) == SpvOpString) {
            declare(e, value);
        } else if (section != SECTION_NAMES) {
            emit(e, section, value);
            e->unlisted_count += section == SECTION_TRAILER && e->out[SECTION_CODE].count;
        } else if (ir_tag(ir, ir->pool.at[ir_at(ir, value)->args]) & WRITTEN) {
            /* The target is read unresolved: a name does not pass to a replacement. */
            write_instruction(e, &e->out[section], value);
        }
    }
}

/* In words, of the part of the input from which a section came. */
static uint32_t source_size(const struct ir *ir, enum ir_section section)
{
    const u32vec *list = &ir->sections[section];
    const struct index *source = ir->source;

    if (!list->count || list->at[0] > VEC_LAST(list) || VEC_LAST(list) + 1 >= source->inst_count)
        return 0;
    return source->insts[VEC_LAST(list) + 1].offset - source->insts[list->at[0]].offset + 5;
}

static void emit_sections(struct emitter *e)
{
    struct ir *ir = e->ir;

    /* These are written in their own place, whoever uses them first. */
    ir_clear_tags(ir);
    add_state(e, 0, STARTED | WRITTEN);
    VEC_EACH (value, &ir->sections[SECTION_TRAILER])
        add_state(e, value, STARTED);
    for (uint32_t i = 0; i < ir->functions.count; i++)
        add_state(e, ir->functions.at[i]->value, STARTED);

    /* Room that is not used costs nothing, and growing would leave a copy behind. */
    reserve(e, &e->out[SECTION_NAMES], source_size(ir, SECTION_NAMES));
    reserve(e, &e->out[SECTION_CODE], (uint32_t)ir->code_size * 6);
    reserve(e, &e->out[SECTION_GLOBALS], ir->source->first_code * 4);
    for (enum ir_section section = 0; section <= SECTION_MEMORY_MODEL; section++)
        emit_section(e, section);
    emit_section(e, SECTION_SOURCES);
    emit_section(e, SECTION_GLOBALS);
    emit_section(e, SECTION_ENTRY_POINTS);
    emit_section(e, SECTION_MODES);
    for (uint32_t i = 0; i < ir->functions.count; i++)
        if (ir_op(ir, ir->functions.at[i]->value) != IR_DEAD)
            emit_function(e, ir->functions.at[i]);
    emit_section(e, SECTION_TRAILER);
    write_line(e, &e->out[SECTION_GLOBALS], &e->global_line, 0);
    emit_section(e, SECTION_NAMES);
    emit_section(e, SECTION_PROCESSED);
}

spvmill_module ir_emit(struct ir *ir, uint32_t max_bound)
{
    struct arena_mark mark = arena_mark(ir->scratch);
    const struct index *source = ir->source;
    bool renumber = ir->renumber || source->bound > min_u32(max_bound, ID_MASK / 2);
    struct emitter e = {.ir = ir, .renumber = renumber, .bound = renumber ? 1 : source->bound};

    IR_EACH_FUNCTION (ir, function) {
        ir_remake_handles(ir, function);
        cfg_complete(ir, function);
    }
    emit_sections(&e);
    if (e.bound > max_bound && !renumber) {
        e = (struct emitter){.ir = ir, .renumber = true, .bound = 1};
        emit_sections(&e);
    }
    if (e.bound > max_bound)
        ir_give_up(ir, "the module needs %u ids, past the bound of %u", e.bound - 1, max_bound);

    ir->emitted_size = (size_t)ir->code_size + e.unlisted_count;

    u32vec words = {0};
    size_t word_count = SPIRV_HEADER_WORDS;
    for (enum ir_section section = 0; section < SECTION_COUNT; section++)
        word_count += e.out[section].count;
    VEC_RESERVE(ir->output, &words, word_count);
    u32vec_append(ir->output, &words,
                  (uint32_t[]){SpvMagicNumber, ir->version, source->words[2], e.bound, 0},
                  SPIRV_HEADER_WORDS);
    for (enum ir_section section = 0; section < SECTION_COUNT; section++)
        u32vec_append(ir->output, &words, e.out[section].at, e.out[section].count);
    arena_release(ir->scratch, mark);
    return (spvmill_module){words.at, words.count};
}
