/* What a call may do in the registry. Records carry their own signatures, so posting them takes no
 * seal, and the first key can be enrolled. But a forger must not change anything else there. */
#ifndef SLV_EVIDENCE_RULES_REGISTRY_WRITES_H
#define SLV_EVIDENCE_RULES_REGISTRY_WRITES_H

#include "fabric/transaction.h"

/* Whether it is a `put` that touches no other chaincode. */
bool slv_call_is_posting(const slv_header *header, const slv_transaction *transaction,
                         const slv_effects *effects, const char *registry);

/* SLV_E_VERIFY unless all that it does there is what the registry does: to store new records that
 * the call posts, each with its entry in the index, and `head`. */
SLV_MUST_CHECK slv_status slv_call_check_registry_writes(const slv_header *header,
                                                         const slv_transaction *transaction,
                                                         const slv_effects *effects,
                                                         const char *registry, slv_error *err);

#endif
