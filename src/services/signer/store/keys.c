#include "services/signer/store/keys.h"

#include <inttypes.h>

#include "base/clock.h"
#include "services/signer/store/rows.h"

#define KEYS "keys"
#define SELECT_KEYS                                                                                \
    "SELECT name, algorithm, role, seal_mode, latest_version, sealing_version, imported, tag "     \
    "FROM keys "
enum {
    KEY_NAME,
    KEY_ALGORITHM,
    KEY_ROLE,
    KEY_SEAL_MODE,
    KEY_LATEST,
    KEY_SEALING,
    KEY_IMPORTED
};

#define VERSIONS "versions"
#define SELECT_VERSIONS                                                                            \
    "SELECT name, version, created_s, key_id, public_key, private_key, tag FROM versions "
enum {
    VERSION_NAME,
    VERSION_NUMBER,
    VERSION_CREATED,
    VERSION_ID,
    VERSION_PUBLIC,
    VERSION_PRIVATE
};

/* A private key decrypts only in the place, and for the purpose, that it was stored for. */
static slv_status write_binding(slv_writer *binding, const slv_key_info *info, int64_t number,
                                slv_error *err)
{
    slv_write_row(binding, "private key",
                  SLV_ROW(SLV_TEXT(info->name.text), SLV_NUMBER(number),
                          SLV_TEXT(slv_algorithm_name(info->algorithm)),
                          SLV_TEXT(slv_key_role_name(info->role))));
    return slv_writer_check(binding, err);
}

static slv_status put_key(slv_keystore *store, const char *sql, const slv_key_info *info,
                          slv_error *err)
{
    slv_row row =
        SLV_ROW(SLV_TEXT(info->name.text), SLV_TEXT(slv_algorithm_name(info->algorithm)),
                SLV_TEXT(slv_key_role_name(info->role)),
                SLV_TEXT(slv_seal_setting_name(info->seal_mode)), SLV_NUMBER(info->latest_version),
                SLV_NUMBER(info->sealing_version), SLV_NUMBER(info->imported));
    return slv_keystore_put(store, KEYS, sql, row, err);
}

slv_status slv_keystore_update_key(slv_keystore *store, const slv_key_info *info, slv_error *err)
{
    return put_key(store,
                   "UPDATE keys SET algorithm = ?2, role = ?3, seal_mode = ?4, latest_version = ?5,"
                   " sealing_version = ?6, imported = ?7, tag = ?8 WHERE name = ?1",
                   info, err);
}

static slv_status insert_key(slv_keystore *store, const slv_key_info *info, slv_error *err)
{
    slv_status status =
        put_key(store, "INSERT INTO keys VALUES (?, ?, ?, ?, ?, ?, ?, ?)", info, err);
    if (status == SLV_E_EXISTS) {
        return slv_fail(err, status, SLV_HINT("choose another name: a key is never replaced"),
                        "there is already a key named '%s'", info->name.text);
    }
    return status;
}

static slv_status insert_latest_version(slv_keystore *store, const slv_key_info *info,
                                        const slv_key *key, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer binding = {0};
    SLV_AUTO(slv_writer_clear) slv_writer plain = {0};
    SLV_AUTO(slv_writer_clear) slv_writer encrypted = {0};
    SLV_TRY(write_binding(&binding, info, info->latest_version, err));
    SLV_TRY(slv_key_encode_private_der(key, &plain, err));
    SLV_TRY(slv_data_key_encrypt(store->data_key, slv_writer_view(&binding),
                                 slv_writer_view(&plain), &encrypted, err));

    slv_row row =
        SLV_ROW(SLV_TEXT(info->name.text), SLV_NUMBER(info->latest_version),
                SLV_NUMBER(slv_clock_unix_s()), SLV_BYTES(slv_key_id(key)),
                SLV_BYTES(slv_key_public_der(key)), SLV_BYTES(slv_writer_view(&encrypted)));
    slv_status status = slv_keystore_put(
        store, VERSIONS, "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)", row, err);
    if (status == SLV_E_EXISTS) {
        return slv_fail(err, status, SLV_HINT("use it under the name that it has"),
                        "this key is already in the keystore under another name");
    }
    return status;
}

