/* stages.c: instructions that only some execution models, or some execution modes, can run.
 *
 * Those that depend on a mode are noted, and are held to the strictest entry point that reaches
 * them once the code has been checked.
 */
#include "val/operations.h"
#include "val/phases.h"

enum { GROUPED_MODELS = MODEL_COMPUTE | MODEL_MESH_EXT | MODEL_TASK_EXT };

#define ONLY_IN(name, models)                                           \
    void val_check_in_##name(struct val *v, uint32_t inst)              \
    {                                                                   \
        val_require_models(v, VAL_EXECUTION_MODEL, inst, models, NULL); \
    }

ONLY_IN(fragment, MODEL_FRAGMENT)
ONLY_IN(quads, MODEL_FRAGMENT | GROUPED_MODELS)
ONLY_IN(geometry, MODEL_GEOMETRY)
ONLY_IN(task, MODEL_TASK_EXT)
ONLY_IN(mesh, MODEL_MESH_EXT)
ONLY_IN(ray_generation, MODEL_RAY_GENERATION)
ONLY_IN(intersection, MODEL_INTERSECTION)
ONLY_IN(any_hit, MODEL_ANY_HIT)
ONLY_IN(tracer, MODEL_RAY_GENERATION | MODEL_CLOSEST_HIT | MODEL_MISS)
ONLY_IN(caller, MODEL_RAY_GENERATION | MODEL_CLOSEST_HIT | MODEL_MISS | MODEL_CALLABLE)

/* Of the instructions that need the same mode, the first in each function will do. */
static void note_first(struct val *v, u32vec *list, uint32_t inst)
{
    if (!list->count || v->facts[VEC_LAST(list)].function != v->facts[inst].function)
        u32vec_push(v->arena, list, inst);
}

void val_need_derivatives(struct val *v, uint32_t inst)
{
    val_check_in_quads(v, inst);
    if (val_models_at(v, inst) & GROUPED_MODELS)
        note_first(v, &v->derivatives, inst);
}

void val_check_interlock(struct val *v, uint32_t inst)
{
    note_first(v, &v->interlocks, inst);
}

void val_check_mesh_outputs(struct val *v, uint32_t inst)
{
    u32vec_push(v->arena, &v->mesh_outputs, inst);
}

static uint32_t allowed_derivatives(const struct val *v, const struct val_entry *entry)
{
    return entry->model & GROUPED_MODELS &&
                   !val_entry_mode(v, entry, SpvExecutionModeDerivativeGroupQuadsNV) &&
                   !val_entry_mode(v, entry, SpvExecutionModeDerivativeGroupLinearNV)
               ? 0
               : VAL_NONE;
}

static void check_derivative(struct val *v, uint32_t inst, const struct val_entry *entry)
{
    val_error(v, VAL_DERIVATIVE_GROUP, inst,
              "%s takes derivatives, so the entry point %s needs the mode "
              "DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR",
              val_op_name(v, inst), val_name(v, entry->id));
}

static uint32_t allowed_interlocks(const struct val *v, const struct val_entry *entry)
{
    for (uint32_t mode = SpvExecutionModePixelInterlockOrderedEXT;
         mode <= SpvExecutionModeShadingRateInterlockUnorderedEXT; mode++)
        if (val_entry_mode(v, entry, mode))
            return VAL_NONE;
    return 0;
}

static void check_interlock(struct val *v, uint32_t inst, const struct val_entry *entry)
{
    val_error(v, VAL_INTERLOCK_MODE, inst, "%s needs an interlock mode on the entry point %s",
              val_op_name(v, inst), val_name(v, entry->id));
}

static uint32_t output_limit(const struct val *v, const struct val_entry *entry, uint32_t mode)
{
    uint32_t inst = val_entry_mode(v, entry, mode);

    return inst ? val_word(v, inst, 3) : VAL_NONE;
}

static void check_output_count(struct val *v, uint32_t inst, const struct val_entry *entry,
                               uint32_t word, uint32_t mode)
{
    uint32_t limit = output_limit(v, entry, mode), count = val_known_operand(v, inst, word);

    if (count != VAL_NONE && count > limit)
        val_operand_error(v, VAL_MESH_OUTPUT_COUNT, inst, word, "is %u, but %s has %s %u", count,
                          val_name(v, entry->id), grammar_enumerant_name(KIND_ExecutionMode, mode),
                          limit);
}

static uint32_t allowed_vertices(const struct val *v, const struct val_entry *entry)
{
    return output_limit(v, entry, SpvExecutionModeOutputVertices);
}

static void check_vertices(struct val *v, uint32_t inst, const struct val_entry *entry)
{
    check_output_count(v, inst, entry, 1, SpvExecutionModeOutputVertices);
}

static uint32_t allowed_primitives(const struct val *v, const struct val_entry *entry)
{
    return output_limit(v, entry, SpvExecutionModeOutputPrimitivesEXT);
}

static void check_primitives(struct val *v, uint32_t inst, const struct val_entry *entry)
{
    check_output_count(v, inst, entry, 2, SpvExecutionModeOutputPrimitivesEXT);
}

static void check_list(struct val *v, const u32vec *list, val_allowance *allowance,
                       void (*check)(struct val *v, uint32_t inst, const struct val_entry *entry))
{
    const struct val_entry **strictest = list->count ? val_reaching(v, allowance) : NULL;

    if (!strictest)
        return;
    VEC_EACH (inst, list)
        if (strictest[v->facts[inst].function])
            check(v, inst, strictest[v->facts[inst].function]);
}

void val_stage_modes(struct val *v)
{
    check_list(v, &v->derivatives, allowed_derivatives, check_derivative);
    check_list(v, &v->interlocks, allowed_interlocks, check_interlock);
    check_list(v, &v->mesh_outputs, allowed_vertices, check_vertices);
    check_list(v, &v->mesh_outputs, allowed_primitives, check_primitives);
}
