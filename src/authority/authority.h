/* An organisation's root or issuer at work: it signs key records and puts them on the ledger.
 *
 * The registry takes any record, and readers ignore the bad ones in silence. So a record is tried
 * out first, as a reader would see it, and one that would have no effect is refused here. */
#ifndef SLV_AUTHORITY_AUTHORITY_H
#define SLV_AUTHORITY_AUTHORITY_H

#include "evidence/enrolment.h"
#include "evidence/trust.h"
#include "fabric/gateway.h"

typedef struct slv_authority {
    slv_gateway *gateway; /* any member of the channel can carry a record */
    const slv_trust *trust;
    const char *msp_id;
    const slv_key *key;
} slv_authority;

typedef struct slv_enrol_order {
    const slv_key *key;
    slv_role role;
    slv_view certificate; /* PEM; of a client only */
    int64_t expires_s;
} slv_enrol_order;

/* A record on the ledger, and its effect beside those that were there. Start from {0}. */
typedef struct slv_posted {
    slv_writer record;
    slv_outcome outcome;
    int64_t expires_s;   /* of an enrolment: its issuer may end it sooner than was ordered */
    uint64_t from_block; /* of a revocation: an earlier one may reach further back */
} slv_posted;

void slv_posted_clear(slv_posted *posted);

/* Returns once the enrolment is in a valid transaction. */
SLV_MUST_CHECK slv_status slv_authority_enrol(const slv_authority *authority,
                                              const slv_enrol_order *order, slv_posted *posted,
                                              slv_error *err);

typedef struct slv_revoke_order {
    slv_view key_id;
    uint64_t from_block;
    const char *reason; /* or NULL */
    bool unchecked;     /* post it without reading the registry first */
} slv_revoke_order;

/* Returns once the revocation is in a valid transaction: readers of the state see only those. */
SLV_MUST_CHECK slv_status slv_authority_revoke(const slv_authority *authority,
                                               const slv_revoke_order *order, slv_posted *posted,
                                               slv_error *err);

#endif
