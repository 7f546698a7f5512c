#include "cli/audit_json.h"

#include "audit/history.h"
#include "base/clock.h"
#include "inspect/description.h"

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
    return json_pack("{s:s, s:o, s:o, s:o, s:o}", "kind", finding->kind, "block",
                     block == SLV_AUDIT_NO_BLOCK ? json_null() : slv_describe_number(block),
                     "tx_id", text_or_null(finding->place.tx_id), "message",
                     slv_json_text(slv_view_text(finding->message)), "fingerprint",
                     finding->fingerprint.len ? slv_json_hex(finding->fingerprint) : json_null());
}

static json_t *findings_json(const slv_finding *finding)
{
    json_t *list = json_array();
    for (; finding; finding = finding->next) {
        list = slv_json_appended(list, slv_finding_json(finding));
    }
    return list;
}

json_t *slv_notice_json(const slv_notice *notice)
{
    return json_pack("{s:s, s:o}", "kind", notice->kind, "message",
                     slv_json_text(slv_view_text(notice->message)));
}

static json_t *notices_json(const slv_notice *notice)
{
    json_t *list = json_array();
    for (; notice; notice = notice->next) {
        list = slv_json_appended(list, slv_notice_json(notice));
    }
    return list;
}

json_t *slv_statement_json(const slv_statement *statement)
{
    return json_pack("{s:o, s:o, s:s, s:I, s:o, s:I, s:o}", "msp_id",
                     slv_json_text(statement->origin.msp_id), "witness",
                     slv_json_hex(statement->origin.signer_id), "time",
                     slv_time_text(statement->time_s).text, "height", (json_int_t)statement->height,
                     "tip_hash", slv_json_hex(statement->tip_hash), "transactions",
                     (json_int_t)statement->transactions.count, "root",
                     slv_json_hex(statement->transactions.root));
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

json_t *slv_acknowledgement_json(const slv_acknowledgement *entry)
{
    return SLV_OBJECT({"kind", slv_json_text(slv_view_text(entry->kind))},
                      {"block", slv_describe_number(entry->block)},
                      {"tx_id", text_or_null(slv_view_text(entry->tx_id))},
                      {"fingerprint", slv_json_hex(SLV_VIEW_OF(entry->fingerprint))},
                      {"reason", slv_json_text(slv_view_text(entry->reason))});
}

static json_t *acknowledgements_json(const slv_acknowledged *all, bool matched)
{
    json_t *list = json_array();
    for (size_t i = 0; i < all->entries.count; i++) {
        if (all->matched[i] == matched) {
            list = slv_json_appended(list, slv_acknowledgement_json(&all->entries.each[i]));
        }
    }
    return list;
}

static json_t *coverage_json(const slv_coverage *coverage)
{
    if (!coverage) {
        return json_null();
    }
    json_t *list = json_array();
    for (size_t i = 0; i < coverage->chaincodes.count; i++) {
        const slv_open_chaincode *at = slv_table_at(&coverage->chaincodes, i);
        list = slv_json_appended(
            list, SLV_OBJECT({"name", slv_json_text(SLV_VIEW(at->name, at->name_len))},
                             {"unsealed", slv_describe_number(at->unsealed)}));
    }
    return SLV_OBJECT({"required", slv_describe_number(coverage->required)},
                      {"required_good", slv_describe_number(coverage->required_good)},
                      {"other_writes", slv_describe_number(coverage->open_writes)},
                      {"other_chaincodes", list});
}

static json_t *caveats_json(const slv_audit_verdict *verdict)
{
    json_t *list = json_array();
    for (size_t i = 0; i < verdict->caveat_count; i++) {
        const slv_caveat *caveat = &verdict->caveats[i];
        list = slv_json_appended(
            list, SLV_OBJECT({"kind", json_string(caveat->kind)},
                             {"message", slv_json_text(slv_writer_view(&caveat->message))}));
    }
    return list;
}

json_t *slv_audit_json(const slv_audit_result *result, const slv_audit_basis *basis,
                       const slv_audit_verdict *verdict)
{
    const slv_trust *trust = basis->trust;
    return SLV_OBJECT(
        {"ok", json_boolean(verdict->ok)},
        {"verdict", slv_json_text(slv_writer_view(&verdict->line))},
        {"caveats", caveats_json(verdict)}, {"coverage", coverage_json(verdict->coverage)},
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
        {"findings", findings_json(result->findings)},
        {"acknowledged", acknowledgements_json(&result->acknowledged, true)},
        {"unmatched_acknowledgements", acknowledgements_json(&result->acknowledged, false)},
        {"notices", notices_json(result->notices)});
}
