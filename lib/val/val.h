/* val.h: the validator, as the rest of the library sees it. */
#ifndef SPVMILL_VAL_VAL_H
#define SPVMILL_VAL_VAL_H

#include "base/bits.h"
#include "spirv/diagnostic.h"
#include "spirv/env.h"
#include "spirv/index.h"

enum val_relaxation {
    RELAX_LOGICAL_POINTER = 1 << 0,
    RELAX_BLOCK_LAYOUT = 1 << 1,
    RELAX_UNIFORM_STANDARD_LAYOUT = 1 << 2,
    RELAX_SCALAR_LAYOUT = 1 << 3,
    RELAX_WORKGROUP_SCALAR_LAYOUT = 1 << 4,
    RELAX_SKIP_LAYOUT = 1 << 5,
    RELAX_STRUCT_STORE = 1 << 6,
    RELAX_LOCAL_SIZE_ID = 1 << 7,
    RELAX_OFFSET_TEXTURE_OPERAND = 1 << 8,
    RELAX_BITWISE_WIDTH = 1 << 9,
    RELAX_BEFORE_LEGALIZATION = 1 << 10, /* set together with RELAX_LOGICAL_POINTER */
    RELAX_INTERPOLANT = 1 << 11, /* it may be any copy of an input; --legalize-hlsl alone sets it */
    RELAX_DEBUG_FORWARD = 1 << 12, /* OpExtInst may refer forward, for --fix-opextinst-opcodes */
};

enum val_limit {
    LIMIT_STRUCT_MEMBERS,
    LIMIT_STRUCT_DEPTH,
    LIMIT_LOCAL_VARIABLES,
    LIMIT_GLOBAL_VARIABLES,
    LIMIT_SWITCH_BRANCHES,
    LIMIT_FUNCTION_ARGS,
    LIMIT_NESTING_DEPTH,
    LIMIT_ACCESS_CHAIN_INDEXES,
    LIMIT_ID_BOUND,
    LIMIT_ERRORS, /* how many are reported */
    LIMIT_COUNT,
};

enum val_descriptor {
    DESCRIPTOR_BUFFER,
    DESCRIPTOR_IMAGE,
    DESCRIPTOR_SAMPLER,
    DESCRIPTOR_TENSOR,
    DESCRIPTOR_COUNT,
};

struct val_options {
    const struct env *env;
    uint32_t relaxations; /* enum val_relaxation */
    uint32_t limits[LIMIT_COUNT];
    struct {
        uint32_t byte_size, alignment; /* 0 if not given */
    } descriptors[DESCRIPTOR_COUNT];
};

enum { VAL_MAX_RULES = 1024 };

struct val_verdict {
    spvmill_status status; /* SPVMILL_OK, SPVMILL_INVALID or SPVMILL_UNSUPPORTED */
    /* A rule is broken without which the module cannot be loaded into the IR: framing, layout, ids,
     * the shape of types and of control flow, the types in a computation. --skip-validation admits
     * all other faults. */
    bool unloadable;
    bool only_layout; /* all that is wrong is Vulkan's layout of blocks, which is checked last */
    uint64_t broken[BITS_WORDS(VAL_MAX_RULES)]; /* by rule number */
};

/* Checks an indexed module, which may have faults. Memory comes from `scratch` and is given back.
 * With no `diagnostics` no message is built, and the limit on errors does not apply. */
void val_module(struct arena *scratch, const struct index *ix, const struct val_options *options,
                struct diagnostics *diagnostics, struct val_verdict *verdict);

/* The stable id of a rule number. */
const char *val_rule_id(uint32_t rule);

struct val_rule_text {
    const char *id, *vuid, *description; /* `vuid` may be empty */
};

/* NULL past the last rule. */
const struct val_rule_text *val_rule_text(uint32_t rule);

#endif
