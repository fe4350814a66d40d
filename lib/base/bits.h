/* bits.h: bit sets, and counting bits in a word. */
#ifndef SPVMILL_BASE_BITS_H
#define SPVMILL_BASE_BITS_H

#include <stdbool.h>
#include <stdint.h>

#define BITS_WORDS(bit_count) (((bit_count) + 63) / 64)

static inline bool bits_test(const uint64_t *set, uint32_t bit)
{
    return set[bit / 64] >> bit % 64 & 1;
}

static inline void bits_set(uint64_t *set, uint32_t bit)
{
    set[bit / 64] |= UINT64_C(1) << bit % 64;
}

static inline void bits_clear(uint64_t *set, uint32_t bit)
{
    set[bit / 64] &= ~(UINT64_C(1) << bit % 64);
}

static inline uint32_t bits_count(uint64_t word)
{
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    word = (word + (word >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    return (uint32_t)(word * UINT64_C(0x0101010101010101) >> 56);
}

/* The position of the lowest set bit, or 64. */
static inline uint32_t bits_lowest(uint64_t word)
{
#ifdef __GNUC__
    return word ? (uint32_t)__builtin_ctzll(word) : 64;
#else
    return bits_count((word & (0 - word)) - 1);
#endif
}

static inline bool is_power_of_two(uint64_t word)
{
    return word && !(word & (word - 1));
}

static inline uint32_t min_u32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

#endif
