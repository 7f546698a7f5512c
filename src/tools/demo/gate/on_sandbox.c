/* On the sandbox each service is a child process. Its one port is the peer's and the orderer's. */
#include "tools/demo/gate/services.h"

#define ORGANISATION "sandbox/crypto-config/peerOrganizations/org1.example.com"

static slv_status start_gate(slv_story *story, slv_demo_services *services, slv_error *err)
{
    slv_deployment *deployment = &story->deployment;
    const char *asset;
    SLV_TRY(slv_port_reserve(&deployment->reserved, err));
    SLV_TRY(slv_deployment_start_asset(deployment, &asset, err));
    SLV_TRY(slv_deployment_start_sandbox(deployment, asset, deployment->reserved.address, err));
    SLV_TRY(slv_consortium_found(&story->consortium, deployment, err));
    SLV_TRY(slv_consortium_agree(&story->consortium, true, err));

    const slv_demo_setting settings[] = {
        {"mode", "enforce"},
        {"listen", deployment->reserved.address},
        {"orderer", deployment->connection.peer},
        {"msp_id", deployment->connection.msp_id},
        {"msp_dir", ORGANISATION "/users/User1@org1.example.com/msp"},
        {"trust", SLV_DEMO_TRUST_FILE},
        {"state", "gate-state"},
        {0},
    };
    const char *address;
    services->gate_count = 1;
    services->orderer.peer = deployment->connection.peer;
    return slv_deployment_start_configured(deployment, "gate", settings, &address, err);
}

static slv_status start_endorser(slv_story *story, slv_demo_services *services, slv_error *err)
{
    slv_deployment *deployment = &story->deployment;
    slv_demo_peer *peer = &services->peers[services->peer_count++];
    peer->name = "peer0.org1";
    SLV_TRY(slv_identity_load(
        deployment->connection.msp_id,
        slv_deployment_path(deployment, ORGANISATION "/peers/peer0.org1.example.com/msp"),
        &peer->identity, err));
    const slv_demo_setting settings[] = {
        {"listen", SLV_ANY_PORT},
        {"peer", deployment->connection.peer},
        {"trust", SLV_DEMO_TRUST_FILE},
        {0},
    };
    return slv_deployment_start_configured(deployment, "endorser", settings, &peer->endorser, err);
}

static slv_status start_proxy(slv_story *story, slv_demo_services *services, slv_error *err)
{
    slv_deployment *deployment = &story->deployment;
    return slv_deployment_start(deployment, "proxy",
                                SLV_STRINGS("proxy", "--listen", SLV_ANY_PORT, "--profile",
                                            deployment->profile, "--trust",
                                            slv_deployment_path(deployment, SLV_DEMO_TRUST_FILE)),
                                &services->proxy, err);
}

const slv_demo_starters slv_demo_on_sandbox = {start_gate, start_endorser, start_proxy};
