#include "fabric/identity.h"

#include <stdlib.h>

#include "base/clock.h"
#include "crypto/encoding/pem.h"
#include "crypto/openssl.h"
#include "fabric/certificate.h"
#include "fabric/proto.h"
#include "fabric/proto/common.pb-c.h"
#include "fabric/x509.h"

struct slv_identity {
    char *msp_id;
    X509 *certificate;
    EVP_PKEY *key;
    slv_writer certificate_pem;
    slv_writer creator;
};

/* The PEM is written afresh, so that a comment, a chain or a key that shares the certificate's file
 * never reaches the ledger. */
static slv_status take_certificate(slv_identity *identity, slv_view pem, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    SLV_TRY(slv_certificate_find(pem, &der, err));
    SLV_TRY(slv_x509_decode_der(slv_writer_view(&der), &identity->certificate, err));
    SLV_TRY(slv_x509_check_key(identity->certificate, err));
    slv_pem_write(&identity->certificate_pem, "CERTIFICATE", slv_writer_view(&der));
    return slv_writer_check(&identity->certificate_pem, err);
}

static slv_status take_key(slv_identity *identity, slv_view pem, slv_error *err)
{
    SLV_TRY(slv_x509_decode_private_key(pem, &identity->key, err));
    if (X509_check_private_key(identity->certificate, identity->key) != 1) {
        return slv_fail_openssl(err, SLV_E_VERIFY, SLV_NO_HINT,
                                "the private key does not belong to the certificate");
    }
    return SLV_OK;
}

static slv_status serialise(slv_identity *identity, slv_error *err)
{
    Fabric__SerializedIdentity creator = FABRIC__SERIALIZED_IDENTITY__INIT;
    creator.msp_id = slv_proto_text(identity->msp_id);
    creator.certificate = slv_proto_bytes(slv_identity_certificate_pem(identity));
    slv_proto_write(&identity->creator, &creator.base);
    return slv_writer_check(&identity->creator, err);
}

slv_status slv_identity_from_pem(const char *msp_id, slv_view certificate_pem, slv_view key_pem,
                                 slv_identity **identity, slv_error *err)
{
    SLV_AUTO(slv_identity_freep) slv_identity *made = calloc(1, sizeof *made);
    if (made) {
        made->msp_id = strdup(msp_id);
    }
    if (!made || !made->msp_id) {
        return slv_fail_memory(err);
    }
    SLV_TRY(take_certificate(made, certificate_pem, err));
    SLV_TRY(take_key(made, key_pem, err));
    SLV_TRY(serialise(made, err));
    *identity = SLV_TAKE(made);
    return SLV_OK;
}

void slv_identity_free(slv_identity *identity)
{
    if (!identity) {
        return;
    }
    free(identity->msp_id);
    X509_free(identity->certificate);
    EVP_PKEY_free(identity->key);
    slv_writer_clear(&identity->certificate_pem);
    slv_writer_clear(&identity->creator);
    free(identity);
}

const char *slv_identity_msp_id(const slv_identity *identity)
{
    return identity->msp_id;
}

slv_view slv_identity_certificate_pem(const slv_identity *identity)
{
    return slv_writer_view(&identity->certificate_pem);
}

slv_view slv_identity_creator(const slv_identity *identity)
{
    return slv_writer_view(&identity->creator);
}

static slv_status read_date(const ASN1_TIME *date, int64_t *unix_s, slv_error *err)
{
    struct tm fields;
    if (!ASN1_TIME_to_tm(date, &fields)) {
        return slv_fail_openssl(err, SLV_E_FORMAT, SLV_NO_HINT,
                                "the certificate has a malformed date");
    }
    *unix_s = timegm(&fields);
    return SLV_OK;
}

slv_status slv_identity_check_dates(const slv_identity *identity, int64_t now_unix_s,
                                    slv_error *err)
{
    int64_t from = 0;
    int64_t until = 0;
    SLV_TRY(read_date(X509_get0_notBefore(identity->certificate), &from, err));
    SLV_TRY(read_date(X509_get0_notAfter(identity->certificate), &until, err));
    if (now_unix_s > until) {
        return slv_fail(err, SLV_E_UNAUTHENTICATED,
                        SLV_HINT("get a new certificate from your organisation's CA"),
                        "the certificate expired at %s", slv_time_text(until).text);
    }
    if (now_unix_s < from) {
        return slv_fail(err, SLV_E_UNAUTHENTICATED, SLV_HINT("check this machine's clock"),
                        "the certificate is not valid until %s", slv_time_text(from).text);
    }
    return SLV_OK;
}

slv_status slv_identity_sign(const slv_identity *identity, slv_view message, slv_writer *signature,
                             slv_error *err)
{
    return slv_x509_sign(identity->key, message, signature, err);
}

slv_status slv_identity_verify(slv_view certificate_pem, slv_view message, slv_view signature,
                               slv_error *err)
{
    SLV_AUTO(X509_freep) X509 *certificate = NULL;
    SLV_TRY(slv_x509_decode(certificate_pem, &certificate, err));
    SLV_TRY(slv_x509_check_key(certificate, err));
    return slv_x509_verify(X509_get0_pubkey(certificate), EVP_sha256(), message, signature, err);
}
