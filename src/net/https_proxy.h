/* Which proxy, if any, the environment puts before a target. The rules are those of Fabric's own
 * gRPC clients, and serve for a signer too. No I/O. */
#ifndef SLV_NET_HTTPS_PROXY_H
#define SLV_NET_HTTPS_PROXY_H

#include "net/address.h"

typedef struct slv_https_proxy {
    const char *scheme; /* "http", "https" or one of SOCKS; NULL for no proxy */
    slv_address address;
    slv_view
        credentials; /* USER[:PASSWORD], still percent-encoded; borrowed from the environment */
} slv_https_proxy;

/* Reads HTTPS_PROXY and NO_PROXY, or else their lower-case twins. Loopback has no proxy. */
SLV_MUST_CHECK slv_status slv_https_proxy_find(const slv_address *target, slv_https_proxy *proxy,
                                               slv_error *err);
/* Says in `why` that the way led through the proxy, if there is one. */
void slv_https_proxy_blame(const slv_https_proxy *proxy, slv_error *why);

#endif
