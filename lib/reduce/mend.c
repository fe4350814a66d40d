/* mend.c: makes a draft whole again after its edits, as far as the subject was.
 *
 * A use of a removed local value becomes OpUndef. Whatever else needs a removed instruction goes
 * too. Blocks that nothing leads to any more go, and phis get an entry for each predecessor.
 * Nothing here promises a valid module: the engine asks the validator.
 */
#include "reduce/draft.h"

/* Uses of what is gone */

static bool can_be_undefined(const struct draft *d, uint32_t def)
{
    const struct subject *s = d->s;

    if (def >= s->ix.inst_count || !s->function[def] || !subject_is_value(s, def))
        return false;
    return !subject_is_pointer(s, def) && !draft_is_gone(d, subject_operand(s, def, 1));
}

static void remove_user(struct draft *d, uint32_t inst)
{
    if (!opcode_has(draft_opcode(d, inst), OP_TERMINATOR)) {
        draft_remove(d, inst);
        return;
    }
    if (opcode_is_merge(draft_opcode(d, draft_previous(d, inst))))
        draft_drop(d, draft_previous(d, inst));
    draft_rewrite(d, inst, SPELL_BARE(SpvOpUnreachable));
    draft_reshape(d, inst);
}

/* Returns whether the instruction itself had to go. */
static bool mend_operands(struct draft *d, uint32_t inst)
{
    uint32_t opcode = draft_opcode(d, inst);

    EACH_USE (n, d, inst) {
        if (!draft_is_gone(d, draft_def(d, draft_word(d, inst, n))))
            continue;
        bool weak = use_is_weak(opcode, n);
        uint32_t id = draft_word(d, inst, n);

        if (!weak || opcode == SpvOpPhi)
            draft_words(d, inst)[n] = id = draft_resolve(d, id);
        uint32_t def = draft_def(d, id);
        if (!draft_is_gone(d, def) || (weak && opcode == SpvOpPhi))
            continue;
        if (weak && n > 1) {
            draft_cut(d, inst, n--, opcode == SpvOpGroupMemberDecorate ? 2 : 1);
        } else if (!weak && can_be_undefined(d, def)) {
            id = draft_undef(d, d->s->ix.insts[def].type);
            draft_words(d, inst)[n] = id;
        } else {
            remove_user(d, inst);
            return true;
        }
    }
    return false;
}

static bool mend_uses(struct draft *d)
{
    bool removed = false;

    EACH_LIVE (inst, d)
        removed |= mend_operands(d, inst);
    return removed;
}

/* Control flow */

struct edge {
    uint32_t from; /* a label's id */
    uint32_t next; /* the next edge into the same block, or 0 */
};

/* The tables are by the number of a label. */
struct flow {
    bool *reached;
    uint32_t *first_edge;
    uint32_t *incoming; /* what the phi at hand takes from this block */
    VEC(struct edge) edges;
    u32vec stack, operands;
};

static void reach(struct draft *d, struct flow *flow, uint32_t label)
{
    if (!flow->reached[label])
        u32vec_push(d->arena, &flow->stack, label);
    flow->reached[label] = true;
}

static void follow_block(struct draft *d, struct flow *flow, uint32_t label)
{
    uint32_t from = d->insts.at[label].id;

    EACH_IN_BLOCK (inst, d, label) {
        bool branches = opcode_has(draft_opcode(d, inst), OP_TERMINATOR);

        if (!branches && !opcode_is_merge(draft_opcode(d, inst)))
            continue;
        EACH_USE (n, d, inst) {
            uint32_t to = draft_def(d, draft_word(d, inst, n));

            if (draft_opcode(d, to) != SpvOpLabel || draft_is_gone(d, to))
                continue;
            reach(d, flow, to);
            if (branches && flow->edges.at[flow->first_edge[to]].from != from) {
                VEC_PUSH(d->arena, &flow->edges, (struct edge){from, flow->first_edge[to]});
                flow->first_edge[to] = flow->edges.count - 1;
            }
        }
    }
}

static void mend_phi(struct draft *d, struct flow *flow, uint32_t label, uint32_t phi)
{
    uint32_t type = draft_word(d, phi, 1), word_count = draft_word_count(d, phi);
    u32vec *operands = &flow->operands;

    if (!flow->first_edge[label]) {
        draft_drop(d, phi);
        return;
    }
    operands->count = 0;
    u32vec_append(d->arena, operands, (const uint32_t[]){type, d->insts.at[phi].id}, 2);
    for (uint32_t e = flow->first_edge[label]; e; e = flow->edges.at[e].next)
        flow->incoming[draft_def(d, flow->edges.at[e].from)] = 0;
    for (uint32_t n = 4; n < word_count; n += 2) {
        uint32_t parent = draft_def(d, draft_word(d, phi, n));

        if (draft_opcode(d, parent) == SpvOpLabel)
            flow->incoming[parent] = draft_word(d, phi, n - 1);
    }
    for (uint32_t e = flow->first_edge[label]; e; e = flow->edges.at[e].next) {
        uint32_t from = flow->edges.at[e].from, value = flow->incoming[draft_def(d, from)];

        u32vec_append(d->arena, operands,
                      (const uint32_t[]){value ? value : draft_undef(d, type), from}, 2);
    }
    if (operands->count < SPIRV_MAX_INST_WORDS)
        draft_rewrite(d, phi, (struct spelling){SpvOpPhi, operands->at, operands->count, 0});
}

