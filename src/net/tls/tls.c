#include "net/tls/tls.h"

#include <pthread.h>
#include <time.h>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/clock.h"
#include "base/file.h"

#define PEM_MAX_BYTES (4 * SLV_MIB)

/* "*" sends a key share at once, and "/" ranks: a server asks for the hybrid if a client has it. */
#define HYBRID_GROUPS    "*X25519MLKEM768/*X25519:P-256:P-384"
#define CLASSICAL_GROUPS "X25519:P-256:P-384"
#define TLS12_CIPHERS    "ECDHE+AESGCM:ECDHE+CHACHA20" /* RFC 9113, 9.2.2 */

/* A length, then the name (RFC 7301). */
static const char alpn_h2[] = "\x02h2";
static const char alpn_http1[] = "\x08http/1.1";

struct slv_tls {
    const SSL_METHOD *method;
    const char *alpn;
    slv_tls_files files;
    SSL_CTX *context;
};

/* Guards each `context` against a reload. */
static pthread_mutex_t context_lock = PTHREAD_MUTEX_INITIALIZER;

typedef STACK_OF(X509) certificate_list;

static void certificate_list_free(certificate_list *list)
{
    sk_X509_pop_free(list, X509_free);
}

SLV_DEFINE_AUTO(certificate_list, certificate_list_free)
SLV_DEFINE_AUTO(BIO, BIO_free)
SLV_DEFINE_AUTO(EVP_PKEY, EVP_PKEY_free)
SLV_DEFINE_AUTO(SSL, SSL_free)
SLV_DEFINE_AUTO(X509, X509_free)
SLV_DEFINE_AUTO(SSL_CTX, SSL_CTX_free)

/* The caller frees its reference. */
static SSL_CTX *current_context(const slv_tls *tls)
{
    pthread_mutex_lock(&context_lock);
    SSL_CTX *context = tls->context;
    (void)SSL_CTX_up_ref(context);
    pthread_mutex_unlock(&context_lock);
    return context;
}

static slv_status fail_openssl(slv_status status, const char *what, slv_error *err)
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    ERR_clear_error();
    return slv_fail(err, status, SLV_NO_HINT, "%s: %s", what, reason ? reason : "OpenSSL failed");
}

/* Without a callback, OpenSSL would ask on the terminal. */
static int refuse_passphrase(char *buffer, int size, int writing, void *asked)
{
    (void)buffer;
    (void)size;
    (void)writing;
    *(bool *)asked = true;
    return -1;
}

/* The result borrows from `text`. The file is read only if that is empty. */
static slv_status open_pem(const char *path, slv_writer *text, BIO **pem, slv_error *err)
{
    SLV_TRY(text->len ? SLV_OK : slv_file_read(path, PEM_MAX_BYTES, text, err));
    const char *start = slv_writer_text(text);
    *pem = BIO_new_mem_buf(start, (int)text->len);
    return *pem ? SLV_OK : slv_fail_memory(err);
}

static slv_status read_certificates(const char *path, slv_view given, certificate_list **list,
                                    slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {.secret = true}; /* it may hold the key too */
    SLV_AUTO(BIO_freep) BIO *pem = NULL;
    slv_write(&text, given);
    SLV_TRY(slv_writer_check(&text, err));
    SLV_TRY(open_pem(path, &text, &pem, err));
    *list = sk_X509_new_null();
    bool asked = false;
    for (X509 *one; (one = PEM_read_bio_X509(pem, NULL, refuse_passphrase, &asked));) {
        if (sk_X509_push(*list, one) <= 0) {
            X509_free(one);
            return slv_fail_memory(err);
        }
    }
    bool at_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    ERR_clear_error();
    if (!at_end || sk_X509_num(*list) <= 0) {
        return slv_fail(err, SLV_E_FORMAT,
                        SLV_HINT("name a PEM file with -----BEGIN CERTIFICATE----- in it"),
                        "%s holds %s certificate", path, at_end ? "no" : "a damaged");
    }
    return SLV_OK;
}

