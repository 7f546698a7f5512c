/* From a chaincode call to an unsigned proposal. No I/O. */
#ifndef SLV_FABRIC_REQUEST_H
#define SLV_FABRIC_REQUEST_H

#include "base/bytes.h"

#define SLV_REQUEST_NONCE_BYTES 24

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

/* Who asks, where and when: what makes each message to a peer unique. */
typedef struct slv_origin {
    const char *channel;
    slv_view creator;
    int64_t unix_ns;
    uint8_t nonce[SLV_REQUEST_NONCE_BYTES];
} slv_origin;

/* Takes the time from the clock and draws a nonce. */
SLV_MUST_CHECK slv_status slv_origin_now(const char *channel, slv_view creator, slv_origin *origin,
                                         slv_error *err);

/* Appends a gateway.ProposedTransaction without its signature, which is what a signer seals. */
SLV_MUST_CHECK slv_status slv_request_propose(const slv_request *request, const slv_origin *origin,
                                              slv_writer *proposed, slv_error *err);

#endif
