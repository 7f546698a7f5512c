/* Where a starting signer takes up the chain, from what its log and its keystore say. */
#ifndef SLV_SERVICES_SIGNER_LOG_RESUME_H
#define SLV_SERVICES_SIGNER_LOG_RESUME_H

#include "services/signer/log/tail.h"
#include "services/signer/store/log_heads.h"

typedef struct slv_log_resumption {
    slv_log_head head;
    bool recovers; /* a file that is no longer here may have lines after `head` */
} slv_log_resumption;

/* `fd` is the file at `path`, and `tail` its end. Where that was cut or rewritten, this logs an
 * error and gives the kept head, so that the break stays in the file for every check to find. */
SLV_MUST_CHECK slv_status slv_log_resume(const char *path, int fd, const slv_log_tail *tail,
                                         const slv_kept_head *kept, slv_log_resumption *from,
                                         slv_error *err);

#endif
