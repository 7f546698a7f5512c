#include "enrol/user_list.h"

#include <ctype.h>
#include <openssl/err.h>
#include <openssl/types.h>
#include <openssl/x509v3.h>

#include <utlist.h>

#include "base/log.h"
#include "base/text.h"
#include "client/signer/name.h"
#include "crypto/encoding/pem.h"
#include "enrol/certificate_files.h"
#include "enrol/record_list.h"
#include "fabric/certificate.h"
#include "fabric/name.h"

/* Start from {0}. */
typedef struct user_certificate {
    bool is_user; /* not a CA, a peer or an orderer */
    slv_certificate names;
    X509 *x509;
} user_certificate;

static void user_certificate_clear(user_certificate *user)
{
    slv_certificate_clear(&user->names);
    X509_free(user->x509);
}

static const ASN1_STRING *next_attribute(const X509 *x509, int nid, int *at)
{
    const X509_NAME *subject = X509_get_subject_name(x509);
    *at = X509_NAME_get_index_by_NID(subject, nid, *at);
    return *at < 0 ? NULL : X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, *at));
}

/* By the organisational units that Fabric's tools give to nodes. */
static bool is_node(const X509 *x509)
{
    int at = -1;
    for (const ASN1_STRING *unit; (unit = next_attribute(x509, NID_organizationalUnitName, &at));) {
        slv_view text = SLV_VIEW(ASN1_STRING_get0_data(unit), (size_t)ASN1_STRING_length(unit));
        if (slv_view_is(text, "peer") || slv_view_is(text, "orderer")) {
            return true;
        }
    }
    return false;
}

static slv_status user_certificate_parse(slv_view der, user_certificate *user, slv_error *err)
{
    const uint8_t *next = der.data;
    user->x509 = d2i_X509(NULL, &next, (long)der.len);
    user->is_user = user->x509 && !X509_check_ca(user->x509) && !is_node(user->x509);
    ERR_clear_error();
    if (!user->x509) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "not an X.509 certificate, in PEM or DER");
    }
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    slv_pem_write(&pem, "CERTIFICATE", der);
    SLV_TRY(slv_writer_check(&pem, err));
    return slv_certificate_parse(slv_writer_view(&pem), &user->names, err);
}

/* `prefix`, then the common name. An ASCII character that a name cannot have there becomes '_', and
 * each other byte of its UTF-8 becomes two hex digits, so names in any script stay apart. */
static slv_status user_certificate_key_name(const user_certificate *user, const char *prefix,
                                            slv_name *name, slv_error *err)
{
    const ASN1_STRING *common = next_attribute(user->x509, NID_commonName, &(int){-1});
    uint8_t *utf8 = NULL;
    int len = common ? ASN1_STRING_to_UTF8(&utf8, common) : 0;
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write_text(&text, prefix);
    for (int i = 0; i < len; i++) {
        uint8_t c = utf8[i];
        bool allowed = isalnum(c) || (text.len && (c == '-' || c == '.' || c == '@'));
        if (c > 0x7f) {
            slv_write_format(&text, "%02x", c);
        } else {
            slv_write_u8(&text, allowed ? c : '_');
        }
    }
    OPENSSL_free(utf8);
    ERR_clear_error();
    if (len <= 0) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "it has no common name to call its key by");
    }
    SLV_TRY(slv_writer_check(&text, err));
    return slv_name_parse(slv_writer_view(&text), name, err);
}

typedef struct listing {
    slv_user_list *users;
    const char *prefix;
    bool with_attributes;
} listing;

static slv_status take_certificate(void *context, const char *path, slv_view der, bool *taken,
                                   slv_error *err)
{
    const listing *in = context;
    SLV_AUTO(user_certificate_clear) user_certificate user = {0};
    SLV_TRY(user_certificate_parse(der, &user, err));
    if (!user.is_user) {
        return SLV_OK;
    }
    slv_user_list *users = in->users;
    slv_user *member = SLV_ARENA_NEW(&users->arena, slv_user, 1);
    if (!member) {
        return slv_fail_memory(err);
    }
    SLV_TRY(user_certificate_key_name(&user, in->prefix, &member->key_name, err));
    SLV_TRY(slv_arena_copy_text(&users->arena, slv_view_text(path), &member->path, err));
    SLV_TRY(slv_arena_copy(&users->arena, user.names.subject, &member->subject, err));
    SLV_TRY(slv_arena_copy(&users->arena, user.names.issuer, &member->issuer, err));
    if (in->with_attributes) {
        SLV_TRY(slv_certificate_attributes(&user.names, &member->attributes, err));
        SLV_TRY(slv_arena_copy(&users->arena, member->attributes, &member->attributes, err));
    }
    DL_APPEND(users->items, member);
    users->count++;
    *taken = true;
    return SLV_OK;
}

static int by_name(const slv_user *a, const slv_user *b)
{
    int order = strcmp(a->key_name.text, b->key_name.text);
    return order ? order : strcmp(a->path, b->path);
}

static void merge_namesakes(slv_user_list *users, slv_certificate_walk *w)
{
    DL_SORT(users->items, by_name);
    for (slv_user *first = users->items; first; first = first->next) {
        while (first->next && strcmp(first->key_name.text, first->next->key_name.text) == 0) {
            slv_user *other = first->next;
            if (!slv_names_equal(first->subject, other->subject) ||
                !slv_names_equal(first->issuer, other->issuer)) {
                slv_log_error("%s and %s are two identities, and both keys would be named %s",
                              first->path, other->path, first->key_name.text);
                w->problems++;
            } else if (!slv_view_equal(first->attributes, other->attributes)) {
                slv_log_error("%s and %s give %s different attributes: keep the one that is in use",
                              first->path, other->path, first->key_name.text);
                w->problems++;
            }
            DL_DELETE(users->items, other);
            users->count--;
        }
    }
}

slv_status slv_user_list_read(const char *folder, const char *prefix, bool with_attributes,
                              slv_user_list *users, slv_error *err)
{
    slv_certificate_walk w = {take_certificate,
                              .context = &(listing){users, prefix, with_attributes}};
    SLV_TRY(slv_certificates_walk(&w, folder, err));
    users->passed_over = w.passed_over;
    merge_namesakes(users, &w);
    if (w.problems) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("mend or move those files; enrol a namesake apart, with --prefix"),
                        "nothing was enrolled: %s has %zu problem%s", folder, w.problems,
                        slv_plural(w.problems));
    }
    if (!users->count) {
        return slv_fail(
            err, SLV_E_NOT_FOUND,
            SLV_HINT("certificates of CAs, peers and orderers, and tls folders, do not count"),
            "%s holds no user's certificate", folder);
    }
    if (users->count > SLV_RECORD_LIST_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("split the folder"),
                        "%s holds %zu identities; the limit is %d", folder, users->count,
                        SLV_RECORD_LIST_MAX);
    }
    return SLV_OK;
}
