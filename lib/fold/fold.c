/* fold.c: finds the rules for an instruction, tries them in order, and counts their hits. */
#include "fold/rules.h"

const struct fold_rule_set *const fold_rule_sets[] = {
    &integer_rules,    &bit_rules,       &comparison_rules, &logic_rules,  &float_rules,
    &conversion_rules, &fast_math_rules, &composite_rules,  &vector_rules, &lanewise_rules,
    &gather_rules,     &pointer_rules,   &image_rules,
};
const uint32_t fold_rule_set_count = COUNT_OF(fold_rule_sets);

/* Two steps come before the tables, and are counted as the first rules. */
enum { STEP_EVALUATE, STEP_ORDER_OPERANDS, STEP_COUNT };

/* Core and GLSL.std.450 opcodes have a slot each. Those of extensions share the last. */
enum { CORE_SLOTS = 512, SHARED_SLOT = CORE_SLOTS + GLSLstd450Count };

struct link {
    const struct fold_table *table;
    uint16_t op;
    uint16_t first_rule; /* its number */
    uint16_t next;       /* for the same slot */
};

struct folder {
    struct float_controls controls;
    uint16_t first[SHARED_SLOT + 1], last[SHARED_SLOT + 1]; /* in `links`, from 1 */
    VEC(struct link) links;
    u32vec hits;
    bool is_late;
};

static uint32_t slot_of(uint32_t op)
{
    return op < CORE_SLOTS      ? op
           : op < IR_FIRST_GLSL ? SHARED_SLOT
                                : op - IR_FIRST_GLSL + CORE_SLOTS;
}

static void add_set(struct ir *ir, const struct fold_rule_set *set, bool is_enabled)
{
    struct folder *folder = ir->folder;

    for (const struct fold_table *table = set->tables; table < set->tables + set->count; table++) {
        for (const uint16_t *op = table->opcodes; is_enabled && *op; op++) {
            uint32_t slot = slot_of(*op);
            uint16_t number = (uint16_t)folder->links.count;

            VEC_PUSH(ir->arena, &folder->links,
                     (struct link){table, *op, (uint16_t)folder->hits.count, 0});
            *(folder->last[slot] ? &folder->links.at[folder->last[slot]].next
                                 : &folder->first[slot]) = number;
            folder->last[slot] = number;
        }
        VEC_RESERVE(ir->arena, &folder->hits, table->count);
        memset(folder->hits.at + folder->hits.count, 0, table->count * sizeof *folder->hits.at);
        folder->hits.count += table->count;
    }
}

static struct folder *make_folder(struct ir *ir)
{
    enum { USUAL_LINKS = 512, USUAL_RULES = 768 };
    struct folder *folder = ir->folder = ARENA_ZERO(ir->arena, struct folder, 1);

    folder->controls = float_controls_read(ir);
    VEC_RESERVE(ir->arena, &folder->links, USUAL_LINKS);
    VEC_RESERVE(ir->arena, &folder->hits, USUAL_RULES);
    folder->links.count = 1;
    u32vec_append(ir->arena, &folder->hits, (uint32_t[STEP_COUNT]){0}, STEP_COUNT);
    for (uint32_t i = 0; i < fold_rule_set_count; i++)
        add_set(ir, fold_rule_sets[i],
                fold_rule_sets[i] != &fast_math_rules || ir->settings & SETTING_FAST_MATH);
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
    add_set(ir, set, true);
}

static inline uint64_t shape_of_operands(const struct ir *ir, uint32_t value)
{
    const uint32_t *args = ir_args(ir, value);
    uint64_t shape = 0;

    for (uint32_t i = 0, count = ir_count(ir, value); i < count && ir_is_value(args[i]); i++) {
        uint32_t op = ir_op(ir, args[i]);

        if (is_constant(ir, args[i]))
            shape |= SHAPE_CONSTANT | (constant_is_zero(ir, args[i]) ? SHAPE_ZERO : 0);
        else
            shape |= SHAPE_VARIABLE | SHAPE_OF_OPCODE(as_less(op));
        shape |= (op == ir_op(ir, value) ? SHAPE_SELF : 0) |
                 (i && args[i] == args[i - 1] ? SHAPE_TWINS : 0);
    }
    return shape;
}

