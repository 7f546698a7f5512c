/* The signer on a socket, served by threads of its own. */
#ifndef SLV_SIGNER_SERVICE_H
#define SLV_SIGNER_SERVICE_H

#include "net/http/server.h"
#include "signer/keystore.h"
#include "signer/ledgers.h"
#include "signer/rollups/rollups.h"
#include "signer/signing_log.h"

#define SLV_SIGNER_CACHED_KEYS 512

typedef struct slv_signer_config {
    slv_keystore *store;               /* outlives the service */
    slv_signing_log *log;              /* likewise; may be NULL */
    const slv_rollups_config *rollups; /* may be NULL */
    const slv_ledgers_config *ledgers; /* may be NULL; has every channel of `rollups` */
    const char *recent_seals;          /* the file that replicas share; NULL for none */
    slv_address address;
    slv_tls_files tls;      /* needed beyond loopback; the paths outlive the service */
    slv_http_limits limits; /* each 0 picks its default */
    unsigned workers;       /* 0: one for each core */
    size_t cached_keys;     /* 0: the default */
    bool dev;               /* a key without an enrolment seals for anyone */
} slv_signer_config;

typedef struct slv_signer_service slv_signer_service;

/* From the first start on, cJSON wipes what it frees, in the whole process: requests and
 * responses hold private keys and tokens. */
SLV_MUST_CHECK slv_status slv_signer_start(const slv_signer_config *config,
                                           slv_signer_service **service, slv_error *err);
/* Lets the requests under way finish, drains the roll-ups, and releases the service. */
void slv_signer_stop(slv_signer_service *service);
SLV_DEFINE_AUTO(slv_signer_service, slv_signer_stop)

/* From now on /readyz fails and each response closes its connection. Requests are still served. */
void slv_signer_drain(slv_signer_service *service);
/* Reads the TLS files again. After a failure the old ones stay in use. */
SLV_MUST_CHECK slv_status slv_signer_reload(slv_signer_service *service, slv_error *err);

/* With the port that it got. As text, it is what a client takes for a URL. */
const slv_address *slv_signer_address(const slv_signer_service *service);

#endif
