/* What must hold of a valid call whatever its seal, and what the trust file's rules ask of it. */
#ifndef SLV_EVIDENCE_RULES_CALL_H
#define SLV_EVIDENCE_RULES_CALL_H

#include "evidence/trust.h"
#include "fabric/transaction.h"

/* Each gives SLV_E_VERIFY, and says why. */
SLV_MUST_CHECK slv_status slv_call_check_channel(const slv_header *header, slv_view channel,
                                                 slv_error *err);
SLV_MUST_CHECK slv_status slv_call_check_action_header(const slv_header *header,
                                                       const slv_transaction *transaction,
                                                       slv_error *err);
SLV_MUST_CHECK slv_status slv_call_check_namespaces(const slv_effects *effects, slv_error *err);

slv_demand slv_call_demand(const slv_trust *trust, const slv_header *header,
                           const slv_transaction *transaction, const slv_effects *effects,
                           uint64_t block);

#endif
