/* Keys for tests. The caller frees each. */
#ifndef TEST_KEYS_H
#define TEST_KEYS_H

#include "crypto/keys/key.h"
#include "support/support.h"

static inline slv_key *test_key_generate(slv_algorithm algorithm)
{
    slv_key *key = NULL;
    assert_ok(slv_key_generate(algorithm, &key, &test_error));
    return key;
}

static inline slv_key *test_key_decode(slv_view encoded)
{
    slv_key *key = NULL;
    assert_ok(slv_key_decode(encoded, SLV_EMPTY, &key, &test_error));
    return key;
}

static inline slv_key *test_key_public_half(const slv_key *pair)
{
    slv_key *key = NULL;
    assert_ok(slv_key_decode_public(slv_key_public_der(pair), &key, &test_error));
    return key;
}

#endif
