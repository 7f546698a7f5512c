/* Both ways to a private key find rho, K, s1 and s2, and derive the rest from those. A decoded key
 * is consistent exactly when that gives back the bytes it came from. */
#include "crypto/mldsa/keys.h"
#include "crypto/mldsa/matrix.h"
#include "crypto/mldsa/secrecy.h"

typedef struct ingredients {
    struct { /* in the order that Algorithm 6 draws them */
        uint8_t rho[SLV_RHO_BYTES];
        uint8_t rho_prime[SLV_RHO_PRIME_BYTES];
        uint8_t k[SLV_K_BYTES];
    } seeds;
    slv_poly s[SLV_L_MAX + SLV_K_MAX]; /* s1, then s2 */
    slv_poly t;
    slv_poly t0[SLV_K_MAX];
} ingredients;

static void wipe_ingredients(ingredients *parts)
{
    slv_wipe(parts, sizeof *parts);
    slv_wipe_spills();
}

/* Where polynomial `index` of (s1, s2) is packed within sk. t0 follows the last. */
static size_t sk_s_at(const slv_mldsa_params *params, size_t index)
{
    return SLV_SK_S_AT + index * SLV_PACKED_BYTES(params->s_bits);
}

static size_t sk_t0_at(const slv_mldsa_params *params, size_t row)
{
    return sk_s_at(params, params->l + params->k) + row * SLV_PACKED_BYTES(SLV_T0_BITS);
}

static void store_s(slv_mldsa_private *key, const slv_poly *s)
{
    const slv_mldsa_params *params = key->public->params;
    const slv_backend *backend = key->public->backend;
    for (size_t i = 0; i < params->l + params->k; i++) {
        backend->pack(key->sk + sk_s_at(params, i), &s[i], params->s_bits, params->eta);
        if (i < params->l) {
            backend->rotations(&key->s1[i], &s[i], 1);
        } else {
            backend->rotations(&key->minus_s2[i - params->l], &s[i], -1);
        }
    }
}

/* Algorithm 6, lines 3 and 5 to 8: t = A * s1 + s2. Leaves s1 in the NTT domain, and t0. */
static slv_status derive_pk(const slv_mldsa_params *params, const slv_backend *backend,
                            ingredients *parts, uint8_t *pk, slv_matrix **matrix, slv_error *err)
{
    /* Public: rho is part of the public key. */
    SLV_DECLASSIFY(parts->seeds.rho, SLV_RHO_BYTES);
    memcpy(pk, parts->seeds.rho, SLV_RHO_BYTES);
    SLV_TRY(slv_matrix_new(params, backend, pk, matrix, err));
    for (size_t i = 0; i < params->l; i++) {
        backend->ntt(&parts->s[i]);
    }
    for (size_t row = 0; row < params->k; row++) {
        slv_row_times(*matrix, row, parts->s, params->l, &parts->t);
        backend->power2round(&parts->t, &parts->t0[row], &parts->s[params->l + row]);
        backend->pack(pk + slv_pk_t1_at(row), &parts->t, SLV_T1_BITS, 0);
    }
    /* Public: t1 is the public key. */
    SLV_DECLASSIFY(pk, params->public_bytes);
    return SLV_OK;
}

static void store_t0(slv_mldsa_private *key, const slv_poly *t0)
{
    const slv_mldsa_params *params = key->public->params;
    const slv_backend *backend = key->public->backend;
    for (size_t row = 0; row < params->k; row++) {
        backend->pack(key->sk + sk_t0_at(params, row), &t0[row], SLV_T0_BITS, SLV_T0_TOP);
        key->t0_hat[row] = t0[row];
        backend->ntt(&key->t0_hat[row]);
    }
}

static slv_mldsa_private *allocate(const slv_mldsa_params *params)
{
    size_t bytes = sizeof(slv_mldsa_private) + params->k * sizeof(slv_poly) +
                   (params->l + params->k) * sizeof(slv_rotations) + params->private_bytes;
    slv_mldsa_private *key = slv_secret_alloc(bytes);
    if (key) {
        key->bytes = bytes;
        key->s1 = (slv_rotations *)&key->t0_hat[params->k];
        key->minus_s2 = &key->s1[params->l];
        key->sk = (uint8_t *)&key->minus_s2[params->k];
    }
    return key;
}

static slv_status assemble(const slv_mldsa_params *params, const slv_backend *backend,
                           ingredients *parts, slv_mldsa_private **key, slv_error *err)
{
    SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *made = allocate(params);
    if (!made) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_mldsa_public_new(params, backend, &made->public, err));
    store_s(made, parts->s);
    slv_matrix *matrix = NULL;
    SLV_TRY(derive_pk(params, backend, parts, made->public->pk, &matrix, err));
    made->public->matrix = matrix;
    slv_matrix_set_t1(matrix, made->public->pk);
    slv_mldsa_public_hash(made->public);
    store_t0(made, parts->t0);
    memcpy(made->sk, parts->seeds.rho, SLV_RHO_BYTES);
    memcpy(made->sk + SLV_SK_K_AT, parts->seeds.k, SLV_K_BYTES);
    memcpy(made->sk + SLV_SK_TR_AT, made->public->tr, SLV_TR_BYTES);
    *key = SLV_TAKE(made);
    return SLV_OK;
}

