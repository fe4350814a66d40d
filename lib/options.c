/* options.c: turns flags into options. */
#include "options.h"

#include <stdlib.h>

#include "base/flag_syntax.h"
#include "base/number.h"
#include "base/spelling.h"
#include "context.h"
#include "passes/loops/family.h"
#include "passes/transform/packing.h"

enum setter {
    SET_ENVIRONMENT,
    SET_RELAXATION,
    SET_LIMIT,
    SET_DESCRIPTOR,
    SET_SETTING,
    SET_SWITCH,
    SET_SKIPPED_PASS,
    SET_PASS_LIMIT,
    SET_PEELING_THRESHOLD,
    SET_INSTRUMENT_SET,
    SET_SHADER_ID,
};

#define VALIDATOR(name, value, setter, which, help)                      \
    {                                                                    \
        {name, value, SPVMILL_FLAG_VALIDATOR, help}, SET_##setter, which \
    }
#define OPTIMIZER(name, value, setter, which, help)                      \
    {                                                                    \
        {name, value, SPVMILL_FLAG_OPTIMIZER, help}, SET_##setter, which \
    }

static const struct setting {
    spvmill_flag flag;
    enum setter setter;
    uint32_t which;
} settings[] = {
    OPTIMIZER("--fast-math", NULL, SETTING, SETTING_FAST_MATH,
              "Allow rewrites that change float values, where the module does not forbid them"),
    OPTIMIZER("--preserve-bindings", NULL, SETTING, SETTING_PRESERVE_BINDINGS,
              "Keep every resource that has a binding, even if it is unused"),
    OPTIMIZER("--preserve-interface", NULL, SETTING, SETTING_PRESERVE_INTERFACE,
              "Keep every variable that an entry point lists, even if it is unused"),
    OPTIMIZER("--preserve-spec-constants", NULL, SETTING, SETTING_PRESERVE_SPEC_CONSTANTS,
              "Keep every specialization constant that has an id, even if it is unused"),
    OPTIMIZER("--loop-peeling-threshold", "N", PEELING_THRESHOLD, 0,
              "The most instructions in the rounds that are peeled from one loop; by default 1000"),
    OPTIMIZER("--explain-loops", NULL, SWITCH, SWITCH_EXPLAIN_LOOPS,
              "Have each loop pass say what it did to each loop, or why nothing"),
    OPTIMIZER("--inst-descriptor-set", "N", INSTRUMENT_SET, 0,
              "The descriptor set of the buffers that the --inst-* passes add; by default 7"),
    OPTIMIZER("--inst-shader-id", "N", SHADER_ID, 0,
              "The number by which their records name the shader; by default 23"),
    OPTIMIZER("--skip-pass", "NAME", SKIPPED_PASS, 0, "Leave out an optimising pass"),
    OPTIMIZER("--pass-limit", "N", PASS_LIMIT, 0,
              "Run only the first N optimising passes, to find the one at fault"),
    OPTIMIZER("--skip-validation", NULL, SWITCH, SWITCH_SKIP_VALIDATION,
              "Admit an input that breaks rules which the optimiser does not need"),
    OPTIMIZER("--validate-after-all", NULL, SWITCH, SWITCH_VALIDATE_AFTER_ALL,
              "Validate the module after each pass"),

    VALIDATOR("--target-env", "ENV", ENVIRONMENT, 0,
              "Add the rules of an environment, such as vulkan1.3; vulkan is the newest"),
    VALIDATOR("--max-errors", "N", LIMIT, LIMIT_ERRORS, "Report at most N errors for a module"),
    VALIDATOR("--max-struct-members", "N", LIMIT, LIMIT_STRUCT_MEMBERS,
              "The most members that a struct may have"),
    VALIDATOR("--max-struct-depth", "N", LIMIT, LIMIT_STRUCT_DEPTH, "How deeply structs may nest"),
    VALIDATOR("--max-local-variables", "N", LIMIT, LIMIT_LOCAL_VARIABLES,
              "The most local variables that a module may have"),
    VALIDATOR("--max-global-variables", "N", LIMIT, LIMIT_GLOBAL_VARIABLES,
              "The most global variables that a module may have"),
    VALIDATOR("--max-switch-branches", "N", LIMIT, LIMIT_SWITCH_BRANCHES,
              "The most cases that a switch may have"),
    VALIDATOR("--max-function-args", "N", LIMIT, LIMIT_FUNCTION_ARGS,
              "The most parameters that a function may have"),
    VALIDATOR("--max-control-flow-nesting-depth", "N", LIMIT, LIMIT_NESTING_DEPTH,
              "How deeply control flow may nest"),
    VALIDATOR("--max-access-chain-indexes", "N", LIMIT, LIMIT_ACCESS_CHAIN_INDEXES,
              "The most indexes that an access chain may have"),
    VALIDATOR("--max-id-bound", "N", LIMIT, LIMIT_ID_BOUND,
              "The largest id bound; the optimiser renumbers to stay within it"),
    VALIDATOR("--relax-logical-pointer", NULL, RELAXATION, RELAX_LOGICAL_POINTER,
              "Allow variables that hold logical pointers, and functions that return them"),
    VALIDATOR("--relax-block-layout", NULL, RELAXATION, RELAX_BLOCK_LAYOUT,
              "Lay blocks out as VK_KHR_relaxed_block_layout allows"),
    VALIDATOR("--uniform-buffer-standard-layout", NULL, RELAXATION, RELAX_UNIFORM_STANDARD_LAYOUT,
              "Lay uniform blocks out as VK_KHR_uniform_buffer_standard_layout allows"),
    VALIDATOR("--scalar-block-layout", NULL, RELAXATION, RELAX_SCALAR_LAYOUT,
              "Lay blocks out as VK_EXT_scalar_block_layout allows"),
    VALIDATOR("--workgroup-scalar-block-layout", NULL, RELAXATION, RELAX_WORKGROUP_SCALAR_LAYOUT,
              "Allow scalar layout in Workgroup blocks"),
    VALIDATOR("--skip-block-layout", NULL, RELAXATION, RELAX_SKIP_LAYOUT,
              "Do not check the layout of blocks"),
    VALIDATOR("--relax-struct-store", NULL, RELAXATION, RELAX_STRUCT_STORE,
              "Allow a struct to be stored as another with the same members and layout"),
    VALIDATOR("--allow-localsizeid", NULL, RELAXATION, RELAX_LOCAL_SIZE_ID,
              "Allow LocalSizeId in any environment"),
    VALIDATOR("--allow-offset-texture-operand", NULL, RELAXATION, RELAX_OFFSET_TEXTURE_OPERAND,
              "Allow the Offset image operand in any environment"),
    VALIDATOR("--allow-vulkan-32-bit-bitwise", NULL, RELAXATION, RELAX_BITWISE_WIDTH,
              "Allow bit field instructions on integers of any width in Vulkan"),
    VALIDATOR("--before-hlsl-legalization", NULL, RELAXATION,
              RELAX_BEFORE_LEGALIZATION | RELAX_LOGICAL_POINTER,
              "Allow what HLSL compilers leave for legalisation to remove"),
    VALIDATOR("--buffer-descriptor-layout", "SIZE:ALIGN", DESCRIPTOR, DESCRIPTOR_BUFFER,
              "The bytes that a buffer or acceleration structure takes in a descriptor heap"),
    VALIDATOR("--image-descriptor-layout", "SIZE:ALIGN", DESCRIPTOR, DESCRIPTOR_IMAGE,
              "The bytes that an image takes in a descriptor heap"),
    VALIDATOR("--sampler-descriptor-layout", "SIZE:ALIGN", DESCRIPTOR, DESCRIPTOR_SAMPLER,
              "The bytes that a sampler takes in a descriptor heap"),
    VALIDATOR("--tensor-descriptor-layout", "SIZE:ALIGN", DESCRIPTOR, DESCRIPTOR_TENSOR,
              "The bytes that a tensor takes in a descriptor heap"),
};

