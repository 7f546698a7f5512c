/* The peer's signature on what a chaincode made of a proposal. */
#ifndef SLV_TOOLS_SANDBOX_ENDORSEMENT_H
#define SLV_TOOLS_SANDBOX_ENDORSEMENT_H

#include "fabric/identity.h"
#include "fabric/transaction.h"
#include "tools/sandbox/chaincode.h"

/* Appends the Envelope that the client is to sign. The transient data is left out of it. */
SLV_MUST_CHECK slv_status slv_endorsement_write(const slv_identity *peer,
                                                const slv_proposal *proposal,
                                                const slv_rwset_builder *builder,
                                                const slv_execution_result *outcome,
                                                slv_writer *envelope, slv_error *err);

/* The sandbox's one endorsement policy: whether this peer has signed the transaction's response. */
bool slv_endorsement_holds(const slv_identity *peer, const slv_transaction *transaction);

#endif
