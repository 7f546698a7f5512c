#include "tools/load/poster.h"

#include "base/clock.h"

enum {
    TICK_MS = 50,
    INTERVAL_MS = 60000,
    RETRY_MS = 2000,
};

/* A failure is left to the last post, which reports its own. */
static void *post_when_due(void *context)
{
    slv_load_poster *poster = context;
    slv_sealer *sealer = &poster->load->sealer;
    int64_t due_ms = slv_clock_steady_ms() + INTERVAL_MS;
    bool failed = false;
    while (!poster->stopping) {
        bool is_full = slv_sealer_unproven_count(sealer) >= SLV_SEALER_ROLLUP_DIGESTS;
        if ((is_full && !failed) || slv_clock_steady_ms() >= due_ms) {
            slv_error why;
            failed = slv_sealer_post_rollups(sealer, poster->load->rollup_gateway, &why) != SLV_OK;
            due_ms = slv_clock_steady_ms() + (failed ? RETRY_MS : INTERVAL_MS);
        }
        slv_sleep_ms(TICK_MS);
    }
    return NULL;
}

slv_status slv_load_poster_start(slv_load_poster *poster, slv_load *load, slv_error *err)
{
    poster->load = load;
    if (pthread_create(&poster->thread, NULL, post_when_due, poster) != 0) {
        poster->load = NULL;
        return slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot start a thread");
    }
    return SLV_OK;
}

void slv_load_poster_stop(slv_load_poster *poster)
{
    if (poster->load) {
        poster->stopping = true;
        pthread_join(poster->thread, NULL);
        poster->load = NULL;
    }
}

slv_status slv_load_finish_rollups(slv_load *load, slv_error *err)
{
    slv_status status = slv_sealer_post_rollups(&load->sealer, load->rollup_gateway, err);
    if (status != SLV_OK) {
        slv_error_prefix(err, "%zu seals stay unproven", slv_sealer_unproven_count(&load->sealer));
        slv_error_hint(err,
                       "seal through a signer, which keeps its roll-ups until they are posted");
    }
    return status;
}
