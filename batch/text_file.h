/* text_file.h: manifests and flag files, as editors save them. */
#ifndef SPVMILL_BATCH_TEXT_FILE_H
#define SPVMILL_BATCH_TEXT_FILE_H

#include "util/memory.h"

struct text_file {
    struct buffer contents;
    char *rest;  /* the text not yet taken, without a byte-order mark */
    size_t line; /* the number of the line last taken */
};

/* On an error it says why, and returns false. Close it either way. */
bool text_file_open(struct text_file *file, const char *path);
void text_file_close(struct text_file *file);

/* The next line that is neither blank nor a comment, without blanks around it; NULL at the end. */
char *text_file_line(struct text_file *file);

#endif
