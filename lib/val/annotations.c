/* annotations.c: the form of annotation instructions, and what each decoration may be put on. */
#include "val/annotations.h"

#include "val/interface.h"

enum target {
    ON_ANYTHING,
    ON_NOTHING, /* but members */
    ON_STRUCT,
    ON_ARRAY,
    ON_ARRAY_OR_POINTER,
    ON_BYTE_ARRAY,
    ON_VARIABLE,
    ON_MEMORY,
    ON_OBJECT,
    ON_NON_TYPE,
    ON_SPEC_CONSTANT,
    ON_CONSTANT,
    ON_WRAPPING,
    ON_MASK = 0xF,

    NOT_ON_MEMBERS = 1 << 4,
    REPEATABLE = 1 << 5,
    IN_GROUPS_TOO = 1 << 6, /* front ends let groups carry the others to any target */
};

static const char *const target_names[] = {
    [ON_NOTHING] = "a member of a struct",
    [ON_STRUCT] = "a struct type",
    [ON_ARRAY] = "an array type",
    [ON_ARRAY_OR_POINTER] = "an array or pointer type",
    [ON_BYTE_ARRAY] = "an array of 8-bit integers",
    [ON_VARIABLE] = "a variable",
    [ON_MEMORY] = "a variable or a pointer parameter",
    [ON_OBJECT] = "a value",
    [ON_NON_TYPE] = "something other than a type",
    [ON_SPEC_CONSTANT] = "a scalar specialization constant",
    [ON_CONSTANT] = "a constant",
    [ON_WRAPPING] = "an integer addition, subtraction, multiplication, negation or left shift",
};

/* An enum target with its flags. */
static uint32_t targets_of(uint32_t kind)
{
    switch (kind) {
    case SpvDecorationRelaxedPrecision:
        return ON_NON_TYPE | IN_GROUPS_TOO;
    case SpvDecorationSpecId:
        return ON_SPEC_CONSTANT | NOT_ON_MEMBERS;
    case SpvDecorationBlock:
    case SpvDecorationBufferBlock:
        return ON_STRUCT | NOT_ON_MEMBERS | IN_GROUPS_TOO;
    case SpvDecorationGLSLShared:
    case SpvDecorationGLSLPacked:
    case SpvDecorationCPacked:
        return ON_STRUCT | NOT_ON_MEMBERS;
    case SpvDecorationRowMajor:
    case SpvDecorationColMajor:
    case SpvDecorationMatrixStride:
    case SpvDecorationOffsetIdEXT:
        return ON_NOTHING;
    case SpvDecorationArrayStride:
        return ON_ARRAY_OR_POINTER | NOT_ON_MEMBERS;
    case SpvDecorationArrayStrideIdEXT:
        return ON_ARRAY | NOT_ON_MEMBERS;
    case SpvDecorationUTFEncodedKHR:
        return ON_BYTE_ARRAY;
    case SpvDecorationBuiltIn:
    case SpvDecorationInvariant:
        return ON_VARIABLE;
    case SpvDecorationLocation:
        return ON_VARIABLE | IN_GROUPS_TOO;
    case SpvDecorationConstant:
    case SpvDecorationIndex:
    case SpvDecorationBinding:
    case SpvDecorationDescriptorSet:
    case SpvDecorationInputAttachmentIndex:
        return ON_VARIABLE | NOT_ON_MEMBERS;
    case SpvDecorationNoPerspective:
    case SpvDecorationFlat:
    case SpvDecorationPatch:
    case SpvDecorationCentroid:
    case SpvDecorationSample:
    case SpvDecorationRestrict:
    case SpvDecorationVolatile:
    case SpvDecorationCoherent:
    case SpvDecorationStream:
    case SpvDecorationXfbBuffer:
    case SpvDecorationXfbStride:
    case SpvDecorationPerPrimitiveEXT:
        return ON_MEMORY;
    case SpvDecorationNonWritable:
    case SpvDecorationNonReadable:
    case SpvDecorationComponent:
        return ON_MEMORY | IN_GROUPS_TOO;
    case SpvDecorationAliased:
    case SpvDecorationRestrictPointer:
    case SpvDecorationAliasedPointer:
        return ON_MEMORY | NOT_ON_MEMBERS;
    case SpvDecorationUniform:
    case SpvDecorationUniformId:
        return ON_OBJECT | NOT_ON_MEMBERS | IN_GROUPS_TOO;
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
        return ON_WRAPPING | NOT_ON_MEMBERS | IN_GROUPS_TOO;
    case SpvDecorationSaturatedConversion:
    case SpvDecorationFPRoundingMode:
    case SpvDecorationFPFastMathMode:
    case SpvDecorationLinkageAttributes:
    case SpvDecorationNoContraction:
    case SpvDecorationAlignment:
    case SpvDecorationMaxByteOffset:
    case SpvDecorationNonUniform:
        return NOT_ON_MEMBERS;
    case SpvDecorationFuncParamAttr:
        return NOT_ON_MEMBERS | REPEATABLE;
    case SpvDecorationUserSemantic:
        return REPEATABLE;
    default:
        return ON_ANYTHING;
    }
}

