/* merge_functions.c: has the callers of functions with the same code call one of them.
 *
 * Each function is spelt out with its own values numbered by position, callees first, so that
 * functions which differ only in calling twins are twins too.
 *
 * Skips: roots and recursive functions; a function that no other matches in type and block count.
 * Cost:  expected O(operands).
 */
#include "analysis/call_graph.h"
#include "ir/cfg.h"
#include "passes/passes.h"

/* No declaration has this bit, and each literal has a higher one. */
#define OWN_VALUE (IR_LITERAL_TAG / 2)

struct spelling {
    uint32_t function;
    uint32_t start, length; /* in `words` */
};

struct matcher {
    struct ir *ir;
    struct map outlines; /* how many functions have each */
    struct map by_hash;  /* 1 + a place in `spellings` */
    VEC(struct spelling) spellings;
    u32vec words;
    uint32_t *twins; /* by function number: the function to call instead, or 0 */
};

static uint64_t outline_of(const struct ir *ir, const struct ir_function *function)
{
    return map_key(ir_arg(ir, function->value, 1), function->blocks.count);
}

static void number_values(struct ir *ir, const struct ir_function *function)
{
    uint32_t next = OWN_VALUE;

    VEC_EACH (param, &function->params)
        ir_set_tag(ir, param, next++);
    IR_EACH_BLOCK (label, function) {
        ir_set_tag(ir, label, next++);
        IR_EACH_INST (ir, inst, label)
            ir_set_tag(ir, inst, next++);
    }
}

static void spell_operand(struct matcher *m, uint32_t operand)
{
    u32vec_push(m->ir->scratch, &m->words,
                ir_is_local(m->ir, operand) ? ir_tag(m->ir, operand) : operand);
}

static void spell_operands(struct matcher *m, uint32_t record)
{
    u32vec_push(m->ir->scratch, &m->words, ir_count(m->ir, record));
    for (uint32_t i = 0; i < ir_count(m->ir, record); i++)
        spell_operand(m, ir_arg(m->ir, record, i));
}

static void spell_instruction(struct matcher *m, uint32_t value)
{
    const struct ir_inst *inst = ir_at(m->ir, value);

    u32vec_append(m->ir->scratch, &m->words, (uint32_t[]){inst->op, inst->type, inst->decor}, 3);
    spell_operands(m, value);
}

static void spell_function(struct matcher *m, const struct ir_function *function)
{
    struct ir *ir = m->ir;

    number_values(ir, function);
    spell_instruction(m, function->value);
    VEC_EACH (param, &function->params)
        spell_instruction(m, param);
    IR_EACH_BLOCK (label, function) {
        const struct ir_block *block = ir_block(ir, label);

        u32vec_push(ir->scratch, &m->words, block->construct);
        if (block->construct) {
            spell_operand(m, cfg_merge(ir, label));
            spell_operand(m, cfg_continue(ir, label));
            spell_operands(m, cfg_control(ir, label) ? block->control : 0);
        }
        IR_EACH_INST (ir, inst, label)
            spell_instruction(m, inst);
    }
}

/* An earlier function with the same code, or 0. */
static uint32_t find_twin(struct matcher *m, const struct ir_function *function)
{
    struct spelling own = {.function = function->value, .start = m->words.count};
    uint64_t hash = 0;

    spell_function(m, function);
    own.length = m->words.count - own.start;
    for (uint32_t i = own.start; i < m->words.count; i++)
        hash = hash_mix(hash, m->words.at[i]);
    for (;; hash++) {
        uint32_t *place = map_put(m->ir->scratch, &m->by_hash, hash);

        if (!*place) {
            VEC_PUSH(m->ir->scratch, &m->spellings, own);
            *place = m->spellings.count;
            return 0;
        }
        struct spelling other = m->spellings.at[*place - 1];
        if (other.length == own.length && memcmp(m->words.at + other.start, m->words.at + own.start,
                                                 own.length * sizeof(uint32_t)) == 0)
            return other.function;
        ir_spend(m->ir, 1);
    }
}

bool pass_merge_functions(struct ir *ir, const struct pass_call *call)
{
    struct matcher m = {.ir = ir};
    bool any = false;

    (void)call;
    IR_EACH_FUNCTION (ir, function) {
        cfg_build(ir, function);
        any |= ++*map_put(ir->scratch, &m.outlines, outline_of(ir, function)) > 1;
    }
    if (!any)
        return false;
    struct call_graph graph = call_graph_build(ir);
    bool changed = call_graph_remove_unreachable(ir, &graph);

    m.twins = ARENA_ZERO(ir->scratch, uint32_t, ir->functions.count);
    VEC_EACH (value, &graph.order) {
        struct ir_function *function = ir_function(ir, value);

        VEC_EACH (inst, call_graph_calls(ir, &graph, function)) {
            uint32_t twin = m.twins[*ir_aux(ir, ir_arg(ir, inst, 0))];

            if (twin) {
                ir_set_arg(ir, inst, 0, twin);
                function->work |= WORK_SIMPLIFY;
            }
        }
        if (!function->is_root && !function->is_recursive &&
            map_get(&m.outlines, outline_of(ir, function)) > 1)
            m.twins[*ir_aux(ir, value)] = find_twin(&m, function);
    }
    IR_EACH_FUNCTION (ir, function) {
        if (m.twins[*ir_aux(ir, function->value)]) {
            ir_remove_function(ir, function);
            changed = true;
        }
    }
    return changed;
}
