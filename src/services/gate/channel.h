/* One channel of the gate's: all that rests on its trust file, to be made and freed as one. */
#ifndef SLV_SERVICES_GATE_CHANNEL_H
#define SLV_SERVICES_GATE_CHANNEL_H

#include "client/key_view.h"
#include "evidence/rules/gate_admission.h"
#include "service/trust_watch.h"
#include "services/gate/config.h"
#include "services/gate/poster.h"
#include "services/gate/state.h"

typedef struct slv_gate_channel {
    const slv_gate_config *config;
    slv_gate_state *state;
    const char *trust_file;
    slv_trust first_trust; /* names the channel, for any thread */
    slv_trust trust;       /* in force, for the loop's thread; it owns nothing */
    slv_gate_rules rules;
    slv_key_view *keys;
    slv_gate_poster poster;
} slv_gate_channel;

/* Reads its files, and dials nothing. `config` and `orderer` outlive it. */
SLV_MUST_CHECK slv_status slv_gate_channel_new(const slv_gate_config *config,
                                               const slv_connection *orderer,
                                               const char *trust_file, slv_gate_channel **channel,
                                               slv_error *err);
/* `state` outlives it. */
SLV_MUST_CHECK slv_status slv_gate_channel_start(slv_gate_channel *channel, slv_gate_state *state,
                                                 slv_error *err);
/* Has the service reload its trust file. */
SLV_MUST_CHECK slv_status slv_gate_channel_watch(slv_gate_channel *channel, slv_service *service,
                                                 slv_error *err);
void slv_gate_channel_free(slv_gate_channel *channel);
SLV_DEFINE_AUTO(slv_gate_channel, slv_gate_channel_free)

bool slv_gate_channel_is_fresh(const slv_gate_channel *channel, slv_key_view_status view);

/* slv_gate_admit, by the keys as they are now. On the loop's thread. */
SLV_MUST_CHECK slv_status slv_gate_channel_judge(slv_gate_channel *channel,
                                                 const slv_submitted *read,
                                                 slv_gate_decision *decision);
/* The same on any thread, by a snapshot: it is slower, and keeps nobody else from the keys. */
SLV_MUST_CHECK slv_status slv_gate_channel_judge_apart(const slv_gate_channel *channel,
                                                       const slv_submitted *read,
                                                       slv_gate_decision *decision);
/* After either, on the loop's thread: what they admit for its records alone must have a new one. */
SLV_MUST_CHECK slv_status slv_gate_channel_check_new(slv_gate_channel *channel,
                                                     const slv_submitted *read,
                                                     slv_gate_decision *decision);

#endif
