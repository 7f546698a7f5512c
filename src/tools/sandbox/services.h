/* The gRPC methods of the sandbox. `user` is its slv_peer. */
#ifndef SLV_TOOLS_SANDBOX_SERVICES_H
#define SLV_TOOLS_SANDBOX_SERVICES_H

#include "net/grpc/server.h"

extern const slv_grpc_method slv_sandbox_methods[];

void slv_serve_evaluate(slv_grpc_stream *stream, slv_view request, void *user);
void slv_serve_endorse(slv_grpc_stream *stream, slv_view request, void *user);
void slv_serve_submit(slv_grpc_stream *stream, slv_view request, void *user);
void slv_serve_commit_status(slv_grpc_stream *stream, slv_view request, void *user);
void slv_serve_deliver(slv_grpc_stream *stream, void *user);
void slv_serve_deliver_filtered(slv_grpc_stream *stream, void *user);

#endif
