#include "evidence/formats/envelope_seal.h"

enum {
    FIELD_SIGNATURE = 5 /* of a Seal */
};

static void read_call(const slv_envelope *envelope, slv_seal_subject *subject)
{
    slv_transaction transaction;
    slv_invocation call;
    slv_view first;
    if (slv_transaction_parse(envelope, &transaction, NULL) != SLV_OK ||
        slv_invocation_parse(transaction.proposal.input, &call, NULL) != SLV_OK) {
        return;
    }
    subject->is_init = call.is_init;
    if (slv_pb_list_next(&call.args, &first) && first.len <= SLV_FUNCTION_MAX_BYTES) {
        subject->function = first;
    }
}

slv_status slv_transaction_subject(const slv_envelope *envelope, slv_view genesis,
                                   slv_seal_subject *subject, slv_error *err)
{
    *subject = (slv_seal_subject){.kind = SLV_TRANSACTION_SEAL,
                                  .genesis = genesis,
                                  .channel_header = envelope->header.channel_header,
                                  .signature_header = envelope->header.signature_header};
    read_call(envelope, subject);
    return slv_hash_once(SLV_SHA384, envelope->payload, subject->hash, err);
}

slv_status slv_endorsement_subject(slv_view response, slv_view endorser, slv_view genesis,
                                   slv_seal_subject *subject, slv_error *err)
{
    *subject =
        (slv_seal_subject){.kind = SLV_ENDORSEMENT_SEAL, .genesis = genesis, .endorser = endorser};
    return slv_hash_once(SLV_SHA384, response, subject->hash, err);
}

slv_status slv_configuration_subject(slv_view changes, slv_view signature_header, slv_view genesis,
                                     slv_seal_subject *subject, slv_error *err)
{
    *subject = (slv_seal_subject){
        .kind = SLV_CONFIGURATION_SEAL, .genesis = genesis, .endorser = signature_header};
    return slv_hash_once(SLV_SHA384, changes, subject->hash, err);
}

slv_status slv_envelope_seal_parse(slv_view message, slv_seal_kind kind, slv_seal *seal,
                                   slv_error *err)
{
    *seal = (slv_seal){.present = true, .kind = kind, .covered = message};
    slv_pb_field last = {0};
    for (slv_reader in = slv_reader_of(message); !slv_reader_done(&in);) {
        SLV_TRY_IN(slv_pb_read_field(&in, &last, err), err, "malformed seal");
    }
    if (last.number == FIELD_SIGNATURE && last.wire == SLV_PB_DELIMITED && last.bytes.len) {
        seal->signature = last.bytes;
        seal->covered = slv_view_head(message, message.len - last.raw.len);
    }
    SLV_TRY(slv_seal_message_parse(seal->covered, seal, err));
    if (seal->mode == SLV_SEAL_INLINE && !seal->signature.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed seal: it is inline, and has no signature");
    }
    if (kind == SLV_CONFIGURATION_SEAL && seal->mode != SLV_SEAL_INLINE) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed seal: a configuration's is always inline");
    }
    if (kind != SLV_ENDORSEMENT_SEAL && seal->transient.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "malformed seal: only an endorser's commits to transient data");
    }
    return SLV_OK;
}

/* A roll-up lists digests of every kind without their contexts, so the context is hashed too. */
slv_status slv_envelope_seal_digest(const slv_seal_subject *subject, const slv_seal *seal,
                                    uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA384);
    slv_hash_add_prefixed(&hash, slv_seal_context(subject->kind));
    slv_hash_add_prefixed(&hash, subject->genesis);
    slv_hash_add_prefixed(&hash, seal->covered);
    slv_hash_add_prefixed(&hash, SLV_VIEW_OF(subject->hash));
    if (subject->kind != SLV_TRANSACTION_SEAL) {
        slv_hash_add_prefixed(&hash, subject->endorser);
    } else {
        slv_hash_add_prefixed(&hash, subject->channel_header);
        slv_hash_add_prefixed(&hash, subject->signature_header);
        slv_hash_add_prefixed(&hash, subject->function);
        if (subject->is_init) {
            slv_hash_add_prefixed(&hash, SLV_LITERAL("init"));
        }
    }
    return slv_hash_finish(&hash, digest, err);
}

