/* internal.h: what the families of rules share.
 *
 * val_module runs these phases, and stops after one that breaks a rule of rules/structure.h. No
 * other error stops it, so a rule may assume only what is listed here.
 *
 * 1. Framing. Then every instruction has exactly the operands that the grammar gives it, and
 *    ix->kinds describes them. Only a non-semantic instruction may have any number of ids.
 * 2. Layout and ids. Then the sections are in order, each block ends in one terminator, each id
 *    operand is defined once, and each Result Type is a type. An operand may still be the wrong
 *    sort of thing. Capabilities, extensions, types, decorations, entry points, execution modes
 *    and the call graph can be looked up.
 * 3. Declarations: the signature and the checks of each instruction before the first function.
 *    Then types are well formed, and contain themselves only through pointers.
 * 4. Code: the same for each instruction in a function, and then its control flow.
 * 5. The module: the list in val.c.
 *
 * To add a rule about an instruction, give it a signature in opcodes.tsv, or name a check there:
 * `foo` is the function `void val_check_foo(struct val *v, uint32_t inst)`. A check runs only if
 * the signature held. Rules are declared in rules/, and tested in tests/val/.
 *
 * A parameter named `inst` is an instruction number; `id` is an id. Every query is safe with any
 * id, and with instruction 0.
 */
#ifndef SPVMILL_VAL_INTERNAL_H
#define SPVMILL_VAL_INTERNAL_H

#include "grammar_checks.h"
#include "val/val.h"

enum val_rule {
#define RULE(name, id, vuid, description) VAL_##name,
#include "val/rules/all.h"
#undef RULE
    VAL_RULE_COUNT
};

/* What a type is or holds at any depth, not looking through pointers. */
enum val_trait {
    HAS_INT8 = 1 << 0,
    HAS_INT16 = 1 << 1,
    HAS_FLOAT16 = 1 << 2, /* IEEE */
    HAS_FLOAT8 = 1 << 3,
    HAS_BFLOAT16 = 1 << 4,
    HAS_LOGICAL_POINTER = 1 << 5,
    HAS_PHYSICAL_STORAGE_POINTER = 1 << 6,
    HAS_LONG_VECTOR = 1 << 7, /* more than four components, or OpTypeVectorIdEXT */
    HAS_ID_VECTOR = 1 << 8,
};

/* All is zero for an id that is not a type, but for `storage`. */
struct val_type {
    uint32_t is; /* one bit of enum type_class */
    uint32_t id, inst;
    uint32_t opcode;
    uint32_t count;     /* 1 for a scalar; components, columns, members, parameters; an array's
                         * length. 0 if only specialization tells */
    uint32_t width;     /* in bits, of `component` */
    uint32_t component; /* the id of the scalar in a scalar, vector, matrix or cooperative matrix */
    uint32_t element;  /* the id of its component, column, element, pointee (0 if untyped), sampled,
                        * image or return type */
    uint32_t storage;  /* of a pointer; else VAL_NONE */
    uint32_t contains; /* enum type_class: itself and all that it holds, not through pointers */
    uint32_t traits;   /* enum val_trait */
    uint32_t depth;    /* of nested structs */
    uint32_t largest;  /* the bytes of the largest scalar or physical pointer that it holds */
    uint32_t innermost;    /* the place in `types` of val_strip_arrays */
    uint32_t first_member; /* in member_decorations */
    uint8_t sort;          /* enum val_sort: of its values */
    bool is_signed;
    bool encoded; /* `component` is a float with an explicit encoding */
};

#define VAL_NONE UINT32_MAX

/* One decoration of one target. Those of a group are repeated for each of its targets. */
struct val_decoration {
    uint32_t kind;                     /* SpvDecoration */
    uint32_t inst;                     /* the OpDecorate or the like */
    uint32_t target, member;           /* an instruction number; a member or VAL_NONE */
    uint32_t value;                    /* the first parameter, or 0 */
    uint32_t word;                     /* where the parameters start in `inst` */
    bool repeats;                      /* an earlier one of its target and member has its kind */
    const struct val_decoration *next; /* of those that do not repeat: so a list is never long */
};