slv_status slv_keystore_add_key(slv_keystore *store, slv_key_info *info, const slv_key *key,
                                slv_error *err)
{
    info->algorithm = slv_key_algorithm(key);
    info->latest_version = info->sealing_version = 1;
    SLV_TRY(slv_database_begin(store->writer, err));
    slv_status status = insert_key(store, info, err);
    if (status == SLV_OK) {
        status = insert_latest_version(store, info, key, err);
    }
    return slv_database_end(store->writer, status, err);
}

static slv_status add_version(slv_keystore *store, const slv_name *name, slv_key_info *info,
                              slv_error *err)
{
    SLV_TRY(slv_keystore_find_key(store, name, info, err));
    if (info->latest_version >= SLV_KEY_VERSIONS_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("create a key under a new name"),
                        "key '%s' has %d versions, which is the limit", info->name.text,
                        SLV_KEY_VERSIONS_MAX);
    }
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_key_generate(info->algorithm, &key, err));
    info->latest_version++;
    if (info->role == SLV_NO_ROLE) {
        info->sealing_version = info->latest_version;
    }
    SLV_TRY(insert_latest_version(store, info, key, err));
    return slv_keystore_update_key(store, info, err);
}

slv_status slv_keystore_rotate_key(slv_keystore *store, const slv_name *name, slv_key_info *info,
                                   slv_error *err)
{
    /* The key is read under the write lock, so two rotations at once make two versions. */
    SLV_TRY(slv_database_begin(store->writer, err));
    return slv_database_end(store->writer, add_version(store, name, info, err), err);
}

slv_status slv_keystore_set_seal_mode(slv_keystore *store, const slv_name *name,
                                      slv_seal_setting mode, slv_key_info *info, slv_error *err)
{
    SLV_TRY(slv_database_begin(store->writer, err));
    slv_status status = slv_keystore_find_key(store, name, info, err);
    if (status == SLV_OK) {
        info->seal_mode = mode;
        status = slv_keystore_update_key(store, info, err);
    }
    return slv_database_end(store->writer, status, err);
}

static slv_status read_info(void *context, slv_row row, slv_error *err)
{
    slv_key_info *info = context;
    info->latest_version = row.at[KEY_LATEST].number;
    info->sealing_version = row.at[KEY_SEALING].number;
    info->imported = row.at[KEY_IMPORTED].number != 0;
    SLV_TRY(slv_name_parse(row.at[KEY_NAME].bytes, &info->name, err));
    SLV_TRY(slv_algorithm_parse(slv_cell_text(row.at[KEY_ALGORITHM]), &info->algorithm, err));
    SLV_TRY(slv_key_role_parse(row.at[KEY_ROLE].bytes, &info->role, err));
    return slv_seal_setting_parse(row.at[KEY_SEAL_MODE].bytes, &info->seal_mode, err);
}

slv_status slv_keystore_find_key(slv_keystore *store, const slv_name *name, slv_key_info *info,
                                 slv_error *err)
{
    slv_query query = {SELECT_KEYS "WHERE name = ?", SLV_ROW(SLV_TEXT(name->text)), read_info,
                       info};
    slv_status status = slv_keystore_find(store, KEYS, query, err);
    if (status == SLV_E_NOT_FOUND) {
        return slv_fail(err, status,
                        SLV_HINT("`selvage signer list-keys` names the keys, and "
                                 "`selvage signer create-key` makes one"),
                        "there is no key named '%s'", name->text);
    }
    return status;
}

typedef struct key_listing {
    slv_key_visitor *visit;
    void *context;
} key_listing;

static slv_status visit_info(void *context, slv_row row, slv_error *err)
{
    const key_listing *list = context;
    slv_key_info info;
    SLV_TRY(read_info(&info, row, err));
    return list->visit(list->context, &info, err);
}

slv_status slv_keystore_each_key(slv_keystore *store, slv_key_visitor *visit, void *context,
                                 slv_error *err)
{
    slv_query query = {SELECT_KEYS "ORDER BY name", .visit = visit_info,
                       .context = &(key_listing){visit, context}};
    return slv_keystore_select(store, KEYS, query, err);
}

