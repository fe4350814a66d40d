/* pages.h: the one thing that the library tells the operating system. It changes no result. */
#ifndef SPVMILL_BASE_PAGES_H
#define SPVMILL_BASE_PAGES_H

#include <stddef.h>

/* Asks that a block from malloc be backed by huge pages, where there is a way to ask. */
void pages_prefer_huge(void *start, size_t byte_size);

#endif
