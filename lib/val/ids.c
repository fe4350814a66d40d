/* ids.c: each id is defined once, before its uses and where they can see it.
 *
 * This is the validator's only walk over every operand, so it also notes what later phases need:
 * the types, the calls, the globals that each function names, and the uses that cross blocks.
 *
 * Most uses need neither a check nor a note. Once the walk has passed a definition, its fact
 * `free_until` is the first instruction for which that no longer holds.
 */
#include <DebugInfo.h>

#include "val/phases.h"

static bool ext_inst_may_refer_forward(const struct val *v, uint32_t inst, uint32_t def)
{
    enum ext_set set = index_ext_set(v->ix, val_word(v, inst, 3));

    if (set == SET_SHADER_DEBUG && val_relaxed(v, RELAX_DEBUG_FORWARD))
        return def != inst && def < v->ix->first_code && opcode_is_ext_inst(val_opcode(v, def));
    if (set != SET_DEBUG && set != SET_OPENCL_DEBUG)
        return false;
    return val_word(v, inst, 4) == DebugInfoDebugTypeComposite ||
           (val_word(v, inst, 4) == DebugInfoDebugFunction && val_opcode(v, def) == SpvOpFunction);
}

static bool may_refer_forward(const struct val *v, uint32_t inst, uint32_t word, uint32_t def)
{
    const struct grammar_op *op = grammar_op(val_opcode(v, inst));

    switch (val_opcode(v, inst)) {
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpTypeForwardPointer:
    case SpvOpPhi:
    case SpvOpExtInstWithForwardRefsKHR:
    case SpvOpConditionalCapabilityINTEL:
    case SpvOpConditionalExtensionINTEL:
    case SpvOpConditionalEntryPointINTEL:
    case SpvOpGraphEntryPointARM:
        return true;
    case SpvOpSource:
        return false;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        return word > 1;
    case SpvOpExtInst:
        return ext_inst_may_refer_forward(v, inst, def);
    default:
        if (op->traits & OP_TYPE)
            return def != inst && map_get(&v->forward_pointers, val_id(v, def));
        return op->op_class == CLASS_Annotation || op->op_class == CLASS_Mode_Setting ||
               val_opcode(v, def) == SpvOpFunction || val_opcode(v, def) == SpvOpLabel;
    }
}

/* Reports an undefined id only at its first use. */
static void check_forward_use(struct val *v, uint32_t inst, uint32_t word, uint32_t def,
                              struct map *undefined)
{
    uint32_t id = val_word(v, inst, word);

    if (!def && !(*map_put(v->arena, undefined, id))++)
        val_error(v, VAL_ID_UNDEFINED, inst, "%s is never defined", val_name(v, id));
    else if (def && !may_refer_forward(v, inst, word, def))
        val_error(v, VAL_ID_FORWARD, inst, "%s is used before it is defined", val_name(v, id));
}

/* A use of something that is defined in a function, from outside its block. */
static void check_far_use(struct val *v, uint32_t inst, uint32_t def)
{
    const struct val_fact *user = &v->facts[inst];
    const struct val_fact *used = &v->facts[def];
    uint32_t opcode = val_opcode(v, def);

    if (opcode == SpvOpFunction || (!user->function && inst < def))
        return;
    if (user->function != used->function) {
        val_error(v, VAL_ID_SCOPE, inst, "%s belongs to another function",
                  val_name(v, val_id(v, def)));
    } else if (used->block && user->block && opcode != SpvOpLabel &&
               used->block - 1 != v->ix->functions.at[used->function - 1].first_block &&
               val_opcode(v, inst) != SpvOpPhi) {
        u32vec_push(v->arena, &v->far_uses, inst);
        u32vec_push(v->arena, &v->far_uses, def);
    }
}

struct walk {
    struct map undefined;
    uint32_t function_end; /* of the last function that was entered */
};

