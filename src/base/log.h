/* One line on stderr for each event. Control characters in a line are escaped. */
#ifndef SLV_BASE_LOG_H
#define SLV_BASE_LOG_H

#include <stdbool.h>

#include "base/error.h"

typedef enum slv_log_level {
    SLV_LOG_DEBUG,
    SLV_LOG_INFO,
    SLV_LOG_WARNING,
    SLV_LOG_ERROR,
} slv_log_level;

/* A command's lines read "selvage: warning: ...", and start at warnings. After this call they
 * carry the time and `name`, and start at the level in SELVAGE_LOG (by default, info). Call it
 * before any thread starts. */
void slv_log_as_service(const char *name);

void slv_log(slv_log_level level, const char *format, ...) SLV_PRINTF(2, 3);

#define slv_log_info(...)    slv_log(SLV_LOG_INFO, __VA_ARGS__)
#define slv_log_warning(...) slv_log(SLV_LOG_WARNING, __VA_ARGS__)
#define slv_log_error(...)   slv_log(SLV_LOG_ERROR, __VA_ARGS__)

#endif