/* What a decoration with this first parameter needs of a target that is no member. */
static enum target target_of(uint32_t kind, uint32_t value, bool in_shader)
{
    return kind == SpvDecorationBuiltIn && value == SpvBuiltInWorkgroupSize && in_shader
               ? ON_CONSTANT
               : targets_of(kind) & ON_MASK;
}

static bool is_array(uint32_t opcode)
{
    return opcode == SpvOpTypeArray || opcode == SpvOpTypeRuntimeArray;
}

static bool is_pointer(uint32_t opcode)
{
    return opcode == SpvOpTypePointer || opcode == SpvOpTypeUntypedPointerKHR;
}

static bool is_byte(const struct index *ix, uint32_t type)
{
    return ix->insts[type].opcode == SpvOpTypeInt && index_word(ix, type, 2) == 8;
}

static bool is_target(const struct index *ix, enum target target, uint32_t inst)
{
    uint32_t opcode = ix->insts[inst].opcode, type = index_def(ix, ix->insts[inst].type);
    bool is_variable = opcode == SpvOpVariable || opcode == SpvOpUntypedVariableKHR;

    switch (target) {
    case ON_NOTHING:
        return false;
    case ON_STRUCT:
        return opcode == SpvOpTypeStruct;
    case ON_ARRAY:
        return is_array(opcode);
    case ON_ARRAY_OR_POINTER:
        return is_array(opcode) || is_pointer(opcode);
    case ON_BYTE_ARRAY:
        return is_array(opcode) && is_byte(ix, index_def(ix, index_word(ix, inst, 2)));
    case ON_VARIABLE:
        return is_variable;
    case ON_MEMORY:
        return is_pointer(ix->insts[type].opcode) &&
               (is_variable || opcode == SpvOpFunctionParameter ||
                opcode == SpvOpRawAccessChainNV || opcode == SpvOpBufferPointerEXT);
    case ON_OBJECT:
        return type && ix->insts[type].opcode != SpvOpTypeVoid;
    case ON_NON_TYPE:
        return !(grammar_op(opcode)->traits & OP_TYPE);
    case ON_SPEC_CONSTANT:
        return opcode == SpvOpSpecConstant || opcode == SpvOpSpecConstantTrue ||
               opcode == SpvOpSpecConstantFalse || opcode == SpvOpSpecConstantDataKHR;
    case ON_CONSTANT:
        return grammar_op(opcode)->traits & OP_CONSTANT;
    case ON_WRAPPING:
        return opcode == SpvOpIAdd || opcode == SpvOpISub || opcode == SpvOpIMul ||
               opcode == SpvOpSNegate || opcode == SpvOpShiftLeftLogical ||
               opcode_is_ext_inst(opcode);
    default:
        return true;
    }
}

bool val_decoration_suits_members(uint32_t kind)
{
    return !(targets_of(kind) & NOT_ON_MEMBERS);
}

