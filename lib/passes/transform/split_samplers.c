/* split_samplers.c: replaces each combined image sampler with an image and a sampler.
 *
 * The tag of a combined value is its image, and `samplers` has the other half.
 *
 * Refuses: a combined value that passes through anything but access chains, copies and calls.
 * Cost:    one walk of the code.
 */
#include "passes/passes.h"
#include "passes/transform/module.h"

#define RULE "split-sampler"

enum half { IMAGE, SAMPLER, HALF_COUNT };

struct halver {
    struct ir *ir;
    struct names names;
    struct map samplers; /* by combined value */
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
        ir_refuse(ir, RULE, "a combined image sampler from %s cannot be split; legalise first",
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
            ir_refuse(ir, RULE, "a function that is linked takes a combined image sampler");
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
        refuse_use(ir, RULE, pointer, inst);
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
        if (ir_op(ir, value) != IR_DEAD)
            ir_remove(ir, value);
    heirs_enter(ir, RULE, &heirs);
    return true;
}