static slv_status read_key(const char *path, EVP_PKEY **key, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer text = {.secret = true};
    SLV_AUTO(BIO_freep) BIO *pem = NULL;
    SLV_TRY(open_pem(path, &text, &pem, err));
    bool encrypted = false;
    *key = PEM_read_bio_PrivateKey(pem, NULL, refuse_passphrase, &encrypted);
    ERR_clear_error();
    if (!*key) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("name an unencrypted private key in PEM form"),
                        "%s holds %s private key", path, encrypted ? "an encrypted" : "no");
    }
    slv_file_warn_if_exposed(path);
    return SLV_OK;
}

/* RFC 5280, 4.2.1.12, lets a verifier choose. Go takes such a certificate, and OpenSSL does not.
 * Whether an issuer is a CA is a check of its own, and still stands. */
static int allow_any_usage(int passed, X509_STORE_CTX *check)
{
    X509 *certificate = X509_STORE_CTX_get_current_cert(check);
    if (!passed && X509_STORE_CTX_get_error(check) == X509_V_ERR_INVALID_PURPOSE &&
        (X509_get_extension_flags(certificate) & EXFLAG_XKUSAGE) &&
        (X509_get_extended_key_usage(certificate) & XKU_ANYEKU)) {
        X509_STORE_CTX_set_error(check, X509_V_OK);
        return 1;
    }
    return passed;
}

void slv_tls_verify_as_fabric(SSL_CTX *context)
{
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, allow_any_usage);
}

static slv_status trust(SSL_CTX *context, const char *path, slv_view pem, slv_error *err)
{
    SLV_AUTO(certificate_list_freep) certificate_list *list = NULL;
    SLV_TRY(read_certificates(path, pem, &list, err));
    X509_STORE *store = SSL_CTX_get_cert_store(context);
    for (int i = 0; i < sk_X509_num(list); i++) {
        if (!X509_STORE_add_cert(store, sk_X509_value(list, i))) {
            return fail_openssl(SLV_E_FORMAT, path, err);
        }
    }
    /* As in Fabric, an intermediate CA in the file is trusted without its root. */
    (void)X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    slv_tls_verify_as_fabric(context);
    return SLV_OK;
}

static slv_status identify(SSL_CTX *context, const slv_tls_files *files, slv_error *err)
{
    SLV_AUTO(certificate_list_freep) certificate_list *chain = NULL;
    SLV_AUTO(EVP_PKEY_freep) EVP_PKEY *key = NULL;
    SLV_TRY_IN(read_certificates(files->cert, SLV_EMPTY, &chain, err), err, "TLS certificate");
    SLV_TRY_IN(read_key(files->key, &key, err), err, "TLS key");
    X509 *leaf = sk_X509_value(chain, 0);
    if (!X509_check_private_key(leaf, key)) {
        ERR_clear_error();
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("name the key that was issued with it"),
                        "the TLS key %s does not belong to the certificate %s", files->key,
                        files->cert);
    }
    bool used = SSL_CTX_use_certificate(context, leaf) && SSL_CTX_use_PrivateKey(context, key);
    for (int i = 1; used && i < sk_X509_num(chain); i++) {
        used = SSL_CTX_add1_chain_cert(context, sk_X509_value(chain, i));
    }
    return used ? SLV_OK : fail_openssl(SLV_E_UNSUPPORTED, files->cert, err);
}

static bool set_policy(SSL_CTX *context)
{
    /* Connections are few and long, so resumption would buy nothing. HTTP/2 marks its own ends. */
    SSL_CTX_set_options(context,
                        SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET | SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    bool hybrid = SSL_CTX_set1_groups_list(context, HYBRID_GROUPS);
    ERR_clear_error();
    return (hybrid || SSL_CTX_set1_groups_list(context, CLASSICAL_GROUPS)) &&
           SSL_CTX_set_num_tickets(context, 0) &&
           SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) &&
           SSL_CTX_set_cipher_list(context, TLS12_CIPHERS);
}

