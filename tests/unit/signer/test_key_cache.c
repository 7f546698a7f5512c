#include "services/signer/store/key_cache.h"

#include <pthread.h>

#include "services/signer/store/rows.h"
#include "support/keys.h"
#include "support/signer.h"

#define KEY_COUNT (TEST_CACHED_KEYS + 2)

typedef struct stored {
    slv_key_info info;
    uint8_t id[SLV_KEY_ID_BYTES];
} stored;

static stored keys[KEY_COUNT];

static void store_keys(const slv_signer *signer)
{
    for (size_t i = 0; i < KEY_COUNT; i++) {
        SLV_AUTO(slv_key_freep) slv_key *key = test_key_generate(SLV_ML_DSA_44);
        const char name[] = {(char)('a' + i), '\0'};
        keys[i].info = test_signer_add_key(signer, name, SLV_ROLE_CLIENT, key);
        memcpy(keys[i].id, slv_key_id(key).data, SLV_KEY_ID_BYTES);
    }
}

static slv_status use(const slv_signer *signer, const stored *key, slv_error *err)
{
    SLV_AUTO(slv_key_lease_release) slv_key_lease lease = {0};
    SLV_TRY(slv_key_cache_lease(signer->cache, &key->info, 1, &lease, err));
    return slv_view_equal(slv_key_id(lease.key), SLV_VIEW_OF(key->id)) ? SLV_OK : SLV_E_INTERNAL;
}

TEST(keeps_the_most_recently_used_and_no_more)
{
    const slv_signer *signer = *state;
    store_keys(signer);
    assert_ok(use(signer, &keys[0], &test_error));
    assert_ok(use(signer, &keys[1], &test_error));
    assert_ok(use(signer, &keys[0], &test_error));
    assert_ok(use(signer, &keys[2], &test_error));

    /* With the rows gone, only what is cached can be had. */
    assert_ok(slv_database_script(signer->store->writer, "DELETE FROM versions", &test_error));
    assert_ok(use(signer, &keys[0], &test_error));
    assert_ok(use(signer, &keys[2], &test_error));
    assert_fails(use(signer, &keys[1], &test_error), SLV_E_VERIFY, "'b' is missing");
}

TEST(a_lease_outlives_its_eviction)
{
    const slv_signer *signer = *state;
    store_keys(signer);
    SLV_AUTO(slv_key_lease_release) slv_key_lease lease = {0};
    assert_ok(slv_key_cache_lease(signer->cache, &keys[0].info, 1, &lease, &test_error));
    for (size_t i = 1; i < KEY_COUNT; i++) {
        assert_ok(use(signer, &keys[i], &test_error));
    }
    assert_view_equal(slv_key_id(lease.key), SLV_VIEW_OF(keys[0].id));
}

/* Gives NULL when every lease was of the right key. */
static void *churn(void *signer)
{
    for (size_t i = 0; i < 200; i++) {
        if (use(signer, &keys[i % KEY_COUNT], NULL) != SLV_OK) {
            return signer;
        }
    }
    return NULL;
}

TEST(gives_every_thread_the_right_key_while_it_evicts)
{
    store_keys(*state);
    pthread_t threads[4];
    for (size_t i = 0; i < SLV_COUNT(threads); i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, churn, *state), 0);
    }
    for (size_t i = 0; i < SLV_COUNT(threads); i++) {
        void *failure;
        assert_int_equal(pthread_join(threads[i], &failure), 0);
        assert_null(failure);
    }
}

TEST(a_private_key_decrypts_only_for_its_own_role_and_algorithm)
{
    store_keys(*state);
    stored other_role = keys[0];
    other_role.info.role = SLV_ROLE_ISSUER;
    assert_fails(use(*state, &other_role, &test_error), SLV_E_VERIFY, "does not decrypt");
    stored other_algorithm = keys[0];
    other_algorithm.info.algorithm = SLV_ML_DSA_87;
    assert_fails(use(*state, &other_algorithm, &test_error), SLV_E_VERIFY, "does not decrypt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SIGNER_TEST(keeps_the_most_recently_used_and_no_more),
        SIGNER_TEST(a_lease_outlives_its_eviction),
        SIGNER_TEST(gives_every_thread_the_right_key_while_it_evicts),
        SIGNER_TEST(a_private_key_decrypts_only_for_its_own_role_and_algorithm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
