/* merge_return.c: turns a function's returns into breaks that lead to one last block.
 *
 * The body goes into a switch with no cases. A return inside a loop or another switch sets a flag
 * and breaks from that, and a test after each level carries it further. The flag and the result are
 * variables, for promotion to turn into phis; so is each value that no longer dominates its users.
 *
 * Cost: O(blocks), and a walk of the code if a return lies in a loop or a switch.
 */
#include "passes/merge_return.h"

#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/decor.h"
#include "ir/types.h"
#include "passes/passes.h"

/* A loop or switch that returns pass through. */
struct level {
    uint32_t header;
    uint32_t gate; /* its new merge block, which tests the flag */
    u32vec arrivals;
};

struct merger {
    struct ir *ir;
    struct ir_function *function;
    uint32_t exit, flag, result;
    struct map level_of; /* by header: 1 + a place in `levels` */
    VEC(struct level) levels;
    bool must_promote; /* a new variable has a type that Vulkan forbids it */
};

static bool returns(const struct ir *ir, uint32_t label)
{
    uint32_t op = ir_op(ir, ir_terminator(ir, label));

    return op == SpvOpReturn || op == SpvOpReturnValue;
}

uint32_t only_exit(struct ir *ir, struct ir_function *function)
{
    uint32_t exit = 0;

    cfg_build(ir, function);
    IR_EACH_BLOCK (label, function) {
        if (!returns(ir, label))
            continue;
        if (exit || ir_block(ir, label)->depth)
            return 0;
        exit = label;
    }
    return exit;
}

/* The construct that a break from this block should leave, or 0 for the new scope. */
static uint32_t level_around(const struct ir *ir, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);

    return block->loop ? block->loop : block->scope;
}

/* Whether a value that cannot be kept in a variable can be computed again instead. */
static bool can_repeat(const struct ir *ir, uint32_t value)
{
    if (ir_op(ir, value) == SpvOpLoad)
        return type_storage(ir, ir_type(ir, ir_arg(ir, value, 0))) ==
               SpvStorageClassUniformConstant;
    return ir_op(ir, value) != SpvOpPhi &&
           !(ir_traits(ir, value) & (OP_READS | OP_WRITES | OP_CONVERGENT));
}

static bool is_forbidden_in_variable(struct ir *ir, uint32_t type)
{
    return type_content(ir, type) & HOLDS_LAYOUT || type_is_interface_only(ir, type);
}

/* A volatile variable is never promoted. */
static bool can_have_variable(struct ir *ir, uint32_t type)
{
    if (type_content(ir, type) & HOLDS_VOLATILE && is_forbidden_in_variable(ir, type))
        return false;
    return type_is_data(ir, type) ||
           (ir->legalizing && !(type_content(ir, type) & HOLDS_STORAGE_ONLY));
}

static bool can_repair_dominance(struct ir *ir, const struct ir_function *function)
{
    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
                uint32_t value = ir_arg(ir, inst, i);

                /* What repeats an instruction elsewhere takes its operands along. */
                bool travels =
                    ir_is_local(ir, value) && ir_type(ir, value) &&
                    (ir_block_of(ir, value) != label ||
                     (ir_type(ir, inst) && !ir_is_data(ir, inst) && can_repeat(ir, inst)));
                if (travels && level_around(ir, ir_block_of(ir, value)) &&
                    !can_have_variable(ir, ir_type(ir, value)) && !can_repeat(ir, value))
                    return false;
            }
        }
    }
    return true;
}

static uint32_t add_variable(struct merger *m, uint32_t type)
{
    m->must_promote |= is_forbidden_in_variable(m->ir, type);
    return ir_build_variable(m->ir, m->function, type);
}

