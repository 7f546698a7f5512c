/* SHAKE128 and SHAKE256 (FIPS 202), one stream at a time. */
#ifndef SLV_CRYPTO_MLDSA_SHAKE_H
#define SLV_CRYPTO_MLDSA_SHAKE_H

#include "base/bytes.h"

#define SLV_KECCAK_WORDS  25
#define SLV_SHAKE128_RATE ((size_t)168)
#define SLV_SHAKE256_RATE ((size_t)136)

/* SHAKE's suffix 1111 with the first bit of pad10*1, and the last bit of that padding. */
#define SLV_SHAKE_PAD_FIRST 0x1f
#define SLV_SHAKE_PAD_LAST  0x80

typedef void slv_keccak_permutation(uint64_t state[SLV_KECCAK_WORDS]);

/* Holds no resource. Wipe it after absorbing a secret. */
typedef struct slv_shake {
    uint64_t state[SLV_KECCAK_WORDS];
    slv_keccak_permutation *permute;
    size_t rate;
    size_t used; /* bytes of the current block */
    bool squeezing;
} slv_shake;

void slv_shake_start(slv_shake *shake, slv_keccak_permutation *permute, size_t rate);
/* Only before the first squeeze. */
void slv_shake_absorb(slv_shake *shake, slv_view bytes);
void slv_shake_squeeze(slv_shake *shake, uint8_t *out, size_t len);

/* FIPS 204's H, over the parts joined together. Leaves no state behind. */
void slv_shake256(slv_keccak_permutation *permute, const slv_view *parts, size_t count,
                  uint8_t *out, size_t len);

#endif
