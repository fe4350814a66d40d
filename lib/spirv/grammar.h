/* grammar.h: what SPIRV-Headers' grammar and our opcodes.tsv say about instructions and operands.
 *
 * The tables are generated. grammar_tables.h adds `enum operand_kind` (KIND_IdRef, ...),
 * `enum extension` (EXT_SPV_KHR_...), `enum op_class` (CLASS_Image, ...), and a macro
 * HAVE_SPV_KHR_... for each extension that these headers know. It also defines each opcode of
 * opcodes.tsv and each name of newer_names.txt that they lack, as a value that nothing has.
 */
#ifndef SPVMILL_SPIRV_GRAMMAR_H
#define SPVMILL_SPIRV_GRAMMAR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <GLSL.std.450.h>
#include <spirv.h>

#include "grammar_tables.h"
#include "spirv/signature.h"

#define SPIRV_VERSION(minor) (0x10000u | (uint32_t)(minor) << 8)

enum {
    SPIRV_HEADER_WORDS = 5,
    SPIRV_MAX_INST_WORDS = 0xFFFF,
    SPIRV_MAX_ID_BOUND = 0x3FFFFF,
    SPIRV_MAX_NESTING = 1023,
    MINOR_NEVER = 0xFF,
};

/* What a module needs in order to use an instruction or an enumerant. For a capability,
 * `capabilities` are those that it implies. */
struct requirement {
    uint8_t first_minor, last_minor; /* core in these versions of SPIR-V 1; or MINOR_NEVER */
    uint8_t capability_count, extension_count;
    uint16_t capabilities, extensions; /* where they start in grammar_lists; any one will do */
};

enum quantifier { ONE, OPTIONAL, ANY_NUMBER };

/* Lists of operands lie in grammar_operands, and end with KIND_NONE. */
struct grammar_operand {
    uint8_t kind, quantifier;
    uint16_t name; /* in grammar_operand_names */
};

/* The effects of an instruction, from opcodes.tsv. With none, it is a function of its operands. */
enum op_trait {
    OP_READS = 1 << 0,       /* its result depends on memory, or on other state that can change */
    OP_WRITES = 1 << 1,      /* it has an effect, and stays even if its result is unused */
    OP_GUARDED = 1 << 2,     /* undefined behaviour on some operands: it is never speculated */
    OP_CONVERGENT = 1 << 3,  /* it depends on which invocations are active */
    OP_DERIVATIVE = 1 << 4,  /* convergent only for needing its quad: an earlier twin will do */
    OP_PINNED = 1 << 5,      /* its result must be used in its own block */
    OP_COMMUTATIVE = 1 << 6, /* in its first two operands */
    OP_LANEWISE = 1 << 7,    /* lane n of the result needs only lane n of each vector operand */
    OP_TERMINATOR = 1 << 8,
    OP_ABORTS = 1 << 9, /* a terminator that neither branches nor returns */
    OP_TYPE = 1 << 10,
    OP_CONSTANT = 1 << 11,
    OP_SPECIALIZED = 1 << 12, /* a constant whose value is not known yet */
    OP_UNKNOWN = OP_READS | OP_WRITES | OP_GUARDED | OP_CONVERGENT,
};

enum { PLAIN_PREFIX = 8, MAX_CHECKS = 3 };

/* A core or extended instruction. */
struct grammar_op {
    /* With plain_min to plain_max operand words, each word is an operand, and of a fixed kind: that
     * in `plain`, whose last entry repeats. */
    uint8_t plain[PLAIN_PREFIX];
    uint16_t plain_min, plain_max;
    bool has_pairs; /* then their number must be even */
    uint16_t number;
    uint16_t operands; /* in grammar_operands */
    uint16_t traits;   /* enum op_trait */
    uint8_t op_class;
    bool has_type, has_result;
    bool is_landmark; /* the index takes note of it */
    struct requirement needs;
    uint16_t
        terms; /* its signature, in grammar_terms: the result if it has a type, then operands */
    uint8_t term_count;
    uint8_t checks[MAX_CHECKS]; /* places in GRAMMAR_CHECKS */
    /* The checks after the usual ones concern only logical pointers and storage-only types. */
    uint8_t check_count, usual_check_count;
    const char *name;
};

/* The long tables hold names in place. Each pointer would be work for the loader, at every start.
 */

struct grammar_enumerant {
    uint32_t value;
    uint16_t parameters; /* in grammar_operands; 0 is the empty list */
    struct requirement needs;
    uint16_t name; /* in its kind's `names` */
};

