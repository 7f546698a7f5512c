#include "evidence/formats/statement.h"

#include <endian.h>

#include "base/clock.h"

static const slv_record_type statement_type = {SLV_RECORD_CHECKPOINT, 1, "checkpoint"};
static const slv_record_type scoped_type = {SLV_RECORD_CHECKPOINT, 2, "checkpoint"};

static const slv_record_type *type_of(const slv_statement *statement)
{
    return statement->scopes.len ? &scoped_type : &statement_type;
}

static void write_body(slv_writer *body, const slv_statement *statement)
{
    slv_write_record_origin(body, &statement->origin);
    slv_pb_write_number(body, 4, statement->height);
    slv_pb_write_bytes(body, 5, statement->tip_hash);
    slv_pb_write_number(body, 6, (uint64_t)statement->time_s);
    slv_pb_write_number(body, 7, statement->transactions.count);
    slv_pb_write_bytes(body, 8, statement->transactions.root);
    slv_pb_write_number(body, 9, statement->standings.count);
    slv_pb_write_bytes(body, 10, statement->standings.root);
    slv_pb_write_bytes(body, 11, statement->revocations_hash);
    slv_pb_write_bytes(body, 12, statement->root_ids);
    slv_pb_write_bytes(body, 13, statement->scopes);
}

slv_status slv_statement_sign(const slv_statement *statement, const slv_key *witness,
                              slv_writer *out, slv_error *err)
{
    slv_statement filled = *statement;
    filled.origin.signer_id = slv_key_id(witness);
    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    write_body(&body, &filled);
    return slv_record_sign(type_of(statement), &body, witness, out, err);
}

static slv_status parse_statement(const slv_record *record, slv_statement *out, slv_error *err)
{
    uint64_t time_s;
    SLV_TRY(slv_record_expect(record, &scoped_type, err));
    SLV_TRY(slv_record_origin_parse(record->body, &out->origin, err));
    SLV_TRY(SLV_PB_PARSE(
        record->body, "checkpoint", err, SLV_PB_NUMBER(4, "height", &out->height),
        SLV_PB_BYTES(5, "tip_hash", &out->tip_hash), SLV_PB_NUMBER(6, "time", &time_s),
        SLV_PB_NUMBER(7, "transactions", &out->transactions.count),
        SLV_PB_BYTES(8, "transactions_root", &out->transactions.root),
        SLV_PB_NUMBER(9, "standings", &out->standings.count),
        SLV_PB_BYTES(10, "standings_root", &out->standings.root),
        SLV_PB_BYTES(11, "revocations_hash", &out->revocations_hash),
        SLV_PB_BYTES(12, "root_ids", &out->root_ids), SLV_PB_BYTES(13, "scopes", &out->scopes)));
    if (!out->height || out->height > INT64_MAX || out->transactions.count > INT64_MAX ||
        time_s > SLV_LATEST_UNIX || out->tip_hash.len != SLV_SHA256_BYTES ||
        out->transactions.root.len != SLV_MERKLE_BYTES ||
        out->standings.root.len != SLV_MERKLE_BYTES ||
        out->revocations_hash.len != SLV_SHA384_BYTES || !out->root_ids.len ||
        out->root_ids.len % SLV_KEY_ID_BYTES || out->scopes.len % SLV_KEY_ID_BYTES ||
        record->version != type_of(out)->version) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed checkpoint: a field is missing or out of range");
    }
    out->time_s = (int64_t)time_s;
    SLV_AUTO(slv_writer_clear) slv_writer again = {0};
    write_body(&again, out);
    return slv_record_check_canonical(record->body, &again, err);
}

slv_status slv_statement_draft(const slv_statement *statement, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    write_body(&body, statement);
    return slv_record_draft(type_of(statement), &body, out, err);
}

slv_status slv_statement_parse_draft(slv_view draft, slv_statement *statement, slv_error *err)
{
    slv_record frame = {.bytes = draft};
    SLV_TRY(SLV_PB_PARSE(draft, "draft", err, SLV_PB_NUMBER(1, "version", &frame.version),
                         SLV_PB_NUMBER(2, "kind", &frame.kind),
                         SLV_PB_BYTES(3, "body", &frame.body)));
    SLV_TRY(parse_statement(&frame, statement, err));
    SLV_AUTO(slv_writer_clear) slv_writer again = {0};
    SLV_TRY(slv_statement_draft(statement, &again, err));
    return slv_record_check_canonical(draft, &again, err);
}

slv_status slv_signed_statement_parse(slv_view message, slv_signed_statement *signed_statement,
                                      slv_error *err)
{
    slv_view record;
    SLV_TRY(SLV_PB_PARSE(message, "checkpoint", err, SLV_PB_BYTES(2, "statement", &record),
                         SLV_PB_LIST(3, "chain", &signed_statement->chain)));
    if (signed_statement->chain.count > SLV_WITNESS_CHAIN_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "the witness's chain has more than %d records", SLV_WITNESS_CHAIN_MAX);
    }
    SLV_TRY(slv_record_parse(record, &signed_statement->record, err));
    return parse_statement(&signed_statement->record, &signed_statement->statement, err);
}

void slv_write_signed_statement(slv_writer *out, const slv_signed_statement *signed_statement)
{
    slv_pb_write_bytes(out, 2, signed_statement->record.bytes);
    slv_view record;
    for (slv_pb_list rest = signed_statement->chain; slv_pb_list_next(&rest, &record);) {
        slv_pb_write_item(out, 3, record);
    }
}

slv_status slv_statement_check_signature(const slv_signed_statement *signed_statement,
                                         const slv_key *key, slv_error *err)
{
    return slv_record_verify(&signed_statement->record, type_of(&signed_statement->statement), key,
                             err);
}

static slv_leaf make_leaf(const uint8_t hash[SLV_SHA384_BYTES], uint64_t first, uint64_t second)
{
    const uint64_t numbers[] = {htobe64(first), htobe64(second)};
    slv_leaf leaf;
    memcpy(leaf.bytes, hash, SLV_SHA384_BYTES);
    memcpy(leaf.bytes + SLV_SHA384_BYTES, numbers, sizeof numbers);
    return leaf;
}

slv_status slv_transaction_leaf(slv_view envelope, uint64_t block, uint64_t index, bool valid,
                                slv_leaf *leaf, slv_error *err)
{
    uint8_t hash[SLV_SHA384_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA384, envelope, hash, err));
    *leaf = make_leaf(hash, block, index << 1 | valid);
    return SLV_OK;
}

slv_leaf slv_standing_leaf(const uint8_t body_hash[SLV_SHA384_BYTES], uint64_t block,
                           uint64_t revoked_from)
{
    return make_leaf(body_hash, block, revoked_from);
}

/* Two versions of an enrolment can have one body, and each has a standing of its own. */
slv_status slv_standing_leaf_of(const slv_record *record, uint64_t block, uint64_t revoked_from,
                                slv_leaf *leaf, slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    uint8_t digest[SLV_SHA384_BYTES];
    slv_hash_start(&hash, SLV_SHA384);
    if (record->kind == SLV_RECORD_ENROLMENT && record->version > 1) {
        const uint64_t version = htobe64(record->version);
        slv_hash_add(&hash, SLV_VIEW(&version, sizeof version));
    }
    slv_hash_add(&hash, record->body);
    SLV_TRY(slv_hash_finish(&hash, digest, err));
    *leaf = make_leaf(digest, block, revoked_from);
    return SLV_OK;
}