bool val_decoration_suits(const struct index *ix, uint32_t kind, uint32_t value, uint32_t target,
                          bool in_shader)
{
    uint32_t type = index_def(ix, ix->insts[target].type);
    uint32_t storage = is_pointer(ix->insts[type].opcode) ? index_word(ix, type, 2) : VAL_NONE;

    return is_target(ix, target_of(kind, value, in_shader), target) &&
           !val_decoration_is_idle(kind, storage);
}

static bool is_group(const struct val *v, uint32_t id)
{
    return val_def_opcode(v, id) == SpvOpDecorationGroup;
}

static void check_target(struct val *v, const struct val_decoration *decoration)
{
    if (!(targets_of(decoration->kind) & IN_GROUPS_TOO) && val_is_from_group(v, decoration))
        return;
    if (decoration->member != VAL_NONE) {
        if (!val_decoration_suits_members(decoration->kind))
            val_error(v, VAL_DECORATION_TARGET, decoration->inst, "%s cannot be put on a member",
                      val_decoration_name(decoration->kind));
        return;
    }
    enum target target =
        target_of(decoration->kind, decoration->value, val_has(v, SpvCapabilityShader));

    if (!is_target(v->ix, target, decoration->target))
        val_error(v, VAL_DECORATION_TARGET, decoration->inst, "%s must be on %s, but %s is an %s",
                  val_decoration_name(decoration->kind), target_names[target],
                  val_target_name(v, decoration), val_op_name(v, decoration->target));
}

/* The decoration that may not stand beside this one, or VAL_NONE. Each pair is named once. */
static uint32_t rival_of(uint32_t kind)
{
    switch (kind) {
    case SpvDecorationBufferBlock:
        return SpvDecorationBlock;
    case SpvDecorationRowMajor:
        return SpvDecorationColMajor;
    case SpvDecorationAliased:
        return SpvDecorationRestrict;
    case SpvDecorationAliasedPointer:
        return SpvDecorationRestrictPointer;
    case SpvDecorationOffsetIdEXT:
        return SpvDecorationOffset;
    case SpvDecorationFPFastMathMode:
        return SpvDecorationNoContraction;
    default:
        return VAL_NONE;
    }
}

bool val_decorations_clash(uint32_t kind, uint32_t other)
{
    return kind == other ? !(targets_of(kind) & REPEATABLE)
                         : rival_of(kind) == other || rival_of(other) == kind;
}

/* Front ends repeat decorations that come from groups or take ids, so these are let be. */
static void check_company(struct val *v, const struct val_decoration *decoration)
{
    uint32_t kind = decoration->kind, rival = decoration->repeats ? kind : rival_of(kind);

    if (rival == VAL_NONE || targets_of(kind) & REPEATABLE || val_is_from_group(v, decoration) ||
        val_opcode(v, decoration->inst) == SpvOpDecorateId)
        return;
    const struct val_decoration *other =
        val_member_decoration(v, val_id(v, decoration->target), decoration->member, rival);

    if (decoration->repeats)
        val_error(v, VAL_DECORATION_REPEATED, decoration->inst, "%s is decorated with %s twice",
                  val_target_name(v, decoration), val_decoration_name(kind));
    else if (other && !val_is_from_group(v, other))
        val_error(v, VAL_DECORATION_CONFLICT, decoration->inst,
                  "%s is decorated with both %s and %s", val_target_name(v, decoration),
                  val_decoration_name(kind), val_decoration_name(rival));
}

static void check_member(struct val *v, uint32_t inst, uint32_t word)
{
    uint32_t id = val_word(v, inst, word), member = val_word(v, inst, word + 1);
    const struct val_type *type = val_type(v, id);

    if (!(type->is & TYPE_STRUCT))
        val_error(v, VAL_DECORATION_MEMBER, inst, "%s has no members, since it is an %s",
                  val_name(v, id), val_op_name(v, val_def(v, id)));
    else if (member >= type->count)
        val_error(v, VAL_DECORATION_MEMBER, inst, "%s has %u members, and so no member %u",
                  val_name(v, id), type->count, member);
}

