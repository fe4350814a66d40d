/* test_reduce.c: each reduction pass by itself, and what spvmill_reduce promises of any module. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "reduce/finders.h"
#include "support/modules.h"
#include "support/mutate.h"

static struct arena arena;
static spvmill_context *ctx, *other;
static spvmill_options *options;

/* It has an opportunity for every pass that takes a valid module. */
static const char sample[] =
    "OpCapability Shader OpCapability Int64 OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %main \"a rather long name\" %global %spare\n"
    "OpExecutionMode %main LocalSize 1 1 1 OpName %main \"main\" OpMemberName %pair 1 \"b\"\n"
    "OpDecorate %sum RelaxedPrecision\n"
    "%void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 1 %float = OpTypeFloat 32\n"
    "%vec = OpTypeVector %float 2 %pair = OpTypeStruct %vec %int\n"
    "%to_pair = OpTypePointer Private %pair %to_int = OpTypePointer Private %int\n"
    "%local_int = OpTypePointer Function %int\n"
    "%action = OpTypeFunction %void %binary = OpTypeFunction %int %int %int\n"
    "%one = OpConstant %int 1 %two = OpConstant %int 2 %yes = OpConstantTrue %bool\n"
    "%global = OpVariable %to_pair Private %spare = OpVariable %to_int Private %two\n"
    "%add = OpFunction %int None %binary %a = OpFunctionParameter %int\n"
    "%b = OpFunctionParameter %int %add0 = OpLabel %t = OpVariable %local_int Function\n"
    "OpBranch %add1 %add1 = OpLabel %sum = OpIAdd %int %a %b OpStore %t %sum\n"
    "OpReturnValue %sum OpFunctionEnd\n"
    "%main = OpFunction %void None %action %entry = OpLabel\n"
    "%at = OpAccessChain %to_int %global %one %x = OpLoad %int %at Volatile OpBranch %header\n"
    "%header = OpLabel %i = OpPhi %int %x %entry %next %latch\n"
    "OpLoopMerge %after %latch None OpBranch %test\n"
    "%test = OpLabel %more = OpSLessThan %bool %i %two OpBranchConditional %more %body %after\n"
    "%body = OpLabel OpBranch %latch\n"
    "%latch = OpLabel %next = OpFunctionCall %int %add %i %one OpBranch %header\n"
    "%after = OpLabel OpSelectionMerge %joined None OpSwitch %i %joined 1 %case 2 %case\n"
    "%case = OpLabel %y = OpIMul %int %i %i OpBranch %joined\n"
    "%joined = OpLabel %z = OpPhi %int %i %after %y %case OpStore %at %z\n"
    "OpSelectionMerge %end None OpBranchConditional %yes %end %end\n"
    "%end = OpLabel OpReturn OpFunctionEnd\n";

static spvmill_module assemble_sample(void)
{
    return must_assemble(&arena, "--target-env=spv1.4", sample);
}

static bool is_valid(spvmill_module module)
{
    return spvmill_validate(other, options, module.words, module.word_count) == SPVMILL_OK;
}

static bool are_equal(spvmill_module a, spvmill_module b)
{
    return a.word_count == b.word_count && memcmp(a.words, b.words, a.word_count * 4) == 0;
}

static uint32_t count_opcode(spvmill_module module, uint32_t opcode)
{
    uint32_t count = 0;

    for (size_t at = SPIRV_HEADER_WORDS; at < module.word_count; at += module.words[at] >> 16)
        count += (module.words[at] & SpvOpCodeMask) == opcode;
    return count;
}

static spvmill_module apply(const struct subject *s, const struct reduction_pass *pass,
                            const struct opportunity *chunk, uint32_t count)
{
    size_t room = s->module.word_count * 4 + 1000;
    uint32_t *words = ARENA_NEW(&arena, uint32_t, room);
    struct draft d;

    draft_start(&d, &arena, s);
    reduction_apply(pass, &d, chunk, count);
    return (spvmill_module){words, draft_emit(&d, words, room)};
}

