/* TLS 1.2 and 1.3 for HTTP/2 and HTTP/1.1, from OpenSSL. The key exchange is X25519MLKEM768 where
 * both sides have it, which on this side takes OpenSSL 3.5. */
#ifndef SLV_NET_TLS_H
#define SLV_NET_TLS_H

#include <openssl/types.h>

#include "base/bytes.h"

/* Paths of PEM files. */
typedef struct slv_tls_files {
    const char *ca;   /* what the other side's certificate must chain to */
    const char *cert; /* ours, then any intermediates */
    const char *key;
} slv_tls_files;

typedef enum slv_tls_protocol {
    SLV_TLS_HTTP2,
    SLV_TLS_HTTP1,
} slv_tls_protocol;

/* Settings that any number of connections and threads share. A session keeps what it needs. */
typedef struct slv_tls slv_tls;

/* A client needs `ca`; `cert` and `key` are for mutual TLS. */
SLV_MUST_CHECK slv_status slv_tls_client_new(const slv_tls_files *files, slv_tls **tls,
                                             slv_error *err);
/* The same, with the CA certificates in PEM. `ca` then only names them in an error. */
SLV_MUST_CHECK slv_status slv_tls_client_new_trusting(const slv_tls_files *files, slv_view ca_pem,
                                                      slv_tls **tls, slv_error *err);
/* For a client that has no certificate, and a server that wants to see just any: makes one up. */
SLV_MUST_CHECK slv_status slv_tls_make_up_certificate(slv_tls *tls, slv_error *err);
/* A server needs `cert` and `key`. With `ca`, it demands a certificate of every client. */
SLV_MUST_CHECK slv_status slv_tls_server_new(const slv_tls_files *files, slv_tls_protocol protocol,
                                             slv_tls **tls, slv_error *err);
/* Refuses our own certificate, if there is one, unless it is valid now. */
SLV_MUST_CHECK slv_status slv_tls_check_dates(const slv_tls *tls, slv_error *err);
/* Reads the files again for new sessions, so their paths must have lasted. Other threads may be
 * using `tls`. After a failure, or with a certificate that is not valid now, nothing changes. */
SLV_MUST_CHECK slv_status slv_tls_reload(slv_tls *tls, slv_error *err);
/* Whether those of the files that are named can be used. */
SLV_MUST_CHECK slv_status slv_tls_check_files(const slv_tls_files *files, slv_error *err);
/* When our own certificate expires. */
int64_t slv_tls_expires_s(const slv_tls *tls);
/* The SHA-256 of our own certificate, as the other side gets it. */
SLV_MUST_CHECK slv_status slv_tls_hash_certificate(const slv_tls *tls, uint8_t *hash,
                                                   slv_error *err);
void slv_tls_free(slv_tls *tls);
SLV_DEFINE_AUTO(slv_tls, slv_tls_free)

/* Demands a good certificate of the other side, where the extended key usage "any" serves for TLS.
 * For a context that a library made; those of this file have it. */
void slv_tls_verify_as_fabric(SSL_CTX *context);

/* One connection's state, which the caller frees. A client passes the host name or IP address that
 * the server's certificate must hold; a server passes NULL. */
SLV_MUST_CHECK slv_status slv_tls_session_new(const slv_tls *tls, const char *server_name,
                                              SSL **session, slv_error *err);

/* Says why a session failed, in words for whoever configured it. `code` is from OpenSSL's error
 * queue. False, with `err` untouched, when TLS is not to blame. */
bool slv_tls_explain(SSL *session, unsigned long code, slv_error *err);

#endif
