/* alias.c: sorts memory into regions, and compares access paths.
 *
 * Each variable gets a region of its storage class's family, in the order of asking, and they are
 * shared out again when the family runs out. A pointer of unknown origin has the whole family.
 *
 * SPIR-V would let two buffers be taken as distinct unless they are Aliased, but front ends omit
 * that, and applications do bind one buffer twice. So without `trusts_bindings`, buffers are
 * distinct only if one is Restrict and their bindings differ.
 */
#include "analysis/alias.h"

#include "analysis/effects.h"
#include "ir/constants.h"
#include "ir/decor.h"

enum family { FAMILY_LOCAL, FAMILY_PRIVATE, FAMILY_WORKGROUP, FAMILY_OUTPUT, FAMILY_BUFFER };

enum {
    REGION_ARGUMENTS,    /* the callers' Function variables */
    REGION_UNRESTRICTED, /* every image, and every buffer that is not Restrict */
    REGION_OTHER,        /* payloads, built-ins that change, and the order of volatile accesses */
    FIRST_LOCAL,
    FIRST_PRIVATE = 24,
    FIRST_WORKGROUP = 36,
    FIRST_OUTPUT = 44,
    FIRST_BUFFER = 56,
};

static const uint8_t family_starts[REGION_FAMILY_COUNT + 1] = {
    FIRST_LOCAL, FIRST_PRIVATE, FIRST_WORKGROUP, FIRST_OUTPUT, FIRST_BUFFER, REGION_COUNT};

#define REGION(number) (UINT64_C(1) << (number))
#define REGIONS_FROM(first) (UINT64_MAX << (first))
#define LOCAL_REGIONS (REGIONS_FROM(FIRST_LOCAL) & ~REGIONS_FROM(FIRST_PRIVATE))
#define BUFFER_REGIONS (REGIONS_FROM(FIRST_BUFFER) | REGION(REGION_UNRESTRICTED))
#define SHARED_REGIONS (REGIONS_FROM(FIRST_WORKGROUP) | BUFFER_REGIONS | REGION(REGION_OTHER))

static uint32_t family_size(enum family family)
{
    return (uint32_t)(family_starts[family + 1] - family_starts[family]);
}

static region_set whole_family(enum family family)
{
    return (REGION(family_size(family)) - 1) << family_starts[family];
}

static region_set own_region(struct alias *alias, enum family family, uint64_t key)
{
    uint32_t *region = map_put(alias->ir->scratch, &alias->regions, key);

    if (!*region)
        *region = 1 + family_starts[family] + alias->handed_out[family]++ % family_size(family);
    return REGION(*region - 1);
}

/* Whether it is a variable that shares its memory with no other. Buffers aside, those that do are
 * Aliased, or Workgroup blocks, which all start at the same address. */
static bool stands_alone(const struct ir *ir, uint32_t root)
{
    if (ir_op(ir, root) != SpvOpVariable || decor_has(ir, root, DECOR_ALIASED))
        return false;
    switch (ir_literal(ir, root, 0)) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassOutput:
        return true;
    case SpvStorageClassWorkgroup:
        return !decor_has(ir, type_pointee(ir, ir_type(ir, root)), DECOR_BLOCK);
    default:
        return false;
    }
}

static region_set variable_regions(struct alias *alias, enum family family, uint32_t root)
{
    return stands_alone(alias->ir, root) ? own_region(alias, family, root) : whole_family(family);
}

static region_set buffer_regions(struct alias *alias, uint32_t root)
{
    const struct ir *ir = alias->ir;

    if (!ir_is_variable(ir, root) || decor_has(ir, root, DECOR_ALIASED))
        return BUFFER_REGIONS;
    /* The set's complement keeps these keys apart from the variables'. */
    uint64_t binding = map_key(~decor_number(ir, root, SpvDecorationDescriptorSet, 0) | 1u << 31,
                               decor_number(ir, root, SpvDecorationBinding, 0));
    bool is_distinct = alias->trusts_bindings || decor_has(ir, root, DECOR_RESTRICT);
    return own_region(alias, FAMILY_BUFFER, binding) |
           (is_distinct ? 0 : REGION(REGION_UNRESTRICTED));
}

