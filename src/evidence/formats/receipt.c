/* A receipt's encoding. */
#include "evidence/formats/receipt.h"

#include "evidence/formats/document.h"

static const slv_document_type receipt_type = {"receipt", 2};

enum {
    ONE_CHAIN_RECORDS_MAX = 4 /* with the roll-up */
};

static slv_status parse_inclusion(slv_view message, slv_inclusion *inclusion, slv_error *err)
{
    return SLV_PB_PARSE(message, "Merkle path", err,
                        SLV_PB_NUMBER(1, "position", &inclusion->position),
                        SLV_PB_BYTES(2, "path", &inclusion->path));
}

static void write_inclusion(slv_writer *out, uint32_t field, const slv_inclusion *inclusion)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_pb_write_number(&message, 1, inclusion->position);
    slv_pb_write_bytes(&message, 2, inclusion->path);
    slv_pb_write_nested(out, field, &message);
}

static slv_status parse_vouched(slv_view message, slv_vouched *vouched, slv_error *err)
{
    slv_view inclusion;
    SLV_TRY(SLV_PB_PARSE(message, "record in a receipt", err,
                         SLV_PB_BYTES(1, "record", &vouched->record),
                         SLV_PB_NUMBER(2, "block", &vouched->block),
                         SLV_PB_NUMBER(3, "revoked_from", &vouched->revoked_from),
                         SLV_PB_BYTES(4, "inclusion", &inclusion)));
    return parse_inclusion(inclusion, &vouched->inclusion, err);
}

static void write_vouched(slv_writer *out, const slv_vouched *vouched)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_pb_write_bytes(&message, 1, vouched->record);
    slv_pb_write_number(&message, 2, vouched->block);
    slv_pb_write_number(&message, 3, vouched->revoked_from);
    write_inclusion(&message, 4, &vouched->inclusion);
    slv_pb_write_nested(out, 8, &message);
}

slv_status slv_receipt_parse(slv_view file, slv_receipt *receipt, slv_error *err)
{
    slv_view message;
    slv_view inclusion;
    slv_view digest;
    slv_pb_list records;
    slv_pb_list endorsed;
    *receipt = (slv_receipt){0};
    SLV_TRY(slv_document_open(file, &receipt_type, &message, err));
    SLV_TRY(SLV_PB_PARSE(message, "receipt", err, SLV_PB_NUMBER(1, "version", &receipt->version)));
    SLV_TRY(slv_signed_statement_parse(message, &receipt->signed_statement, err));
    SLV_TRY(SLV_PB_PARSE(
        message, "receipt", err, SLV_PB_BYTES(4, "envelope", &receipt->envelope),
        SLV_PB_NUMBER(5, "block", &receipt->block), SLV_PB_NUMBER(6, "index", &receipt->index),
        SLV_PB_BYTES(7, "inclusion", &inclusion), SLV_PB_LIST(8, "records", &records),
        SLV_PB_BYTES(9, "digest", &digest), SLV_PB_LIST(10, "endorsed", &endorsed)));
    size_t records_max = receipt->version == 1 ? ONE_CHAIN_RECORDS_MAX : SLV_RECEIPT_RECORDS_MAX;
    if (records.count > records_max || endorsed.count > SLV_ENDORSEMENTS_MAX ||
        receipt->index > UINT32_MAX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed receipt: too many records, or an index out of range");
    }
    for (slv_view item; slv_pb_list_next(&records, &item);) {
        SLV_TRY(parse_vouched(item, &receipt->records[receipt->record_count++], err));
    }
    for (slv_view item; slv_pb_list_next(&endorsed, &item);) {
        SLV_TRY(parse_inclusion(item, &receipt->endorsed[receipt->endorsed_count++], err));
    }
    SLV_TRY(parse_inclusion(inclusion, &receipt->inclusion, err));
    return parse_inclusion(digest, &receipt->digest, err);
}

void slv_write_receipt(slv_writer *out, const slv_receipt *receipt)
{
    slv_write_document_start(out, &(slv_document_type){receipt_type.name, receipt->version});
    slv_write_signed_statement(out, &receipt->signed_statement);
    slv_pb_write_bytes(out, 4, receipt->envelope);
    slv_pb_write_number(out, 5, receipt->block);
    slv_pb_write_number(out, 6, receipt->index);
    write_inclusion(out, 7, &receipt->inclusion);
    for (size_t i = 0; i < receipt->record_count; i++) {
        write_vouched(out, &receipt->records[i]);
    }
    write_inclusion(out, 9, &receipt->digest);
    for (size_t i = 0; i < receipt->endorsed_count; i++) {
        write_inclusion(out, 10, &receipt->endorsed[i]);
    }
}
