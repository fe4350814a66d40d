/* join_samplers.c: makes the image at a binding, and its sampler there, a combined image sampler.
 *
 * The tag of an image or sampler variable, and of a load of the sampler, is the image variable of
 * its binding.
 *
 * Skips: arrays, and images that no instruction loads. Vulkan lets those read a combined descriptor
 *        as they are, and so it does a sampler that other images use too.
 * Cost:  three walks of the code at most.
 */
#include "base/number.h"
#include "passes/passes.h"
#include "passes/transform/module.h"

#define RULE "sampled-image"

static bool read_bindings(struct arena *arena, const char *text, struct map *bindings)
{
    for (text += strspn(text, " \t"); *text; text += strspn(text, " \t")) {
        uint32_t set, binding;

        if (!number_read_pair(&text, &set, &binding))
            return false;
        *map_put(arena, bindings, map_key(set, binding)) = true;
    }
    return bindings->count;
}

const char *check_bindings(struct arena *arena, const char *value)
{
    return read_bindings(arena, value, &(struct map){0})
               ? NULL
               : "it takes pairs of SET:BINDING, with blanks between them";
}

static uint64_t binding_of(const struct ir *ir, uint32_t variable)
{
    return map_key(decor_number(ir, variable, SpvDecorationDescriptorSet, 0),
                   decor_number(ir, variable, SpvDecorationBinding, 0));
}

static void combine(struct ir *ir, uint32_t image)
{
    uint32_t type = pointee_of(ir, image);

    if (ir_literal(ir, type, 5) == 2 ||
        (ir_literal(ir, type, 1) == SpvDimBuffer && ir->version >= SPIRV_VERSION(6)))
        ir_refuse(ir, RULE, "%s cannot have a sampler", names_describe(ir, image));
    variable_retype(ir, image, ir_intern(ir, ir_new(ir, SpvOpTypeSampledImage, 0, IR_ARGS(type))));
}

static bool holds(const struct ir *ir, uint32_t variable, uint32_t op)
{
    return ir_op(ir, pointee_of(ir, variable)) == op;
}

/* Returns whether there is any image at the bindings. */
static bool find_pairs(struct ir *ir, const char *value)
{
    struct map wanted = {0}, images = {0};
    u32vec samplers = {0};

    read_bindings(ir->scratch, value, &wanted);
    IR_EACH_GLOBAL (ir, global) {
        if (!is_descriptor(ir, global) || !map_get(&wanted, binding_of(ir, global)))
            continue;
        if (holds(ir, global, SpvOpTypeSampler))
            u32vec_push(ir->scratch, &samplers, global);
        if (!holds(ir, global, SpvOpTypeImage))
            continue;
        uint32_t *image = map_put(ir->scratch, &images, binding_of(ir, global));
        if (*image)
            ir_refuse(ir, RULE, "%s shares its binding with another image",
                      names_describe(ir, global));
        *image = global;
        ir_set_tag(ir, global, global);
    }
    VEC_EACH (sampler, &samplers) {
        ir_set_tag(ir, sampler, map_get(&images, binding_of(ir, sampler)));
        if (!ir_tag(ir, sampler))
            ir_refuse(ir, RULE, "%s is a sampler, and no image has its binding",
                      names_describe(ir, sampler));
    }
    return images.count;
}

static bool combine_loaded_images(struct ir *ir)
{
    bool changed = false;

    EACH_CODE (ir, inst) {
        uint32_t variable = ir_op(ir, inst) == SpvOpLoad ? ir_arg(ir, inst, 0) : 0;

        if (ir_tag(ir, variable) && holds(ir, variable, SpvOpTypeImage)) {
            combine(ir, variable);
            changed = true;
        }
    }
    return changed;
}

/* The load of `variable` that an image was taken from, or 0. */
static uint32_t combined_load(const struct ir *ir, uint32_t image, uint32_t variable)
{
    uint32_t load = ir_op(ir, image) == SpvOpImage ? ir_arg(ir, image, 0) : 0;

    return ir_op(ir, load) == SpvOpLoad && ir_arg(ir, load, 0) == variable ? load : 0;
}

static void join_user(struct ir *ir, uint32_t inst, uint32_t operand, u32vec *loads)
{
    uint32_t variable = ir_tag(ir, operand), op = ir_op(ir, inst);

    if (!holds(ir, variable, SpvOpTypeSampledImage))
        return;
    if (operand == variable) {
        if (op != SpvOpLoad)
            refuse_use(ir, RULE, variable, inst);
        uint32_t load = ir_build(ir, inst, SpvOpLoad, pointee_of(ir, variable), IR_ARGS(variable));

        ir_at(ir, load)->decor = ir_at(ir, inst)->decor;
        ir_rewrite(ir, inst, SpvOpImage, IR_ARGS(load));
        u32vec_push(ir->scratch, loads, inst);
    } else if (op == SpvOpLoad) {
        ir_set_tag(ir, inst, variable);
        u32vec_push(ir->scratch, loads, inst);
    } else if (op == SpvOpSampledImage && combined_load(ir, ir_arg(ir, inst, 0), variable)) {
        ir_replace(ir, inst, combined_load(ir, ir_arg(ir, inst, 0), variable));
    }
}

static void remove_unused(struct ir *ir, const u32vec *values)
{
    ir_clear_tags(ir);
    EACH_CODE (ir, inst)
        for (uint32_t i = 0; i < ir_count(ir, inst); i++)
            ir_set_tag(ir, ir_value_or_none(ir_arg(ir, inst, i)), true);
    VEC_EACH (value, values)
        if (!ir_tag(ir, value))
            ir_remove(ir, value);
}

bool pass_join_samplers(struct ir *ir, const struct pass_call *call)
{
    u32vec loads = {0};

    module_order_blocks(ir);
    ir_clear_tags(ir);
    if (!find_pairs(ir, call->value) || !combine_loaded_images(ir))
        return false;
    EACH_CODE (ir, inst)
        for (uint32_t i = 0; ir_op(ir, inst) != IR_DEAD && i < ir_count(ir, inst); i++)
            if (ir_tag(ir, ir_value_or_none(ir_arg(ir, inst, i))))
                join_user(ir, inst, ir_arg(ir, inst, i), &loads);
    remove_unused(ir, &loads);
    return true;
}
