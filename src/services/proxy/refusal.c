#include "services/proxy/refusal.h"

#include "service/refusal.h"

#define BAD_INPUT  SLV_GRPC_INVALID_ARGUMENT, SLV_FABRIC_BAD_REQUEST
#define DENIED     SLV_GRPC_PERMISSION_DENIED, SLV_FABRIC_FORBIDDEN
#define NOT_SET_UP SLV_GRPC_FAILED_PRECONDITION, SLV_FABRIC_FORBIDDEN
#define PASSING    SLV_GRPC_UNAVAILABLE, SLV_FABRIC_SERVICE_UNAVAILABLE

static const slv_proxy_cause_info causes[SLV_PROXY_CAUSES] = {
    [SLV_PROXY_MALFORMED_REQUEST] = {"malformed_request", BAD_INPUT,
                                     "send the message as a Fabric SDK makes it"},
    [SLV_PROXY_ALREADY_SEALED] =
        {"already_sealed", BAD_INPUT,
         "send a sealed transaction straight to Fabric, or leave the sealing to this proxy"},
    [SLV_PROXY_BAD_CREATOR_SIGNATURE] =
        {"bad_creator_signature", DENIED,
         "sign the payload with the key of its creator's certificate"},
    [SLV_PROXY_UNKNOWN_CHANNEL] = {"unknown_channel", NOT_SET_UP,
                                   "add the channel's trust file to the proxy's configuration"},
    [SLV_PROXY_NO_KEY] = {"no_key", NOT_SET_UP,
                          "enrol a key for this identity with `selvage enrol`"},
    [SLV_PROXY_NO_ENDORSER] =
        {"no_endorser", PASSING,
         "run `selvage endorser` beside that peer, with a key that is enrolled to it"},
    [SLV_PROXY_BAD_ENDORSEMENT] = {"bad_endorsement", NOT_SET_UP,
                                   "check the address in the enrolment of that peer's endorser"},
    [SLV_PROXY_ENDORSE_AGAIN] = {"endorse_again", NOT_SET_UP,
                                 "endorse again, through the proxy that is to submit it"},
    [SLV_PROXY_SIGNER_REFUSED] = {"signer_refused", NOT_SET_UP,
                                  "check the proxy's token, and the key's settings"},
    [SLV_PROXY_SIGNER_UNAVAILABLE] = {"signer_unavailable", PASSING,
                                      "submit it again once a signer is back"},
    [SLV_PROXY_KEYS_UNAVAILABLE] = {"keys_unavailable", PASSING,
                                    "the proxy's log says why it cannot follow its peer"},
    [SLV_PROXY_PEER_UNAVAILABLE] = {"peer_unavailable", PASSING,
                                    "check the peer, and its address in the proxy's settings"},
    [SLV_PROXY_ORDERER_UNAVAILABLE] =
        {"orderer_unavailable", PASSING,
         "check the orderers, or name one under the listener's 'orderer'"},
    [SLV_PROXY_BAD_TOKEN] = {"bad_token", SLV_GRPC_UNAUTHENTICATED, SLV_FABRIC_FORBIDDEN,
                             "send the metadata 'authorization: Bearer TOKEN' with each call"},
    [SLV_PROXY_TLS_BINDING] = {"tls_binding", NOT_SET_UP,
                               "give the client and the proxy the same TLS client certificate"},
    [SLV_PROXY_NO_DISCOVERY] =
        {"no_discovery", SLV_GRPC_UNIMPLEMENTED, SLV_FABRIC_FORBIDDEN,
         "turn discovery off, and name one of the proxy's listeners for each node"},
    [SLV_PROXY_SLOW_REQUEST] = {"slow_request", SLV_GRPC_DEADLINE_EXCEEDED, SLV_FABRIC_BAD_REQUEST,
                                "send it faster, or raise the proxy's request_timeout"},
    [SLV_PROXY_OVERLOADED] = {"overloaded", PASSING, "try again later, with fewer calls at once"},
    [SLV_PROXY_STOPPING] = {"stopping", PASSING, "try again"},
};

slv_proxy_cause_info slv_proxy_cause_describe(slv_proxy_cause cause)
{
    if (causes[cause].code) {
        return causes[cause];
    }
    return (slv_proxy_cause_info){
        slv_fault_name((slv_fault)cause), NOT_SET_UP,
        "`selvage signer list-keys --trust FILE` shows how each key stands"};
}

void slv_write_proxy_refusal(slv_writer *out, const slv_proxy_refusal *refusal)
{
    const slv_proxy_cause_info info = slv_proxy_cause_describe(refusal->cause);
    slv_write_refusal(out, "proxy", &(slv_refusal_kind){info.code, info.grpc, info.remedy},
                      &refusal->why);
}
