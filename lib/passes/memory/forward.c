/* forward.c: reuses what was stored or loaded, and removes stores that make no difference.
 *
 * The preorder puts every block after its forward predecessors, so all that can happen between two
 * accesses lies between them in one list of events; a loop's header stands for all its writes.
 *
 * Needs: dominators.
 * Skips: accesses that are not plain; opaque values.
 * Cost:  expected O(1) for each access, since every search of the events is bounded.
 */
#include "passes/memory/forward.h"

#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/decor.h"

enum { MOST_WRITES_PASSED = 32, MOST_EVENTS_PASSED = 32, MOST_PARTS_SOUGHT = 8 };

static struct memory_event *event_at(const struct forwarder *f, uint32_t time)
{
    return &f->events.at[time - 1];
}

static void add_event(struct forwarder *f, struct memory_event event)
{
    struct arena *scratch = f->alias.ir->scratch;

    event.label = f->label;
    VEC_PUSH(scratch, &f->events, event);
    if (event.pointer)
        f->accessed |= event.footprint.reads | event.footprint.writes;
    if (!event.footprint.writes)
        return;
    if (!f->last_write)
        f->last_write = ARENA_ZERO(scratch, uint32_t, REGION_COUNT);
    u32vec_push(scratch, &f->writes, f->events.count);
    for (region_set left = event.footprint.writes & f->accessed; left; left &= left - 1)
        f->last_write[bits_lowest(left)] = f->events.count;
}

/* Control flow */

/* Backwards, to spare the phis, whose records lie far apart. */
static region_set block_writes(struct forwarder *f, uint32_t label)
{
    struct ir *ir = f->alias.ir;
    region_set writes = 0;

    for (uint32_t inst = ir_terminator(ir, label); inst != label && ir_op(ir, inst) != SpvOpPhi;
         inst = ir_walk_back(ir, inst))
        if (ir_traits(ir, inst) & (OP_READS | OP_WRITES))
            writes |= alias_footprint(&f->alias, inst).writes;
    return writes;
}

/* Without structure, the whole function counts as one loop, which the entry block stands for. */
static void find_loop_writes(struct forwarder *f)
{
    struct ir *ir = f->alias.ir;
    const u32vec *blocks = &f->function->blocks;

    f->loop_writes = ARENA_ZERO(ir->scratch, region_set, blocks->count);
    for (uint32_t order = blocks->count; order-- > 0;) {
        const struct ir_block *block = ir_block(ir, blocks->at[order]);

        if (!ir->structured || block->loop || block->construct == CONSTRUCT_LOOP)
            f->loop_writes[order] |= block_writes(f, blocks->at[order]);
        if (!ir->structured || block->loop)
            f->loop_writes[ir->structured ? ir_block(ir, block->loop)->order : 0] |=
                f->loop_writes[order];
    }
}

static bool has_back_edge(const struct ir *ir, const struct ir_block *block)
{
    for (uint32_t i = 0; i < block->pred_count; i++)
        if (ir_block(ir, block->preds[i])->dom.first >= block->dom.first)
            return true;
    return false;
}

void forward_enter_block(struct forwarder *f, uint32_t label)
{
    struct ir *ir = f->alias.ir;
    const struct ir_block *block = ir_block(ir, label);

    f->label = label;
    if (!f->accessed)
        return;
    if (f->function->has_cycles && has_back_edge(ir, block)) {
        if (!f->loop_writes)
            find_loop_writes(f);
        add_event(f, (struct memory_event){.footprint.writes =
                                               f->loop_writes[ir->structured ? block->order : 0]});
        f->last_exit = f->events.count;
    } else if (block->roles == ROLE_MERGE && cfg_idom(ir, f->function, label) == block->owner) {
        if (!f->spine)
            f->spine = ARENA_ZERO(ir->scratch, uint32_t, f->function->blocks.count);
        uint32_t above = f->spine[ir_block(ir, block->owner)->order];
        f->spine[block->order] = above ? above : block->owner;
    }
}

/* Whether control goes on within the innermost selection, or to its end. */
static bool stays_in_selection(const struct ir *ir, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);
    uint32_t header = block->construct ? label : block->parent;

    if (!ir->structured || ir_traits(ir, ir_terminator(ir, label)) & OP_WRITES ||
        block->construct == CONSTRUCT_LOOP ||
        (header && ir_block(ir, header)->construct == CONSTRUCT_LOOP))
        return false;
    IR_EACH_SUCCESSOR (ir, successor, label) {
        const struct ir_block *target = ir_block(ir, successor);

        if (target->roles & (ROLE_MERGE | ROLE_CONTINUE) ? target->owner != header
                                                         : target->roles && header != label)
            return false;
    }
    return true;
}

