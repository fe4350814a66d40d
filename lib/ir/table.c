/* table.c: open addressing over instructions, at most half full. */
#include "ir/table.h"

#include "ir/constants.h"
#include "ir/types.h"

/* Operands, or the bits of a scalar constant, which lie in the same place. */
static uint32_t content_size(const struct ir_inst *inst)
{
    return inst->op == SpvOpConstant && inst->count == 0 ? CONSTANT_WORDS : inst->count;
}

static bool is_unique_type(uint32_t op)
{
    return grammar_traits[op] & OP_TYPE && op != SpvOpTypeArray && op != SpvOpTypeRuntimeArray &&
           op != SpvOpTypeStruct && op != SpvOpTypePointer && op != SpvOpTypeUntypedPointerKHR &&
           op != SpvOpTypeNodePayloadArrayAMDX;
}

/* Any type but an aggregate or a pointer may be declared only once, however it is decorated. */
static uint32_t content_decor(const struct ir_inst *inst)
{
    return inst->decor && is_unique_type(inst->op) ? 0 : inst->decor;
}

static uint32_t hash_of(const struct ir *ir, const struct ir_inst *inst)
{
    const uint32_t *args = ir->pool.at + inst->args;
    uint32_t count = content_size(inst);
    uint64_t hash = hash_mix(inst->op, map_key(inst->type, content_decor(inst)));
    uint32_t i = 0;

    /* The order of the first two is left out, so that no test for commutativity is needed. */
    if (count >= 2) {
        hash = hash_mix(hash, map_key(min_u32(args[0], args[1]), max_u32(args[0], args[1])));
        i = 2;
    }
    for (; i < count; i++)
        hash = hash_mix(hash, args[i]);
    return (uint32_t)(hash_mix(hash, hash >> 32) >> 32);
}

static inline bool equal(const struct ir *ir, const struct ir_inst *a, const struct ir_inst *b)
{
    if (a->op != b->op || a->count != b->count || a->type != b->type ||
        content_decor(a) != content_decor(b))
        return false;
    const uint32_t *x = ir->pool.at + a->args;
    const uint32_t *y = ir->pool.at + b->args;
    uint32_t count = content_size(a);
    bool swapped =
        count >= 2 && x[0] == y[1] && x[1] == y[0] && grammar_traits[a->op] & OP_COMMUTATIVE;

    for (uint32_t i = swapped ? 2 : 0; i < count; i++)
        if (x[i] != y[i])
            return false;
    return true;
}

void ir_table_init(struct ir_table *table, struct arena *arena, uint32_t expected_count)
{
    *table = (struct ir_table){.capacity = 32};
    while (table->capacity / 2 < expected_count)
        table->capacity *= 2;
    table->slots = ARENA_ZERO(arena, struct ir_table_slot, table->capacity);
}

static void grow(struct ir_table *table, struct arena *arena)
{
    struct ir_table old = *table;

    ir_table_init(table, arena, old.capacity * 2);
    table->count = old.count;
    for (uint32_t i = 0; i < old.capacity; i++) {
        uint32_t at = old.slots[i].hash;

        if (!old.slots[i].value)
            continue;
        while (table->slots[at & (table->capacity - 1)].value)
            at++;
        table->slots[at & (table->capacity - 1)] = old.slots[i];
    }
}

uint32_t *ir_table_put(const struct ir *ir, struct ir_table *table, struct arena *arena,
                       uint32_t value)
{
    const struct ir_inst *inst = ir_at(ir, value);
    uint32_t hash = hash_of(ir, inst);

    if (table->count >= table->capacity / 2)
        grow(table, arena);
    for (uint32_t at = hash;; at++) {
        struct ir_table_slot *slot = &table->slots[at & (table->capacity - 1)];

        if (!slot->value) {
            *slot = (struct ir_table_slot){hash, value};
            table->count++;
            return &slot->value;
        }
        if (slot->hash == hash && equal(ir, ir_at(ir, slot->value), inst))
            return &slot->value;
    }
}

