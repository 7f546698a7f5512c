/* The inside of a view: key_view_threads.c fills it, and key_view.c answers from it. */
#ifndef SLV_CLIENT_KEY_VIEW_PARTS_H
#define SLV_CLIENT_KEY_VIEW_PARTS_H

#include <pthread.h>
#include <stdatomic.h>

#include "client/key_view.h"
#include "client/reading.h"

typedef enum slv_view_job {
    SLV_READ_WHOLE,    /* every block that the peer has, for as long as the view lasts */
    SLV_READ_AHEAD,    /* the newest blocks, while that reading is far behind */
    SLV_SEED,          /* gives the second a position, if it has none that serves */
    SLV_COMPARE_PEERS, /* asks each peer for its height, if there are several */
    SLV_VIEW_JOBS,
} slv_view_job;

typedef struct slv_view_thread {
    pthread_t id;
    bool started;
    slv_peer_ledger *ledger; /* all but the first have one only while they work */
} slv_view_thread;

struct slv_key_view {
    slv_key_view_config config; /* its trust file is the first, and serves to name the channel */
    slv_key_store *store;
    _Atomic(const slv_trust *) trust; /* in force; it changes under the lock */

    pthread_mutex_t lock; /* of all that follows */
    pthread_cond_t changed;
    slv_view_thread threads[SLV_VIEW_JOBS];
    bool stopping;
    slv_roots all_roots;
    const slv_trust *roots_from; /* the version that brought them: work under any other must end */
    bool has_own_position;       /* under those roots, from a seed or from the whole reading */

    /* What lookups get. */
    slv_roots roots;
    slv_stored_keyring keys;
    uint64_t height;
    int64_t fresh_ns; /* when the peer was asked for a height that has been reached, or SLV_NEVER */

    /* How the whole reading fares. */
    int64_t behind_ns;  /* since when it has not reached the peer, or SLV_NEVER */
    int64_t reading_ns; /* since when it has been taking blocks meanwhile, or SLV_NEVER */
    uint64_t whole_height;
    uint64_t peer_height;
    bool was_whole; /* it has reached the peer at some time */
    slv_error failure;
    int64_t failed_ns;

    uint64_t known_height; /* with several peers, the greatest that one has reported */
    int64_t known_ns;      /* when that was learnt */

    uint64_t seeds;    /* that were completed */
    int64_t wanted_ns; /* the latest time from which somebody awaits the view */
};

static inline bool slv_key_view_has_all_roots(const slv_key_view *view)
{
    return slv_view_equal(view->roots.encoded, view->all_roots.encoded);
}

SLV_MUST_CHECK slv_status slv_key_view_start_threads(slv_key_view *view, slv_error *err);
void slv_key_view_stop_threads(slv_key_view *view);
/* With the lock, once `roots_from` has changed. */
void slv_key_view_read_again(slv_key_view *view);

/* key_view_peers.c */

/* slv_peer_ledger_connect, to a peer that is not known to lag. Without the lock. */
SLV_MUST_CHECK slv_status slv_key_view_connect(slv_key_view *view, slv_peer_ledger *ledger,
                                               slv_error *err);
/* With the lock. Takes `reached_ns` from a reading that another peer is ahead of, and fails it once
 * its peer has had time to catch up. */
SLV_MUST_CHECK slv_status slv_key_view_discount(slv_key_view *view, const slv_reading *reading,
                                                slv_reading_progress *progress, slv_error *err);
void *slv_key_view_keep_comparing(void *argument);

#endif
