/* A channel that the proxy seals for: its trust file, its keys and its orderers. */
#ifndef SLV_SERVICES_PROXY_CHANNEL_H
#define SLV_SERVICES_PROXY_CHANNEL_H

#include "client/key_view.h"
#include "client/peer/link.h"
#include "fabric/identity.h"
#include "services/proxy/config.h"
#include "services/proxy/endorsing/routes.h"

/* Start from {0}. It must not move. */
typedef struct slv_proxy_channel {
    slv_trust first_trust;
    slv_trust trust; /* in force; it owns nothing */
    slv_connection profile;
    slv_identity *identity; /* the profile's */
    slv_loop *loop;
    slv_peer_link *peer; /* to the profile's peers */
    slv_key_store *store;
    slv_key_view *keys;
    bool is_catching_up; /* its view has been seen busy with a long ledger, and not fresh since */

    struct slv_proxy_orderers *orderers; /* the latest first; calls may still use the others */
    int64_t orderers_read_ms;
    slv_proxy_routes routes;
} slv_proxy_channel;

/* Reads its files, and dials nothing. */
SLV_MUST_CHECK slv_status slv_proxy_channel_load(slv_proxy_channel *channel,
                                                 const slv_proxy_channel_config *config,
                                                 slv_loop *loop, slv_error *err);
/* `store` outlives the channel. */
SLV_MUST_CHECK slv_status slv_proxy_channel_start(slv_proxy_channel *channel, slv_key_store *store,
                                                  slv_error *err);
void slv_proxy_channel_clear(slv_proxy_channel *channel);

/* Whether a rule on everything is in force, or is to come. */
bool slv_proxy_channel_has_endorsers(const slv_proxy_channel *channel);

/* The way to the orderers in the latest configuration that the view has read. It lasts as long as
 * the channel. */
SLV_MUST_CHECK slv_status slv_proxy_channel_orderers(slv_proxy_channel *channel,
                                                     const slv_peer_link **link, slv_error *err);

#endif
