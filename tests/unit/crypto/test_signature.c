#include <pthread.h>

#include "crypto/hash.h"
#include "support/keys.h"

#define MESSAGE SLV_LITERAL("pay 10 to alice")
#define CONTEXT SLV_LITERAL("test")

static slv_writer sign(const slv_key *key, slv_signing signing)
{
    slv_writer signature = {0};
    assert_ok(slv_key_sign(key, MESSAGE, CONTEXT, signing, &signature, &test_error));
    return signature;
}

static slv_status verify(const slv_key *key, slv_view signature)
{
    return slv_key_verify(key, MESSAGE, CONTEXT, signature, &test_error);
}

TEST(binds_key_message_and_context)
{
    for (slv_algorithm algorithm = SLV_ML_DSA_44; algorithm <= SLV_ECDSA_P256; algorithm++) {
        SLV_AUTO(slv_key_freep) slv_key *pair = test_key_generate(algorithm);
        SLV_AUTO(slv_key_freep) slv_key *key = test_key_public_half(pair);
        SLV_AUTO(slv_key_freep) slv_key *stranger = test_key_generate(algorithm);
        SLV_AUTO(slv_writer_clear) slv_writer made = sign(pair, SLV_HEDGED);
        slv_view signature = slv_writer_view(&made);
        assert_ok(verify(pair, signature));
        assert_ok(verify(key, signature));
        assert_fails(verify(stranger, signature), SLV_E_VERIFY, "");
        assert_fails(
            slv_key_verify(key, SLV_LITERAL("pay 11 to alice"), CONTEXT, signature, &test_error),
            SLV_E_VERIFY, "");
        assert_fails(slv_key_verify(key, MESSAGE, SLV_EMPTY, signature, &test_error), SLV_E_VERIFY,
                     "");
        assert_fails(slv_key_verify(key, SLV_LITERAL("tpay 10 to alice"), SLV_LITERAL("tes"),
                                    signature, &test_error),
                     SLV_E_VERIFY, "");
    }
}

TEST(a_batch_judges_every_claim_and_names_the_first_failure)
{
    slv_key *keys[11];
    slv_writer signatures[SLV_COUNT(keys)];
    slv_claim claims[SLV_COUNT(keys)];
    for (size_t i = 0; i < SLV_COUNT(keys); i++) {
        keys[i] = test_key_generate((slv_algorithm)(SLV_ML_DSA_44 + i % 5));
        signatures[i] = sign(keys[i], SLV_HEDGED);
        claims[i] =
            (slv_claim){keys[i], MESSAGE, CONTEXT, slv_writer_view(&signatures[i]), SLV_E_INTERNAL};
    }
    assert_ok(slv_key_verify_batch(NULL, 0, &test_error));
    assert_ok(slv_key_verify_batch(claims, SLV_COUNT(claims), &test_error));

    const uint8_t too_long[SLV_CONTEXT_MAX_BYTES + 1] = {0};
    const slv_status wanted[SLV_COUNT(keys)] = {
        [2] = SLV_E_VERIFY, [3] = SLV_E_VERIFY, [6] = SLV_E_LIMIT, [10] = SLV_E_VERIFY};
    claims[2].signature.len--;
    claims[3].signature.len--; /* the ECDSA half of a composite */
    claims[6].context = SLV_VIEW_OF(too_long);
    claims[10].message = SLV_LITERAL("pay 11 to alice");
    assert_fails(slv_key_verify_batch(claims, SLV_COUNT(claims), &test_error), SLV_E_VERIFY,
                 "claim 2: the signature is 4626 bytes");
    for (size_t i = 0; i < SLV_COUNT(keys); i++) {
        assert_int_equal(claims[i].status, wanted[i]);
        slv_key_free(keys[i]);
        slv_writer_clear(&signatures[i]);
    }
}

