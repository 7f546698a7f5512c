#include "audit/follow/live_audit.h"

#include <inttypes.h>

#include "audit/checks/seal_review.h"
#include "base/log.h"
#include "base/text.h"

static void count_finding(slv_live_audit *live, const slv_finding *finding)
{
    live->finding_count++;
    slv_series_add(slv_follow_series(&live->metrics, SLV_METRIC_FINDINGS, NULL), 1);
    slv_series_add(slv_follow_series(&live->metrics, SLV_METRIC_FINDINGS_BY_KIND, finding->kind),
                   1);
}

static void recall_finding(void *context, const slv_finding *finding)
{
    slv_live_audit *live = context;
    count_finding(live, finding);
    slv_audit_note_history(&live->result, finding);
}

/* It is reported before its step is committed. A crash may so repeat a finding, and lose none. */
static slv_status report_if_new(slv_live_audit *live, const slv_finding *finding, slv_error *err)
{
    slv_status stored =
        live->comparing ? SLV_OK : slv_follow_state_add_finding(&live->state, finding, err);
    if (stored != SLV_OK) {
        return stored == SLV_E_EXISTS ? SLV_OK : stored;
    }
    count_finding(live, finding);
    return live->config->events->finding(finding, err);
}

static void on_finding(void *context, const slv_finding *finding)
{
    slv_live_audit *live = context;
    slv_error why;
    if (live->failure.status == SLV_OK && report_if_new(live, finding, &why) != SLV_OK) {
        live->failure = why;
    }
}

static void on_held(void *context, const slv_finding *finding)
{
    slv_live_audit *live = context;
    slv_error why;
    if (live->failure.status == SLV_OK &&
        slv_follow_state_add_held(&live->state, finding, &why) != SLV_OK) {
        live->failure = why;
    }
}

static void on_notice(void *context, const slv_notice *notice)
{
    slv_live_audit *live = context;
    slv_error why;
    if (live->failure.status == SLV_OK && !live->replaying &&
        live->config->events->notice(notice, &why) != SLV_OK) {
        live->failure = why;
    }
}

static slv_status write_transaction(void *context, const slv_audited *tx, slv_error *err)
{
    slv_live_audit *live = context;
    slv_summary_add_transaction(&live->summary, live->audit, tx);
    return slv_writer_check(&live->summary, err);
}

static slv_status write_block(void *context, const slv_block *block, slv_audit_result *result,
                              slv_error *err)
{
    slv_live_audit *live = context;
    slv_follow_state *state = &live->state;
    (void)result;
    if (state->path) {
        SLV_TRY(
            slv_seen_ledger_check_block(&state->seen, state->database, block, live->audit, err));
        SLV_TRY(slv_seen_ledger_recall_time(state->database, live->audit, err));
    }
    SLV_TRY(slv_summary_end_block(&live->summary, live->audit, block, err));
    slv_status status = slv_follow_state_add_block(&live->state, block->number,
                                                   slv_writer_view(&live->summary), err);
    slv_writer_truncate(&live->summary, 0);
    return status;
}

static slv_status end_step(slv_live_audit *live, slv_status status, slv_error *err)
{
    const slv_error *failure = &live->failure;
    if (status == SLV_OK && failure->status != SLV_OK) {
        status = slv_fail(err, failure->status, failure->hint, "%s", failure->message);
    }
    SLV_TRY(slv_database_end(live->state.database, status, err));
    slv_audit_page_out(live->audit);
    slv_table_page_out(&live->result.fingerprints.given);
    slv_table_page_out(&live->result.acknowledged.held);
    slv_follow_metrics_mirror(&live->metrics, &live->result);
    return SLV_OK;
}

static slv_status resume(slv_live_audit *live, slv_audit_basis basis, slv_error *err)
{
    const slv_follow_config *config = live->config;
    slv_follow_state *state = &live->state;
    SLV_TRY(state->database ? slv_follow_state_change_trust(state, basis.trust, err)
                            : slv_follow_state_open(
                                  state, config->state, slv_gateway_channel(config->peer),
                                  basis.trust, slv_classical_checks_all(config->classical), err));
    basis.tables_beside = state->path;
    SLV_TRY(slv_audit_new(&basis, &live->result, &live->audit, err));
    SLV_TRY(slv_follow_state_findings(state, recall_finding, live, err));
    SLV_TRY(slv_database_begin(state->database, err));
    live->replaying = true;
    slv_status status = slv_follow_state_replay(state, live->audit, config->classical, err);
    live->replaying = false;
    if (status == SLV_E_FORMAT) {
        slv_error_hint(err, "move it away, and the audit starts again from block 0");
    }
    return end_step(live, status, err);
}

slv_status slv_live_audit_start(slv_live_audit *live, slv_error *err)
{
    const slv_follow_config *config = live->config;
    slv_audit_basis basis = config->basis;
    live->history = (slv_history){.checkpoints = config->checkpoints,
                                  .checkpoint_count = config->checkpoint_count};
    live->signatures = slv_classical_observer(config->classical);
    live->signatures.next = basis.observers;
    live->recorder =
        (slv_audit_observer){live, write_transaction, write_block, .next = &live->signatures};
    live->result.listener = (slv_audit_listener){live, on_finding, on_notice, on_held};
    basis.history = basis.trust ? &live->history : NULL;
    basis.observers = &live->recorder;
    SLV_TRY_IN(resume(live, basis, err), err, "%s", SLV_OR(config->state, "the state"));
    if (live->state.basis_changed) {
        slv_log_warning("the trust file or --classical has changed: auditing again from block 0");
    } else if (live->result.height) {
        slv_log_info("resuming at block %" PRIu64 ", with %" PRIu64 " earlier finding%s",
                     live->result.height, live->finding_count, slv_plural(live->finding_count));
    }
    return SLV_OK;
}

