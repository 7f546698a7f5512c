/* timing_probe [LEAK]: makes, exports, imports and uses ML-DSA keys whose secrets Valgrind takes
 * for undefined, so that it reports each branch and address that depends on one. LEAK plants one.
 */
#include <stdio.h>

#include <valgrind/memcheck.h>

#include "crypto/mldsa/mldsa.h"

enum {
    SIGNATURES = 30, /* about 150 attempts: each test of the signing loop fails in some */
    SK_K_AT = 32,    /* FIPS 204, Algorithm 24: rho, K, tr, s1, s2, t0 */
    SK_S1_AT = 128,
};

static volatile uint8_t sink[256];

/* For the search for divisions to find. */
__attribute__((noinline)) static void planted_division(uint8_t secret)
{
    sink[0] = (uint8_t)(secret / (sink[1] + 1));
}

/* The secret comes out of the key, so a report also shows that the marking reached that far. */
static void plant(const char *leak, slv_view sk)
{
    if (strcmp(leak, "branch") == 0 && sk.data[SK_S1_AT] & 1) {
        puts("odd");
    } else if (strcmp(leak, "address") == 0) {
        sink[0] = sink[sk.data[SK_K_AT]];
    } else if (strcmp(leak, "division") == 0) {
        planted_division(sk.data[SK_S1_AT]);
    }
}

static slv_status sign_some(const slv_mldsa_params *params, const slv_mldsa_private *key,
                            slv_error *err)
{
    for (int i = 0; i < SIGNATURES; i++) {
        const uint8_t mu[SLV_MLDSA_MU_BYTES] = {(uint8_t)i};
        uint8_t rnd[SLV_MLDSA_RND_BYTES] = {0};
        uint8_t signature[SLV_MLDSA_SIGNATURE_MAX_BYTES];
        (void)VALGRIND_MAKE_MEM_UNDEFINED(rnd, sizeof rnd);
        slv_mldsa_sign(key, mu, rnd, signature);
        (void)VALGRIND_CHECK_MEM_IS_DEFINED(signature, params->signature_bytes);
        SLV_TRY(slv_mldsa_verify(slv_mldsa_private_public(key), mu,
                                 SLV_VIEW(signature, params->signature_bytes), err));
    }
    return SLV_OK;
}

static slv_status exercise(const slv_mldsa_params *params, const char *leak, slv_error *err)
{
    uint8_t seed[SLV_MLDSA_SEED_BYTES] = {1};
    (void)VALGRIND_MAKE_MEM_UNDEFINED(seed, sizeof seed);
    uint8_t pk[SLV_MLDSA_PUBLIC_MAX_BYTES];
    SLV_TRY(slv_mldsa_pk_from_seed(params, seed, pk, err));
    SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *made = NULL;
    SLV_TRY(slv_mldsa_private_from_seed(params, seed, &made, err));
    slv_view sk = slv_mldsa_private_bytes(made);
    if (leak) {
        plant(leak, sk);
        return SLV_OK;
    }
    SLV_TRY(sign_some(params, made, err));

    /* Whoever imports a key cannot tell its public parts from the rest. */
    (void)VALGRIND_MAKE_MEM_UNDEFINED(sk.data, sk.len);
    SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *imported = NULL;
    SLV_TRY(slv_mldsa_private_decode(params, sk, &imported, err));
    return sign_some(params, imported, err);
}

static slv_status exercise_all(const char *leak, slv_error *err)
{
    const char *backend;
    SLV_TRY(slv_mldsa_backend_name(&backend, err));
    puts(backend);
    const slv_mldsa_params *const sets[] = {&slv_mldsa_44, &slv_mldsa_65, &slv_mldsa_87};
    for (size_t i = 0; i < SLV_COUNT(sets); i++) {
        SLV_TRY(exercise(sets[i], leak, err));
        puts(sets[i]->name);
    }
    return SLV_OK;
}

int main(int argc, char **argv)
{
    slv_error err = {0};
    if (exercise_all(argc > 1 ? argv[1] : NULL, &err) != SLV_OK) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    return 0;
}
