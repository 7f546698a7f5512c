/* The proxy's signers, as one. A seal is asked of each in turn until one makes it, and those that
 * were last seen down come last. So they may be replicas, or hold different identities' keys. */
#ifndef SLV_SERVICES_PROXY_SEALING_SIGNERS_H
#define SLV_SERVICES_PROXY_SEALING_SIGNERS_H

#include <stdatomic.h>

#include "client/signer/client.h"
#include "evidence/formats/envelope_seal.h"
#include "services/proxy/config.h"
#include "services/proxy/refusal.h"

typedef struct slv_proxy_signer {
    const char *url;
    slv_signer_client *client;
    atomic_bool is_down; /* any thread may read it */
    slv_signer_pending probe;
} slv_proxy_signer;

/* Start from {0}. It must not move. */
typedef struct slv_proxy_signers {
    slv_proxy_signer all[SLV_PROXY_SIGNERS_MAX];
    size_t count;
    const char *mode;
    int64_t timeout_ms;
    struct event *probe_timer;
    struct event *turn; /* the queue may move */
    struct slv_proxy_seal_request *queue;
    size_t asking;
} slv_proxy_signers;

/* Reads the tokens, and dials once the loop runs. */
SLV_MUST_CHECK slv_status slv_proxy_signers_init(slv_proxy_signers *signers,
                                                 const slv_proxy_config *config, slv_loop *loop,
                                                 slv_error *err);
/* After every request has ended or been cancelled. */
void slv_proxy_signers_clear(slv_proxy_signers *signers);

/* Set the first three members, and zero the rest. It must not move. */
typedef struct slv_proxy_seal_request {
    const slv_seal_subject *subject;
    /* Once, and perhaps before the start returns. It may free the request. With no refusal, `seal`
     * holds a Seal message. */
    void (*done)(const slv_proxy_refusal *refusal, void *user);
    void *user;
    slv_writer seal;
    slv_algorithm algorithm; /* these two are what the signer says of the seal's key */
    int64_t enrolment_version;

    slv_proxy_signers *signers;
    enum {
        SLV_SEAL_IDLE,
        SLV_SEAL_QUEUED,
        SLV_SEAL_ASKED
    } stage;
    int64_t queued_ms;
    struct slv_proxy_seal_request *prev, *next;
    slv_proxy_signer *asked;
    bool tried[SLV_PROXY_SIGNERS_MAX];
    slv_signer_pending pending;
    slv_proxy_refusal refusal; /* the most telling so far */
} slv_proxy_seal_request;

void slv_proxy_seal_request_start(slv_proxy_seal_request *request, slv_proxy_signers *signers);
/* Abandons it if it is under way, and `done` does not follow. */
void slv_proxy_seal_request_clear(slv_proxy_seal_request *request);

#endif
