/* The signing log: who signed which digest with which key, one hash-chained line each.
 * Any number of threads may append at once; only one process has the file. docs/signing-log.md */
#ifndef SLV_SERVICES_SIGNER_LOG_SIGNING_LOG_H
#define SLV_SERVICES_SIGNER_LOG_SIGNING_LOG_H

#include "client/signer/name.h"
#include "crypto/hash.h"
#include "services/signer/store/keystore.h"

typedef struct slv_signing_log slv_signing_log;

/* Nothing here is text that a caller chose, apart from names that passed their check. */
typedef struct slv_signing_event {
    int64_t time_s;
    const char *event; /* one of our own words, such as "seal" */
    const slv_name *token;
    const slv_name *key;
    int64_t version;
    const uint8_t *digest; /* SLV_SHA384_BYTES */
    slv_view tx_id;        /* of a seal, once it is known to be the hash that it should be */
} slv_signing_event;

/* Creates the file if need be. SLV_E_UNAVAILABLE when another process writes to it. */
SLV_MUST_CHECK slv_status slv_signing_log_open(const char *path, slv_signing_log **log,
                                               slv_error *err);
/* Takes up the chain. From then on a thread syncs the file once a second, keeps its head in the
 * keystore and, if the file was renamed, goes on in a new one. `store` is the file at
 * `keystore_path`, is up to date and outlives the log; both are NULL to keep no head. */
SLV_MUST_CHECK slv_status slv_signing_log_start(slv_signing_log *log, slv_keystore *store,
                                                const char *keystore_path, slv_error *err);
void slv_signing_log_close(slv_signing_log *log);
SLV_DEFINE_AUTO(slv_signing_log, slv_signing_log_close)

/* On success the kernel has the whole line. On failure the file has none of it. */
SLV_MUST_CHECK slv_status slv_signing_log_append(slv_signing_log *log,
                                                 const slv_signing_event *event, slv_error *err);

/* False from a failed write until one succeeds, which the log tries by itself once a second. */
bool slv_signing_log_writable(slv_signing_log *log);

#endif
