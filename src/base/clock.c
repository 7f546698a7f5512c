#include "base/clock.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

#include "base/text.h"

#define US_PER_S INT64_C(1000000)

static int64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SLV_NS_PER_S + now.tv_nsec;
}

int64_t slv_clock_unix_ns(void)
{
    return read_ns(CLOCK_REALTIME);
}

int64_t slv_clock_unix_s(void)
{
    return slv_clock_unix_ns() / SLV_NS_PER_S;
}

int64_t slv_clock_steady_ns(void)
{
    return read_ns(CLOCK_MONOTONIC);
}

int64_t slv_clock_steady_ms(void)
{
    return slv_clock_steady_ns() / SLV_NS_PER_MS;
}

void slv_sleep_ms(int64_t duration_ms)
{
    struct timespec left = {duration_ms / 1000, duration_ms % 1000 * SLV_NS_PER_MS};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

void slv_wait_until(pthread_cond_t *wake, pthread_mutex_t *lock, int64_t steady_ns)
{
    if (steady_ns == INT64_MAX) {
        pthread_cond_wait(wake, lock);
    } else {
        const struct timespec until = {steady_ns / SLV_NS_PER_S, steady_ns % SLV_NS_PER_S};
        (void)pthread_cond_clockwait(wake, lock, CLOCK_MONOTONIC, &until);
    }
}

static slv_time_string format_time(int64_t unix_s)
{
    slv_time_string out;
    time_t moment = unix_s;
    struct tm parts;
    if (unix_s < 0 || unix_s > SLV_LATEST_UNIX || !gmtime_r(&moment, &parts) ||
        !strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%SZ", &parts)) {
        (void)snprintf(out.text, sizeof out.text, "@%" PRId64, unix_s);
    }
    return out;
}

/* Logs ask for the same second thousands of times, and gmtime_r takes a lock. */
slv_time_string slv_time_text(int64_t unix_s)
{
    static _Thread_local int64_t last_s;
    static _Thread_local slv_time_string last;
    if (unix_s != last_s || !*last.text) {
        last_s = unix_s;
        last = format_time(unix_s);
    }
    return last;
}

static const char *parse_time_of_day(const char *text, struct tm *parts)
{
    const char *rest = strchr("Tt ", *text) ? strptime(text + 1, "%H:%M:%S", parts) : NULL;
    if (rest && *rest == '.') {
        rest += 1 + strspn(rest + 1, "0123456789");
    }
    if (rest && *rest == 'z') {
        return rest + 1; /* RFC 3339 allows it, and strptime does not */
    }
    return rest ? strptime(rest, "%z", parts) : NULL;
}

slv_status slv_time_parse(const char *text, int64_t *unix_s, slv_error *err)
{
    struct tm parts = {0};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    if (rest && *rest) {
        rest = parse_time_of_day(rest, &parts);
    }
    long offset_s = parts.tm_gmtoff;
    int day = parts.tm_mday;
    int64_t utc_s = timegm(&parts) - offset_s; /* turns 30 February into a day in March */
    if (!rest || *rest || parts.tm_mday != day || utc_s < 0 || utc_s > SLV_LATEST_UNIX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("write 2030-01-31 or 2030-01-31T12:00:00Z"),
                        "'%s' is not a time", text);
    }
    *unix_s = utc_s;
    return SLV_OK;
}

/* Counts in steps of `step_us`, and knows no unit that is finer. */
static slv_status parse_duration(const char *text, int64_t step_us, int64_t *steps, slv_error *err)
{
    static const struct {
        const char *name;
        int64_t us;
    } units[] = {{"us", 1},
                 {"ms", 1000},
                 {"s", US_PER_S},
                 {"m", 60 * US_PER_S},
                 {"h", 3600 * US_PER_S},
                 {"d", SLV_DAY_S * US_PER_S}};

    size_t digits = strspn(text, "0123456789");
    const char *unit = text + digits + strspn(text + digits, " ");
    uint64_t count;
    if (slv_u64_parse(SLV_VIEW(text, digits), &count, NULL) == SLV_OK) {
        for (size_t i = 0; i < SLV_COUNT(units); i++) {
            if (strcasecmp(unit, units[i].name) == 0 && units[i].us >= step_us &&
                count <= (uint64_t)(SLV_LATEST_UNIX * US_PER_S / units[i].us)) {
                *steps = (int64_t)count * (units[i].us / step_us);
                return SLV_OK;
            }
        }
    }
    return slv_fail(err, SLV_E_FORMAT,
                    step_us == 1 ? SLV_HINT("write a number and a unit: 135us, 20ms")
                                 : SLV_HINT("write a number and a unit: 500ms, 30s, 5m, 2h, 90d"),
                    "'%s' is not a duration", text);
}

slv_status slv_duration_parse(const char *text, int64_t *duration_ms, slv_error *err)
{
    return parse_duration(text, 1000, duration_ms, err);
}

slv_status slv_duration_parse_us(const char *text, int64_t *duration_us, slv_error *err)
{
    return parse_duration(text, 1, duration_us, err);
}
