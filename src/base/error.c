#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *slv_status_name(slv_status status)
{
    static const char *const names[] = {
        [SLV_OK] = "ok",
        [SLV_E_VERIFY] = "verification_failed",
        [SLV_E_USAGE] = "usage",
        [SLV_E_FORMAT] = "malformed",
        [SLV_E_UNSUPPORTED] = "unsupported",
        [SLV_E_LIMIT] = "limit",
        [SLV_E_NOT_FOUND] = "not_found",
        [SLV_E_EXISTS] = "exists",
        [SLV_E_UNAUTHENTICATED] = "unauthenticated",
        [SLV_E_DENIED] = "denied",
        [SLV_E_REJECTED] = "rejected",
        [SLV_E_UNAVAILABLE] = "unavailable",
        [SLV_E_TIMEOUT] = "timeout",
        [SLV_E_IO] = "io",
        [SLV_E_MEMORY] = "memory",
        [SLV_E_INTERNAL] = "internal",
    };
    return (size_t)status < SLV_COUNT(names) ? names[status] : "unknown";
}

/* Appends as much of `text` as fits. */
static void append(char *to, size_t size, const char *text)
{
    size_t used = strlen(to);
    size_t len = strnlen(text, size - used - 1);
    memcpy(to + used, text, len);
    to[used + len] = '\0';
}

/* Formats into a copy first: the arguments may point into the error that is being replaced. */
SLV_PRINTF(3, 0)
static void describe(slv_error *err, const char *cause, const char *format, va_list args)
{
    char message[sizeof err->message];
    (void)vsnprintf(message, sizeof message, format, args);
    if (cause) {
        /* When both do not fit, each may claim half: a long path must not hide the cause. */
        size_t room = sizeof message - sizeof "...: " - strnlen(cause, sizeof message / 2);
        if (strlen(message) > room) {
            memcpy(message + room, "...", sizeof "...");
        }
        append(message, sizeof message, ": ");
        append(message, sizeof message, cause);
    }
    memcpy(err->message, message, sizeof message);
}

void slv_error_set(slv_error *err, slv_status status, const char *hint, const char *format, ...)
{
    if (!err) {
        return;
    }
    va_list args;
    va_start(args, format);
    describe(err, NULL, format, args);
    va_end(args);
    err->status = status;
    slv_error_hint(err, "%s", hint ? hint : "");
}

static slv_status status_of_errno(int code, const char **hint)
{
    switch (code) {
    case ENOENT:
    case ENOTDIR:
        *hint = "check the path";
        return SLV_E_NOT_FOUND;
    case EEXIST:
        *hint = "choose another name, or move the existing file away";
        return SLV_E_EXISTS;
    case EACCES:
    case EPERM:
        *hint = "check the owner and the permissions";
        return SLV_E_IO;
    case EISDIR:
        *hint = "name a file, not a folder";
        return SLV_E_IO;
    case ENOSPC:
    case EDQUOT:
        *hint = "free some disk space";
        return SLV_E_IO;
    case EADDRINUSE:
        *hint = "choose another port, or stop the program that has this one";
        return SLV_E_IO;
    case ENOMEM:
        return SLV_E_MEMORY;
    default:
        return SLV_E_IO;
    }
}

slv_status slv_error_set_errno(slv_error *err, const char *format, ...)
{
    int code = errno;
    const char *hint = "";
    slv_status status = status_of_errno(code, &hint);
    if (err) {
        char buffer[128];
        va_list args;
        va_start(args, format);
        describe(err, strerror_r(code, buffer, sizeof buffer), format, args);
        va_end(args);
        err->status = status;
        slv_error_hint(err, "%s", hint);
    }
    return status;
}

void slv_error_prefix(slv_error *err, const char *format, ...)
{
    if (!err) {
        return;
    }
    va_list args;
    va_start(args, format);
    describe(err, err->message, format, args);
    va_end(args);
}

void slv_error_hint(slv_error *err, const char *format, ...)
{
    if (!err) {
        return;
    }
    char hint[sizeof err->hint];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(hint, sizeof hint, format, args);
    va_end(args);
    memcpy(err->hint, hint, sizeof hint);
}
