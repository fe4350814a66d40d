/* ir.h: the optimiser's form of a module, and the primitive edits.
 *
 * 1. A value is the index of its record. 0 is no value. Loaded instructions keep their number in
 *    the word index; types, constants, labels and functions are values too.
 * 2. There are no use lists. ir_replace records a forwarding, and reading an operand follows it.
 * 3. An operand is a value or a tagged literal, so any instruction can be walked, hashed and copied
 *    without the grammar. A string or a wide number is one operand.
 * 4. Types and constants are interned (types.h, constants.h), so equal ones are the same value.
 *    Structs and specialization constants keep their identity. A `type` field is never forwarded.
 * 5. Decorations (decor.h), source locations and debug notes (debug.h) hang on instructions and are
 *    not in a block's list, so they move with the code and cannot change it.
 * 6. A block is its label: the head of a circular list of phis, then variables if it is the entry,
 *    then code, then one terminator. Its merge instruction is a field (cfg.h).
 * 7. An image or sampler may be used in any block that it dominates. Emission remakes it there.
 * 8. A declaration is emitted if it is listed in a section or anything emitted uses it, and always
 *    after what it needs. So a new type or constant is just made and used.
 *
 * A pointer to a record or a block may be read, but not written, after another has been created.
 */
#ifndef SPVMILL_IR_IR_H
#define SPVMILL_IR_IR_H

#include <assert.h>

#include "base/bits.h"
#include "base/dominators.h"
#include "spirv/diagnostic.h"
#include "spirv/index.h"

/* Opcodes are SPIR-V's, and these. */
enum {
    IR_DEAD = SpvOpNop, /* removed or replaced */
    /* GLSL.std.450's instruction n is IR_FIRST_GLSL + n, without the set and number operands. */
    IR_FIRST_GLSL = OPCODE_LIMIT,
    IR_OP_LIMIT = IR_FIRST_GLSL + GLSLstd450Count,
};
#define IR_GLSL(name) (IR_FIRST_GLSL + GLSLstd450##name)

struct ir_inst {
    uint16_t op, count;
    uint32_t type;
    uint32_t args;       /* where its operands start in the pool; for a label, its block number */
    uint32_t prev, next; /* in its block; outside one, see ir_aux */
    uint32_t block;      /* its label, which may be forwarded; 0 for a declaration */
    uint32_t decor;      /* its first decoration */
    uint32_t location;   /* in ir->locations */
};

enum construct {
    CONSTRUCT_NONE,
    CONSTRUCT_IF,
    CONSTRUCT_SWITCH, /* with no cases, it is only a scope to break from */
    CONSTRUCT_LOOP,
};

enum block_role {
    ROLE_MERGE = 1 << 0,
    ROLE_CONTINUE = 1 << 1,
    ROLE_CASE = 1 << 2,
};

struct ir_block {
    /* The construct that it heads. A merge block or continue target that no edge reaches is 0 here,
     * and is made up again on emission. Read them with cfg_merge and cfg_continue. */
    uint8_t construct;
    uint32_t merge, continue_target;
    uint32_t control; /* a record whose operands are the selection or loop control; or 0 */

    /* The rest is cfg_build's. A header lies outside its own construct. */
    uint8_t roles;
    bool in_continue; /* of any loop */
    uint32_t depth;
    uint32_t parent; /* the header of the innermost construct around it, or 0 */
    uint32_t loop;   /* the same for loops */
    uint32_t scope;  /* the same for loops and switches, which a break can leave */
    uint32_t owner;  /* the header whose merge block or continue target it is */
    uint32_t order;  /* its place in the function's `blocks` */
    uint32_t pred_count;
    uint32_t *preds;     /* labels, each once, in order */
    struct dom_node dom; /* `parent` is a place in `blocks` */
    uint32_t visit;
};

