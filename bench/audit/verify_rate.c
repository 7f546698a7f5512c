/* bench_audit_verify_rate THREADS COUNT
 *
 * What the audit is measured against. Each thread verifies COUNT ML-DSA-65 seals, one at a time
 * and under one expanded key, all threads at once. Prints the verifications a second, by the clock.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "evidence/formats/seal.h"

#define SAMPLES 64 /* few enough to stay in the cache, which favours the library */

typedef struct workload {
    slv_key *key;
    uint8_t digests[SAMPLES][SLV_SEAL_DIGEST_BYTES];
    slv_writer signatures[SAMPLES];
    uint64_t count;
    atomic_bool refused;
} workload;

static void workload_clear(workload *work)
{
    slv_key_free(work->key);
    for (size_t i = 0; i < SAMPLES; i++) {
        slv_writer_clear(&work->signatures[i]);
    }
}

static slv_status prepare(workload *work, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *signer = NULL;
    SLV_TRY(slv_key_generate(SLV_ML_DSA_65, &signer, err));
    SLV_TRY(slv_key_decode_public(slv_key_public_der(signer), &work->key, err));
    for (size_t i = 0; i < SAMPLES; i++) {
        slv_writer *signature = &work->signatures[i];
        SLV_TRY(slv_random(work->digests[i], sizeof work->digests[i], err));
        SLV_TRY(slv_key_sign(signer, SLV_VIEW_OF(work->digests[i]), SLV_SEAL_CONTEXT, SLV_HEDGED,
                             signature, err));
        /* Using the key expands it. */
        SLV_TRY(slv_seal_verify(SLV_REQUEST_SEAL, work->key, work->digests[i],
                                slv_writer_view(signature), err));
    }
    return SLV_OK;
}

static void verify_all(void *context, size_t thread)
{
    workload *work = context;
    for (uint64_t n = 0; n < work->count; n++) {
        const size_t i = (thread + n) % SAMPLES;
        const slv_view signature = slv_writer_view(&work->signatures[i]);
        if (slv_seal_verify(SLV_REQUEST_SEAL, work->key, work->digests[i], signature, NULL) !=
            SLV_OK) {
            work->refused = true;
        }
    }
}

static slv_status measure(int argc, char **argv, double *per_s, slv_error *err)
{
    if (argc != 3) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "usage: bench_audit_verify_rate THREADS COUNT");
    }
    SLV_AUTO(workload_clear) workload work = {0};
    SLV_AUTO(slv_thread_pool_freep) slv_thread_pool *pool = NULL;
    uint64_t threads;
    SLV_TRY(slv_u64_parse(slv_view_text(argv[1]), &threads, err));
    SLV_TRY(slv_u64_parse(slv_view_text(argv[2]), &work.count, err));
    SLV_TRY(slv_thread_pool_new(threads, &pool, err));
    SLV_TRY(prepare(&work, err));

    const int64_t start_ns = slv_clock_steady_ns();
    slv_thread_pool_run(pool, threads, verify_all, &work);
    *per_s = 1e9 * (double)(threads * work.count) / (double)(slv_clock_steady_ns() - start_ns);
    return work.refused ? slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "a good seal was refused")
                        : SLV_OK;
}

int main(int argc, char **argv)
{
    slv_error err;
    double per_s = 0;
    if (measure(argc, argv, &per_s, &err) != SLV_OK) {
        (void)fprintf(stderr, "%s\n", err.message);
        return EXIT_FAILURE;
    }
    return printf("%f\n", per_s) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
