#include "tools/inspect/seal.h"

static cJSON *describe(const slv_seal *seal, slv_view digest, slv_view signature)
{
    return SLV_OBJECT(
        {"version", slv_json_integer(SLV_SEAL_VERSION)},
        {"mode", slv_json_string(slv_seal_mode_name(seal->mode))},
        {"key_id", slv_json_hex(seal->key_id)}, {"digest", slv_describe_hash(digest)},
        {"transient_mac", slv_describe_hash(seal->transient)},
        {"signature", signature.len ? slv_describe_value(signature) : cJSON_CreateNull()},
        {"kind", slv_json_string(slv_seal_kind_name(seal->kind))});
}

cJSON *slv_describe_request_seal(const slv_header *header, slv_view input, slv_view extension)
{
    slv_error why;
    slv_seal seal;
    slv_seal_extension beside;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    SLV_DESCRIBE_TRY(slv_seal_read(input, &seal, &why), &why);
    if (!seal.present) {
        return cJSON_CreateNull();
    }
    SLV_DESCRIBE_TRY(slv_seal_digest(header, seal.covered, digest, &why), &why);
    SLV_DESCRIBE_TRY(slv_seal_extension_parse(extension, &beside, &why), &why);
    return describe(&seal, SLV_VIEW_OF(digest),
                    seal.mode == SLV_SEAL_INLINE ? seal.signature : beside.signature);
}

cJSON *slv_describe_transaction_seal(const slv_envelope *envelope, slv_view genesis)
{
    slv_error why;
    slv_seal seal;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    SLV_DESCRIBE_TRY(slv_transaction_seal_read(envelope, &seal, &why), &why);
    if (!seal.present) {
        return cJSON_CreateNull();
    }
    if (!genesis.len) {
        return describe(&seal, SLV_EMPTY, seal.signature);
    }
    SLV_DESCRIBE_TRY(slv_creator_seal_digest(envelope, genesis, &seal, digest, &why), &why);
    return describe(&seal, SLV_VIEW_OF(digest), seal.signature);
}

cJSON *slv_describe_endorsement_seal(const slv_endorsed *endorsed, slv_view genesis)
{
    slv_error why;
    slv_seal seal;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    SLV_DESCRIBE_TRY(slv_endorsement_seal_read(endorsed, &seal, &why), &why);
    if (!seal.present) {
        return cJSON_CreateNull();
    }
    if (!genesis.len) {
        return describe(&seal, SLV_EMPTY, seal.signature);
    }
    SLV_DESCRIBE_TRY(slv_endorsement_seal_digest(endorsed, genesis, &seal, digest, &why), &why);
    return describe(&seal, SLV_VIEW_OF(digest), seal.signature);
}
