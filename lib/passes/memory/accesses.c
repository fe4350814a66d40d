/* accesses.c: loads a composite once where its elements were loaded one by one.
 *
 * An element costs an access chain, a load, an index and a pointer type; from a loaded composite it
 * costs one extract. The places that are loaded form a tree, which is widened from its leaves. The
 * same walk finds the stores to gather, and the loads to narrow.
 *
 * Needs: dominators.
 * Skips: what might not be there to read. Inputs and push constants always are; a buffer is only as
 *        far as it is read anyway, and what can change is only read as a whole if all of it was.
 * Cost:  expected O(operands), and a sort of each composite's loads.
 */
#include "passes/memory/accesses.h"

#include <stdlib.h>

#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/decor.h"
#include "passes/passes.h"

#define WHOLE NOT_AN_INDEX
#define KNOWN_INDEX IR_LITERAL_TAG
#define END_OF_BLOCK UINT32_MAX

enum { LONGEST_CLIMB = 32 }; /* up the dominator tree; then the entry block will do */

/* A load of a place, or of one of its elements. */
struct reader {
    uint64_t position; /* its block's place in the preorder, and a count within that */
    uint32_t load, element;
};

struct place {
    uint32_t type;
    uint32_t parent;  /* 1 + its number, or 0 */
    uint32_t element; /* of its parent; WHOLE if that is not known */
    uint32_t depth;
    bool is_constant;
    VEC(struct reader) readers;
};

struct widener {
    struct ir *ir;
    struct ir_function *function;
    struct map roots;    /* by base and epoch: 1 + a place's number */
    struct map children; /* the same, by parent and index */
    VEC(struct place) places;
    uint32_t epoch; /* changes with each block and each write */
    uint32_t load_count;
};

/* The tree of places */

static uint32_t find_place(struct widener *w, struct map *map, uint64_t key, struct place fresh)
{
    uint32_t *number = map_put(w->ir->scratch, map, key);

    if (!*number) {
        VEC_PUSH(w->ir->scratch, &w->places, fresh);
        *number = w->places.count;
    }
    return *number;
}

static void add_reader(struct widener *w, uint32_t number, struct reader reader)
{
    struct place *place = &w->places.at[number - 1];

    VEC_PUSH(w->ir->scratch, &place->readers, reader);
}

static void add_to_parent(struct widener *w, const struct place *place, struct reader reader)
{
    reader.element = place->element;
    if (place->element != WHOLE)
        add_reader(w, place->parent, reader);
}

static void note_load(struct widener *w, uint32_t load, uint32_t block_place, bool is_constant)
{
    struct ir *ir = w->ir;
    uint32_t pointer = ir_arg(ir, load, 0);
    struct reader reader = {map_key(block_place, ++w->load_count), load, WHOLE};
    struct access_path path;

    access_path_of(ir, pointer, &path);
    struct place place = {.type = type_pointee(ir, ir_type(ir, path.base)),
                          .element = WHOLE,
                          .is_constant = is_constant};
    if (!place.type || !(path.count || type_length(ir, place.type)) ||
        (decor_flags(ir, load) | decor_flags(ir, pointer)) & DECOR_NON_UNIFORM ||
        descriptor_depth(ir, path.base))
        return;
    uint32_t number =
        find_place(w, &w->roots, map_key(path.base, is_constant ? 0 : w->epoch), place);
    for (uint32_t i = 0; i < path.count; i++) {
        uint32_t index = constant_index(ir, path.indexes[i]);

        place.element = index < type_length(ir, place.type) ? index : WHOLE;
        place.type = type_element(ir, place.type, index);
        place.parent = number;
        place.depth++;
        if (i + 1 < path.count || type_length(ir, place.type))
            number = find_place(
                w, &w->children,
                map_key(number, index == NOT_AN_INDEX ? path.indexes[i] : KNOWN_INDEX | index),
                place);
    }
    if (type_length(ir, place.type))
        add_reader(w, number, reader);
    add_to_parent(w, &place, reader);
}

