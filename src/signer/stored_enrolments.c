#include "signer/stored_enrolments.h"

#include <inttypes.h>

#include "signer/keystore_rows.h"
#include "signer/stored_keys.h"

#define ENROLMENTS        "enrolments"
#define SELECT_ENROLMENTS "SELECT name, version, record, revocation, tag FROM enrolments "
enum {
    NAME,
    VERSION,
    RECORD,
    REVOCATION
};

void slv_stored_enrolment_clear(slv_stored_enrolment *enrolment)
{
    slv_writer_clear(&enrolment->record);
    slv_writer_clear(&enrolment->revocation);
}

slv_status slv_stored_enrolment_parse(slv_stored_enrolment *enrolment, slv_error *err)
{
    slv_record record;
    SLV_TRY(slv_record_parse(slv_writer_view(&enrolment->record), &record, err));
    return slv_enrolment_parse(&record, &enrolment->fields, err);
}

static slv_status find_version(slv_keystore *store, const slv_key_info *info, slv_view key_id,
                               int64_t *number, slv_error *err)
{
    for (*number = info->latest_version; *number > 0; --*number) {
        SLV_AUTO(slv_key_version_clear) slv_key_version version = {0};
        SLV_TRY(slv_keystore_read_version(store, info, *number, &version, err));
        if (slv_view_equal(SLV_VIEW_OF(version.id), key_id)) {
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_USAGE, SLV_HINT("enrol this key's own public key"),
                    "the record is for another key than '%s'", info->name.text);
}

static slv_status put_records(slv_keystore *store, const slv_key_info *info, int64_t version,
                              slv_view enrolment, slv_view revocation, slv_error *err)
{
    slv_row row = SLV_ROW(SLV_TEXT(info->name.text), SLV_NUMBER(version), SLV_BYTES(enrolment),
                          SLV_BYTES(revocation));
    return slv_keystore_put(store, ENROLMENTS,
                            "INSERT OR REPLACE INTO enrolments VALUES (?, ?, ?, ?, ?)", row, err);
}

/* On the ledger the longer of two such enrolments holds, so an old one must not undo a renewal. */
static bool outlasts(const slv_enrolment *one, const slv_enrolment *other)
{
    return one->expires_s > other->expires_s &&
           slv_view_equal(one->origin.genesis, other->origin.genesis) &&
           slv_view_equal(one->origin.msp_id, other->origin.msp_id) &&
           slv_view_equal(one->origin.signer_id, other->origin.signer_id) &&
           slv_view_equal(one->cert_subject, other->cert_subject) &&
           slv_view_equal(one->cert_issuer, other->cert_issuer);
}

static slv_status enrol_version(slv_keystore *store, slv_key_info *info,
                                const slv_stored_enrolment *enrolment, slv_error *err)
{
    slv_name name = info->name;
    int64_t version;
    SLV_TRY(slv_keystore_find_key(store, &name, info, err)); /* it may have rotated since */
    slv_draft draft;
    SLV_TRY(slv_draft_of_record(slv_writer_view(&enrolment->record), &draft, err));
    SLV_TRY(find_version(store, info, SLV_VIEW_OF(draft.key_id), &version, err));
    if (enrolment->fields.role != info->role) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("a role is fixed: create a key with that role"),
                        "the enrolment is for the role %s, and key '%s' has the role %s",
                        slv_role_name(enrolment->fields.role), info->name.text,
                        slv_key_role_name(info->role));
    }
    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment earlier = {0};
    SLV_TRY(slv_keystore_read_enrolment(store, info, version, &earlier, err));
    if (earlier.revocation.len) {
        return slv_fail(err, SLV_E_DENIED, SLV_HINT("`selvage rotate` enrols a new version"),
                        "version %" PRId64 " of key '%s' is revoked", version, info->name.text);
    }
    if (earlier.record.len && outlasts(&earlier.fields, &enrolment->fields)) {
        return SLV_OK;
    }
    SLV_TRY(put_records(store, info, version, slv_writer_view(&enrolment->record), SLV_EMPTY, err));
    if (version <= info->sealing_version) {
        return SLV_OK;
    }
    info->sealing_version = version;
    return slv_keystore_update_key(store, info, err);
}

