/* The Gateway's four calls: what to send, and what the reply says. No I/O, so any transport can
 * carry them; gateway.h is the blocking one. Each `write` appends a whole request. */
#ifndef SLV_FABRIC_GATEWAY_MESSAGES_H
#define SLV_FABRIC_GATEWAY_MESSAGES_H

#include "fabric/identity.h"
#include "fabric/proposal.h"

#define SLV_GATEWAY_EVALUATE      "/gateway.Gateway/Evaluate"
#define SLV_GATEWAY_ENDORSE       "/gateway.Gateway/Endorse"
#define SLV_GATEWAY_SUBMIT        "/gateway.Gateway/Submit"
#define SLV_GATEWAY_COMMIT_STATUS "/gateway.Gateway/CommitStatus"
#define SLV_GATEWAY_EVENTS        "/gateway.Gateway/ChaincodeEvents"

#define SLV_GATEWAY_DETAIL_TYPE "type.googleapis.com/gateway.ErrorDetail"

/* The details of a failed call: a google.rpc.Status, and after it what each peer said. The SDKs
 * show those beside the message. */
void slv_write_rpc_status(slv_writer *out, unsigned grpc_code, slv_view message);
void slv_write_error_detail(slv_writer *out, slv_view address, slv_view msp_id, slv_view message);

/* Signs the proposal. Evaluate and Endorse take the same request. */
SLV_MUST_CHECK slv_status slv_gateway_write_proposal(const slv_identity *identity,
                                                     const slv_proposed *proposed, slv_writer *out,
                                                     slv_error *err);

/* Appends what the chaincode returned. */
SLV_MUST_CHECK slv_status slv_gateway_read_evaluation(slv_view reply, slv_writer *result,
                                                      slv_error *err);

/* Borrows from Endorse's reply. */
typedef struct slv_prepared {
    slv_view payload; /* the envelope's, which the client is to sign */
    slv_view result;  /* what the chaincode returned */
} slv_prepared;

/* SLV_E_VERIFY unless the envelope holds the very header and input of `proposed`, and nothing of
 * its transient data: the client's signature would otherwise vouch for a peer's choice of bytes. */
SLV_MUST_CHECK slv_status slv_gateway_read_prepared(slv_view reply, const slv_proposed *proposed,
                                                    slv_prepared *prepared, slv_error *err);

/* Signs the prepared transaction. */
SLV_MUST_CHECK slv_status slv_gateway_write_submit(const slv_identity *identity,
                                                   const slv_proposed *proposed,
                                                   const slv_prepared *prepared, slv_writer *out,
                                                   slv_error *err);

SLV_MUST_CHECK slv_status slv_gateway_write_commit_status(const slv_identity *identity,
                                                          const char *channel, const char *tx_id,
                                                          slv_writer *out, slv_error *err);
SLV_MUST_CHECK slv_status slv_gateway_read_commit_status(slv_view reply, uint64_t *block,
                                                         uint8_t *validation_code, slv_error *err);

/* Sets `validation_code` to valid if the filtered block in `response`, which must be `block`, has a
 * valid transaction with that id. */
SLV_MUST_CHECK slv_status slv_gateway_read_applied(slv_view response, uint64_t block,
                                                   const char *tx_id, uint8_t *validation_code,
                                                   slv_error *err);

#endif
