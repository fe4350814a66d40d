/* test_rule_list.c: doc/rules.md lists the rules as they are. With -w, writes it. */
#include <stdio.h>

#include "support/files.h"
#include "val/val.h"

static const char introduction[] =
    "# Rule ids\n\n"
    "Each message of the validator ends with one of these ids. See "
    "[validation.md](validation.md).\n"
    "A rule that covers several VUIDs names the one that applies in its message.\n\n"
    "This page is made from `lib/val/rules/` by `make update-rules`.\n\n"
    "| id | what must hold | VUID |\n"
    "| --- | --- | --- |\n";

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct text page = {.arena = &arena};
    const char *path = source_path(&arena, "doc/rules.md");

    text_add(&page, introduction);
    for (uint32_t rule = 0; val_rule_text(rule); rule++) {
        const struct val_rule_text *text = val_rule_text(rule);

        for (uint32_t earlier = 0; earlier < rule; earlier++)
            if (strcmp(val_rule_id(earlier), text->id) == 0)
                die("two rules have the id %s", text->id);
        text_printf(&page, "| `%s` | %s | %s |\n", text->id, text->description, text->vuid);
    }
    if (argc > 1 && strcmp(argv[1], "-w") == 0)
        write_file(path, page.chars.at, page.chars.count);
    bool stale = strcmp(read_file(&arena, path).chars, text_string(&page)) != 0;
    if (stale)
        printf("%s is out of date: run \"make update-rules\"\n", path);
    arena_destroy(&arena);
    return stale;
}
