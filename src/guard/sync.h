/* Bringing a channel's view up to date with the registry. It waits for the peer, so it belongs on a
 * thread of its own: a peer holds its ledger's lock while it waits for the guard.
 *
 * It polls the state, and follows no event stream. One of those is silent when idle, which a broken
 * one also is, and cannot replay on a peer that joined from a snapshot. */
#ifndef SLV_GUARD_SYNC_H
#define SLV_GUARD_SYNC_H

#include "client/registry.h"
#include "guard/intake.h"

/* Set `registry` and `interval_ms`, start `intake`, and zero the rest. */
typedef struct slv_sync {
    slv_registry_client registry;
    int64_t interval_ms;
    slv_intake intake;
    int64_t glanced_ms; /* when the revocations were last read */
    bool in_doubt;      /* one of them may yet count, once its issuer has been fetched */
    bool channel_checked;
    bool from_snapshot;
    bool settled; /* the view has every record up to `head` */
    slv_writer head;
    bool torn; /* a page of this scan came from another state than that of `head` */
    struct slv_placed_tx *placed; /* the blocks of the transactions met in this poll */
    slv_arena placed_memory;
} slv_sync;

SLV_MUST_CHECK slv_status slv_sync_poll(slv_sync *sync, slv_error *err);
void slv_sync_clear(slv_sync *sync);

#endif