region_set alias_regions(struct alias *alias, uint32_t pointer)
{
    const struct ir *ir = alias->ir;
    uint32_t root = pointer_root(ir, pointer);

    switch (type_storage(ir, ir_type(ir, pointer))) {
    case SpvStorageClassFunction:
        if (ir_op(ir, root) == SpvOpFunctionParameter)
            return REGION(REGION_ARGUMENTS);
        return variable_regions(alias, FAMILY_LOCAL, root) |
               (ir_is_variable(ir, root) ? 0 : REGION(REGION_ARGUMENTS));
    case SpvStorageClassPrivate:
        return variable_regions(alias, FAMILY_PRIVATE, root);
    case SpvStorageClassWorkgroup:
        return variable_regions(alias, FAMILY_WORKGROUP, root);
    case SpvStorageClassOutput:
        return variable_regions(alias, FAMILY_OUTPUT, root);
    case SpvStorageClassUniform:
        return memory_is_constant(ir, pointer) ? 0 : buffer_regions(alias, root);
    case SpvStorageClassStorageBuffer:
        return buffer_regions(alias, root);
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassImage:
        return BUFFER_REGIONS;
    case SpvStorageClassGeneric:
        return UINT64_MAX;
    case SpvStorageClassInput:
    case SpvStorageClassCallableDataKHR:
    case SpvStorageClassIncomingCallableDataKHR:
    case SpvStorageClassRayPayloadKHR:
    case SpvStorageClassIncomingRayPayloadKHR:
    case SpvStorageClassHitAttributeKHR:
        return memory_is_constant(ir, pointer) ? 0 : REGION(REGION_OTHER);
    default:
        return memory_is_constant(ir, pointer) ? 0 : SHARED_REGIONS;
    }
}

/* Footprints */

static bool is_plain_memory(struct ir *ir, uint32_t pointer)
{
    return !memory_is_volatile(ir, pointer) && !memory_is_coherent(ir, pointer);
}

bool access_is_plain(struct ir *ir, uint32_t access)
{
    if (memory_operands(ir, access) & ~(uint32_t)MEMORY_HINTS)
        return false;
    return !(ir->decor_seen & (DECOR_VOLATILE | DECOR_COHERENT)) ||
           (is_plain_memory(ir, ir_arg(ir, access, 0)) &&
            (ir_op(ir, access) != SpvOpCopyMemory || is_plain_memory(ir, ir_arg(ir, access, 1))));
}

static struct footprint access_footprint(struct alias *alias, uint32_t access)
{
    struct ir *ir = alias->ir;
    uint32_t op = ir_op(ir, access);
    region_set first = alias_regions(alias, ir_arg(ir, access, 0));
    region_set source = op == SpvOpCopyMemory ? alias_regions(alias, ir_arg(ir, access, 1)) : 0;

    if (!access_is_plain(ir, access)) {
        region_set all = first | source | REGION(REGION_OTHER);

        return (struct footprint){all, all};
    }
    return op == SpvOpLoad ? (struct footprint){first, 0} : (struct footprint){source, first};
}

/* What an instruction can reach through its operands. A function can reach all that is global. */
static region_set operand_regions(struct alias *alias, uint32_t inst)
{
    struct ir *ir = alias->ir;
    region_set regions = 0;

    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_arg(ir, inst, i);

        if (!ir_is_value(operand))
            continue;
        if (ir_op(ir, operand) == SpvOpFunction)
            regions |= SHARED_REGIONS | whole_family(FAMILY_PRIVATE);
        else if (type_is_pointer(ir, ir_type(ir, operand)))
            regions |= alias_regions(alias, operand);
    }
    return regions;
}

struct footprint alias_footprint(struct alias *alias, uint32_t inst)
{
    struct ir *ir = alias->ir;
    uint32_t effects = effects_of(ir, inst);
    region_set regions;

    if (!(effects & (OP_READS | OP_WRITES)))
        return (struct footprint){0, 0};
    switch (ir_op(ir, inst)) {
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpCopyMemory:
        return access_footprint(alias, inst);
    case SpvOpReturn:
    case SpvOpReturnValue:
        return (struct footprint){~LOCAL_REGIONS, 0};
    case IR_GLSL(Modf):
    case IR_GLSL(Frexp):
        regions = operand_regions(alias, inst) | REGION(REGION_OTHER);
        break;
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
    case SpvOpImageWrite:
        /* A texel buffer may be any buffer, and a coherent read may be waiting for a write. */
        regions = BUFFER_REGIONS | REGION(REGION_OTHER);
        if (ir->decor_seen & DECOR_COHERENT || ir_count(ir, inst) > 3)
            effects |= OP_WRITES;
        break;
    default:
        regions = !ir->logical || ir->legalizing || ir->stores_pointers
                      ? UINT64_MAX
                      : SHARED_REGIONS | operand_regions(alias, inst);
        break;
    }
    return (struct footprint){regions, effects & OP_WRITES ? regions : 0};
}

