/* One channel under watch: its trust file, its view, and the thread that keeps that fresh. */
#ifndef SLV_GUARD_WATCH_H
#define SLV_GUARD_WATCH_H

#include "guard/config.h"
#include "guard/state.h"
#include "guard/view.h"

typedef struct slv_watch slv_watch;

/* Reads the channel's files. */
SLV_MUST_CHECK slv_status slv_watch_new(const slv_guard_config *config,
                                        const slv_guard_channel *channel, slv_watch **watch,
                                        slv_error *err);
/* Takes in what `state` has kept, and starts to poll. It does not wait for the peer. */
SLV_MUST_CHECK slv_status slv_watch_start(slv_watch *watch, slv_database *state, slv_error *err);
void slv_watch_free(slv_watch *watch);
SLV_DEFINE_AUTO(slv_watch, slv_watch_free)

slv_channel_view *slv_watch_view(slv_watch *watch);

#endif
