/* optimize.c: takes one module through validation, the passes, and validation again.
 *
 * An attempt loads the input, runs a part of the pipeline and checks the result. If the whole
 * pipeline fails through our fault, a second attempt runs the transforming passes alone.
 */
#include "optimize.h"

#include "context.h"
#include "fold/fold.h"
#include "ir/debug.h"
#include "options.h"
#include "passes/shortcuts.h"
#include "passes/transform/canonical_ids.h"

enum { LEAST_MEMORY_BUDGET = 512 << 20, MEMORY_PER_WORD = 1024 }; /* bytes, in each arena */
enum { MOST_ERRORS_SEARCHED = 1000 };
/* About what is reserved for each instruction in two arenas, and for each word in the third. */
enum { TABLE_BYTES = 160, SCRATCH_BYTES = 64, INDEX_AND_RESULT_BYTES = 12 };

struct job {
    spvmill_context *ctx;
    const spvmill_options *options;
    spvmill_module input;
    spvmill_module *out;

    struct index ix;
    struct arena_mark tables_start;
    struct val_verdict verdict;
    /* A result is held to the rules as far as the input kept them. Only legalising makes the two
     * sets of relaxations differ. */
    struct val_options input_rules;
    uint32_t result_relaxations;
    bool is_trusted;       /* the caller validates the input and the result */
    bool is_midway;        /* between passes, when legalising may be still to come */
    spvmill_module edited; /* the module as it stands, in an attempt that has no IR */
    struct ledger ledger;
    uint32_t passes_run; /* optimising ones, for the result */
};

struct attempt {
    struct ir ir;
    struct pipeline_run run;
    spvmill_module result;
    size_t instructions;
    const spvmill_rule_statistics *rules;
    size_t rule_count;
    const char *failure; /* NULL if there is a result */
};

static size_t count_instructions(const struct index *ix)
{
    return ix->inst_count - ix->first_code - ix->line_count;
}

/* Of the input or a result, which are known to be well framed. */
static size_t words_without_debug(const struct job *job, spvmill_module module)
{
    struct map debug_sets = {0};
    size_t word_count = module.word_count;

    for (size_t at = SPIRV_HEADER_WORDS, length; at < module.word_count; at += length) {
        const uint32_t *words = module.words + at;
        uint32_t opcode = words[0] & SpvOpCodeMask;

        length = words[0] >> SpvWordCountShift;
        if (opcode == SpvOpFunction && !debug_sets.count && !job->ix.has_lines)
            break;
        if (opcode == SpvOpExtInstImport &&
            debug_is_set(grammar_find_set((const char *)(words + 2))))
            *map_put(&job->ctx->arena, &debug_sets, words[1]) = true;
        else if (grammar_op(opcode)->op_class != CLASS_Debug &&
                 !(opcode_is_ext_inst(opcode) && map_get(&debug_sets, words[3])))
            continue;
        word_count -= length;
    }
    return word_count;
}

/* Checking a result */

/* The validator takes the memory of the IR, unless that is in use. */
static struct arena *validator_memory(const struct job *job)
{
    return job->is_midway ? &job->ctx->scratch : &job->ctx->tables;
}

/* A rule that the result breaks and the input kept, or VAL_MAX_RULES. */
static uint32_t newly_broken(const struct val_verdict *result, const struct val_verdict *input)
{
    for (uint32_t i = 0; i < COUNT_OF(result->broken); i++)
        if (result->broken[i] & ~input->broken[i])
            return i * 64 + bits_lowest(result->broken[i] & ~input->broken[i]);
    return VAL_MAX_RULES;
}

