#include "tools/sandbox/services.h"

#include <stdarg.h>
#include <stdio.h>

#include "fabric/broadcast.h"
#include "fabric/deliver.h"
#include "fabric/gateway_messages.h"
#include "fabric/proto.h"

static void refuse(slv_grpc_stream *stream, void *user)
{
    (void)user;
    slv_reply_error(stream, SLV_GRPC_UNIMPLEMENTED,
                    "the sandbox does not have this service; use a real Fabric network");
}

const slv_grpc_method slv_sandbox_methods[] = {
    {SLV_GATEWAY_EVALUATE, .request = slv_serve_evaluate},
    {SLV_GATEWAY_ENDORSE, .request = slv_serve_endorse},
    {SLV_GATEWAY_SUBMIT, .request = slv_serve_submit},
    {SLV_GATEWAY_COMMIT_STATUS, .request = slv_serve_commit_status},
    {SLV_DELIVER_PATH, .open = slv_serve_deliver},
    {SLV_DELIVER_FILTERED_PATH, .open = slv_serve_deliver_filtered},
    {SLV_PROCESS_PROPOSAL_PATH, .request = slv_serve_process_proposal},
    {SLV_BROADCAST_PATH, .open = slv_serve_broadcast},
    {SLV_ORDERER_DELIVER_PATH, .open = slv_serve_deliver},

    {SLV_GATEWAY_EVENTS, .open = refuse},
    {SLV_DELIVER_PRIVATE_PATH, .open = refuse},
    {"/discovery.Discovery/Discover", .open = refuse},
    {0},
};

void slv_reply(slv_grpc_stream *stream, const slv_writer *message)
{
    if (message->failed) {
        slv_reply_error(stream, SLV_GRPC_RESOURCE_EXHAUSTED, "out of memory");
        return;
    }
    slv_grpc_send(stream, slv_writer_view(message));
    slv_grpc_finish(stream, NULL);
}

void slv_reply_error(slv_grpc_stream *stream, slv_grpc_code code, const char *format, ...)
{
    char message[1024];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(message, sizeof message, format, args);
    va_end(args);
    slv_grpc_finish(stream, &(slv_grpc_result){.code = code, .message = slv_view_text(message)});
}

void slv_reply_error_detail(slv_grpc_stream *stream, slv_grpc_code code, slv_view message,
                            const Fabric__ErrorDetail *detail)
{
    SLV_AUTO(slv_writer_clear) slv_writer packed = {0};
    slv_proto_write(&packed, &detail->base);
    Fabric__Any any = FABRIC__ANY__INIT;
    any.type_url = slv_proto_text("type.googleapis.com/gateway.ErrorDetail");
    any.value = slv_proto_bytes(slv_writer_view(&packed));

    Fabric__RpcStatus status = FABRIC__RPC_STATUS__INIT;
    status.code = (int32_t)code;
    status.message = slv_proto_bytes(message);
    status.n_details = 1;
    status.details = (Fabric__Any *[]){&any};
    SLV_AUTO(slv_writer_clear) slv_writer details = {0};
    slv_proto_write(&details, &status.base);
    slv_grpc_finish(
        stream,
        &(slv_grpc_result){.code = code, .message = message, .details = slv_writer_view(&details)});
}
