#include "evidence/formats/rollup.h"

const slv_record_type slv_rollup_type = {SLV_RECORD_ROLLUP, 1, "rollup"};
static const slv_record_type successor_type = {SLV_RECORD_ROLLUP, 2, "rollup"};
const slv_record_type slv_posted_signature_type = {SLV_RECORD_SIGNATURE, 1, "posted signature"};

static void write_body(slv_writer *body, const slv_rollup *rollup)
{
    slv_write_record_origin(body, &rollup->origin);
    slv_pb_write_bytes(body, 4, rollup->series);
    slv_pb_write_number(body, 5, rollup->number);
    slv_pb_write_bytes(body, 6, rollup->previous);
    slv_pb_write_number(body, 7, rollup->count);
    slv_pb_write_bytes(body, 8, rollup->root);
    slv_pb_write_bytes(body, 9, rollup->predecessor_id);
}

static slv_status check_fields(const slv_rollup *rollup, slv_error *err)
{
    const char *why = NULL;
    if (rollup->series.len != SLV_ROLLUP_SERIES_BYTES || rollup->root.len != SLV_MERKLE_BYTES) {
        why = "its series or its root has the wrong length";
    } else if (!rollup->number ||
               rollup->previous.len != (rollup->number > 1 ? SLV_ROLLUP_LINK_BYTES : 0)) {
        why = "it must be the first of its series, or name the one before";
    } else if (!rollup->count || rollup->count > SLV_ROLLUP_DIGESTS_MAX) {
        why = "it has no digest, or too many";
    } else if (rollup->predecessor_id.len &&
               (rollup->predecessor_id.len != SLV_KEY_ID_BYTES ||
                slv_view_equal(rollup->predecessor_id, rollup->origin.signer_id))) {
        why = "its predecessor is not the id of another key";
    }
    return why ? slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "malformed roll-up: %s", why) : SLV_OK;
}

static const slv_record_type *type_of(const slv_rollup *rollup)
{
    return rollup->predecessor_id.len ? &successor_type : &slv_rollup_type;
}

static void write_signature_body(slv_writer *body, const slv_record_origin *origin, slv_view digest,
                                 slv_seal_kind kind)
{
    slv_write_record_origin(body, origin);
    slv_pb_write_bytes(body, 4, digest);
    slv_pb_write_number(body, 5, kind);
}

slv_status slv_write_posted_signature(const slv_record_origin *origin, slv_seal_kind kind,
                                      const uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                      slv_view signature, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    write_signature_body(&body, origin, SLV_VIEW(digest, SLV_SEAL_DIGEST_BYTES), kind);
    return slv_record_assemble(&slv_posted_signature_type, &body, signature, out, err);
}

static slv_status parse_signature(const slv_record *record, slv_rollup *rollup, slv_error *err)
{
    uint64_t kind;
    *rollup = (slv_rollup){.count = 1, .is_posted_signature = true};
    SLV_TRY(slv_record_expect(record, &slv_posted_signature_type, err));
    SLV_TRY(slv_record_origin_parse(record->body, &rollup->origin, err));
    SLV_TRY(SLV_PB_PARSE(record->body, "posted signature", err,
                         SLV_PB_BYTES(4, "digest", &rollup->digests),
                         SLV_PB_NUMBER(5, "seal", &kind)));
    if (rollup->digests.len != SLV_SEAL_DIGEST_BYTES || record->attachment.len ||
        (kind != SLV_TRANSACTION_SEAL && kind != SLV_ENDORSEMENT_SEAL)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed posted signature: it needs the digest of a transaction or "
                        "endorsement seal, and no more");
    }
    rollup->posted_kind = (slv_seal_kind)kind;
    rollup->series = slv_view_head(rollup->digests, SLV_ROLLUP_SERIES_BYTES);
    SLV_AUTO(slv_writer_clear) slv_writer again = {0};
    write_signature_body(&again, &rollup->origin, rollup->digests, rollup->posted_kind);
    return slv_record_check_canonical(record->body, &again, err);
}

