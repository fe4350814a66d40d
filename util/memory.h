/* memory.h: allocation for the program, which ends with status 2 when even this much fails.
 *
 * Memory whose amount a module decides is asked for with buffer_try_reserve, so that one huge file
 * fails alone.
 */
#ifndef SPVMILL_UTIL_MEMORY_H
#define SPVMILL_UTIL_MEMORY_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))
#define FORMAT_AT(n) __attribute__((format(printf, n, (n) + 1)))

enum { NO_MEMORY_STATUS = 2 };

/* Returns `pointer`, the result of an allocation, unless it is NULL. */
void *allocated(void *pointer);

/* The same for a call that can fail only for lack of memory. */
void need_memory(bool succeeded);

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t item_size);

/* Zeroed memory that processes forked later share with this one. */
void *allocate_shared(size_t size);
void free_shared(void *memory, size_t size);

FORMAT_AT(1) char *format_string(const char *format, ...);

/* A growable array. A zeroed one is empty; free its `at`. */
#define LIST(type)              \
    struct {                    \
        type *at;               \
        size_t count, capacity; \
    }

void *list_grow(void *items, size_t item_size, size_t *capacity);

#define LIST_PUSH(list, ...)                                                                 \
    ((list)->count == (list)->capacity                                                       \
         ? (void)((list)->at = list_grow((list)->at, sizeof *(list)->at, &(list)->capacity)) \
         : (void)0,                                                                          \
     (list)->at[(list)->count] = (__VA_ARGS__), (void)(list)->count++)

/* `order` is as for qsort. */
#define LIST_SORT(list, order) \
    ((list)->count > 0 ? qsort((list)->at, (list)->count, sizeof *(list)->at, order) : (void)0)
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))

/* Strings that the list owns. */
typedef LIST(char *) string_list;

void string_list_add(string_list *list, const char *string);
void string_list_free(string_list *list);

/* Bytes, aligned for words. Whatever adds to them leaves a terminator after them. */
struct buffer {
    char *bytes;
    size_t size, capacity;
};

/* Makes room for `extra` more bytes and a terminator. */
bool buffer_try_reserve(struct buffer *buffer, size_t extra);
void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add(struct buffer *buffer, const char *string);
void buffer_add_number(struct buffer *buffer, int64_t number); /* far quicker than printf */
FORMAT_AT(2) void buffer_printf(struct buffer *buffer, const char *format, ...);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list args);

/* Replaces the contents. */
bool buffer_try_set(struct buffer *buffer, const void *bytes, size_t size);

/* Leaves the empty string. */
void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

/* Many small strings that are freed together. A zeroed store is empty. */
struct string_store {
    string_list chunks;
    char *next;
    size_t room;
};

/* "folder/name", or `name` alone if `folder` is empty. */
char *store_path(struct string_store *store, const char *folder, const char *name);

/* A copy; NULL for NULL. */
static inline char *store_string(struct string_store *store, const char *string)
{
    return string ? store_path(store, "", string) : NULL;
}

/* A copy of the first `length` bytes of `text`. */
char *store_text(struct string_store *store, const char *text, size_t length);

/* Takes over the strings of `other`, which is left empty. */
void store_adopt(struct string_store *store, struct string_store *other);

#endif
