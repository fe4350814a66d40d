/* fold.c: finds the rules for an instruction, tries them in order, and counts their hits. */
#include "fold/rules.h"

const struct fold_rule_set *const fold_rule_sets[] = {
    &integer_rules,    &bit_rules,       &comparison_rules, &logic_rules,  &float_rules,
    &conversion_rules, &fast_math_rules, &composite_rules,  &vector_rules, &matrix_rules,
    &lanewise_rules,   &gather_rules,    &pointer_rules,    &image_rules,
};
const uint32_t fold_rule_set_count = COUNT_OF(fold_rule_sets);

/* Two steps come before the tables, and are counted as the first rules. */
enum { STEP_EVALUATE, STEP_ORDER_OPERANDS, STEP_COUNT };

/* Core and GLSL.std.450 opcodes have a slot each. Those of extensions share the last. */
enum { CORE_PLACES = 512, SHARED_PLACE = CORE_PLACES + GLSLstd450Count };

struct link {
    const struct fold_table *table;
    uint64_t triggers; /* as for a slot */
    uint16_t op;
    uint16_t first_rule; /* its number */
    uint16_t next;       /* for the same slot */
};

struct slot {
    /* Each of its rules needs one of these shapes. They are found on first use. */
    uint64_t triggers, late_triggers;
    uint16_t first, last; /* in `links`, from 1 */
};

/* Which rules there are for each opcode. Nothing in it depends on the module. */
struct rule_index {
    uint8_t slots_by_opcode[SHARED_PLACE + 1]; /* slot 0 has no rules */
    uint32_t slot_count, rule_count;
    struct slot slots[UINT8_MAX + 1];
    VEC(struct link) links;
};

struct fold_cache {
    struct arena *arena;
    struct rule_index *indexes[2]; /* without and with --fast-math */
};

struct folder {
    struct float_controls controls;
    bool is_late;
    struct rule_index *index;
    uint32_t *hits; /* by rule */
};

static uint32_t place_of(uint32_t op)
{
    return op < CORE_PLACES     ? op
           : op < IR_FIRST_GLSL ? SHARED_PLACE
                                : op - IR_FIRST_GLSL + CORE_PLACES;
}

static void add_link(struct arena *arena, struct rule_index *index, struct link link)
{
    uint8_t *number = &index->slots_by_opcode[place_of(link.op)];

    if (!*number) {
        assert(index->slot_count < COUNT_OF(index->slots));
        *number = (uint8_t)index->slot_count++;
    }
    struct slot *slot = &index->slots[*number];

    *(slot->last ? &index->links.at[slot->last].next : &slot->first) = (uint16_t)index->links.count;
    slot->last = (uint16_t)index->links.count;
    slot->triggers = 0;
    VEC_PUSH(arena, &index->links, link);
}

static void add_set(struct arena *arena, struct rule_index *index, const struct fold_rule_set *set)
{
    for (const struct fold_table *table = set->tables; table < set->tables + set->count; table++) {
        for (const uint16_t *op = table->opcodes; *op; op++)
            add_link(arena, index, (struct link){table, 0, *op, (uint16_t)index->rule_count, 0});
        index->rule_count += table->count;
    }
}

static struct rule_index *make_index(struct arena *arena, bool fast_math)
{
    enum { USUAL_LINKS = 512 };
    struct rule_index *index = ARENA_ZERO(arena, struct rule_index, 1);

    VEC_RESERVE(arena, &index->links, USUAL_LINKS);
    index->slot_count = index->links.count = 1;
    index->rule_count = STEP_COUNT;
    for (uint32_t i = 0; i < fold_rule_set_count; i++)
        if (fold_rule_sets[i] != &fast_math_rules || fast_math)
            add_set(arena, index, fold_rule_sets[i]);
    return index;
}

struct fold_cache *fold_cache_create(struct arena *arena)
{
    struct fold_cache *cache = ARENA_NEW(arena, struct fold_cache, 1);

    *cache = (struct fold_cache){.arena = arena};
    return cache;
}

static struct rule_index *find_index(struct ir *ir)
{
    struct fold_cache *cache = ir->fold_cache;
    bool fast_math = ir->settings & SETTING_FAST_MATH;

