/* call_graph.c: each entry point's call tree, and the checks that depend on who calls.
 *
 * Only the globals that concern an entry point count here, and it has to list nearly all of those.
 * Where there are several entry points, a function whose tree names few of them is closed: it takes
 * over the globals of its callees, so that later walks need not go below it. So the cost passes the
 * module's size only where many entry points list many globals, and share many functions too.
 */
#include "val/interface.h"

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

/* 1 + the place of the function that has this id, or 0. */
static uint32_t function_of(const struct val *v, uint32_t id)
{
    uint32_t def = val_def(v, id);

    return val_opcode(v, def) == SpvOpFunction ? v->facts[def].function : 0;
}

typedef VEC(struct val_use) use_list;

/* The marks hold the number of the entry point that last reached something. */
struct tree_walk {
    uint32_t mark;
    uint32_t *function_marks, *global_marks;
    uint32_t *next_call; /* by function: VAL_NONE once it is finished */
    use_list *globals;   /* by function: those that concern an entry point */
    uint32_t room;       /* for more variables that the entry point must list */
    u32vec stack;
};

static uint32_t callee_at(const struct val *v, uint32_t call)
{
    return function_of(v, val_word(v, call, 3));
}

void val_spread(struct val *v, uint32_t place, uint32_t models, bool reconverges)
{
    u32vec stack = {0};

    u32vec_push(v->arena, &stack, place);
    while (stack.count) {
        struct val_function *function = &v->functions[VEC_POP(&stack)];

        if (!(models & ~function->models) && function->reconverges >= reconverges)
            continue;
        function->models |= models;
        function->reconverges |= reconverges;
        VEC_EACH (call, &function->calls)
            if (callee_at(v, call))
                u32vec_push(v->arena, &stack, callee_at(v, call) - 1);
    }
}

enum { PLAIN_WALKS = 1, MOST_CLOSED_GLOBALS = 64, MOST_UNLISTED = 64 };

static bool must_be_listed(const struct val *v, uint32_t inst)
{
    return v->minor >= 4 || val_is_input_or_output(val_storage_of(v, inst));
}

/* A pointer in a variable's initializer leads to others. */
static bool concerns_entries(const struct val *v, uint32_t inst)
{
    return must_be_listed(v, inst) || val_storage_of(v, inst) == SpvStorageClassPushConstant ||
           (val_word_count(v, inst) > 4 &&
            val_type_of(v, val_word(v, inst, val_word_count(v, inst) - 1))->contains &
                TYPE_POINTER);
}

static bool add_global(struct val *v, use_list *globals, struct val_use use)
{
    for (uint32_t i = 0; i < globals->count; i++)
        if (globals->at[i].variable == use.variable)
            return true;
    VEC_PUSH(v->arena, globals, use);
    return globals->count <= MOST_CLOSED_GLOBALS;
}

/* If it fails half-way, the globals that it has taken over are still ones that its tree names. */
static void try_to_close(struct val *v, struct tree_walk *walk, uint32_t place)
{
    struct val_function *function = &v->functions[place];

    if (function->was_finished || walk->globals[place].count > MOST_CLOSED_GLOBALS)
        return;
    function->was_finished = true;
    VEC_EACH (call, &function->calls) {
        uint32_t callee = callee_at(v, call);

        if (callee && !v->functions[callee - 1].is_closed)
            return;
        for (uint32_t i = 0; callee && i < walk->globals[callee - 1].count; i++)
            if (!add_global(v, &walk->globals[place], walk->globals[callee - 1].at[i]))
                return;
    }
    function->is_closed = true;
    u32vec_push(v->arena, &v->closed_functions, place);
}

/* Once there is no room, the entry point is sure to be blamed for many that it does not list. */
static void enter(struct val *v, struct tree_walk *walk, struct val_entry *entry, uint32_t place)
{
    const struct val_function *function = &v->functions[place];
    use_list *globals = &walk->globals[place];

    for (uint32_t i = 0; !walk->function_marks[place] && i < function->globals.count; i++)
        if (concerns_entries(v, function->globals.at[i].variable))
            VEC_PUSH(v->arena, globals, function->globals.at[i]);
    walk->function_marks[place] = walk->mark;
    walk->next_call[place] = function->is_closed ? function->calls.count : 0;
    u32vec_push(v->arena, &walk->stack, place);
    u32vec_push(v->arena, &entry->functions, place);
    for (uint32_t i = 0; i < globals->count && walk->room; i++) {
        struct val_use use = globals->at[i];

        if (walk->global_marks[use.variable] == walk->mark)
            continue;
        walk->global_marks[use.variable] = walk->mark;
        walk->room -= walk->mark > PLAIN_WALKS && must_be_listed(v, use.variable);
        VEC_PUSH(v->arena, &entry->globals, use);
    }
}