/* A use that is not free. Returns its sort. */
static uint32_t check_other_use(struct val *v, struct walk *walk, uint32_t inst, uint32_t word,
                                uint32_t def)
{
    const struct val_fact *user = &v->facts[inst];
    struct val_fact *used = &v->facts[def];
    uint32_t sort = used->sort;

    if (user->block && used->function == user->function && val_opcode(v, def) == SpvOpLabel &&
        val_takes_label(val_opcode(v, inst), word))
        return 0;
    if (def - 1 >= inst - 1) {
        if (!user->block || val_opcode(v, def) != SpvOpLabel || val_opcode(v, inst) == SpvOpExtInst)
            check_forward_use(v, inst, word, def, &walk->undefined);
        sort |= val_opcode(v, inst) == SpvOpPhi ? 0 : SORT_NOT_VALUE;
    }
    if (used->function) {
        if (used->block != user->block || !used->block)
            check_far_use(v, inst, def);
    } else if (sort & SORT_GLOBAL && user->function) {
        used->free_until = walk->function_end;
        VEC_PUSH(v->arena, &v->functions[user->function - 1].globals, (struct val_use){def, inst});
    }
    return sort;
}

/* A bound that is too low is one mistake, however many ids pass it. */
static void report_bound(struct val *v, uint32_t inst)
{
    if (!bits_test(v->verdict->broken, VAL_ID_BOUND))
        val_error(v, VAL_ID_BOUND, inst, "id %u is not between 0 and the bound, %u",
                  val_id(v, inst), v->ix->bound);
}

static void check_result_type(struct val *v, struct walk *walk, uint32_t inst)
{
    uint32_t id = v->ix->insts[inst].type;
    uint32_t def = val_def(v, id);

    if (!def)
        check_forward_use(v, inst, 1, def, &walk->undefined);
    else if (!(grammar_op(val_opcode(v, def))->traits & OP_TYPE))
        val_error(v, VAL_ID_NOT_TYPE, inst, "the Result Type %s is not a type", val_name(v, id));
    else if (def > inst)
        val_error(v, VAL_ID_FORWARD, inst, "%s is used before it is defined", val_name(v, id));
    else
        val_error(v, VAL_ID_NOT_TYPE, inst, "no result can have the function type %s",
                  val_name(v, id));
}

static inline uint32_t result_sort(const struct val *v, uint32_t inst, uint32_t opcode,
                                   uint32_t sort)
{
    if (opcode == SpvOpFunction ||
        (opcode_is_ext_inst(opcode) && !(sort & SORT_NOT_VALUE) &&
         grammar_set_is_nonsemantic(index_ext_set(v->ix, val_word(v, inst, 3)))))
        return SORT_NOT_VALUE;
    if (opcode == SpvOpSampledImage)
        return sort | SORT_SAMPLED_IMAGE;
    if (sort & SORT_LOGICAL_POINTER && opcode != SpvOpAccessChain && opcode != SpvOpVariable &&
        val_is_loose_pointer(v, inst))
        return sort | SORT_LOOSE_POINTER;
    return sort;
}

static void note_declaration(struct val *v, uint32_t inst, const struct grammar_op *op)
{
    if (op->traits & OP_TYPE) {
        val_add_type(v, inst);
    } else if (val_is_variable(v, inst)) {
        u32vec_push(v->arena, &v->variables, inst);
        v->facts[inst].sort |= SORT_GLOBAL;
        v->facts[inst].free_until = v->ix->first_code;
    } else if (val_opcode(v, inst) == SpvOpTypeForwardPointer) {
        *map_put(v->arena, &v->forward_pointers, val_word(v, inst, 1)) = inst;
    }
}

/* The hottest loop of the validator. A private copy of the index cannot be aliased by the stores,
 * so its fields stay in registers. */
