/* What someone can make who has the ECDSA keys of a client and of the peers: a whole transaction,
 * with results that no chaincode gave. */
#ifndef SLV_TOOLS_DEMO_GATE_FORGERY_H
#define SLV_TOOLS_DEMO_GATE_FORGERY_H

#include "fabric/identity.h"
#include "fabric/proposal.h"

typedef struct slv_forgery {
    const slv_proposal *proposal;
    slv_view key; /* these two are its one write */
    slv_view value;
    const slv_identity *client;
    const slv_identity *const *endorsers;
    size_t endorser_count;
} slv_forgery;

/* Appends the signed Envelope. */
SLV_MUST_CHECK slv_status slv_forgery_write(const slv_forgery *forgery, slv_writer *envelope,
                                            slv_error *err);

#endif
