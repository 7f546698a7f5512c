/* Verifying many signatures in one call. Those that Selvage's own ML-DSA checks alone wait until
 * they fill a batch. Any other is verified as it comes. */
#include "crypto/keys/key_parts.h"

typedef struct waiting_claims {
    slv_mldsa_claim claims[SLV_MLDSA_BATCH];
    slv_status *results[SLV_MLDSA_BATCH];
    size_t count;
} waiting_claims;

static slv_status verify_alone(const slv_claim *claim, slv_error *err)
{
    return slv_key_verify(claim->key, claim->message, claim->context, claim->signature, err);
}

static void flush(waiting_claims *waiting)
{
    if (waiting->count > 0) {
        slv_mldsa_verify_batch(waiting->claims, waiting->count);
    }
    for (size_t i = 0; i < waiting->count; i++) {
        *waiting->results[i] = waiting->claims[i].status;
    }
    waiting->count = 0;
}

/* False for a claim that cannot join a batch, whatever the reason: verify_alone will name it. */
static bool add(waiting_claims *waiting, slv_claim *claim)
{
    const slv_engine_key *half = NULL;
    if (claim->key->ecdsa || slv_key_mldsa(claim->key, &half, NULL) != SLV_OK ||
        half->engine != &slv_engine_own) {
        return false;
    }
    slv_mldsa_claim *next = &waiting->claims[waiting->count];
    *next = (slv_mldsa_claim){.key = slv_engine_own_public(half), .signature = claim->signature};
    slv_mldsa_mu hash;
    if (slv_mldsa_mu_start(&hash, next->key, claim->context, NULL) != SLV_OK) {
        return false;
    }
    slv_mldsa_mu_add(&hash, claim->message);
    slv_mldsa_mu_finish(&hash, next->mu);
    waiting->results[waiting->count++] = &claim->status;
    return true;
}

slv_status slv_key_verify_batch(slv_claim *claims, size_t count, slv_error *err)
{
    waiting_claims waiting = {0};
    for (size_t i = 0; i < count; i++) {
        if (!add(&waiting, &claims[i])) {
            claims[i].status = verify_alone(&claims[i], NULL);
        } else if (waiting.count == SLV_MLDSA_BATCH) {
            flush(&waiting);
        }
    }
    flush(&waiting);

    /* A batch keeps no text, so the first failure is tried again to learn its cause. */
    for (size_t i = 0; i < count; i++) {
        if (claims[i].status != SLV_OK) {
            claims[i].status = verify_alone(&claims[i], err);
            SLV_TRY_IN(claims[i].status, err, "claim %zu", i);
        }
    }
    return SLV_OK;
}
