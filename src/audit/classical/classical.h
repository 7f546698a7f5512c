/* Fabric's own signatures: those of creators, endorsers and orderers. */
#ifndef SLV_AUDIT_CLASSICAL_CLASSICAL_H
#define SLV_AUDIT_CLASSICAL_CLASSICAL_H

#include "audit/observer.h"
#include "base/thread_pool.h"

/* docs/audit.md explains each. */
#define SLV_FINDING_BAD_CREATOR_SIGNATURE     "bad_creator_signature"
#define SLV_FINDING_BAD_ENDORSER_SIGNATURE    "bad_endorser_signature"
#define SLV_FINDING_BAD_ORDERER_SIGNATURE     "bad_orderer_signature"
#define SLV_FINDING_UNTRUSTED_CREATOR         "untrusted_creator"
#define SLV_FINDING_UNTRUSTED_ENDORSER        "untrusted_endorser"
#define SLV_FINDING_UNTRUSTED_ORDERER         "untrusted_orderer"
#define SLV_FINDING_REVOKED_CREATOR           "revoked_creator"
#define SLV_FINDING_REVOKED_ENDORSER          "revoked_endorser"
#define SLV_FINDING_REVOKED_ORDERER           "revoked_orderer"
#define SLV_FINDING_MISSING_ENDORSEMENT       "missing_endorsement"
#define SLV_FINDING_UNRELATED_ENDORSEMENT     "unrelated_endorsement"
#define SLV_FINDING_MISSING_ORDERER_SIGNATURE "missing_orderer_signature"
#define SLV_FINDING_MALFORMED_CONFIGURATION   "malformed_configuration"

#define SLV_NOTICE_UNKNOWN_CONFIGURATION  "unknown_configuration"
#define SLV_NOTICE_UNVALIDATED_SIGNATURES "unvalidated_signatures"
#define SLV_NOTICE_UNSIGNED_GENESIS       "unsigned_genesis"
#define SLV_NOTICE_IDEMIX_SIGNATURES      "idemix_signatures"

#define SLV_PARTIAL_WITHOUT_CONFIGURATION                                                          \
    "without the channel's configuration, it cannot check Fabric's signatures"

/* Of a block or of a transaction. Each signature hashes all of the message again, so without a
 * limit the time would grow with the square of a block's size. */
#define SLV_SIGNATURES_MAX      1024
#define SLV_TOO_MANY_SIGNATURES "it has more than 1024 such signatures, so none is checked"

typedef struct slv_classical slv_classical;

/* With `checks_all` it checks every signature, on `pool`, which may be NULL and outlasts it.
 * Without, only what audit/classical/orderer_check.h describes: no audit of a ledger does with
 * less. */
SLV_MUST_CHECK slv_status slv_classical_new(bool checks_all, slv_thread_pool *pool,
                                            slv_classical **classical, slv_error *err);
void slv_classical_free(slv_classical *classical);
SLV_DEFINE_AUTO(slv_classical, slv_classical_free)

bool slv_classical_checks_all(const slv_classical *classical);
slv_audit_observer slv_classical_observer(slv_classical *classical);
/* For an audit that goes on: checks what its observer would leave until the end. */
SLV_MUST_CHECK slv_status slv_classical_check_tip(slv_classical *classical,
                                                  slv_audit_result *result, slv_error *err);

/* For an audit that resumes: takes the last configuration block that it had seen, unchecked. */
SLV_MUST_CHECK slv_status slv_classical_start_from(slv_classical *classical,
                                                   const slv_block *configuration, slv_error *err);

#endif
