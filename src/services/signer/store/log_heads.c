#include "services/signer/store/log_heads.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "services/signer/store/rows.h"
#include "services/signer/store/schema.h"

#define LOG_HEADS "log_heads"

static const char select_head[] = "SELECT name, head, is_last, tag FROM log_heads WHERE name = ?";

static slv_status resolve_folder_of(const char *path, char folder[PATH_MAX], slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer beside = {0};
    slv_write_path_beside(&beside, path, ".");
    SLV_TRY(slv_writer_check(&beside, err));
    return realpath(slv_writer_text(&beside), folder)
               ? SLV_OK
               : slv_fail_errno(err, "cannot find the folder of %s", path);
}

slv_status slv_write_log_name(slv_writer *name, const char *keystore_path, const char *log_path,
                              slv_error *err)
{
    char keystore[PATH_MAX];
    char keystore_folder[PATH_MAX];
    char log_folder[PATH_MAX];
    if (!realpath(keystore_path, keystore)) {
        return slv_fail_errno(err, "cannot find %s", keystore_path);
    }
    SLV_TRY(resolve_folder_of(keystore, keystore_folder, err));
    SLV_TRY(resolve_folder_of(log_path, log_folder, err));
    if (strcmp(log_folder, keystore_folder) != 0) {
        slv_write_format(name, "%s/", log_folder);
    }
    const char *slash = strrchr(log_path, '/');
    slv_write_text(name, slash ? slash + 1 : log_path);
    return slv_writer_check(name, err);
}

static slv_status read_head(void *context, slv_row row, slv_error *err)
{
    slv_kept_head *kept = context;
    kept->is_last = row.at[2].number != 0;
    return slv_log_head_parse(row.at[1].bytes, &kept->head, err);
}

slv_status slv_keystore_get_log_head(slv_keystore *store, const char *name, slv_kept_head *kept,
                                     slv_error *err)
{
    uint64_t version;
    *kept = (slv_kept_head){slv_log_origin(), false};
    SLV_TRY(slv_keystore_schema_version(store->reader, &version, err));
    slv_query query = {select_head, SLV_ROW(SLV_TEXT(name)), read_head, kept};
    return version == 1 ? SLV_OK : slv_keystore_select(store, LOG_HEADS, query, err);
}

slv_status slv_keystore_peek_log_head(const char *keystore_path, const char *name,
                                      slv_kept_head *kept, slv_error *err)
{
    uint64_t version;
    *kept = (slv_kept_head){slv_log_origin(), false};
    SLV_AUTO(slv_database_closep) slv_database *database = NULL;
    SLV_TRY(slv_database_open(keystore_path, &database, err));
    SLV_TRY(slv_keystore_schema_version(database, &version, err));
    slv_query query = {select_head, SLV_ROW(SLV_TEXT(name)), read_head, kept};
    return version == 1 ? SLV_OK : slv_database_run(database, query, err);
}

slv_status slv_keystore_put_log_head(slv_keystore *store, const char *name,
                                     const slv_kept_head *kept, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer head = {0};
    slv_write_format(&head, "%" PRIu64 ":%s", kept->head.number, kept->head.hash);
    SLV_TRY(slv_writer_check(&head, err));
    return slv_keystore_put(
        store, LOG_HEADS, "INSERT OR REPLACE INTO log_heads VALUES (?, ?, ?, ?)",
        SLV_ROW(SLV_TEXT(name), SLV_TEXT(slv_writer_text(&head)), SLV_NUMBER(kept->is_last)), err);
}

slv_status slv_keystore_forget_log_heads(slv_keystore *store, slv_error *err)
{
    return slv_database_script(store->writer, "DELETE FROM log_heads", err);
}
