#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

static int shown_width;

void slv_progress_end(void)
{
    if (shown_width > 0) {
        (void)fprintf(stderr, "\r%*s\r", shown_width, "");
        shown_width = 0;
    }
}

void slv_progress(const char *doing, size_t done, size_t total)
{
    slv_progress_end();
    if (done < total && isatty(STDERR_FILENO)) {
        shown_width = fprintf(stderr, "%s: %zu of %zu", doing, done, total);
    }
}
