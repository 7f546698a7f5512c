/* Takes records into a channel's view, in whatever order they come, and keeps those that count. */
#ifndef SLV_GUARD_INTAKE_H
#define SLV_GUARD_INTAKE_H

#include "guard/state.h"
#include "guard/view.h"

/* For one thread at a time. */
typedef struct slv_intake {
    slv_channel_view *view;
    slv_database *state;
    uint64_t last_turn; /* the latest block at which a rule or a revocation changes anything */
    struct slv_met_record *met;
    struct slv_met_record *waiting; /* refused so far, perhaps for want of their issuer */
    size_t waiting_bytes;
    bool unsettled; /* this scan has refused a record that the next may accept */
} slv_intake;

/* Also takes in what `state` has kept for the view's channel. */
SLV_MUST_CHECK slv_status slv_intake_start(slv_intake *intake, slv_channel_view *view,
                                           slv_database *state, slv_error *err);
void slv_intake_clear(slv_intake *intake);

/* False for a record that is in the view, or has been refused for good. */
bool slv_intake_wants(const slv_intake *intake, slv_view hash);
bool slv_intake_has_met(const slv_intake *intake, slv_view hash);
/* Whether a record is in the view, or has been refused for good. */
bool slv_intake_has_decided(const slv_intake *intake, slv_view hash);
SLV_MUST_CHECK slv_status slv_intake_offer(slv_intake *intake, const slv_kept_record *record,
                                           slv_error *err);
/* After a scan of the registry. Without `settled`, some records deserve one more scan. */
SLV_MUST_CHECK slv_status slv_intake_conclude(slv_intake *intake, bool *settled, slv_error *err);

void slv_intake_raise_height(slv_intake *intake, uint64_t height);
/* Whether a verdict could change with the height alone. */
bool slv_intake_awaits_block(const slv_intake *intake);

#endif
