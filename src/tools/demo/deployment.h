/* What the demo runs: a folder, a network, a guard, a signer, and clients. */
#ifndef SLV_TOOLS_DEMO_DEPLOYMENT_H
#define SLV_TOOLS_DEMO_DEPLOYMENT_H

#include <sys/types.h>

#include "base/bytes.h"
#include "client/peer/gateway.h"
#include "client/signer/client.h"

/* One of this program's own services, as a child process that never outlives it. */

/* Start from {0}. */
typedef struct slv_child {
    pid_t pid;
    char address[64]; /* where it listens */
} slv_child;

/* A loopback port for a child that others must know of before it starts. Start from {0}. */
typedef struct slv_reserved_port {
    int fd;
    char address[32]; /* empty while none is held */
} slv_reserved_port;

#define SLV_DEMO_CHAINCODE  "asset"
#define SLV_DEMO_PACKAGE_ID "demo:0" /* the sandbox takes any */
#define SLV_DEMO_TRUST_FILE "trust.yaml"

/* Where the guard listens and relays to. The names are those of its configuration. */
typedef struct slv_guard_addresses {
    const char *listen;
    const char *upstream;
    const char *package_id;
} slv_guard_addresses;

/* Start from {0}. */
typedef struct slv_deployment {
    const char *dir;
    bool temporary; /* the folder is removed at the end */
    slv_child registry, chaincode, sandbox, signer, guard;
    slv_guard_addresses addresses;
    slv_reserved_port guard_port;
    const char *profile;
    slv_connection connection;
    const char *peer_ledger; /* the folder of the peer's own block files */
    slv_gateway *gateway;
    slv_signer_client *client;
    slv_arena arena;
} slv_deployment;

/* Uses `dir`, which must be new or empty, or a temporary folder for NULL. */
SLV_MUST_CHECK slv_status slv_deployment_open(slv_deployment *deployment, const char *dir,
                                              slv_error *err);
/* Starts the sandbox and its two chaincodes. `asset` answers only once the guard is there. */
SLV_MUST_CHECK slv_status slv_deployment_start_sandbox(slv_deployment *deployment, slv_error *err);
/* Connects to a network that already runs both. */
SLV_MUST_CHECK slv_status slv_deployment_connect(slv_deployment *deployment, const char *profile,
                                                 const char *ledger, slv_error *err);
/* It can roll up, so the trust file must exist. */
SLV_MUST_CHECK slv_status slv_deployment_start_signer(slv_deployment *deployment, slv_error *err);
/* In enforce mode, at `deployment->addresses`. The trust file must exist. */
SLV_MUST_CHECK slv_status slv_deployment_start_guard(slv_deployment *deployment, slv_error *err);
void slv_deployment_clear(slv_deployment *deployment);

/* The path of `name` in the folder. It lasts as long as the deployment, and is empty if memory is
 * out. */
const char *slv_deployment_path(slv_deployment *deployment, const char *name);

#endif
