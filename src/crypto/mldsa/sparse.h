/* The challenge times a small polynomial is a sum of tau rotations, added up in bytes. */
#ifndef SLV_CRYPTO_MLDSA_SPARSE_H
#define SLV_CRYPTO_MLDSA_SPARSE_H

#include "crypto/mldsa/kernels.h"

/* Where the batch of terms that starts at `first` ends. A byte holds 31 terms of size 4. */
static inline size_t slv_sparse_batch_end(const slv_challenge *c, size_t first)
{
    size_t end = first + INT8_MAX / 4;
    return end < c->count ? end : c->count;
}

#endif
