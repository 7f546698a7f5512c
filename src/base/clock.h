/* Clocks, and times as people write them. */
#ifndef SLV_BASE_CLOCK_H
#define SLV_BASE_CLOCK_H

#include "base/bytes.h"
#include <pthread.h>

#define SLV_NS_PER_MS   INT64_C(1000000)
#define SLV_NS_PER_S    INT64_C(1000000000)
#define SLV_DAY_S       INT64_C(86400)
#define SLV_LATEST_UNIX INT64_C(253402300799) /* 9999-12-31T23:59:59Z */

int64_t slv_clock_unix_s(void);
int64_t slv_clock_unix_ns(void);
/* Counts from an arbitrary moment and never goes back: for deadlines. */
int64_t slv_clock_steady_ms(void);
int64_t slv_clock_steady_ns(void);
void slv_sleep_ms(int64_t duration_ms);
/* Waits for `wake`, at most until that moment of the steady clock. INT64_MAX never comes. */
void slv_wait_until(pthread_cond_t *wake, pthread_mutex_t *lock, int64_t steady_ns);

typedef struct slv_time_string {
    char text[32];
} slv_time_string;

/* RFC 3339 in UTC, such as 2026-01-31T12:00:00Z. */
slv_time_string slv_time_text(int64_t unix_s);

/* RFC 3339 with its zone, or a date alone, which means its first second in UTC. */
SLV_MUST_CHECK slv_status slv_time_parse(const char *text, int64_t *unix_s, slv_error *err);

/* A whole number and its unit: ms, s, m, h or d. */
SLV_MUST_CHECK slv_status slv_duration_parse(const char *text, int64_t *duration_ms,
                                             slv_error *err);
/* The same, and us too. */
SLV_MUST_CHECK slv_status slv_duration_parse_us(const char *text, int64_t *duration_us,
                                                slv_error *err);

#endif
