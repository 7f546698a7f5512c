/* Running an ML-DSA test on each back end, and repeatable random input. */
#ifndef TEST_SUPPORT_MLDSA_H
#define TEST_SUPPORT_MLDSA_H

#include "crypto/mldsa/backend.h"
#include "support/support.h"

extern const slv_mldsa_params *const test_mldsa_sets[3];

/* Makes later keys use this back end. Skips the test where it cannot run. */
const slv_backend *test_use_backend(const char *name);

/* Defines a test whose body runs on one back end. ON_EACH_BACKEND lists it once for each. */
#define BACKEND_TEST(name)                                                                         \
    static void name##_body(const slv_backend *backend);                                           \
    static void name(void **state)                                                                 \
    {                                                                                              \
        name##_body(test_use_backend(*state));                                                     \
    }                                                                                              \
    static void name##_body(__attribute__((unused)) const slv_backend *backend)

#define ON_BACKEND(test, backend)                                                                  \
    {                                                                                              \
        .name = #test " on " backend, .test_func = (test), .initial_state = (backend)              \
    }
#define ON_EACH_BACKEND(test) ON_BACKEND(test, "portable"), ON_BACKEND(test, "avx2")

/* The same bytes in every run. */
void test_random_bytes(void *out, size_t len);
int32_t test_random_between(int32_t lowest, int32_t highest);

/* Pure ML-DSA's mu. */
void test_mldsa_mu(const slv_mldsa_public *key, slv_view context, slv_view message, uint8_t *mu);

#endif
