#include "evidence/formats/statement.h"

#include <endian.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/encoding.h"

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

static slv_key_use use_of(const slv_statement *statement)
{
    return (slv_key_use){.msp_id = statement->origin.msp_id,
                         .key_id = statement->origin.signer_id,
                         .role = SLV_ROLE_WITNESS,
                         .block = statement->height - 1,
                         .time_s = statement->time_s};
}

static slv_status check_chain(slv_pb_list chain, const slv_key_use *use, slv_keyring *keyring,
                              const slv_credential **witness, slv_error *err)
{
    for (slv_view record; slv_pb_list_next(&chain, &record);) {
        SLV_TRY(slv_keyring_add(keyring, record, use->block, true, err));
    }
    return slv_keyring_check(keyring, use, witness, err) == SLV_FAULT_NONE ? SLV_OK : SLV_E_VERIFY;
}

/* An enrolment that is on the ledger outlives its issuer's revocation, since the ledger shows that
 * it came first. Nothing shows that of one which is only in the chain. */
static slv_status check_on_ledger(const slv_credential *witness, const slv_key_use *use,
                                  const slv_keyring *ledger_keys, slv_error *err)
{
    const slv_credential *enrolled;
    if (slv_keyring_check(ledger_keys, use, &enrolled, NULL) == SLV_FAULT_NONE) {
        return SLV_OK;
    }
    const slv_chain chain = slv_credential_chain(witness, use->block);
    const slv_credential *decisive =
        slv_keyring_role_of(ledger_keys, use->msp_id, use->key_id, use->block);
    if (decisive && decisive->enrolment.role != SLV_ROLE_WITNESS &&
        (slv_credential_is_by_root(decisive) || !slv_credential_is_by_root(witness))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("a key has one role: make another key"),
                        "key %s has the role %s", slv_hex(use->key_id).text,
                        slv_role_name(decisive->enrolment.role));
    }
    for (size_t i = 0; i < chain.count; i++) {
        slv_view key_id = slv_key_id(chain.links[i]->key);
        slv_role role = chain.links[i]->enrolment.role;
        uint64_t from_block = slv_keyring_revoked_from(ledger_keys, use->msp_id, key_id, role);
        if (from_block <= use->block) {
            return slv_fail(err, SLV_E_VERIFY, SLV_HINT("make a new witness"),
                            "%s key %s is revoked from block %" PRIu64, slv_role_name(role),
                            slv_hex(key_id).text, from_block);
        }
    }
    return SLV_OK;
}

slv_status slv_signed_statement_verify(const slv_signed_statement *signed_statement,
                                       const slv_trust *trust, const slv_keyring *ledger_keys,
                                       slv_error *err)
{
    if (!slv_view_equal(signed_statement->statement.origin.genesis, SLV_VIEW_OF(trust->genesis))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "it is for another channel than the trust file");
    }
    const slv_key_use use = use_of(&signed_statement->statement);
    SLV_AUTO(slv_keyring_freep) slv_keyring *own_keys = NULL;
    const slv_credential *witness;
    SLV_TRY(slv_keyring_new(trust, &own_keys, err));
    SLV_TRY_IN(check_chain(signed_statement->chain, &use, own_keys, &witness, err), err,
               "its witness");
    SLV_TRY(slv_record_verify(&signed_statement->record, type_of(&signed_statement->statement),
                              witness->key, err));
    if (ledger_keys) {
        SLV_TRY_IN(check_on_ledger(witness, &use, ledger_keys, err), err, "its witness");
    }
    return SLV_OK;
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
