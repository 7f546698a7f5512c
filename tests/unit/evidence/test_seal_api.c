#include <pthread.h>

#include <selvage/selvage.h>

#include "fabric/request.h"
#include "support/forge.h"
#include "support/keys.h"

static slv_view propose(const forge_client *client)
{
    const slv_request_transient price = {SLV_LITERAL("price"), SLV_LITERAL("seven")};
    const slv_request request = {
        .chaincode = "asset", .function = "Buy", .transient = &price, .transient_count = 1};
    slv_origin origin;
    slv_writer out = {0};
    assert_ok(slv_origin_now(FORGE_CHANNEL, client->creator, &origin, &test_error));
    assert_ok(slv_request_propose(&request, &origin, &out, &test_error));
    return forge_keep(&out);
}

TEST(checks_a_proposal_in_either_wrapping)
{
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(SLV_ML_DSA_65);
    SLV_AUTO(slv_key_freep) slv_key *other = test_key_generate(SLV_ML_DSA_65);
    forge_client client = forge_make_client("Org1MSP", "user");
    slv_view plain = propose(&client);
    slv_writer out = {0};
    assert_ok(slv_seal_proposal(key, plain, SLV_HEDGED, &out, &test_error));
    slv_view sealed = forge_keep(&out);
    slv_view inner;
    assert_ok(SLV_PB_PARSE(sealed, "", &test_error, SLV_PB_BYTES(2, "proposal", &inner)));

    uint8_t id[SLV_KEY_ID_BYTES];
    assert_ok(slv_seal_key_id(SLV_IN_SIGNED_PROPOSAL, inner, id, &test_error));
    assert_view_equal(SLV_VIEW_OF(id), slv_key_id(key));
    assert_ok(slv_seal_check(key, SLV_IN_PROPOSED_TRANSACTION, sealed, &test_error));
    assert_ok(slv_seal_check(key, SLV_IN_SIGNED_PROPOSAL, inner, &test_error));
    assert_fails(slv_seal_check(other, SLV_IN_SIGNED_PROPOSAL, inner, &test_error), SLV_E_VERIFY,
                 "not among");
    assert_fails(slv_seal_check(key, SLV_IN_ENVELOPE, sealed, &test_error), SLV_E_FORMAT,
                 "malformed");
    assert_fails(slv_seal_check(key, SLV_IN_PROPOSED_TRANSACTION, plain, &test_error), SLV_E_VERIFY,
                 "no seal");
    assert_fails(slv_seal_key_id(SLV_IN_PROPOSED_TRANSACTION, plain, id, &test_error),
                 SLV_E_NOT_FOUND, "no seal");

    *(char *)memmem(sealed.data, sealed.len, "seven", 5) = 'S';
    assert_fails(slv_seal_check(key, SLV_IN_SIGNED_PROPOSAL, inner, &test_error), SLV_E_VERIFY,
                 "transient");
}

TEST(passes_no_envelope_without_its_signature)
{
    SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(SLV_ML_DSA_65);
    forge_client client = forge_make_client("Org1MSP", "user");
    assert_ok(slv_seal_check(key, SLV_IN_ENVELOPE, FORGE(&client, .key = key), &test_error));
    assert_fails(slv_seal_check(key, SLV_IN_ENVELOPE, FORGE(&client, .key = key, .rollup = true),
                                &test_error),
                 SLV_E_VERIFY, "roll-up");
}

typedef struct job {
    const slv_key *private_key;
    const slv_key *public_key;
    slv_view proposal;
} job;

/* Gives its argument back if every seal was good. */
static void *seal_and_check(void *argument)
{
    const job *work = argument;
    for (int i = 0; i < 20; i++) {
        SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
        if (slv_seal_proposal(work->private_key, work->proposal, SLV_HEDGED, &sealed, NULL) !=
                SLV_OK ||
            slv_seal_check(work->public_key, SLV_IN_PROPOSED_TRANSACTION, slv_writer_view(&sealed),
                           NULL) != SLV_OK) {
            return NULL;
        }
    }
    return argument;
}

TEST(threads_share_keys_of_every_algorithm)
{
    forge_client client = forge_make_client("Org1MSP", "user");
    for (slv_algorithm algorithm = SLV_ML_DSA_44; algorithm <= SLV_ECDSA_P256; algorithm++) {
        SLV_AUTO(slv_key_freep) slv_key *private_key = test_key_generate(algorithm);
        SLV_AUTO(slv_key_freep) slv_key *public_key = test_key_public_half(private_key);
        job work = {private_key, public_key, propose(&client)};
        pthread_t threads[4];
        for (size_t i = 0; i < SLV_COUNT(threads); i++) {
            assert_int_equal(pthread_create(&threads[i], NULL, seal_and_check, &work), 0);
        }
        for (size_t i = 0; i < SLV_COUNT(threads); i++) {
            void *result;
            assert_int_equal(pthread_join(threads[i], &result), 0);
            assert_ptr_equal(result, &work);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(checks_a_proposal_in_either_wrapping),
        cmocka_unit_test(passes_no_envelope_without_its_signature),
        cmocka_unit_test(threads_share_keys_of_every_algorithm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
