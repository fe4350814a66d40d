/* amd.c: replaces AMD's ballot, GCN and three-way instructions with Khronos ones.
 *
 * Subgroup instructions raise the module to SPIR-V 1.3. No built-in variable is added: an
 * invocation's number is how many bits of a full ballot come before its own.
 *
 * Refuses: an instruction whose types are wrong, which no validator checks.
 * Cost:    one walk of the code.
 */
#include "ir/debug.h"
#include "ir/decor.h"
#include "passes/passes.h"
#include "passes/transform/module.h"

enum { CUBE_FACE_INDEX = 1, CUBE_FACE_COORD, TIME };
enum { SWIZZLE = 1, SWIZZLE_MASKED, WRITE_INVOCATION, MBCNT };

/* The instruction that is being replaced. New ones go in front of it. */
struct site {
    struct ir *ir;
    uint32_t inst;
    uint32_t uint, boolean;
};

#define BUILD(s, op, type, ...) ir_build((s)->ir, (s)->inst, op, type, IR_ARGS(__VA_ARGS__))

static uint32_t operand(const struct site *s, uint32_t n)
{
    return ir_arg(s->ir, s->inst, EXT_OPERANDS + n);
}

static uint32_t lane(const struct site *s, uint32_t vector, uint32_t n)
{
    return BUILD(s, SpvOpCompositeExtract, type_scalar(s->ir, ir_type(s->ir, vector)), vector,
                 ir_lit(s->ir, n));
}

static uint32_t choose(const struct site *s, uint32_t condition, uint32_t yes, uint32_t no)
{
    struct ir *ir = s->ir;
    uint32_t count = type_lanes(ir, ir_type(ir, yes));
    uint32_t *lanes = ARENA_NEW(ir->scratch, uint32_t, count);

    for (uint32_t i = 0; i < count; i++)
        lanes[i] = condition;
    if (count > 1)
        condition = ir_build(ir, s->inst, SpvOpCompositeConstruct,
                             type_vector(ir, s->boolean, count), count, lanes);
    return BUILD(s, SpvOpSelect, ir_type(ir, yes), condition, yes, no);
}

/* The set has three minimums, three maximums and three medians, each in the order F, U, S. */
static uint32_t three_way(const struct site *s, uint32_t number)
{
    uint32_t type = ir_type(s->ir, s->inst), sort = (number - 1) % 3, which = (number - 1) / 3;
    uint32_t x = operand(s, 0), y = operand(s, 1), z = operand(s, 2);

    if (which < 2) {
        uint32_t op = (which ? IR_GLSL(FMax) : IR_GLSL(FMin)) + sort;

        return BUILD(s, op, type, BUILD(s, op, type, x, y), z);
    }
    uint32_t low = BUILD(s, IR_GLSL(FMin) + sort, type, y, z);
    uint32_t high = BUILD(s, IR_GLSL(FMax) + sort, type, y, z);
    return BUILD(s, IR_GLSL(FClamp) + sort, type, x, low, high);
}

/* Subgroups */

static uint32_t subgroup(const struct site *s, uint32_t capability)
{
    s->ir->version = max_u32(s->ir->version, SPIRV_VERSION(3));
    module_add_capability(s->ir, capability);
    return constant_uint(s->ir, SpvScopeSubgroup);
}

static uint32_t count_bits_below(const struct site *s, uint32_t ballot)
{
    return BUILD(s, SpvOpGroupNonUniformBallotBitCount, s->uint,
                 subgroup(s, SpvCapabilityGroupNonUniformBallot),
                 ir_lit(s->ir, SpvGroupOperationExclusiveScan), ballot);
}

static uint32_t invocation(const struct site *s)
{
    uint32_t ones = constant_uint(s->ir, UINT32_MAX);

    return count_bits_below(s, constant_composite(s->ir, type_vector(s->ir, s->uint, 4),
                                                  IR_ARGS(ones, ones, ones, ones)));
}

