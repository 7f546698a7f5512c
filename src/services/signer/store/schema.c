#include "services/signer/store/schema.h"

#include "services/signer/store/channels.h"
#include "services/signer/store/enrolments.h"
#include "services/signer/store/flags.h"
#include "services/signer/store/rows.h"
#include "services/signer/store/states.h"

#define APPLICATION_ID 1397511755 /* "SLVK" */

#define QUOTE(text)     #text
#define DECIMAL(number) QUOTE(number)

/* `sealing_version` can lag behind `latest_version`: a new version is enrolled before it seals. */
/* clang-format off */
static const char tables_since_1[] =
    "PRAGMA application_id = " DECIMAL(APPLICATION_ID) ";"
    "CREATE TABLE wrapping ("
    "  kdf TEXT PRIMARY KEY, salt BLOB, n INTEGER, r INTEGER, p INTEGER, data_key BLOB) STRICT;"
    "CREATE TABLE keys ("
    "  name TEXT PRIMARY KEY, algorithm TEXT, role TEXT, seal_mode TEXT,"
    "  latest_version INTEGER, sealing_version INTEGER, imported INTEGER, tag BLOB) STRICT;"
    "CREATE TABLE versions ("
    "  name TEXT REFERENCES keys, version INTEGER, created_s INTEGER, key_id BLOB UNIQUE,"
    "  public_key BLOB, private_key BLOB, tag BLOB, PRIMARY KEY (name, version)) STRICT;"
    "CREATE TABLE tokens ("
    "  hash BLOB PRIMARY KEY, name TEXT UNIQUE, policy TEXT, created_s INTEGER, tag BLOB) STRICT;";

static const char tables_since_2[] =
    "PRAGMA user_version = " DECIMAL(SLV_KEYSTORE_VERSION) ";"
    "CREATE TABLE channels (name TEXT PRIMARY KEY REFERENCES keys, list BLOB, tag BLOB) STRICT;"
    "CREATE TABLE states ("
    "  name TEXT, version INTEGER, stopped_s INTEGER, revoked INTEGER, tag BLOB,"
    "  PRIMARY KEY (name, version), FOREIGN KEY (name, version) REFERENCES versions) STRICT;"
    "CREATE TABLE enrolments ("
    "  name TEXT, version INTEGER, genesis BLOB, record BLOB, valid_until_s INTEGER,"
    "  revocation BLOB, holder INTEGER, tag BLOB, PRIMARY KEY (name, version, genesis),"
    "  FOREIGN KEY (name, version) REFERENCES versions) STRICT;"
    "CREATE INDEX enrolments_by_holder ON enrolments (holder, genesis);"
    "CREATE TABLE flags (name TEXT PRIMARY KEY, set_s INTEGER, tag BLOB) STRICT;"
    "CREATE TABLE log_heads (name TEXT PRIMARY KEY, head TEXT, is_last INTEGER, tag BLOB) STRICT;";
/* clang-format on */

slv_status slv_keystore_schema_create(slv_database *database, slv_error *err)
{
    SLV_TRY(slv_database_script(database, tables_since_1, err));
    return slv_database_script(database, tables_since_2, err);
}

slv_status slv_keystore_schema_version(slv_database *database, uint64_t *version, slv_error *err)
{
    static const slv_database_format format = {"a Selvage keystore",
                                               "`selvage signer init` makes one", APPLICATION_ID,
                                               SLV_KEYSTORE_VERSION};
    return slv_database_check_format(database, &format, version, NULL, err);
}

/* Version 1 has one row for a key's version, with an enrolment, a revocation or both. Where it has
 * both, they are for one channel. */
static slv_status move_enrolment(void *store, slv_row row, slv_error *err)
{
    int64_t version = row.at[1].number;
    slv_view record = row.at[2].bytes;
    slv_view revocation = row.at[3].bytes;
    slv_name key;
    slv_draft draft;
    SLV_TRY(slv_name_parse(row.at[0].bytes, &key, err));
    SLV_TRY(slv_draft_of_record(record.len ? record : revocation, &draft, err));

    SLV_AUTO(slv_stored_enrolment_clear) slv_stored_enrolment moved = {0};
    slv_write(&moved.record, record);
    slv_write(&moved.revocation, revocation);
    SLV_TRY(slv_writer_check(&moved.record, err));
    SLV_TRY(slv_writer_check(&moved.revocation, err));
    SLV_TRY(record.len ? slv_stored_enrolment_parse(&moved, err) : SLV_OK);
    SLV_TRY(slv_keystore_put_enrolment(store, &key, version, draft.origin.genesis, &moved, err));
    SLV_TRY(slv_keystore_put_state(store, &key, version,
                                   (slv_version_state){.revoked = revocation.len > 0}, err));
    const slv_key_channel channel = {draft.origin.genesis, SLV_EMPTY, draft.origin.msp_id, version};
    return record.len ? slv_keystore_note_channel(store, &key, channel, err) : SLV_OK;
}

static slv_status upgrade(slv_keystore *store, slv_error *err)
{
    uint64_t version;
    SLV_TRY(slv_keystore_schema_version(store->writer, &version, err));
    if (version == SLV_KEYSTORE_VERSION) {
        return SLV_OK; /* another process came first */
    }
    SLV_TRY(slv_database_script(store->writer, "ALTER TABLE enrolments RENAME TO earlier", err));
    SLV_TRY(slv_database_script(store->writer, tables_since_2, err));
    /* One connection and no cache, so that it reads what this transaction has written. */
    slv_keystore own = {store->data_key, store->writer, .reader = store->writer};
    slv_query rows = {
        "SELECT name, version, record, revocation, tag FROM earlier ORDER BY name, version",
        .visit = move_enrolment, .context = &own};
    SLV_TRY(slv_keystore_select(&own, "enrolments", rows, err));
    SLV_TRY(slv_keystore_mark_upgraded(&own, err));
    return slv_database_script(store->writer, "DROP TABLE earlier", err);
}

slv_status slv_keystore_upgrade(slv_keystore *store, slv_error *err)
{
    uint64_t version;
    SLV_TRY(slv_keystore_schema_version(store->writer, &version, err));
    if (version == SLV_KEYSTORE_VERSION) {
        return SLV_OK;
    }
    SLV_TRY(slv_database_begin(store->writer, err));
    return slv_database_end(store->writer, upgrade(store, err), err);
}
