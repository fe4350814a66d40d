/* copies.c: has the reads of a local copy go to the original.
 *
 * Only memory can be indexed by an unknown, so front ends copy a whole array into a variable to
 * read one element. The copy may have gone element by element, into a type without a layout.
 *
 * Needs: dominators.
 * Skips: an original that may be written before the last read, or that has rules for its indexes:
 *        push constants, and arrays of descriptors.
 * Cost:  O(accesses + the instructions that make the copies), and a walk if an original can change.
 */
#include "passes/memory/variables.h"

#include "analysis/alias.h"
#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/decor.h"

enum { MOST_WRITES_PASSED = 64, MOST_LOOPS_CLIMBED = 8, MOST_STEPS = 2 * LONGEST_ACCESS_PATH };

/* A part of what one load gave. */
struct origin {
    uint32_t load, count;
    uint32_t indexes[LONGEST_ACCESS_PATH];
};

struct propagator {
    struct ir *ir;
    struct variable_scan *scan;
    struct ir_function *function;
    struct map holders; /* by value and decorations: the only store to some variable */
    struct map copied;  /* by value: whether it is a copy of what was loaded */
    u32vec stack;

    struct alias alias;
    bool has_writes;
    VEC(region_set) writes;
    struct map loads; /* by load: 1 + how many writes come before it */
    struct map loops; /* by header: how many come before the end of its last block */
    bool knows_loops; /* they were asked for, and do not nest too deeply */
};

/* Where a value came from */

/* Follows extracts, and the first element of each construct, on the assumption that the constructs
 * are copies. */
static bool trace(const struct ir *ir, uint32_t value, struct origin *origin)
{
    uint32_t reversed[LONGEST_ACCESS_PATH];
    uint32_t count = 0, opened = 0;

    for (uint32_t step = 0; step < MOST_STEPS && ir_op(ir, value) != SpvOpLoad; step++) {
        if (ir_op(ir, value) == SpvOpCompositeConstruct && ir_count(ir, value)) {
            opened++;
        } else if (ir_op(ir, value) == SpvOpCompositeExtract) {
            for (uint32_t i = ir_count(ir, value); i-- > 1;) {
                if (opened ? ir_literal(ir, value, i) != 0 : count == LONGEST_ACCESS_PATH)
                    return false;
                if (opened)
                    opened--;
                else
                    reversed[count++] = ir_literal(ir, value, i);
            }
        } else if (ir_op(ir, value) != SpvOpCopyLogical) {
            return false;
        }
        value = ir_arg(ir, value, 0);
    }
    origin->load = value;
    for (origin->count = 0; origin->count < count; origin->count++)
        origin->indexes[origin->count] = reversed[count - 1 - origin->count];
    return ir_op(ir, value) == SpvOpLoad && !opened;
}

static uint32_t origin_type(const struct ir *ir, const struct origin *origin)
{
    uint32_t type = ir_type(ir, origin->load);

    for (uint32_t i = 0; i < origin->count; i++)
        type = type_element(ir, type, origin->indexes[i]);
    return type;
}

/* Whether a construct's elements are, in order, all those of its origin. */
static bool copies_each_element(const struct ir *ir, uint32_t construct)
{
    struct origin whole, part;
    uint32_t type = ir_type(ir, construct), length = type_length(ir, type);

    if (!trace(ir, construct, &whole) || length != ir_count(ir, construct))
        return false;
    uint32_t original = origin_type(ir, &whole);
    if (length != type_length(ir, original) || ir_op(ir, type) != ir_op(ir, original) ||
        (ir_op(ir, type) == SpvOpTypeArray && ir_arg(ir, type, 1) != ir_arg(ir, original, 1)))
        return false;
    for (uint32_t n = 0; n < length; n++)
        if (!trace(ir, ir_arg(ir, construct, n), &part) || part.load != whole.load ||
            part.count != whole.count + 1 || part.indexes[whole.count] != n ||
            memcmp(part.indexes, whole.indexes, whole.count * sizeof *part.indexes) != 0)
            return false;
    return true;
}

