#include "services/signer/store/keystore.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/secret.h"
#include "services/signer/store/rows.h"
#include "services/signer/store/schema.h"

/* 64 MiB, twice over. They are stored with each keystore, so they can rise. */
#define SCRYPT_N          (INT64_C(1) << 16)
#define SCRYPT_R          8
#define SCRYPT_P          2
#define SCRYPT_SALT_BYTES 32

slv_status slv_keystore_new(slv_keystore **store, slv_error *err)
{
    SLV_AUTO(slv_keystore_closep) slv_keystore *made = calloc(1, sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_data_key_generate(&made->data_key, err));
    SLV_TRY(slv_database_open(NULL, &made->writer, err));
    SLV_TRY(slv_keystore_schema_create(made->writer, err));
    made->reader = made->writer;
    *store = SLV_TAKE(made);
    return SLV_OK;
}

static slv_status wrap(slv_keystore *store, slv_view secret, slv_error *err)
{
    uint8_t salt[SCRYPT_SALT_BYTES];
    SLV_TRY(slv_random(salt, sizeof(salt), err));
    slv_scrypt scrypt = {SLV_VIEW_OF(salt), SCRYPT_N, SCRYPT_R, SCRYPT_P};
    SLV_AUTO(slv_writer_clear) slv_writer wrapped = {0};
    SLV_TRY(slv_data_key_wrap(store->data_key, secret, &scrypt, &wrapped, err));
    return slv_database_execute(
        store->writer, "INSERT OR REPLACE INTO wrapping VALUES ('scrypt', ?, ?, ?, ?, ?)",
        SLV_ROW(SLV_BYTES(scrypt.salt), SLV_NUMBER(scrypt.n), SLV_NUMBER(scrypt.r),
                SLV_NUMBER(scrypt.p), SLV_BYTES(slv_writer_view(&wrapped))),
        err);
}

/* SQLite would replay the log of an earlier keystore into a new one of the same name. */
static slv_status check_no_stray_log(const char *path, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer log = {0};
    slv_write_format(&log, "%s-wal", path);
    SLV_TRY(slv_writer_check(&log, err));
    if (access(path, F_OK) != 0 && access(slv_writer_text(&log), F_OK) == 0) {
        return slv_fail(err, SLV_E_EXISTS, SLV_HINT("put it back beside that keystore"),
                        "%s is left from another keystore, and may hold keys",
                        slv_writer_text(&log));
    }
    return SLV_OK;
}

slv_status slv_keystore_create_file(const char *path, slv_view image, slv_error *err)
{
    SLV_TRY(check_no_stray_log(path, err));
    return slv_file_create(path, image, SLV_MODE_PRIVATE, err);
}

slv_status slv_keystore_save(slv_keystore *store, const char *path, slv_view secret, slv_error *err)
{
    SLV_TRY(wrap(store, secret, err));
    SLV_AUTO(slv_writer_clear) slv_writer image = {0};
    SLV_TRY(slv_database_image(store->writer, &image, err));
    return slv_keystore_create_file(path, slv_writer_view(&image), err);
}

static slv_status check_not_busy(void *context, slv_row row, slv_error *err)
{
    (void)context;
    return row.at[0].number ? slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "it is busy") : SLV_OK;
}

slv_status slv_keystore_change_secret(slv_keystore *store, slv_view secret, slv_error *err)
{
    SLV_TRY(wrap(store, secret, err));
    /* The change stands from here. A checkpoint overwrites the old row, and empties the log. */
    slv_query checkpoint = {"PRAGMA wal_checkpoint(TRUNCATE)", .visit = check_not_busy};
    slv_error why = {0};
    if (slv_database_run(store->writer, checkpoint, &why) != SLV_OK) {
        slv_log_warning("the keystore's files still hold what the old secret opens (%s); "
                        "change it again to clear that",
                        why.message);
    }
    return SLV_OK;
}

typedef struct unlocking {
    slv_view secret;
    slv_data_key **data_key;
} unlocking;

