/* trace.c: prints what the passes do to a module. */
#include "batch/trace.h"

#include <inttypes.h>

#include "batch/message.h"

void trace_module(void *user, const char *pass, spvmill_module module)
{
    spvmill_context *printer = allocated(spvmill_context_create());
    spvmill_text text;

    (void)user;
    if (pass)
        fprintf(stderr, "; IR before pass %s\n", pass);
    else
        fputs("; IR after last pass\n", stderr);
    if (spvmill_disassemble(printer, module.words, module.word_count, 0, &text) == SPVMILL_OK)
        print_listing(stderr, text.chars, text.length, false);
    else
        diagnostics_print(pass ? pass : "the result", printer);
    spvmill_context_destroy(printer);
}

void trace_times(const spvmill_statistics *statistics)
{
    uint64_t total = 0;

    fprintf(stderr, "%-44s %12s %12s\n", "pass", "time (ms)", "removed");
    for (size_t i = 0; i < statistics->pass_count; i++) {
        const spvmill_pass_statistics *pass = &statistics->passes[i];

        fprintf(stderr, "%-44s %12.3f %12" PRId64 "\n", pass->name, (double)pass->nanoseconds / 1e6,
                pass->instructions_removed);
        total += pass->nanoseconds;
    }
    fprintf(stderr, "%-44s %12.3f %12" PRId64 "\n", "total", (double)total / 1e6,
            (int64_t)statistics->instructions_in - (int64_t)statistics->instructions_out);
}