/* Where a break from a level goes. The edge from `from` is noted, for the phis there. */
static uint32_t break_target(struct merger *m, uint32_t header, uint32_t from)
{
    struct ir *ir = m->ir;

    if (!header)
        return m->exit;
    uint32_t *place = map_put(ir->scratch, &m->level_of, header);
    if (!*place) {
        uint32_t merge = cfg_merge(ir, header), gate;

        if (merge) {
            gate = cfg_gather(ir, m->function, merge, cfg_forward_pred_count(ir, merge),
                              ir_block(ir, merge)->preds);
        } else {
            gate = cfg_add_block(ir, m->function, 0);
        }
        ir_block(ir, header)->merge = gate;
        VEC_PUSH(ir->scratch, &m->levels, (struct level){.header = header, .gate = gate});
        *place = m->levels.count;
    }
    u32vec_push(ir->scratch, &m->levels.at[*place - 1].arrivals, from);
    return m->levels.at[*place - 1].gate;
}

static void redirect_return(struct merger *m, uint32_t label)
{
    struct ir *ir = m->ir;
    uint32_t terminator = ir_terminator(ir, label);
    uint32_t level = level_around(ir, label);

    if (m->result)
        ir_build(ir, terminator, SpvOpStore, 0, IR_ARGS(m->result, ir_arg(ir, terminator, 0)));
    if (level) {
        uint32_t truth = constant_bool(ir, true);

        ir_build(ir, terminator, SpvOpStore, 0, IR_ARGS(m->flag, truth));
    }
    cfg_jump(ir, m->function, label, break_target(m, level, label));
}

static void close_levels(struct merger *m)
{
    struct ir *ir = m->ir;

    for (uint32_t i = 0; i < m->levels.count; i++) {
        uint32_t gate = m->levels.at[i].gate;
        uint32_t onward = cfg_jump_target(ir, gate);
        uint32_t out = break_target(m, level_around(ir, m->levels.at[i].header), gate);
        uint32_t terminator = ir_terminator(ir, gate);

        if (onward) {
            uint32_t returned =
                ir_build(ir, terminator, SpvOpLoad, type_bool(ir), IR_ARGS(m->flag));

            ir_rewrite(ir, terminator, SpvOpBranchConditional, IR_ARGS(returned, out, onward));
        } else {
            cfg_jump(ir, m->function, gate, out);
        }
    }
    for (uint32_t i = 0; i < m->levels.count; i++) {
        const struct level *level = &m->levels.at[i];

        cfg_add_undefined_inputs(ir, level->gate, level->arrivals.count, level->arrivals.at);
    }
}

/* The value, made available in front of `before`. The tag of a value is its variable. */
static uint32_t fetch(struct merger *m, uint32_t value, uint32_t before, u32vec *unchecked)
{
    struct ir *ir = m->ir;
    uint32_t type = ir_type(ir, value);

    ir_spend(ir, 1);
    if (!ir_is_data(ir, value) && can_repeat(ir, value)) {
        uint32_t copy = ir_copy(ir, value);

        ir_insert(ir, copy, before);
        u32vec_push(ir->scratch, unchecked, copy);
        return copy;
    }
    if (!ir_tag(ir, value)) {
        uint32_t variable = add_variable(m, type);
        uint32_t after = ir_op(ir, value) == SpvOpPhi ? ir_first_code(ir, ir_block_of(ir, value))
                                                      : ir_next(ir, value);

        ir_build(ir, after, SpvOpStore, 0, IR_ARGS(variable, value));
        ir_set_tag(ir, value, variable);
    }
    uint32_t load = ir_build(ir, before, SpvOpLoad, type, IR_ARGS(ir_tag(ir, value)));
    decor_pass_non_uniform(ir, value, load);
    return load;
}

static void repair_operands(struct merger *m, uint32_t inst, u32vec *unchecked)
{
    struct ir *ir = m->ir;

    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t value = ir_arg(ir, inst, i);

        if (!ir_is_local(ir, value) || ir_op(ir, value) == SpvOpLabel)
            continue;
        uint32_t user =
            ir_op(ir, inst) == SpvOpPhi ? ir_terminator(ir, ir_arg(ir, inst, i + 1)) : inst;
        if (!cfg_dominates(ir, ir_block_of(ir, value), ir_block_of(ir, user)))
            ir_set_arg(ir, inst, i, fetch(m, value, user, unchecked));
    }
}

