/* peer_val.h: spirv-val's verdict, in-process. A program that calls it links $(PEER_LIBS). */
#ifndef SPVMILL_TESTS_SUPPORT_PEER_VAL_H
#define SPVMILL_TESTS_SUPPORT_PEER_VAL_H

#include "val/val.h"

/* Whether the build was configured --with-peer. */
bool peer_is_linked(void);

/* Its message, in `arena`. NULL if it accepts the module, or is not linked. */
const char *peer_validate_with(struct arena *arena, const struct val_options *options,
                               spvmill_module module);

#endif
