/* What the proxy's files share. All of it belongs to the loop's thread.
 *
 *   proxy.c     loads, serves and stops
 *   call.c      what every call goes through: the token, the way to its node, its end
 *   methods/    what each method does to its messages
 *   endorsing/  from a proposal to its sealed endorsements
 *   sealing/    from a signed envelope to a sealed one */
#ifndef SLV_SERVICES_PROXY_PARTS_H
#define SLV_SERVICES_PROXY_PARTS_H

#include "service/service.h"
#include "service/signers.h"
#include "service/worker.h"
#include "services/proxy/channel.h"
#include "services/proxy/counters.h"
#include "services/proxy/endorsing/endorsing.h"
#include "services/proxy/endorsing/kept_seals.h"
#include "services/proxy/sealing/creators.h"

typedef struct slv_proxy_listener {
    struct slv_proxy *proxy;
    const slv_proxy_listener_config *config;
    slv_writer token;
    slv_peer_link *peer; /* these two are NULL unless it names its own */
    slv_peer_link *orderer;
    slv_proxy_own_peer own_peer;
} slv_proxy_listener;

typedef struct slv_proxy {
    const slv_proxy_config *config;
    slv_service service;
    slv_proxy_listener listeners[SLV_SERVICE_LISTENERS_MAX];
    slv_proxy_channel *channels; /* as many as the configuration has */
    slv_key_store *store;
    slv_signers signers;
    slv_proxy_creators creators;
    slv_worker *for_large; /* these two check the envelopes that could hold up other callers */
    slv_worker *for_newcomers;
    slv_kept_seals kept_seals;
    slv_proxy_counters counters;
    slv_metric *view_height;
    slv_metric *view_age;
    struct slv_proxy_call *calls;
    size_t waiting_bytes;
} slv_proxy;

SLV_MUST_CHECK slv_status slv_proxy_find_channel(const slv_proxy *proxy, slv_view name,
                                                 slv_proxy_channel **channel,
                                                 slv_proxy_refusal *refusal);

#endif
