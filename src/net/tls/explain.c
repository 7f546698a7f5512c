/* OpenSSL's errors, turned into what is wrong with the set-up. "It" is the other side. */
#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "net/tls/tls.h"

#define NAMES_SHOWN 8

typedef struct explanation {
    long code;
    const char *cause;
    const char *hint;
} explanation;

#define UNTRUSTED "its certificate is not from the CA that is trusted here", "check the TLS CA file"
#define NOT_TLS   "it does not speak TLS", "turn TLS on at both ends, or off at both"

static const explanation of_certificates[] = {
    {X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT, UNTRUSTED},
    {X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY, UNTRUSTED},
    {X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE, UNTRUSTED},
    {X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT, UNTRUSTED},
    {X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN, UNTRUSTED},
    {X509_V_ERR_CERT_SIGNATURE_FAILURE, UNTRUSTED}, /* a CA made anew under its old name */
    {X509_V_ERR_CERT_HAS_EXPIRED, "its certificate, or its CA's, has expired",
     "renew it, or check this machine's clock"},
    {X509_V_ERR_CERT_NOT_YET_VALID, "its certificate, or its CA's, is not valid yet",
     "check both machines' clocks"},
    {X509_V_ERR_INVALID_PURPOSE, "its certificate is not meant for its side of TLS",
     "use a TLS certificate, not a signing one"},
    {0},
};

static const explanation of_protocol[] = {
    {SSL_R_WRONG_VERSION_NUMBER, NOT_TLS},
    {SSL_R_PACKET_LENGTH_TOO_LONG, NOT_TLS},
    {SSL_R_HTTP_REQUEST, NOT_TLS},
    {SSL_R_PEER_DID_NOT_RETURN_A_CERTIFICATE, "it sent no client certificate",
     "give it a certificate and key for mutual TLS"},
    {SSL_R_TLSV13_ALERT_CERTIFICATE_REQUIRED, "it requires a client certificate",
     "set a TLS client certificate and key"},
    {SSL_R_TLSV1_ALERT_UNKNOWN_CA, "it does not trust the CA of our certificate",
     "check the TLS CA on its side"},
    {SSL_R_SSLV3_ALERT_BAD_CERTIFICATE, "it refused our certificate, or wanted one",
     "check the certificate's CA, names and dates against what it expects"},
    {SSL_R_SSLV3_ALERT_CERTIFICATE_EXPIRED, "it finds our certificate expired", "renew it"},
    {SSL_R_NO_APPLICATION_PROTOCOL, "it does not offer our version of HTTP",
     "gRPC takes HTTP/2, and the signer HTTP/1.1"},
    {SSL_R_TLSV1_ALERT_NO_APPLICATION_PROTOCOL, "it does not offer HTTP/2", "check the port"},
    {0},
};

static void explain(const explanation *known, long code, const char *otherwise, slv_error *err)
{
    while (known->cause && known->code != code) {
        known++;
    }
    slv_error_set(err, SLV_E_UNAVAILABLE, known->hint, "%s",
                  known->cause ? known->cause : otherwise);
}

static void write_name(slv_writer *out, const GENERAL_NAME *name)
{
    int type = 0;
    const ASN1_STRING *value = GENERAL_NAME_get0_value(name, &type);
    if (type != GEN_DNS && type != GEN_IPADD) {
        return;
    }
    slv_view text = SLV_VIEW(ASN1_STRING_get0_data(value), (size_t)ASN1_STRING_length(value));
    char ip[INET6_ADDRSTRLEN];
    if (type == GEN_IPADD) {
        if (text.len != sizeof(struct in_addr) && text.len != sizeof(struct in6_addr)) {
            return;
        }
        int family = text.len == sizeof(struct in_addr) ? AF_INET : AF_INET6;
        text = slv_view_text(inet_ntop(family, text.data, ip, sizeof ip));
    }
    slv_write_format(out, "%s%.*s", out->len ? ", " : "", SLV_SHOW(text));
}

static void explain_wrong_name(SSL *session, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer held = {0};
    const X509 *leaf = sk_X509_value(SSL_get_peer_cert_chain(session), 0);
    GENERAL_NAMES *names = leaf ? X509_get_ext_d2i(leaf, NID_subject_alt_name, NULL, NULL) : NULL;
    for (int i = 0; i < sk_GENERAL_NAME_num(names) && i < NAMES_SHOWN; i++) {
        write_name(&held, sk_GENERAL_NAME_value(names, i));
    }
    GENERAL_NAMES_free(names);

    const char *host = X509_VERIFY_PARAM_get0_host(SSL_get0_param(session), 0);
    char *ip = host ? NULL : X509_VERIFY_PARAM_get1_ip_asc(SSL_get0_param(session));
    slv_error_set(err, SLV_E_UNAVAILABLE,
                  SLV_HINT("connect by a name in the certificate, or set the TLS server name"),
                  "its certificate is for %s, not for %.*s",
                  held.len ? slv_writer_text(&held) : "no host",
                  SLV_SHOW(slv_view_text(host ? host : ip)));
    OPENSSL_free(ip);
}

bool slv_tls_explain(SSL *session, unsigned long code, slv_error *err)
{
    long verdict = SSL_get_verify_result(session);
    if (verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH) {
        explain_wrong_name(session, err);
    } else if (verdict != X509_V_OK) {
        explain(of_certificates, verdict, X509_verify_cert_error_string(verdict), err);
    } else if (code != 0 && !ERR_SYSTEM_ERROR(code)) {
        const char *reason = ERR_reason_error_string(code);
        explain(of_protocol, ERR_GET_LIB(code) == ERR_LIB_SSL ? ERR_GET_REASON(code) : 0,
                reason ? reason : "OpenSSL gives no reason", err);
    } else {
        return false;
    }
    slv_error_prefix(err, "TLS failed");
    return true;
}
