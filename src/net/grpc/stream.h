/* One gRPC call, as either side sees it: messages in, messages out, and an end.
 *
 * Ownership. A stream is yours until you let go of it, with slv_grpc_finish or slv_grpc_cancel, or
 * until its `closed` event begins. From then on the pointer is dead and no event follows, so that
 * is the moment to free what belongs to the call.
 *
 * Events come from the loop alone, never from inside a call to this interface. An event may
 * therefore do anything: send, let go of any stream, even free the server or the channel.
 *
 * Flow control. A sender that finds a stream congested stops until `drained`; a relay does so by
 * pausing the stream that feeds it. A paused stream holds back the other side through HTTP/2. */
#ifndef SLV_NET_GRPC_STREAM_H
#define SLV_NET_GRPC_STREAM_H

#include "net/grpc/metadata.h"
#include "net/grpc/status.h"

#define SLV_GRPC_MAX_MESSAGE_BYTES ((size_t)100 << 20) /* as in Fabric */
#define SLV_GRPC_CONGESTED_BYTES   ((size_t)1 << 20)
#define SLV_GRPC_MAX_QUEUED_BYTES  ((size_t)256 << 20)

typedef struct slv_grpc_stream slv_grpc_stream;

/* What a call begins with. */
typedef struct slv_grpc_head {
    const char *path;
    int64_t timeout_ms; /* for the whole call; 0 for no deadline */
    slv_view metadata;
    /* Serving it twice does no harm. So if it is lost, or answered with UNAVAILABLE, before the
     * server's headers have come, a channel makes it again on its next target. */
    bool repeatable;
} slv_grpc_head;

/* Any may be NULL. Views last until the event returns. */
typedef struct slv_grpc_events {
    void (*message)(slv_grpc_stream *stream, slv_view message, void *user);
    /* On a server: the client has sent its last message, and still listens. */
    void (*half_closed)(slv_grpc_stream *stream, void *user);
    /* The stream was congested, and its queue is now empty. */
    void (*drained)(slv_grpc_stream *stream, void *user);
    /* On a client: the call's result, after its last message. On a server: the client cancelled or
     * went away, or its deadline passed. */
    void (*closed)(const slv_grpc_result *result, void *user);
    /* On a client: the server's headers, before its first message. A bare status has none. */
    void (*headers)(slv_grpc_stream *stream, slv_view metadata, void *user);
} slv_grpc_events;

/* Sets where the stream's events go. `events` must outlive the stream. */
void slv_grpc_watch(slv_grpc_stream *stream, const slv_grpc_events *events, void *user);

/* For a server: the client's call, with the time that it has left. It borrows from the stream. */
slv_grpc_head slv_grpc_head_of(const slv_grpc_stream *stream);
/* For a server: sends its headers now. It does nothing once they, or a message, have been sent. */
void slv_grpc_send_headers(slv_grpc_stream *stream, slv_view metadata);

/* Queues a copy. A message over the limit, or a queue past SLV_GRPC_MAX_QUEUED_BYTES, ends the
 * call with RESOURCE_EXHAUSTED: like every other failure, that arrives as `closed`. */
void slv_grpc_send(slv_grpc_stream *stream, slv_view message);
/* Also true once the call has ended, so that a loop which sends until then stops. */
bool slv_grpc_is_congested(const slv_grpc_stream *stream);

/* While a stream is paused its messages wait, and so does a server's status behind them. A
 * failure does not wait: `closed` then comes without them. */
void slv_grpc_pause(slv_grpc_stream *stream);
void slv_grpc_resume(slv_grpc_stream *stream);

/* For a client: there is no more to send. */
void slv_grpc_half_close(slv_grpc_stream *stream);

/* For a server: sends the status after what is queued, and lets go. NULL means success. A message
 * is cut at 4 KiB, and details over 16 KiB are left out. */
void slv_grpc_finish(slv_grpc_stream *stream, const slv_grpc_result *result);
/* For either side: abandons the call, and lets go. Accepts NULL. */
void slv_grpc_cancel(slv_grpc_stream *stream);

/* The other side's address, for logs. It lasts as long as the stream. */
const char *slv_grpc_remote(const slv_grpc_stream *stream);
/* On a server: whether the client says that it is one of gRPC's libraries for Node.js. */
bool slv_grpc_is_from_node_js(const slv_grpc_stream *stream);

#endif
