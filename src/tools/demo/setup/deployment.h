/* What either story runs on: a folder, a network, a signer, and further services. */
#ifndef SLV_TOOLS_DEMO_SETUP_DEPLOYMENT_H
#define SLV_TOOLS_DEMO_SETUP_DEPLOYMENT_H

#include "client/peer/gateway.h"
#include "client/signer/client.h"
#include "tools/demo/setup/child.h"

#define SLV_DEMO_CHAINCODE  "asset"
#define SLV_DEMO_PACKAGE_ID "demo:0" /* the sandbox takes any */
#define SLV_DEMO_TRUST_FILE "trust.yaml"

/* Start from {0}. It owns every string that these functions give. */
typedef struct slv_deployment {
    const char *dir;
    bool temporary; /* the folder is removed at the end */
    slv_child services[8];
    size_t service_count;
    const char *variables[3];   /* for children: the signer and its token, once it runs */
    slv_reserved_port reserved; /* for the guard or the gate, which the sandbox dials */

    const char *profile; /* of the user, straight to the peer */
    slv_connection connection;
    slv_gateway *gateway;
    const char *peer_ledger; /* the folder of the peer's own block files */
    const char *signer_address;
    slv_signer_client *signer;
    slv_arena arena;
} slv_deployment;

/* Uses `dir`, which must be new or empty, or a temporary folder for NULL. */
SLV_MUST_CHECK slv_status slv_deployment_open(slv_deployment *deployment, const char *dir,
                                              slv_error *err);
void slv_deployment_clear(slv_deployment *deployment);

/* Both are empty if memory is out. The path is that of `name` in the folder. */
char *slv_deployment_text(slv_deployment *deployment, const char *format, ...) SLV_PRINTF(2, 3);
const char *slv_deployment_path(slv_deployment *deployment, const char *name);

/* Runs `selvage ARGS...` with logs/NAME.log, and gives the address on which it listens. */
SLV_MUST_CHECK slv_status slv_deployment_start(slv_deployment *deployment, const char *name,
                                               const char *const *args, const char **address,
                                               slv_error *err);

typedef struct slv_demo_setting {
    const char *key;
    const char *value;
} slv_demo_setting;

/* The same for `selvage NAME --config NAME.yaml`, which it writes. `settings` end in {0}. */
SLV_MUST_CHECK slv_status slv_deployment_start_configured(slv_deployment *deployment,
                                                          const char *name,
                                                          const slv_demo_setting *settings,
                                                          const char **address, slv_error *err);

SLV_MUST_CHECK slv_status slv_deployment_start_asset(slv_deployment *deployment,
                                                     const char **address, slv_error *err);
/* Starts the sandbox and its registry, and connects. Nothing need listen yet at `asset`, where it
 * dials that chaincode, or at `orderer`, where it submits unless that is NULL. */
SLV_MUST_CHECK slv_status slv_deployment_start_sandbox(slv_deployment *deployment,
                                                       const char *asset, const char *orderer,
                                                       slv_error *err);
/* Connects to a network that already runs both chaincodes. */
SLV_MUST_CHECK slv_status slv_deployment_connect(slv_deployment *deployment, const char *profile,
                                                 const char *ledger, slv_error *err);
/* It can roll up, so the trust file must exist. */
SLV_MUST_CHECK slv_status slv_deployment_start_signer(slv_deployment *deployment, slv_error *err);

#endif