/* A constant goes to the right. Other comparisons become "less", so that equal ones look it. */
static bool order_operands(struct ir *ir, uint32_t value)
{
    uint32_t op = ir_op(ir, value);
    uint32_t a = ir_arg(ir, value, 0);
    uint32_t b = ir_arg(ir, value, 1);

    if (is_constant(ir, b) || (!is_greater(op) && !is_constant(ir, a)))
        return false;
    if (is_greater(op))
        op = as_less(op);
    else if (is_greater(op - mirror_distance(op)))
        op -= mirror_distance(op);
    else if (!(ir_grammar(op)->traits & OP_COMMUTATIVE))
        return false;
    ir_rewrite(ir, value, op, IR_ARGS(b, a));
    return true;
}

/* A rounding mode or saturation makes a conversion another operation. */
static bool has_own_semantics(const struct ir *ir, uint32_t value)
{
    return decor_has(ir, value, DECOR_FLOAT_MODE) &&
           (decor_find(ir, value, NO_MEMBER, SpvDecorationFPRoundingMode) ||
            decor_find(ir, value, NO_MEMBER, SpvDecorationSaturatedConversion));
}

static uint32_t try_pattern(struct ir *ir, const struct fold_rule *rule, uint32_t value)
{
    struct match match;

    if (!match_pattern(ir, rule->pattern, value, &match))
        return 0;
    if (rule->flags & LOSES_ANY &&
        (match.origin.any & DECOR_NO_CONTRACTION || rule->flags & forbidden_losses(ir, value)))
        return 0;
    /* FPFastMathMode suits only some opcodes. */
    if (match.origin.any & DECOR_FLOAT_MODE && NODE_KIND_OF(rule->result[0]) == NODE_OP)
        return 0;
    return apply_match(ir, rule, &match);
}

static uint32_t count_hit(struct folder *folder, uint32_t rule, uint32_t result)
{
    folder->hits.at[rule]++;
    return result;
}

static uint32_t apply_first_rule(struct ir *ir, struct folder *folder, uint32_t value)
{
    const struct ir_inst inst = *ir_at(ir, value);
    uint32_t op = as_less(inst.op);
    uint64_t shape = shape_of_operands(ir, value);
    uint32_t skipped = (ir->for_size ? NOT_FOR_SIZE : 0) | (folder->is_late ? 0 : LATE);
    uint32_t result;

    if (inst.decor && has_own_semantics(ir, value))
        return 0;
    if (!(shape & SHAPE_VARIABLE) && shape && inst.type &&
        (result = fold_constants(ir, inst.op, inst.type, inst.count, ir_args(ir, value))))
        return count_hit(folder, STEP_EVALUATE, result);
    if (inst.decor && decor_has(ir, value, DECOR_OTHER))
        return 0;
    if (inst.count == 2 && (shape & SHAPE_CONSTANT || op != inst.op) &&
        ir_is_value(ir_arg(ir, value, 0)) && ir_is_value(ir_arg(ir, value, 1)) &&
        order_operands(ir, value))
        return count_hit(folder, STEP_ORDER_OPERANDS, value);

    for (uint32_t at = folder->first[slot_of(op)]; at; at = folder->links.at[at].next) {
        struct link link = folder->links.at[at];
        const struct fold_rule *rules = link.table->rules;

        for (uint32_t i = 0, count = link.op == op ? link.table->count : 0; i < count; i++) {
            if (rules[i].needs & ~shape || rules[i].flags & skipped)
                continue;
            result = rules[i].function ? rules[i].function(ir, value)
                                       : try_pattern(ir, &rules[i], value);
            if (result)
                return count_hit(folder, link.first_rule + i, result);
        }
    }
    return 0;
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

uint32_t fold(struct ir *ir, uint32_t value)
{
    uint32_t operands[MAX_OPERANDS] = {0};
    uint32_t count = min_u32(ir_count(ir, value), MAX_OPERANDS);
    const uint32_t *args = ir_args(ir, value);

    for (uint32_t i = 0; i < count; i++)
        operands[i] = args[i];
    uint32_t result = apply_first_rule(ir, folder_of(ir), value);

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
