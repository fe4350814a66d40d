/* codec.c: packs a module by predicting each operand from the last instruction of its kind.
 *
 * A packed module is a byte for its form, four for the size of its code, the code, and the text.
 * In the code an instruction is its opcode, one byte if its length is the same as last time, then
 * each operand as a varint of its difference from the one last seen in that place. The operands of
 * instructions that hold strings go to the text, which is deflated if there is much of it.
 *
 * That is a little larger than deflate's result on the whole module, and several times as fast.
 * The format is part of the cache's schema, so it knows no grammar and never changes.
 */
#define ZLIB_CONST
#include "cache/codec.h"

#include <endian.h>
#include <spirv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum form { FORM_PLAIN_TEXT = 1, FORM_DEFLATED_TEXT };

enum {
    PREFIX_SIZE = 5,
    HEADER_WORDS = 5,
    MAX_VARINT_SIZE = 5,
    LONG_OPCODE = 0xFF, /* the opcode and the length follow as varints */
    PLACES = 8,         /* the first word, and operands; later ones share the last place */
    LEAST_DEFLATED_SIZE = 2048,
    RAW_WINDOW_BITS = -15,
};

struct codec {
    z_stream deflater, inflater;
    struct buffer text;
};

typedef uint32_t predictions[256][PLACES];

struct codec *codec_create(void)
{
    return allocate(1, sizeof(struct codec));
}

void codec_destroy(struct codec *codec)
{
    if (!codec)
        return;
    deflateEnd(&codec->deflater);
    inflateEnd(&codec->inflater);
    buffer_free(&codec->text);
    free(codec);
}

static bool holds_text(uint32_t opcode)
{
    return (opcode >= SpvOpSourceContinued && opcode <= SpvOpString) ||
           opcode == SpvOpModuleProcessed;
}

static bool make_room(struct buffer *buffer, size_t size)
{
    buffer->size = 0;
    return buffer_try_reserve(buffer, size);
}

/* Whether a number takes one byte or two cannot be predicted, so nothing branches on it. This may
 * write a byte past the number. */
