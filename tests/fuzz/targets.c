/* targets.c: what must hold for each of the library's jobs, on any input. */
#include "fuzz/fuzz.h"
#include "options.h"
#include "support/modules.h"
#include "util/path.h"

static struct random choices_for(const void *bytes, size_t byte_size)
{
    uint64_t hash = byte_size, word;

    for (size_t at = 0; at + sizeof word <= byte_size; at += sizeof word)
        hash = hash_mix(hash, *(uint64_t *)memcpy(&word, (const char *)bytes + at, sizeof word));
    return (struct random){hash};
}

static const char *explain(struct fuzzer *f, const char *what, const spvmill_context *ctx)
{
    return arena_printf(&f->arena, "%s: %s", what, diagnostics_text(&f->arena, ctx));
}

/* "" if there is no message. */
static const char *first_rule(const spvmill_context *ctx)
{
    size_t count;
    const spvmill_diagnostic *messages = spvmill_diagnostics(ctx, &count);

    for (size_t n = 0; n < count; n++)
        if (messages[n].severity == SPVMILL_ERROR)
            return messages[n].rule;
    return "";
}

/* The inputs are small, so none may use up the memory. */
static const char *check_status(struct fuzzer *f, spvmill_status status)
{
    f->accepted += status == SPVMILL_OK;
    if (status == SPVMILL_NO_MEMORY || status == SPVMILL_FALLBACK)
        return explain(f, status_name(status), f->ctx);
    return status != SPVMILL_OK && !*first_rule(f->ctx) ? "a refusal has no message" : NULL;
}

static bool is_valid(struct fuzzer *f, const spvmill_options *options, spvmill_module module)
{
    return spvmill_validate(f->judge, options, module.words, module.word_count) == SPVMILL_OK;
}

typedef const char *module_check(struct fuzzer *f, spvmill_options *options, spvmill_module module,
                                 struct random *choices);

static const char *run_on_module(struct fuzzer *f, struct bytes input, module_check *check)
{
    struct random choices = choices_for(input.at, input.size);
    struct module_input parts = module_input_read(&f->arena, input);
    spvmill_options *options = module_input_options(f, parts.flags);
    const char *fault = check(f, options, parts.module, &choices);

    spvmill_options_destroy(options);
    return fault;
}

/* The validator */

static const char *check_validator(struct fuzzer *f, spvmill_options *options,
                                   spvmill_module module, struct random *choices)
{
    spvmill_status status = spvmill_validate(f->ctx, options, module.words, module.word_count);
    const char *fault = check_status(f, status);
    uint32_t *swapped = ARENA_NEW(&f->arena, uint32_t, module.word_count);
    struct val_verdict verdict;
    struct index ix;

    if (fault || !random_chance(choices, 20))
        return fault;
    for (size_t n = 0; n < module.word_count; n++)
        swapped[n] = __builtin_bswap32(module.words[n]);
    index_build(&ix, &f->arena, swapped, module.word_count);
    val_module(&f->arena, &ix, &options->val, NULL, &verdict);
    return (verdict.status == SPVMILL_OK) == (status == SPVMILL_OK)
               ? NULL
               : explain(f, "the verdict differs in the other byte order, with no messages",
                         f->ctx);
}

static const char *fuzz_validator(struct fuzzer *f, struct bytes input)
{
    return run_on_module(f, input, check_validator);
}

/* The optimiser */

/* Passes keep to the specification's limits, and need not keep to lower ones. */
static void reset_limits(struct fuzzer *f, spvmill_options *options)
{
    spvmill_options *defaults = module_input_options(f, "");

    memcpy(options->val.limits, defaults->val.limits, sizeof options->val.limits);
    spvmill_options_destroy(defaults);
}

static bool is_admitted(struct fuzzer *f, const spvmill_options *options, spvmill_module module)
{
    spvmill_options strict = *options;

    strict.val = options_input_rules(options);
    return is_valid(f, &strict, module);
}

/* The rest of the last call's messages, from the rule that its result broke; or NULL. */
static const char *broken_rule(struct fuzzer *f)
{
    static const char lead[] = "the result breaks the rule ";
    const char *found = strstr(diagnostics_text(&f->arena, f->ctx), lead);

    return found ? found + strlen(lead) : NULL;
}

/* A transforming pass that cannot do what is asked refuses under a rule of its own, and "no-result"
 * is our fault. But these leave the refusal to the validation of their result. */
