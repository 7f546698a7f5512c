#include <openssl/err.h>

#include "crypto/encoding/der.h"
#include "crypto/hash.h"
#include "support/keys.h"

#define RFC9881(name) test_data_file("vectors/rfc9881/" name)

/* For input that must be refused. No refusal may leave a key, or anything in OpenSSL's queue. */
static slv_status decode(slv_view encoded, const char *passphrase)
{
    slv_key *key = NULL;
    slv_status status = slv_key_decode(encoded, slv_view_text(passphrase), &key, &test_error);
    assert_null(key);
    assert_int_equal(ERR_peek_error(), 0);
    return status;
}

static slv_status decode_public(slv_view der)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    return slv_key_decode_public(der, &key, &test_error);
}

static void assert_reads_as(slv_view encoded, const slv_key *wanted)
{
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_decode(encoded);
    assert_view_equal(slv_key_public_der(key), slv_key_public_der(wanted));
    assert_int_equal(slv_key_algorithm(key), slv_key_algorithm(wanted));
    assert_int_equal(slv_key_is_private(key), slv_key_is_private(wanted));
}

static slv_writer private_pem(const slv_key *key)
{
    slv_writer pem = {0};
    assert_ok(slv_key_encode_private_pem(key, &pem, &test_error));
    assert_true(pem.secret);
    return pem;
}

TEST(every_form_in_rfc_9881_is_one_key)
{
    const slv_view forms[] = {RFC9881("ML-DSA-65-seed.priv"), RFC9881("ML-DSA-65-expanded.priv"),
                              RFC9881("ML-DSA-65-both.priv"), RFC9881("ML-DSA-65.pub"),
                              RFC9881("ML-DSA-65.crt")};
    for (size_t i = 0; i < SLV_COUNT(forms); i++) {
        SLV_AUTO(slv_key_freep) slv_key *key = test_key_decode(forms[i]);
        SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
        assert_ok(slv_key_encode_public_pem(key, &pem, &test_error));
        assert_view_equal(slv_writer_view(&pem), RFC9881("ML-DSA-65.pub"));
        assert_int_equal(slv_key_is_private(key), i < 3);
    }
}

TEST(writes_the_seed_form_whenever_it_has_the_seed)
{
    SLV_AUTO(slv_key_freep) slv_key *both = test_key_decode(RFC9881("ML-DSA-65-both.priv"));
    SLV_AUTO(slv_writer_clear) slv_writer seed = private_pem(both);
    assert_view_equal(slv_writer_view(&seed), RFC9881("ML-DSA-65-seed.priv"));
    SLV_AUTO(slv_key_freep) slv_key *seedless = test_key_decode(RFC9881("ML-DSA-65-expanded.priv"));
    SLV_AUTO(slv_writer_clear) slv_writer expanded = private_pem(seedless);
    assert_view_equal(slv_writer_view(&expanded), RFC9881("ML-DSA-65-expanded.priv"));
}

TEST(refuses_rfc_9881s_inconsistent_keys)
{
    assert_fails(decode(RFC9881("bad-ML-DSA-44-1.priv"), ""), SLV_E_FORMAT, "seed does not give");
    assert_fails(decode(RFC9881("bad-ML-DSA-44-2.priv"), ""), SLV_E_FORMAT, "tr is not the hash");
    assert_fails(decode(RFC9881("bad-ML-DSA-44-3.priv"), ""), SLV_E_FORMAT, "t0 does not follow");
}

TEST(reads_what_it_writes)
{
    for (slv_algorithm algorithm = SLV_ML_DSA_44; algorithm <= SLV_ECDSA_P256; algorithm++) {
        SLV_AUTO(slv_key_freep) slv_key *pair = test_key_generate(algorithm);
        SLV_AUTO(slv_writer_clear) slv_writer out = private_pem(pair);
        assert_reads_as(slv_writer_view(&out), pair);
        slv_writer_truncate(&out, 0);
        assert_ok(slv_key_encode_private_der(pair, &out, &test_error));
        assert_reads_as(slv_writer_view(&out), pair);

        SLV_AUTO(slv_key_freep) slv_key *key = test_key_public_half(pair);
        slv_writer_truncate(&out, 0);
        assert_ok(slv_key_encode_public_pem(pair, &out, &test_error));
        assert_reads_as(slv_writer_view(&out), key);
        assert_fails(slv_key_encode_private_pem(key, &out, &test_error), SLV_E_USAGE, "public key");

        uint8_t hash[SLV_SHA384_BYTES];
        assert_ok(slv_hash_once(SLV_SHA384, slv_key_public_der(pair), hash, &test_error));
        assert_view_equal(slv_key_id(key), SLV_VIEW(hash, SLV_KEY_ID_BYTES));
    }
}

