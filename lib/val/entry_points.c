/* entry_points.c: each entry point's function, name and list of interface variables. */
#include "val/interface.h"

/* An entry point lists at most one variable of these storage classes. */
static const struct {
    uint32_t storage;
    bool vulkan_only;
    const char *vuid;
} single_storage[] = {
    {SpvStorageClassPushConstant, true, "StandaloneSpirv-OpVariable-06673"},
    {SpvStorageClassIncomingRayPayloadKHR, true, "StandaloneSpirv-IncomingRayPayloadKHR-04700"},
    {SpvStorageClassHitAttributeKHR, true, "StandaloneSpirv-HitAttributeKHR-04702"},
    {SpvStorageClassIncomingCallableDataKHR, true, "StandaloneSpirv-IncomingCallableDataKHR-04706"},
    {SpvStorageClassTaskPayloadWorkgroupEXT, false, ""},
};

/* What the list of one entry point has shown so far. Variables are instruction numbers. */
struct listing {
    const struct val_entry *entry;
    uint32_t *listed_by, *reached_by; /* by instruction number: the last OpEntryPoint that did */
    u32vec inputs_and_outputs, pending;
    uint32_t singles[COUNT_OF(single_storage)];
    uint32_t built_in_blocks[2]; /* an input and an output */
    uint32_t shared_block, shared_other, shared_unaliased, shared_block_count;
};

static void check_function(struct val *v, const struct val_entry *entry)
{
    uint32_t def = val_def(v, entry->id);
    const struct val_type *signature = val_type(v, val_word(v, def, 4));

    if (!(val_result_type(v, def)->is & TYPE_VOID) ||
        (signature->count && entry->model != MODEL_KERNEL))
        val_error(v, VAL_ENTRY_SIGNATURE, entry->inst, "the entry point %s must %s",
                  val_name(v, entry->id),
                  val_result_type(v, def)->is & TYPE_VOID ? "have no parameters" : "return void");
    if (v->functions[entry->function - 1].called)
        val_error(v, VAL_ENTRY_CALLED, entry->inst, "%s is an entry point, so it cannot be called",
                  val_name(v, entry->id));
    else if (v->vulkan && entry->recursive)
        val_error(v, VAL_ENTRY_RECURSION, entry->inst, "the calls under %s are recursive",
                  val_name(v, entry->id));
    if (val_decorated(v, def, SpvDecorationLinkageAttributes))
        val_error(v, VAL_ENTRY_LINKAGE, entry->inst,
                  "%s is an entry point, so it cannot have LinkageAttributes",
                  val_name(v, entry->id));
}

static void check_name(struct val *v, const struct val_entry *entry, struct map *names)
{
    const char *name = entry->name;
    uint64_t hash = entry->model;

    if (val_opcode(v, entry->inst) != SpvOpEntryPoint)
        return;
    for (const char *c = name; *c; c++)
        hash = hash_mix(hash, (unsigned char)*c);
    for (;; hash++) {
        uint32_t *first = map_put(v->arena, names, hash);

        if (!*first) {
            *first = entry->inst;
            return;
        }
        if (val_word(v, *first, 1) == val_word(v, entry->inst, 1) &&
            strcmp(index_string(v->ix, *first, 3), name) == 0)
            break;
    }
    val_error(v, VAL_ENTRY_NAME, entry->inst, "there are two %s entry points named \"%s\"",
              val_model_names(v, entry->model), name);
}