/* Work that one pass has exposed for another. */
enum ir_work {
    WORK_PROMOTE = 1 << 0,
    WORK_SIMPLIFY = 1 << 1,
    WORK_SWEEP = 1 << 2,
    WORK_TIDY = 1 << 3,
    WORK_AFRESH = 1 << 4, /* simplify must look at everything, and not only at what was touched */
    WORK_ALL = (1 << 5) - 1,
};

enum inlining { INLINE_NEVER, INLINE_BY_MOVE, INLINE_BY_COPY };

struct ir_function {
    uint32_t value; /* its OpFunction, which is IR_DEAD once it is removed */
    u32vec params;
    u32vec blocks; /* labels, the entry first; empty for an import. Ordered by cfg_build. */
    uint32_t debug_definition; /* its DebugFunctionDefinition, or 0 */
    uint32_t traits;           /* enum op_trait of a call to it; OP_UNKNOWN is always safe */
    uint32_t work;             /* enum ir_work */

    uint32_t simplified; /* the epoch that began when it was last simplified; or 0 */

    /* cfg_build's */
    bool has_cfg;
    bool has_cycles;
    uint32_t max_depth;
    u32vec preorder; /* labels, by the dominator tree; a block follows its forward predecessors */
    u32vec edges;

    /* call_graph_build's */
    bool is_entry_point;
    bool is_root; /* something other than a call uses it */
    bool is_recursive;
    bool is_leaf; /* it calls nothing. Whoever adds a call to it clears this. */
    uint32_t call_count;

    enum inlining inlining;
};

enum ir_section {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS,
    SECTION_MODES,
    SECTION_SOURCES, /* OpString, OpSource and their like */
    SECTION_NAMES,   /* emitted only if their target is */
    SECTION_PROCESSED,
    SECTION_ANNOTATIONS, /* always empty: decorations are fields */
    SECTION_GLOBALS,     /* types, constants, variables, and extended instructions among them */
    SECTION_CODE,        /* always empty: see `functions` */
    SECTION_TRAILER,     /* what stands between and after the functions; graphs */
    SECTION_COUNT,
};

/* The operands of an OpEntryPoint. */
enum { ENTRY_MODEL, ENTRY_FUNCTION, ENTRY_NAME, ENTRY_INTERFACE };

/* What the user asked of every pass. */
enum ir_setting {
    SETTING_FAST_MATH = 1 << 0,
    SETTING_PRESERVE_BINDINGS = 1 << 1,
    SETTING_PRESERVE_SPEC_CONSTANTS = 1 << 2,
    SETTING_PRESERVE_INTERFACE = 1 << 3,
};

struct ir_location {
    uint32_t line;       /* an OpLine record */
    uint32_t debug_line; /* a DebugLine record */
    uint32_t scope, inlined_at;
    uint32_t origin; /* if ir->has_origins, the number of an instruction in the word index */
};

struct ir_blob {
    const uint32_t *words;
    uint32_t word_count;
};

/* A set of instructions by their content. */
struct ir_table {
    struct ir_table_slot {
        uint32_t hash, value;
    } * slots;
    uint32_t count, capacity;
};

struct ir {
    struct arena *arena;   /* lasts as long as the module */
    struct arena *scratch; /* released after each pass */
    struct arena *output;  /* gets what is emitted; `arena`, unless the caller changes it */
    const struct index *source;

    /* By value. */
    struct ir_inst *insts;
    uint32_t *forward;
    uint64_t *tags;    /* a tag, added to the `tag_base` of the time when it was set */
    uint32_t *uses;    /* see ir_count_uses */
    uint32_t *touched; /* see ir_touch */
    uint32_t *notes;   /* NULL unless the module has a debug instruction set */
    uint32_t value_count, value_capacity;

    u32vec pool;
    VEC(struct ir_blob) blobs;
    struct map wide_literals;
    struct ir_table interned;
    VEC(struct ir_block) blocks;
    VEC(struct ir_location) locations; /* number 0 is nowhere */
    VEC(struct ir_function *) functions;
    uint32_t function_count; /* of those that have not been removed */
    u32vec callers;          /* each instruction of the code that names a function, and others */
    u32vec sections[SECTION_COUNT];