TEST(an_encrypted_key_needs_its_passphrase)
{
    SLV_AUTO(slv_key_freep) slv_key *pair = test_key_generate(SLV_ML_DSA_65);
    SLV_AUTO(slv_writer_clear) slv_writer pem = {0};
    assert_fails(slv_key_encode_encrypted_pem(pair, SLV_EMPTY, &pem, &test_error), SLV_E_USAGE,
                 "empty");
    assert_ok(slv_key_encode_encrypted_pem(pair, SLV_LITERAL("right"), &pem, &test_error));
    assert_fails(decode(slv_writer_view(&pem), ""), SLV_E_UNAUTHENTICATED, "no passphrase");
    assert_fails(decode(slv_writer_view(&pem), "wrong"), SLV_E_UNAUTHENTICATED, "is wrong");
    SLV_AUTO(slv_key_freep) slv_key *read = NULL;
    assert_ok(slv_key_decode(slv_writer_view(&pem), SLV_LITERAL("right"), &read, &test_error));
    assert_view_equal(slv_key_id(read), slv_key_id(pair));
}

TEST(refuses_a_key_that_would_take_hours_to_decrypt)
{
    /* PBES2 { PBKDF2 { salt, 2^31 - 1 iterations }, AES-256-CBC }, and one block. */
    slv_view der = test_hex("305f304b06092a864886f70d01050d303e301d06092a864886f70d01050c3010"
                            "0408000000000000000002047fffffff301d060960864801650304012a0410"
                            "00000000000000000000000000000000041000000000000000000000000000000000");
    assert_fails(decode(der, "any"), SLV_E_LIMIT, "10000000 PBKDF2 iterations");
}

TEST(refuses_every_truncation_and_any_extension)
{
    for (slv_algorithm algorithm = SLV_ML_DSA_44; algorithm <= SLV_ECDSA_P256; algorithm++) {
        SLV_AUTO(slv_key_freep) slv_key *pair = test_key_generate(algorithm);
        SLV_AUTO(slv_writer_clear) slv_writer der = {0};
        assert_ok(slv_key_encode_private_der(pair, &der, &test_error));
        for (size_t len = 0; len < der.len; len++) {
            assert_fails(decode(SLV_VIEW(der.data, len), ""), SLV_E_FORMAT, "");
        }
        slv_write_u8(&der, 0);
        assert_fails(decode(slv_writer_view(&der), ""), SLV_E_FORMAT, "whole DER");
        slv_view spki = slv_key_public_der(pair);
        for (size_t len = 0; len < spki.len; len++) {
            assert_fails(decode_public(slv_view_head(spki, len)), SLV_E_FORMAT, "");
        }
    }
}

TEST(a_changed_byte_never_gives_the_same_private_key)
{
    for (slv_algorithm algorithm = SLV_ML_DSA_44; algorithm <= SLV_ECDSA_P256; algorithm++) {
        SLV_AUTO(slv_key_freep) slv_key *pair = test_key_generate(algorithm);
        SLV_AUTO(slv_writer_clear) slv_writer der = {0};
        assert_ok(slv_key_encode_private_der(pair, &der, &test_error));
        size_t accepted_unchanged = 0;
        for (size_t i = 0; i < der.len; i++) {
            der.data[i] ^= 0x84;
            SLV_AUTO(slv_key_freep) slv_key *key = NULL;
            if (slv_key_decode(slv_writer_view(&der), SLV_EMPTY, &key, NULL) == SLV_OK) {
                accepted_unchanged += slv_view_equal(slv_key_id(key), slv_key_id(pair));
            }
            assert_int_equal(ERR_peek_error(), 0);
            der.data[i] ^= 0x84;
        }
        /* One exception each: OpenSSL ignores the version of an ECPrivateKey, and a lone seed's tag
         * becomes that of an OCTET STRING, which is a layout too. */
        assert_int_equal(accepted_unchanged, 1);
    }
}

