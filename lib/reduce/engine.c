/* engine.c: spvmill_reduce. Passes take turns to offer chunks of opportunities to the test.
 *
 * 1. A candidate is offered only if it is simpler than the best module, by a measure that cannot
 *    fall for ever. So a reduction ends, and no candidate is longer than the input.
 * 2. No candidate is offered twice.
 * 3. Several are offered at once on the guess that none is interesting. Those after the first that
 *    is are forgotten, so the steps are exactly those of a serial run.
 * 4. A pass gives up its turn after some misses in a row, and gets more with each round: small
 *    chunks of a large module cost many tests, and another pass may soon remove the lot.
 * 5. A pass that has tried all it found rests until a round gains nothing, since it would mostly
 *    repeat its misses. The last round is one in which none rests, and none gains.
 */
#include "context.h"
#include "options.h"
#include "reduce/failure.h"
#include "reduce/finders.h"

enum { FIRST_PATIENCE = 8, MAX_PATIENCE = 1 << 30, MAX_WIDTH = 1024 };

/* What breaks a tie in word count. Less is simpler, and the first field that differs decides. */
struct complexity {
    uint64_t forks;    /* conditional branches with two targets, and loops */
    uint64_t lateness; /* how far down the module the operands are defined */
    uint32_t bound;
};

/* Chunks are taken from the end, since users come after what they use. */
struct cursor {
    uint32_t chunk_size;
    uint32_t end; /* of the next chunk */
    uint32_t misses;
};

enum vigor {
    FRESH,
    RESTING,
    ROUSED, /* from its rest: what it finds is mostly needed, so it starts with chunks of one */
};

struct offered {
    uint64_t hash;
    struct cursor after;
};

struct engine {
    spvmill_context *ctx;
    const spvmill_options *options;
    const spvmill_reducer *reducer;
    spvmill_module input;
    spvmill_reduction *out;

    struct judge judge;
    struct failure failure; /* the input's */
    uint32_t *best;         /* out->module's words */
    struct arena_mark base; /* of the scratch arena, which then holds the subject */
    struct subject subject;
    struct complexity complexity;
    struct map seen; /* by the hash of a candidate */

    size_t width;
    spvmill_module *candidates;
    struct offered *offered;

    uint32_t patience;
    enum vigor *vigor; /* by pass */
    bool cut_short;    /* a pass of this round ran out of patience */
    bool stopped;
    spvmill_status status;
};

static struct complexity complexity_of(const struct index *ix)
{
    struct complexity c = {.bound = ix->bound};

    for (uint32_t inst = 1; inst < ix->inst_count; inst++) {
        const uint32_t *words = index_words(ix, inst);
        uint32_t opcode = ix->insts[inst].opcode;

        c.forks += opcode == SpvOpLoopMerge || (opcode == SpvOpBranchConditional &&
                                                index_word(ix, inst, 2) != index_word(ix, inst, 3));
        for (uint32_t n = 1; n < ix->insts[inst].word_count; n++)
            c.lateness += kind_is_use(index_kinds(ix, inst)[n]) ? index_def(ix, words[n]) : 0;
    }
    return c;
}

static bool is_less_complex(struct complexity a, struct complexity b)
{
    return a.forks != b.forks         ? a.forks < b.forks
           : a.lateness != b.lateness ? a.lateness < b.lateness
                                      : a.bound < b.bound;
}

static uint64_t hash_module(spvmill_module module)
{
    uint64_t hash = module.word_count;

    for (size_t i = 0; i < module.word_count; i++)
        hash = hash_mix(hash, module.words[i]);
    return hash;
}

