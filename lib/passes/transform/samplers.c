/* samplers.c: splits combined image samplers in two, and joins images with their samplers.
 *
 * Skips: in joining, arrays and images that no instruction loads. Vulkan lets those read a combined
 *        descriptor as they are, and so it does a sampler that other images use too.
 * Cost:  three walks of the code at most.
 */
#include "base/number.h"
#include "passes/passes.h"
#include "passes/transform/module.h"

/* Splitting. The tag of a combined value is its image, and the image's place in `samplers` has the
 * other half. */

#define SPLIT_RULE "split-sampler"

enum half { IMAGE, SAMPLER, HALF_COUNT };

struct halver {
    struct ir *ir;
    struct names names;
    struct map samplers;
    u32vec dead;
};

/* A sampled image, an array of them, or a pointer to a descriptor that is either. */
static bool is_combined(const struct ir *ir, uint32_t type)
{
    if (type_is_pointer(ir, type) && type_storage(ir, type) == SpvStorageClassUniformConstant)
        type = type_without_arrays(ir, type_pointee(ir, type));
    return ir_op(ir, type) == SpvOpTypeSampledImage;
}

static uint32_t half_type(struct ir *ir, uint32_t type, enum half half)
{
    u32vec around = {0};

    for (; ir_op(ir, type) != SpvOpTypeSampledImage;
         type = ir_arg(ir, type, type_is_pointer(ir, type)))
        u32vec_push(ir->scratch, &around, type);
    type = half == IMAGE ? ir_arg(ir, type, 0)
                         : ir_intern(ir, ir_new(ir, SpvOpTypeSampler, 0, 0, NULL));
    while (around.count) {
        uint32_t outer = ir_copy(ir, VEC_POP(&around));

        ir_at(ir, outer)->decor = 0; /* a stride means nothing for a descriptor */
        ir_set_arg(ir, outer, type_is_pointer(ir, outer), type);
        type = ir_intern(ir, outer);
    }
    return type;
}

static uint32_t half_of(const struct halver *h, uint32_t value, enum half half)
{
    struct ir *ir = h->ir;

    if (ir_op(ir, value) == SpvOpSampledImage)
        return ir_arg(ir, value, half);
    if (!ir_tag(ir, value))
        ir_refuse(ir, SPLIT_RULE,
                  "a combined image sampler from %s cannot be split; legalise first",
                  ir_grammar(ir_op(ir, value))->name);
    return half == IMAGE ? ir_tag(ir, value) : map_get(&h->samplers, value);
}

static void set_halves(struct halver *h, uint32_t value, const uint32_t halves[HALF_COUNT])
{
    struct ir *ir = h->ir;

    ir_set_tag(ir, value, halves[IMAGE]);
    *map_put(ir->scratch, &h->samplers, value) = halves[SAMPLER];
    names_derive(ir, &h->names, value, halves[IMAGE], "_image");
    names_derive(ir, &h->names, value, halves[SAMPLER], "_sampler");
    u32vec_push(ir->scratch, &h->dead, value);
}

static void copy_halves(struct ir *ir, uint32_t value, uint32_t halves[HALF_COUNT])
{
    for (enum half half = IMAGE; half < HALF_COUNT; half++) {
        uint32_t type = half_type(ir, ir_type(ir, value), half);

        halves[half] = ir_copy(ir, value);
        ir_at(ir, halves[half])->type = type;
        ir_at(ir, halves[half])->block = ir_at(ir, value)->block;
    }
}

static void split_parameters(struct halver *h, struct ir_function *function)
{
    struct ir *ir = h->ir;
    u32vec params = {0}, types = {0};

    VEC_EACH (param, &function->params) {
        uint32_t type = ir_type(ir, param), halves[HALF_COUNT];

        if (!is_combined(ir, type)) {
            u32vec_push(ir->arena, &params, param);
            continue;
        }
        if (!function->blocks.count || decor_has(ir, function->value, DECOR_LINKAGE))
            ir_refuse(ir, SPLIT_RULE, "a function that is linked takes a combined image sampler");
        copy_halves(ir, param, halves);
        set_halves(h, param, halves);
        u32vec_append(ir->arena, &params, halves, HALF_COUNT);
        ir->code_size++;
        if (!type_is_pointer(ir, type))
            ir_replace(ir, param,
                       ir_build(ir, ir_first_code(ir, function->blocks.at[0]), SpvOpSampledImage,
                                type, HALF_COUNT, halves));
    }
    if (params.count == function->params.count)
        return;
    function->params = params;
    u32vec_push(ir->scratch, &types, ir_type(ir, function->value));
    VEC_EACH (param, &params)
        u32vec_push(ir->scratch, &types, ir_type(ir, param));
    ir_set_arg(ir, function->value, 1,
               ir_intern(ir, ir_new(ir, SpvOpTypeFunction, 0, types.count, types.at)));
}