/* Names and their aliases, sorted by strcmp. A list is its own hash table: row n has the `first` of
 * the names whose symbols_hash leaves n over, and each of those has the `next`. */
struct grammar_name {
    uint16_t first, next; /* 1 + a place in the list, or 0 */
    uint32_t value;
    char name[NAME_SIZE];
};

enum kind_category {
    CATEGORY_Id,
    CATEGORY_Literal,
    CATEGORY_ValueEnum,
    CATEGORY_BitEnum,
    CATEGORY_Composite,
};

enum { SMALL_ENUMERANTS = 64 };

struct grammar_kind {
    const char *name;
    uint8_t category;
    uint16_t bases; /* of a composite, in grammar_operands */
    uint16_t enumerant_count, name_count;
    const struct grammar_enumerant *enumerants; /* sorted by value */
    const struct grammar_name *names;
    uint8_t small[SMALL_ENUMERANTS]; /* by value: 1 + the place in `enumerants`, or 0 */
};

/* `enum ext_set` is generated: SET_CORE, SET_GLSL and so on, then SET_NONSEMANTIC for any other set
 * whose name starts with "NonSemantic.", and SET_UNKNOWN. A set that these headers lack is empty.
 */
struct grammar_set {
    const char *import; /* if it ends in '.', any name that starts with it */
    uint16_t limit, name_count;
    const uint16_t *by_number; /* `limit` places in grammar_ops; 0 for none */
    const struct grammar_name *names;
};

extern const struct grammar_op grammar_ops[];
extern const struct grammar_operand grammar_operands[];
extern const char grammar_operand_names[][NAME_SIZE];
extern const uint16_t grammar_lists[];
extern const struct signature_term grammar_terms[];
extern const struct grammar_kind grammar_kinds[KIND_COUNT];
extern const struct grammar_set grammar_sets[SET_COUNT];
extern const uint16_t grammar_by_opcode[OPCODE_LIMIT];
/* The traits of each core opcode, and then of each instruction of GLSL.std.450. */
extern const uint16_t grammar_traits[OPCODE_LIMIT + GLSLstd450Count];
extern const struct grammar_name grammar_extensions[EXTENSION_COUNT]; /* by enum extension */

/* Never NULL: an opcode that the grammar lacks gets grammar_ops[0], which has no name. */
static inline const struct grammar_op *grammar_op(uint32_t opcode)
{
    return &grammar_ops[opcode < OPCODE_LIMIT ? grammar_by_opcode[opcode] : 0];
}

static inline const struct grammar_op *grammar_ext_op(enum ext_set set, uint32_t number)
{
    return &grammar_ops[number < grammar_sets[set].limit ? grammar_sets[set].by_number[number] : 0];
}

/* IdResultType and IdResult count. */
static inline bool kind_is_id(uint32_t kind)
{
    return kind >= KIND_FIRST_ID && kind <= KIND_LAST_ID;
}

const struct grammar_enumerant *grammar_search_enumerant(uint32_t kind, uint32_t value);

/* NULL if there is none. For a bit enumeration, `value` is one bit, or 0. */
static inline const struct grammar_enumerant *grammar_enumerant(uint32_t kind, uint32_t value)
{
    if (value >= SMALL_ENUMERANTS)
        return grammar_search_enumerant(kind, value);
    uint32_t place = grammar_kinds[kind].small[value];
    return place ? &grammar_kinds[kind].enumerants[place - 1] : NULL;
}

/* Its name, or "unknown". */
const char *grammar_enumerant_name(uint32_t kind, uint32_t value);

/* Finds `length` characters in a whole list of names. NULL if absent. */
const struct grammar_name *grammar_find_name(const struct grammar_name *names, size_t name_count,
                                             const char *chars, size_t length);

enum ext_set grammar_find_set(const char *import);
bool grammar_set_is_nonsemantic(enum ext_set set);

/* The operands that an instruction still expects, as a stack of places in grammar_operands. */
struct operand_cursor {
    uint32_t depth;
    uint16_t stack[48];
};

static inline void cursor_start(struct operand_cursor *cursor, uint32_t operands)
{
    cursor->depth = 1;
    cursor->stack[0] = (uint16_t)operands;
}

/* Whether the instruction may end here. */
bool cursor_may_end(const struct operand_cursor *cursor);

/* Takes the next operand, which is never a composite. NULL if no more may follow. */
const struct grammar_operand *cursor_next(struct operand_cursor *cursor);

/* Expects the parameters of the enumerant or mask just read. False if the grammar lacks it. */
bool cursor_expect_parameters(struct operand_cursor *cursor, uint32_t kind, uint32_t value);

#endif