void forward_leave_block(struct forwarder *f)
{
    if (f->writes.count && VEC_LAST(&f->writes) > f->last_exit &&
        !stays_in_selection(f->alias.ir, f->label))
        f->last_exit = f->events.count;
}

/* Whether control always comes from an earlier event to the block in hand. */
static bool leads_here(const struct forwarder *f, uint32_t time)
{
    const struct ir *ir = f->alias.ir;
    uint32_t label = event_at(f, time)->label;
    uint32_t spine = f->spine ? f->spine[ir_block(ir, f->label)->order] : 0;

    return label == f->label || (time > f->last_exit && spine && cfg_dominates(ir, spine, label));
}

/* What memory holds */

/* Gives a key for each beginning of the path. Equal indexes may differ in type. */
static void hash_path(const struct ir *ir, const struct access_path *path, uint64_t *keys)
{
    keys[0] = path->base;
    for (uint32_t i = 0; i < path->count; i++) {
        uint32_t index = path->indexes[i];
        bool is_known = constant_is_scalar(ir, index);

        keys[i + 1] =
            hash_mix(hash_mix(keys[i], is_known), is_known ? constant_bits(ir, index) : index);
    }
}

static bool may_touch(struct forwarder *f, const struct memory_event *event, uint32_t pointer)
{
    return !event->pointer || alias_overlap(&f->alias, ir_resolve(f->alias.ir, event->pointer),
                                            pointer) != OVERLAP_NONE;
}

static bool is_written_since(struct forwarder *f, uint32_t time, uint32_t pointer,
                             region_set regions)
{
    uint32_t last = 0;

    for (region_set left = f->last_write ? regions : 0; left; left &= left - 1)
        last = max_u32(last, f->last_write[bits_lowest(left)]);
    if (last <= time)
        return false;
    for (uint32_t at = f->writes.count; at-- > 0 && f->writes.at[at] > time;) {
        const struct memory_event *write = event_at(f, f->writes.at[at]);

        if (f->writes.count - at > MOST_WRITES_PASSED ||
            (write->footprint.writes & regions && may_touch(f, write, pointer)))
            return true;
    }
    return false;
}

/* The value of an earlier access, if it lies as `wanted` to the pointer and still holds; or 0. */
static uint32_t still_held(struct forwarder *f, uint32_t time, uint32_t pointer, region_set regions,
                           enum overlap wanted)
{
    struct ir *ir = f->alias.ir;

    if (!time)
        return 0;
    const struct memory_event *event = event_at(f, time);
    uint32_t value = ir_resolve(ir, event->value);
    uint32_t earlier = ir_resolve(ir, event->pointer);
    bool holds = ir_op(ir, value) != IR_DEAD && ir_op(ir, earlier) != IR_DEAD &&
                 ir_type(ir, value) == type_pointee(ir, ir_type(ir, earlier)) &&
                 cfg_dominates(ir, event->label, f->label) &&
                 alias_overlap(&f->alias, earlier, pointer) == wanted &&
                 !is_written_since(f, time, pointer, regions);

    return holds ? value : 0;
}

/* Loads */

/* A load must not gain the decorations of another, and only a store may take a value that has a
 * rounding mode. */
static bool can_stand_for(const struct forwarder *f, uint32_t time, uint32_t value, uint32_t load)
{
    const struct ir *ir = f->alias.ir;

    if (event_at(f, time)->footprint.writes)
        return !decor_has(ir, value, DECOR_FLOAT_MODE);
    return !(decor_flags(ir, value) & ~decor_flags(ir, load) & ~(uint32_t)DECOR_NON_UNIFORM);
}

static bool load_from_whole(struct forwarder *f, uint32_t load, const struct access_path *path,
                            const uint64_t *keys, region_set regions)
{
    struct ir *ir = f->alias.ir;
    uint32_t args[1 + LONGEST_ACCESS_PATH];

    for (uint32_t depth = path->count;
         depth-- > 0 && constant_index(ir, path->indexes[depth]) != NOT_AN_INDEX;) {
        uint32_t time = map_get(&f->latest, keys[depth]);

        args[0] = still_held(f, time, ir_arg(ir, load, 0), regions, OVERLAP_CONTAINS);
        if (!args[0] || !can_stand_for(f, time, args[0], load) ||
            !type_is_data(ir, ir_type(ir, args[0])))
            continue;
        uint32_t type = ir_type(ir, args[0]);
        for (uint32_t i = depth; i < path->count; i++) {
            uint32_t index = constant_index(ir, path->indexes[i]);

            if (index >= type_length(ir, type))
                return false;
            args[1 + i - depth] = ir_lit(ir, index);
            type = type_element(ir, type, index);
        }
        if (type != ir_type(ir, load))
            return false;
        ir_rewrite(ir, load, SpvOpCompositeExtract, 1 + path->count - depth, args);
        return true;
    }
    return false;
}

