/* test_flow.c: a function with random control flow computes the same once it is optimised.
 *
 * Its blocks compute in a local variable and log to a buffer, and its branches take bits from an
 * input. usage: test-flow [EDITS [SEED]]
 */
#include <stdio.h>

#include "base/bits.h"
#include "interpreter/interpret.h"
#include "support/flow_graph.h"
#include "support/modules.h"

enum { WALK_LENGTH = 200, INPUT_COUNT = 4, MAX_VISITS = 100 };

/* The first words of the buffer. The log and the result follow. */
enum { WORD_BITS, WORD_INVARIANT };

enum action { ACT_NOTHING, ACT_COMPUTE, ACT_ASSIGN, ACT_LOG, ACTION_COUNT };
enum choice { CHOOSE_BITS, CHOOSE_INVARIANT, CHOOSE_ONE, CHOOSE_ZERO };

struct function {
    struct flow_graph graph;
    struct {
        enum action action;
        enum choice choice;
        bool returns; /* if it has no target; otherwise it is unreachable */
    } blocks[MAX_BLOCKS];
};

struct trial {
    struct arena arena;
    struct random random;
    spvmill_context *ctx;
    uint32_t valid_count, run_count, fault_count;
};

static void fill_blocks(struct function *f, struct random *random)
{
    uint32_t busy = random_between(random, 10, 90);

    for (uint32_t n = 0; n < f->graph.count; n++) {
        f->blocks[n].action =
            random_chance(random, busy) ? random_between(random, 1, ACTION_COUNT - 1) : ACT_NOTHING;
        f->blocks[n].choice = random_chance(random, 60)
                                  ? CHOOSE_BITS
                                  : random_between(random, CHOOSE_INVARIANT, CHOOSE_ZERO);
        f->blocks[n].returns = random_chance(random, 85);
    }
}

/* Whether a call soon returns. Only then is it worth running. */
static bool returns(const struct function *f, uint32_t bits, uint32_t invariant)
{
    for (uint32_t n = 0, visits = 0; visits < MAX_VISITS; visits++) {
        const struct flow_block *block = &f->graph.blocks[n];
        enum choice choice = f->blocks[n].choice;
        uint32_t value = (uint32_t[]){bits & 3, invariant, 1, 0}[choice];

        if (!block->target_count)
            return f->blocks[n].returns;
        if (block->target_count > 1 && choice == CHOOSE_BITS)
            bits = bits >> 2 | bits << 30;
        n = block->targets[block->is_switch ? value : block->target_count > 1 && !(value & 1)];
    }
    return false;
}

/* Appends code in which each # stands for the block's number. */
static void print_code(struct text *text, const char *code, uint32_t number)
{
    for (; *code; code++)
        if (*code == '#')
            text_printf(text, "%u", number);
        else
            text_add_char(text, *code);
}

static void print_block(struct text *text, const struct function *f, uint32_t n)
{
    static const char *const actions[] = {
        [ACT_NOTHING] = "",
        [ACT_COMPUTE] = "%a# = OpLoad %int %local %m# = OpIMul %int %a# %k3 "
                        "%s# = OpIAdd %int %m# %k# OpStore %local %s#\n",
        [ACT_ASSIGN] = "OpStore %local %k#\n",
        [ACT_LOG] = "%a# = OpLoad %int %log %m# = OpIMul %int %a# %k3 %l# = OpLoad %int %local "
                    "%s# = OpIAdd %int %m# %l# OpStore %log %s#\n"};
    static const char *const choices[] = {
        [CHOOSE_BITS] = "%w# = OpLoad %int %bits %v# = OpBitwiseAnd %int %w# %k3 "
                        "%x# = OpShiftRightLogical %int %w# %k2 %y# = OpShiftLeftLogical %int %w# "
                        "%k30 %z# = OpBitwiseOr %int %x# %y# OpStore %bits %z#\n",
        [CHOOSE_INVARIANT] = "%v# = OpCopyObject %int %invariant\n",
        [CHOOSE_ONE] = "%v# = OpCopyObject %int %k1\n",
        [CHOOSE_ZERO] = "%v# = OpCopyObject %int %k0\n"};
    const struct flow_block *block = &f->graph.blocks[n];
    enum choice choice = f->blocks[n].choice;
    const char *operand = arena_printf(text->arena, block->is_switch ? "%%v%u" : "%%c%u", n);

    print_code(text, "%b# = OpLabel\n", n);
    if (n == 0)
        text_add(text, "%local = OpVariable %to_local Function %k1 "
                       "%bits = OpVariable %to_local Function OpStore %bits %input "
                       "%log = OpAccessChain %to_word %buffer %k0 %k2\n");
    print_code(text, actions[f->blocks[n].action], n);
    if (block->target_count == 0)
        print_code(text, "%r# = OpLoad %int %local\n", n);
    else if (block->target_count > 1)
        print_code(text, choices[choice], n);
    if (block->target_count == 2 && choice >= CHOOSE_ONE)
        operand = choice == CHOOSE_ONE ? "%true" : "%false";
    else if (block->target_count == 2)
        print_code(text, "%o# = OpBitwiseAnd %int %v# %k1 %c# = OpIEqual %bool %o# %k1\n", n);
    flow_block_print_end(text, block, operand,
                         f->blocks[n].returns ? arena_printf(text->arena, "OpReturnValue %%r%u", n)
                                              : "OpUnreachable");
}

