/* The choice that the mode `auto` makes. No I/O and no clock.
 *
 * A roll-up pays from a few seals on, but a batch must be opened before its size is known. So the
 * batches that the key would have filled are counted, whichever mode its seals really got, and the
 * next is taken to be like them. The last interval alone is too small a sample: at one random seal
 * an interval, it suggests a paying batch so often that the cost is well over 5%. */
#ifndef SLV_SERVICES_SIGNER_ROLLUPS_PACE_H
#define SLV_SERVICES_SIGNER_ROLLUPS_PACE_H

#include "crypto/keys/key.h"

/* A batch is closed by whichever comes first. */
typedef struct slv_batching {
    uint64_t count;
    int64_t interval_ns; /* from its first seal */
} slv_batching;

/* Start from {0}. */
typedef struct slv_pace {
    int64_t opened_ns; /* of the latest batch that there would have been */
    uint64_t size;
    double usual_size; /* a moving mean of those before it */
    unsigned samples;
} slv_pace;

/* The pace after one more seal. */
slv_pace slv_pace_after(slv_pace pace, slv_batching batching, int64_t now_ns);

/* Whether the seal that was just counted should be rolled up. */
bool slv_pace_favours_rollup(slv_pace pace, slv_batching batching, slv_algorithm algorithm,
                             bool batch_is_open, int64_t now_ns);

#endif
