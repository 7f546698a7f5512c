/* ML-DSA as a caller sees it. Needs no outside data. */
#include <pthread.h>
#include <stdlib.h>

#include "crypto/hash.h"
#include "crypto/mldsa/keys.h"
#include "support/mldsa.h"

static const uint8_t deterministic[SLV_MLDSA_RND_BYTES];

/* The key from the seed 00 01 ... 1f, and its signature of "selvage" in the context "test". */
typedef struct example {
    const slv_mldsa_params *params;
    slv_mldsa_private *key;
    uint8_t mu[SLV_MLDSA_MU_BYTES];
    uint8_t signature[SLV_MLDSA_SIGNATURE_MAX_BYTES + 1];
} example;

static example example_for(const slv_mldsa_params *params)
{
    example e = {.params = params};
    uint8_t seed[SLV_MLDSA_SEED_BYTES];
    for (size_t i = 0; i < sizeof seed; i++) {
        seed[i] = (uint8_t)i;
    }
    assert_ok(slv_mldsa_private_from_seed(params, seed, &e.key, &test_error));
    test_mldsa_mu(e.key->public, SLV_LITERAL("test"), SLV_LITERAL("selvage"), e.mu);
    slv_mldsa_sign(e.key, e.mu, deterministic, e.signature);
    return e;
}

static void for_each_set(void check(example *e))
{
    for (size_t set = 0; set < SLV_COUNT(test_mldsa_sets); set++) {
        example e = example_for(test_mldsa_sets[set]);
        check(&e);
        slv_mldsa_private_free(e.key);
    }
}

static slv_status verify_first(const example *e, size_t len)
{
    return slv_mldsa_verify(e->key->public, e->mu, SLV_VIEW(e->signature, len), &test_error);
}

static slv_status verify(const example *e)
{
    return verify_first(e, e->params->signature_bytes);
}

/* From OpenSSL 4.0.1: `openssl pkeyutl -sign -rawin -pkeyopt deterministic:1
 * -pkeyopt context-string:test | sha256sum`. */
BACKEND_TEST(signs_the_same_bytes_as_openssl)
{
    static const char *const digests[] = {
        "560e2f26cdf2b3ee2fc40646f2e852e79d698f9b7cd3e79f0e8de0f6b6cc9f14",
        "301a2720938f5a72607b6cc9ff7ec9a78ad597f8a12ae4f711e6a328975e7ca6",
        "f62e1b322e0ee4ead8c21aebb3ed4263f93ed69b93a91557a67b3cac8096aa73",
    };
    for (size_t set = 0; set < SLV_COUNT(digests); set++) {
        example e = example_for(test_mldsa_sets[set]);
        uint8_t digest[SLV_SHA256_BYTES];
        assert_ok(slv_hash_once(SLV_SHA256, SLV_VIEW(e.signature, e.params->signature_bytes),
                                digest, &test_error));
        assert_view_equal(SLV_VIEW_OF(digest), test_hex(digests[set]));
        assert_int_equal(e.signature[e.params->signature_bytes], 0);
        assert_ok(verify(&e));
        slv_mldsa_private_free(e.key);
    }
}

static void check_decoded_keys(example *e)
{
    SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *private = NULL;
    SLV_AUTO(slv_mldsa_public_freep) slv_mldsa_public *public = NULL;
    slv_view sk = slv_mldsa_private_bytes(e->key);
    slv_view pk = slv_mldsa_public_bytes(e->key->public);
    test_use_backend("portable");
    assert_ok(slv_mldsa_private_decode(e->params, sk, &private, &test_error));
    assert_ok(slv_mldsa_public_decode(e->params, pk, &public, &test_error));
    test_use_backend(e->key->public->backend->name);

    uint8_t rnd[SLV_MLDSA_RND_BYTES];
    uint8_t bytes[SLV_MLDSA_SIGNATURE_MAX_BYTES];
    slv_view signature = SLV_VIEW(bytes, e->params->signature_bytes);
    for (int i = 0; i < 50; i++) {
        test_random_bytes(rnd, sizeof rnd);
        slv_mldsa_sign(private, e->mu, rnd, bytes);
        assert_memory_not_equal(bytes, e->signature, signature.len);
        slv_mldsa_sign(e->key, e->mu, rnd, e->signature);
        assert_memory_equal(bytes, e->signature, signature.len);
        assert_ok(slv_mldsa_verify(public, e->mu, signature, &test_error));
    }
}

BACKEND_TEST(hedged_signatures_agree_with_those_of_a_decoded_portable_key)
{
    for_each_set(check_decoded_keys);
}

static void check_changes(example *e)
{
    size_t len = e->params->signature_bytes;
    assert_fails(verify_first(e, 0), SLV_E_VERIFY, "is 0 bytes");
    assert_fails(verify_first(e, len - 1), SLV_E_VERIFY, "bytes; an ml-dsa");
    assert_fails(verify_first(e, len + 1), SLV_E_VERIFY, "bytes; an ml-dsa");
    for (size_t i = 0; i < len; i++) {
        uint8_t bit = (uint8_t)(1 << i % 8);
        e->signature[i] ^= bit;
        assert_int_equal(verify(e), SLV_E_VERIFY);
        e->signature[i] ^= bit;
    }
    assert_ok(verify(e));
    e->mu[SLV_MLDSA_MU_BYTES - 1] ^= 1;
    assert_fails(verify(e), SLV_E_VERIFY, "does not match");
}

