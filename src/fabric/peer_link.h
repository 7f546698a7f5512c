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

slv_grpc_channel *slv_peer_link_channel(const slv_peer_link *link);

/* The SHA-256 of the client's TLS certificate; empty without mutual TLS. */
slv_view slv_peer_link_certificate_hash(const slv_peer_link *link);

int64_t slv_peer_link_timeout_ms(const slv_peer_link *link);

/* A unary call. These all fail as slv_gateway_check_result does. */
SLV_MUST_CHECK slv_status slv_peer_link_call(slv_peer_link *link, const char *path,
                                             slv_view request, slv_grpc_reply *reply,
                                             slv_error *err);

/* A link has at most one stream. This starts it with `request`, in place of any earlier one. */
SLV_MUST_CHECK slv_status slv_peer_link_stream(slv_peer_link *link, const char *path,
                                               slv_view request, slv_error *err);
/* Replaces `message` with the stream's next one, or sets `*timed_out` after `wait_ms`. The stream's
 * end is a failure. The peer is held back between two calls. */
SLV_MUST_CHECK slv_status slv_peer_link_next(slv_peer_link *link, int64_t wait_ms,
                                             slv_writer *message, bool *timed_out, slv_error *err);
/* The same, where waiting for longer than a call may take is a failure. */
SLV_MUST_CHECK slv_status slv_peer_link_await(slv_peer_link *link, slv_writer *message,
                                              slv_error *err);
void slv_peer_link_hang_up(slv_peer_link *link);

#endif
