/* instrumenting.c: the effect of the --inst-* flags, which is code that writes records. */
#include "flags/effects.h"

enum { INSTRUMENT_SET = 7 };

/* Whatever else it does, a module that writes records has a buffer for them. */
static uint64_t buffers(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpDecorate &&
           view_word(v, inst, 2) == SpvDecorationDescriptorSet &&
           view_word(v, inst, 3) == INSTRUMENT_SET;
}

const struct effect instrumenting_effects[] = {
    {RAISES("inst-bindless-check", buffers)}, {RAISES("inst-buff-addr-check", buffers)},
    {RAISES("inst-buff-oob-check", buffers)}, {RAISES("inst-debug-printf", buffers)},
    {RAISES("inst-desc-idx-check", buffers)}, {0},
};
