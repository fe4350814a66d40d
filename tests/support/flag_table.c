/* flag_table.c: reads flags.tsv. */
#include "support/flag_table.h"

enum column { NAME, EXAMPLE, KIND, INPUT, REFERENCE, COLUMNS };

flag_table flag_table_read(struct arena *arena)
{
    const char *path = shared_path(arena, "flags.tsv");
    string_list lines = split_string(arena, read_file(arena, path).chars, "\n");
    flag_table table = {0};

    for (uint32_t n = 1; n < lines.count; n++) {
        string_list cells = split_string(arena, lines.at[n], "\t");

        if (cells.count < COLUMNS)
            die("%s: a row is too short: %s", path, lines.at[n]);
        VEC_PUSH(arena, &table,
                 (struct flag_row){.name = cells.at[NAME],
                                   .example = cells.at[EXAMPLE],
                                   .kind = cells.at[KIND],
                                   .wants_ssa = strcmp(cells.at[INPUT], "ssa") == 0,
                                   .needs_old_peer = strcmp(cells.at[REFERENCE], "2023.1") == 0});
    }
    return table;
}
