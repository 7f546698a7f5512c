/* The time by which a call's key is judged. */
#ifndef SLV_EVIDENCE_RULES_CALL_TIME_H
#define SLV_EVIDENCE_RULES_CALL_TIME_H

#include <stdint.h>

/* A call may be under way while a checkpoint is made, and clocks differ. This is a peer's own
 * allowance for a request's time, peer.authentication.timewindow. */
#define SLV_CALL_UNDER_WAY_S 900

/* For a call in a block that came after a checkpoint of the time `witnessed_s`. */
static inline int64_t slv_call_time_after(int64_t claimed_s, int64_t witnessed_s)
{
    return claimed_s < witnessed_s - SLV_CALL_UNDER_WAY_S ? witnessed_s : claimed_s;
}

#endif
