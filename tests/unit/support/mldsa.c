#include "support/mldsa.h"

#include <stdlib.h>

const slv_mldsa_params *const test_mldsa_sets[3] = {&slv_mldsa_44, &slv_mldsa_65, &slv_mldsa_87};

const slv_backend *test_use_backend(const char *name)
{
    const slv_backend *backend = NULL;
    assert_int_equal(setenv("SELVAGE_BACKEND", name, 1), 0);
    slv_status status = slv_backend_choose(&backend, &test_error);
    if (status != SLV_OK) {
        assert_fails(status, SLV_E_USAGE, "this processor lacks");
        skip();
        abort(); /* not reached; says so to the analyser */
    }
    assert_string_equal(backend->name, name);
    return backend;
}

static uint32_t next_random(void)
{
    static unsigned short state[3] = {2, 0, 4};
    return (uint32_t)nrand48(state);
}

void test_random_bytes(void *out, size_t len)
{
    for (size_t i = 0; i < len; i++) {
        ((uint8_t *)out)[i] = (uint8_t)(next_random() >> 16);
    }
}

int32_t test_random_between(int32_t lowest, int32_t highest)
{
    return lowest + (int32_t)(next_random() % (uint32_t)(highest - lowest + 1));
}

void test_mldsa_mu(const slv_mldsa_public *key, slv_view context, slv_view message, uint8_t *mu)
{
    slv_mldsa_mu hash;
    assert_ok(slv_mldsa_mu_start(&hash, key, context, &test_error));
    slv_mldsa_mu_add(&hash, message);
    slv_mldsa_mu_finish(&hash, mu);
}
