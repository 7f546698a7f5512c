#include "tools/sandbox/services.h"

#include "fabric/deliver.h"
#include "fabric/gateway_messages.h"
#include "tools/sandbox/reply.h"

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

    {"/gateway.Gateway/ChaincodeEvents", .open = refuse},
    {"/protos.Deliver/DeliverWithPrivateData", .open = refuse},
    {"/protos.Endorser/ProcessProposal", .open = refuse},
    {"/discovery.Discovery/Discover", .open = refuse},
    {"/orderer.AtomicBroadcast/Broadcast", .open = refuse},
    {0},
};
