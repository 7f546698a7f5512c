#include "tools/sandbox/ca.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "base/clock.h"
#include "crypto/openssl.h"
#include "fabric/x509.h"

#define SERIAL_BITS 127
#define BACKDATE_S  300
#define LIFETIME_S  (3650 * SLV_DAY_S)

SLV_DEFINE_AUTO(BIGNUM, BN_free)
SLV_DEFINE_AUTO(BIO, BIO_free)
SLV_DEFINE_AUTO(X509_EXTENSION, X509_EXTENSION_free)
SLV_DEFINE_AUTO(X509_STORE, X509_STORE_free)

void slv_certified_key_clear(slv_certified_key *certified)
{
    EVP_PKEY_free(certified->key);
    X509_free(certified->certificate);
    slv_writer_clear(&certified->key_pem);
    slv_writer_clear(&certified->certificate_pem);
    *certified = (slv_certified_key){0};
}

static bool add_to_subject(X509 *certificate, int nid, const char *value)
{
    return !value || X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), nid,
                                                MBSTRING_UTF8, (const uint8_t *)value, -1, -1, 0);
}

static bool set_serial_and_dates(X509 *certificate)
{
    SLV_AUTO(BN_freep) BIGNUM *serial = BN_new();
    return serial && BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
           BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(certificate)) &&
           X509_gmtime_adj(X509_getm_notBefore(certificate), -BACKDATE_S) &&
           X509_gmtime_adj(X509_getm_notAfter(certificate), LIFETIME_S);
}

static bool add_extension(X509 *certificate, X509 *issuer, int nid, const char *value)
{
    X509V3_CTX context = {0};
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    SLV_AUTO(X509_EXTENSION_freep)
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &context, nid, value);
    return extension && X509_add_ext(certificate, extension, -1);
}

static bool add_extensions(X509 *certificate, X509 *issuer)
{
    if (certificate == issuer) {
        return add_extension(certificate, issuer, NID_basic_constraints, "critical,CA:TRUE") &&
               add_extension(certificate, issuer, NID_key_usage, "critical,keyCertSign,cRLSign") &&
               add_extension(certificate, issuer, NID_subject_key_identifier, "hash");
    }
    return add_extension(certificate, issuer, NID_basic_constraints, "critical,CA:FALSE") &&
           add_extension(certificate, issuer, NID_key_usage, "critical,digitalSignature") &&
           add_extension(certificate, issuer, NID_authority_key_identifier, "keyid");
}

static bool drain(BIO *from, slv_writer *to)
{
    char *data = NULL;
    long len = BIO_get_mem_data(from, &data);
    slv_write(to, SLV_VIEW(data, (size_t)len));
    return !to->failed && BIO_reset(from) == 1;
}

static bool encode(slv_certified_key *certified)
{
    SLV_AUTO(BIO_freep) BIO *text = BIO_new(BIO_s_secmem());
    certified->key_pem.secret = true;
    return text && PEM_write_bio_X509(text, certified->certificate) &&
           drain(text, &certified->certificate_pem) &&
           PEM_write_bio_PrivateKey(text, certified->key, NULL, NULL, 0, NULL, NULL) &&
           drain(text, &certified->key_pem);
}

slv_status slv_ca_issue(const slv_certified_key *authority, const char *domain, const char *role,
                        const char *name, slv_certified_key *issued, slv_error *err)
{
    issued->key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    issued->certificate = X509_new();
    X509 *certificate = issued->certificate;
    bool made = issued->key && certificate && X509_set_version(certificate, X509_VERSION_3) &&
                X509_set_pubkey(certificate, issued->key) && set_serial_and_dates(certificate) &&
                add_to_subject(certificate, NID_organizationName, domain) &&
                add_to_subject(certificate, NID_organizationalUnitName, role) &&
                add_to_subject(certificate, NID_commonName, name) &&
                X509_set_issuer_name(certificate, X509_get_subject_name(authority->certificate)) &&
                add_extensions(certificate, authority->certificate) &&
                X509_sign(certificate, authority->key, EVP_sha256()) && encode(issued);
    return made ? SLV_OK : slv_fail_openssl_call(err, "make a certificate");
}

slv_status slv_ca_create(const char *domain, const char *name, slv_certified_key *authority,
                         slv_error *err)
{
    return slv_ca_issue(authority, domain, NULL, name, authority, err);
}

slv_status slv_ca_check(slv_view authority_pem, slv_view certificate_pem, slv_error *err)
{
    SLV_AUTO(X509_freep) X509 *authority = NULL;
    SLV_AUTO(X509_freep) X509 *certificate = NULL;
    SLV_TRY(slv_x509_decode(authority_pem, &authority, err));
    SLV_TRY(slv_x509_decode(certificate_pem, &certificate, err));

    SLV_AUTO(X509_STORE_freep) X509_STORE *roots = X509_STORE_new();
    SLV_AUTO(X509_STORE_CTX_freep) X509_STORE_CTX *chain = X509_STORE_CTX_new();
    if (!roots || !chain || !X509_STORE_add_cert(roots, authority) ||
        !X509_STORE_CTX_init(chain, roots, certificate, NULL)) {
        return slv_fail_memory(err);
    }
    if (X509_verify_cert(chain) != 1) {
        return slv_fail_openssl(err, SLV_E_VERIFY, SLV_NO_HINT, "the CA does not vouch for it: %s",
                                X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain)));
    }
    if (X509_check_ca(certificate)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "a CA's certificate is not an identity");
    }
    return SLV_OK;
}