enum { UNCHECKED, ASSUMED_COPY, NOT_A_COPY };

/* Checks what `trace` assumes. A failure spoils all that was assumed on the way. */
static bool is_pure_copy(struct propagator *p, uint32_t value)
{
    struct ir *ir = p->ir;
    bool holds = true;

    p->stack.count = 0;
    u32vec_push(ir->scratch, &p->stack, value);
    for (uint32_t at = 0; holds && at < p->stack.count; at++) {
        uint32_t part = p->stack.at[at];
        uint32_t *state = map_put(ir->scratch, &p->copied, part);

        holds = *state != NOT_A_COPY;
        if (*state != UNCHECKED || ir_op(ir, part) == SpvOpLoad)
            continue;
        *state = ASSUMED_COPY;
        if (ir_op(ir, part) != SpvOpCompositeConstruct)
            u32vec_push(ir->scratch, &p->stack, ir_arg(ir, part, 0));
        else if ((holds = copies_each_element(ir, part)))
            u32vec_append(ir->scratch, &p->stack, ir_args(ir, part), ir_count(ir, part));
    }
    for (uint32_t at = 0; !holds && at < p->stack.count; at++)
        *map_put(ir->scratch, &p->copied, p->stack.at[at]) = NOT_A_COPY;
    return holds;
}

/* Whether the original lasts */

static bool can_be_indexed(const struct ir *ir, uint32_t pointer)
{
    switch (type_storage(ir, ir_type(ir, pointer))) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
        return !descriptor_depth(ir, pointer);
    case SpvStorageClassInput:
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassShaderRecordBufferKHR:
        return true;
    default:
        return false;
    }
}

static uint32_t loop_of(const struct ir *ir, uint32_t inst)
{
    uint32_t label = ir_block_of(ir, inst);

    return ir_block(ir, label)->construct == CONSTRUCT_LOOP ? label : ir_block(ir, label)->loop;
}

static void find_writes(struct propagator *p)
{
    struct ir *ir = p->ir;

    p->has_writes = true;
    VEC_EACH (label, &p->function->preorder) {
        IR_EACH_INST (ir, inst, label) {
            region_set regions = alias_footprint(&p->alias, inst).writes;

            if (ir_op(ir, inst) == SpvOpLoad)
                *map_put(ir->scratch, &p->loads, inst) = 1 + p->writes.count;
            if (regions)
                VEC_PUSH(ir->scratch, &p->writes, regions);
        }
        uint32_t loop = p->knows_loops ? loop_of(ir, ir_terminator(ir, label)) : 0;
        for (uint32_t i = 0; loop && i < MOST_LOOPS_CLIMBED; i++, loop = ir_block(ir, loop)->loop)
            *map_put(ir->scratch, &p->loops, loop) = p->writes.count;
        p->knows_loops &= !loop;
    }
}

/* How many writes come before the end of the outermost loop that holds a read and not the load. */
static uint32_t end_of_rounds(const struct propagator *p, uint32_t read, uint32_t load)
{
    const struct ir *ir = p->ir;

    for (uint32_t loop = loop_of(ir, read); loop && p->knows_loops; loop = ir_block(ir, loop)->loop)
        if (ir_block(ir, loop)->loop == loop_of(ir, load))
            return map_get(&p->loops, loop);
    return p->writes.count;
}

/* A write between the load and a read comes after the load in the preorder; and before the read,
 * unless they share a loop that the load is outside of. */
static bool original_lasts(struct propagator *p, uint32_t load, const struct variable_uses *uses)
{
    struct ir *ir = p->ir;
    region_set regions = alias_regions(&p->alias, ir_arg(ir, load, 0));
    uint32_t end = 0;

    if (!regions)
        return true;
    if (!p->has_writes)
        find_writes(p);
    EACH_ACCESS (access, p->scan, uses) {
        if (ir_op(ir, access->inst) != SpvOpLoad)
            continue;
        bool repeats = ir->structured ? loop_of(ir, access->inst) != loop_of(ir, load)
                                      : p->function->has_cycles;
        end = max_u32(end, repeats ? end_of_rounds(p, access->inst, load)
                                   : map_get(&p->loads, access->inst) - 1);
    }
    uint32_t start = map_get(&p->loads, load);
    if (!start || end > start + MOST_WRITES_PASSED)
        return false;
    for (uint32_t at = start - 1; at < end; at++)
        if (p->writes.at[at] & regions)
            return false;
    return true;
}