/* PKCS #8 version 2: the same fields, then attributes and a public key. */
static slv_writer with_public_key(const slv_key *pair, const slv_key *claimed)
{
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    assert_ok(slv_key_encode_private_der(pair, &der, &test_error));
    slv_view old;
    assert_ok(slv_der_unwrap(slv_writer_view(&der), SLV_DER_SEQUENCE, "key", &old, &test_error));
    SLV_AUTO(slv_writer_clear) slv_writer bits = {0};
    slv_write_u8(&bits, 0);
    slv_write(&bits, slv_key_public_raw(claimed));
    SLV_AUTO(slv_writer_clear) slv_writer fields = {0};
    slv_write(&fields, test_hex("020101"));
    slv_write(&fields, slv_view_skip(old, fields.len));
    slv_der_write(&fields, SLV_DER_CONSTRUCTED_0, SLV_EMPTY);
    slv_der_write_nested(&fields, SLV_DER_IMPLICIT_1, &bits);
    slv_writer out = {0};
    slv_der_write_nested(&out, SLV_DER_SEQUENCE, &fields);
    return out;
}

TEST(checks_the_public_key_that_pkcs8_carries)
{
    for (slv_algorithm algorithm = SLV_ML_DSA_44; algorithm <= SLV_ECDSA_P256; algorithm++) {
        SLV_AUTO(slv_key_freep) slv_key *pair = test_key_generate(algorithm);
        SLV_AUTO(slv_key_freep) slv_key *other = test_key_generate(algorithm);
        SLV_AUTO(slv_writer_clear) slv_writer good = with_public_key(pair, pair);
        SLV_AUTO(slv_writer_clear) slv_writer bad = with_public_key(pair, other);
        assert_reads_as(slv_writer_view(&good), pair);
        assert_fails(decode(slv_writer_view(&bad), ""), SLV_E_FORMAT,
                     "does not give its public key");
    }
}

/* The generator of P-256, whose y is odd. */
#define P256 "301306072a8648ce3d020106082a8648ce3d030107"
#define X    "6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296"
#define Y    "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5"

TEST(a_public_key_has_one_encoding)
{
    slv_view canonical = test_hex("3059" P256 "03420004" X Y);
    assert_ok(decode_public(canonical));
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_decode(canonical);
    const char *others[] = {
        "308159" P256 "03420004" X Y, /* a long length */
        "305a" P256 "0381420004" X Y, /* another */
        "3039" P256 "03220003" X,     /* a compressed point */
        "3059" P256 "03420007" X Y,   /* a hybrid one */
    };
    for (size_t i = 0; i < SLV_COUNT(others); i++) {
        assert_fails(decode_public(test_hex(others[i])), SLV_E_FORMAT, "canonical");
        assert_reads_as(test_hex(others[i]), key);
    }
}

TEST(refuses_malformed_public_keys)
{
    assert_fails(decode_public(test_hex("3059" P256 "03420004" X Y "00")), SLV_E_FORMAT,
                 "stray bytes");
    assert_fails(decode_public(test_hex("3080" P256 "03420004" X Y "0000")), SLV_E_FORMAT,
                 "bad length");
    assert_fails(decode_public(test_hex("3059" P256 "03420104" X Y)), SLV_E_FORMAT, "whole bytes");
    assert_fails(decode_public(test_hex("3059" P256 "03420004" X X)), SLV_E_FORMAT, "not a point");
    assert_fails(decode_public(test_hex("3019" P256 "03020000")), SLV_E_FORMAT, "not a point");
    assert_fails(decode_public(test_hex("3011300b060960864801650304031203020000")), SLV_E_FORMAT,
                 "wrong length for an ml-dsa-65");
    assert_fails(decode_public(test_hex("3013300d0609608648016503040312050003020000")),
                 SLV_E_FORMAT, "parameters");
    assert_fails(decode_public(test_hex("302a300506032b6570032100" X)), SLV_E_UNSUPPORTED,
                 "ED25519");
}

