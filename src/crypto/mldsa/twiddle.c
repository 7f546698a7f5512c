#include "crypto/mldsa/twiddle.h"

#define ZETA   1753 /* a 512th root of unity mod q */
#define TWO_32 (INT64_C(1) << 32)

slv_twiddle_table slv_twiddles;

/* Takes value >= 0. */
static slv_twiddle twiddle_of(int64_t value)
{
    value %= SLV_Q;
    int64_t quotient = (value * TWO_32 + SLV_Q / 2) / SLV_Q;
    if (value > SLV_Q / 2) {
        value -= SLV_Q;
        quotient -= TWO_32;
    }
    return (slv_twiddle){(int32_t)value, (int32_t)quotient};
}

static size_t reverse_byte(size_t byte)
{
    size_t reversed = 0;
    for (int bit = 0; bit < 8; bit++) {
        reversed = reversed << 1 | (byte >> bit & 1);
    }
    return reversed;
}

void slv_twiddles_prepare(void)
{
    int64_t power = 1;
    for (size_t i = 0; i < SLV_N; i++) {
        slv_twiddles.zetas[reverse_byte(i)] = twiddle_of(power);
        power = power * ZETA % SLV_Q;
    }
    int64_t scale = TWO_32 / (int64_t)SLV_N;
    slv_twiddles.scale = twiddle_of(scale);
    slv_twiddles.scaled_zeta = twiddle_of(scale * (slv_twiddles.zetas[1].value + SLV_Q));
}