static void check_interpolation(struct val *v, uint32_t inst, uint32_t model, bool input)
{
    const struct val_type *type = val_variable_type(v, inst);
    bool flat = false;

    for (const struct val_decoration *at = v->facts[inst].decorations; at; at = at->next) {
        bool interpolates = at->kind == SpvDecorationFlat || at->kind == SpvDecorationSample ||
                            at->kind == SpvDecorationNoPerspective ||
                            at->kind == SpvDecorationCentroid;

        flat |= at->kind == SpvDecorationFlat;
        if (interpolates && model == (input ? MODEL_VERTEX : MODEL_FRAGMENT))
            val_error_vuid(v, VAL_INTERPOLATION,
                           input ? "StandaloneSpirv-Flat-06202" : "StandaloneSpirv-Flat-06201",
                           at->inst, "the %s %s cannot be %s",
                           input ? "vertex input" : "fragment output", val_inst_name(v, inst),
                           val_decoration_name(at->kind));
        else if (at->kind == SpvDecorationPerVertexKHR && model != MODEL_FRAGMENT)
            val_error_vuid(v, VAL_INTERPOLATION, "StandaloneSpirv-PerVertexKHR-06777", at->inst,
                           "PerVertexKHR is only for Fragment, not %s", val_model_names(v, model));
    }
    if (model == MODEL_FRAGMENT && input && !flat &&
        (type->is & TYPE_INTS || val_type_is(type, TYPE_FLOAT, 64, 0)))
        val_error_vuid(v, VAL_INTERPOLATION, "StandaloneSpirv-Flat-04744", inst,
                       "the fragment input %s cannot be interpolated, so it must be Flat",
                       val_inst_name(v, inst));
}

static void check_mesh_interface(struct val *v, uint32_t inst, uint32_t model, uint32_t storage)
{
    bool output = storage == SpvStorageClassOutput;

    if ((model == MODEL_MESH_EXT ? !output
                                 : model == MODEL_FRAGMENT && storage != SpvStorageClassInput) &&
        val_decorated(v, inst, SpvDecorationPerPrimitiveEXT))
        val_error(v, VAL_MESH_INTERFACE, inst,
                  "PerPrimitiveEXT is for mesh outputs and fragment inputs, and %s is neither",
                  val_inst_name(v, inst));
    if (model == MODEL_MESH_EXT && output && !(val_variable_type(v, inst)->is & TYPE_ARRAY) &&
        !val_decorated(v, inst, SpvDecorationBuiltIn))
        val_error(v, VAL_MESH_INTERFACE, inst, "the mesh output %s must be an array",
                  val_inst_name(v, inst));
}

static void check_input_or_output(struct val *v, struct listing *list, uint32_t inst, bool input)
{
    const struct val_type *type = val_variable_type(v, inst);
    uint32_t marks = val_marks(v, type), model = list->entry->model;
    uint32_t *block = &list->built_in_blocks[!input];

    u32vec_push(v->arena, &list->inputs_and_outputs, inst);
    if (marks & MARK_MEMBER_BUILT_IN) {
        if (*block)
            val_error(v, VAL_BUILT_IN_STRUCT, list->entry->inst,
                      "both %s and %s are blocks of built-in %s", val_inst_name(v, *block),
                      val_inst_name(v, inst), input ? "inputs" : "outputs");
        *block = inst;
    }
    if (marks & MARK_MEMBER_OFFSET && !val_has(v, SpvCapabilityMeshShadingNV) &&
        (input || !val_has(v, SpvCapabilityTransformFeedback)))
        val_error_vuid(v, VAL_INTERFACE_OFFSET,
                       input ? "StandaloneSpirv-Offset-12509" : "StandaloneSpirv-Offset-04716",
                       inst, "the members of %s have an Offset, which is %s",
                       val_inst_name(v, inst),
                       input ? "not for inputs" : "only for transform feedback");

    if (!v->vulkan)
        return;
    check_interpolation(v, inst, model, input);
    if (type->traits & HAS_PHYSICAL_STORAGE_POINTER)
        val_error_vuid(v, VAL_INTERFACE_TYPE, "StandaloneSpirv-Input-09557", inst,
                       "an input or output cannot hold a PhysicalStorageBuffer pointer");
}

static void note_shared(struct val *v, struct listing *list, uint32_t inst)
{
    if (!(val_marks(v, val_variable_type(v, inst)) & MARK_BLOCK)) {
        list->shared_other = inst;
        return;
    }
    list->shared_block = inst;
    list->shared_block_count++;
    if (!val_decorated(v, inst, SpvDecorationAliased))
        list->shared_unaliased = inst;
}

