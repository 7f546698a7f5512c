/* A client of a peer's Gateway and Deliver services, for one thread at a time. The calls here
 * block, and those of gateway_call.h do not. Among several peers it fails over as a gRPC channel
 * does, where every call but Submit is repeatable.
 *
 * SLV_E_REJECTED means that the chaincode or Fabric turned the request down, and the message holds
 * what each peer said. SLV_E_UNAVAILABLE means that a peer or an orderer cannot be reached. */
#ifndef SLV_CLIENT_PEER_GATEWAY_H
#define SLV_CLIENT_PEER_GATEWAY_H

#include "client/peer/connection.h"
#include "fabric/deliver.h"
#include "fabric/genesis.h"
#include "fabric/identity.h"
#include "fabric/proposal.h"
#include "fabric/request.h"
#include "net/grpc/client.h"

typedef struct slv_gateway slv_gateway;

/* Reads the identity and the TLS files, and copies what it needs of `connection`. The peer is
 * dialled by the first call that needs it. */
SLV_MUST_CHECK slv_status slv_gateway_open(const slv_connection *connection, slv_gateway **gateway,
                                           slv_error *err);
/* The same on the caller's loop, which outlives it. A call that blocks runs that loop, and so is
 * not for use inside an event. */
SLV_MUST_CHECK slv_status slv_gateway_open_on(slv_loop *loop, const slv_connection *connection,
                                              slv_gateway **gateway, slv_error *err);
void slv_gateway_free(slv_gateway *gateway);
SLV_DEFINE_AUTO(slv_gateway, slv_gateway_free)

/* Fails the call under way, or else the next. Any thread may call it. */
void slv_gateway_interrupt(slv_gateway *gateway);

const slv_identity *slv_gateway_identity(const slv_gateway *gateway);
const char *slv_gateway_channel(const slv_gateway *gateway);
int64_t slv_gateway_timeout_ms(const slv_gateway *gateway);
/* For other calls to the same peer. Freeing the gateway ends those. */
slv_grpc_channel *slv_gateway_grpc(const slv_gateway *gateway);

/* How far a transaction has come. */
typedef enum slv_outcome_stage {
    SLV_OUTCOME_NOT_SENT = 0, /* no orderer has it: it is safe to try again */
    SLV_OUTCOME_UNKNOWN,      /* it was sent for ordering, and may yet commit */
    SLV_OUTCOME_IN_BLOCK,     /* valid or not, as `validation_code` says */
} slv_outcome_stage;

/* Start from {0}. It is filled in as far as the transaction came, also after a failure. */
typedef struct slv_outcome {
    slv_outcome_stage stage;
    char tx_id[SLV_TX_ID_CHARS + 1];
    slv_writer result; /* what the chaincode returned */
    uint64_t block;
    uint8_t validation_code;
} slv_outcome;

void slv_outcome_clear(slv_outcome *outcome);

/* Runs the chaincode on one peer, changes nothing, and appends what it returned. */
SLV_MUST_CHECK slv_status slv_gateway_query(slv_gateway *gateway, const slv_request *request,
                                            slv_writer *result, slv_error *err);
/* An unsealed transaction: slv_gateway_propose, then slv_gateway_transact. */
SLV_MUST_CHECK slv_status slv_gateway_invoke(slv_gateway *gateway, const slv_request *request,
                                             slv_outcome *outcome, slv_error *err);

/* Appends an unsigned gateway.ProposedTransaction with a new transaction id. */
SLV_MUST_CHECK slv_status slv_gateway_propose(const slv_gateway *gateway,
                                              const slv_request *request, slv_writer *proposed,
                                              slv_error *err);
/* Signs the proposal, sealed or not, has it endorsed and ordered, and waits for its block. Only a
 * valid commit is SLV_OK. */
SLV_MUST_CHECK slv_status slv_gateway_transact(slv_gateway *gateway, slv_view proposed,
                                               slv_outcome *outcome, slv_error *err);

/* The three steps of slv_gateway_transact, for a caller with several transactions under way.
 * `submission` is the signed transaction, ready for ordering. */
SLV_MUST_CHECK slv_status slv_gateway_endorse(slv_gateway *gateway, slv_view proposed,
                                              slv_writer *submission, slv_outcome *outcome,
                                              slv_error *err);
SLV_MUST_CHECK slv_status slv_gateway_submit(slv_gateway *gateway, slv_view submission,
                                             slv_outcome *outcome, slv_error *err);
/* Needs only `outcome->tx_id`, and also answers for a transaction that committed long ago. Of
 * several with that id in one block, it answers for the valid one. It may end a subscription. */
SLV_MUST_CHECK slv_status slv_gateway_await_commit(slv_gateway *gateway, slv_outcome *outcome,
                                                   slv_error *err);
/* Returns once the peer has a block with that id, valid or not. `wait_ms` is above 0. */
SLV_MUST_CHECK slv_status slv_gateway_await_ordered(slv_gateway *gateway, const char *tx_id,
                                                    int64_t wait_ms, slv_error *err);

/* Whether a `put` failed because a gate knows all its records from the ledger. */
bool slv_gateway_refused_as_old(const slv_error *failure);

/* Has the request ordered without asking any endorser, and returns once it is in a block. It
 * changes no state there, but readers of blocks see its arguments. */
SLV_MUST_CHECK slv_status slv_gateway_order_unendorsed(slv_gateway *gateway,
                                                       const slv_request *request,
                                                       slv_outcome *outcome, slv_error *err);
/* Only appends such a transaction's signed envelope, and gives `outcome` its id. */
SLV_MUST_CHECK slv_status slv_gateway_write_unendorsed(const slv_gateway *gateway,
                                                       const slv_request *request,
                                                       slv_writer *envelope, slv_outcome *outcome,
                                                       slv_error *err);

/* The number of blocks that the peer has on the channel. */
SLV_MUST_CHECK slv_status slv_gateway_height(slv_gateway *gateway, uint64_t *height,
                                             slv_error *err);
/* Appends a Block message. SLV_E_NOT_FOUND when the peer does not have it. */
SLV_MUST_CHECK slv_status slv_gateway_fetch_block(slv_gateway *gateway, uint64_t number,
                                                  slv_writer *block, slv_error *err);

/* Which channel the peer really serves. SLV_E_NOT_FOUND if it joined from a snapshot. */
SLV_MUST_CHECK slv_status slv_gateway_fetch_genesis(slv_gateway *gateway, slv_genesis *genesis,
                                                    slv_error *err);

/* Appends a signed request for any of the Deliver services. */
SLV_MUST_CHECK slv_status slv_gateway_write_seek(const slv_gateway *gateway, slv_seek seek,
                                                 slv_writer *request, slv_error *err);
/* Asks for a run of blocks, as slv_seek names it. Another request for blocks, or for the height,
 * ends it. */
SLV_MUST_CHECK slv_status slv_gateway_subscribe(slv_gateway *gateway, uint64_t first, uint64_t last,
                                                slv_error *err);
/* Both give its next block, which borrows from `bytes`. Only the first fails when none comes,
 * and only the first goes on with another peer when this one is lost. */
SLV_MUST_CHECK slv_status slv_gateway_await_block(slv_gateway *gateway, slv_writer *bytes,
                                                  slv_block *block, slv_error *err);
SLV_MUST_CHECK slv_status slv_gateway_poll_block(slv_gateway *gateway, int64_t wait_ms,
                                                 slv_writer *bytes, slv_block *block,
                                                 bool *timed_out, slv_error *err);

#endif
