#include "services/gate/poster.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "evidence/formats/registry.h"
#include "evidence/rules/gate_records.h"

enum {
    ROUND_MS = 1000,
    ALERT_ROUND_MS = 20,
    ALERT_MS = 500,
    TIMEOUT_MS = 5000, /* for which a stop may have to wait */
    LANDING_S = 30,    /* after which one that was posted, and is not on the ledger, goes again */
    STRANDED_S = 300,  /* between looks at one whose key is revoked; that can turn out void */
};

slv_status slv_gate_poster_init(slv_gate_poster *poster, const slv_connection *orderer,
                                slv_key_view *keys, int64_t post_after_ms, slv_error *err)
{
    *poster =
        (slv_gate_poster){keys, .post_after_s = post_after_ms / 1000,
                          .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    slv_connection on_channel = *orderer;
    on_channel.channel = slv_key_view_trust(keys)->channel;
    on_channel.timeout_ms = TIMEOUT_MS;
    SLV_TRY(slv_gateway_open(&on_channel, &poster->author, err));
    return slv_orderer_new(&on_channel, SLV_EMPTY, slv_gateway_identity(poster->author),
                           &poster->orderer, err);
}

typedef enum worth {
    POSTABLE,
    STRANDED, /* a good signature, whose key is revoked by now or has lost its root */
    JUNK, /* proven already, or from an envelope that a gate which enforces would have refused */
} worth;

static slv_status appraise(const slv_gate_poster *poster, const struct slv_gate_kept *kept,
                           worth *found, slv_error *err)
{
    slv_record record;
    slv_rollup posted;
    const slv_key *signer;
    SLV_AUTO(slv_key_lookup_end) slv_key_lookup keys = {0};
    if (kept->is_proven) {
        *found = JUNK;
        return SLV_OK;
    }
    SLV_TRY(slv_record_parse(kept->record, &record, err));
    SLV_TRY(slv_rollup_parse(&record, &posted, err));
    SLV_TRY(slv_key_view_lookup(poster->keys, posted.origin.signer_id, &keys, err));
    if (slv_gate_check_rollup(&record, keys.keyring, keys.status.height, &posted, &signer, NULL) ==
        SLV_OK) {
        *found = POSTABLE;
        return SLV_OK;
    }
    const slv_credential *enrolled =
        slv_keyring_first_of_key(keys.keyring, posted.origin.msp_id, posted.origin.signer_id);
    const bool is_bad = enrolled ? slv_rollup_verify(&record, enrolled->key, NULL) == SLV_E_VERIFY
                                 : keys.status.has_all_roots;
    *found = is_bad && !kept->was_verified ? JUNK : STRANDED;
    return SLV_OK;
}

static slv_status broadcast(slv_gate_poster *poster, const slv_view *records, size_t count,
                            slv_error *err)
{
    const slv_trust *trust = slv_key_view_trust(poster->keys);
    const slv_request request = {trust->registry, SLV_REGISTRY_PUT, records, .arg_count = count};
    SLV_AUTO(slv_writer_clear) slv_writer envelope = {0};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    SLV_TRY(slv_gateway_write_unendorsed(poster->author, &request, &envelope, &outcome, err));
    SLV_TRY_IN(slv_orderer_broadcast(poster->orderer, slv_writer_view(&envelope), err), err,
               "the orderer");
    poster->posted += (int64_t)count;
    slv_log_info("%s: posted %zu signature%s that no roll-up had proven, in transaction %s",
                 trust->channel, count, slv_plural(count), outcome.tx_id);
    return SLV_OK;
}

/* One that is posted stays until the view has read it in a block. */
static slv_status post(slv_gate_poster *poster, slv_gate_batch *batch, slv_error *err)
{
    slv_view records[SLV_GATE_BATCH_MAX];
    size_t counts[JUNK + 1] = {0};
    const int64_t now_s = slv_clock_unix_s();
    const int64_t retry_s[] = {
        [POSTABLE] = now_s + LANDING_S, [STRANDED] = now_s + STRANDED_S, [JUNK] = 0};
    for (struct slv_gate_kept *at = batch->each; at < batch->each + batch->count; at++) {
        worth found;
        SLV_TRY(appraise(poster, at, &found, err));
        if (found == POSTABLE) {
            records[counts[POSTABLE]] = at->record;
        }
        counts[found]++;
        at->retry_s = retry_s[found];
    }
    if (counts[STRANDED]) {
        slv_log_warning("%s: %zu signature%s cannot be posted, as the key is revoked or has lost "
                        "its root; the gate keeps them",
                        slv_key_view_trust(poster->keys)->channel, counts[STRANDED],
                        slv_plural(counts[STRANDED]));
    }
    SLV_TRY(counts[POSTABLE] ? broadcast(poster, records, counts[POSTABLE], err) : SLV_OK);
    if (batch->count) {
        SLV_TRY_IN(slv_gate_signatures_settle(poster->signatures, batch, now_s + LANDING_S, err),
                   err, "cannot store what it has tried");
    }
    return SLV_OK;
}

static slv_status is_being_revoked(const slv_gate_poster *poster, slv_view sealer, bool *revoked,
                                   slv_error *err)
{
    const slv_view key_id = slv_view_head(sealer, SLV_KEY_ID_BYTES);
    SLV_AUTO(slv_key_lookup_end) slv_key_lookup keys = {0};
    SLV_TRY(slv_key_view_lookup(poster->keys, key_id, &keys, err));
    *revoked = slv_keyring_revoked_from(keys.keyring, slv_view_skip(sealer, SLV_KEY_ID_BYTES),
                                        key_id, SLV_ROLE_CLIENT) != SLV_NO_LAST_BLOCK;
    return SLV_OK;
}

/* They must land before the revocation's first block, so they come before any others. */
static slv_status find_of_revoked_key(const slv_gate_poster *poster, slv_view genesis,
                                      slv_gate_batch *batch, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer sealer = {0};
    for (bool revoked = false; !revoked;) {
        SLV_TRY(slv_gate_signatures_next_sealer(poster->signatures, genesis, &sealer, err));
        if (!sealer.len) {
            return SLV_OK;
        }
        SLV_TRY(is_being_revoked(poster, slv_writer_view(&sealer), &revoked, err));
    }
    return slv_gate_signatures_find_by_sealer(poster->signatures, genesis, slv_writer_view(&sealer),
                                              batch, err);
}

/* Half of the deadline is left for an outage. */
static slv_status post_one_batch(slv_gate_poster *poster, bool *found_any, slv_error *err)
{
    const slv_trust *trust = slv_key_view_trust(poster->keys);
    const slv_key_view_status view = slv_key_view_read_status(poster->keys);
    if (view.age_ms == INT64_MAX) {
        return SLV_OK; /* the proofs, or the keys, may be in blocks that it has yet to read */
    }
    const int64_t now_s = slv_clock_unix_s();
    const slv_gate_due due = {SLV_VIEW_OF(trust->genesis), now_s, now_s - poster->post_after_s,
                              (int64_t)view.height - (int64_t)(trust->rollup_deadline_blocks / 2)};
    SLV_AUTO(slv_gate_batch_clear) slv_gate_batch batch = {0};
    SLV_TRY(find_of_revoked_key(poster, due.genesis, &batch, err));
    SLV_TRY(batch.count ? SLV_OK
                        : slv_gate_signatures_find_due(poster->signatures, &due, &batch, err));
    SLV_TRY(post(poster, &batch, err));
    *found_any = batch.count != 0;
    return SLV_OK;
}

static void *keep_posting(void *argument)
{
    slv_gate_poster *poster = argument;
    slv_error last = {0};
    pthread_mutex_lock(&poster->lock);
    while (!poster->stopping) {
        pthread_mutex_unlock(&poster->lock);
        slv_error why = {0};
        bool found_any = false;
        const bool failed = post_one_batch(poster, &found_any, &why) != SLV_OK;
        if (failed && strcmp(why.message, last.message) != 0) {
            slv_log_error("%s: cannot post signatures, and will try again: %s",
                          slv_key_view_trust(poster->keys)->channel, why.message);
        }
        last = why;
        pthread_mutex_lock(&poster->lock);
        const int64_t now_ns = slv_clock_steady_ns();
        const int64_t rest_ms =
            now_ns < poster->alert_until_ns && !failed ? ALERT_ROUND_MS : ROUND_MS;
        if (!found_any && !poster->stopping) {
            slv_wait_until(&poster->wake, &poster->lock, now_ns + rest_ms * SLV_NS_PER_MS);
        }
    }
    pthread_mutex_unlock(&poster->lock);
    return NULL;
}

slv_status slv_gate_poster_start(slv_gate_poster *poster, slv_gate_signatures *signatures,
                                 slv_error *err)
{
    poster->signatures = signatures;
    poster->started = pthread_create(&poster->thread, NULL, keep_posting, poster) == 0;
    return poster->started ? SLV_OK
                           : slv_fail(err, SLV_E_INTERNAL, SLV_NO_HINT, "cannot start a thread");
}

void slv_gate_poster_clear(slv_gate_poster *poster)
{
    if (poster->started) {
        pthread_mutex_lock(&poster->lock);
        poster->stopping = true;
        pthread_cond_signal(&poster->wake);
        pthread_mutex_unlock(&poster->lock);
        pthread_join(poster->thread, NULL);
        poster->started = false;
    }
    slv_orderer_free(SLV_TAKE(poster->orderer));
    slv_gateway_free(SLV_TAKE(poster->author));
}

void slv_gate_poster_alert(slv_gate_poster *poster)
{
    pthread_mutex_lock(&poster->lock);
    poster->alert_until_ns = slv_clock_steady_ns() + ALERT_MS * SLV_NS_PER_MS;
    pthread_cond_signal(&poster->wake);
    pthread_mutex_unlock(&poster->lock);
}