/* Choosing what to widen */

static int compare_readers(const void *a, const void *b)
{
    const struct reader *first = a, *second = b;

    if (first->position != second->position)
        return first->position < second->position ? -1 : 1;
    return (first->load > second->load) - (first->load < second->load);
}

static uint32_t storage_read(const struct ir *ir, uint32_t load)
{
    return type_storage(ir, ir_type(ir, ir_arg(ir, load, 0)));
}

/* The element that reaches furthest into a buffer. */
static uint32_t furthest_element(const struct ir *ir, uint32_t type)
{
    uint32_t furthest = type_length(ir, type) - 1, offset = 0;

    IR_EACH_DECORATION (ir, decoration, type) {
        if (ir_literal(ir, decoration, DECOR_KIND) == SpvDecorationOffset &&
            ir_literal(ir, decoration, DECOR_PARAMETERS) >= offset) {
            offset = ir_literal(ir, decoration, DECOR_PARAMETERS);
            furthest = ir_literal(ir, decoration, DECOR_MEMBER);
        }
    }
    return furthest;
}

/* Whether one load at the first of these readers, or above them all, should serve them. */
static bool should_widen(struct ir *ir, const struct place *place, const struct reader *readers,
                         uint32_t count, bool is_always_there)
{
    uint64_t seen[BITS_WORDS(FEW_PARTS)] = {0};
    uint32_t length = type_length(ir, place->type), distinct = 0;
    uint32_t storage = storage_read(ir, readers[0].load);
    bool is_vector = ir_op(ir, place->type) == SpvOpTypeVector;
    bool reaches_end = is_always_there || is_vector, has_whole = false;

    /* A whole input vector needs no chain at all. */
    if (count < 2)
        return is_vector && !place->depth && is_always_there && readers[0].element != WHOLE;
    if (length > FEW_PARTS || !type_is_data(ir, place->type) ||
        !type_has_few_parts(ir, place->type) ||
        (!is_vector && (storage == SpvStorageClassInput || storage == SpvStorageClassOutput)))
        return false;
    uint32_t furthest = furthest_element(ir, place->type);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t element = readers[i].element;

        has_whole |= element == WHOLE;
        reaches_end |= (element == WHOLE || element == furthest) &&
                       readers[i].position >> 32 == readers[0].position >> 32;
        if (element != WHOLE && !bits_test(seen, element)) {
            bits_set(seen, element);
            distinct++;
        }
    }
    if (!reaches_end || has_whole)
        return reaches_end;
    return place->is_constant ? is_vector || distinct * 2 >= length : distinct == length;
}

/* Widening */

static uint32_t pointer_to_place(struct ir *ir, const struct place *place, uint32_t load,
                                 uint32_t before)
{
    uint32_t args[1 + LONGEST_ACCESS_PATH];
    struct access_path path;

    access_path_of(ir, ir_arg(ir, load, 0), &path);
    if (!place->depth)
        return path.base;
    args[0] = path.base;
    memcpy(args + 1, path.indexes, place->depth * sizeof *args);
    return ir_build(ir, before, SpvOpAccessChain,
                    type_pointer(ir, storage_read(ir, load), place->type), 1 + place->depth, args);
}

