/* cfg.c: each function's edges, the order of its blocks, dominance and phis.
 *
 * Costs O(edges log blocks), on explicit stacks.
 */
#include "val/cfg.h"

static bool add_edge(struct cfg *cfg, uint32_t inst, uint32_t word, uint32_t *target)
{
    struct val *v = cfg->v;
    uint32_t id = val_word(v, inst, word);
    uint32_t label = val_def(v, id);

    if (val_opcode(v, label) != SpvOpLabel)
        return val_error(v, VAL_BRANCH_TARGET, inst, "%s needs a label, but %s is an %s",
                         val_op_name(v, inst), val_name(v, id), val_op_name(v, label));
    *target = cfg_block_of(cfg, label);
    u32vec_push(v->arena, &cfg->edges, *target);
    return true;
}

static bool add_branch(struct cfg *cfg, uint32_t block, uint32_t word)
{
    uint32_t inst = cfg->blocks[block].terminator;
    uint32_t target = 0;

    if (!add_edge(cfg, inst, word, &target))
        return false;
    if (target == 0)
        return val_error(cfg->v, VAL_ENTRY_BLOCK_TARGET, inst,
                         "%s is the first block of its function, so nothing may branch to it",
                         cfg_name(cfg, 0));
    if (cfg->blocks[target].mark == block + 1)
        cfg->edges.count--;
    else
        cfg->blocks[target].predecessor_count++;
    cfg->blocks[target].mark = block + 1;
    return true;
}

static bool add_merge(struct cfg *cfg, uint32_t block, uint32_t inst)
{
    struct cfg_block *header = &cfg->blocks[block];
    bool loop = val_opcode(cfg->v, inst) == SpvOpLoopMerge;

    if (!add_edge(cfg, inst, 1, &header->merge) ||
        (loop && !add_edge(cfg, inst, 2, &header->continue_target)))
        return false;
    if (loop && (header->merge == block || header->merge == header->continue_target))
        return val_error(cfg->v, VAL_MERGE_BLOCK, inst, "the merge block %s is also the loop's %s",
                         cfg_name(cfg, header->merge),
                         header->merge == block ? "header" : "continue target");
    struct cfg_block *merge = &cfg->blocks[header->merge];
    if (merge->header != VAL_NONE)
        return val_error(cfg->v, VAL_MERGE_BLOCK, inst, "%s is already the merge block of %s",
                         cfg_name(cfg, header->merge), cfg_name(cfg, merge->header));
    merge->header = block;
    return true;
}

static bool add_edges(struct cfg *cfg, uint32_t block)
{
    const struct val *v = cfg->v;
    struct cfg_block *at = &cfg->blocks[block];
    uint32_t inst = at->terminator;
    uint32_t before = val_opcode(v, inst - 1);
    bool ok = true;

    at->first_edge = cfg->edges.count;
    if ((before == SpvOpLoopMerge || before == SpvOpSelectionMerge) &&
        !add_merge(cfg, block, inst - 1))
        return false;
    at->first_branch = cfg->edges.count;
    if (val_opcode(v, inst) == SpvOpBranch)
        ok = add_branch(cfg, block, 1);
    else if (val_opcode(v, inst) == SpvOpBranchConditional)
        ok = add_branch(cfg, block, 2) && add_branch(cfg, block, 3);
    else if (val_opcode(v, inst) == SpvOpSwitch)
        for (uint32_t word = 2, step = val_case_words(v, inst);
             ok && word < val_word_count(v, inst); word += step)
            ok = add_branch(cfg, block, word);
    at->end_edge = cfg->edges.count;
    return ok;
}

static bool build(struct cfg *cfg, const struct index_function *function)
{
    const struct val *v = cfg->v;
    const uint32_t *labels = v->ix->blocks.at + function->first_block;

    cfg->blocks = ARENA_NEW(v->arena, struct cfg_block, cfg->block_count);
    VEC_RESERVE(v->arena, &cfg->edges, cfg->block_count * 2);
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        uint32_t last = (block + 1 < cfg->block_count ? labels[block + 1] : function->end) - 1;

        while (!v->facts[last].block)
            last--;
        cfg->blocks[block] = (struct cfg_block){.label = labels[block],
                                                .terminator = last,
                                                .merge = VAL_NONE,
                                                .continue_target = VAL_NONE,
                                                .header = VAL_NONE};
    }
    for (uint32_t block = 0; block < cfg->block_count; block++)
        if (!add_edges(cfg, block))
            return false;
    return true;
}

