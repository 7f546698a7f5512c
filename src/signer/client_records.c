#include "signer/client_records.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/encoding.h"

void slv_held_key_clear(slv_held_key *held)
{
    json_decref(held->reply);
    *held = (slv_held_key){0};
}

static slv_status describe(slv_signer_client *client, slv_signer_call call, slv_held_key *held,
                           slv_error *err)
{
    slv_held_key_clear(held);
    SLV_TRY(slv_signer_client_call(client, call, &held->reply, err));
    const json_t *data = json_object_get(held->reply, "data");
    held->latest_version = json_integer_value(json_object_get(data, "latest_version"));
    held->sealing_version = json_integer_value(json_object_get(data, "sealing_version"));
    held->imported = json_is_true(json_object_get(data, "imported_key"));
    slv_view role = slv_json_view(json_object_get(data, "role"));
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
    json_auto_t *body = json_object();
    const slv_signer_call call = {"POST", "/v1/transit/keys/", name, "/rotate", body};
    return describe(client, call, held, err);
}

static const json_t *version_field(const slv_held_key *held, int64_t version, const char *field)
{
    char number[24];
    (void)snprintf(number, sizeof number, "%" PRId64, version);
    const json_t *versions = json_object_get(json_object_get(held->reply, "data"), "keys");
    return json_object_get(json_object_get(versions, number), field);
}

bool slv_held_key_is_enrolled(const slv_held_key *held, int64_t version)
{
    return json_is_object(version_field(held, version, "enrolment"));
}

bool slv_held_key_is_revoked(const slv_held_key *held, int64_t version)
{
    return json_is_true(version_field(held, version, "revoked"));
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

slv_status slv_held_key_enrolment(const slv_held_key *held, int64_t version, slv_writer *record,
                                  slv_enrolment *enrolment, slv_error *err)
{
    const json_t *text = json_object_get(version_field(held, version, "enrolment"), "record");
    slv_record frame;
    SLV_TRY(slv_base64_decode(slv_json_view(text), record, err));
    SLV_TRY_IN(slv_record_parse(slv_writer_view(record), &frame, err), err,
               "the signer's enrolment");
    return slv_enrolment_parse(&frame, enrolment, err);
}

slv_status slv_signer_client_store_revocation(slv_signer_client *client, slv_view record,
                                              slv_name *name, slv_error *err)
{
    json_auto_t *body = json_pack("{s:o}", "record", slv_json_base64(record));
    json_auto_t *reply = NULL;
    const slv_signer_call call = {"POST", "/v1/revocations", .body = body};
    SLV_TRY(slv_signer_client_call(client, call, &reply, err));
    return slv_name_parse(slv_json_view(json_object_get(reply, "name")), name, err);
}

slv_status slv_signer_client_issue(slv_signer_client *client, const char *issuer,
                                   const slv_view *drafts, size_t count, slv_arena *arena,
                                   slv_view *records, slv_error *err)
{
    json_auto_t *body = json_pack("{s:[]}", "drafts");
    for (size_t i = 0; i < count; i++) {
        if (json_array_append_new(json_object_get(body, "drafts"), slv_json_base64(drafts[i]))) {
            return slv_fail_memory(err);
        }
    }
    json_auto_t *reply = NULL;
    const slv_signer_call call = {"POST", "/v1/issue/", issuer, .body = body};
    SLV_TRY(slv_signer_client_call(client, call, &reply, err));
    for (size_t i = 0; i < count; i++) {
        SLV_AUTO(slv_writer_clear) slv_writer record = {0};
        const json_t *text = json_array_get(json_object_get(reply, "records"), i);
        SLV_TRY(slv_base64_decode(slv_json_view(text), &record, err));
        SLV_TRY(slv_arena_copy(arena, slv_writer_view(&record), &records[i], err));
    }
    return SLV_OK;
}
