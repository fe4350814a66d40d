/* decoration_table.c: the decorations of each id and member, with groups expanded. */
#include "val/phases.h"

static const struct val_decoration **list_head(const struct val *v, uint32_t target,
                                               uint32_t member)
{
    const struct val_type *type = &v->types[v->facts[target].as_type];

    if (member == VAL_NONE)
        return &v->facts[target].decorations;
    return type->is & TYPE_STRUCT && member < type->count
               ? &v->member_decorations[type->first_member + member]
               : NULL;
}

static const struct val_decoration *list_of(const struct val *v, uint32_t id, uint32_t member)
{
    const struct val_decoration **head = list_head(v, val_def(v, id), member);

    return head ? *head : NULL;
}

const struct val_decoration *val_member_decoration(const struct val *v, uint32_t id,
                                                   uint32_t member, uint32_t kind)
{
    const struct val_decoration *decoration = list_of(v, id, member);

    while (decoration && decoration->kind != kind)
        decoration = decoration->next;
    return decoration;
}

/* `source` is the instruction that holds the decoration, at `word`. */
static void add(struct val *v, uint32_t source, uint32_t word, uint32_t target_id, uint32_t member)
{
    uint32_t target = val_def(v, target_id);

    if (list_head(v, target, member))
        VEC_PUSH(v->arena, &v->decorations,
                 (struct val_decoration){val_word(v, source, word), source, target, member,
                                         val_word(v, source, word + 1), word + 1, false, NULL});
}

/* The decorations of one group, as a list through places in v->decorations, each plus 1. */
struct groups {
    struct map last, previous, kinds;
};

static void apply_group(struct val *v, const struct groups *groups, uint32_t inst)
{
    uint32_t step = val_opcode(v, inst) == SpvOpGroupDecorate ? 1 : 2;

    for (uint32_t word = 2; word < val_word_count(v, inst); word += step)
        for (uint32_t at = map_get(&groups->last, val_word(v, inst, 1)); at;
             at = map_get(&groups->previous, at))
            add(v, v->decorations.at[at - 1].inst, 2, val_word(v, inst, word),
                step == 2 ? val_word(v, inst, word + 1) : VAL_NONE);
}

void val_collect_decorations(struct val *v)
{
    struct groups groups = {0};
    u32vec applications = {0};

    v->member_decorations = ARENA_ZERO(v->arena, const struct val_decoration *, v->member_count);
    VEC_RESERVE(v->arena, &v->decorations, v->annotations.count);
    VEC_EACH (inst, &v->annotations) {
        uint32_t opcode = val_opcode(v, inst);
        uint32_t target = val_word(v, inst, 1);

        if (opcode == SpvOpGroupDecorate || opcode == SpvOpGroupMemberDecorate) {
            u32vec_push(v->arena, &applications, inst);
        } else if (opcode == SpvOpMemberDecorate || opcode == SpvOpMemberDecorateString ||
                   opcode == SpvOpMemberDecorateIdEXT) {
            if (val_word(v, inst, 2) != VAL_NONE)
                add(v, inst, 3, target, val_word(v, inst, 2));
        } else if (opcode != SpvOpDecorationGroup) {
            add(v, inst, 2, target, VAL_NONE);
            if (val_def_opcode(v, target) == SpvOpDecorationGroup &&
                !(*map_put(v->arena, &groups.kinds, map_key(target, val_word(v, inst, 2))))++) {
                uint32_t *last = map_put(v->arena, &groups.last, target);

                *map_put(v->arena, &groups.previous, v->decorations.count) = *last;
                *last = v->decorations.count;
            }
        }
    }
    VEC_EACH (inst, &applications)
        apply_group(v, &groups, inst);

    for (uint32_t i = 0; i < v->decorations.count; i++) {
        struct val_decoration *decoration = &v->decorations.at[i];
        const struct val_decoration **link = list_head(v, decoration->target, decoration->member);

        while (*link && (*link)->kind != decoration->kind)
            link = &v->decorations.at[*link - v->decorations.at].next;
        decoration->repeats = *link != NULL;
        if (!*link)
            *link = decoration;
    }
}