/* An invocation that is not active gives zero. */
static uint32_t read_from(const struct site *s, uint32_t source)
{
    struct ir *ir = s->ir;
    uint32_t type = ir_type(ir, s->inst), scope = subgroup(s, SpvCapabilityGroupNonUniformShuffle);
    uint32_t ballot_type = type_vector(ir, s->uint, 4);
    uint32_t active =
        BUILD(s, SpvOpGroupNonUniformBallot, ballot_type, scope, constant_bool(ir, true));
    uint32_t is_active =
        BUILD(s, SpvOpGroupNonUniformBallotBitExtract, s->boolean, scope, active, source);
    uint32_t value = BUILD(s, SpvOpGroupNonUniformShuffle, type, scope, operand(s, 0), source);

    return choose(s, is_active, value, constant_zero(ir, type));
}

static uint32_t swizzle(const struct site *s)
{
    uint32_t self = invocation(s), offsets = operand(s, 1);
    uint32_t place = BUILD(s, SpvOpBitwiseAnd, s->uint, self, constant_uint(s->ir, 3));
    uint32_t quad = BUILD(s, SpvOpBitwiseXor, s->uint, self, place);
    uint32_t offset = BUILD(s, SpvOpVectorExtractDynamic,
                            type_scalar(s->ir, ir_type(s->ir, offsets)), offsets, place);

    return read_from(s, BUILD(s, SpvOpIAdd, s->uint, quad, offset));
}

/* The masks work within a group of 32. */
static uint32_t swizzle_masked(const struct site *s)
{
    uint32_t source = invocation(s), masks = operand(s, 1);
    uint32_t group = constant_uint(s->ir, ~UINT32_C(31));
    uint32_t kept = BUILD(s, SpvOpBitwiseOr, s->uint, lane(s, masks, 0), group);

    source = BUILD(s, SpvOpBitwiseAnd, s->uint, source, kept);
    source = BUILD(s, SpvOpBitwiseOr, s->uint, source, lane(s, masks, 1));
    return read_from(s, BUILD(s, SpvOpBitwiseXor, s->uint, source, lane(s, masks, 2)));
}

static uint32_t count_mask_below(const struct site *s)
{
    struct ir *ir = s->ir;
    uint32_t mask = operand(s, 0), zero = constant_uint(ir, 0);
    uint32_t words = type_width(ir, ir_type(ir, mask)) > 32 ? 2 : 1;
    uint32_t low = BUILD(s, SpvOpBitcast, type_vector(ir, s->uint, words), mask);

    return count_bits_below(s, ir_build(ir, s->inst, SpvOpCompositeConstruct,
                                        type_vector(ir, s->uint, 4), 5 - words,
                                        (uint32_t[]){low, zero, zero, zero}));
}

static uint32_t ballot(const struct site *s, uint32_t number)
{
    if (number == WRITE_INVOCATION)
        return choose(s, BUILD(s, SpvOpIEqual, s->boolean, invocation(s), operand(s, 2)),
                      operand(s, 1), operand(s, 0));
    return number == SWIZZLE          ? swizzle(s)
           : number == SWIZZLE_MASKED ? swizzle_masked(s)
                                      : count_mask_below(s);
}

/* Cube maps */

struct cube {
    uint32_t type;
    uint32_t axes[3], sizes[3], is_negative[3];
    uint32_t y_beats_x, z_wins; /* ties go to the later axis */
};

static struct cube cube_of(const struct site *s)
{
    struct cube c = {.type = type_float(s->ir, 32)};
    uint32_t zero = constant_zero(s->ir, c.type);

    for (uint32_t i = 0; i < 3; i++) {
        c.axes[i] = lane(s, operand(s, 0), i);
        c.sizes[i] = BUILD(s, IR_GLSL(FAbs), c.type, c.axes[i]);
        c.is_negative[i] = BUILD(s, SpvOpFOrdLessThan, s->boolean, c.axes[i], zero);
    }
    c.y_beats_x = BUILD(s, SpvOpFOrdGreaterThanEqual, s->boolean, c.sizes[1], c.sizes[0]);
    c.z_wins = BUILD(s, SpvOpFOrdGreaterThanEqual, s->boolean, c.sizes[2],
                     BUILD(s, IR_GLSL(FMax), c.type, c.sizes[0], c.sizes[1]));
    return c;
}

