/* Ends TLS in front of code that knows only plain sockets: bytes are relayed, on a loop, between a
 * TLS transport and one end of a socket pair. It holds one record's worth in each direction. */
#ifndef SLV_NET_TLS_BRIDGE_H
#define SLV_NET_TLS_BRIDGE_H

#include "net/loop.h"
#include "net/transport.h"

typedef struct slv_tls_bridge slv_tls_bridge;

/* Called once, when nothing more will reach the far side: all that the plain end wrote has been
 * sent, or the connection broke. `failure` is NULL unless TLS or the socket failed. It may free
 * the bridge. */
typedef void slv_tls_bridge_done(void *context, const slv_error *failure);

/* Takes over `secure`, even if it fails. The caller closes `plain`, which is non-blocking. */
SLV_MUST_CHECK slv_status slv_tls_bridge_new(slv_loop *loop, slv_transport secure,
                                             slv_tls_bridge_done *on_done, void *context,
                                             slv_tls_bridge **bridge, int *plain, slv_error *err);
void slv_tls_bridge_free(slv_tls_bridge *bridge);
SLV_DEFINE_AUTO(slv_tls_bridge, slv_tls_bridge_free)

#endif
