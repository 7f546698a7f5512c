#include "services/proxy/channel.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "client/trust_file.h"
#include "fabric/channel_config.h"

enum {
    ORDERERS_KEPT_MS = 1000 /* before the store is asked for the configuration again */
};

typedef struct slv_proxy_orderers {
    slv_writer names;    /* the addresses and TLS roots that `link` was made from */
    slv_peer_link *link; /* NULL if the configuration names no orderer */
    struct slv_proxy_orderers *next;
} orderers;

static void orderers_free(orderers *set)
{
    slv_writer_clear(&set->names);
    slv_peer_link_free(set->link);
    free(set);
}
SLV_DEFINE_AUTO(orderers, orderers_free)

slv_status slv_proxy_channel_load(slv_proxy_channel *channel,
                                  const slv_proxy_channel_config *config, slv_loop *loop,
                                  slv_error *err)
{
    const slv_connection *profile = &channel->profile;
    const slv_key_view_config view = {.trust = &channel->first_trust, .connection = profile};
    channel->loop = loop;
    SLV_TRY(slv_trust_file_read(config->trust, &channel->first_trust, err));
    channel->trust = channel->first_trust;
    SLV_TRY(slv_connection_read_profile(config->profile, &channel->profile, err));
    SLV_TRY(slv_identity_load(profile->msp_id, profile->msp_dir, &channel->identity, err));
    SLV_TRY(slv_peer_link_new(loop, profile, SLV_EMPTY, &channel->peer, err));
    SLV_TRY(slv_key_view_new(&view, &channel->keys, err));
    if (channel->trust.version == 1) {
        slv_log_warning(
            "%s is a trust file of version 1, with which Selvage 1.0.0 audits too, and that "
            "release cannot see the proxy's seals; `selvage trust upgrade` moves it to version 2",
            config->trust);
    }
    return SLV_OK;
}

slv_status slv_proxy_channel_start(slv_proxy_channel *channel, slv_key_store *store, slv_error *err)
{
    channel->store = store;
    return slv_key_view_start(channel->keys, store, err);
}

void slv_proxy_channel_clear(slv_proxy_channel *channel)
{
    while (channel->orderers) {
        orderers *set = channel->orderers;
        channel->orderers = set->next;
        orderers_free(set);
    }
    slv_proxy_routes_clear(&channel->routes);
    slv_key_view_free(channel->keys);
    slv_peer_link_free(channel->peer);
    slv_identity_free(channel->identity);
    slv_connection_clear(&channel->profile);
    slv_trust_clear(&channel->first_trust);
}

bool slv_proxy_channel_has_endorsers(const slv_proxy_channel *channel)
{
    const slv_trust *trust = &channel->trust;
    for (size_t i = 0; i < trust->rule_count; i++) {
        if (trust->rules[i].level == SLV_SEAL_EVERYTHING &&
            trust->rules[i].blocks.last >= slv_key_view_read_status(channel->keys).height) {
            return true;
        }
    }
    return false;
}

/* They are dialled as the profile's peers are: with TLS or without, and with its certificate. */
static slv_status link_to(const slv_proxy_channel *channel, const slv_orderer_list *list,
                          slv_peer_link **link, slv_error *err)
{
    slv_fallback_peer all[SLV_GRPC_TARGETS_MAX];
    size_t count = 0;
    for (size_t i = 0; i < list->count && count < SLV_COUNT(all); i++) {
        slv_address address;
        if (slv_address_parse(list->endpoints[i].address, &address, NULL) == SLV_OK &&
            !address.is_unix) {
            all[count++] = (slv_fallback_peer){.address = list->endpoints[i].address};
        }
    }
    if (!count) {
        return SLV_OK;
    }
    slv_connection connection = channel->profile;
    connection.peer = all->address;
    connection.tls_server_name = NULL;
    connection.fallbacks = all + 1;
    connection.fallback_count = count - 1;
    return slv_peer_link_new(channel->loop, &connection,
                             connection.tls_ca ? list->tls_roots : SLV_EMPTY, link, err);
}

static slv_status read_orderers(slv_proxy_channel *channel, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer envelope = {0};
    SLV_AUTO(slv_orderer_list_clear) slv_orderer_list list = {0};
    SLV_TRY(slv_key_store_configuration(channel->store, &channel->trust, &envelope, err));
    if (!envelope.len) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT,
                        "the proxy has not read the configuration of %s, which names its orderers",
                        channel->trust.channel);
    }
    SLV_TRY(slv_orderer_list_read(slv_writer_view(&envelope), &list, err));
    SLV_AUTO(orderers_freep) orderers *set = calloc(1, sizeof *set);
    if (!set) {
        return slv_fail_memory(err);
    }
    slv_write_delimited(&set->names, list.tls_roots);
    for (size_t i = 0; i < list.count; i++) {
        slv_write_delimited(&set->names, slv_view_text(list.endpoints[i].address));
    }
    SLV_TRY(slv_writer_check(&set->names, err));
    if (!channel->orderers ||
        !slv_view_equal(slv_writer_view(&channel->orderers->names), slv_writer_view(&set->names))) {
        SLV_TRY(link_to(channel, &list, &set->link, err));
        set->next = channel->orderers;
        channel->orderers = SLV_TAKE(set);
    }
    return SLV_OK;
}

/* A configuration with no orderer's address is the sandbox's, whose peer orders too. */
slv_status slv_proxy_channel_orderers(slv_proxy_channel *channel, const slv_peer_link **link,
                                      slv_error *err)
{
    int64_t now_ms = slv_clock_steady_ms();
    if (!channel->orderers || now_ms - channel->orderers_read_ms >= ORDERERS_KEPT_MS) {
        SLV_TRY(read_orderers(channel, err));
        channel->orderers_read_ms = now_ms;
    }
    *link = SLV_OR(channel->orderers->link, channel->peer);
    return SLV_OK;
}