    if (!cache)
        return make_index(ir->arena, fast_math);
    if (!cache->indexes[fast_math])
        cache->indexes[fast_math] = make_index(cache->arena, fast_math);
    return cache->indexes[fast_math];
}

static struct folder *make_folder(struct ir *ir)
{
    struct folder *folder = ir->folder = ARENA_ZERO(ir->arena, struct folder, 1);

    folder->controls = float_controls_read(ir);
    folder->index = find_index(ir);
    folder->hits = ARENA_ZERO(ir->arena, uint32_t, folder->index->rule_count);
    return folder;
}

static inline struct folder *folder_of(struct ir *ir)
{
    return ir->folder ? ir->folder : make_folder(ir);
}

const struct float_controls *fold_float_controls(struct ir *ir)
{
    return &folder_of(ir)->controls;
}

bool fold_is_late(const struct ir *ir)
{
    return ir->folder && ir->folder->is_late;
}

void fold_set_late(struct ir *ir, bool is_late)
{
    folder_of(ir)->is_late = is_late;
}

void fold_add_rules(struct ir *ir, const struct fold_rule_set *set)
{
    struct folder *folder = folder_of(ir);
    const struct rule_index *shared = folder->index;
    struct rule_index *own = arena_grow(ir->arena, shared, sizeof *own, sizeof *own);
    size_t link_bytes = shared->links.count * sizeof *shared->links.at;

    own->links.at = arena_grow(ir->arena, shared->links.at, link_bytes, link_bytes);
    own->links.capacity = own->links.count;
    add_set(ir->arena, own, set);
    folder->hits = memcpy(ARENA_ZERO(ir->arena, uint32_t, own->rule_count), folder->hits,
                          shared->rule_count * sizeof *folder->hits);
    folder->index = own;
}

static void find_triggers(const struct rule_index *index, struct slot *slot)
{
    slot->triggers = SHAPE_NONE;
    for (uint32_t at = slot->first; at; at = index->links.at[at].next) {
        const struct fold_table *table = index->links.at[at].table;

        for (const struct fold_rule *rule = table->rules; rule < table->rules + table->count;
             rule++) {
            uint64_t rarest = rule->needs | SHAPE_ANY;

            while (rarest & (rarest - 1))
                rarest &= rarest - 1;
            *(rule->flags & LATE ? &slot->late_triggers : &slot->triggers) |= rarest;
            index->links.at[at].triggers |= rarest;
        }
    }
}

static inline const struct slot *slot_for(struct folder *folder, uint32_t op)
{
    struct slot *slot = &folder->index->slots[folder->index->slots_by_opcode[place_of(op)]];

    if (!slot->triggers)
        find_triggers(folder->index, slot);
    return slot;
}

/* A constant goes to the right. Other comparisons become "less", so that equal ones look it. */
static bool order_operands(struct ir *ir, uint32_t value)
{
    uint32_t op = ir_op(ir, value);
    uint32_t a = ir_arg(ir, value, 0);
    uint32_t b = ir_arg(ir, value, 1);

    if (!ir_is_value(a) || !ir_is_value(b) || is_constant(ir, b) ||
        (!is_greater(op) && !is_constant(ir, a)) ||
        (mirrored(op) == op && !(grammar_traits[op] & OP_COMMUTATIVE)))
        return false;
    ir_rewrite(ir, value, mirrored(op), IR_ARGS(b, a));
    return true;
}

/* A rounding mode or saturation makes a conversion another operation. */
static bool has_own_semantics(const struct ir *ir, uint32_t value)
{
    return decor_has(ir, value, DECOR_FLOAT_MODE) &&
           (decor_find(ir, value, NO_MEMBER, SpvDecorationFPRoundingMode) ||
            decor_find(ir, value, NO_MEMBER, SpvDecorationSaturatedConversion));
}

/* Whether a rule that needs known bits has any to go by. */
static bool has_known_bits(const struct ir *ir, struct match *match, uint32_t value)
{
    uint32_t operand =
        ir_arg(ir, value, is_constant(ir, ir_arg(ir, value, 0)) && ir_count(ir, value) > 1);

    return match_known_bits(ir, match, operand).max !=
           low_bits(type_width(ir, ir_type(ir, operand)));
}

