#include "services/signer/store/backup.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/file.h"
#include "base/format_version.h"
#include "base/secret.h"
#include "base/text.h"
#include "services/signer/store/flags.h"
#include "services/signer/store/log_heads.h"
#include "services/signer/store/rows.h"
#include "services/signer/store/schema.h"

#define FORMAT_NAME      "selvage keystore backup "
#define FIRST_LINE_BYTES (sizeof(FORMAT_NAME "v1\n") - 1)
#define BACKUP_MAX_BYTES (1024 * SLV_MIB)
#define DAMAGE_HINT      "restore an earlier backup"

static slv_status report_damage(void *context, slv_row row, slv_error *err)
{
    (void)context;
    return slv_fail(err, SLV_E_VERIFY, SLV_HINT(DAMAGE_HINT), "the keystore is damaged: %.200s",
                    slv_cell_text(row.at[0]));
}

/* `row` is a table's name, the statement that selects all of it, and its number of columns. */
static slv_status check_table(void *store, slv_row row, slv_error *err)
{
    if (row.at[2].number < 3 || row.at[2].number > SLV_COLUMNS_MAX) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT(DAMAGE_HINT),
                        "the keystore has a table '%.128s' that Selvage did not make",
                        slv_cell_text(row.at[0]));
    }
    return slv_keystore_check_rows(store, slv_cell_text(row.at[0]), slv_cell_text(row.at[1]), err);
}

static slv_status read_summary(void *summary, slv_row row, slv_error *err)
{
    (void)err;
    *(slv_backup_summary *)summary =
        (slv_backup_summary){row.at[0].number, row.at[1].number, row.at[2].number};
    return SLV_OK;
}

static slv_status check_whole(slv_keystore *store, slv_backup_summary *summary, slv_error *err)
{
    const slv_query steps[] = {
        {"SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'",
         .visit = report_damage},
        {"SELECT name, printf('SELECT * FROM \"%w\"', name), ncol FROM pragma_table_list"
         " WHERE name != 'wrapping' AND name NOT GLOB 'sqlite_*'",
         .visit = check_table, .context = store},
        {"SELECT printf('key %Q lacks a version', name) FROM keys WHERE latest_version !="
         " (SELECT count(*) FROM versions WHERE versions.name = keys.name)",
         .visit = report_damage},
        {"SELECT (SELECT count(*) FROM keys), (SELECT count(*) FROM versions),"
         " (SELECT count(*) FROM tokens)",
         .visit = read_summary, .context = summary},
    };
    for (size_t i = 0; i < SLV_COUNT(steps); i++) {
        SLV_TRY(slv_database_run(store->reader, steps[i], err));
    }
    return SLV_OK;
}

/* It is the copy that gets checked, so a fault in reading the keystore shows too. */
static slv_status check_copy(const slv_keystore *store, slv_view image, slv_backup_summary *summary,
                             slv_error *err)
{
    SLV_AUTO(slv_database_closep) slv_database *database = NULL;
    SLV_TRY(slv_database_open_image(image, &database, err));
    slv_keystore copy = {.data_key = store->data_key, .writer = database, .reader = database};
    return check_whole(&copy, summary, err);
}

slv_status slv_backup_make(slv_keystore *store, const char *backup_path,
                           slv_backup_summary *summary, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer backup = {0};
    uint64_t version;
    SLV_TRY(slv_keystore_schema_version(store->reader, &version, err));
    slv_write_format(&backup, FORMAT_NAME "v%" PRIu64 "\n", version);
    SLV_TRY(slv_database_image(store->reader, &backup, err));
    if (backup.len > BACKUP_MAX_BYTES - SLV_ROW_TAG_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("stop the signer and copy the file"),
                        "the keystore is larger than a backup's limit of %zu bytes",
                        BACKUP_MAX_BYTES);
    }
    SLV_TRY(
        check_copy(store, slv_view_skip(slv_writer_view(&backup), FIRST_LINE_BYTES), summary, err));
    uint8_t tag[SLV_ROW_TAG_BYTES];
    SLV_TRY(slv_data_key_tag(store->data_key, slv_writer_view(&backup), tag, err));
    slv_write(&backup, SLV_VIEW_OF(tag));
    SLV_TRY(slv_writer_check(&backup, err));
    return slv_file_create(backup_path, slv_writer_view(&backup), SLV_MODE_PRIVATE, err);
}

