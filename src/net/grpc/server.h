/* Accepts connections, and hands each call to its method. */
#ifndef SLV_NET_GRPC_SERVER_H
#define SLV_NET_GRPC_SERVER_H

#include "net/address.h"
#include "net/grpc/stream.h"
#include "net/loop.h"
#include "net/tls/tls.h"

/* Set one of the two handlers. It owns the stream: it finishes it, or keeps it and calls
 * slv_grpc_watch to learn if it closes first. A list of methods ends with {0}. */
typedef struct slv_grpc_method {
    const char *path; /* "/gateway.Gateway/Endorse" */
    /* For a call with one request, and one reply or many. `request` lasts until it returns. */
    void (*request)(slv_grpc_stream *stream, slv_view request, void *user);
    /* For a call with a stream of requests, before the first of them. */
    void (*open)(slv_grpc_stream *stream, void *user);
} slv_grpc_method;

/* What it points to must outlive the server. Zero picks the default. */
typedef struct slv_grpc_server_config {
    slv_address address;
    const slv_tls *tls; /* NULL for none */
    const slv_grpc_method *methods;
    void *user;
    size_t max_message_bytes;     /* SLV_GRPC_MAX_MESSAGE_BYTES */
    size_t max_connections;       /* 512; more are closed at once */
    int64_t handshake_timeout_ms; /* 10 s, for TLS and HTTP/2's greeting together */
} slv_grpc_server_config;

typedef struct slv_grpc_server slv_grpc_server;

/* It listens on return, and serves while the loop runs. */
SLV_MUST_CHECK slv_status slv_grpc_server_new(slv_loop *loop, const slv_grpc_server_config *config,
                                              slv_grpc_server **server, slv_error *err);
/* Drops every connection. Streams that are still held get `closed` before this returns: the one
 * exception to "events come from the loop". */
void slv_grpc_server_free(slv_grpc_server *server);
SLV_DEFINE_AUTO(slv_grpc_server, slv_grpc_server_free)

/* With the port that it got. */
const slv_address *slv_grpc_server_address(const slv_grpc_server *server);

/* The SHA-256 of the certificate that a call's client presented. False if it presented none. */
bool slv_grpc_hash_client_certificate(const slv_grpc_stream *stream, uint8_t *hash);

#endif
