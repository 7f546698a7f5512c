/* Signatures that only one check of FIPS 204 refuses: without it, each would verify.
 *
 * Under a public key with t1 = 0 the verifier finds w = A * z whatever the challenge is, so any z
 * and any hints can be signed. The arithmetic here is the standard's, and none of the product's. */
#include <openssl/evp.h>

#include "support/mldsa.h"

#define Q 8380417

enum {
    N = 256,
    K_MAX = 8,
    RHO_BYTES = 32,
    ZETA = 1753,
    N_INVERSE = 8347681,
};

static const uint8_t zeros[SLV_MLDSA_PUBLIC_MAX_BYTES]; /* the public key, and mu */

typedef struct forgery {
    const slv_mldsa_params *params;
    size_t column; /* z is zero but for the constant term of this polynomial */
    int32_t z;
    bool hints[K_MAX][N];
    uint8_t bytes[SLV_MLDSA_SIGNATURE_MAX_BYTES + 1];
} forgery;

static void shake(const EVP_MD *kind, slv_view input, uint8_t *out, size_t len)
{
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    assert_true(EVP_DigestInit_ex(hash, kind, NULL) &&
                EVP_DigestUpdate(hash, input.data, input.len) &&
                EVP_DigestFinalXOF(hash, out, len));
    EVP_MD_CTX_free(hash);
}

/* Adds the term of the inverse NTT that comes from the value at zeta^(2 * BitRev8(index) + 1). */
static void add_term(int64_t *a, unsigned index, int64_t value)
{
    unsigned reversed = 0;
    for (unsigned bit = 0; bit < 8; bit++) {
        reversed |= (index >> bit & 1) << (7 - bit);
    }
    int64_t inverse_root = 1;
    for (unsigned i = 2 * reversed + 1; i < 2 * N; i++) {
        inverse_root = inverse_root * ZETA % Q;
    }
    value = value * N_INVERSE % Q;
    for (size_t j = 0; j < N; j++, value = value * inverse_root % Q) {
        a[j] = (a[j] + value) % Q;
    }
}

/* Algorithms 30 and 32, out of the NTT domain. `a` is zeroed. */
static void matrix_entry(size_t row, size_t column, int64_t *a)
{
    const uint8_t seed[RHO_BYTES + 2] = {[RHO_BYTES] = (uint8_t)column, (uint8_t)row};
    uint8_t stream[3 * 2 * N] = {0};
    shake(EVP_shake128(), SLV_VIEW_OF(seed), stream, sizeof stream);
    unsigned have = 0;
    for (const uint8_t *at = stream; have < N; at += 3) {
        assert_true(at < stream + sizeof stream);
        int64_t value = at[0] | at[1] << 8 | (at[2] & 0x7f) << 16;
        if (value < Q) {
            add_term(a, have++, value);
        }
    }
}

/* Algorithms 36 and 40. */
static uint32_t use_hint(bool hint, int64_t r, int64_t gamma2)
{
    const int64_t modulus = (Q - 1) / (2 * gamma2);
    int64_t r1 = (r + gamma2 - 1) / (2 * gamma2);
    int64_t r0 = r - r1 * 2 * gamma2;
    if (r1 == modulus) {
        r0--;
    }
    return (uint32_t)((r1 + modulus + (!hint ? 0 : r0 > 0 ? 1 : -1)) % modulus);
}

static void put_bits(uint8_t *out, size_t index, unsigned bits, uint32_t value)
{
    for (size_t bit = 0, at = index * bits; bit < bits; bit++, at++) {
        out[at / 8] |= (uint8_t)((value >> bit & 1) << at % 8);
    }
}

static uint8_t *hints_of(forgery *f)
{
    return f->bytes + f->params->signature_bytes - f->params->k - f->params->omega;
}

/* Writes the challenge and z. The caller spells the hints. */
static void sign(forgery *f)
{
    const slv_mldsa_params *p = f->params;
    uint8_t commitment[SLV_MLDSA_MU_BYTES + K_MAX * N] = {0};
    for (size_t row = 0; row < p->k; row++) {
        int64_t a[N] = {0};
        matrix_entry(row, f->column, a);
        for (size_t j = 0; j < N; j++) {
            uint32_t w1 = use_hint(f->hints[row][j], a[j] * (f->z + Q) % Q, p->gamma2);
            put_bits(commitment + SLV_MLDSA_MU_BYTES, row * N + j, p->w1_bits, w1);
        }
    }
    memset(f->bytes, 0, sizeof f->bytes);
    shake(EVP_shake256(), SLV_VIEW(commitment, SLV_MLDSA_MU_BYTES + p->k * N / 8 * p->w1_bits),
          f->bytes, p->c_tilde_bytes);
    for (size_t i = 0; i < p->l * N; i++) {
        int32_t z = i == f->column * N ? f->z : 0;
        put_bits(f->bytes + p->c_tilde_bytes, i, p->z_bits, (uint32_t)(p->gamma1 - z));
    }
}

