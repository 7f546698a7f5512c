/* One pass through a peer's blocks: where it can start, and how it keeps up with the peer. */
#ifndef SLV_CLIENT_READING_H
#define SLV_CLIENT_READING_H

#include "base/clock.h"
#include "client/intake.h"
#include "client/peer_ledger.h"
#include "client/roots.h"

/* Times are on the steady clock. */
#define SLV_NEVER    INT64_MIN
#define SLV_FOR_EVER INT64_MAX

/* Set `ledger`, which is connected, and `store`, and zero the rest. */
typedef struct slv_reading {
    slv_peer_ledger *ledger;
    slv_key_store *store;
    slv_roots roots;
    slv_intake intake;
} slv_reading;

void slv_reading_clear(slv_reading *reading);

/* Starts the reading that leaves out no block that the peer has, from where it last stopped. If the
 * peer joined from a snapshot, this may first seed the store. */
SLV_MUST_CHECK slv_status slv_reading_start_whole(slv_reading *reading, slv_error *err);

/* Starts from the furthest position beyond `after` that a seed has left or, with `any_roots`, a
 * reading under other roots. It then goes on under those that are shared. SLV_E_NOT_FOUND, with
 * nothing in `err`, if there is none. */
SLV_MUST_CHECK slv_status slv_reading_start_ahead(slv_reading *reading, uint64_t after,
                                                  bool any_roots, slv_error *err);

/* Whether a root that `before` trusts, in blocks where `shared` does not, has revoked anything. If
 * so, a reading under `before` may have passed over a revocation that counts now: as a repeat, or
 * as the word of a revoked issuer. */
SLV_MUST_CHECK slv_status slv_dropped_roots_revoked(slv_key_store *store, const slv_roots *shared,
                                                    slv_view before, bool *revoked, slv_error *err);

typedef struct slv_reading_progress {
    uint64_t height;    /* the store has the records of the blocks below it */
    int64_t reached_ns; /* when the peer was asked for a height up to that, or SLV_NEVER */
    bool stored;        /* the store may have records that it lacked at the last report */
    bool lost;          /* records that could not be stored: the store is not whole */
} slv_reading_progress;

typedef struct slv_reading_host {
    /* Gets each step. It sets `wanted_ns` to have the peer asked at that time or later. Any status
     * but SLV_OK ends the reading. */
    slv_status (*report)(void *context, const slv_reading *reading,
                         const slv_reading_progress *progress, int64_t *wanted_ns, slv_error *err);
    void *context;
    int64_t poll_interval_ms;
    bool logs_junk;
} slv_reading_host;

/* Takes in blocks until the peer or the host fails. */
SLV_MUST_CHECK slv_status slv_reading_run(slv_reading *reading, const slv_reading_host *host,
                                          slv_error *err);

#endif
