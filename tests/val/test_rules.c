/* test_rules.c: runs the cases of the validator's rules. README.md describes their format. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "context.h"
#include "options.h"
#include "spirv/as.h"
#include "support/modules.h"
#include "support/peer_val.h"
#include "val/case_module.h"
#include "val/val.h"

/* With older headers some cases cannot be assembled, and some extensions are unknown. */
#ifdef HAVE_SPV_EXT_descriptor_heap
static const bool newest_headers = true;
#else
static const bool newest_headers = false;
#endif

struct runner {
    struct arena arena;   /* for the whole run */
    struct arena scratch; /* for one variant */
    spvmill_context *ctx;
    string_list on_demand;
    const char *path, *base, *base_words;
    uint32_t line; /* of the current case */
    uint64_t fired[BITS_WORDS(VAL_MAX_RULES)];
    uint32_t variant_count, skipped_count, failure_count;
    bool verbose;
    const char *folder; /* for the valid modules, or NULL */
};

struct rule_case {
    u32vec rules; /* none for "@valid" */
    uint64_t fired[BITS_WORDS(VAL_MAX_RULES)];
    bool differs, differed, skipped;
};

struct variant {
    struct val_options options;
    const char *text;
    spvmill_module module;
};

PRINTF_LIKE(2) static void fail(struct runner *r, const char *format, ...)
{
    va_list args;

    printf("%s:%u: ", r->path, r->line);
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
    r->failure_count++;
}

/* Choices */

/* The number of alternatives in the list that starts at `open`. */
static uint32_t count_alternatives(const char *open, char close)
{
    uint32_t count = 1;

    for (const char *at = open; *at && *at != close; at++)
        count += *at == '|' && at[-1] != '\\';
    return count;
}

/* Takes alternative `pick` of list number `list`, or of all lists if that is UINT32_MAX, and the
 * first of the others. "\|" is a bar that parts nothing. */
static char *choose(struct arena *arena, const char *text, const char *brackets, uint32_t list,
                    uint32_t pick)
{
    struct text out = {.arena = arena};
    uint32_t seen = 0;
    uint32_t wanted = 0;
    uint32_t alternative = 0;
    bool inside = false;

    for (const char *at = text; *at; at++) {
        if (*at == brackets[0]) {
            wanted = list == UINT32_MAX || list == seen ? pick : 0;
            seen++;
            inside = true;
            alternative = 0;
        } else if (inside && *at == brackets[1]) {
            inside = false;
        } else if (inside && *at == '|' && at[-1] != '\\') {
            alternative++;
        } else if ((!inside || alternative == wanted) && !(inside && *at == '\\' && at[1] == '|')) {
            text_add_char(&out, *at);
        }
    }
    return text_string(&out);
}

/* Leaves out the lines that start with `mark`, and unmarks the others. */
static char *without_lines(struct arena *arena, const char *text, char mark)
{
    struct text out = {.arena = arena};

    for (const char *line = text; *line;) {
        size_t length = strcspn(line, "\n") + 1;
        size_t skip = *line == '-' || *line == '+';

        if (*line != mark)
            text_append(&out, line + skip, length - skip);
        line += length;
    }
    return text_string(&out);
}

/* Variants */

static struct val_options parse_flags(struct arena *arena, const string_list *words)
{
    struct text flags = {.arena = arena};

    for (uint32_t n = 0; n < words->count; n++)
        if (*words->at[n] == '-')
            text_printf(&flags, "%s ", words->at[n]);
    spvmill_options *options = must_parse_options(text_string(&flags));
    struct val_options parsed = options->val;
    spvmill_options_destroy(options);
    return parsed;
}

static void patch(struct runner *r, struct variant *variant, const char *word)
{
    uint32_t *words = (uint32_t *)variant->module.words;
    char *rest;

    if (strncmp(word, "words=", 6) == 0) {
        long count = strtol(word + 6, NULL, 0);

        variant->module.word_count = (size_t)count + (count < 0 ? variant->module.word_count : 0);
    } else if (strncmp(word, "word[", 5) == 0) {
        long at = strtol(word + 5, &rest, 0);

        words[(size_t)at + (at < 0 ? variant->module.word_count : 0)] =
            (uint32_t)strtoul(rest + 2, NULL, 0);
    } else if (*word != '-' && strncmp(word, "version=1.", 10) != 0 &&
               strcmp(word, "differs") != 0) {
        die("%s:%u: unknown word %s", r->path, r->line, word);
    }
}

