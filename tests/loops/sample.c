/* sample.c: wraps a sample in a module, and gives each of its ids its name. */
#include "loops/sample.h"

#include <stdlib.h>

#include "loops/loaded.h"
#include "support/modules.h"

static const char start[] =
    "OpCapability Shader OpCapability Linkage OpCapability Int8\n"
    "OpCapability PhysicalStorageBufferAddresses OpMemoryModel PhysicalStorageBuffer64 GLSL450\n";

static const char globals[] =
    "OpDecorate %f LinkageAttributes \"f\" Export OpDecorate %opaque LinkageAttributes \"g\" "
    "Import\n"
    "OpDecorate %row ArrayStride 4 OpDecorate %rows ArrayStride 256 OpDecorate %address Aliased\n"
    "OpDecorate %block Block OpMemberDecorate %block 0 Offset 0\n"
    "OpDecorate %a Binding 0 OpDecorate %b Binding 1 OpDecorate %c Binding 2\n"
    "OpDecorate %d Binding 3 OpDecorate %a2 Binding 0 OpDecorate %many Binding 4\n"
    "OpDecorate %aliased Binding 5 OpDecorate %aliased Aliased\n"
    "OpDecorate %hot Binding 6 OpDecorate %hot Volatile\n"
    "%void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 1 %byte = OpTypeInt 8 0\n"
    "%float = OpTypeFloat 32 %v2 = OpTypeVector %int 2\n"
    "%size = OpConstant %int 64 %semantics = OpConstant %int 264\n"
    "%row = OpTypeArray %int %size %rows = OpTypeRuntimeArray %row %block = OpTypeStruct %rows\n"
    "%blocks = OpTypeArray %block %size %ints = OpTypeArray %int %semantics\n"
    "%p = OpTypePointer StorageBuffer %int %pb = OpTypePointer StorageBuffer %block\n"
    "%pm = OpTypePointer StorageBuffer %blocks %pp = OpTypePointer PhysicalStorageBuffer %int\n"
    "%pw = OpTypePointer Workgroup %int %ps = OpTypePointer Workgroup %ints\n"
    "%a = OpVariable %pb StorageBuffer %b = OpVariable %pb StorageBuffer\n"
    "%c = OpVariable %pb StorageBuffer %d = OpVariable %pb StorageBuffer\n"
    "%a2 = OpVariable %pb StorageBuffer %aliased = OpVariable %pb StorageBuffer\n"
    "%hot = OpVariable %pb StorageBuffer %many = OpVariable %pm StorageBuffer\n"
    "%shared = OpVariable %ps Workgroup\n"
    "%plain = OpTypeFunction %void %type = OpTypeFunction %void %int %bool %pp\n";

static const char functions[] =
    "%opaque = OpFunction %void None %plain OpFunctionEnd\n"
    "%f = OpFunction %void None %type %n = OpFunctionParameter %int\n"
    "%flag = OpFunctionParameter %bool %address = OpFunctionParameter %pp %entry = OpLabel\n";

int sample_set_up(void **state)
{
    struct sample *s = *state = calloc(1, sizeof *s);

    if (s)
        s->ctx = must_create_context();
    return !s;
}

int sample_tear_down(void **state)
{
    struct sample *s = *state;

    if (s->ir)
        unload_module(s->ir);
    spvmill_context_destroy(s->ctx);
    arena_destroy(&s->arena);
    free(s);
    return 0;
}

const char *sample_loop(struct sample *s, const char *name, const char *from, const char *bound,
                        const char *phis, const char *body)
{
    /* @ is the name, and each of < > ^ ~ one of the other texts. */
    static const char pattern[] =
        "OpBranch %@_head %@_head = OpLabel %@ = OpPhi %int %0 %< %@_after %@_next ^\n"
        "%@_more = OpSLessThan %bool %@ > OpLoopMerge %@_end %@_next None\n"
        "OpBranchConditional %@_more %@_body %@_end %@_body = OpLabel\n~\n"
        "OpBranch %@_next %@_next = OpLabel %@_after = OpIAdd %int %@ %1 OpBranch %@_head\n"
        "%@_end = OpLabel\n";
    static const char marks[] = "@<>^~";
    const char *texts[] = {name, from, bound, phis, body};
    struct text text = {.arena = &s->arena};

    for (const char *c = pattern; *c; c++) {
        if (strchr(marks, *c))
            text_add(&text, texts[strchr(marks, *c) - marks]);
        else
            text_add_char(&text, *c);
    }
    return text_string(&text);
}

void sample_load_module(struct sample *s, spvmill_module module)
{
    if (s->ir)
        unload_module(s->ir);
    s->module = copy_module(&s->arena, module);
    s->ir = load_module(&s->arena, s->module);
    s->function = ir_next_body(s->ir, 0);
    s->tree = loop_tree_build(s->ir, s->function);
}

void sample_load(struct sample *s, const char *declarations, const char *body)
{
    struct text text = {.arena = &s->arena};
    string_list words =
        split_string(&s->arena, arena_printf(&s->arena, "%s %s", functions, body), " \n");

    text_add(&text, start);
    for (uint32_t i = 1; i < words.count; i++)
        if (strcmp(words.at[i], "=") == 0)
            text_printf(&text, "OpName %s \"%s\"\n", words.at[i - 1], words.at[i - 1] + 1);
    text_add(&text, globals);
    for (int number = -19; number < 20; number++)
        text_printf(&text, "%%%s%d = OpConstant %%int %d\n", number < 0 ? "m" : "", abs(number),
                    number);
    text_printf(&text, "%s\n%s%s\nOpReturn OpFunctionEnd\n", declarations, functions, body);

    spvmill_module module = must_assemble(&s->arena, "", text_string(&text));
    spvmill_options *options = must_parse_options("");
    if (spvmill_validate(s->ctx, options, module.words, module.word_count) != SPVMILL_OK)
        die("a sample is invalid: %s", diagnostics_text(&s->arena, s->ctx));
    spvmill_options_destroy(options);
    sample_load_module(s, module);
}

uint32_t sample_value(const struct sample *s, const char *name)
{
    VEC_EACH (inst, &s->ir->sections[SECTION_NAMES])
        if (strcmp(ir_string(s->ir, inst, 1), name) == 0)
            return ir_arg(s->ir, inst, 0);
    die("the sample has no %%%s", name);
}
