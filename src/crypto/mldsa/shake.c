#include "crypto/mldsa/shake.h"

#include <assert.h>

#include "base/secret.h"
#include "crypto/mldsa/words.h"

void slv_shake_start(slv_shake *shake, slv_keccak_permutation *permute, size_t rate)
{
    *shake = (slv_shake){.permute = permute, .rate = rate};
}

static void add_byte(slv_shake *shake, size_t at, uint8_t byte)
{
    shake->state[at / 8] ^= (uint64_t)byte << (at % 8 * 8);
}

/* Takes as much of `bytes` as the current block has room for, and returns how much that was. */
static size_t absorb_in_block(slv_shake *shake, slv_view bytes)
{
    size_t at = shake->used;
    size_t len = bytes.len < shake->rate - at ? bytes.len : shake->rate - at;
    size_t done = 0;
    for (; done < len && (at + done) % 8 != 0; done++) {
        add_byte(shake, at + done, bytes.data[done]);
    }
#pragma GCC unroll 4
    for (; done + 8 <= len; done += 8) {
        shake->state[(at + done) / 8] ^= slv_load64(bytes.data + done);
    }
    for (; done < len; done++) {
        add_byte(shake, at + done, bytes.data[done]);
    }
    shake->used += len;
    return len;
}

void slv_shake_absorb(slv_shake *shake, slv_view bytes)
{
    assert(!shake->squeezing);
    while (bytes.len > 0) {
        bytes = slv_view_skip(bytes, absorb_in_block(shake, bytes));
        if (shake->used == shake->rate) {
            shake->permute(shake->state);
            shake->used = 0;
        }
    }
}

void slv_shake_squeeze(slv_shake *shake, uint8_t *out, size_t len)
{
    if (!shake->squeezing) {
        add_byte(shake, shake->used, SLV_SHAKE_PAD_FIRST);
        add_byte(shake, shake->rate - 1, SLV_SHAKE_PAD_LAST);
        shake->used = shake->rate;
        shake->squeezing = true;
    }
    size_t at = shake->used;
    for (size_t done = 0; done < len;) {
        if (at == shake->rate) {
            shake->permute(shake->state);
            at = 0;
        }
        if (at % 8 == 0 && len - done >= 8) {
            slv_store64(out + done, shake->state[at / 8]);
            at += 8;
            done += 8;
        } else {
            out[done++] = (uint8_t)(shake->state[at / 8] >> (at % 8 * 8));
            at++;
        }
    }
    shake->used = at;
}

void slv_shake256(slv_keccak_permutation *permute, const slv_view *parts, size_t count,
                  uint8_t *out, size_t len)
{
    slv_shake shake;
    slv_shake_start(&shake, permute, SLV_SHAKE256_RATE);
    for (size_t i = 0; i < count; i++) {
        slv_shake_absorb(&shake, parts[i]);
    }
    slv_shake_squeeze(&shake, out, len);
    slv_wipe(&shake, sizeof shake);
}
