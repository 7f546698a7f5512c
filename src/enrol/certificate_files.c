#include "enrol/certificate_files.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/log.h"
#include "crypto/encoding/pem.h"
#include "enrol/record_list.h"
#include "fabric/certificate.h"

#define FILE_MAX_BYTES (16 * SLV_MIB)

enum {
    /* An MSP tree may hold a certificate more than once, and a dozen other files beside it. */
    ENTRIES_MAX = 100 * SLV_RECORD_LIST_MAX,
};

/* The folders of an MSP tree that hold no identity, and files that are not to be opened. */
static const char *const foreign_folders[] = {
    ".*",  "ca",   "tlsca",    "cacerts", "intermediatecerts", "tlscacerts", "tlsintermediatecerts",
    "tls", "crls", "keystore", NULL};
static const char *const foreign_files[] = {".*", "*_sk", "*.key", NULL};
/* A file with such a name must be readable. Any other counts only if it holds a PEM certificate. */
static const char *const certificate_files[] = {"*.pem", "*.crt", "*.cer", "*.cert", "*.der", NULL};

slv_status slv_certificate_file_read(const char *path, slv_writer *pem, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer saved = {0};
    SLV_TRY(slv_file_read(path, SLV_CERTIFICATE_MAX_BYTES, &saved, err));
    SLV_TRY_IN(slv_certificate_tidy(slv_writer_view(&saved), pem, err), err, "%s", path);
    return SLV_OK;
}

static bool is_among(const char *name, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, name, FNM_CASEFOLD) != 0) {
        patterns++;
    }
    return *patterns;
}

static slv_status take_blocks(slv_certificate_walk *w, const char *path, slv_view ascii,
                              bool *taken, slv_error *err)
{
    for (slv_reader in = slv_reader_of(ascii); slv_pem_find(&in);) {
        slv_pem_block block;
        SLV_TRY(slv_pem_read(&in, &block, err));
        if (!block.label.len || slv_view_is(block.label, "CERTIFICATE")) {
            SLV_AUTO(slv_writer_clear) slv_writer der = {0};
            SLV_TRY(slv_pem_decode(&block, &der, err));
            SLV_TRY(w->visit(w->context, path, slv_writer_view(&der), taken, err));
        }
    }
    return SLV_OK;
}

static slv_status take_file(slv_certificate_walk *w, const FTSENT *file, bool *taken,
                            slv_error *err)
{
    bool expected = is_among(file->fts_name, certificate_files);
    if (is_among(file->fts_name, foreign_files) ||
        (!expected && (size_t)file->fts_statp->st_size > FILE_MAX_BYTES)) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer saved = {.secret = true};
    SLV_AUTO(slv_writer_clear) slv_writer ascii = {.secret = true};
    SLV_TRY(slv_file_read(file->fts_path, FILE_MAX_BYTES, &saved, err));
    slv_pem_write_ascii(&ascii, slv_writer_view(&saved));
    SLV_TRY(slv_writer_check(&ascii, err));

    slv_view text = slv_writer_view(&ascii);
    slv_status status = SLV_OK;
    SLV_AUTO(slv_certificate_clear) slv_certificate relabelled = {.der.secret = true};
    if (slv_view_contains(text, SLV_LITERAL("-BEGIN CERTIFICATE-")) ||
        slv_view_contains(text, SLV_LITERAL("-BEGIN -"))) {
        status = take_blocks(w, file->fts_path, text, taken, err);
    } else if (slv_certificate_parse(text, &relabelled, NULL) == SLV_OK) {
        status = w->visit(w->context, file->fts_path, slv_writer_view(&relabelled.der), taken, err);
    } else if (expected && !slv_view_contains(text, SLV_LITERAL("-BEGIN "))) {
        status = w->visit(w->context, file->fts_path, slv_writer_view(&saved), taken, err);
    }
    SLV_TRY_IN(status, err, "%s", file->fts_path);
    return SLV_OK;
}

static slv_status visit(slv_certificate_walk *w, FTS *tree, FTSENT *entry, slv_error *err)
{
    bool taken = false;
    switch (entry->fts_info) {
    case FTS_D:
        if (entry->fts_level > FTS_ROOTLEVEL && is_among(entry->fts_name, foreign_folders)) {
            (void)fts_set(tree, entry, FTS_SKIP);
        }
        return SLV_OK;
    case FTS_F:
        SLV_TRY(take_file(w, entry, &taken, err));
        if (!taken) {
            w->passed_over++;
        }
        return SLV_OK;
    case FTS_SLNONE:
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        errno = SLV_OR(entry->fts_errno, ENOENT);
        return is_among(entry->fts_name, foreign_files) && entry->fts_level > FTS_ROOTLEVEL
                   ? SLV_OK
                   : slv_fail_errno(err, "cannot read %s", entry->fts_path);
    default: /* a folder once more, or something like a pipe */
        return SLV_OK;
    }
}

static void close_tree(FTS **tree)
{
    if (*tree) {
        (void)fts_close(*tree);
    }
}

slv_status slv_certificates_walk(slv_certificate_walk *w, const char *folder, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer root = {0};
    slv_write_text(&root, folder);
    (void)slv_writer_text(&root);
    SLV_TRY(slv_writer_check(&root, err));
    SLV_AUTO(close_tree)
    FTS *tree = fts_open((char *[]){(char *)root.data, NULL}, FTS_LOGICAL, NULL);
    if (!tree) {
        return slv_fail_errno(err, "cannot read %s", folder);
    }
    size_t entries = 0;
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (++entries > ENTRIES_MAX) {
            return slv_fail(err, SLV_E_LIMIT, SLV_HINT("name a folder with fewer files"),
                            "%s has more than %d entries", folder, ENTRIES_MAX);
        }
        slv_error problem = {0};
        slv_status status =
            visit(w, tree, entry, entry->fts_level == FTS_ROOTLEVEL ? err : &problem);
        SLV_TRY(entry->fts_level == FTS_ROOTLEVEL ? status : SLV_OK);
        if (status != SLV_OK) {
            slv_log_error("%s", problem.message);
            w->problems++;
        }
    }
    return errno ? slv_fail_errno(err, "cannot read %s", folder) : SLV_OK;
}
