/* Raising, passing on and cleaning up after failures. */
#ifndef SLV_BASE_ERROR_H
#define SLV_BASE_ERROR_H

#include <selvage/status.h>

#define SLV_PRINTF(format_at, args_at) __attribute__((format(printf, format_at, args_at)))
#define SLV_COUNT(array)               (sizeof(array) / sizeof((array)[0]))
/* For settings in which zero picks the default. */
#define SLV_OR(value, fallback) ((value) ? (value) : (fallback))

/* Runs `release(&variable)` when the variable leaves its scope. Clang 14 does not count that as a
 * use of the variable. */
#define SLV_AUTO(release) __attribute__((cleanup(release), unused))

/* Defines `<release>p`, so that SLV_AUTO can release a pointer: SLV_AUTO(slv_key_freep). */
#define SLV_DEFINE_AUTO(type, release)                                                             \
    static inline void release##p(type **owner) /* NOLINT(bugprone-macro-parentheses) */           \
    {                                                                                              \
        if (*owner) {                                                                              \
            release(*owner);                                                                       \
        }                                                                                          \
    }

/* Moves a pointer out of an SLV_AUTO variable. */
#define SLV_TAKE(pointer)                                                                          \
    __extension__({                                                                                \
        __typeof__(pointer) taken_ = (pointer);                                                    \
        (pointer) = NULL;                                                                          \
        taken_;                                                                                    \
    })

#define SLV_TRY(call)                                                                              \
    do {                                                                                           \
        slv_status tried_ = (call);                                                                \
        if (tried_ != SLV_OK) {                                                                    \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

/* As SLV_TRY, and puts "<context>: " in front of the message. */
#define SLV_TRY_IN(call, err, ...)                                                                 \
    do {                                                                                           \
        slv_status tried_ = (call);                                                                \
        if (tried_ != SLV_OK) {                                                                    \
            slv_error_prefix(err, __VA_ARGS__);                                                    \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

#define SLV_HINT(text) (text)
#define SLV_NO_HINT    ""

/* Describes a failure and yields `status`. A macro, so that analysers see that it is not SLV_OK. */
#define slv_fail(err, status, hint, ...)                                                           \
    (slv_error_set(err, status, hint, __VA_ARGS__), (slv_status)(status))
#define slv_fail_memory(err) slv_fail(err, SLV_E_MEMORY, SLV_NO_HINT, "out of memory")

/* As slv_fail for a system call that has just failed: adds errno's text and picks the status. */
#define slv_fail_errno(err, ...) slv_never_ok(slv_error_set_errno(err, __VA_ARGS__))

static inline slv_status slv_never_ok(slv_status status)
{
    return status == SLV_OK ? SLV_E_INTERNAL : status;
}

void slv_error_set(slv_error *err, slv_status status, const char *hint, const char *format, ...)
    SLV_PRINTF(4, 5);
slv_status slv_error_set_errno(slv_error *err, const char *format, ...) SLV_PRINTF(2, 3);
void slv_error_prefix(slv_error *err, const char *format, ...) SLV_PRINTF(2, 3);
/* Replaces the hint, for an outer layer that knows the remedy better. */
void slv_error_hint(slv_error *err, const char *format, ...) SLV_PRINTF(2, 3);

#endif
