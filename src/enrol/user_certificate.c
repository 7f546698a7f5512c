#include "enrol/user_certificate.h"

#include <ctype.h>

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include "crypto/encoding/pem.h"

void slv_user_certificate_clear(slv_user_certificate *user)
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

slv_status slv_user_certificate_parse(slv_view der, slv_user_certificate *user, slv_error *err)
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

slv_status slv_user_certificate_key_name(const slv_user_certificate *user, const char *prefix,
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
