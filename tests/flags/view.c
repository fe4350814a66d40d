/* view.c: questions about a module that several measures ask. */
#include "flags/view.h"

#include "ir/debug.h"

struct view *view_create(struct arena *arena, spvmill_module module)
{
    struct view *v = ARENA_ZERO(arena, struct view, 1);

    v->arena = arena;
    index_build(&v->ix, arena, module.words, module.word_count);
    return v;
}

uint32_t view_pointee(const struct view *v, uint32_t inst)
{
    uint32_t type = view_type(v, inst);

    return view_op(v, type) == SpvOpTypePointer ? view_operand(v, type, 3) : 0;
}

bool view_is_access_chain(const struct view *v, uint32_t inst)
{
    uint32_t op = view_op(v, inst);

    return op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain || op == SpvOpPtrAccessChain ||
           op == SpvOpInBoundsPtrAccessChain;
}

uint32_t view_root(const struct view *v, uint32_t inst)
{
    while ((view_is_access_chain(v, inst) || view_op(v, inst) == SpvOpCopyObject) &&
           view_operand(v, inst, 3) < inst)
        inst = view_operand(v, inst, 3);
    return inst;
}

bool view_is_debug(const struct view *v, uint32_t inst)
{
    uint32_t op = view_op(v, inst);

    return grammar_op(op)->op_class == CLASS_Debug ||
           (opcode_is_ext_inst(op) && debug_is_set(index_ext_set(&v->ix, view_word(v, inst, 3))));
}

bool view_is_code(const struct view *v, uint32_t inst)
{
    return inst >= v->ix.first_code && view_op(v, inst) != SpvOpUndef && !view_is_debug(v, inst);
}

static bool is_declaration(const struct view *v, uint32_t inst)
{
    return v->ix.insts[inst].id && (inst < v->ix.first_code || view_op(v, inst) == SpvOpUndef);
}

static uint64_t hash_instruction(const struct view *v, uint32_t inst)
{
    const uint8_t *kinds = index_kinds(&v->ix, inst);
    uint64_t hash = hash_mix(1, view_op(v, inst));

    for (uint32_t n = 1; n < v->ix.insts[inst].word_count; n++) {
        uint32_t def = kind_is_id(kinds[n]) ? view_operand(v, inst, n) : 0;
        bool is_hashed = is_declaration(v, def) && (def < inst || !is_declaration(v, inst));

        if (kinds[n] != KIND_IdResult)
            hash = hash_mix(hash, !def        ? view_word(v, inst, n)
                                  : is_hashed ? v->meanings[def]
                                              : view_op(v, def));
    }
    return hash ^ hash >> 32;
}

uint64_t view_meaning(struct view *v, uint32_t inst)
{
    if (!v->meanings) {
        v->meanings = ARENA_ZERO(v->arena, uint64_t, v->ix.inst_count);
        VIEW_EACH (each, v)
            if (is_declaration(v, each))
                v->meanings[each] = hash_instruction(v, each);
    }
    return is_declaration(v, inst) ? v->meanings[inst] : hash_instruction(v, inst);
}
