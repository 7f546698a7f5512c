#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/clock.h"
#include "base/text.h"

static const char *const level_names[] = {"debug", "info", "warning", "error"};
static const char *service;
static slv_log_level threshold = SLV_LOG_WARNING;

void slv_log_as_service(const char *name)
{
    service = name;
    threshold = SLV_LOG_INFO;
    const char *wanted = getenv("SELVAGE_LOG");
    if (!wanted || !*wanted) {
        return;
    }
    for (size_t i = 0; i < SLV_COUNT(level_names); i++) {
        if (strcasecmp(wanted, level_names[i]) == 0) {
            threshold = (slv_log_level)i;
            return;
        }
    }
    slv_log_warning("SELVAGE_LOG is '%s'; the levels are debug, info, warning and error", wanted);
}

void slv_log(slv_log_level level, const char *format, ...)
{
    if (level < threshold) {
        return;
    }
    char message[1280];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(message, sizeof message, format, args);
    va_end(args);

    SLV_AUTO(slv_writer_clear) slv_writer line = {0};
    if (service) {
        slv_write_format(&line, "%s %s: ", slv_time_text(slv_clock_unix_s()).text, service);
    } else {
        slv_write_text(&line, "selvage: ");
    }
    slv_write_format(&line, "%s: ", level_names[level]);
    slv_write_escaped(&line, slv_view_text(message));
    slv_write_u8(&line, '\n');
    (void)fputs(slv_writer_text(&line), stderr);
}
