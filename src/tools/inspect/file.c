#include "tools/inspect/file.h"

#include "base/file.h"
#include "base/text.h"
#include "crypto/encoding/pem.h"
#include "enrol/record_list.h"
#include "evidence/formats/checkpoint.h"
#include "evidence/formats/receipt.h"
#include "fabric/saved.h"
#include "fabric/transaction.h"
#include "tools/inspect/record.h"
#include "tools/inspect/transaction.h"

#define FILE_MAX_BYTES SLV_RECEIPT_MAX_BYTES /* no other kind may be larger */
#define WHAT_IS_READ                                                                               \
    "it reads blocks, records, requests, checkpoints, receipts, envelopes and proposals"

typedef struct reading {
    slv_view bytes;
    const slv_described_channel *channel;
    slv_described_file *file;
} reading;

static slv_status found(const reading *in, const char *kind, cJSON *content, slv_error *err)
{
    *in->file = (slv_described_file){kind, content};
    return content ? SLV_OK : slv_describe_why_not(err);
}

static cJSON *describe_noted_revocation(slv_view item)
{
    slv_error why;
    slv_noted_revocation noted;
    SLV_DESCRIBE_TRY(slv_noted_revocation_parse(item, &noted, &why), &why);
    return SLV_OBJECT({"msp_id", slv_json_text(noted.msp_id)},
                      {"key_id", slv_json_hex(noted.key_id)},
                      {"from_block", slv_describe_number(noted.from_block)},
                      {"block", slv_describe_number(noted.block)});
}

static cJSON *describe_signed_statement(const slv_signed_statement *signed_statement)
{
    const slv_statement *statement = &signed_statement->statement;
    return SLV_OBJECT({"genesis", slv_json_hex(statement->origin.genesis)},
                      {"msp_id", slv_json_text(statement->origin.msp_id)},
                      {"witness", slv_json_hex(statement->origin.signer_id)},
                      {"time", slv_describe_time(statement->time_s)},
                      {"height", slv_describe_number(statement->height)},
                      {"tip_hash", slv_json_hex(statement->tip_hash)},
                      {"transactions", slv_describe_number(statement->transactions.count)},
                      {"root", slv_json_hex(statement->transactions.root)},
                      {"root_ids", slv_describe_hashes(statement->root_ids, SLV_KEY_ID_BYTES)},
                      {"chain", slv_describe_each(signed_statement->chain, slv_describe_record)});
}

static slv_status read_checkpoint(const reading *in, slv_error *err)
{
    slv_checkpoint checkpoint;
    SLV_TRY(slv_checkpoint_parse(in->bytes, &checkpoint, err));
    cJSON *revocations = slv_describe_each(checkpoint.revocations, describe_noted_revocation);
    return found(in, "checkpoint",
                 SLV_OBJECT_WITH(describe_signed_statement(&checkpoint.signed_statement),
                                 {"revocations", revocations}),
                 err);
}

static cJSON *describe_vouched(const slv_vouched *vouched)
{
    uint64_t from = vouched->revoked_from;
    return SLV_OBJECT_WITH(
        slv_describe_record(vouched->record), {"block", slv_describe_number(vouched->block)},
        {"revoked_from", from == UINT64_MAX ? cJSON_CreateNull() : slv_describe_number(from)});
}

static slv_status read_receipt(const reading *in, slv_error *err)
{
    slv_receipt receipt;
    SLV_TRY(slv_receipt_parse(in->bytes, &receipt, err));
    cJSON *records = cJSON_CreateArray();
    for (size_t i = 0; i < receipt.record_count; i++) {
        records = slv_json_appended(records, describe_vouched(&receipt.records[i]));
    }
    const slv_described_channel own = {
        in->channel->registry, .genesis = receipt.signed_statement.statement.origin.genesis};
    cJSON *transaction =
        slv_describe_both(SLV_OBJECT({"block", slv_describe_number(receipt.block)},
                                     {"index", slv_describe_number(receipt.index)}),
                          slv_describe_envelope(receipt.envelope, &own));
    return found(in, "receipt",
                 SLV_OBJECT({"transaction", transaction}, {"records", records},
                            {"checkpoint", describe_signed_statement(&receipt.signed_statement)},
                            {"version", slv_describe_number(receipt.version)}),
                 err);
}

/* On a ledger a record that cannot be read is one item among many. Here it is all there is. */
static slv_status read_record(const reading *in, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *record = slv_describe_record(in->bytes);
    slv_view why = slv_json_view(slv_json_get(record, "error"));
    if (why.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "%.*s", SLV_SHOW(why));
    }
    return found(in, "record", SLV_TAKE(record), err);
}

/* The Gateway SDKs export a proposal or an endorsed envelope behind its transaction id. */
static slv_view unwrapped(slv_view bytes)
{
    slv_view tx_id;
    slv_view inner;
    slv_status status = SLV_PB_PARSE(bytes, "export", NULL, SLV_PB_BYTES(1, "id", &tx_id),
                                     SLV_PB_BYTES(2, "message", &inner));
    return status == SLV_OK && tx_id.len == SLV_TX_ID_CHARS ? inner : bytes;
}

/* An Envelope and a SignedProposal have one shape, down to where only the proposal has a call. */
static bool has_call(const slv_proposal *proposal)
{
    slv_invocation call;
    return proposal->header.type == SLV_HEADER_TRANSACTION &&
           slv_invocation_parse(proposal->payload.input, &call, NULL) == SLV_OK && call.input.data;
}