/* Rewriting */

static uint32_t type_after_chain(const struct ir *ir, uint32_t type, uint32_t chain)
{
    for (uint32_t i = 1; i < ir_count(ir, chain); i++)
        type = type_element(ir, type, constant_index(ir, ir_arg(ir, chain, i)));
    return type;
}

/* Before OpCopyLogical, each load must find its own type in the original. */
static bool loads_keep_their_types(const struct propagator *p, const struct variable_uses *uses,
                                   uint32_t type)
{
    const struct ir *ir = p->ir;

    EACH_ACCESS (access, p->scan, uses) {
        if (ir_op(ir, access->inst) != SpvOpLoad)
            continue;
        struct access_path path;
        uint32_t part = type;

        access_path_of(ir, ir_arg(ir, access->inst, 0), &path);
        for (uint32_t i = 0; i < path.count && path.base == uses->variable; i++)
            part = type_element(ir, part, constant_index(ir, path.indexes[i]));
        if (path.base != uses->variable || part != ir_type(ir, access->inst))
            return false;
    }
    return true;
}

static uint32_t point_to_origin(struct propagator *p, const struct origin *origin, uint32_t before)
{
    struct ir *ir = p->ir;
    uint32_t args[1 + LONGEST_ACCESS_PATH] = {ir_arg(ir, origin->load, 0)};

    if (!origin->count)
        return args[0];
    for (uint32_t i = 0; i < origin->count; i++)
        args[1 + i] = constant_uint(ir, origin->indexes[i]);
    uint32_t type =
        type_pointer(ir, type_storage(ir, ir_type(ir, args[0])), origin_type(ir, origin));
    uint32_t chain = ir_build(ir, before, SpvOpAccessChain, type, 1 + origin->count, args);
    decor_pass_non_uniform(ir, args[0], chain);
    return chain;
}

static void redirect(struct propagator *p, struct variable_uses *uses, uint32_t original)
{
    struct ir *ir = p->ir;
    uint32_t storage = type_storage(ir, ir_type(ir, original));

    EACH_ACCESS (access, p->scan, uses) {
        uint32_t inst = access->inst;

        if (ir_op(ir, inst) == SpvOpStore) {
            ir_remove(ir, inst);
            continue;
        }
        if (ir_arg(ir, inst, 0) == uses->variable)
            ir_set_arg(ir, inst, 0, original);
        uint32_t pointer = ir_arg(ir, inst, 0);
        uint32_t type = type_pointee(ir, ir_type(ir, pointer));
        if (ir_is_chain(ir, inst)) {
            type = type_pointer(ir, storage, type_after_chain(ir, type, inst));
            ir_at(ir, inst)->type = type;
            decor_pass_non_uniform(ir, pointer, inst);
        } else if (type == ir_type(ir, inst)) {
            ir_at(ir, inst)->count = 1;
        } else {
            ir_rewrite(ir, inst, SpvOpCopyLogical,
                       IR_ARGS(ir_build(ir, inst, SpvOpLoad, type, IR_ARGS(pointer))));
        }
    }
    ir_remove(ir, uses->variable);
    uses->escapes = true;
    /* Its list of accesses is no longer whole. */
    if (scan_uses_of(p->scan, pointer_root(ir, original)))
        scan_uses_of(p->scan, pointer_root(ir, original))->escapes = true;
}

/* Whether a variable's only store is its first access, and dominates all the others. */
static bool is_written_once(const struct propagator *p, const struct variable_access *store)
{
    const struct ir *ir = p->ir;

    if (ir_op(ir, store->inst) != SpvOpStore)
        return false;
    const struct variable_uses *uses = scan_uses_of(p->scan, ir_arg(ir, store->inst, 0));
    return uses && !uses->escapes && uses->store_count == 1 &&
           scan_access(p->scan, uses->first) == store &&
           ir_arg(ir, store->inst, 0) == uses->variable &&
           cfg_dominates(ir, ir_block_of(ir, store->inst),
                         ir_block_of(ir, scan_access(p->scan, uses->last)->inst));
}

