/* compare.c: runs random programs before and after optimising, and compares them bit for bit. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "random/keeping.h"
#include "random/trial.h"
#include "support/isolate.h"
#include "support/peer.h"
#include "support/random.h"
#include "support/tally.h"

static const char usage[] =
    "usage: random-programs [OPTIONS] [-- FLAGS...]\n"
    "Fails if a program gets no valid output, or computes something else afterwards.\n"
    "  -n N        N programs (200)\n"
    "  -s SEED     that of the first (1)\n"
    "  -z N        programs of about N statements; small ones give failures that are easy to read\n"
    "  -l          programs that are rich in loops\n"
    "  -r N        for each program, N flags drawn from FLAGS in a random order. With no FLAGS\n"
    "              they are drawn from all that keep results, and a program may be refused.\n"
    "  -b FLAGS    put these first, also with -r\n"
    "  -d          keep specialization constants at their defaults, for flags that freeze them\n"
    "  -p          check each module with SPIRV-Tools' validator too\n"
    "  -v          print what each pass did; twice, each folding rule too\n"
    "  -o FOLDER   save each failure as SEED.spvasm, SEED.spv and SEED.out.spv\n"
    "  -k          save the programs that pass too";

enum { SECONDS_PER_PROGRAM = 20, MAX_FAILURES_SHOWN = 10 };

struct result {
    uint32_t seed;
    size_t word_count;
    uint64_t steps_before, steps_after;
    bool refused;
    char flags[400], failure[400];
};

struct comparison {
    struct arena arena;
    struct program_request request;
    uint32_t count, first_seed, draw_count, verbosity;
    const char *prefix, *folder;
    bool defaults_only, may_refuse, ask_peer, keep_all;
    string_list flags;
    spvmill_context *ctx;
    struct result *results;
    struct pass_tally *tally;
};

/* One program on its way through. */
struct trial {
    struct result *result;
    const struct program *program;
    const char *flags;
    spvmill_module input, output;
};

static struct trial begin_trial(struct comparison *c, uint32_t job)
{
    struct trial trial = {.result = &c->results[job]};
    struct random random = {c->request.seed = trial.result->seed = c->first_seed + job};
    struct text flags = {.arena = &c->arena};

    arena_reset(&c->arena);
    text_add(&flags, c->prefix);
    for (uint32_t n = 0; n < (c->draw_count ? c->draw_count : c->flags.count); n++)
        text_printf(&flags, "%s%s", flags.chars.count ? " " : "",
                    c->flags.at[c->draw_count ? random_below(&random, c->flags.count) : n]);
    trial.flags = text_string(&flags);
    trial.program = generate_program(&c->arena, c->request);
    trial.input = trial_assemble(&c->arena, trial.program);
    trial.result->word_count = trial.input.word_count;
    return trial;
}

static void end_trial(struct comparison *c, const struct trial *trial, const char *failure)
{
    snprintf(trial->result->failure, sizeof trial->result->failure, "%s", failure ? failure : "");
    snprintf(trial->result->flags, sizeof trial->result->flags, "%s", trial->flags);
    if (!c->folder || (!failure && !c->keep_all))
        return;

    const char *stem = arena_printf(&c->arena, "%s/%u", c->folder, trial->result->seed);
    const char *text = arena_printf(&c->arena, "; --target-env=%s %s\n%s", trial->program->env,
                                    trial->flags, trial->program->text);
    write_file(arena_printf(&c->arena, "%s.spvasm", stem), text, strlen(text));
    write_module(arena_printf(&c->arena, "%s.spv", stem), trial->input);
    if (trial->output.words)
        write_module(arena_printf(&c->arena, "%s.out.spv", stem), trial->output);
}

static const char *optimize(struct comparison *c, struct trial *trial, const char *flags)
{
    spvmill_options *options = must_parse_options(
        arena_printf(&c->arena, "--target-env=%s %s", trial->program->env, flags));
    spvmill_status status = spvmill_optimize(c->ctx, options, trial->input.words,
                                             trial->input.word_count, &trial->output);

    spvmill_options_destroy(options);
    if (status == SPVMILL_OK)
        return NULL;
    trial->output = (spvmill_module){0};
    return arena_printf(&c->arena, "%s: %s", status_name(status),
                        diagnostics_text(&c->arena, c->ctx));
}

static const char *compare_runs(struct comparison *c, struct trial *trial)
{
    for (uint32_t set = 0; set < INPUT_SET_COUNT; set++) {
        struct shader_state before, after;

        generate_inputs(trial->program, set, &before);
        before.specialized &= !c->defaults_only && !keeping_needs_defaults(trial->flags);
        after = before;

        const char *fault = interpret(&c->arena, trial->input, &before);
        if (fault)
            return arena_printf(&c->arena, "the generator or the interpreter is wrong: %s", fault);
        fault = interpret(&c->arena, trial->output, &after);
        if (!fault)
            fault = trial_difference(&c->arena, &before, &after);
        if (fault)
            return arena_printf(&c->arena, "wrong result with input set %u: %s", set, fault);
        trial->result->steps_before += before.steps;
        trial->result->steps_after += after.steps;
    }
    return NULL;
}

static const char *ask_peer(struct comparison *c, const struct trial *trial, const char *side,
                            spvmill_module module)
{
    const char *objection =
        c->ask_peer ? peer_objection(&c->arena, trial->program->env, module) : NULL;

    return objection ? arena_printf(&c->arena, "spirv-val rejects the %s: %s", side, objection)
                     : NULL;
}

