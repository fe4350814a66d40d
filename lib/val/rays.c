/* rays.c: the variables that ray tracing, ray query, hit object and mesh instructions pass. */
#include "val/operations.h"

static const uint32_t payloads[] = {SpvStorageClassRayPayloadKHR,
                                    SpvStorageClassIncomingRayPayloadKHR, VAL_NONE};

static bool check_variable(struct val *v, uint32_t inst, uint32_t word, const uint32_t *storages)
{
    uint32_t id = val_word(v, inst, word);

    if (val_def_opcode(v, id) != SpvOpVariable)
        return val_operand_error(v, VAL_OPERAND_VARIABLE, inst, word,
                                 "must be an OpVariable, but %s is not", val_name(v, id));
    return val_expect_storages(v, VAL_POINTER_STORAGE, inst, word, storages);
}

static void check_last_variable(struct val *v, uint32_t inst, const uint32_t *storages)
{
    check_variable(v, inst, val_word_count(v, inst) - 1, storages);
}

void val_check_payload(struct val *v, uint32_t inst)
{
    check_last_variable(v, inst, payloads);
}

void val_check_own_payload(struct val *v, uint32_t inst)
{
    check_last_variable(v, inst, (const uint32_t[]){SpvStorageClassRayPayloadKHR, VAL_NONE});
}

void val_check_callable_data(struct val *v, uint32_t inst)
{
    check_last_variable(v, inst,
                        (const uint32_t[]){SpvStorageClassCallableDataKHR,
                                           SpvStorageClassIncomingCallableDataKHR, VAL_NONE});
}

void val_check_attributes_nv(struct val *v, uint32_t inst)
{
    check_last_variable(v, inst, (const uint32_t[]){SpvStorageClassHitObjectAttributeNV, VAL_NONE});
}

void val_check_attributes_ext(struct val *v, uint32_t inst)
{
    check_last_variable(v, inst,
                        (const uint32_t[]){SpvStorageClassHitObjectAttributeEXT, VAL_NONE});
}

void val_check_task_payload(struct val *v, uint32_t inst)
{
    if (val_word_count(v, inst) > 4)
        check_last_variable(v, inst,
                            (const uint32_t[]){SpvStorageClassTaskPayloadWorkgroupEXT, VAL_NONE});
}

static uint32_t first_operand(const struct val *v, uint32_t inst)
{
    return v->ix->insts[inst].type ? 3 : 1;
}

/* The first operand points to a ray query or a hit object, whose type `opcode` declares. */
static bool check_object(struct val *v, uint32_t inst, uint32_t opcode)
{
    const struct val_type *pointer = val_operand_type(v, inst, first_operand(v, inst));

    return (pointer->is & TYPE_POINTER && val_element(v, pointer)->opcode == opcode) ||
           val_operand_error(v, VAL_OPERAND_TYPE, inst, first_operand(v, inst),
                             "must point to an %s", grammar_op(opcode)->name);
}

void val_check_ray_query(struct val *v, uint32_t inst)
{
    uint32_t id = val_word(v, inst, first_operand(v, inst));
    uint32_t source = val_def_opcode(v, id);

    if (check_object(v, inst, SpvOpTypeRayQueryKHR) && source != SpvOpVariable &&
        source != SpvOpFunctionParameter && source != SpvOpAccessChain)
        val_operand_error(v, VAL_OPERAND_VARIABLE, inst, first_operand(v, inst),
                          "must be a variable, a parameter or an access chain, but %s is not",
                          val_name(v, id));
}

void val_check_ray_flags(struct val *v, uint32_t inst)
{
    uint32_t flags = val_known_operand(v, inst, val_opcode(v, inst) == SpvOpTraceRayKHR ? 2 : 3);

    if (flags != VAL_NONE && flags & SpvRayFlagsForceOpacityMicromap2StateEXTMask &&
        !val_has(v, SpvCapabilityRayTracingOpacityMicromapEXT))
        val_error(v, VAL_NEEDS_CAPABILITY, inst,
                  "the ray flag ForceOpacityMicromap2StateEXT needs the capability "
                  "RayTracingOpacityMicromapEXT");
}

void val_check_hit_object_nv(struct val *v, uint32_t inst)
{
    if (check_object(v, inst, SpvOpTypeHitObjectNV))
        val_check_in_tracer(v, inst);
}

void val_check_hit_object_ext(struct val *v, uint32_t inst)
{
    if (check_object(v, inst, SpvOpTypeHitObjectEXT))
        val_check_in_tracer(v, inst);
}

/* For the instructions that end in an optional Hint and Bits, after a payload or a hit object. */
void val_check_reorder(struct val *v, uint32_t inst)
{
    uint32_t hint = 1;

    for (const struct grammar_operand *operand =
             &grammar_operands[grammar_op(val_opcode(v, inst))->operands];
         operand->quantifier == ONE; operand++)
        hint++;
    if (val_word_count(v, inst) == hint + 1)
        val_error(v, VAL_REORDER_HINT, inst, "%s takes Hint and Bits together or not at all",
                  val_op_name(v, inst));
    else if (hint == 2 || check_variable(v, inst, hint - 1, payloads))
        val_check_in_ray_generation(v, inst);
}

static void expect_array(struct val *v, uint32_t inst, uint32_t length, uint32_t components)
{
    const struct val_type *type = val_result_type(v, inst);

    if (!val_type_is(type, TYPE_ARRAY, 0, length) ||
        !val_type_is(val_element(v, type), TYPE_FLOATS, 32, components))
        val_operand_error(v, VAL_RESULT_TYPE, inst, 1,
                          "is %s, but must be an array of %u elements, each of %u 32-bit floats",
                          val_name(v, type->id), length, components);
}

void val_check_three_positions(struct val *v, uint32_t inst)
{
    expect_array(v, inst, 3, 3);
}

void val_check_two_positions(struct val *v, uint32_t inst)
{
    expect_array(v, inst, 2, 3);
}

void val_check_two_radii(struct val *v, uint32_t inst)
{
    expect_array(v, inst, 2, 1);
}

void val_check_transform(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);

    if (val_element(v, type)->count != 3)
        val_operand_error(v, VAL_RESULT_TYPE, inst, 1, "is %s, but must have 3 rows",
                          val_name(v, type->id));
}

void val_check_acceleration_address(struct val *v, uint32_t inst)
{
    bool scalar = val_operand_type(v, inst, 3)->is & TYPE_INT;

    val_expect(v, inst, 3, TYPE_INTS, scalar ? 64 : 32, scalar ? 1 : 2);
}
