/* One line of progress on stderr, when that is a terminal. */
#ifndef SLV_CLI_PROGRESS_H
#define SLV_CLI_PROGRESS_H

#include <stddef.h>

/* The line is wiped when `done` reaches `total`. */
void slv_progress(const char *doing, size_t done, size_t total);
/* Wipes a line that was left unfinished. */
void slv_progress_end(void);

#endif