static bool asks_too_much(struct fuzzer *f, const spvmill_options *options, spvmill_module module)
{
    static const struct {
        enum pass_id pass;
        const char *rule; /* the start of its id */
    } refusals[] = {
        /* A value may not suit its uses, as an array's length of 0. */
        {PASS_SPECIALIZE, ""},
        {PASS_FREEZE, ""},
        /* The Vulkan memory model has stricter rules for memory semantics. */
        {PASS_MEMORY_MODEL, "semantics-"},
        /* Outside Vulkan a buffer need not be a Block, and then its layout is not checked. */
        {PASS_UNTYPED, "layout-"},
        {PASS_DESCRIPTOR_PARTS, "decoration-access"},
        {PASS_DESCRIPTOR_STRUCTS, "decoration-access"},
        /* A rounding mode needs a store through a typed pointer. */
        {PASS_UNTYPED, "rounding-mode"},
        /* A physical pointer has an address only under its own addressing model. */
        {PASS_INST_ADDRESSES, "pointer-address"},
    };
    const char *rule = broken_rule(f);

    if (!rule)
        return false;
    for (size_t n = 0; n < COUNT_OF(refusals); n++)
        if (options_have_pass(options, refusals[n].pass) && starts_with(rule, refusals[n].rule))
            return true;
    /* Legalising admits more than it can mend. */
    spvmill_options legal = *options;

    legal.val.relaxations &= ~(uint32_t)(RELAX_BEFORE_LEGALIZATION | RELAX_LOGICAL_POINTER);
    return options_have_pass(options, PASS_LEGALIZE) && !is_valid(f, &legal, module);
}

static bool declares(const struct index *ix, uint32_t opcode, uint32_t first_operand)
{
    for (uint32_t inst = 1; inst < ix->first_code; inst++)
        if (ix->insts[inst].opcode == opcode &&
            (!first_operand || index_word(ix, inst, 1) == first_operand))
            return true;
    return false;
}

static bool passes_pointer_to_pointer(const struct index *ix)
{
    for (uint32_t inst = ix->first_code; inst < ix->inst_count; inst++) {
        uint32_t type = index_def(ix, ix->insts[inst].type);

        if (ix->insts[inst].opcode == SpvOpFunctionParameter &&
            ix->insts[type].opcode == SpvOpTypePointer &&
            ix->insts[index_def(ix, index_word(ix, type, 3))].opcode == SpvOpTypePointer)
            return true;
    }
    return false;
}

static bool instruments(const spvmill_options *options)
{
    for (enum pass_id pass = PASS_INST_BINDLESS; pass <= PASS_INST_DESCRIPTORS; pass++)
        if (options_have_pass(options, pass))
            return true;
    return false;
}

/* Whether the result broke a rule because the input was wrong in a way that validation cannot see.
 */
static bool had_hidden_fault(struct fuzzer *f, const spvmill_options *options,
                             spvmill_module module)
{
    const char *rule = broken_rule(f);
    spvmill_options for_vulkan = *options;
    struct index ix;

    if (!rule)
        return false;
    index_build(&ix, &f->arena, module.words, module.word_count);
    /* No pointer is followed through a call or through memory. */
    if (starts_with(rule, "descriptor-heap") || starts_with(rule, "uniform-store"))
        return true;
    if (starts_with(rule, "image-processing") && strstr(rule, "cannot use it"))
        return true;
    /* Nor is a variable pointer that one function stores and another loads. */
    if (starts_with(rule, "variable-pointer") && passes_pointer_to_pointer(&ix))
        return true;
    /* A block of built-ins is held to its stage only once it is used, as records use it. */
    if (starts_with(rule, "built-in-") && strstr(rule, "OpAccessChain") && instruments(options))
        return true;
    /* As in spirv-val, few rules apply to what comes from a group or a continued struct. */
    if (declares(&ix, SpvOpTypeStructContinuedINTEL, 0) ||
        (declares(&ix, SpvOpDecorationGroup, 0) && starts_with(rule, "decoration-")))
        return true;
    /* This pass makes a kernel a shader. */
    if (options_have_pass(options, PASS_RECONVERGENCE) &&
        declares(&ix, SpvOpEntryPoint, SpvExecutionModelKernel))
        return true;
    /* A result is held to each rule of Vulkan that its input keeps, even if that breaks others. */
    for_vulkan.val.env = env_oldest_vulkan(ix.version);
    return strstr(rule, "(VUID-") && options->val.env->api != API_VULKAN && for_vulkan.val.env &&
           !is_valid(f, &for_vulkan, module);
}

