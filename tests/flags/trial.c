/* trial.c: runs each flag on each module, in child processes, and judges the two results. */
#include "flags/trial.h"

#include "ir/ir.h"
#include "spirv/env.h"
#include "support/isolate.h"
#include "support/modules.h"

enum { SECONDS_PER_TRIAL = 30 };

struct trial {
    struct comparison *c;
    const struct corpus_entry *entry;
    const struct subject *subject;
    struct outcome *outcome;
    spvmill_module input, ours, theirs;
};

/* Our validator is far faster, so spirv-val is asked only before a module is left out. */
static bool peer_result_is_valid(struct comparison *c, spvmill_module module)
{
    return module.word_count &&
           (spvmill_validate(c->ctx, c->plain, module.words, module.word_count) == SPVMILL_OK ||
            !memo_validate(&c->memo, &c->scratch, env_default()->name, module));
}

/* A module that the peer cannot prepare is taken as it is. */
static spvmill_module input_for(struct comparison *c, const struct corpus_entry *entry,
                                const char *preparation)
{
    if (c->held_entry == entry && c->held_preparation == preparation)
        return c->held_input;
    arena_reset(&c->held);
    c->held_input = corpus_load(&c->held, c->ctx, entry);
    if (preparation && c->held_input.word_count) {
        spvmill_module prepared =
            memo_optimize(&c->memo, &c->held, NULL, preparation, c->held_input);

        if (peer_result_is_valid(c, prepared))
            c->held_input = prepared;
    }
    c->held_entry = entry;
    c->held_preparation = preparation;
    return c->held_input;
}

static void end_as(struct outcome *outcome, enum ending ending, const char *message)
{
    outcome->ending = ending;
    snprintf(outcome->message, sizeof outcome->message, "%.*s", (int)strcspn(message, "\n|"),
             message);
}

static bool breaks_invariant(const struct trial *t, spvmill_module result)
{
    effect_measure *invariant = t->subject->effect ? t->subject->effect->invariant : NULL;

    return invariant && effect_sum(&t->c->scratch, invariant, result) !=
                            effect_sum(&t->c->scratch, invariant, t->input);
}

static void check_validity(struct trial *t)
{
    struct comparison *c = t->c;
    const char *envs[] = {t->entry->env, env_default()->name};

    if (same_module(t->ours, t->input))
        return;
    if (breaks_invariant(t, t->ours))
        end_as(t->outcome, ENDING_INVALID, "the result changes what this flag must keep");
    /* What is valid for Vulkan keeps the universal rules too. */
    for (size_t n = !t->entry->env; n < COUNT_OF(envs); n++) {
        const char *objection = memo_validate(&c->memo, &c->scratch, envs[n], t->ours);

        if (!objection)
            return;
        if (t->theirs.word_count ? !memo_validate(&c->memo, &c->scratch, envs[n], t->theirs)
                                 : n == COUNT_OF(envs) - 1) {
            end_as(t->outcome, ENDING_INVALID, objection);
            return;
        }
    }
}

/* Returns whether there is a result. */
static bool run_ours(struct trial *t, const spvmill_options *options)
{
    struct comparison *c = t->c;
    spvmill_status status =
        spvmill_optimize(c->ctx, options, t->input.words, t->input.word_count, &t->ours);

    if (status != SPVMILL_OK) {
        end_as(t->outcome,
               status == SPVMILL_FALLBACK ? ENDING_FALLBACK
               : t->outcome->is_left_out  ? ENDING_BOTH_REFUSE
                                          : ENDING_REFUSED,
               diagnostics_text(&c->scratch, c->ctx));
        t->ours = (spvmill_module){0};
        return false;
    }
    t->ours = copy_module(&c->scratch, t->ours);
    check_validity(t);
    return true;
}

/* The measure of what we make of the input by loading and emitting it, with no pass. */
static uint64_t measure_normal_form(struct trial *t)
{
    struct arena *arena = &t->c->scratch, scratch = {0};
    struct ir *ir = ARENA_ZERO(arena, struct ir, 1);

    ir_load(ir, arena, &scratch, &view_create(arena, t->input)->ix);
    uint64_t sum = effect_sum(arena, t->subject->effect->measure, ir_emit(ir, SPIRV_MAX_ID_BOUND));
    arena_destroy(&scratch);
    return sum;
}

