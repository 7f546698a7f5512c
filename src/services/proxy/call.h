/* One client's call, relayed to the node that its listener stands for. */
#ifndef SLV_SERVICES_PROXY_CALL_H
#define SLV_SERVICES_PROXY_CALL_H

#include "service/relay.h"
#include "services/proxy/parts.h"
#include "services/proxy/sealing/sealing.h"

typedef struct slv_proxy_call slv_proxy_call;

#define SLV_PROXY_CHANNEL_DEPTH_MAX 5
/* From a SignedProposal, or an Envelope, to the name in its ChannelHeader. */
#define SLV_PROXY_TO_CHANNEL 1, 1, 1, 4

/* What is particular to one method. A hook that is NULL passes its message, or result, on. */
typedef struct slv_proxy_method {
    const char *path;
    bool many_requests;
    bool lasts;      /* it waits for blocks to come, so a proxy that stops does not wait for it */
    bool goes_on;    /* it completes a transaction, so a proxy that stops still takes it */
    bool repeatable; /* as in slv_grpc_head */
    bool to_orderer;
    uint32_t channel_at[SLV_PROXY_CHANNEL_DEPTH_MAX]; /* the fields that lead to a request's */
    size_t state_bytes;

    void (*request)(slv_proxy_call *call, slv_view message);
    void (*response)(slv_proxy_call *call, slv_view message);
    void (*node_ended)(slv_proxy_call *call, const slv_grpc_result *result); /* must finish it */
    bool (*is_idle)(slv_proxy_call *call); /* a proxy that stops need not wait for it now */
    void (*clear)(slv_proxy_call *call);   /* releases what `state` holds */
} slv_proxy_method;

struct slv_proxy_call {
    const slv_proxy_method *method;
    slv_proxy *proxy;
    const slv_proxy_listener *listener;
    slv_grpc_stream *client;
    slv_relay *relay;
    const slv_peer_link *link;  /* NULL until it is connected */
    slv_proxy_sealing *sealing; /* of an envelope; it ends with the call */
    size_t requests;
    struct event *request_timer;
    slv_proxy_call *prev, *next;
    _Alignas(max_align_t) uint8_t state[]; /* the method's own, and zero at first */
};

/* Takes over the stream. */
void slv_proxy_call_open(slv_grpc_stream *client, const slv_proxy_listener *listener,
                         const slv_proxy_method *method);

/* Connects it, unless it is connected. Where the listener names no node, the channel of `request`
 * decides which. */
SLV_MUST_CHECK slv_status slv_proxy_call_connect(slv_proxy_call *call, slv_view request,
                                                 slv_proxy_refusal *refusal);
/* Sends its one request to the peer. If it cannot, it ends the call and gives false. */
bool slv_proxy_call_forward(slv_proxy_call *call, slv_view message);

/* Each of these frees the call. A NULL result is success. */
void slv_proxy_call_finish(slv_proxy_call *call, const slv_grpc_result *result);
void slv_proxy_call_refuse(slv_proxy_call *call, const slv_proxy_refusal *refusal);

/* For a refusal that reaches the client in a message: counts it, and appends its text. */
void slv_proxy_call_note_refusal(slv_proxy_call *call, const slv_proxy_refusal *refusal,
                                 slv_writer *text);

/* For a proxy that stops. */
bool slv_proxy_calls_are_busy(const slv_proxy *proxy);
void slv_proxy_calls_abort(slv_proxy *proxy);

#endif
