#include "audit/vigil.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "base/log.h"
#include "base/text.h"

static void count_finding(slv_vigil *vigil, const slv_finding *finding)
{
    vigil->finding_count++;
    slv_series_add(slv_follow_series(&vigil->metrics, SLV_METRIC_FINDINGS, NULL), 1);
    slv_series_add(slv_follow_series(&vigil->metrics, SLV_METRIC_FINDINGS_BY_KIND, finding->kind),
                   1);
}

static void recall_finding(void *context, const slv_finding *finding)
{
    slv_vigil *vigil = context;
    count_finding(vigil, finding);
    slv_audit_note_history(&vigil->result, finding);
}

/* It is reported before its step is committed. A crash may so repeat a finding, and lose none. */
static slv_status report_if_new(slv_vigil *vigil, const slv_finding *finding, slv_error *err)
{
    slv_status stored =
        vigil->comparing ? SLV_OK : slv_follow_state_add_finding(&vigil->state, finding, err);
    if (stored != SLV_OK) {
        return stored == SLV_E_EXISTS ? SLV_OK : stored;
    }
    count_finding(vigil, finding);
    return vigil->config->events->finding(finding, err);
}

static void on_finding(void *context, const slv_finding *finding)
{
    slv_vigil *vigil = context;
    slv_error why;
    if (vigil->failure.status == SLV_OK && report_if_new(vigil, finding, &why) != SLV_OK) {
        vigil->failure = why;
    }
}

static void on_notice(void *context, const slv_notice *notice)
{
    slv_vigil *vigil = context;
    slv_error why;
    if (vigil->failure.status == SLV_OK && !vigil->replaying &&
        vigil->config->events->notice(notice, &why) != SLV_OK) {
        vigil->failure = why;
    }
}

static slv_status write_transaction(void *context, const slv_audited *tx, slv_error *err)
{
    slv_vigil *vigil = context;
    slv_minutes_add_transaction(&vigil->minutes, vigil->audit, tx);
    return slv_writer_check(&vigil->minutes, err);
}

/* When it audits again from block 0, the stream need not agree with what the peer said before. */
static void check_anchor(const slv_anchor *anchor, slv_audit_result *result)
{
    if (result->height == anchor->height &&
        memcmp(result->tip_hash, anchor->hash, sizeof anchor->hash) != 0) {
        slv_audit_add_finding(
            result, SLV_FINDING_REWRITTEN_HISTORY, (slv_audit_place){.block = anchor->height - 1},
            "it has the hash %s, and had %s when it was first audited",
            slv_hex(SLV_VIEW_OF(result->tip_hash)).text, slv_hex(SLV_VIEW_OF(anchor->hash)).text);
    }
}

static slv_status write_block(void *context, const slv_block *block, slv_audit_result *result,
                              slv_error *err)
{
    slv_vigil *vigil = context;
    check_anchor(&vigil->state.anchor, result);
    SLV_TRY(slv_minutes_end_block(&vigil->minutes, vigil->audit, block, err));
    slv_status status = slv_follow_state_add_block(&vigil->state, block->number,
                                                   slv_writer_view(&vigil->minutes), err);
    slv_writer_truncate(&vigil->minutes, 0);
    return status;
}

static slv_status end_step(slv_vigil *vigil, slv_status status, slv_error *err)
{
    const slv_error *failure = &vigil->failure;
    if (status == SLV_OK && failure->status != SLV_OK) {
        status = slv_fail(err, failure->status, failure->hint, "%s", failure->message);
    }
    SLV_TRY(slv_database_end(vigil->state.database, status, err));
    slv_audit_page_out(vigil->audit);
    slv_follow_metrics_mirror(&vigil->metrics, &vigil->result);
    return SLV_OK;
}

static slv_status resume(slv_vigil *vigil, slv_audit_basis basis, slv_error *err)
{
    const slv_follow_config *config = vigil->config;
    slv_follow_state *state = &vigil->state;
    SLV_TRY(slv_follow_state_open(state, config->state, slv_gateway_channel(config->peer),
                                  config->basis.trust, slv_classical_checks_all(config->classical),
                                  err));
    basis.tables_beside = state->path;
    SLV_TRY(slv_audit_new(&basis, &vigil->result, &vigil->audit, err));
    if (!state->basis_changed) {
        SLV_TRY(slv_follow_state_findings(state, recall_finding, vigil, err));
    }
    SLV_TRY(slv_database_begin(state->database, err));
    vigil->replaying = true;
    slv_status status = slv_follow_state_replay(state, vigil->audit, config->classical, err);
    vigil->replaying = false;
    if (status == SLV_E_FORMAT) {
        slv_error_hint(err, "move it away, and the audit starts again from block 0");
    }
    return end_step(vigil, status, err);
}

