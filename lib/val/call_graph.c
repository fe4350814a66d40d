/* call_graph.c: the entry points, and which of them reach each function. */
#include <stdlib.h>

#include "val/phases.h"

static const uint32_t execution_models[] = {
    SpvExecutionModelVertex,
    SpvExecutionModelTessellationControl,
    SpvExecutionModelTessellationEvaluation,
    SpvExecutionModelGeometry,
    SpvExecutionModelFragment,
    SpvExecutionModelGLCompute,
    SpvExecutionModelKernel,
    SpvExecutionModelTaskNV,
    SpvExecutionModelMeshNV,
    SpvExecutionModelRayGenerationKHR,
    SpvExecutionModelIntersectionKHR,
    SpvExecutionModelAnyHitKHR,
    SpvExecutionModelClosestHitKHR,
    SpvExecutionModelMissKHR,
    SpvExecutionModelCallableKHR,
    SpvExecutionModelTaskEXT,
    SpvExecutionModelMeshEXT,
};

static uint32_t model_bit(uint32_t execution_model)
{
    uint32_t bit = 0;

    while (bit < COUNT_OF(execution_models) && execution_models[bit] != execution_model)
        bit++;
    return 1u << bit;
}

const char *val_model_names(struct val *v, uint32_t models)
{
    struct text names = {.arena = v->arena};

    for (uint32_t bit = 0; bit < COUNT_OF(execution_models); bit++)
        if (models >> bit & 1)
            text_printf(&names, "%s%s",
                        !names.chars.count  ? ""
                        : models >> bit > 1 ? ", "
                                            : " or ",
                        grammar_enumerant_name(KIND_ExecutionModel, execution_models[bit]));
    return text_string(&names);
}

static void push_callees(struct val *v, u32vec *stack, uint32_t function)
{
    VEC_EACH (call, &v->functions[function - 1].calls)
        if (val_callee(v, call))
            u32vec_push(v->arena, stack, val_callee(v, call));
}

/* Visits a function once for each model. */
static void spread_model(struct val *v, u32vec *stack, const struct val_entry *entry)
{
    u32vec_push(v->arena, stack, entry->function);
    while (stack->count) {
        uint32_t function = VEC_POP(stack);

        if (!(v->functions[function - 1].models & entry->model))
            push_callees(v, stack, function);
        v->functions[function - 1].models |= entry->model;
    }
}

static void add_entry(struct val *v, u32vec *stack, uint32_t inst)
{
    uint32_t model_word = val_opcode(v, inst) == SpvOpEntryPoint ? 1 : 2;
    struct val_entry entry = {
        .inst = inst,
        .model = model_bit(val_word(v, inst, model_word)),
        .id = val_word(v, inst, model_word + 1),
        .name = index_string(v->ix, inst, model_word + 2),
    };

    entry.function = val_function_of(v, entry.id);
    entry.interface = model_word + 3 + (uint32_t)strlen(entry.name) / 4;
    if (entry.function)
        spread_model(v, stack, &entry);
    VEC_PUSH(v->arena, &v->entries, entry);
}

void val_collect_entries(struct val *v)
{
    const struct index *ix = v->ix;
    u32vec stack = {0};

    for (uint32_t place = 0; place < ix->functions.count; place++)
        VEC_EACH (call, &v->functions[place].calls)
            if (val_callee(v, call))
                v->functions[val_callee(v, call) - 1].called = true;
    for (uint32_t inst = 1; inst < ix->first_code && !v->facts[inst].as_type; inst++)
        if (val_opcode(v, inst) == SpvOpEntryPoint ||
            val_opcode(v, inst) == SpvOpConditionalEntryPointINTEL)
            add_entry(v, &stack, inst);
    VEC_EACH (inst, &v->modes) {
        uint32_t *first = map_put(v->arena, &v->mode_by_function,
                                  map_key(val_word(v, inst, 1), val_word(v, inst, 2)));

        if (!*first)
            *first = inst;
    }
}

bool val_require_models(struct val *v, enum val_rule rule, uint32_t inst, uint32_t models,
                        const char *what)
{
    uint32_t wrong = val_models_at(v, inst) & ~models;

    return !wrong ||
           val_error(v, rule, inst, "%s is only for %s, but is reached from a %s entry point",
                     what ? what : val_op_name(v, inst), val_model_names(v, models),
                     val_model_names(v, wrong));
}

struct ranked_entry {
    uint32_t allowed;
    const struct val_entry *entry;
};

static int strictest_first(const void *a, const void *b)
{
    const struct ranked_entry *left = a, *right = b;

    if (left->allowed != right->allowed)
        return left->allowed < right->allowed ? -1 : 1;
    return left->entry < right->entry ? -1 : 1;
}

const struct val_entry **val_reaching(struct val *v, val_allowance *allowance)
{
    VEC(struct ranked_entry) ranked = {0};
    u32vec stack = {0};

    for (uint32_t e = 0; e < v->entries.count; e++) {
        const struct val_entry *entry = &v->entries.at[e];
        uint32_t allowed = entry->function ? allowance(v, entry) : VAL_NONE;

        if (allowed != VAL_NONE)
            VEC_PUSH(v->arena, &ranked, (struct ranked_entry){allowed, entry});
    }
    if (!ranked.count)
        return NULL;
    qsort(ranked.at, ranked.count, sizeof *ranked.at, strictest_first);

    const struct val_entry **reaching =
        ARENA_ZERO(v->arena, const struct val_entry *, v->ix->functions.count + 1);
    for (uint32_t i = 0; i < ranked.count; i++) {
        u32vec_push(v->arena, &stack, ranked.at[i].entry->function);
        while (stack.count) {
            uint32_t function = VEC_POP(&stack);

            if (reaching[function])
                continue;
            reaching[function] = ranked.at[i].entry;
            push_callees(v, &stack, function);
        }
    }
    return reaching;
}