/* 1 where the first line names none: the caller finds what is wrong with that. */
static uint64_t version_of(slv_view backup)
{
    slv_view rest = slv_view_skip(backup, strlen(FORMAT_NAME "v"));
    const uint8_t *end = rest.len ? memchr(rest.data, '\n', rest.len) : NULL;
    uint64_t version;
    bool named = end && slv_u64_parse(slv_view_head(rest, (size_t)(end - rest.data)), &version,
                                      NULL) == SLV_OK;
    return named ? version : 1;
}

static slv_status check_first_line(slv_view backup, slv_error *err)
{
    if (!slv_view_starts_with(backup, SLV_LITERAL(FORMAT_NAME))) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("`selvage signer backup` makes one"),
                        "it is not a backup of a keystore");
    }
    SLV_TRY(slv_format_version_check("backup", version_of(backup), SLV_KEYSTORE_VERSION, err));
    if (backup.len < FIRST_LINE_BYTES + SLV_ROW_TAG_BYTES) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT(DAMAGE_HINT), "it is cut short");
    }
    if (!slv_view_starts_with(backup, SLV_LITERAL(FORMAT_NAME "v1\n")) &&
        !slv_view_starts_with(backup, SLV_LITERAL(FORMAT_NAME "v2\n"))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT(DAMAGE_HINT), "its first line is damaged");
    }
    return SLV_OK;
}

/* Gives the keystore's file within a backup that is whole, and opens it. */
static slv_status unpack(slv_view backup, slv_view secret, slv_view *image, slv_keystore **store,
                         slv_backup_summary *summary, slv_error *err)
{
    SLV_TRY(check_first_line(backup, err));
    slv_view tagged = slv_view_head(backup, backup.len - SLV_ROW_TAG_BYTES);
    *image = slv_view_skip(tagged, FIRST_LINE_BYTES);
    slv_status status = slv_keystore_open_image(*image, secret, store, err);
    if (status == SLV_E_FORMAT) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT(DAMAGE_HINT), "it is damaged or cut short");
    }
    if (status == SLV_E_UNAUTHENTICATED) {
        slv_error_hint(err, "give the one that the keystore had when the backup was made");
    }
    SLV_TRY(status);
    uint8_t tag[SLV_ROW_TAG_BYTES];
    SLV_TRY(slv_data_key_tag((*store)->data_key, tagged, tag, err));
    if (!slv_secret_equal(SLV_VIEW_OF(tag), slv_view_skip(backup, tagged.len))) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT(DAMAGE_HINT), "it is damaged or was altered");
    }
    return check_whole(*store, summary, err);
}

static slv_status mark_file(const char *path, slv_data_key *data_key, slv_writer *marked,
                            slv_error *err)
{
    SLV_AUTO(slv_database_closep) slv_database *database = NULL;
    SLV_TRY(slv_database_open(path, &database, err));
    /* The file is scratch: only its image lasts. */
    SLV_TRY(slv_database_script(database, "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF",
                                err));
    slv_keystore copy = {.data_key = data_key, .writer = database, .reader = database};
    SLV_TRY(slv_keystore_upgrade(&copy, err));
    SLV_TRY(slv_keystore_mark_restored(&copy, err));
    SLV_TRY(slv_keystore_forget_log_heads(&copy, err));
    return slv_database_image(database, marked, err);
}

/* Appends the image, up to date and marked as restored. The work is done in a draft beside `path`,
 * so that no keystore is ever there without its mark. */
static slv_status mark_image(slv_view image, slv_data_key *data_key, const char *path,
                             slv_writer *marked, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer draft = {0};
    SLV_AUTO(slv_fd_close) int fd = -1;
    SLV_TRY(slv_file_start_draft(path, SLV_MODE_PRIVATE, &draft, &fd, err));
    slv_status status = slv_fd_write(fd, path, image, err);
    if (status == SLV_OK) {
        status = mark_file(slv_writer_text(&draft), data_key, marked, err);
    }
    (void)unlink(slv_writer_text(&draft));
    return status;
}

slv_status slv_backup_restore(const char *backup_path, slv_view secret, const char *keystore_path,
                              slv_backup_summary *summary, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer backup = {0};
    SLV_TRY(slv_file_read(backup_path, BACKUP_MAX_BYTES, &backup, err));
    slv_view image;
    SLV_AUTO(slv_keystore_closep) slv_keystore *store = NULL;
    SLV_TRY_IN(unpack(slv_writer_view(&backup), secret, &image, &store, summary, err), err,
               "cannot restore %s", backup_path);
    SLV_AUTO(slv_writer_clear) slv_writer marked = {0};
    SLV_TRY(mark_image(image, store->data_key, keystore_path, &marked, err));
    return slv_keystore_create_file(keystore_path, slv_writer_view(&marked), err);
}