static const char *check_optimizer(struct fuzzer *f, spvmill_options *options,
                                   spvmill_module module, struct random *choices)
{
    spvmill_module output, again;
    spvmill_metrics metrics;

    reset_limits(f, options);
    spvmill_status status =
        spvmill_optimize(f->ctx, options, module.words, module.word_count, &output);
    const char *fault = check_status(f, status);

    if (random_chance(choices, 5))
        spvmill_measure(f->judge, options, module.words, module.word_count, &metrics);
    if (options->switches & SWITCH_SKIP_VALIDATION && !is_admitted(f, options, module))
        return NULL;
    if (status != SPVMILL_OK && had_hidden_fault(f, options, module))
        return NULL;
    if (status == SPVMILL_FAILED && strcmp(first_rule(f->ctx), "no-result") == 0)
        return asks_too_much(f, options, module) ? NULL : explain(f, "no result", f->ctx);
    if (fault || status != SPVMILL_OK || !random_chance(choices, 15))
        return fault;
    if (!is_valid(f, options, output))
        return explain(f, "the result is invalid", f->judge);
    spvmill_optimize(f->judge, options, module.words, module.word_count, &again);
    return same_words(output, again, 0) ? NULL : "a second run gives other bytes";
}

static const char *fuzz_optimizer(struct fuzzer *f, struct bytes input)
{
    return run_on_module(f, input, check_optimizer);
}

/* The reducer */

struct interest {
    struct fuzzer *f;
    const spvmill_options *options;
    uint32_t percent, calls;
    bool must_be_valid;
    const char *fault;
};

static size_t like_at_random(void *user, const spvmill_module *candidates, size_t count)
{
    struct interest *t = user;

    for (size_t n = 0; n < count; n++) {
        struct random choices =
            choices_for(candidates[n].words, candidates[n].word_count * sizeof(uint32_t));

        if (t->calls++ && !random_chance(&choices, t->percent))
            continue;
        if (t->must_be_valid && !is_valid(t->f, t->options, candidates[n]))
            t->fault = explain(t->f, "a candidate is invalid", t->f->judge);
        return n;
    }
    return count;
}

static const char *check_reducer(struct fuzzer *f, spvmill_options *options, spvmill_module module,
                                 struct random *choices)
{
    static const uint32_t percents[] = {0, 3, 10, 30, 100};

    options->val = options_input_rules(options);
    struct interest interest = {.f = f,
                                .options = options,
                                .percent = RANDOM_PICK(choices, percents),
                                .must_be_valid = is_valid(f, options, module)};
    const char *rule = first_rule(f->judge);
    spvmill_reducer reducer = {
        .user = &interest, .width = random_between(choices, 1, 3), .step_limit = 300};
    spvmill_reduction result;

    if (interest.must_be_valid || random_chance(choices, 40))
        reducer.test = like_at_random;
    if (random_chance(choices, 10) && module.word_count > 3)
        reducer.target_function = random_below(choices, module.words[3]);
    spvmill_status status =
        spvmill_reduce(f->ctx, options, &reducer, module.words, module.word_count, &result);
    const char *fault = interest.fault ? interest.fault : check_status(f, status);

    if (fault || (status != SPVMILL_OK && reducer.target_function))
        return fault;
    if (status != SPVMILL_OK)
        return explain(f, "no reduction", f->ctx);
    if (!reducer.test &&
        (is_valid(f, options, result.module) || strcmp(first_rule(f->judge), rule) != 0))
        return explain(f, arena_printf(&f->arena, "the result does not break %s", rule), f->judge);
    return NULL;
}

static const char *fuzz_reducer(struct fuzzer *f, struct bytes input)
{
    return run_on_module(f, input, check_reducer);
}

/* Assembly text */

/* In the host's byte order, with zeros after each string's terminator, where text shows nothing. */
static spvmill_module as_text_shows(struct arena *arena, spvmill_module module)
{
    struct index ix;

    index_build(&ix, arena, module.words, module.word_count);
    module = copy_module(arena, (spvmill_module){ix.words, ix.word_count});
    for (uint32_t at = SPIRV_HEADER_WORDS; at < ix.word_count; at++) {
        if (ix.kinds[at] == KIND_LiteralString) {
            char *string = (char *)(module.words + at);
            size_t length = strlen(string);

            memset(string + length, 0, sizeof(uint32_t) - length % sizeof(uint32_t));
        }
    }
    return module;
}

