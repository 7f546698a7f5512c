/* What the gRPC files share. Nothing outside them includes this.
 *
 *   server.c, client.c   make connections and streams, under a host
 *   replay.c             gives a client's stream back to its channel, to be sent again
 *   silence.c            notices a client's connection that has gone silent
 *   connection.c         moves bytes between the socket and nghttp2
 *   session.c            turns nghttp2's callbacks into the state of streams
 *   submit.c             the other way: hands nghttp2 what a stream has to send
 *   stream.c             turns that state into the user's events
 *
 * Each step only records what happened and raises the next one's event. The user's code therefore
 * never runs inside nghttp2, and nghttp2 never calls back inside the user's code. */
#ifndef SLV_NET_GRPC_INTERNAL_H
#define SLV_NET_GRPC_INTERNAL_H

#include <event2/buffer.h>
#include <nghttp2/nghttp2.h>

#include "base/log.h"
#include "net/dial.h"
#include "net/grpc/client.h"
#include "net/grpc/frame.h"
#include "net/grpc/headers.h"
#include "net/transport.h"

#define SLV_GRPC_HANDSHAKE_TIMEOUT_MS 10000

typedef struct slv_grpc_connection slv_grpc_connection;

/* The part that a server and a channel have in common. */
typedef struct slv_grpc_host {
    slv_loop *loop;
    const slv_tls *tls;
    size_t max_message_bytes;
    int64_t handshake_timeout_ms;
    int64_t probe_after_ms, silence_timeout_ms;                         /* a channel's */
    void (*route)(slv_grpc_stream *stream, struct slv_grpc_host *host); /* a server's */

    slv_grpc_connection *connections; /* the newest first */
    size_t connection_count;
    slv_grpc_stream *held; /* every stream that has not been let go of */
    bool closing;
} slv_grpc_host;

/* One of a channel's targets. */
typedef struct slv_grpc_route {
    slv_address address;
    slv_address named; /* the address under the name that TLS checks */
    slv_address_string authority;
} slv_grpc_route;

typedef enum slv_grpc_silence {
    SLV_GRPC_HEARD,
    SLV_GRPC_PROBED,
    SLV_GRPC_SILENT,
} slv_grpc_silence;

struct slv_grpc_connection {
    slv_grpc_host *host;
    const slv_grpc_route *route; /* a client's */
    slv_grpc_connection *prev, *next;
    slv_address_string remote;

    slv_dial *dial; /* until a client is connected */
    slv_transport transport;
    struct event *readable, *writable, *flush, *handshake_timer;
    slv_writer output; /* from nghttp2, for the socket */
    size_t output_sent;
    bool heard; /* some bytes have come */

    nghttp2_session *session;
    slv_grpc_stream *streams;
    bool greeted; /* the other side's SETTINGS have come */

    /* A client's. */
    bool adopted;           /* it was the first of its race to be greeted */
    bool retired;           /* it takes no new calls, and closes after its last */
    int32_t last_served_id; /* as the other side's GOAWAY names it */
    slv_grpc_silence silence;
    struct event *silence_timer;
};

/* What it takes to send a client's call again. */
typedef struct slv_grpc_replay {
    slv_writer path, metadata;
    struct evbuffer *sent; /* NULL, and the two above empty, once it cannot be sent again */
    bool repeatable;
    bool delivered; /* this try has left, and has not been refused */
    bool bounced;   /* it got an answer that another target may better */
    size_t refusals, repeats;
} slv_grpc_replay;

/* It is freed when neither the user nor HTTP/2 has it, and none of its events is running. */
struct slv_grpc_stream {
    slv_grpc_host *host; /* NULL once the user has let go */
    slv_grpc_stream *held_prev, *held_next;
    slv_grpc_connection *connection; /* NULL while it waits for one, and once it is over */
    slv_grpc_stream *prev, *next;
    bool dispatching;

    int32_t id;
    bool on_server;
    slv_address_string remote;
    const struct slv_grpc_method *method; /* on a server */
    const slv_grpc_events *events;
    void *user;
    struct event *wake, *deadline;
    int64_t timeout_ms; /* 0 for no deadline */
    int64_t deadline_at_ms;

    slv_grpc_headers headers;
    slv_writer first_metadata; /* on a client: that of the headers, once trailers may follow */
    bool needs_headers;        /* and the user has not seen it */
    slv_grpc_inbox inbox;
    size_t owed_bytes; /* received, and not yet given back to the sender's window */
    bool paused;
    bool needs_route;      /* a server has the request's headers, and its method does not know */
    bool needs_half_close; /* likewise, the request's end */
    bool answered;         /* a client has the server's status */
    slv_error *failure;    /* why the call broke; NULL if it did not, or if memory ran out too */
    bool broken;
    bool abandoned; /* this side broke it, and reads no further */

