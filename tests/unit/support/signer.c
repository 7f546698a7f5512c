#include "support/signer.h"

#include "services/signer/store/tokens.h"

int test_signer_set_up(void **state)
{
    static slv_signer signer;
    signer = (slv_signer){0};
    assert_ok(slv_keystore_new(&signer.store, &test_error));
    assert_ok(slv_keystore_add_admin_token(signer.store, "admin", SLV_LITERAL(TEST_ADMIN_TOKEN),
                                           &test_error));
    assert_ok(slv_key_cache_new(signer.store, TEST_CACHED_KEYS, &signer.cache, &test_error));
    assert_ok(slv_recent_seals_open(NULL, &signer.recent, &test_error));
    *state = &signer;
    return 0;
}

int test_signer_tear_down(void **state)
{
    slv_signer *signer = *state;
    slv_recent_seals_close(signer->recent);
    slv_key_cache_free(signer->cache);
    slv_keystore_close(signer->store);
    return 0;
}

slv_key_info test_signer_add_key(const slv_signer *signer, const char *name, slv_role role,
                                 const slv_key *key)
{
    slv_key_info info = {.role = role};
    assert_ok(slv_name_parse(slv_view_text(name), &info.name, &test_error));
    assert_ok(slv_keystore_add_key(signer->store, &info, key, &test_error));
    return info;
}