    uint32_t version;
    uint64_t capabilities[BITS_WORDS(CAPABILITY_LIMIT)]; /* implied ones too */
    bool structured;                                     /* it is a shader */
    bool logical;                                        /* its addressing model has no casts */
    bool has_images;
    bool shares_handles;  /* the input uses a loaded image or sampler outside its block */
    bool stores_pointers; /* memory or a composite can hold the address of a variable */
    bool maximal_reconvergence;
    uint32_t decor_seen; /* enum decor_flag of every decoration in the module */
    uint32_t glsl_set, debug_set;
    uint32_t debug_none;

    uint32_t settings;       /* enum ir_setting */
    bool renumber;           /* emit ids without gaps */
    bool canonical_ids;      /* unless `renumber` is set, they are to be hashed after emission */
    bool flattens_groups;    /* even a decoration whose opcode is OpGroupDecorate gets no group */
    bool avoids_unreachable; /* in a loop, a merge block that nothing reaches is a break */
    bool counts_uses;        /* see ir_count_uses */
    bool legalizing; /* opaque values and pointers must leave variables and calls, at any cost */
    bool for_size;   /* a size recipe is running */
    uint64_t tag_base;
    uint32_t visit_stamp, epoch;
    int64_t code_size;   /* instructions in all functions */
    size_t emitted_size; /* the same as last emitted, with debug instructions but for lines */
    int64_t budget;      /* units of work left */

    bool has_origins;               /* for instrumentation that comes after other passes */
    uint32_t instrument_buffers[4]; /* the variables that it has added, by binding */

    struct folder *folder;         /* lib/fold's state, made when it is first needed */
    struct fold_cache *fold_cache; /* what it may keep from one module to the next; or NULL */

    /* Why it escaped with ESCAPE_GAVE_UP. With a rule, no right output exists; without, the fault
     * is ours. */
    const char *failure, *failure_rule;
};

/* Loading and emitting */

/* The module must be loadable (val.h). The index and its words must outlive the IR. */
void ir_load(struct ir *ir, struct arena *arena, struct arena *scratch, const struct index *source);

/* Ids are kept unless ir->renumber is set or one would reach `max_bound`. */
spvmill_module ir_emit(struct ir *ir, uint32_t max_bound);

/* Repeats each OpSampledImage, and each load of an image or sampler, in the blocks that use it. */
void ir_remake_handles(struct ir *ir, struct ir_function *function);

#define NO_OPERAND UINT32_MAX

/* The number of an operand whose value is allowed there only if it is not a constant; or
 * NO_OPERAND. */
uint32_t ir_forbidden_constant(struct ir *ir, uint32_t inst);

/* False for nearly all the opcodes for which that is always NO_OPERAND. */
static inline bool ir_may_forbid_constant(uint32_t op)
{
    return (op >= SpvOpCopyMemorySized && op <= SpvOpInBoundsPtrAccessChain) ||
           (op >= SpvOpTerminateInvocation && op < IR_FIRST_GLSL);
}

/* Gives up unless every invariant holds. */
void ir_check(struct ir *ir, struct ir_function *function);

/* Our fault, or a limit of ours: the module falls back to its transforming passes. */
PRINTF_LIKE(2) _Noreturn void ir_give_up(struct ir *ir, const char *format, ...);

/* A transforming pass cannot do what was asked: the module fails. */
PRINTF_LIKE(3) _Noreturn void ir_refuse(struct ir *ir, const char *rule, const char *format, ...);

/* Charges for work that the size of the input does not plainly bound. */
static inline void ir_spend(struct ir *ir, uint32_t units)
{
    ir->budget -= units;
    if (ir->budget < 0)
        ir_give_up(ir, "the work budget ran out");
}

/* Reading */

enum { IR_LITERAL_BITS = 30 };
#define IR_LITERAL_TAG UINT32_C(0x80000000) /* with a signed number of IR_LITERAL_BITS */
#define IR_BLOB_TAG UINT32_C(0xC0000000)    /* with a place in ir->blobs */

