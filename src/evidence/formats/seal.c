#include "evidence/formats/seal.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/format_version.h"
#include "base/secret.h"

static const char *const mode_names[] = {
    [SLV_SEAL_INLINE] = "inline", [SLV_SEAL_ROLLUP] = "rollup"};

const char *slv_seal_mode_name(slv_seal_mode mode)
{
    return mode_names[mode];
}

slv_status slv_seal_mode_parse(slv_view name, slv_seal_mode *mode, slv_error *err)
{
    for (size_t i = SLV_SEAL_INLINE; i < SLV_COUNT(mode_names); i++) {
        if (slv_view_is(name, mode_names[i])) {
            *mode = (slv_seal_mode)i;
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_USAGE, SLV_HINT("the modes are inline and rollup"),
                    "unknown seal mode '%.*s'", SLV_SHOW(name));
}

const char *slv_seal_kind_name(slv_seal_kind kind)
{
    static const char *const names[] = {[SLV_REQUEST_SEAL] = "request",
                                        [SLV_TRANSACTION_SEAL] = "transaction",
                                        [SLV_ENDORSEMENT_SEAL] = "endorsement",
                                        [SLV_CONFIGURATION_SEAL] = "configuration"};
    return names[kind];
}

slv_view slv_seal_context(slv_seal_kind kind)
{
    switch (kind) {
    case SLV_TRANSACTION_SEAL:
        return SLV_LITERAL("selvage transaction seal v1");
    case SLV_ENDORSEMENT_SEAL:
        return SLV_LITERAL("selvage endorsement seal v1");
    case SLV_CONFIGURATION_SEAL:
        return SLV_LITERAL("selvage configuration seal v1");
    case SLV_REQUEST_SEAL:
        break;
    }
    return SLV_SEAL_CONTEXT;
}

void slv_write_seal_message(slv_writer *out, const slv_seal *seal)
{
    slv_pb_write_number(out, 1, SLV_SEAL_VERSION);
    slv_pb_write_bytes(out, 2, seal->key_id);
    slv_pb_write_number(out, 3, seal->mode);
    slv_pb_write_bytes(out, 4, seal->transient);
}

static slv_status fail_seal(const char *why, slv_error *err)
{
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "malformed seal: %s", why);
}

slv_status slv_seal_message_parse(slv_view message, slv_seal *seal, slv_error *err)
{
    uint64_t version;
    SLV_TRY(SLV_PB_PARSE(message, "seal", err, SLV_PB_NUMBER(1, "version", &version)));
    SLV_TRY(slv_format_version_check("seal", version, SLV_SEAL_VERSION, err));
    uint64_t mode;
    SLV_TRY(SLV_PB_PARSE(message, "seal", err, SLV_PB_BYTES(2, "key_id", &seal->key_id),
                         SLV_PB_NUMBER(3, "mode", &mode),
                         SLV_PB_BYTES(4, "transient", &seal->transient)));
    if (mode != SLV_SEAL_INLINE && mode != SLV_SEAL_ROLLUP) {
        return fail_seal("its mode is unknown", err);
    }
    seal->mode = (slv_seal_mode)mode;
    if (seal->key_id.len != SLV_KEY_ID_BYTES ||
        (seal->transient.len && seal->transient.len != SLV_SHA384_BYTES)) {
        return fail_seal("a field has the wrong length", err);
    }
    SLV_AUTO(slv_writer_clear) slv_writer canonical = {0};
    slv_write_seal_message(&canonical, seal);
    SLV_TRY(slv_writer_check(&canonical, err));
    if (!slv_view_equal(message, slv_writer_view(&canonical))) {
        return fail_seal("it has unknown fields, or its fields are out of order", err);
    }
    return SLV_OK;
}

/* `in` stands just after the seal field. */
static slv_status read_signature(slv_reader *in, slv_seal *seal, slv_error *err)
{
    if (seal->mode == SLV_SEAL_INLINE) {
        slv_pb_field field = {0};
        if (!slv_reader_done(in)) {
            SLV_TRY_IN(slv_pb_read_field(in, &field, err), err, "malformed seal");
        }
        if (field.number != SLV_FIELD_SIGNATURE || field.wire != SLV_PB_DELIMITED ||
            !field.bytes.len) {
            return fail_seal("its signature does not follow it", err);
        }
        seal->signature = field.bytes;
    }
    return slv_reader_done(in) ? SLV_OK : fail_seal("other bytes follow it", err);
}

