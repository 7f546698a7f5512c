/* Ending one key on each of a command's channels:
 *
 *   check the command -> stop the signer -> post the roll-ups -> wait for what is in flight
 *     -> fix the first block -> sign -> post -> tell the signer
 */
#ifndef SLV_ENROL_REVOCATION_H
#define SLV_ENROL_REVOCATION_H

#include "enrol/job.h"

#define SLV_DEFAULT_GRACE_MS (30 * INT64_C(1000)) /* as long as a Gateway lets endorsing take */

typedef struct slv_revocation_plan {
    bool find_first_block; /* the drafts' own is a placeholder */
    bool unchecked;
    int64_t grace_ms;     /* the longest time from a seal to its transaction's ordering */
    const char *key_name; /* on the signer, or NULL if the command does not say */
} slv_revocation_plan;

typedef struct slv_revoked {
    bool checked;
    slv_name stopped;         /* the key's name on the signer; empty unless that was told */
    slv_error signer_trouble; /* its status is SLV_OK if there was none */
} slv_revoked;

/* Each channel's list holds one revocation of the same key, signed or not. With a `request_path` it
 * writes the request in place of the last three steps. */
SLV_MUST_CHECK slv_status slv_revoke(slv_key_job *job, const slv_revocation_plan *plan,
                                     slv_revoked *revoked, slv_error *err);

#endif