static int select_protocol(SSL *session, const uint8_t **chosen, uint8_t *chosen_len,
                           const uint8_t *offered, unsigned offered_len, void *ours)
{
    (void)session;
    int outcome = SSL_select_next_proto((uint8_t **)chosen, chosen_len, ours,
                                        (unsigned)strlen(ours), offered, offered_len);
    return outcome == OPENSSL_NPN_NEGOTIATED ? SSL_TLSEXT_ERR_OK : SSL_TLSEXT_ERR_ALERT_FATAL;
}

static slv_status make(const SSL_METHOD *method, const char *alpn, const slv_tls_files *files,
                       slv_view ca_pem, slv_tls **tls, slv_error *err)
{
    if (!files->cert != !files->key) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give both or neither"), "a TLS %s",
                        files->cert ? "certificate needs its key" : "key needs its certificate");
    }
    SLV_AUTO(slv_tls_freep) slv_tls *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    *made = (slv_tls){method, alpn, *files, SSL_CTX_new(method)};
    if (!made->context || !set_policy(made->context)) {
        return fail_openssl(SLV_E_INTERNAL, "cannot set up TLS", err);
    }
    SSL_CTX_set_alpn_select_cb(made->context, select_protocol, (void *)alpn);
    if (files->ca) {
        SLV_TRY_IN(trust(made->context, files->ca, ca_pem, err), err, "TLS CA");
    }
    if (files->cert) {
        SLV_TRY(identify(made->context, files, err));
    }
    *tls = SLV_TAKE(made);
    return SLV_OK;
}

slv_status slv_tls_client_new_trusting(const slv_tls_files *files, slv_view ca_pem, slv_tls **tls,
                                       slv_error *err)
{
    if (!files->ca) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "TLS needs the CA that issued the server's certificate");
    }
    return make(TLS_client_method(), alpn_h2, files, ca_pem, tls, err);
}

slv_status slv_tls_client_new(const slv_tls_files *files, slv_tls **tls, slv_error *err)
{
    return slv_tls_client_new_trusting(files, SLV_EMPTY, tls, err);
}

slv_status slv_tls_make_up_certificate(slv_tls *tls, slv_error *err)
{
    SLV_AUTO(EVP_PKEY_freep) EVP_PKEY *key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    SLV_AUTO(X509_freep) X509 *own = X509_new();
    bool made = key && own && ASN1_INTEGER_set(X509_get_serialNumber(own), 1) &&
                X509_gmtime_adj(X509_getm_notBefore(own), 0) &&
                X509_time_adj_ex(X509_getm_notAfter(own), 3650, 0, NULL) &&
                X509_set_pubkey(own, key) && X509_sign(own, key, EVP_sha256()) &&
                SSL_CTX_use_certificate(tls->context, own) &&
                SSL_CTX_use_PrivateKey(tls->context, key);
    return made ? SLV_OK : fail_openssl(SLV_E_INTERNAL, "cannot make a TLS certificate", err);
}

slv_status slv_tls_server_new(const slv_tls_files *files, slv_tls_protocol protocol, slv_tls **tls,
                              slv_error *err)
{
    if (!files->cert && !files->key) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "a TLS server needs a certificate and its key");
    }
    const char *alpn = protocol == SLV_TLS_HTTP1 ? alpn_http1 : alpn_h2;
    return make(TLS_server_method(), alpn, files, SLV_EMPTY, tls, err);
}

slv_status slv_tls_check_files(const slv_tls_files *files, slv_error *err)
{
    SLV_AUTO(slv_tls_freep) slv_tls *trial = NULL;
    return make(TLS_client_method(), alpn_h2, files, SLV_EMPTY, &trial, err);
}

static int64_t unix_s_of(const ASN1_TIME *time)
{
    struct tm parts;
    return ASN1_TIME_to_tm(time, &parts) ? timegm(&parts) : 0;
}

