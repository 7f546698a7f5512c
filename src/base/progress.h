/* One line of progress on stderr, when that is a terminal. */
#ifndef SLV_BASE_PROGRESS_H
#define SLV_BASE_PROGRESS_H

#include <stddef.h>
#include <stdint.h>

/* The line is wiped when `done` reaches `total`. */
void slv_progress(const char *doing, size_t done, size_t total);
/* For work that reports often: a bar and the time left, drawn at most ten times a second. It stays
 * until slv_progress_end. */
void slv_progress_bar(const char *doing, uint64_t done, uint64_t total);
/* Wipes a line that was left unfinished. */
void slv_progress_end(void);

#endif
