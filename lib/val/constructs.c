/* constructs.c: the rules of structured control flow.
 *
 * The specification defines constructs as sets of blocks, by structural dominance. Here each block
 * gets its innermost construct from its immediate dominator, and each edge is then judged by its
 * two ends alone. Post-dominance is not computed: the back-edge block post-dominates the continue
 * target if it is the only way out of the continue construct. Costs O(edges log blocks).
 */
#include "val/cfg.h"

enum construct_kind { IN_FUNCTION, IN_SELECTION, IN_SWITCH, IN_CASE, IN_LOOP, IN_CONTINUE };

static const char *const kind_names[] = {"function", "selection", "switch",
                                         "case",     "loop",      "continue"};

struct construct {
    enum construct_kind kind;
    uint32_t first;  /* the block that it starts with */
    uint32_t header; /* of the selection, switch or loop that it is part of */
    uint32_t loop;   /* the header of the innermost loop, or VAL_NONE */
    uint32_t breaks; /* the header of the innermost switch within that loop, or VAL_NONE */
    uint32_t depth;
    bool continuing;       /* it is, or is in, the continue construct of `loop` */
    bool under_continuing; /* the same for any loop */
};

struct place {
    const struct construct *outer, *inner; /* where the block lies, and what its branch leaves */
    uint32_t continued;                    /* the loop header whose continue target it is */
    uint32_t selector;                     /* the switch header whose case it starts */
    uint32_t back_edge;                    /* the block that branches back to this loop header */
    uint32_t falls_to, falls_from;         /* between the first blocks of cases */
    bool declared; /* as a merge block, a continue target or the target of a branch before */
};

struct nest {
    struct val *v;
    const struct cfg *cfg;
    struct cfg_order order;
    struct place *places; /* by block */
};

static uint32_t dominator_of(const struct nest *n, uint32_t block)
{
    return n->order.block_of[n->order.tree[n->order.node_of[block]].parent];
}

static bool is_reached(const struct nest *n, uint32_t block)
{
    return n->order.node_of[block] != VAL_NONE;
}

static bool is_switch(const struct nest *n, uint32_t block)
{
    return val_opcode(n->v, n->cfg->blocks[block].terminator) == SpvOpSwitch;
}

static const struct construct *open_construct(const struct nest *n, const struct construct *outer,
                                              enum construct_kind kind, uint32_t first,
                                              uint32_t header)
{
    struct construct *construct = ARENA_NEW(n->v->arena, struct construct, 1);

    *construct = *outer;
    construct->kind = kind;
    construct->first = first;
    construct->header = header;
    construct->depth += kind != IN_CASE;
    if (kind == IN_SWITCH) {
        construct->breaks = header;
    } else if (kind == IN_LOOP || kind == IN_CONTINUE) {
        construct->loop = header;
        construct->breaks = VAL_NONE;
        construct->continuing = kind == IN_CONTINUE;
        construct->under_continuing |= construct->continuing;
    }
    return construct;
}

/* An edge leads from a header to each of its parts, so it dominates one only immediately. */
static bool check_part(const struct nest *n, uint32_t header, uint32_t part, const char *role)
{
    return (part != header && dominator_of(n, part) == header) ||
           val_error(n->v, VAL_HEADER_DOMINANCE, n->cfg->blocks[header].terminator - 1,
                     "%s can be reached without passing %s, but is its %s", cfg_name(n->cfg, part),
                     cfg_name(n->cfg, header), role);
}

static bool open_loop(const struct nest *n, uint32_t header)
{
    struct place *place = &n->places[header];
    uint32_t target = n->cfg->blocks[header].continue_target;

    place->inner =
        open_construct(n, place->outer, target == header ? IN_CONTINUE : IN_LOOP, header, header);
    if (target == header)
        return true;
    if (!check_part(n, header, target, "continue target"))
        return false;
    n->places[target].outer = open_construct(n, place->outer, IN_CONTINUE, target, header);
    n->places[target].continued = header;
    return true;
}

static bool open_cases(const struct nest *n, uint32_t header)
{
    const struct cfg_block *at = &n->cfg->blocks[header];

    for (uint32_t e = at->first_branch; e < at->end_edge; e++) {
        uint32_t first = n->cfg->edges.at[e];

        if (first == at->merge)
            continue;
        if (!check_part(n, header, first, "case"))
            return false;
        n->places[first].outer = open_construct(n, n->places[header].inner, IN_CASE, first, header);
        n->places[first].selector = header;
    }
    return true;
}