static uint32_t try_pattern(struct ir *ir, const struct fold_rule *rule, uint32_t value,
                            struct match *match)
{
    if (!match_pattern(ir, rule->pattern, value, match))
        return 0;
    if (rule->flags & LOSES_ANY &&
        (match->origin.any & DECOR_NO_CONTRACTION || rule->flags & forbidden_losses(ir, value)))
        return 0;
    /* FPFastMathMode suits only some opcodes. */
    if (match->origin.any & DECOR_FLOAT_MODE && NODE_KIND_OF(rule->result[0]) == NODE_OP)
        return 0;
    if (rule->condition && !condition_holds(ir, rule->condition, match))
        return 0;
    return apply_match(ir, rule, match);
}

static uint64_t deeper_shape(const struct ir *ir, uint32_t value)
{
    uint64_t shape = SHAPE_ANY;

    for (uint32_t i = 0; i < ir_count(ir, value); i++)
        if (shape_of_value(ir, ir_arg(ir, value, i)) & SHAPE_COMPUTED)
            shape |= shape_of_operands(ir, ir_arg(ir, value, i));
    return shape;
}

static uint32_t count_hit(struct folder *folder, uint32_t rule, uint32_t result)
{
    folder->hits[rule]++;
    return result;
}

/* A bit for each rule that finds the shapes that it needs. No branch could predict which do. */
static uint64_t rules_for_shape(const struct fold_table *table, uint64_t shape)
{
    uint64_t rules = 0;

    assert(table->count <= 64);
    for (uint32_t n = table->count; n-- > 0;)
        rules = rules << 1 | !(table->rules[n].needs & ~shape);
    return rules;
}

static uint32_t try_tables(struct ir *ir, uint32_t value, uint64_t shape, bool only_late)
{
    struct folder *folder = ir->folder;
    const struct link *links = folder->index->links.at;
    uint32_t op = as_less(ir_op(ir, value));
    uint32_t skipped = (ir->for_size ? NOT_FOR_SIZE : 0) | (folder->is_late ? 0 : LATE);
    uint64_t deeper = 0;
    struct match match;

    match.known_value = 0;
    for (uint32_t at = slot_for(folder, op)->first; at; at = links[at].next) {
        if (!(links[at].triggers & shape) || links[at].op != op)
            continue;
        const struct link link = links[at];

        for (uint64_t left = rules_for_shape(link.table, shape); left; left &= left - 1) {
            const struct fold_rule *rule = &link.table->rules[bits_lowest(left)];

            if (rule->flags & skipped || (only_late && !(rule->flags & LATE)))
                continue;
            if (rule->deeper_needs && !deeper)
                deeper = deeper_shape(ir, value);
            if (rule->deeper_needs & ~deeper)
                continue;
            if (rule->flags & BY_KNOWN_BITS && !match.known_value &&
                !has_known_bits(ir, &match, value)) {
                skipped |= BY_KNOWN_BITS;
                continue;
            }
            uint32_t result =
                rule->function ? rule->function(ir, value) : try_pattern(ir, rule, value, &match);

            if (result)
                return count_hit(folder, link.first_rule + (uint32_t)(rule - link.table->rules),
                                 result);
        }
    }
    return 0;
}

static uint32_t apply_first_rule(struct ir *ir, uint32_t value, uint64_t shape, bool only_late)
{
    const struct ir_inst inst = *ir_at(ir, value);
    uint32_t result;

    if (inst.decor && has_own_semantics(ir, value))
        return 0;
    if (!(shape & SHAPE_VARIABLE) && inst.count && inst.type &&
        (result = fold_constants(ir, inst.op, inst.type, inst.count, ir_args(ir, value))))
        return count_hit(ir->folder, STEP_EVALUATE, result);
    if (inst.decor && decor_has(ir, value, DECOR_OTHER))
        return 0;
    if (inst.count == 2 && (shape & SHAPE_CONSTANT || is_greater(inst.op)) &&
        order_operands(ir, value))
        return count_hit(ir->folder, STEP_ORDER_OPERANDS, value);
    return try_tables(ir, value, shape, only_late);
}

/* An instruction that has lost its last use stays until it is swept, but its own operands should
 * not look shared meanwhile. */