/* `text` is the words of a case, on its first line, and then its body. */
static bool build(struct runner *r, const char *text, struct variant *variant)
{
    struct arena *arena = &r->scratch;
    int length = (int)strcspn(text, "\n");
    string_list words =
        split_string(arena, arena_printf(arena, "%s %.*s", r->base_words, length, text), " \t");
    struct case_text parts = {r->base, text + length, r->on_demand, 0};

    variant->options = parse_flags(arena, &words);
    parts.minor = variant->options.env->max_minor;
    for (uint32_t n = 0; n < words.count; n++)
        if (strncmp(words.at[n], "version=1.", 10) == 0)
            parts.minor = (uint32_t)strtoul(words.at[n] + 10, NULL, 10);
    variant->text = case_module(arena, &parts);
    if (as_text(r->ctx, env_default(), variant->text, strlen(variant->text), 0, &variant->module))
        return false;
    ((uint32_t *)variant->module.words)[1] = SPIRV_VERSION(parts.minor);
    for (uint32_t n = 0; n < words.count; n++)
        patch(r, variant, words.at[n]);
    return true;
}

static char *validate(struct runner *r, const struct variant *variant, struct val_verdict *verdict)
{
    struct diagnostics diagnostics = {.arena = &r->scratch};
    struct text messages = {.arena = &r->scratch};
    struct index ix;

    index_build(&ix, &r->scratch, variant->module.words, variant->module.word_count);
    val_module(&r->ctx->scratch, &ix, &variant->options, &diagnostics, verdict);
    for (uint32_t n = 0; n < diagnostics.list.count; n++)
        text_printf(&messages, "    spvmill: %s [%s]\n", diagnostics.list.at[n].message,
                    diagnostics.list.at[n].rule);
    return text_string(&messages);
}

static void run_variant(struct runner *r, struct rule_case *c, const char *text, bool twin)
{
    struct variant variant;
    struct val_verdict verdict;
    bool faulty = twin && c->rules.count;
    bool fired = false;

    arena_reset(&r->scratch);
    if (!build(r, text, &variant)) {
        if (newest_headers)
            fail(r, "cannot assemble: %s\n%s", r->ctx->diagnostics.list.at[0].message,
                 r->verbose ? variant.text : "");
        c->skipped = true;
        r->skipped_count++;
        return;
    }
    r->variant_count++;
    if (r->folder && !faulty)
        write_file(arena_printf(&r->scratch, "%s/%u.spv", r->folder, r->variant_count),
                   variant.module.words, variant.module.word_count * sizeof(uint32_t));
    const char *messages = validate(r, &variant, &verdict);
    VEC_EACH (rule, &c->rules) {
        if (faulty && bits_test(verdict.broken, rule)) {
            bits_set(c->fired, rule);
            fired = true;
        }
    }
    const char *peer = peer_validate_with(&r->scratch, &variant.options, variant.module);
    bool differs = peer_is_linked() && (peer != NULL) != faulty;
    const char *problem = faulty && !fired               ? "a twin does not break the rule"
                          : !faulty && verdict.status    ? "a valid module is refused"
                          : differs && !c->differs       ? "spirv-val gives another verdict"
                          : verdict.status && !*messages ? "there is no message"
                                                         : NULL;
    c->differed |= differs;
    if (problem)
        fail(r, "%s:", problem);
    if (problem || r->verbose)
        printf("%s%s    spirv-val: %s\n", r->verbose ? variant.text : text, messages,
               peer ? peer : "-");
}

static void run_twins(struct runner *r, struct rule_case *c, const char *text)
{
    const char *valid = without_lines(&r->arena, text, '+');
    uint32_t list = 0;

    run_variant(r, c, choose(&r->arena, valid, "{}", 0, 0), false);
    for (const char *open = strchr(valid, '{'); open; open = strchr(open + 1, '{'), list++)
        for (uint32_t pick = 1; pick < count_alternatives(open, '}'); pick++)
            run_variant(r, c, choose(&r->arena, valid, "{}", list, pick), true);
    if (strstr(text, "\n+") || strstr(text, "\n-"))
        run_variant(r, c, choose(&r->arena, without_lines(&r->arena, text, '-'), "{}", 0, 0), true);
}

/* Cases */

