/* An organisation's root or issuer at work: it drafts key records, and puts them on the ledger once
 * they are signed. Where its key lives is the caller's business.
 *
 * The registry takes any record, and readers ignore the bad ones in silence. So records are tried
 * out first, as a reader would see them, and one that would have no effect is refused here. */
#ifndef SLV_AUTHORITY_AUTHORITY_H
#define SLV_AUTHORITY_AUTHORITY_H

#include "authority/docket.h"
#include "evidence/trust.h"
#include "fabric/gateway.h"

typedef struct slv_authority {
    slv_gateway *gateway; /* any member of the channel can carry a record */
    const slv_trust *trust;
    const char *msp_id;
    slv_view signer_id;
} slv_authority;

/* These add to the docket, and fill in the origin. `key_name` may be NULL. */
SLV_MUST_CHECK slv_status slv_authority_draft_enrolment(const slv_authority *authority,
                                                        slv_enrolment enrolment,
                                                        const char *key_name, slv_docket *docket,
                                                        slv_error *err);
SLV_MUST_CHECK slv_status slv_authority_draft_revocation(const slv_authority *authority,
                                                         slv_revocation revocation,
                                                         slv_docket *docket, slv_error *err);

/* Puts the next hundred records that have not landed, and returns once they are in a valid
 * transaction: readers of the state see only those. */
SLV_MUST_CHECK slv_status slv_authority_post_batch(const slv_authority *authority,
                                                   slv_docket *docket, slv_error *err);

/* Returns once all that was sent for ordering before the call has reached the peer. */
SLV_MUST_CHECK slv_status slv_authority_catch_up(const slv_authority *authority, slv_error *err);

/* checks.c */

/* What needs neither signatures nor the registry: the peer, the trust file and the docket are of
 * one channel, and no record is about a root. */
SLV_MUST_CHECK slv_status slv_authority_check_drafts(const slv_authority *authority,
                                                     const slv_docket *docket, slv_error *err);

/* The same, and that each signed record which has not landed would have its effect. */
SLV_MUST_CHECK slv_status slv_authority_check_records(const slv_authority *authority,
                                                      slv_docket *docket, slv_error *err);

/* Where a key already has a good enrolment to the same identity, the item takes that record and
 * counts as landed. This is what lets interrupted work go on without duplicates. */
SLV_MUST_CHECK slv_status slv_authority_adopt_standing(const slv_authority *authority,
                                                       slv_docket *docket, slv_error *err);

/* SLV_E_VERIFY unless the ledger binds the key of this enrolment to the same role and identity. The
 * key may have expired or been revoked since. */
SLV_MUST_CHECK slv_status slv_authority_check_vouched(const slv_authority *authority,
                                                      slv_view record, slv_error *err);

/* Logs a warning if a certificate with these DER Names seems not to be of one of its users. */
void slv_authority_warn_if_misplaced(const slv_authority *authority, slv_view subject,
                                     slv_view issuer);

#endif
