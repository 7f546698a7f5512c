/* What the demo's story is played on: a folder, a network, a guard, a signer, and clients. */
#ifndef SLV_DEMO_STAGE_H
#define SLV_DEMO_STAGE_H

#include "client/peer/gateway.h"
#include "client/signer/client.h"
#include "demo/child.h"

#define SLV_DEMO_CHAINCODE  "asset"
#define SLV_DEMO_PACKAGE_ID "demo:0" /* the sandbox takes any */
#define SLV_DEMO_TRUST_FILE "trust.yaml"

/* Where the guard stands. The names are those of its configuration. */
typedef struct slv_guard_post {
    const char *listen;
    const char *upstream;
    const char *package_id;
} slv_guard_post;

/* Start from {0}. */
typedef struct slv_stage {
    const char *dir;
    bool temporary; /* the folder is removed at the end */
    slv_child registry, chaincode, sandbox, signer, guard;
    slv_guard_post post;
    slv_reserved_port guard_port;
    const char *profile;
    slv_connection connection;
    const char *peer_ledger; /* the folder of the peer's own block files */
    slv_gateway *gateway;
    slv_signer_client *client;
    slv_arena arena;
} slv_stage;

/* Uses `dir`, which must be new or empty, or a temporary folder for NULL. */
SLV_MUST_CHECK slv_status slv_stage_open(slv_stage *stage, const char *dir, slv_error *err);
/* Starts the sandbox and its two chaincodes. `asset` answers only once the guard is there. */
SLV_MUST_CHECK slv_status slv_stage_start_sandbox(slv_stage *stage, slv_error *err);
/* Connects to a network that already runs both. */
SLV_MUST_CHECK slv_status slv_stage_connect(slv_stage *stage, const char *profile,
                                            const char *ledger, slv_error *err);
/* It can roll up, so the trust file must exist. */
SLV_MUST_CHECK slv_status slv_stage_start_signer(slv_stage *stage, slv_error *err);
/* In enforce mode, at `stage->post`. The trust file must exist. */
SLV_MUST_CHECK slv_status slv_stage_start_guard(slv_stage *stage, slv_error *err);
void slv_stage_clear(slv_stage *stage);

/* The path of `name` in the folder. It lasts as long as the stage, and is empty if memory is out.
 */
const char *slv_stage_path(slv_stage *stage, const char *name);

#endif
