/* module_file.c: tells the files that are mistaken for SPIR-V from those that are SPIR-V. */
#include "batch/module_file.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "spirv/grammar.h"
#include "spirv/lookalike.h"
#include "util/file.h"

FORMAT_AT(4)
static void refuse(struct verdict *verdict, spvmill_status status, const char *rule,
                   const char *format, ...)
{
    va_list args;

    *verdict =
        (struct verdict){.status = status,
                         .diagnostics = &verdict->own,
                         .diagnostic_count = 1,
                         .own = {.rule = rule, .message = verdict->cause, .word = SPVMILL_NO_WORD}};
    va_start(args, format);
    vsnprintf(verdict->cause, sizeof verdict->cause, format, args);
    va_end(args);
}

bool module_file_has_magic(const struct buffer *file)
{
    uint32_t first = file->size >= sizeof first ? *(const uint32_t *)file->bytes : 0;

    return first == SpvMagicNumber || __builtin_bswap32(first) == SpvMagicNumber;
}

static void refuse_stranger(const struct buffer *file, struct verdict *verdict)
{
    const char *format = lookalike(file->bytes, file->size);
    char start[20] = "";

    if (format) {
        refuse(verdict, SPVMILL_INVALID, "not-spirv", "not a SPIR-V module: it is %s", format);
        return;
    }
    for (size_t i = 0, length = 0; i < 4 && i < file->size; i++) {
        unsigned char c = (unsigned char)file->bytes[i];

        length += (size_t)snprintf(start + length, sizeof start - length,
                                   isprint(c) ? "%c" : "\\x%02x", c);
    }
    refuse(verdict, SPVMILL_INVALID, "not-spirv", "not a SPIR-V module (it starts with \"%s\")",
           start);
}

/* Whether the instructions' lengths lead exactly to the end of the file. */
static bool is_framed(const struct buffer *file)
{
    const uint32_t *words = (const uint32_t *)file->bytes;
    size_t at = SPIRV_HEADER_WORDS, length = 1;

    for (; at < file->size / 4 && length > 0; at += length)
        length = (words[0] == SpvMagicNumber ? words[at] : __builtin_bswap32(words[at])) >> 16;
    return at * 4 == file->size;
}

/* The byte 0x0A is common in modules, and almost never follows 0x0D unless one was put there. */
static bool has_only_crlf(const struct buffer *file)
{
    size_t count = 0;

    for (size_t i = 1; i < file->size; i++) {
        if (file->bytes[i] == '\n' && file->bytes[i - 1] != '\r')
            return false;
        count += file->bytes[i] == '\n';
    }
    return count > 1;
}

bool module_file_words(const struct buffer *file, spvmill_module *module, struct verdict *verdict)
{
    if (file->size == 0) {
        refuse(verdict, SPVMILL_INVALID, "not-spirv", "not a SPIR-V module: the file is empty");
    } else if (!module_file_has_magic(file)) {
        refuse_stranger(file, verdict);
    } else if (has_only_crlf(file) && !is_framed(file)) {
        refuse(verdict, SPVMILL_INVALID, "line-ends",
               "the module was mangled by line-end conversion (LF to CRLF); copy it as binary, "
               "and mark it so in .gitattributes");
    } else if (file->size % 4 != 0) {
        refuse(verdict, SPVMILL_INVALID, "file-size",
               "the file is truncated or has trailing bytes: its size, %zu, is not a multiple of 4",
               file->size);
    } else {
        *module = (spvmill_module){(const uint32_t *)file->bytes, file->size / 4};
        *verdict = (struct verdict){.status = SPVMILL_OK};
        return true;
    }
    return false;
}

void module_file_validate(spvmill_context *ctx, const spvmill_options *options,
                          const struct buffer *file, struct verdict *verdict)
{
    spvmill_module in;

    if (!module_file_words(file, &in, verdict))
        return;
    verdict->status = spvmill_validate(ctx, options, in.words, in.word_count);
    verdict->diagnostics = spvmill_diagnostics(ctx, &verdict->diagnostic_count);
}

void module_file_optimize(spvmill_context *ctx, const spvmill_options *options,
                          const struct buffer *file, struct verdict *verdict)
{
    spvmill_module in;

    if (!module_file_words(file, &in, verdict))
        return;
    verdict->status = spvmill_optimize(ctx, options, in.words, in.word_count, &verdict->result);
    verdict->diagnostics = spvmill_diagnostics(ctx, &verdict->diagnostic_count);
}

void module_file_unreadable(int error, struct verdict *verdict)
{
    refuse(verdict, SPVMILL_FAILED, "unreadable", "cannot read it: %s", file_error(error));
}
