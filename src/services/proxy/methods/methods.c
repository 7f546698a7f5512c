#include "services/proxy/methods/methods.h"

#include "fabric/gateway_messages.h"

static void refuse_discovery(slv_proxy_call *call, slv_view request)
{
    (void)request;
    slv_proxy_refusal refusal;
    (void)slv_proxy_fail(&refusal, SLV_PROXY_NO_DISCOVERY, SLV_NO_HINT,
                         "discovery would give this client the nodes' own addresses, and its "
                         "transactions would go there unsealed");
    slv_proxy_call_refuse(call, &refusal);
}

static const slv_proxy_method commit_status = {SLV_GATEWAY_COMMIT_STATUS, .goes_on = true,
                                               .channel_at = {1, 2}, .repeatable = true};
static const slv_proxy_method chaincode_events = {SLV_GATEWAY_EVENTS, .lasts = true,
                                                  .channel_at = {1, 1}, .repeatable = true};
static const slv_proxy_method discover = {"/discovery.Discovery/Discover",
                                          .request = refuse_discovery};

static const slv_proxy_method *const methods[] = {
    &slv_proxy_evaluate,  &slv_proxy_endorse,          &slv_proxy_submit,
    &commit_status,       &chaincode_events,           &slv_proxy_process_proposal,
    &slv_proxy_deliver,   &slv_proxy_deliver_filtered, &slv_proxy_deliver_private,
    &slv_proxy_broadcast, &slv_proxy_orderer_deliver,  &discover,
};

static void on_open(slv_grpc_stream *client, void *listener)
{
    const char *path = slv_grpc_head_of(client).path;
    for (size_t i = 0; i < SLV_COUNT(methods); i++) {
        if (strcmp(methods[i]->path, path) == 0) {
            slv_proxy_call_open(client, listener, methods[i]);
            return;
        }
    }
}

const slv_grpc_method *slv_proxy_methods(void)
{
    static slv_grpc_method served[SLV_COUNT(methods) + 1];
    for (size_t i = 0; i < SLV_COUNT(methods); i++) {
        served[i] = (slv_grpc_method){methods[i]->path, .open = on_open};
    }
    return served;
}