/* Makes a copy of `module` the subject. All else in the scratch arena is freed. */
static void adopt(struct engine *e, spvmill_module module)
{
    struct subject *s = &e->subject;

    if (module.word_count > 0)
        memcpy(e->best, module.words, module.word_count * sizeof *e->best);
    e->out->module = (spvmill_module){e->best, module.word_count};
    arena_release(&e->ctx->scratch, e->base);
    subject_build(s, &e->ctx->scratch, e->out->module);
    e->complexity = complexity_of(&s->ix);
    s->valid = e->failure.verdict.status == SPVMILL_OK;
    s->masked = e->failure.verdict.unloadable && s->level == LEVEL_DECODED;
    s->target = index_def(&s->ix, e->reducer->target_function);
    if (!e->reducer->test) {
        struct failure failure;

        judge_failure(&e->judge, &s->ix, &failure);
        s->culprit = failure.inst;
    }
}

static void stop(struct engine *e, spvmill_reduction_end end)
{
    e->stopped = true;
    e->out->end = end;
}

static void refuse(struct engine *e, spvmill_status status, const char *rule, const char *cause)
{
    diagnose(&e->ctx->diagnostics, SPVMILL_ERROR, rule, "%s", cause);
    e->status = status;
    stop(e, SPVMILL_REDUCTION_STOPPED);
}

/* Candidates */

static bool deserves_test(struct engine *e, const struct reduction_pass *pass,
                          spvmill_module candidate)
{
    struct index ix;

    index_build(&ix, &e->ctx->scratch, candidate.words, candidate.word_count);
    if (candidate.word_count == e->out->module.word_count &&
        !is_less_complex(complexity_of(&ix), e->complexity))
        return false;
    if (!e->subject.valid || judge_is_valid(&e->judge, &ix))
        return true;
    if (e->reducer->fail_on_validation_error && pass->traits & REDUCTION_SAFE)
        refuse(e, SPVMILL_FAILED, "invalid-step",
               arena_printf(&e->ctx->arena, "the pass %s made an invalid module", pass->name));
    return false;
}

/* Returns whether the chunk gave a candidate worth a test, which is then number `slot`. */
static bool make_candidate(struct engine *e, const struct reduction_pass *pass,
                           const struct opportunity *chunk, uint32_t count, size_t slot)
{
    struct arena *scratch = &e->ctx->scratch;
    struct arena_mark without_words = arena_mark(scratch);
    size_t room = e->out->module.word_count;
    uint32_t *words = ARENA_NEW(scratch, uint32_t, room);
    struct arena_mark with_words = arena_mark(scratch);
    bool worthy = false;
    struct draft d;

    draft_start(&d, scratch, &e->subject);
    reduction_apply(pass, &d, chunk, count);
    e->candidates[slot] = (spvmill_module){words, draft_emit(&d, words, room)};
    if (e->candidates[slot].word_count <= room) {
        e->offered[slot].hash = hash_module(e->candidates[slot]);
        uint32_t *seen = map_put(&e->ctx->arena, &e->seen, e->offered[slot].hash);
        bool is_new = !*seen;

        worthy = is_new && deserves_test(e, pass, e->candidates[slot]);
        *seen |= worthy;
    }
    arena_release(scratch, worthy ? with_words : without_words);
    return worthy;
}

/* The place of the first interesting candidate, or `count`. */
static size_t run_test(struct engine *e, size_t count)
{
    const spvmill_reducer *reducer = e->reducer;
    size_t first;

    if (reducer->test) {
        first = reducer->test(reducer->user, e->candidates, count);
    } else {
        struct index ix;

        index_build(&ix, &e->ctx->scratch, e->candidates->words, e->candidates->word_count);
        first = judge_fails_like(&e->judge, &ix, &e->failure) ? 0 : 1;
    }
    if (first > count) {
        stop(e, SPVMILL_REDUCTION_STOPPED);
        return count;
    }
    e->out->steps += first < count ? first + 1 : count;
    return first;
}

/* Turns */

static bool suits(const struct subject *s, const struct reduction_pass *pass)
{
    return s->level >= pass->needs && !(s->target && pass->traits & REDUCTION_GLOBAL) &&
           !(s->masked && pass->traits & REDUCTION_BOLD);
}

