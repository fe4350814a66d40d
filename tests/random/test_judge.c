/* test_judge.c: the interpreter gives right values and stops at what is undefined, and random
 * programs show a fault that is planted in them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "random/trial.h"
#include "spirv/index.h"
#include "support/random.h"

/* %x is 7, and %result is left in the first word of binding 1. */
#define SHADER(body)                                      \
    "OpCapability Shader\n"                               \
    "OpMemoryModel Logical GLSL450\n"                     \
    "OpEntryPoint GLCompute %main \"main\"\n"             \
    "OpDecorate %block BufferBlock\n"                     \
    "OpMemberDecorate %block 0 Offset 0\n"                \
    "OpMemberDecorate %block 1 Offset 24\n"               \
    "OpDecorate %rest ArrayStride 16\n"                   \
    "OpDecorate %buffer Binding 1\n"                      \
    "%void = OpTypeVoid\n"                                \
    "%type = OpTypeFunction %void\n"                      \
    "%bool = OpTypeBool\n"                                \
    "%int = OpTypeInt 32 1\n"                             \
    "%zero = OpConstant %int 0\n"                         \
    "%one = OpConstant %int 1\n"                          \
    "%minus_two = OpConstant %int -2\n"                   \
    "%undef = OpUndef %int\n"                             \
    "%array = OpTypeArray %int %one\n"                    \
    "%rest = OpTypeRuntimeArray %int\n"                   \
    "%block = OpTypeStruct %int %rest\n"                  \
    "%block_pointer = OpTypePointer Uniform %block\n"     \
    "%word_pointer = OpTypePointer Uniform %int\n"        \
    "%array_pointer = OpTypePointer Function %array\n"    \
    "%int_pointer = OpTypePointer Function %int\n"        \
    "%buffer = OpVariable %block_pointer Uniform\n"       \
    "%main = OpFunction %void None %type\n"               \
    "%entry = OpLabel\n"                                  \
    "%local = OpVariable %array_pointer Function\n"       \
    "%word = OpAccessChain %word_pointer %buffer %zero\n" \
    "%x = OpLoad %int %word\n" body "\n"                  \
    "OpStore %word %result\n"                             \
    "OpReturn\n"                                          \
    "OpFunctionEnd\n"

static const struct example {
    const char *text;
    int32_t result;
    const char *fault; /* a part of it */
} examples[] = {
    {SHADER("%result = OpSDiv %int %x %minus_two"), -3, NULL},
    {SHADER("%result = OpSRem %int %x %minus_two"), 1, NULL},
    {SHADER("%result = OpSMod %int %x %minus_two"), -1, NULL},
    {SHADER("%result = OpIMul %int %undef %zero"), 0, NULL},
    {SHADER("%result = OpArrayLength %int %buffer 1"), 62, NULL},
    /* Two phis swap their values in each of six rounds after the first. */
    {SHADER("OpBranch %loop\n"
            "%loop = OpLabel\n"
            "%other = OpPhi %int %one %entry %result %loop\n"
            "%result = OpPhi %int %minus_two %entry %other %loop\n"
            "%count = OpPhi %int %one %entry %next %loop\n"
            "%next = OpIAdd %int %count %one\n"
            "%more = OpSLessThan %bool %count %x\n"
            "OpLoopMerge %end %loop None\n"
            "OpBranchConditional %more %loop %end\n"
            "%end = OpLabel"),
     -2, NULL},
    {SHADER("%unused = OpSDiv %int %x %zero\n%result = OpCopyObject %int %x"), 0,
     "undefined behaviour"},
    {SHADER("%result = OpShiftLeftLogical %int %x %minus_two"), 0, "an undefined value is left"},
    {SHADER("%p = OpAccessChain %int_pointer %local %zero\n%result = OpLoad %int %p"), 0,
     "an undefined value is left"},
    {SHADER("%p = OpAccessChain %int_pointer %local %x\n%result = OpLoad %int %p"), 0,
     "out of bounds"},
    {SHADER("%result = OpCopyObject %int %x\n"
            "OpSelectionMerge %end None\n"
            "OpSwitch %undef %end 1 %end\n"
            "%end = OpLabel"),
     0, "a branch on an undefined value"},
};

static void test_examples(void **unused)
{
    struct arena arena = {0};

    (void)unused;
    for (const struct example *example = examples; example < examples + COUNT_OF(examples);
         example++) {
        struct shader_state state = {.buffers[1][0] = 7};
        const char *fault = interpret(&arena, must_assemble(&arena, "", example->text), &state);

        if (example->fault) {
            assert_non_null(fault);
            assert_non_null(strstr(fault, example->fault));
        } else {
            assert_null(fault);
            assert_int_equal((int32_t)state.buffers[1][0], example->result);
        }
    }
    arena_destroy(&arena);
}

/* Swaps the targets of one conditional branch, or drops one store. */
static spvmill_module plant_fault(struct arena *arena, spvmill_module module, struct random *random)
{
    uint32_t opcode = random_chance(random, 50) ? SpvOpBranchConditional : SpvOpStore;
    size_t byte_size = module.word_count * sizeof *module.words;
    uint32_t *words = arena_grow(arena, module.words, byte_size, byte_size), *chosen = NULL;
    struct index ix;

    index_build(&ix, arena, module.words, module.word_count);
    for (uint32_t inst = ix.first_code, seen = 0; inst < ix.inst_count; inst++)
        if (ix.insts[inst].opcode == opcode && random_below(random, ++seen) == 0)
            chosen = words + ix.insts[inst].offset;
    if (chosen && opcode == SpvOpStore) {
        for (uint32_t n = *chosen >> SpvWordCountShift; n-- > 0;)
            chosen[n] = 1u << SpvWordCountShift | SpvOpNop;
    } else if (chosen) {
        uint32_t first = chosen[2];

        chosen[2] = chosen[3];
        chosen[3] = first;
    }
    return (spvmill_module){words, module.word_count};
}

/* Much of a random program is dead or never reached, as it should be for an optimiser's test. */
static void test_planted_faults_show(void **unused)
{
    enum { PROGRAM_COUNT = 60 };
    struct arena arena = {0};
    uint32_t caught = 0;

    (void)unused;
    for (uint64_t seed = 1; seed <= PROGRAM_COUNT; seed++) {
        const struct program *program =
            generate_program(&arena, (struct program_request){.seed = seed});
        spvmill_module module = trial_assemble(&arena, program);
        spvmill_module faulty = plant_fault(&arena, module, &(struct random){seed});
        bool differs = false;

        for (uint32_t set = 0; set < INPUT_SET_COUNT && !differs; set++) {
            struct shader_state right, wrong;

            generate_inputs(program, set, &right);
            wrong = right;
            assert_null(interpret(&arena, module, &right));
            differs = interpret(&arena, faulty, &wrong) || trial_difference(&arena, &right, &wrong);
        }
        caught += differs;
        arena_reset(&arena);
    }
    print_message("%u of %d planted faults showed\n", caught, PROGRAM_COUNT);
    assert_in_range(caught, PROGRAM_COUNT / 4, PROGRAM_COUNT);
    arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_examples),
        cmocka_unit_test(test_planted_faults_show),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
