/* SELVAGE_BACKEND=openssl, and OpenSSL as a second opinion on our own ML-DSA. */
#include <stdlib.h>

#include <openssl/opensslv.h>

#include "crypto/keys/key_parts.h"
#include "support/keys.h"
#include "support/mldsa.h"

static void use_openssl(void)
{
    assert_int_equal(setenv("SELVAGE_BACKEND", "openssl", 1), 0);
}

/* So every test below that passes has run none of our arithmetic on OpenSSL's keys. */
TEST(our_own_code_makes_no_key_when_openssl_is_chosen)
{
    const uint8_t seed[SLV_MLDSA_SEED_BYTES] = {0};
    slv_mldsa_private *key = NULL;
    use_openssl();
    assert_fails(slv_mldsa_private_from_seed(&slv_mldsa_65, seed, &key, &test_error), SLV_E_USAGE,
                 "needs Selvage's own ML-DSA");
}

#if OPENSSL_VERSION_PREREQ(3, 5)

static slv_key *make_key(const char *name, slv_key_material source, slv_view bytes)
{
    slv_algorithm algorithm;
    slv_key *draft = NULL;
    slv_key *key = NULL;
    assert_ok(slv_algorithm_parse(name, &algorithm, &test_error));
    assert_ok(slv_key_new(slv_scheme_of(algorithm), &draft, &test_error));
    if (source == SLV_FROM_PUBLIC) {
        assert_ok(slv_key_finish_public(&draft, bytes, &key, &test_error));
        return key;
    }
    assert_ok(source == SLV_FROM_SEED ? slv_key_set_seed(draft, bytes, &test_error)
                                      : slv_key_set_expanded(draft, bytes, &test_error));
    assert_ok(slv_key_finish_private(&draft, &key, &test_error));
    return key;
}

static slv_view sk_of(const slv_key *key)
{
    const slv_engine_key *half;
    assert_ok(slv_key_mldsa(key, &half, &test_error));
    return half->sk;
}

static slv_key *key_of(const cJSON *line, slv_key_material source, const char *field)
{
    const char *name = cJSON_GetStringValue(slv_json_get(line, "alg"));
    return make_key(name, source, test_hex_field(line, field));
}

static slv_status verify_case(const cJSON *line, const slv_key *key)
{
    slv_view signature = test_hex_field(line, "sig");
    return test_field_is(line, "mode", "mu")
               ? slv_key_verify_mu(key, test_hex_field(line, "mu"), signature, &test_error)
               : slv_key_verify(key, test_hex_field(line, "msg"), test_hex_field(line, "ctx"),
                                signature, &test_error);
}

static void check_keygen(const cJSON *line)
{
    SLV_AUTO(slv_key_freep) slv_key *key = key_of(line, SLV_FROM_SEED, "seed");
    assert_view_equal(slv_key_public_raw(key), test_hex_field(line, "pk"));
    assert_view_equal(sk_of(key), test_hex_field(line, "sk"));
}

/* OpenSSL draws a hedged signature's randomness itself, so those cases can only be verified. */
static void check_signing(const cJSON *line)
{
    SLV_AUTO(slv_key_freep) slv_key *key = key_of(line, SLV_FROM_PRIVATE, "sk");
    assert_ok(verify_case(line, key));
    if (cJSON_IsTrue(slv_json_get(line, "deterministic"))) {
        SLV_AUTO(slv_writer_clear) slv_writer made = {0};
        assert_ok(test_field_is(line, "mode", "mu")
                      ? slv_key_sign_mu(key, test_hex_field(line, "mu"), SLV_DETERMINISTIC, &made,
                                        &test_error)
                      : slv_key_sign(key, test_hex_field(line, "msg"), test_hex_field(line, "ctx"),
                                     SLV_DETERMINISTIC, &made, &test_error));
        assert_view_equal(slv_writer_view(&made), test_hex_field(line, "sig"));
    }
}

static void check_verifying(const cJSON *line)
{
    SLV_AUTO(slv_key_freep) slv_key *key = key_of(line, SLV_FROM_PUBLIC, "pk");
    assert_int_equal(verify_case(line, key),
                     cJSON_IsTrue(slv_json_get(line, "valid")) ? SLV_OK : SLV_E_VERIFY);
}

/* The key interface has neither HashML-DSA nor the internal interface. */
static void check_cases(const char *file, void check(const cJSON *line))
{
    cJSON *lines = test_data_lines(file);
    size_t checked = 0;
    for (size_t i = 0; i < slv_json_count(lines); i++) {
        const cJSON *line = slv_json_at(lines, i);
        if (!test_field_is(line, "mode", "prehash") && !test_field_is(line, "mode", "internal")) {
            check(line);
            checked++;
        }
    }
    print_message("%s: %zu cases\n", file, checked);
    assert_true(checked > 0);
    cJSON_Delete(lines);
}

