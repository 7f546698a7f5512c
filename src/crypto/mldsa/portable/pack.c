/* Bits pass through a 64-bit queue, 32 at a time. A polynomial is always whole words. */
#include "crypto/mldsa/kernels.h"
#include "crypto/mldsa/words.h"

void slv_pack_portable(uint8_t *out, const slv_poly *p, unsigned bits, int32_t top)
{
    uint64_t queue = 0;
    unsigned queued = 0;
    for (size_t i = 0; i < SLV_N; i++) {
        queue |= (uint64_t)(uint32_t)(top - p->c[i]) << queued;
        queued += bits;
        if (queued >= 32) {
            slv_store32(out, (uint32_t)queue);
            out += 4;
            queue >>= 32;
            queued -= 32;
        }
    }
}

void slv_unpack_portable(slv_poly *p, const uint8_t *in, unsigned bits, int32_t top)
{
    uint64_t queue = 0;
    unsigned queued = 0;
    for (size_t i = 0; i < SLV_N; i++) {
        if (queued < bits) {
            queue |= (uint64_t)slv_load32(in) << queued;
            in += 4;
            queued += 32;
        }
        p->c[i] = top - (int32_t)(queue & ((1U << bits) - 1));
        queue >>= bits;
        queued -= bits;
    }
}

void slv_pack_high_portable(uint8_t *out, const slv_high_bits *w1, unsigned bits)
{
    for (const uint8_t *c = w1->c; c < w1->c + SLV_N; c += 4) {
        if (bits == 4) {
            *out++ = (uint8_t)(c[0] | c[1] << 4);
            *out++ = (uint8_t)(c[2] | c[3] << 4);
        } else {
            *out++ = (uint8_t)(c[0] | c[1] << 6);
            *out++ = (uint8_t)(c[1] >> 2 | c[2] << 4);
            *out++ = (uint8_t)(c[2] >> 4 | c[3] << 2);
        }
    }
}
