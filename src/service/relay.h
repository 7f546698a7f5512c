/* One gRPC call, unary or streaming, carried from a client to a server.
 *
 * Left alone, a relay passes on the path, the deadline, metadata, messages, the end of the
 * requests, cancellation, and the status with its message and details. It reads no more from a side
 * while the side that its last message went to has not kept up. A hook takes the place of one of
 * those steps, and sends on what it likes: the same message, another, an answer or nothing.
 *
 * A relay is yours until you call slv_relay_finish, or until its `closed` hook begins. Hooks come
 * from the loop, and may call anything here. */
#ifndef SLV_SERVICE_RELAY_H
#define SLV_SERVICE_RELAY_H

#include "net/grpc/client.h"

typedef struct slv_relay slv_relay;

typedef enum slv_relay_side {
    SLV_RELAY_CLIENT,
    SLV_RELAY_SERVER,
} slv_relay_side;

/* Any may be NULL. Views last until the hook returns. */
typedef struct slv_relay_hooks {
    void (*request)(slv_relay *relay, slv_view message, void *user);
    void (*response)(slv_relay *relay, slv_view message, void *user);
    /* In place of slv_relay_half_close: the client has sent its last request. */
    void (*half_closed)(slv_relay *relay, void *user);
    /* In place of ending the call with this result. Finish it, or connect to another server. */
    void (*server_ended)(slv_relay *relay, const slv_grpc_result *result, void *user);
    /* The call has ended without slv_relay_finish: the client left, its deadline passed, or the
     * server's result was passed on. */
    void (*closed)(const slv_grpc_result *result, void *user);
} slv_relay_hooks;

/* Takes over the stream of a method's `open`, unless it fails. `hooks` must outlive the relay. */
SLV_MUST_CHECK slv_status slv_relay_new(slv_grpc_stream *client, const slv_relay_hooks *hooks,
                                        void *user, slv_relay **relay, slv_error *err);

const slv_grpc_stream *slv_relay_client(const slv_relay *relay);

/* For a unary call. The server's headers wait for its response, unless they have metadata. */
void slv_relay_defer_headers(slv_relay *relay);

/* Makes the client's call on a server, for the time that it has left, and cancels any earlier one.
 * A policy may first read a request, and choose the server by it. */
SLV_MUST_CHECK slv_status slv_relay_connect(slv_relay *relay, slv_grpc_channel *server,
                                            slv_error *err);
/* The same with another head: other metadata, say, or as a repeatable call. */
SLV_MUST_CHECK slv_status slv_relay_connect_with(slv_relay *relay, slv_grpc_channel *server,
                                                 const slv_grpc_head *head, slv_error *err);

/* A message for a server that is not connected, or has ended, is dropped. */
void slv_relay_send(slv_relay *relay, slv_relay_side to, slv_view message);
/* Tells the server that no request follows. */
void slv_relay_half_close(slv_relay *relay);

/* For a policy that must wait for something, such as a signer. What the side sends next waits too,
 * its end included; only a failure does not. Send the message that was held, and then resume. */
void slv_relay_pause(slv_relay *relay, slv_relay_side side);
void slv_relay_resume(slv_relay *relay, slv_relay_side side);

/* For `server_ended`: whether the server was lost or never reached, and said nothing itself. */
bool slv_relay_is_outage(const slv_grpc_result *result, slv_error *why);

/* Sends the client this status after what is queued, cancels the server's call, and frees the
 * relay. NULL means success. */
void slv_relay_finish(slv_relay *relay, const slv_grpc_result *result);

#endif