static void check_shared_blocks(struct val *v, const struct listing *list)
{
    if (!val_has(v, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR))
        val_error(v, VAL_WORKGROUP_BLOCK, list->shared_block,
                  "a Block in Workgroup needs the capability WorkgroupMemoryExplicitLayoutKHR");
    else if (list->shared_other)
        val_error(v, VAL_WORKGROUP_BLOCK, list->shared_other,
                  "the Workgroup variable %s is a Block, so %s must be one too",
                  val_inst_name(v, list->shared_block), val_inst_name(v, list->shared_other));
    else if (list->shared_block_count > 1 && list->shared_unaliased)
        val_error(v, VAL_WORKGROUP_BLOCK, list->shared_unaliased,
                  "the blocks in Workgroup overlap, so %s must be Aliased",
                  val_inst_name(v, list->shared_unaliased));
}

static void check_listed(struct val *v, struct listing *list, uint32_t inst)
{
    uint32_t storage = val_storage_of(v, inst), entry = list->entry->inst;
    const struct val_type *type = val_variable_type(v, inst);

    if ((val_marks(v, type) & (MARK_MEMBER_BUILT_IN | MARK_BLOCK)) == MARK_MEMBER_BUILT_IN)
        val_error(v, VAL_BUILT_IN_STRUCT, inst, "%s has built-in members, so it must be a Block",
                  val_name(v, type->id));
    if (val_has(v, SpvCapabilityMeshShadingEXT))
        check_mesh_interface(v, inst, list->entry->model, storage);
    if (val_is_input_or_output(storage)) {
        check_input_or_output(v, list, inst, storage == SpvStorageClassInput);
        return;
    }
    if (v->minor < 4)
        val_error(v, VAL_INTERFACE_LIST, entry,
                  "before SPIR-V 1.4 only inputs and outputs are listed, but %s is in %s",
                  val_inst_name(v, inst), val_storage_name(storage));
    if (storage == SpvStorageClassWorkgroup)
        note_shared(v, list, inst);
    for (size_t i = 0; i < COUNT_OF(single_storage); i++) {
        if (single_storage[i].storage != storage || (single_storage[i].vulkan_only && !v->vulkan) ||
            val_has_banks(v, storage))
            continue;
        if (list->singles[i])
            val_error_vuid(v, VAL_INTERFACE_SINGLE, single_storage[i].vuid, entry,
                           "an entry point has one variable in %s, not both %s and %s",
                           val_storage_name(storage), val_inst_name(v, list->singles[i]),
                           val_inst_name(v, inst));
        list->singles[i] = inst;
    }
}

static void check_list(struct val *v, struct listing *list)
{
    uint32_t entry = list->entry->inst;

    for (uint32_t word = list->entry->interface; word < val_word_count(v, entry); word++) {
        uint32_t inst = val_def(v, val_word(v, entry, word));

        if (!val_is_variable(v, inst) || v->facts[inst].function) {
            val_error(v, VAL_INTERFACE_VARIABLE, entry, "%s is not a global variable",
                      val_inst_name(v, inst));
        } else if (list->listed_by[inst] != entry) {
            list->listed_by[inst] = entry;
            check_listed(v, list, inst);
        } else if (v->minor >= 4) {
            val_error(v, VAL_INTERFACE_LIST, entry, "%s is listed twice", val_inst_name(v, inst));
        }
    }
    if (list->shared_block)
        check_shared_blocks(v, list);
}

/* Checks a variable that the entry point uses, and those that its initializer leads to. */
static void check_reached(struct val *v, struct listing *list, uint32_t variable)
{
    const struct val_entry *entry = list->entry;

    u32vec_push(v->arena, &list->pending, variable);
    while (list->pending.count) {
        uint32_t inst = VEC_POP(&list->pending);

        if (list->reached_by[inst] == entry->inst)
            continue;
        list->reached_by[inst] = entry->inst;
        if (val_is_variable(v, inst) && list->listed_by[inst] != entry->inst &&
            val_must_be_listed(v, inst))
            val_error(v, VAL_INTERFACE_MISSING, entry->inst, "%s uses %s, but does not list it",
                      val_name(v, entry->id), val_inst_name(v, inst));
        for (uint32_t word = 3; word < val_word_count(v, inst); word++) {
            uint32_t def = val_def(v, val_word(v, inst, word));

            if (kind_is_id(index_kinds(v->ix, inst)[word]) && def < inst &&
                val_result_type(v, def)->contains & TYPE_POINTER)
                u32vec_push(v->arena, &list->pending, def);
        }
    }
}

