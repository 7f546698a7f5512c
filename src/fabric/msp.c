#include "fabric/msp.h"

#include <limits.h>

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "base/pb.h"
#include "crypto/openssl.h"
#include "fabric/name_constraints.h"

/* MSPConfig.type */
enum {
    TYPE_X509 = 0,
    TYPE_IDEMIX = 1,
};

/* How many certificates of one chain may have the name of the CA that issued them. */
#define NAMESAKES_MAX 8

SLV_DEFINE_AUTO(AUTHORITY_KEYID, AUTHORITY_KEYID_free)
SLV_DEFINE_AUTO(BIO, BIO_free)

static bool has_issued(const X509 *issuer, X509 *certificate)
{
    EVP_PKEY *key = X509_get0_pubkey(issuer);
    return X509_NAME_cmp(X509_get_subject_name(issuer), X509_get_issuer_name(certificate)) == 0 &&
           key && X509_verify(certificate, key) == 1;
}

/* OpenSSL picks an issuer by the authority key identifier, which may hold the serial number of a CA
 * certificate that has since been renewed. Fabric goes by name and signature alone. */
static int pick_issuer(X509_STORE_CTX *context, X509 *certificate, X509 *issuer)
{
    (void)context;
    return has_issued(issuer, certificate);
}

/* OpenSSL takes a certificate that has its CA's name for self-signed, and ends the chain there.
 * Fabric does not, so find_issuer goes on from that end, and trusts nothing until it meets a root.
 * It then applies name constraints in Fabric's way. */
static int overlook_what_fabric_judges_otherwise(int ok, X509_STORE_CTX *chain)
{
    switch (X509_STORE_CTX_get_error(chain)) {
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_PERMITTED_VIOLATION:
    case X509_V_ERR_EXCLUDED_VIOLATION:
    case X509_V_ERR_SUBTREE_MINMAX:
    case X509_V_ERR_UNSUPPORTED_CONSTRAINT_TYPE:
    case X509_V_ERR_UNSUPPORTED_CONSTRAINT_SYNTAX:
    case X509_V_ERR_UNSUPPORTED_NAME_SYNTAX:
        return 1;
    default:
        return ok;
    }
}

static slv_status add_root(slv_msp *msp, slv_view pem, slv_error *err)
{
    SLV_AUTO(X509_freep) X509 *root = NULL;
    SLV_TRY(slv_x509_decode(pem, &root, err));
    bool added = X509_add_cert(msp->roots, root, X509_ADD_FLAG_UP_REF) &&
                 X509_STORE_add_cert(msp->store, root);
    return added ? SLV_OK : slv_fail_memory(err);
}

static slv_status add_intermediate(slv_msp *msp, slv_view pem, slv_error *err)
{
    SLV_AUTO(X509_freep) X509 *intermediate = NULL;
    SLV_TRY(slv_x509_decode(pem, &intermediate, err));
    return X509_add_cert(msp->intermediates, intermediate, X509_ADD_FLAG_UP_REF)
               ? SLV_OK
               : slv_fail_memory(err);
}

/* An empty passphrase, or OpenSSL would ask the terminal when the PEM claims to be encrypted. */
static X509_CRL *decode_revocation_list(slv_view bytes)
{
    if (!slv_view_starts_with(bytes, SLV_LITERAL("-----BEGIN X509 CRL"))) {
        return d2i_X509_CRL(NULL, &bytes.data, (long)bytes.len);
    }
    SLV_AUTO(BIO_freep) BIO *text = BIO_new_mem_buf(bytes.data, (int)bytes.len);
    return text ? PEM_read_bio_X509_CRL(text, NULL, NULL, (char[]){""}) : NULL;
}

static slv_status add_revocation_list(slv_msp *msp, slv_view bytes, slv_error *err)
{
    X509_CRL *list = bytes.len <= INT_MAX ? decode_revocation_list(bytes) : NULL;
    if (!list) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT, "not a CRL in PEM or DER");
    }
    if (!sk_X509_CRL_push(msp->revocation_lists, list)) {
        X509_CRL_free(list);
        return slv_fail_memory(err);
    }
    return SLV_OK;
}

static slv_status add_each(slv_msp *msp, slv_pb_list items, const char *noun,
                           slv_status (*add)(slv_msp *, slv_view, slv_error *), slv_error *err)
{
    if (items.count > SLV_MSP_LIST_MAX) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "it has %zu %ss; the limit is %d",
                        items.count, noun, SLV_MSP_LIST_MAX);
    }
    slv_view item;
    for (size_t i = 0; slv_pb_list_next(&items, &item); i++) {
        SLV_TRY_IN(add(msp, item, err), err, "%s %zu", noun, i);
    }
    return SLV_OK;
}

