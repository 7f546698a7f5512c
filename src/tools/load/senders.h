/* The threads that keep a load's schedule, and prepare each transaction for endorsement. */
#ifndef SLV_TOOLS_LOAD_SENDERS_H
#define SLV_TOOLS_LOAD_SENDERS_H

#include "net/loop.h"
#include "tools/load/load.h"

typedef struct slv_load_proposal {
    size_t number;
    slv_error failure; /* its status is SLV_OK if `proposed` is ready */
    slv_writer proposed;
    struct slv_load_proposal *prev, *next;
} slv_load_proposal;

void slv_load_proposal_free(slv_load_proposal *proposal);

/* Call it after each signature. */
void slv_load_delay_signing(const slv_load *load);

typedef struct slv_senders slv_senders;

/* Reaches the signer, and then starts the clock, of which `*start_ns` is the steady time. A sender
 * fills in the first two phases of a transaction's entry, and raises `ready`. */
SLV_MUST_CHECK slv_status slv_senders_start(slv_load *load, slv_load_entry *entries,
                                            struct event *ready, slv_senders **senders,
                                            int64_t *start_ns, slv_error *err);
/* Waits for the threads. Accepts NULL. */
void slv_senders_free(slv_senders *senders);

/* The oldest that is prepared, or NULL. `*lost` is set once memory ran out for one. */
slv_load_proposal *slv_senders_take(slv_senders *senders, bool *lost);

/* Ends the schedule, and says how many transactions it had by then. */
size_t slv_senders_stop(slv_senders *senders);
/* After that: waits until all of those are prepared. */
void slv_senders_join(slv_senders *senders);

#endif
