/* The channel's orderer and its genesis block. Ed25519 makes both the same in every run. */
#include <openssl/pem.h>

#include "base/pb.h"
#include "crypto/encoding/pem.h"
#include "fabric/block_writer.h"
#include "fabric/x509.h"
#include "harness/cast.h"
#include "harness/fuzz.h"

SLV_DEFINE_AUTO(BIO, BIO_free)

static EVP_PKEY *orderer_key(void)
{
    static const uint8_t seed[32] = {1};
    static EVP_PKEY *key;
    key = key ? key : EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, seed, sizeof seed);
    REQUIRE(key);
    return key;
}

static bool set_name(X509_NAME *name, const char *common)
{
    return X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_UTF8, (const uint8_t *)common, -1, -1,
                                      0);
}

/* The CA and the orderer share their key. As the CA's certificate is of version 1, it is a CA's. */
static void write_certificate(slv_writer *pem, const char *common)
{
    SLV_AUTO(X509_freep) X509 *made = X509_new();
    REQUIRE(made && set_name(X509_get_subject_name(made), common) &&
            set_name(X509_get_issuer_name(made), "ca") &&
            ASN1_TIME_set(X509_getm_notBefore(made), 0) &&
            ASN1_TIME_set(X509_getm_notAfter(made), CAST_NOW_S) &&
            X509_set_pubkey(made, orderer_key()) && X509_sign(made, orderer_key(), NULL));
    uint8_t *der = NULL;
    int len = i2d_X509(made, &der);
    REQUIRE(len > 0);
    slv_pem_write(pem, "CERTIFICATE", SLV_VIEW(der, (size_t)len));
    OPENSSL_free(der);
}

const slv_identity *cast_orderer(void)
{
    static slv_identity *orderer;
    if (!orderer) {
        SLV_AUTO(slv_writer_clear) slv_writer certificate = {0};
        SLV_AUTO(BIO_freep) BIO *key = BIO_new(BIO_s_mem());
        write_certificate(&certificate, "orderer");
        REQUIRE(key && PEM_write_bio_PrivateKey(key, orderer_key(), NULL, NULL, 0, NULL, NULL));
        char *text;
        size_t len = (size_t)BIO_get_mem_data(key, &text);
        MUST(slv_identity_from_pem("OrdererMSP", slv_writer_view(&certificate), SLV_VIEW(text, len),
                                   &orderer, ERR));
    }
    return orderer;
}

/* Makes `message` field `number` of a new one, after a field 1 with `first` unless that is empty.
 */
static void wrap(slv_writer *message, slv_view first, uint32_t number)
{
    slv_writer outer = {0};
    slv_pb_write_bytes(&outer, 1, first);
    slv_pb_write_nested(&outer, number, message);
    slv_writer_clear(message);
    *message = outer;
}

static void write_configuration(slv_writer *out)
{
    write_certificate(out, "ca");
    wrap(out, SLV_LITERAL("OrdererMSP"), 2); /* FabricMSPConfig */
    wrap(out, SLV_EMPTY, 2);                 /* MSPConfig */
    wrap(out, SLV_EMPTY, 2);                 /* ConfigValue */
    wrap(out, SLV_LITERAL("MSP"), 2);
    wrap(out, SLV_EMPTY, 3); /* the organisation's ConfigGroup */
    wrap(out, SLV_LITERAL("OrdererOrg"), 2);
    wrap(out, SLV_EMPTY, 2); /* the ordering service's */
    wrap(out, SLV_LITERAL("Orderer"), 2);
    wrap(out, SLV_EMPTY, 2);                                  /* the channel's */
    wrap(out, SLV_EMPTY, 2);                                  /* Config */
    wrap(out, SLV_EMPTY, 1);                                  /* ConfigEnvelope */
    wrap(out, SLV_LITERAL("\x0a\x07\x08\x01\x22\x03lab"), 2); /* a Payload of type CONFIG */
    wrap(out, SLV_EMPTY, 1);                                  /* Envelope */
}

const slv_block *cast_genesis(void)
{
    static slv_writer storage;
    static slv_block block;
    if (!storage.len) {
        SLV_AUTO(slv_writer_clear) slv_writer configuration = {0};
        write_configuration(&configuration);
        const slv_view envelope = slv_writer_view(&configuration);
        const slv_block_draft draft = {.envelopes = &envelope,
                                       .envelope_count = 1,
                                       .metadata[SLV_BLOCK_VALIDATION_CODES] = SLV_LITERAL("\0")};
        MUST(slv_block_build(&draft, &storage, &block, ERR));
    }
    return &block;
}