/* What is known about each instruction. */
struct val_fact {
    const struct val_decoration *decorations;
    uint32_t as_type, value_type; /* places in `types`: the one it declares, and its Result Type */
    uint32_t block;               /* 1 + its place in ix->blocks, or 0 outside blocks */
    uint32_t function;            /* 1 + its place in ix->functions, or 0 outside functions */
    uint32_t free_until;          /* see ids.c */
    uint8_t sort, operand_sorts;  /* enum val_sort: of its result, and of all its operands */
    bool faulty;
};

enum val_model {
    MODEL_VERTEX = 1 << 0,
    MODEL_TESS_CONTROL = 1 << 1,
    MODEL_TESS_EVALUATION = 1 << 2,
    MODEL_GEOMETRY = 1 << 3,
    MODEL_FRAGMENT = 1 << 4,
    MODEL_COMPUTE = 1 << 5,
    MODEL_KERNEL = 1 << 6,
    MODEL_TASK_NV = 1 << 7,
    MODEL_MESH_NV = 1 << 8,
    MODEL_RAY_GENERATION = 1 << 9,
    MODEL_INTERSECTION = 1 << 10,
    MODEL_ANY_HIT = 1 << 11,
    MODEL_CLOSEST_HIT = 1 << 12,
    MODEL_MISS = 1 << 13,
    MODEL_CALLABLE = 1 << 14,
    MODEL_TASK_EXT = 1 << 15,
    MODEL_MESH_EXT = 1 << 16,
    MODEL_OTHER = 1 << 17,

    MODEL_TESSELLATION = MODEL_TESS_CONTROL | MODEL_TESS_EVALUATION,
    MODEL_TASK = MODEL_TASK_NV | MODEL_TASK_EXT,
    MODEL_MESH = MODEL_MESH_NV | MODEL_MESH_EXT,
    MODEL_RAYS = MODEL_RAY_GENERATION | MODEL_INTERSECTION | MODEL_ANY_HIT | MODEL_CLOSEST_HIT |
                 MODEL_MISS | MODEL_CALLABLE,
    MODEL_ANY = (MODEL_OTHER << 1) - 1,
};

/* A global variable, and the first instruction found that names it. */
struct val_use {
    uint32_t variable, user; /* instruction numbers */
};

typedef VEC(struct val_use) val_uses;

struct val_entry {
    uint32_t inst;      /* the OpEntryPoint */
    uint32_t model;     /* one bit of enum val_model */
    uint32_t id;        /* of its function */
    uint32_t function;  /* val_function_of(id) */
    uint32_t interface; /* the word of `inst` at which the interface starts */
    const char *name;
    val_uses globals; /* that its call tree names and that concern it, each once */
    bool recursive;   /* its call tree has a cycle */
};

struct val;
typedef void val_check(struct val *v, uint32_t inst);

struct val_function {
    u32vec calls; /* its OpFunctionCall instructions */
    val_uses globals;
    uint32_t models; /* enum val_model: of the entry points that reach it */
    bool called;
};

struct val_report;

struct val {
    const struct index *ix;
    struct arena *arena; /* lasts until val_module returns; do not release to a mark */
    const struct val_options *options;
    const struct env *env;
    bool vulkan, opencl;
    uint32_t minor;                                      /* the module is SPIR-V 1.minor */
    uint32_t addressing, memory_model;                   /* SpvAddressingModel, SpvMemoryModel */
    uint64_t capabilities[BITS_WORDS(CAPABILITY_LIMIT)]; /* declared or implied */
    uint64_t extensions[BITS_WORDS(EXTENSION_COUNT)];

