/* Going through the proxy in HTTPS_PROXY with HTTP's CONNECT, as Fabric's own gRPC clients do.
 * No I/O. */
#ifndef SLV_NET_TUNNEL_H
#define SLV_NET_TUNNEL_H

#include "net/https_proxy.h"

#define SLV_TUNNEL_ANSWER_MAX_BYTES ((size_t)16 << 10)

/* Start from {0}. */
typedef struct slv_tunnel {
    bool needed;
    slv_https_proxy proxy;
    slv_writer request; /* may hold a password */
    slv_writer answer;
} slv_tunnel;

/* Finds whether the target has a proxy, and writes the request for it. */
SLV_MUST_CHECK slv_status slv_tunnel_plan(const slv_address *target, slv_tunnel *tunnel,
                                          slv_error *err);
/* Takes the proxy's answer a byte at a time, as what follows it is the target's. */
SLV_MUST_CHECK slv_status slv_tunnel_take(slv_tunnel *tunnel, uint8_t byte, bool *open,
                                          slv_error *err);
void slv_tunnel_clear(slv_tunnel *tunnel);

#endif
