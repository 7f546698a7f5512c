#include "services/signer/store/enrolments.h"

#include <inttypes.h>

#include "services/signer/store/channels.h"
#include "services/signer/store/keys.h"
#include "services/signer/store/rows.h"
#include "services/signer/store/states.h"

#define ENROLMENTS "enrolments"
#define SELECT_ENROLMENTS                                                                          \
    "SELECT name, version, genesis, record, valid_until_s, revocation, holder, tag FROM "          \
    "enrolments "
enum {
    NAME,
    VERSION,
    GENESIS,
    RECORD,
    VALID_UNTIL,
    REVOCATION
};

void slv_stored_enrolment_clear(slv_stored_enrolment *enrolment)
{
    slv_writer_clear(&enrolment->record);
    slv_writer_clear(&enrolment->revocation);
    *enrolment = (slv_stored_enrolment){0};
}

slv_status slv_stored_enrolment_parse(slv_stored_enrolment *enrolment, slv_error *err)
{
    slv_record record;
    SLV_TRY(slv_record_parse(slv_writer_view(&enrolment->record), &record, err));
    return slv_enrolment_parse(&record, &enrolment->fields, err);
}

static slv_status copy_records(void *context, slv_row row, slv_error *err)
{
    slv_stored_enrolment *enrolment = context;
    enrolment->valid_until_s = row.at[VALID_UNTIL].number;
    slv_write(&enrolment->record, row.at[RECORD].bytes);
    slv_write(&enrolment->revocation, row.at[REVOCATION].bytes);
    SLV_TRY(slv_writer_check(&enrolment->record, err));
    return slv_writer_check(&enrolment->revocation, err);
}

slv_status slv_keystore_read_enrolment(slv_keystore *store, const slv_name *key, int64_t version,
                                       slv_view genesis, slv_stored_enrolment *enrolment,
                                       slv_error *err)
{
    slv_query query = {SELECT_ENROLMENTS "WHERE name = ? AND version = ? AND genesis = ?",
                       SLV_ROW(SLV_TEXT(key->text), SLV_NUMBER(version), SLV_BYTES(genesis)),
                       copy_records, enrolment};
    SLV_TRY(slv_keystore_select(store, ENROLMENTS, query, err));
    return enrolment->record.len ? slv_stored_enrolment_parse(enrolment, err) : SLV_OK;
}

slv_status slv_keystore_put_enrolment(slv_keystore *store, const slv_name *key, int64_t version,
                                      slv_view genesis, const slv_stored_enrolment *enrolment,
                                      slv_error *err)
{
    slv_row row = SLV_ROW(SLV_TEXT(key->text), SLV_NUMBER(version), SLV_BYTES(genesis),
                          SLV_BYTES(slv_writer_view(&enrolment->record)),
                          SLV_NUMBER(enrolment->valid_until_s),
                          SLV_BYTES(slv_writer_view(&enrolment->revocation)),
                          SLV_NUMBER(slv_enrolment_holder_index(&enrolment->fields)));
    return slv_keystore_put(store, ENROLMENTS,
                            "INSERT OR REPLACE INTO enrolments VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                            row, err);
}

typedef struct held_enrolment {
    slv_holder_cursor *cursor;
    slv_name *key;
} held_enrolment;

static slv_status note_holding(void *context, slv_row row, slv_error *err)
{
    const held_enrolment *found = context;
    found->cursor->position = row.at[0].number;
    return slv_name_parse(row.at[1].bytes, found->key, err);
}

slv_status slv_keystore_next_of_holder(slv_keystore *store, slv_view genesis,
                                       slv_holder_cursor *cursor, slv_name *key, slv_error *err)
{
    const slv_query next = {
        "SELECT rowid, name FROM enrolments WHERE holder = ? AND genesis = ? AND rowid < ?"
        " ORDER BY rowid DESC LIMIT 1",
        SLV_ROW(SLV_NUMBER(cursor->holder), SLV_BYTES(genesis), SLV_NUMBER(cursor->position)),
        note_holding, &(held_enrolment){cursor, key}};
    cursor->position = 0;
    return slv_database_run(slv_keystore_reader(store), next, err);
}

static slv_status visit_channels(slv_keystore *store, const slv_name *key, int64_t version,
                                 slv_row_visitor *visit, void *context, slv_error *err)
{
    slv_query query = {SELECT_ENROLMENTS "WHERE name = ? AND version = ?",
                       SLV_ROW(SLV_TEXT(key->text), SLV_NUMBER(version)), visit, context};
    return slv_keystore_select(store, ENROLMENTS, query, err);
}

static slv_status copy_genesis(void *geneses, slv_row row, slv_error *err)
{
    slv_write(geneses, row.at[GENESIS].bytes);
    return slv_writer_check(geneses, err);
}

slv_status slv_keystore_list_geneses(slv_keystore *store, const slv_name *key, int64_t version,
                                     slv_writer *geneses, slv_error *err)
{
    return visit_channels(store, key, version, copy_genesis, geneses, err);
}

slv_status slv_keystore_is_revoked_on(slv_keystore *store, const slv_key_info *info,
                                      int64_t version, slv_view genesis, bool *revoked,
                                      slv_error *err)
{
    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment stored = {0};
    SLV_TRY(slv_keystore_read_enrolment(store, &info->name, version, genesis, &stored, err));
    *revoked = stored.revocation.len > 0;
    return SLV_OK;
}

static slv_status find_enrolled_version(slv_keystore *store, const slv_name *name,
                                        const slv_stored_enrolment *enrolment, slv_key_info *info,
                                        int64_t *version, slv_error *err)
{
    slv_draft draft;
    slv_key_info owner;
    SLV_TRY(slv_draft_of_record(slv_writer_view(&enrolment->record), &draft, err));
    slv_status status =
        slv_keystore_find_key_by_id(store, SLV_VIEW_OF(draft.key_id), &owner, version, err);
    if (status == SLV_E_NOT_FOUND ||
        (status == SLV_OK && strcmp(owner.name.text, name->text) != 0)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("enrol this key's own public key"),
                        "the record is for another key than '%s'", name->text);
    }
    SLV_TRY(status);
    *info = owner; /* it may have rotated since it was read */
    if (enrolment->fields.role != info->role) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("a role is fixed: create a key with that role"),
                        "the enrolment is for the role %s, and key '%s' has the role %s",
                        slv_role_name(enrolment->fields.role), info->name.text,
                        slv_key_role_name(info->role));
    }
    return SLV_OK;
}

