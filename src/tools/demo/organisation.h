/* The demo's one organisation: its root, its trust file, and its user's key on the signer. */
#ifndef SLV_TOOLS_DEMO_ORGANISATION_H
#define SLV_TOOLS_DEMO_ORGANISATION_H

#include "enrol/authority.h"
#include "tools/demo/deployment.h"

#define SLV_DEMO_KEY_NAME "user1"

/* Start from {0}. */
typedef struct slv_organisation {
    slv_deployment *deployment;
    const char *msp_id;
    slv_key *root;
    slv_key *user_key; /* the public half */
    slv_trust trust;
    slv_authority authority;
} slv_organisation;

/* Makes root.key, and a trust.yaml that requires seals from the next block on. */
SLV_MUST_CHECK slv_status slv_organisation_found(slv_organisation *org, slv_deployment *deployment,
                                                 slv_error *err);
/* Has the signer make the user's key, and enrols it. `block` is where the record landed. */
SLV_MUST_CHECK slv_status slv_organisation_enrol(slv_organisation *org, uint64_t *block,
                                                 slv_error *err);
/* Revokes it from the next block on. The signer learns that from the ledger. */
SLV_MUST_CHECK slv_status slv_organisation_revoke(slv_organisation *org, uint64_t *block,
                                                  slv_error *err);
/* Makes a witness, which signs the blocks in `ledger` into the file `checkpoint`. */
SLV_MUST_CHECK slv_status slv_organisation_witness(slv_organisation *org, const char *ledger,
                                                   slv_error *err);
void slv_organisation_clear(slv_organisation *org);

#endif