static uint32_t find_rule(const struct runner *r, const char *id)
{
    for (uint32_t rule = 0; val_rule_text(rule); rule++)
        if (strcmp(val_rule_id(rule), id) == 0)
            return rule;
    die("%s:%u: there is no rule %s", r->path, r->line, id);
}

static void run_case(struct runner *r, const char *names, const char *text)
{
    string_list ids = split_string(&r->arena, names, ",");
    const char *differs = strstr(text, " differs");
    const char *open = strchr(text, '<');
    struct rule_case c = {.differs = differs && differs < strchr(text, '\n')};

    for (uint32_t n = 0; n < ids.count && strcmp(names, "valid") != 0; n++)
        u32vec_push(&r->arena, &c.rules, find_rule(r, ids.at[n]));
    for (uint32_t pick = 0; pick < (open ? count_alternatives(open, '>') : 1); pick++)
        run_twins(r, &c, choose(&r->arena, text, "<>", UINT32_MAX, pick));
    VEC_EACH (rule, &c.rules) {
        if (bits_test(c.fired, rule))
            bits_set(r->fired, rule);
        else if (!c.skipped)
            fail(r, "no twin breaks %s", val_rule_id(rule));
    }
    if (c.differs && !c.differed && !c.skipped && peer_is_linked())
        fail(r, "spirv-val does not differ");
}

static void set_base(struct runner *r, const char *text)
{
    const char *name = text + strspn(text, " ");
    int length = (int)strcspn(name, " \n");
    const char *lines = strchr(text, '\n');
    const char *file = case_base(&r->arena, arena_printf(&r->arena, "%.*s", length, name));

    r->base = arena_printf(&r->arena, "%s\f%s", file, lines);
    r->base_words = arena_printf(&r->arena, "%.*s", (int)(lines - name) - length, name + length);
}

/* Runs the case that holds `only_line`, or all if that is 0. */
static void run_file(struct runner *r, const char *path, uint32_t only_line)
{
    const char *at = read_file(&r->arena, path).chars;
    struct text text = {.arena = &r->arena};
    const char *names = NULL;

    r->path = path;
    set_base(r, "compute\n");
    for (uint32_t line = 1; names || *at; line++) {
        int length = (int)strcspn(at, "\n");
        int skip = *at == '@' ? (int)strcspn(at, " \n") : 0;

        if (names && (*at == '@' || !*at)) {
            if (strcmp(names, "base") == 0)
                set_base(r, text_string(&text));
            else if (!only_line || (only_line >= r->line && only_line < line))
                run_case(r, names, text_string(&text));
            names = NULL;
        }
        if (*at == '@') {
            names = arena_printf(&r->arena, "%.*s", skip - 1, at + 1);
            text.chars.count = 0;
            r->line = line;
        }
        if (*at != ';' && length)
            text_printf(&text, "%.*s\n", length - skip, at + skip);
        at += length + (at[length] != '\0');
    }
}

static void run_all(struct runner *r)
{
    string_list paths = list_files(&r->arena, source_path(&r->arena, "tests/val"), ".cases");

    for (uint32_t n = 0; n < paths.count; n++)
        run_file(r, paths.at[n], 0);
    for (uint32_t rule = 0; val_rule_text(rule) && newest_headers; rule++) {
        if (!bits_test(r->fired, rule)) {
            printf("the rule %s has no case\n", val_rule_id(rule));
            r->failure_count++;
        }
    }
}

int main(int argc, char **argv)
{
    struct runner r = {.ctx = must_create_context()};

    r.on_demand = case_on_demand(&r.arena);
    for (int option; (option = getopt(argc, argv, "vw:")) != -1;) {
        if (option == '?')
            die("usage: test-rules [-v] [-w FOLDER] [FILE[:LINE]...]");
        r.verbose |= option == 'v';
        r.folder = option == 'w' ? optarg : r.folder;
    }
    for (int n = optind; n < argc; n++) {
        string_list parts = split_string(&r.arena, argv[n], ":");

        run_file(&r, parts.at[0], parts.count > 1 ? (uint32_t)strtoul(parts.at[1], NULL, 10) : 0);
    }
    if (argc == optind)
        run_all(&r);
    printf("%u modules, %u skipped, %u failures; %s\n", r.variant_count, r.skipped_count,
           r.failure_count, peer_is_linked() ? "compared with spirv-val" : "no spirv-val");
    spvmill_context_destroy(r.ctx);
    arena_destroy(&r.scratch);
    arena_destroy(&r.arena);
    return r.failure_count != 0;
}
