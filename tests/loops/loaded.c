/* loaded.c: indexes and loads a module. */
#include "loops/loaded.h"

#include "ir/cfg.h"

struct ir *load_module(struct arena *arena, spvmill_module module)
{
    struct index *ix = ARENA_NEW(arena, struct index, 1);
    struct ir *ir = ARENA_ZERO(arena, struct ir, 1);

    index_build(ix, arena, module.words, module.word_count);
    ir_load(ir, arena, ARENA_ZERO(arena, struct arena, 1), ix);
    IR_EACH_FUNCTION (ir, function)
        cfg_build(ir, function);
    return ir;
}

void unload_module(struct ir *ir)
{
    arena_destroy(ir->scratch);
}