static slv_status read_digest(slv_view crypto_config, const EVP_MD **digest, slv_error *err)
{
    slv_view family;
    SLV_TRY(SLV_PB_PARSE(crypto_config, "FabricCryptoConfig", err,
                         SLV_PB_BYTES(1, "signature_hash_family", &family)));
    if (!family.len || slv_view_is(family, "SHA2")) {
        *digest = EVP_sha256();
    } else if (slv_view_is(family, "SHA3")) {
        *digest = EVP_sha3_256();
    }
    return SLV_OK;
}

static slv_status parse_x509(slv_msp *msp, slv_error *err)
{
    slv_pb_list roots;
    slv_pb_list intermediates;
    slv_pb_list revocation_lists;
    slv_view crypto_config;
    SLV_TRY(SLV_PB_PARSE(msp->definition, "FabricMSPConfig", err,
                         SLV_PB_LIST(2, "root_certs", &roots),
                         SLV_PB_LIST(3, "intermediate_certs", &intermediates),
                         SLV_PB_LIST(5, "revocation_list", &revocation_lists),
                         SLV_PB_BYTES(8, "crypto_config", &crypto_config)));
    SLV_TRY(read_digest(crypto_config, &msp->digest, err));
    msp->store = X509_STORE_new();
    msp->roots = sk_X509_new_null();
    msp->intermediates = sk_X509_new_null();
    msp->revocation_lists = sk_X509_CRL_new_null();
    /* A root need not be self-signed: a company may list a CA from the middle of its own tree. */
    if (!msp->store || !msp->roots || !msp->intermediates || !msp->revocation_lists ||
        !X509_STORE_set_flags(msp->store, X509_V_FLAG_PARTIAL_CHAIN)) {
        return slv_fail_memory(err);
    }
    X509_STORE_set_check_issued(msp->store, pick_issuer);
    X509_STORE_set_verify_cb(msp->store, overlook_what_fabric_judges_otherwise);
    SLV_TRY(add_each(msp, roots, "root", add_root, err));
    SLV_TRY(add_each(msp, intermediates, "intermediate", add_intermediate, err));
    return add_each(msp, revocation_lists, "revocation list", add_revocation_list, err);
}

slv_status slv_msp_parse(slv_view bytes, slv_msp *msp, slv_error *err)
{
    uint64_t type;
    SLV_TRY(SLV_PB_PARSE(bytes, "MSPConfig", err, SLV_PB_NUMBER(1, "type", &type),
                         SLV_PB_BYTES(2, "config", &msp->definition)));
    if (type != TYPE_X509 && type != TYPE_IDEMIX) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "its MSP is neither X.509 nor Idemix");
    }
    SLV_TRY(SLV_PB_PARSE(msp->definition, "MSP", err, SLV_PB_BYTES(1, "name", &msp->id)));
    if (!msp->id.len) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "its MSP has no ID");
    }
    msp->is_idemix = type == TYPE_IDEMIX;
    return msp->is_idemix ? SLV_OK : parse_x509(msp, err);
}

void slv_msp_clear(slv_msp *msp)
{
    X509_STORE_free(msp->store);
    sk_X509_pop_free(msp->roots, X509_free);
    sk_X509_pop_free(msp->intermediates, X509_free);
    sk_X509_CRL_pop_free(msp->revocation_lists, X509_CRL_free);
    *msp = (slv_msp){0};
}

static slv_status refuse(const char *why, slv_error *err)
{
    return slv_fail_openssl(err, SLV_E_VERIFY, SLV_NO_HINT, "%s", why);
}

static slv_status refuse_chain(int error, slv_error *err)
{
    return slv_fail_openssl(err, SLV_E_VERIFY, SLV_NO_HINT,
                            "no CA of the MSP vouches for the certificate: %s",
                            X509_verify_cert_error_string(error));
}

static bool is_among(const STACK_OF(X509) * list, const X509 *certificate)
{
    for (int i = 0; i < sk_X509_num(list); i++) {
        if (X509_cmp(sk_X509_value(list, i), certificate) == 0) {
            return true;
        }
    }
    return false;
}

static X509 *issuer_among(const STACK_OF(X509) * list, X509 *certificate)
{
    for (int i = 0; i < sk_X509_num(list); i++) {
        X509 *candidate = sk_X509_value(list, i);
        if (X509_cmp(candidate, certificate) != 0 && has_issued(candidate, certificate) &&
            X509_check_ca(candidate)) {
            return candidate;
        }
    }
    return NULL;
}

/* It owns none of its certificates. */
typedef STACK_OF(X509) borrowed_chain;

static void borrowed_chain_free(borrowed_chain *chain)
{
    sk_X509_free(chain);
}
SLV_DEFINE_AUTO(borrowed_chain, borrowed_chain_free)