    struct val_fact *facts; /* by instruction number */
    struct val_type *types; /* in module order, from 1 */
    uint32_t type_count;    /* with place 0 */
    u32vec variables;       /* the global OpVariable and OpUntypedVariableKHR instructions */
    u32vec annotations;     /* the instructions of the annotation section */
    u32vec modes;           /* the OpExecutionMode and OpExecutionModeId instructions */
    VEC(struct val_decoration) decorations; /* without those on members that do not exist */
    VEC(struct val_entry) entries;
    struct val_function *functions; /* as ix->functions */
    uint32_t *type_marks;           /* as `types`, in phase 5: see interface.h */

    /* The rest belongs to the framework. */
    const struct val_decoration **member_decorations;
    uint32_t member_count;
    uint32_t storage_only_traits; /* enum val_trait */
    struct map mode_by_function, unique_types, forward_pointers, matched[2];
    struct map kernels;                           /* see reflection.c */
    u32vec derivatives, interlocks, mesh_outputs; /* see stages.c */
    const struct val_entry **reconverging;        /* val_reaching, for MaximallyReconvergesKHR */
    uint32_t *user_start, *users, *roots;
    u32vec phis;
    uint32_t variable_counts[2]; /* global and local, so far */
    bool stopped;                /* a rule of rules/structure.h is broken */
    bool has_variable_pointers;
    bool amd_half_float; /* an extension that the grammar does not name */
    u32vec far_uses;     /* pairs of a user and a definition in another block, in module order */
    uint32_t error_count;
    struct val_verdict *verdict;
    struct diagnostics *diagnostics;
    struct val_report *report;
};

#define DECLARE_CHECK(name) val_check val_check_##name;
GRAMMAR_CHECKS(DECLARE_CHECK)
#undef DECLARE_CHECK

/* Errors (report.c) */

/* Reports that `inst` (0 for the module as a whole) breaks a rule, and returns false. The rule's
 * VUID is added under Vulkan. To spare the user a cascade, the message is left out if it
 * repeats one, or if `inst` is in a function and uses the result of a faulty instruction. */
PRINTF_LIKE(4)
COLD bool val_error(struct val *v, enum val_rule rule, uint32_t inst, const char *format, ...);

/* The same for a rule whose VUID depends on the case. `vuid` lacks its "VUID-". */
PRINTF_LIKE(5)
COLD bool val_error_vuid(struct val *v, enum val_rule rule, const char *vuid, uint32_t inst,
                         const char *format, ...);

/* Whether an error was reported at this instruction. */
bool val_is_faulty(const struct val *v, uint32_t inst);

/* Texts for messages, which cost nothing when no message is wanted. */
COLD const char *val_name(struct val *v, uint32_t id); /* "%main" */
const char *val_op_name(struct val *v, uint32_t inst); /* "OpLoad", or "Sqrt" for an OpExtInst */
const char *val_model_names(struct val *v, uint32_t models); /* "Vertex or Fragment" */
/* The grammar's name for the operand at a word: "Coordinate", "Result Type". */
const char *val_operand_name(struct val *v, uint32_t inst, uint32_t word);

/* Instructions */

static inline uint32_t val_def(const struct val *v, uint32_t id)
{
    return index_def(v->ix, id);
}

static inline uint32_t val_opcode(const struct val *v, uint32_t inst)
{
    return v->ix->insts[inst].opcode;
}

/* The opcode of the instruction that defines an id. */
static inline uint32_t val_def_opcode(const struct val *v, uint32_t id)
{
    return val_opcode(v, val_def(v, id));
}

static inline uint32_t val_id(const struct val *v, uint32_t inst)
{
    return v->ix->insts[inst].id;
}

/* Word n, counted as the specification does; 0 past the end. */
static inline uint32_t val_word(const struct val *v, uint32_t inst, uint32_t n)
{
    return index_word(v->ix, inst, n);
}

static inline uint32_t val_word_count(const struct val *v, uint32_t inst)
{
    return v->ix->insts[inst].word_count;
}

