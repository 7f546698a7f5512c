#include "signer/key_json.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "crypto/pem.h"
#include "fabric/name.h"
#include "signer/stored_enrolments.h"

json_t *slv_key_info_json(const slv_key_info *info)
{
    /* clang-format off */
    return json_pack("{s:s, s:s, s:s?, s:s, s:I, s:I, s:b}",
                     "name", info->name.text,
                     "type", slv_algorithm_name(info->algorithm),
                     "role", info->role == SLV_NO_ROLE ? NULL : slv_role_name(info->role),
                     "seal_mode", slv_seal_setting_name(info->seal_mode),
                     "latest_version", (json_int_t)info->latest_version,
                     "sealing_version", (json_int_t)info->sealing_version,
                     "imported_key", info->imported);
    /* clang-format on */
}

/* The settings that Transit has for each key, and that are the same for all of ours. */
static json_t *fixed_settings_json(void)
{
    /* clang-format off */
    return json_pack("{s:b, s:b, s:b, s:b, s:b, s:b, s:b, s:b, s:i, s:i, s:i, s:i}",
                     "supports_signing", true,
                     "supports_encryption", false,
                     "supports_decryption", false,
                     "supports_derivation", false,
                     "derived", false,
                     "exportable", false,
                     "deletion_allowed", false,
                     "allow_plaintext_backup", false,
                     "auto_rotate_period", 0,
                     "min_available_version", 0,
                     "min_encryption_version", 0,
                     "min_decryption_version", 1);
    /* clang-format on */
}

/* Transit names an ECDSA key's versions for their curve. */
static const char *version_name(slv_algorithm algorithm)
{
    return algorithm == SLV_ECDSA_P256 ? "P-256" : slv_algorithm_name(algorithm);
}

static json_t *name_json(slv_view der)
{
    if (!der.len) {
        return json_null();
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_name(&text, der);
    return text.failed ? NULL : slv_json_text(slv_writer_view(&text));
}

static json_t *enrolment_json(const slv_stored_enrolment *enrolment)
{
    if (!enrolment->record.len) {
        return json_null();
    }
    /* clang-format off */
    return json_pack("{s:o, s:o, s:o, s:s, s:o}",
                     "msp_id", slv_json_text(enrolment->fields.origin.msp_id),
                     "cert_subject", name_json(enrolment->fields.cert_subject),
                     "cert_issuer", name_json(enrolment->fields.cert_issuer),
                     "expires", slv_time_text(enrolment->fields.expires_s).text,
                     "record", slv_json_base64(slv_writer_view(&enrolment->record)));
    /* clang-format on */
}

static slv_status add_version(slv_keystore *store, const slv_key_info *info, int64_t number,
                              json_t *versions, slv_error *err)
{
    SLV_AUTO(slv_key_version_clear) slv_key_version version = {0};
    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment enrolment = {0};
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_TRY(slv_keystore_read_version(store, info, number, &version, err));
    SLV_TRY(slv_keystore_read_enrolment(store, info, number, &enrolment, err));
    slv_pem_write(&pem, "PUBLIC KEY", slv_writer_view(&version.public_der));
    SLV_TRY(slv_writer_check(&pem, err));

    /* clang-format off */
    json_t *described = json_pack("{s:s, s:s, s:s, s:s, s:s, s:o, s:b, s:o}",
                                  "name", version_name(info->algorithm),
                                  "certificate_chain", "",
                                  "hybrid_public_key", "",
                                  "creation_time", slv_time_text(version.created_s).text,
                                  "public_key", slv_writer_text(&pem),
                                  "key_id", slv_json_hex(SLV_VIEW_OF(version.id)),
                                  "revoked", enrolment.revocation.len > 0,
                                  "enrolment", enrolment_json(&enrolment));
    /* clang-format on */
    char label[24];
    (void)snprintf(label, sizeof(label), "%" PRId64, number);
    return json_object_set_new(versions, label, described) == 0 ? SLV_OK : slv_fail_memory(err);
}

slv_status slv_key_describe(slv_keystore *store, const slv_key_info *info, json_t **description,
                            slv_error *err)
{
    json_auto_t *key = slv_key_info_json(info);
    json_auto_t *settings = fixed_settings_json();
    if (json_object_update(key, settings) != 0 ||
        json_object_set_new(key, "keys", json_object()) != 0) {
        return slv_fail_memory(err);
    }
    for (int64_t number = 1; number <= info->latest_version; number++) {
        SLV_TRY(add_version(store, info, number, json_object_get(key, "keys"), err));
    }
    *description = SLV_TAKE(key);
    return SLV_OK;
}
