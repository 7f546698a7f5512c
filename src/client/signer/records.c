#include "client/signer/records.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/encoding.h"

void slv_held_key_clear(slv_held_key *held)
{
    cJSON_Delete(held->reply);
    *held = (slv_held_key){0};
}

static slv_status describe(slv_signer_client *client, slv_signer_call call, slv_held_key *held,
                           slv_error *err)
{
    slv_held_key_clear(held);
    SLV_TRY(slv_signer_client_call(client, call, &held->reply, err));
    const cJSON *data = slv_json_get(held->reply, "data");
    held->latest_version = slv_json_integer_value(slv_json_get(data, "latest_version"));
    held->sealing_version = slv_json_integer_value(slv_json_get(data, "sealing_version"));
    held->imported = cJSON_IsTrue(slv_json_get(data, "imported_key"));
    slv_view role = slv_json_view(slv_json_get(data, "role"));
    return role.len ? slv_role_parse(role, &held->role, err) : SLV_OK;
}

slv_status slv_signer_client_read_key(slv_signer_client *client, const char *name,
                                      slv_held_key *held, slv_error *err)
{
    return describe(client, (slv_signer_call){"GET", "/v1/transit/keys/", .name = name}, held, err);
}

slv_status slv_signer_client_add_version(slv_signer_client *client, const char *name,
                                         slv_held_key *held, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *body = cJSON_CreateObject();
    const slv_signer_call call = {"POST", "/v1/transit/keys/", name, "/rotate", body};
    return describe(client, call, held, err);
}

static const cJSON *version_field(const slv_held_key *held, int64_t version, const char *field)
{
    char number[24];
    (void)snprintf(number, sizeof number, "%" PRId64, version);
    const cJSON *versions = slv_json_get(slv_json_get(held->reply, "data"), "keys");
    return slv_json_get(slv_json_get(versions, number), field);
}

bool slv_held_key_is_enrolled(const slv_held_key *held, int64_t version)
{
    return cJSON_IsObject(version_field(held, version, "enrolment"));
}

bool slv_held_key_is_revoked(const slv_held_key *held, int64_t version)
{
    return cJSON_IsTrue(version_field(held, version, "revoked"));
}

bool slv_held_key_is_stopped(const slv_held_key *held, int64_t version)
{
    return cJSON_IsTrue(version_field(held, version, "stopped"));
}

static const cJSON *channels_of(const slv_held_key *held)
{
    return slv_json_get(slv_json_get(held->reply, "data"), "channels");
}

size_t slv_held_key_channel_count(const slv_held_key *held)
{
    return slv_json_count(channels_of(held));
}

slv_status slv_held_key_channel(const slv_held_key *held, size_t index, slv_held_channel *channel,
                                slv_error *err)
{
    const cJSON *entry = slv_json_at(channels_of(held), index);
    SLV_AUTO(slv_writer_clear) slv_writer genesis = {0};
    SLV_TRY(slv_hex_decode(slv_json_view(slv_json_get(entry, "genesis")), &genesis, err));
    if (genesis.len != sizeof(channel->genesis)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the signer names a channel by a genesis hash of %zu bytes", genesis.len);
    }
    memcpy(channel->genesis, slv_writer_view(&genesis).data, genesis.len);
    channel->name = cJSON_GetStringValue(slv_json_get(entry, "channel"));
    channel->sealing_version = slv_json_integer_value(slv_json_get(entry, "sealing_version"));
    return SLV_OK;
}

static const cJSON *channel_field(const cJSON *channels, slv_view genesis, const char *field)
{
    slv_hex_string wanted = slv_hex(genesis);
    SLV_JSON_EACH (entry, channels) {
        if (slv_view_is(slv_json_view(slv_json_get(entry, "genesis")), wanted.text)) {
            return slv_json_get(entry, field);
        }
    }
    return NULL;
}

int64_t slv_held_key_version_on(const slv_held_key *held, slv_view genesis)
{
    return slv_json_integer_value(channel_field(channels_of(held), genesis, "sealing_version"));
}

