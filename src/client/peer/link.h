/* The way to an orderer, or to whichever of a profile's peers can be reached. For one thread at a
 * time. */
#ifndef SLV_CLIENT_PEER_LINK_H
#define SLV_CLIENT_PEER_LINK_H

#include "client/peer/connection.h"
#include "client/peer/stream.h"
#include "crypto/hash.h"

typedef struct slv_peer_link {
    slv_loop *loop;
    slv_grpc_channel *channel;
    int64_t timeout_ms;
    slv_view certificate_hash; /* SHA-256 of the client's; empty without mutual TLS */

    slv_loop *own_loop;
    slv_tls *tls;
    uint8_t hash_bytes[SLV_SHA256_BYTES];
} slv_peer_link;

/* Reads the TLS files. The first call dials, and so does the first after a lost connection.
 * Unless it is empty, the PEM in `tls_roots` takes the place of the connection's `tls_ca`.
 * For a NULL `loop` it makes its own. */
SLV_MUST_CHECK slv_status slv_peer_link_new(slv_loop *loop, const slv_connection *connection,
                                            slv_view tls_roots, slv_peer_link **link,
                                            slv_error *err);
/* Before the first call. With TLS, Discovery answers only a client that shows a certificate, of
 * whichever issuer. If the connection names none, this makes one up. */
SLV_MUST_CHECK slv_status slv_peer_link_show_certificate(slv_peer_link *link, slv_error *err);
void slv_peer_link_free(slv_peer_link *link);
SLV_DEFINE_AUTO(slv_peer_link, slv_peer_link_free)

#endif