const spvmill_flag *spvmill_flag_at(size_t n)
{
    if (n < PASS_COUNT)
        return pass_flag((enum pass_id)n);
    return n - PASS_COUNT < COUNT_OF(settings) ? &settings[n - PASS_COUNT].flag : NULL;
}

spvmill_options *spvmill_options_create(void)
{
    spvmill_options *options = malloc(sizeof *options);

    /* The specification's universal limits. */
    if (options)
        *options = (spvmill_options){
            .val = {.env = env_default(),
                    .limits = {[LIMIT_STRUCT_MEMBERS] = 16383,
                               [LIMIT_STRUCT_DEPTH] = 255,
                               [LIMIT_LOCAL_VARIABLES] = 524287,
                               [LIMIT_GLOBAL_VARIABLES] = 65535,
                               [LIMIT_SWITCH_BRANCHES] = 16383,
                               [LIMIT_FUNCTION_ARGS] = 255,
                               [LIMIT_NESTING_DEPTH] = SPIRV_MAX_NESTING,
                               [LIMIT_ACCESS_CHAIN_INDEXES] = 255,
                               [LIMIT_ID_BOUND] = SPIRV_MAX_ID_BOUND,
                               [LIMIT_ERRORS] = 20}},
            .pipeline = {.pass_limit = UINT32_MAX,
                         .peeling_threshold = 1000,
                         .instrument_set = 7,
                         .shader_id = 23},
            .key = "",
        };
    return options;
}

