#include "report/audit/json.h"

#include "audit/checkpoints/history.h"
#include "audit/findings/acknowledged.h"
#include "base/clock.h"
#include "tools/inspect/description.h"

static cJSON *text_or_null(slv_view text)
{
    return text.len ? slv_json_text(text) : cJSON_CreateNull();
}

cJSON *slv_json_with_seal_counts(cJSON *object, const slv_audit_counts *counts)
{
    return SLV_OBJECT_WITH(
        object, {"transaction_seals", slv_describe_number(counts->transaction_seals)},
        {"endorsement_seals", slv_describe_number(counts->endorsement_seals)},
        {"excused_endorsements", slv_describe_number(counts->excused_endorsements)});
}

static cJSON *counts_json(const slv_audit_counts *counts)
{
    cJSON *json = SLV_OBJECT({"total", slv_describe_number(counts->total)},
                             {"valid", slv_describe_number(counts->valid)},
                             {"invalid", slv_describe_number(counts->invalid)},
                             {"unvalidated", slv_describe_number(counts->unvalidated)});
    for (slv_seal_class each = 0; each < SLV_CLASSES; each++) {
        json = SLV_OBJECT_WITH(
            json, {slv_seal_class_name(each), slv_describe_number(counts->by_class[each])});
    }
    json =
        SLV_OBJECT_WITH(json, {"exempt_writes", slv_describe_number(counts->exempt_writes)},
                        {"unlisted_msp_writes", slv_describe_number(counts->unlisted_msp_writes)});
    return slv_json_with_seal_counts(json, counts);
}

static cJSON *records_json(const slv_audit_record_counts *counts)
{
    return SLV_OBJECT({"accepted", slv_describe_number(counts->accepted)},
                      {"ignored", slv_describe_number(counts->ignored)},
                      {"unsupported", slv_describe_number(counts->unsupported)});
}

static cJSON *signatures_json(const slv_audit_signature_counts *counts)
{
    if (!counts->checked) {
        return cJSON_CreateNull();
    }
    return SLV_OBJECT({"creators", slv_describe_number(counts->creators)},
                      {"endorsers", slv_describe_number(counts->endorsers)},
                      {"orderers", slv_describe_number(counts->orderers)});
}

cJSON *slv_finding_json(const slv_finding *finding)
{
    uint64_t block = finding->place.block;
    return slv_json_pack(
        "{s:s, s:o, s:o, s:o, s:o}", "kind", finding->kind, "block",
        block == SLV_AUDIT_NO_BLOCK ? cJSON_CreateNull() : slv_describe_number(block), "tx_id",
        text_or_null(finding->place.tx_id), "message", slv_json_string(finding->message),
        "fingerprint",
        finding->fingerprint.len ? slv_json_hex(finding->fingerprint) : cJSON_CreateNull());
}

static cJSON *findings_json(const slv_finding *finding)
{
    cJSON *list = cJSON_CreateArray();
    for (; finding; finding = finding->next) {
        list = slv_json_appended(list, slv_finding_json(finding));
    }
    return list;
}

cJSON *slv_notice_json(const slv_notice *notice)
{
    return slv_json_pack("{s:s, s:o}", "kind", notice->kind, "message",
                         slv_json_string(notice->message));
}

static cJSON *notices_json(const slv_notice *notice)
{
    cJSON *list = cJSON_CreateArray();
    for (; notice; notice = notice->next) {
        list = slv_json_appended(list, slv_notice_json(notice));
    }
    return list;
}

cJSON *slv_statement_json(const slv_statement *statement)
{
    return slv_json_pack(
        "{s:o, s:o, s:s, s:I, s:o, s:I, s:o}", "msp_id", slv_json_text(statement->origin.msp_id),
        "witness", slv_json_hex(statement->origin.signer_id), "time",
        slv_time_text(statement->time_s).text, "height", (int64_t)statement->height, "tip_hash",
        slv_json_hex(statement->tip_hash), "transactions", (int64_t)statement->transactions.count,
        "root", slv_json_hex(statement->transactions.root));
}

static cJSON *checkpoints_json(const slv_history *history)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; history && i < history->checkpoint_count; i++) {
        const slv_given_checkpoint *given = &history->checkpoints[i];
        cJSON *item = slv_statement_json(&given->checkpoint.signed_statement.statement);
        list = slv_json_appended(
            list, SLV_OBJECT_WITH(item, {"holds", cJSON_CreateBool(slv_checkpoint_holds(given))}));
    }
    return list;
}

static cJSON *set_json(const slv_acknowledgement *set)
{
    return SLV_OBJECT({"kind", slv_json_string(set->kind)},
                      {"block", slv_describe_number(set->block)},
                      {"last_block", slv_describe_number(set->last_block)},
                      {"count", slv_describe_number(set->count)},
                      {"fingerprint", slv_json_hex(SLV_VIEW_OF(set->fingerprint))});
}