static inline bool ir_is_value(uint32_t operand)
{
    return operand < IR_LITERAL_TAG;
}

static inline uint32_t ir_value_or_none(uint32_t operand)
{
    return operand & ((operand >> 31) - 1);
}

static inline struct ir_inst *ir_at(const struct ir *ir, uint32_t value)
{
    return &ir->insts[value];
}

static inline uint32_t ir_op(const struct ir *ir, uint32_t value)
{
    return ir->insts[value].op;
}

static inline uint32_t ir_type(const struct ir *ir, uint32_t value)
{
    return ir->insts[value].type;
}

static inline uint32_t ir_count(const struct ir *ir, uint32_t value)
{
    return ir->insts[value].count;
}

/* For a value that is forwarded. It halves the way for the next time. Were it a call, each loop
 * that reads an operand would have to keep its state in memory. */
static inline uint32_t ir_follow(const struct ir *ir, uint32_t value)
{
    uint32_t *forward = ir->forward, next = forward[value];

    for (; forward[next]; value = next, next = forward[value])
        forward[value] = forward[next];
    return next;
}

/* What stands for a value now. */
static inline uint32_t ir_resolve(const struct ir *ir, uint32_t value)
{
    return ir->forward[value] ? ir_follow(ir, value) : value;
}

/* Operand n, counted after the type and the result: a resolved value, or a literal still tagged. */
static inline uint32_t ir_arg(const struct ir *ir, uint32_t value, uint32_t n)
{
    assert(n < ir_count(ir, value));
    uint32_t operand = ir->pool.at[ir->insts[value].args + n];
    return ir->forward[ir_value_or_none(operand)] ? ir_follow(ir, operand) : operand;
}

/* All operands, resolved in place. */
static inline const uint32_t *ir_args(const struct ir *ir, uint32_t value)
{
    uint32_t *args = ir->pool.at + ir->insts[value].args;

    for (uint32_t i = 0, count = ir_count(ir, value); i < count; i++)
        if (ir->forward[ir_value_or_none(args[i])])
            args[i] = ir_follow(ir, args[i]);
    return args;
}

static inline bool ir_is_blob(uint32_t operand)
{
    return operand >= IR_BLOB_TAG;
}

static inline struct ir_blob ir_blob(const struct ir *ir, uint32_t operand)
{
    return ir->blobs.at[operand - IR_BLOB_TAG];
}

/* The (first) word of a literal operand. */
static inline uint32_t ir_untag(const struct ir *ir, uint32_t operand)
{
    const uint32_t sign = UINT32_C(1) << (IR_LITERAL_BITS - 1);

    assert(!ir_is_value(operand));
    return ir_is_blob(operand) ? ir_blob(ir, operand).words[0]
                               : ((operand - IR_LITERAL_TAG) ^ sign) - sign;
}

/* The number in operand n. */
static inline uint32_t ir_literal(const struct ir *ir, uint32_t value, uint32_t n)
{
    return ir_untag(ir, ir->pool.at[ir->insts[value].args + n]);
}

/* The same for a literal of one or two words, as in OpSwitch. */
uint64_t ir_literal64(const struct ir *ir, uint32_t value, uint32_t n);

/* The same, more quickly, for one that validation has shown to be small and not negative. */
static inline uint32_t ir_small_literal(const struct ir *ir, uint32_t value, uint32_t n)
{
    return ir->pool.at[ir->insts[value].args + n] - IR_LITERAL_TAG;
}

static inline const char *ir_string(const struct ir *ir, uint32_t value, uint32_t n)
{
    return (const char *)ir_blob(ir, ir_arg(ir, value, n)).words;
}

/* A word kept on a record outside any block: a function's number, an import's enum ext_set, whether
 * a pointer type was declared forward, a decoration's flags. */
static inline uint32_t *ir_aux(const struct ir *ir, uint32_t value)
{
    return &ir->insts[value].prev;
}

