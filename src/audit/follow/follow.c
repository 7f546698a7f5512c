#include "audit/follow/follow.h"

#include <inttypes.h>
#include <stdatomic.h>

#include "audit/follow/live_audit.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/log.h"
#include "base/text.h"
#include "service/trust_watch.h"

enum {
    TICK_MS = 200,  /* how often an idle audit looks for a signal, or a checkpoint that is due */
    GATHER_MS = 20, /* for more blocks to share a write to the state with */
    REDIAL_MS = 1000,
    CHECKPOINT_RETRY_MS = 60000,
};

typedef struct follower {
    const slv_follow_config *config;
    slv_live_audit live;
    slv_batch batch;

    bool connected;
    int64_t heard_ms; /* when the peer last gave a block, or its height */
    bool ever_delivered;
    uint64_t peer_height; /* when it connected */
    atomic_bool following;
    slv_error lost; /* why it is not connected */
    int64_t checkpoint_due_ms;
    slv_writer reported_matches; /* for each acknowledgement, whether it matched when it was last
                                    reported */
    const slv_rule_name *reported_rule;
    slv_service service;

    /* After a reload of the trust file, `config` leads to the second of these. */
    const slv_trust *next_trust;
    slv_follow_config reloaded;
} follower;

static void follower_clear(follower *f)
{
    slv_service_close(&f->service);
    slv_batch_clear(&f->batch);
    slv_writer_clear(&f->reported_matches);
    slv_live_audit_clear(&f->live);
    slv_classical_free(f->reloaded.classical);
    slv_service_clear(&f->service);
}

static void set_following(follower *f, bool following)
{
    f->following = following;
    slv_series_set(slv_follow_series(&f->live.metrics, SLV_METRIC_FOLLOWING, NULL), following);
}

static slv_status check_ready(void *context, slv_error *err)
{
    const follower *f = context;
    return f->following ? SLV_OK
                        : slv_fail(err, SLV_E_UNAVAILABLE, SLV_HINT("the audit's log says why"),
                                   "the audit is not at the peer's tip");
}

/* The next block's link would show a rewritten history too, but an idle channel has no next. */
static slv_status check_seen_tip(follower *f, slv_error *err)
{
    const slv_seen_ledger *seen = &f->live.state.seen;
    if (f->peer_height < seen->height) {
        return slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT,
                        "the peer has %" PRIu64 " of the %" PRIu64
                        " blocks that were audited: it is behind, or has lost its tail",
                        f->peer_height, seen->height);
    }
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_block block;
    uint8_t hash[SLV_BLOCK_HASH_BYTES];
    SLV_TRY(slv_gateway_fetch_block(f->config->peer, seen->height - 1, &bytes, err));
    SLV_TRY(slv_block_parse(slv_writer_view(&bytes), &block, err));
    SLV_TRY(slv_block_hash_header(&block, hash, err));
    if (memcmp(hash, seen->hash, sizeof hash) == 0) {
        return SLV_OK;
    }
    return slv_fail(
        err, SLV_E_VERIFY, SLV_HINT("audit this peer's block files together with another peer's"),
        "the peer's block %" PRIu64 " has the hash %s, and had %s when it was audited",
        block.number, slv_hex(SLV_VIEW_OF(hash)).text, slv_hex(SLV_VIEW_OF(seen->hash)).text);
}

static slv_status connect_to_peer(follower *f, slv_error *err)
{
    slv_gateway *peer = f->config->peer;
    SLV_TRY(slv_gateway_height(peer, &f->peer_height, err));
    if (f->live.state.seen.height) {
        SLV_TRY(check_seen_tip(f, err));
        f->ever_delivered = true;
    }
    f->heard_ms = slv_clock_steady_ms();
    return slv_gateway_subscribe(peer, f->live.result.height, SLV_DELIVER_ONWARDS, err);
}

/* The blocks that came before a failure stay in the batch. */
static slv_status receive_blocks(follower *f, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    int64_t deadline_ms = slv_clock_steady_ms() + TICK_MS;
    for (int64_t left_ms = TICK_MS; left_ms > 0 && !slv_batch_is_full(&f->batch);
         left_ms = deadline_ms - slv_clock_steady_ms()) {
        slv_block block;
        bool timed_out;
        SLV_TRY(slv_gateway_poll_block(f->config->peer, left_ms, &bytes, &block, &timed_out, err));
        if (timed_out) {
            break;
        }
        deadline_ms = f->batch.count ? deadline_ms : slv_clock_steady_ms() + GATHER_MS;
        slv_batch_take(&f->batch, &block, &bytes);
        f->heard_ms = slv_clock_steady_ms();
        f->ever_delivered = true;
    }
    return SLV_OK;
}

