#include "sandbox/services.h"

#include "sandbox/reply.h"

static void refuse(slv_grpc_stream *stream, void *user)
{
    (void)user;
    slv_reply_error(stream, SLV_GRPC_UNIMPLEMENTED,
                    "the sandbox does not have this service; use a real Fabric network");
}

const slv_grpc_method slv_sandbox_methods[] = {
    {"/gateway.Gateway/Evaluate", .request = slv_serve_evaluate},
    {"/gateway.Gateway/Endorse", .request = slv_serve_endorse},
    {"/gateway.Gateway/Submit", .request = slv_serve_submit},
    {"/gateway.Gateway/CommitStatus", .request = slv_serve_commit_status},
    {"/protos.Deliver/Deliver", .open = slv_serve_deliver},
    {"/protos.Deliver/DeliverFiltered", .open = slv_serve_deliver_filtered},

    {"/gateway.Gateway/ChaincodeEvents", .open = refuse},
    {"/protos.Deliver/DeliverWithPrivateData", .open = refuse},
    {"/protos.Endorser/ProcessProposal", .open = refuse},
    {"/discovery.Discovery/Discover", .open = refuse},
    {"/orderer.AtomicBroadcast/Broadcast", .open = refuse},
    {0},
};
