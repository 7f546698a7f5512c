/* A service's signers, as one. A seal is asked of each in turn until one makes it, and those that
 * were last seen down come last. So they may be replicas, or hold different identities' keys. */
#ifndef SLV_SERVICE_SIGNERS_H
#define SLV_SERVICE_SIGNERS_H

#include <stdatomic.h>

#include "client/signer/client.h"
#include "evidence/formats/envelope_seal.h"
#include "evidence/rules/fault.h"
#include "service/config_file.h"
#include "service/service.h"

#define SLV_SIGNERS_MAX 16

typedef struct slv_signer_endpoint {
    slv_http_client_config http;
    const char *token_file; /* in place of http.token, unless it is NULL */
} slv_signer_endpoint;

typedef struct slv_signers_config {
    slv_signer_endpoint all[SLV_SIGNERS_MAX];
    size_t count;       /* a file may leave them to the environment */
    const char *mode;   /* of the seals; NULL for each key's own */
    int64_t timeout_ms; /* 0 for the default */
} slv_signers_config;

/* From the keys `signers`, `mode` and `signer_timeout` of a configuration file. */
SLV_MUST_CHECK slv_status slv_signers_config_read(const slv_config_file *file, const slv_yaml *top,
                                                  slv_signers_config *config, slv_error *err);
/* Makes "inline", "rollup" or "auto", in any case, the mode. */
SLV_MUST_CHECK slv_status slv_signers_config_set_mode(slv_signers_config *config, const char *name,
                                                      slv_error *err);

typedef struct slv_pooled_signer {
    const char *url;
    slv_signer_client *client;
    atomic_bool is_down; /* any thread may read it */
    slv_signer_pending probe;
} slv_pooled_signer;

/* Start from {0}. It must not move. */
typedef struct slv_signers {
    slv_pooled_signer all[SLV_SIGNERS_MAX];
    size_t count;
    const char *mode;
    int64_t timeout_ms;
    struct event *probe_timer;
    struct event *turn; /* the queue may move */
    struct slv_seal_request *queue;
    struct slv_seal_request *newcomers; /* the two take turns */
    bool is_newcomers_turn;
    size_t asking;
    char metric_name[80];
    slv_metric *metric;
} slv_signers;

/* Reads the tokens, adds a metric, and dials once the service's loop runs. */
SLV_MUST_CHECK slv_status slv_signers_init(slv_signers *signers, const slv_signers_config *config,
                                           const slv_service *service, slv_error *err);
/* After every request has ended or been cancelled. */
void slv_signers_clear(slv_signers *signers);

/* For a service's `check_ready` and `collect`. */
SLV_MUST_CHECK slv_status slv_signers_check_ready(const slv_signers *signers, slv_error *err);
void slv_signers_collect(const slv_signers *signers);

/* Set the first four members, and zero the rest. It must not move. */
typedef struct slv_seal_request {
    const slv_seal_subject *subject;
    /* Once, and perhaps before the start returns. It may free the request. With no failure, `seal`
     * holds a Seal message. A failure is SLV_E_NOT_FOUND if no signer has a key for the identity,
     * SLV_E_DENIED if one refused, and otherwise SLV_E_UNAVAILABLE. */
    void (*done)(const slv_error *failure, void *user);
    void *user;
    /* Its identity is not known to have a key. A flood of such requests delays only its like. */
    bool is_newcomer;
    slv_writer seal;
    slv_algorithm algorithm; /* these two are what the signer says of the seal's key */
    int64_t enrolment_version;
    slv_fault fault; /* of a refusal: that the key is revoked, has expired or is another's */

    slv_signers *signers;
    enum {
        SLV_SEAL_IDLE,
        SLV_SEAL_QUEUED,
        SLV_SEAL_ASKED
    } stage;
    int64_t queued_ms;
    struct slv_seal_request *prev, *next;
    slv_pooled_signer *asked;
    bool tried[SLV_SIGNERS_MAX];
    slv_signer_pending pending;
    slv_error failure; /* the most telling so far */
} slv_seal_request;

void slv_seal_request_start(slv_seal_request *request, slv_signers *signers);
/* Abandons it if it is under way, and `done` does not follow. */
void slv_seal_request_clear(slv_seal_request *request);

#endif
