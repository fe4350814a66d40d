/* shapes.c: compute shaders of any size, in shapes that ../shared/tools/big-shaders lacks.
 *
 * Each takes %x0 from a buffer, and makes %xN of it for its size N, which is stored there.
 */
#include "bench/bench.h"
#include "support/modules.h"

struct shader {
    struct text names, annotations, declarations, code;
};

static void declare_numbers(struct shader *s, uint32_t last)
{
    for (uint32_t i = 0; i <= last; i++)
        text_printf(&s->declarations, "%%c%u = OpConstant %%uint %u\n", i, i);
}

static void constant_table(struct shader *s, uint32_t n)
{
    declare_numbers(s, n);
    text_printf(&s->declarations,
                "%%array = OpTypeArray %%uint %%c%u %%pointer = OpTypePointer Private %%array\n"
                "%%private = OpTypePointer Private %%uint %%values = OpConstantComposite %%array",
                n);
    for (uint32_t i = 0; i < n; i++)
        text_printf(&s->declarations, " %%c%u", i * 7919 % n);
    text_add(&s->declarations, " %table = OpVariable %pointer Private %values\n");
    text_printf(&s->code,
                "%%index = OpUMod %%uint %%x0 %%c%u\n"
                "%%entry = OpAccessChain %%private %%table %%index %%x%u = OpLoad %%uint %%entry\n",
                n, n);
}

/* Filled member by member, copied whole, and read member by member. */
static void wide_struct(struct shader *s, uint32_t n)
{
    declare_numbers(s, n);
    text_add(&s->declarations, "%struct = OpTypeStruct");
    for (uint32_t i = 0; i < n; i++)
        text_add(&s->declarations, " %uint");
    text_add(&s->declarations, " %pointer = OpTypePointer Private %struct\n"
                               "%private = OpTypePointer Private %uint\n"
                               "%from = OpVariable %pointer Private\n"
                               "%to = OpVariable %pointer Private\n");
    for (uint32_t i = 0; i < n; i++)
        text_printf(&s->code,
                    "%%v%u = OpIMul %%uint %%x0 %%c%u\n"
                    "%%p%u = OpAccessChain %%private %%from %%c%u OpStore %%p%u %%v%u\n",
                    i, i, i, i, i, i);
    text_add(&s->code, "%whole = OpLoad %struct %from OpStore %to %whole\n");
    for (uint32_t i = 0; i < n; i++)
        text_printf(&s->code,
                    "%%q%u = OpAccessChain %%private %%to %%c%u %%w%u = OpLoad %%uint %%q%u\n"
                    "%%x%u = OpBitwiseXor %%uint %%x%u %%w%u\n",
                    i, i, i, i, i + 1, i, i);
}

/* An array is built up as a value, and each step reads an element from far back. */
static void insert_chain(struct shader *s, uint32_t n)
{
    text_printf(&s->declarations,
                "%%length = OpConstant %%uint %u %%array = OpTypeArray %%uint %%length\n"
                "%%a0 = OpConstantNull %%array\n",
                n);
    for (uint32_t i = 0; i < n; i++)
        text_printf(
            &s->code,
            "%%a%u = OpCompositeInsert %%array %%x%u %%a%u %u\n"
            "%%e%u = OpCompositeExtract %%uint %%a%u %u %%x%u = OpIMul %%uint %%x%u %%e%u\n",
            i + 1, i, i, i, i, i + 1, i / 2, i + 1, i, i);
}

/* One loop that hands each value on to the next phi. */
static void many_phis(struct shader *s, uint32_t n)
{
    declare_numbers(s, n);
    text_add(&s->code, "OpBranch %before %before = OpLabel OpBranch %loop %loop = OpLabel\n");
    for (uint32_t i = 0; i < n; i++)
        text_printf(&s->code, "%%p%u = OpPhi %%uint %%c%u %%before %%x%u %%loop\n", i, i,
                    i ? i : n);
    for (uint32_t i = 0; i < n; i++)
        text_printf(&s->code, "%%x%u = OpIAdd %%uint %%x%u %%p%u\n", i + 1, i, i);
    text_printf(&s->code,
                "%%again = OpULessThan %%bool %%x%u %%x0 OpLoopMerge %%after %%loop None\n"
                "OpBranchConditional %%again %%loop %%after %%after = OpLabel\n",
                n);
}

