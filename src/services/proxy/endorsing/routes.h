/* The ways to a channel's peers and their endorsers. */
#ifndef SLV_SERVICES_PROXY_ENDORSING_ROUTES_H
#define SLV_SERVICES_PROXY_ENDORSING_ROUTES_H

#include "services/proxy/endorsing/own_peer.h"

#define SLV_PROXY_ROUTES_MAX 4096

struct slv_proxy_channel;

/* Start from {0}. A link lasts as long as the routes, since calls may be using it. */
typedef struct slv_proxy_routes {
    struct slv_proxy_route *all;
    size_t count;
    slv_writer configuration; /* the channel's, whose TLS roots the routes were last held to */
    int64_t configuration_read_ms;
    uint64_t edition; /* rises when that changes */
    slv_peer_link *discovery;
    slv_proxy_own_peer own_peer; /* the profile's */
} slv_proxy_routes;

void slv_proxy_routes_clear(slv_proxy_routes *routes);

/* The address in the newest good enrolment of an endorser's key to that SerializedIdentity.
 * SLV_E_NOT_FOUND, saying why, if there is none. */
SLV_MUST_CHECK slv_status slv_proxy_find_endorser(struct slv_proxy_channel *channel,
                                                  slv_view identity, slv_address_string *address,
                                                  slv_error *err);

/* To a node of that organisation. It is dialled as the profile's peers are, with TLS or without,
 * and its certificate must be from that organisation's own TLS CA. */
SLV_MUST_CHECK slv_status slv_proxy_route_to(struct slv_proxy_channel *channel, slv_view msp_id,
                                             const char *address, const slv_peer_link **link,
                                             slv_error *err);

/* To the Discovery service of the profile's peers. */
SLV_MUST_CHECK slv_status slv_proxy_route_to_discovery(struct slv_proxy_channel *channel,
                                                       const slv_peer_link **link, slv_error *err);

#endif