slv_status slv_keystore_set_enrolment(slv_keystore *store, slv_key_info *info,
                                      const slv_stored_enrolment *enrolment, slv_error *err)
{
    SLV_TRY(slv_database_begin(store->writer, err));
    return slv_database_end(store->writer, enrol_version(store, info, enrolment, err), err);
}

static slv_status revoke_version(slv_keystore *store, const slv_key_info *info,
                                 const slv_draft *draft, slv_view record, slv_error *err)
{
    int64_t version;
    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment stored = {0};
    SLV_TRY(find_version(store, info, SLV_VIEW_OF(draft->key_id), &version, err));
    SLV_TRY(slv_keystore_read_enrolment(store, info, version, &stored, err));
    const slv_record_origin *home = &stored.fields.origin;
    if (stored.record.len && (!slv_view_equal(home->genesis, draft->origin.genesis) ||
                              !slv_view_equal(home->msp_id, draft->origin.msp_id))) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("check --msp-id and --trust"),
                        "key '%s' is enrolled on another channel or in another organisation",
                        info->name.text);
    }
    return put_records(store, info, version, slv_writer_view(&stored.record), record, err);
}

slv_status slv_keystore_set_revocation(slv_keystore *store, const slv_key_info *info,
                                       const slv_draft *draft, slv_view record, slv_error *err)
{
    SLV_TRY(slv_database_begin(store->writer, err));
    return slv_database_end(store->writer, revoke_version(store, info, draft, record, err), err);
}

static slv_status copy_name(void *name, slv_row row, slv_error *err)
{
    return slv_name_parse(row.at[NAME].bytes, name, err);
}

/* This look-up checks no tag. It only points to a key, whose own rows are checked as they are used.
 */
slv_status slv_keystore_find_key_by_id(slv_keystore *store, slv_view key_id, slv_key_info *info,
                                       slv_error *err)
{
    slv_name name = {0};
    slv_query query = {"SELECT name FROM versions WHERE key_id = ?", SLV_ROW(SLV_BYTES(key_id)),
                       copy_name, &name};
    SLV_TRY(slv_database_run(store->writer, query, err));
    return *name.text ? slv_keystore_find_key(store, &name, info, err) : SLV_E_NOT_FOUND;
}

static slv_status copy_records(void *context, slv_row row, slv_error *err)
{
    slv_stored_enrolment *enrolment = context;
    slv_write(&enrolment->record, row.at[RECORD].bytes);
    slv_write(&enrolment->revocation, row.at[REVOCATION].bytes);
    SLV_TRY(slv_writer_check(&enrolment->record, err));
    return slv_writer_check(&enrolment->revocation, err);
}

slv_status slv_keystore_read_enrolment(slv_keystore *store, const slv_key_info *info,
                                       int64_t version, slv_stored_enrolment *enrolment,
                                       slv_error *err)
{
    slv_query query = {SELECT_ENROLMENTS "WHERE name = ? AND version = ?",
                       SLV_ROW(SLV_TEXT(info->name.text), SLV_NUMBER(version)), copy_records,
                       enrolment};
    slv_status status = slv_keystore_find(store, ENROLMENTS, query, err);
    if (status != SLV_OK) {
        return status == SLV_E_NOT_FOUND ? SLV_OK : status;
    }
    return enrolment->record.len ? slv_stored_enrolment_parse(enrolment, err) : SLV_OK;
}

slv_status slv_keystore_is_revoked_on(slv_keystore *store, const slv_key_info *info,
                                      int64_t version, slv_view genesis, bool *revoked,
                                      slv_error *err)
{
    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment stored = {0};
    SLV_TRY(slv_keystore_read_enrolment(store, info, version, &stored, err));
    *revoked = stored.revocation.len &&
               (!stored.record.len || slv_view_equal(stored.fields.origin.genesis, genesis));
    return SLV_OK;
}
