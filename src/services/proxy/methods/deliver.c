/* Deliver, of a peer or an orderer.
 *
 * A node with mutual TLS wants each request to name the certificate of the connection that it came
 * over, which is now the proxy's. A request passes if it names that one, and the proxy signs anew
 * one that its own identity made. It never lends its identity to another's request. */
#include "fabric/deliver.h"
#include "fabric/certificate.h"
#include "service/deliver_binding.h"
#include "services/proxy/methods/methods.h"

/* Whether the latest request named another certificate than the proxy's. */
static bool *is_unbound(slv_proxy_call *call)
{
    return (bool *)call->state;
}

/* An SDK sends its certificate's PEM as the file has it. */
static bool is_creator(const slv_identity *identity, const slv_creator *creator)
{
    SLV_AUTO(slv_certificate_clear) slv_certificate ours = {0};
    SLV_AUTO(slv_certificate_clear) slv_certificate theirs = {0};
    return slv_view_is(creator->msp_id, slv_identity_msp_id(identity)) &&
           slv_certificate_parse(slv_identity_certificate_pem(identity), &ours, NULL) == SLV_OK &&
           slv_certificate_parse(creator->certificate, &theirs, NULL) == SLV_OK &&
           slv_view_equal(slv_writer_view(&ours.der), slv_writer_view(&theirs.der));
}

static const slv_identity *own_identity(const slv_proxy *proxy, const slv_creator *creator)
{
    for (size_t i = 0; i < proxy->config->channel_count; i++) {
        if (is_creator(proxy->channels[i].identity, creator)) {
            return proxy->channels[i].identity;
        }
    }
    return NULL;
}

static slv_status rebind(slv_proxy_call *call, const slv_envelope *request,
                         const slv_identity *identity, slv_writer *out, slv_error *err)
{
    SLV_TRY(slv_proxy_verify_creator(request, NULL, err));
    SLV_AUTO(slv_writer_clear) slv_writer channel_header = {0};
    SLV_AUTO(slv_writer_clear) slv_writer header = {0};
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(slv_pb_replace(request->header.channel_header, SLV_FIELD_TLS_CERT_HASH,
                           call->link->certificate_hash, &channel_header, err));
    slv_pb_write_nested(&header, 1, &channel_header);
    slv_pb_write_bytes(&header, 2, request->header.signature_header);
    slv_pb_write_nested(&payload, 1, &header);
    slv_pb_write_bytes(&payload, 2, request->data);
    SLV_TRY(slv_writer_check(&payload, err));
    SLV_TRY(slv_identity_sign(identity, slv_writer_view(&payload), &signature, err));
    slv_pb_write_nested(out, 1, &payload);
    slv_pb_write_nested(out, 2, &signature);
    return slv_writer_check(out, err);
}

static slv_status relay_request(slv_proxy_call *call, slv_view bytes, slv_proxy_refusal *refusal)
{
    slv_envelope request;
    slv_view claimed;
    SLV_TRY(slv_proxy_blame(refusal, SLV_PROXY_MALFORMED_REQUEST,
                            slv_deliver_read_binding(bytes, &request, &claimed, &refusal->why)));
    if (call->listener->config->tls.ca) {
        SLV_TRY(slv_proxy_blame(refusal, SLV_PROXY_TLS_BINDING,
                                slv_deliver_check_binding(call->client, claimed, &refusal->why)));
    }
    SLV_TRY(slv_proxy_call_connect(call, bytes, refusal));

    const slv_view ours = call->link->certificate_hash;
    const slv_identity *identity = own_identity(call->proxy, &request.header.creator);
    SLV_AUTO(slv_writer_clear) slv_writer rebound = {0};
    *is_unbound(call) = ours.len && !slv_view_equal(claimed, ours);
    if (*is_unbound(call) && identity) {
        SLV_TRY(slv_proxy_blame(refusal, SLV_PROXY_BAD_CREATOR_SIGNATURE,
                                rebind(call, &request, identity, &rebound, &refusal->why)));
        *is_unbound(call) = false;
        bytes = slv_writer_view(&rebound);
    }
    slv_relay_send(call->relay, SLV_RELAY_SERVER, bytes);
    return SLV_OK;
}

static void on_request(slv_proxy_call *call, slv_view request)
{
    slv_proxy_refusal refusal;
    if (relay_request(call, request, &refusal) != SLV_OK) {
        slv_proxy_call_refuse(call, &refusal);
    }
}

/* A node gives no reason with its status. */
static void on_response(slv_proxy_call *call, slv_view response)
{
    uint64_t status;
    if (*is_unbound(call) &&
        SLV_PB_PARSE(response, "DeliverResponse", NULL, SLV_PB_NUMBER(1, "status", &status)) ==
            SLV_OK &&
        status == SLV_FABRIC_BAD_REQUEST) {
        slv_proxy_refusal refusal;
        (void)slv_proxy_fail(&refusal, SLV_PROXY_TLS_BINDING,
                             SLV_HINT("give the client and the proxy the same TLS client "
                                      "certificate, or the same identity"),
                             "the node answered BAD_REQUEST, as one with mutual TLS does to a "
                             "request that does not name the proxy's TLS certificate");
        slv_proxy_call_refuse(call, &refusal);
    } else {
        slv_relay_send(call->relay, SLV_RELAY_CLIENT, response);
    }
}

#define DELIVER                                                                                    \
    .many_requests = true, .lasts = true, .repeatable = true, .state_bytes = sizeof(bool),         \
    .channel_at = {SLV_PROXY_TO_CHANNEL}, .request = on_request, .response = on_response

const slv_proxy_method slv_proxy_deliver = {SLV_DELIVER_PATH, DELIVER};
const slv_proxy_method slv_proxy_deliver_filtered = {SLV_DELIVER_FILTERED_PATH, DELIVER};
const slv_proxy_method slv_proxy_deliver_private = {SLV_DELIVER_PRIVATE_PATH, DELIVER};
const slv_proxy_method slv_proxy_orderer_deliver = {SLV_ORDERER_DELIVER_PATH, DELIVER,
                                                    .to_orderer = true};
