/* A back end is one set of kernels. A key stays with the one that expanded it. */
#ifndef SLV_CRYPTO_MLDSA_BACKEND_H
#define SLV_CRYPTO_MLDSA_BACKEND_H

#include "crypto/mldsa/kernels.h"

typedef struct slv_backend {
    const char *name;
    bool lanes_are_free; /* four Keccak lanes take no longer than one, so working ahead pays */
    slv_keccak_permutation *keccak;
    slv_keccak4_kernel *keccak4;
    slv_read_blocks_kernel *read_blocks;
    slv_transform_kernel *ntt;
    slv_transform_kernel *inverse_ntt;
    slv_transform_kernel *reorder;
    slv_dot_kernel *dot;
    slv_sample_kernel *sample_uniform;
    slv_sample_kernel *sample_eta2;
    slv_sample_kernel *sample_eta4;
    slv_pack_kernel *pack;
    slv_unpack_kernel *unpack;
    slv_pack_high_kernel *pack_high;
    slv_power2round_kernel *power2round;
    slv_decompose_kernel *decompose;
    slv_make_hint_kernel *make_hint;
    slv_reaches_kernel *reaches;
    slv_rotations_kernel *rotations;
    slv_add_product_kernel *add_product;
} slv_backend;

/* Whether SELVAGE_BACKEND names OpenSSL. No code of this folder then makes a key. */
bool slv_backend_is_openssl(void);

/* The one that SELVAGE_BACKEND names, or else the fastest that runs here. */
SLV_MUST_CHECK slv_status slv_backend_choose(const slv_backend **backend, slv_error *err);

#endif