/* Places a block, and the merge block, continue target and cases that it declares. */
static bool place_block(const struct nest *n, uint32_t block)
{
    const struct cfg_block *at = &n->cfg->blocks[block];
    struct place *place = &n->places[block];
    uint32_t limit = n->v->options->limits[LIMIT_NESTING_DEPTH];

    if (!place->outer)
        place->outer = n->places[dominator_of(n, block)].inner;
    place->inner = place->outer;
    if (place->outer->depth > limit && !bits_test(n->v->verdict->broken, VAL_LIMIT_NESTING))
        val_error(n->v, VAL_LIMIT_NESTING, at->label,
                  "block %s is nested %u deep, but the limit is %u", cfg_name(n->cfg, block),
                  place->outer->depth, limit);
    if (at->merge == VAL_NONE)
        return true;
    if (!check_part(n, block, at->merge, "merge block"))
        return false;
    n->places[at->merge].outer = place->outer;
    if (at->continue_target != VAL_NONE)
        return open_loop(n, block);
    place->inner = open_construct(n, place->outer, is_switch(n, block) ? IN_SWITCH : IN_SELECTION,
                                  block, block);
    return !is_switch(n, block) || open_cases(n, block);
}

static bool check_loop_header(const struct nest *n, uint32_t block, uint32_t header)
{
    return n->cfg->blocks[header].continue_target != VAL_NONE ||
           val_error(n->v, VAL_BACK_EDGE, n->cfg->blocks[block].terminator,
                     "block %s branches back to %s, which has no OpLoopMerge",
                     cfg_name(n->cfg, block), cfg_name(n->cfg, header));
}

static bool check_back_edge(const struct nest *n, uint32_t block, uint32_t header)
{
    const struct cfg *cfg = n->cfg;
    const struct construct *from = n->places[block].inner;
    uint32_t inst = cfg->blocks[block].terminator;
    uint32_t *back_edge = &n->places[header].back_edge;

    if (!check_loop_header(n, block, header))
        return false;
    if (from->kind != IN_CONTINUE || from->header != header ||
        (from->first == header && block != header))
        return val_error(n->v, VAL_BACK_EDGE, inst,
                         "block %s branches back to the loop header %s, but is not the end of its "
                         "continue construct, which starts at %s",
                         cfg_name(cfg, block), cfg_name(cfg, header),
                         cfg_name(cfg, cfg->blocks[header].continue_target));
    if (*back_edge != VAL_NONE)
        return val_error(n->v, VAL_BACK_EDGE, inst,
                         "both %s and %s branch back to the loop header %s",
                         cfg_name(cfg, *back_edge), cfg_name(cfg, block), cfg_name(cfg, header));
    *back_edge = block;
    return true;
}

static bool check_fall_through(const struct nest *n, uint32_t block, uint32_t target)
{
    uint32_t first = n->places[block].inner->first;
    uint32_t *to = &n->places[first].falls_to;
    uint32_t *from = &n->places[target].falls_from;
    uint32_t inst = n->cfg->blocks[block].terminator;

    if (*to != VAL_NONE && *to != target)
        return val_error(n->v, VAL_FALL_THROUGH, inst, "case %s falls through to both %s and %s",
                         cfg_name(n->cfg, first), cfg_name(n->cfg, *to), cfg_name(n->cfg, target));
    if (*from != VAL_NONE && *from != first)
        return val_error(n->v, VAL_FALL_THROUGH, inst, "both %s and %s fall through to case %s",
                         cfg_name(n->cfg, *from), cfg_name(n->cfg, first),
                         cfg_name(n->cfg, target));
    *to = target;
    *from = first;
    return true;
}

static bool may_branch(const struct nest *n, uint32_t block, uint32_t target)
{
    const struct construct *from = n->places[block].inner;
    const struct place *to = &n->places[target];
    uint32_t header = n->cfg->blocks[target].header;

    if (header != VAL_NONE && is_reached(n, header)) {
        if (header == from->loop)
            return !from->continuing || n->places[header].back_edge == block;
        return header == from->header || header == from->breaks;
    }
    if (to->continued != VAL_NONE)
        return to->continued == from->loop && !from->continuing;
    if (to->selector != VAL_NONE)
        return to->selector == from->header;
    return to->outer == from;
}

