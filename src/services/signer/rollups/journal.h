/* The journal's file: the digests that wait for a roll-up, and the roll-ups that wait for a block.
 * What is on the ledger is deleted, and its space used again. Any thread may call these.
 *
 * Each digest has a stamp: the time at which it came, in Unix nanoseconds, made unique. A roll-up
 * has the stamp of its first digest. */
#ifndef SLV_SERVICES_SIGNER_ROLLUPS_JOURNAL_H
#define SLV_SERVICES_SIGNER_ROLLUPS_JOURNAL_H

#include "base/database.h"
#include "client/signer/name.h"
#include "evidence/formats/rollup.h"

/* Start from {.lock = -1}. */
typedef struct slv_journal {
    int lock;
    slv_database *database;
} slv_journal;

/* Creates the file if need be. SLV_E_UNAVAILABLE when another process has it. */
SLV_MUST_CHECK slv_status slv_journal_open(const char *path, slv_journal *journal, slv_error *err);
void slv_journal_close(slv_journal *journal);

/* A lane: the seals of one version of a key, on one channel, for one identity. */
typedef struct slv_lane_row {
    int64_t id;
    slv_name key;
    int64_t version;
    slv_record_origin origin;
    slv_view cert_issuer; /* the part of a key's identity that can change; empty if not known */
} slv_lane_row;

typedef struct slv_seal_count {
    uint64_t seals;
    int64_t first_stamp; /* meaningless without seals */
} slv_seal_count;

typedef struct slv_lane_state {
    slv_lane_row row;
    slv_seal_count loose;  /* in no roll-up yet */
    slv_seal_count rolled; /* in a stored one */
    int64_t last_stamp;
    uint64_t lost;
} slv_lane_state;

typedef slv_status slv_lane_visitor(void *context, const slv_lane_state *lane, slv_error *err);
/* Forgets the lanes in which nothing waits and nothing was lost, and visits the others. */
SLV_MUST_CHECK slv_status slv_journal_recover(slv_journal *journal, slv_lane_visitor *visit,
                                              void *context, slv_error *err);

typedef struct slv_journal_digest {
    int64_t stamp;
    slv_view digest;
    slv_view tag;
} slv_journal_digest;

/* Both are for use within a transaction on `database`. */
SLV_MUST_CHECK slv_status slv_journal_add_lane(slv_journal *journal, const slv_lane_row *lane,
                                               slv_error *err);
SLV_MUST_CHECK slv_status slv_journal_add_digest(slv_journal *journal, int64_t lane,
                                                 slv_journal_digest digest, slv_error *err);

typedef slv_status slv_digest_visitor(void *context, slv_journal_digest digest, slv_error *err);
/* The lane's oldest `count`. */
SLV_MUST_CHECK slv_status slv_journal_each_digest(slv_journal *journal, int64_t lane,
                                                  uint64_t count, slv_digest_visitor *visit,
                                                  void *context, slv_error *err);

typedef struct slv_journal_rollup {
    int64_t stamp;
    uint64_t seals;
    slv_view record;
    slv_view tag; /* empty if it has none */
} slv_journal_rollup;

/* In one step, stores the roll-up, unless it has no seals, and deletes the digests up to
 * `last_stamp`, of which `lost` are not in it. `next_stamp` becomes that of the oldest one left, if
 * any. */
SLV_MUST_CHECK slv_status slv_journal_roll_up(slv_journal *journal, int64_t lane,
                                              slv_journal_rollup rollup, int64_t last_stamp,
                                              uint64_t lost, int64_t *next_stamp, slv_error *err);

SLV_MUST_CHECK slv_status slv_journal_tag_rollup(slv_journal *journal, int64_t lane,
                                                 slv_journal_rollup rollup, slv_error *err);

/* Returns false to see no more. */
typedef bool slv_rollup_visitor(void *context, slv_journal_rollup rollup);
/* The lane's roll-ups from `first_stamp` on, in order. */
SLV_MUST_CHECK slv_status slv_journal_each_rollup(slv_journal *journal, int64_t lane,
                                                  int64_t first_stamp, slv_rollup_visitor *visit,
                                                  void *context, slv_error *err);
SLV_MUST_CHECK slv_status slv_journal_forget_rollups(slv_journal *journal, int64_t lane,
                                                     int64_t last_stamp, slv_error *err);
/* In one step, deletes the roll-up with this stamp and counts its seals as lost. */
SLV_MUST_CHECK slv_status slv_journal_lose_rollup(slv_journal *journal, int64_t lane, int64_t stamp,
                                                  uint64_t seals, slv_error *err);

#endif