static slv_status report_rewriting(const follower *f, const slv_error *why, slv_error *err)
{
    const slv_finding finding = {SLV_FINDING_REWRITTEN_HISTORY,
                                 {.block = f->live.state.seen.height - 1},
                                 .message = why->message};
    slv_error unsaid = {0};
    bool said = f->config->events->finding(&finding, &unsaid) == SLV_OK;
    return slv_fail(err, SLV_E_VERIFY, why->hint,
                    "the peer's history is not the one that was audited%s%s", said ? "" : "; ",
                    unsaid.message);
}

/* Until the peer has given a block, a refusal is taken for a wrong setting, and not waited out. */
static slv_status handle_peer_failure(follower *f, const slv_error *why, slv_error *err)
{
    if (why->status == SLV_E_VERIFY) {
        return report_rewriting(f, why, err);
    }
    bool passing = why->status == SLV_E_UNAVAILABLE || why->status == SLV_E_TIMEOUT;
    if (!passing && !f->ever_delivered) {
        return slv_fail(err, why->status, why->hint, "%s", why->message);
    }
    if (strcmp(why->message, f->lost.message) != 0) {
        slv_log_warning("%s; trying again", why->message);
    }
    slv_grpc_channel_move_on(slv_gateway_grpc(f->config->peer));
    f->lost = *why;
    f->connected = false;
    set_following(f, false);
    return slv_loop_run_for(f->service.loop, REDIAL_MS, err);
}

static slv_status write_checkpoint(follower *f, slv_writer *file, slv_checkpoint *made,
                                   slv_error *err)
{
    SLV_TRY(slv_live_audit_sign_checkpoint(&f->live, file, err));
    SLV_TRY(slv_checkpoint_parse(slv_writer_view(file), made, err));
    return slv_file_replace(f->config->checkpoint_path, slv_writer_view(file), SLV_MODE_PUBLIC,
                            err);
}

/* A full disk or an expired witness must not end the audit. */
static slv_status write_checkpoint_if_due(follower *f, slv_error *err)
{
    const slv_follow_metrics *metrics = &f->live.metrics;
    int64_t every_ms = f->config->checkpoint_every_ms;
    int64_t now_ms = slv_clock_steady_ms();
    if (!f->config->witness || !f->following || now_ms < f->checkpoint_due_ms) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer file = {0};
    slv_checkpoint made;
    slv_error why;
    if (write_checkpoint(f, &file, &made, &why) != SLV_OK) {
        f->checkpoint_due_ms =
            now_ms + (every_ms < CHECKPOINT_RETRY_MS ? every_ms : CHECKPOINT_RETRY_MS);
        slv_series_add(slv_follow_series(metrics, SLV_METRIC_CHECKPOINT_FAILURES, NULL), 1);
        slv_log_error("cannot write a checkpoint: %s", why.message);
        return SLV_OK;
    }
    const slv_statement *statement = &made.signed_statement.statement;
    SLV_TRY(slv_live_audit_note_checkpoint(&f->live, statement, err));
    f->checkpoint_due_ms = now_ms + every_ms;
    slv_series_set(slv_follow_series(metrics, SLV_METRIC_CHECKPOINT_HEIGHT, NULL),
                   (int64_t)statement->height);
    slv_series_set(slv_follow_series(metrics, SLV_METRIC_CHECKPOINT_TIME, NULL), statement->time_s);
    return f->config->events->checkpoint(statement, err);
}

/* A peer that hangs keeps its connection, and only a question tells it from an idle channel. */
static bool is_long_silent(const follower *f)
{
    return (slv_clock_steady_ms() - f->heard_ms) / 2 > slv_gateway_timeout_ms(f->config->peer);
}

static slv_status report_acknowledgements(follower *f, slv_error *err)
{
    const slv_audit_result *result = &f->live.result;
    const bool *matched = result->acknowledged.matched;
    for (size_t i = 0; i < result->acknowledged.entries.count; i++) {
        if (i < f->reported_matches.len && f->reported_matches.data[i] == matched[i]) {
            continue;
        }
        if (i == f->reported_matches.len) {
            slv_write_u8(&f->reported_matches, 0);
            SLV_TRY(slv_writer_check(&f->reported_matches, err));
        }
        f->reported_matches.data[i] = matched[i];
        SLV_TRY(f->config->events->acknowledgement(result, i, err));
    }
    return SLV_OK;
}

