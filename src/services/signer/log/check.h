/* Checks the signing log's chain, over any number of files and in constant memory. */
#ifndef SLV_SERVICES_SIGNER_LOG_CHECK_H
#define SLV_SERVICES_SIGNER_LOG_CHECK_H

#include "services/signer/log/line.h"

/* Set the first two, and leave the rest zero. */
typedef struct slv_log_check {
    const slv_log_head *earlier; /* a head that the chain must pass through, or NULL */
    bool partial;                /* the first entries may be missing */

    uint64_t first_number;
    uint64_t signatures;
    uint64_t torn_lines;
    slv_log_head head;
} slv_log_check;

/* Takes the files oldest first; "-" is standard input. SLV_E_VERIFY names the first line that was
 * altered, or is not the one that belongs there. */
SLV_MUST_CHECK slv_status slv_log_check_file(slv_log_check *check, const char *path,
                                             slv_error *err);
/* SLV_E_VERIFY when there was no line, or the lines stop short of the earlier head. */
SLV_MUST_CHECK slv_status slv_log_check_finish(const slv_log_check *check, slv_error *err);

#endif
