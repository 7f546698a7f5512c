/* Goes through a range of one channel's blocks, on disk or at a peer, and judges none of them. */
#ifndef SLV_TOOLS_INSPECT_RANGE_READER_H
#define SLV_TOOLS_INSPECT_RANGE_READER_H

#include "audit/input/input.h"
#include "audit/input/merge.h"

/* Start from {.input = ..., .first = ..., .last = ...}, and do not move it once it is open. */
typedef struct slv_range_reader {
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
} slv_range_reader;

void slv_range_reader_clear(slv_range_reader *reader);

/* SLV_E_FORMAT when a path names a file that holds something other than blocks. */
SLV_MUST_CHECK slv_status slv_range_reader_open(slv_range_reader *reader, slv_error *err);

/* Whether all that it has to read is one block, as `peer channel fetch` saves it. */
SLV_MUST_CHECK slv_status slv_range_reader_is_one_fetched_block(const slv_range_reader *reader,
                                                                bool *is, slv_error *err);

/* Reads block 0 for its header hash, and its channel's name. Both stay empty where that cannot be
 * had, as from a peer that joined from a snapshot. Call it before `input` is read otherwise. */
void slv_range_reader_find_genesis(const slv_audit_input *input, slv_writer *genesis,
                                   slv_writer *channel);

/* Narrows the range to the first block with this transaction, if a peer's index can tell. */
SLV_MUST_CHECK slv_status slv_range_reader_seek(slv_range_reader *reader, slv_view tx_id,
                                                slv_error *err);

/* `*block` lasts until the next call, and is NULL at the end. Damage ends only its own file. */
SLV_MUST_CHECK slv_status slv_range_reader_next(slv_range_reader *reader, const slv_block **block,
                                                slv_error *err);

/* Logs what was met on the way as warnings. If `damage_matters`, the first damage is SLV_E_FORMAT
 * instead. */
SLV_MUST_CHECK slv_status slv_range_reader_report(const slv_range_reader *reader,
                                                  bool damage_matters, slv_error *err);

#endif
