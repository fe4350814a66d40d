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

struct folder {
    struct float_controls controls;
    bool is_late;
    uint8_t slots_by_opcode[SHARED_PLACE + 1]; /* slot 0 has no rules */
    uint32_t slot_count;
    struct slot slots[UINT8_MAX + 1];
    VEC(struct link) links;
    u32vec hits;
};

static uint32_t place_of(uint32_t op)
{
    return op < CORE_PLACES     ? op
           : op < IR_FIRST_GLSL ? SHARED_PLACE
                                : op - IR_FIRST_GLSL + CORE_PLACES;
}

static void add_link(struct ir *ir, struct link link)
{
    struct folder *folder = ir->folder;
    uint8_t *number = &folder->slots_by_opcode[place_of(link.op)];

    if (!*number) {
        assert(folder->slot_count < COUNT_OF(folder->slots));
        *number = (uint8_t)folder->slot_count++;
    }
    struct slot *slot = &folder->slots[*number];

    *(slot->last ? &folder->links.at[slot->last].next : &slot->first) =
        (uint16_t)folder->links.count;
    slot->last = (uint16_t)folder->links.count;
    slot->triggers = 0;
    VEC_PUSH(ir->arena, &folder->links, link);
}

static void add_set(struct ir *ir, const struct fold_rule_set *set)
{
    u32vec *hits = &ir->folder->hits;
    uint32_t count = 0;

    for (const struct fold_table *table = set->tables; table < set->tables + set->count; table++) {
        for (const uint16_t *op = table->opcodes; *op; op++)
            add_link(ir, (struct link){table, 0, *op, (uint16_t)(hits->count + count), 0});
        count += table->count;
    }
    VEC_RESERVE(ir->arena, hits, count);
    memset(hits->at + hits->count, 0, count * sizeof *hits->at);
    hits->count += count;
}

static struct folder *make_folder(struct ir *ir)
{
    enum { USUAL_LINKS = 512, USUAL_RULES = 768 };
    struct folder *folder = ir->folder = ARENA_ZERO(ir->arena, struct folder, 1);

    folder->slot_count = 1;
    folder->controls = float_controls_read(ir);
    VEC_RESERVE(ir->arena, &folder->links, USUAL_LINKS);
    VEC_RESERVE(ir->arena, &folder->hits, USUAL_RULES);
    folder->links.count = 1;
    u32vec_append(ir->arena, &folder->hits, (uint32_t[STEP_COUNT]){0}, STEP_COUNT);
    for (uint32_t i = 0; i < fold_rule_set_count; i++)
        if (fold_rule_sets[i] != &fast_math_rules || ir->settings & SETTING_FAST_MATH)
            add_set(ir, fold_rule_sets[i]);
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
    folder_of(ir);
    add_set(ir, set);
}

static void find_triggers(const struct folder *folder, struct slot *slot)
{
    slot->triggers = SHAPE_NONE;
    for (uint32_t at = slot->first; at; at = folder->links.at[at].next) {
        const struct fold_table *table = folder->links.at[at].table;

        for (const struct fold_rule *rule = table->rules; rule < table->rules + table->count;
             rule++) {
            uint64_t rarest = rule->needs | SHAPE_ANY;

            while (rarest & (rarest - 1))
                rarest &= rarest - 1;
            *(rule->flags & LATE ? &slot->late_triggers : &slot->triggers) |= rarest;
            folder->links.at[at].triggers |= rarest;
        }
    }
}

static inline const struct slot *slot_for(struct folder *folder, uint32_t op)
{
    struct slot *slot = &folder->slots[folder->slots_by_opcode[place_of(op)]];

    if (!slot->triggers)
        find_triggers(folder, slot);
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
        (mirrored(op) == op && !(ir_grammar(op)->traits & OP_COMMUTATIVE)))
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
    folder->hits.at[rule]++;
    return result;
}

static uint32_t try_tables(struct ir *ir, uint32_t value, uint64_t shape, bool only_late)
{
    struct folder *folder = ir->folder;
    uint32_t op = as_less(ir_op(ir, value));
    uint32_t skipped = (ir->for_size ? NOT_FOR_SIZE : 0) | (folder->is_late ? 0 : LATE);
    uint64_t deeper = 0;
    struct match match;

    match.known_value = 0;
    for (uint32_t at = slot_for(folder, op)->first; at; at = folder->links.at[at].next) {
        if (!(folder->links.at[at].triggers & shape) || folder->links.at[at].op != op)
            continue;
        const struct link link = folder->links.at[at];
        const struct fold_rule *end = link.table->rules + link.table->count;

        for (const struct fold_rule *rule = link.table->rules; rule < end; rule++) {
            if (rule->needs & ~shape || rule->flags & skipped ||
                (only_late && !(rule->flags & LATE)))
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

    for (uint32_t number = 0, at = 1; folder && number < folder->hits.count; number++) {
        if (!folder->hits.at[number])
            continue;
        while (at + 1 < folder->links.count && folder->links.at[at + 1].first_rule <= number)
            at++;
        const struct link *link = &folder->links.at[at];
        const char *name = number < STEP_COUNT ? step_names[number]
                                               : link->table->rules[number - link->first_rule].name;

        VEC_PUSH(ir->arena, &rows, (spvmill_rule_statistics){name, folder->hits.at[number]});
    }
    *count = rows.count;
    return rows.at;
}