TEST(passes_nists_vectors)
{
    use_openssl();
    check_cases("vectors/acvp-keygen.jsonl", check_keygen);
    check_cases("vectors/acvp-siggen.jsonl", check_signing);
    check_cases("vectors/acvp-sigver.jsonl", check_verifying);
}

TEST(refuses_rfc_9881s_inconsistent_keys)
{
    static const char *const files[] = {"vectors/rfc9881/bad-ML-DSA-44-1.priv",
                                        "vectors/rfc9881/bad-ML-DSA-44-2.priv",
                                        "vectors/rfc9881/bad-ML-DSA-44-3.priv"};
    use_openssl();
    for (size_t i = 0; i < SLV_COUNT(files); i++) {
        slv_key *key = NULL;
        assert_fails(slv_key_decode(test_data_file(files[i]), SLV_EMPTY, &key, &test_error),
                     SLV_E_FORMAT, "inconsistent");
    }
}

static slv_writer sign(const slv_key *key, slv_view message, slv_view context, slv_signing signing)
{
    slv_writer signature = {0};
    assert_ok(slv_key_sign(key, message, context, signing, &signature, &test_error));
    return signature;
}

static void compare_signatures(const slv_key *ours, const slv_key *theirs)
{
    uint8_t bytes[1024];
    test_random_bytes(bytes, sizeof bytes);
    slv_view message = SLV_VIEW(bytes, (size_t)test_random_between(0, 700));
    slv_view context = SLV_VIEW(bytes + 700, (size_t)test_random_between(0, 255));

    SLV_AUTO(slv_writer_clear) slv_writer our = sign(ours, message, context, SLV_DETERMINISTIC);
    SLV_AUTO(slv_writer_clear) slv_writer their = sign(theirs, message, context, SLV_DETERMINISTIC);
    SLV_AUTO(slv_writer_clear) slv_writer hedged = sign(theirs, message, context, SLV_HEDGED);
    assert_view_equal(slv_writer_view(&our), slv_writer_view(&their));
    assert_memory_not_equal(hedged.data, their.data, their.len);
    assert_ok(slv_key_verify(ours, message, context, slv_writer_view(&hedged), &test_error));

    our.data[test_random_between(0, (int32_t)our.len - 1)] ^= 1 << test_random_between(0, 7);
    slv_view damaged = slv_writer_view(&our);
    assert_int_equal(slv_key_verify(ours, message, context, damaged, NULL), SLV_E_VERIFY);
    assert_int_equal(slv_key_verify(theirs, message, context, damaged, NULL), SLV_E_VERIFY);
}

BACKEND_TEST(agrees_with_openssl_on_seeded_input)
{
    for (size_t round = 0; round < 150; round++) {
        const char *name = test_mldsa_sets[round % SLV_COUNT(test_mldsa_sets)]->name;
        uint8_t seed[SLV_MLDSA_SEED_BYTES];
        test_random_bytes(seed, sizeof seed);
        test_use_backend(backend->name);
        SLV_AUTO(slv_key_freep) slv_key *ours = make_key(name, SLV_FROM_SEED, SLV_VIEW_OF(seed));
        use_openssl();
        SLV_AUTO(slv_key_freep) slv_key *theirs = make_key(name, SLV_FROM_SEED, SLV_VIEW_OF(seed));
        assert_view_equal(slv_key_public_raw(ours), slv_key_public_raw(theirs));
        assert_view_equal(sk_of(ours), sk_of(theirs));
        compare_signatures(ours, theirs);
    }
}

#else

TEST(an_older_openssl_is_a_clear_error)
{
    slv_key *key = NULL;
    use_openssl();
    assert_fails(slv_key_generate(SLV_ML_DSA_65, &key, &test_error), SLV_E_USAGE,
                 OPENSSL_VERSION_STR ", has no ML-DSA");
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(our_own_code_makes_no_key_when_openssl_is_chosen),
#if OPENSSL_VERSION_PREREQ(3, 5)
        cmocka_unit_test(passes_nists_vectors),
        cmocka_unit_test(refuses_rfc_9881s_inconsistent_keys),
        ON_EACH_BACKEND(agrees_with_openssl_on_seeded_input),
#else
        cmocka_unit_test(an_older_openssl_is_a_clear_error),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
