/* A back end that gives a wrong answer gets no key. The linker's --wrap plants the faults. */
#include "support/keys.h"
#include "support/mldsa.h"

static enum {
    NO_FAULT,
    SIGNS_WRONGLY,
    REFUSES_ALL,
    ACCEPTS_ALL,
} fault;
static int signatures;

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker chooses these names */
__typeof__(slv_mldsa_sign) __real_slv_mldsa_sign, __wrap_slv_mldsa_sign;
__typeof__(slv_mldsa_verify) __real_slv_mldsa_verify, __wrap_slv_mldsa_verify;

void __wrap_slv_mldsa_sign(const slv_mldsa_private *key, const uint8_t mu[SLV_MLDSA_MU_BYTES],
                           const uint8_t rnd[SLV_MLDSA_RND_BYTES], uint8_t *signature)
{
    /* The wrong signature still verifies: only a known answer can tell. */
    const uint8_t other[SLV_MLDSA_RND_BYTES] = {1};
    __real_slv_mldsa_sign(key, mu, fault == SIGNS_WRONGLY ? other : rnd, signature);
    signatures++;
}

slv_status __wrap_slv_mldsa_verify(const slv_mldsa_public *key,
                                   const uint8_t mu[SLV_MLDSA_MU_BYTES], slv_view signature,
                                   slv_error *err)
{
    if (fault == REFUSES_ALL || fault == ACCEPTS_ALL) {
        return fault == ACCEPTS_ALL ? SLV_OK : SLV_E_VERIFY;
    }
    return __real_slv_mldsa_verify(key, mu, signature, err);
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */

BACKEND_TEST(each_set_is_tested_until_it_passes_and_not_after)
{
    const slv_algorithm algorithms[] = {SLV_ML_DSA_44, SLV_ML_DSA_65, SLV_ML_DSA_87};
    for (size_t i = 0; i < SLV_COUNT(algorithms); i++) {
        slv_key *key = NULL;
        fault = SIGNS_WRONGLY;
        assert_fails(slv_key_generate(algorithms[i], &key, &test_error), SLV_E_INTERNAL,
                     "back end: the self-test failed: its signature is not the known answer");
        fault = REFUSES_ALL;
        assert_fails(slv_key_generate(algorithms[i], &key, &test_error), SLV_E_INTERNAL,
                     "it refuses a good signature");
        fault = ACCEPTS_ALL;
        assert_fails(slv_key_generate(algorithms[i], &key, &test_error), SLV_E_INTERNAL,
                     "it does not refuse");
        assert_null(key);

        fault = NO_FAULT;
        signatures = 0;
        slv_key_free(test_key_generate(algorithms[i]));
        slv_key_free(test_key_generate(algorithms[i]));
        assert_int_equal(signatures, 1);
    }
}

/* The key is made on one back end, so that the other meets it untested. */
TEST(a_faulty_verifier_gives_no_verdict)
{
    test_use_backend("avx2");
    SLV_AUTO(slv_key_freep) slv_key *pair = test_key_generate(SLV_ML_DSA_65);
    test_use_backend("portable");
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_public_half(pair);
    fault = ACCEPTS_ALL;
    assert_fails(slv_key_verify(key, SLV_EMPTY, SLV_EMPTY, SLV_EMPTY, &test_error), SLV_E_INTERNAL,
                 "ml-dsa-65 on the portable back end: the self-test failed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(each_set_is_tested_until_it_passes_and_not_after),
        cmocka_unit_test(a_faulty_verifier_gives_no_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
