/* The short cuts for keys that are used once or many at a time give the same answers. */
#include <pthread.h>

#include "crypto/mldsa/keys.h"
#include "support/mldsa.h"

#define THREADS 4

typedef struct signed_mu {
    slv_mldsa_public *key; /* decoded, and not yet used */
    uint8_t mu[SLV_MLDSA_MU_BYTES];
    uint8_t bytes[SLV_MLDSA_SIGNATURE_MAX_BYTES];
    size_t len;
} signed_mu;

static void sign_at_random(const slv_mldsa_params *params, signed_mu *out)
{
    uint8_t seed[SLV_MLDSA_SEED_BYTES];
    uint8_t pk[SLV_MLDSA_PUBLIC_MAX_BYTES];
    test_random_bytes(seed, sizeof seed);
    test_random_bytes(out->mu, sizeof out->mu);
    SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *key = NULL;
    assert_ok(slv_mldsa_private_from_seed(params, seed, &key, &test_error));
    slv_mldsa_sign(key, out->mu, seed, out->bytes);
    out->len = params->signature_bytes;

    assert_ok(slv_mldsa_pk_from_seed(params, seed, pk, &test_error));
    slv_view derived = SLV_VIEW(pk, params->public_bytes);
    assert_view_equal(derived, slv_mldsa_public_bytes(key->public));
    assert_ok(slv_mldsa_public_decode(params, derived, &out->key, &test_error));
}

static slv_status verify(const signed_mu *s)
{
    return slv_mldsa_verify(s->key, s->mu, SLV_VIEW(s->bytes, s->len), NULL);
}

BACKEND_TEST(keeps_the_matrix_from_the_second_use)
{
    for (size_t set = 0; set < SLV_COUNT(test_mldsa_sets); set++) {
        signed_mu s;
        sign_at_random(test_mldsa_sets[set], &s);
        for (int use = 1; use <= 3; use++) {
            assert_int_equal(verify(&s), SLV_OK);
            assert_int_equal(s.key->matrix != NULL, use >= 2);
        }
        slv_mldsa_public_free(s.key);
    }
}

static void *verify_thrice(void *argument)
{
    bool good = true;
    for (int use = 0; use < 3; use++) {
        good &= verify(argument) == SLV_OK;
    }
    return good ? argument : NULL;
}

BACKEND_TEST(lets_threads_race_to_expand_a_key)
{
    for (int race = 0; race < 20; race++) {
        signed_mu s;
        pthread_t threads[THREADS];
        sign_at_random(&slv_mldsa_87, &s);
        for (size_t i = 0; i < THREADS; i++) {
            assert_int_equal(pthread_create(&threads[i], NULL, verify_thrice, &s), 0);
        }
        for (size_t i = 0; i < THREADS; i++) {
            void *result = NULL;
            assert_int_equal(pthread_join(threads[i], &result), 0);
            assert_non_null(result);
        }
        slv_mldsa_public_free(s.key);
    }
}

/* Spoils a signature half of the time, at each stage that can refuse it. */
static slv_status maybe_spoil(signed_mu *s)
{
    switch (test_random_between(0, 7)) {
    case 0:
        s->len--;
        return SLV_E_VERIFY;
    case 1:
        s->bytes[s->len - 1] = 0xff; /* too many hints */
        return SLV_E_VERIFY;
    case 2:
        s->bytes[s->key->params->c_tilde_bytes - 1] ^= 1;
        return SLV_E_VERIFY;
    case 3:
        s->mu[0] ^= 1;
        return SLV_E_VERIFY;
    default:
        return SLV_OK;
    }
}

BACKEND_TEST(judges_each_signature_of_a_mixed_batch_by_itself)
{
    for (size_t batch = 0; batch < 200; batch++) {
        size_t count = 1 + batch % SLV_MLDSA_BATCH;
        signed_mu s[SLV_MLDSA_BATCH];
        slv_status wanted[SLV_MLDSA_BATCH];
        slv_mldsa_claim claims[SLV_MLDSA_BATCH];
        for (size_t i = 0; i < count; i++) {
            sign_at_random(test_mldsa_sets[test_random_between(0, 2)], &s[i]);
            wanted[i] = maybe_spoil(&s[i]);
            claims[i] =
                (slv_mldsa_claim){.key = s[i].key, .signature = SLV_VIEW(s[i].bytes, s[i].len)};
            memcpy(claims[i].mu, s[i].mu, sizeof s[i].mu);
        }
        slv_mldsa_verify_batch(claims, count);
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(claims[i].status, wanted[i]);
            slv_mldsa_public_free(s[i].key);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(keeps_the_matrix_from_the_second_use),
        ON_EACH_BACKEND(lets_threads_race_to_expand_a_key),
        ON_EACH_BACKEND(judges_each_signature_of_a_mixed_batch_by_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
