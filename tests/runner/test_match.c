/* test_match.c: the pass tests' reader and matcher accept and reject what they should. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "runner/script.h"

#define RUN "; RUN: spvmill opt -O %s\n"

static const char listing[] = "%1 = OpLoad %int %x\n"
                              "%12 = OpIMul %int %1 %1\n"
                              "%13 = OpIAdd %int %12 %int_10\n"
                              "%14 = OpIAdd %int %13 %12\n"
                              "OpReturnValue %14\n";

struct example {
    const char *script;
    const char *error; /* how it starts, or NULL */
};

static const struct example examples[] = {
    {RUN "; CHECK: OpLoad\n; CHECK:   OpIMul \t %int", NULL},
    {RUN "; CHECK: OpIMul\n; CHECK: OpLoad", "3: not found"},
    {RUN "; CHECK: Op.Mul", "2: not found"},
    {RUN "; CHECK: OpLoad{{.*}}OpIMul", "2: not found"},
    {RUN "; CHECK: Op{{I(Mul|Sub)}} {{%[a-z]{3}}} %1", NULL},
    {RUN "; CHECK: %int_1", "2: not found"},
    {RUN "; CHECK: %int_1{{.}}", NULL},
    {RUN "; CHECK: OpLoad\n; CHECK-NEXT: OpIMul", NULL},
    {RUN "; CHECK: OpLoad\n; CHECK-NEXT: OpIAdd", "3: not found"},
    {RUN "; CHECK: OpLoad\n; CHECK-NEXT: %x", "3: not found"},
    {RUN "; CHECK: OpLoad\n; CHECK-SAME: %x", NULL},
    {RUN "; CHECK: OpLoad\n; CHECK-SAME: OpIMul", "3: not found"},
    {RUN "; CHECK-NOT: OpStore", NULL},
    {RUN "; CHECK-NOT: OpStore\n; CHECK-NOT: OpReturn", "3: found"},
    {RUN "; CHECK: OpLoad\n; CHECK-NOT: OpIAdd\n; CHECK: OpIMul", NULL},
    {RUN "; CHECK: OpLoad\n; CHECK-NOT: OpIMul\n; CHECK: OpIAdd", "3: found"},
    {RUN "; CHECK-COUNT-2: OpIAdd\n; CHECK-NOT: OpIAdd", NULL},
    {RUN "; CHECK-COUNT-3: OpIAdd", "2: not found"},
    {RUN "; CHECK-DAG: OpIAdd\n; CHECK-DAG: OpLoad\n; CHECK-DAG: OpIAdd\n; CHECK-NEXT: OpRet",
     NULL},
    {RUN "; CHECK-DAG: OpIMul\n; CHECK-DAG: OpIMul", "3: no match"},
    {RUN "; CHECK-DAG: OpIAdd\n; CHECK-DAG: OpLoad\n; CHECK: OpIMul", "4: not found"},
    {RUN "; CHECK-NOT: OpLoad\n; CHECK-DAG: OpIAdd\n; CHECK-DAG: OpIMul", "2: found"},
    {RUN "; CHECK: [[A:%[0-9]+]] = OpLoad\n; CHECK: OpIMul %int [[A]] [[A]]", NULL},
    {RUN "; CHECK: [[A:%[0-9]]] = OpLoad\n; CHECK: OpIAdd %int [[A]]", "3: not found"},
    {RUN "; CHECK: {{(Op)I}}Mul %int [[A:%[0-9]+]] [[A]]", NULL},
    {RUN "; CHECK: OpIAdd %int [[A:%[0-9]+]] [[A]]", "2: not found"},
    {RUN "; CHECK-NOT: [[A]]", "2: A has not been captured"},
    {RUN "; CHECK-NOT: {{x", "2: a {{"},
    {RUN "; CHECK-NOT: {{(}}", "2: the regular expression"},
    {RUN "; CHECK-NEXTT: OpLoad", "2: no such kind"},
    {RUN "; CHECK-COUNT-0: OpLoad", "2: no such kind"},
    {RUN "; CHECK: OpLoad\n; CHEKC: OpIMul", "3: no run uses"},
    {RUN "; CHECK:", "2: the pattern is empty"},
    {RUN "OpName %x \"; CHECK: OpLoad\"", "1: this run has a case with no check"},
    {"; CHECK: OpLoad", "1: a case has no RUN"},
    {"; RUN: spvmill val %s\n; CHECK: OpLoad", "1: expected RUN"},
    {"; RUN: spvmill opt -Os %s | check CHECK SIZE\n; CHECK: OpLoad\n; SIZE-NOT: OpIMul",
     "3: found"},
};

static void test_examples(void **state)
{
    struct arena arena = {0};

    (void)state;
    for (const struct example *e = examples; e < examples + COUNT_OF(examples); e++) {
        struct script script = script_read(&arena, e->script);
        const char *error = script.error;

        if (!error)
            error = match_checks(&arena, &script.cases.at[0].runs.at[0].checks, listing);
        if (!error != !e->error || (error && strncmp(error, e->error, strlen(e->error)) != 0))
            fail_msg("%s\ngave: %s", e->script, error ? error : "no error");
    }
    arena_destroy(&arena);
}

static void test_cases_share_the_preamble(void **state)
{
    struct arena arena = {0};
    struct script script = script_read(&arena, RUN "shared\n"
                                                   "; CASE: one\n"
                                                   "first ; CHECK: a\n"
                                                   "; CASE: two\n"
                                                   "; RUN: not spvmill opt --specialize 1=2 %s\n"
                                                   "; REQUIRES: A, B\n"
                                                   "second ; CHECK: b\n");
    const struct script_case *one = &script.cases.at[0], *two = &script.cases.at[1];

    (void)state;
    assert_null(script.error);
    assert_int_equal(script.cases.count, 2);
    assert_string_equal(one->assembly, RUN "shared\n; CASE: one\nfirst ; CHECK: a\n\n\n\n\n");
    assert_string_equal(one->runs.at[0].flags.at[0], "-O");
    assert_int_equal(one->needs.count, 0);
    assert_string_equal(two->name, "two");
    assert_int_equal(two->needs.count, 2);
    assert_int_equal(two->runs.count, 1);
    assert_true(two->runs.at[0].must_fail);
    assert_string_equal(two->runs.at[0].flags.at[0], "--specialize=1=2");
    assert_int_equal(two->runs.at[0].checks.count, 1);
    assert_string_equal(two->runs.at[0].checks.at[0].pattern, "b");
    arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_examples),
        cmocka_unit_test(test_cases_share_the_preamble),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