/* The value for the face that is hit, of those for +X, -X, +Y, -Y, +Z and -Z. */
static uint32_t by_face(const struct site *s, const struct cube *c, const uint32_t values[6])
{
    uint32_t by_axis[3];

    for (uint32_t i = 0; i < 3; i++) {
        uint32_t positive = values[2 * i], negative = values[2 * i + 1];

        by_axis[i] =
            positive == negative ? positive : choose(s, c->is_negative[i], negative, positive);
    }
    return choose(s, c->z_wins, by_axis[2], choose(s, c->y_beats_x, by_axis[1], by_axis[0]));
}

static uint32_t float_constant(struct ir *ir, float number)
{
    uint32_t bits;

    memcpy(&bits, &number, sizeof bits);
    return constant_scalar(ir, type_float(ir, 32), bits);
}

static uint32_t cube_face_index(const struct site *s)
{
    struct cube c = cube_of(s);
    uint32_t faces[6];

    for (uint32_t i = 0; i < 6; i++)
        faces[i] = float_constant(s->ir, (float)i);
    return by_face(s, &c, faces);
}

static uint32_t cube_face_coordinates(const struct site *s)
{
    struct cube c = cube_of(s);
    uint32_t x = c.axes[0], z = c.axes[2], minus[3], st[2];

    for (uint32_t i = 0; i < 3; i++)
        minus[i] = BUILD(s, SpvOpFNegate, c.type, c.axes[i]);
    uint32_t major = by_face(
        s, &c,
        (uint32_t[]){c.sizes[0], c.sizes[0], c.sizes[1], c.sizes[1], c.sizes[2], c.sizes[2]});
    uint32_t span = BUILD(s, SpvOpFAdd, c.type, major, major), half = float_constant(s->ir, 0.5F);
    st[0] = by_face(s, &c, (uint32_t[]){minus[2], z, x, x, x, minus[0]});
    st[1] = by_face(s, &c, (uint32_t[]){minus[1], minus[1], z, minus[2], minus[1], minus[1]});
    for (uint32_t i = 0; i < 2; i++)
        st[i] = BUILD(s, SpvOpFAdd, c.type, BUILD(s, SpvOpFDiv, c.type, st[i], span), half);
    return BUILD(s, SpvOpCompositeConstruct, ir_type(s->ir, s->inst), st[0], st[1]);
}

static uint32_t gcn(const struct site *s, uint32_t number)
{
    struct ir *ir = s->ir;

    if (number != TIME)
        return number == CUBE_FACE_INDEX ? cube_face_index(s) : cube_face_coordinates(s);
    module_add_capability(ir, SpvCapabilityShaderClockKHR);
    module_add_extension(ir, "SPV_KHR_shader_clock");
    return BUILD(s, SpvOpReadClockKHR, ir_type(ir, s->inst), constant_uint(ir, SpvScopeSubgroup));
}

/* Types */

static void require(struct ir *ir, uint32_t inst, bool holds, const char *what)
{
    const struct grammar_op *op =
        opcode_is_ext_inst(ir_op(ir, inst))
            ? grammar_ext_op(ir_ext_set(ir, inst), ir_literal(ir, inst, EXT_NUMBER))
            : ir_grammar(ir_op(ir, inst));

    if (!holds)
        ir_refuse(ir, "amd-operand", "%s needs %s", op->name, what);
}

/* Whether a value is a scalar or vector of this kind, with which the module can compute. */
static bool is_made_of(struct ir *ir, uint32_t value, uint32_t type_op)
{
    uint32_t type = ir_type(ir, value), scalar = type_scalar(ir, type);

    return ir_op(ir, scalar) == type_op && ir_op(ir, value) != SpvOpFunction &&
           type_is_data(ir, type) && (type_op != SpvOpTypeFloat || ir_count(ir, scalar) == 1);
}

static bool has_shape(struct ir *ir, uint32_t value, uint32_t type_op, uint32_t width,
                      uint32_t lane_count)
{
    return is_made_of(ir, value, type_op) && type_width(ir, ir_type(ir, value)) == width &&
           type_lanes(ir, ir_type(ir, value)) == lane_count;
}

