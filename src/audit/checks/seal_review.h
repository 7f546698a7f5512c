/* Seals that passed in their turn, held against the records that came after them. */
#ifndef SLV_AUDIT_CHECKS_SEAL_REVIEW_H
#define SLV_AUDIT_CHECKS_SEAL_REVIEW_H

#include "audit/checks/seals.h"

/* Keeps the accepted seals of the index's last entry for the review. */
SLV_MUST_CHECK slv_status slv_seals_keep(slv_seals *seals, const slv_judged *judged,
                                         slv_error *err);

/* Rejects the seals of revoked keys, and settles those in roll-up mode. More blocks and another
 * review may follow; what one review has rejected stays so. */
void slv_seals_review(slv_seals *seals, slv_tx_index *index);

/* After a review: notes what the trust file's reader may not expect. */
void slv_seals_remark(const slv_seals *seals);

#endif