cJSON *slv_acknowledgement_json(const slv_acknowledgement *entry)
{
    if (entry->count) {
        return SLV_OBJECT_WITH(set_json(entry), {"tx_id", cJSON_CreateNull()},
                               {"reason", slv_json_string(entry->reason)});
    }
    return SLV_OBJECT({"kind", slv_json_string(entry->kind)},
                      {"block", slv_describe_number(entry->block)},
                      {"tx_id", text_or_null(slv_view_text(entry->tx_id))},
                      {"fingerprint", slv_json_hex(SLV_VIEW_OF(entry->fingerprint))},
                      {"reason", slv_json_string(entry->reason)});
}

static cJSON *finding_sets_json(const slv_audit_result *result)
{
    SLV_AUTO(slv_writer_clear) slv_writer offered = {0};
    if (slv_acknowledged_sets_offer(result, &offered, NULL) != SLV_OK) {
        return NULL;
    }
    const slv_acknowledgement *sets = (void *)offered.data;
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < offered.len / sizeof *sets; i++) {
        list = slv_json_appended(list, set_json(&sets[i]));
    }
    return list;
}

static cJSON *acknowledgements_json(const slv_acknowledged *all, bool matched)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < all->entries.count; i++) {
        if (all->matched[i] == matched) {
            list = slv_json_appended(list, slv_acknowledgement_json(&all->entries.each[i]));
        }
    }
    return list;
}

static cJSON *excused_json(const slv_table *excused)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < excused->count; i++) {
        const slv_excused_msp *at = slv_table_at(excused, i);
        list = slv_json_appended(
            list, SLV_OBJECT({"msp_id", slv_json_text(SLV_VIEW(at->msp_id, at->msp_id_len))},
                             {"endorsements", slv_describe_number(at->endorsements)}));
    }
    return list;
}

static cJSON *coverage_json(const slv_coverage *coverage)
{
    if (!coverage) {
        return cJSON_CreateNull();
    }
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < coverage->chaincodes.count; i++) {
        const slv_open_chaincode *at = slv_table_at(&coverage->chaincodes, i);
        list = slv_json_appended(
            list, SLV_OBJECT({"name", slv_json_text(SLV_VIEW(at->name, at->name_len))},
                             {"unsealed", slv_describe_number(at->unsealed)}));
    }
    return SLV_OBJECT({"required", slv_describe_number(coverage->required)},
                      {"required_good", slv_describe_number(coverage->required_good)},
                      {"other_writes", slv_describe_number(coverage->open_writes)},
                      {"other_chaincodes", list},
                      {"request_only", slv_describe_number(coverage->request_only)},
                      {"transaction_only", slv_describe_number(coverage->transaction_only)},
                      {"excused_endorsers", excused_json(&coverage->excused)});
}

static cJSON *caveats_json(const slv_audit_verdict *verdict)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; i < verdict->caveat_count; i++) {
        const slv_caveat *caveat = &verdict->caveats[i];
        list = slv_json_appended(
            list, SLV_OBJECT({"kind", slv_json_string(caveat->kind)},
                             {"message", slv_json_text(slv_writer_view(&caveat->message))}));
    }
    return list;
}

cJSON *slv_audit_json(const slv_audit_result *result, const slv_audit_basis *basis,
                      const slv_audit_verdict *verdict)
{
    const slv_trust *trust = basis->trust;
    return SLV_OBJECT(
        {"ok", cJSON_CreateBool(verdict->ok)},
        {"verdict", slv_json_text(slv_writer_view(&verdict->line))},
        {"caveats", caveats_json(verdict)}, {"coverage", coverage_json(verdict->coverage)},
        {"partial", text_or_null(slv_view_text(result->partial))},
        {"channel", text_or_null(result->channel)},
        {"first_block", slv_describe_number(result->first_block)},
        {"height", slv_describe_number(result->height)},
        {"blocks", slv_describe_number(result->blocks)},
        {"tip_hash", slv_json_hex(SLV_VIEW_OF(result->tip_hash))},
        {"trust_hash", trust ? slv_json_hex(SLV_VIEW_OF(trust->file_hash)) : cJSON_CreateNull()},
        {"transactions", counts_json(&result->transactions)},
        {"records", records_json(&result->records)},
        {"signatures", signatures_json(&result->signatures)},
        {"checkpoints", checkpoints_json(basis->history)},
        {"finding_count", slv_describe_number(result->finding_count)},
        {"findings", findings_json(result->findings)}, {"finding_sets", finding_sets_json(result)},
        {"acknowledged", acknowledgements_json(&result->acknowledged, true)},
        {"unmatched_acknowledgements", acknowledgements_json(&result->acknowledged, false)},
        {"notices", notices_json(result->notices)});
}
