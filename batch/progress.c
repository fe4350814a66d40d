/* progress.c: draws the bar from whichever thread finishes a task when it is time. */
#include "batch/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "util/clock.h"

#define ERASE_LINE "\r\033[K"
#define DRAW_INTERVAL (100 * MILLISECOND)

enum { BAR_WIDTH = 24, LINE_SIZE = 128 };

static void show(const char *line)
{
    struct winsize window = {0};

    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    /* The cursor goes back to the start, so that a warning takes the bar's place. */
    fprintf(stderr, ERASE_LINE "%.*s\r", window.ws_col > 0 ? window.ws_col - 1 : LINE_SIZE, line);
}

static void draw(const struct progress *progress, int64_t now)
{
    static const char full[BAR_WIDTH + 1] = "########################";
    double share = (double)progress->done_weight / ((double)progress->total_weight + 1);
    double seconds = (double)(now - progress->started + 1) / SECOND;
    long left = share > 0 ? (long)(seconds / share - seconds + 0.5) : 0;
    size_t done = progress->done;
    char line[LINE_SIZE];
    int length = snprintf(line, sizeof line, "[%-*.*s] %zu/%zu  %.0f/s", BAR_WIDTH,
                          (int)(share * (BAR_WIDTH + 1)), full, done, progress->total,
                          (double)done / seconds);

    if (done > 0)
        snprintf(line + length, sizeof line - (size_t)length, "  %ld:%02ld left", left / 60,
                 left % 60);
    show(line);
}

void progress_start_line(struct progress *progress, bool wanted)
{
    const char *terminal = getenv("TERM");

    *progress = (struct progress){.shown = wanted && isatty(STDERR_FILENO) &&
                                           !(terminal && strcmp(terminal, "dumb") == 0),
                                  .started = clock_nanoseconds(CLOCK_MONOTONIC)};
}

void progress_start(struct progress *progress, bool wanted, size_t total, uint64_t total_weight)
{
    progress_start_line(progress, wanted && total > 0);
    progress->total = total;
    progress->total_weight = total_weight;
    if (progress->shown)
        draw(progress, progress->started);
}

static bool is_due(struct progress *progress, int64_t now)
{
    int64_t due = progress->next_draw;

    return now >= due &&
           atomic_compare_exchange_strong(&progress->next_draw, &due, now + DRAW_INTERVAL);
}

void progress_advance(struct progress *progress, uint64_t weight)
{
    int64_t now;

    if (!progress->shown)
        return;
    progress->done++;
    progress->done_weight += weight;
    now = clock_nanoseconds(CLOCK_MONOTONIC);
    if (is_due(progress, now))
        draw(progress, now);
}

void progress_line(struct progress *progress, const char *format, ...)
{
    char line[LINE_SIZE];
    va_list args;

    if (!progress->shown || !is_due(progress, clock_nanoseconds(CLOCK_MONOTONIC)))
        return;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    show(line);
}

void progress_end(struct progress *progress)
{
    if (progress->shown)
        fputs(ERASE_LINE, stderr);
}
