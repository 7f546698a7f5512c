/* Where a service is: HOST:PORT, [IPV6]:PORT or unix:PATH. */
#ifndef SLV_NET_ADDRESS_H
#define SLV_NET_ADDRESS_H

#include <sys/socket.h>

#include "base/bytes.h"

#define SLV_ENDPOINTS_MAX 8

typedef struct slv_address {
    bool is_unix;
    char host[256]; /* a name or an IP address without brackets; for unix:, the path */
    uint16_t port;  /* to listen on 0 is to take any free port */
} slv_address;

typedef struct slv_address_string {
    char text[272];
} slv_address_string;

/* ":PORT" means 0.0.0.0:PORT, as it does to Fabric. Looks nothing up. */
SLV_MUST_CHECK slv_status slv_address_parse(const char *text, slv_address *address, slv_error *err);
slv_address_string slv_address_text(const slv_address *address);

/* Whether only this machine can reach it: localhost, 127.0.0.0/8, ::1 or a Unix socket. */
bool slv_address_is_loopback(const slv_address *address);

/* The socket addresses that an address stands for, in the order to try them. */
typedef struct slv_endpoints {
    struct slv_endpoint {
        struct sockaddr_storage socket;
        socklen_t len;
    } at[SLV_ENDPOINTS_MAX];
    size_t count;
} slv_endpoints;

/* Blocks while the system looks up a name. */
SLV_MUST_CHECK slv_status slv_address_resolve(const slv_address *address, slv_endpoints *endpoints,
                                              slv_error *err);
slv_address slv_address_of_socket(const struct sockaddr *socket, socklen_t len);

/* Gives a non-blocking, listening socket, which the caller closes, and the address that it got.
 * Replaces a Unix socket that nothing listens on any more. */
SLV_MUST_CHECK slv_status slv_address_listen(const slv_address *address, int *fd,
                                             slv_address *bound, slv_error *err);

/* Prints "listening on ADDRESS" on stdout: the line that scripts wait for. */
void slv_address_announce(const slv_address *bound);

#endif
