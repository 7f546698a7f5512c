/* Turns files that may overlap into one rising sequence of blocks. A file is open only while it
 * has the current block, so ten thousand single blocks cost one descriptor. */
#ifndef SLV_AUDIT_INPUT_MERGE_H
#define SLV_AUDIT_INPUT_MERGE_H

#include "audit/checks/chain.h"
#include "audit/input/sources.h"

/* Start from {.waiting = the sources in order, .result = ...}. Damage, torn tails and copies that
 * disagree are reported to `result`. */
typedef struct slv_merge {
    const slv_source *waiting;
    slv_audit_result *result;
    struct slv_merge_cursor *cursors;
    uint64_t bytes_passed; /* of all files, read or given up */
} slv_merge;

void slv_merge_clear(slv_merge *merge);

/* Gives a copy with validation codes where there is one. It lasts until the next call, and its
 * `block` is NULL at the end. */
SLV_MUST_CHECK slv_status slv_merge_next(slv_merge *merge, slv_block_copy *next, slv_error *err);

#endif
