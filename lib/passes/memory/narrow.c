/* narrow.c: loads only the parts of a composite that are extracted.
 *
 * The new loads stand where the old one did, so they see the same memory.
 *
 * Skips: a load that has another use, or memory operands.
 * Cost:  a walk of the code, and expected O(1) for each extract.
 */
#include "passes/memory/accesses.h"

#include <float.h>

#include "ir/decor.h"
#include "passes/passes.h"
#include "spirv/literal.h"

/* The tag of a load is 1 + the place of its tally. */
struct tally {
    uint32_t extracts, elements;
    bool is_decided, narrows;
};

static bool should_narrow(struct ir *ir, uint32_t load, const struct tally *tally, double share)
{
    uint32_t type = ir_type(ir, load), length = type_length(ir, type);
    bool is_aggregate = ir_op(ir, type) == SpvOpTypeStruct || ir_op(ir, type) == SpvOpTypeArray;

    if (tally->extracts != ir->uses[load] || !length || !access_can_resize(ir, load))
        return false;
    if (share > 0)
        return is_aggregate && tally->elements < share * length;
    if (type_content(ir, type) & HOLDS_OPAQUE)
        return false;
    /* The extract's indexes join the load's chain; without one, little is gained. */
    uint32_t pointer = ir_arg(ir, load, 0);
    if (tally->extracts == 1 && ir_is_chain(ir, pointer) && ir_has_one_use(ir, pointer))
        return is_aggregate || !ir->for_size;
    return !ir->for_size && tally->elements * 2 < length && !type_has_few_parts(ir, type);
}

static void narrow(struct ir *ir, uint32_t extract)
{
    uint32_t load = ir_arg(ir, extract, 0);
    uint32_t pointer = ir_build_pointer_to_part(ir, extract, load);
    uint32_t part = ir_build(ir, load, SpvOpLoad, ir_type(ir, extract), IR_ARGS(pointer));

    if (decor_has(ir, extract, DECOR_RELAXED))
        decor_add(ir, part, SpvDecorationRelaxedPrecision, 0, NULL);
    if (decor_has(ir, load, DECOR_NON_UNIFORM))
        decor_pass_non_uniform(ir, load, pointer);
    decor_pass_non_uniform(ir, load, part);
    ir_replace(ir, extract, part);
    if (!ir->uses[load])
        ir_remove(ir, load);
}

bool narrow_loads(struct ir *ir, struct ir_function *function, const u32vec *extracts, double share)
{
    VEC(struct tally) tallies = {0};
    struct map taken = {0}; /* by load and element */
    bool changed = false;

    if (!extracts->count)
        return false;
    ir_count_uses(ir, function);
    ir_clear_tags(ir);
    VEC_EACH (extract, extracts) {
        uint32_t load = ir_arg(ir, extract, 0);

        if (ir_op(ir, load) != SpvOpLoad)
            continue;
        if (!ir_tag(ir, load)) {
            VEC_PUSH(ir->scratch, &tallies, (struct tally){0});
            ir_set_tag(ir, load, tallies.count);
        }
        struct tally *tally = &tallies.at[ir_tag(ir, load) - 1];
        tally->extracts++;
        if (ir_op(ir, ir_type(ir, load)) != SpvOpTypeVector)
            tally->elements +=
                !(*map_put(ir->scratch, &taken, map_key(load, ir_literal(ir, extract, 1))))++;
    }
    VEC_EACH (extract, extracts) {
        uint32_t load = ir_arg(ir, extract, 0);

        if (!ir_tag(ir, load))
            continue;
        struct tally *tally = &tallies.at[ir_tag(ir, load) - 1];
        if (!tally->is_decided)
            tally->narrows = should_narrow(ir, load, tally, share);
        tally->is_decided = true;
        if (tally->narrows)
            narrow(ir, extract);
        changed |= tally->narrows;
    }
    ir->counts_uses = false;
    return changed;
}

bool narrow_aggregate_loads(struct ir *ir, struct ir_function *function, double share)
{
    u32vec extracts = {0};

    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            if (extracts_from_aggregate_load(ir, inst))
                u32vec_push(ir->scratch, &extracts, inst);
    return narrow_loads(ir, function, &extracts, share);
}

/* The flag */

#define USUAL_SHARE 0.9

static bool read_share(const char *text, double *share)
{
    uint64_t bits;

    _Static_assert(sizeof *share == sizeof bits, "a double has 64 bits");
    if (literal_parse((struct literal_format){LITERAL_FLOAT, 64, DBL_MANT_DIG - 1}, text,
                      strlen(text), &bits))
        return false;
    memcpy(share, &bits, sizeof bits);
    return *share >= 0;
}

const char *check_share(struct arena *arena, const char *value)
{
    double share;

    (void)arena;
    return read_share(value, &share) ? NULL
                                     : "it must be a number that is not negative, such as 0.9";
}

bool pass_reduce_load_size(struct ir *ir, struct ir_function *function,
                           const struct pass_call *call)
{
    double share = USUAL_SHARE;

    if (call->value && (!read_share(call->value, &share) || share == 0))
        return false;
    return narrow_aggregate_loads(ir, function, share);
}
