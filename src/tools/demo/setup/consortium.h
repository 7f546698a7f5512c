/* The demo's organisations: their roots, their trust file, and their keys on the signer. */
#ifndef SLV_TOOLS_DEMO_SETUP_CONSORTIUM_H
#define SLV_TOOLS_DEMO_SETUP_CONSORTIUM_H

#include "enrol/authority.h"
#include "tools/demo/setup/deployment.h"

#define SLV_DEMO_ORGANISATIONS_MAX 3 /* as in the reference network */

/* Start from {0}. */
typedef struct slv_consortium {
    slv_deployment *deployment;
    slv_root roots[SLV_DEMO_ORGANISATIONS_MAX]; /* the user's comes first */
    size_t root_count;
    slv_trust trust;
    slv_authority authority;
} slv_consortium;

/* Makes the root of the user's organisation, root.key. */
SLV_MUST_CHECK slv_status slv_consortium_found(slv_consortium *consortium,
                                               slv_deployment *deployment, slv_error *err);
void slv_consortium_clear(slv_consortium *consortium);

/* Makes MSP_ID-root.key, unless that organisation has a root. `msp_id` is borrowed. */
SLV_MUST_CHECK slv_status slv_consortium_admit(slv_consortium *consortium, const char *msp_id,
                                               slv_error *err);

/* Writes trust.yaml, in place of any earlier one, with one rule that holds from the next block on:
 * seals on everything in the whole channel, behind gates, or else on requests to `asset`. */
SLV_MUST_CHECK slv_status slv_consortium_agree(slv_consortium *consortium, bool whole_channel,
                                               slv_error *err);

typedef struct slv_demo_key {
    const char *name;
    const slv_identity *holder;
    const char *address; /* an endorser's; NULL for a client's key */
    const char *mode;    /* NULL for inline */
} slv_demo_key;

/* Has the signer make the key, and its holder's root enrol it. `block` is where that landed. */
SLV_MUST_CHECK slv_status slv_consortium_enrol(slv_consortium *consortium, const slv_demo_key *key,
                                               uint8_t key_id[SLV_KEY_ID_BYTES], uint64_t *block,
                                               slv_error *err);
/* Revokes a key of the user's organisation from the next block on. The signer learns that from the
 * ledger. */
SLV_MUST_CHECK slv_status slv_consortium_revoke(slv_consortium *consortium, slv_view key_id,
                                                uint64_t *block, slv_error *err);
/* Makes a witness, which signs the blocks in `ledger` into the file `checkpoint`. */
SLV_MUST_CHECK slv_status slv_consortium_witness(const slv_consortium *consortium,
                                                 const char *ledger, slv_error *err);

#endif
