/* From an address to a connected socket, without holding up the loop. */
#ifndef SLV_NET_DIAL_H
#define SLV_NET_DIAL_H

#include "net/address.h"
#include "net/loop.h"

typedef struct slv_dial slv_dial;

/* Called once, from the loop, with either a socket to own or a failure. It may free the dial. */
typedef void slv_dial_done(int fd, const slv_error *failure, void *user);

/* Races the host's addresses, or goes through the proxy that tunnel.h finds. It has no timeout:
 * freeing it gives up. */
SLV_MUST_CHECK slv_status slv_dial_new(slv_loop *loop, const slv_address *address,
                                       slv_dial_done *done, void *user, slv_dial **dial,
                                       slv_error *err);
/* For a dial that takes too long: says in `why` that it goes through a proxy, if it does. */
void slv_dial_name_proxy(const slv_dial *dial, slv_error *why);
void slv_dial_free(slv_dial *dial);
SLV_DEFINE_AUTO(slv_dial, slv_dial_free)

#endif