slv_status slv_envelope_seal_make(const slv_seal_subject *subject, const slv_sealing *how,
                                  slv_writer *message, uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                  slv_error *err)
{
    slv_seal seal = {
        .mode = how->mode, .key_id = slv_key_id(how->key), .transient = subject->transient};
    size_t start = message->len;
    slv_write_seal_message(message, &seal);
    SLV_TRY(slv_writer_check(message, err));
    seal.covered = slv_view_skip(slv_writer_view(message), start);
    SLV_TRY(slv_envelope_seal_digest(subject, &seal, digest, err));

    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(slv_key_sign(how->key, SLV_VIEW(digest, SLV_SEAL_DIGEST_BYTES),
                         slv_seal_context(subject->kind), how->signing, &signature, err));
    slv_pb_write_nested(message, FIELD_SIGNATURE, &signature);
    return slv_writer_check(message, err);
}

static void write_seal(slv_writer *out, const slv_seal *seal, bool meets_gate)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_write(&message, seal->covered);
    if (seal->mode == SLV_SEAL_INLINE || meets_gate) {
        slv_pb_write_bytes(&message, FIELD_SIGNATURE, seal->signature);
    }
    slv_pb_write_nested(out,
                        seal->kind == SLV_ENDORSEMENT_SEAL ? SLV_FIELD_ENDORSEMENT_SEAL
                                                           : SLV_FIELD_TRANSACTION_SEAL,
                        &message);
}

void slv_write_envelope_seal(slv_writer *out, const slv_seal *seal)
{
    write_seal(out, seal, false);
}

void slv_write_envelope_seal_for(slv_writer *out, const slv_seal *seal, const slv_trust *trust,
                                 uint64_t block)
{
    write_seal(out, seal, slv_trust_is_gated(trust, block));
}

slv_status slv_transaction_seal_read(const slv_envelope *envelope, slv_seal *seal, slv_error *err)
{
    slv_view message;
    *seal = (slv_seal){.kind = SLV_TRANSACTION_SEAL};
    SLV_TRY(SLV_PB_PARSE(envelope->bytes, "Envelope", err,
                         SLV_PB_BYTES(SLV_FIELD_TRANSACTION_SEAL, "transaction seal", &message)));
    return message.data ? slv_envelope_seal_parse(message, SLV_TRANSACTION_SEAL, seal, err)
                        : SLV_OK;
}

slv_status slv_creator_seal_read(const slv_envelope *envelope, slv_view input, slv_seal *seal,
                                 slv_error *err)
{
    SLV_TRY(slv_seal_read(input, seal, err));
    slv_seal whole;
    if (!seal->present && slv_transaction_seal_read(envelope, &whole, NULL) == SLV_OK &&
        whole.present) {
        *seal = whole;
    }
    return SLV_OK;
}

slv_status slv_creator_seal_digest(const slv_envelope *envelope, slv_view genesis,
                                   const slv_seal *seal, uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                   slv_error *err)
{
    if (seal->kind == SLV_REQUEST_SEAL) {
        return slv_seal_digest(&envelope->header, seal->covered, digest, err);
    }
    slv_seal_subject subject;
    SLV_TRY(slv_transaction_subject(envelope, genesis, &subject, err));
    return slv_envelope_seal_digest(&subject, seal, digest, err);
}

static slv_status parse_endorsement(slv_view item, slv_endorsed *endorsed, slv_error *err)
{
    slv_view signature;
    SLV_TRY(SLV_PB_PARSE(item, "Endorsement", err, SLV_PB_BYTES(1, "endorser", &endorsed->identity),
                         SLV_PB_BYTES(2, "signature", &signature)));
    endorsed->signer = endorsed->identity;
    return slv_creator_parse(endorsed->signer, &endorsed->endorser, err);
}