/* For each pass, an opcode of which some single opportunity must leave this many more. */
static const struct {
    const char *pass;
    uint32_t opcode;
    int change;
} effects[] = {
    {"slice", SpvOpStore, -2},
    {"debug-info", SpvOpName, -1},
    {"functions", SpvOpFunctionCall, -1},
    {"function-bodies", SpvOpPhi, -2},
    {"instructions", SpvOpIMul, -1},
    {"construct-to-block", SpvOpFunctionCall, -1},
    {"conditional-to-simple", SpvOpIMul, -1},
    {"simple-to-branch", SpvOpBranchConditional, -1},
    {"loop-to-selection", SpvOpSwitch, 1},
    {"merge-blocks", SpvOpLabel, -1},
    {"entry-points", SpvOpExecutionMode, -1},
    {"parameters", SpvOpFunctionParameter, -1},
    {"unused-declarations", SpvOpVariable, -1},
    {"struct-members", SpvOpTypeVector, -1},
    {"listed-operands", SpvOpEntryPoint, 0},
    {"decorations", SpvOpDecorate, -1},
    {"capabilities", SpvOpCapability, -1},
    {"inline", SpvOpFunction, -1},
    {"blocks", SpvOpLabel, -1},
    {"selections", SpvOpSelectionMerge, -1},
    {"switch-cases", SpvOpSwitch, 0},
    {"exits", SpvOpSwitch, -1},
    {"optional-operands", SpvOpLoad, 0},
    {"bypass", SpvOpIMul, -1},
    {"operand-to-undef", SpvOpUndef, 1},
    {"operand-to-constant", SpvOpConstantNull, 1},
    {"operand-to-dominator", SpvOpIMul, -1},
    {"pointer-to-variable", SpvOpAccessChain, -1},
    {"simpler-types", SpvOpTypeVector, -1},
    {"strings", SpvOpEntryPoint, 0},
    {"renumber", SpvOpLabel, 0},
};

static bool has_effect(const struct subject *s, const struct reduction_pass *pass)
{
    opportunity_list found = reduction_find(pass, s);
    size_t row = 0;

    while (row < COUNT_OF(effects) && strcmp(effects[row].pass, pass->name) != 0)
        row++;
    if (row == COUNT_OF(effects))
        return found.count == 0;
    for (uint32_t i = 0; i < found.count; i++) {
        spvmill_module result = apply(s, pass, &found.at[i], 1);
        int change = (int)count_opcode(result, effects[row].opcode) -
                     (int)count_opcode(s->module, effects[row].opcode);

        if (change == effects[row].change && !are_equal(result, s->module) && is_valid(result))
            return true;
    }
    return false;
}

static void each_pass_makes_its_change(void **state)
{
    spvmill_module module = assemble_sample();
    struct subject s;

    (void)state;
    ((uint32_t *)module.words)[3] += 100; /* a bound that renumbering can lower */
    assert_true(is_valid(module));
    subject_build(&s, &arena, module);
    s.valid = true;
    for (const struct reduction_pass *pass = reduction_passes;
         pass < reduction_passes + reduction_pass_count; pass++)
        if (!has_effect(&s, pass))
            fail_msg("%s does not do what it should", pass->name);
}

/* A test that wants an opcode, and watches what it is given. */
struct watcher {
    uint32_t opcode;
    struct map seen;
    size_t calls, stop_at;
    bool wants_no_repeats;
};

static size_t wants_opcode(void *user, const spvmill_module *candidates, size_t count)
{
    struct watcher *watcher = user;

    if (++watcher->calls == watcher->stop_at)
        return SPVMILL_STOP;
    for (size_t n = 0; n < count; n++) {
        uint64_t hash = 0;

        for (size_t i = 0; i < candidates[n].word_count; i++)
            hash = hash_mix(hash, candidates[n].words[i]);
        assert_false((*map_put(&arena, &watcher->seen, hash))++ && watcher->wants_no_repeats);
        assert_true(is_valid(candidates[n]));
        if (count_opcode(candidates[n], watcher->opcode))
            return n;
    }
    return count;
}

