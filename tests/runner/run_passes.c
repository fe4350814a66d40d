/* run_passes.c: runs the file-based pass tests.
 *
 * usage: run-passes [-v] [FILE.spvasm | FOLDER]...      with none, all of tests/passes
 *
 * With none, each pass of the table must also have been run alone on a module that it changes, and
 * on one that it leaves word for word.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "passes/pipeline.h"
#include "runner/script.h"
#include "spirv/grammar.h"
#include "support/isolate.h"
#include "support/modules.h"
#include "support/peer.h"

enum { SECONDS_PER_FILE = 60 };

struct tally {
    uint32_t passed, failed, skipped;
    bool has_acted[PASS_COUNT], has_held_back[PASS_COUNT];
};

struct runner {
    struct arena arena;
    spvmill_context *ctx;
    string_list paths;
    bool verbose;
    struct tally *tally;
};

/* Whether this build's grammar has an extension, an opcode or a capability of that name. */
static bool grammar_has(const char *name)
{
    const struct grammar_set *core = &grammar_sets[SET_CORE];
    const struct grammar_kind *capability = &grammar_kinds[KIND_Capability];
    size_t length = strlen(name);

    return grammar_find_name(grammar_extensions, EXTENSION_COUNT, name, length) ||
           grammar_find_name(core->names, core->name_count, name, length) ||
           grammar_find_name(capability->names, capability->name_count, name, length);
}

static const char *with_diagnostics(struct runner *r, const struct script_run *run,
                                    const char *cause)
{
    return arena_printf(&r->arena, "%u: %s\n%s", run->line, cause,
                        diagnostics_text(&r->arena, r->ctx));
}

/* The peer's objection to an output whose input it accepts, or NULL. */
static const char *second_opinion(struct runner *r, const struct script_run *run,
                                  spvmill_module input, spvmill_module output)
{
    static const char flag[] = "--target-env=";
    const char *env = NULL;

    for (uint32_t n = 0; n < run->flags.count; n++)
        if (strncmp(run->flags.at[n], flag, strlen(flag)) == 0)
            env = run->flags.at[n] + strlen(flag);
    const char *objection = peer_objection(&r->arena, env, output);
    return objection && !peer_objection(&r->arena, env, input) ? objection : NULL;
}

static const char *match_text(struct runner *r, const struct script_run *run, const char *text)
{
    if (r->verbose)
        printf("; %s\n%s", run->command, text);
    return match_checks(&r->arena, &run->checks, text);
}

static const char *judge_refusal(struct runner *r, const struct script_run *run)
{
    if (!run->must_fail)
        return with_diagnostics(r, run, "spvmill refuses it");
    return match_text(r, run, diagnostics_text(&r->arena, r->ctx));
}

/* The run's pass if it has just one, or else PASS_COUNT. */
static enum pass_id only_pass(const struct script_run *run)
{
    enum pass_id only = PASS_COUNT;
    uint32_t count = 0;

    for (uint32_t n = 0; n < run->flags.count; n++) {
        size_t length = strcspn(run->flags.at[n], "=");

        for (enum pass_id pass = 0; pass < PASS_COUNT; pass++) {
            const char *name = pass_flag(pass)->name;

            if (strncmp(name, run->flags.at[n], length) == 0 && !name[length]) {
                only = pass;
                count++;
            }
        }
    }
    return count == 1 ? only : PASS_COUNT;
}

static void note_coverage(struct runner *r, const struct script_run *run, bool has_acted)
{
    if (only_pass(run) < PASS_COUNT && !run->must_fail)
        (has_acted ? r->tally->has_acted : r->tally->has_held_back)[only_pass(run)] = true;
}

static bool never_acts(enum pass_id pass)
{
    return strcmp(pass_name(pass), "null-pass") == 0 ||
           strcmp(pass_name(pass), "analyze-live-input") == 0;
}

static void check_coverage(struct tally *tally)
{
    for (enum pass_id pass = 0; pass < PASS_COUNT; pass++) {
        tally->has_acted[pass] |= never_acts(pass);
        if (!tally->has_acted[pass])
            printf("FAIL no test shows what %s alone does\n", pass_flag(pass)->name);
        if (!tally->has_held_back[pass])
            printf("FAIL no test has a module that %s must leave alone\n", pass_flag(pass)->name);
        tally->failed += !tally->has_acted[pass] || !tally->has_held_back[pass];
    }
}

