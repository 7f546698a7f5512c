/* One file of the signing log, locked, and always ending in a whole line. */
#ifndef SLV_SERVICES_SIGNER_LOG_FILE_H
#define SLV_SERVICES_SIGNER_LOG_FILE_H

#include "services/signer/log/tail.h"

/* Start from {.fd = -1}. */
typedef struct slv_log_file {
    int fd;
    size_t stray_bytes; /* of a line that failed, and could not be taken back yet */
} slv_log_file;

/* Creates it if need be. `tail` says how it was found. */
SLV_MUST_CHECK slv_status slv_log_file_open(const char *path, slv_log_file *file,
                                            slv_log_tail *tail, slv_error *err);
/* Syncs it first. */
void slv_log_file_close(slv_log_file *file);

/* All of `line` or none of it. */
SLV_MUST_CHECK slv_status slv_log_file_append(slv_log_file *file, slv_view line, slv_error *err);

/* These two may run beside an append. A sync that fails is logged. */
bool slv_log_file_sync(const slv_log_file *file);
bool slv_log_file_is_at(const slv_log_file *file, const char *path);

#endif