slv_status slv_vigil_start(slv_vigil *vigil, slv_error *err)
{
    const slv_follow_config *config = vigil->config;
    slv_audit_basis basis = config->basis;
    vigil->history = (slv_history){.checkpoints = config->checkpoints,
                                   .checkpoint_count = config->checkpoint_count};
    vigil->signatures = slv_classical_observer(config->classical);
    vigil->signatures.next = basis.observers;
    vigil->scribe =
        (slv_audit_observer){vigil, write_transaction, write_block, .next = &vigil->signatures};
    vigil->result.listener = (slv_audit_listener){vigil, on_finding, on_notice};
    basis.history = basis.trust ? &vigil->history : NULL;
    basis.observers = &vigil->scribe;
    SLV_TRY_IN(resume(vigil, basis, err), err, "%s", SLV_OR(config->state, "the state"));
    if (vigil->state.basis_changed) {
        slv_log_warning("the trust file or --classical has changed: auditing again from block 0");
    } else if (vigil->result.height) {
        slv_log_info("resuming at block %" PRIu64 ", with %" PRIu64 " earlier finding%s",
                     vigil->result.height, vigil->finding_count, slv_plural(vigil->finding_count));
    }
    return SLV_OK;
}

void slv_vigil_clear(slv_vigil *vigil)
{
    slv_audit_freep(&vigil->audit);
    slv_writer_clear(&vigil->minutes);
    slv_audit_result_clear(&vigil->result);
    slv_history_clear(&vigil->history);
    slv_follow_state_clear(&vigil->state);
}

static slv_status take_stock(slv_vigil *vigil, slv_error *err)
{
    slv_seals_remark(&vigil->audit->seals);
    vigil->comparing = true;
    slv_status status = slv_history_compare(&vigil->history, vigil->audit->trust,
                                            vigil->audit->seals.keyring, &vigil->result, err);
    vigil->comparing = false;
    vigil->caught_up = true;
    return status;
}

/* A peer that strips a block's codes hides what is in it, and the end is too late to hear of it. */
static slv_status tell_of_new_omissions(slv_vigil *vigil, slv_error *err)
{
    const slv_audit_result *result = &vigil->result;
    int omissions = (result->partial != NULL) + (result->transactions.unvalidated > 0);
    if (omissions == vigil->omissions_told) {
        return SLV_OK;
    }
    vigil->omissions_told = omissions;
    if (result->partial) {
        slv_log_warning("the audit is partial: %s", result->partial);
    }
    return slv_audit_note_omissions(vigil->audit, err);
}

static slv_status withdraw_void_findings(slv_vigil *vigil, slv_error *err)
{
    uint64_t count;
    SLV_TRY(slv_follow_state_withdraw_void(&vigil->state, vigil->audit, &count, err));
    if (count) {
        vigil->finding_count -= count;
        slv_series_add(slv_follow_series(&vigil->metrics, SLV_METRIC_FINDINGS, NULL),
                       -(int64_t)count);
        slv_series_add(slv_follow_series(&vigil->metrics, SLV_METRIC_FINDINGS_BY_KIND,
                                         SLV_FINDING_NEWER_RECORD),
                       -(int64_t)count);
        slv_log_info("withdrawing %" PRIu64 " finding%s of newer_record: the issuer is revoked",
                     count, slv_plural(count));
    }
    return SLV_OK;
}

static slv_status judge(slv_vigil *vigil, const slv_batch *batch, uint64_t peer_height,
                        slv_error *err)
{
    slv_audit *audit = vigil->audit;
    if (batch->count) {
        SLV_TRY(slv_audit_add_blocks(audit, batch->blocks, batch->count, err));
        /* In every step, so that the state never holds a block that nothing vouches for. */
        SLV_TRY(slv_classical_check_tip(vigil->config->classical, &vigil->result, err));
        SLV_TRY(slv_follow_state_set_place(&vigil->state, audit, err));
    }
    if (!vigil->caught_up && vigil->result.height < peer_height) {
        return SLV_OK;
    }
    slv_seals_review(&audit->seals, &audit->transactions.index);
    SLV_TRY(withdraw_void_findings(vigil, err));
    SLV_TRY(vigil->caught_up ? SLV_OK : take_stock(vigil, err));
    return tell_of_new_omissions(vigil, err);
}

slv_status slv_vigil_add(slv_vigil *vigil, const slv_batch *batch, uint64_t peer_height,
                         slv_error *err)
{
    SLV_TRY(slv_database_begin(vigil->state.database, err));
    return end_step(vigil, judge(vigil, batch, peer_height, err), err);
}

slv_status slv_vigil_testify(slv_vigil *vigil, slv_writer *file, slv_error *err)
{
    const slv_keyring *keyring = vigil->audit->seals.keyring;
    const slv_testifier by = {vigil->audit->trust, vigil->config->witness, &vigil->history, file};
    SLV_TRY(slv_history_close(&vigil->history, keyring, err));
    return slv_notary_sign(&by, keyring, &vigil->result, err);
}
