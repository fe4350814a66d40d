/* loaded.h: a module in the optimiser's form, for tests that ask the analyses directly. */
#ifndef SPVMILL_TESTS_LOOPS_LOADED_H
#define SPVMILL_TESTS_LOOPS_LOADED_H

#include "ir/ir.h"

/* The module is valid and outlives the result, which is in `arena`. Every CFG is built. */
struct ir *load_module(struct arena *arena, spvmill_module module);

/* Frees what the module holds outside its arena. */
void unload_module(struct ir *ir);

#endif
