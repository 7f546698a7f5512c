/* Going through the proxy in HTTPS_PROXY with HTTP's CONNECT, under the rules of Fabric's own gRPC
 * clients. No I/O. */
#ifndef SLV_NET_TUNNEL_H
#define SLV_NET_TUNNEL_H

#include "net/address.h"

#define SLV_TUNNEL_ANSWER_MAX_BYTES ((size_t)16 << 10)

/* Start from {0}. */
typedef struct slv_tunnel {
    bool needed;
    slv_address proxy;
    slv_writer request; /* may hold a password */
    slv_writer answer;
} slv_tunnel;

/* Reads HTTPS_PROXY and NO_PROXY, or else their lower-case twins. Loopback needs no tunnel. */
SLV_MUST_CHECK slv_status slv_tunnel_plan(const slv_address *target, slv_tunnel *tunnel,
                                          slv_error *err);
/* Takes the proxy's answer a byte at a time, as what follows it is the target's. */
SLV_MUST_CHECK slv_status slv_tunnel_take(slv_tunnel *tunnel, uint8_t byte, bool *open,
                                          slv_error *err);
void slv_tunnel_clear(slv_tunnel *tunnel);

#endif
