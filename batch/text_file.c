/* text_file.c: reads UTF-8 text with any line ends. */
#include "batch/text_file.h"

#include "batch/message.h"
#include "util/file.h"
#include "util/path.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { MAX_MEGABYTES = 256 };

bool text_file_open(struct text_file *file, const char *path)
{
    int error;

    *file = (struct text_file){0};
    error = file_read(path, MAX_MEGABYTES * 1000 * 1000, &file->contents);
    if (error == ERROR_TOO_LARGE) {
        say("%s: error: it is larger than the limit of %d MB", path, MAX_MEGABYTES);
        return false;
    }
    if (error) {
        say("%s: error: cannot read it: %s", path, file_error(error));
        return false;
    }
    file->rest = file->contents.bytes;
    if (starts_with(file->rest, "\xFF\xFE") || starts_with(file->rest, "\xFE\xFF")) {
        say("%s: error: it is in UTF-16; save it as UTF-8", path);
        return false;
    }
    if (strlen(file->rest) != file->contents.size) {
        say("%s: error: it has zero bytes, so it is binary or UTF-16; it must be UTF-8 text", path);
        return false;
    }
    if (starts_with(file->rest, BYTE_ORDER_MARK))
        file->rest += strlen(BYTE_ORDER_MARK);
    return true;
}

void text_file_close(struct text_file *file)
{
    buffer_free(&file->contents);
}

char *text_file_line(struct text_file *file)
{
    while (*file->rest) {
        char *start = file->rest + strspn(file->rest, " \t");
        char *end = start + strcspn(start, "\r\n");

        file->rest = end + (starts_with(end, "\r\n") ? 2 : *end ? 1 : 0);
        file->line++;
        while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
            end--;
        *end = '\0';
        if (*start && *start != '#')
            return start;
    }
    return NULL;
}
