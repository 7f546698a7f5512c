/* One peer's worth of Fabric's protocols, for the demo and for tests. See docs/sandbox.md. */
#ifndef SLV_TOOLS_SANDBOX_SANDBOX_H
#define SLV_TOOLS_SANDBOX_SANDBOX_H

#include "net/address.h"
#include "net/loop.h"

typedef struct slv_sandbox_chaincode {
    slv_view name;
    slv_address address; /* of its service, which need not be running yet */
} slv_sandbox_chaincode;

/* Nothing here needs to outlive slv_sandbox_new. Every address must be a loopback one. */
typedef struct slv_sandbox_config {
    const char *dir;
    slv_address listen;
    const slv_address *orderer; /* to which the Gateway submits, such as a gate; or NULL */
    const slv_sandbox_chaincode *chaincodes;
    size_t chaincode_count;
    const char *const *channels; /* besides "mychannel" */
    size_t channel_count;
    int64_t batch_timeout_ms;   /* 0 for a block of its own for each transaction */
    int64_t execute_timeout_ms; /* 0 for 30 s, as in Fabric */
} slv_sandbox_config;

typedef struct slv_sandbox slv_sandbox;

/* Fills `dir`, or carries on from what it holds. On return it listens and its profiles are written;
 * it serves while the loop runs. SLV_E_EXISTS when the folder is in use or is not a sandbox's. */
SLV_MUST_CHECK slv_status slv_sandbox_new(slv_loop *loop, const slv_sandbox_config *config,
                                          slv_sandbox **sandbox, slv_error *err);
void slv_sandbox_free(slv_sandbox *sandbox);
SLV_DEFINE_AUTO(slv_sandbox, slv_sandbox_free)

/* With the port that it got. */
const slv_address *slv_sandbox_address(const slv_sandbox *sandbox);

#endif
