/* rules.h: what a rule is, and what the files of lib/fold share.
 *
 * 1. A rule keeps the type and the value of an instruction, but for what it says that it loses. It
 *    may give a definite value where there was an undefined one, and never the reverse.
 * 2. A rule makes the code smaller or cheaper, or makes an instruction use values that lie deeper
 *    in its expression. No rule undoes another, so folding ends whatever the use counts say.
 * 3. An opcode's rules are tried in order: by set, by table, by row. The first match wins.
 * 4. Before any rule, an instruction on constants is evaluated and a constant goes to the right.
 * 5. A walk over definitions has a fixed bound, so that the cost is linear.
 *
 * Rules are written in the notation of notation.h, or as functions.
 */
#ifndef SPVMILL_FOLD_RULES_H
#define SPVMILL_FOLD_RULES_H

#include "fold/fold.h"
#include "fold/numbers.h"
#include "fold/shapes.h"
#include "ir/decor.h"

enum rule_flag {
    EXACT = 0,
    LOSES_DENORM_FLUSH = 1 << 0, /* it drops an operation that might have flushed a denormal */
    LOSES_NAN = 1 << 1,          /* it is wrong if an operand or the result is a NaN */
    LOSES_INF = 1 << 2,
    LOSES_ZERO_SIGN = 1 << 3,
    LOSES_DIVISION = 1 << 4, /* it rounds a reciprocal */
    LOSES_ROUNDING = 1 << 5, /* it rounds at other places */
    LOSES_ANY = (1 << 6) - 1,
    NOT_FOR_SIZE = 1 << 6,  /* faster, but no smaller */
    LATE = 1 << 7,          /* it hides what other rules and passes look for: see fold_set_late */
    BY_KNOWN_BITS = 1 << 8, /* it is not tried if nothing is known of the bits of X */
};

/* Returns what fold does. */
typedef uint32_t rule_function(struct ir *ir, uint32_t value);

struct fold_rule {
    uint64_t needs, deeper_needs; /* shapes of the operands, and of theirs */
    rule_function *function;
    const uint32_t *pattern, *result, *condition; /* nodes, if there is no function */
    const char *name;
    uint32_t flags; /* enum rule_flag */
};

/* A rule that is the function of the same name. */
#define CALL(rule, shapes)                                   \
    {                                                        \
        .needs = (shapes), .function = (rule), .name = #rule \
    }
#define CALL_LATE(rule, shapes)                                             \
    {                                                                       \
        .needs = (shapes), .function = (rule), .name = #rule, .flags = LATE \
    }

struct fold_table {
    const struct fold_rule *rules;
    const uint16_t *opcodes; /* up to a 0 */
    uint32_t count;
};

#define TABLE(rules, ...)                                          \
    {                                                              \
        rules, (const uint16_t[]){__VA_ARGS__, 0}, COUNT_OF(rules) \
    }

struct fold_rule_set {
    const struct fold_table *tables;
    uint32_t count;
};

