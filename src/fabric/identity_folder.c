/* Finds a certificate and its key in an MSP folder. Their names cannot be relied on: cryptogen
 * writes priv_sk, and Fabric CA adds one <hash>_sk at each enrolment and keeps the old ones. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "crypto/openssl.h"
#include "fabric/certificate.h"
#include "fabric/identity.h"
#include "fabric/x509.h"

#define PEM_MAX_BYTES    SLV_MIB
#define CERTIFICATES_MAX 16
#define KEYS_MAX         1000

#define FOLDER_HINT "name a user's MSP folder, the one that holds signcerts/ and keystore/"

/* The files of one folder, in the order of their names. */
typedef struct file_listing {
    slv_writer folder;
    struct dirent **entries;
    int count;
} file_listing;

static void listing_clear(file_listing *list)
{
    for (int i = 0; i < list->count; i++) {
        free(list->entries[i]);
    }
    free((void *)list->entries);
    slv_writer_clear(&list->folder);
}

/* Leaves out what desktops and Kubernetes put there, such as .DS_Store and ..data. */
static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static slv_status list_folder(const char *msp_dir, const char *name, int max, file_listing *list,
                              slv_error *err)
{
    slv_write_format(&list->folder, "%s/%s", msp_dir, name);
    SLV_TRY(slv_writer_check(&list->folder, err));
    const char *folder = slv_writer_text(&list->folder);
    int count = scandir(folder, &list->entries, is_visible, alphasort);
    if (count < 0 && (errno == ENOENT || errno == ENOTDIR)) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_HINT(FOLDER_HINT), "%s has no %s folder", msp_dir,
                        name);
    }
    if (count < 0) {
        return slv_fail_errno(err, "cannot list %s", folder);
    }
    list->count = count;
    if (count == 0) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_HINT(FOLDER_HINT), "%s is empty", folder);
    }
    if (count > max) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("move away those that are no longer used"),
                        "%s holds %d files; the limit is %d", folder, count, max);
    }
    return SLV_OK;
}

typedef struct pem_file {
    slv_writer path;
    slv_writer content;
} pem_file;

static void pem_file_clear(pem_file *file)
{
    slv_writer_clear(&file->path);
    slv_writer_clear(&file->content);
}

static slv_status read_entry(file_listing *list, int index, pem_file *file, slv_error *err)
{
    slv_write_format(&file->path, "%s/%s", slv_writer_text(&list->folder),
                     list->entries[index]->d_name);
    SLV_TRY(slv_writer_check(&file->path, err));
    file->content.secret = true;
    return slv_file_read_regular(slv_writer_text(&file->path), PEM_MAX_BYTES, &file->content, err);
}

static slv_status try_pair(const char *msp_id, file_listing *certificates, int certificate_at,
                           file_listing *keys, int key_at, slv_identity **identity, slv_error *err)
{
    SLV_AUTO(pem_file_clear) pem_file certificate = {0};
    SLV_AUTO(pem_file_clear) pem_file key = {0};
    SLV_TRY(read_entry(certificates, certificate_at, &certificate, err));
    SLV_TRY(read_entry(keys, key_at, &key, err));

    SLV_AUTO(slv_identity_freep) slv_identity *found = NULL;
    SLV_TRY_IN(slv_identity_from_pem(msp_id, slv_writer_view(&certificate.content),
                                     slv_writer_view(&key.content), &found, err),
               err, "%s with keystore/%s", slv_writer_text(&certificate.path),
               keys->entries[key_at]->d_name);
    SLV_TRY_IN(slv_identity_check_dates(found, slv_clock_unix_s(), err), err, "%s",
               slv_writer_text(&certificate.path));
    slv_file_warn_if_exposed(slv_writer_text(&key.path));
    *identity = SLV_TAKE(found);
    return SLV_OK;
}

/* Each key is decoded once, to rule out the pairs that cannot match: decoding is slow enough that
 * trying all of 16,000 would take many seconds. */
typedef struct decoded_keys {
    EVP_PKEY *at[KEYS_MAX]; /* NULL for a file that cannot be read */
    int count;
} decoded_keys;