static _Noreturn void reject(struct job *job, struct ir *ir, const struct index *ix,
                             const struct val_options *options, uint32_t rule)
{
    struct diagnostics found = {.arena = &job->ctx->arena};
    struct val_options wordy = *options;
    struct val_verdict verdict;

    /* The faults that the input had too may come first. */
    wordy.limits[LIMIT_ERRORS] = MOST_ERRORS_SEARCHED;
    val_module(validator_memory(job), ix, &wordy, &found, &verdict);
    for (uint32_t i = 0; i < found.list.count; i++) {
        const spvmill_diagnostic *error = &found.list.at[i];

        if (strcmp(error->rule, val_rule_id(rule)) == 0)
            ir_give_up(ir, "the result breaks the rule %s: %s%s%s", error->rule, error->message,
                       error->instruction ? ", in " : "",
                       error->instruction ? error->instruction : "");
    }
    ir_give_up(ir, "the result breaks the rule %s", val_rule_id(rule));
}

/* Returns whether the result is thereby known to keep the universal rules. */
static bool check_rules(struct job *job, struct ir *ir, const struct index *ix,
                        const struct env *env)
{
    struct arena *scratch = validator_memory(job);
    struct val_options rules = job->input_rules;
    struct val_verdict verdict, input_verdict = job->verdict;

    rules.env = env;
    if (!job->is_midway)
        rules.relaxations = job->result_relaxations;
    val_module(scratch, ix, &rules, NULL, &verdict);
    if (verdict.status == SPVMILL_OK)
        return true;
    /* Without this one, the input's validation would end before it came to the other rules. */
    rules.relaxations |= job->input_rules.relaxations & RELAX_DEBUG_FORWARD;
    if (env != job->input_rules.env)
        val_module(scratch, &job->ix, &rules, NULL, &input_verdict);
    uint32_t rule = newly_broken(&verdict, &input_verdict);
    if (rule < VAL_MAX_RULES)
        reject(job, ir, ix, &rules, rule);
    return verdict.only_layout;
}

/* A shader that is valid for Vulkan stays so, even if the user named no environment. */
static const struct env *strictest_environment(const struct job *job, uint32_t version)
{
    const struct index *ix = &job->ix;
    const struct env *vulkan = env_oldest_vulkan(version);
    uint32_t inst = 1;

    while (inst < ix->first_code && ix->insts[inst].opcode != SpvOpMemoryModel)
        inst++;
    return vulkan && job->input_rules.env->api == API_UNIVERSAL && inst < ix->first_code &&
                   index_word(ix, inst, 2) != SpvMemoryModelOpenCL
               ? vulkan
               : job->input_rules.env;
}

/* Gives up if the result breaks a rule that the input kept. */
static void check_result(struct job *job, struct ir *ir, spvmill_module result)
{
    struct arena *scratch = &job->ctx->scratch;
    struct arena_mark mark = arena_mark(scratch);
    struct index ix;

    index_build(&ix, scratch, result.words, result.word_count);
    const struct env *strictest = strictest_environment(job, ix.version);
    if (!check_rules(job, ir, &ix, strictest) && strictest != job->input_rules.env)
        check_rules(job, ir, &ix, job->input_rules.env);
#ifndef NDEBUG
    if (!job->is_midway && ir->emitted_size != count_instructions(&ix))
        ir_give_up(ir, "%zu instructions were counted, and %zu emitted", ir->emitted_size,
                   count_instructions(&ix));
#endif
    arena_release(scratch, mark);
}

/* Attempts */

static spvmill_module current_module(struct job *job, const struct pipeline_run *run)
{
    uint32_t max_bound = job->options->val.limits[LIMIT_ID_BOUND];

    if (run->ir->canonical_ids && !run->ir->renumber)
        return canonical_ids(run->ir, ir_emit(run->ir, max_bound), max_bound);
    if (run->changed)
        return job->edited.words ? job->edited : ir_emit(run->ir, max_bound);
    size_t byte_size = job->ix.word_count * sizeof(uint32_t);
    return (spvmill_module){arena_grow(&job->ctx->arena, job->ix.words, byte_size, byte_size),
                            job->ix.word_count};
}