static bool has_type_of(const struct ir *ir, uint32_t value, uint32_t inst)
{
    return ir_type(ir, value) == ir_type(ir, inst) && ir_op(ir, value) != SpvOpFunction;
}

static void check_three_way(const struct site *s, uint32_t number)
{
    struct ir *ir = s->ir;
    uint32_t type = ir_type(ir, s->inst), type_op = number % 3 == 1 ? SpvOpTypeFloat : SpvOpTypeInt;
    bool holds = is_made_of(ir, s->inst, type_op);

    for (uint32_t n = 0; n < 3; n++)
        holds &= has_shape(ir, operand(s, n), type_op, type_width(ir, type), type_lanes(ir, type));
    require(ir, s->inst, holds,
            type_op == SpvOpTypeFloat ? "floats, all of one type" : "integers, all of one size");
}

static void check_ballot(const struct site *s, uint32_t number)
{
    struct ir *ir = s->ir;
    uint32_t inst = s->inst;

    if (number == MBCNT) {
        require(ir, inst, ir_type(ir, inst) == s->uint, "a 32-bit unsigned result");
        require(ir, inst,
                has_shape(ir, operand(s, 0), SpvOpTypeInt, 32, 1) ||
                    has_shape(ir, operand(s, 0), SpvOpTypeInt, 64, 1),
                "a mask of 32 or 64 bits");
        return;
    }
    require(ir, inst,
            is_made_of(ir, inst, SpvOpTypeInt) || is_made_of(ir, inst, SpvOpTypeFloat) ||
                is_made_of(ir, inst, SpvOpTypeBool),
            "a scalar or vector result");
    require(ir, inst,
            has_type_of(ir, operand(s, 0), inst) &&
                (number != WRITE_INVOCATION || has_type_of(ir, operand(s, 1), inst)),
            "data of its result's type");
    if (number == WRITE_INVOCATION)
        require(ir, inst, has_shape(ir, operand(s, 2), SpvOpTypeInt, 32, 1), "a 32-bit index");
    else if (number == SWIZZLE)
        require(ir, inst, has_shape(ir, operand(s, 1), SpvOpTypeInt, 32, 4),
                "a vector of four 32-bit offsets");
    else
        require(ir, inst, has_shape(ir, operand(s, 1), SpvOpTypeInt, 32, 3),
                "a vector of three 32-bit masks");
}

static void check_gcn(const struct site *s, uint32_t number)
{
    struct ir *ir = s->ir;
    uint32_t inst = s->inst;

    if (number == TIME) {
        require(ir, inst,
                (has_shape(ir, inst, SpvOpTypeInt, 64, 1) ||
                 has_shape(ir, inst, SpvOpTypeInt, 32, 2)) &&
                    !ir_literal(ir, type_scalar(ir, ir_type(ir, inst)), 1),
                "a 64-bit unsigned result");
        return;
    }
    require(ir, inst, has_shape(ir, operand(s, 0), SpvOpTypeFloat, 32, 3),
            "a vector of three 32-bit floats");
    require(ir, inst, has_shape(ir, inst, SpvOpTypeFloat, 32, number == CUBE_FACE_INDEX ? 1 : 2),
            number == CUBE_FACE_INDEX ? "a 32-bit float as its result"
                                      : "two 32-bit floats as its result");
}

static void check_reduction(struct ir *ir, uint32_t inst, uint32_t type_op)
{
    uint32_t scope = ir_arg(ir, inst, 0);

    require(ir, inst, is_made_of(ir, inst, type_op) && has_type_of(ir, ir_arg(ir, inst, 2), inst),
            type_op == SpvOpTypeFloat ? "floats of its result's type"
                                      : "integers of its result's type");
    require(ir, inst, ir_literal(ir, inst, 1) <= SpvGroupOperationExclusiveScan,
            "Reduce or a scan as its operation");
    require(ir, inst,
            has_shape(ir, scope, SpvOpTypeInt, 32, 1) && ir_op(ir, scope) == SpvOpConstant &&
                (constant_bits(ir, scope) == SpvScopeSubgroup ||
                 (constant_bits(ir, scope) == SpvScopeWorkgroup && !ir->structured)),
            "the scope Subgroup to be replaced");
}

/* The pass */

