/* Prints C2SP's accumulated digest of the rounding of every element of the field. */
#include <stdio.h>
#include <stdlib.h>

#include <openssl/evp.h>

#include "crypto/mldsa/backend.h"
#include "crypto/mldsa/hint.h"

enum {
    NUMBERS = 12,     /* for each element */
    NUMBER_BYTES = 9, /* a sign, seven digits and a newline */
};

typedef struct rounded {
    slv_high_bits high;
    slv_high_bits hinted;
    slv_poly low;
} rounded;

/* All that is worked out for 256 elements. */
typedef struct block {
    slv_poly r;
    slv_poly minus_r1; /* these two from Power2Round */
    slv_poly r0;
    rounded ways[2];
} block;

static void round_all(const slv_backend *backend, const slv_poly *r, int32_t gamma2, rounded *out)
{
    uint8_t every_place[SLV_N];
    for (size_t i = 0; i < SLV_N; i++) {
        every_place[i] = (uint8_t)i;
    }
    out->low = *r;
    backend->decompose(&out->high, &out->low, gamma2);
    out->hinted = out->high;
    slv_hint_use(&out->hinted, &out->low, SLV_VIEW_OF(every_place), gamma2);
}

/* printf would take most of a minute over the hundred million numbers. */
static char *write_number(char *out, int32_t value)
{
    char digits[NUMBER_BYTES];
    size_t count = 0;
    for (unsigned rest = (unsigned)abs(value); rest || !count; rest /= 10) {
        digits[count++] = (char)('0' + rest % 10);
    }
    if (value < 0) {
        *out++ = '-';
    }
    while (count) {
        *out++ = digits[--count];
    }
    *out++ = '\n';
    return out;
}

/* The product never centres an element or takes its size, so this does. */
static char *write_element(char *out, const block *b, size_t i)
{
    int32_t r = b->r.c[i];
    int32_t centred = r > SLV_Q / 2 ? r - SLV_Q : r;
    out = write_number(out, centred);
    out = write_number(out, abs(centred));
    out = write_number(out, -b->minus_r1.c[i]);
    out = write_number(out, slv_canonical(b->r0.c[i]));
    for (const rounded *way = b->ways; way < b->ways + SLV_COUNT(b->ways); way++) {
        out = write_number(out, way->high.c[i]);
        out = write_number(out, way->hinted.c[i]);
        out = write_number(out, way->low.c[i]);
        out = write_number(out, abs(way->low.c[i]));
    }
    return out;
}

static bool add_block(const slv_backend *backend, int32_t first, EVP_MD_CTX *hash)
{
    static const slv_poly zero;
    block b = {0};
    size_t count = 0;
    for (; count < SLV_N && first + (int32_t)count < SLV_Q; count++) {
        b.r.c[count] = first + (int32_t)count;
    }
    b.minus_r1 = b.r;
    backend->power2round(&b.minus_r1, &b.r0, &zero);
    round_all(backend, &b.r, SLV_GAMMA2_NARROW, &b.ways[0]);
    round_all(backend, &b.r, SLV_GAMMA2_WIDE, &b.ways[1]);
    char text[SLV_N * NUMBERS * NUMBER_BYTES];
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        end = write_element(end, &b, i);
    }
    return EVP_DigestUpdate(hash, text, (size_t)(end - text));
}

int main(void)
{
    const slv_backend *backend;
    uint8_t digest[32];
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    bool ok = slv_backend_choose(&backend, NULL) == SLV_OK && hash &&
              EVP_DigestInit_ex(hash, EVP_shake128(), NULL);
    for (int32_t first = 0; ok && first < SLV_Q; first += (int32_t)SLV_N) {
        ok = add_block(backend, first, hash);
    }
    ok = ok && EVP_DigestFinalXOF(hash, digest, sizeof digest);
    EVP_MD_CTX_free(hash);
    if (!ok) {
        return 1;
    }
    printf("%s ", backend->name);
    for (size_t i = 0; i < sizeof digest; i++) {
        printf("%02x", digest[i]);
    }
    return 0;
}