static void walk_instructions(struct val *v, struct walk *walk, uint32_t first, uint32_t end,
                              uint32_t free_until)
{
    const struct index ix = *v->ix;
    struct val_fact *facts = v->facts;
    const struct val_type *types = v->types;

    for (uint32_t inst = first; inst < end; inst++) {
        struct index_inst at = ix.insts[inst];
        const uint32_t *words = ix.words + at.offset;
        const uint8_t *kinds = ix.kinds + at.offset;
        uint32_t has_type = kinds[1] == KIND_IdResultType;
        uint32_t has_result = kinds[1 + has_type] == KIND_IdResult;
        uint32_t sorts = 0, sort = SORT_NOT_VALUE;

        for (uint32_t word = 1 + has_type + has_result; word < at.word_count; word++) {
            if (!kind_is_id(kinds[word])) {
                sorts |= grammar_kinds[kinds[word]].enumerant_count ? SORT_ENUMERANT : 0;
                continue;
            }
            uint32_t def =
                words[word] < ix.dense_bound ? ix.defs[words[word]] : val_def(v, words[word]);

            sorts |= inst < facts[def].free_until ? facts[def].sort
                                                  : check_other_use(v, walk, inst, word, def);
        }
        if (has_result & (!at.id | (at.id >= ix.bound)))
            report_bound(v, inst);
        if (has_type) {
            uint32_t def = at.type < ix.dense_bound ? ix.defs[at.type] : val_def(v, at.type);
            const struct val_type *type = &types[facts[inst].value_type = facts[def].as_type];

            if (!(type->is & (TYPE_ANY ^ TYPE_FUNCTION)))
                check_result_type(v, walk, inst);
            sort = result_sort(v, inst, at.opcode, type->sort);
        }
        facts[inst].free_until = free_until;
        facts[inst].sort = (uint8_t)sort;
        facts[inst].operand_sorts = (uint8_t)sorts;
        if (inst < ix.first_code)
            note_declaration(v, inst, grammar_op(at.opcode));
        else if (at.opcode == SpvOpFunctionCall)
            u32vec_push(v->arena, &v->functions[facts[inst].function - 1].calls, inst);
        else if (at.opcode == SpvOpPhi)
            u32vec_push(v->arena, &v->phis, inst);
    }
}

/* The parameters and the first block dominate all the rest. */
static void walk_function(struct val *v, struct walk *walk, const struct index_function *function)
{
    walk->function_end = function->end;
    for (uint32_t next = 1, first = function->first, end; first < function->end;
         next++, first = end) {
        end = next < function->block_count ? v->ix->blocks.at[function->first_block + next]
                                           : function->end;
        walk_instructions(v, walk, first, end, next == 1 ? function->end : end);
    }
}

void val_ids(struct val *v)
{
    const struct index *ix = v->ix;
    struct walk walk = {.function_end = 1};

    VEC_EACH (inst, &v->ix->redefinitions)
        val_error(v, VAL_ID_REDEFINED, inst, "%s is already defined", val_name(v, val_id(v, inst)));
    v->types = ARENA_NEW(v->arena, struct val_type, v->type_count);
    v->types[0] = (struct val_type){.storage = VAL_NONE};
    v->type_count = 1;
    for (uint32_t place = 0; place < ix->functions.count; place++) {
        const struct index_function *function = &ix->functions.at[place];

        walk_instructions(v, &walk, walk.function_end, function->first, UINT32_MAX);
        walk_function(v, &walk, function);
    }
    walk_instructions(v, &walk, walk.function_end, ix->inst_count, UINT32_MAX);
}

/* Counts each use if there is no list yet, and else files it. */
static void sweep_users(struct val *v)
{
    const struct index *ix = v->ix;

    for (uint32_t inst = ix->inst_count - 1; inst > 0; inst--) {
        for (uint32_t word = 1; word < val_word_count(v, inst); word++) {
            uint32_t kind = index_kinds(ix, inst)[word];

            if (!kind_is_id(kind) || kind == KIND_IdResult)
                continue;
            uint32_t *start = &v->user_start[val_def(v, val_word(v, inst, word))];
            if (v->users)
                v->users[--*start] = inst;
            else
                ++*start;
        }
    }
}

const uint32_t *val_users(struct val *v, uint32_t inst, uint32_t *count)
{
    if (!v->users) {
        uint32_t inst_count = v->ix->inst_count;

        v->user_start = ARENA_ZERO(v->arena, uint32_t, inst_count + 1);
        sweep_users(v);
        for (uint32_t i = 0; i < inst_count; i++)
            v->user_start[i + 1] += v->user_start[i];
        v->users = ARENA_NEW(v->arena, uint32_t, v->user_start[inst_count]);
        sweep_users(v);
    }
    *count = v->user_start[inst + 1] - v->user_start[inst];
    return v->users + v->user_start[inst];
}