void spvmill_options_destroy(spvmill_options *options)
{
    if (options)
        arena_destroy(&options->arena);
    free(options);
}

/* Setters return why the value will not do, or NULL. */

static const char *set_environment(struct arena *arena, spvmill_options *options, const char *name)
{
    const struct env *env = env_find(name);
    struct text choices = {.arena = arena};

    if (env) {
        options->val.env = env;
        return NULL;
    }
    const char *near = nearer_spelling(name, NULL, "vulkan");
    text_add(&choices, "the environments are vulkan");
    for (env = env_table; env->name; env++) {
        text_printf(&choices, ", %s", env->name);
        near = nearer_spelling(name, near, env->name);
    }
    if (near)
        text_printf(&choices, "; did you mean %s?", near);
    return text_string(&choices);
}

static const char *set_descriptor(spvmill_options *options, uint32_t which, const char *value)
{
    uint32_t byte_size, alignment;

    if (!number_read_pair(&value, &byte_size, &alignment) || *value || !byte_size ||
        !is_power_of_two(alignment))
        return "it takes SIZE:ALIGN, where the size is not 0 and the alignment is a power of two";
    options->val.descriptors[which].byte_size = byte_size;
    options->val.descriptors[which].alignment = alignment;
    return NULL;
}

static const char *set_skipped_pass(struct arena *arena, spvmill_options *options, const char *name)
{
    const char *near = NULL;

    name += strspn(name, "-");
    for (enum pass_id pass = 0; pass < PASS_COUNT; pass++) {
        near = nearer_spelling(name, near, pass_name(pass));
        if (strcmp(pass_name(pass), name) != 0)
            continue;
        if (pass_flag(pass)->kind != SPVMILL_FLAG_OPTIMIZING)
            return "only an optimising pass can be left out";
        bits_set(options->pipeline.skipped, pass);
        return NULL;
    }
    return near ? arena_printf(arena, "there is no such pass; did you mean %s?", near)
                : "there is no such pass; --time-report names those that ran";
}

static const char *set_number(uint32_t *number, const char *value, uint32_t least)
{
    uint32_t given;

    if (!number_read(&value, &given) || *value || given < least)
        return least ? "it takes a whole number from 1 to 4294967295"
                     : "it takes a whole number from 0 to 4294967295";
    *number = given;
    return NULL;
}

static const char *apply_setting(struct arena *arena, spvmill_options *options,
                                 const struct setting *setting, const char *value)
{
    switch (setting->setter) {
    case SET_ENVIRONMENT:
        return set_environment(arena, options, value);
    case SET_LIMIT:
        return set_number(&options->val.limits[setting->which], value,
                          setting->which == LIMIT_ERRORS);
    case SET_DESCRIPTOR:
        return set_descriptor(options, setting->which, value);
    case SET_SKIPPED_PASS:
        return set_skipped_pass(arena, options, value);
    case SET_PASS_LIMIT:
        return set_number(&options->pipeline.pass_limit, value, 0);
    case SET_PEELING_THRESHOLD:
        return set_number(&options->pipeline.peeling_threshold, value, 0);
    case SET_INSTRUMENT_SET:
        return set_number(&options->pipeline.instrument_set, value, 0);
    case SET_SHADER_ID:
        return set_number(&options->pipeline.shader_id, value, 0);
    case SET_RELAXATION:
        options->val.relaxations |= setting->which;
        break;
    case SET_SETTING:
        options->pipeline.settings |= setting->which;
        break;
    case SET_SWITCH:
        options->switches |= setting->which;
        break;
    }
    return NULL;
}

