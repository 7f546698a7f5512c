/* Sealed transactions on a real network. */
#include <stdio.h>

#include "bench/guard/driver.h"

enum {
    WAVE = 25, /* transactions that are sent for ordering before the first is awaited */
};

typedef struct wave {
    slv_outcome outcomes[WAVE];
} wave;

static void wave_clear(wave *w)
{
    for (size_t i = 0; i < WAVE; i++) {
        slv_outcome_clear(&w->outcomes[i]);
    }
}

static slv_status endorse(const bench_client *client, slv_writer *submission, slv_outcome *outcome,
                          slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    SLV_TRY(bench_client_propose(client, &sealed, err));
    return slv_gateway_endorse(client->gateway, slv_writer_view(&sealed), submission, outcome, err);
}

static slv_status commit_wave(const bench_client *clients, size_t count, slv_error *err)
{
    SLV_AUTO(wave_clear) wave w = {0};
    for (size_t i = 0; i < count; i++) {
        const bench_client *client = &clients[i];
        SLV_AUTO(slv_writer_clear) slv_writer submission = {0};
        SLV_TRY(endorse(client, &submission, &w.outcomes[i], err));
        SLV_TRY(
            slv_gateway_submit(client->gateway, slv_writer_view(&submission), &w.outcomes[i], err));
    }
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(slv_gateway_await_commit(clients[i].gateway, &w.outcomes[i], err));
        if (w.outcomes[i].validation_code) {
            return slv_fail(err, SLV_E_REJECTED, SLV_NO_HINT, "%s is invalid", w.outcomes[i].tx_id);
        }
    }
    return SLV_OK;
}

slv_status bench_commit(slv_gateway *gateway, slv_key *const *keys, size_t key_count, size_t count,
                        slv_error *err)
{
    for (size_t done = 0; done < count;) {
        bench_client clients[WAVE];
        size_t size = 0;
        while (size < WAVE && done < count) {
            clients[size++] = (bench_client){gateway, keys[done++ % key_count]};
        }
        SLV_TRY(commit_wave(clients, size, err));
    }
    return SLV_OK;
}

slv_status bench_load(const bench_client *client, size_t count, char **args, slv_error *err)
{
    (void)args;
    SLV_TRY(bench_commit(client->gateway, &client->key, 1, count, err));
    (void)puts("{}");
    return SLV_OK;
}

slv_status bench_await_refusal(const bench_client *client, size_t count, slv_error *err)
{
    for (size_t i = 0; i < count; i++) {
        SLV_AUTO(slv_writer_clear) slv_writer submission = {0};
        SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
        slv_status status = endorse(client, &submission, &outcome, err);
        if (status != SLV_OK) {
            return strstr(err->message, "code=revoked_key") ? SLV_OK : status;
        }
    }
    return slv_fail(err, SLV_E_TIMEOUT, SLV_NO_HINT, "the revoked key is never refused");
}