/* The audit goes on, or anyone who can deploy a chaincode could stop it. */
static slv_status report_misnamed_rule(follower *f, slv_error *err)
{
    const slv_rule_name *rule = f->live.result.misnamed_rule;
    slv_error why;
    bool is_new = rule != f->reported_rule;
    f->reported_rule = rule;
    if (!is_new || slv_audit_conclude(&(slv_audit_result){.misnamed_rule = rule}, &why) == SLV_OK) {
        return SLV_OK;
    }
    slv_log_error("%s: %s", why.message, why.hint);
    return f->config->events->notice(
        &(slv_notice){SLV_NOTICE_MISNAMED_RULE, .message = why.message}, err);
}

static slv_status take_step(follower *f, slv_error *err)
{
    slv_live_audit *live = &f->live;
    slv_error why = {0};
    if ((!f->connected || is_long_silent(f)) && connect_to_peer(f, &why) != SLV_OK) {
        return handle_peer_failure(f, &why, err);
    }
    if (f->batch.count) {
        slv_batch_reset(&f->batch);
    } else {
        slv_batch_clear(&f->batch); /* it is idle: what a burst of blocks took goes back */
    }
    f->connected = receive_blocks(f, &why) == SLV_OK;
    if (f->batch.count || (f->connected && !f->following)) {
        SLV_TRY(slv_live_audit_add(live, &f->batch, f->peer_height, err));
    }
    if (live->caught_up) {
        SLV_TRY(report_acknowledgements(f, err));
        SLV_TRY(report_misnamed_rule(f, err));
    }
    if (!f->connected) {
        return handle_peer_failure(f, &why, err);
    }
    if (!f->following && live->result.height >= f->peer_height) {
        f->lost = (slv_error){0};
        set_following(f, true);
        SLV_TRY(f->config->events->caught_up(&live->result, live->finding_count, err));
    }
    return write_checkpoint_if_due(f, err);
}

static slv_status note_trust(void *user, const slv_trust *next, slv_error *err)
{
    (void)err;
    ((follower *)user)->next_trust = next;
    return SLV_OK;
}

/* Any verdict may differ under another trust file. Between two steps, so that none is cut. */
static slv_status start_over(follower *f, slv_error *err)
{
    SLV_AUTO(slv_classical_freep) slv_classical *retired = f->reloaded.classical;
    slv_follow_config next = *f->config;
    f->reloaded.classical = NULL;
    next.basis.trust = SLV_TAKE(f->next_trust);
    SLV_TRY(slv_classical_new(slv_classical_checks_all(next.classical), next.basis.pool,
                              &next.classical, err));
    f->reloaded = next;
    f->config = &f->reloaded;
    f->connected = false;
    f->reported_rule = NULL;
    slv_writer_clear(&f->reported_matches);
    set_following(f, false);
    return slv_live_audit_start_over(&f->live, f->config, err);
}

/* A seal that is pending may be a forgery, here as in any audit. */
static slv_status conclude(const slv_live_audit *live, slv_error *err)
{
    const slv_audit_result *result = &live->result;
    return slv_audit_conclude(
        &(slv_audit_result){.finding_count = live->finding_count,
                            .transactions = result->transactions,
                            .misnamed_rule = live->caught_up ? result->misnamed_rule : NULL,
                            .partial = live->caught_up ? result->partial
                                                       : "it was stopped before it caught up"},
        err);
}

slv_status slv_follow(const slv_follow_config *config, slv_error *err)
{
    SLV_AUTO(follower_clear) follower f = {config, .live = {config, .state.lock = -1}};
    f.service =
        (slv_service){"audit", config->operations, .context = &f, .check_ready = check_ready};
    SLV_TRY(slv_service_init(&f.service, err));
    SLV_TRY(slv_follow_metrics_init(&f.live.metrics, f.service.metrics, err));
    SLV_TRY(slv_live_audit_start(&f.live, err));
    const slv_trust_use use = {config->trust_path, config->basis.trust, .take = note_trust,
                               .user = &f};
    SLV_TRY(use.path ? slv_service_watch_trust(&f.service, &use, err) : SLV_OK);
    SLV_TRY(slv_service_open(&f.service, err));
    for (; !f.service.stopping; slv_loop_poll(f.service.loop)) {
        SLV_TRY(f.next_trust ? start_over(&f, err) : SLV_OK);
        SLV_TRY(take_step(&f, err));
    }
    slv_log_info("stopping, with %" PRIu64 " block%s audited", f.live.result.height,
                 slv_plural(f.live.result.height));
    return conclude(&f.live, err);
}