void ir_local_table_init(struct ir *ir, struct ir_local_table *table, uint32_t expected_count)
{
    *table = (struct ir_local_table){0};
    VEC_RESERVE(ir->scratch, &table->users, expected_count);
    ir_table_init(&table->rest, ir->scratch, expected_count / 16);
    ir_clear_tags(ir);
}

/* Most values have few users, so most instructions are found in a short list: that of the youngest
 * of their local operands, which starts at its tag and lies near the lists that were just used. */
uint32_t *ir_table_put_local(struct ir *ir, struct ir_local_table *table, uint32_t value)
{
    enum { LONGEST_LIST = 8 };
    const struct ir_inst *inst = ir_at(ir, value);
    uint32_t *args = ir->pool.at + inst->args;
    uint32_t key = 0, sum = (uint32_t)inst->op << 20, length = 0;

    /* Whatever their order. A phi can be equal only to its neighbours, so it goes by its block. */
    for (uint32_t i = 0, count = inst->count, look = 0u - (inst->op != SpvOpPhi); i < count; i++) {
        uint32_t operand = ir_value_or_none(args[i]);

        if (ir->forward[operand])
            operand = args[i] = ir_follow(ir, operand);
        sum += args[i];
        key = max_u32(key, operand & (0u - (ir_at(ir, operand & look)->block != 0)));
    }
    if (inst->op == SpvOpPhi)
        key = ir_block_of(ir, value);
    uint32_t first = ir_tag(ir, key);
    for (uint32_t at = first; at; length++) {
        struct ir_user *user = &table->users.at[at - 1];

        if (user->sum == sum && equal(ir, ir_at(ir, user->value), inst))
            return &user->value;
        at = user->next;
    }
    if (!key || length == LONGEST_LIST)
        return ir_table_put(ir, &table->rest, ir->scratch, value);
    VEC_PUSH(ir->scratch, &table->users, (struct ir_user){value, sum, first});
    ir_set_tag(ir, key, table->users.count);
    return &VEC_LAST(&table->users).value;
}

uint32_t ir_intern(struct ir *ir, uint32_t fresh)
{
    uint32_t found = *ir_table_put(ir, &ir->interned, ir->arena, fresh);

    if (found != fresh && fresh == ir->value_count - 1 && fresh >= ir->source->inst_count) {
        ir->pool.count = ir_at(ir, fresh)->args;
        ir->value_count--;
    }
    return found;
}

uint32_t ir_intern_declaration(struct ir *ir, uint32_t value)
{
    uint32_t op = ir_op(ir, value);

    ir_args(ir, value);
    if (op == SpvOpConstantNull || op == SpvOpConstantComposite ||
        (op == SpvOpConstant && ir_count(ir, value)))
        constant_normalize(ir, value);
    uint32_t first = *ir_table_put(ir, &ir->interned, ir->arena, value);
    /* A pointer that was declared forward is in use already. */
    if (first == value || (type_is_pointer(ir, value) && *ir_aux(ir, value)))
        return value;
    ir_replace(ir, value, first);
    return first;
}

void ir_intern_again(struct ir *ir)
{
    for (uint32_t value = 1; value < ir->value_count; value++) {
        ir_at(ir, value)->type = ir_resolve(ir, ir_type(ir, value));
        if (!ir_is_local(ir, value) && ir_is_interned(ir_op(ir, value)))
            ir_intern_declaration(ir, value);
    }
    /* A type may be younger than its users. */
    for (uint32_t value = 1; value < ir->value_count; value++) {
        ir_at(ir, value)->type = ir_resolve(ir, ir_type(ir, value));
        if (ir_op(ir, value) == SpvOpCopyLogical &&
            ir_resolve(ir, ir_type(ir, ir_arg(ir, value, 0))) == ir_type(ir, value))
            ir_at(ir, value)->op = SpvOpCopyObject;
    }
}
