/* table.c: words figures, and lays out columns. */
#include "batch/report/table.h"

#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <time.h>
#include <wchar.h>

#include "batch/message.h"
#include "cache/report.h"

enum { GAP = 2, LEAST_LAST_WIDTH = 20 };

static const struct phrase no_figure = {"-"};

struct phrase count_text(int64_t number)
{
    struct phrase text = {0};
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, number), end = 0;

    for (int i = 0; i < length; i++) {
        if (i > (number < 0) && (length - i) % 3 == 0)
            text.chars[end++] = ',';
        text.chars[end++] = digits[i];
    }
    return text;
}

struct phrase figure_text(int64_t figure)
{
    return figure == UNKNOWN ? no_figure : count_text(figure);
}

struct phrase bytes_text(int64_t figure)
{
    struct phrase text = no_figure;

    if (figure != UNKNOWN)
        snprintf(text.chars, sizeof text.chars, "%s", size_text((uint64_t)figure).chars);
    return text;
}

struct phrase time_text(int64_t nanoseconds)
{
    static const char *const units[] = {"us", "ms", "s"};
    struct phrase text = no_figure;
    double amount = (double)nanoseconds / 1000;
    size_t unit = 0;

    for (; amount >= 999.95 && unit + 1 < LENGTH_OF(units); unit++)
        amount /= 1000;
    if (nanoseconds != UNKNOWN)
        snprintf(text.chars, sizeof text.chars, "%.1f %s", amount, units[unit]);
    return text;
}

struct phrase percent_text(double percent)
{
    struct phrase text = no_figure;

    if (percent == 0)
        return (struct phrase){"0%"};
    if (isfinite(percent))
        snprintf(text.chars, sizeof text.chars, "%+.*f%%", fabs(percent) < 1 ? 2 : 1, percent);
    return text;
}

struct phrase date_text(int64_t seconds)
{
    struct phrase text = no_figure;
    struct tm parts;

    if (localtime_r(&(time_t){seconds}, &parts))
        strftime(text.chars, sizeof text.chars, "%Y-%m-%d %H:%M", &parts);
    return text;
}

void table_add_row(struct table *table, const char *const *cells)
{
    for (size_t column = 0; table->alignment[column]; column++) {
        struct buffer cell = {0};

        add_printable(&cell, cells[column], strlen(cells[column]));
        LIST_PUSH(&table->cells, cell.bytes);
    }
}

/* Steps over a character, and returns how many columns of a terminal it takes. */
static size_t take_character(const char **text)
{
    wchar_t character;
    size_t length = mbrtowc(&character, *text, MB_LEN_MAX, &(mbstate_t){0});
    int width = length <= MB_LEN_MAX ? wcwidth(character) : -1;

    *text += length <= MB_LEN_MAX ? length : 1;
    return width < 0 ? 1 : (size_t)width;
}

static size_t width_of(const char *text)
{
    size_t width = 0;

    while (*text)
        width += take_character(&text);
    return width;
}

/* The end of a path says more than its start. */
static void add_shortened(struct buffer *out, const char *text, size_t room)
{
    static const char dots[] = "...";
    const char *at = text;
    size_t left = width_of(text), used = 0;

    if (left > room) {
        while (used < room / 4)
            used += take_character(&at);
        buffer_append(out, text, (size_t)(at - text));
        buffer_add(out, dots);
        while (left + strlen(dots) > room)
            left -= take_character(&at);
    }
    buffer_add(out, at);
}

static void add_row(const struct table *table, char *const *cells, const size_t *widths,
                    struct buffer *out, size_t width)
{
    size_t used = 0;

    for (size_t column = 0; table->alignment[column]; column++) {
        int padding = (int)(widths[column] - width_of(cells[column]));

        used += GAP;
        if (table->alignment[column] == '>') {
            buffer_printf(out, "%*s%s", GAP + padding, "", cells[column]);
        } else if (table->alignment[column + 1]) {
            buffer_printf(out, "%*s%s%*s", GAP, "", cells[column], padding, "");
        } else {
            buffer_printf(out, "%*s", GAP, "");
            add_shortened(out, cells[column],
                          width == 0                        ? SIZE_MAX
                          : width < used + LEAST_LAST_WIDTH ? LEAST_LAST_WIDTH
                                                            : width - used);
        }
        used += widths[column];
    }
    while (out->bytes[out->size - 1] == ' ')
        out->size--;
    buffer_add(out, "\n");
}

void table_flush(struct table *table, struct buffer *out, size_t width)
{
    size_t columns = strlen(table->alignment), widths[TABLE_MAX_COLUMNS] = {0};
    /* The cells are UTF-8, whatever the user's locale. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), outer = uselocale(utf8);

    for (size_t i = 0; i < table->cells.count; i++) {
        size_t cell_width = width_of(table->cells.at[i]);

        if (cell_width > widths[i % columns])
            widths[i % columns] = cell_width;
    }
    for (size_t i = 0; i < table->cells.count; i += columns)
        add_row(table, &table->cells.at[i], widths, out, width);
    uselocale(outer);
    if (utf8)
        freelocale(utf8);
    string_list_free(&table->cells);
    *table = (struct table){.alignment = table->alignment};
}
