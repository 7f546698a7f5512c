/* Sealing a proposal. Every byte that the seal does not replace is copied as it came. */
#include "evidence/formats/seal_fields.h"

#include "base/secret.h"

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