int64_t slv_tls_expires_s(const slv_tls *tls)
{
    SLV_AUTO(SSL_CTX_freep) SSL_CTX *context = current_context(tls);
    return unix_s_of(X509_get0_notAfter(SSL_CTX_get0_certificate(context)));
}

slv_status slv_tls_hash_certificate(const slv_tls *tls, uint8_t *hash, slv_error *err)
{
    SLV_AUTO(SSL_CTX_freep) SSL_CTX *context = current_context(tls);
    return X509_digest(SSL_CTX_get0_certificate(context), EVP_sha256(), hash, NULL)
               ? SLV_OK
               : fail_openssl(SLV_E_INTERNAL, "cannot hash the TLS certificate", err);
}

slv_status slv_tls_check_dates(const slv_tls *tls, slv_error *err)
{
    SLV_AUTO(SSL_CTX_freep) SSL_CTX *context = current_context(tls);
    const X509 *own = SSL_CTX_get0_certificate(context);
    if (!own) {
        return SLV_OK;
    }
    int64_t from_s = unix_s_of(X509_get0_notBefore(own));
    int64_t until_s = unix_s_of(X509_get0_notAfter(own));
    int64_t now_s = slv_clock_unix_s();
    if (now_s < from_s || now_s > until_s) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("renew it, or check this machine's clock"),
                        "the TLS certificate %s is valid only from %s to %s", tls->files.cert,
                        slv_time_text(from_s).text, slv_time_text(until_s).text);
    }
    return SLV_OK;
}

slv_status slv_tls_reload(slv_tls *tls, slv_error *err)
{
    SLV_AUTO(slv_tls_freep) slv_tls *fresh = NULL;
    SLV_TRY(make(tls->method, tls->alpn, &tls->files, SLV_EMPTY, &fresh, err));
    SLV_TRY(slv_tls_check_dates(fresh, err));
    pthread_mutex_lock(&context_lock);
    SSL_CTX *old = tls->context;
    tls->context = fresh->context;
    pthread_mutex_unlock(&context_lock);
    fresh->context = old;
    return SLV_OK;
}

void slv_tls_free(slv_tls *tls)
{
    if (tls) {
        SSL_CTX_free(tls->context);
        free(tls);
    }
}

/* Only subject alternative names count, as in Fabric. SNI is for names, not for addresses. Neither
 * has the dot that ends an absolute name (RFC 6066, 3). */
static bool expect_server(SSL *session, const char *given)
{
    size_t len = strlen(given);
    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    slv_write(&text, SLV_VIEW(given, len > 1 && given[len - 1] == '.' ? len - 1 : len));
    if (slv_writer_check(&text, NULL) != SLV_OK) {
        return false;
    }
    const char *name = slv_writer_text(&text);
    X509_VERIFY_PARAM *checks = SSL_get0_param(session);
    X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT |
                                                X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return X509_VERIFY_PARAM_set1_ip_asc(checks, name) ||
           (X509_VERIFY_PARAM_set1_host(checks, name, 0) &&
            SSL_set_tlsext_host_name(session, name));
}

slv_status slv_tls_session_new(const slv_tls *tls, const char *server_name, SSL **session,
                               slv_error *err)
{
    SLV_AUTO(SSL_CTX_freep) SSL_CTX *context = current_context(tls);
    SLV_AUTO(SSL_freep) SSL *made = SSL_new(context);
    if (!made) {
        return fail_openssl(SLV_E_INTERNAL, "cannot start TLS", err);
    }
    if (SSL_is_server(made)) {
        SSL_set_accept_state(made);
    } else if (!server_name || !*server_name) { /* OpenSSL would then check no name at all */
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "TLS needs the server's name");
    } else if (expect_server(made, server_name) &&
               SSL_set_alpn_protos(made, (const uint8_t *)alpn_h2, sizeof alpn_h2 - 1) == 0) {
        SSL_set_connect_state(made);
    } else {
        return fail_openssl(SLV_E_INTERNAL, "cannot start TLS", err);
    }
    *session = SLV_TAKE(made);
    return SLV_OK;
}
