/* match.c: turns each check's pattern into a regular expression, and looks for it in turn. */
#include "runner/match.h"

#include <ctype.h>
#include <regex.h>

enum { MAX_GROUPS = 32, MAX_BACK_REFERENCE = 9 };

struct capture {
    const char *name, *value;
    uint32_t group; /* in the expression being matched, while `value` is NULL */
};

struct span {
    size_t start, end;
};

struct matcher {
    struct arena *arena;
    const char *text;
    size_t position; /* the end of the last match */
    VEC(struct capture) captures;
    const struct check *check; /* the one being worked on */
    const char *error;
};

struct expression {
    struct text text;
    uint32_t group_count;
};

static const char *marked_text(struct matcher *m, size_t mark)
{
    struct text out = {.arena = m->arena};

    for (size_t start = 0, end; m->text[start]; start = end + (m->text[end] != '\0')) {
        end = start + strcspn(m->text + start, "\n");
        text_printf(&out, "  %s %.*s\n", start <= mark && mark <= end ? ">>" : "  ",
                    (int)(end - start), m->text + start);
    }
    return text_string(&out);
}

static bool fail(struct matcher *m, size_t mark, const char *cause)
{
    struct text out = {.arena = m->arena};

    if (m->error)
        return false;
    text_printf(&out, "%u: %s\n  pattern: %s\n", m->check->line, cause, m->check->pattern);
    for (uint32_t n = 0; n < m->captures.count; n++)
        if (m->captures.at[n].value && strstr(m->check->pattern, m->captures.at[n].name))
            text_printf(&out, "  with %s = %s\n", m->captures.at[n].name, m->captures.at[n].value);
    text_add(&out, marked_text(m, mark));
    m->error = text_string(&out);
    return false;
}

static bool is_name_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static void add_literal(struct expression *e, char c)
{
    if (strchr("\\^$.|?*+()[{", c))
        text_add_char(&e->text, '\\');
    text_add_char(&e->text, c);
}

/* Adds the regular expression at `at` as a group. Returns what follows `close`, or NULL. */
static const char *add_group(struct expression *e, const char *at, const char *close)
{
    uint32_t brackets = 0, braces = 0;

    text_add_char(&e->text, '(');
    e->group_count++;
    for (; *at; at++) {
        if (!brackets && !braces && strncmp(at, close, 2) == 0) {
            text_add_char(&e->text, ')');
            return at + 2;
        }
        if (*at == '\\' && at[1] && !brackets)
            text_add_char(&e->text, *at++);
        else if (*at == '[')
            brackets++;
        else if (*at == ']' && brackets)
            brackets--;
        else if (*at == '{' && !brackets)
            braces++;
        else if (*at == '}' && braces)
            braces--;
        else if (*at == '(' && !brackets)
            e->group_count++;
        text_add_char(&e->text, *at);
    }
    return NULL;
}

static bool add_use(struct matcher *m, struct expression *e, const char *name)
{
    for (uint32_t n = m->captures.count; n-- > 0;) {
        const struct capture *capture = &m->captures.at[n];

        if (strcmp(capture->name, name) != 0)
            continue;
        if (!capture->value) {
            text_printf(&e->text, "\\%u\\b", capture->group);
            return capture->group <= MAX_BACK_REFERENCE ||
                   fail(m, m->position, "too many groups before a capture that is used at once");
        }
        for (const char *c = capture->value; *c; c++)
            add_literal(e, *c);
        if (*capture->value && is_name_char(VEC_LAST(&e->text.chars)))
            text_add(&e->text, "\\b");
        return true;
    }
    return fail(m, m->position, arena_printf(m->arena, "%s has not been captured", name));
}

/* Adds the [[NAME]] or [[NAME:regex]] whose name is at `at`. Returns what follows, or NULL. */
static const char *add_capture(struct matcher *m, struct expression *e, const char *at)
{
    size_t length = strcspn(at, ":]");
    const char *name = arena_printf(m->arena, "%.*s", (int)length, at);

    if (at[length] == ':') {
        VEC_PUSH(m->arena, &m->captures, (struct capture){name, NULL, e->group_count + 1});
        return add_group(e, at + length + 1, "]]");
    }
    return strncmp(at + length, "]]", 2) == 0 && add_use(m, e, name) ? at + length + 2 : NULL;
}

static bool compile(struct matcher *m, regex_t *regex)
{
    struct expression e = {.text = {.arena = m->arena}};
    bool ends_in_id = false;

    for (const char *at = m->check->pattern; *at;) {
        ends_in_id = is_name_char(*at) ? ends_in_id : *at == '%' && is_name_char(at[1]);
        if (strncmp(at, "{{", 2) == 0) {
            at = add_group(&e, at + 2, "}}");
        } else if (strncmp(at, "[[", 2) == 0) {
            at = add_capture(m, &e, at + 2);
        } else if (*at == ' ' || *at == '\t') {
            text_add(&e.text, "[ \t]+");
            at += strspn(at, " \t");
        } else {
            add_literal(&e, *at++);
        }
        if (!at)
            return fail(m, m->position, "a {{ or [[ is not closed");
    }
    if (ends_in_id)
        text_add(&e.text, "\\b");
    if (e.group_count >= MAX_GROUPS ||
        regcomp(regex, text_string(&e.text), REG_EXTENDED | REG_NEWLINE) != 0)
        return fail(m, m->position, "the regular expression is malformed");
    return true;
}

