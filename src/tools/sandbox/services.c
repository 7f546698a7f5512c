#include "tools/sandbox/services.h"

#include <stdarg.h>
#include <stdio.h>

#include "fabric/broadcast.h"
#include "fabric/deliver.h"
#include "fabric/discovery.h"
#include "fabric/gateway_messages.h"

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
    {SLV_DISCOVER_PATH, .request = slv_serve_discover},
    {SLV_BROADCAST_PATH, .open = slv_serve_broadcast},
    {SLV_ORDERER_DELIVER_PATH, .open = slv_serve_deliver},

    {SLV_GATEWAY_EVENTS, .open = refuse},
    {SLV_DELIVER_PRIVATE_PATH, .open = refuse},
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
