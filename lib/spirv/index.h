/* index.h: where each instruction, operand, id, function and block of a module is.
 *
 * The words are never changed. Anything that is properly framed can be indexed, so nothing here
 * may be taken as valid. Instructions are numbered from 1. Number 0 is a stand-in with no operands
 * that every failed look-up returns, so look-ups can be chained without a test in between.
 * Tables about ids are best indexed by instruction number: the id bound may be far larger.
 */
#ifndef SPVMILL_SPIRV_INDEX_H
#define SPVMILL_SPIRV_INDEX_H

#include "base/map.h"
#include "base/vec.h"
#include "spirv/grammar.h"

enum { INDEX_MAX_WORDS = 1 << 28 };

struct index_inst {
    uint32_t offset; /* of its first word */
    uint16_t opcode, word_count;
    uint32_t type, id; /* its Result Type and Result ids, or 0 */
};

struct index_function {
    uint32_t first, end; /* its OpFunction, and the instruction after its last */
    uint32_t first_block, block_count;
};

enum index_fault_kind {
    FAULT_NONE,
    /* With these nothing is indexed. */
    FAULT_TOO_SHORT, /* no room for a header */
    FAULT_TOO_LONG,  /* more than INDEX_MAX_WORDS */
    FAULT_MAGIC,
    /* With these the instructions before `word` are indexed. */
    FAULT_ZERO_LENGTH,
    FAULT_TRUNCATED,
    /* With these all are, but the operands of `inst` from `word` on have KIND_NONE. */
    FAULT_OPCODE,          /* also the one in an OpSpecConstantOp */
    FAULT_MISSING_OPERAND, /* `kind` was expected */
    FAULT_EXTRA_OPERAND,
    FAULT_ENUMERANT,   /* the grammar has no such `kind` */
    FAULT_STRING,      /* no terminator */
    FAULT_NUMBER_TYPE, /* a literal's width is unknown: its type is no earlier scalar number */
    FAULT_EXT_SET,     /* not an earlier OpExtInstImport, or of a set that we do not know */
    FAULT_EXT_INSTRUCTION,
};

struct index_fault {
    enum index_fault_kind what;
    uint32_t inst, word, kind;
};

struct index {
    const uint32_t *words; /* in the host's byte order */
    uint32_t word_count;   /* 0 if the header is at fault */
    size_t input_word_count;
    uint32_t version, bound;
    bool swapped; /* the input had the other byte order, and `words` is a copy */

    /* The enum operand_kind of each word. KIND_MORE continues a string or a number. An
     * instruction's first word has KIND_NONE. */
    uint8_t *kinds;

    struct index_inst *insts;
    uint32_t inst_count; /* with the stand-in */
    uint32_t first_code; /* the first OpFunction, or inst_count */
    uint32_t line_count; /* of OpLine and OpNoLine from there on */
    bool has_lines;      /* anywhere */

    VEC(struct index_function) functions;
    u32vec blocks;                  /* each OpLabel that is in a function */
    u32vec redefinitions;           /* instructions whose result id an earlier one has */
    struct map ext_sets;            /* enum ext_set by the id of each OpExtInstImport */
    VEC(struct index_fault) faults; /* at most one for each instruction */

    uint32_t *defs; /* by id, below dense_bound */
    uint32_t dense_bound;
    struct map sparse_defs;
};

/* `words` is borrowed, in either byte order. Returns whether there was no fault. */
bool index_build(struct index *ix, struct arena *arena, const uint32_t *words, size_t word_count);

COLD PURE uint32_t index_sparse_def(const struct index *ix, uint32_t id);

/* The first instruction with this result id, or 0. */
static inline uint32_t index_def(const struct index *ix, uint32_t id)
{
    return id < ix->dense_bound ? ix->defs[id] : index_sparse_def(ix, id);
}

static inline const uint32_t *index_words(const struct index *ix, uint32_t inst)
{
    return ix->words + ix->insts[inst].offset;
}

static inline const uint8_t *index_kinds(const struct index *ix, uint32_t inst)
{
    return ix->kinds + ix->insts[inst].offset;
}

/* Word n of an instruction, counted as the specification does; 0 if it is shorter. */
static inline uint32_t index_word(const struct index *ix, uint32_t inst, uint32_t n)
{
    return n < ix->insts[inst].word_count ? index_words(ix, inst)[n] : 0;
}

/* The string at word n of an instruction, or "" if none starts there. */
static inline const char *index_string(const struct index *ix, uint32_t inst, uint32_t n)
{
    return n < ix->insts[inst].word_count && index_kinds(ix, inst)[n] == KIND_LiteralString
               ? (const char *)(index_words(ix, inst) + n)
               : "";
}

static inline bool opcode_is_ext_inst(uint32_t opcode)
{
#ifdef HAVE_SPV_KHR_relaxed_extended_instruction
    if (opcode == SpvOpExtInstWithForwardRefsKHR)
        return true;
#endif
    return opcode == SpvOpExtInst;
}

/* The set that an id imports, or SET_CORE if it is not an import. */
static inline enum ext_set index_ext_set(const struct index *ix, uint32_t id)
{
    return (enum ext_set)map_get(&ix->ext_sets, id);
}

#endif
