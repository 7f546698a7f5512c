/* The parts of the roll-ups.
 *
 *   rollups.c  starts and stops the threads
 *   lane.c     what waits, for each version of a key on each channel
 *   upgrade.c  tags the roll-ups that were stored under a keystore of version 1
 *   choice.c   inline or rolled up, and the fallbacks
 *   commit.c   one thread: puts digests on the disk, many to a commit
 *   cut.c      turns a lane's digests into signed, stored roll-ups
 *   prover.c   which version of the key signs them, and signs a stored one anew for a successor
 *   poster.c   a thread for each channel: cuts what is due, and gets it into a block
 *   drain.c    those who wait for that */
#ifndef SLV_SERVICES_SIGNER_ROLLUPS_INTERNAL_H
#define SLV_SERVICES_SIGNER_ROLLUPS_INTERNAL_H

#include <pthread.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

#include "base/clock.h"
#include "client/key_view.h"
#include "client/registry.h"
#include "services/signer/rollups/journal.h"
#include "services/signer/rollups/pace.h"
#include "services/signer/rollups/rollups.h"
#include "services/signer/store/data_key.h"

#define SLV_NOT_DUE INT64_MAX

typedef struct slv_poster {
    slv_rollup_service *rollups;
    slv_registry_client registry;
    slv_key_view *view;
    pthread_t thread;
    bool running;
    bool channel_checked;

    pthread_cond_t wake;
    slv_lane *lanes;  /* the one that was served longest ago comes first */
    uint64_t backlog; /* with the digests on their way to the disk */
    int64_t retry_ns;
    unsigned failures; /* in a row */
    slv_error trouble; /* the last of them */
} slv_poster;

/* A lane lasts as long as the roll-ups do. */
struct slv_lane {
    slv_lane_row row;    /* never changes, and borrows from `identity` */
    slv_writer identity; /* its key in the table */
    slv_poster *poster;  /* NULL if an earlier run had a channel that this one has not */

    bool stored; /* the committer's alone: the journal has `row` */

    /* The poster's alone. With `number` 0, the next roll-up opens a series. */
    uint8_t series[SLV_ROLLUP_SERIES_BYTES];
    uint64_t number;
    uint8_t link[SLV_ROLLUP_LINK_BYTES];

    uint64_t arriving; /* digests on their way to the disk */
    slv_seal_count loose;
    slv_seal_count rolled;
    uint64_t lost;         /* seals that can never be proven, since the journal was made */
    bool stranded;         /* its version is revoked, and none can take its place yet */
    int64_t hurried_stamp; /* digests up to here do not wait for their batch to close */
    uint64_t last_block;
    slv_pace pace;
    int64_t retry_ns;
    slv_error trouble; /* of this lane alone */

    UT_hash_handle hh;
    slv_lane *prev;
    slv_lane *next;
};

struct slv_rollup_service {
    slv_rollups_keys keys;
    slv_journal journal;
    slv_batching batching;
    uint64_t backlog_max;
    int64_t stop_ms;
    int64_t epoch_ns; /* from the steady clock to stamps */
    slv_poster *posters;
    size_t poster_count;
    pthread_t committer;
    bool committing;

    /* Held from a change to the table of digests until the counts show it. Taken before `lock`. */
    pthread_mutex_t disk;
    /* Guards the rest, and what changes in lanes and posters. Never held during I/O. */
    pthread_mutex_t lock;
    pthread_cond_t wake; /* the committer */
    slv_lane *lanes;
    int64_t last_lane_id;
    int64_t last_stamp;
    slv_rollups_wait *unwritten;
    slv_rollups_wait *drains;
    int64_t journal_retry_ns;
    int64_t fell_back_ns[SLV_FALLBACK_COUNT];
    slv_rollups_stats stats;
    bool stopping;
};

/* The time, on the scale of stamps. It never goes back, whatever the wall clock does. */
int64_t slv_rollups_now(const slv_rollup_service *rollups);

/* The caller of these holds `lock`. */
void slv_rollups_sleep(slv_rollup_service *rollups, pthread_cond_t *wake, int64_t until_ns);
void slv_rollups_fall_back(slv_rollup_service *rollups, slv_fallback fallback, const slv_name *key);
/* Adds the lane if there is none of that origin. */
SLV_MUST_CHECK slv_status slv_lane_find(slv_rollup_service *rollups, const slv_lane_row *row,
                                        slv_lane **lane, slv_error *err);
/* Of seals that have just left its counts. The journal has the loss already. */
void slv_lane_count_loss(slv_lane *lane, uint64_t seals);
/* Of the oldest digest that is on the disk and not on the ledger, or SLV_NOT_DUE. */
int64_t slv_lane_first_stamp(const slv_lane *lane);
/* When its loose digests are to become a roll-up, or SLV_NOT_DUE. */
int64_t slv_lane_cut_time(const slv_lane *lane, slv_batching batching);
/* Ends the drains that are done or out of time, and gives the next deadline. */
int64_t slv_drains_review(slv_rollup_service *rollups);

/* The caller of these does not. */
SLV_MUST_CHECK slv_status slv_lanes_recover(slv_rollup_service *rollups, slv_error *err);
SLV_MUST_CHECK slv_status slv_lanes_upgrade(slv_rollup_service *rollups, const char *path,
                                            slv_error *err);
void slv_lanes_free(slv_rollup_service *rollups);
SLV_MUST_CHECK slv_status slv_lane_tag(const slv_rollup_service *rollups, const slv_lane *lane,
                                       slv_view digest, uint8_t tag[SLV_ROW_TAG_BYTES],
                                       slv_error *err);
SLV_MUST_CHECK slv_status slv_lane_tag_rollup(const slv_rollup_service *rollups,
                                              const slv_lane *lane, slv_view record,
                                              uint8_t tag[SLV_ROW_TAG_BYTES], slv_error *err);
void slv_drain_at_stop(slv_rollup_service *rollups);
void *slv_committer_run(void *rollups);
void *slv_poster_run(void *poster);

/* The version of a key that signs a lane's roll-ups. Start from {0}. */
typedef struct slv_prover {
    slv_key_info key;
    int64_t version;
    slv_key_lease lease;
} slv_prover;

/* SLV_E_DENIED while the lane's version is revoked and no other can take its place. */
SLV_MUST_CHECK slv_status slv_prover_find(const slv_lane *lane, slv_prover *prover, slv_error *err);
void slv_prover_clear(slv_prover *prover);

/* Whether a revocation overtook what that version posted in `block`, so that it proves nothing. */
SLV_MUST_CHECK slv_status slv_prover_was_late(const slv_lane *lane, slv_view key_id, uint64_t block,
                                              bool *late, slv_error *err);

/* Signs these digests, at this place in a series, into the empty `out`, and logs that. */
SLV_MUST_CHECK slv_status slv_prover_sign(const slv_prover *prover, const slv_lane *lane,
                                          slv_rollup rollup, slv_writer *out,
                                          uint8_t link[SLV_ROLLUP_LINK_BYTES], slv_error *err);

/* Writes what to post for a stored roll-up into the empty `out`: the very record if that is still
 * good, or else its digests signed anew. Nothing, unless it is `intact`. */
SLV_MUST_CHECK slv_status slv_prover_adopt(const slv_prover *prover, const slv_lane *lane,
                                           slv_view stored, slv_view tag, slv_writer *out,
                                           bool *intact, slv_error *err);

/* Turns the lane's digests that are due into stored roll-ups. */
SLV_MUST_CHECK slv_status slv_lane_cut(slv_lane *lane, const slv_prover *prover, slv_error *err);

#endif
