/* pages.c: asks Linux for transparent huge pages. */
#ifdef __linux__
#define _DEFAULT_SOURCE 1 /* NOLINT(bugprone-reserved-identifier) */
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

#include "base/pages.h"

void pages_prefer_huge(void *start, size_t byte_size)
{
#ifdef MADV_HUGEPAGE
    size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);

    /* A kernel without them refuses, which is as good. */
    madvise((char *)start - into_page, byte_size + into_page, MADV_HUGEPAGE);
#else
    (void)start;
    (void)byte_size;
#endif
}
