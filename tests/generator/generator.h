/* generator.h: the state of the program generator, and what its parts offer each other.
 *
 * A program is written straight out as assembly text. A local variable is either in memory, as a
 * front end leaves it, or in registers: then it is the id of its latest value, and gets a phi where
 * paths join. No call has two arguments that draw random numbers or emit code, since C leaves their
 * order open and a seed must give the same program everywhere.
 */
#ifndef SPVMILL_TESTS_GENERATOR_GENERATOR_H
#define SPVMILL_TESTS_GENERATOR_GENERATOR_H

#include "base/map.h"
#include "base/text.h"
#include "generator/generate.h"
#include "support/random.h"

enum {
    MAX_MEMBERS = 10,
    MAX_PARAMETERS = 4,
    MAX_PATH = 8,
    MAX_FORMS = 24,
    SLICE_COUNT = 4, /* a shader with several invocations gives each a slice of memory */
    SLICE_WORDS = BUFFER_WORDS / SLICE_COUNT,
    NO_VARIABLE = INT32_MAX,
};

enum type_kind { BOOLEAN, INTEGER, REAL, VECTOR, MATRIX, ARRAY, STRUCT };

struct type {
    enum type_kind kind;
    const char *id, *debug_id;
    uint32_t width; /* of a number */
    bool is_signed;
    uint32_t count, leaf_count;       /* parts, and scalars at any depth */
    struct type *parts[MAX_MEMBERS];  /* only a struct uses more than the first */
    struct type *scalar;              /* of a scalar or vector, otherwise NULL */
    struct type *vectors[5];          /* of a scalar, by size */
    struct type *plain;               /* itself, or the same without a layout */
    bool parts_only;                  /* never loaded or stored as a whole */
    uint32_t size, alignment, stride; /* in words, if it can be in a buffer */
    uint32_t offsets[MAX_MEMBERS];
};

struct value {
    struct type *type;
    const char *id;
};

struct variable {
    struct type *type;
    const char *id;      /* its pointer, or if it is in registers its value */
    const char *storage; /* NULL if it is in registers */
    const char *slices;  /* the indexes before the invocation's own; NULL if it is not sliced */
    const char *debug_id;
    bool read_only, hidden;
    bool is_shared; /* a buffer or Workgroup memory */
    bool is_unset;  /* a global that the entry point must give a value first */
    bool is_counter;
    int32_t least, most; /* of a counter */
};

/* A part of a variable. Indexes are ids, or for a variable in registers literals. */
struct place {
    uint32_t variable;
    struct type *type;
    uint32_t depth;
    const char *indexes[MAX_PATH];
    struct type *types[MAX_PATH]; /* after each index */
    const char *slice;            /* NULL for the invocation's own */
};

struct edge {
    const char *from;
    const char **values; /* of the variables */
};

/* A block that is yet to start. */
struct join {
    const char *label;
    uint32_t variable_count;
    VEC(struct edge) edges;
};

/* What was in reach before a nested list of statements. */
struct scope {
    uint32_t variable_count, value_count;
    const char *debug_id;
};

/* Where a statement may jump, and what else it may do. */
struct context {
    struct join *loop_merge, *loop_continue, *switch_merge;
    bool no_exit;     /* it must not return or discard */
    bool in_continue; /* where no merge block may be unreachable */
    bool flat;        /* it must not branch */
    uint32_t depth;
    uint32_t weight; /* how often it can run in one call */
};

enum passing { BY_VALUE, BY_POINTER, BY_OUT_POINTER };

struct function {
    const char *id;
    struct type *result; /* NULL for void */
    uint32_t parameter_count;
    struct type *parameters[MAX_PARAMETERS];
    enum passing passing[MAX_PARAMETERS];
    uint32_t cost; /* the most instructions that a call can execute */
};

/* How to make an expression again. */
struct recipe {
    struct random random;
    struct type *type;
    uint32_t depth;
};

enum debug_level { DEBUG_NONE, DEBUG_LINES, DEBUG_FULL };

struct generator {
    struct arena *arena;
    struct random random;
    struct program_request request;
    struct program *program;