static inline struct ir_function *ir_function(const struct ir *ir, uint32_t value)
{
    assert(ir_op(ir, value) == SpvOpFunction);
    return ir->functions.at[*ir_aux(ir, value)];
}

static inline struct ir_block *ir_block(const struct ir *ir, uint32_t label)
{
    assert(ir_op(ir, label) == SpvOpLabel);
    return &ir->blocks.at[ir->insts[label].args];
}

/* The label of the block that holds a value, or 0. A parameter counts as in the entry block. */
static inline uint32_t ir_block_of(const struct ir *ir, uint32_t value)
{
    return ir_resolve(ir, ir->insts[value].block);
}

static inline bool ir_is_local(const struct ir *ir, uint32_t operand)
{
    return ir->insts[ir_value_or_none(operand)].block;
}

static inline uint32_t ir_next(const struct ir *ir, uint32_t value)
{
    return ir->insts[value].next;
}

static inline uint32_t ir_prev(const struct ir *ir, uint32_t value)
{
    return ir->insts[value].prev;
}

static inline uint32_t ir_terminator(const struct ir *ir, uint32_t label)
{
    return ir_prev(ir, label);
}

/* The first instruction of a block that is neither a phi nor a variable. */
uint32_t ir_first_code(const struct ir *ir, uint32_t label);

/* The set of an extended instruction other than GLSL.std.450's; SET_CORE for anything else. */
static inline enum ext_set ir_ext_set(const struct ir *ir, uint32_t value)
{
    return opcode_is_ext_inst(ir_op(ir, value)) ? (enum ext_set) * ir_aux(ir, ir_arg(ir, value, 0))
                                                : SET_CORE;
}

/* Most of the code is so: it computes with numbers, and takes or gives no pointer and no handle. */
static inline bool ir_op_computes(uint32_t op)
{
    return (op >= SpvOpSNegate && op <= SpvOpBitCount && op != SpvOpSelect) ||
           op == SpvOpVectorShuffle;
}

/* None of the everyday instructions does, but for a call. */
static inline bool ir_op_may_name_function(uint32_t op)
{
    return op == SpvOpFunctionCall || op == SpvOpExtInst ||
           (op > SpvOpUnreachable && op < IR_FIRST_GLSL);
}

static inline const struct grammar_op *ir_grammar(uint32_t op)
{
    return op < IR_FIRST_GLSL ? grammar_op(op) : grammar_ext_op(SET_GLSL, op - IR_FIRST_GLSL);
}

/* The enum op_trait of an instruction by its opcode, extended instruction or callee. It knows
 * nothing of the memory that is accessed: see analysis/effects.h. */
static inline uint32_t ir_traits(const struct ir *ir, uint32_t value)
{
    uint32_t op = ir_op(ir, value);

    if (op == SpvOpExtInst)
        return grammar_ext_op(ir_ext_set(ir, value), ir_literal(ir, value, 1))->traits;
    if (op == SpvOpFunctionCall)
        return ir_function(ir, ir_arg(ir, value, 0))->traits;
    return grammar_traits[op];
}

static inline bool ir_has_capability(const struct ir *ir, uint32_t capability)
{
    return bits_test(ir->capabilities, capability);
}

/* In a large module a walk waits for each record before it knows the next. But most code lies in
 * the order in which it was loaded or made, so the records further on can be asked for early. */
enum { IR_RECORDS_AHEAD = 48 };

static inline uint32_t ir_walk_on(const struct ir *ir, uint32_t value)
{
    PREFETCH_NEAR(&ir->insts[value], IR_RECORDS_AHEAD);
    return ir_next(ir, value);
}

static inline uint32_t ir_walk_back(const struct ir *ir, uint32_t value)
{
    PREFETCH_NEAR(&ir->insts[value], -IR_RECORDS_AHEAD);
    return ir_prev(ir, value);
}

