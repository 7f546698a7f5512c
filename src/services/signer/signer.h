/* The signer without its sockets: a request goes in and a response comes out, on any thread. */
#ifndef SLV_SERVICES_SIGNER_SIGNER_H
#define SLV_SERVICES_SIGNER_SIGNER_H

#include "net/http/http.h"
#include "services/signer/log/signing_log.h"
#include "services/signer/rollups/rollups.h"
#include "services/signer/sealing/ledgers.h"
#include "services/signer/sealing/recent_seals.h"
#include "services/signer/store/key_cache.h"
#include "services/signer/telemetry.h"

typedef struct slv_signer {
    slv_keystore *store;
    slv_key_cache *cache;
    slv_recent_seals *recent;
    slv_ledgers *ledgers;        /* may be NULL */
    slv_signing_log *log;        /* may be NULL */
    slv_telemetry *telemetry;    /* may be NULL */
    slv_rollup_service *rollups; /* may be NULL */
    bool dev;                    /* a key without an enrolment seals for anyone */
} slv_signer;

/* A roll-up seal and a drain give a deferral. */
void slv_signer_handle(const slv_signer *signer, const slv_http_request *request,
                       slv_http_response *response);

/* Whether the route and the token alone let the request go on. If not, `response` says why. */
bool slv_signer_admit(const slv_signer *signer, const slv_http_request *request,
                      slv_http_response *response);

#endif
