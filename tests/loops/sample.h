/* sample.h: small functions with loops, written as assembly, and their parts by name.
 *
 * A sample is the body of a function after its first label, %entry. It has at hand:
 *   %n, %flag, %address    parameters: an int, a bool, and a physical pointer to an int
 *   %0 to %19, %m1 to %m19 ints, and negative ones
 *   %a %b %c %d            buffers of int[][], each at a binding of its own; %p points into one
 *   %a2, %aliased          buffers at the binding of %a, and decorated Aliased
 *   %many, %hot            an array of buffers, and a Volatile one
 *   %shared                a Workgroup int[]; %pw points into it
 *   %opaque                a function that has no body
 */
#ifndef SPVMILL_TESTS_LOOPS_SAMPLE_H
#define SPVMILL_TESTS_LOOPS_SAMPLE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/loops.h"

/* The state of a test, which SAMPLE_TEST sets up. */
struct sample {
    struct arena arena;
    spvmill_context *ctx;
    spvmill_module module;
    struct ir *ir;
    struct ir_function *function;
    struct loop_tree tree;
};

int sample_set_up(void **state);
int sample_tear_down(void **state);
#define SAMPLE_TEST(test) cmocka_unit_test_setup_teardown(test, sample_set_up, sample_tear_down)

/* for (NAME = 0; NAME < bound; NAME++) body, entered from the open block `from`. Its blocks are
 * NAME_head, NAME_body, NAME_next and NAME_end, which is left open. `phis` join the counter's. */
const char *sample_loop(struct sample *s, const char *name, const char *from, const char *bound,
                        const char *phis, const char *body);

/* Each replaces the module at hand. A sample must be valid. */
void sample_load(struct sample *s, const char *declarations, const char *body);
void sample_load_module(struct sample *s, spvmill_module module);

/* By its name without the "%". */
uint32_t sample_value(const struct sample *s, const char *name);

#endif