static spvmill_reduction must_reduce(spvmill_reducer reducer, spvmill_module module)
{
    spvmill_reduction out;

    assert_int_equal(spvmill_reduce(ctx, options, &reducer, module.words, module.word_count, &out),
                     SPVMILL_OK);
    out.module = copy_module(&arena, out.module);
    return out;
}

static spvmill_reduction keep_opcode(struct watcher watcher, spvmill_reducer reducer)
{
    reducer.test = wants_opcode;
    reducer.user = &watcher;
    return must_reduce(reducer, assemble_sample());
}

static void any_width_takes_the_serial_steps(void **state)
{
    static const uint32_t opcodes[] = {SpvOpPhi,   SpvOpFunctionCall, SpvOpSwitch,
                                       SpvOpStore, SpvOpLoopMerge,    SpvOpAccessChain};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(opcodes) * 2; i++) {
        struct watcher watcher = {.opcode = opcodes[i / 2], .wants_no_repeats = true};
        spvmill_reduction serial = keep_opcode(watcher, (spvmill_reducer){.step_limit = i % 2 * 9});
        spvmill_reduction wide =
            keep_opcode(watcher, (spvmill_reducer){.width = 2 + i, .step_limit = i % 2 * 9});

        assert_true(are_equal(serial.module, wide.module));
        assert_int_equal(serial.steps, wide.steps);
        assert_true(count_opcode(serial.module, watcher.opcode));
        assert_int_equal(wide.end,
                         i % 2 ? SPVMILL_REDUCTION_STEP_LIMIT : SPVMILL_REDUCTION_COMPLETE);
        assert_true(i % 2 ? serial.steps == 9 : serial.module.word_count * 4 <= 220);
    }
}

static void a_stopped_reduction_has_a_result(void **state)
{
    spvmill_reduction out =
        keep_opcode((struct watcher){.opcode = SpvOpIMul, .stop_at = 6}, (spvmill_reducer){0});

    (void)state;
    assert_int_equal(out.end, SPVMILL_REDUCTION_STOPPED);
    assert_true(count_opcode(out.module, SpvOpIMul));
    assert_true(out.module.word_count < assemble_sample().word_count);
}

static void only_the_target_function_changes(void **state)
{
    spvmill_module module = assemble_sample();
    struct index before, after;

    (void)state;
    index_build(&before, &arena, module.words, module.word_count);
    uint32_t target = before.insts[before.functions.at[1].first].id;
    spvmill_reduction out = keep_opcode((struct watcher){.opcode = SpvOpIMul},
                                        (spvmill_reducer){.target_function = target});
    index_build(&after, &arena, out.module.words, out.module.word_count);
    assert_int_equal(count_opcode(out.module, SpvOpLoopMerge), 0);
    for (uint32_t old = 1, now = 1; old < before.functions.at[1].first; old++, now++) {
        while (after.insts[now].opcode == SpvOpUndef)
            now++;
        assert_memory_equal(index_words(&before, old), index_words(&after, now),
                            before.insts[old].word_count * sizeof(uint32_t));
    }
}

static void ids_at_the_limit_do_not_hinder(void **state)
{
    spvmill_module module = assemble_sample();
    struct watcher watcher = {.opcode = SpvOpIMul};
    uint32_t *words = (uint32_t *)module.words, shift = SPIRV_MAX_ID_BOUND - words[3];
    struct index ix;

    (void)state;
    index_build(&ix, &arena, words, module.word_count);
    for (size_t i = 0; i < module.word_count; i++)
        words[i] += i == 3 || kind_is_id(ix.kinds[i]) ? shift : 0;
    module = must_reduce((spvmill_reducer){.test = wants_opcode, .user = &watcher}, module).module;
    assert_true(module.word_count * 4 <= 170);
}

