/* Why the proxy refuses a call, in the words and the status that reach its client. */
#ifndef SLV_SERVICES_PROXY_REFUSAL_H
#define SLV_SERVICES_PROXY_REFUSAL_H

#include "evidence/rules/fault.h"
#include "fabric/broadcast.h"
#include "net/grpc/status.h"

/* A fault of a seal is a cause with the same number. These come after them. */
typedef enum slv_proxy_cause {
    SLV_PROXY_MALFORMED_REQUEST = SLV_FAULTS,
    SLV_PROXY_ALREADY_SEALED,
    SLV_PROXY_BAD_CREATOR_SIGNATURE,
    SLV_PROXY_UNKNOWN_CHANNEL,
    SLV_PROXY_NO_KEY,
    SLV_PROXY_NO_ENDORSER,
    SLV_PROXY_BAD_ENDORSEMENT,
    SLV_PROXY_ENDORSE_AGAIN,
    SLV_PROXY_SIGNER_REFUSED,
    SLV_PROXY_SIGNER_UNAVAILABLE,
    SLV_PROXY_KEYS_UNAVAILABLE,
    SLV_PROXY_PEER_UNAVAILABLE,
    SLV_PROXY_ORDERER_UNAVAILABLE,
    SLV_PROXY_BAD_TOKEN,
    SLV_PROXY_TLS_BINDING,
    SLV_PROXY_NO_DISCOVERY,
    SLV_PROXY_SLOW_REQUEST,
    SLV_PROXY_OVERLOADED,
    SLV_PROXY_STOPPING,
    SLV_PROXY_CAUSES,
} slv_proxy_cause;

typedef struct slv_proxy_refusal {
    slv_proxy_cause cause;
    slv_error why;
} slv_proxy_refusal;

/* As slv_fail. */
#define slv_proxy_fail(refusal, its_cause, hint, ...)                                              \
    ((refusal)->cause = (slv_proxy_cause)(its_cause),                                              \
     slv_fail(&(refusal)->why, SLV_E_DENIED, hint, __VA_ARGS__))

/* Gives `status`, of a call that has left its error in `refusal->why`, a cause. */
static inline slv_status slv_proxy_blame(slv_proxy_refusal *refusal, slv_proxy_cause cause,
                                         slv_status status)
{
    if (status != SLV_OK) {
        refusal->cause = status == SLV_E_MEMORY ? SLV_PROXY_OVERLOADED : cause;
    }
    return status;
}

typedef struct slv_proxy_cause_info {
    const char *code; /* stable, such as "no_key" */
    /* UNAVAILABLE and 503 are what clients try again, so only a passing cause has them. */
    slv_grpc_code grpc;
    slv_fabric_status broadcast;
    const char *remedy; /* for an error that brings none */
} slv_proxy_cause_info;

slv_proxy_cause_info slv_proxy_cause_describe(slv_proxy_cause cause);

/* Appends "selvage proxy refused (code=CODE, retry=yes|no): REASON; REMEDY", as valid UTF-8. */
void slv_write_proxy_refusal(slv_writer *out, const slv_proxy_refusal *refusal);

#endif
