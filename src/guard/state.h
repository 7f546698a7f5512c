/* The records that the guard has accepted, on disk. A revocation that it once saw must outlast a
 * peer that is rolled back or that lies, and a restart need not fetch every key again. */
#ifndef SLV_GUARD_STATE_H
#define SLV_GUARD_STATE_H

#include "base/database.h"

#define SLV_UNPLACED UINT64_MAX /* the block of a record from before the peer's snapshot */

typedef struct slv_kept_record {
    slv_view hash;
    slv_view bytes;
    uint64_t block;
} slv_kept_record;

/* Creates the file if it is not there. Several guards may share one. */
SLV_MUST_CHECK slv_status slv_guard_state_open(const char *path, slv_database **state,
                                               slv_error *err);

/* Whether opening it would work. Changes nothing. */
SLV_MUST_CHECK slv_status slv_guard_state_check(const char *path, slv_error *err);

SLV_MUST_CHECK slv_status slv_guard_state_keep(slv_database *state, slv_view genesis,
                                               const slv_kept_record *record, slv_error *err);

typedef slv_status slv_kept_visitor(void *context, const slv_kept_record *record, slv_error *err);
SLV_MUST_CHECK slv_status slv_guard_state_read(slv_database *state, slv_view genesis,
                                               slv_kept_visitor *visit, void *context,
                                               slv_error *err);

#endif