static void repair_dominance(struct merger *m)
{
    struct ir *ir = m->ir;
    u32vec unchecked = {0};

    cfg_build(ir, m->function);
    ir_clear_tags(ir);
    IR_EACH_BLOCK (label, m->function) {
        IR_EACH_INST (ir, inst, label) {
            repair_operands(m, inst, &unchecked);
            while (unchecked.count)
                repair_operands(m, VEC_POP(&unchecked), &unchecked);
        }
    }
}

/* The entry block keeps its variables, and heads a scope around all else. */
static void open_scope(struct merger *m)
{
    struct ir *ir = m->ir;
    uint32_t entry = m->function->blocks.at[0];
    uint32_t body = cfg_split(ir, m->function, ir_first_code(ir, entry));
    uint32_t terminator = ir_terminator(ir, entry);
    uint32_t zero = constant_uint(ir, 0);

    if (m->flag) {
        uint32_t falsehood = constant_bool(ir, false);

        ir_build(ir, terminator, SpvOpStore, 0, IR_ARGS(m->flag, falsehood));
    }
    ir_rewrite(ir, terminator, SpvOpSwitch, IR_ARGS(zero, body));
    cfg_set_construct(ir, entry, CONSTRUCT_SWITCH, m->exit, 0);
}

bool merge_returns(struct ir *ir, struct ir_function *function)
{
    struct merger m = {.ir = ir, .function = function};
    uint32_t type = ir_type(ir, function->value);
    bool has_result = ir_op(ir, type) != SpvOpTypeVoid;
    bool needs_flag = false;
    u32vec exits = {0};

    if (only_exit(ir, function))
        return true;
    IR_EACH_BLOCK (label, function) {
        if (returns(ir, label)) {
            u32vec_push(ir->scratch, &exits, label);
            needs_flag |= level_around(ir, label) != 0;
        }
    }
    if (!exits.count || function->max_depth >= SPIRV_MAX_NESTING ||
        (has_result && !can_have_variable(ir, type)) ||
        (needs_flag && !can_repair_dominance(ir, function)))
        return false;

    m.exit = cfg_add_block(ir, function, 0);
    uint32_t last = ir_terminator(ir, m.exit);
    ir_at(ir, last)->location = ir_at(ir, ir_terminator(ir, VEC_LAST(&exits)))->location;
    if (has_result) {
        m.result = add_variable(&m, type);
        if (decor_has(ir, function->value, DECOR_RELAXED))
            decor_add(ir, m.result, SpvDecorationRelaxedPrecision, 0, NULL);
        uint32_t result = ir_build(ir, last, SpvOpLoad, type, IR_ARGS(m.result));
        ir_rewrite(ir, last, SpvOpReturnValue, IR_ARGS(result));
    } else {
        ir_rewrite(ir, last, SpvOpReturn, 0, NULL);
    }
    if (needs_flag)
        m.flag = add_variable(&m, type_bool(ir));
    VEC_EACH (label, &exits)
        redirect_return(&m, label);
    close_levels(&m);
    if (ir->structured)
        open_scope(&m);
    if (needs_flag)
        repair_dominance(&m);
    /* Legalising promotes later, when the pointers' types are true. */
    if (m.must_promote && !ir->legalizing) {
        cfg_build(ir, function);
        pass_promote(ir, function, &(struct pass_call){0});
    }
    function->work = WORK_ALL;
    return true;
}

static uint32_t count_returns(const struct ir *ir, const struct ir_function *function)
{
    uint32_t count = 0;

    IR_EACH_BLOCK (label, function)
        count += returns(ir, label);
    return count;
}

bool pass_merge_return(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    (void)call;
    if (only_exit(ir, function) || !count_returns(ir, function))
        return false;
    if (!merge_returns(ir, function))
        ir_refuse(ir, "merge-return",
                  "a function nests too deeply, or carries a pointer or an image past an early "
                  "return, where it would need a variable");
    return true;
}
