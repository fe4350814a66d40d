/* places.h: the descriptor that each pointer, image and sampler comes from, and where in it. */
#ifndef SPVMILL_PASSES_INSTRUMENT_PLACES_H
#define SPVMILL_PASSES_INSTRUMENT_PLACES_H

#include "passes/instrument/build.h"
#include "passes/instrument/layout.h"

struct place {
    uint32_t variable;
    uint32_t index;   /* into its array; 0 if it has none, or none is chosen yet */
    uint32_t sampler; /* the value that an OpSampledImage added, or 0 */
    uint32_t texel;   /* the OpImageTexelPointer that leads here, or 0 */

    /* In a buffer. The offset is the sum of a number and a value, which may be 0. */
    bool has_offset;
    uint32_t offset, varying_offset;
    struct laid_type laid;
};

/* The tag of a value is 1 + its place in `list`. */
struct places {
    struct ir *ir;
    bool wants_offsets;
    struct layouts layouts;
    VEC(struct place) list;
    uint32_t advance; /* layout_advance as a function of the module */
};

/* Finds the descriptors. With `wants_offsets`, each access chain into a buffer will get code that
 * computes its offset. Uses the tags. */
struct places places_begin(struct ir *ir, bool wants_offsets);

/* Gives an instruction a place if it leads on from one, as an access chain does. Its operands must
 * have been seen. Returns whether it did. */
bool places_follow(struct places *p, uint32_t inst);

/* NULL if the operand does not come from a descriptor in a way that can be followed. It is good
 * until the next places_follow. */
static inline const struct place *place_of(const struct places *p, uint32_t operand)
{
    uint32_t tag = ir_tag(p->ir, ir_value_or_none(operand));

    return tag ? &p->list.at[tag - 1] : NULL;
}

/* The offset in its buffer of the last byte of what is at a place. */
uint32_t places_build_last_byte(struct places *p, struct site at, const struct place *place);

#endif