/* All of them are one step, which is the first. The list is a copy, in case the flag is undone. */
static void add_specializations(spvmill_options *options, const char *list)
{
    struct pipeline_options *pipeline = &options->pipeline;
    struct pipeline_options old = *pipeline;
    bool has_some = options_have_pass(options, PASS_SPECIALIZE);

    list = arena_printf(&options->arena, "%s%s%s", has_some ? old.steps.at[0].value : "",
                        has_some ? "," : "", list);
    pipeline->steps.count = pipeline->steps.capacity = 0;
    VEC_PUSH(&options->arena, &pipeline->steps,
             (struct pipeline_step){PASS_SPECIALIZE, list, NULL});
    for (uint32_t i = has_some; i < old.steps.count; i++)
        VEC_PUSH(&options->arena, &pipeline->steps, old.steps.at[i]);
}

static const char *add_step(struct arena *arena, spvmill_options *options, enum pass_id pass,
                            const char *value)
{
    const char *problem = pass_check_value(arena, pass, value);

    if (problem)
        return problem;
    if (pass == PASS_SPECIALIZE) {
        add_specializations(options, value);
        return NULL;
    }
    if (pass == PASS_STRUCT_PACKING)
        options->val.relaxations |= packing_relaxations(value);
    if (value)
        value = arena_printf(&options->arena, "%s", value);
    VEC_PUSH(&options->arena, &options->pipeline.steps, (struct pipeline_step){pass, value, NULL});
    return NULL;
}

static const char *make_key(spvmill_options *options)
{
    const struct val_options *val = &options->val;
    const struct pipeline_options *pipeline = &options->pipeline;
    struct text key = {.arena = &options->arena};

    text_printf(&key, "%s %x %x %x %x %x", val->env->name, val->relaxations,
                options->switches &
                    ~(options_explain_loops(options) ? 0 : (uint32_t)SWITCH_EXPLAIN_LOOPS),
                pipeline->settings, pipeline->pass_limit, pipeline->peeling_threshold);
    text_printf(&key, " %x %x", pipeline->instrument_set, pipeline->shader_id);
    for (uint32_t i = 0; i < LIMIT_COUNT; i++)
        text_printf(&key, " %x", val->limits[i]);
    for (uint32_t i = 0; i < DESCRIPTOR_COUNT; i++)
        text_printf(&key, " %x:%x", val->descriptors[i].byte_size, val->descriptors[i].alignment);
    for (enum pass_id pass = 0; pass < PASS_COUNT; pass++)
        if (bits_test(pipeline->skipped, pass))
            text_printf(&key, " !%s", pass_name(pass));
    for (uint32_t i = 0; i < pipeline->steps.count; i++) {
        const struct pipeline_step *step = &pipeline->steps.at[i];

        text_printf(&key, " %s", pass_flag(step->pass)->name);
        if (step->value)
            text_printf(&key, "=%zu:%s", strlen(step->value), step->value);
    }
    for (uint32_t i = 0; i < options->own_passes.count; i++) {
        const struct own_pass *own = &options->own_passes.at[i];

        text_printf(&key, " @%x=%zu:%s", own->steps_before, strlen(own->name), own->name);
    }
    return text_string(&key);
}

/* The number of the flag that `argument` is, with or without a value; or that past the last. */
static size_t find_flag(const char *argument)
{
    size_t length = strcspn(argument, "="), n = 0;
    const spvmill_flag *flag;

    while ((flag = spvmill_flag_at(n)) &&
           (strncmp(flag->name, argument, length) != 0 || flag->name[length]))
        n++;
    return n;
}

static const char *no_such_flag(struct arena *arena, const char *argument)
{
    const char *near = NULL;

    for (size_t n = 0; spvmill_flag_at(n); n++)
        near = nearer_spelling(argument, near, spvmill_flag_at(n)->name);
    return near ? arena_printf(arena, "there is no such flag; did you mean %s?", near)
                : "there is no such flag";
}

static const char *apply_flag(struct arena *arena, spvmill_options *options, const char *argument)
{
    const char *equals = strchr(argument, '='), *value = equals ? equals + 1 : NULL;
    size_t n = find_flag(argument);
    const spvmill_flag *flag = spvmill_flag_at(n);

    if (!flag)
        return no_such_flag(arena, argument);
    if (value && !flag->value)
        return "it takes no value";
    if (value && !*value && flag_value_is_optional(flag))
        value = NULL;
    if (flag_takes_next(flag, argument, NULL))
        return arena_printf(arena, "it needs a value, as in %s=%s", flag->name, flag->value);
    return n < PASS_COUNT ? add_step(arena, options, (enum pass_id)n, value)
                          : apply_setting(arena, options, &settings[n - PASS_COUNT], value);
}

static spvmill_status refuse(spvmill_context *ctx, const char *what, const char *problem)
{
    diagnose(&ctx->diagnostics, SPVMILL_ERROR, "bad-option", "%s: %s", what, problem);
    return SPVMILL_BAD_OPTION;
}