static void watch(struct pipeline_run *run, const char *pass)
{
    struct job *job = run->watcher;
    spvmill_module module = current_module(job, run);

    if (job->ctx->observer && run->part == PIPELINE_WHOLE)
        job->ctx->observer(job->ctx->observer_user, pass, module);
    /* Within legalisation a pointer's type may be wrong for a while. */
    job->is_midway = true;
    if (job->options->switches & SWITCH_VALIDATE_AFTER_ALL && !run->ir->legalizing)
        check_result(job, run->ir, module);
}

static void run_passes(struct job *job, struct attempt *attempt)
{
    struct ir *ir = &attempt->ir;
    struct pipeline_run *run = &attempt->run;

    ledger_switch(run->ledger, STAGE_LOAD, run->ledger->instructions);
    job->edited = (spvmill_module){0};
    if (!shortcuts_take(run, &job->ctx->arena, &job->ctx->scratch, &job->ix, &job->edited)) {
        ir_load(ir, &job->ctx->tables, &job->ctx->scratch, &job->ix);
        ir->output = &job->ctx->arena;
        if (!job->ctx->fold_cache)
            job->ctx->fold_cache = fold_cache_create(&job->ctx->lasting);
        ir->fold_cache = job->ctx->fold_cache;
        pipeline_run(run);
    }
    if (!run->watch)
        run->last_pass = NULL;
    ledger_switch(run->ledger, STAGE_EMIT, ir->code_size);
    attempt->result = current_module(job, run);
}

static const char *keep_text(struct arena *arena, const char *text)
{
    return text ? arena_printf(arena, "%s", text) : NULL;
}

/* Frees the IR. Its counts stay, and it can still give up. */
static void retire_ir(const struct job *job, struct attempt *attempt)
{
    spvmill_context *ctx = job->ctx;

    attempt->ir.arena = &ctx->arena;
    attempt->rules = fold_statistics(&attempt->ir, &attempt->rule_count);
    attempt->failure = keep_text(&ctx->arena, attempt->failure);
    attempt->run.live_inputs = keep_text(&ctx->arena, attempt->run.live_inputs);
    attempt->run.stage_mismatch = keep_text(&ctx->arena, attempt->run.stage_mismatch);
    arena_release(&ctx->tables, job->tables_start);
}

static void check_attempt(struct job *job, struct attempt *attempt)
{
    struct ledger *ledger = attempt->run.ledger;
    spvmill_pass_statistics *emit = ledger_switch(ledger, STAGE_VALIDATE, ledger->instructions);

    job->is_midway = false;
    if (attempt->run.changed && !job->is_trusted)
        check_result(job, &attempt->ir, attempt->result);
    attempt->instructions =
        attempt->run.changed ? attempt->ir.emitted_size : (size_t)job->ledger.instructions;
    emit->instructions_removed += ledger->instructions - (int64_t)attempt->instructions;
    emit->changed = emit->instructions_removed;
    ledger_switch(ledger, STAGE_VALIDATE, ledger->instructions);
}

/* Far more than any module needs: it only ends a runaway. A watcher has the module emitted again
 * and again, which must not change the result, so then there is none. */
static size_t memory_budget(const struct job *job, const struct attempt *attempt)
{
    uint64_t byte_size = LEAST_MEMORY_BUDGET + (uint64_t)job->ix.word_count * MEMORY_PER_WORD;

    return attempt->run.watch || byte_size > SIZE_MAX / 2 ? 0 : (size_t)byte_size;
}

static void confine(spvmill_context *ctx, jmp_buf *escape, size_t byte_size)
{
    ctx->arena.escape = ctx->scratch.escape = ctx->tables.escape = escape;
    arena_limit(&ctx->tables, byte_size);
    arena_limit(&ctx->arena, byte_size);
    arena_limit(&ctx->scratch, byte_size);
}