static bool check_forward_edge(const struct nest *n, uint32_t block, uint32_t target)
{
    const struct construct *from = n->places[block].inner;

    if (!may_branch(n, block, target))
        return val_error(n->v, VAL_CONSTRUCT_EXIT, n->cfg->blocks[block].terminator,
                         "block %s leaves the %s construct of %s for %s, which is not a "
                         "structured exit",
                         cfg_name(n->cfg, block), kind_names[from->kind],
                         cfg_name(n->cfg, from->first), cfg_name(n->cfg, target));
    return from->kind != IN_CASE || n->places[target].selector == VAL_NONE ||
           check_fall_through(n, block, target);
}

/* A branch needs no merge instruction if all but one of its targets are already accounted for. */
static bool check_selection(const struct nest *n, uint32_t block)
{
    const struct cfg_block *at = &n->cfg->blocks[block];
    bool has_merge = at->merge != VAL_NONE && at->continue_target == VAL_NONE;
    uint32_t new_count = 0;

    if (val_opcode(n->v, at->terminator) == SpvOpBranch && at->merge == VAL_NONE)
        return true;
    for (uint32_t e = at->first_edge; e < at->end_edge; e++) {
        bool *declared = &n->places[n->cfg->edges.at[e]].declared;

        new_count += e >= at->first_branch && !*declared;
        *declared |= e < at->first_branch || val_opcode(n->v, at->terminator) != SpvOpBranch;
    }
    return has_merge || (new_count < 2 && !is_switch(n, block)) ||
           val_error(n->v, VAL_SELECTION_MERGE, at->terminator,
                     "%s needs an OpSelectionMerge before it%s", val_op_name(n->v, at->terminator),
                     is_switch(n, block) ? "" : ", since neither target is a break or a continue");
}

static bool check_edges(const struct nest *n, uint32_t node)
{
    uint32_t block = n->order.block_of[node];
    const struct cfg_block *at = &n->cfg->blocks[block];
    const uint32_t *edges = n->cfg->edges.at;

    if (at->first_branch == at->end_edge && n->places[block].inner->under_continuing)
        return val_error(n->v, VAL_CONSTRUCT_EXIT, at->terminator,
                         "%s is in a continue construct, which only its back-edge block may leave",
                         val_op_name(n->v, at->terminator));
    for (uint32_t e = at->first_branch; e < at->end_edge; e++)
        if (n->order.node_of[edges[e]] <= node && !check_back_edge(n, block, edges[e]))
            return false;
    for (uint32_t e = at->first_branch; e < at->end_edge; e++)
        if (n->order.node_of[edges[e]] > node && !check_forward_edge(n, block, edges[e]))
            return false;
    return check_selection(n, block);
}

/* A case that falls through comes right before the one that it falls to, in the OpSwitch's list.
 * A default that is not in the list too is looked through. */
static bool check_case_order(const struct nest *n, uint32_t inst)
{
    uint32_t step = val_case_words(n->v, inst);
    uint32_t word_count = val_word_count(n->v, inst);
    uint32_t unlisted = cfg_target(n->cfg, inst, 2);

    for (uint32_t word = 2 + step; word < word_count; word += step)
        if (cfg_target(n->cfg, inst, word) == unlisted)
            unlisted = VAL_NONE;
    for (uint32_t word = 2 + step; word < word_count; word += step) {
        uint32_t first = cfg_target(n->cfg, inst, word);
        uint32_t next = word + step < word_count ? cfg_target(n->cfg, inst, word + step) : VAL_NONE;
        uint32_t target = n->places[first].falls_to;

        if (target != VAL_NONE && target == unlisted)
            target = n->places[unlisted].falls_to;
        if (target != VAL_NONE && next != first && next != target)
            return val_error(n->v, VAL_FALL_THROUGH, inst,
                             "case %s falls through to %s, but does not come right before it",
                             cfg_name(n->cfg, first), cfg_name(n->cfg, target));
    }
    return true;
}

