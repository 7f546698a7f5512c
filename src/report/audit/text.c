#include "report/audit/text.h"

#include <inttypes.h>

#include "audit/checkpoints/history.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/text.h"
#include "report/audit/json.h"
#include "report/audit/kinds.h"
#include "report/output.h"

#define LABEL "%-14s"

enum {
    FINDINGS_PRINTED = 50
};

/* Leaves out what is zero. */
static void write_count(slv_writer *list, uint64_t count, const char *what)
{
    if (count) {
        slv_write_format(list, "%s%" PRIu64 " %s", list->len ? ", " : "", count, what);
    }
}

static void write_seal_counts(slv_writer *list, const slv_audit_counts *counts)
{
    write_count(list, counts->transaction_seals,
                counts->transaction_seals == 1 ? "transaction seal" : "transaction seals");
    write_count(list, counts->endorsement_seals,
                counts->endorsement_seals == 1 ? "endorsement seal" : "endorsement seals");
    write_count(list, counts->excused_endorsements,
                counts->excused_endorsements == 1 ? "excused endorsement" : "excused endorsements");
}

static void print_counts(const slv_audit_counts *counts)
{
    SLV_AUTO(slv_writer_clear) slv_writer list = {0};
    write_count(&list, counts->valid, "valid");
    write_count(&list, counts->invalid, "invalid");
    write_count(&list, counts->unvalidated, "without a validation code");
    slv_print_line(LABEL "%" PRIu64 " (%s)", "transactions", counts->total, slv_writer_text(&list));

    slv_writer_truncate(&list, 0);
    for (slv_seal_class each = 0; each < SLV_CLASSES; each++) {
        write_count(&list, counts->by_class[each], slv_seal_class_name(each));
    }
    if (counts->valid) {
        slv_print_line(LABEL "%s", "valid ones", slv_writer_text(&list));
    }

    slv_writer_truncate(&list, 0);
    write_seal_counts(&list, counts);
    if (list.len) {
        slv_print_line(LABEL "%s", "they have", slv_writer_text(&list));
    }
}

static void print_basis(const slv_audit_result *result, const slv_audit_basis *basis)
{
    if (basis->trust) {
        slv_print_line(LABEL "%" PRIu64 " by exempt identities, %" PRIu64 " by unlisted MSPs",
                       "excused", result->transactions.exempt_writes,
                       result->transactions.unlisted_msp_writes);
        slv_print_line(LABEL "%" PRIu64 " accepted, %" PRIu64 " ignored, %" PRIu64 " unsupported",
                       "records", result->records.accepted, result->records.ignored,
                       result->records.unsupported);
    } else if (basis->key_count) {
        slv_print_line(LABEL "checked against %zu bare key%s: no enrolment, revocation or rule",
                       "seals", basis->key_count, slv_plural(basis->key_count));
    } else {
        slv_print_line(LABEL "not checked: that takes --trust FILE", "seals");
    }
}

static void print_signatures(const slv_audit_signature_counts *counts)
{
    if (counts->checked) {
        slv_print_line(LABEL "good ones: %" PRIu64 " by creators, %" PRIu64
                             " by endorsers, %" PRIu64 " by orderers",
                       "signatures", counts->creators, counts->endorsers, counts->orderers);
    }
}

static void print_checkpoints(const slv_history *history)
{
    for (size_t i = 0; history && i < history->checkpoint_count; i++) {
        const slv_statement *statement =
            &history->checkpoints[i].checkpoint.signed_statement.statement;
        slv_print_line(LABEL "blocks 0 to %" PRIu64 ", by %.*s at %s: %s", "checkpoint",
                       statement->height - 1, SLV_SHOW(statement->origin.msp_id),
                       slv_time_text(statement->time_s).text,
                       slv_checkpoint_holds(&history->checkpoints[i]) ? "holds" : "NOT CONFIRMED");
    }
}

static void show_finding(const slv_finding *finding)
{
    SLV_AUTO(slv_writer_clear) slv_writer place = {0};
    if (finding->place.block != SLV_AUDIT_NO_BLOCK) {
        slv_write_format(&place, " in block %" PRIu64, finding->place.block);
    }
    if (finding->place.tx_id.len) {
        slv_write_format(&place, ", transaction %.*s", SLV_SHOW(finding->place.tx_id));
    }
    slv_print_line(LABEL "%s%s", "FINDING", finding->kind, slv_writer_text(&place));
    slv_print_line(LABEL "%s", "", finding->message);
}

static void print_findings(const slv_audit_result *result)
{
    const slv_finding *next = result->findings;
    for (size_t printed = 0; next && printed < FINDINGS_PRINTED; next = next->next, printed++) {
        show_finding(next);
    }
    if (!next) {
        return;
    }
    const slv_finding_kinds rest = slv_count_finding_kinds(result, next);
    SLV_AUTO(slv_writer_clear) slv_writer list = {0};
    for (size_t i = 0; i < rest.count; i++) {
        write_count(&list, rest.each[i].count, rest.each[i].first->kind);
    }
    slv_print_line(LABEL "%s", "more findings", slv_writer_text(&list));
    slv_print_line(LABEL "--json lists %" PRIu64 " of the %" PRIu64, "",
                   FINDINGS_PRINTED + rest.kept, result->finding_count);
}