TEST(rejects_cut_extended_and_altered_signatures)
{
    for (slv_algorithm algorithm = SLV_ML_DSA_44; algorithm <= SLV_ECDSA_P256; algorithm++) {
        SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(algorithm);
        SLV_AUTO(slv_writer_clear) slv_writer signature = sign(key, SLV_HEDGED);
        assert_fails(verify(key, SLV_EMPTY), SLV_E_VERIFY, "");
        for (size_t len = 1; len < signature.len; len++) {
            /* A composite's ML-DSA half alone is among these. */
            assert_fails(verify(key, SLV_VIEW(signature.data, len)), SLV_E_VERIFY, "");
        }
        const size_t places[] = {0, signature.len / 2, signature.len - 1};
        for (size_t i = 0; i < SLV_COUNT(places); i++) {
            signature.data[places[i]] ^= 1;
            assert_fails(verify(key, slv_writer_view(&signature)), SLV_E_VERIFY, "");
            signature.data[places[i]] ^= 1;
        }
        slv_write_u8(&signature, 0);
        assert_fails(verify(key, slv_writer_view(&signature)), SLV_E_VERIFY, "");
    }
}

static void check_published_case(const cJSON *line)
{
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_decode(test_hex_field(line, "cert"));
    SLV_AUTO(slv_key_freep) slv_key *pair = test_key_decode(test_hex_field(line, "sk_pkcs8"));
    assert_view_equal(slv_key_public_raw(key), test_hex_field(line, "pk"));
    assert_view_equal(slv_key_public_der(pair), slv_key_public_der(key));
    SLV_AUTO(slv_writer_clear) slv_writer der = {0};
    assert_ok(slv_key_encode_private_der(pair, &der, &test_error));
    assert_view_equal(slv_writer_view(&der), test_hex_field(line, "sk_pkcs8"));

    slv_view message = test_hex_field(line, "msg");
    slv_view context = test_hex_field(line, "ctx");
    assert_ok(slv_key_verify(key, message, SLV_EMPTY, test_hex_field(line, "sig"), &test_error));
    assert_ok(
        slv_key_verify(key, message, context, test_hex_field(line, "sig_with_ctx"), &test_error));
    assert_fails(slv_key_verify(key, message, context, test_hex_field(line, "sig"), &test_error),
                 SLV_E_VERIFY, "");
}

TEST(passes_the_composite_drafts_vectors)
{
    cJSON *lines = test_data_lines("vectors/composite.jsonl");
    size_t passed = 0;
    for (size_t i = 0; i < slv_json_count(lines); i++) {
        const cJSON *line = slv_json_at(lines, i);
        if (slv_view_is(slv_json_view(slv_json_get(line, "oid")), "1.3.6.1.5.5.7.6.49")) {
            slv_key *key = NULL;
            assert_fails(
                slv_key_decode(test_hex_field(line, "sk_pkcs8"), SLV_EMPTY, &key, &test_error),
                SLV_E_UNSUPPORTED, "is not supported");
        } else {
            check_published_case(line);
            passed++;
        }
    }
    assert_int_equal(passed, 3);
    cJSON_Delete(lines);
}

TEST(hedges_unless_asked_not_to)
{
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(SLV_ML_DSA_65);
    for (slv_signing signing = SLV_HEDGED; signing <= SLV_DETERMINISTIC; signing++) {
        SLV_AUTO(slv_writer_clear) slv_writer first = sign(key, signing);
        SLV_AUTO(slv_writer_clear) slv_writer second = sign(key, signing);
        assert_int_equal(slv_view_equal(slv_writer_view(&first), slv_writer_view(&second)),
                         signing == SLV_DETERMINISTIC);
    }
}