/* Returns whether the attempt still stands. */
static bool try_step(struct job *job, struct attempt *attempt,
                     void (*step)(struct job *job, struct attempt *attempt))
{
    spvmill_context *ctx = job->ctx;
    jmp_buf *outer = ctx->arena.escape;
    struct arena_mark mark = arena_mark(&ctx->scratch);
    jmp_buf escape;

    confine(ctx, &escape, memory_budget(job, attempt));
    switch (setjmp(escape)) {
    case 0:
        step(job, attempt);
        break;
    case ESCAPE_GAVE_UP:
        attempt->failure = attempt->ir.failure;
        break;
    case ESCAPE_OVER_LIMIT:
        attempt->failure = "the memory budget ran out";
        break;
    default:
        longjmp(*outer, ESCAPE_NO_MEMORY);
    }
    confine(ctx, outer, 0);
    arena_release(&ctx->scratch, mark);
    return !attempt->failure;
}

/* Each attempt has the ledger as it stood after the input was validated. */
static struct attempt *make_attempt(struct job *job, enum pipeline_part part)
{
    struct arena *arena = &job->ctx->arena;
    struct attempt *attempt = ARENA_ZERO(arena, struct attempt, 1);
    struct ledger *ledger = ARENA_NEW(arena, struct ledger, 1);
    bool watched = job->ctx->observer || job->options->switches & SWITCH_VALIDATE_AFTER_ALL;

    *ledger = job->ledger;
    ledger->rows = ARENA_NEW(arena, spvmill_pass_statistics, STAGE_COUNT);
    attempt->run = (struct pipeline_run){.ir = &attempt->ir,
                                         .options = &job->options->pipeline,
                                         .part = part,
                                         .ledger = ledger,
                                         .watch = watched ? watch : NULL,
                                         .watcher = job};
    if (part == PIPELINE_WHOLE && options_explain_loops(job->options))
        attempt->run.notes = &job->ctx->diagnostics;
    try_step(job, attempt, run_passes);
    retire_ir(job, attempt);
    return attempt;
}

/* -Os never gives more bytes than the same flags without it. */
static struct attempt *smaller_attempt(struct job *job, struct attempt *whole)
{
    size_t word_count = words_without_debug(job, whole->result);

    if (job->options->pipeline.steps.count == 1 &&
        word_count <= words_without_debug(job, (spvmill_module){job->ix.words, job->ix.word_count}))
        return whole;
    struct attempt *plain = make_attempt(job, PIPELINE_WITHOUT_SIZE_RECIPE);
    return !plain->failure && words_without_debug(job, plain->result) < word_count ? plain : whole;
}

static void explain_failure(struct job *job, const struct attempt *attempt,
                            spvmill_severity severity)
{
    const char *pass = attempt->run.last_pass;
    bool falls_back = severity == SPVMILL_WARNING;
    const char *rule = attempt->ir.failure_rule;

    diagnose(&job->ctx->diagnostics, severity,
             falls_back ? "fallback"
             : rule     ? rule
                        : "no-result",
             "%s%s%s%s", falls_back ? "fallback, so the module is not optimised: " : "",
             pass ? pass : "", pass ? ": " : "", attempt->failure);
}

static void deliver(struct job *job, const struct attempt *attempt)
{
    *job->out = attempt->result;
    job->passes_run = attempt->run.passes_run;
    if (attempt->run.stage_mismatch)
        diagnose(&job->ctx->diagnostics, SPVMILL_WARNING, "next-stage", "%s",
                 attempt->run.stage_mismatch);
    if (attempt->run.live_inputs)
        diagnose(&job->ctx->diagnostics, SPVMILL_NOTE, "live-inputs", "%s",
                 attempt->run.live_inputs);
    job->ctx->statistics = (spvmill_statistics){
        .instructions_in = (size_t)job->ledger.instructions,
        .instructions_out = attempt->instructions,
        .passes = attempt->run.ledger->rows,
        .pass_count = attempt->run.ledger->row_count,
        .rules = attempt->rules,
        .rule_count = attempt->rule_count,
    };
}

