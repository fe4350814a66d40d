/* alias.h: which accesses may touch the same memory.
 *
 * Memory is divided into at most 64 regions, so that what a whole loop reads and writes is two
 * words. Accesses to different regions never meet; within a region, alias_overlap looks closer.
 *
 * A barrier, an atomic, an abort, and any instruction whose effect is not known, read and write all
 * memory that another invocation or stage can see. So "nothing in between writes there" also means
 * that the memory model lets an access move, provided that it is plain.
 */
#ifndef SPVMILL_ANALYSIS_ALIAS_H
#define SPVMILL_ANALYSIS_ALIAS_H

#include "ir/decor.h"

enum { REGION_COUNT = 64, REGION_FAMILY_COUNT = 5 };
typedef uint64_t region_set;

/* Start it as {.ir = ir}. It lives in scratch memory, and serves one function. */
struct alias {
    struct ir *ir;
    bool trusts_bindings; /* buffers with different bindings are distinct unless they are Aliased */
    struct map regions;   /* by variable or binding: 1 + its region */
    uint32_t handed_out[REGION_FAMILY_COUNT];
};

struct footprint {
    region_set reads, writes;
};

/* Where a pointer may lead. Memory that is constant lies in no region. */
region_set alias_regions(struct alias *alias, uint32_t pointer);

/* An access that is not plain both reads and writes, and conflicts with every other such. */
struct footprint alias_footprint(struct alias *alias, uint32_t inst);

/* A quick test, which fails only if the instruction's footprint has no writes. */
static inline bool may_count_as_write(const struct ir *ir, uint32_t inst)
{
    if (ir_op(ir, inst) == SpvOpLoad)
        return ir_count(ir, inst) > 1 || ir->decor_seen & (DECOR_VOLATILE | DECOR_COHERENT);
    return ir_traits(ir, inst) & (OP_READS | OP_WRITES);
}

/* Stands for which invocations are active. Demotion writes it, as does any unknown effect. */
region_set alias_activity(void);

/* Whether two instructions, or two stretches of code, must keep their order. */
static inline bool footprints_conflict(struct footprint a, struct footprint b)
{
    return (a.writes & (b.reads | b.writes)) || (a.reads & b.writes);
}

/* Whether an OpLoad, OpStore or OpCopyMemory is neither volatile nor coherent, and has no memory
 * operands but hints. Only such an access may be removed, merged or moved. */
bool access_is_plain(struct ir *ir, uint32_t access);

/* A pointer as the indexes that lead to it from another, which is not an access chain unless there
 * are too many. */
enum { LONGEST_ACCESS_PATH = 12 };
struct access_path {
    uint32_t base, count;
    uint32_t indexes[LONGEST_ACCESS_PATH];
};

void access_path_of(const struct ir *ir, uint32_t pointer, struct access_path *path);

/* How many of the indexes from a base choose a descriptor, two of which may be the same buffer. */
uint32_t descriptor_depth(const struct ir *ir, uint32_t base);

enum overlap {
    OVERLAP_NONE,
    OVERLAP_MAYBE,
    OVERLAP_SAME,
    OVERLAP_CONTAINS, /* the second is a part of the first: its path is the first's, and more */
    OVERLAP_WITHIN,   /* the other way round */
};

/* How the memory behind two pointers lies. A value that both use is taken to be the same in both,
 * so the answer does not hold between different rounds of a loop that computes it. */
enum overlap alias_overlap(struct alias *alias, uint32_t first, uint32_t second);

#endif
