/* known.h: evaluating code without changing it. The tag of a value is the constant that it is taken
 * to be; any other tag means that it is not known.
 */
#ifndef SPVMILL_PASSES_KNOWN_H
#define SPVMILL_PASSES_KNOWN_H

#include "ir/constants.h"

/* The constant that an operand is, or 0. */
static inline uint32_t known_value(const struct ir *ir, uint32_t operand)
{
    uint32_t value = ir_is_local(ir, operand) ? ir_tag(ir, operand) : operand;

    return constant_is_known(ir, value) ? value : 0;
}

/* The constant that an instruction other than a phi gives, or 0. */
uint32_t known_result(struct ir *ir, uint32_t inst);

/* Where control can go from a block; otherwise the one label. */
enum { GOES_NOWHERE = 0, GOES_ANYWHERE = 1 };

static inline bool goes_to(uint32_t goes, uint32_t successor)
{
    return goes == GOES_ANYWHERE || goes == successor;
}

/* Where an OpSwitch goes with a constant for its selector. */
uint32_t known_case(const struct ir *ir, uint32_t branch, uint32_t selector);

/* The one successor that a terminator takes, or 0. */
uint32_t known_target(const struct ir *ir, uint32_t terminator);

/* Whether --ccp is likely to find a constant that simplify does not. It looks only at the phis of
 * loops' headers. */
bool ccp_may_gain(const struct ir *ir, const struct ir_function *function);

#endif