/* On the ledger the longer of two such enrolments holds, so an old one must not undo a renewal. */
static bool outlasts(const slv_enrolment *one, const slv_enrolment *other)
{
    return one->expires_s > other->expires_s &&
           slv_view_equal(one->origin.signer_id, other->origin.signer_id) &&
           slv_enrolments_share_identity(one, other);
}

static slv_status put_longer(slv_keystore *store, const slv_name *key, int64_t version,
                             const slv_stored_enrolment *told, slv_error *err)
{
    slv_view genesis = told->fields.origin.genesis;
    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment earlier = {0};
    SLV_TRY(slv_keystore_read_enrolment(store, key, version, genesis, &earlier, err));
    bool outlasted = earlier.record.len && outlasts(&earlier.fields, &told->fields);
    slv_stored_enrolment kept = outlasted ? earlier : *told;
    /* A time before the enrolment's own expiry is news of its issuer, and holds for either one. */
    if (told->valid_until_s && told->valid_until_s < told->fields.expires_s) {
        kept.valid_until_s = told->valid_until_s;
    } else if (!told->valid_until_s &&
               slv_view_equal(slv_writer_view(&earlier.record), slv_writer_view(&told->record))) {
        kept.valid_until_s = earlier.valid_until_s;
    }
    return slv_keystore_put_enrolment(store, key, version, genesis, &kept, err);
}

static slv_status enrol_version(slv_keystore *store, slv_key_info *info,
                                const slv_stored_enrolment *enrolment, slv_view channel,
                                slv_error *err)
{
    const slv_name name = info->name;
    int64_t version;
    slv_version_state state;
    SLV_TRY(find_enrolled_version(store, &name, enrolment, info, &version, err));
    SLV_TRY(slv_keystore_read_state(store, &name, version, &state, err));
    if (slv_version_has_ended(state)) {
        return slv_fail(err, SLV_E_DENIED, SLV_HINT("`selvage rotate` enrols a new version"),
                        "version %" PRId64 " of key '%s' is %s", version, name.text,
                        state.revoked ? "revoked" : "stopped");
    }
    const slv_record_origin *origin = &enrolment->fields.origin;
    SLV_TRY(slv_keystore_note_channel(
        store, &name, (slv_key_channel){origin->genesis, channel, origin->msp_id, version}, err));
    SLV_TRY(put_longer(store, &name, version, enrolment, err));
    SLV_TRY(slv_keystore_put_state(store, &name, version, state, err));
    if (version <= info->sealing_version) {
        return SLV_OK;
    }
    info->sealing_version = version;
    return slv_keystore_update_key(store, info, err);
}

slv_status slv_keystore_set_enrolment(slv_keystore *store, slv_key_info *info,
                                      const slv_stored_enrolment *enrolment, slv_view channel,
                                      slv_error *err)
{
    SLV_TRY(slv_database_begin(store->writer, err));
    return slv_database_end(store->writer, enrol_version(store, info, enrolment, channel, err),
                            err);
}

typedef struct membership {
    slv_view msp_id;
    bool enrolled;
    bool in_that_msp;
} membership;

static slv_status note_msp(void *context, slv_row row, slv_error *err)
{
    membership *found = context;
    if (row.at[RECORD].bytes.len) {
        slv_draft draft;
        SLV_TRY(slv_draft_of_record(row.at[RECORD].bytes, &draft, err));
        found->enrolled = true;
        if (slv_view_equal(draft.origin.msp_id, found->msp_id)) {
            found->in_that_msp = true;
        }
    }
    return SLV_OK;
}

static slv_status revoke_version(slv_keystore *store, const slv_name *key, int64_t version,
                                 const slv_record_origin *origin, slv_view record, slv_error *err)
{
    membership found = {.msp_id = origin->msp_id};
    SLV_TRY(visit_channels(store, key, version, note_msp, &found, err));
    if (found.enrolled && !found.in_that_msp) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("check --msp-id"),
                        "key '%s' is enrolled in another organisation", key->text);
    }
    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment stored = {0};
    SLV_TRY(slv_keystore_read_enrolment(store, key, version, origin->genesis, &stored, err));
    slv_writer_truncate(&stored.revocation, 0);
    slv_write(&stored.revocation, record);
    SLV_TRY(slv_writer_check(&stored.revocation, err));
    SLV_TRY(slv_keystore_put_enrolment(store, key, version, origin->genesis, &stored, err));

    slv_version_state state;
    SLV_TRY(slv_keystore_read_state(store, key, version, &state, err));
    state.revoked = true;
    return slv_keystore_put_state(store, key, version, state, err);
}

slv_status slv_keystore_set_revocation(slv_keystore *store, const slv_key_info *info,
                                       int64_t version, const slv_draft *draft, slv_view record,
                                       slv_error *err)
{
    SLV_TRY(slv_database_begin(store->writer, err));
    return slv_database_end(
        store->writer, revoke_version(store, &info->name, version, &draft->origin, record, err),
        err);
}