static void split_arguments(struct halver *h, uint32_t call)
{
    struct ir *ir = h->ir;
    u32vec args = {0};

    for (uint32_t i = 0; i < ir_count(ir, call); i++) {
        uint32_t argument = ir_arg(ir, call, i);
        bool splits = i && is_combined(ir, ir_type(ir, argument));

        u32vec_push(ir->scratch, &args, splits ? half_of(h, argument, IMAGE) : argument);
        if (splits)
            u32vec_push(ir->scratch, &args, half_of(h, argument, SAMPLER));
    }
    ir_rewrite(ir, call, SpvOpFunctionCall, args.count, args.at);
}

static void split_user(struct halver *h, uint32_t inst, uint32_t pointer)
{
    struct ir *ir = h->ir;
    uint32_t op = ir_op(ir, inst), halves[HALF_COUNT];

    if ((op != SpvOpLoad && op != SpvOpCopyObject && !ir_is_chain(ir, inst)) ||
        !is_combined(ir, ir_type(ir, inst)))
        refuse_use(ir, SPLIT_RULE, pointer, inst);
    copy_halves(ir, inst, halves);
    for (enum half half = IMAGE; half < HALF_COUNT; half++) {
        ir_set_arg(ir, halves[half], 0, half_of(h, pointer, half));
        ir_insert(ir, halves[half], inst);
    }
    if (op == SpvOpLoad)
        ir_rewrite(ir, inst, SpvOpSampledImage, HALF_COUNT, halves);
    else
        set_halves(h, inst, halves);
}

bool pass_split_samplers(struct ir *ir, const struct pass_call *call)
{
    struct halver h = {.ir = ir, .names = names_find(ir)};
    struct heirs heirs = {0};

    (void)call;
    module_order_blocks(ir);
    ir_clear_tags(ir);
    IR_EACH_GLOBAL (ir, global) {
        uint32_t halves[HALF_COUNT];

        if (ir_op(ir, global) != SpvOpVariable || !is_combined(ir, ir_type(ir, global)))
            continue;
        for (enum half half = IMAGE; half < HALF_COUNT; half++)
            halves[half] =
                heirs_add(ir, &heirs, global, half_type(ir, pointee_of(ir, global), half));
        set_halves(&h, global, halves);
    }
    for (uint32_t i = 0; i < ir->functions.count; i++)
        split_parameters(&h, ir->functions.at[i]);
    if (!h.dead.count)
        return false;
    EACH_CODE (ir, inst) {
        if (ir_op(ir, inst) == SpvOpFunctionCall)
            split_arguments(&h, inst);
        else if (first_tagged_operand(ir, inst))
            split_user(&h, inst, first_tagged_operand(ir, inst));
    }
    VEC_EACH (value, &h.dead)
        ir_remove(ir, value);
    heirs_enter(ir, &heirs);
    return true;
}

/* Joining. The tag of an image or sampler variable, and of a load of the sampler, is the image
 * variable of its binding. */

#define JOIN_RULE "sampled-image"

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
        ir_refuse(ir, JOIN_RULE, "%s cannot have a sampler", names_describe(ir, image));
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
            ir_refuse(ir, JOIN_RULE, "%s shares its binding with another image",
                      names_describe(ir, global));
        *image = global;
        ir_set_tag(ir, global, global);
    }
    VEC_EACH (sampler, &samplers) {
        ir_set_tag(ir, sampler, map_get(&images, binding_of(ir, sampler)));
        if (!ir_tag(ir, sampler))
            ir_refuse(ir, JOIN_RULE, "%s is a sampler, and no image has its binding",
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
            refuse_use(ir, JOIN_RULE, variable, inst);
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
