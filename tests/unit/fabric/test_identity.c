#include <openssl/ecdsa.h>
#include <openssl/obj_mac.h>
#include <openssl/pem.h>

#include "fabric/identity.h"
#include "fabric/proposal.h"
#include "support/support.h"

#define MESSAGE    SLV_LITERAL("a proposal")
#define VALID_FROM 1700000000
#define VALID_TO   1800000000

typedef struct credential {
    slv_writer certificate;
    slv_writer key;
} credential;

static void credential_clear(credential *made)
{
    slv_writer_clear(&made->certificate);
    slv_writer_clear(&made->key);
}

static void drain(BIO *from, slv_writer *to)
{
    char *text = NULL;
    long len = BIO_get_mem_data(from, &text);
    slv_write(to, SLV_VIEW(text, (size_t)len));
    BIO_reset(from);
}

/* `curve` is NULL for Ed25519. */
static credential self_signed(const char *curve)
{
    EVP_PKEY *key = curve ? EVP_PKEY_Q_keygen(NULL, NULL, "EC", curve)
                          : EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
    X509 *certificate = X509_new();
    X509_set_pubkey(certificate, key);
    ASN1_TIME_set(X509_getm_notBefore(certificate), VALID_FROM);
    ASN1_TIME_set(X509_getm_notAfter(certificate), VALID_TO);
    assert_true(X509_sign(certificate, key, curve ? EVP_sha256() : NULL) > 0);

    credential made = {0};
    BIO *pem = BIO_new(BIO_s_mem());
    assert_true(PEM_write_bio_X509(pem, certificate));
    drain(pem, &made.certificate);
    assert_true(PEM_write_bio_PrivateKey(pem, key, NULL, NULL, 0, NULL, NULL));
    drain(pem, &made.key);
    BIO_free(pem);
    X509_free(certificate);
    EVP_PKEY_free(key);
    return made;
}

static slv_identity *new_identity(const char *curve)
{
    SLV_AUTO(credential_clear) credential made = self_signed(curve);
    slv_identity *identity = NULL;
    assert_ok(slv_identity_from_pem("Org1MSP", slv_writer_view(&made.certificate),
                                    slv_writer_view(&made.key), &identity, &test_error));
    return identity;
}

static slv_status verify(const slv_identity *identity, slv_view message, slv_view signature)
{
    return slv_identity_verify(slv_identity_certificate_pem(identity), message, signature,
                               &test_error);
}

TEST(the_creator_holds_the_msp_id_and_the_certificate)
{
    SLV_AUTO(slv_identity_freep) slv_identity *identity = new_identity("P-256");
    slv_creator creator;
    assert_ok(slv_creator_parse(slv_identity_creator(identity), &creator, &test_error));
    assert_view_equal(creator.msp_id, SLV_LITERAL("Org1MSP"));
    assert_view_equal(creator.certificate, slv_identity_certificate_pem(identity));
}

TEST(passes_over_the_request_that_a_certificate_was_issued_for)
{
    SLV_AUTO(credential_clear) credential made = self_signed("P-256");
    SLV_AUTO(slv_writer_clear) slv_writer bundle = {0};
    slv_write_text(&bundle, "-----BEGIN CERTIFICATE REQUEST-----\nMAA=\n"
                            "-----END CERTIFICATE REQUEST-----\n");
    slv_write(&bundle, slv_writer_view(&made.certificate));
    SLV_AUTO(slv_identity_freep) slv_identity *identity = NULL;
    assert_ok(slv_identity_from_pem("Org1MSP", slv_writer_view(&bundle), slv_writer_view(&made.key),
                                    &identity, &test_error));
    assert_view_equal(slv_identity_certificate_pem(identity), slv_writer_view(&made.certificate));
}

