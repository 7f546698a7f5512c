/* The peer's side of the stream to one chaincode service. */
#ifndef SLV_TOOLS_SANDBOX_CHAINCODE_H
#define SLV_TOOLS_SANDBOX_CHAINCODE_H

#include "fabric/proposal.h"
#include "net/grpc/client.h"
#include "tools/sandbox/simulation.h"

typedef struct slv_chaincode_link slv_chaincode_link;

/* What a chaincode made of a transaction. It lasts until `done` returns. */
typedef struct slv_execution_result {
    Fabric__Response response;
    Fabric__ChaincodeEvent *event; /* or NULL */
} slv_execution_result;

/* One transaction at a chaincode. The caller owns it and all that it points to, and keeps them
 * until `done`, which comes once, from the loop, with either an outcome or a failure. */
typedef struct slv_execution {
    const slv_signed_proposal *proposal;
    slv_view input; /* a ChaincodeInput */
    slv_simulation simulation;
    void (*done)(const slv_execution_result *outcome, const slv_error *failure, void *user);
    void *user;

    /* Private. */
    slv_chaincode_link *chaincode;
    struct event *timer;
    struct slv_execution *prev, *next;
} slv_execution;

/* Dials at the first execution, and again at the first one after a break. */
SLV_MUST_CHECK slv_status slv_chaincode_link_new(slv_loop *loop, const slv_address *address,
                                                 int64_t timeout_ms, slv_chaincode_link **chaincode,
                                                 slv_error *err);
/* Executions that are still running fail before this returns. Accepts NULL. */
void slv_chaincode_link_free(slv_chaincode_link *chaincode);

/* After a failure here, `done` does not come. */
SLV_MUST_CHECK slv_status slv_chaincode_link_execute(slv_chaincode_link *chaincode,
                                                     slv_execution *execution, slv_error *err);

#endif