static spvmill_status transform(struct job *job)
{
    struct attempt *attempt = make_attempt(job, PIPELINE_WHOLE);

    if (!attempt->failure && options_have_pass(job->options, PASS_OS))
        attempt = smaller_attempt(job, attempt);
    if (!attempt->failure && try_step(job, attempt, check_attempt)) {
        deliver(job, attempt);
        return SPVMILL_OK;
    }
    struct attempt *plain =
        attempt->ir.failure_rule ? attempt : make_attempt(job, PIPELINE_TRANSFORMS);
    if (plain->failure || !try_step(job, plain, check_attempt)) {
        explain_failure(job, plain, SPVMILL_ERROR);
        return SPVMILL_FAILED;
    }
    explain_failure(job, attempt, SPVMILL_WARNING);
    deliver(job, plain);
    return SPVMILL_FALLBACK;
}

/* The public functions */

static spvmill_status validate(spvmill_context *ctx, void *arguments)
{
    struct job *job = arguments;

    if (job->out && job->input.word_count - 1 < INDEX_MAX_WORDS &&
        job->input.words[0] == SpvMagicNumber)
        arena_expect(&ctx->arena, job->input.word_count * INDEX_AND_RESULT_BYTES);
    bool is_known = index_build(&job->ix, &ctx->arena, job->input.words, job->input.word_count) &&
                    job->ix.version <= SPIRV_VERSION(NEWEST_MINOR);

    if (job->out) {
        arena_expect(&ctx->tables, (size_t)job->ix.inst_count * TABLE_BYTES);
        arena_expect(&ctx->scratch, (size_t)job->ix.inst_count * SCRATCH_BYTES);
    }
    job->tables_start = arena_mark(&ctx->tables);
    if (job->is_trusted && is_known)
        return SPVMILL_OK;
    val_module(&ctx->tables, &job->ix, &job->input_rules, &ctx->diagnostics, &job->verdict);
    return job->verdict.status;
}

static void choose_relaxations(struct job *job)
{
    const uint32_t illegal = RELAX_BEFORE_LEGALIZATION | RELAX_LOGICAL_POINTER;
    uint32_t asked = job->input_rules.relaxations;

    job->result_relaxations = asked;
    job->input_rules = options_input_rules(job->options);
    if (options_have_pass(job->options, PASS_LEGALIZE) && asked & RELAX_BEFORE_LEGALIZATION)
        job->result_relaxations &= ~illegal;
}

static spvmill_status optimize(spvmill_context *ctx, struct job *job)
{
    uint32_t message_count = ctx->diagnostics.list.count;

    ledger_open(&job->ledger);
    choose_relaxations(job);
    spvmill_status status = validate(ctx, job);
    if (status != SPVMILL_OK) {
        if (status != SPVMILL_INVALID || job->verdict.unloadable ||
            !(job->options->switches & SWITCH_SKIP_VALIDATION))
            return status;
        /* The messages stop at a limit, and the rules that are broken must not. */
        ctx->diagnostics.list.count = message_count;
        val_module(&ctx->tables, &job->ix, &job->input_rules, NULL, &job->verdict);
        if (job->verdict.unloadable)
            return validate(ctx, job);
    }
    job->ledger.instructions = (int64_t)count_instructions(&job->ix);
    return transform(job);
}

spvmill_status spvmill_validate(spvmill_context *ctx, const spvmill_options *options,
                                const uint32_t *words, size_t word_count)
{
    struct job job = {
        .ctx = ctx, .options = options, .input = {words, word_count}, .input_rules = options->val};

    return context_call_on(ctx, words, validate, &job);
}

spvmill_status optimize_steps(spvmill_context *ctx, const spvmill_options *options,
                              spvmill_module *module, uint32_t *passes_run)
{
    struct job job = {.ctx = ctx,
                      .options = options,
                      .input = *module,
                      .input_rules = options->val,
                      .is_trusted = options->switches & SWITCH_VALIDATE_ELSEWHERE,
                      .out = module};
    spvmill_status status = optimize(ctx, &job);

    *passes_run = job.passes_run;
    return status;
}