static uint32_t first_edge(const struct cfg *cfg, uint32_t block, bool structural)
{
    return structural ? cfg->blocks[block].first_edge : cfg->blocks[block].first_branch;
}

/* Lists the blocks in postorder, from the end of `block_of` down. Leaves in `counts` how many edges
 * reach each block, and returns their sum. */
static uint32_t search(const struct cfg *cfg, bool structural, struct cfg_order *order,
                       uint32_t *counts)
{
    struct frame {
        uint32_t block, edge;
    } *stack = ARENA_NEW(cfg->v->arena, struct frame, cfg->block_count);
    uint32_t depth = 1;
    uint32_t edge_count = 0;

    stack[0] = (struct frame){0, first_edge(cfg, 0, structural)};
    while (depth) {
        struct frame *top = &stack[depth - 1];

        if (top->edge == cfg->blocks[top->block].end_edge) {
            order->block_of[cfg->block_count - ++order->node_count] = top->block;
            depth--;
            continue;
        }
        uint32_t target = cfg->edges.at[top->edge++];
        edge_count++;
        if (!counts[target]++ && target)
            stack[depth++] = (struct frame){target, first_edge(cfg, target, structural)};
    }
    return edge_count;
}

struct cfg_order cfg_order(const struct cfg *cfg, bool structural)
{
    struct arena *arena = cfg->v->arena;
    uint32_t *counts = ARENA_ZERO(arena, uint32_t, cfg->block_count);
    uint32_t *starts = ARENA_NEW(arena, uint32_t, cfg->block_count + 1);
    struct cfg_order order = {0, ARENA_NEW(arena, uint32_t, cfg->block_count),
                              ARENA_NEW(arena, uint32_t, cfg->block_count),
                              ARENA_NEW(arena, struct dom_node, cfg->block_count)};
    uint32_t edge_count = search(cfg, structural, &order, counts);
    uint32_t *predecessors = ARENA_NEW(arena, uint32_t, edge_count);

    order.block_of += cfg->block_count - order.node_count;
    memset(order.node_of, 0xFF, cfg->block_count * sizeof *order.node_of);
    for (uint32_t node = 0, end = 0; node < order.node_count; node++) {
        order.node_of[order.block_of[node]] = node;
        starts[node] = end += counts[order.block_of[node]];
    }
    starts[order.node_count] = edge_count;
    for (uint32_t node = 0; node < order.node_count; node++) {
        uint32_t block = order.block_of[node];

        for (uint32_t e = first_edge(cfg, block, structural); e < cfg->blocks[block].end_edge; e++)
            predecessors[--starts[order.node_of[cfg->edges.at[e]]]] = node;
    }
    dominators_build(arena, order.node_count, starts, predecessors, order.tree);
    return order;
}

static bool check_block_order(const struct cfg *cfg, const struct cfg_order *order)
{
    for (uint32_t node = 1; node < order->node_count; node++) {
        uint32_t block = order->block_of[node];
        uint32_t dominator = order->block_of[order->tree[node].parent];

        if (dominator > block)
            return val_error(cfg->v, VAL_BLOCK_ORDER, cfg->blocks[block].label,
                             "block %s comes before %s, which dominates it", cfg_name(cfg, block),
                             cfg_name(cfg, dominator));
    }
    return true;
}

/* `user` needs the result of `def` in `block`. Nothing is asked of code that cannot be reached. */
static inline void check_dominance(const struct cfg *cfg, const struct cfg_order *order,
                                   uint32_t user, uint32_t def, uint32_t block)
{
    uint32_t home = cfg_block_of(cfg, def);
    uint32_t above = order->node_of[home];
    uint32_t below = order->node_of[block];

    if (below != VAL_NONE &&
        (above == VAL_NONE || !dom_dominates(&order->tree[above], &order->tree[below])))
        val_error(cfg->v, VAL_DOMINANCE, user,
                  "%s is defined in block %s, which does not dominate its use in block %s",
                  val_name(cfg->v, val_id(cfg->v, def)), cfg_name(cfg, home), cfg_name(cfg, block));
}

/* The predecessors of each block, which start at its place in `starts`. */
struct predecessors {
    uint32_t *starts, *list;
};