static slv_status visit_version(slv_keystore *store, const slv_key_info *info, int64_t number,
                                slv_row_visitor *visit, void *context, slv_error *err)
{
    slv_query query = {SELECT_VERSIONS "WHERE name = ? AND version = ?",
                       SLV_ROW(SLV_TEXT(info->name.text), SLV_NUMBER(number)), visit, context};
    slv_status status = slv_keystore_find(store, VERSIONS, query, err);
    if (status == SLV_E_NOT_FOUND) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("restore the keystore from a backup"),
                        "version %" PRId64 " of key '%s' is missing from the keystore", number,
                        info->name.text);
    }
    return status;
}

void slv_key_version_clear(slv_key_version *version)
{
    slv_writer_clear(&version->public_der);
}

static slv_status copy_id(void *out, slv_row row, slv_error *err)
{
    (void)err;
    slv_view id = slv_view_head(row.at[VERSION_ID].bytes, SLV_KEY_ID_BYTES);
    memcpy(out, id.data, id.len);
    return SLV_OK;
}

slv_status slv_keystore_read_key_id(slv_keystore *store, const slv_key_info *info, int64_t number,
                                    uint8_t id[SLV_KEY_ID_BYTES], slv_error *err)
{
    return visit_version(store, info, number, copy_id, id, err);
}

typedef struct key_place {
    slv_name name;
    int64_t version;
} key_place;

static slv_status copy_place(void *context, slv_row row, slv_error *err)
{
    key_place *found = context;
    found->version = row.at[VERSION_NUMBER].number;
    return slv_name_parse(row.at[VERSION_NAME].bytes, &found->name, err);
}

/* The first look-up checks no tag. It only points to a version, whose own row is then checked. */
slv_status slv_keystore_find_key_by_id(slv_keystore *store, slv_view key_id, slv_key_info *info,
                                       int64_t *version, slv_error *err)
{
    key_place found = {0};
    uint8_t id[SLV_KEY_ID_BYTES];
    slv_query query = {"SELECT name, version FROM versions WHERE key_id = ?",
                       SLV_ROW(SLV_BYTES(key_id)), copy_place, &found};
    SLV_TRY(slv_database_run(slv_keystore_reader(store), query, err));
    if (!found.version) {
        return SLV_E_NOT_FOUND;
    }
    SLV_TRY(slv_keystore_find_key(store, &found.name, info, err));
    SLV_TRY(slv_keystore_read_key_id(store, info, found.version, id, err));
    *version = found.version;
    return slv_view_equal(SLV_VIEW_OF(id), key_id) ? SLV_OK : SLV_E_NOT_FOUND;
}

static slv_status copy_public(void *context, slv_row row, slv_error *err)
{
    slv_key_version *version = context;
    SLV_TRY(copy_id(version->id, row, err));
    version->created_s = row.at[VERSION_CREATED].number;
    slv_write(&version->public_der, row.at[VERSION_PUBLIC].bytes);
    return slv_writer_check(&version->public_der, err);
}

slv_status slv_keystore_read_version(slv_keystore *store, const slv_key_info *info, int64_t number,
                                     slv_key_version *version, slv_error *err)
{
    return visit_version(store, info, number, copy_public, version, err);
}

static slv_status copy_encrypted(void *encrypted, slv_row row, slv_error *err)
{
    slv_write(encrypted, row.at[VERSION_PRIVATE].bytes);
    return slv_writer_check(encrypted, err);
}

slv_status slv_keystore_load_private(slv_keystore *store, const slv_key_info *info, int64_t number,
                                     slv_key **key, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer encrypted = {0};
    SLV_AUTO(slv_writer_clear) slv_writer binding = {0};
    SLV_AUTO(slv_writer_clear) slv_writer plain = {0};
    SLV_TRY(visit_version(store, info, number, copy_encrypted, &encrypted, err));
    SLV_TRY(write_binding(&binding, info, number, err));
    SLV_TRY_IN(slv_data_key_decrypt(store->data_key, slv_writer_view(&binding),
                                    slv_writer_view(&encrypted), &plain, err),
               err, "key '%s'", info->name.text);
    return slv_key_decode(slv_writer_view(&plain), SLV_EMPTY, key, err);
}