#define RULE_SET(name, ...)                                         \
    static const struct fold_table name##_tables[] = {__VA_ARGS__}; \
    const struct fold_rule_set name = {name##_tables, COUNT_OF(name##_tables)}

extern const struct fold_rule_set integer_rules, bit_rules, comparison_rules, logic_rules,
    float_rules, conversion_rules, composite_rules, vector_rules, matrix_rules, lanewise_rules,
    gather_rules, pointer_rules, image_rules, fast_math_rules;

/* The built-in sets, in order. */
extern const struct fold_rule_set *const fold_rule_sets[];
extern const uint32_t fold_rule_set_count;

/* Patterns and results are trees of nodes, parents first. A node is one word. */

enum node_kind {
    NODE_VALUE,    /* the value in a slot */
    NODE_CONSTANT, /* the same, which must be a known scalar or vector */
    NODE_INT,      /* a small signed number, in every lane */
    NODE_FLOAT,    /* half of a small signed number */
    NODE_SPECIAL,  /* enum special_number */
    NODE_OP,       /* an instruction; opcode 0 is that of the one being folded */
    NODE_FACT,     /* enum fact of its operand; not in a pattern */
};

enum special_number { SPECIAL_SIGN_BIT, SPECIAL_WIDTH };

enum fact {
    FACT_POSSIBLE_BITS,
    FACT_UNSIGNED_MAX,
    FACT_WIDTH,
    FACT_LOG2,       /* fails unless it is a power of two */
    FACT_RECIPROCAL, /* fails unless both are normal powers of two */
    FACT_NO_NEGATIVE_ZERO,
};

enum { NODE_ONE_USE = 1 << 28, SLOT_COUNT = 8, MAX_PENDING_NODES = 12 };

#define NODE(kind, arity, payload) ((kind) << 24 | (arity) << 16 | (0xFFFF & (payload)))
#define NODE_SLOT(slot) ((slot) << 20)
#define NODE_KIND_OF(node) ((node) >> 24 & 7)
#define NODE_SLOT_OF(node) ((node) >> 20 & 7)
#define NODE_ARITY_OF(node) ((node) >> 16 & 7)
#define NODE_PAYLOAD_OF(node) (0xFFFF & (node))

/* The decorations of the instructions that one new instruction stands for. */
struct origin {
    uint32_t all, any; /* enum decor_flag */
};

/* known_bits.c: what holds for every lane of an integer. */
struct known_bits {
    uint64_t possible; /* the bits that may be set */
    uint64_t max;      /* as an unsigned number */
};

struct known_bits known_bits(const struct ir *ir, uint32_t value);

struct match {
    uint32_t root;
    uint32_t slots[SLOT_COUNT]; /* from 1 */
    struct origin origin;
    bool frees_operand; /* an instruction in the pattern has no other use */

    /* The last answer of known_bits, which lasts from one rule to the next. */
    uint32_t known_value;
    struct known_bits known;
};

static inline uint32_t tree_size(const uint32_t *tree)
{
    uint32_t count = 0;

    for (uint32_t missing = 1; missing; count++)
        missing += NODE_ARITY_OF(tree[count]) - 1;
    return count;
}

/* match.c */
bool match_pattern(struct ir *ir, const uint32_t *pattern, uint32_t value, struct match *match);
uint64_t literal_bits(uint32_t node, uint32_t width);

/* The same in a condition or a result, where it may be WIDTH. */
uint64_t result_literal_bits(const struct ir *ir, const struct match *match, uint32_t node,
                             uint32_t width);

/* condition.c */
bool condition_holds(struct ir *ir, const uint32_t *condition, struct match *match);
struct known_bits match_known_bits(const struct ir *ir, struct match *match, uint32_t value);
/* FACT_LOG2 or FACT_RECIPROCAL of one lane. */
bool apply_exact_function(uint32_t fact, uint64_t *bits, uint32_t width);

/* result.c: returns what fold does. */
uint32_t apply_match(struct ir *ir, const struct fold_rule *rule, const struct match *match);

/* constants.c: what OpCompositeExtract gives for these operands, specialised or not; or 0. */
uint32_t extract_constant(struct ir *ir, uint32_t count, const uint32_t *args);

/* float_controls.c */
struct float_controls {
    struct float_modes modes;
    uint8_t forbidden[3]; /* enum rule_flag for widths of 16, 32 and 64 */
};

struct float_controls float_controls_read(const struct ir *ir);
/* The losses that the module, the user or the decorations of an instruction do not allow. */
uint32_t forbidden_losses(struct ir *ir, uint32_t value);

/* fold.c */
const struct float_controls *fold_float_controls(struct ir *ir);

/* Opcodes */

static inline uint32_t as_less(uint32_t op)
{
    return AS_LESS(op);
}

static inline bool is_greater(uint32_t op)
{
    return as_less(op) != op;
}

/* The comparison that gives the same with its operands swapped; any other opcode itself. */
static inline uint32_t mirrored(uint32_t op)
{
    return is_greater(op)          ? as_less(op)
           : as_less(op - 4) == op ? op - 4
           : as_less(op + 2) == op ? op + 2
                                   : op;
}

static inline uint32_t node_opcode(const struct ir *ir, uint32_t node, uint32_t root)
{
    return NODE_PAYLOAD_OF(node) ? NODE_PAYLOAD_OF(node) : as_less(ir_op(ir, root));
}

static inline bool gives_bool(uint32_t op)
{
    return op >= SpvOpAny && op <= SpvOpFUnordGreaterThanEqual && op != SpvOpSelect;
}

static inline bool is_shift(uint32_t op)
{
    return op >= SpvOpShiftRightLogical && op <= SpvOpShiftLeftLogical;
}

static inline bool is_bit_field(uint32_t op)
{
    return op >= SpvOpBitFieldInsert && op <= SpvOpBitFieldUExtract;
}

/* Whether operand n of a lanewise instruction is a scalar even if the others are vectors. */
static inline bool is_scalar_operand(uint32_t op, uint32_t n)
{
    return n > (op == SpvOpBitFieldInsert) && (op == SpvOpVectorTimesScalar || is_bit_field(op));
}

static inline bool is_conversion(uint32_t op)
{
    return op >= SpvOpConvertFToU && op <= SpvOpFConvert;
}

/* Helpers of the rules that are functions */

static inline bool is_constant(const struct ir *ir, uint32_t value)
{
    return constant_is_known(ir, value) || ir_op(ir, value) == SpvOpUndef;
}

/* Known, with no undefined element. */
static inline bool is_defined_constant(const struct ir *ir, uint32_t value)
{
    if (ir_op(ir, value) != SpvOpConstantComposite)
        return constant_is_known(ir, value);
    for (uint32_t i = 0; i < ir_count(ir, value); i++)
        if (i == MAX_LANES || ir_op(ir, ir_arg(ir, value, i)) == SpvOpUndef)
            return false;
    return true;
}

/* Whether a rule may look into an instruction: it has no decoration that would be lost. */
static inline bool is_plain(const struct ir *ir, uint32_t value)
{
    return !decor_has(ir, value, DECOR_OTHER | DECOR_FLOAT_MODE);
}

static inline bool is_op(const struct ir *ir, uint32_t value, uint32_t op)
{
    return ir_op(ir, value) == op && is_plain(ir, value);
}

static inline struct origin origin_of(const struct ir *ir, uint32_t value)
{
    return (struct origin){decor_flags(ir, value), decor_flags(ir, value)};
}

static inline void origin_add(const struct ir *ir, struct origin *origin, uint32_t value)
{
    origin->all &= decor_flags(ir, value);
    origin->any |= decor_flags(ir, value);
}

/* edit.c */

/* Whether `user` could take over the work of an instruction without doing it more often. */
bool runs_as_often(const struct ir *ir, uint32_t value, uint32_t user);

/* The same, and nothing else uses the instruction. */
bool dies_with(const struct ir *ir, uint32_t value, uint32_t user);

/* Rewrites `value`, which it returns. It is relaxed only if all of its origin was, and is
 * NoContraction or NonUniform if any was. It no longer promises not to wrap. */
uint32_t rewrite_as(struct ir *ir, uint32_t value, struct origin origin, uint32_t op,
                    uint32_t count, const uint32_t *args);

/* The same for a new instruction in front of `before`. */
uint32_t build_as(struct ir *ir, uint32_t before, struct origin origin, uint32_t op, uint32_t type,
                  uint32_t count, const uint32_t *args);

/* For an instruction that only moves data, and so keeps the decorations of `value`. */
uint32_t rewrite_move(struct ir *ir, uint32_t value, uint32_t op, uint32_t count,
                      const uint32_t *args);

/* lanes.c: where the lanes of a vector come from, behind the instructions that only move them. */
struct lane_source {
    uint32_t scalar;        /* a value that equals it, or 0 */
    uint32_t vector, index; /* a vector that holds it, or 0 */
};

static inline bool same_lane(struct lane_source a, struct lane_source b)
{
    return (a.scalar && a.scalar == b.scalar) ||
           (a.vector && a.vector == b.vector && a.index == b.index);
}

struct lane_source lane_of_scalar(const struct ir *ir, uint32_t scalar);
struct lane_source lane_of_vector(struct ir *ir, uint32_t vector, uint32_t index);
/* The lane as a scalar, which is extracted in front of `before` if need be. */
uint32_t lane_value(struct ir *ir, struct lane_source lane, uint32_t before);
/* Whether all lanes of a vector are one. */
bool lane_of_splat(struct ir *ir, uint32_t vector, struct lane_source *lane);
/* The vector that has just these lanes, or 0. */
uint32_t lanes_whole_vector(const struct ir *ir, const struct lane_source *lanes, uint32_t count);

static inline bool is_vector(const struct ir *ir, uint32_t value)
{
    return ir_op(ir, ir_type(ir, value)) == SpvOpTypeVector &&
           type_lanes(ir, ir_type(ir, value)) <= MAX_LANES;
}

/* A shuffle, or the construction of a vector or an insertion into one. */
static inline bool moves_lanes(const struct ir *ir, uint32_t value)
{
    uint32_t op = ir_op(ir, value);

    return (op == SpvOpVectorShuffle || op == SpvOpCompositeConstruct ||
            op == SpvOpCompositeInsert) &&
           is_vector(ir, value) && is_plain(ir, value);
}

/* rules_lanewise.c: whether each lane is computed from just the same lane of the operands. */
bool is_lanewise(struct ir *ir, uint32_t value);

/* signs.c: whether the opcode takes operand n, and gives its result, in either signedness. */
bool takes_any_sign(uint32_t op, uint32_t n);
bool gives_any_sign(uint32_t op);
rule_function drop_sign_casts, retype_cast_operand, sink_cast;

#endif
