/* Judges seals by a channel's view of the keys, without ever blocking the loop.
 *
 * The view may not yet have a record from a moment ago. So a fault that a new record would mend
 * counts only once the view has caught up with its peer. */
#ifndef SLV_SERVICES_PROXY_SEALING_JUDGING_H
#define SLV_SERVICES_PROXY_SEALING_JUDGING_H

#include "evidence/rules/call.h"
#include "services/proxy/channel.h"
#include "services/proxy/refusal.h"

/* Whether it has every root's keys, up to a height that its peer reported a moment ago. */
bool slv_proxy_view_is_fresh(slv_key_view_status view);

#define SLV_PROXY_NEVER UINT64_MAX

/* The first block, from `height` on, in which a rule asks for a seal beside that organisation's
 * endorsement of the call; or SLV_PROXY_NEVER. */
uint64_t slv_proxy_seal_due_from(const slv_trust *trust, const slv_header *header,
                                 const slv_effects *effects, slv_view msp_id, uint64_t height);
/* A view that is behind cannot say whether `due_from` has come, so this fails until it has caught
 * up. */
SLV_MUST_CHECK slv_status slv_proxy_check_view_for(const slv_trust *trust, slv_key_view_status view,
                                                   uint64_t due_from, slv_proxy_refusal *refusal);

typedef enum slv_proxy_judgement {
    SLV_JUDGED_GOOD,
    SLV_JUDGED_REFUSED,
    SLV_JUDGED_TOO_SOON, /* it has such a fault, but the view is still reading a long ledger */
} slv_proxy_judgement;

/* Set the first four members, and zero the rest. It must not move. */
typedef struct slv_proxy_judging {
    slv_proxy_channel *channel;
    /* By the view as it is now. It may be called several times. A fault is its refusal's cause. */
    slv_status (*judge)(void *user, slv_proxy_refusal *refusal);
    /* Once, and perhaps before the start returns. It may free this. `refusal` is NULL if it is
     * good. */
    void (*done)(slv_proxy_judgement judgement, const slv_proxy_refusal *refusal, void *user);
    void *user;

    struct event *timer;
    int64_t began_ms;
    uint64_t height; /* the view's at that time */
    int64_t asked_ns;
    bool is_last_ask;
} slv_proxy_judging;

void slv_proxy_judging_start(slv_proxy_judging *judging);
/* Abandons it if it is under way, and `done` does not follow. */
void slv_proxy_judging_clear(slv_proxy_judging *judging);

#endif
