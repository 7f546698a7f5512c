#include "tools/update/update_file.h"

#include "fabric/certificate.h"
#include "fabric/name.h"
#include "fabric/saved.h"
#include "tools/inspect/transaction.h"

enum {
    FIELD_SIGNATURES = 2, /* of a ConfigUpdateEnvelope */
    FIELD_DATA = 2,       /* of a Payload */
};

slv_status slv_update_file_parse(slv_view bytes, slv_update_file *file, slv_error *err)
{
    slv_status status = slv_envelope_parse(bytes, &file->envelope, err);
    if (status != SLV_OK) {
        slv_error_hint(err, "pass the file that `peer channel signconfigtx` takes");
        return status;
    }
    SLV_TRY(slv_config_update_parse(&file->envelope, &file->update, err));
    if (!slv_view_equal(file->update.channel, file->envelope.header.channel)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "its header names channel '%.*s', and it updates '%.*s'",
                        SLV_SHOW(file->envelope.header.channel), SLV_SHOW(file->update.channel));
    }
    return slv_update_signatures_open(&file->update, &file->signatures, err);
}

/* `item` is the ConfigSignature that `signature` was read from. */
static slv_status verify(slv_view item, const slv_endorsed *signature, slv_error *err)
{
    slv_view classical;
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    SLV_TRY(SLV_PB_PARSE(item, "ConfigSignature", err, SLV_PB_BYTES(2, "signature", &classical)));
    slv_write(&message, signature->identity);
    slv_write(&message, signature->response);
    SLV_TRY(slv_writer_check(&message, err));
    return slv_identity_verify(signature->endorser.certificate, slv_writer_view(&message),
                               classical, err);
}

cJSON *slv_update_file_describe_signatures(const slv_update_file *file, slv_view genesis)
{
    cJSON *list = cJSON_CreateArray();
    slv_endorsements rest = file->signatures;
    slv_pb_list items = file->update.signatures;
    slv_endorsed next;
    for (slv_view item; slv_pb_list_next(&items, &item) && slv_endorsements_next(&rest, &next);) {
        const bool is_good = verify(item, &next, NULL) == SLV_OK;
        list = slv_json_appended(list,
                                 SLV_OBJECT_WITH(slv_describe_config_signature(&next, genesis),
                                                 {"signature_is_good", cJSON_CreateBool(is_good)}));
    }
    return list;
}

static bool is_by(const slv_creator *signer, const slv_certificate *own)
{
    SLV_AUTO(slv_certificate_clear) slv_certificate theirs = {0};
    return slv_certificate_parse(signer->certificate, &theirs, NULL) == SLV_OK &&
           slv_view_equal(slv_writer_view(&theirs.der), slv_writer_view(&own->der));
}

static slv_status write_sealed(slv_view item, const slv_endorsed *signature,
                               const slv_update_sealer *by, slv_writer *out, slv_error *err)
{
    SLV_TRY_IN(verify(item, signature, err), err, "the administrator's signature on this update");
    slv_seal_subject subject;
    SLV_AUTO(slv_writer_clear) slv_writer seal = {0};
    SLV_TRY(slv_configuration_subject(signature->response, signature->identity, by->genesis,
                                      &subject, err));
    if (by->key) {
        uint8_t digest[SLV_SEAL_DIGEST_BYTES];
        const slv_sealing how = {.key = by->key, .mode = SLV_SEAL_INLINE, .signing = SLV_HEDGED};
        SLV_TRY(slv_envelope_seal_make(&subject, &how, &seal, digest, err));
    } else {
        SLV_TRY(
            slv_signer_client_seal_subject(by->signer, by->key_name, &subject, NULL, &seal, err));
    }
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    SLV_TRY(
        slv_pb_replace(item, SLV_FIELD_CONFIGURATION_SEAL, slv_writer_view(&seal), &sealed, err));
    slv_pb_write_nested(out, FIELD_SIGNATURES, &sealed);
    return SLV_OK;
}