slv_status slv_seal_read(slv_view input, slv_seal *seal, slv_error *err)
{
    *seal = (slv_seal){0};
    for (slv_reader in = slv_reader_of(input); !slv_reader_done(&in);) {
        slv_pb_field field;
        SLV_TRY_IN(slv_pb_read_field(&in, &field, err), err, "malformed proposal input");
        if (field.number != SLV_FIELD_SEAL && field.number != SLV_FIELD_SIGNATURE) {
            continue;
        }
        seal->present = true;
        if (field.number == SLV_FIELD_SIGNATURE) {
            return fail_seal("a signature has no seal before it", err);
        }
        if (field.wire != SLV_PB_DELIMITED) {
            return fail_seal("it has the wrong wire type", err);
        }
        seal->covered = slv_view_head(input, input.len - in.rest.len);
        SLV_TRY(slv_seal_message_parse(field.bytes, seal, err));
        return read_signature(&in, seal, err);
    }
    return SLV_OK;
}

slv_status slv_seal_digest(const slv_header *header, slv_view covered,
                           uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA384);
    slv_hash_add_prefixed(&hash, header->channel_header);
    slv_hash_add_prefixed(&hash, header->signature_header);
    slv_hash_add_prefixed(&hash, covered);
    return slv_hash_finish(&hash, digest, err);
}

slv_status slv_seal_verify(slv_seal_kind kind, const slv_key *key,
                           const uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_view signature,
                           slv_error *err)
{
    return slv_key_verify(key, SLV_VIEW(digest, SLV_SEAL_DIGEST_BYTES), slv_seal_context(kind),
                          signature, err);
}

slv_status slv_seal_extension_parse(slv_view bytes, slv_seal_extension *extension, slv_error *err)
{
    return SLV_PB_PARSE(bytes, "seal extension", err,
                        SLV_PB_BYTES(1, "signature", &extension->signature),
                        SLV_PB_BYTES(2, "salt", &extension->salt));
}

/* Binding transient data to a seal without putting it, or a guessable hash of it, on the ledger. */

typedef struct entry {
    slv_view key;
    slv_view value;
} entry;

static int by_key(const void *a, const void *b)
{
    return slv_view_compare(((const entry *)a)->key, ((const entry *)b)->key);
}

static void write_prefixed(slv_writer *out, slv_view bytes)
{
    slv_write_u32_be(out, (uint32_t)bytes.len);
    slv_write(out, bytes);
}

slv_status slv_transient_mac(slv_pb_list transient, slv_view salt, uint8_t mac[SLV_SHA384_BYTES],
                             slv_error *err)
{
    if (transient.count > SLV_TRANSIENT_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("put several values in one entry"),
                        "the proposal has %zu transient entries; the limit is %d", transient.count,
                        SLV_TRANSIENT_MAX);
    }
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    entry *entries = SLV_ARENA_NEW(&arena, entry, transient.count);
    if (!entries) {
        return slv_fail_memory(err);
    }
    slv_view item;
    for (entry *next = entries; slv_pb_list_next(&transient, &item); next++) {
        SLV_TRY(slv_transient_entry_parse(item, &next->key, &next->value, err));
    }
    qsort(entries, transient.count, sizeof *entries, by_key);

    SLV_AUTO(slv_writer_clear) slv_writer message = {.secret = true};
    for (size_t i = 0; i < transient.count; i++) {
        /* Fabric would keep the last of the two, and sorting forgets which one that was. */
        if (i > 0 && by_key(&entries[i - 1], &entries[i]) == 0) {
            return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "a transient key appears twice");
        }
        write_prefixed(&message, entries[i].key);
        write_prefixed(&message, entries[i].value);
    }
    SLV_TRY(slv_writer_check(&message, err));
    return slv_hmac(SLV_SHA384, salt, slv_writer_view(&message), mac, err);
}

static slv_status fail_transient(const char *what, slv_error *err)
{
    return slv_fail(err, SLV_E_VERIFY, SLV_HINT("set the transient data before sealing"),
                    "the transient data was %s after sealing", what);
}

slv_status slv_seal_check_transient(const slv_seal *seal, slv_pb_list transient, slv_view salt,
                                    slv_error *err)
{
    if (!seal->transient.len) {
        return transient.count ? fail_transient("added", err) : SLV_OK;
    }
    if (!transient.count) {
        return fail_transient("removed", err);
    }
    if (salt.len != SLV_SEAL_SALT_BYTES) {
        return fail_transient("parted from its salt", err);
    }
    uint8_t mac[SLV_SHA384_BYTES];
    SLV_TRY(slv_transient_mac(transient, salt, mac, err));
    return slv_secret_equal(SLV_VIEW_OF(mac), seal->transient) ? SLV_OK
                                                               : fail_transient("changed", err);
}

/* Sealing a proposal. Every byte that the seal does not replace is copied as it came. */

/* The parts that change, from the inside out. */
typedef struct draft {
    uint8_t salt[SLV_SEAL_SALT_BYTES];
    uint8_t mac[SLV_SHA384_BYTES];
    slv_writer input;
    slv_writer signature;
    slv_writer extension;
} draft;

static void draft_clear(draft *d)
{
    slv_writer_clear(&d->input);
    slv_writer_clear(&d->signature);
    slv_writer_clear(&d->extension);
}