/* Algorithm 6, lines 1 and 4. */
static void draw(const slv_mldsa_params *params, const slv_backend *backend, const uint8_t *seed,
                 ingredients *parts)
{
    const uint8_t shape[] = {(uint8_t)params->k, (uint8_t)params->l};
    const slv_view input[] = {SLV_VIEW(seed, SLV_MLDSA_SEED_BYTES), SLV_VIEW_OF(shape)};
    slv_shake256(backend->keccak, input, SLV_COUNT(input), (uint8_t *)&parts->seeds,
                 sizeof parts->seeds);
    slv_expand_s(params, backend, parts->seeds.rho_prime, parts->s);
}

slv_status slv_mldsa_pk_from_seed(const slv_mldsa_params *params,
                                  const uint8_t seed[SLV_MLDSA_SEED_BYTES], uint8_t *pk,
                                  slv_error *err)
{
    const slv_backend *backend = NULL;
    SLV_TRY(slv_backend_choose(&backend, err));

    SLV_AUTO(wipe_ingredients) ingredients parts;
    SLV_AUTO(slv_matrix_freep) slv_matrix *matrix = NULL;
    draw(params, backend, seed, &parts);
    return derive_pk(params, backend, &parts, pk, &matrix, err);
}

slv_status slv_mldsa_private_from_seed(const slv_mldsa_params *params,
                                       const uint8_t seed[SLV_MLDSA_SEED_BYTES],
                                       slv_mldsa_private **key, slv_error *err)
{
    const slv_backend *backend = NULL;
    SLV_TRY(slv_backend_choose(&backend, err));

    SLV_AUTO(wipe_ingredients) ingredients parts;
    draw(params, backend, seed, &parts);
    return assemble(params, backend, &parts, key, err);
}

static slv_status damaged(const char *how, slv_error *err)
{
    return slv_fail(err, SLV_E_FORMAT, SLV_HINT("restore the key from a backup"),
                    "the private key is inconsistent: %s", how);
}

static slv_status read_s(const slv_mldsa_params *params, const slv_backend *backend, slv_view sk,
                         slv_poly *s, slv_error *err)
{
    uint32_t out_of_range = 0;
    for (size_t i = 0; i < params->l + params->k; i++) {
        backend->unpack(&s[i], sk.data + sk_s_at(params, i), params->s_bits, params->eta);
        out_of_range |= backend->reaches(&s[i], params->eta + 1);
    }
    /* Public: whether a key is well formed. */
    return slv_declassified(out_of_range) ? damaged("s1 or s2 is out of range", err) : SLV_OK;
}

static bool derived_the_same(const slv_mldsa_private *key, slv_view sk, size_t from, size_t to)
{
    /* Public: whether a key is well formed. */
    return slv_declassified(
        slv_secret_equal(SLV_VIEW(key->sk + from, to - from), SLV_VIEW(sk.data + from, to - from)));
}

slv_status slv_mldsa_private_decode(const slv_mldsa_params *params, slv_view sk,
                                    slv_mldsa_private **key, slv_error *err)
{
    if (sk.len != params->private_bytes) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "the private key is %zu bytes; an expanded %s private key is %zu", sk.len,
                        params->name, params->private_bytes);
    }
    const slv_backend *backend = NULL;
    SLV_TRY(slv_backend_choose(&backend, err));

    SLV_AUTO(wipe_ingredients) ingredients parts;
    memcpy(parts.seeds.rho, sk.data, SLV_RHO_BYTES);
    memcpy(parts.seeds.k, sk.data + SLV_SK_K_AT, SLV_K_BYTES);
    SLV_TRY(read_s(params, backend, sk, parts.s, err));

    SLV_AUTO(slv_mldsa_private_freep) slv_mldsa_private *made = NULL;
    SLV_TRY(assemble(params, backend, &parts, &made, err));
    if (!derived_the_same(made, sk, sk_t0_at(params, 0), sk.len)) {
        return damaged("t0 does not follow from s1 and s2", err);
    }
    if (!derived_the_same(made, sk, SLV_SK_TR_AT, SLV_SK_S_AT)) {
        return damaged("tr is not the hash of its public key", err);
    }
    *key = SLV_TAKE(made);
    return SLV_OK;
}

slv_view slv_mldsa_private_bytes(const slv_mldsa_private *key)
{
    return SLV_VIEW(key->sk, key->public->params->private_bytes);
}

const slv_mldsa_public *slv_mldsa_private_public(const slv_mldsa_private *key)
{
    return key->public;
}

void slv_mldsa_private_free(slv_mldsa_private *key)
{
    if (key) {
        slv_mldsa_public_free(key->public);
        slv_secret_free(key, key->bytes);
    }
}
