/* duplicates.c: removes repeated capabilities, extensions, imports, decorations and types.
 *
 * Loading has made equal types and constants one already, structs aside.
 *
 * Skips: look-alike structs whose names differ, if applications can reflect on them.
 * Cost:  two walks of the records if any struct goes, else O(declarations).
 */
#include "ir/decor.h"
#include "ir/table.h"
#include "passes/passes.h"

static uint64_t hash_operands(const struct ir *ir, uint32_t value, uint32_t first)
{
    uint64_t hash = ir_op(ir, value);

    for (uint32_t i = first; i < ir_count(ir, value); i++) {
        uint32_t operand = ir_arg(ir, value, i);
        struct ir_blob blob =
            ir_is_blob(operand) ? ir_blob(ir, operand) : (struct ir_blob){&operand, 1};

        for (uint32_t at = 0; at < blob.word_count; at++)
            hash = hash_mix(hash, blob.words[at]);
    }
    return hash;
}

static bool same_operands(const struct ir *ir, uint32_t a, uint32_t b, uint32_t first)
{
    if (ir_op(ir, a) != ir_op(ir, b) || ir_count(ir, a) != ir_count(ir, b))
        return false;
    for (uint32_t i = first; i < ir_count(ir, a); i++) {
        uint32_t x = ir_arg(ir, a, i), y = ir_arg(ir, b, i);

        if (x != y && !(ir_is_blob(x) && ir_is_blob(y) &&
                        ir_blob(ir, x).word_count == ir_blob(ir, y).word_count &&
                        memcmp(ir_blob(ir, x).words, ir_blob(ir, y).words,
                               ir_blob(ir, x).word_count * sizeof(uint32_t)) == 0))
            return false;
    }
    return true;
}

/* The first record seen whose operands from `first` on equal this one's. */
static uint32_t first_like(struct ir *ir, struct map *seen, uint32_t value, uint32_t first)
{
    for (uint64_t key = hash_operands(ir, value, first);; key++) {
        uint32_t *earlier = map_put(ir->scratch, seen, key);

        if (!*earlier)
            *earlier = value;
        if (same_operands(ir, *earlier, value, first))
            return *earlier;
    }
}

static bool remove_repeats(struct ir *ir, enum ir_section section)
{
    struct map seen = {0};
    bool changed = false;

    VEC_EACH (value, &ir->sections[section]) {
        uint32_t first = ir_op(ir, value) == IR_DEAD ? value : first_like(ir, &seen, value, 0);

        if (first != value) {
            ir_replace(ir, value, first);
            changed = true;
        }
    }
    ir->debug_set = ir_resolve(ir, ir->debug_set);
    return changed;
}

static bool remove_repeated_decorations(struct ir *ir, uint32_t value)
{
    struct map seen = {0};
    u32vec kept = {0};
    uint32_t count = 0;

    IR_EACH_DECORATION (ir, decoration, value) {
        if (first_like(ir, &seen, decoration, 0) == decoration)
            u32vec_push(ir->scratch, &kept, decoration);
        count++;
    }
    if (kept.count == count)
        return false;
    decor_set(ir, value, &kept);
    return true;
}

/* Tags each struct with a number that stands for all its names, in their order. */
static void number_names(struct ir *ir)
{
    struct map seen = {0}, sequences = {0};

    ir_clear_tags(ir);
    VEC_EACH (name, &ir->sections[SECTION_NAMES]) {
        uint32_t target = ir_op(ir, name) == IR_DEAD ? 0 : ir_arg(ir, name, 0);

        if (ir_op(ir, target) != SpvOpTypeStruct)
            continue;
        uint64_t key = map_key(ir_tag(ir, target), first_like(ir, &seen, name, 1));
        uint32_t *number = map_put(ir->scratch, &sequences, key);
        if (!*number)
            *number = sequences.count;
        ir_set_tag(ir, target, *number);
    }
}

/* Clears the tags of the structs that are part of no buffer, resource or interface. */
static void forget_private_names(struct ir *ir)
{
    const u32vec *globals = &ir->sections[SECTION_GLOBALS];
    bool *shows = ARENA_ZERO(ir->scratch, bool, ir->value_count);

    for (uint32_t n = globals->count; n-- > 0;) {
        uint32_t global = globals->at[n];
        uint32_t storage =
            ir_op(ir, global) == SpvOpVariable ? ir_literal(ir, global, 0) : UINT32_MAX;

        if (storage == SpvStorageClassInput || storage == SpvStorageClassOutput ||
            storage == SpvStorageClassUniformConstant)
            shows[type_pointee(ir, ir_type(ir, global))] = true;
        if (decor_has(ir, global, DECOR_BLOCK | DECOR_BUFFER_BLOCK | DECOR_LAYOUT))
            shows[global] = true;
        for (uint32_t i = 0; shows[global] && i < ir_count(ir, global); i++)
            shows[ir_value_or_none(ir_arg(ir, global, i))] = true;
        if (!shows[global])
            ir_set_tag(ir, global, 0);
    }
}

/* Of the structs that have the same tag. */
static bool merge_structs(struct ir *ir)
{
    struct map by_names = {0};
    struct ir_table shapes;
    bool changed = false;

    ir_table_init(&shapes, ir->scratch, 0);
    IR_EACH_GLOBAL (ir, global) {
        if (changed && ir_traits(ir, global) & OP_TYPE && ir_is_interned(ir_op(ir, global)))
            ir_intern_declaration(ir, global);
        if (ir_op(ir, global) != SpvOpTypeStruct || decor_has(ir, global, DECOR_BUILT_IN))
            continue;
        ir_args(ir, global);
        uint32_t shape = *ir_table_put(ir, &shapes, ir->scratch, global);
        uint32_t *first = map_put(ir->scratch, &by_names, map_key(shape, ir_tag(ir, global)));
        if (*first)
            ir_replace(ir, global, *first);
        else
            *first = global;
        changed |= *first != global;
    }
    if (changed)
        ir_intern_again(ir);
    return changed;
}

static bool has_merged_declarations(const struct ir *ir)
{
    for (uint32_t value = 1; value < ir->source->first_code; value++)
        if (ir->forward[value])
            return true;
    return false;
}

bool pass_merge_structs(struct ir *ir, const struct pass_call *call)
{
    (void)call;
    number_names(ir);
    return merge_structs(ir);
}

bool pass_remove_duplicates(struct ir *ir, const struct pass_call *call)
{
    bool changed = has_merged_declarations(ir);

    (void)call;
    changed |= remove_repeats(ir, SECTION_CAPABILITIES);
    changed |= remove_repeats(ir, SECTION_EXTENSIONS);
    changed |= remove_repeats(ir, SECTION_IMPORTS);
    for (uint32_t value = 1; value < ir->source->inst_count; value++)
        if (ir_at(ir, ir_at(ir, value)->decor)->decor && ir->source->insts[value].id &&
            ir_op(ir, value) != IR_DEAD && !ir_is_interned(ir_op(ir, value)))
            changed |= remove_repeated_decorations(ir, value);
    number_names(ir);
    forget_private_names(ir);
    return merge_structs(ir) || changed;
}

bool pass_unify_constants(struct ir *ir, const struct pass_call *call)
{
    return pass_merge_spec_expressions(ir, call) || has_merged_declarations(ir);
}

/* Of two equal constants, loading has left one unused. */
bool pass_remove_dead_constants(struct ir *ir, const struct pass_call *call)
{
    return pass_prune(ir, call) || has_merged_declarations(ir);
}