static slv_status check_sealable(const slv_signed_proposal *body, slv_error *err)
{
    if (body->signature.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("seal first, then sign with ECDSA"),
                        "the proposal is already signed, and a seal would break that signature");
    }
    slv_seal seal;
    SLV_TRY(slv_seal_read(body->proposal.payload.input, &seal, err));
    if (seal.present) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("seal a proposal once"),
                        "the proposal is already sealed");
    }
    if (body->proposal.extension.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("leave Proposal.extension empty"),
                        "the proposal has an extension, and the seal needs that field");
    }
    slv_invocation invocation;
    SLV_TRY(slv_invocation_parse(body->proposal.payload.input, &invocation, err));
    if (!invocation.input.data) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the proposal has no chaincode input");
    }
    /* The id is what stops a replay, so a wrong one is a malformed request, not a failed check. */
    slv_status status = slv_header_check_tx_id(&body->proposal.header, err);
    if (status != SLV_E_VERIFY) {
        return status;
    }
    if (err) {
        err->status = SLV_E_FORMAT;
    }
    return SLV_E_FORMAT;
}

static slv_status choose_salt(const slv_sealing *how, draft *d, slv_error *err)
{
    if (!how->salt.len) {
        return slv_random(d->salt, sizeof d->salt, err);
    }
    if (how->salt.len != sizeof d->salt) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "a salt is %zu bytes", sizeof d->salt);
    }
    memcpy(d->salt, how->salt.data, sizeof d->salt);
    return SLV_OK;
}

static slv_status write_covered(const slv_proposal_payload *payload, const slv_sealing *how,
                                draft *d, slv_error *err)
{
    slv_seal seal = {.mode = how->mode, .key_id = slv_key_id(how->key)};
    if (payload->transient.count) {
        SLV_TRY(choose_salt(how, d, err));
        SLV_TRY(slv_transient_mac(payload->transient, SLV_VIEW_OF(d->salt), d->mac, err));
        seal.transient = SLV_VIEW_OF(d->mac);
    }
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_write_seal_message(&message, &seal);
    slv_write(&d->input, payload->input);
    slv_pb_write_nested(&d->input, SLV_FIELD_SEAL, &message);
    return slv_writer_check(&d->input, err);
}

/* Copies a message that has already been parsed, with `value` in place of field `number`. */
static void write_replacing(slv_writer *out, slv_view message, uint32_t number,
                            const slv_writer *value)
{
    slv_pb_field field;
    slv_reader in = slv_reader_of(message);
    while (!slv_reader_done(&in) && slv_pb_read_field(&in, &field, NULL) == SLV_OK) {
        if (field.number == number) {
            slv_pb_write_nested(out, number, value);
        } else {
            slv_write(out, field.raw);
        }
    }
}

static slv_status assemble(const slv_proposed *proposed, const draft *d, slv_writer *sealed,
                           slv_error *err)
{
    const slv_proposal *original = &proposed->body.proposal;
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    write_replacing(&payload, original->payload_bytes, 1, &d->input);

    SLV_AUTO(slv_writer_clear) slv_writer proposal = {0};
    slv_pb_write_bytes(&proposal, 1, original->header_bytes);
    slv_pb_write_nested(&proposal, 2, &payload);
    if (d->extension.len || d->extension.failed) {
        slv_pb_write_nested(&proposal, 3, &d->extension);
    }

    SLV_AUTO(slv_writer_clear) slv_writer body = {0};
    slv_pb_write_nested(&body, 1, &proposal);
    write_replacing(sealed, proposed->bytes, 2, &body);
    return slv_writer_check(sealed, err);
}

slv_status slv_seal_apply(const slv_proposed *proposed, const slv_sealing *how, slv_writer *sealed,
                          uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_error *err)
{
    const slv_proposal *proposal = &proposed->body.proposal;
    SLV_TRY(check_sealable(&proposed->body, err));

    SLV_AUTO(draft_clear) draft d = {0};
    SLV_TRY(write_covered(&proposal->payload, how, &d, err));
    SLV_TRY(slv_seal_digest(&proposal->header, slv_writer_view(&d.input), digest, err));
    SLV_TRY(slv_key_sign(how->key, SLV_VIEW(digest, SLV_SEAL_DIGEST_BYTES), SLV_SEAL_CONTEXT,
                         how->signing, &d.signature, err));

    if (how->mode == SLV_SEAL_INLINE) {
        slv_pb_write_nested(&d.input, SLV_FIELD_SIGNATURE, &d.signature);
    } else {
        slv_pb_write_nested(&d.extension, 1, &d.signature);
    }
    if (proposal->payload.transient.count) {
        slv_pb_write_bytes(&d.extension, 2, SLV_VIEW_OF(d.salt));
    }
    return assemble(proposed, &d, sealed, err);
}