static void widen(struct widener *w, const struct place *place, const struct reader *readers,
                  uint32_t count)
{
    struct ir *ir = w->ir;
    uint32_t first = readers[0].load, top = ir_block_of(ir, first);
    struct reader wide = readers[0];
    bool is_relaxed = ir_op(ir, place->type) == SpvOpTypeVector && !ir->for_size;

    for (uint32_t steps = 0; !cfg_dominates(ir, top, ir_block_of(ir, readers[count - 1].load));
         steps++) {
        top = steps < LONGEST_CLIMB ? cfg_idom(ir, w->function, top) : w->function->blocks.at[0];
        wide.position = map_key(ir_block(ir, top)->dom.first, END_OF_BLOCK);
    }
    uint32_t before = top == ir_block_of(ir, first) ? first : ir_terminator(ir, top);
    uint32_t pointer = pointer_to_place(ir, place, first, before);
    wide.load = ir_build(ir, before, SpvOpLoad, place->type, IR_ARGS(pointer));
    for (uint32_t i = 0; i < count; i++) {
        is_relaxed &= decor_has(ir, readers[i].load, DECOR_RELAXED);
        if (readers[i].element == WHOLE)
            ir_replace(ir, readers[i].load, wide.load);
        else
            ir_rewrite(ir, readers[i].load, SpvOpCompositeExtract,
                       IR_ARGS(wide.load, ir_lit(ir, readers[i].element)));
    }
    if (is_relaxed)
        decor_add(ir, wide.load, SpvDecorationRelaxedPrecision, 0, NULL);
    add_to_parent(w, place, wide);
}

static bool can_read_anywhere(const struct widener *w, const struct place *place, uint32_t load)
{
    const struct ir *ir = w->ir;
    uint32_t storage = storage_read(ir, load);
    struct access_path path;

    access_path_of(ir, ir_arg(ir, load, 0), &path);
    if (!place->is_constant ||
        (storage != SpvStorageClassInput && storage != SpvStorageClassPushConstant) ||
        ir_op(ir, path.base) != SpvOpVariable)
        return false;
    for (; place->parent; place = &w->places.at[place->parent - 1])
        if (place->element == WHOLE)
            return false;
    return true;
}

static bool widen_place(struct widener *w, const struct place *place)
{
    struct ir *ir = w->ir;
    struct reader *readers = place->readers.at;
    uint32_t count = 0;
    bool changed = false;

    for (uint32_t i = 0; i < place->readers.count; i++)
        if (ir_op(ir, readers[i].load) == SpvOpLoad)
            readers[count++] = readers[i];
    if (!count)
        return false;
    if (count > 1)
        qsort(readers, count, sizeof *readers, compare_readers);
    bool is_always_there = can_read_anywhere(w, place, readers[0].load);
    for (uint32_t first = 0, end = 1; first < count; first = end++) {
        while (end < count &&
               (is_always_there || cfg_dominates(ir, ir_block_of(ir, readers[first].load),
                                                 ir_block_of(ir, readers[end].load))))
            end++;
        if (should_widen(ir, place, readers + first, end - first, is_always_there)) {
            widen(w, place, readers + first, end - first);
            changed = true;
        }
    }
    return changed;
}

/* The walk */

bool pass_resize_accesses(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    struct widener w = {.ir = ir, .function = function};
    struct alias alias = {.ir = ir};
    u32vec effects = {0}, extracts = {0};
    bool changed = false;

    (void)call;
    if (!ir->logical)
        return false;
    VEC_EACH (label, &function->preorder) {
        w.epoch++;
        effects.count = 0;
        IR_EACH_INST (ir, inst, label) {
            uint32_t op = ir_op(ir, inst), traits = effects_of(ir, inst);

            if (traits & (OP_READS | OP_WRITES))
                u32vec_push(ir->scratch, &effects, inst);
            w.epoch += (traits & OP_WRITES) != 0;
            if (op == SpvOpLoad && access_can_resize(ir, inst))
                note_load(&w, inst, label_at, !(traits & OP_READS));
            else if (op == SpvOpStore)
                changed |= gather_stores(&alias, &effects);
            else if (op == SpvOpCompositeExtract && ir_op(ir, ir_arg(ir, inst, 0)) == SpvOpLoad)
                u32vec_push(ir->scratch, &extracts, inst);
        }
    }
    for (uint32_t number = w.places.count; number-- > 0;)
        changed |= widen_place(&w, &w.places.at[number]);
    changed |= narrow_loads(ir, function, &extracts, 0);
    if (changed)
        function->work |= WORK_SWEEP;
    return changed;
}
