/* The chaincode transaction inside an envelope, read strictly. Every view borrows from it. */
#ifndef SLV_FABRIC_TRANSACTION_H
#define SLV_FABRIC_TRANSACTION_H

#include "fabric/envelope.h"
#include "fabric/rwset.h"

/* A protos.Transaction, and its one action. */
typedef struct slv_transaction {
    slv_view action_header; /* should repeat the envelope's signature header */
    slv_view proposal_bytes;
    slv_proposal_payload proposal; /* what the client asked for */
    slv_view response;             /* a ProposalResponsePayload: what the endorsers signed */
    slv_pb_list endorsements;
} slv_transaction;

SLV_MUST_CHECK slv_status slv_transaction_parse(const slv_envelope *envelope,
                                                slv_transaction *transaction, slv_error *err);

/* What the chaincode made of the request. */
typedef struct slv_effects {
    slv_view proposal_hash;
    slv_pb_list namespaces; /* for slv_rwsets_next */
    bool has_event;
    slv_view event_chaincode; /* whose listeners get it */
    slv_view event_name;
} slv_effects;

SLV_MUST_CHECK slv_status slv_effects_parse(const slv_transaction *transaction,
                                            slv_effects *effects, slv_error *err);

/* Gives each chaincode in which the transaction changes state, and then that of its event, which
 * may be one of them. Uses `effects` up: pass a copy. */
bool slv_effects_next_chaincode(slv_effects *effects, slv_view *chaincode);

/* The `proposal_hash` that endorsers give a proposal with this header. */
SLV_MUST_CHECK slv_status slv_transaction_hash_proposal(const slv_header *header,
                                                        const slv_transaction *transaction,
                                                        uint8_t hash[SLV_SHA256_BYTES],
                                                        slv_error *err);

/* Whether the response is to this request. As on a peer, the signature header that counts is the
 * action's, which need not be the envelope's. */
SLV_MUST_CHECK slv_status slv_transaction_is_answered(const slv_header *header,
                                                      const slv_transaction *transaction,
                                                      const slv_effects *effects, bool *answered,
                                                      slv_error *err);

#endif
