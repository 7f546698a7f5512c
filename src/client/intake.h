/* Takes a ledger's records into the store, by the rules of the keyring. It does not ask a peer, and
 * is for one thread at a time. */
#ifndef SLV_CLIENT_INTAKE_H
#define SLV_CLIENT_INTAKE_H

#include "client/stored_keyring.h"

/* A record as it stands in a block, whether or not it counts. */
typedef struct slv_seen_record {
    slv_record record;
    uint64_t block;
    bool is_endorsed;           /* its transaction, well or not */
    const slv_keyring *keyring; /* so far; it has the keys that a roll-up names */
} slv_seen_record;

/* It may see a block again, and on two threads at once. Its failure fails the block. */
typedef struct slv_record_watcher {
    slv_status (*see)(void *context, const slv_seen_record *seen, slv_error *err);
    void *context;
} slv_record_watcher;

/* Set `keys` as its header says, and `position`, and zero the rest. */
typedef struct slv_intake {
    slv_stored_keyring keys;
    slv_position position; /* of what has been taken, saved or not */
    bool lacks_codes;      /* as an orderer's blocks do; each record then counts as if valid */
    slv_record_watcher watcher;

    struct slv_unsaved *unsaved;
    slv_arena unsaved_memory;
    bool has_lost_block; /* whose records the store must not give again */

    uint64_t ignored; /* records, since the caller last reset this */
    slv_error last_ignored;
} slv_intake;

void slv_intake_clear(slv_intake *intake);

/* The block at the position. It fails if that does not follow the one before. */
SLV_MUST_CHECK slv_status slv_intake_add_block(slv_intake *intake, const slv_block *block,
                                               slv_error *err);

/* Of any block, only the channel's configuration, if it holds that. */
SLV_MUST_CHECK slv_status slv_intake_add_configuration(slv_intake *intake, const slv_block *block,
                                                       slv_error *err);

/* One record, which leaves the position alone. `counts` is false for one that is ignored. */
SLV_MUST_CHECK slv_status slv_intake_add_record(slv_intake *intake, const slv_stored_record *record,
                                                bool valid, bool *counts, slv_error *err);

/* Whether it holds so much that it should be saved before more is added. */
bool slv_intake_is_full(const slv_intake *intake);

/* Stores what has been taken in one commit, `with_position` or without. */
SLV_MUST_CHECK slv_status slv_intake_save(slv_intake *intake, bool with_position, slv_error *err);

#endif