/* The body may remove or replace `inst`, and insert around it, but not move it. */
#define IR_EACH_INST(ir, inst, label) \
    for (uint32_t inst = ir_walk_on(ir, label); (inst) != (label); (inst) = ir_walk_on(ir, inst))
#define IR_EACH_PHI(ir, phi, label) \
    for (uint32_t phi = ir_next(ir, label); ir_op(ir, phi) == SpvOpPhi; (phi) = ir_next(ir, phi))
#define IR_EACH_BLOCK(label, function) VEC_EACH (label, &(function)->blocks)
#define IR_EACH_GLOBAL(ir, global) VEC_EACH (global, &(ir)->sections[SECTION_GLOBALS])

static inline struct ir_function *ir_next_body(const struct ir *ir, uint32_t number)
{
    while (number < ir->functions.count && !ir->functions.at[number]->blocks.count)
        number++;
    return number < ir->functions.count ? ir->functions.at[number] : NULL;
}

/* Each function that has a body. */
#define IR_EACH_FUNCTION(ir, function)                                      \
    for (struct ir_function * (function) = ir_next_body(ir, 0); (function); \
         (function) = ir_next_body(ir, *ir_aux(ir, (function)->value) + 1))

/* Tags: a word for each value, for the use of one walk at a time. Clearing them all is free. */

static inline void ir_clear_tags(struct ir *ir)
{
    ir->tag_base += UINT64_C(1) << 32;
}

static inline uint32_t ir_tag(const struct ir *ir, uint32_t value)
{
    return (uint32_t)(ir->tags[value] > ir->tag_base ? ir->tags[value] : ir->tag_base);
}

static inline void ir_set_tag(struct ir *ir, uint32_t value, uint32_t tag)
{
    ir->tags[value] = ir->tag_base + tag;
}

/* For a walk that jumps about in a large module: asks for the record of a value that is so many
 * steps away, and for the operands of one that is half as far. */
enum { IR_LOOK_AHEAD = 8 };

static inline void ir_prefetch(const struct ir *ir, uint32_t far, uint32_t near)
{
    PREFETCH(&ir->insts[far]);
    PREFETCH(&ir->forward[far]);
    PREFETCH(&ir->tags[far]);
    PREFETCH(&ir->pool.at[ir->insts[near].args]);
}

/* Use counts: a guide to what a rewrite would gain, and never to whether it is right. */

/* Counts how often a function's instructions use each of its values. The edits below keep the
 * counts roughly true until the caller clears ir->counts_uses. Returns how many instructions there
 * are. */
uint32_t ir_count_uses(struct ir *ir, const struct ir_function *function);

/* Whether an instruction would be dead without its one user. */
static inline bool ir_has_one_use(const struct ir *ir, uint32_t value)
{
    return ir->counts_uses && ir_is_local(ir, value) && ir->uses[value] <= 1;
}

/* Touches: what is worth another look. The edits below make them, and a missed one loses only an
 * optimisation. A touch is the epoch, plus through how many users it still carries. */

enum { TOUCH_REACH = 3, EPOCH_STEP = TOUCH_REACH + 1 };

static inline void ir_touch(struct ir *ir, uint32_t value)
{
    ir->touched[value] = ir->epoch + TOUCH_REACH;
}

/* Making operands */

uint32_t ir_lit_words(struct ir *ir, uint64_t number, uint32_t word_count);

/* A literal operand of one word. */
static inline uint32_t ir_lit(struct ir *ir, uint32_t word)
{
    const uint32_t limit = UINT32_C(1) << IR_LITERAL_BITS;

    return word + limit / 2 < limit ? IR_LITERAL_TAG | word % limit : ir_lit_words(ir, word, 1);
}

/* The words are borrowed for the life of the IR. */
uint32_t ir_lit_blob(struct ir *ir, const uint32_t *words, uint32_t word_count);
uint32_t ir_lit_string(struct ir *ir, const char *string);

/* Stands for the `count, args` of the functions below. */
#define IR_ARGS(...)                                               \
    (uint32_t) COUNT_OF(((uint32_t[]){__VA_ARGS__})), (uint32_t[]) \
    {                                                              \
        __VA_ARGS__                                                \
    }