static bool read_from_origin(struct propagator *p, struct variable_uses *uses, uint32_t store)
{
    struct ir *ir = p->ir;
    uint32_t value = ir_arg(ir, store, 1);
    struct origin origin;

    if (!trace(ir, value, &origin) || ir_count(ir, origin.load) > 1 ||
        !type_pointee(ir, ir_type(ir, ir_arg(ir, origin.load, 0))) ||
        !access_is_plain(ir, origin.load) || !can_be_indexed(ir, ir_arg(ir, origin.load, 0)) ||
        !is_pure_copy(p, value) || !original_lasts(p, origin.load, uses) ||
        (ir->version < SPIRV_VERSION(4) &&
         !loads_keep_their_types(p, uses, origin_type(ir, &origin))))
        return false;
    redirect(p, uses, point_to_origin(p, &origin, store));
    return true;
}

static bool read_from_twin(struct propagator *p, struct variable_uses *uses, uint32_t store)
{
    struct ir *ir = p->ir;
    uint32_t *twin = map_put(ir->scratch, &p->holders,
                             map_key(ir_arg(ir, store, 1), ir_at(ir, uses->variable)->decor));

    if (!*twin || !cfg_dominates(ir, ir_block_of(ir, *twin), ir_block_of(ir, store))) {
        *twin = store;
        return false;
    }
    redirect(p, uses, ir_arg(ir, *twin, 0));
    return true;
}

/* A copy that is gathered from several loads has no original, but each known element has. */
static bool read_from_elements(struct propagator *p, struct variable_uses *uses, uint32_t store)
{
    struct ir *ir = p->ir;
    uint32_t whole = ir_arg(ir, store, 1);
    bool changed = false;

    if (ir_op(ir, whole) != SpvOpCompositeConstruct ||
        ir_op(ir, ir_type(ir, whole)) != SpvOpTypeArray)
        return false;
    EACH_ACCESS (access, p->scan, uses) {
        uint32_t load = access->inst;

        if (ir_op(ir, load) != SpvOpLoad)
            continue;
        uint32_t chain = ir_arg(ir, load, 0);
        if (!ir_is_chain(ir, chain) || ir_count(ir, chain) != 2 ||
            ir_arg(ir, chain, 0) != uses->variable)
            continue;
        uint32_t index = constant_index(ir, ir_arg(ir, chain, 1));
        uint32_t element = index < ir_count(ir, whole) ? ir_arg(ir, whole, index) : 0;
        if (ir_op(ir, element) == SpvOpLoad && ir_type(ir, element) == ir_type(ir, load) &&
            !(type_content(ir, ir_type(ir, load)) & HOLDS_OPAQUE)) {
            ir_replace(ir, load, element);
            changed = true;
        }
    }
    /* Its list of accesses is no longer whole. */
    uses->escapes |= changed;
    return changed;
}

bool propagate_copies(struct variable_scan *scan, struct ir_function *function, bool looks_further)
{
    struct ir *ir = scan->ir;
    struct propagator p = {.ir = ir,
                           .scan = scan,
                           .function = function,
                           .alias.ir = ir,
                           .knows_loops = looks_further && ir->structured};
    bool changed = false;

    /* In order, so that a copy of a copy finds its original already redirected. */
    for (uint32_t i = 0; i < scan->accesses.count; i++) {
        uint32_t store = scan->accesses.at[i].inst;

        if (!is_written_once(&p, &scan->accesses.at[i]))
            continue;
        struct variable_uses *uses = scan_uses_of(scan, ir_arg(ir, store, 0));
        changed |= read_from_origin(&p, uses, store) || read_from_twin(&p, uses, store) ||
                   (looks_further && read_from_elements(&p, uses, store));
    }
    return changed;
}
