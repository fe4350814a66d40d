/* stages.c: instructions that only some execution models, or some execution modes, can run. */
#include "val/operations.h"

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

static void check_derivative_group(struct val *v, uint32_t inst, const struct val_entry *entry)
{
    if (entry->model & GROUPED_MODELS &&
        !val_entry_mode(v, entry, SpvExecutionModeDerivativeGroupQuadsNV) &&
        !val_entry_mode(v, entry, SpvExecutionModeDerivativeGroupLinearNV))
        val_error(v, VAL_DERIVATIVE_GROUP, inst,
                  "%s takes derivatives, so the entry point %s needs the mode "
                  "DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR",
                  val_op_name(v, inst), val_name(v, entry->id));
}

void val_need_derivatives(struct val *v, uint32_t inst)
{
    val_check_in_quads(v, inst);
    if (val_models_at(v, inst) & GROUPED_MODELS)
        val_defer(v, inst, check_derivative_group, 0);
}

static void check_interlock_mode(struct val *v, uint32_t inst, const struct val_entry *entry)
{
    for (uint32_t mode = SpvExecutionModePixelInterlockOrderedEXT;
         mode <= SpvExecutionModeShadingRateInterlockUnorderedEXT; mode++)
        if (val_entry_mode(v, entry, mode))
            return;
    val_error(v, VAL_INTERLOCK_MODE, inst, "%s needs an interlock mode on the entry point %s",
              val_op_name(v, inst), val_name(v, entry->id));
}

void val_check_interlock(struct val *v, uint32_t inst)
{
    val_defer(v, inst, check_interlock_mode, 0);
}

static void check_output_count(struct val *v, uint32_t inst, const struct val_entry *entry,
                               uint32_t word, uint32_t mode)
{
    uint32_t limit = val_entry_mode(v, entry, mode), count = val_known_operand(v, inst, word);

    if (limit && count != VAL_NONE && count > val_word(v, limit, 3))
        val_operand_error(v, VAL_MESH_OUTPUT_COUNT, inst, word, "is %u, but %s has %s %u", count,
                          val_name(v, entry->id), grammar_enumerant_name(KIND_ExecutionMode, mode),
                          val_word(v, limit, 3));
}

static void check_output_counts(struct val *v, uint32_t inst, const struct val_entry *entry)
{
    check_output_count(v, inst, entry, 1, SpvExecutionModeOutputVertices);
    check_output_count(v, inst, entry, 2, SpvExecutionModeOutputPrimitivesEXT);
}

void val_check_mesh_outputs(struct val *v, uint32_t inst)
{
    val_defer(v, inst, check_output_counts, inst);
}
