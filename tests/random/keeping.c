/* keeping.c: the flags after which a program must compute what it did before.
 *
 * Those are all recipes and optimising flags of the pass table, and the transforming ones below.
 */
#include "random/keeping.h"

#include "spirv/grammar.h"

#define FREEZE "--freeze-spec-const"
#define UNTYPED "--convert-to-untyped"

/* The transforming flags, and the values to try for any flag. The others change precision,
 * bindings, layout, defaults or outputs, or add records to a buffer. */
static const char *const listed[] = {
    "--amd-ext-to-khr",
    "--canonicalize-ids",
    "--compact-ids",
    "--convert-to-sampled-image=0:1",
    "--descriptor-array-scalar-replacement",
    "--descriptor-composite-scalar-replacement",
    "--descriptor-scalar-replacement",
    "--eliminate-dead-input-components-all-stages",
    "--eliminate-dead-output-components",
    "--fix-func-call-param",
    "--fix-opextinst-opcodes",
    "--fix-storage-class",
    "--flatten-decorations",
    FREEZE,
    "--graphics-robust-access",
    "--inline-entry-points-exhaustive",
    "--inline-entry-points-opaque",
    "--interface-variable-scalar-replacement",
    "--interpolate-fixup",
    "--invocation-interlock-placement",
    "--legalize-hlsl",
    "--legalize-multidim-array",
    "--loop-fission=4",
    "--loop-fusion=64",
    "--loop-unroll-partial=3",
    "--merge-return",
    "--relax-float-ops",
    "--remove-dont-inline",
    "--remove-duplicates",
    "--remove-unused-interface-variables",
    "--replace-desc-array-access-using-var-index",
    "--replace-invalid-opcode",
    "--scalar-replacement=0",
    "--split-combined-image-sampler",
    "--spread-volatile-semantics",
    "--strip-debug",
    "--strip-nonsemantic",
    "--strip-reflect",
    "--switch-descriptorset=0:3",
    "--trim-capabilities",
    "--upgrade-memory-model",
    "--workaround-1209",
    "--wrap-opkill",
#ifdef HAVE_SPV_KHR_maximal_reconvergence
    "--modify-maximal-reconvergence=add",
    "--modify-maximal-reconvergence=remove",
#endif
#ifdef HAVE_SPV_KHR_untyped_pointers
    UNTYPED,
#endif
};

static bool has_listed_value(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(listed); i++)
        if (strncmp(listed[i], name, strlen(name)) == 0 && listed[i][strlen(name)] == '=')
            return true;
    return false;
}

string_list keeping_flags(struct arena *arena)
{
    string_list all = {0};

    for (size_t i = 0; i < COUNT_OF(listed); i++)
        VEC_PUSH(arena, &all, arena_printf(arena, "%s", listed[i]));
    for (size_t n = 0; spvmill_flag_at(n); n++) {
        const spvmill_flag *flag = spvmill_flag_at(n);

        if (flag->kind != SPVMILL_FLAG_RECIPE && flag->kind != SPVMILL_FLAG_OPTIMIZING)
            continue;
        /* It drops outputs, and no stage follows those of random programs. */
        if (flag->value && strcmp(flag->value, "INPUTS") == 0)
            continue;
        if (!flag->value || *flag->value == '[')
            VEC_PUSH(arena, &all, arena_printf(arena, "%s", flag->name));
        else if (!has_listed_value(flag->name))
            die("%s needs a value to try, in %s", flag->name, __FILE__);
    }
    return all;
}

bool keeping_needs_defaults(const char *flags)
{
    return strstr(flags, FREEZE);
}

/* SPIR-V may be too old for the memory model, and an untyped pointer has no bounds. */
bool keeping_allows_refusal(const char *flags, const spvmill_diagnostic *error)
{
    if (strcmp(error->rule, "memory-model") == 0)
        return strstr(error->message, "needs SPIR-V 1.3");
    return strstr(flags, UNTYPED) && strcmp(error->rule, "robust-access") == 0;
}
