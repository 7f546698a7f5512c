/* Calls to one server, or to whichever of several equal ones can be reached.
 *
 * A channel connects on its first call, and again when a call finds no connection to use. It stays
 * with a target until that hangs up, goes silent, lets a long call time out or answers that it is
 * unavailable. Then it dials the following ones, each with a second's head start, and takes the
 * first to greet it.
 *
 * A call that no server has processed is sent again, unseen by its caller. Any other call is sent
 * once, unless its head says that it is repeatable. */
#ifndef SLV_NET_GRPC_CLIENT_H
#define SLV_NET_GRPC_CLIENT_H

#include "net/address.h"
#include "net/grpc/stream.h"
#include "net/loop.h"
#include "net/tls/tls.h"

#define SLV_GRPC_TARGETS_MAX 16

typedef struct slv_grpc_target {
    slv_address address;
    const char *server_name; /* what its certificate must name: the address's host */
} slv_grpc_target;

/* Zero picks the default. */
typedef struct slv_grpc_channel_config {
    slv_address address;
    const slv_tls *tls;         /* NULL for none; must outlive the channel */
    const char *server_name;    /* what its certificate must name: the address's host */
    size_t max_message_bytes;   /* SLV_GRPC_MAX_MESSAGE_BYTES */
    int64_t connect_timeout_ms; /* 10 s, for TCP, TLS and HTTP/2's greeting together */

    const slv_grpc_target *fallbacks; /* the targets after `address`; they are copied */
    size_t fallback_count;

    /* A connection with calls under way is probed after this much silence, takes no new calls after
     * twice as much, and is dropped at the timeout, which must be later still. */
    int64_t probe_after_ms;     /* 20 s */
    int64_t silence_timeout_ms; /* 80 s */
} slv_grpc_channel_config;

typedef struct slv_grpc_channel slv_grpc_channel;

SLV_MUST_CHECK slv_status slv_grpc_channel_new(slv_loop *loop,
                                               const slv_grpc_channel_config *config,
                                               slv_grpc_channel **channel, slv_error *err);
/* Drops the connection. Streams that are still held get `closed` before this returns: the one
 * exception to "events come from the loop". */
void slv_grpc_channel_free(slv_grpc_channel *channel);
SLV_DEFINE_AUTO(slv_grpc_channel, slv_grpc_channel_free)

slv_loop *slv_grpc_channel_loop(const slv_grpc_channel *channel);

/* The target that greeted the channel last, or else the first. */
typedef struct slv_grpc_position {
    size_t index;
    size_t count; /* of all its targets */
    slv_address_string address;
} slv_grpc_position;

slv_grpc_position slv_grpc_channel_position(const slv_grpc_channel *channel);
/* For calls that rest on each other's answers: while pinned, it uses that target alone. */
void slv_grpc_channel_pin(slv_grpc_channel *channel, bool pinned);
/* For a target that answers, but will not do. Unpins, and has new calls try the others first. */
void slv_grpc_channel_move_on(slv_grpc_channel *channel);

/* Starts a call; follow it with slv_grpc_watch. It can be sent to at once. A failure to connect
 * arrives as `closed`. `timeout_ms` covers the whole call, and 0 means no deadline. */
SLV_MUST_CHECK slv_status slv_grpc_call(slv_grpc_channel *channel, const char *path,
                                        int64_t timeout_ms, slv_grpc_stream **stream,
                                        slv_error *err);
/* The same, with metadata, or for a repeatable call. */
SLV_MUST_CHECK slv_status slv_grpc_call_with(slv_grpc_channel *channel, const slv_grpc_head *head,
                                             slv_grpc_stream **stream, slv_error *err);

#endif