static void release_operands(struct ir *ir, uint32_t count, const uint32_t *operands)
{
    enum { MAX_RELEASED = 32 };
    uint32_t dead[MAX_RELEASED];
    uint32_t dead_count = 0;

    for (uint32_t i = 0; i < count; i++) {
        bool is_repeated = false;

        for (uint32_t j = 0; j < i; j++)
            is_repeated |= operands[j] == operands[i];
        if (!is_repeated && ir_is_local(ir, operands[i]) && !ir->uses[operands[i]])
            dead[dead_count++] = operands[i];
    }
    while (dead_count) {
        uint32_t value = dead[--dead_count];

        if (ir_op(ir, value) == SpvOpPhi || ir_traits(ir, value) & OP_WRITES)
            continue;
        for (uint32_t i = 0; i < min_u32(ir_count(ir, value), MAX_LANES); i++) {
            uint32_t operand = ir_arg(ir, value, i);

            if (ir_is_local(ir, operand) && ir->uses[operand] && !--ir->uses[operand] &&
                dead_count < MAX_RELEASED)
                dead[dead_count++] = operand;
        }
    }
}

/* Adds 1, or UINT32_MAX for -1, to the use counts. */
static void add_uses(struct ir *ir, uint32_t count, const uint32_t *operands, uint32_t amount)
{
    for (uint32_t i = 0; i < count; i++)
        if (ir_is_value(operands[i]))
            ir->uses[operands[i]] += amount;
}

static uint32_t fold_and_count(struct ir *ir, uint32_t value, uint64_t shape, bool only_late)
{
    uint32_t operands[MAX_OPERANDS] = {0};
    uint32_t count = min_u32(ir_count(ir, value), MAX_OPERANDS);
    const uint32_t *args = ir->pool.at + ir_at(ir, value)->args;

    for (uint32_t i = 0; i < count; i++)
        operands[i] = args[i];
    uint32_t result = apply_first_rule(ir, value, shape, only_late);

    if (!result || !ir->counts_uses)
        return result;
    /* The counts are taken as they will be once the caller has replaced the instruction. */
    uint32_t lost = result == value ? 0 : count;

    ir->uses[result]++;
    add_uses(ir, lost, operands, UINT32_MAX);
    release_operands(ir, count, operands);
    add_uses(ir, lost, operands, 1);
    ir->uses[result]--;
    return result;
}

uint32_t fold(struct ir *ir, uint32_t value)
{
    struct folder *folder = folder_of(ir);
    uint32_t op = ir_op(ir, value);
    uint64_t shape = shape_of_operands(ir, value);
    const struct slot *slot = slot_for(folder, as_less(op));

    if (shape & (slot->triggers | (folder->is_late ? slot->late_triggers : 0)) ||
        (shape & SHAPE_CONSTANT ? is_constant(ir, ir_arg(ir, value, 0)) : is_greater(op)))
        return fold_and_count(ir, value, shape, false);
    return 0;
}

uint32_t fold_late(struct ir *ir, uint32_t value)
{
    uint64_t triggers = slot_for(folder_of(ir), as_less(ir_op(ir, value)))->late_triggers;
    uint64_t shape = triggers ? shape_of_operands(ir, value) : 0;

    return shape & triggers ? fold_and_count(ir, value, shape, true) : 0;
}

const spvmill_rule_statistics *fold_statistics(struct ir *ir, size_t *count)
{
    static const char *const step_names[STEP_COUNT] = {"evaluate", "order_operands"};
    const struct folder *folder = ir->folder;
    VEC(spvmill_rule_statistics) rows = {0};

    for (uint32_t number = 0, at = 1; folder && number < folder->index->rule_count; number++) {
        if (!folder->hits[number])
            continue;
        while (at + 1 < folder->index->links.count &&
               folder->index->links.at[at + 1].first_rule <= number)
            at++;
        const struct link *link = &folder->index->links.at[at];
        const char *name = number < STEP_COUNT ? step_names[number]
                                               : link->table->rules[number - link->first_rule].name;

        VEC_PUSH(ir->arena, &rows, (spvmill_rule_statistics){name, folder->hits[number]});
    }
    *count = rows.count;
    return rows.at;
}
