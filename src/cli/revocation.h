/* Ending one key on each of a command's channels:
 *
 *   check the command -> stop the signer -> post the roll-ups -> wait for what is in flight
 *     -> fix the first block -> sign -> post -> tell the signer
 */
#ifndef SLV_CLI_REVOCATION_H
#define SLV_CLI_REVOCATION_H

#include "cli/desk.h"

#define SLV_DEFAULT_GRACE_MS (30 * INT64_C(1000)) /* as long as a Gateway lets endorsing take */

extern const slv_option slv_orderer_options[];

typedef struct slv_revocation_plan {
    bool find_first_block; /* the drafts' own is a placeholder */
    bool unchecked;
    int64_t grace_ms;     /* the longest time from a seal to its transaction's ordering */
    const char *key_name; /* on the signer, or NULL if the command does not say */
} slv_revocation_plan;

/* Each channel's docket holds one revocation of the same key, signed or not. With --prepare it
 * writes the request in place of the last three steps. */
SLV_MUST_CHECK slv_status slv_revoke_and_report(const slv_args *args, slv_desk *desk,
                                                const slv_revocation_plan *plan, slv_error *err);

#endif
