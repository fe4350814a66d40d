/* sink.c: moves an instruction down to the last block that dominates all its uses.
 *
 * So it runs only on the paths that need it. Loads and access chains move even where that saves
 * nothing, to be short-lived. Nothing moves into a loop.
 *
 * Skips: convergent instructions, and what they use, which helper invocations must compute too;
 *        reads of memory that the function can change; functions with unstructured cycles.
 * Cost:  O(operands log blocks).
 */
#include "analysis/alias.h"
#include "analysis/convergence.h"
#include "analysis/effects.h"
#include "analysis/loops.h"
#include "ir/types.h"
#include "passes/loops/frame.h"

enum { MOST_LOOPS_AVOIDED = 8 };

/* An instruction's tag is the last block that dominates the uses seen so far. */
struct sinker {
    struct ir *ir;
    struct ir_function *function;
    struct loop_tree tree;
    struct alias alias;
    region_set writes; /* see function_writes */
    bool knows_writes;
    uint32_t *leap; /* by place: that of a dominator, chosen so that any is a few leaps away */
    uint32_t *code; /* by place: the first instruction after the phis */
};

static void survey(struct sinker *s)
{
    struct ir *ir = s->ir;
    uint32_t *depth = ARENA_ZERO(ir->scratch, uint32_t, s->function->blocks.count);

    IR_EACH_BLOCK (label, s->function) {
        uint32_t place = ir_block(ir, label)->order, up = ir_block(ir, label)->dom.parent;
        uint32_t far = s->leap[up];

        s->leap[place] =
            depth[up] - depth[far] == depth[far] - depth[s->leap[far]] ? s->leap[far] : up;
        depth[place] = depth[up] + (place > 0);
        s->code[place] = ir_first_code(ir, label);
    }
}

/* Most loads are of constant memory, so this is found out only when it is needed. */
static region_set function_writes(struct sinker *s)
{
    struct ir *ir = s->ir;

    if (s->knows_writes)
        return s->writes;
    IR_EACH_BLOCK (label, s->function)
        IR_EACH_INST (ir, inst, label)
            if (may_count_as_write(ir, inst))
                s->writes |= alias_footprint(&s->alias, inst).writes;
    s->knows_writes = true;
    return s->writes;
}

static uint32_t common_dominator(const struct sinker *s, uint32_t a, uint32_t b)
{
    while (!cfg_dominates(s->ir, a, b)) {
        uint32_t far = s->function->blocks.at[s->leap[ir_block(s->ir, a)->order]];

        a = cfg_dominates(s->ir, far, b) ? cfg_idom(s->ir, s->function, a) : far;
    }
    return a;
}

/* Most uses are of a declaration or in the value's own block, and nothing is higher than that.
 * Value 0, which stands for literals, declarations and labels get tags too, which are never read.
 */
static inline void note_use(struct sinker *s, uint32_t operand, uint32_t label)
{
    struct ir *ir = s->ir;
    uint32_t value = ir_resolve(ir, ir_value_or_none(operand)), home = ir_at(ir, value)->block;

    if ((home != 0) & (home != label) & (home != value)) {
        uint32_t before = ir_tag(ir, value);

        home = ir_resolve(ir, home);
        if (before == home)
            return;
        if (before && before != label && label != home)
            label = common_dominator(s, before, label);
    }
    ir_set_tag(ir, value, label);
}

static bool can_sink(struct sinker *s, uint32_t inst)
{
    struct ir *ir = s->ir;
    uint32_t effects = effects_of(ir, inst);

    if (effects & OP_WRITES || is_convergent(ir, inst))
        return false;
    return !(effects & OP_READS) ||
           (ir_op(ir, inst) == SpvOpLoad &&
            !(alias_footprint(&s->alias, inst).reads & function_writes(s)));
}

/* Where an instruction is best placed, which may be where it is. */
static uint32_t place_for(struct sinker *s, uint32_t inst, uint32_t home)
{
    struct ir *ir = s->ir;
    uint32_t label = ir_tag(ir, inst);

    if (!label || label == home)
        return home;
    for (uint32_t i = 0; s->tree.count; i++) {
        const struct loop *loop = s->tree.innermost[ir_block(ir, label)->order];

        if (!loop || loop_has_block(ir, loop, home))
            break;
        if (i == MOST_LOOPS_AVOIDED)
            return home;
        label = cfg_idom(ir, s->function, loop->header);
    }
    bool is_worth_it = ir_op(ir, inst) == SpvOpLoad || ir_is_chain(ir, inst) || !ir->structured ||
                       ir_block(ir, label)->parent != ir_block(ir, home)->parent;
    return label != home && is_worth_it && can_sink(s, inst) ? label : home;
}

static bool sink_block(struct sinker *s, uint32_t home)
{
    struct ir *ir = s->ir;
    uint32_t last_phi = ir_prev(ir, s->code[ir_block(ir, home)->order]);
    bool changed = false;

    for (uint32_t inst = ir_terminator(ir, home), earlier; inst != last_phi; inst = earlier) {
        uint32_t label = place_for(s, inst, home);
        bool pins = ir_traits(ir, inst) & OP_DERIVATIVE;

        earlier = ir_prev(ir, inst);
        if (label != home) {
            uint32_t *code = &s->code[ir_block(ir, label)->order];

            ir_move(ir, inst, *code);
            *code = inst;
            changed = true;
        }
        const uint32_t *args = ir->pool.at + ir_at(ir, inst)->args;
        for (const uint32_t *end = args + ir_count(ir, inst); args < end; args++)
            note_use(s, *args,
                     pins ? ir_block_of(ir, ir_resolve(ir, ir_value_or_none(*args))) : label);
    }
    s->code[ir_block(ir, home)->order] = ir_next(ir, last_phi);
    return changed;
}

bool pass_sink(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    uint32_t count = function->blocks.count;

    if (count == 1 || (function->has_cycles && !ir->structured))
        return false;
    promote_first(call, function);
    struct sinker s = {.ir = ir,
                       .function = function,
                       .tree = loop_tree_build(ir, function),
                       .alias = {.ir = ir, .trusts_bindings = true},
                       .leap = ARENA_ZERO(ir->scratch, uint32_t, count),
                       .code = ARENA_NEW(ir->scratch, uint32_t, count)};

    survey(&s);
    ir_clear_tags(ir);
    IR_EACH_BLOCK (label, function)
        IR_EACH_PHI (ir, phi, label)
            for (uint32_t i = 0; i < ir_count(ir, phi); i += 2)
                note_use(&s, ir_arg(ir, phi, i), ir_arg(ir, phi, i + 1));

    bool changed = false, *has_sunk = ARENA_ZERO(ir->scratch, bool, s.tree.count);
    for (uint32_t place = count; place-- > 0;) {
        if (!sink_block(&s, function->blocks.at[place]))
            continue;
        changed = true;
        if (s.tree.count && s.tree.innermost[place])
            has_sunk[s.tree.innermost[place] - s.tree.loops] = true;
    }
    for (uint32_t n = 0; n < s.tree.count; n++)
        loop_explain(call, PASS_SINK, s.tree.loops[n].header, "has code sunk",
                     has_sunk[n] ? NULL
                                 : "its code is needed where it is, is convergent, or reads memory "
                                   "that may change");
    return changed;
}