static const char *judge_output(struct runner *r, const struct script_run *run,
                                spvmill_module input, spvmill_module output)
{
    spvmill_text text;

    if (run->must_fail)
        return arena_printf(&r->arena, "%u: spvmill should have refused it\n", run->line);
    if (spvmill_disassemble(r->ctx, output.words, output.word_count,
                            SPVMILL_DIS_NO_HEADER | SPVMILL_DIS_NO_INDENT, &text) != SPVMILL_OK)
        return with_diagnostics(r, run, "the output cannot be disassembled");
    note_coverage(r, run, !same_module(input, output));
    if (run->must_not_change && !same_module(input, output))
        return arena_printf(&r->arena, "%u: the module was changed\n%s", run->line, text.chars);
    const char *objection = second_opinion(r, run, input, output);
    if (objection)
        return arena_printf(&r->arena, "%u: spirv-val rejects the output: %s\n%s", run->line,
                            objection, text.chars);
    return match_text(r, run, text.chars);
}

/* NULL if the run passes, otherwise "LINE: CAUSE" and details. */
static const char *judge_run(struct runner *r, const char *assembly, const struct script_run *run,
                             spvmill_options *options)
{
    spvmill_module input, output;

    for (uint32_t n = 0; n < run->flags.count; n++)
        if (spvmill_options_add_flag(r->ctx, options, run->flags.at[n]) != SPVMILL_OK)
            return judge_refusal(r, run);
    if (spvmill_assemble(r->ctx, options, assembly, strlen(assembly),
                         SPVMILL_AS_PRESERVE_NUMERIC_IDS, &input) != SPVMILL_OK)
        return with_diagnostics(r, run, "the input does not assemble");
    input = copy_module(&r->arena, input);

    spvmill_status status =
        spvmill_optimize(r->ctx, options, input.words, input.word_count, &output);
    if (status == SPVMILL_FALLBACK)
        return with_diagnostics(r, run, "the optimiser fell back");
    if (status != SPVMILL_OK)
        return judge_refusal(r, run);
    return judge_output(r, run, input, copy_module(&r->arena, output));
}

static void run_case(struct runner *r, const char *path, const struct script_case *test)
{
    for (uint32_t n = 0; n < test->needs.count; n++)
        if (!grammar_has(test->needs.at[n])) {
            printf("SKIP %s %s: these headers lack %s\n", path, test->name, test->needs.at[n]);
            r->tally->skipped += test->runs.count;
            for (uint32_t i = 0; i < test->runs.count; i++) {
                note_coverage(r, &test->runs.at[i], true);
                note_coverage(r, &test->runs.at[i], false);
            }
            return;
        }
    for (uint32_t n = 0; n < test->runs.count; n++) {
        const struct script_run *run = &test->runs.at[n];
        spvmill_options *options = must_parse_options("");
        const char *error = judge_run(r, test->assembly, run, options);

        spvmill_options_destroy(options);
        if (error)
            printf("FAIL %s%s%s\n%s:%s\n", test->name, *test->name ? ": " : "", run->command, path,
                   error);
        ++*(error ? &r->tally->failed : &r->tally->passed);
    }
}

static void run_file(void *user, uint32_t job)
{
    struct runner *r = user;
    struct arena_mark mark = arena_mark(&r->arena);
    const char *path = r->paths.at[job];
    struct script script = script_read(&r->arena, read_file(&r->arena, path).chars);

    if (script.error) {
        printf("FAIL %s:%s\n", path, script.error);
        r->tally->failed++;
    }
    for (uint32_t n = 0; n < script.cases.count && !script.error; n++)
        run_case(r, path, &script.cases.at[n]);
    arena_release(&r->arena, mark);
}

static void lose_file(void *user, uint32_t job, const char *how)
{
    struct runner *r = user;

    printf("FAIL %s: %s\n", r->paths.at[job], how);
    r->tally->failed++;
}

static void add_paths(struct runner *r, char *path)
{
    if (strstr(path, ".spvasm")) {
        VEC_PUSH(&r->arena, &r->paths, path);
        return;
    }
    string_list files = list_files(&r->arena, path, ".spvasm");
    for (uint32_t n = 0; n < files.count; n++)
        VEC_PUSH(&r->arena, &r->paths, files.at[n]);
}

int main(int argc, char **argv)
{
    struct runner r = {.tally = isolate_shared_memory(sizeof *r.tally)};

    for (int option; (option = getopt(argc, argv, "v")) != -1; r.verbose = true)
        if (option != 'v')
            die("usage: run-passes [-v] [FILE.spvasm | FOLDER]...");
    if (optind == argc)
        add_paths(&r, source_path(&r.arena, "tests/passes"));
    for (int n = optind; n < argc; n++)
        add_paths(&r, argv[n]);
    if (r.paths.count == 0)
        die("there is no .spvasm file to run");

    r.ctx = must_create_context();
    isolate_run(&(struct isolated_jobs){r.paths.count, SECONDS_PER_FILE, &r, run_file, lose_file});
    if (optind == argc)
        check_coverage(r.tally);
    printf("passes: %u passed, %u failed, %u skipped\n", r.tally->passed, r.tally->failed,
           r.tally->skipped);
    spvmill_context_destroy(r.ctx);
    arena_destroy(&r.arena);
    return r.tally->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
