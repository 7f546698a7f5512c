/* Where a signing log left off, read from the end of its file however long that is. */
#ifndef SLV_SERVICES_SIGNER_LOG_TAIL_H
#define SLV_SERVICES_SIGNER_LOG_TAIL_H

#include <sys/types.h>

#include "services/signer/log/line.h"

typedef struct slv_log_tail {
    slv_log_head head; /* the origin, in a file without a whole line */
    off_t kept_bytes;
    off_t torn_bytes;   /* what a crash left after those */
    bool lacks_newline; /* the last line is whole but for that */
} slv_log_tail;

/* SLV_E_FORMAT for a file that is not a signing log, so that nothing of it is taken for torn. */
SLV_MUST_CHECK slv_status slv_log_tail_read(int fd, slv_log_tail *tail, slv_error *err);

/* The head that the file has at entry `number`: the origin if it has no such entry. It reads
 * backwards from the end, a line at a time. */
SLV_MUST_CHECK slv_status slv_log_tail_find(int fd, const slv_log_tail *tail, uint64_t number,
                                            slv_log_head *head, slv_error *err);

#endif