static inline bool val_is_variable(const struct val *v, uint32_t inst)
{
    return val_opcode(v, inst) == SpvOpVariable || val_opcode(v, inst) == SpvOpUntypedVariableKHR;
}

/* A check that OpSpecConstantOp shares with an instruction finds its operands with these two. */

static inline uint32_t val_operation(const struct val *v, uint32_t inst)
{
    return val_opcode(v, inst) == SpvOpSpecConstantOp ? val_word(v, inst, 3) : val_opcode(v, inst);
}

static inline uint32_t val_first_operand(const struct val *v, uint32_t inst)
{
    return val_opcode(v, inst) == SpvOpSpecConstantOp ? 4 : 3;
}

/* The instructions that name the result of `inst`, in module order, once for each mention. The
 * first call indexes the whole module, so keep it off the path of ordinary shaders. */
const uint32_t *val_users(struct val *v, uint32_t inst, uint32_t *count);

/* Capabilities, extensions and options */

static inline bool val_has(const struct val *v, uint32_t capability)
{
    return capability < CAPABILITY_LIMIT && bits_test(v->capabilities, capability);
}

static inline bool val_has_extension(const struct val *v, uint32_t extension)
{
    return extension < EXTENSION_COUNT && bits_test(v->extensions, extension);
}

static inline bool val_relaxed(const struct val *v, enum val_relaxation relaxation)
{
    return v->options->relaxations & relaxation;
}

/* Types (type_table.c) */

/* The type that has this id. */
static inline const struct val_type *val_type(const struct val *v, uint32_t id)
{
    return &v->types[v->facts[val_def(v, id)].as_type];
}

/* The type of the value that has this id. */
static inline const struct val_type *val_type_of(const struct val *v, uint32_t id)
{
    return &v->types[v->facts[val_def(v, id)].value_type];
}

static inline const struct val_type *val_result_type(const struct val *v, uint32_t inst)
{
    return &v->types[v->facts[inst].value_type];
}

/* The type of the value that a word of an instruction names. */
static inline const struct val_type *val_operand_type(const struct val *v, uint32_t inst,
                                                      uint32_t word)
{
    return val_type_of(v, val_word(v, inst, word));
}

/* The same, but word 1 gives the Result Type of an instruction that has one. */
static inline const struct val_type *val_type_at(const struct val *v, uint32_t inst, uint32_t word)
{
    return word == 1 && v->ix->insts[inst].type ? val_result_type(v, inst)
                                                : val_operand_type(v, inst, word);
}

static inline const struct val_type *val_element(const struct val *v, const struct val_type *type)
{
    return val_type(v, type->element);
}

static inline const struct val_type *val_member(const struct val *v, const struct val_type *type,
                                                uint32_t member)
{
    return val_type(v, member < type->count ? val_word(v, type->inst, 2 + member) : 0);
}

/* Whether a type is of one of these classes, and has this width and count. 0 allows any. */
static inline bool val_type_is(const struct val_type *type, uint32_t classes, uint32_t width,
                               uint32_t count)
{
    return type->is & classes && (!width || type->width == width) &&
           (!count || type->count == count);
}

/* The type under all levels of arrays. */
const struct val_type *val_strip_arrays(const struct val *v, const struct val_type *type);

/* What a variable holds: its pointee, or the Data Type of an untyped one. */
const struct val_type *val_variable_type(const struct val *v, uint32_t inst);

/* Whether an id is any constant instruction, specialized or not. */
static inline bool val_is_constant(const struct val *v, uint32_t id)
{
    return grammar_op(val_def_opcode(v, id))->traits & OP_CONSTANT;
}

/* Whether an id is an integer OpConstant or OpConstantNull. Its value is zero-extended. */
bool val_constant(const struct val *v, uint32_t id, uint64_t *value);

/* Signatures (signature.c) */

/* Checks the type of the value at a word (1 is the Result Type) as a term of a signature would,
 * with the same message: val_expect(v, inst, 4, TYPE_INTVEC, 32, 2). 0 allows any. */
