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
    SORT_ENCODED = 1 << 4,       /* holds a float that is not IEEE's */
    SORT_LOOSE_POINTER = 1 << 5, /* a logical pointer that memory cannot be accessed through */
    SORT_GLOBAL = 1 << 6,        /* a variable outside functions */
    SORT_ENUMERANT = 1 << 7,     /* only in `operand_sorts` */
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
void val_collect_entry_globals(struct val *v);

/* Phases 3 and 4 */
bool val_op_requirements(struct val *v, uint32_t inst, const struct grammar_op *op);
void val_operand_requirements(struct val *v, uint32_t inst);
/* False if an operand is not even a value, so that the instruction cannot be checked further. */
bool val_special_operands(struct val *v, uint32_t inst);
void val_unique_type(struct val *v, uint32_t inst);
void val_mark_reconvergence(struct val *v);
void val_control_flow(struct val *v);
/* Checks the value at a word, which has this type. `first_word` is that of the first operand after
 * the result. */
bool val_term(struct val *v, uint32_t inst, uint32_t word, const struct signature_term *term,
              const struct val_type *type, uint32_t first_word);
void val_apply_row(struct val *v, uint32_t inst, const struct grammar_op *op, uint32_t first_word);

/* Phase 5 */
void val_stage_modes(struct val *v);
void val_interface(struct val *v);
void val_variable_pointers(struct val *v);
void val_debug_positions(struct val *v);
void val_workgroup_matrices(struct val *v);
void val_graphs(struct val *v);
void val_image_processing(struct val *v);

/* Types and constants */

enum val_match {
    MATCH_LOGICALLY, /* as for OpCopyLogical */
    MATCH_LAYOUT,    /* and with no member at two different offsets */
};

bool val_types_match(struct val *v, const struct val_type *a, const struct val_type *b,
                     enum val_match match);

/* One type stands where the rules may want the other. The module stays loadable only if
 * they differ in signedness, layout or storage class alone. */
void val_note_confusion(struct val *v, const struct val_type *a, const struct val_type *b);

/* Whether two scalars or vectors may have as many components. */
static inline bool val_same_count(const struct val_type *a, const struct val_type *b)
{
    return a->count == b->count ||
           (a->is & TYPE_VECTOR && b->is & TYPE_VECTOR && !(a->count && b->count));
}

/* The id of the type of part n of a composite. */
static inline uint32_t val_part(const struct val *v, const struct val_type *type, uint32_t n)
{
    return type->is & TYPE_STRUCT ? val_word(v, type->inst, 2 + n) : type->element;
}

/* Whether an id is an OpConstant of a signed type, and below 0. */
static inline bool val_is_negative(const struct val *v, uint32_t id)
{
    uint32_t def = val_def(v, id);

    return val_opcode(v, def) == SpvOpConstant && val_result_type(v, def)->is_signed &&
           val_word(v, def, val_word_count(v, def) - 1) >> 31;
}

/* Checks the unused bits of the literal of this type that starts at a word. */
bool val_literal_bits(struct val *v, uint32_t inst, uint32_t word, const struct val_type *type);

bool val_index_count(struct val *v, uint32_t inst, uint32_t count, uint32_t limit);

/* Reports that `type` has no such part. */
bool val_report_index(struct val *v, uint32_t inst, const struct val_type *type, uint64_t index);

/* Pointers */

/* The words at which an access chain has its Base and its first index; 0 for other instructions. */
struct val_chain {
    uint32_t base, indexes;
    bool untyped;
};

struct val_chain val_chain(const struct val *v, uint32_t inst);

/* Checks for an OpTypePointer, or an untyped pointer, at a word (1 is the Result Type). */
bool val_expect_pointer(struct val *v, uint32_t inst, uint32_t word, bool untyped);

/* Checks that the capabilities allow a variable pointer of this type. */
bool val_variable_pointer(struct val *v, uint32_t inst, const struct val_type *type);
void val_pointer_argument(struct val *v, uint32_t inst, uint32_t word, const struct val_type *type);
bool val_is_loose_pointer(const struct val *v, uint32_t inst);
bool val_is_block_array(const struct val *v, const struct val_type *type);

/* These describe ids or are made of them, or name only labels, and compute nothing. */
static inline bool val_takes_any_id(const struct grammar_op *op)
{
    return op->op_class == CLASS_Debug || op->op_class == CLASS_Annotation ||
           op->op_class == CLASS_Mode_Setting || op->op_class == CLASS_Type_Declaration ||
           op->traits & OP_TYPE || (op->number >= SpvOpLoopMerge && op->number <= SpvOpBranch);
}

/* Whether a label belongs at this word of an instruction, if an id does. */
static inline bool val_takes_label(uint32_t opcode, uint32_t word)
{
    if (opcode == SpvOpBranchConditional || opcode == SpvOpSwitch)
        return word > 1;
    return opcode == SpvOpPhi ? word % 2 == 0 : opcode >= SpvOpLoopMerge && opcode <= SpvOpBranch;
}

/* Whether it is an instruction of a debug set or a non-semantic one. */
static inline bool val_is_informative(const struct val *v, uint32_t inst)
{
    return opcode_is_ext_inst(val_opcode(v, inst)) &&
           index_ext_set(v->ix, val_word(v, inst, 3)) >= SET_DEBUG;
}

/* Whether a pointer type has no numeric value under the module's addressing model. */
static inline bool val_is_logical_pointer(const struct val *v, const struct val_type *type)
{
    return type->is & TYPE_POINTER && type->storage != SpvStorageClassPhysicalStorageBuffer &&
           (v->addressing == SpvAddressingModelLogical ||
            v->addressing == SpvAddressingModelPhysicalStorageBuffer64);
}

/* Whether a type holds a small type that a shader may only load, store and convert. */
static inline bool val_is_storage_only(const struct val *v, const struct val_type *type)
{
    return type->traits & v->storage_only_traits;
}

/* Reports that an instruction needs arithmetic on such a type. */
bool val_report_small_type(struct val *v, uint32_t inst, const struct val_type *type);

bool val_report_encoded_float(struct val *v, uint32_t inst, const struct val_type *type);

/* The name of the capability for arithmetic on the first small type among these traits. */
static inline const char *val_small_capability(uint32_t traits)
{
    return traits & HAS_INT8 ? "Int8" : traits & HAS_INT16 ? "Int16" : "Float16";
}

/* The capability that lets a storage class hold types of 8 or of 16 bits, or VAL_NONE. */
uint32_t val_storage_capability(uint32_t storage, uint32_t width);

static inline const char *val_storage_name(uint32_t storage)
{
    return grammar_enumerant_name(KIND_StorageClass, storage);
}

#endif