static struct cursor first_cursor(const struct reduction_pass *pass, uint32_t count)
{
    return (struct cursor){pass->traits & REDUCTION_COARSE ? (count + 1) / 2 : count, count, 0};
}

/* Whether there is another chunk, which then ends at cursor->end. */
static bool has_chunk(struct engine *e, const struct reduction_pass *pass, struct cursor *cursor,
                      uint32_t count)
{
    if (cursor->end == 0) {
        uint32_t size = min_u32(cursor->chunk_size, count);

        if (size <= 1 || pass->traits & REDUCTION_COARSE)
            return false;
        cursor->chunk_size = (size + 1) / 2;
        cursor->end = count;
    }
    return cursor->misses < e->patience;
}

/* Fills e->candidates with the next ones, and returns how many there are. */
static size_t gather(struct engine *e, const struct reduction_pass *pass,
                     const opportunity_list *found, struct cursor *cursor)
{
    const spvmill_reducer *reducer = e->reducer;
    size_t count = 0;

    while (count < e->width && !e->stopped && has_chunk(e, pass, cursor, found->count)) {
        uint32_t size = min_u32(cursor->chunk_size, cursor->end);

        if (reducer->step_limit && e->out->steps + count >= reducer->step_limit) {
            if (count == 0)
                stop(e, SPVMILL_REDUCTION_STEP_LIMIT);
            break;
        }
        if (reducer->progress && !reducer->progress(reducer->user, pass->name, e->out))
            stop(e, SPVMILL_REDUCTION_STOPPED);
        cursor->end -= size;
        cursor->misses++;
        if (make_candidate(e, pass, found->at + cursor->end, size, count))
            e->offered[count++].after = *cursor;
    }
    return e->stopped ? 0 : count;
}

/* Returns whether the pass gained anything. */
static bool take_turn(struct engine *e, const struct reduction_pass *pass)
{
    struct arena *scratch = &e->ctx->scratch;
    struct arena_mark after_subject = arena_mark(scratch);
    opportunity_list found = reduction_find(pass, &e->subject);
    struct cursor cursor = first_cursor(pass, found.count);
    enum vigor *vigor = &e->vigor[pass - reduction_passes];
    bool gained = false;

    if (*vigor == ROUSED && !(pass->traits & REDUCTION_COARSE))
        cursor.chunk_size = 1;
    for (;;) {
        struct arena_mark after_found = arena_mark(scratch);
        size_t count = gather(e, pass, &found, &cursor);

        if (count == 0)
            break;
        size_t first = run_test(e, count);
        if (first == count) {
            arena_release(scratch, after_found);
            continue;
        }
        for (size_t i = first + 1; i < count; i++)
            *map_put(&e->ctx->arena, &e->seen, e->offered[i].hash) = false;
        gained = true;
        adopt(e, e->candidates[first]);
        after_subject = arena_mark(scratch);
        if (!suits(&e->subject, pass))
            break;
        found = reduction_find(pass, &e->subject);
        cursor = pass->traits & REDUCTION_COARSE ? first_cursor(pass, found.count)
                                                 : e->offered[first].after;
        cursor.end = min_u32(cursor.end, found.count);
        cursor.misses = 0;
    }
    e->cut_short |= cursor.misses >= e->patience;
    if (cursor.misses > 0 && cursor.misses < e->patience)
        *vigor = RESTING;
    arena_release(scratch, after_subject);
    return gained;
}

/* Returns whether there is work for another. */
static bool run_round(struct engine *e, bool is_first)
{
    bool gained = false, rested = false;

    e->cut_short = false;
    for (size_t n = 0; n < reduction_pass_count && !e->stopped; n++) {
        const struct reduction_pass *pass = &reduction_passes[n];

        if (pass->traits & REDUCTION_FINE && gained && (is_first || e->cut_short))
            break;
        if (pass->traits & REDUCTION_LAST || !suits(&e->subject, pass))
            continue;
        if (e->vigor[n] == RESTING)
            rested = true;
        else
            gained |= take_turn(e, pass);
    }
    for (size_t n = 0; n < reduction_pass_count && !gained; n++)
        if (e->vigor[n] == RESTING)
            e->vigor[n] = ROUSED;
    return !e->stopped && (gained || rested || e->cut_short);
}