BACKEND_TEST(refuses_a_change_to_any_byte_or_to_the_length)
{
    for_each_set(check_changes);
}

static slv_status decode_changed(const example *e, size_t at, uint8_t value)
{
    SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *key = NULL;
    uint8_t sk[SLV_MLDSA_PRIVATE_MAX_BYTES];
    memcpy(sk, e->key->sk, e->params->private_bytes);
    sk[at] = value;
    return slv_mldsa_private_decode(e->params, SLV_VIEW(sk, e->params->private_bytes), &key,
                                    &test_error);
}

static void check_bad_keys(example *e)
{
    const uint8_t *sk = e->key->sk;
    size_t last = e->params->private_bytes - 1;
    size_t last_of_s2 = last - e->params->k * SLV_PACKED_BYTES(SLV_T0_BITS);
    assert_fails(decode_changed(e, 0, sk[0] ^ 1), SLV_E_FORMAT, "t0 does not follow");
    assert_fails(decode_changed(e, SLV_SK_TR_AT, sk[SLV_SK_TR_AT] ^ 1), SLV_E_FORMAT, "tr is not");
    assert_fails(decode_changed(e, SLV_SK_S_AT, (uint8_t)(2 * e->params->eta + 1)), SLV_E_FORMAT,
                 "out of range");
    assert_fails(decode_changed(e, last_of_s2, 0xff), SLV_E_FORMAT, "out of range");
    assert_fails(decode_changed(e, last, sk[last] ^ 1), SLV_E_FORMAT, "t0 does not follow");

    slv_mldsa_private *private = NULL;
    slv_mldsa_public *public = NULL;
    assert_fails(slv_mldsa_private_decode(e->params, SLV_VIEW(sk, last), &private, &test_error),
                 SLV_E_FORMAT, "bytes; an expanded ml-dsa");
    assert_fails(slv_mldsa_public_decode(e->params, SLV_EMPTY, &public, &test_error), SLV_E_FORMAT,
                 "is 0 bytes");
}

BACKEND_TEST(refuses_inconsistent_keys)
{
    for_each_set(check_bad_keys);
}

BACKEND_TEST(limits_the_context_to_255_bytes)
{
    static const uint8_t context[256];
    example e = example_for(&slv_mldsa_44);
    slv_mldsa_mu hash;
    assert_ok(slv_mldsa_mu_start(&hash, e.key->public, SLV_VIEW(context, 255), &test_error));
    assert_fails(slv_mldsa_mu_start(&hash, e.key->public, SLV_VIEW_OF(context), &test_error),
                 SLV_E_LIMIT, "256 bytes");
    slv_mldsa_private_free(e.key);
}

/* Gives NULL if a signature differs: cmocka's assertions belong to the main thread. */
static void *sign_again_and_again(void *argument)
{
    const example *e = argument;
    uint8_t shared[SLV_MLDSA_SIGNATURE_MAX_BYTES];
    uint8_t own[SLV_MLDSA_SIGNATURE_MAX_BYTES];
    for (int i = 0; i < 50; i++) {
        SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *copy = NULL;
        if (slv_mldsa_private_decode(e->params, slv_mldsa_private_bytes(e->key), &copy, NULL)) {
            return NULL;
        }
        slv_mldsa_sign(e->key, e->mu, deterministic, shared);
        slv_mldsa_sign(copy, e->mu, deterministic, own);
        if (memcmp(shared, e->signature, e->params->signature_bytes) != 0 ||
            memcmp(own, e->signature, e->params->signature_bytes) != 0) {
            return NULL;
        }
    }
    return argument;
}

BACKEND_TEST(serves_several_threads_with_small_stacks)
{
    example e = example_for(&slv_mldsa_87);
    pthread_t threads[4];
    pthread_attr_t small;
    assert_int_equal(pthread_attr_init(&small), 0);
    assert_int_equal(pthread_attr_setstacksize(&small, 128 << 10), 0);
    for (size_t i = 0; i < SLV_COUNT(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], &small, sign_again_and_again, &e), 0);
    }
    for (size_t i = 0; i < SLV_COUNT(threads); i++) {
        void *result = NULL;
        assert_int_equal(pthread_join(threads[i], &result), 0);
        assert_non_null(result);
    }
    pthread_attr_destroy(&small);
    slv_mldsa_private_free(e.key);
}

TEST(makes_no_key_on_an_unknown_back_end)
{
    slv_mldsa_private *key = NULL;
    assert_int_equal(setenv("SELVAGE_BACKEND", "avx3", 1), 0);
    assert_fails(slv_mldsa_private_from_seed(&slv_mldsa_65, deterministic, &key, &test_error),
                 SLV_E_USAGE, "unknown back end, \"avx3\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(signs_the_same_bytes_as_openssl),
        ON_EACH_BACKEND(hedged_signatures_agree_with_those_of_a_decoded_portable_key),
        ON_EACH_BACKEND(refuses_a_change_to_any_byte_or_to_the_length),
        ON_EACH_BACKEND(refuses_inconsistent_keys),
        ON_EACH_BACKEND(limits_the_context_to_255_bytes),
        ON_EACH_BACKEND(serves_several_threads_with_small_stacks),
        cmocka_unit_test(makes_no_key_on_an_unknown_back_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
