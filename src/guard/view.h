/* What the guard knows of one channel. A poller writes it and the loop reads it, each under the
 * lock, and neither does any I/O while it holds that. */
#ifndef SLV_GUARD_VIEW_H
#define SLV_GUARD_VIEW_H

#include <pthread.h>

#include "evidence/keyring.h"

#define SLV_NEVER_SYNCED INT64_MIN

typedef struct slv_channel_view {
    const slv_trust *trust;
    pthread_mutex_t lock;
    slv_keyring *keyring;
    uint64_t height;   /* never above the peer's, and exact whenever it decides anything */
    int64_t synced_ms; /* on the steady clock: when the revocations were last known in full */
} slv_channel_view;

SLV_MUST_CHECK slv_status slv_channel_view_init(slv_channel_view *view, const slv_trust *trust,
                                                slv_error *err);
void slv_channel_view_clear(slv_channel_view *view);

/* For a caller who holds the lock. INT64_MAX before the first whole poll. */
int64_t slv_channel_view_age_ms(const slv_channel_view *view, int64_t steady_ms);

#endif
