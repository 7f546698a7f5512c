#include "base/log.h"
#include "services/signer/rollups/internal.h"

/* A fallback is logged when it is the first of its kind for this long. */
#define QUIET_NS (60000 * SLV_NS_PER_MS)

static const struct {
    const char *name;
    const char *cause;
} fallbacks[SLV_FALLBACK_COUNT] = {
    [SLV_FALLBACK_BACKLOG_FULL] = {"backlog_full", "the channel is at its --rollup-backlog"},
    [SLV_FALLBACK_JOURNAL_UNAVAILABLE] = {"journal_unavailable", "the journal cannot be written"},
    [SLV_FALLBACK_UNKNOWN_CHANNEL] = {"unknown_channel", "the channel has no --rollup-trust"},
    [SLV_FALLBACK_OTHER_GENESIS] = {"other_genesis",
                                    "its enrolment is for another genesis than the channel's"},
};

const char *slv_fallback_name(slv_fallback fallback)
{
    return fallbacks[fallback].name;
}

void slv_rollups_fall_back(slv_rollup_service *rollups, slv_fallback fallback, const slv_name *key)
{
    int64_t now_ns = slv_rollups_now(rollups);
    if (now_ns - rollups->fell_back_ns[fallback] >= QUIET_NS) {
        slv_log_warning("key '%s' falls back to inline seals (%s): %s", key->text,
                        fallbacks[fallback].name, fallbacks[fallback].cause);
    }
    rollups->fell_back_ns[fallback] = now_ns;
    rollups->stats.fallbacks[fallback]++;
}

static const slv_trust *trust_for(const slv_rollup_service *rollups, slv_view channel)
{
    for (size_t i = 0; i < rollups->poster_count; i++) {
        if (slv_view_is(channel, rollups->posters[i].registry.trust->channel)) {
            return rollups->posters[i].registry.trust;
        }
    }
    return NULL;
}

static slv_seal_choice choose_in(slv_rollup_service *rollups, slv_lane *lane,
                                 const slv_mode_request *request)
{
    int64_t now_ns = slv_rollups_now(rollups);
    lane->pace = slv_pace_after(lane->pace, rollups->batching, now_ns);
    if (request->setting == SLV_SETTING_AUTO &&
        !slv_pace_favours_rollup(lane->pace, rollups->batching, request->key->algorithm,
                                 lane->loose.seals || lane->arriving, now_ns)) {
        return (slv_seal_choice){0};
    }
    if (lane->poster->backlog >= rollups->backlog_max) {
        return (slv_seal_choice){.fallback = SLV_FALLBACK_BACKLOG_FULL};
    }
    if (now_ns < rollups->journal_retry_ns) {
        return (slv_seal_choice){.fallback = SLV_FALLBACK_JOURNAL_UNAVAILABLE};
    }
    return (slv_seal_choice){.lane = lane};
}

static slv_status choose(slv_rollup_service *rollups, const slv_mode_request *request,
                         slv_seal_choice *choice, slv_error *err)
{
    const slv_trust *trust = trust_for(rollups, request->channel);
    if (!trust) {
        choice->fallback = SLV_FALLBACK_UNKNOWN_CHANNEL;
        return SLV_OK;
    }
    slv_lane_row row = {0, request->key->name, request->key->sealing_version, request->origin,
                        request->cert_issuer};
    row.origin.genesis = SLV_VIEW_OF(trust->genesis);
    if (request->origin.genesis.len &&
        !slv_view_equal(request->origin.genesis, row.origin.genesis)) {
        choice->fallback = SLV_FALLBACK_OTHER_GENESIS;
        return SLV_OK;
    }
    slv_lane *lane = NULL;
    SLV_TRY(slv_lane_find(rollups, &row, &lane, err));
    *choice = choose_in(rollups, lane, request);
    return SLV_OK;
}

slv_status slv_rollups_choose(slv_rollup_service *rollups, const slv_mode_request *request,
                              slv_seal_choice *choice, slv_error *err)
{
    *choice = (slv_seal_choice){0};
    pthread_mutex_lock(&rollups->lock);
    slv_status status = choose(rollups, request, choice, err);
    if (choice->fallback) {
        slv_rollups_fall_back(rollups, choice->fallback, &request->key->name);
    }
    pthread_mutex_unlock(&rollups->lock);
    return status;
}
