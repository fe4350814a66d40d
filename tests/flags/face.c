/* face.c: what an application or a driver can observe of a module without reading its code. */
#include "flags/face.h"

struct face {
    struct view *v;
    uint64_t *marks;  /* by instruction: its decorations, and a variable's name */
    uint64_t *hashes; /* by declaration */
    struct map seen;
};

static uint64_t mixed(uint64_t hash, uint64_t more)
{
    hash = hash_mix(hash, more);
    return hash ^ hash >> 29;
}

static bool is_new(struct face *f, uint64_t hash)
{
    return !(*map_put(f->v->arena, &f->seen, hash | 1))++;
}

/* Of the words from `first` to `end`. A declaration that has no hash yet counts for nothing. */
static uint64_t hash_words(const struct face *f, uint32_t inst, uint32_t first, uint32_t end)
{
    const uint8_t *kinds = index_kinds(&f->v->ix, inst);
    uint64_t hash = 1;

    for (uint32_t n = first; n < end && n < f->v->ix.insts[inst].word_count; n++)
        if (kinds[n] != KIND_IdResult)
            hash = mixed(hash, kind_is_id(kinds[n]) ? f->hashes[view_operand(f->v, inst, n)]
                                                    : view_word(f->v, inst, n));
    return hash;
}

static void add_mark(struct face *f, uint32_t target, uint64_t mark)
{
    if (is_new(f, mixed(mark, target)))
        f->marks[target] += mark;
}

static void note_marks(struct face *f, uint32_t inst)
{
    const struct view *v = f->v;
    uint32_t op = view_op(v, inst), target = view_operand(v, inst, 1);
    bool names_variable = op == SpvOpName && (view_op(v, target) == SpvOpVariable ||
                                              view_op(v, target) == SpvOpUntypedVariableKHR);

    if (op == SpvOpGroupDecorate)
        for (uint32_t n = 2; n < v->ix.insts[inst].word_count; n++)
            add_mark(f, view_operand(v, inst, n), f->marks[target]);
    else if (names_variable ||
             (grammar_op(op)->op_class == CLASS_Annotation && op != SpvOpDecorationGroup))
        add_mark(f, target, mixed(hash_words(f, inst, 2, UINT32_MAX), names_variable));
}

/* An initialiser is left out, and so is what an address points to, which may be a cycle. */
static uint64_t hash_declaration(const struct face *f, uint32_t inst)
{
    uint32_t op = view_op(f->v, inst), end = UINT32_MAX;

    if (op == SpvOpVariable)
        end = 4;
    if (op == SpvOpTypePointer && view_word(f->v, inst, 2) == SpvStorageClassPhysicalStorageBuffer)
        return 0;
    return mixed(mixed(hash_words(f, inst, 1, end), op), f->marks[inst]);
}

static uint64_t hash_entry_point(const struct face *f, uint32_t inst)
{
    const uint8_t *kinds = index_kinds(&f->v->ix, inst);
    uint32_t n = 3, end = f->v->ix.insts[inst].word_count;

    while (n < end && !kind_is_id(kinds[n]))
        n++;
    uint64_t hash = hash_words(f, inst, 1, n);
    for (; n < end; n++)
        hash += f->hashes[view_operand(f->v, inst, n)];
    return hash;
}

static uint64_t part_of(const struct face *f, uint32_t inst)
{
    switch (view_op(f->v, inst)) {
    case SpvOpCapability:
    case SpvOpExtension:
    case SpvOpMemoryModel:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return mixed(hash_words(f, inst, 1, UINT32_MAX), view_op(f->v, inst));
    case SpvOpEntryPoint:
        return hash_entry_point(f, inst);
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
        return view_word(f->v, inst, 3) == SpvStorageClassPrivate ? 0 : f->hashes[inst];
    case SpvOpSpecConstant:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
        return f->hashes[inst];
    default:
        return 0;
    }
}

const uint64_t *face_parts(struct view *v)
{
    uint32_t count = v->ix.inst_count;
    struct face f = {.v = v,
                     .marks = ARENA_ZERO(v->arena, uint64_t, count),
                     .hashes = ARENA_ZERO(v->arena, uint64_t, count)};
    uint64_t *parts = ARENA_ZERO(v->arena, uint64_t, count);

    for (uint32_t inst = 1; inst < v->ix.first_code; inst++)
        note_marks(&f, inst);
    for (uint32_t inst = 1; inst < v->ix.first_code; inst++)
        if (v->ix.insts[inst].id)
            f.hashes[inst] = hash_declaration(&f, inst);
    for (uint32_t inst = 1; inst < v->ix.first_code; inst++) {
        uint64_t part = part_of(&f, inst);

        parts[inst] = part && is_new(&f, part) ? part : 0;
    }
    return parts;
}