/* The fewest passes after which the results differ, found by bisection. */
static const char *blame(struct comparison *c, struct trial trial)
{
    uint32_t good = 0, bad = 1 << 10;

    while (good + 1 < bad) {
        uint32_t limit = (good + bad) / 2;
        const char *flags = arena_printf(&c->arena, "%s --pass-limit=%u", trial.flags, limit);

        *(optimize(c, &trial, flags) || compare_runs(c, &trial) ? &bad : &good) = limit;
    }
    return arena_printf(&c->arena, " (from --pass-limit=%u on)", bad);
}

/* A transforming pass has said why it cannot do what was asked. */
static bool was_refused(const struct comparison *c, const struct trial *trial)
{
    size_t count;
    const spvmill_diagnostic *messages = spvmill_diagnostics(c->ctx, &count);

    return count == 1 && messages->severity == SPVMILL_ERROR &&
           keeping_allows_refusal(trial->flags, messages);
}

static const char *judge(struct comparison *c, struct trial *trial)
{
    const char *failure = ask_peer(c, trial, "input", trial->input);

    if (failure)
        return failure;
    if ((failure = optimize(c, trial, trial->flags))) {
        trial->result->refused = c->may_refuse && was_refused(c, trial);
        return trial->result->refused ? NULL : failure;
    }
    tally_add(c->tally, spvmill_last_statistics(c->ctx));
    trial->output = copy_module(&c->arena, trial->output);
    if ((failure = ask_peer(c, trial, "output", trial->output)) ||
        !(failure = compare_runs(c, trial)))
        return failure;
    return arena_printf(&c->arena, "%s%s", failure, blame(c, *trial));
}

static void run_program(void *user, uint32_t job)
{
    struct trial trial = begin_trial(user, job);

    end_trial(user, &trial, judge(user, &trial));
}

static void lose_program(void *user, uint32_t job, const char *how)
{
    struct trial trial = begin_trial(user, job);

    end_trial(user, &trial, how);
}

static int by_size(const void *a, const void *b)
{
    const struct result *x = a, *y = b;

    return (x->word_count > y->word_count) - (x->word_count < y->word_count);
}

/* Returns the number of failures, and shows the smallest. */
static uint32_t report(struct comparison *c)
{
    uint32_t failure_count = 0, refusal_count = 0;
    double before = 0, after = 0;

    qsort(c->results, c->count, sizeof *c->results, by_size);
    for (const struct result *r = c->results; r < c->results + c->count; r++)
        if (!*r->failure) {
            refusal_count += r->refused;
            before += (double)r->steps_before;
            after += (double)r->steps_after;
        } else if (failure_count++ < MAX_FAILURES_SHOWN) {
            printf("FAIL seed %u, %zu words, %s\n  %s\n", r->seed, r->word_count, r->flags,
                   r->failure);
        }
    if (c->verbosity > 0)
        tally_print_passes(c->tally);
    if (c->verbosity > 1)
        tally_print_rules(c->tally);
    printf("instructions executed: %.0f before, %.0f after\n", before, after);
    printf("programs: %u passed, %u refused, %u failed\n", c->count - failure_count - refusal_count,
           refusal_count, failure_count);
    return failure_count;
}

static void parse_option(struct comparison *c, int option)
{
    /* clang-format off */
    switch (option) {
    case 'n': c->count = must_parse_count(optarg); break;
    case 's': c->first_seed = must_parse_count(optarg); break;
    case 'z': c->request.size = must_parse_count(optarg); break;
    case 'l': c->request.loop_rich = true; break;
    case 'r': c->draw_count = must_parse_count(optarg); break;
    case 'b': c->prefix = optarg; break;
    case 'd': c->defaults_only = true; break;
    case 'p': c->ask_peer = true; break;
    case 'v': c->verbosity++; break;
    case 'o': c->folder = optarg; break;
    case 'k': c->keep_all = true; break;
    default: die("%s", usage);
    }
    /* clang-format on */
}

int main(int argc, char **argv)
{
    struct comparison c = {.count = 200, .first_seed = 1, .prefix = ""};
    struct arena lasting = {0};

    for (int option; (option = getopt(argc, argv, "+n:s:z:lr:b:dpvo:k")) != -1;)
        parse_option(&c, option);
    if ((optind == argc && !c.draw_count) || c.count == 0)
        die("%s", usage);
    if (c.ask_peer)
        peer_require();
    c.may_refuse = optind == argc;
    c.flags = c.may_refuse ? keeping_flags(&lasting)
                           : (string_list){.at = argv + optind, .count = (uint32_t)(argc - optind)};
    spvmill_options_destroy(must_parse_options(arena_printf(
        &c.arena, "%s %s", c.prefix, join_strings(&c.arena, c.flags.at, (int)c.flags.count))));
    c.ctx = must_create_context();
    c.results = isolate_shared_memory(c.count * sizeof *c.results);
    c.tally = tally_create();

    isolate_run(
        &(struct isolated_jobs){c.count, SECONDS_PER_PROGRAM, &c, run_program, lose_program});
    uint32_t failure_count = report(&c);
    spvmill_context_destroy(c.ctx);
    arena_destroy(&c.arena);
    arena_destroy(&lasting);
    return failure_count ? EXIT_FAILURE : EXIT_SUCCESS;
}