static slv_status verify_first(const forgery *f, size_t len)
{
    SLV_AUTO(slv_mldsa_public_freep) slv_mldsa_public *key = NULL;
    assert_ok(slv_mldsa_public_decode(f->params, SLV_VIEW(zeros, f->params->public_bytes), &key,
                                      &test_error));
    return slv_mldsa_verify(key, zeros, SLV_VIEW(f->bytes, len), &test_error);
}

static slv_status verify(const forgery *f)
{
    return verify_first(f, f->params->signature_bytes);
}

static slv_status verify_z(const slv_mldsa_params *params, size_t column, int32_t z)
{
    forgery f = {.params = params, .column = column, .z = z};
    sign(&f);
    return verify(&f);
}

BACKEND_TEST(takes_z_up_to_its_bound_and_no_further)
{
    for (size_t set = 0; set < SLV_COUNT(test_mldsa_sets); set++) {
        const slv_mldsa_params *p = test_mldsa_sets[set];
        const int32_t bound = p->gamma1 - p->beta;
        for (size_t column = 0; column < p->l; column++) {
            assert_ok(verify_z(p, column, bound - 1));
            assert_ok(verify_z(p, column, 1 - bound));
            assert_fails(verify_z(p, column, bound), SLV_E_VERIFY, "z is too large");
            assert_fails(verify_z(p, column, -bound), SLV_E_VERIFY, "z is too large");
        }
        assert_fails(verify_z(p, 0, p->gamma1), SLV_E_VERIFY, "z is too large");
    }
}

/* Spells hints that are all in the first row. */
static slv_status verify_hints(forgery *f, slv_view places, size_t count)
{
    uint8_t *hints = hints_of(f);
    memset(hints, 0, f->params->omega);
    memcpy(hints, places.data, places.len);
    memset(hints + f->params->omega, (int)count, f->params->k);
    return verify(f);
}

BACKEND_TEST(takes_one_spelling_of_the_same_hints)
{
    for (size_t set = 0; set < SLV_COUNT(test_mldsa_sets); set++) {
        forgery f = {.params = test_mldsa_sets[set], .z = 1, .hints = {{[3] = true, [7] = true}}};
        sign(&f);
        assert_fails(verify_hints(&f, test_hex("0703"), 2), SLV_E_VERIFY, "repeat or descend");
        assert_fails(verify_hints(&f, test_hex("030707"), 3), SLV_E_VERIFY, "repeat or descend");
        assert_fails(verify_hints(&f, test_hex("030709"), 2), SLV_E_VERIFY, "non-zero padding");
        assert_ok(verify_hints(&f, test_hex("0307"), 2));
        assert_fails(verify_first(&f, f.params->signature_bytes + 1), SLV_E_VERIFY, "bytes; an");
        assert_fails(verify_first(&f, f.params->signature_bytes - 1), SLV_E_VERIFY, "bytes; an");

        /* Algorithm 21's loop would take a row that ends before it starts for an empty one. */
        hints_of(&f)[f.params->omega + f.params->k - 1] = 1;
        assert_fails(verify(&f), SLV_E_VERIFY, "miscounted");
    }
}

BACKEND_TEST(takes_omega_hints_and_no_more)
{
    for (size_t set = 0; set < SLV_COUNT(test_mldsa_sets); set++) {
        const slv_mldsa_params *p = test_mldsa_sets[set];
        forgery f = {.params = p, .z = 1};
        uint8_t places[N];
        for (size_t i = 0; i < p->omega; i++) {
            places[i] = (uint8_t)i;
            f.hints[0][i] = true;
        }
        sign(&f);
        assert_ok(verify_hints(&f, SLV_VIEW(places, p->omega), p->omega));

        /* One more would be read from the first count, which is omega + 1 and so in order. */
        f.hints[0][p->omega + 1] = true;
        sign(&f);
        assert_fails(verify_hints(&f, SLV_VIEW(places, p->omega), p->omega + 1), SLV_E_VERIFY,
                     "miscounted");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(takes_z_up_to_its_bound_and_no_further),
        ON_EACH_BACKEND(takes_one_spelling_of_the_same_hints),
        ON_EACH_BACKEND(takes_omega_hints_and_no_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
