#include "services/signer/routes/routes.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"
#include "crypto/encoding/pem.h"
#include "fabric/name.h"
#include "services/signer/store/keys.h"
#include "services/signer/store/states.h"

static cJSON *info_json(const slv_key_info *info)
{
    /* clang-format off */
    return slv_json_pack("{s:s, s:s, s:s?, s:s, s:I, s:I, s:b}",
                     "name", info->name.text,
                     "type", slv_algorithm_name(info->algorithm),
                     "role", info->role == SLV_NO_ROLE ? NULL : slv_role_name(info->role),
                     "seal_mode", slv_seal_setting_name(info->seal_mode),
                     "latest_version", (int64_t)info->latest_version,
                     "sealing_version", (int64_t)info->sealing_version,
                     "imported_key", info->imported);
    /* clang-format on */
}

/* The settings that Transit has for each key, and that are the same for all of ours. */
static cJSON *fixed_settings_json(void)
{
    /* clang-format off */
    return slv_json_pack("{s:b, s:b, s:b, s:b, s:b, s:b, s:b, s:b, s:i, s:i, s:i, s:i}",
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

static cJSON *name_json(slv_view der)
{
    if (!der.len) {
        return cJSON_CreateNull();
    }
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_name(&text, der);
    return text.failed ? NULL : slv_json_text(slv_writer_view(&text));
}

/* A certificate can hold a zero byte, for which our own client would refuse the whole answer. */
static cJSON *text_json(slv_view text)
{
    if (!slv_view_contains(text, SLV_LITERAL("\0"))) {
        return text.len ? slv_json_text(text) : cJSON_CreateNull();
    }
    SLV_AUTO(slv_writer_clear) slv_writer escaped = {0};
    slv_write_escaped(&escaped, text);
    return escaped.failed ? NULL : slv_json_text(slv_writer_view(&escaped));
}

static cJSON *enrolment_json(const slv_stored_enrolment *enrolment)
{
    if (!enrolment->record.len) {
        return cJSON_CreateNull();
    }
    /* clang-format off */
    return slv_json_pack("{s:I, s:o, s:o, s:o, s:o, s:o, s:s, s:s, s:o}",
                     "version", (int64_t)enrolment->fields.version,
                     "msp_id", slv_json_text(enrolment->fields.origin.msp_id),
                     "cert_subject", name_json(enrolment->fields.cert_subject),
                     "cert_issuer", name_json(enrolment->fields.cert_issuer),
                     "cert_attributes", text_json(enrolment->fields.cert_attributes),
                     "address", text_json(enrolment->fields.address),
                     "expires", slv_time_text(enrolment->fields.expires_s).text,
                     "valid_until", slv_time_text(enrolment->valid_until_s).text,
                     "record", slv_json_base64(slv_writer_view(&enrolment->record)));
    /* clang-format on */
}

/* One description of one key. */
typedef struct describing {
    slv_key_sources sources;
    const slv_key_info *info;
    int64_t now_s;
    slv_key_channels told;
} describing;

static void describing_clear(describing *d)
{
    slv_key_channels_clear(&d->told);
}

/* The fields that say which channel an entry is about. */
static cJSON *channel_json(const describing *d, slv_view genesis)
{
    const slv_key_channel *told = slv_key_channels_find(&d->told, genesis);
    const slv_key_view *view = slv_ledgers_view(d->sources.ledgers, genesis);
    slv_view name = told ? told->name : SLV_EMPTY;
    name = view ? slv_view_text(slv_key_view_trust(view)->channel) : name;
    return slv_json_pack("{s:o, s:o}", "genesis", slv_json_hex(genesis), "channel",
                         name.len ? slv_json_text(name) : cJSON_CreateNull());
}

/* Takes over `more`. */
static slv_status add_entry(const describing *d, slv_view genesis, cJSON *more, cJSON *entries,
                            slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *entry = channel_json(d, genesis);
    bool failed =
        slv_json_merge(entry, more) != 0 || slv_json_append(entries, SLV_TAKE(entry)) != 0;
    return failed ? slv_fail_memory(err) : SLV_OK;
}

static bool next_genesis(slv_view *geneses, slv_view *genesis)
{
    *genesis = slv_view_head(*geneses, SLV_GENESIS_BYTES);
    *geneses = slv_view_skip(*geneses, SLV_GENESIS_BYTES);
    return genesis->len > 0;
}

/* Appends those of the followed channels that are not there yet. */
static slv_status add_followed(const describing *d, slv_writer *geneses, slv_error *err)
{
    const slv_key_view *view;
    for (size_t i = 0; (view = slv_ledgers_at(d->sources.ledgers, i)); i++) {
        slv_view followed = SLV_VIEW_OF(slv_key_view_trust(view)->genesis);
        bool listed = false;
        for (slv_view rest = slv_writer_view(geneses), genesis; next_genesis(&rest, &genesis);) {
            listed |= slv_view_equal(genesis, followed);
        }
        slv_write(geneses, listed ? SLV_EMPTY : followed);
    }
    return slv_writer_check(geneses, err);
}

/* Fills in the version's "channels", and "enrolment" with the one that came last. */
static slv_status add_standings(const describing *d, int64_t number, cJSON *version, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer geneses = {0};
    SLV_AUTO(slv_key_standing_clear) slv_key_standing standing = {0};
    SLV_TRY(slv_keystore_list_geneses(d->sources.store, &d->info->name, number, &geneses, err));
    SLV_TRY(add_followed(d, &geneses, err));
    for (slv_view rest = slv_writer_view(&geneses), genesis; next_genesis(&rest, &genesis);) {
        SLV_TRY(
            slv_key_standing_read(d->sources, d->info, number, genesis, d->now_s, &standing, err));
        if (!standing.enrolment.record.len && !standing.revoked_here) {
            continue;
        }
        SLV_AUTO(slv_json_freep) cJSON *enrolment = enrolment_json(&standing.enrolment);
        SLV_TRY(add_entry(d, genesis,
                          slv_json_pack("{s:s, s:b, s:O}", "state",
                                        slv_standing_state_name(standing.state), "revoked",
                                        standing.revoked_here, "enrolment", enrolment),
                          slv_json_get(version, "channels"), err));
        bool came_last = d->told.count && slv_view_equal(d->told.at[0].genesis, genesis);
        if (cJSON_IsObject(enrolment) &&
            (came_last || cJSON_IsNull(slv_json_get(version, "enrolment"))) &&
            slv_json_set(version, "enrolment", slv_json_copy(enrolment)) != 0) {
            return slv_fail_memory(err);
        }
    }
    return SLV_OK;
}

static slv_status add_version(const describing *d, int64_t number, cJSON *versions, slv_error *err)
{
    SLV_AUTO(slv_key_version_clear) slv_key_version version = {0};
    SLV_AUTO(slv_key_standing_clear) slv_key_standing anywhere = {0};
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    SLV_TRY(slv_keystore_read_version(d->sources.store, d->info, number, &version, err));
    SLV_TRY(
        slv_key_standing_read(d->sources, d->info, number, SLV_EMPTY, d->now_s, &anywhere, err));
    slv_pem_write(&pem, "PUBLIC KEY", slv_writer_view(&version.public_der));
    SLV_TRY(slv_writer_check(&pem, err));

    /* clang-format off */
    cJSON *described = slv_json_pack("{s:s, s:s, s:s, s:s, s:s, s:o, s:b, s:b, s:n, s:[]}",
                                  "name", version_name(d->info->algorithm),
                                  "certificate_chain", "",
                                  "hybrid_public_key", "",
                                  "creation_time", slv_time_text(version.created_s).text,
                                  "public_key", slv_writer_text(&pem),
                                  "key_id", slv_json_hex(SLV_VIEW_OF(version.id)),
                                  "revoked", anywhere.state == SLV_STANDING_REVOKED,
                                  "stopped", anywhere.stopped,
                                  "enrolment",
                                  "channels");
    /* clang-format on */
    char label[24];
    (void)snprintf(label, sizeof(label), "%" PRId64, number);
    if (slv_json_set(versions, label, described) != 0) {
        return slv_fail_memory(err);
    }
    return add_standings(d, number, described, err);
}

static slv_status add_channels(const describing *d, cJSON *key, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer geneses = {0};
    SLV_AUTO(slv_key_standing_clear) slv_key_standing standing = {0};
    int64_t newest = d->info->sealing_version;
    for (size_t i = 0; i < d->told.count; i++) {
        slv_write(&geneses, d->told.at[i].genesis);
    }
    SLV_TRY(add_followed(d, &geneses, err));
    for (slv_view rest = slv_writer_view(&geneses), genesis; next_genesis(&rest, &genesis);) {
        SLV_TRY(slv_key_standing_find(d->sources, d->info, genesis, d->now_s, &standing, err));
        if (standing.enrolment.record.len) {
            newest = standing.version > newest ? standing.version : newest;
            SLV_TRY(add_entry(d, genesis,
                              slv_json_pack("{s:I}", "sealing_version", (int64_t)standing.version),
                              slv_json_get(key, "channels"), err));
        }
    }
    return slv_json_set(key, "sealing_version", slv_json_integer(newest)) == 0
               ? SLV_OK
               : slv_fail_memory(err);
}

/* Those whose revocation the signer has not heard of: someone must still finish it. */
static slv_status add_stopped(slv_key_sources sources, const slv_key_info *info, cJSON *stopped,
                              slv_error *err)
{
    SLV_AUTO(slv_key_standing_clear) slv_key_standing standing = {0};
    for (int64_t number = 1; info->role != SLV_NO_ROLE && number <= info->latest_version;
         number++) {
        slv_version_state told;
        SLV_TRY(slv_keystore_read_state(sources.store, &info->name, number, &told, err));
        if (!told.stopped_s) {
            continue;
        }
        SLV_TRY(slv_key_standing_read(sources, info, number, SLV_EMPTY, 0, &standing, err));
        if (standing.state == SLV_STANDING_STOPPED &&
            slv_json_append(stopped, slv_json_integer(number)) != 0) {
            return slv_fail_memory(err);
        }
    }
    return SLV_OK;
}

slv_status slv_key_summarise(slv_key_sources sources, const slv_key_info *info, cJSON **summary,
                             slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *key = info_json(info);
    if (slv_json_set(key, "stopped_versions", cJSON_CreateArray()) != 0) {
        return slv_fail_memory(err);
    }
    SLV_TRY(add_stopped(sources, info, slv_json_get(key, "stopped_versions"), err));
    *summary = SLV_TAKE(key);
    return SLV_OK;
}

slv_status slv_key_describe(slv_key_sources sources, const slv_key_info *info, cJSON **description,
                            slv_error *err)
{
    SLV_AUTO(describing_clear) describing d = {sources, info, .now_s = slv_clock_unix_s()};
    SLV_AUTO(slv_json_freep) cJSON *key = NULL;
    SLV_TRY(slv_keystore_read_channels(sources.store, &info->name, &d.told, err));
    SLV_TRY(slv_key_summarise(sources, info, &key, err));
    if (slv_json_merge(key, fixed_settings_json()) != 0 ||
        slv_json_merge(key, slv_json_pack("{s:[], s:{}}", "channels", "keys")) != 0) {
        return slv_fail_memory(err);
    }
    SLV_TRY(add_channels(&d, key, err));
    for (int64_t number = 1; number <= info->latest_version; number++) {
        SLV_TRY(add_version(&d, number, slv_json_get(key, "keys"), err));
    }
    *description = SLV_TAKE(key);
    return SLV_OK;
}