struct addition {
    spvmill_options *options;
    const char *const *flags;
    size_t count;
};

static spvmill_status add_flags(spvmill_context *ctx, void *arguments)
{
    const struct addition *addition = arguments;
    spvmill_options *options = addition->options;

    for (size_t i = 0; i < addition->count; i++) {
        const char *flag = addition->flags[i];

        if (i + 1 < addition->count &&
            flag_takes_next(spvmill_flag_at(find_flag(flag)), flag, addition->flags[i + 1]))
            flag = arena_printf(&ctx->arena, "%s=%s", flag, addition->flags[++i]);
        const char *problem = apply_flag(&ctx->arena, options, flag);
        if (problem)
            return refuse(ctx, flag, problem);
    }
    return SPVMILL_OK;
}

struct change {
    spvmill_options *options;
    context_body *body;
    void *arguments;
};

static spvmill_status make_change(spvmill_context *ctx, void *arguments)
{
    const struct change *change = arguments;

    change->options->arena.escape = ctx->arena.escape;
    spvmill_status status = change->body(ctx, change->arguments);

    if (status == SPVMILL_OK)
        change->options->key = make_key(change->options);
    return status;
}

/* A change that fails leaves the options as they were. */
static spvmill_status change_options(spvmill_context *ctx, spvmill_options *options,
                                     context_body *body, void *arguments)
{
    spvmill_options before = *options;
    spvmill_status status =
        context_call(ctx, make_change, &(struct change){options, body, arguments});

    if (status != SPVMILL_OK) {
        before.arena = options->arena;
        *options = before;
    }
    return status;
}

spvmill_status spvmill_options_add_flag(spvmill_context *ctx, spvmill_options *options,
                                        const char *flag)
{
    return spvmill_options_add_flags(ctx, options, &flag, 1);
}

spvmill_status spvmill_options_add_flags(spvmill_context *ctx, spvmill_options *options,
                                         const char *const *flags, size_t count)
{
    return change_options(ctx, options, add_flags, &(struct addition){options, flags, count});
}

static spvmill_status no_options(spvmill_context *ctx, void *arguments)
{
    (void)arguments;
    arena_escape(&ctx->arena, ESCAPE_NO_MEMORY);
}

spvmill_options *spvmill_options_create_for(spvmill_context *ctx, const char *environment)
{
    spvmill_options *options = spvmill_options_create();
    const char *flags[] = {"--target-env", environment};

    if (!options)
        context_call(ctx, no_options, NULL);
    else if (spvmill_options_add_flags(ctx, options, flags, environment ? 2 : 1) == SPVMILL_OK)
        return options;
    spvmill_options_destroy(options);
    return NULL;
}

spvmill_status spvmill_options_add_recipe(spvmill_context *ctx, spvmill_options *options,
                                          spvmill_recipe recipe, bool preserve_interface)
{
    static const enum pass_id passes[] = {[SPVMILL_RECIPE_PERFORMANCE] = PASS_O,
                                          [SPVMILL_RECIPE_SIZE] = PASS_OS,
                                          [SPVMILL_RECIPE_LEGALIZATION] = PASS_LEGALIZE};
    const char *flags[] = {(size_t)recipe < COUNT_OF(passes) ? pass_flag(passes[recipe])->name
                                                             : "(an unknown recipe)",
                           "--preserve-interface"};

    return spvmill_options_add_flags(ctx, options, flags, preserve_interface ? 2 : 1);
}

static spvmill_status validate_elsewhere(spvmill_context *ctx, void *arguments)
{
    spvmill_options *options = arguments;

    (void)ctx;
    options->switches |= SWITCH_VALIDATE_ELSEWHERE;
    return SPVMILL_OK;
}

spvmill_status spvmill_options_validate_elsewhere(spvmill_context *ctx, spvmill_options *options)
{
    return change_options(ctx, options, validate_elsewhere, options);
}

struct own_addition {
    spvmill_options *options;
    struct own_pass pass;
};

static spvmill_status add_own_pass(spvmill_context *ctx, void *arguments)
{
    const struct own_addition *addition = arguments;
    spvmill_options *options = addition->options;
    struct own_pass pass = addition->pass;

    if (!pass.run || !pass.name)
        return refuse(ctx, "a caller's own pass", "it needs a function and a name");
    pass.name = arena_printf(&options->arena, "%s", pass.name);
    pass.steps_before = options->pipeline.steps.count - options_have_pass(options, PASS_SPECIALIZE);
    VEC_PUSH(&options->arena, &options->own_passes, pass);
    return SPVMILL_OK;
}