static void check_group_use(struct val *v, uint32_t inst, struct map *targets)
{
    bool of_members = val_opcode(v, inst) == SpvOpGroupMemberDecorate;

    if (!is_group(v, val_word(v, inst, 1)))
        val_error(v, VAL_DECORATION_GROUP, inst, "%s is not an OpDecorationGroup",
                  val_name(v, val_word(v, inst, 1)));
    for (uint32_t word = 2; word < val_word_count(v, inst); word += 1u + of_members)
        if (of_members)
            check_member(v, inst, word);
        else if (is_group(v, val_word(v, inst, word)))
            val_error(v, VAL_DECORATION_GROUP, inst, "the target %s is itself a group",
                      val_name(v, val_word(v, inst, word)));
        else if ((*map_put(v->arena, targets, map_key(inst, val_word(v, inst, word))))++)
            val_error(v, VAL_DECORATION_REPEATED, inst, "%s is a target twice",
                      val_name(v, val_word(v, inst, word)));
}

/* `word` is that of the decoration. */
static void check_id_parameters(struct val *v, uint32_t inst, uint32_t word)
{
    uint32_t kind = val_word(v, inst, word), target = val_def(v, val_word(v, inst, 1));

    if (!kind_is_id(index_kinds(v->ix, inst)[val_word_count(v, inst) - 1]) ||
        (word == 3 && kind != SpvDecorationOffsetIdEXT)) {
        val_error(v, VAL_DECORATION_FORM, inst, "%s cannot carry %s", val_op_name(v, inst),
                  val_decoration_name(kind));
        return;
    }
    while (++word < val_word_count(v, inst)) {
        uint32_t id = val_word(v, inst, word);

        if (is_group(v, id))
            val_error(v, VAL_DECORATION_GROUP, inst, "the group %s cannot be a parameter",
                      val_name(v, id));
        else if (val_def(v, id) >= target)
            val_error(v, VAL_DECORATION_ORDER, inst, "the parameter %s must come before %s",
                      val_name(v, id), val_inst_name(v, target));
    }
}

static void check_form(struct val *v, uint32_t inst, struct map *group_targets)
{
    uint32_t opcode = val_opcode(v, inst);
    bool of_member = opcode == SpvOpMemberDecorate || opcode == SpvOpMemberDecorateString ||
                     opcode == SpvOpMemberDecorateIdEXT;
    uint32_t word = 2u + of_member;

    if (opcode == SpvOpDecorationGroup)
        return;
    if (opcode == SpvOpGroupDecorate || opcode == SpvOpGroupMemberDecorate) {
        check_group_use(v, inst, group_targets);
        return;
    }
    if (of_member)
        check_member(v, inst, 1);
    else if (opcode != SpvOpDecorate && is_group(v, val_word(v, inst, 1)))
        val_error(v, VAL_DECORATION_GROUP, inst, "only OpDecorate can add to the group %s",
                  val_name(v, val_word(v, inst, 1)));

    if (opcode == SpvOpDecorateId || opcode == SpvOpMemberDecorateIdEXT)
        check_id_parameters(v, inst, word);
    else if (opcode != SpvOpDecorate && opcode != SpvOpMemberDecorate &&
             (val_word_count(v, inst) == word + 1 ||
              index_kinds(v->ix, inst)[word + 1] != KIND_LiteralString))
        val_error(v, VAL_DECORATION_FORM, inst, "%s takes no string, so %s cannot carry it",
                  val_decoration_name(val_word(v, inst, word)), val_op_name(v, inst));
    else if (val_word_count(v, inst) > word + 1 && kind_is_id(index_kinds(v->ix, inst)[word + 1]))
        val_error(v, VAL_DECORATION_FORM, inst, "%s takes an id, so %s cannot carry it",
                  val_decoration_name(val_word(v, inst, word)), val_op_name(v, inst));
}

void val_annotations(struct val *v)
{
    struct map group_targets = {0};

    VEC_EACH (inst, &v->annotations)
        check_form(v, inst, &group_targets);
    for (uint32_t i = 0; i < v->decorations.count; i++) {
        const struct val_decoration *decoration = &v->decorations.at[i];

        if (val_opcode(v, decoration->target) != SpvOpDecorationGroup)
            check_target(v, decoration);
        check_company(v, decoration);
    }
}