/* Editing */

/* Makes room for more values. */
void ir_reserve(struct ir *ir, uint32_t value_count);

/* A record that is in no block. With no `args`, the caller sets the operands. */
uint32_t ir_new(struct ir *ir, uint32_t op, uint32_t type, uint32_t count, const uint32_t *args);

/* The same, with all that `value` has but its place and its notes. */
uint32_t ir_copy(struct ir *ir, uint32_t value);

/* A new instruction in front of `before`, at its source location. In front of a label means at the
 * end of that block. */
uint32_t ir_build(struct ir *ir, uint32_t before, uint32_t op, uint32_t type, uint32_t count,
                  const uint32_t *args);

/* A new Function variable. */
uint32_t ir_build_variable(struct ir *ir, struct ir_function *function, uint32_t pointee);

/* Has `pointer` stand for a chain to the same place. If their types differ, as by a stride, the
 * chain stays, with no index. */
void ir_replace_chain(struct ir *ir, uint32_t chain, uint32_t pointer);

/* For an OpCompositeExtract from an OpLoad, a new access chain to the part that it takes. */
uint32_t ir_build_pointer_to_part(struct ir *ir, uint32_t extract, uint32_t before);

/* Has a Modf or Frexp take both results from its twin, and store the second. Returns the store. */
uint32_t ir_store_second_result(struct ir *ir, uint32_t inst);

/* ir_insert, but for the use counts. */
static inline void ir_link(struct ir *ir, uint32_t value, uint32_t before)
{
    struct ir_inst *inst = ir_at(ir, value), *next = ir_at(ir, before);
    uint32_t prev = next->prev;

    inst->block = next->block;
    inst->next = before;
    inst->prev = prev;
    ir_at(ir, prev)->next = next->prev = value;
    ir->code_size++;
}

void ir_insert(struct ir *ir, uint32_t value, uint32_t before);
void ir_move(struct ir *ir, uint32_t value, uint32_t before);

/* Deletes an instruction that nothing will use. ir_next still leads on from it. */
void ir_remove(struct ir *ir, uint32_t value);

/* Deletes `value`, and has its users use `with`, which must dominate them. NonUniform carries over;
 * other decorations are lost. */
void ir_replace(struct ir *ir, uint32_t value, uint32_t with);

/* Changes an instruction in place, keeping its type and its decorations, but for a promise not to
 * wrap. */
void ir_rewrite(struct ir *ir, uint32_t value, uint32_t op, uint32_t count, const uint32_t *args);

static inline void ir_set_arg(struct ir *ir, uint32_t value, uint32_t n, uint32_t operand)
{
    assert(n < ir_count(ir, value));
    if (ir->counts_uses && ir_is_local(ir, value) && ir_is_value(operand)) {
        if (ir_is_value(ir_arg(ir, value, n)))
            ir->uses[ir_arg(ir, value, n)]--;
        ir->uses[operand]++;
    }
    ir->pool.at[ir->insts[value].args + n] = operand;
    ir_touch(ir, value);
}

/* Adds operands at the end, at the cost of copying those that it has. */
void ir_append_args(struct ir *ir, uint32_t value, uint32_t count, const uint32_t *args);

/* A new, empty block, which the caller adds to a function. */
uint32_t ir_new_label(struct ir *ir);

/* A function with no parameters or blocks yet, for an OpFunction record. */
struct ir_function *ir_add_function(struct ir *ir, uint32_t value);
void ir_remove_function(struct ir *ir, struct ir_function *function);

/* Takes variables that are no longer global off the entry points' lists. */
void ir_trim_interfaces(struct ir *ir);

/* Notes a capability, and those that it implies, in ir->capabilities. */
void ir_note_capability(struct ir *ir, uint32_t capability);

/* Instructions in a function, labels and merge instructions included. */
uint32_t ir_function_size(const struct ir *ir, const struct ir_function *function);

#endif