/* Stores */

static bool is_read_since(struct forwarder *f, uint32_t time, region_set regions)
{
    uint32_t pointer = ir_resolve(f->alias.ir, event_at(f, time)->pointer);

    if (f->events.count - time > MOST_EVENTS_PASSED)
        return true;
    while (time++ < f->events.count)
        if (event_at(f, time)->footprint.reads & regions &&
            may_touch(f, event_at(f, time), pointer))
            return true;
    return false;
}

static bool remove_if_overwritten(struct forwarder *f, uint32_t time, uint32_t pointer,
                                  region_set regions)
{
    struct ir *ir = f->alias.ir;
    const struct memory_event *event = event_at(f, time);

    if (!event->pointer || !(event->footprint.writes & regions) ||
        ir_op(ir, event->inst) != SpvOpStore || !leads_here(f, time))
        return false;
    enum overlap overlap = alias_overlap(&f->alias, pointer, ir_resolve(ir, event->pointer));
    if ((overlap != OVERLAP_SAME && overlap != OVERLAP_CONTAINS) || is_read_since(f, time, regions))
        return false;
    ir_remove(ir, event->inst);
    return true;
}

static bool remove_overwritten(struct forwarder *f, uint32_t same, uint32_t pointer,
                               region_set regions)
{
    const struct ir *ir = f->alias.ir;
    bool changed = same && remove_if_overwritten(f, same, pointer, regions);

    if (type_length(ir, type_pointee(ir, ir_type(ir, pointer))))
        for (uint32_t back = 1; back <= min_u32(f->writes.count, MOST_PARTS_SOUGHT); back++)
            changed |=
                remove_if_overwritten(f, f->writes.at[f->writes.count - back], pointer, regions);
    return changed;
}

/* Accesses */

static bool forward_access(struct forwarder *f, uint32_t inst, struct footprint footprint)
{
    struct ir *ir = f->alias.ir;
    uint32_t pointer = ir_arg(ir, inst, 0);
    uint32_t value = footprint.writes ? ir_arg(ir, inst, 1) : inst;
    region_set regions = footprint.reads | footprint.writes;
    uint64_t keys[1 + LONGEST_ACCESS_PATH];
    struct access_path path;
    bool changed = false;

    access_path_of(ir, pointer, &path);
    hash_path(ir, &path, keys);
    uint32_t *latest = map_put(ir->scratch, &f->latest, keys[path.count]);
    uint32_t held = still_held(f, *latest, pointer, regions, OVERLAP_SAME);

    if (footprint.writes) {
        if (held == value) {
            ir_remove(ir, inst);
            return true;
        }
        changed = remove_overwritten(f, *latest, pointer, regions);
    } else if (held && ir_type(ir, held) == ir_type(ir, inst) &&
               can_stand_for(f, *latest, held, inst)) {
        ir_replace(ir, inst, held);
        return true;
    } else if (f->accessed & regions && load_from_whole(f, inst, &path, keys, regions)) {
        return true;
    }
    add_event(f, (struct memory_event){footprint, inst, .pointer = pointer, .value = value});
    *latest = f->events.count;
    return changed;
}

bool forward_instruction(struct forwarder *f, uint32_t inst)
{
    struct ir *ir = f->alias.ir;
    uint32_t op = ir_op(ir, inst);
    struct footprint footprint = alias_footprint(&f->alias, inst);

    if (!footprint.reads && !footprint.writes)
        return false;
    if ((op == SpvOpLoad && !footprint.writes) || (op == SpvOpStore && !footprint.reads)) {
        uint32_t type = type_pointee(ir, ir_type(ir, ir_arg(ir, inst, 0)));

        if (type && !(type_content(ir, type) & (HOLDS_OPAQUE | HOLDS_LOGICAL_POINTER)))
            return forward_access(f, inst, footprint);
    }
    if (f->accessed)
        add_event(f, (struct memory_event){.footprint = footprint});
    return false;
}