static slv_status refuse_unsigned(const slv_certificate *own, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    slv_write_name(&subject, own->subject);
    return slv_fail(err, SLV_E_USAGE, SLV_HINT("run `peer channel signconfigtx` on it first"),
                    "the update has no signature by %.200s", slv_writer_text(&subject));
}

/* Writes the ConfigUpdateEnvelope. */
static slv_status write_data(const slv_update_file *file, const slv_update_sealer *by,
                             slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_certificate_clear) slv_certificate own = {0};
    SLV_TRY(slv_certificate_parse(by->certificate, &own, err));
    slv_endorsements rest = file->signatures;
    bool has_signed = false;
    for (slv_reader in = slv_reader_of(file->envelope.data); !slv_reader_done(&in);) {
        slv_pb_field field;
        slv_endorsed next;
        SLV_TRY(slv_pb_read_field(&in, &field, err));
        if (field.number == FIELD_SIGNATURES && slv_endorsements_next(&rest, &next) &&
            is_by(&next.endorser, &own)) {
            SLV_TRY(write_sealed(field.bytes, &next, by, out, err));
            has_signed = true;
        } else {
            slv_write(out, field.raw);
        }
    }
    return has_signed ? slv_writer_check(out, err) : refuse_unsigned(&own, err);
}

/* The Envelope's signature covers the seal too, and only the last signer can make it anew. Without
 * one the file still serves: `peer channel signconfigtx` and `update` each make a new Envelope. */
slv_status slv_update_file_seal(const slv_update_file *file, const slv_update_sealer *by,
                                slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer data = {0};
    SLV_AUTO(slv_writer_clear) slv_writer payload = {0};
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    SLV_TRY(write_data(file, by, &data, err));
    SLV_TRY(
        slv_pb_replace(file->envelope.payload, FIELD_DATA, slv_writer_view(&data), &payload, err));
    if (by->identity &&
        slv_view_equal(slv_identity_creator(by->identity), file->envelope.header.creator_bytes)) {
        SLV_TRY(slv_identity_sign(by->identity, slv_writer_view(&payload), &signature, err));
    }
    slv_pb_write_nested(out, 1, &payload);
    slv_pb_write_bytes(out, 2, slv_writer_view(&signature));
    return slv_writer_check(out, err);
}

static slv_status config_in_block(slv_view bytes, slv_view channel, slv_view *config,
                                  slv_error *err)
{
    slv_block block;
    slv_view first;
    slv_envelope envelope;
    SLV_TRY(slv_block_parse(bytes, &block, err));
    if (!slv_block_is_config(&block) || !slv_block_list_next(&block.envelopes, &first)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("`peer channel fetch config` gets one"),
                        "block %" PRIu64 " holds no configuration", block.number);
    }
    SLV_TRY(slv_envelope_parse(first, &envelope, err));
    if (!slv_view_equal(envelope.header.channel, channel)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "it is of channel '%.*s', and the update is for '%.*s'",
                        SLV_SHOW(envelope.header.channel), SLV_SHOW(channel));
    }
    return SLV_PB_PARSE(envelope.data, "ConfigEnvelope", err, SLV_PB_BYTES(1, "config", config));
}

slv_status slv_current_configuration(slv_view bytes, slv_view channel, slv_view *group,
                                     slv_error *err)
{
    slv_view config = slv_saved_message(bytes);
    /* Field 1 is a message in a Block, and a number in a Config. */
    if (slv_view_starts_with(config, SLV_LITERAL("\x0a"))) {
        SLV_TRY(config_in_block(config, channel, &config, err));
    }
    SLV_TRY(SLV_PB_PARSE(config, "Config", err, SLV_PB_BYTES(2, "channel_group", group)));
    return group->len
               ? SLV_OK
               : slv_fail(err, SLV_E_FORMAT, SLV_HINT("`peer channel fetch config` gets one"),
                          "it holds no configuration");
}
