/* wrap.h: defines a function that takes the place of another, which local.mk names to the linker.
 */
#ifndef SPVMILL_TESTS_PROGRAM_WRAP_H
#define SPVMILL_TESTS_PROGRAM_WRAP_H

/* A body follows, in which real_NAME is the function as it was. */
#define WRAP(type, name, parameters)                      \
    type real_##name parameters __asm__("__real_" #name); \
    type wrap_##name parameters __asm__("__wrap_" #name); \
    type wrap_##name parameters

#endif