static const char *print_module(struct arena *arena, const struct function *f)
{
    struct text text = {.arena = arena};

    text_add(&text, "OpCapability Shader OpMemoryModel Logical GLSL450\n"
                    "OpEntryPoint GLCompute %main \"main\" OpExecutionMode %main LocalSize 1 1 1\n"
                    "OpDecorate %words ArrayStride 4 OpDecorate %block Block "
                    "OpMemberDecorate %block 0 Offset 0\n"
                    "OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0\n"
                    "%void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 0\n"
                    "%true = OpConstantTrue %bool %false = OpConstantFalse %bool "
                    "%k30 = OpConstant %int 30\n");
    for (uint32_t n = 0; n < max_u32(f->graph.count, 5); n++)
        print_code(&text, "%k# = OpConstant %int # ", n);
    text_add(&text,
             "\n%words = OpTypeArray %int %k4 %block = OpTypeStruct %words\n"
             "%to_block = OpTypePointer StorageBuffer %block "
             "%to_word = OpTypePointer StorageBuffer %int %to_local = OpTypePointer Function %int\n"
             "%buffer = OpVariable %to_block StorageBuffer\n"
             "%main_type = OpTypeFunction %void %type = OpTypeFunction %int %int %int\n"
             "%main = OpFunction %void None %main_type %entry = OpLabel\n"
             "%p0 = OpAccessChain %to_word %buffer %k0 %k0 %word0 = OpLoad %int %p0\n"
             "%p1 = OpAccessChain %to_word %buffer %k0 %k1 %word1 = OpLoad %int %p1\n"
             "%result = OpFunctionCall %int %f %word0 %word1\n"
             "%p3 = OpAccessChain %to_word %buffer %k0 %k3 OpStore %p3 %result\n"
             "OpReturn OpFunctionEnd\n"
             "%f = OpFunction %int None %type %input = OpFunctionParameter %int "
             "%invariant = OpFunctionParameter %int\n");
    for (uint32_t place = 0; place < f->graph.count; place++)
        print_block(&text, f, f->graph.order[place]);
    text_add(&text, "OpFunctionEnd\n");
    return text_string(&text);
}

/* A recipe, or a few passes that keep what a shader computes. */
static const char *choose_flags(struct trial *t)
{
    static const char *const common[] = {"--merge-return", "--inline-entry-points-exhaustive",
                                         "--promote",      "--simplify",
                                         "--sweep",        "--tidy"};
    struct text flags = {.arena = &t->arena};
    uint32_t flag_count = 0;

    if (random_chance(&t->random, 40))
        return random_chance(&t->random, 60) ? "-O" : "-Os";
    while (spvmill_flag_at(flag_count))
        flag_count++;
    for (uint32_t count = random_between(&t->random, 1, 5); count;) {
        const spvmill_flag *flag = spvmill_flag_at(random_below(&t->random, flag_count));

        if (flag->kind != SPVMILL_FLAG_OPTIMIZING || (flag->value && flag->value[0] != '['))
            continue;
        text_printf(&flags, "%s ",
                    random_chance(&t->random, 50) ? RANDOM_PICK(&t->random, common) : flag->name);
        count--;
    }
    return text_string(&flags);
}