bool val_expect(struct val *v, uint32_t inst, uint32_t word, uint32_t classes, uint32_t width,
                uint32_t count);

/* Checks that the value at a word (1 is the Result Type) has exactly this type. */
bool val_expect_type(struct val *v, uint32_t inst, uint32_t word, uint32_t type_id);

/* False only if both ids are integer constants, and their values differ. */
bool val_may_be_equal(const struct val *v, uint32_t id, uint32_t other_id);

/* Whether two cooperative matrix types may agree in their words from Scope (3) to `last_word`. */
bool val_same_shape(const struct val *v, const struct val_type *a, const struct val_type *b,
                    uint32_t last_word);

/* Pointers (signature.c, access_chains.c, memory.c) */

/* Checks that the pointer at a word (1 is the Result Type) points into this storage class. */
bool val_expect_storage(struct val *v, uint32_t inst, uint32_t word, uint32_t storage);

/* The instruction that a pointer comes from, through all access chains and copies. */
uint32_t val_pointer_root(struct val *v, uint32_t id);

/* Checks the Memory Operands of a read or a write. Their mask is at `word`, or is absent. */
bool val_memory_operands(struct val *v, uint32_t inst, uint32_t word, uint32_t pointer_id,
                         bool writes);

/* Scopes (scopes.c) */

/* Each checks the id at a word, and what the environment asks of its value. */
bool val_memory_scope(struct val *v, uint32_t inst, uint32_t word);
bool val_execution_scope(struct val *v, uint32_t inst, uint32_t word);

/* Decorations (decoration_table.c) */

/* The first of this kind for an id, or for a member of it; or NULL. `member` may be VAL_NONE. */
const struct val_decoration *val_member_decoration(const struct val *v, uint32_t id,
                                                   uint32_t member, uint32_t kind);

static inline const struct val_decoration *val_decoration(const struct val *v, uint32_t id,
                                                          uint32_t kind)
{
    return val_member_decoration(v, id, VAL_NONE, kind);
}

/* Entry points (call_graph.c) */

/* 1 + the place in ix->functions of the function that has this id, or 0. */
static inline uint32_t val_function_of(const struct val *v, uint32_t id)
{
    return val_def_opcode(v, id) == SpvOpFunction ? v->facts[val_def(v, id)].function : 0;
}

/* The same for the function that an OpFunctionCall names. */
static inline uint32_t val_callee(const struct val *v, uint32_t call)
{
    return val_function_of(v, val_word(v, call, 3));
}

/* The first instruction that gives the entry point's function this mode, or 0. */
static inline uint32_t val_entry_mode(const struct val *v, const struct val_entry *entry,
                                      uint32_t mode)
{
    return map_get(&v->mode_by_function, map_key(entry->id, mode));
}

/* The models of the entry points that reach an instruction; 0 outside functions. */
static inline uint32_t val_models_at(const struct val *v, uint32_t inst)
{
    return v->facts[inst].function ? v->functions[v->facts[inst].function - 1].models : 0;
}

/* Breaks `rule` if an entry point of another model reaches `inst`. `what` starts the message, as in
 * "the Workgroup scope"; NULL is the instruction's name. Costs one test. */
bool val_require_models(struct val *v, enum val_rule rule, uint32_t inst, uint32_t models,
                        const char *what);

/* How much an entry point allows its code, in some respect; VAL_NONE if it sets no limit. */
typedef uint32_t val_allowance(const struct val *v, const struct val_entry *entry);

/* By 1 + the place of a function: of the entry points that reach it and set a limit, the first that
 * allows least, or NULL. The table is itself NULL if none sets a limit. Visits each function once.
 */
const struct val_entry **val_reaching(struct val *v, val_allowance *allowance);

/* Whether an entry point with MaximallyReconvergesKHR reaches an instruction. From phase 4 on. */
static inline bool val_reconverges(const struct val *v, uint32_t inst)
{
    return v->reconverging && v->reconverging[v->facts[inst].function];
}

#endif