static void run_passes(struct engine *e)
{
    e->vigor = ARENA_ZERO(&e->ctx->arena, enum vigor, reduction_pass_count);
    for (e->patience = FIRST_PATIENCE; run_round(e, e->patience == FIRST_PATIENCE);)
        e->patience = min_u32(e->patience, MAX_PATIENCE / 2) * 2;
    for (size_t n = 0; n < reduction_pass_count && !e->stopped; n++)
        if (reduction_passes[n].traits & REDUCTION_LAST && suits(&e->subject, &reduction_passes[n]))
            take_turn(e, &reduction_passes[n]);
}

/* The start */

static void read_input(struct engine *e)
{
    spvmill_context *ctx = e->ctx;
    struct index ix;

    e->judge = (struct judge){&ctx->scratch, &ctx->arena, options_input_rules(e->options),
                              e->options->switches & SWITCH_SKIP_VALIDATION};
    e->width = e->reducer->test && e->reducer->width > 1 ? e->reducer->width : 1;
    e->width = e->width < MAX_WIDTH ? e->width : MAX_WIDTH;
    e->candidates = ARENA_NEW(&ctx->arena, spvmill_module, e->width);
    e->offered = ARENA_NEW(&ctx->arena, struct offered, e->width);
    e->best = ARENA_NEW(&ctx->arena, uint32_t, e->input.word_count);
    e->base = arena_mark(&ctx->scratch);
    index_build(&ix, &ctx->scratch, e->input.words, e->input.word_count);
    judge_failure(&e->judge, &ix, &e->failure);
    adopt(e, (spvmill_module){ix.words, e->input.word_count});
}

static void check_input(struct engine *e)
{
    const spvmill_reducer *reducer = e->reducer;
    const struct subject *s = &e->subject;

    e->candidates[0] = s->module;
    if (reducer->target_function && subject_opcode(s, s->target) != SpvOpFunction)
        refuse(e, SPVMILL_BAD_OPTION, "target-function",
               arena_printf(&e->ctx->arena, "the module has no function with the id %u",
                            reducer->target_function));
    else if (reducer->fail_on_validation_error && !s->valid)
        refuse(e, e->failure.verdict.status, e->failure.rule,
               "the input is invalid, and validation errors were asked to end the reduction");
    else if (!reducer->test && s->valid)
        refuse(e, SPVMILL_FAILED, "not-interesting",
               "the module is valid, so there is no failure to keep; give a test");
    else if (run_test(e, 1) != 0)
        refuse(e, SPVMILL_FAILED, "not-interesting",
               e->stopped ? "the reduction was stopped before the input had been tested"
                          : "the input is not interesting");
    e->out->steps = 0;
}

static spvmill_status reduce(spvmill_context *ctx, void *arguments)
{
    struct engine *e = arguments;

    (void)ctx;
    if (e->input.word_count > INDEX_MAX_WORDS) {
        refuse(e, SPVMILL_FAILED, "header-size", "the module is too long to be reduced");
        return e->status;
    }
    read_input(e);
    check_input(e);
    run_passes(e);
    return e->status;
}

spvmill_status spvmill_reduce(spvmill_context *ctx, const spvmill_options *options,
                              const spvmill_reducer *reducer, const uint32_t *words,
                              size_t word_count, spvmill_reduction *out)
{
    struct engine e = {.ctx = ctx,
                       .options = options,
                       .reducer = reducer,
                       .input = {words, word_count},
                       .out = out};

    *out = (spvmill_reduction){0};
    spvmill_status status = context_call_on(ctx, words, reduce, &e);
    if (status != SPVMILL_OK)
        out->module = (spvmill_module){0};
    return status;
}
