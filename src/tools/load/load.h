/* Sends a workload on its schedule, whatever becomes of the transactions before.
 *
 * Senders, each a thread, wait for a transaction's moment, build it and have it signed. One event
 * loop then takes it through the Gateway, and reads the peer's blocks for its commit. A slow signer
 * makes senders late, and that time counts: every latency starts at the scheduled moment. */
#ifndef SLV_TOOLS_LOAD_LOAD_H
#define SLV_TOOLS_LOAD_LOAD_H

#include "client/peer/gateway.h"
#include "client/signer/client.h"
#include "evidence/formats/seal.h"
#include "tools/load/results.h"

#define SLV_LOAD_SENDERS             8
#define SLV_LOAD_IN_FLIGHT_MAX_BYTES ((size_t)512 << 20)

/* Start from {0}. It owns the gateway and the signer's clients. */
typedef struct slv_load {
    const slv_workload *work;
    slv_gateway *gateway;
    size_t in_flight_max;
    bool hashes_payloads; /* for the results' entries */

    /* At most one of the two keys, and then a client for each sender. */
    const char *seal_key;
    slv_seal_mode seal_mode; /* 0 for the key's own */
    const char *sign_key;    /* signs the payload, for the slots of a signature and a public key */
    int64_t sign_delay_ns;   /* added to each call of the signer */
    slv_signer_client *signers[SLV_LOAD_SENDERS];

    void (*progress)(size_t settled, size_t total); /* may be NULL */
} slv_load;

void slv_load_clear(slv_load *load);

/* Once for a load. `results` starts zeroed. Failed transactions are in the results, and no failure
 * of this call. SIGINT or SIGTERM ends the schedule early, and a second one the wait for commits.
 */
SLV_MUST_CHECK slv_status slv_load_run(slv_load *load, slv_load_results *results, slv_error *err);

#endif
