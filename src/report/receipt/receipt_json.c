#include "report/audit/json.h"
#include "report/receipt/report.h"
#include "tools/inspect/description.h"

static cJSON *key_json(const slv_proven_seal *seal)
{
    const slv_key *key = seal->credential->key;
    cJSON *json =
        SLV_OBJECT({"key_id", slv_json_hex(slv_key_id(key))},
                   {"algorithm", slv_json_string(slv_algorithm_name(slv_key_algorithm(key)))},
                   {"mode", slv_json_string(slv_seal_mode_name(slv_proven_seal_mode(seal)))});
    if (!seal->successor) {
        return json;
    }
    return SLV_OBJECT_WITH(json,
                           {"successor_key_id", slv_json_hex(slv_key_id(seal->successor->key))});
}

static cJSON *write_json(const slv_state_write *write)
{
    static const char *const kinds[] = {
        [SLV_WRITE_VALUE] = "value",
        [SLV_WRITE_DELETE] = "delete",
        [SLV_WRITE_PURGE] = "purge",
        [SLV_WRITE_METADATA] = "metadata",
        [SLV_WRITE_METADATA_DELETE] = "metadata_delete",
    };
    cJSON *json = SLV_OBJECT({"kind", slv_json_string(kinds[write->kind])},
                             {"namespace", slv_json_text(write->chaincode)});
    json = write->is_private
               ? SLV_OBJECT_WITH(json, {"collection", slv_json_text(write->collection)},
                                 {"key_hash", slv_json_hex(write->key)})
               : SLV_OBJECT_WITH(json, {"key", slv_json_text(write->key)});
    if (write->kind == SLV_WRITE_METADATA) {
        return SLV_OBJECT_WITH(json, {"name", slv_json_text(write->name)},
                               {"value", slv_describe_value(write->value)});
    }
    if (write->kind != SLV_WRITE_VALUE) {
        return json;
    }
    return write->is_private ? SLV_OBJECT_WITH(json, {"value_hash", slv_json_hex(write->value)})
                             : SLV_OBJECT_WITH(json, {"value", slv_describe_value(write->value)});
}

static cJSON *event_json(const slv_results *results)
{
    if (!results->has_event) {
        return cJSON_CreateNull();
    }
    return SLV_OBJECT({"chaincode", slv_json_text(results->event_chaincode)},
                      {"name", slv_json_text(results->event_name)},
                      {"payload", slv_describe_value(results->event_payload)});
}

static cJSON *results_json(const slv_results *results)
{
    cJSON *writes = cJSON_CreateArray();
    for (size_t i = 0; writes && i < results->write_count; i++) {
        writes = slv_json_appended(writes, write_json(slv_results_write_at(results, i)));
    }
    cJSON *response = SLV_OBJECT({"status", slv_json_integer(results->status)},
                                 {"message", slv_json_text(results->message)},
                                 {"payload", slv_describe_value(results->payload)});
    return SLV_OBJECT({"writes", writes}, {"event", event_json(results)}, {"response", response});
}

static cJSON *endorsers_json(const slv_receipt_content *content)
{
    cJSON *list = cJSON_CreateArray();
    for (size_t i = 0; list && i < content->endorser_count; i++) {
        const slv_receipt_endorser *endorser = &content->endorsers[i];
        cJSON *json = SLV_OBJECT({"msp_id", slv_json_text(endorser->msp_id)},
                                 {"cert_subject", slv_json_text(endorser->subject)},
                                 {"sealed", cJSON_CreateBool(endorser->seal != NULL)});
        list = slv_json_appended(
            list, endorser->seal ? slv_describe_both(json, key_json(endorser->seal)) : json);
    }
    return list;
}

static cJSON *request_json(const slv_receipt *receipt, const slv_receipt_content *content)
{
    const slv_header *header = &content->proven->envelope.header;
    cJSON *args = cJSON_CreateArray();
    slv_pb_list rest = content->args;
    for (slv_view arg; args && slv_pb_list_next(&rest, &arg);) {
        args = slv_json_appended(args, slv_describe_value(arg));
    }
    return SLV_OBJECT({"ok", cJSON_CreateTrue()}, {"tx_id", slv_json_text(header->tx_id)},
                      {"channel", slv_json_text(header->channel)},
                      {"block", slv_describe_number(receipt->block)},
                      {"time", slv_describe_time(header->time_s)},
                      {"chaincode", slv_json_text(header->chaincode)}, {"args", args},
                      {"msp_id", slv_json_text(header->creator.msp_id)},
                      {"cert_subject", slv_json_text(content->subject)});
}

cJSON *slv_receipt_json(const slv_receipt_report *report)
{
    const slv_receipt *receipt = report->receipt;
    const slv_receipt_content *content = report->content;
    const slv_proven *proven = content->proven;
    const slv_statement *statement = &receipt->signed_statement.statement;
    return SLV_OBJECT_WITH(
        slv_describe_both(request_json(receipt, content), key_json(&proven->seals[0])),
        {"has_transient_data", cJSON_CreateBool(content->has_transient_data)},
        {"expired_before_checkpoint",
         cJSON_CreateBool(slv_receipt_expired_before_checkpoint(receipt, proven))},
        {"root_ranges_compared", cJSON_CreateBool(statement->scopes.len > 0)},
        {"on_witness_word", slv_json_pack("[s, s, s]", "validity", "block", "revocations")},
        {"checkpoint", slv_statement_json(statement)},
        {"level", slv_json_string(slv_seal_level_name(proven->level))},
        {"results", content->has_results ? results_json(&content->results) : cJSON_CreateNull()},
        {"endorsers", content->has_results ? endorsers_json(content) : cJSON_CreateNull()},
        {"private_value_proven", cJSON_CreateBool(report->private_value != NULL)});
}