static void walk_tree(struct val *v, struct tree_walk *walk, struct val_entry *entry, uint32_t root)
{
    walk->mark++;
    walk->room = val_word_count(v, entry->inst) + MOST_UNLISTED;
    val_spread(v, root, entry->model, false);
    enter(v, walk, entry, root);
    while (walk->stack.count) {
        uint32_t place = VEC_LAST(&walk->stack);
        const u32vec *calls = &v->functions[place].calls;

        if (walk->next_call[place] == calls->count) {
            walk->next_call[place] = VAL_NONE;
            walk->stack.count--;
            if (walk->mark > PLAIN_WALKS)
                try_to_close(v, walk, place);
            continue;
        }
        uint32_t callee = callee_at(v, calls->at[walk->next_call[place]++]);
        if (callee && walk->function_marks[callee - 1] != walk->mark)
            enter(v, walk, entry, callee - 1);
        else if (callee && walk->next_call[callee - 1] != VAL_NONE)
            entry->recursive = true;
    }
}

static void add_entry(struct val *v, struct tree_walk *walk, uint32_t inst)
{
    uint32_t model_word = val_opcode(v, inst) == SpvOpEntryPoint ? 1 : 2;
    struct val_entry entry = {
        .inst = inst,
        .model = model_bit(val_word(v, inst, model_word)),
        .id = val_word(v, inst, model_word + 1),
        .interface =
            model_word + 3 + (uint32_t)strlen(index_string(v->ix, inst, model_word + 2)) / 4,
    };

    if (function_of(v, entry.id))
        walk_tree(v, walk, &entry, function_of(v, entry.id) - 1);
    VEC_PUSH(v->arena, &v->entries, entry);
}

void val_collect_entries(struct val *v)
{
    const struct index *ix = v->ix;
    struct tree_walk walk = {
        .function_marks = ARENA_ZERO(v->arena, uint32_t, ix->functions.count),
        .global_marks = ARENA_ZERO(v->arena, uint32_t, ix->first_code),
        .next_call = ARENA_NEW(v->arena, uint32_t, ix->functions.count),
        .globals = ARENA_ZERO(v->arena, use_list, ix->functions.count),
    };

    for (uint32_t place = 0; place < ix->functions.count; place++) {
        VEC_EACH (call, &v->functions[place].calls) {
            uint32_t callee = callee_at(v, call);

            if (callee)
                v->functions[callee - 1].called = true;
        }
    }
    for (uint32_t inst = 1; inst < ix->first_code && !v->facts[inst].as_type; inst++)
        if (val_opcode(v, inst) == SpvOpEntryPoint ||
            val_opcode(v, inst) == SpvOpConditionalEntryPointINTEL)
            add_entry(v, &walk, inst);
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

void val_defer(struct val *v, uint32_t inst, val_entry_check *check, uint32_t key)
{
    if (!val_models_at(v, inst))
        return;
    uint32_t place = v->facts[inst].function - 1;
    struct val_function *function = &v->functions[place];
    uint32_t *last = map_put(v->arena, &v->deferred_by_key, map_key(place, key));

    for (uint32_t at = *last; at; at = function->deferred.at[at - 1].previous)
        if (function->deferred.at[at - 1].check == check)
            return;
    VEC_PUSH(v->arena, &function->deferred, (struct val_deferred){check, inst, *last});
    *last = function->deferred.count;
}

static bool leads_to_checks(const struct val *v, uint32_t call)
{
    return callee_at(v, call) && (v->functions[callee_at(v, call) - 1].deferred.count ||
                                  v->functions[callee_at(v, call) - 1].has_checks_below);
}

static void run_deferred_for(struct val *v, struct val_entry *entry, uint32_t *marks, uint32_t mark)
{
    VEC_EACH (place, &entry->functions)
        marks[place] = mark;
    VEC_EACH (place, &entry->functions) {
        const struct val_function *function = &v->functions[place];

        for (uint32_t i = 0; i < function->deferred.count; i++)
            function->deferred.at[i].check(v, function->deferred.at[i].inst, entry);
        if (!function->has_checks_below)
            continue;
        VEC_EACH (call, &function->calls) {
            if (leads_to_checks(v, call) && marks[callee_at(v, call) - 1] != mark) {
                marks[callee_at(v, call) - 1] = mark;
                u32vec_push(v->arena, &entry->functions, callee_at(v, call) - 1);
            }
        }
    }
}

void val_run_deferred(struct val *v)
{
    uint32_t *marks = ARENA_ZERO(v->arena, uint32_t, v->ix->functions.count);

    VEC_EACH (place, &v->closed_functions)
        VEC_EACH (call, &v->functions[place].calls)
            v->functions[place].has_checks_below |= leads_to_checks(v, call);
    for (uint32_t e = 0; e < v->entries.count; e++)
        run_deferred_for(v, &v->entries.at[e], marks, e + 1);
}