TEST(refuses_what_a_key_cannot_do)
{
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    const uint8_t zeros[SLV_CONTEXT_MAX_BYTES + 1] = {0};
    slv_view mu = SLV_VIEW(zeros, SLV_MU_BYTES);
    for (slv_algorithm algorithm = SLV_ML_DSA_44; algorithm <= SLV_ECDSA_P256; algorithm++) {
        SLV_AUTO(slv_key_freep) slv_key *pair = test_key_generate(algorithm);
        SLV_AUTO(slv_key_freep) slv_key *key = test_key_public_half(pair);
        assert_fails(slv_key_sign(key, MESSAGE, CONTEXT, SLV_HEDGED, &out, &test_error),
                     SLV_E_USAGE, "public key");
        assert_fails(slv_key_sign(pair, MESSAGE, SLV_VIEW_OF(zeros), SLV_HEDGED, &out, &test_error),
                     SLV_E_LIMIT, "the limit is 255");
        if (algorithm >= SLV_ML_DSA_65_ECDSA_P256) {
            assert_fails(slv_key_sign(pair, MESSAGE, CONTEXT, SLV_DETERMINISTIC, &out, &test_error),
                         SLV_E_USAGE, "deterministic");
            assert_fails(slv_key_sign_mu(pair, mu, SLV_HEDGED, &out, &test_error), SLV_E_USAGE,
                         "external mu");
        } else {
            assert_fails(slv_key_sign_mu(pair, slv_view_skip(mu, 1), SLV_HEDGED, &out, &test_error),
                         SLV_E_FORMAT, "mu is 63 bytes");
        }
        if (algorithm != SLV_ECDSA_P256) {
            assert_fails(slv_key_sign_digest(pair, mu, &out, &test_error), SLV_E_USAGE,
                         "needs an ecdsa-p256 key");
        }
        assert_int_equal(out.len, 0);
    }
}

static slv_message *message_split_at(const slv_key *key, size_t at)
{
    slv_message *message = NULL;
    assert_ok(slv_message_new(key, CONTEXT, &message, &test_error));
    slv_message_add(message, slv_view_head(MESSAGE, at));
    slv_message_add(message, slv_view_skip(MESSAGE, at));
    return message;
}

TEST(a_message_in_pieces_is_the_same_message)
{
    for (slv_algorithm algorithm = SLV_ML_DSA_44; algorithm <= SLV_ECDSA_P256; algorithm++) {
        SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(algorithm);
        SLV_AUTO(slv_message_freep) slv_message *sent = message_split_at(key, 3);
        SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
        assert_ok(slv_message_sign(sent, SLV_HEDGED, &signature, &test_error));
        assert_ok(verify(key, slv_writer_view(&signature)));
        for (size_t at = 0; at <= MESSAGE.len; at++) {
            SLV_AUTO(slv_message_freep) slv_message *received = message_split_at(key, at);
            assert_ok(slv_message_verify(received, slv_writer_view(&signature), &test_error));
        }
        slv_message_add(sent, MESSAGE);
        assert_fails(slv_message_verify(sent, slv_writer_view(&signature), &test_error),
                     SLV_E_USAGE, "already ended");
    }
}

TEST(external_mu_gives_the_ordinary_signature)
{
    SLV_AUTO(slv_key_freep) slv_key *pair = test_key_generate(SLV_ML_DSA_44);
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_public_half(pair);
    SLV_AUTO(slv_message_freep) slv_message *message = message_split_at(key, 0);
    uint8_t mu[SLV_MU_BYTES];
    assert_ok(slv_message_mu(message, mu, &test_error));
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    assert_ok(slv_key_sign_mu(pair, SLV_VIEW_OF(mu), SLV_DETERMINISTIC, &signature, &test_error));
    SLV_AUTO(slv_writer_clear) slv_writer ordinary = sign(pair, SLV_DETERMINISTIC);
    assert_view_equal(slv_writer_view(&signature), slv_writer_view(&ordinary));
    assert_ok(slv_key_verify_mu(key, SLV_VIEW_OF(mu), slv_writer_view(&signature), &test_error));
    mu[SLV_MU_BYTES - 1] ^= 1;
    assert_fails(slv_key_verify_mu(key, SLV_VIEW_OF(mu), slv_writer_view(&signature), &test_error),
                 SLV_E_VERIFY, "");
}

TEST(ecdsa_signs_the_prefixed_context_and_the_message)
{
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(SLV_ECDSA_P256);
    uint8_t digest[SLV_SHA256_BYTES];
    assert_ok(
        slv_hash_once(SLV_SHA256, SLV_LITERAL("\0\0\0\4testpay 10 to alice"), digest, &test_error));
    SLV_AUTO(slv_writer_clear) slv_writer signature = sign(key, SLV_HEDGED);
    assert_ok(
        slv_key_verify_digest(key, SLV_VIEW_OF(digest), slv_writer_view(&signature), &test_error));
    slv_writer_truncate(&signature, 0);
    assert_ok(slv_key_sign_digest(key, SLV_VIEW_OF(digest), &signature, &test_error));
    assert_ok(verify(key, slv_writer_view(&signature)));
    assert_fails(slv_key_sign_digest(key, SLV_VIEW(digest, 20), &signature, &test_error),
                 SLV_E_FORMAT, "the digest is 20 bytes");
}