static struct predecessors list_predecessors(const struct cfg *cfg)
{
    struct predecessors preds = {ARENA_NEW(cfg->v->arena, uint32_t, cfg->block_count),
                                 ARENA_NEW(cfg->v->arena, uint32_t, cfg->edges.count)};

    for (uint32_t block = 0, end = 0; block < cfg->block_count; block++)
        preds.starts[block] = end += cfg->blocks[block].predecessor_count;
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        cfg->blocks[block].mark = 0;
        for (uint32_t e = cfg->blocks[block].first_branch; e < cfg->blocks[block].end_edge; e++)
            preds.list[--preds.starts[cfg->edges.at[e]]] = block;
    }
    return preds;
}

/* A predecessor is marked with the phi until one of its pairs names it. */
static bool check_phi(const struct cfg *cfg, const struct cfg_order *order,
                      const struct predecessors *preds, uint32_t phi)
{
    struct val *v = cfg->v;
    const uint32_t *words = index_words(v->ix, phi);
    uint32_t block = cfg_block_of(cfg, phi);
    uint32_t count = cfg->blocks[block].predecessor_count;

    if (val_word_count(v, phi) != 3 + 2 * count)
        return val_error(v, VAL_PHI_PARENTS, phi,
                         "OpPhi has %u parents, but block %s has %u predecessors",
                         (val_word_count(v, phi) - 3) / 2, cfg_name(cfg, block), count);
    for (uint32_t i = 0; i < count; i++)
        cfg->blocks[preds->list[preds->starts[block] + i]].mark = phi;
    for (uint32_t word = 3; word < 3 + 2 * count; word += 2) {
        uint32_t def = val_def(v, words[word]);
        uint32_t label = val_def(v, words[word + 1]);
        uint32_t parent = cfg_block_of(cfg, label);

        if (val_opcode(v, label) != SpvOpLabel || cfg->blocks[parent].mark != phi)
            return val_error(v, VAL_PHI_PARENTS, phi,
                             "%s is not a predecessor of block %s, or is named twice",
                             val_name(v, words[word + 1]), cfg_name(cfg, block));
        cfg->blocks[parent].mark = 0;
        if (v->facts[def].block)
            check_dominance(cfg, order, phi, def, parent);
    }
    return true;
}

/* How far the module's lists of far uses and of phis have been checked. */
struct progress {
    uint32_t far_use, phi;
};

static void check_function(struct val *v, uint32_t place, struct progress *done)
{
    const struct index_function *function = &v->ix->functions.at[place];
    struct cfg cfg = {v, function->first_block, function->block_count, NULL, {0}};
    struct predecessors preds = {0};

    if (!build(&cfg, function) || (cfg.block_count == 1 && !cfg.edges.count))
        return;
    struct cfg_order order = cfg_order(&cfg, false);
    if (!check_block_order(&cfg, &order) ||
        (val_has(v, SpvCapabilityShader) && !cfg_check_constructs(&cfg)))
        return;
    for (const uint32_t *uses = v->far_uses.at;
         done->far_use < v->far_uses.count && uses[done->far_use] < function->end;
         done->far_use += 2) {
        uint32_t user = uses[done->far_use];

        if (user > function->first)
            check_dominance(&cfg, &order, user, uses[done->far_use + 1], cfg_block_of(&cfg, user));
    }
    /* One wrong edge upsets all the phis of a block. */
    for (uint32_t failed = 0; done->phi < v->phis.count && v->phis.at[done->phi] < function->end;
         done->phi++) {
        uint32_t phi = v->phis.at[done->phi];

        if (!preds.list)
            preds = list_predecessors(&cfg);
        if (phi > function->first && v->facts[phi].block != failed &&
            !check_phi(&cfg, &order, &preds, phi))
            failed = v->facts[phi].block;
    }
}

void val_control_flow(struct val *v)
{
    struct progress done = {0};

    for (uint32_t place = 0; place < v->ix->functions.count; place++) {
        struct arena_mark mark = arena_mark(v->arena);
        uint32_t error_count = v->error_count;

        if (v->ix->functions.at[place].block_count)
            check_function(v, place, &done);
        /* Only a report allocates anything that must last. */
        if (v->error_count == error_count)
            arena_release(v->arena, mark);
    }
}
