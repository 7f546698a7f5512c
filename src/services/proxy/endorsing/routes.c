#include "services/proxy/endorsing/routes.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "fabric/channel_config.h"
#include "services/proxy/channel.h"

enum {
    CONFIGURATION_KEPT_MS = 1000
};

typedef struct slv_proxy_route {
    slv_writer msp_id;
    slv_address_string address;
    slv_writer tls_roots;
    uint64_t edition; /* of the last configuration that had those */
    slv_peer_link *link;
    struct slv_proxy_route *next;
} route;

static void route_free(route *way)
{
    slv_writer_clear(&way->msp_id);
    slv_writer_clear(&way->tls_roots);
    slv_peer_link_free(way->link);
    free(way);
}
SLV_DEFINE_AUTO(route, route_free)

void slv_proxy_routes_clear(slv_proxy_routes *routes)
{
    while (routes->all) {
        route *way = routes->all;
        routes->all = way->next;
        route_free(way);
    }
    slv_writer_clear(&routes->configuration);
    slv_peer_link_free(routes->discovery);
    slv_writer_clear(&routes->own_peer.identity);
    *routes = (slv_proxy_routes){0};
}

slv_status slv_proxy_find_endorser(slv_proxy_channel *channel, slv_view identity,
                                   slv_address_string *address, slv_error *err)
{
    slv_creator peer;
    SLV_TRY(slv_creator_parse(identity, &peer, err));
    SLV_AUTO(slv_key_lookup_end) slv_key_lookup keys = {0};
    SLV_TRY(slv_key_view_lookup(channel->keys, SLV_EMPTY, &keys, err));
    const int64_t now_s = slv_clock_unix_s();
    const slv_credential *newest = NULL;
    slv_error lapse = {.message = "no endorser's key is enrolled to this peer"};
    for (const slv_credential *at = NULL; (at = slv_keyring_next(keys.keyring, at));) {
        if (at->enrolment.role == SLV_ROLE_ENDORSER && (!newest || at->block >= newest->block) &&
            slv_view_equal(at->enrolment.origin.msp_id, peer.msp_id) &&
            slv_enrolment_binds(&at->enrolment, &peer, NULL) == SLV_OK &&
            slv_keyring_recheck(at, keys.status.height, now_s, &lapse) == SLV_FAULT_NONE) {
            newest = at;
        }
    }
    if (!newest) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT, "%s", lapse.message);
    }
    const slv_view enrolled = newest->enrolment.address;
    (void)snprintf(address->text, sizeof address->text, "%.*s", (int)enrolled.len, enrolled.data);
    return SLV_OK;
}

static slv_status read_configuration(slv_proxy_channel *channel, slv_error *err)
{
    slv_proxy_routes *routes = &channel->routes;
    const int64_t now_ms = slv_clock_steady_ms();
    if (routes->configuration.len &&
        now_ms - routes->configuration_read_ms < CONFIGURATION_KEPT_MS) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer latest = {0};
    SLV_TRY(slv_key_store_configuration(channel->store, &channel->trust, &latest, err));
    if (!latest.len) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT,
                        "the proxy has not read the configuration of %s, which has the TLS roots",
                        channel->trust.channel);
    }
    routes->configuration_read_ms = now_ms;
    if (!slv_view_equal(slv_writer_view(&latest), slv_writer_view(&routes->configuration))) {
        slv_writer_clear(&routes->configuration);
        routes->configuration = latest;
        latest = (slv_writer){0};
        routes->edition++;
    }
    return SLV_OK;
}

/* The latest. */
static route *find_route(const slv_proxy_routes *routes, slv_view msp_id, const char *address)
{
    route *way = routes->all;
    while (way && (strcmp(way->address.text, address) != 0 ||
                   !slv_view_equal(slv_writer_view(&way->msp_id), msp_id))) {
        way = way->next;
    }
    return way;
}

static slv_status add_route(slv_proxy_channel *channel, slv_view msp_id, const char *address,
                            slv_view tls_roots, slv_error *err)
{
    slv_proxy_routes *routes = &channel->routes;
    slv_address parsed;
    SLV_TRY(slv_address_parse(address, &parsed, err));
    /* Another organisation has no say about this machine's files. */
    if (parsed.is_unix && !slv_view_is(msp_id, channel->profile.msp_id)) {
        return slv_fail(err, SLV_E_DENIED, SLV_NO_HINT, "its address is a Unix socket");
    }
    if (routes->count == SLV_PROXY_ROUTES_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("restart the proxy"),
                        "the proxy has dialled %d addresses for this channel, which is the limit",
                        SLV_PROXY_ROUTES_MAX);
    }
    SLV_AUTO(route_freep) route *way = calloc(1, sizeof *way);
    if (!way) {
        return slv_fail_memory(err);
    }
    (void)snprintf(way->address.text, sizeof way->address.text, "%s", address);
    slv_write(&way->msp_id, msp_id);
    slv_write(&way->tls_roots, tls_roots);
    SLV_TRY(slv_writer_check(&way->msp_id, err));
    SLV_TRY(slv_writer_check(&way->tls_roots, err));
    slv_connection connection = channel->profile;
    connection.peer = way->address.text;
    connection.tls_server_name = NULL;
    connection.fallback_count = 0;
    SLV_TRY(slv_peer_link_new(channel->loop, &connection, tls_roots, &way->link, err));
    way->next = routes->all;
    routes->all = SLV_TAKE(way);
    routes->count++;
    return SLV_OK;
}

slv_status slv_proxy_route_to(slv_proxy_channel *channel, slv_view msp_id, const char *address,
                              const slv_peer_link **link, slv_error *err)
{
    slv_proxy_routes *routes = &channel->routes;
    const bool uses_tls = channel->profile.tls_ca != NULL;
    SLV_TRY(uses_tls ? read_configuration(channel, err) : SLV_OK);
    route *way = find_route(routes, msp_id, address);
    if (!way || way->edition != routes->edition) {
        SLV_AUTO(slv_writer_clear) slv_writer roots = {0};
        if (uses_tls) {
            SLV_TRY(slv_config_member_tls_roots(slv_writer_view(&routes->configuration), msp_id,
                                                &roots, err));
        }
        if (!way || !slv_view_equal(slv_writer_view(&roots), slv_writer_view(&way->tls_roots))) {
            SLV_TRY(add_route(channel, msp_id, address, slv_writer_view(&roots), err));
            way = routes->all;
        }
        way->edition = routes->edition;
    }
    *link = way->link;
    return SLV_OK;
}

slv_status slv_proxy_route_to_discovery(slv_proxy_channel *channel, const slv_peer_link **link,
                                        slv_error *err)
{
    if (!channel->routes.discovery) {
        SLV_AUTO(slv_peer_link_freep) slv_peer_link *made = NULL;
        SLV_TRY(slv_peer_link_new(channel->loop, &channel->profile, SLV_EMPTY, &made, err));
        SLV_TRY(slv_peer_link_show_certificate(made, err));
        channel->routes.discovery = SLV_TAKE(made);
    }
    *link = channel->routes.discovery;
    return SLV_OK;
}
