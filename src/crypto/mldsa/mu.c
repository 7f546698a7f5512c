/* mu = H(tr || M', 64). */
#include "crypto/mldsa/keys.h"

void slv_mldsa_mu_start_internal(slv_mldsa_mu *hash, const slv_mldsa_public *key)
{
    slv_shake_start(&hash->shake, key->backend->keccak, SLV_SHAKE256_RATE);
    slv_mldsa_mu_add(hash, SLV_VIEW_OF(key->tr));
}

slv_status slv_mldsa_mu_start(slv_mldsa_mu *hash, const slv_mldsa_public *key, slv_view context,
                              slv_error *err)
{
    if (context.len > SLV_MLDSA_CONTEXT_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("use a shorter context"),
                        "the context is %zu bytes; the limit is %d", context.len,
                        SLV_MLDSA_CONTEXT_MAX_BYTES);
    }
    const uint8_t prefix[] = {0 /* not pre-hashed */, (uint8_t)context.len};
    slv_mldsa_mu_start_internal(hash, key);
    slv_mldsa_mu_add(hash, SLV_VIEW_OF(prefix));
    slv_mldsa_mu_add(hash, context);
    return SLV_OK;
}

void slv_mldsa_mu_add(slv_mldsa_mu *hash, slv_view bytes)
{
    slv_shake_absorb(&hash->shake, bytes);
}

void slv_mldsa_mu_finish(slv_mldsa_mu *hash, uint8_t mu[SLV_MLDSA_MU_BYTES])
{
    slv_shake_squeeze(&hash->shake, mu, SLV_MLDSA_MU_BYTES);
}
