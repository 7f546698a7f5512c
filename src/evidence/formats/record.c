#include "evidence/formats/record.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/format_version.h"
#include "base/pb.h"

slv_view slv_record_without_attachment(const slv_record *record)
{
    const uint8_t *end = record->signature.data + record->signature.len;
    return slv_view_head(record->bytes, (size_t)(end - record->bytes.data));
}

void slv_write_record_attachment(slv_writer *out, slv_view attachment)
{
    slv_pb_write_bytes(out, 5, attachment);
}

static void write_frame(slv_writer *out, const slv_record *record)
{
    slv_pb_write_number(out, 1, record->version);
    slv_pb_write_number(out, 2, record->kind);
    slv_pb_write_bytes(out, 3, record->body);
    slv_pb_write_bytes(out, 4, record->signature);
    if (record->kind >= SLV_RECORD_FIRST_UNSTORED) {
        slv_write_record_attachment(out, record->attachment);
    }
}

static slv_status check_size(size_t len, uint64_t kind, slv_error *err)
{
    size_t max =
        kind < SLV_RECORD_FIRST_UNSTORED ? SLV_STORED_RECORD_MAX_BYTES : SLV_RECORD_MAX_BYTES;
    if (len > max) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "a record of kind %" PRIu64 " is %zu bytes; the limit is %zu", kind, len,
                        max);
    }
    return SLV_OK;
}

slv_status slv_record_check_canonical(slv_view body, const slv_writer *again, slv_error *err)
{
    SLV_TRY(slv_writer_check(again, err));
    if (!slv_view_equal(body, slv_writer_view(again))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed record: it has unknown fields, or its fields are out of order");
    }
    return SLV_OK;
}

slv_status slv_record_parse(slv_view bytes, slv_record *record, slv_error *err)
{
    record->bytes = bytes;
    SLV_TRY(SLV_PB_PARSE(bytes, "record", err, SLV_PB_NUMBER(1, "version", &record->version),
                         SLV_PB_NUMBER(2, "kind", &record->kind),
                         SLV_PB_BYTES(3, "body", &record->body),
                         SLV_PB_BYTES(4, "signature", &record->signature),
                         SLV_PB_BYTES(5, "attachment", &record->attachment)));
    if (!record->version || !record->kind || !record->body.len || !record->signature.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed record: it needs a version, a kind, a body and a signature");
    }
    SLV_TRY(check_size(bytes.len, record->kind, err));
    SLV_AUTO(slv_writer_clear) slv_writer again = {0};
    write_frame(&again, record);
    return slv_record_check_canonical(bytes, &again, err);
}

slv_status slv_record_hash(const slv_record *record, uint8_t hash[SLV_RECORD_HASH_BYTES],
                           slv_error *err)
{
    return slv_hash_once(SLV_SHA384, record->bytes, hash, err);
}

slv_status slv_record_expect(const slv_record *record, const slv_record_type *type, slv_error *err)
{
    if (record->kind != type->kind) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the record is of kind %" PRIu64 ", and so no %s", record->kind,
                        type->name);
    }
    return slv_format_version_check(type->name, record->version, type->version, err);
}

typedef struct context {
    char text[64];
} context;

static context context_of(const slv_record_type *type)
{
    context out;
    (void)snprintf(out.text, sizeof out.text, "selvage %s v%" PRIu64, type->name, type->version);
    return out;
}

slv_status slv_record_draft(const slv_record_type *type, const slv_writer *body, slv_writer *out,
                            slv_error *err)
{
    SLV_TRY(slv_writer_check(body, err));
    const slv_record record = {
        .version = type->version, .kind = type->kind, .body = slv_writer_view(body)};
    write_frame(out, &record);
    return slv_writer_check(out, err);
}

slv_status slv_record_assemble(const slv_record_type *type, const slv_writer *body,
                               slv_view signature, slv_writer *out, slv_error *err)
{
    SLV_TRY(slv_writer_check(body, err));
    const slv_record record = {.version = type->version,
                               .kind = type->kind,
                               .body = slv_writer_view(body),
                               .signature = signature};
    size_t start = out->len;
    write_frame(out, &record);
    SLV_TRY(slv_writer_check(out, err));
    return check_size(out->len - start, type->kind, err);
}

slv_status slv_record_sign(const slv_record_type *type, const slv_writer *body,
                           const slv_key *signer, slv_writer *out, slv_error *err)
{
    SLV_TRY(slv_writer_check(body, err));
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(slv_key_sign(signer, slv_writer_view(body), slv_view_text(context_of(type).text),
                         SLV_HEDGED, &signature, err));
    return slv_record_assemble(type, body, slv_writer_view(&signature), out, err);
}

slv_status slv_record_verify(const slv_record *record, const slv_record_type *type,
                             const slv_key *signer, slv_error *err)
{
    SLV_TRY(slv_record_expect(record, type, err));
    const slv_record_type own = {type->kind, record->version, type->name};
    return slv_key_verify(signer, record->body, slv_view_text(context_of(&own).text),
                          record->signature, err);
}

void slv_write_record_origin(slv_writer *body, const slv_record_origin *origin)
{
    slv_pb_write_bytes(body, 1, origin->genesis);
    slv_pb_write_bytes(body, 2, origin->msp_id);
    slv_pb_write_bytes(body, 3, origin->signer_id);
}

slv_status slv_record_origin_parse(slv_view body, slv_record_origin *origin, slv_error *err)
{
    SLV_TRY(SLV_PB_PARSE(body, "record", err, SLV_PB_BYTES(1, "genesis", &origin->genesis),
                         SLV_PB_BYTES(2, "msp_id", &origin->msp_id),
                         SLV_PB_BYTES(3, "signer_id", &origin->signer_id)));
    if (origin->genesis.len != SLV_GENESIS_BYTES || !origin->msp_id.len ||
        origin->signer_id.len != SLV_KEY_ID_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed record: it needs a genesis hash, an MSP id and a signer's id");
    }
    return SLV_OK;
}