static const cJSON *enrolment_on(const slv_held_key *held, int64_t version, slv_view genesis)
{
    return channel_field(version_field(held, version, "channels"), genesis, "enrolment");
}

bool slv_held_key_is_enrolled_on(const slv_held_key *held, int64_t version, slv_view genesis)
{
    return cJSON_IsObject(enrolment_on(held, version, genesis));
}

bool slv_held_key_is_revoked_on(const slv_held_key *held, int64_t version, slv_view genesis)
{
    return cJSON_IsTrue(
        channel_field(version_field(held, version, "channels"), genesis, "revoked"));
}

const char *slv_held_key_state_on(const slv_held_key *held, int64_t version, slv_view genesis)
{
    const cJSON *state = channel_field(version_field(held, version, "channels"), genesis, "state");
    return cJSON_IsString(state) ? cJSON_GetStringValue(state) : "unknown";
}

slv_status slv_held_key_public(const slv_held_key *held, int64_t version, slv_key **key,
                               slv_error *err)
{
    slv_view pem = slv_json_view(version_field(held, version, "public_key"));
    if (!pem.len) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT,
                        "the key has no version %" PRId64 "; its latest is %" PRId64, version,
                        held->latest_version);
    }
    SLV_TRY_IN(slv_key_decode(pem, SLV_EMPTY, key, err), err, "the signer's key");
    return SLV_OK;
}

static slv_status parse_enrolment(const cJSON *described, slv_writer *record,
                                  slv_enrolment *enrolment, slv_error *err)
{
    slv_record frame;
    SLV_TRY(slv_base64_decode(slv_json_view(slv_json_get(described, "record")), record, err));
    SLV_TRY_IN(slv_record_parse(slv_writer_view(record), &frame, err), err,
               "the signer's enrolment");
    return slv_enrolment_parse(&frame, enrolment, err);
}

slv_status slv_held_key_enrolment(const slv_held_key *held, int64_t version, slv_writer *record,
                                  slv_enrolment *enrolment, slv_error *err)
{
    return parse_enrolment(version_field(held, version, "enrolment"), record, enrolment, err);
}

slv_status slv_held_key_enrolment_on(const slv_held_key *held, int64_t version, slv_view genesis,
                                     slv_writer *record, slv_enrolment *enrolment, slv_error *err)
{
    return parse_enrolment(enrolment_on(held, version, genesis), record, enrolment, err);
}

slv_status slv_signer_client_enrol(slv_signer_client *client, const char *name,
                                   const slv_landed_enrolment *enrolment, slv_error *err)
{
    SLV_AUTO(slv_json_freep)
    cJSON *body = slv_json_pack("{s:o, s:s, s:s}", "record", slv_json_base64(enrolment->record),
                                "channel", enrolment->channel, "valid_until",
                                slv_time_text(enrolment->valid_until_s).text);
    const slv_signer_call call = {"PUT", "/v1/transit/keys/", name, "/enrolment", body};
    return slv_signer_client_call(client, call, NULL, err);
}

void slv_stopped_key_clear(slv_stopped_key *stopped)
{
    cJSON_Delete(stopped->reply);
    *stopped = (slv_stopped_key){0};
}

static const char *text_in(const cJSON *object, const char *field)
{
    const char *text = cJSON_GetStringValue(slv_json_get(object, field));
    return text ? text : "";
}

slv_recent_seal slv_stopped_key_seal(const slv_stopped_key *stopped, size_t index)
{
    const cJSON *seal = slv_json_at(slv_json_get(stopped->reply, "recent_seals"), index);
    return (slv_recent_seal){text_in(seal, "channel"), text_in(seal, "tx_id"),
                             slv_json_integer_value(slv_json_get(seal, "age_ms"))};
}