static void check_used(struct val *v, struct listing *list)
{
    const struct val_entry *entry = list->entry;
    uint32_t pushed = 0;

    for (uint32_t i = 0; i < entry->globals.count; i++) {
        uint32_t inst = entry->globals.at[i].variable;

        check_reached(v, list, inst);
        if (v->minor >= 4 || !val_is_sole_push_constant(v, inst))
            continue;
        if (pushed)
            val_error_vuid(v, VAL_INTERFACE_SINGLE, "StandaloneSpirv-OpEntryPoint-06674",
                           entry->inst, "%s uses two PushConstant variables, %s and %s",
                           val_name(v, entry->id), val_inst_name(v, pushed),
                           val_inst_name(v, inst));
        pushed = inst;
    }
}

/* `models` are those of the entry points before it. */
static void check_model(struct val *v, const struct val_entry *entry, uint32_t models)
{
    enum { NV = MODEL_TASK_NV | MODEL_MESH_NV, EXT = MODEL_TASK_EXT | MODEL_MESH_EXT };

    if ((entry->model & NV && models & EXT) || (entry->model & EXT && models & NV))
        val_error_vuid(v, VAL_ENTRY_MODEL, "StandaloneSpirv-MeshEXT-07102", entry->inst,
                       "a module cannot have both the NV and the EXT kind of task or mesh shader");
    if (v->vulkan && val_has(v, SpvCapabilityTileShadingQCOM) &&
        !(entry->model & (MODEL_FRAGMENT | MODEL_COMPUTE)))
        val_error_vuid(v, VAL_ENTRY_MODEL, "StandaloneSpirv-TileShadingQCOM-10686", entry->inst,
                       "TileShadingQCOM is only for Fragment and GLCompute, not %s",
                       val_model_names(v, entry->model));
}

void val_entry_points(struct val *v)
{
    struct listing list = {.listed_by = ARENA_ZERO(v->arena, uint32_t, v->ix->first_code),
                           .reached_by = ARENA_ZERO(v->arena, uint32_t, v->ix->first_code)};
    struct val_slots *slots = v->vulkan ? val_slots_create(v) : NULL;
    struct map names = {0};
    uint32_t models = 0;

    if (!v->entries.count && !val_has(v, SpvCapabilityLinkage) &&
        !val_has(v, SpvCapabilityGraphARM))
        val_error(v, VAL_ENTRY_MISSING, 0,
                  "the module has no OpEntryPoint, and does not declare the capability Linkage");
    for (uint32_t e = 0; e < v->entries.count; e++) {
        const struct val_entry *entry = &v->entries.at[e];

        if (!entry->function) {
            val_error(v, VAL_ENTRY_FUNCTION, entry->inst, "the entry point %s is not a function",
                      val_name(v, entry->id));
            continue;
        }
        check_function(v, entry);
        if (v->entries.count > 1)
            check_name(v, entry, &names);
        check_model(v, entry, models);
        models |= entry->model;

        list.inputs_and_outputs.count = 0;
        list = (struct listing){.entry = entry,
                                .listed_by = list.listed_by,
                                .reached_by = list.reached_by,
                                .pending = list.pending,
                                .inputs_and_outputs = list.inputs_and_outputs};
        check_list(v, &list);
        check_used(v, &list);
        if (v->vulkan) {
            val_locations(v, slots, entry, &list.inputs_and_outputs);
            val_listed_built_ins(v, entry, &list.inputs_and_outputs);
        }
    }
}
