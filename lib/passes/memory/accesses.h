/* accesses.h: the parts of the pass that gives loads and stores their best width. Each needs the
 * CFG built, leaves dead access chains for the sweep, and returns whether it changed the code. */
#ifndef SPVMILL_PASSES_MEMORY_ACCESSES_H
#define SPVMILL_PASSES_MEMORY_ACCESSES_H

#include "analysis/alias.h"
#include "ir/types.h"

/* Whether an OpLoad or OpStore may be given another width: it is plain, and its pointer has no
 * address, whose alignment would matter. */
static inline bool access_can_resize(struct ir *ir, uint32_t access)
{
    uint32_t type = ir_type(ir, ir_arg(ir, access, 0));

    return ir->logical && ir_op(ir, type) == SpvOpTypePointer &&
           type_storage(ir, type) != SpvStorageClassPhysicalStorageBuffer &&
           ir_count(ir, access) == (ir_op(ir, access) == SpvOpLoad ? 1 : 2) &&
           access_is_plain(ir, access);
}

/* `effects` is a block's instructions that touch memory which can change, up to a store. Merges
 * that store with earlier ones to the same vector or matrix. */
bool gather_stores(struct alias *alias, u32vec *effects);

/* Loads only the parts that `extracts` take from loads, where nothing else uses the load and less
 * than this share of its elements is taken. With no share, where that is plainly better. Uses the
 * tags. */
bool narrow_loads(struct ir *ir, struct ir_function *function, const u32vec *extracts,
                  double share);

static inline bool extracts_from_aggregate_load(const struct ir *ir, uint32_t inst)
{
    return ir_op(ir, inst) == SpvOpCompositeExtract &&
           ir_op(ir, ir_arg(ir, inst, 0)) == SpvOpLoad &&
           ir_op(ir, ir_type(ir, ir_arg(ir, inst, 0))) != SpvOpTypeVector;
}

/* narrow_loads for all of a function's loads of structs and arrays. */
#define ANY_SHARE 2.0
bool narrow_aggregate_loads(struct ir *ir, struct ir_function *function, double share);

#endif
