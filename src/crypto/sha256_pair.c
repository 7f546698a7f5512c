#include "crypto/sha256_pair.h"

static slv_status one_by_one(slv_sha256_job *jobs, size_t count, slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash sum = {0};
    for (slv_sha256_job *job = jobs; job < jobs + count; job++) {
        slv_hash_start(&sum, SLV_SHA256);
        for (slv_view piece; job->next(job->pieces, &piece);) {
            slv_hash_add(&sum, piece);
        }
        SLV_TRY(slv_hash_finish(&sum, job->hash, err));
    }
    return SLV_OK;
}

#ifdef __x86_64__

#include <cpuid.h>
#include <immintrin.h>
#include <pthread.h>

#define SHA_NI __attribute__((target("sha,ssse3")))

#define BLOCK_BYTES  64
#define LENGTH_BYTES 8

/* FIPS 180-4, 4.2.2 and 5.3.3: the fractions of the first primes' cube roots, and square roots. */
static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};
static const uint32_t initial_state[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                          0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

/* The instructions want the working variables in this order, lowest first: f e b a, h g d c. */
static const uint8_t variable_at[8] = {5, 4, 1, 0, 7, 6, 3, 2};

typedef struct lane {
    slv_sha256_job *job;
    uint32_t state[8];
    slv_view ready; /* whole blocks, of the piece or of the seam; empty once all are hashed */
    slv_view piece; /* what follows them */
    uint64_t length;
    bool padded;
    uint8_t seam[2 * BLOCK_BYTES]; /* a block that spans pieces, or the padded end */
} lane;

/* FIPS 180-4, 5.1.1, after the message's last `held` bytes. */
static void pad(lane *at, size_t held)
{
    size_t end = held + 1 + LENGTH_BYTES <= BLOCK_BYTES ? BLOCK_BYTES : 2 * BLOCK_BYTES;
    uint64_t bits = __builtin_bswap64(at->length * 8);
    memset(at->seam + held, 0, end - held);
    at->seam[held] = 0x80;
    memcpy(at->seam + end - LENGTH_BYTES, &bits, LENGTH_BYTES);
    at->ready = SLV_VIEW(at->seam, end);
    at->padded = true;
}

static void refill(lane *at)
{
    for (size_t held = 0; !at->ready.len && !at->padded;) {
        if (!at->piece.len) {
            if (at->job->next(at->job->pieces, &at->piece)) {
                at->length += at->piece.len;
            } else {
                pad(at, held);
            }
        } else if (!held && at->piece.len >= BLOCK_BYTES) {
            at->ready = slv_view_head(at->piece, at->piece.len - at->piece.len % BLOCK_BYTES);
            at->piece = slv_view_skip(at->piece, at->ready.len);
        } else {
            slv_view part = slv_view_head(at->piece, BLOCK_BYTES - held);
            memcpy(at->seam + held, part.data, part.len);
            held += part.len;
            at->piece = slv_view_skip(at->piece, part.len);
            at->ready = SLV_VIEW(at->seam, held == BLOCK_BYTES ? held : 0);
        }
    }
}

typedef struct registers {
    __m128i abef;
    __m128i cdgh;
    __m128i words[4]; /* the last 16 of the schedule, in a ring */
} registers;

/* FIPS 180-4, 6.2.2, steps 1 and 3, for t from 4 * `quarter` on. */
SHA_NI __attribute__((always_inline)) static inline void
four_rounds(registers *r, const uint8_t *block, size_t quarter)
{
    const __m128i big_endian = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
    __m128i *words = &r->words[quarter % 4];
    if (quarter < 4) {
        *words = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)block + quarter), big_endian);
    } else {
        __m128i latest = r->words[(quarter + 3) % 4];
        __m128i seven_back = _mm_alignr_epi8(latest, r->words[(quarter + 2) % 4], 4);
        __m128i oldest = _mm_sha256msg1_epu32(*words, r->words[(quarter + 1) % 4]);
        *words = _mm_sha256msg2_epu32(_mm_add_epi32(oldest, seven_back), latest);
    }
    __m128i sums =
        _mm_add_epi32(*words, _mm_loadu_si128((const __m128i *)round_constants + quarter));
    /* After two rounds the old a, b, e, f are c, d, g, h: so the names swap, and swap back. */
    r->cdgh = _mm_sha256rnds2_epu32(r->cdgh, r->abef, sums);
    r->abef = _mm_sha256rnds2_epu32(r->abef, r->cdgh, _mm_srli_si128(sums, 8));
}

SHA_NI static registers load_state(const lane *at)
{
    return (registers){.abef = _mm_loadu_si128((const __m128i *)at->state),
                       .cdgh = _mm_loadu_si128((const __m128i *)at->state + 1)};
}

/* Step 4. */
SHA_NI static void add_to_state(lane *at, const registers *r)
{
    registers before = load_state(at);
    _mm_storeu_si128((__m128i *)at->state, _mm_add_epi32(before.abef, r->abef));
    _mm_storeu_si128((__m128i *)at->state + 1, _mm_add_epi32(before.cdgh, r->cdgh));
    at->ready = slv_view_skip(at->ready, BLOCK_BYTES);
}

SHA_NI static void compress_both(lane *one, lane *other)
{
    while (one->ready.len && other->ready.len) {
        registers first = load_state(one);
        registers second = load_state(other);
#pragma GCC unroll 16
        for (size_t quarter = 0; quarter < 16; quarter++) {
            four_rounds(&first, one->ready.data, quarter);
            four_rounds(&second, other->ready.data, quarter);
        }
        add_to_state(one, &first);
        add_to_state(other, &second);
    }
}

static void side_by_side(slv_sha256_job jobs[2])
{
    lane lanes[2] = {{.job = &jobs[0]}, {.job = &jobs[1]}};
    for (size_t i = 0; i < 8; i++) {
        lanes[0].state[i] = lanes[1].state[i] = initial_state[variable_at[i]];
    }
    for (;;) {
        refill(&lanes[0]);
        refill(&lanes[1]);
        if (lanes[0].ready.len && lanes[1].ready.len) {
            compress_both(&lanes[0], &lanes[1]);
            continue;
        }
        lane *longer = &lanes[lanes[1].ready.len > 0];
        if (!longer->ready.len) {
            break;
        }
        lane shadow = *longer;
        compress_both(longer, &shadow);
    }
    for (size_t i = 0; i < 16; i++) {
        uint32_t word = __builtin_bswap32(lanes[i / 8].state[i % 8]);
        memcpy(jobs[i / 8].hash + sizeof word * variable_at[i % 8], &word, sizeof word);
    }
}

static bool has_sha_ni;

static void look_for_sha_ni(void)
{
    unsigned eax;
    unsigned ebx;
    unsigned ecx;
    unsigned edx;
    has_sha_ni = __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_SHA);
}

#endif

slv_status slv_sha256_pair(slv_sha256_job *jobs, size_t count, slv_error *err)
{
#ifdef __x86_64__
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_for_sha_ni);
    if (count == 2 && has_sha_ni) {
        side_by_side(jobs);
        return SLV_OK;
    }
#endif
    return one_by_one(jobs, count, err);
}