static const char *compare_runs(struct trial *t, const struct function *f, spvmill_module before,
                                spvmill_module after)
{
    for (uint32_t n = 0; n < INPUT_COUNT; n++) {
        uint32_t bits = (uint32_t)random_bits(&t->random), invariant = random_below(&t->random, 4);

        if (!returns(f, bits, invariant))
            continue;
        struct shader_state expected = {
            .buffers[0] = {[WORD_BITS] = bits, [WORD_INVARIANT] = invariant}};
        struct shader_state found = expected;
        const char *fault = interpret(&t->arena, before, &expected);

        fault = fault ? fault : interpret(&t->arena, after, &found);
        if (!fault && memcmp(expected.buffers, found.buffers, sizeof found.buffers) != 0)
            fault = "the results differ";
        if (fault)
            return arena_printf(&t->arena, "on 0x%x and %u: %s", bits, invariant, fault);
        t->run_count++;
    }
    return NULL;
}

/* The specification wants a merge instruction for each branch that is no exit. Like spirv-val, the
 * validator also lets one go to any block that an earlier condition names. The optimiser takes that
 * only for the arms and cases of a header. */
static bool leans_on_other_branch(const struct flow_graph *g)
{
    uint32_t named = 0;

    for (const struct flow_block *b = g->blocks; b < g->blocks + g->count; b++) {
        if (b->merge == NO_BLOCK)
            continue;
        named |= 1u << b->merge | 1u << b->continue_target;
        for (uint32_t n = 0; b->continue_target == NO_BLOCK && n < b->target_count; n++)
            named |= 1u << b->targets[n];
    }
    for (const struct flow_block *b = g->blocks; b < g->blocks + g->count; b++)
        if (b->merge == NO_BLOCK && b->target_count == 2 && b->targets[0] != b->targets[1] &&
            !(named & (1u << b->targets[0] | 1u << b->targets[1])))
            return true;
    return false;
}

/* Returns whether the function is valid. */
static bool try_function(struct trial *t, const struct function *f)
{
    const char *text = print_module(&t->arena, f), *flags = choose_flags(t), *fault = NULL;
    spvmill_options *options =
        must_parse_options(arena_printf(&t->arena, "--target-env=vulkan1.1 %s", flags));
    spvmill_module before, after;

    if (spvmill_assemble(t->ctx, options, text, strlen(text), 0, &before) != SPVMILL_OK)
        die("%s%s", text, diagnostics_text(&t->arena, t->ctx));
    spvmill_status status =
        spvmill_optimize(t->ctx, options, before.words, before.word_count, &after);

    spvmill_options_destroy(options);
    if (status == SPVMILL_INVALID)
        return false;
    t->valid_count++;
    fault = status == SPVMILL_OK ? compare_runs(t, f, before, after)
                                 : diagnostics_text(&t->arena, t->ctx);
    if (fault) {
        printf("%s; fault with %s: %s\n\n", text, flags, fault);
        t->fault_count++;
    }
    return true;
}

int main(int argc, char **argv)
{
    uint32_t edit_count = argc > 1 ? must_parse_count(argv[1]) : 4000;
    struct trial t = {.random = {argc > 2 ? must_parse_count(argv[2]) : 1},
                      .ctx = must_create_context()};
    struct flow_graph valid = {0};

    for (uint32_t n = 0; n < edit_count; n++) {
        if (n % WALK_LENGTH == 0)
            valid = flow_graph_start(&t.random);
        struct function f = {.graph = valid};

        flow_graph_edit(&f.graph, &t.random);
        fill_blocks(&f, &t.random);
        arena_reset(&t.arena);
        if (!leans_on_other_branch(&f.graph) && try_function(&t, &f))
            valid = f.graph;
    }
    printf("%u graphs, %u valid, %u runs compared, %u faults\n", edit_count, t.valid_count,
           t.run_count, t.fault_count);
    arena_destroy(&t.arena);
    spvmill_context_destroy(t.ctx);
    return t.fault_count || t.run_count < t.valid_count || !t.valid_count;
}