static slv_status unwrap(void *context, slv_row row, slv_error *err)
{
    const unlocking *job = context;
    slv_scrypt scrypt = {row.at[0].bytes, row.at[1].number, row.at[2].number, row.at[3].number};
    slv_status status =
        slv_data_key_unwrap(row.at[4].bytes, job->secret, &scrypt, job->data_key, err);
    if (status == SLV_E_VERIFY) {
        return slv_fail(
            err, SLV_E_UNAUTHENTICATED,
            SLV_HINT("give the one from `selvage signer init`, or from its last change"),
            "wrong passphrase or key file");
    }
    return status;
}

static slv_status unlock(slv_keystore *store, slv_view secret, slv_error *err)
{
    uint64_t version;
    SLV_TRY(slv_keystore_schema_version(store->writer, &version, err));
    slv_query wrapping = {
        "SELECT salt, n, r, p, data_key FROM wrapping WHERE kdf = 'scrypt' LIMIT 1",
        .visit = unwrap, .context = &(unlocking){secret, &store->data_key}};
    SLV_TRY(slv_database_run(store->writer, wrapping, err));
    if (!store->data_key) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("restore a backup"), "it has no data key");
    }
    return SLV_OK;
}

slv_status slv_keystore_open_image(slv_view image, slv_view secret, slv_keystore **store,
                                   slv_error *err)
{
    SLV_AUTO(slv_keystore_closep) slv_keystore *made = calloc(1, sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_database_open_image(image, &made->writer, err));
    made->reader = made->writer;
    SLV_TRY(unlock(made, secret, err));
    *store = SLV_TAKE(made);
    return SLV_OK;
}

/* Nothing is written to the file before it is known to be ours, and unlocked. */
static slv_status load(slv_keystore *store, const char *path, slv_view secret, slv_error *err)
{
    SLV_TRY(slv_database_open(path, &store->writer, err));
    SLV_TRY(unlock(store, secret, err));
    SLV_TRY(slv_database_share(store->writer, err));
    return slv_database_open(path, &store->reader, err);
}

slv_status slv_keystore_open(const char *path, slv_view secret, slv_keystore **store,
                             slv_error *err)
{
    if (access(path, R_OK | W_OK) != 0) {
        slv_status status = slv_fail_errno(err, "cannot open the keystore %s", path);
        if (status == SLV_E_NOT_FOUND) {
            slv_error_hint(err, "`selvage signer init` makes one");
        }
        return status;
    }
    SLV_AUTO(slv_keystore_closep) slv_keystore *made = calloc(1, sizeof(*made));
    if (!made) {
        return slv_fail_memory(err);
    }
    SLV_TRY_IN(load(made, path, secret, err), err, "cannot open the keystore %s", path);
    slv_file_warn_if_exposed(path);
    *store = SLV_TAKE(made);
    return SLV_OK;
}

slv_status slv_keystore_add_readers(slv_keystore *store, size_t count, slv_error *err)
{
    const char *path = slv_database_path(store->writer);
    while (*path && store->request_reader_count < MIN(count, SLV_KEYSTORE_READERS_MAX)) {
        slv_database **reader = &store->request_readers[store->request_reader_count++];
        SLV_TRY(slv_database_open(path, reader, err));
        SLV_TRY(slv_database_share(*reader, err));
    }
    return SLV_OK;
}

static _Thread_local struct {
    const slv_keystore *store;
    slv_database *reader;
} request;

void slv_keystore_begin_request(slv_keystore *store)
{
    for (size_t i = 0; i < store->request_reader_count; i++) {
        if (slv_database_try_hold(store->request_readers[i])) {
            request.store = store;
            request.reader = store->request_readers[i];
            return;
        }
    }
}

void slv_keystore_end_request(void)
{
    if (SLV_TAKE(request.store)) {
        slv_database_release(request.reader);
    }
}

slv_database *slv_keystore_reader(const slv_keystore *store)
{
    return request.store == store ? request.reader : store->reader;
}

void slv_keystore_close(slv_keystore *store)
{
    if (!store) {
        return;
    }
    for (size_t i = 0; i < store->request_reader_count; i++) {
        slv_database_close(store->request_readers[i]);
    }
    if (store->reader != store->writer) {
        slv_database_close(store->reader);
    }
    slv_database_close(store->writer);
    slv_data_key_free(store->data_key);
    free(store);
}
