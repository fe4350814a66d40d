/* operations.h: what the rules about images, atomics, groups and cooperative types share. */
#ifndef SPVMILL_VAL_OPERATIONS_H
#define SPVMILL_VAL_OPERATIONS_H

#include "val/internal.h"

/* The value of an integer OpConstant or OpConstantNull, cut off below VAL_NONE; else VAL_NONE. */
static inline uint32_t val_known(const struct val *v, uint32_t id)
{
    uint64_t value;

    if (!val_constant(v, id, &value))
        return VAL_NONE;
    return value < VAL_NONE ? (uint32_t)value : VAL_NONE - 1;
}

static inline uint32_t val_known_operand(const struct val *v, uint32_t inst, uint32_t word)
{
    return val_known(v, val_word(v, inst, word));
}

/* Whether two results of val_known are both known, and differ. */
static inline bool known_to_differ(uint32_t a, uint32_t b)
{
    return a != b && a != VAL_NONE && b != VAL_NONE;
}

/* Reports "OPERAND of INSTRUCTION " and then the text. */
PRINTF_LIKE(5)
bool val_operand_error(struct val *v, enum val_rule rule, uint32_t inst, uint32_t word,
                       const char *format, ...);

/* Checks that the id at a word is a constant instruction. */
bool val_expect_constant(struct val *v, uint32_t inst, uint32_t word);

/* Checks that the value at a word is a pointer into one of the storage classes of a list that ends
 * with VAL_NONE. */
bool val_expect_storages(struct val *v, enum val_rule rule, uint32_t inst, uint32_t word,
                         const uint32_t *storages);

/* Checks that the value at a word (1 is the Result Type) has a type that `opcode` declares. */
bool val_expect_declared_by(struct val *v, uint32_t inst, uint32_t word, uint32_t opcode);

/* Checks that memory can be reached through the pointer at a word, as OpLoad would. */
bool val_expect_defined_pointer(struct val *v, uint32_t inst, uint32_t word);

/* Checks that the value at a word is an integer as wide as a pointer. */
bool val_expect_size(struct val *v, uint32_t inst, uint32_t word);

/* The number that ends the name of an import whose set has versions; 0 if there is none. */
unsigned long val_set_version(const struct val *v, uint32_t import_id);

/* A literal of a debug instruction, or the value of a constant; VAL_NONE if it is not known. */
uint32_t val_debug_number(const struct val *v, uint32_t inst, uint32_t word);

/* Makes each entry point that reaches `inst` show that it can take derivatives. */
void val_need_derivatives(struct val *v, uint32_t inst);

/* The operands of an OpTypeImage. */
struct val_image {
    uint32_t id;
    const struct val_type *sampled_type;
    uint32_t dim, depth, arrayed, multisampled, sampled, format;
    uint32_t access; /* or VAL_NONE */
};

/* `type` is an image or sampled image type. */
struct val_image val_image_of(const struct val *v, const struct val_type *type);

/* How many coordinates a texel has within one layer. */
uint32_t val_plane_size(const struct val_image *image);

/* What an instruction does with an image. */
enum image_use {
    USE_IMPLICIT_LOD = 1 << 0,
    USE_EXPLICIT_LOD = 1 << 1,
    USE_GATHER = 1 << 2,
    USE_FETCH = 1 << 3,
    USE_READ = 1 << 4,
    USE_WRITE = 1 << 5,
    USE_DREF = 1 << 6,
    USE_PROJ = 1 << 7,
    USE_SPARSE = 1 << 8,
};

/* Checks the Image Operands whose mask is at `word`, or their absence. */
bool val_image_operands(struct val *v, uint32_t inst, uint32_t word, const struct val_image *image,
                        uint32_t use);

static inline bool val_has_levels(const struct val_image *image)
{
    return image->dim <= SpvDimCube;
}

static inline const char *val_dim_name(const struct val_image *image)
{
    return grammar_enumerant_name(KIND_Dim, image->dim);
}

#endif
