/* files.c: files and folders for tests and their tools. */
#include "support/files.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

void die(const char *format, ...)
{
    va_list args;

    fflush(stdout);
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    exit(EXIT_HARD_ERROR);
}

spvmill_text read_file(struct arena *arena, const char *path)
{
    FILE *file = fopen(path, "rb");
    struct stat status;

    if (!file || fstat(fileno(file), &status) != 0)
        die("%s: %s", path, strerror(errno));
    size_t length = (size_t)status.st_size;
    char *chars = ARENA_NEW(arena, char, length + 1);
    if (fread(chars, 1, length, file) != length)
        die("%s: cannot be read to its end", path);
    fclose(file);
    chars[length] = '\0';
    return (spvmill_text){chars, length};
}

spvmill_module read_module(struct arena *arena, const char *path)
{
    spvmill_text text = read_file(arena, path);

    return (spvmill_module){(const void *)text.chars, text.length / sizeof(uint32_t)};
}

/* A failure shows when the file is opened. */
static void make_parents(const char *path)
{
    char parent[PATH_MAX];

    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0777);
    }
}

void write_file(const char *path, const void *bytes, size_t byte_size)
{
    make_parents(path);
    FILE *file = fopen(path, "wb");

    if (!file || fwrite(bytes, 1, byte_size, file) != byte_size || fclose(file) != 0)
        die("%s: %s", path, strerror(errno));
}

void write_module(const char *path, spvmill_module module)
{
    write_file(path, module.words, module.word_count * sizeof *module.words);
}

static bool ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), suffix_length = strlen(suffix);

    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

string_list list_files(struct arena *arena, const char *folder, const char *suffix)
{
    string_list files = {0}, folders = {0};

    VEC_PUSH(arena, &folders, arena_printf(arena, "%s", folder));
    while (folders.count) {
        const char *parent = VEC_POP(&folders);
        DIR *entries = opendir(parent);

        if (!entries)
            die("%s: %s", parent, strerror(errno));
        for (struct dirent *entry; (entry = readdir(entries));) {
            char *path = arena_printf(arena, "%s/%s", parent, entry->d_name);
            struct stat status;

            if (entry->d_name[0] == '.')
                continue;
            if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
                VEC_PUSH(arena, &folders, path);
            else if (ends_with(path, suffix))
                VEC_PUSH(arena, &files, path);
        }
        closedir(entries);
    }
    if (files.count)
        qsort(files.at, files.count, sizeof *files.at, compare_strings);
    return files;
}

string_list split_string(struct arena *arena, const char *string, const char *separators)
{
    string_list parts = {0};
    char *copy = arena_printf(arena, "%s", string), *rest;

    for (char *part = strtok_r(copy, separators, &rest); part;
         part = strtok_r(NULL, separators, &rest))
        VEC_PUSH(arena, &parts, part);
    return parts;
}

char *join_strings(struct arena *arena, char *const *words, int count)
{
    struct text text = {.arena = arena};

    for (int n = 0; n < count; n++)
        text_printf(&text, "%s%s", n ? " " : "", words[n]);
    return text_string(&text);
}

uint32_t must_parse_count(const char *string)
{
    char *end;
    unsigned long long count = strtoull(string, &end, 10);

    if (end == string || *end || count > UINT32_MAX)
        die("%s is not a count", string);
    return (uint32_t)count;
}

char *source_path(struct arena *arena, const char *relative)
{
    const char *folder = getenv("SPVMILL_SOURCE");

    return arena_printf(arena, "%s/%s", folder ? folder : ".", relative);
}

char *shared_path(struct arena *arena, const char *relative)
{
    const char *folder = getenv("SPVMILL_SHARED");

    if (!folder || !*folder) {
        printf("skipped: needs %s from ../shared, or from $SPVMILL_SHARED\n", relative);
        exit(EXIT_SKIPPED);
    }
    return arena_printf(arena, "%s/%s", folder, relative);
}
