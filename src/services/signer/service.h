/* The signer on a socket, served by threads of its own. */
#ifndef SLV_SERVICES_SIGNER_SERVICE_H
#define SLV_SERVICES_SIGNER_SERVICE_H

#include "net/http/server.h"
#include "services/signer/log/signing_log.h"
#include "services/signer/rollups/rollups.h"
#include "services/signer/sealing/ledgers.h"
#include "services/signer/store/keystore.h"

#define SLV_SIGNER_CACHED_KEYS 512

typedef struct slv_signer_config {
    slv_keystore *store;               /* outlives the service */
    slv_signing_log *log;              /* likewise; may be NULL */
    const slv_rollups_config *rollups; /* may be NULL */
    const slv_ledgers_config *ledgers; /* may be NULL; has every channel of `rollups` */
    const char *recent_seals;          /* the file that replicas share; NULL for none */
    slv_address address;
    slv_tls_files tls; /* needed beyond loopback; the paths outlive the service */
    slv_http_limits limits;
    unsigned workers;   /* 0: one for each core */
    size_t cached_keys; /* 0: the default */
    int64_t drain_delay_ms;
    bool dev; /* a key without an enrolment seals for anyone */
} slv_signer_config;

/* Announces its address, and serves until a signal. The requests under way then finish, and the
 * roll-ups are drained. */
SLV_MUST_CHECK slv_status slv_signer_serve(const slv_signer_config *config, slv_error *err);

#endif