    /* The program's style */
    uint32_t minor_version, invocation_count;
    uint32_t register_percent; /* the share of local variables in registers */
    uint32_t constant_percent; /* the share of constants among the leaves of expressions */
    uint32_t jump_percent;     /* the share of nested lists that end with a jump */
    bool variable_pointers;
    const char *discard; /* the instruction, or NULL */
    enum debug_level debug_level;
    uint32_t statement_weights[MAX_FORMS], expression_weights[MAX_FORMS];

    /* The module */
    struct text strings, names, annotations, declarations, interface;
    uint32_t id_count;
    struct map declared; /* 1 + the place in `ids`, by a hash of the declaration */
    VEC(const char *) ids;
    struct type *boolean, *sint, *uint, *real;
    VEC(struct type *) scalars;
    VEC(struct type *) types; /* those that variables get, the usual ones many times */
    VEC(struct value) spec_constants;
    VEC(struct function) functions; /* those that may be called */
    uint32_t results;               /* the variable that observations go to */
    uint32_t observation_count;

    /* The function */
    struct function function;
    struct text locals;
    VEC(const char *) lines;
    const char *block; /* NULL after a terminator */
    VEC(struct variable) variables;
    VEC(struct value) values; /* they dominate the current block */
    struct recipe recipes[4];
    struct context context;
    uint32_t fuel; /* statements left */

    const char *debug_scope;
    bool debug_scope_due;
    uint32_t source_line;
};

static inline bool chance(struct generator *g, uint32_t percent)
{
    return random_chance(&g->random, percent);
}

static inline uint32_t below(struct generator *g, uint32_t limit)
{
    return random_below(&g->random, limit);
}

static inline uint32_t between(struct generator *g, uint32_t least, uint32_t most)
{
    return random_between(&g->random, least, most);
}

#define PICK(g, array) RANDOM_PICK(&(g)->random, array)
#define PICK_FROM(g, vec) ((vec).at[below(g, (vec).count)])

static inline struct type *part_type(const struct type *type, uint32_t n)
{
    return type->parts[type->kind == STRUCT ? n : 0];
}

static inline uint32_t lane_count(const struct type *type)
{
    return type->kind == VECTOR ? type->count : 1;
}

/* emit.c */

const char *gen_id(struct generator *g, const char *stem);
/* The id of a declaration "Op...", which is made the first time. `name` may be NULL. */
PRINTF_LIKE(3)
const char *gen_declare(struct generator *g, const char *name, const char *format, ...);
PRINTF_LIKE(2) void gen_emit(struct generator *g, const char *format, ...);
PRINTF_LIKE(2) void gen_terminate(struct generator *g, const char *format, ...);
/* An instruction with a result. The opcode comes without its "Op". */
PRINTF_LIKE(4)
struct value gen_op(struct generator *g, struct type *type, const char *opcode, const char *format,
                    ...);
struct value gen_unary(struct generator *g, struct type *type, const char *opcode, struct value a);
struct value gen_binary(struct generator *g, const char *opcode, struct value a, struct value b);
struct value gen_compare(struct generator *g, const char *opcode, struct value a, struct value b);
struct value gen_select(struct generator *g, struct value condition, struct value a,
                        struct value b);
struct value gen_extract(struct generator *g, struct value composite, uint32_t n);
uint32_t gen_weighted(struct generator *g, const uint32_t *weights, uint32_t count);

struct join gen_join(struct generator *g);
void gen_edge(struct generator *g, struct join *to);
void gen_branch(struct generator *g, struct join *to); /* does nothing after a terminator */
void gen_branch_if(struct generator *g, struct value condition, struct join *yes, struct join *no);
void gen_label(struct generator *g, const char *label);
void gen_enter(struct generator *g, const struct join *join);
struct scope gen_open(struct generator *g);
void gen_close(struct generator *g, struct scope scope);

/* An if with one or two arms: gen_if, the first arm, [gen_else, the second,] gen_end_if. */
struct selection {
    struct join other, merge;
    struct scope scope;
};
struct selection gen_if(struct generator *g, struct value condition, bool has_else);
void gen_else(struct generator *g, struct selection *selection);
void gen_end_if(struct generator *g, struct selection *selection);

