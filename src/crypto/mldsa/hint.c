#include "crypto/mldsa/hint.h"

#include "crypto/mldsa/round.h"

void slv_hint_encode(const slv_mldsa_params *params, const slv_hint_bits *h, uint8_t *out)
{
    uint8_t count = 0;
    memset(out, 0, params->omega);
    for (size_t row = 0; row < params->k; row++) {
        for (size_t i = 0; i < SLV_COUNT(h->words); i++) {
            for (uint64_t marks = h[row].words[i]; marks != 0; marks &= marks - 1) {
                out[count++] = (uint8_t)(64 * i + (size_t)__builtin_ctzll(marks));
            }
        }
        out[params->omega + row] = count;
    }
}

static slv_status malformed(const char *how, slv_error *err)
{
    return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the signature is malformed: its hints %s",
                    how);
}

slv_status slv_hint_decode(const slv_mldsa_params *params, const uint8_t *in, slv_view *places,
                           slv_error *err)
{
    size_t start = 0;
    for (size_t row = 0; row < params->k; row++) {
        size_t end = in[params->omega + row];
        if (end < start || end > params->omega) {
            return malformed("are miscounted", err);
        }
        for (size_t i = start + 1; i < end; i++) {
            if (in[i - 1] >= in[i]) {
                return malformed("repeat or descend", err);
            }
        }
        places[row] = SLV_VIEW(in + start, end - start);
        start = end;
    }
    for (size_t i = start; i < params->omega; i++) {
        if (in[i] != 0) {
            return malformed("have non-zero padding", err);
        }
    }
    return SLV_OK;
}

void slv_hint_use(slv_high_bits *w1, const slv_poly *w0, slv_view places, int32_t gamma2)
{
    const int32_t modulus = slv_round_modulus(gamma2);
    for (size_t i = 0; i < places.len; i++) {
        size_t at = places.data[i];
        int32_t moved = w1->c[at] + (w0->c[at] > 0 ? 1 : modulus - 1);
        w1->c[at] = (uint8_t)(moved < modulus ? moved : moved - modulus);
    }
}
