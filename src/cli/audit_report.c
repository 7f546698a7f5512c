#include "cli/audit_report.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/text.h"
#include "cli/audit_kinds.h"
#include "cli/ledger_options.h"
#include "cli/output.h"
#include "inspect/description.h"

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
        const slv_statement *statement = &history->checkpoints[i].checkpoint.testimony.statement;
        slv_print_line(LABEL "blocks 0 to %" PRIu64 ", by %.*s at %s: %s", "checkpoint",
                       statement->height - 1, SLV_SHOW(statement->origin.msp_id),
                       slv_time_text(statement->time_s).text,
                       slv_checkpoint_holds(&history->checkpoints[i]) ? "holds" : "NOT CONFIRMED");
    }
}

void slv_print_finding(const slv_finding *finding)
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
        slv_print_finding(next);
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

/* A bare NOT OK under no finding would read as tampering. */
static void print_verdict(const slv_audit_result *result)
{
    slv_error why;
    if (slv_audit_conclude(result, &why) == SLV_OK) {
        slv_print_line(LABEL "ok", "result");
    } else if (result->finding_count) {
        slv_print_line(LABEL "NOT OK", "result");
    } else {
        slv_print_line(LABEL "NOT OK: no finding, but %s", "result", why.message);
    }
}

void slv_print_audit(const slv_audit_result *result, const slv_audit_basis *basis)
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
    for (const slv_notice *notice = result->notices; notice; notice = notice->next) {
        slv_print_line(LABEL "%s", "notice", notice->message);
    }
    print_findings(result);
    print_verdict(result);
}

static json_t *text_or_null(slv_view text)
{
    return text.len ? slv_json_text(text) : json_null();
}

static json_t *counts_json(const slv_audit_counts *counts)
{
    json_t *json = SLV_OBJECT({"total", slv_describe_number(counts->total)},
                              {"valid", slv_describe_number(counts->valid)},
                              {"invalid", slv_describe_number(counts->invalid)},
                              {"unvalidated", slv_describe_number(counts->unvalidated)});
    for (slv_seal_class each = 0; each < SLV_CLASSES; each++) {
        json = SLV_OBJECT_WITH(
            json, {slv_seal_class_name(each), slv_describe_number(counts->by_class[each])});
    }
    return SLV_OBJECT_WITH(
        json, {"exempt_writes", slv_describe_number(counts->exempt_writes)},
        {"unlisted_msp_writes", slv_describe_number(counts->unlisted_msp_writes)});
}

static json_t *records_json(const slv_audit_record_counts *counts)
{
    return SLV_OBJECT({"accepted", slv_describe_number(counts->accepted)},
                      {"ignored", slv_describe_number(counts->ignored)},
                      {"unsupported", slv_describe_number(counts->unsupported)});
}

static json_t *signatures_json(const slv_audit_signature_counts *counts)
{
    if (!counts->checked) {
        return json_null();
    }
    return SLV_OBJECT({"creators", slv_describe_number(counts->creators)},
                      {"endorsers", slv_describe_number(counts->endorsers)},
                      {"orderers", slv_describe_number(counts->orderers)});
}

json_t *slv_finding_json(const slv_finding *finding)
{
    uint64_t block = finding->place.block;
    return json_pack("{s:s, s:o, s:o, s:o}", "kind", finding->kind, "block",
                     block == SLV_AUDIT_NO_BLOCK ? json_null() : slv_describe_number(block),
                     "tx_id", text_or_null(finding->place.tx_id), "message",
                     slv_json_text(slv_view_text(finding->message)));
}

static json_t *findings_json(const slv_finding *finding)
{
    json_t *list = json_array();
    for (; finding; finding = finding->next) {
        list = slv_json_appended(list, slv_finding_json(finding));
    }
    return list;
}

static json_t *notices_json(const slv_notice *notice)
{
    json_t *list = json_array();
    for (; notice; notice = notice->next) {
        list = slv_json_appended(list, json_pack("{s:s, s:o}", "kind", notice->kind, "message",
                                                 slv_json_text(slv_view_text(notice->message))));
    }
    return list;
}

static json_t *checkpoints_json(const slv_history *history)
{
    json_t *list = json_array();
    for (size_t i = 0; history && i < history->checkpoint_count; i++) {
        const slv_given_checkpoint *given = &history->checkpoints[i];
        json_t *item = slv_statement_json(&given->checkpoint.testimony.statement);
        list = slv_json_appended(
            list, SLV_OBJECT_WITH(item, {"holds", json_boolean(slv_checkpoint_holds(given))}));
    }
    return list;
}

json_t *slv_audit_json(const slv_audit_result *result, const slv_audit_basis *basis)
{
    const slv_trust *trust = basis->trust;
    return SLV_OBJECT(
        {"ok", json_boolean(slv_audit_conclude(result, NULL) == SLV_OK)},
        {"partial", text_or_null(slv_view_text(result->partial))},
        {"channel", text_or_null(result->channel)},
        {"first_block", slv_describe_number(result->first_block)},
        {"height", slv_describe_number(result->height)},
        {"blocks", slv_describe_number(result->blocks)},
        {"tip_hash", slv_json_hex(SLV_VIEW_OF(result->tip_hash))},
        {"trust_hash", trust ? slv_json_hex(SLV_VIEW_OF(trust->file_hash)) : json_null()},
        {"transactions", counts_json(&result->transactions)},
        {"records", records_json(&result->records)},
        {"signatures", signatures_json(&result->signatures)},
        {"checkpoints", checkpoints_json(basis->history)},
        {"finding_count", slv_describe_number(result->finding_count)},
        {"findings", findings_json(result->findings)}, {"notices", notices_json(result->notices)});
}
