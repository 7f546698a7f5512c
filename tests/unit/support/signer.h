/* A signer in memory that tests call without a socket. It is cmocka's `*state`. */
#ifndef TEST_SUPPORT_SIGNER_H
#define TEST_SUPPORT_SIGNER_H

#include "services/signer/signer.h"
#include "services/signer/store/keys.h"
#include "support/support.h"

#define TEST_ADMIN_TOKEN "the-admin-token"
#define TEST_CACHED_KEYS 2

int test_signer_set_up(void **state);
int test_signer_tear_down(void **state);
#define SIGNER_TEST(name)                                                                          \
    cmocka_unit_test_setup_teardown(name, test_signer_set_up, test_signer_tear_down)

slv_key_info test_signer_add_key(const slv_signer *signer, const char *name, slv_role role,
                                 const slv_key *key);

#endif
