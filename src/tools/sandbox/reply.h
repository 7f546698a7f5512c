/* The ways to end a call. Each lets go of the stream. */
#ifndef SLV_TOOLS_SANDBOX_REPLY_H
#define SLV_TOOLS_SANDBOX_REPLY_H

#include "fabric/proto/gateway.pb-c.h"
#include "net/grpc/stream.h"

void slv_reply(slv_grpc_stream *stream, const slv_writer *message);
void slv_reply_error(slv_grpc_stream *stream, slv_grpc_code code, const char *format, ...)
    SLV_PRINTF(3, 4);
/* As the Gateway passes on what an endorser said: the SDKs show `detail` beside the message. */
void slv_reply_error_detail(slv_grpc_stream *stream, slv_grpc_code code, slv_view message,
                            const Fabric__ErrorDetail *detail);

#endif
