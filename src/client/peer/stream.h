/* A streaming call to a peer, whose messages are waited for one at a time. */
#ifndef SLV_CLIENT_PEER_STREAM_H
#define SLV_CLIENT_PEER_STREAM_H

#include "net/grpc/client.h"

typedef struct slv_peer_stream slv_peer_stream;

/* It is not open yet. Several may share a channel, which outlives them. */
SLV_MUST_CHECK slv_status slv_peer_stream_new(slv_grpc_channel *channel, slv_peer_stream **stream,
                                              slv_error *err);
void slv_peer_stream_free(slv_peer_stream *stream);

/* Starts a call, in place of any earlier one. A channel with several targets may repeat it. */
SLV_MUST_CHECK slv_status slv_peer_stream_open(slv_peer_stream *stream, const char *path,
                                               slv_error *err);
bool slv_peer_stream_is_open(const slv_peer_stream *stream);
/* After the `last` request the peer ends the call once it has answered. */
void slv_peer_stream_send(slv_peer_stream *stream, slv_view request, bool last);
void slv_peer_stream_close(slv_peer_stream *stream);

/* Replaces `message` with the next one, or sets `*timed_out` after `wait_ms`. The call's end is a
 * failure, as slv_gateway_check_result gives it. The peer is held back between two waits. */
SLV_MUST_CHECK slv_status slv_peer_stream_next(slv_peer_stream *stream, int64_t wait_ms,
                                               slv_writer *message, bool *timed_out,
                                               slv_error *err);
/* The same, where waiting for longer is a failure. */
SLV_MUST_CHECK slv_status slv_peer_stream_await(slv_peer_stream *stream, int64_t timeout_ms,
                                                slv_writer *message, slv_error *err);
/* Makes the wait under way, or else the next, time out at once. Any thread may call it. */
void slv_peer_stream_wake(slv_peer_stream *stream);

#endif