/* Mending a phi that is the failure would cure it. */
static void trim_phi(struct draft *d, const struct flow *flow, uint32_t phi)
{
    for (uint32_t n = (draft_word_count(d, phi) - 1) & ~1u; n >= 4; n -= 2) {
        uint32_t parent = draft_def(d, draft_word(d, phi, n));

        if (draft_opcode(d, parent) == SpvOpLabel && !flow->reached[parent])
            draft_cut(d, phi, n - 1, 2);
    }
}

/* A block that nothing named in the subject stays, since it may be what matters. */
static void mend_function(struct draft *d, struct flow *flow, uint32_t function)
{
    uint32_t label = 0;

    EACH_IN_FUNCTION (inst, d, function) {
        if (draft_opcode(d, inst) == SpvOpLabel && (!label++ || !d->s->uses[inst]))
            reach(d, flow, inst);
    }
    while (flow->stack.count)
        follow_block(d, flow, VEC_POP(&flow->stack));
    label = 0;
    EACH_IN_FUNCTION (inst, d, function) {
        if (draft_opcode(d, inst) == SpvOpLabel && !flow->reached[label = inst])
            draft_remove(d, label);
        else if (draft_opcode(d, inst) == SpvOpPhi && inst == d->s->culprit)
            trim_phi(d, flow, inst);
        else if (draft_opcode(d, inst) == SpvOpPhi)
            mend_phi(d, flow, label, inst);
    }
}

/* Returns whether any function was reshaped. No edit adds a label, so the subject has them all. */
static bool mend_flow(struct draft *d)
{
    const struct index *ix = &d->s->ix;
    struct flow flow = {0};

    for (uint32_t i = 0; i < ix->functions.count; i++) {
        uint32_t function = ix->functions.at[i].first;

        if (!d->insts.at[function].reshaped || draft_is_gone(d, function))
            continue;
        d->insts.at[function].reshaped = false;
        if (!flow.reached) {
            flow.reached = ARENA_ZERO(d->arena, bool, ix->inst_count);
            flow.first_edge = ARENA_ZERO(d->arena, uint32_t, ix->inst_count);
            flow.incoming = ARENA_ZERO(d->arena, uint32_t, ix->inst_count);
            VEC_PUSH(d->arena, &flow.edges, (struct edge){0});
        }
        mend_function(d, &flow, function);
    }
    return flow.reached != NULL;
}

/* What has no use */

struct sweeper {
    enum sweep sweep;
    uint32_t *uses;
    u32vec dead;
};

static void consider(struct draft *d, struct sweeper *sweeper, uint32_t inst)
{
    const struct subject *s = d->s;
    uint32_t opcode = draft_opcode(d, inst);

    if (sweeper->uses[inst] || !d->insts.at[inst].id || d->insts.at[inst].pinned ||
        opcode == SpvOpLabel || opcode == SpvOpFunctionParameter)
        return;
    if (inst >= s->ix.inst_count ||
        ((sweeper->sweep == SWEEP_ALL || (sweeper->sweep == SWEEP_ORPHANS && s->uses[inst])) &&
         subject_may_change(s, inst) && inst != s->target))
        u32vec_push(d->arena, &sweeper->dead, inst);
}

static void release(struct draft *d, struct sweeper *sweeper, uint32_t inst)
{
    draft_drop(d, inst);
    EACH_USE (n, d, inst) {
        uint32_t def = draft_def(d, draft_word(d, inst, n));

        if (!use_is_weak(draft_opcode(d, inst), n) && --sweeper->uses[def] == 0)
            consider(d, sweeper, def);
    }
}

/* Returns whether anything was dropped. */
static bool sweep_unused(struct draft *d, enum sweep sweep)
{
    struct sweeper sweeper = {sweep, ARENA_ZERO(d->arena, uint32_t, d->insts.count), {0}};

    EACH_LIVE (inst, d) {
        EACH_USE (n, d, inst)
            sweeper.uses[draft_def(d, draft_word(d, inst, n))] +=
                !use_is_weak(draft_opcode(d, inst), n);
    }
    EACH_LIVE (inst, d)
        consider(d, &sweeper, inst);
    VEC_EACH (inst, &sweeper.dead) {
        if (draft_is_gone(d, inst))
            continue;
        if (draft_opcode(d, inst) == SpvOpFunction) {
            EACH_IN_FUNCTION (inner, d, inst)
                release(d, &sweeper, inner);
        }
        release(d, &sweeper, inst);
    }
    return sweeper.dead.count > 0;
}

/* A module that has lost its last entry point is valid only as a library. */
static void mend_linkage(struct draft *d)
{
    bool lost = false;

    for (uint32_t inst = 1; inst < d->s->ix.first_code; inst++) {
        uint32_t opcode = draft_opcode(d, inst);

        if (draft_is_gone(d, inst))
            lost |= opcode == SpvOpEntryPoint;
        else if (opcode == SpvOpEntryPoint ||
                 (opcode == SpvOpCapability && draft_word(d, inst, 1) == SpvCapabilityLinkage))
            return;
    }
    if (lost)
        draft_insert(d, draft_next(d, 0), SPELL(SpvOpCapability, 1, SpvCapabilityLinkage));
}

void draft_mend(struct draft *d, enum sweep sweep)
{
    for (bool changed = true; changed;) {
        changed = mend_uses(d);
        changed |= mend_flow(d);
    }
    if ((sweep != SWEEP_NEW || d->new_defs.count) && sweep_unused(d, sweep))
        mend_uses(d);
    mend_linkage(d);
}