static slv_status parse_config_signature(slv_view item, slv_endorsed *signature, slv_error *err)
{
    slv_view classical;
    signature->is_of_update = true;
    SLV_TRY(SLV_PB_PARSE(item, "ConfigSignature", err,
                         SLV_PB_BYTES(1, "signature_header", &signature->identity),
                         SLV_PB_BYTES(2, "signature", &classical),
                         SLV_PB_BYTES(SLV_FIELD_CONFIGURATION_SEAL, "seal", &signature->seal)));
    SLV_TRY(SLV_PB_PARSE(signature->identity, "SignatureHeader", err,
                         SLV_PB_BYTES(1, "creator", &signature->signer)));
    return slv_creator_parse(signature->signer, &signature->endorser, err);
}

slv_status slv_update_signatures_open(const slv_config_update *update, slv_endorsements *signatures,
                                      slv_error *err)
{
    *signatures = (slv_endorsements){update->changes, update->signatures, .are_of_update = true};
    if (update->signatures.count > SLV_ENDORSEMENTS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "the update has %zu signatures; the limit is %d", update->signatures.count,
                        SLV_ENDORSEMENTS_MAX);
    }
    slv_view item;
    for (slv_pb_list rest = update->signatures; slv_pb_list_next(&rest, &item);) {
        SLV_TRY(parse_config_signature(item, &(slv_endorsed){0}, err));
    }
    return SLV_OK;
}

slv_status slv_endorsements_open(const slv_envelope *envelope, const slv_transaction *transaction,
                                 slv_endorsements *endorsements, slv_error *err)
{
    const size_t count = transaction->endorsements.count;
    *endorsements =
        (slv_endorsements){transaction->response, .endorsements = transaction->endorsements};
    if (count > SLV_ENDORSEMENTS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "the transaction has %zu endorsements; the limit is %d", count,
                        SLV_ENDORSEMENTS_MAX);
    }
    SLV_TRY(SLV_PB_PARSE(
        envelope->bytes, "Envelope", err,
        SLV_PB_LIST(SLV_FIELD_ENDORSEMENT_SEAL, "endorsement seals", &endorsements->seals)));
    if (endorsements->seals.count && endorsements->seals.count != count) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the transaction has %zu endorsements, and places for %zu seals", count,
                        endorsements->seals.count);
    }
    slv_view item;
    for (slv_pb_list rest = transaction->endorsements; slv_pb_list_next(&rest, &item);) {
        SLV_TRY(parse_endorsement(item, &(slv_endorsed){0}, err));
    }
    return SLV_OK;
}

bool slv_endorsements_next(slv_endorsements *endorsements, slv_endorsed *endorsed)
{
    slv_view item;
    *endorsed = (slv_endorsed){.response = endorsements->response};
    if (slv_pb_list_next(&endorsements->seals, &item)) {
        endorsed->seal = item;
    }
    return slv_pb_list_next(&endorsements->endorsements, &item) &&
           (endorsements->are_of_update ? parse_config_signature
                                        : parse_endorsement)(item, endorsed, NULL) == SLV_OK;
}

slv_status slv_endorsement_seal_read(const slv_endorsed *endorsed, slv_seal *seal, slv_error *err)
{
    const slv_seal_kind kind =
        endorsed->is_of_update ? SLV_CONFIGURATION_SEAL : SLV_ENDORSEMENT_SEAL;
    *seal = (slv_seal){.kind = kind};
    return endorsed->seal.len ? slv_envelope_seal_parse(endorsed->seal, kind, seal, err) : SLV_OK;
}

slv_status slv_endorsement_seal_digest(const slv_endorsed *endorsed, slv_view genesis,
                                       const slv_seal *seal, uint8_t digest[SLV_SEAL_DIGEST_BYTES],
                                       slv_error *err)
{
    slv_seal_subject subject;
    SLV_TRY((endorsed->is_of_update ? slv_configuration_subject : slv_endorsement_subject)(
        endorsed->response, endorsed->identity, genesis, &subject, err));
    return slv_envelope_seal_digest(&subject, seal, digest, err);
}

bool slv_envelope_has_seal_fields(const slv_envelope *envelope)
{
    slv_pb_field field;
    slv_reader in = slv_reader_of(envelope->bytes);
    while (!slv_reader_done(&in) && slv_pb_read_field(&in, &field, NULL) == SLV_OK) {
        if (field.number >= SLV_FIELD_TRANSACTION_SEAL) {
            return true;
        }
    }
    return false;
}