TEST(bytes_from_other_parties_are_never_pem_or_private)
{
    SLV_AUTO(slv_key_freep) slv_key *pair = test_key_generate(SLV_ML_DSA_44);
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    assert_ok(slv_key_encode_public_pem(pair, &out, &test_error));
    assert_fails(decode_public(slv_writer_view(&out)), SLV_E_FORMAT,
                 "SubjectPublicKeyInfo is missing");
    slv_writer_truncate(&out, 0);
    assert_ok(slv_key_encode_private_der(pair, &out, &test_error));
    assert_fails(decode_public(slv_writer_view(&out)), SLV_E_FORMAT, "algorithm is missing");
}

TEST(refuses_ecdsa_numbers_out_of_range)
{
    const char *zero = "30310201010420"
                       "0000000000000000000000000000000000000000000000000000000000000000"
                       "a00a06082a8648ce3d030107";
    const char *beyond = "30310201010420"
                         "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff"
                         "a00a06082a8648ce3d030107";
    const char *other_point = "30770201010420" X "a00a06082a8648ce3d030107a14403420004" X Y;
    assert_fails(decode(test_hex(zero), ""), SLV_E_FORMAT, "ECDSA");
    assert_fails(decode(test_hex(beyond), ""), SLV_E_FORMAT, "ECDSA");
    assert_fails(decode(test_hex(other_point), ""), SLV_E_FORMAT, "inconsistent");
}

TEST(names_what_is_wrong_with_pem)
{
    const char *cases[][2] = {
        {"", "empty"},
        {"hello\n", "neither PEM nor"},
        {"-----BEGIN PRIVATE KEY-----\nMAA=\n", "no END line"},
        {"-----BEGIN PRIVATE KEY-----\nMAA=\n-----END PUBLIC KEY-----\n", "no END line"},
        {"-----BEGIN PRIVATE KEY\nMAA=\n-----END PRIVATE KEY-----\n", "BEGIN line is damaged"},
        {"-----BEGIN PRIVATE KEY-----\n-----END PRIVATE KEY-----\n", "not base64"},
        {"-----BEGIN PRIVATE KEY-----\nMA*A\n-----END PRIVATE KEY-----\n", "not base64"},
        {"-----BEGIN PRIVATE KEY-----\nM=AA\n-----END PRIVATE KEY-----\n", "not base64"},
        {"-----BEGIN PRIVATE KEY-----\nMA=A\n-----END PRIVATE KEY-----\n", "not base64"},
        {"-----BEGIN PRIVATE KEY-----\nMAA=\n-----END PRIVATE KEY-----\n",
         "start of the key is missing"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        assert_fails(decode(slv_view_text(cases[i][0]), ""), SLV_E_FORMAT, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_in_rfc_9881_is_one_key),
        cmocka_unit_test(writes_the_seed_form_whenever_it_has_the_seed),
        cmocka_unit_test(refuses_rfc_9881s_inconsistent_keys),
        cmocka_unit_test(reads_what_it_writes),
        cmocka_unit_test(an_encrypted_key_needs_its_passphrase),
        cmocka_unit_test(refuses_a_key_that_would_take_hours_to_decrypt),
        cmocka_unit_test(refuses_every_truncation_and_any_extension),
        cmocka_unit_test(a_changed_byte_never_gives_the_same_private_key),
        cmocka_unit_test(checks_the_public_key_that_pkcs8_carries),
        cmocka_unit_test(a_public_key_has_one_encoding),
        cmocka_unit_test(refuses_malformed_public_keys),
        cmocka_unit_test(bytes_from_other_parties_are_never_pem_or_private),
        cmocka_unit_test(refuses_ecdsa_numbers_out_of_range),
        cmocka_unit_test(names_what_is_wrong_with_pem),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