slv_status slv_rollup_parse(const slv_record *record, slv_rollup *rollup, slv_error *err)
{
    if (record->kind == SLV_RECORD_SIGNATURE) {
        return parse_signature(record, rollup, err);
    }
    *rollup = (slv_rollup){0};
    SLV_TRY(slv_record_expect(record, &successor_type, err));
    SLV_TRY(slv_record_origin_parse(record->body, &rollup->origin, err));
    SLV_TRY(SLV_PB_PARSE(
        record->body, "roll-up", err, SLV_PB_BYTES(4, "series", &rollup->series),
        SLV_PB_NUMBER(5, "number", &rollup->number), SLV_PB_BYTES(6, "previous", &rollup->previous),
        SLV_PB_NUMBER(7, "count", &rollup->count), SLV_PB_BYTES(8, "root", &rollup->root),
        SLV_PB_BYTES(9, "predecessor_id", &rollup->predecessor_id)));
    if (record->version != type_of(rollup)->version) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed roll-up: version 2, and no other, names a predecessor");
    }
    rollup->digests = record->attachment;
    SLV_TRY(check_fields(rollup, err));

    SLV_AUTO(slv_writer_clear) slv_writer again = {0};
    write_body(&again, rollup);
    return slv_record_check_canonical(record->body, &again, err);
}

slv_status slv_rollup_verify(const slv_record *record, const slv_key *signer, slv_error *err)
{
    if (record->kind != SLV_RECORD_SIGNATURE) {
        return slv_record_verify(record, &successor_type, signer, err);
    }
    slv_rollup posted;
    SLV_TRY(parse_signature(record, &posted, err));
    return slv_seal_verify(posted.posted_kind, signer, posted.digests.data, record->signature, err);
}

slv_status slv_rollup_check_path(const slv_rollup *rollup,
                                 const uint8_t digest[SLV_SEAL_DIGEST_BYTES], uint64_t position,
                                 slv_view path, slv_error *err)
{
    const slv_view leaf = SLV_VIEW(digest, SLV_SEAL_DIGEST_BYTES);
    if (!rollup->is_posted_signature) {
        return slv_merkle_check(leaf, position, rollup->count, path, rollup->root, err);
    }
    return slv_view_equal(leaf, rollup->digests) && !position && !path.len
               ? SLV_OK
               : slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                          "the posted signature is of another seal");
}

slv_status slv_rollup_check_digests(const slv_rollup *rollup, const uint8_t *digest,
                                    slv_merkle_path *path, slv_error *err)
{
    slv_merkle tree = {0};
    slv_merkle_node root = {{0}};
    bool whole = rollup->digests.len == rollup->count * SLV_SEAL_DIGEST_BYTES;
    if (whole) {
        SLV_TRY(slv_merkle_add_all(&tree, rollup->digests, SLV_SEAL_DIGEST_BYTES,
                                   path ? digest : NULL, err));
        SLV_TRY(slv_merkle_root(&tree, &root, tree.following ? path : NULL, err));
    }
    if (!whole ||
        (!rollup->is_posted_signature && !slv_view_equal(SLV_VIEW_OF(root.bytes), rollup->root))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "its digests are not those that were signed");
    }
    if (path && !tree.following) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT, "the roll-up does not have that digest");
    }
    return SLV_OK;
}

slv_status slv_rollup_sign(const slv_rollup *rollup, const slv_key *key, slv_writer *out,
                           slv_error *err)
{
    slv_merkle tree = {0};
    slv_merkle_node root;
    SLV_TRY(slv_merkle_add_all(&tree, rollup->digests, SLV_SEAL_DIGEST_BYTES, NULL, err));
    SLV_TRY(slv_merkle_root(&tree, &root, NULL, err));
    slv_rollup filled = *rollup;
    filled.origin.signer_id = slv_key_id(key);
    filled.count = tree.count;
    filled.root = SLV_VIEW_OF(root.bytes);
    SLV_TRY(check_fields(&filled, err));

    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    write_body(&body, &filled);
    SLV_TRY(slv_record_sign(type_of(&filled), &body, key, out, err));
    slv_write_record_attachment(out, rollup->digests);
    return slv_writer_check(out, err);
}

slv_status slv_rollup_link(const slv_record *record, uint8_t link[SLV_ROLLUP_LINK_BYTES],
                           slv_error *err)
{
    return slv_hash_once(SLV_SHA384, record->body, link, err);
}
