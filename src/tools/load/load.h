/* Sends a workload on its schedule, whatever becomes of the transactions before.
 *
 * Senders, each a thread, wait for a transaction's moment, build it and have it signed. One event
 * loop then takes it through the Gateway, has it sealed if that is due, and reads the peer's blocks
 * for its commit. A slow signer makes senders late, and that time counts: every latency starts at
 * the scheduled moment. */
#ifndef SLV_TOOLS_LOAD_LOAD_H
#define SLV_TOOLS_LOAD_LOAD_H

#include "client/sealer.h"
#include "tools/load/results.h"

#define SLV_LOAD_SENDERS             8
#define SLV_LOAD_IN_FLIGHT_MAX_BYTES ((size_t)512 << 20)

/* It owns the gateways, the sealer and the signer's clients. */
typedef struct slv_load {
    const slv_workload *work;
    slv_gateway *gateway;
    size_t in_flight_max;
    bool hashes_payloads; /* for the results' entries */

    slv_sealer sealer;
    slv_gateway *rollup_gateway; /* for a sealer that owes roll-ups */
    const char *sign_key;  /* in place of seals: signs the payload, for the slots that take that */
    int64_t sign_delay_ns; /* added to each signature */
    /* One for each sender, and the last for the gateway's loop. */
    slv_signer_client *signers[SLV_LOAD_SENDERS + 1];

    void (*progress)(size_t settled, size_t total); /* may be NULL */
} slv_load;

void slv_load_clear(slv_load *load);

/* Once for a load. `results` starts zeroed. Failed transactions are in the results, and no failure
 * of this call. SIGINT or SIGTERM ends the schedule early, and a second one the wait for commits.
 */
SLV_MUST_CHECK slv_status slv_load_run(slv_load *load, slv_load_results *results, slv_error *err);
/* Then posts the roll-ups that its sealer still owes. */
SLV_MUST_CHECK slv_status slv_load_finish_rollups(slv_load *load, slv_error *err);

#endif
