/* flow_graph.h: random control flow graphs, by a walk from a small one.
 *
 * The caller keeps each edit that leaves the graph valid. So it gets to deeply nested graphs, to
 * shapes that no compiler writes, and to their near misses.
 */
#ifndef SPVMILL_TESTS_SUPPORT_FLOW_GRAPH_H
#define SPVMILL_TESTS_SUPPORT_FLOW_GRAPH_H

#include "base/text.h"
#include "support/random.h"

enum { MAX_BLOCKS = 16, MAX_TARGETS = 4, NO_BLOCK = MAX_BLOCKS };

struct flow_block {
    uint32_t merge, continue_target;
    uint32_t targets[MAX_TARGETS], target_count; /* a switch has its default, then cases from 1 */
    bool is_switch;
    uint32_t uses; /* the block whose value it reads */
};

struct flow_graph {
    struct flow_block blocks[MAX_BLOCKS]; /* the entry is the first */
    uint32_t order[MAX_BLOCKS], count;
};

/* A valid graph with at most one construct. */
struct flow_graph flow_graph_start(struct random *random);

/* Makes one edit, or a few. */
void flow_graph_edit(struct flow_graph *g, struct random *random);

/* A block's merge instruction and its branch, on the operand `choice`. Block n has the label %bn.
 * With no target, it ends with `exit`. */
void flow_block_print_end(struct text *text, const struct flow_block *block, const char *choice,
                          const char *exit);

#endif
