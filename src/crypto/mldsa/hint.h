/* The hint as a signature holds it: omega places, then for each row where its places end. */
#ifndef SLV_CRYPTO_MLDSA_HINT_H
#define SLV_CRYPTO_MLDSA_HINT_H

#include "crypto/mldsa/poly.h"

/* Algorithm 20, HintBitPack. The k rows of `h` hold at most omega marks. */
void slv_hint_encode(const slv_mldsa_params *params, const slv_hint_bits *h, uint8_t *out);

/* Algorithm 21, HintBitUnpack: each of the k rows' places, borrowed from `in`. A hint has one
 * encoding, and any other is SLV_E_VERIFY. */
SLV_MUST_CHECK slv_status slv_hint_decode(const slv_mldsa_params *params, const uint8_t *in,
                                          slv_view *places, slv_error *err);

/* Algorithm 40, UseHint, for a row that is already decomposed. */
void slv_hint_use(slv_high_bits *w1, const slv_poly *w0, slv_view places, int32_t gamma2);

#endif
