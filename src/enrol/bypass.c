#include "enrol/bypass.h"

#include <stdlib.h>

#include "base/log.h"

slv_status slv_authority_allow_bypass(slv_authority *authority,
                                      const slv_orderer_settings *settings, slv_error *err)
{
    authority->bypass = calloc(1, sizeof *authority->bypass);
    if (!authority->bypass) {
        return slv_fail_memory(err);
    }
    authority->bypass->settings = settings;
    return SLV_OK;
}

bool slv_authority_bypasses_peer(const slv_authority *authority)
{
    return authority->bypass && authority->bypass->peer_failure.status != SLV_OK;
}

/* SLV_E_VERIFY is a peer of another network, and then it is the command that is wrong. */
bool slv_bypass_take(const slv_authority *authority, const slv_error *why)
{
    if (authority->bypass && why->status != SLV_E_VERIFY) {
        authority->bypass->peer_failure = *why;
    }
    return slv_authority_bypasses_peer(authority);
}

static slv_status find_orderers(const slv_authority *authority, slv_error *err)
{
    slv_bypass *bypass = authority->bypass;
    if (bypass->orderers) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer configuration = {0};
    slv_error why;
    if (slv_cached_view_configuration(authority->keys, &configuration, &why) != SLV_OK) {
        slv_log_warning("cannot look for orderers in the cache: %s", why.message);
        slv_writer_clear(&configuration);
    }
    const slv_ordering_config config = {authority->trust, slv_gateway_identity(authority->gateway),
                                        authority->connection, bypass->settings};
    return slv_ordering_service_new(&config, slv_writer_view(&configuration), &bypass->orderers,
                                    err);
}

static slv_status with_peer_failure(const slv_authority *authority, slv_status status,
                                    slv_error *err)
{
    if (status == SLV_OK || !err) {
        return status;
    }
    const slv_error *peer = &authority->bypass->peer_failure;
    const slv_error orderers = *err;
    return slv_fail(err, peer->status, orderers.hint, "%s; and %s", peer->message,
                    orderers.message);
}

slv_status slv_bypass_height(const slv_authority *authority, uint64_t *height, slv_error *err)
{
    slv_status status = find_orderers(authority, err);
    if (status == SLV_OK) {
        status = slv_ordering_service_height(authority->bypass->orderers, height, err);
    }
    return with_peer_failure(authority, status, err);
}

slv_status slv_bypass_order(const slv_authority *authority, const slv_request *request,
                            slv_outcome *outcome, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer envelope = {0};
    SLV_TRY(slv_gateway_write_unendorsed(authority->gateway, request, &envelope, outcome, err));
    slv_status status = find_orderers(authority, err);
    if (status == SLV_OK) {
        status = slv_ordering_service_order(authority->bypass->orderers, slv_writer_view(&envelope),
                                            &outcome->block, err);
    }
    return with_peer_failure(authority, status, err);
}