/* A ProcessedTransaction, which GetTransactionByID answers with. A code of 0 is not written. */
static bool is_processed(slv_view bytes, slv_view *envelope, uint64_t *code)
{
    slv_envelope parsed;
    return SLV_PB_PARSE(bytes, "ProcessedTransaction", NULL,
                        SLV_PB_BYTES(1, "transactionEnvelope", envelope),
                        SLV_PB_NUMBER(2, "validationCode", code)) == SLV_OK &&
           slv_envelope_parse(*envelope, &parsed, NULL) == SLV_OK && parsed.header.channel.len;
}

static slv_status read_fabric_message(const reading *in, slv_error *err)
{
    slv_view bytes = unwrapped(slv_saved_message(in->bytes));
    slv_view processed;
    uint64_t code;
    if (is_processed(bytes, &processed, &code)) {
        cJSON *verdict = SLV_OBJECT({"validation", slv_json_string(slv_validation_name(code))},
                                    {"validation_code", slv_describe_number(code)});
        return found(in, "envelope",
                     slv_describe_both(verdict, slv_describe_envelope(processed, in->channel)),
                     err);
    }
    slv_signed_proposal sent = {0};
    if (slv_signed_proposal_parse(bytes, &sent, NULL) == SLV_OK && has_call(&sent.proposal)) {
        return found(in, "proposal", slv_describe_proposal(&sent.proposal, sent.signature.len > 0),
                     err);
    }
    slv_proposal bare;
    if (slv_proposal_parse(bytes, &bare, NULL) == SLV_OK && has_call(&bare)) {
        return found(in, "proposal", slv_describe_proposal(&bare, false), err);
    }
    slv_envelope envelope;
    SLV_TRY(slv_envelope_parse(bytes, &envelope, err));
    return found(in, "envelope", slv_describe_envelope(bytes, in->channel), err);
}

typedef struct format {
    const char *start;
    bool is_line; /* the start is a line before the message, and no part of it */
    const char *name;
    slv_status (*read)(const reading *in, slv_error *err);
} format;

static const format formats[] = {
    {"selvage checkpoint", true, "a checkpoint", read_checkpoint},
    {"selvage receipt", true, "a receipt", read_receipt},
    {"\x08", false, "a record", read_record},                          /* field 1, a number */
    {"\x0a", false, "an envelope or a proposal", read_fabric_message}, /* field 1, bytes */
};

/* A file that was cut or overwritten mostly shows in its outermost fields. Says where. */
static void locate_damage(const format *kind, slv_view bytes, slv_error *err)
{
    slv_reader in = slv_reader_of(bytes);
    if (kind->is_line) {
        in.rest = slv_view_skip(bytes, strlen(kind->start));
        uint8_t ending;
        if (slv_read_u8(&in, &ending, NULL) != SLV_OK || ending != '\n') {
            return;
        }
    }
    while (!slv_reader_done(&in)) {
        size_t offset = bytes.len - in.rest.len;
        slv_pb_field field;
        if (slv_pb_read_field(&in, &field, NULL) != SLV_OK) {
            slv_error_prefix(err, "offset %zu", offset);
            return;
        }
    }
}

static slv_status read_binary(const char *path, const reading *in, slv_error *err)
{
    for (const format *kind = formats; kind < formats + SLV_COUNT(formats); kind++) {
        if (!slv_view_starts_with(in->bytes, slv_view_text(kind->start))) {
            continue;
        }
        slv_status status = kind->read(in, err);
        if (status != SLV_OK) {
            locate_damage(kind, in->bytes, err);
            slv_error_prefix(err, "cannot read %s as %s", path, kind->name);
        }
        /* A checkpoint whose parts disagree is damaged: nothing was asked to be verified. */
        return status == SLV_E_VERIFY ? SLV_E_FORMAT : status;
    }
    return slv_fail(err, SLV_E_FORMAT, SLV_HINT(WHAT_IS_READ), "%s is %s", path,
                    in->bytes.len ? "of no kind that inspect knows" : "empty");
}

static bool is_request(slv_view saved)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_pem_write_ascii(&text, saved);
    slv_view json = slv_text_trim(slv_writer_view(&text));
    return slv_view_starts_with(json, SLV_LITERAL("{")) &&
           slv_view_contains(json, SLV_LITERAL("\"selvage_request\""));
}

static cJSON *describe_request_item(const slv_record_item *item)
{
    cJSON *key = item->key_name ? slv_json_text(slv_view_text(item->key_name)) : cJSON_CreateNull();
    return SLV_OBJECT_WITH(item->record.len ? slv_describe_record(item->record)
                                            : slv_describe_draft(&item->draft),
                           {"key", key});
}

static slv_status read_request(const char *path, const reading *in, slv_error *err)
{
    SLV_AUTO(slv_record_list_clear) slv_record_list list = {0};
    slv_hex_string fingerprint;
    SLV_TRY(slv_request_file_read(path, &list, err));
    SLV_TRY(slv_record_list_fingerprint(&list, &fingerprint, err));
    cJSON *records = cJSON_CreateArray();
    for (const slv_record_item *item = list.items; item; item = item->next) {
        records = slv_json_appended(records, describe_request_item(item));
    }
    return found(
        in, "request",
        SLV_OBJECT({"fingerprint", slv_json_string(fingerprint.text)}, {"records", records}), err);
}

slv_status slv_describe_file(const char *path, const slv_described_channel *channel,
                             slv_described_file *file, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {.secret = true};
    SLV_TRY(slv_file_read(path, FILE_MAX_BYTES, &bytes, err));
    SLV_TRY_IN(slv_saved_decode(slv_saved_form_of(slv_writer_view(&bytes)), &bytes, err), err,
               "cannot read %s", path);
    const reading in = {slv_writer_view(&bytes), channel, file};
    return is_request(in.bytes) ? read_request(path, &in, err) : read_binary(path, &in, err);
}