/* Each loop's bound is the result of the one before. */
static void many_loops(struct shader *s, uint32_t n)
{
    declare_numbers(s, 1);
    text_add(&s->code, "OpBranch %b0 %b0 = OpLabel\n");
    for (uint32_t i = 0, next = 1; i < n; i++, next++) {
        text_printf(&s->code,
                    "OpBranch %%h%u %%h%u = OpLabel %%i%u = OpPhi %%uint %%c0 %%b%u %%j%u %%h%u\n",
                    i, i, i, i, i, i);
        text_printf(&s->code,
                    "%%j%u = OpIAdd %%uint %%i%u %%c1 %%x%u = OpIMul %%uint %%j%u %%j%u\n"
                    "%%t%u = OpULessThan %%bool %%x%u %%x%u\n",
                    i, i, next, i, i, i, next, i);
        text_printf(&s->code,
                    "OpLoopMerge %%b%u %%h%u None OpBranchConditional %%t%u %%h%u %%b%u\n"
                    "%%b%u = OpLabel\n",
                    next, i, i, i, next, next);
    }
}

/* Buffers with names, each of which is read and written. */
static void many_buffers(struct shader *s, uint32_t n)
{
    for (uint32_t i = 0; i < n; i++) {
        text_printf(&s->names, "OpName %%b%u \"buffer%u\"\n", i, i);
        text_printf(&s->annotations,
                    "OpDecorate %%b%u DescriptorSet 1 OpDecorate %%b%u Binding %u\n", i, i, i);
        text_printf(&s->declarations, "%%b%u = OpVariable %%buffer StorageBuffer\n", i);
        text_printf(&s->code,
                    "%%p%u = OpAccessChain %%word %%b%u %%zero %%v%u = OpLoad %%uint %%p%u\n"
                    "%%x%u = OpIAdd %%uint %%x%u %%v%u OpStore %%p%u %%x%u\n",
                    i, i, i, i, i + 1, i, i, i, i + 1);
    }
}

/* Each specialization constant is computed from all those before it. */
static void constant_chain(struct shader *s, uint32_t n)
{
    text_add(&s->declarations, "%s0 = OpSpecConstant %uint 3\n");
    for (uint32_t i = 0; i < n; i++) {
        text_printf(&s->annotations, "OpDecorate %%k%u SpecId %u\n", i, i);
        text_printf(&s->declarations,
                    "%%k%u = OpSpecConstant %%uint 1\n"
                    "%%s%u = OpSpecConstantOp %%uint IAdd %%s%u %%k%u\n",
                    i, i + 1, i, i);
        text_printf(&s->code, "%%x%u = OpIMul %%uint %%x%u %%s%u\n", i + 1, i, i + 1);
    }
}

static const struct shape {
    const char *name;
    void (*write)(struct shader *s, uint32_t n);
    uint32_t usual_size;
} shapes[] = {
    {"constant-table", constant_table, 5000}, {"wide-struct", wide_struct, 800},
    {"insert-chain", insert_chain, 1600},     {"many-phis", many_phis, 1600},
    {"many-loops", many_loops, 700},          {"many-buffers", many_buffers, 700},
    {"constant-chain", constant_chain, 1300},
};

const char *shape_name(uint32_t n)
{
    return n < COUNT_OF(shapes) ? shapes[n].name : NULL;
}

spvmill_module shape_module(struct arena *arena, uint32_t n, uint32_t percent)
{
    struct shader s = {{.arena = arena}, {.arena = arena}, {.arena = arena}, {.arena = arena}};
    uint32_t size = shapes[n].usual_size * percent / 100;

    shapes[n].write(&s, size);
    return must_assemble(
        arena, "--target-env=vulkan1.1",
        arena_printf(
            arena,
            "OpCapability Shader OpMemoryModel Logical GLSL450\n"
            "OpEntryPoint GLCompute %%main \"main\" OpExecutionMode %%main LocalSize 1 1 1\n"
            "%s %s OpDecorate %%block Block OpMemberDecorate %%block 0 Offset 0\n"
            "OpDecorate %%io DescriptorSet 0 OpDecorate %%io Binding 0\n"
            "%%void = OpTypeVoid %%bool = OpTypeBool %%uint = OpTypeInt 32 0\n"
            "%%zero = OpConstant %%uint 0 %%block = OpTypeStruct %%uint\n"
            "%%buffer = OpTypePointer StorageBuffer %%block\n"
            "%%word = OpTypePointer StorageBuffer %%uint\n"
            "%%io = OpVariable %%buffer StorageBuffer %%signature = OpTypeFunction %%void\n"
            "%s %%main = OpFunction %%void None %%signature %%start = OpLabel\n"
            "%%place = OpAccessChain %%word %%io %%zero %%x0 = OpLoad %%uint %%place\n"
            "%s OpStore %%place %%x%u OpReturn OpFunctionEnd\n",
            text_string(&s.names), text_string(&s.annotations), text_string(&s.declarations),
            text_string(&s.code), size));
}
