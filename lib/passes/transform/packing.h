/* packing.h: what the validator must allow once a struct has been packed. */
#ifndef SPVMILL_PASSES_TRANSFORM_PACKING_H
#define SPVMILL_PASSES_TRANSFORM_PACKING_H

#include <stdint.h>

/* The enum val_relaxation that a value of --struct-packing asks for, which has passed its check. */
uint32_t packing_relaxations(const char *value);

#endif