/* What loading and emitting do by themselves counts only if it is all that the peer does. */
static void judge_ours(struct trial *t, uint64_t before, uint64_t theirs)
{
    const struct effect *effect = t->subject->effect;
    struct outcome *outcome = t->outcome;
    uint64_t ours = effect_sum(&t->c->scratch, effect->measure, t->ours);

    outcome->as_much = !effect_shows(effect, ours, theirs);
    outcome->by_us =
        effect_shows(effect, before, ours) && ((outcome->by_peer && outcome->as_much) ||
                                               effect_shows(effect, measure_normal_form(t), ours));
}

static void judge_effects(struct trial *t)
{
    const struct effect *effect = t->subject->effect;
    struct outcome *outcome = t->outcome;
    uint64_t before = effect_sum(&t->c->scratch, effect->measure, t->input);
    uint64_t theirs = effect_sum(&t->c->scratch, effect->measure, t->theirs);

    outcome->by_peer = effect_shows(effect, before, theirs);
    if (!t->ours.word_count)
        return;
    judge_ours(t, before, theirs);
    if (outcome->by_peer && !outcome->by_us && t->subject->second_try &&
        run_ours(t, t->subject->second_try)) {
        judge_ours(t, before, theirs);
        outcome->needed_second_try = outcome->by_us;
    }
}

static void save(const struct trial *t)
{
    struct comparison *c = t->c;
    const struct outcome *outcome = t->outcome;
    const char *sides[] = {"before", "ours", "peer"};
    spvmill_module modules[] = {t->input, t->ours, t->theirs};
    bool is_listed = outcome->ending != ENDING_FINE ||
                     (outcome->by_peer && !(outcome->by_us && outcome->as_much));

    if (c->saves_all
            ? !t->ours.word_count || same_module(t->ours, t->input) || outcome->needed_second_try
            : !is_listed)
        return;
    for (size_t n = 0; n < COUNT_OF(sides); n++)
        if (modules[n].word_count)
            write_module(arena_printf(&c->scratch, "%s/%s/%s/%s%s", c->folder, t->subject->name,
                                      sides[n], t->entry->path, t->entry->is_text ? ".spv" : ""),
                         modules[n]);
}

static void run_trial(void *user, uint32_t job)
{
    struct comparison *c = user;
    struct trial t = {.c = c,
                      .entry = &c->entries.at[job / c->subjects.count],
                      .subject = &c->subjects.at[job % c->subjects.count],
                      .outcome = &c->outcomes[job]};

    if (t.outcome->is_done)
        return;
    *t.outcome = (struct outcome){0};
    arena_reset(&c->scratch);
    t.input = input_for(c, t.entry, t.subject->preparation);
    if (!t.input.word_count)
        die("%s cannot be assembled with these SPIRV-Headers", t.entry->path);
    t.theirs = memo_optimize(&c->memo, &c->scratch, t.subject->program, t.subject->flags, t.input);
    t.outcome->is_left_out = !same_module(t.input, t.theirs) &&
                             (!peer_result_is_valid(c, t.theirs) || breaks_invariant(&t, t.theirs));
    run_ours(&t, t.subject->options);
    if (t.subject->effect && !t.outcome->is_left_out)
        judge_effects(&t);
    if (c->folder)
        save(&t);
    t.outcome->is_done = true;
}

static void lose_trial(void *user, uint32_t job, const char *how)
{
    struct comparison *c = user;

    if (memo_blames_peer(&c->memo, how))
        return;
    end_as(&c->outcomes[job], ENDING_CRASH, how);
    c->outcomes[job].is_done = true;
}

/* A trial that the peer has ended is run again, and then finds that in the memo. */
void run_trials(struct comparison *c)
{
    uint32_t count = c->entries.count * c->subjects.count;

    c->outcomes = isolate_shared_memory(count * sizeof *c->outcomes);
    for (uint32_t job = 0; job < count; job++)
        while (!c->outcomes[job].is_done)
            isolate_run(
                &(struct isolated_jobs){count, SECONDS_PER_TRIAL, c, run_trial, lose_trial});
}
