/* Checks the signing log's chain, over any number of files and in constant memory. */
#ifndef SLV_SERVICES_SIGNER_LOG_CHECK_H
#define SLV_SERVICES_SIGNER_LOG_CHECK_H

#include "services/signer/log/line.h"

/* The keystore's head, which is a second old, and the lines that a crash may have left after it. */
#define SLV_LOG_RECOVERED_MAX_LINES ((size_t)1 << 20)

/* A head that the chain must pass through. */
typedef struct slv_log_landmark {
    const slv_log_head *head; /* or NULL */
    bool met;
} slv_log_landmark;

/* Set the heads of the first two and `partial`, and leave the rest zero. */
typedef struct slv_log_check {
    slv_log_landmark earlier; /* from an earlier check */
    slv_log_landmark kept;    /* from the keystore; it does not count if the files start after it */
    bool partial;             /* the first entries may be missing */

    uint64_t first_number;
    uint64_t highest_number;
    uint64_t signatures;
    uint64_t torn_lines;
    uint64_t unvouched_lines; /* that a `recover` line passed over */
    slv_log_head head;
    struct slv_log_recent *recent;
} slv_log_check;

void slv_log_check_clear(slv_log_check *check);

/* Takes the files oldest first; "-" is standard input. SLV_E_VERIFY names the first line that was
 * altered, or is not the one that belongs there. */
SLV_MUST_CHECK slv_status slv_log_check_file(slv_log_check *check, const char *path,
                                             slv_error *err);
/* SLV_E_VERIFY when there was no line, or the chain did not pass through a landmark. */
SLV_MUST_CHECK slv_status slv_log_check_finish(const slv_log_check *check, slv_error *err);

#endif
