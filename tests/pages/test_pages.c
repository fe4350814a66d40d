/* test_pages.c: the manual's pages that are made from tables are up to date. With -w, writes them.
 */
#include <stdio.h>

#include "support/files.h"
#include "val/val.h"

static void list_rules(struct text *page)
{
    text_add(page, "# Rule ids\n\n"
                   "Each message of the validator ends with one of these ids. See "
                   "[validation.md](validation.md).\n"
                   "A rule that covers several VUIDs names the one that applies in its message.\n\n"
                   "This page is made from `lib/val/rules/` by `make update-pages`.\n\n"
                   "| id | what must hold | VUID |\n"
                   "| --- | --- | --- |\n");
    for (uint32_t rule = 0; val_rule_text(rule); rule++) {
        const struct val_rule_text *text = val_rule_text(rule);

        for (uint32_t earlier = 0; earlier < rule; earlier++)
            if (strcmp(val_rule_id(earlier), text->id) == 0)
                die("two rules have the id %s", text->id);
        text_printf(page, "| `%s` | %s | %s |\n", text->id, text->description, text->vuid);
    }
}

static void list_passes(struct text *page)
{
    static const char *const headings[] = {
        [SPVMILL_FLAG_RECIPE] = "Recipes",
        [SPVMILL_FLAG_OPTIMIZING] = "Optimising passes",
        [SPVMILL_FLAG_TRANSFORMING] = "Transforming passes",
        [SPVMILL_FLAG_OPTIMIZER] = "Settings",
    };
    const spvmill_flag *flag;

    text_add(page, "# Passes\n\n"
                   "These are the flags of `opt`, `run`, manifests and the library. See "
                   "[optimiser.md](optimiser.md).\n\n"
                   "This page is made from `lib/passes/passes.def` by `make update-pages`.\n");
    for (size_t kind = 0; kind < COUNT_OF(headings); kind++) {
        text_printf(page, "\n## %s\n\n| flag | what it does |\n| --- | --- |\n", headings[kind]);
        for (size_t n = 0; (flag = spvmill_flag_at(n)); n++)
            if (flag->kind == kind)
                text_printf(page, "| `%s%s%s` | %s |\n", flag->name, flag->value ? "=" : "",
                            flag->value ? flag->value : "", flag->help);
    }
}

static bool is_stale(const char *name, void (*make)(struct text *page), bool rewrite)
{
    struct arena arena = {0};
    struct text page = {.arena = &arena};
    const char *path = source_path(&arena, name);

    make(&page);
    if (rewrite)
        write_file(path, page.chars.at, page.chars.count);
    bool stale = strcmp(read_file(&arena, path).chars, text_string(&page)) != 0;
    if (stale)
        printf("%s is out of date: run \"make update-pages\"\n", path);
    arena_destroy(&arena);
    return stale;
}

int main(int argc, char **argv)
{
    bool rewrite = argc > 1 && strcmp(argv[1], "-w") == 0;

    return is_stale("doc/rules.md", list_rules, rewrite) +
           is_stale("doc/passes.md", list_passes, rewrite);
}