typedef struct race {
    pthread_barrier_t start;
    const slv_key *key;
    slv_view signature;
} race;

/* Gives back its argument if the signature verifies. */
static void *verify_at_the_start(void *argument)
{
    race *shared = argument;
    pthread_barrier_wait(&shared->start);
    return slv_key_verify(shared->key, MESSAGE, CONTEXT, shared->signature, NULL) == SLV_OK ? shared
                                                                                            : NULL;
}

TEST(threads_share_the_first_use_of_a_public_key)
{
    SLV_AUTO(slv_key_freep) slv_key *pair = test_key_generate(SLV_ML_DSA_65_ECDSA_P256);
    SLV_AUTO(slv_writer_clear) slv_writer signature = sign(pair, SLV_HEDGED);
    for (int round = 0; round < 20; round++) {
        SLV_AUTO(slv_key_freep) slv_key *key = test_key_public_half(pair);
        race shared = {.key = key, .signature = slv_writer_view(&signature)};
        pthread_t threads[4];
        assert_int_equal(pthread_barrier_init(&shared.start, NULL, SLV_COUNT(threads)), 0);
        for (size_t i = 0; i < SLV_COUNT(threads); i++) {
            assert_int_equal(pthread_create(&threads[i], NULL, verify_at_the_start, &shared), 0);
        }
        for (size_t i = 0; i < SLV_COUNT(threads); i++) {
            void *verified = NULL;
            assert_int_equal(pthread_join(threads[i], &verified), 0);
            assert_non_null(verified);
        }
        pthread_barrier_destroy(&shared.start);
    }
}

TEST(names_algorithms_as_people_spell_them)
{
    slv_algorithm parsed;
    for (slv_algorithm algorithm = SLV_ML_DSA_44; algorithm <= SLV_ECDSA_P256; algorithm++) {
        assert_ok(slv_algorithm_parse(slv_algorithm_name(algorithm), &parsed, &test_error));
        assert_int_equal(parsed, algorithm);
        assert_int_equal(slv_algorithm_is_post_quantum(algorithm), algorithm != SLV_ECDSA_P256);
    }
    assert_ok(slv_algorithm_parse("MLDSA_87", &parsed, &test_error));
    assert_int_equal(parsed, SLV_ML_DSA_87);
    const char *unknown[] = {"", "-", "ml-dsa", "ml-dsa-6", "ml-dsa-655", "ml-dsa-65-ecdsa", "rsa"};
    for (size_t i = 0; i < SLV_COUNT(unknown); i++) {
        assert_fails(slv_algorithm_parse(unknown[i], &parsed, &test_error), SLV_E_UNSUPPORTED,
                     "unknown algorithm");
    }
    slv_key *key = NULL;
    assert_fails(slv_key_generate(0, &key, &test_error), SLV_E_UNSUPPORTED, "unknown algorithm 0");
    assert_false(slv_algorithm_is_post_quantum(0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binds_key_message_and_context),
        cmocka_unit_test(a_batch_judges_every_claim_and_names_the_first_failure),
        cmocka_unit_test(rejects_cut_extended_and_altered_signatures),
        cmocka_unit_test(passes_the_composite_drafts_vectors),
        cmocka_unit_test(hedges_unless_asked_not_to),
        cmocka_unit_test(refuses_what_a_key_cannot_do),
        cmocka_unit_test(a_message_in_pieces_is_the_same_message),
        cmocka_unit_test(external_mu_gives_the_ordinary_signature),
        cmocka_unit_test(ecdsa_signs_the_prefixed_context_and_the_message),
        cmocka_unit_test(threads_share_the_first_use_of_a_public_key),
        cmocka_unit_test(names_algorithms_as_people_spell_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