region_set alias_activity(void)
{
    return REGION(REGION_OTHER);
}

/* Paths */

void access_path_of(const struct ir *ir, uint32_t pointer, struct access_path *path)
{
    uint32_t chains[LONGEST_ACCESS_PATH];
    uint32_t chain_count = 0, index_count = 0;

    while (ir_is_chain(ir, pointer) && chain_count < LONGEST_ACCESS_PATH &&
           index_count + ir_count(ir, pointer) - 1 <= LONGEST_ACCESS_PATH) {
        chains[chain_count++] = pointer;
        index_count += ir_count(ir, pointer) - 1;
        pointer = ir_arg(ir, pointer, 0);
    }
    path->base = pointer;
    path->count = 0;
    while (chain_count--)
        for (uint32_t i = 1; i < ir_count(ir, chains[chain_count]); i++)
            path->indexes[path->count++] = ir_arg(ir, chains[chain_count], i);
}

/* An index as an unknown, or 0, and a number added to it. */
struct sum {
    uint32_t unknown, number;
};

static struct sum sum_of(const struct ir *ir, uint32_t index)
{
    if (constant_index(ir, index) != NOT_AN_INDEX)
        return (struct sum){0, constant_index(ir, index)};
    if (ir_op(ir, index) == SpvOpIAdd && constant_index(ir, ir_arg(ir, index, 1)) != NOT_AN_INDEX)
        return (struct sum){ir_arg(ir, index, 0), constant_index(ir, ir_arg(ir, index, 1))};
    return (struct sum){index, 0};
}

static enum overlap compare_indexes(const struct ir *ir, uint32_t first, uint32_t second)
{
    if (first == second)
        return OVERLAP_SAME;
    struct sum a = sum_of(ir, first), b = sum_of(ir, second);

    if (a.unknown != b.unknown)
        return OVERLAP_MAYBE;
    return a.number == b.number ? OVERLAP_SAME : OVERLAP_NONE;
}

uint32_t descriptor_depth(const struct ir *ir, uint32_t base)
{
    uint32_t storage = type_storage(ir, ir_type(ir, base));
    uint32_t type = type_pointee(ir, ir_type(ir, base));
    uint32_t depth = 0;

    if (storage != SpvStorageClassStorageBuffer && storage != SpvStorageClassUniform)
        return 0;
    for (; ir_op(ir, type) == SpvOpTypeArray || ir_op(ir, type) == SpvOpTypeRuntimeArray; depth++)
        type = ir_arg(ir, type, 0);
    return decor_has(ir, type, DECOR_BLOCK | DECOR_BUFFER_BLOCK) ? depth : 0;
}

static enum overlap compare_paths(const struct ir *ir, const struct access_path *a,
                                  const struct access_path *b)
{
    bool same = true;

    for (uint32_t i = 0; i < min_u32(a->count, b->count); i++) {
        enum overlap step = compare_indexes(ir, a->indexes[i], b->indexes[i]);

        if (step != OVERLAP_SAME && i < descriptor_depth(ir, a->base))
            return OVERLAP_MAYBE;
        if (step == OVERLAP_NONE)
            return OVERLAP_NONE;
        same &= step == OVERLAP_SAME;
    }
    if (!same)
        return OVERLAP_MAYBE;
    if (a->count == b->count)
        return OVERLAP_SAME;
    return a->count < b->count ? OVERLAP_CONTAINS : OVERLAP_WITHIN;
}

enum overlap alias_overlap(struct alias *alias, uint32_t first, uint32_t second)
{
    const struct ir *ir = alias->ir;
    struct access_path a, b;

    if (first == second)
        return OVERLAP_SAME;
    access_path_of(ir, first, &a);
    access_path_of(ir, second, &b);
    if (a.base == b.base)
        return compare_paths(ir, &a, &b);
    if (stands_alone(ir, a.base) && stands_alone(ir, b.base))
        return OVERLAP_NONE;
    return alias_regions(alias, first) & alias_regions(alias, second) ? OVERLAP_MAYBE
                                                                      : OVERLAP_NONE;
}