static void decoded_keys_clear(decoded_keys *keys)
{
    for (int i = 0; i < keys->count; i++) {
        EVP_PKEY_free(keys->at[i]);
    }
}

/* Keys are first asked for in their order. */
static const EVP_PKEY *peek_key(file_listing *keys, int index, decoded_keys *decoded)
{
    if (index == decoded->count) {
        SLV_AUTO(pem_file_clear) pem_file file = {0};
        if (read_entry(keys, decoded->count++, &file, NULL) == SLV_OK) {
            (void)!slv_x509_decode_private_key(slv_writer_view(&file.content), &decoded->at[index],
                                               NULL);
        }
    }
    return decoded->at[index];
}

static X509 *peek_certificate(file_listing *certificates, int index)
{
    SLV_AUTO(pem_file_clear) pem_file file = {0};
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    X509 *certificate = NULL;
    bool read = read_entry(certificates, index, &file, NULL) == SLV_OK &&
                slv_certificate_find(slv_writer_view(&file.content), &der, NULL) == SLV_OK &&
                slv_x509_decode_der(slv_writer_view(&der), &certificate, NULL) == SLV_OK;
    return read ? certificate : NULL;
}

static bool differ(const X509 *certificate, const EVP_PKEY *key)
{
    bool different = certificate && X509_check_private_key(certificate, key) != 1;
    ERR_clear_error();
    return different;
}

/* When no pair will do, the failure that came closest is the one to report. */
static int closeness(slv_status status)
{
    switch (status) {
    case SLV_OK: /* nothing tried yet */
        return 0;
    case SLV_E_VERIFY: /* some other certificate's key */
        return 1;
    case SLV_E_UNAUTHENTICATED: /* a true pair, out of date */
        return 3;
    default: /* a file that cannot be read, and might have been the one */
        return 2;
    }
}

static slv_status find_pair(const char *msp_id, file_listing *certificates, file_listing *keys,
                            slv_identity **identity, slv_error *err)
{
    slv_error closest = {0};
    SLV_AUTO(decoded_keys_clear) decoded_keys decoded = {0};
    for (int c = 0; c < certificates->count; c++) {
        SLV_AUTO(X509_freep) X509 *certificate = peek_certificate(certificates, c);
        for (int k = 0; k < keys->count; k++) {
            const EVP_PKEY *key = peek_key(keys, k, &decoded);
            /* Every file is tried once all the same, to learn what is wrong with it. */
            bool first_try = k == 0 || (c == 0 && !key);
            if (!first_try && (!key || differ(certificate, key))) {
                continue;
            }
            slv_error failure = {0};
            slv_status status = try_pair(msp_id, certificates, c, keys, k, identity, &failure);
            if (status == SLV_OK) {
                return SLV_OK;
            }
            if (closeness(status) > closeness(closest.status)) {
                closest = failure;
            }
        }
    }
    if (closest.status == SLV_E_VERIFY) {
        return slv_fail(err, SLV_E_NOT_FOUND,
                        SLV_HINT("put the key that was made with this certificate there"),
                        "no key in %s belongs to a certificate in %s",
                        slv_writer_text(&keys->folder), slv_writer_text(&certificates->folder));
    }
    return slv_fail(err, slv_never_ok(closest.status), closest.hint, "%s", closest.message);
}

slv_status slv_identity_load(const char *msp_id, const char *msp_dir, slv_identity **identity,
                             slv_error *err)
{
    struct stat info;
    if (stat(msp_dir, &info) != 0) {
        slv_status status = slv_fail_errno(err, "cannot open the MSP folder %s", msp_dir);
        slv_error_hint(err, FOLDER_HINT);
        return status;
    }
    SLV_AUTO(listing_clear) file_listing certificates = {0};
    SLV_AUTO(listing_clear) file_listing keys = {0};
    SLV_TRY(list_folder(msp_dir, "signcerts", CERTIFICATES_MAX, &certificates, err));
    SLV_TRY(list_folder(msp_dir, "keystore", KEYS_MAX, &keys, err));
    return find_pair(msp_id, &certificates, &keys, identity, err);
}
