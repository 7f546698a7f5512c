/* What the service is measured against: hedged ML-DSA-65 signatures with a kept key, on one thread.
 * Prints JSON with the processor time and each signature's time. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <selvage/key.h>

#include "base/bytes.h"
#include "base/clock.h"

#define SIGNATURES    10000
#define MESSAGE_BYTES 48

static slv_status measure(int64_t durations_ns[SIGNATURES], double *cpu_s, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer signature = {0};
    const uint8_t message[MESSAGE_BYTES] = {0};
    slv_key *key = NULL;
    slv_status status = slv_key_generate(SLV_ML_DSA_65, &key, err);
    clock_t start = clock();
    for (size_t i = 0; status == SLV_OK && i < SIGNATURES; i++) {
        slv_writer_truncate(&signature, 0);
        int64_t start_ns = slv_clock_steady_ns();
        status = slv_key_sign(key, SLV_VIEW_OF(message), SLV_EMPTY, SLV_HEDGED, &signature, err);
        durations_ns[i] = slv_clock_steady_ns() - start_ns;
    }
    *cpu_s = (double)(clock() - start) / CLOCKS_PER_SEC;
    slv_key_free(key);
    return status;
}

int main(void)
{
    static int64_t durations_ns[SIGNATURES];
    double cpu_s = 0;
    slv_error err;
    if (measure(durations_ns, &cpu_s, &err) != SLV_OK) {
        (void)fprintf(stderr, "bench-signer: error: %s\n", err.message);
        return EXIT_FAILURE;
    }
    (void)printf("{\"cpu_s\": %f, \"durations_ns\": [", cpu_s);
    for (size_t i = 0; i < SIGNATURES; i++) {
        (void)printf("%s%lld", i ? "," : "", (long long)durations_ns[i]);
    }
    return puts("]}") < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