static void clear_judgements(slv_live_audit *live)
{
    slv_audit_freep(&live->audit);
    slv_writer_clear(&live->summary);
    slv_audit_result_clear(&live->result);
    slv_history_clear(&live->history);
}

slv_status slv_live_audit_start_over(slv_live_audit *live, const slv_follow_config *config,
                                     slv_error *err)
{
    clear_judgements(live);
    *live = (slv_live_audit){config, live->state, .metrics = live->metrics};
    slv_metric_reset(live->metrics.each[SLV_METRIC_FINDINGS]);
    slv_metric_reset(live->metrics.each[SLV_METRIC_FINDINGS_BY_KIND]);
    return slv_live_audit_start(live, err);
}

void slv_live_audit_clear(slv_live_audit *live)
{
    clear_judgements(live);
    slv_follow_state_clear(&live->state);
}

static slv_status finish_catching_up(slv_live_audit *live, slv_error *err)
{
    slv_seals_remark(&live->audit->seals);
    live->comparing = true;
    slv_status status = slv_history_compare(&live->history, live->audit->trust,
                                            live->audit->seals.keyring, &live->result, err);
    live->comparing = false;
    live->caught_up = true;
    SLV_TRY(status);
    /* The next checkpoint may replace the file, and what was judged by its time must stay so. */
    for (size_t i = 0; live->state.path && i < live->history.checkpoint_count; i++) {
        const slv_given_checkpoint *given = &live->history.checkpoints[i];
        if (slv_checkpoint_holds(given)) {
            SLV_TRY(slv_seen_ledger_add_checkpoint(
                live->state.database, &given->checkpoint.signed_statement.statement, err));
        }
    }
    return SLV_OK;
}

/* A peer that strips a block's codes hides what is in it, and the end is too late to hear of it. */
static slv_status report_new_omissions(slv_live_audit *live, slv_error *err)
{
    const slv_audit_result *result = &live->result;
    bool partial = result->partial != NULL;
    bool unvalidated = result->transactions.unvalidated > 0;
    if (partial == live->partial_reported && unvalidated == live->unvalidated_reported) {
        return SLV_OK;
    }
    live->partial_reported = partial;
    live->unvalidated_reported = unvalidated;
    if (result->partial) {
        slv_log_warning("the audit is partial: %s", result->partial);
    }
    return slv_audit_note_omissions(live->audit, err);
}

static slv_status withdraw_void_findings(slv_live_audit *live, slv_error *err)
{
    uint64_t count;
    SLV_TRY(slv_follow_state_withdraw_void(&live->state, live->audit, &count, err));
    if (count) {
        live->finding_count -= count;
        slv_series_add(slv_follow_series(&live->metrics, SLV_METRIC_FINDINGS, NULL),
                       -(int64_t)count);
        slv_series_add(slv_follow_series(&live->metrics, SLV_METRIC_FINDINGS_BY_KIND,
                                         SLV_FINDING_NEWER_RECORD),
                       -(int64_t)count);
        slv_log_info("withdrawing %" PRIu64 " finding%s of newer_record: the issuer is revoked",
                     count, slv_plural(count));
    }
    return SLV_OK;
}

static slv_status judge(slv_live_audit *live, const slv_batch *batch, uint64_t peer_height,
                        slv_error *err)
{
    slv_audit *audit = live->audit;
    if (batch->count) {
        SLV_TRY(slv_audit_add_blocks(audit, batch->blocks, batch->count, err));
        /* In every step, so that the state never holds a block that nothing vouches for. */
        SLV_TRY(slv_classical_check_tip(live->config->classical, &live->result, err));
        SLV_TRY(slv_follow_state_set_place(&live->state, audit, err));
    }
    if (!live->caught_up && live->result.height < peer_height) {
        return SLV_OK;
    }
    slv_seals_review(&audit->seals, &audit->transactions.index);
    SLV_TRY(live->result.failed ? slv_fail_memory(err) : SLV_OK);
    SLV_TRY(withdraw_void_findings(live, err));
    SLV_TRY(live->caught_up ? SLV_OK : finish_catching_up(live, err));
    return report_new_omissions(live, err);
}

slv_status slv_live_audit_add(slv_live_audit *live, const slv_batch *batch, uint64_t peer_height,
                              slv_error *err)
{
    SLV_TRY(slv_database_begin(live->state.database, err));
    return end_step(live, judge(live, batch, peer_height, err), err);
}

slv_status slv_live_audit_sign_checkpoint(slv_live_audit *live, slv_writer *file, slv_error *err)
{
    const slv_keyring *keyring = live->audit->seals.keyring;
    const slv_checkpoint_signing by = {live->audit->trust, live->config->witness, &live->history,
                                       file};
    SLV_TRY(slv_history_close(&live->history, keyring, err));
    return slv_audit_sign_checkpoint(&by, keyring, &live->result, err);
}

slv_status slv_live_audit_note_checkpoint(slv_live_audit *live, const slv_statement *statement,
                                          slv_error *err)
{
    slv_history_note_own(&live->history, statement);
    return live->state.path ? slv_seen_ledger_add_checkpoint(live->state.database, statement, err)
                            : SLV_OK;
}