static inline uint8_t *put_varint(uint8_t *at, uint32_t value)
{
    uint32_t has_second;

    for (; value > 0x3FFF; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    has_second = value > 0x7F;
    at[0] = (uint8_t)(value | has_second << 7);
    at[1] = (uint8_t)(value >> 7);
    return at + 1 + has_second;
}

/* Returns the end of the code, or NULL. */
static uint8_t *encode(const uint32_t *words, size_t count, uint8_t *code, struct buffer *text)
{
    const uint32_t *end = words + count;
    predictions last = {0};

    for (size_t i = 0; i < HEADER_WORDS; i++)
        code = put_varint(code, *words++);
    for (uint32_t length; words < end; words += length) {
        uint32_t opcode = words[0] & 0xFFFF, *seen = last[opcode & 0xFF];

        length = words[0] >> 16;
        if (length == 0 || length > (size_t)(end - words))
            return NULL;
        if (seen[0] == words[0] && (opcode & 0xFF) != LONG_OPCODE) {
            *code++ = (uint8_t)opcode;
        } else {
            *code++ = LONG_OPCODE;
            code = put_varint(put_varint(code, opcode), length);
            seen[0] = words[0];
        }
        if (holds_text(opcode)) {
            memcpy(text->bytes + text->size, words + 1, (length - 1) * sizeof *words);
            text->size += (length - 1) * sizeof *words;
            continue;
        }
        for (uint32_t i = 1; i < length; i++) {
            uint32_t *place = &seen[i < PLACES ? i : PLACES - 1], step = words[i] - *place;

            *place = words[i];
            code = put_varint(code, step << 1 ^ (0 - (step >> 31)));
        }
    }
    return code;
}

/* Runs deflate or inflate over all of the input. False if the result does not fit. */
static bool convert(z_stream *stream, int (*step)(z_stream *, int), const void *from, size_t size,
                    struct buffer *to, size_t room)
{
    stream->next_in = from;
    stream->avail_in = (uInt)size;
    stream->next_out = (Bytef *)to->bytes + to->size;
    stream->avail_out = (uInt)room;
    if (step(stream, Z_FINISH) != Z_STREAM_END)
        return false;
    to->size += stream->total_out;
    return true;
}

static bool append_deflated_text(struct codec *codec, struct buffer *packed)
{
    z_stream *stream = &codec->deflater;
    int status = stream->state ? deflateReset(stream)
                               : deflateInit2(stream, Z_BEST_SPEED, Z_DEFLATED, RAW_WINDOW_BITS, 8,
                                              Z_DEFAULT_STRATEGY);

    return status == Z_OK &&
           convert(stream, deflate, codec->text.bytes, codec->text.size, packed, codec->text.size);
}

bool codec_pack(struct codec *codec, const struct buffer *words, struct buffer *packed)
{
    size_t count = words->size / 4;
    uint8_t *code, *end;
    uint32_t code_size;

    if (count < HEADER_WORDS || !make_room(&codec->text, words->size) ||
        !make_room(packed, PREFIX_SIZE + count * (MAX_VARINT_SIZE + 1)))
        return false;
    code = (uint8_t *)packed->bytes + PREFIX_SIZE;
    end = encode((const uint32_t *)words->bytes, count, code, &codec->text);
    if (!end)
        return false;
    code_size = htole32((uint32_t)(end - code));
    memcpy(packed->bytes + 1, &code_size, sizeof code_size);
    packed->size = PREFIX_SIZE + (size_t)(end - code);
    if (codec->text.size >= LEAST_DEFLATED_SIZE && append_deflated_text(codec, packed)) {
        packed->bytes[0] = FORM_DEFLATED_TEXT;
    } else {
        packed->bytes[0] = FORM_PLAIN_TEXT;
        buffer_append(packed, codec->text.bytes, codec->text.size);
    }
    return true;
}

struct span {
    const uint8_t *at, *end;
};

/* Past the end it reads zeros. */
static inline uint32_t get_varint(struct span *code)
{
    uint32_t value = 0;

    if (code->end - code->at >= 2 && (code->at[0] & code->at[1]) < 0x80) {
        uint32_t has_second = code->at[0] >> 7;

        value = (code->at[0] & 0x7Fu) | ((uint32_t)code->at[1] << 7 & (0 - has_second));
        code->at += 1 + has_second;
        return value;
    }
    for (uint32_t shift = 0; code->at < code->end; shift += 7) {
        uint32_t byte = *code->at++;

        value |= (byte & 0x7F) << (shift & 31);
        if (byte < 0x80)
            break;
    }
    return value;
}

static bool decode(struct span code, struct span text, uint32_t *words, size_t count)
{
    const uint32_t *end = words + count;
    predictions last = {0};

    for (size_t i = 0; i < HEADER_WORDS; i++)
        *words++ = get_varint(&code);
    for (uint32_t length; words < end && code.at < code.end; words += length) {
        uint32_t opcode = *code.at++, *seen = last[opcode];

        if (opcode == LONG_OPCODE) {
            opcode = get_varint(&code);
            seen = last[opcode & 0xFF];
            seen[0] = get_varint(&code) << 16 | opcode;
        }
        words[0] = seen[0];
        length = words[0] >> 16;
        if (length == 0 || length > (size_t)(end - words))
            return false;
        if (holds_text(words[0] & 0xFFFF)) {
            size_t size = (length - 1) * sizeof *words;

            if (size > (size_t)(text.end - text.at))
                return false;
            memcpy(words + 1, text.at, size);
            text.at += size;
            continue;
        }
        for (uint32_t i = 1; i < length; i++) {
            uint32_t step = get_varint(&code);

            words[i] = seen[i < PLACES ? i : PLACES - 1] += step >> 1 ^ (0 - (step & 1));
        }
    }
    return words == end && code.at == code.end && text.at == text.end;
}

static bool inflate_text(struct codec *codec, struct span *text, size_t most)
{
    z_stream *stream = &codec->inflater;
    int status = stream->state ? inflateReset(stream) : inflateInit2(stream, RAW_WINDOW_BITS);

    if (status != Z_OK || !make_room(&codec->text, most) ||
        !convert(stream, inflate, text->at, (size_t)(text->end - text->at), &codec->text, most))
        return false;
    text->at = (const uint8_t *)codec->text.bytes;
    text->end = text->at + codec->text.size;
    return true;
}

bool codec_unpack(struct codec *codec, const void *packed, size_t packed_size, size_t byte_size,
                  struct buffer *words)
{
    const uint8_t *bytes = packed;
    struct span code, text;
    uint32_t code_size;

    if (packed_size < PREFIX_SIZE || byte_size / 4 < HEADER_WORDS || byte_size % 4 != 0)
        return false;
    memcpy(&code_size, bytes + 1, sizeof code_size);
    code_size = le32toh(code_size);
    if (code_size > packed_size - PREFIX_SIZE)
        return false;
    code = (struct span){bytes + PREFIX_SIZE, bytes + PREFIX_SIZE + code_size};
    text = (struct span){code.end, bytes + packed_size};
    if (bytes[0] != FORM_PLAIN_TEXT &&
        (bytes[0] != FORM_DEFLATED_TEXT || !inflate_text(codec, &text, byte_size)))
        return false;
    if (!make_room(words, byte_size) ||
        !decode(code, text, (uint32_t *)words->bytes, byte_size / 4))
        return false;
    words->size = byte_size;
    return true;
}