TEST(signatures_hold_for_their_own_message_and_key_only)
{
    const char *curves[] = {"P-256", "P-384", "P-521", NULL};
    for (size_t i = 0; i < SLV_COUNT(curves); i++) {
        SLV_AUTO(slv_identity_freep) slv_identity *identity = new_identity(curves[i]);
        SLV_AUTO(slv_identity_freep) slv_identity *other = new_identity(curves[i]);
        SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
        assert_ok(slv_identity_sign(identity, MESSAGE, &signature, &test_error));
        slv_view good = slv_writer_view(&signature);
        assert_ok(verify(identity, MESSAGE, good));
        assert_fails(verify(identity, SLV_LITERAL("another"), good), SLV_E_VERIFY, "not match");
        assert_fails(verify(other, MESSAGE, good), SLV_E_VERIFY, "not match");
        assert_fails(verify(identity, MESSAGE, SLV_EMPTY), SLV_E_VERIFY, "not match");
        slv_write_u8(&signature, 0);
        assert_fails(verify(identity, MESSAGE, slv_writer_view(&signature)), SLV_E_VERIFY, "match");
    }
}

/* Checks that S is low, and replaces the signature with its high twin. */
static void raise_s(slv_writer *signature)
{
    const uint8_t *next = signature->data;
    ECDSA_SIG *pair = d2i_ECDSA_SIG(NULL, &next, (long)signature->len);
    EC_GROUP *group = EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1);
    BIGNUM *high = BN_new();
    BN_sub(high, EC_GROUP_get0_order(group), ECDSA_SIG_get0_s(pair));
    assert_true(BN_cmp(ECDSA_SIG_get0_s(pair), high) < 0);
    ECDSA_SIG_set0(pair, BN_dup(ECDSA_SIG_get0_r(pair)), high);

    slv_writer_truncate(signature, 0);
    uint8_t *space = slv_write_space(signature, (size_t)i2d_ECDSA_SIG(pair, NULL));
    i2d_ECDSA_SIG(pair, &space);
    EC_GROUP_free(group);
    ECDSA_SIG_free(pair);
}

TEST(s_is_always_low_and_its_high_twin_is_refused)
{
    SLV_AUTO(slv_identity_freep) slv_identity *identity = new_identity("P-256");
    for (int i = 0; i < 64; i++) { /* OpenSSL gives a high S half of the time */
        SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
        assert_ok(slv_identity_sign(identity, MESSAGE, &signature, &test_error));
        raise_s(&signature);
        assert_fails(verify(identity, MESSAGE, slv_writer_view(&signature)), SLV_E_VERIFY,
                     "high S");
    }
}

TEST(refuses_the_key_of_another_certificate)
{
    SLV_AUTO(credential_clear) credential ours = self_signed("P-256");
    SLV_AUTO(credential_clear) credential theirs = self_signed("P-256");
    slv_identity *identity = NULL;
    assert_fails(slv_identity_from_pem("Org1MSP", slv_writer_view(&ours.certificate),
                                       slv_writer_view(&theirs.key), &identity, &test_error),
                 SLV_E_VERIFY, "does not belong");
    assert_null(identity);
}

TEST(both_dates_of_a_certificate_are_inclusive)
{
    SLV_AUTO(slv_identity_freep) slv_identity *identity = new_identity("P-256");
    assert_ok(slv_identity_check_dates(identity, VALID_FROM, &test_error));
    assert_ok(slv_identity_check_dates(identity, VALID_TO, &test_error));
    assert_fails(slv_identity_check_dates(identity, VALID_FROM - 1, &test_error),
                 SLV_E_UNAUTHENTICATED, "not valid until 2023-11-14T22:13:20Z");
    assert_fails(slv_identity_check_dates(identity, VALID_TO + 1, &test_error),
                 SLV_E_UNAUTHENTICATED, "expired at 2027-01-15T08:00:00Z");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_creator_holds_the_msp_id_and_the_certificate),
        cmocka_unit_test(passes_over_the_request_that_a_certificate_was_issued_for),
        cmocka_unit_test(signatures_hold_for_their_own_message_and_key_only),
        cmocka_unit_test(s_is_always_low_and_its_high_twin_is_refused),
        cmocka_unit_test(refuses_the_key_of_another_certificate),
        cmocka_unit_test(both_dates_of_a_certificate_are_inclusive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
