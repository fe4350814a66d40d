/* phases.h: the steps that val.c runs, and what the core families share among themselves. */
#ifndef SPVMILL_VAL_PHASES_H
#define SPVMILL_VAL_PHASES_H

#include "val/internal.h"

/* What sets a result apart from an ordinary value. An instruction whose operands are all ordinary
 * skips the rules about these. */
enum val_sort {
    SORT_NOT_VALUE = 1 << 0, /* a type, label, string, function and so on, or of type void */
    SORT_LOGICAL_POINTER = 1 << 1,
    SORT_STORAGE_ONLY = 1 << 2,  /* of a small type for which arithmetic was not declared */
    SORT_SAMPLED_IMAGE = 1 << 3, /* the result of OpSampledImage */
    SORT_ENUMERANT = 1 << 4,     /* only in `operand_sorts` */
};

/* Gives the last message a place that is not an indexed instruction. */
void val_place_error(struct val *v, uint32_t word);

/* Phase 1 */
void val_framing(struct val *v);

/* Phase 2 */
void val_layout(struct val *v);
void val_collect_features(struct val *v);
void val_ids(struct val *v);
void val_add_type(struct val *v, uint32_t inst);
void val_collect_decorations(struct val *v);
void val_collect_entries(struct val *v);

/* Phases 3 and 4 */
bool val_op_requirements(struct val *v, uint32_t inst, const struct grammar_op *op);
void val_operand_requirements(struct val *v, uint32_t inst);
bool val_special_operands(struct val *v, uint32_t inst);
/* `first_word` is that of the first operand after the result. */
bool val_signature(struct val *v, uint32_t inst, const struct grammar_op *op, uint32_t first_word);

/* Phase 5 */
void val_run_deferred(struct val *v);

/* Whether a pointer type has no numeric value under the module's addressing model. */
static inline bool val_is_logical_pointer(const struct val *v, const struct val_type *type)
{
    return type->is & TYPE_POINTER &&
           (v->addressing == SpvAddressingModelLogical ||
            (v->addressing == SpvAddressingModelPhysicalStorageBuffer64 &&
             type->storage != SpvStorageClassPhysicalStorageBuffer));
}

/* Whether a type holds a small type that a shader may only load, store and convert. */
static inline bool val_is_storage_only(const struct val *v, const struct val_type *type)
{
    return type->traits & v->storage_only_traits;
}

static inline const char *val_storage_name(uint32_t storage)
{
    return grammar_enumerant_name(KIND_StorageClass, storage);
}

#endif