/* Checks the chain from `start` as far as OpenSSL follows it, and appends that to `found`. Each
 * certificate is `start` or belongs to `msp`. */
static slv_status climb(const slv_msp *msp, X509 *start, time_t moment, borrowed_chain *found,
                        slv_error *err)
{
    SLV_AUTO(X509_STORE_CTX_freep) X509_STORE_CTX *chain = X509_STORE_CTX_new();
    if (!chain || !X509_STORE_CTX_init(chain, msp->store, start, msp->intermediates)) {
        return slv_fail_memory(err);
    }
    X509_STORE_CTX_set_time(chain, 0, moment);
    if (X509_verify_cert(chain) != 1) {
        return refuse_chain(X509_STORE_CTX_get_error(chain), err);
    }
    return X509_add_certs(found, X509_STORE_CTX_get0_chain(chain), X509_ADD_FLAG_DEFAULT)
               ? SLV_OK
               : slv_fail_memory(err);
}

static X509 *last_of(const borrowed_chain *chain)
{
    return sk_X509_value(chain, sk_X509_num(chain) - 1);
}

/* Peers must agree whenever they validate a block, so Fabric judges a chain as of one second into
 * the certificate's life. `issuer` belongs to `msp`. */
static slv_status find_issuer(const slv_msp *msp, X509 *certificate, X509 **issuer, slv_error *err)
{
    struct tm start;
    if (!ASN1_TIME_to_tm(X509_get0_notBefore(certificate), &start)) {
        return refuse("the certificate has a malformed date", err);
    }
    const time_t moment = timegm(&start) + 1;
    SLV_AUTO(borrowed_chain_freep) borrowed_chain *chain = sk_X509_new_null();
    SLV_TRY(chain ? climb(msp, certificate, moment, chain, err) : slv_fail_memory(err));
    for (int namesakes = 0; !is_among(msp->roots, last_of(chain)); namesakes++) {
        X509 *next = issuer_among(msp->roots, last_of(chain));
        next = next ? next : issuer_among(msp->intermediates, last_of(chain));
        if (!next || namesakes == NAMESAKES_MAX) {
            return refuse_chain(X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY, err);
        }
        SLV_TRY(climb(msp, next, moment, chain, err));
    }
    *issuer = sk_X509_value(chain, 1);
    if (!*issuer) {
        return refuse("the certificate is itself one of the MSP's roots", err);
    }
    return slv_name_constraints_check(chain, err);
}

static bool has_intermediate_below(const slv_msp *msp, const X509 *authority)
{
    for (int i = 0; i < sk_X509_num(msp->intermediates); i++) {
        X509 *intermediate = sk_X509_value(msp->intermediates, i);
        if (X509_cmp(intermediate, authority) != 0 && has_issued(authority, intermediate)) {
            return true;
        }
    }
    return false;
}

/* No date counts, neither the list's nor an entry's: a list holds from the block that brings it. */
static bool revokes(X509_CRL *list, X509 *issuer, const X509 *certificate)
{
    SLV_AUTO(AUTHORITY_KEYID_freep)
    AUTHORITY_KEYID *named = X509_CRL_get_ext_d2i(list, NID_authority_key_identifier, NULL, NULL);
    const ASN1_OCTET_STRING *key_id = X509_get0_subject_key_id(issuer);
    return named && named->keyid && key_id && ASN1_OCTET_STRING_cmp(named->keyid, key_id) == 0 &&
           X509_CRL_get0_by_serial(list, NULL, X509_get0_serialNumber(certificate)) &&
           X509_CRL_verify(list, X509_get0_pubkey(issuer)) == 1;
}

slv_status slv_msp_validate(const slv_msp *msp, X509 *certificate, slv_error *err)
{
    if (!msp->digest) {
        return refuse("the MSP names no hash family that Fabric has", err);
    }
    if (X509_get_extension_flags(certificate) & EXFLAG_CA) {
        return refuse("a CA's certificate is not an identity", err);
    }
    X509 *issuer = NULL;
    SLV_TRY(find_issuer(msp, certificate, &issuer, err));
    if (has_intermediate_below(msp, issuer)) {
        return refuse("its CA has an intermediate CA below it, and so may not issue identities",
                      err);
    }
    for (int i = 0; i < sk_X509_CRL_num(msp->revocation_lists); i++) {
        if (revokes(sk_X509_CRL_value(msp->revocation_lists, i), issuer, certificate)) {
            return slv_fail_openssl(err, SLV_E_DENIED, SLV_NO_HINT,
                                    "the certificate is on the MSP's revocation list");
        }
    }
    ERR_clear_error(); /* from CAs and lists that turned out to be others' */
    return SLV_OK;
}
