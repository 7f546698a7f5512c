#include "base/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

#define BAR_FULL  "##############################"
#define BAR_EMPTY "------------------------------"

enum {
    REDRAW_MS = 100,
    ESTIMATE_AFTER_MS = 2000,
    USUAL_COLUMNS = 80,
};

static int shown_width;
static int64_t bar_started_ms;
static int64_t bar_due_ms;

void slv_progress_end(void)
{
    if (shown_width > 0) {
        (void)fprintf(stderr, "\r%*s\r", shown_width, "");
        shown_width = 0;
    }
    bar_started_ms = bar_due_ms = 0;
}

void slv_progress(const char *doing, size_t done, size_t total)
{
    slv_progress_end();
    if (done < total && isatty(STDERR_FILENO)) {
        shown_width = fprintf(stderr, "%s: %zu of %zu", doing, done, total);
    }
}

/* A line that reached the last column would wrap, and could not be wiped. */
static int usable_columns(void)
{
    struct winsize size;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (known ? size.ws_col : USUAL_COLUMNS) - 1;
}

static void draw_bar(const char *doing, double share, int64_t elapsed_ms)
{
    char left[32] = "";
    if (elapsed_ms >= ESTIMATE_AFTER_MS && share > 0.001 && share < 1) {
        int seconds = 1 + (int)((double)elapsed_ms / 1000 * (1 - share) / share);
        (void)snprintf(left, sizeof left, " %d:%02d left", seconds / 60, seconds % 60);
    }
    int filled = (int)(share * (double)strlen(BAR_FULL));
    char line[USUAL_COLUMNS];
    int width = snprintf(line, sizeof line, "%s %3d%% [%.*s%s]%s", doing, (int)(share * 100),
                         filled, BAR_FULL, &BAR_EMPTY[filled], left);
    int columns = usable_columns();
    width = width > shown_width ? width : shown_width;
    shown_width = width < columns ? width : columns;
    (void)fprintf(stderr, "\r%-*.*s", shown_width, shown_width, line);
}

void slv_progress_bar(const char *doing, uint64_t done, uint64_t total)
{
    int64_t now_ms = slv_clock_steady_ms();
    if (now_ms < bar_due_ms) {
        return;
    }
    bar_due_ms = now_ms + REDRAW_MS;
    bar_started_ms = bar_started_ms ? bar_started_ms : now_ms;
    if (isatty(STDERR_FILENO)) {
        draw_bar(doing, done < total ? (double)done / (double)total : 1, now_ms - bar_started_ms);
    }
}