/* Finds the current check's first match within `range`, and keeps what it captures. */
static bool search(struct matcher *m, struct span range, struct span *found)
{
    uint32_t known = m->captures.count;
    const char *text =
        arena_printf(m->arena, "%.*s", (int)(range.end - range.start), m->text + range.start);
    bool mid_line = range.start && m->text[range.start - 1] != '\n';
    regmatch_t groups[MAX_GROUPS];
    regex_t regex;

    if (!compile(m, &regex))
        return false;
    bool matched = regexec(&regex, text, MAX_GROUPS, groups, mid_line ? REG_NOTBOL : 0) == 0;
    regfree(&regex);
    if (!matched) {
        m->captures.count = known;
        return false;
    }
    for (uint32_t n = known; n < m->captures.count; n++) {
        regmatch_t group = groups[m->captures.at[n].group];

        m->captures.at[n].value =
            arena_printf(m->arena, "%.*s", group.rm_eo - group.rm_so, text + group.rm_so);
    }
    *found =
        (struct span){range.start + (size_t)groups[0].rm_so, range.start + (size_t)groups[0].rm_eo};
    return true;
}

static size_t line_end(const struct matcher *m, size_t position)
{
    return position + strcspn(m->text + position, "\n");
}

static bool match_ordered(struct matcher *m, struct span *found)
{
    struct span range = {m->position, strlen(m->text)};
    const char *cause = "not found from the marked line on";

    if (m->check->kind == CHECK_SAME) {
        range.end = line_end(m, range.start);
        cause = "not found in the rest of the marked line";
    } else if (m->check->kind == CHECK_NEXT) {
        range.start = line_end(m, range.start);
        range.start += m->text[range.start] != '\0';
        range.end = line_end(m, range.start);
        cause = "not found in the marked line, which comes next";
    }
    return search(m, range, found) || fail(m, range.start, cause);
}

/* Gives each of a row of DAG checks a match of its own. `found` spans them all. */
static bool match_unordered(struct matcher *m, const struct check *checks, uint32_t count,
                            struct span *found)
{
    struct span *taken = ARENA_NEW(m->arena, struct span, count);

    *found = (struct span){SIZE_MAX, 0};
    for (uint32_t n = 0; n < count; n++) {
        struct span range = {m->position, strlen(m->text)}, *match = &taken[n];
        uint32_t known = m->captures.count;

        m->check = &checks[n];
        for (bool overlaps = true; overlaps;) {
            m->captures.count = known;
            if (!search(m, range, match))
                return fail(m, m->position, "no match of its own from the marked line on");
            overlaps = false;
            for (uint32_t k = 0; k < n && !overlaps; k++) {
                overlaps = taken[k].start < match->end && match->start < taken[k].end;
                range.start = overlaps ? taken[k].end : range.start;
            }
        }
        found->start = match->start < found->start ? match->start : found->start;
        found->end = match->end > found->end ? match->end : found->end;
    }
    return true;
}

static bool match_absent(struct matcher *m, const struct check *checks, uint32_t count, size_t end)
{
    for (uint32_t n = 0; n < count; n++) {
        struct span found;

        m->check = &checks[n];
        if (search(m, (struct span){m->position, end}, &found))
            fail(m, found.start, "found in the marked line, where it must not be");
    }
    return !m->error;
}

static uint32_t count_of_kind(const check_list *checks, uint32_t from, enum check_kind kind)
{
    uint32_t end = from;

    while (end < checks->count && checks->at[end].kind == kind)
        end++;
    return end - from;
}

const char *match_checks(struct arena *arena, const check_list *checks, const char *text)
{
    struct matcher m = {.arena = arena, .text = text};

    for (uint32_t n = 0; n < checks->count;) {
        const struct check *absent = &checks->at[n];
        uint32_t absent_count = count_of_kind(checks, n, CHECK_NOT);
        uint32_t unordered_count = count_of_kind(checks, n + absent_count, CHECK_DAG);
        struct span found = {strlen(text), strlen(text)};

        n += absent_count;
        m.check = &checks->at[n];
        if (unordered_count)
            match_unordered(&m, m.check, unordered_count, &found);
        else if (n < checks->count)
            match_ordered(&m, &found);
        if (m.error || !match_absent(&m, absent, absent_count, found.start))
            break;
        n += unordered_count ? unordered_count : 1;
        m.position = found.end;
    }
    return m.error;
}