/* The entry at that position among the trust file's. */
static void show_acknowledgement(const slv_audit_result *result, size_t position)
{
    const slv_acknowledgement *entry = &result->acknowledged.entries.each[position];
    bool matched = result->acknowledged.matched[position];
    slv_print_line(LABEL "%s%s%s", matched ? "acknowledged" : "unmatched",
                   slv_acknowledgement_describe(entry).text, *entry->tx_id ? ", transaction " : "",
                   entry->tx_id);
    slv_print_line(LABEL "%s%s", "", matched ? "" : "this entry matches no finding: ",
                   matched ? entry->reason : slv_unmatched_reason(entry, result));
}

static void print_acknowledgements(const slv_audit_result *result, bool matched)
{
    size_t count = 0;
    for (size_t i = 0; i < result->acknowledged.entries.count; i++) {
        if (result->acknowledged.matched[i] == matched && ++count <= FINDINGS_PRINTED) {
            show_acknowledgement(result, i);
        }
    }
    if (count > FINDINGS_PRINTED) {
        slv_print_line(LABEL "and %zu more, which --json lists", "", count - FINDINGS_PRINTED);
    }
}

void slv_print_audit(const slv_audit_result *result, const slv_audit_basis *basis,
                     slv_audit_verdict *verdict)
{
    slv_print_line(LABEL "%.*s", "channel",
                   SLV_SHOW(result->channel.len ? result->channel : SLV_LITERAL("(unknown)")));
    slv_print_line(LABEL "%" PRIu64 " (%" PRIu64 " to %" PRIu64 ")", "blocks", result->blocks,
                   result->first_block, result->height - 1);
    slv_print_line(LABEL "%s", "tip hash", slv_hex(SLV_VIEW_OF(result->tip_hash)).text);
    print_counts(&result->transactions);
    print_basis(result, basis);
    print_signatures(&result->signatures);
    print_checkpoints(basis->history);
    for (size_t i = 0; i < verdict->caveat_count; i++) {
        slv_print_line(LABEL "%s", i ? "" : "caveats",
                       slv_writer_text(&verdict->caveats[i].message));
    }
    for (const slv_notice *notice = result->notices; notice; notice = notice->next) {
        slv_print_line(LABEL "%s", "notice", notice->message);
    }
    print_acknowledgements(result, true);
    print_acknowledgements(result, false);
    print_findings(result);
    slv_print_line(LABEL "%s", "result", slv_writer_text(&verdict->line));
}

static slv_status print_finding(const slv_finding *finding, slv_error *err)
{
    show_finding(finding);
    return slv_print_finish(err);
}

static slv_status print_notice(const slv_notice *notice, slv_error *err)
{
    slv_print_line("%-14s%s", "notice", notice->message);
    return slv_print_finish(err);
}

static slv_status print_caught_up(const slv_audit_result *result, uint64_t findings, slv_error *err)
{
    const uint64_t *classes = result->transactions.by_class;
    SLV_AUTO(slv_writer_clear) slv_writer seals = {0};
    write_seal_counts(&seals, &result->transactions);
    slv_print_line("%-14sat block %" PRIu64 ": %" PRIu64 " verified, %" PRIu64 " pending, %" PRIu64
                   " finding%s%s%s",
                   "caught up", result->height - 1, classes[SLV_CLASS_VERIFIED],
                   classes[SLV_CLASS_PENDING], findings, slv_plural(findings),
                   seals.len ? "; " : "", slv_writer_text(&seals));
    return slv_print_finish(err);
}

static slv_status print_checkpoint(const slv_statement *statement, slv_error *err)
{
    slv_print_line("%-14ssigned blocks 0 to %" PRIu64, "checkpoint", statement->height - 1);
    return slv_print_finish(err);
}

static slv_status print_acknowledgement(const slv_audit_result *result, size_t position,
                                        slv_error *err)
{
    show_acknowledgement(result, position);
    return slv_print_finish(err);
}

/* Releases `fields`. */
static slv_status emit(const char *event, cJSON *fields, slv_error *err)
{
    cJSON *line = slv_json_pack("{s:s}", "event", event);
    if (slv_json_merge(line, fields) != 0) {
        cJSON_Delete(SLV_TAKE(line));
    }
    SLV_TRY(slv_print_json(line, err));
    return slv_print_finish(err);
}

static slv_status emit_finding(const slv_finding *finding, slv_error *err)
{
    return emit("finding", slv_finding_json(finding), err);
}

static slv_status emit_notice(const slv_notice *notice, slv_error *err)
{
    return emit("notice", slv_notice_json(notice), err);
}

static slv_status emit_caught_up(const slv_audit_result *result, uint64_t findings, slv_error *err)
{
    cJSON *tip = slv_json_pack("{s:I, s:o, s:I}", "height", (int64_t)result->height, "tip_hash",
                               slv_json_hex(SLV_VIEW_OF(result->tip_hash)), "finding_count",
                               (int64_t)findings);
    return emit("caught_up", slv_json_with_seal_counts(tip, &result->transactions), err);
}

static slv_status emit_checkpoint(const slv_statement *statement, slv_error *err)
{
    return emit("checkpoint", slv_statement_json(statement), err);
}

static slv_status emit_acknowledgement(const slv_audit_result *result, size_t position,
                                       slv_error *err)
{
    const slv_acknowledged *all = &result->acknowledged;
    return emit(all->matched[position] ? "acknowledged" : "unmatched_acknowledgement",
                slv_acknowledgement_json(&all->entries.each[position]), err);
}

const slv_follow_events slv_follow_as_text = {print_finding, print_notice, print_caught_up,
                                              print_checkpoint, print_acknowledgement};
const slv_follow_events slv_follow_as_json = {emit_finding, emit_notice, emit_caught_up,
                                              emit_checkpoint, emit_acknowledgement};
