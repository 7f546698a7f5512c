/* Nothing that needs randomness goes ahead without it. The linker's --wrap breaks the source. */
#include <openssl/rand.h>

#include "evidence/formats/seal.h"
#include "fabric/request.h"
#include "support/forge.h"
#include "support/keys.h"

#define FAILED "the random source failed"

static bool broken;

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker chooses these names */
__typeof__(RAND_priv_bytes_ex) __real_RAND_priv_bytes_ex, __wrap_RAND_priv_bytes_ex;

int __wrap_RAND_priv_bytes_ex(OSSL_LIB_CTX *library, unsigned char *out, size_t len,
                              unsigned strength)
{
    return broken ? 0 : __real_RAND_priv_bytes_ex(library, out, len, strength);
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */

static const slv_algorithm algorithms[] = {SLV_ML_DSA_65, SLV_ML_DSA_65_ECDSA_P256};

TEST(makes_no_key_and_no_hedged_signature)
{
    for (size_t i = 0; i < SLV_COUNT(algorithms); i++) {
        broken = false;
        SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(algorithms[i]);
        SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
        slv_key *another = NULL;
        broken = true;
        assert_fails(slv_key_generate(algorithms[i], &another, &test_error), SLV_E_INTERNAL,
                     FAILED);
        assert_null(another);
        assert_fails(slv_key_sign(key, SLV_EMPTY, SLV_EMPTY, SLV_HEDGED, &signature, &test_error),
                     SLV_E_INTERNAL, FAILED);
        assert_int_equal(signature.len, 0);
    }
}

static slv_status seal_while_broken(slv_signing signing, size_t transient_count)
{
    const slv_request_transient entry = {SLV_LITERAL("price"), SLV_LITERAL("7")};
    const slv_request request = {.chaincode = "asset",
                                 .function = "Transfer",
                                 .transient = &entry,
                                 .transient_count = transient_count};
    broken = false;
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(SLV_ML_DSA_65);
    SLV_AUTO(slv_writer_clear) slv_writer bytes = {0};
    slv_origin origin;
    slv_proposed proposed;
    assert_ok(
        slv_origin_now("lab", forge_make_client("Org1MSP", "user").creator, &origin, &test_error));
    assert_ok(slv_request_propose(&request, &origin, &bytes, &test_error));
    assert_ok(slv_proposed_parse(slv_writer_view(&bytes), &proposed, &test_error));

    broken = true;
    const slv_sealing how = {.key = key, .mode = SLV_SEAL_INLINE, .signing = signing};
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    slv_status status = slv_seal_apply(&proposed, &how, &sealed, digest, &test_error);
    assert_int_equal(sealed.len > 0, status == SLV_OK);
    return status;
}

TEST(makes_no_seal_that_needs_a_hedge_or_a_salt)
{
    assert_fails(seal_while_broken(SLV_HEDGED, 0), SLV_E_INTERNAL, FAILED);
    assert_fails(seal_while_broken(SLV_DETERMINISTIC, 1), SLV_E_INTERNAL, FAILED);
    assert_ok(seal_while_broken(SLV_DETERMINISTIC, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(makes_no_key_and_no_hedged_signature),
        cmocka_unit_test(makes_no_seal_that_needs_a_hedge_or_a_salt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