/* types.c */

struct type *gen_scalar(struct generator *g, enum type_kind kind, uint32_t width, bool is_signed);
struct type *gen_vector(struct generator *g, struct type *scalar, uint32_t count); /* 1: itself */
struct type *gen_matrix(struct generator *g, uint32_t rows, uint32_t columns);
/* `length` is the id of a specialization constant that is at least `count`, or NULL. */
struct type *gen_array(struct generator *g, struct type *element, uint32_t count,
                       const char *length);
struct type *gen_struct(struct generator *g, struct type *const *members, uint32_t count);
/* A copy with offsets and strides, or NULL if it cannot be in a buffer. */
struct type *gen_lay_out(struct generator *g, struct type *type, bool uniform);
const char *gen_pointer(struct generator *g, const char *storage, const char *pointee);
bool gen_contains(const struct type *type, const struct type *wanted);
void gen_choose_types(struct generator *g);

/* constants.c */

struct value gen_number(struct generator *g, struct type *type, int64_t number); /* in each lane */
struct value gen_constant(struct generator *g, struct type *type);
struct value gen_undef(struct generator *g, struct type *type);
void gen_spec_constants(struct generator *g);

/* places.c */

uint32_t gen_add_variable(struct generator *g, struct variable variable);
/* It has no value yet, and is hidden until the caller says otherwise. */
uint32_t gen_local(struct generator *g, struct type *type, bool in_memory, const char *initializer);
struct place gen_whole(struct generator *g, uint32_t variable);
struct place gen_part(struct generator *g, struct place place, uint32_t n);
struct place gen_part_at(struct place place, struct value index);
/* Goes down to a random part of the `wanted` type, or if that is NULL of any. */
struct place gen_descend(struct generator *g, struct place place, struct type *wanted,
                         uint32_t depth);
bool gen_find_place(struct generator *g, struct type *wanted, bool to_write, uint32_t depth,
                    struct place *place);
struct value gen_invocation(struct generator *g);
const char *gen_address(struct generator *g, struct place place);
struct value gen_load(struct generator *g, struct place place);
void gen_store(struct generator *g, struct place place, struct value value);
void gen_initialize(struct generator *g, struct place place);
/* Makes the program's results depend on all of a value. */
struct value gen_digest(struct generator *g, struct value value);
void gen_observe(struct generator *g, struct place place);

/* expressions.c */

struct value gen_expression(struct generator *g, struct type *type, uint32_t depth);
struct value gen_index(struct generator *g, uint32_t count, uint32_t depth);
struct value gen_call(struct generator *g, const struct function *callee, uint32_t depth);
bool gen_can_call(const struct generator *g, const struct function *callee);
void gen_choose_expression_weights(struct generator *g);

/* arithmetic.c: `type` is a scalar, a vector or a matrix */

struct value gen_arithmetic(struct generator *g, struct type *type, uint32_t depth);
struct value gen_combine(struct generator *g, struct value a, struct value b); /* not matrices */
struct value gen_convert(struct generator *g, struct value value, struct type *type);
struct value gen_without_nan(struct generator *g, struct value value);

/* statements.c */

void gen_statements(struct generator *g, uint32_t most);
void gen_nested_statements(struct generator *g);
bool gen_jump(struct generator *g);
void gen_assign(struct generator *g, struct value value);
void gen_exchange(struct generator *g);
void gen_return(struct generator *g);
void gen_choose_statement_weights(struct generator *g);

/* loops.c */

bool gen_loop(struct generator *g);
bool gen_array_loops(struct generator *g);
void gen_barrier_loop(struct generator *g);
/* An affine function of the counters in reach that is below `count`. Its id is NULL if none is. */
struct value gen_subscript(struct generator *g, uint32_t count);

/* interface.c */

void gen_globals(struct generator *g);

/* debug.c: each does what the program's debug level asks for */

void gen_debug_module(struct generator *g);
void gen_debug_function(struct generator *g);
void gen_debug_scope(struct generator *g);
void gen_debug_variable(struct generator *g, struct variable *variable);
void gen_debug_value(struct generator *g, const struct variable *variable);
void gen_debug_line(struct generator *g);

#endif
