/* hints.h: what the code tells the compiler, where that can be told. None changes a result. */
#ifndef SPVMILL_BASE_HINTS_H
#define SPVMILL_BASE_HINTS_H

#include <stdint.h>

#ifdef __GNUC__
#define APART __attribute__((noinline)) /* it would take the registers of its caller's loop */
#define COLD __attribute__((cold))      /* it is seldom called */
#define PURE __attribute__((pure))      /* it changes nothing */
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define APART
#define COLD
#define PURE
#define PREFETCH(address) ((void)(address))
#endif

/* So many elements away, which may be outside the array: a pointer could not go there. */
#define PREFETCH_NEAR(element, distance)            \
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */ \
    PREFETCH((void *)((uintptr_t)(element) + (uintptr_t)(distance) * sizeof *(element)))

#if defined __MINGW32__ && !defined __clang__
/* There "printf" means the formats of Microsoft's old library, but C11 code gets ISO C's. */
#define PRINTF_LIKE(format_at) __attribute__((format(gnu_printf, format_at, (format_at) + 1)))
#elif defined __GNUC__
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#else
#define PRINTF_LIKE(format_at)
#endif

#endif
