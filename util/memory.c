/* memory.c: lists, buffers and string stores on malloc. */
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STORE_CHUNK_SIZE = 32 * 1024 };

void need_memory(bool succeeded)
{
    if (!succeeded) {
        fputs("spvmill: error: out of memory\n", stderr);
        _exit(NO_MEMORY_STATUS);
    }
}

void *allocated(void *pointer)
{
    need_memory(pointer != NULL);
    return pointer;
}

void *allocate(size_t count, size_t item_size)
{
    return allocated(calloc(count ? count : 1, item_size));
}

void *allocate_shared(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    return allocated(memory == MAP_FAILED ? NULL : memory);
}

void free_shared(void *memory, size_t size)
{
    munmap(memory, size);
}

char *format_string(const char *format, ...)
{
    struct buffer text = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    return text.bytes;
}

void *list_grow(void *items, size_t item_size, size_t *capacity)
{
    *capacity = *capacity ? *capacity * 2 : 16;
    return allocated(reallocarray(items, *capacity, item_size));
}

void string_list_add(string_list *list, const char *string)
{
    LIST_PUSH(list, allocated(strdup(string)));
}

void string_list_free(string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->at[i]);
    free(list->at);
    *list = (string_list){0};
}

bool buffer_try_reserve(struct buffer *buffer, size_t extra)
{
    size_t capacity = buffer->size + extra + 1;
    char *bytes;

    if (capacity <= buffer->capacity)
        return true;
    if (capacity < buffer->capacity * 2)
        capacity = buffer->capacity * 2;
    bytes = realloc(buffer->bytes, capacity);
    if (!bytes)
        return false;
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

static char *reserve(struct buffer *buffer, size_t extra)
{
    return allocated(buffer_try_reserve(buffer, extra) ? buffer->bytes + buffer->size : NULL);
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    *(char *)mempcpy(reserve(buffer, size), bytes, size) = '\0';
    buffer->size += size;
}

void buffer_add(struct buffer *buffer, const char *string)
{
    buffer_append(buffer, string, strlen(string));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    buffer_vprintf(buffer, format, args);
    va_end(args);
}

void buffer_add_number(struct buffer *buffer, int64_t number)
{
    char digits[24], *end = digits + sizeof digits, *start = end;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;

    do
        *--start = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    if (number < 0)
        *--start = '-';
    buffer_append(buffer, start, (size_t)(end - start));
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list args)
{
    char *end = reserve(buffer, strlen(format));
    size_t room = buffer->capacity - buffer->size, length;
    va_list again;

    va_copy(again, args);
    length = (size_t)vsnprintf(end, room, format, args);
    if (length >= room)
        vsnprintf(reserve(buffer, length), length + 1, format, again);
    va_end(again);
    buffer->size += length;
}

bool buffer_try_set(struct buffer *buffer, const void *bytes, size_t size)
{
    buffer->size = 0;
    if (!buffer_try_reserve(buffer, size))
        return false;
    buffer_append(buffer, size > 0 ? bytes : "", size);
    return true;
}

void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    *reserve(buffer, 0) = '\0';
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}

char *store_path(struct string_store *store, const char *folder, const char *name)
{
    size_t folder_length = strlen(folder), name_size = strlen(name) + 1;
    size_t size = folder_length + 1 + name_size;
    char *path, *end;

    if (size > store->room) {
        store->room = size + STORE_CHUNK_SIZE;
        store->next = allocated(malloc(store->room));
        LIST_PUSH(&store->chunks, store->next);
    }
    path = store->next;
    store->next += size;
    store->room -= size;
    end = mempcpy(path, folder, folder_length);
    if (folder_length > 0 && end[-1] != '/')
        *end++ = '/';
    memcpy(end, name, name_size);
    return path;
}

char *store_text(struct string_store *store, const char *text, size_t length)
{
    char *part = allocated(strndup(text, length)), *kept = store_string(store, part);

    free(part);
    return kept;
}

void store_adopt(struct string_store *store, struct string_store *other)
{
    for (size_t i = 0; i < other->chunks.count; i++)
        LIST_PUSH(&store->chunks, other->chunks.at[i]);
    free(other->chunks.at);
    *other = (struct string_store){0};
}