spvmill_status spvmill_options_add_own_pass(spvmill_context *ctx, spvmill_options *options,
                                            const char *name, spvmill_own_pass *pass, void *user)
{
    return change_options(ctx, options, add_own_pass,
                          &(struct own_addition){options, {name, pass, user, 0}});
}

uint32_t options_steps_before(const spvmill_options *options, uint32_t n)
{
    return n < options->own_passes.count ? options->own_passes.at[n].steps_before +
                                               options_have_pass(options, PASS_SPECIALIZE)
                                         : options->pipeline.steps.count;
}

const char *spvmill_options_pass_name(const spvmill_options *options, size_t n)
{
    uint32_t own = 0;

    for (; own < options->own_passes.count && options_steps_before(options, own) + own <= n; own++)
        if (options_steps_before(options, own) + own == n)
            return options->own_passes.at[own].name;
    return n - own < options->pipeline.steps.count
               ? pass_name(options->pipeline.steps.at[n - own].pass)
               : NULL;
}

struct fission_addition {
    spvmill_options *options;
    const char *name;
    struct fission_criterion criterion;
};

static spvmill_status add_fission(spvmill_context *ctx, void *arguments)
{
    const struct fission_addition *addition = arguments;
    spvmill_options *options = addition->options;
    struct arena *arena = &options->arena;

    if (!addition->criterion.wants_split || !addition->name) {
        diagnose(&ctx->diagnostics, SPVMILL_ERROR, "bad-option",
                 "loop fission needs a criterion, and a name for it");
        return SPVMILL_BAD_OPTION;
    }
    struct fission_criterion *criterion = ARENA_NEW(arena, struct fission_criterion, 1);
    const char *value =
        arena_printf(arena, "%s %s", addition->criterion.repeats ? "while" : "if", addition->name);

    *criterion = addition->criterion;
    VEC_PUSH(arena, &options->pipeline.steps,
             (struct pipeline_step){PASS_LOOP_FISSION, value, criterion});
    return SPVMILL_OK;
}

spvmill_status spvmill_options_add_loop_fission(spvmill_context *ctx, spvmill_options *options,
                                                const char *name, spvmill_loop_criterion *criterion,
                                                void *user, bool repeat)
{
    return change_options(ctx, options, add_fission,
                          &(struct fission_addition){options, name, {criterion, user, repeat}});
}

bool options_explain_loops(const spvmill_options *options)
{
    for (uint32_t i = 0; i < options->pipeline.steps.count; i++)
        if (is_loop_pass(options->pipeline.steps.at[i].pass))
            return options->switches & SWITCH_EXPLAIN_LOOPS;
    return false;
}

bool spvmill_options_have_passes(const spvmill_options *options)
{
    return options->pipeline.steps.count > options_have_pass(options, PASS_SPECIALIZE) ||
           options->own_passes.count > 0;
}

bool options_have_pass(const spvmill_options *options, enum pass_id pass)
{
    for (uint32_t i = 0; i < options->pipeline.steps.count; i++)
        if (options->pipeline.steps.at[i].pass == pass)
            return true;
    return false;
}

uint32_t options_mended_from(const spvmill_options *options, uint32_t first_step)
{
    uint32_t relaxations = 0;

    for (uint32_t i = first_step; i < options->pipeline.steps.count; i++) {
        if (options->pipeline.steps.at[i].pass == PASS_LEGALIZE)
            relaxations |= RELAX_BEFORE_LEGALIZATION | RELAX_LOGICAL_POINTER | RELAX_INTERPOLANT;
        if (options->pipeline.steps.at[i].pass == PASS_FIX_EXT_INST)
            relaxations |= RELAX_DEBUG_FORWARD;
    }
    return relaxations;
}

struct val_options options_input_rules(const spvmill_options *options)
{
    struct val_options rules = options->val;

    rules.relaxations |= options_mended_from(options, 0);
    return rules;
}

bool spvmill_options_transform(const spvmill_options *options)
{
    for (uint32_t i = 0; i < options->pipeline.steps.count; i++)
        if (pass_flag(options->pipeline.steps.at[i].pass)->kind == SPVMILL_FLAG_TRANSFORMING)
            return true;
    return options->own_passes.count > 0;
}

const char *spvmill_options_key(const spvmill_options *options)
{
    return options->key;
}
