/* accumulate SET ITERATIONS: prints C2SP's accumulated digest of keys and signatures. It uses
 * nothing but ML-DSA and libc, so that it can be built for another processor. */
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "crypto/mldsa/backend.h"

static slv_status add_one(const slv_mldsa_params *params, slv_shake *seeds, slv_shake *results,
                          slv_error *err)
{
    uint8_t seed[SLV_MLDSA_SEED_BYTES];
    slv_shake_squeeze(seeds, seed, sizeof seed);
    SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *key = NULL;
    SLV_TRY(slv_mldsa_private_from_seed(params, seed, &key, err));
    const slv_mldsa_public *public = slv_mldsa_private_public(key);

    slv_mldsa_mu hash;
    uint8_t mu[SLV_MLDSA_MU_BYTES];
    SLV_TRY(slv_mldsa_mu_start(&hash, public, SLV_EMPTY, err));
    slv_mldsa_mu_finish(&hash, mu);

    const uint8_t rnd[SLV_MLDSA_RND_BYTES] = {0};
    uint8_t bytes[SLV_MLDSA_SIGNATURE_MAX_BYTES];
    slv_view signature = SLV_VIEW(bytes, params->signature_bytes);
    slv_mldsa_sign(key, mu, rnd, bytes);
    slv_shake_absorb(results, slv_mldsa_public_bytes(public));
    slv_shake_absorb(results, signature);
    return slv_mldsa_verify(public, mu, signature, err);
}

static slv_status accumulate(const slv_mldsa_params *params, long iterations, slv_error *err)
{
    const slv_backend *backend;
    SLV_TRY(slv_backend_choose(&backend, err));
    slv_shake seeds;
    slv_shake results;
    slv_shake_start(&seeds, backend->keccak, SLV_SHAKE128_RATE);
    slv_shake_start(&results, backend->keccak, SLV_SHAKE128_RATE);
    for (long i = 0; i < iterations; i++) {
        SLV_TRY(add_one(params, &seeds, &results, err));
    }
    uint8_t digest[32];
    slv_shake_squeeze(&results, digest, sizeof digest);
    printf("%s ", backend->name);
    for (size_t i = 0; i < sizeof digest; i++) {
        printf("%02x", digest[i]);
    }
    return SLV_OK;
}

int main(int argc, char **argv)
{
    const slv_mldsa_params *const sets[] = {&slv_mldsa_44, &slv_mldsa_65, &slv_mldsa_87};
    slv_error err = {.message = "usage: accumulate SET ITERATIONS"};
    for (size_t i = 0; argc == 3 && i < SLV_COUNT(sets); i++) {
        if (strcasecmp(argv[1], sets[i]->name) == 0 &&
            accumulate(sets[i], strtol(argv[2], NULL, 10), &err) == SLV_OK) {
            return 0;
        }
    }
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