static const char *first_rule(spvmill_module module)
{
    size_t count;

    return is_valid(module) ? NULL : spvmill_diagnostics(other, &count)->rule;
}

/* A mutant, which may then also have a word changed, or be cut short. */
static spvmill_module damage(spvmill_module module, struct random *random)
{
    struct index ix;

    index_build(&ix, &arena, module.words, module.word_count);
    u32vec words = mutate(&arena, &ix, random).words;
    if (random_chance(random, 30))
        words.at[random_below(random, words.count)] ^= 1u << random_below(random, 32);
    if (random_chance(random, 5))
        words.count = random_below(random, words.count);
    return (spvmill_module){words.at, words.count};
}

static void damaged_modules_keep_their_rule(void **state)
{
    struct random random = {1};
    uint32_t count = 0, small_count = 0;

    (void)state;
    while (count < 300) {
        arena_reset(&arena);
        spvmill_module module = damage(assemble_sample(), &random);
        const char *rule = first_rule(module);

        if (!rule)
            continue;
        spvmill_module result = must_reduce((spvmill_reducer){0}, module).module;
        assert_non_null(first_rule(result));
        assert_string_equal(first_rule(result), rule);
        count++;
        small_count += result.word_count * 4 <= 300;
    }
    assert_true(small_count >= count * 9 / 10);
}

/* The engine would soon leave such a module behind, so here every pass meets it as it is. */
static void every_pass_bears_any_damage(void **state)
{
    struct random random = {2};

    (void)state;
    for (int round = 0; round < 1000; round++) {
        struct subject s;

        arena_reset(&arena);
        subject_build(&s, &arena, damage(assemble_sample(), &random));
        s.masked = s.level == LEVEL_DECODED && random_chance(&random, 50);
        for (const struct reduction_pass *pass = reduction_passes;
             pass < reduction_passes + reduction_pass_count; pass++) {
            opportunity_list found =
                s.level >= pass->needs ? reduction_find(pass, &s) : (opportunity_list){0};

            if (found.count == 0)
                continue;
            uint32_t first = random_chance(&random, 50) ? 0 : random_below(&random, found.count);
            spvmill_module result = apply(&s, pass, found.at + first, found.count - first);
            struct subject next;
            subject_build(&next, &arena, result);
            assert_true(s.tail < s.module.word_count || next.tail == result.word_count);
        }
    }
}

static void the_other_byte_order_gives_the_same(void **state)
{
    spvmill_module module = assemble_sample(), swapped;

    (void)state;
    ((uint32_t *)module.words)[3] = 9;
    swapped = copy_module(&arena, module);
    for (size_t i = 0; i < module.word_count; i++)
        ((uint32_t *)swapped.words)[i] = __builtin_bswap32(module.words[i]);
    assert_true(are_equal(must_reduce((spvmill_reducer){0}, module).module,
                          must_reduce((spvmill_reducer){0}, swapped).module));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pass_makes_its_change),
        cmocka_unit_test(any_width_takes_the_serial_steps),
        cmocka_unit_test(a_stopped_reduction_has_a_result),
        cmocka_unit_test(only_the_target_function_changes),
        cmocka_unit_test(ids_at_the_limit_do_not_hinder),
        cmocka_unit_test(damaged_modules_keep_their_rule),
        cmocka_unit_test(every_pass_bears_any_damage),
        cmocka_unit_test(the_other_byte_order_gives_the_same),
    };

    ctx = must_create_context();
    other = must_create_context();
    options = must_parse_options("");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    spvmill_options_destroy(options);
    spvmill_context_destroy(other);
    spvmill_context_destroy(ctx);
    arena_destroy(&arena);
    return failed;
}