/* Text cannot say which of two definitions an id means, nor give a bound above the last id. */
static bool is_beyond_text(struct arena *arena, spvmill_module module)
{
    struct index ix;

    index_build(&ix, arena, module.words, module.word_count);
    for (uint32_t at = SPIRV_HEADER_WORDS; at < ix.word_count; at++)
        if (kind_is_id(ix.kinds[at]) && ix.words[at] == UINT32_MAX)
            return true;
    return ix.redefinitions.count;
}

/* With raw ids the text gives the same words again, and with names as many. */
static const char *check_round_trip(struct fuzzer *f, spvmill_options *options,
                                    spvmill_module module, struct random *choices)
{
    unsigned flags = random_below(choices, SPVMILL_DIS_UNKNOWN_OPCODES << 1);
    spvmill_module again;
    spvmill_text text;

    if (random_chance(choices, 80))
        flags &= ~(unsigned)(SPVMILL_DIS_COLOR | SPVMILL_DIS_REORDER_BLOCKS);
    spvmill_status status =
        spvmill_disassemble(f->ctx, module.words, module.word_count, flags, &text);
    const char *fault = check_status(f, status);

    if (fault || status != SPVMILL_OK || flags & (SPVMILL_DIS_COLOR | SPVMILL_DIS_REORDER_BLOCKS) ||
        is_beyond_text(&f->arena, module))
        return fault;
    if (spvmill_assemble(f->judge, options, text.chars, text.length,
                         flags & SPVMILL_DIS_RAW_ID ? SPVMILL_AS_PRESERVE_NUMERIC_IDS : 0,
                         &again) != SPVMILL_OK)
        return explain(f, "the disassembly does not assemble", f->judge);
    if (again.word_count != module.word_count)
        return "the round trip changes the size";
    return !(flags & SPVMILL_DIS_RAW_ID) ||
                   same_words(as_text_shows(&f->arena, module), as_text_shows(&f->arena, again),
                              SPIRV_HEADER_WORDS)
               ? NULL
               : "the round trip changes a word";
}

static const char *fuzz_disassembler(struct fuzzer *f, struct bytes input)
{
    return run_on_module(f, input, check_round_trip);
}

static const char *fuzz_assembler(struct fuzzer *f, struct bytes input)
{
    struct random choices = choices_for(input.at, input.size);
    spvmill_options *options = module_input_options(f, "");
    const char *text = arena_grow(&f->arena, input.at, input.size, input.size);
    unsigned flags = random_below(&choices, SPVMILL_AS_VERSION_FROM_TEXT << 1);
    spvmill_module module;
    spvmill_status status = spvmill_assemble(f->ctx, options, text, input.size, flags, &module);
    const char *fault = status == SPVMILL_OK ? check_round_trip(f, options, module, &choices)
                                             : check_status(f, status);

    spvmill_options_destroy(options);
    return fault;
}

/* The table */

const struct fuzz_target fuzz_targets[] = {
    {"val", FORM_MODULE, 3000, 10000, fuzz_validator, mutate_any_module},
    {"opt", FORM_MODULE, 4000, 2000, fuzz_optimizer, mutate_valid_module},
    {"reduce", FORM_MODULE, 1200, 200, fuzz_reducer, mutate_any_module},
    {"as", FORM_ASSEMBLY, 2000, 4000, fuzz_assembler, mutate_assembly},
    {"dis", FORM_MODULE, 1500, 3000, fuzz_disassembler, mutate_any_module},
    {"manifest", FORM_MANIFEST, 600, 2000, fuzz_manifest, mutate_manifest},
    {0},
};

const struct fuzz_target *fuzz_find_target(const char *name)
{
    for (const struct fuzz_target *target = fuzz_targets; target->name; target++)
        if (strcmp(target->name, name) == 0)
            return target;
    die("there is no fuzz target \"%s\"", name);
}

void fuzzer_open(struct fuzzer *f)
{
    f->ctx = must_create_context();
    f->judge = must_create_context();
}

void fuzzer_close(struct fuzzer *f)
{
    spvmill_context_destroy(f->ctx);
    spvmill_context_destroy(f->judge);
    arena_destroy(&f->arena);
}