    struct evbuffer *outbox;
    slv_grpc_replay replay;
    slv_grpc_trailers trailers;
    bool was_congested;
    bool responding; /* a server has sent its headers */
    bool sent_all;   /* the end follows what is in the outbox */
};

/* client.c */
/* How many targets the channel's calls may go to. */
size_t slv_grpc_channel_choices(slv_grpc_host *host);
/* The connection has been greeted. Its rivals are closed, and the waiting calls start on it. */
void slv_grpc_channel_adopt(slv_grpc_connection *connection);
/* Its target has failed, so another comes first. */
void slv_grpc_channel_blame(slv_grpc_connection *connection, const slv_error *why);
/* The stream waits for a connection. */
void slv_grpc_channel_requeue(slv_grpc_stream *stream);

/* replay.c */
SLV_MUST_CHECK slv_status slv_grpc_replay_init(slv_grpc_replay *replay, const slv_grpc_head *head,
                                               slv_error *err);
void slv_grpc_replay_keep(slv_grpc_replay *replay, slv_view sent);
void slv_grpc_replay_forget(slv_grpc_replay *replay);
/* A block of the server's headers has come. The call is then either `bounced`, or there to stay. */
void slv_grpc_replay_take_answer(slv_grpc_stream *stream);
/* For a stream that has just left a connection unanswered. True if it now waits for another. */
bool slv_grpc_replay_rewind(slv_grpc_stream *stream, const slv_grpc_connection *left);

/* silence.c */
/* A call has started. */
void slv_grpc_silence_watch(slv_grpc_connection *connection);
/* The other side has sent bytes, or taken some that had to wait. */
void slv_grpc_silence_break(slv_grpc_connection *connection);
/* Either side has seen the call's deadline pass. `connection` may be NULL. */
void slv_grpc_silence_note_timeout(const slv_grpc_stream *stream, slv_grpc_connection *connection);
void slv_grpc_silence_on_timer(evutil_socket_t fd, short what, void *user);

/* connection.c */
SLV_MUST_CHECK slv_status slv_grpc_connection_dial(slv_grpc_host *host, const slv_grpc_route *route,
                                                   slv_error *err);
/* Both free the connection. The second is for one that has no streams. */
void slv_grpc_connection_fail(slv_grpc_connection *connection, slv_log_level level, slv_error *why);
void slv_grpc_connection_abandon(slv_grpc_connection *connection);
/* Takes `fd` even if it fails. */
SLV_MUST_CHECK slv_status slv_grpc_connection_accept(slv_grpc_host *host, int fd,
                                                     const slv_address *from, slv_error *err);
/* A limit of 0 stands for its default. */
slv_grpc_host slv_grpc_host_of(slv_loop *loop, const slv_tls *tls, size_t max_message_bytes,
                               int64_t handshake_timeout_ms);
/* Closes every connection, then ends every held stream there and then. */
void slv_grpc_host_close(slv_grpc_host *host);

/* session.c */
SLV_MUST_CHECK slv_status slv_grpc_session_start(slv_grpc_connection *connection, slv_error *err);

/* submit.c. These do nothing once HTTP/2 is done with the stream. */
SLV_MUST_CHECK slv_status slv_grpc_submit_request(slv_grpc_stream *stream, slv_error *err);
void slv_grpc_submit_response(slv_grpc_stream *stream, slv_view metadata);
/* There is more in the outbox, or `sent_all` has been set. */
void slv_grpc_submit_pending(slv_grpc_stream *stream);
/* Gives `owed_bytes` back to the sender's window. */
void slv_grpc_submit_credit(slv_grpc_stream *stream);
void slv_grpc_submit_reset(slv_grpc_stream *stream, uint32_t http2_code);

/* stream.c */
/* Held, and on no connection yet. NULL when memory is out. */
slv_grpc_stream *slv_grpc_stream_new(slv_grpc_host *host);
void slv_grpc_stream_attach(slv_grpc_stream *stream, slv_grpc_connection *connection);
/* 0 if it has no deadline, and otherwise 1 at least. */
int64_t slv_grpc_stream_left_ms(const slv_grpc_stream *stream);
/* Has `closed` follow, unless an earlier failure does that. */
void slv_grpc_stream_fail(slv_grpc_stream *stream, const slv_error *why);
void slv_grpc_stream_set_deadline(slv_grpc_stream *stream, int64_t timeout_ms);
/* A block of headers is complete. It is the last if the other side has ended with it. */
void slv_grpc_stream_take_headers(slv_grpc_stream *stream, bool last);
/* HTTP/2 is done with the stream, which this may free. `why` counts if the call was not over. */
void slv_grpc_stream_detach(slv_grpc_stream *stream, const slv_error *why);
/* Runs `closed` now, and lets go. */
void slv_grpc_stream_close(slv_grpc_stream *stream, const slv_grpc_result *result);

#endif
