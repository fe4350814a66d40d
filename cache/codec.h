/* codec.h: the compressed form in which the cache keeps modules. */
#ifndef SPVMILL_CACHE_CODEC_H
#define SPVMILL_CACHE_CODEC_H

#include "util/memory.h"

/* The state of zlib, which is costly to set up. For one thread at a time. */
struct codec;

struct codec *codec_create(void);
void codec_destroy(struct codec *codec);

/* False if the words are not whole instructions in the host's order, or there is not the memory. */
bool codec_pack(struct codec *codec, const struct buffer *words, struct buffer *packed);

/* False if these bytes are not a packed module of `byte_size` bytes, or, with ENOMEM in errno,
 * there is not the memory. It is safe on any bytes, but only a hash of the result shows that they
 * were not changed. */
bool codec_unpack(struct codec *codec, const void *packed, size_t packed_size, size_t byte_size,
                  struct buffer *words);

#endif
