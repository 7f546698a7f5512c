/* Little-endian words at any alignment. */
#ifndef SLV_CRYPTO_MLDSA_WORDS_H
#define SLV_CRYPTO_MLDSA_WORDS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t slv_load32(const uint8_t *in)
{
    uint32_t word;
    memcpy(&word, in, sizeof word);
    return le32toh(word);
}

static inline uint64_t slv_load64(const uint8_t *in)
{
    uint64_t word;
    memcpy(&word, in, sizeof word);
    return le64toh(word);
}

static inline void slv_store32(uint8_t *out, uint32_t word)
{
    word = htole32(word);
    memcpy(out, &word, sizeof word);
}

static inline void slv_store64(uint8_t *out, uint64_t word)
{
    word = htole64(word);
    memcpy(out, &word, sizeof word);
}

#endif