slv_status slv_signer_client_stop(slv_signer_client *client, slv_view key_id,
                                  slv_stopped_key *stopped, slv_error *err)
{
    slv_stopped_key_clear(stopped);
    SLV_AUTO(slv_json_freep) cJSON *body = slv_json_pack("{s:o}", "key_id", slv_json_hex(key_id));
    const slv_signer_call call = {"POST", "/v1/stop", .body = body};
    SLV_TRY(slv_signer_client_call(client, call, &stopped->reply, err));
    const cJSON *unlisted = slv_json_get(stopped->reply, "unlisted_age_ms");
    stopped->unlisted_age_ms =
        cJSON_IsNull(unlisted) ? INT64_MAX : slv_json_integer_value(unlisted);
    stopped->version = slv_json_integer_value(slv_json_get(stopped->reply, "version"));
    stopped->seal_count = slv_json_count(slv_json_get(stopped->reply, "recent_seals"));
    return slv_name_parse(slv_json_view(slv_json_get(stopped->reply, "name")), &stopped->name, err);
}

slv_status slv_signer_client_store_revocation(slv_signer_client *client, slv_view record,
                                              slv_name *name, slv_error *err)
{
    SLV_AUTO(slv_json_freep)
    cJSON *body = slv_json_pack("{s:o}", "record", slv_json_base64(record));
    SLV_AUTO(slv_json_freep) cJSON *reply = NULL;
    const slv_signer_call call = {"POST", "/v1/revocations", .body = body};
    SLV_TRY(slv_signer_client_call(client, call, &reply, err));
    return slv_name_parse(slv_json_view(slv_json_get(reply, "name")), name, err);
}

slv_status slv_signer_client_issue(slv_signer_client *client, const char *issuer,
                                   const slv_view *drafts, size_t count, slv_arena *arena,
                                   slv_view *records, slv_error *err)
{
    SLV_AUTO(slv_json_freep) cJSON *body = slv_json_pack("{s:[]}", "drafts");
    for (size_t i = 0; i < count; i++) {
        if (slv_json_append(slv_json_get(body, "drafts"), slv_json_base64(drafts[i]))) {
            return slv_fail_memory(err);
        }
    }
    SLV_AUTO(slv_json_freep) cJSON *reply = NULL;
    const slv_signer_call call = {"POST", "/v1/issue/", issuer, .body = body};
    SLV_TRY(slv_signer_client_call(client, call, &reply, err));
    for (size_t i = 0; i < count; i++) {
        SLV_AUTO(slv_writer_clear) slv_writer record = {0};
        const cJSON *text = slv_json_at(slv_json_get(reply, "records"), i);
        SLV_TRY(slv_base64_decode(slv_json_view(text), &record, err));
        SLV_TRY(slv_arena_copy(arena, slv_writer_view(&record), &records[i], err));
    }
    return SLV_OK;
}

slv_status slv_signer_client_sign_statement(slv_signer_client *client, const char *witness,
                                            const slv_statement *statement, slv_writer *record,
                                            slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer draft = {0};
    SLV_TRY(slv_statement_draft(statement, &draft, err));
    SLV_AUTO(slv_json_freep)
    cJSON *body = slv_json_pack("{s:o}", "draft", slv_json_base64(slv_writer_view(&draft)));
    SLV_AUTO(slv_json_freep) cJSON *reply = NULL;
    const slv_signer_call call = {"POST", "/v1/checkpoint/", witness, .body = body};
    SLV_TRY(slv_signer_client_call(client, call, &reply, err));
    size_t start = record->len;
    SLV_TRY(slv_base64_decode(slv_json_view(slv_json_get(reply, "record")), record, err));
    slv_view answer = slv_view_skip(slv_writer_view(record), start);
    slv_record frame;
    if (!slv_view_starts_with(answer, slv_writer_view(&draft)) ||
        slv_record_parse(answer, &frame, NULL) != SLV_OK || frame.attachment.len) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("check what answers at the signer's address"),
                        "the signer did not sign the statement that it was sent");
    }
    return SLV_OK;
}
