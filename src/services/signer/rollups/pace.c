#include "services/signer/rollups/pace.h"

/* Bytes in a block, apart from any signature. */
#define INLINE_SEAL_BYTES 28
#define ROLLED_SEAL_BYTES 73   /* the seal, and its digest in the roll-up */
#define ROLLUP_BYTES      5200 /* a registry transaction with its endorsements, and a record */

/* The mean remembers about so many batches. */
#define SAMPLES_MAX 16
/* A larger batch counts as this, so that a key which falls quiet is soon seen to be. */
#define SAMPLE_SIZE_MAX 8
/* Seals that pay for a batch within this part of the interval are a burst, whatever came before. */
#define BURST_DIVISOR 10

/* FIPS 204, table 2. ECDSA is absent: its signature is hardly larger than a digest. */
static const double signature_bytes[] = {
    [SLV_ML_DSA_44] = 2420,
    [SLV_ML_DSA_65] = 3309,
    [SLV_ML_DSA_87] = 4627,
    [SLV_ML_DSA_65_ECDSA_P256] = 3309 + 71,
};

slv_pace slv_pace_after(slv_pace pace, slv_batching batching, int64_t now_ns)
{
    if (pace.size &&
        (pace.size >= batching.count || now_ns - pace.opened_ns >= batching.interval_ns)) {
        double sample = pace.size < SAMPLE_SIZE_MAX ? (double)pace.size : SAMPLE_SIZE_MAX;
        pace.samples += pace.samples < SAMPLES_MAX;
        pace.usual_size += (sample - pace.usual_size) / pace.samples;
        pace.size = 0;
    }
    pace.opened_ns = pace.size++ ? pace.opened_ns : now_ns;
    return pace;
}

bool slv_pace_favours_rollup(slv_pace pace, slv_batching batching, slv_algorithm algorithm,
                             bool batch_is_open, int64_t now_ns)
{
    if (algorithm == SLV_ECDSA_P256) {
        return false;
    }
    double signature = signature_bytes[algorithm];
    double paying_size =
        (ROLLUP_BYTES + signature) / (INLINE_SEAL_BYTES + signature - ROLLED_SEAL_BYTES);
    bool speeding_up = !pace.samples || pace.size >= SAMPLE_SIZE_MAX ||
                       now_ns - pace.opened_ns < batching.interval_ns / BURST_DIVISOR;
    return batch_is_open || pace.usual_size >= paying_size ||
           (speeding_up && (double)pace.size >= paying_size);
}
