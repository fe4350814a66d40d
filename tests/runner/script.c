/* script.c: reads a pass test into its cases, runs and checks. */
#include "runner/script.h"

#include <ctype.h>
#include <stdlib.h>

/* A line of the file. Comments of the form "; WORD: rest" are directives. */
struct line {
    const char *text;
    const char *word, *rest; /* "" if it holds no directive */
    uint32_t section;        /* 0 before the first CASE line, then counted from 1 */
    bool used;               /* some run has taken it as a check */
};

struct reader {
    struct arena *arena;
    VEC(struct line) lines;
    uint32_t case_count;
    struct script script;
};

static void fail(struct reader *r, uint32_t at, const char *cause)
{
    if (!r->script.error)
        r->script.error = arena_printf(r->arena, "%u: %s", at + 1, cause);
}

static const char *find_comment(const char *text)
{
    for (bool quoted = false; *text; text++) {
        if (*text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (*text == ';' && !quoted)
            return text + 1;
    }
    return text;
}

static struct line read_line(struct arena *arena, const char *start, size_t length)
{
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    struct line line = {arena_printf(arena, "%.*s", (int)length, start), "", "", 0, false};
    const char *word = find_comment(line.text);

    word += strspn(word, "; \t");
    size_t word_length = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-");
    if (word_length && word[word_length] == ':') {
        line.word = arena_printf(arena, "%.*s", (int)word_length, word);
        line.rest = word + word_length + 1 + strspn(word + word_length + 1, " \t");
    }
    return line;
}

static bool is(const struct line *line, const char *word)
{
    return strcmp(line->word, word) == 0;
}

static bool belongs(const struct line *line, uint32_t section)
{
    return line->section == 0 || line->section == section;
}

/* What follows `prefix` in a directive's word: "" or "-...". NULL if it has another prefix. */
static const char *suffix_after(const char *word, const char *prefix)
{
    size_t length = strlen(prefix);

    if (strncmp(word, prefix, length) != 0 || (word[length] && word[length] != '-'))
        return NULL;
    return word + length;
}

static void add_check(struct reader *r, struct script_run *run, uint32_t at, const char *suffix)
{
    static const char *const suffixes[] = {[CHECK_PLAIN] = "",
                                           [CHECK_NEXT] = "-NEXT",
                                           [CHECK_SAME] = "-SAME",
                                           [CHECK_NOT] = "-NOT",
                                           [CHECK_DAG] = "-DAG"};
    struct check check = {CHECK_PLAIN, r->lines.at[at].rest, at + 1};
    unsigned long count = 0;

    for (size_t kind = 0; kind < COUNT_OF(suffixes); kind++)
        if (strcmp(suffix, suffixes[kind]) == 0) {
            check.kind = (enum check_kind)kind;
            count = 1;
        }
    const char *number = suffix_after(suffix, "-COUNT");
    if (number && *number && strspn(number + 1, "0123456789") == strlen(number + 1))
        count = strtoul(number + 1, NULL, 10);
    if (count == 0)
        fail(r, at, "no such kind of check");
    if (!*check.pattern)
        fail(r, at, "the pattern is empty");
    while (count--)
        VEC_PUSH(r->arena, &run->checks, check);
    r->lines.at[at].used = true;
}

static void collect_checks(struct reader *r, struct script_run *run, string_list prefixes,
                           uint32_t section)
{
    for (uint32_t at = 0; at < r->lines.count; at++)
        for (uint32_t n = 0; n < prefixes.count && belongs(&r->lines.at[at], section); n++) {
            const char *suffix = suffix_after(r->lines.at[at].word, prefixes.at[n]);

            if (suffix)
                add_check(r, run, at, suffix);
        }
    if (run->checks.count == 0)
        fail(r, run->line - 1, "this run has a case with no check");
}

static bool take(string_list *words, const char *word)
{
    if (words->count == 0 || strcmp(words->at[0], word) != 0)
        return false;
    words->at++;
    words->count--;
    return true;
}

static struct script_run read_run(struct reader *r, uint32_t at, uint32_t section)
{
    struct script_run run = {.line = at + 1, .command = r->lines.at[at].rest};
    string_list words = split_string(r->arena, run.command, " \t");

    run.must_fail = take(&words, "not");
    bool well_formed = take(&words, "spvmill") && take(&words, "opt");
    for (; words.count && strcmp(words.at[0], "%s") != 0; words.at++, words.count--) {
        if (words.at[0][0] == '-' || run.flags.count == 0)
            VEC_PUSH(r->arena, &run.flags, words.at[0]);
        else
            VEC_LAST(&run.flags) =
                arena_printf(r->arena, "%s=%s", VEC_LAST(&run.flags), words.at[0]);
    }
    well_formed = well_formed && take(&words, "%s");
    if (well_formed && !run.must_fail && words.count == 2 && strcmp(words.at[0], "|") == 0 &&
        strcmp(words.at[1], "unchanged") == 0) {
        run.must_not_change = true;
        return run;
    }
    if (words.count == 0)
        words = split_string(r->arena, "| check CHECK", " ");
    if (!well_formed || !take(&words, "|") || !take(&words, "check"))
        fail(r, at, "expected RUN: [not] spvmill opt FLAGS %s [| check PREFIX... | unchanged]");
    collect_checks(r, &run, words, section);
    return run;
}

static void read_runs(struct reader *r, struct script_case *test, uint32_t from, uint32_t section)
{
    for (uint32_t at = 0; at < r->lines.count; at++)
        if (r->lines.at[at].section == from && is(&r->lines.at[at], "RUN")) {
            struct script_run run = read_run(r, at, section);

            VEC_PUSH(r->arena, &test->runs, run);
        }
}

static void read_case(struct reader *r, uint32_t section)
{
    struct script_case test = {.name = ""};
    struct text assembly = {.arena = r->arena}, needs = {.arena = r->arena};

    for (uint32_t at = 0; at < r->lines.count; at++) {
        const struct line *line = &r->lines.at[at];

        if (belongs(line, section)) {
            text_add(&assembly, line->text);
            if (is(line, "CASE"))
                test.name = line->rest;
            if (is(line, "REQUIRES"))
                text_printf(&needs, " %s", line->rest);
        }
        text_add_char(&assembly, '\n');
    }
    test.assembly = text_string(&assembly);
    test.needs = split_string(r->arena, text_string(&needs), " ,");
    read_runs(r, &test, section, section);
    if (test.runs.count == 0)
        read_runs(r, &test, 0, section);
    if (test.runs.count == 0)
        fail(r, 0, "a case has no RUN line");
    VEC_PUSH(r->arena, &r->script.cases, test);
}

struct script script_read(struct arena *arena, const char *text)
{
    struct reader r = {.arena = arena};

    while (*text) {
        size_t length = strcspn(text, "\n");
        struct line line = read_line(arena, text, length);

        r.case_count += is(&line, "CASE");
        line.section = r.case_count;
        VEC_PUSH(arena, &r.lines, line);
        text += length + (text[length] != '\0');
    }
    for (uint32_t section = r.case_count ? 1 : 0; section <= r.case_count; section++)
        read_case(&r, section);

    /* A misspelt directive would otherwise be a check that cannot fail. */
    for (uint32_t at = 0; at < r.lines.count; at++) {
        const struct line *line = &r.lines.at[at];

        if (*line->word && !line->used && !is(line, "CASE") && !is(line, "RUN") &&
            !is(line, "REQUIRES"))
            fail(&r, at, arena_printf(arena, "no run uses the directive %s", line->word));
    }
    return r.script;
}