static bool is_replaced(enum ext_set set)
{
    return set == SET_AMD_MINMAX || set == SET_AMD_BALLOT || set == SET_AMD_GCN;
}

static void replace_extended(struct ir *ir, uint32_t inst)
{
    struct site s = {ir, inst, type_int(ir, 32, false), type_bool(ir)};
    enum ext_set set = ir_ext_set(ir, inst);
    uint32_t number = ir_literal(ir, inst, EXT_NUMBER);

    (set == SET_AMD_MINMAX   ? check_three_way
     : set == SET_AMD_BALLOT ? check_ballot
                             : check_gcn)(&s, number);
    uint32_t result = set == SET_AMD_MINMAX   ? three_way(&s, number)
                      : set == SET_AMD_BALLOT ? ballot(&s, number)
                                              : gcn(&s, number);

    ir_at(ir, result)->decor = ir_at(ir, inst)->decor;
    decor_drop(ir, result, DECOR_NO_WRAP);
    ir_replace(ir, inst, result);
}

static bool replace_reduction(struct ir *ir, uint32_t inst)
{
    static const uint16_t standard[] = {
        SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformFAdd, SpvOpGroupNonUniformFMin,
        SpvOpGroupNonUniformUMin, SpvOpGroupNonUniformSMin, SpvOpGroupNonUniformFMax,
        SpvOpGroupNonUniformUMax, SpvOpGroupNonUniformSMax,
    };
    uint32_t place = ir_op(ir, inst) - SpvOpGroupIAddNonUniformAMD;

    if (place >= COUNT_OF(standard))
        return false;
    uint32_t op = standard[place], type = ir_type(ir, inst);
    bool on_floats = op == SpvOpGroupNonUniformFAdd || op == SpvOpGroupNonUniformFMin ||
                     op == SpvOpGroupNonUniformFMax;
    struct site s = {.ir = ir, .inst = inst};

    check_reduction(ir, inst, on_floats ? SpvOpTypeFloat : SpvOpTypeInt);
    subgroup(&s, SpvCapabilityGroupNonUniformArithmetic);
    ir_at(ir, inst)->op = standard[place];
    /* Unlike AMD's, these two take only unsigned types. */
    if ((op == SpvOpGroupNonUniformUMin || op == SpvOpGroupNonUniformUMax) &&
        ir_literal(ir, type_scalar(ir, type), 1)) {
        type = type_vector(ir, type_int(ir, type_width(ir, type), false), type_lanes(ir, type));
        uint32_t value = BUILD(&s, SpvOpBitcast, type, ir_arg(ir, inst, 2));

        value = BUILD(&s, op, type, ir_arg(ir, inst, 0), ir_arg(ir, inst, 1), value);
        ir_rewrite(ir, inst, SpvOpBitcast, IR_ARGS(value));
    }
    return true;
}

bool pass_replace_amd(struct ir *ir, const struct pass_call *call)
{
    bool changed = false, needs_groups = !ir->structured;

    (void)call;
    EACH_CODE (ir, inst) {
        if (is_replaced(ir_ext_set(ir, inst)))
            replace_extended(ir, inst);
        changed |= replace_reduction(ir, inst);
        needs_groups |= ir_op(ir, inst) >= SpvOpGroupAll && ir_op(ir, inst) <= SpvOpGroupSMax;
    }
    VEC_EACH (import, &ir->sections[SECTION_IMPORTS])
        if (is_replaced(*ir_aux(ir, import)))
            ir_remove(ir, import);
    changed |= module_unlist_dead(ir, SECTION_IMPORTS);
    changed |= module_drop_extension(ir, "SPV_AMD_gcn_shader");
    changed |= module_drop_extension(ir, "SPV_AMD_shader_trinary_minmax");
    /* The extension is also what lets a shader have the capability Groups. */
    if (needs_groups || !module_drop_extension(ir, "SPV_AMD_shader_ballot"))
        return changed;
    VEC_EACH (record, &ir->sections[SECTION_CAPABILITIES])
        if (ir_literal(ir, record, 0) == SpvCapabilityGroups)
            ir_remove(ir, record);
    module_unlist_dead(ir, SECTION_CAPABILITIES);
    return true;
}
