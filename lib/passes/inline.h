/* inline.h: the two halves of inlining: which functions to inline, and doing it. */
#ifndef SPVMILL_PASSES_INLINE_H
#define SPVMILL_PASSES_INLINE_H

#include "analysis/call_graph.h"

/* Inlines the calls in `host` as each callee's `inlining` says, and those that a moved callee
 * brings along. Each such callee has one exit, or never returns. One that was to be moved and
 * cannot be is pushed on `stranded`. A call that is yet to be legalised goes only if that
 * `is_asked_for`. Returns whether any call went. */
bool inline_calls(struct ir *ir, const struct call_graph *graph, struct ir_function *host,
                  bool is_asked_for, u32vec *stranded);

#endif
