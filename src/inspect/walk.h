/* Goes through a range of one channel's blocks, on disk or at a peer, and judges none of them. */
#ifndef SLV_INSPECT_WALK_H
#define SLV_INSPECT_WALK_H

#include "audit/input.h"
#include "audit/merge.h"

/* Start from {.input = ..., .first = ..., .last = ...}, and do not move it once it is open. */
typedef struct slv_walk {
    const slv_audit_input *input;
    uint64_t first; /* the lowest number that is still wanted */
    uint64_t last;
    bool ended;

    slv_sources sources;
    slv_merge merge;
    slv_audit_result trouble; /* damage, torn tails and copies that disagree */

    uint64_t peer_height;
    bool subscribed;
    slv_writer fetched;
    slv_block block;
} slv_walk;

void slv_walk_clear(slv_walk *walk);

/* SLV_E_FORMAT when a path names a file that holds something other than blocks. */
SLV_MUST_CHECK slv_status slv_walk_open(slv_walk *walk, slv_error *err);

/* Whether all that it has to read is one block, as `peer channel fetch` saves it. */
SLV_MUST_CHECK slv_status slv_walk_is_one_fetched_block(const slv_walk *walk, bool *is,
                                                        slv_error *err);

/* Narrows the range to the first block with this transaction, if a peer's index can tell. */
SLV_MUST_CHECK slv_status slv_walk_seek(slv_walk *walk, slv_view tx_id, slv_error *err);

/* `*block` lasts until the next call, and is NULL at the end. Damage ends only its own file. */
SLV_MUST_CHECK slv_status slv_walk_next(slv_walk *walk, const slv_block **block, slv_error *err);

/* Logs what was met on the way as warnings. If `damage_matters`, the first damage is SLV_E_FORMAT
 * instead. */
SLV_MUST_CHECK slv_status slv_walk_report(const slv_walk *walk, bool damage_matters,
                                          slv_error *err);

#endif
