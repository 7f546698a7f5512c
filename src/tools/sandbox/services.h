/* The gRPC methods of the sandbox. `user` is its slv_peer. */
#ifndef SLV_TOOLS_SANDBOX_SERVICES_H
#define SLV_TOOLS_SANDBOX_SERVICES_H

#include "net/grpc/server.h"
#include "net/grpc/stream.h"

extern const slv_grpc_method slv_sandbox_methods[];

void slv_serve_evaluate(slv_grpc_stream *stream, slv_view request, void *user);
void slv_serve_endorse(slv_grpc_stream *stream, slv_view request, void *user);
void slv_serve_submit(slv_grpc_stream *stream, slv_view request, void *user);
void slv_serve_commit_status(slv_grpc_stream *stream, slv_view request, void *user);
void slv_serve_process_proposal(slv_grpc_stream *stream, slv_view request, void *user);
void slv_serve_discover(slv_grpc_stream *stream, slv_view request, void *user);
void slv_serve_broadcast(slv_grpc_stream *stream, void *user);
void slv_serve_deliver(slv_grpc_stream *stream, void *user);
void slv_serve_deliver_filtered(slv_grpc_stream *stream, void *user);

/* The ways to end a call. Each lets go of the stream. */
void slv_reply(slv_grpc_stream *stream, const slv_writer *message);
void slv_reply_error(slv_grpc_stream *stream, slv_grpc_code code, const char *format, ...)
    SLV_PRINTF(3, 4);

#endif
