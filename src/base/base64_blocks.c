#include "base/base64_blocks.h"

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

/* Each 32-bit lane holds one group: three bytes, or four characters. */
#define BLOCK_BYTES 24
#define BLOCK_CHARS 32

AVX2 static __m256i above(__m256i values, char bound)
{
    return _mm256_cmpgt_epi8(values, _mm256_set1_epi8(bound));
}

AVX2 static __m256i within(__m256i chars, char first, char last)
{
    return _mm256_andnot_si256(above(chars, last), above(chars, (char)(first - 1)));
}

/* Adds `amount` to the bytes that `chosen` marks. */
AVX2 static __m256i add_where(__m256i values, __m256i chosen, int amount)
{
    return _mm256_add_epi8(values, _mm256_and_si256(chosen, _mm256_set1_epi8((char)amount)));
}

AVX2 static __m256i bits_of(__m256i lanes, int mask)
{
    return _mm256_and_si256(lanes, _mm256_set1_epi32(mask));
}

/* The alphabet is five runs. Each step moves the values from one run's start on to the next. */
AVX2 static __m256i spell(__m256i values)
{
    __m256i chars = _mm256_add_epi8(values, _mm256_set1_epi8('A'));
    chars = add_where(chars, above(values, 25), 'a' - 'Z' - 1);
    chars = add_where(chars, above(values, 51), '0' - 'z' - 1);
    chars = add_where(chars, above(values, 61), '+' - '9' - 1);
    return add_where(chars, above(values, 62), '/' - '+' - 1);
}

AVX2 static size_t encode(slv_view bytes, uint8_t *text)
{
    /* Makes each group a 24-bit number. The upper half is loaded from byte 8, so as to end with
     * the block, and its groups start 4 bytes in. */
    const __m256i spread = _mm256_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1, 6,
                                            5, 4, -1, 9, 8, 7, -1, 12, 11, 10, -1, 15, 14, 13, -1);
    size_t done = 0;
    for (; bytes.len - done >= BLOCK_BYTES; done += BLOCK_BYTES, text += BLOCK_CHARS) {
        const uint8_t *block = bytes.data + done;
        __m256i groups = _mm256_shuffle_epi8(
            _mm256_loadu2_m128i((const void *)(block + 8), (const void *)block), spread);
        __m256i values = _mm256_srli_epi32(groups, 18) |
                         bits_of(_mm256_srli_epi32(groups, 4), 0x3f00) |
                         bits_of(_mm256_slli_epi32(groups, 10), 0x3f0000) |
                         bits_of(_mm256_slli_epi32(groups, 24), 0x3f000000);
        _mm256_storeu_si256((void *)text, spell(values));
    }
    return done;
}

/* False if any character is not of the alphabet. Bytes from 0x80 compare as negative. */
AVX2 static bool read_values(__m256i chars, __m256i *values)
{
    __m256i upper = within(chars, 'A', 'Z');
    __m256i lower = within(chars, 'a', 'z');
    __m256i digit = within(chars, '0', '9');
    __m256i plus = _mm256_cmpeq_epi8(chars, _mm256_set1_epi8('+'));
    __m256i slash = _mm256_cmpeq_epi8(chars, _mm256_set1_epi8('/'));
    *values = add_where(add_where(chars, upper, -'A'), lower, 26 - 'a');
    *values = add_where(add_where(*values, digit, 52 - '0'), plus, 62 - '+');
    *values = add_where(*values, slash, 63 - '/');
    return _mm256_movemask_epi8(upper | lower | digit | plus | slash) == -1;
}

AVX2 static size_t decode(slv_view text, uint8_t *bytes)
{
    const __m256i gather = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(2, 1, 0, 6, 5, 4, 10, 9, 8, 14, 13, 12, -1, -1, -1, -1));
    size_t done = 0;
    __m256i values;
    for (; text.len - done >= BLOCK_CHARS &&
           read_values(_mm256_loadu_si256((const void *)(text.data + done)), &values);
         done += BLOCK_CHARS, bytes += BLOCK_BYTES) {
        /* 64 * first + second for each pair, then 4096 * first + second for each two pairs. */
        __m256i pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi16(0x0140));
        __m256i groups = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x00011000));
        __m256i packed = _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(groups, gather),
                                                     _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 3, 7));
        _mm_storeu_si128((void *)bytes, _mm256_castsi256_si128(packed));
        _mm_storel_epi64((void *)(bytes + 16), _mm256_extracti128_si256(packed, 1));
    }
    return done;
}

#define IF_SUPPORTED(call) (__builtin_cpu_supports("avx2") ? (call) : 0)

size_t slv_base64_encode_blocks(slv_view bytes, uint8_t *text)
{
    return IF_SUPPORTED(encode(bytes, text));
}

size_t slv_base64_decode_blocks(slv_view text, uint8_t *bytes)
{
    return IF_SUPPORTED(decode(text, bytes));
}

#else

size_t slv_base64_encode_blocks(slv_view bytes, uint8_t *text)
{
    (void)bytes;
    (void)text;
    return 0;
}

size_t slv_base64_decode_blocks(slv_view text, uint8_t *bytes)
{
    (void)text;
    (void)bytes;
    return 0;
}

#endif
