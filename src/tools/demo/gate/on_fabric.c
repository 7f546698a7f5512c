/* On the reference network its launcher starts the services, and they stay until it is taken down.
 * docs/network.md has the commands and the folder's layout. */
#include <libgen.h>
#include <unistd.h>

#include "services/gate/config.h"
#include "tools/demo/gate/services.h"

static const char *network_path(slv_story *story, const slv_demo_services *services,
                                const char *name)
{
    return slv_deployment_text(&story->deployment, "%s/%s", services->network->dir, name);
}

/* Runs `LAUNCHER COMMAND --dir DIR [MODE] TRUST`. */
static slv_status launch(slv_story *story, const slv_demo_services *services, const char *name,
                         const char *mode, slv_writer *output, slv_error *err)
{
    slv_deployment *deployment = &story->deployment;
    const char *trust = slv_deployment_path(deployment, SLV_DEMO_TRUST_FILE);
    const slv_child_command command = {
        SLV_STRINGS(name, "--dir", services->network->dir, mode ? mode : trust,
                    mode ? trust : NULL),
        deployment->variables,
        slv_deployment_text(deployment, "%s/logs/launcher-%s.log", deployment->dir, name),
    };
    return slv_child_run(services->network->launcher, &command, output, err);
}

/* Each organisation has a profile for its user. */
static slv_status read_msp_id(slv_story *story, const char *profile, const char **msp_id,
                              slv_error *err)
{
    SLV_AUTO(slv_connection_clear) slv_connection user = {0};
    SLV_TRY(slv_connection_read_profile(profile, &user, err));
    *msp_id = slv_deployment_text(&story->deployment, "%s", user.msp_id);
    return SLV_OK;
}

static const char *profile_of(slv_story *story, const slv_demo_services *services, unsigned org)
{
    return slv_deployment_text(&story->deployment, "%s/org%u-user1.yaml", services->network->dir,
                               org);
}

static slv_status found_consortium(slv_story *story, const slv_demo_services *services,
                                   slv_error *err)
{
    SLV_TRY(slv_deployment_connect(&story->deployment, profile_of(story, services, 1),
                                   network_path(story, services, "ledger"), err));
    SLV_TRY(slv_consortium_found(&story->consortium, &story->deployment, err));
    for (unsigned org = 2; access(profile_of(story, services, org), F_OK) == 0; org++) {
        const char *msp_id;
        SLV_TRY(read_msp_id(story, profile_of(story, services, org), &msp_id, err));
        SLV_TRY(slv_consortium_admit(&story->consortium, msp_id, err));
    }
    return slv_consortium_agree(&story->consortium, true, err);
}

static const char *gate_file(slv_story *story, const slv_demo_services *services, size_t index)
{
    return slv_deployment_text(&story->deployment, "%s/nodes/gate%zu/gate.yaml",
                               services->network->dir, index);
}

/* Putting a gate in takes an update of the configuration, so the rule begins after the last. */
static slv_status start_gates(slv_story *story, slv_demo_services *services, slv_error *err)
{
    slv_deployment *deployment = &story->deployment;
    SLV_AUTO(slv_writer_clear) slv_writer output = {0};
    SLV_TRY(found_consortium(story, services, err));
    story->config->say("   The orderers restart behind gates, one at a time");
    SLV_TRY(launch(story, services, "gate", "observe", &output, err));
    SLV_TRY(slv_consortium_agree(&story->consortium, true, err));
    SLV_TRY(launch(story, services, "gate", "enforce", &output, err));
    while (access(gate_file(story, services, services->gate_count), F_OK) == 0) {
        services->gate_count++;
    }

    SLV_AUTO(slv_gate_config_clear) slv_gate_config gate = {0};
    SLV_TRY(slv_gate_config_read(gate_file(story, services, 0), &gate, err));
    services->orderer.peer =
        slv_deployment_text(deployment, "%s", slv_address_text(&gate.sidecar.node).text);
    if (gate.sidecar.node_tls.ca) {
        services->orderer.tls_ca = slv_deployment_text(deployment, "%s", gate.sidecar.node_tls.ca);
    }
    return SLV_OK;
}

/* The line is `peerN.orgM ADDRESS MSP_FOLDER/signcerts/FILE`. */
static slv_status add_peer(slv_story *story, slv_demo_services *services, char *line,
                           slv_error *err)
{
    const char *name = strsep(&line, " ");
    const char *address = strsep(&line, " ");
    const char *org = strchr(name, '.');
    if (!line || !org || services->peer_count == SLV_COUNT(services->peers)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("use the launcher of this release"),
                        "%s lists its endorsers in another way", services->network->launcher);
    }
    const char *profile = slv_deployment_text(&story->deployment, "%s/%s-user1.yaml",
                                              services->network->dir, org + 1);
    const char *msp_id;
    SLV_TRY(read_msp_id(story, profile, &msp_id, err));
    slv_demo_peer *peer = &services->peers[services->peer_count++];
    *peer = (slv_demo_peer){.name = name, .endorser = address};
    return slv_identity_load(msp_id, dirname(dirname(line)), &peer->identity, err);
}

static slv_status start_endorsers(slv_story *story, slv_demo_services *services, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer output = {0};
    SLV_TRY(launch(story, services, "endorsers", NULL, &output, err));
    char *rest = slv_deployment_text(&story->deployment, "%s", slv_writer_text(&output));
    while (rest && *rest) {
        SLV_TRY(add_peer(story, services, strsep(&rest, "\n"), err));
    }
    return SLV_OK;
}

static slv_status start_proxy(slv_story *story, slv_demo_services *services, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer output = {0};
    SLV_AUTO(slv_connection_clear) slv_connection client = {0};
    SLV_TRY(launch(story, services, "proxy", NULL, &output, err));
    SLV_TRY(slv_connection_read_profile(network_path(story, services, "org1-user1-proxy.yaml"),
                                        &client, err));
    services->proxy = slv_deployment_text(&story->deployment, "%s", client.peer);
    return SLV_OK;
}

const slv_demo_starters slv_demo_on_fabric = {start_gates, start_endorsers, start_proxy};
