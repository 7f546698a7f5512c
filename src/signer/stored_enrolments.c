#include "signer/stored_enrolments.h"

#include "signer/keystore_rows.h"
#include "signer/stored_keys.h"

#define ENROLMENTS        "enrolments"
#define SELECT_ENROLMENTS "SELECT name, version, record, tag FROM enrolments "
enum {
    NAME,
    VERSION,
    RECORD
};

void slv_stored_enrolment_clear(slv_stored_enrolment *enrolment)
{
    slv_writer_clear(&enrolment->record);
}

slv_status slv_stored_enrolment_parse(slv_stored_enrolment *enrolment, slv_error *err)
{
    slv_record record;
    SLV_TRY(slv_record_parse(slv_writer_view(&enrolment->record), &record, err));
    return slv_enrolment_parse(&record, &enrolment->fields, err);
}

static slv_status find_version(slv_keystore *store, const slv_key_info *info, slv_view public_der,
                               int64_t *number, slv_error *err)
{
    for (*number = info->latest_version; *number > 0; --*number) {
        SLV_AUTO(slv_key_version_clear) slv_key_version version = {0};
        SLV_TRY(slv_keystore_read_version(store, info, *number, &version, err));
        if (slv_view_equal(slv_writer_view(&version.public_der), public_der)) {
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_USAGE, SLV_HINT("enrol this key's own public key"),
                    "the enrolment is for another key than '%s'", info->name.text);
}

static slv_status enrol_version(slv_keystore *store, slv_key_info *info,
                                const slv_stored_enrolment *enrolment, slv_error *err)
{
    slv_name name = info->name;
    int64_t version;
    SLV_TRY(slv_keystore_find_key(store, &name, info, err)); /* it may have rotated since */
    SLV_TRY(find_version(store, info, enrolment->fields.public_key, &version, err));
    if (enrolment->fields.role != info->role) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("a role is fixed: create a key with that role"),
                        "the enrolment is for the role %s, and key '%s' has the role %s",
                        slv_role_name(enrolment->fields.role), info->name.text,
                        slv_key_role_name(info->role));
    }
    slv_row row = SLV_ROW(SLV_TEXT(info->name.text), SLV_NUMBER(version),
                          SLV_BYTES(slv_writer_view(&enrolment->record)));
    SLV_TRY(slv_keystore_put(store, ENROLMENTS,
                             "INSERT OR REPLACE INTO enrolments VALUES (?, ?, ?, ?)", row, err));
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

static slv_status copy_record(void *record, slv_row row, slv_error *err)
{
    slv_write(record, row.at[RECORD].bytes);
    return slv_writer_check(record, err);
}

slv_status slv_keystore_read_enrolment(slv_keystore *store, const slv_key_info *info,
                                       int64_t version, slv_stored_enrolment *enrolment,
                                       slv_error *err)
{
    slv_query query = {SELECT_ENROLMENTS "WHERE name = ? AND version = ?",
                       SLV_ROW(SLV_TEXT(info->name.text), SLV_NUMBER(version)), copy_record,
                       &enrolment->record};
    slv_status status = slv_keystore_find(store, ENROLMENTS, query, err);
    if (status != SLV_OK) {
        return status == SLV_E_NOT_FOUND ? SLV_OK : status;
    }
    return slv_stored_enrolment_parse(enrolment, err);
}
