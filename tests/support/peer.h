/* peer.h: SPIRV-Tools, called in-process as the judge and the yardstick. Needs HAVE_PEER, and
 * $(PEER_LIBS) at link time. Environments are named as for --target-env; NULL is the universal one.
 */
#ifndef SPVMILL_TESTS_SUPPORT_PEER_H
#define SPVMILL_TESTS_SUPPORT_PEER_H

#include "support/files.h"

/* NULL if the module is valid, otherwise the peer's message. */
const char *peer_validate(struct arena *arena, const char *env, spvmill_module module);

/* The same where the peer is optional: without it there is never an objection. */
static inline const char *peer_objection(struct arena *arena, const char *env,
                                         spvmill_module module)
{
#ifdef HAVE_PEER
    return peer_validate(arena, env, module);
#else
    (void)arena, (void)env, (void)module;
    return NULL;
#endif
}

static inline void peer_require(void)
{
#ifndef HAVE_PEER
    die("this needs SPIRV-Tools: run ./bootstrap check with micromamba, or configure --with-peer");
#endif
}

/* `flags` has spaces between them. The result is in `arena`, and empty if the peer fails. */
spvmill_module peer_optimize(struct arena *arena, const char *flags, bool validate_input,
                             spvmill_module module);

/* These two drop their results, and return whether there was one. */
bool peer_assemble(const char *env, spvmill_text text);
bool peer_disassemble(spvmill_module module);

#endif