static bool check_header(const struct nest *n, uint32_t block)
{
    const struct cfg_block *at = &n->cfg->blocks[block];
    const struct place *place = &n->places[block];

    if (at->continue_target != VAL_NONE)
        return place->back_edge != VAL_NONE ||
               val_error(n->v, VAL_BACK_EDGE, at->terminator - 1,
                         "nothing branches back to the loop header %s", cfg_name(n->cfg, block));
    if (val_reconverges(n->v, at->label) && at->predecessor_count > 1 && at->header == VAL_NONE &&
        place->continued == VAL_NONE && place->selector == VAL_NONE)
        val_error(n->v, VAL_RECONVERGENCE, at->label,
                  "block %s has %u predecessors, but under MaximallyReconvergesKHR only a loop "
                  "header, merge block, continue target or case may have several",
                  cfg_name(n->cfg, block), at->predecessor_count);
    return !is_switch(n, block) || check_case_order(n, at->terminator);
}

/* Unreachable blocks are in no construct, but their cycles must still be loops. */

struct dead_search {
    uint32_t *next_edge; /* by block: 0 before it is entered, else 1 + the edge; VAL_NONE after */
    u32vec stack;
};

static bool search_dead(const struct nest *n, struct dead_search *search, uint32_t root)
{
    const struct cfg *cfg = n->cfg;

    search->next_edge[root] = cfg->blocks[root].first_edge + 1;
    u32vec_push(n->v->arena, &search->stack, root);
    while (search->stack.count) {
        uint32_t block = VEC_LAST(&search->stack);
        uint32_t edge = search->next_edge[block]++ - 1;

        if (edge == cfg->blocks[block].end_edge) {
            search->next_edge[VEC_POP(&search->stack)] = VAL_NONE;
            continue;
        }
        uint32_t target = cfg->edges.at[edge];
        if (!search->next_edge[target]) {
            search->next_edge[target] = cfg->blocks[target].first_edge + 1;
            u32vec_push(n->v->arena, &search->stack, target);
        } else if (search->next_edge[target] != VAL_NONE &&
                   edge >= cfg->blocks[block].first_branch &&
                   !check_loop_header(n, block, target)) {
            return false;
        }
    }
    return true;
}

static bool check_dead_blocks(const struct nest *n)
{
    const struct cfg *cfg = n->cfg;
    struct dead_search search = {ARENA_ZERO(n->v->arena, uint32_t, cfg->block_count), {0}};
    bool *entered = ARENA_ZERO(n->v->arena, bool, cfg->block_count);

    VEC_EACH (target, &cfg->edges)
        entered[target] = true;
    for (uint32_t node = 0; node < n->order.node_count; node++)
        search.next_edge[n->order.block_of[node]] = VAL_NONE;
    /* Start where nothing leads, and then at the cycles that remain. */
    for (uint32_t round = 0; round < 2; round++)
        for (uint32_t block = 0; block < cfg->block_count; block++)
            if (!search.next_edge[block] && (round || !entered[block]) &&
                !search_dead(n, &search, block))
                return false;
    for (uint32_t block = 0; block < cfg->block_count; block++) {
        uint32_t target = cfg->blocks[block].continue_target;

        if (target != VAL_NONE && is_reached(n, target) && !is_reached(n, block))
            return val_error(n->v, VAL_HEADER_DOMINANCE, cfg->blocks[block].terminator - 1,
                             "the continue target %s can be reached, but its loop header %s cannot",
                             cfg_name(cfg, target), cfg_name(cfg, block));
    }
    return true;
}

bool cfg_check_constructs(const struct cfg *cfg)
{
    static const struct construct whole = {IN_FUNCTION, 0, VAL_NONE, VAL_NONE,
                                           VAL_NONE,    0, false,    false};
    struct nest n = {cfg->v, cfg, cfg_order(cfg, true),
                     ARENA_NEW(cfg->v->arena, struct place, cfg->block_count)};

    for (uint32_t block = 0; block < cfg->block_count; block++)
        n.places[block] =
            (struct place){NULL, NULL, VAL_NONE, VAL_NONE, VAL_NONE, VAL_NONE, VAL_NONE, false};
    n.places[0].outer = &whole;
    for (uint32_t node = 0; node < n.order.node_count; node++)
        if (!place_block(&n, n.order.block_of[node]))
            return false;
    for (uint32_t node = 0; node < n.order.node_count; node++)
        if (!check_edges(&n, node))
            return false;
    for (uint32_t node = 0; node < n.order.node_count; node++)
        if (!check_header(&n, n.order.block_of[node]))
            return false;
    return n.order.node_count == cfg->block_count || check_dead_blocks(&n);
}
