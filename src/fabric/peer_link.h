/* One connection to a peer, with calls that block. For one thread at a time. */
#ifndef SLV_FABRIC_PEER_LINK_H
#define SLV_FABRIC_PEER_LINK_H

#include "fabric/connection.h"
#include "net/grpc_unary.h"

typedef struct slv_peer_link slv_peer_link;

/* Reads the TLS files. The first call dials, and so does the first after a lost connection. */
SLV_MUST_CHECK slv_status slv_peer_link_new(const slv_connection *connection, slv_peer_link **link,
                                            slv_error *err);
void slv_peer_link_free(slv_peer_link *link);
SLV_DEFINE_AUTO(slv_peer_link, slv_peer_link_free)

/* Fails the call under way, or else the next. Any thread may call it. */
void slv_peer_link_interrupt(slv_peer_link *link);

/* The SHA-256 of the client's TLS certificate; empty without mutual TLS. */
slv_view slv_peer_link_certificate_hash(const slv_peer_link *link);

/* A unary call. Both of these fail as slv_gateway_check_result does. */
SLV_MUST_CHECK slv_status slv_peer_link_call(slv_peer_link *link, const char *path,
                                             slv_view request, slv_grpc_reply *reply,
                                             slv_error *err);
/* Starts a stream with `request`, appends the first message that comes back, and hangs up. */
SLV_MUST_CHECK slv_status slv_peer_link_first(slv_peer_link *link, const char *path,
                                              slv_view request, slv_writer *message,
                                              slv_error *err);

#endif
