/* types.c: the finders that remove members of structs, and put simpler types for others. */
#include "reduce/finders.h"

enum { FIRST_MEMBER = 2 };

/* A walk along the indexes with which an instruction reaches into a composite. */
struct path {
    uint32_t inst, n; /* the index at hand is word n */
    uint32_t type;    /* what it indexes */
    bool by_id;
    uint32_t member; /* its value, if `type` is a struct */
};

static uint32_t type_of_operand(const struct subject *s, uint32_t inst, uint32_t n)
{
    return index_def(&s->ix, s->ix.insts[subject_operand(s, inst, n)].type);
}

static uint32_t pointee_of_operand(const struct subject *s, uint32_t inst, uint32_t n)
{
    return subject_operand(s, type_of_operand(s, inst, n), 3);
}

static struct path path_start(const struct subject *s, uint32_t inst)
{
    switch (subject_opcode(s, inst)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return (struct path){inst, 4, pointee_of_operand(s, inst, 3), true, 0};
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return (struct path){inst, 5, pointee_of_operand(s, inst, 3), true, 0};
    case SpvOpArrayLength:
        return (struct path){inst, 4, pointee_of_operand(s, inst, 3), false, 0};
    case SpvOpCompositeExtract:
        return (struct path){inst, 4, type_of_operand(s, inst, 3), false, 0};
    case SpvOpCompositeInsert:
        return (struct path){inst, 5, type_of_operand(s, inst, 4), false, 0};
    default:
        return (struct path){0};
    }
}

static uint32_t member_count(const struct subject *s, uint32_t type)
{
    return subject_opcode(s, type) == SpvOpTypeStruct ? s->ix.insts[type].word_count - FIRST_MEMBER
                                                      : 0;
}

/* Goes on to the next index that selects a member of a struct. */
static bool path_find_member(const struct subject *s, struct path *p)
{
    for (; p->type && p->n < s->ix.insts[p->inst].word_count; p->n++) {
        if (subject_opcode(s, p->type) == SpvOpTypeStruct) {
            p->member = p->by_id ? index_word(&s->ix, subject_operand(s, p->inst, p->n), 3)
                                 : index_word(&s->ix, p->inst, p->n);
            return p->member < member_count(s, p->type);
        }
        p->type = subject_operand(s, p->type, 2);
    }
    return false;
}

#define EACH_MEMBER_INDEX(p, s, inst)                                    \
    for (struct path p = path_start(s, inst); path_find_member(s, &(p)); \
         (p).type = subject_operand(s, (p).type, FIRST_MEMBER + (p).member), (p).n++)

static void list_unused_members(const struct subject *s, opportunity_list *found)
{
    struct map used = {0};

    EACH_INST (inst, s) {
        EACH_MEMBER_INDEX (p, s, inst)
            *map_put(s->arena, &used, map_key(p.type, p.member)) = true;
    }
    EACH_INST (inst, s) {
        for (uint32_t member = 0; member < member_count(s, inst); member++)
            if (!map_get(&used, map_key(inst, member)))
                offer(s, found, inst, member, 0);
    }
}

/* A member's mark is REMOVED or, once the chunk is complete, how far the member has moved. */
#define REMOVED UINT32_MAX

static void mark_member(struct draft *d, struct opportunity o)
{
    *map_put(d->arena, &d->marks, map_key(o.inst, o.which)) = REMOVED;
}

static uint32_t mark_of(const struct draft *d, uint32_t type, uint32_t member)
{
    return map_get(&d->marks, map_key(type, member));
}

/* From an instruction that has a word for each member, from word `first` on. */
static void cut_members(struct draft *d, uint32_t inst, uint32_t first, uint32_t type)
{
    for (uint32_t member = member_count(d->s, type); member-- > 0;)
        if (mark_of(d, type, member) == REMOVED)
            draft_cut(d, inst, first + member, 1);
}

static void shift_indexes(struct draft *d, uint32_t inst)
{
    const struct subject *s = d->s;

    EACH_MEMBER_INDEX (p, s, inst) {
        uint32_t index = p.member - mark_of(d, p.type, p.member);

        if (index == p.member)
            continue;
        if (p.by_id) {
            uint32_t type = s->ix.insts[subject_operand(s, inst, p.n)].type;

            index = draft_declare(d, SPELL(SpvOpConstant, 1, type, 0, index));
        }
        draft_words(d, inst)[p.n] = index;
    }
}

static void follow_members(struct draft *d, uint32_t inst)
{
    uint32_t type = subject_operand(d->s, inst, 1), mark;

    switch (subject_opcode(d->s, inst)) {
    case SpvOpTypeStruct:
        cut_members(d, inst, FIRST_MEMBER, inst);
        break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
        cut_members(d, inst, 3, type);
        break;
    case SpvOpMemberName:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
        mark = mark_of(d, type, draft_word(d, inst, 2));
        if (mark == REMOVED)
            draft_drop(d, inst);
        else
            draft_words(d, inst)[2] -= mark;
        break;
    default:
        shift_indexes(d, inst);
    }
}

static void remove_members(struct draft *d)
{
    EACH_INST (inst, d->s) {
        for (uint32_t member = 0, shift = 0; member < member_count(d->s, inst); member++) {
            if (mark_of(d, inst, member) == REMOVED)
                shift++;
            else if (shift)
                *map_put(d->arena, &d->marks, map_key(inst, member)) = shift;
        }
    }
    EACH_INST (inst, d->s)
        follow_members(d, inst);
}

const struct finder find_members = {
    .find = list_unused_members, .apply = mark_member, .finish = remove_members};

/* A composite type gives way to the type of its first part, and another to the module's first
 * number type. */

static bool is_wrapper_type(const struct subject *s, uint32_t inst)
{
    uint32_t opcode = subject_opcode(s, inst);

    return opcode == SpvOpTypeVector || opcode == SpvOpTypeMatrix || opcode == SpvOpTypeArray ||
           opcode == SpvOpTypeRuntimeArray || member_count(s, inst) == 1;
}

static bool is_number_type(uint32_t opcode)
{
    return opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat;
}

static void list_simpler_types(const struct subject *s, opportunity_list *found)
{
    uint32_t first_number = 0;

    EACH_INST (inst, s) {
        uint32_t opcode = subject_opcode(s, inst);

        if (is_wrapper_type(s, inst))
            offer(s, found, inst, 0, index_word(&s->ix, inst, 2));
        else if (first_number && (is_number_type(opcode) || opcode == SpvOpTypeStruct ||
                                  opcode == SpvOpTypeImage || opcode == SpvOpTypeSampledImage))
            offer(s, found, inst, 0, first_number);
        else if (is_number_type(opcode))
            first_number = s->ix.insts[inst].id;
    }
}

static void replace_type(struct draft *d, struct opportunity o)
{
    draft_substitute(d, o.inst, o.id);
}

const struct finder find_simpler_types = {.find = list_simpler_types, .apply = replace_type};
