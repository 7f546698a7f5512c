/* ML-DSA against NIST's ACVP cases and C2SP's accumulated digests. */
#include <stdlib.h>
#include <strings.h>

#include "support/mldsa.h"

static const slv_mldsa_params *params_of(const cJSON *line)
{
    const char *name = cJSON_GetStringValue(slv_json_get(line, "alg"));
    for (size_t i = 0; i < SLV_COUNT(test_mldsa_sets); i++) {
        if (strcasecmp(name, test_mldsa_sets[i]->name) == 0) {
            return test_mldsa_sets[i];
        }
    }
    fail_msg("unknown algorithm %s", name);
    abort();
}

static slv_mldsa_private *key_of(const cJSON *line)
{
    slv_mldsa_private *key = NULL;
    if (slv_json_get(line, "seed")) {
        slv_view seed = test_hex_field(line, "seed");
        assert_ok(slv_mldsa_private_from_seed(params_of(line), seed.data, &key, &test_error));
    } else {
        slv_view sk = test_hex_field(line, "sk");
        assert_ok(slv_mldsa_private_decode(params_of(line), sk, &key, &test_error));
    }
    return key;
}

static void mu_of(const cJSON *line, const slv_mldsa_public *key, uint8_t *mu)
{
    if (test_field_is(line, "mode", "mu")) {
        memcpy(mu, test_hex_field(line, "mu").data, SLV_MLDSA_MU_BYTES);
    } else if (test_field_is(line, "mode", "pure")) {
        test_mldsa_mu(key, test_hex_field(line, "ctx"), test_hex_field(line, "msg"), mu);
    } else {
        assert_true(test_field_is(line, "mode", "internal"));
        slv_mldsa_mu hash;
        slv_mldsa_mu_start_internal(&hash, key);
        slv_mldsa_mu_add(&hash, test_hex_field(line, "msg"));
        slv_mldsa_mu_finish(&hash, mu);
    }
}

/* Checks every case but those of HashML-DSA, which Selvage does not offer. */
static void check_cases(const char *file, void check(const cJSON *line))
{
    cJSON *lines = test_data_lines(file);
    size_t checked = 0;
    for (size_t i = 0; i < slv_json_count(lines); i++) {
        if (!test_field_is(slv_json_at(lines, i), "mode", "prehash")) {
            check(slv_json_at(lines, i));
            checked++;
        }
    }
    print_message("%s: %zu cases\n", file, checked);
    assert_true(checked > 0);
    cJSON_Delete(lines);
}

static void check_keygen(const cJSON *line)
{
    slv_mldsa_private *key = key_of(line);
    assert_view_equal(slv_mldsa_private_bytes(key), test_hex_field(line, "sk"));
    assert_view_equal(slv_mldsa_public_bytes(slv_mldsa_private_public(key)),
                      test_hex_field(line, "pk"));
    slv_mldsa_private_free(key);
}

static void check_signing(const cJSON *line)
{
    slv_mldsa_private *key = key_of(line);
    uint8_t mu[SLV_MLDSA_MU_BYTES];
    uint8_t bytes[SLV_MLDSA_SIGNATURE_MAX_BYTES];
    slv_view signature = SLV_VIEW(bytes, params_of(line)->signature_bytes);
    mu_of(line, slv_mldsa_private_public(key), mu);
    slv_mldsa_sign(key, mu, test_hex_field(line, "rnd").data, bytes);
    assert_view_equal(signature, test_hex_field(line, "sig"));
    assert_ok(slv_mldsa_verify(slv_mldsa_private_public(key), mu, signature, &test_error));
    slv_mldsa_private_free(key);
}

static void check_verifying(const cJSON *line)
{
    slv_mldsa_public *key = NULL;
    uint8_t mu[SLV_MLDSA_MU_BYTES];
    assert_ok(
        slv_mldsa_public_decode(params_of(line), test_hex_field(line, "pk"), &key, &test_error));
    mu_of(line, key, mu);
    assert_int_equal(slv_mldsa_verify(key, mu, test_hex_field(line, "sig"), NULL),
                     cJSON_IsTrue(slv_json_get(line, "valid")) ? SLV_OK : SLV_E_VERIFY);
    slv_mldsa_public_free(key);
}

BACKEND_TEST(generates_nists_keys)
{
    check_cases("vectors/acvp-keygen.jsonl", check_keygen);
}

BACKEND_TEST(makes_nists_signatures)
{
    check_cases("vectors/acvp-siggen.jsonl", check_signing);
    check_cases("vectors/acvp-siggen-seed.jsonl", check_signing);
}

BACKEND_TEST(gives_nists_verdicts)
{
    check_cases("vectors/acvp-sigver.jsonl", check_verifying);
}

static void accumulate_one(const slv_mldsa_params *params, slv_shake *seeds, slv_shake *results)
{
    const uint8_t rnd[SLV_MLDSA_RND_BYTES] = {0};
    uint8_t seed[SLV_MLDSA_SEED_BYTES];
    uint8_t mu[SLV_MLDSA_MU_BYTES];
    uint8_t bytes[SLV_MLDSA_SIGNATURE_MAX_BYTES];
    slv_view signature = SLV_VIEW(bytes, params->signature_bytes);
    slv_mldsa_private *key = NULL;

    slv_shake_squeeze(seeds, seed, sizeof seed);
    assert_ok(slv_mldsa_private_from_seed(params, seed, &key, &test_error));
    const slv_mldsa_public *public = slv_mldsa_private_public(key);
    test_mldsa_mu(public, SLV_EMPTY, SLV_EMPTY, mu);
    slv_mldsa_sign(key, mu, rnd, bytes);
    assert_ok(slv_mldsa_verify(public, mu, signature, &test_error));
    slv_shake_absorb(results, slv_mldsa_public_bytes(public));
    slv_shake_absorb(results, signature);
    slv_mldsa_private_free(key);
}

static void check_accumulated(const cJSON *line, int64_t iterations)
{
    slv_shake seeds;
    slv_shake results;
    uint8_t digest[32];
    slv_shake_start(&seeds, slv_keccak_portable, SLV_SHAKE128_RATE);
    slv_shake_start(&results, slv_keccak_portable, SLV_SHAKE128_RATE);
    for (int64_t i = 0; i < iterations; i++) {
        accumulate_one(params_of(line), &seeds, &results);
    }
    slv_shake_squeeze(&results, digest, sizeof digest);
    assert_view_equal(SLV_VIEW_OF(digest), test_hex_field(line, "hash"));
}

/* SELVAGE_TEST_ITERATIONS=10000 chooses the longer runs. */
BACKEND_TEST(reaches_the_accumulated_digests)
{
    const char *chosen = getenv("SELVAGE_TEST_ITERATIONS");
    int64_t iterations = chosen ? strtol(chosen, NULL, 10) : 100;
    cJSON *lines = test_data_lines("vectors/cctv-accumulated.jsonl");
    size_t checked = 0;
    for (size_t i = 0; i < slv_json_count(lines); i++) {
        const cJSON *line = slv_json_at(lines, i);
        if (test_field_is(line, "kind", "keygen-sign") &&
            slv_json_integer_value(slv_json_get(line, "iterations")) == iterations) {
            check_accumulated(line, iterations);
            checked++;
        }
    }
    assert_int_equal(checked, SLV_COUNT(test_mldsa_sets));
    cJSON_Delete(lines);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(generates_nists_keys),
        ON_EACH_BACKEND(makes_nists_signatures),
        ON_EACH_BACKEND(gives_nists_verdicts),
        ON_EACH_BACKEND(reaches_the_accumulated_digests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
