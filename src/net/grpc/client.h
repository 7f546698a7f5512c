/* Calls to one server. A channel connects on its first call, and again on the first call after it
 * has lost the connection. It never repeats a call. */
#ifndef SLV_NET_GRPC_CLIENT_H
#define SLV_NET_GRPC_CLIENT_H

#include "net/address.h"
#include "net/grpc/stream.h"
#include "net/loop.h"
#include "net/tls/tls.h"

/* Zero picks the default. */
typedef struct slv_grpc_channel_config {
    slv_address address;
    const slv_tls *tls;         /* NULL for none; must outlive the channel */
    const char *server_name;    /* what its certificate must name: the address's host */
    size_t max_message_bytes;   /* SLV_GRPC_MAX_MESSAGE_BYTES */
    int64_t connect_timeout_ms; /* 10 s, for TCP, TLS and HTTP/2's greeting together */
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

/* Starts a call; follow it with slv_grpc_watch. It can be sent to at once. A failure to connect
 * arrives as `closed`. `timeout_ms` covers the whole call, and 0 means no deadline. */
SLV_MUST_CHECK slv_status slv_grpc_call(slv_grpc_channel *channel, const char *path,
                                        int64_t timeout_ms, slv_grpc_stream **stream,
                                        slv_error *err);
/* The same, with metadata. */
SLV_MUST_CHECK slv_status slv_grpc_call_with(slv_grpc_channel *channel, const slv_grpc_head *head,
                                             slv_grpc_stream **stream, slv_error *err);

#endif
