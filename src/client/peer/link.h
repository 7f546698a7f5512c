/* One connection to a peer or an orderer, with calls that block. For one thread at a time. */
#ifndef SLV_CLIENT_PEER_LINK_H
#define SLV_CLIENT_PEER_LINK_H

#include "client/peer/connection.h"
#include "client/peer/stream.h"
#include "net/grpc/unary.h"

typedef struct slv_peer_link slv_peer_link;

/* Reads the TLS files. The first call dials, and so does the first after a lost connection.
 * Unless it is empty, the PEM in `tls_roots` takes the place of the connection's `tls_ca`. */
SLV_MUST_CHECK slv_status slv_peer_link_new(const slv_connection *connection, slv_view tls_roots,
                                            slv_peer_link **link, slv_error *err);
void slv_peer_link_free(slv_peer_link *link);
SLV_DEFINE_AUTO(slv_peer_link, slv_peer_link_free)

/* Fails the call under way, or else the next. Any thread may call it. */
void slv_peer_link_interrupt(slv_peer_link *link);

slv_grpc_channel *slv_peer_link_channel(const slv_peer_link *link);

/* The SHA-256 of the client's TLS certificate; empty without mutual TLS. */
slv_view slv_peer_link_certificate_hash(const slv_peer_link *link);

int64_t slv_peer_link_timeout_ms(const slv_peer_link *link);

/* A unary call. It fails as slv_gateway_check_result does. */
SLV_MUST_CHECK slv_status slv_peer_link_call(slv_peer_link *link, const char *path,
                                             slv_view request, slv_grpc_reply *reply,
                                             slv_error *err);

/* As slv_peer_stream_next, where waiting for longer than a call may take is a failure. */
SLV_MUST_CHECK slv_status slv_peer_link_await(const slv_peer_link *link, slv_peer_stream *stream,
                                              slv_writer *message, slv_error *err);

#endif
