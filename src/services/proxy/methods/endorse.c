/* The methods that carry a proposal. No transaction is sealed here: an application may still decide
 * against what it has had endorsed. */
#include "fabric/gateway_messages.h"
#include "services/proxy/methods/guard_refusal.h"
#include "services/proxy/methods/methods.h"

static void on_gateway_ended(slv_proxy_call *call, const slv_grpc_result *result)
{
    SLV_AUTO(slv_proxy_explained_clear) slv_proxy_explained explained = {0};
    slv_proxy_call_finish(call, slv_proxy_explain_result(result, &explained) ? &explained.result
                                                                             : result);
}

static void on_proposal_response(slv_proxy_call *call, slv_view response)
{
    SLV_AUTO(slv_writer_clear) slv_writer explained = {0};
    slv_relay_send(call->relay, SLV_RELAY_CLIENT,
                   slv_proxy_explain_response(response, &explained) ? slv_writer_view(&explained)
                                                                    : response);
}

static slv_proxy_endorsing **endorsing_of(slv_proxy_call *call)
{
    return (slv_proxy_endorsing **)(void *)call->state;
}

static void on_endorse(slv_proxy_call *call, slv_view request)
{
    if (!slv_proxy_endorse_all(call, request, endorsing_of(call))) {
        slv_proxy_call_forward(call, request);
    }
}

static void on_process_proposal(slv_proxy_call *call, slv_view request)
{
    if (!slv_proxy_endorse_one(call, request, endorsing_of(call))) {
        slv_proxy_call_forward(call, request);
    }
}

static void clear(slv_proxy_call *call)
{
    slv_proxy_endorsing_free(*endorsing_of(call));
}

const slv_proxy_method slv_proxy_evaluate = {SLV_GATEWAY_EVALUATE, .repeatable = true,
                                             .channel_at = {3, SLV_PROXY_TO_CHANNEL},
                                             .node_ended = on_gateway_ended};
const slv_proxy_method slv_proxy_endorse = {SLV_GATEWAY_ENDORSE,
                                            .repeatable = true,
                                            .channel_at = {3, SLV_PROXY_TO_CHANNEL},
                                            .state_bytes = sizeof(slv_proxy_endorsing *),
                                            .request = on_endorse,
                                            .clear = clear,
                                            .node_ended = on_gateway_ended};
/* Not repeatable: it also installs chaincode, and joins channels. */
const slv_proxy_method slv_proxy_process_proposal = {SLV_PROCESS_PROPOSAL_PATH,
                                                     .channel_at = {SLV_PROXY_TO_CHANNEL},
                                                     .state_bytes = sizeof(slv_proxy_endorsing *),
                                                     .request = on_process_proposal,
                                                     .clear = clear,
                                                     .response = on_proposal_response};
