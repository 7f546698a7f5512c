/* From a chaincode call to an unsigned proposal, or a transaction that nobody endorses. No I/O. */
#ifndef SLV_FABRIC_REQUEST_H
#define SLV_FABRIC_REQUEST_H

#include "fabric/origin.h"
#include "fabric/proposal.h"

/* Arguments and transient values together. A peer sends the chaincode its arguments twice in one
 * message, and a message may have 100 MiB. */
#define SLV_REQUEST_MAX_BYTES     ((size_t)48 << 20)
#define SLV_REQUEST_TRANSIENT_MAX 1024

typedef struct slv_request_transient {
    slv_view key;
    slv_view value;
} slv_request_transient;

/* One call of a chaincode. Everything is borrowed. */
typedef struct slv_request {
    const char *chaincode;
    const char *function;
    const slv_view *args;
    size_t arg_count;
    const slv_request_transient *transient; /* reaches the chaincode but not the ledger */
    size_t transient_count;
    const char *const *endorsers; /* MSP IDs; with none, the Gateway chooses */
    size_t endorser_count;
} slv_request;

/* SLV_E_LIMIT beyond SLV_REQUEST_MAX_BYTES. */
SLV_MUST_CHECK slv_status slv_request_check_size(size_t bytes, slv_error *err);

/* Appends a gateway.ProposedTransaction without its signature, which is what a signer seals. */
SLV_MUST_CHECK slv_status slv_request_propose(const slv_request *request, const slv_origin *origin,
                                              slv_writer *proposed, slv_error *err);

/* Appends the ProposalResponsePayload that ties a ChaincodeAction to the proposal. */
SLV_MUST_CHECK slv_status slv_request_write_response(const slv_proposal *proposal,
                                                     const slv_writer *action, slv_writer *response,
                                                     slv_error *err);

/* Appends an envelope's Payload: the proposal without its transient data, and `endorsed`, a
 * ChaincodeEndorsedAction. */
SLV_MUST_CHECK slv_status slv_request_write_payload(const slv_proposal *proposal,
                                                    const slv_writer *endorsed, slv_writer *payload,
                                                    slv_error *err);

/* Appends an envelope's Payload for a proposal that nobody has endorsed: a whole transaction, with
 * the proposal's hash, no writes and an empty list of endorsements. */
SLV_MUST_CHECK slv_status slv_request_write_unendorsed(const slv_proposal *proposal,
                                                       slv_writer *payload, slv_error *err);

#endif
