/* What the benchmark needs from a signature library. */
#ifndef BENCH_CRYPTO_LIBRARY_H
#define BENCH_CRYPTO_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum bench_set {
    BENCH_44,
    BENCH_65,
    BENCH_87,
    BENCH_SETS
} bench_set;

static inline const char *bench_set_name(bench_set set)
{
    static const char *const names[BENCH_SETS] = {"ML-DSA-44", "ML-DSA-65", "ML-DSA-87"};
    return names[set];
}

/* A message, a signature or an encoded key. The largest is ML-DSA-87's private key, 4,896 bytes. */
typedef struct bench_bytes {
    size_t len;
    uint8_t data[5 * 1024];
} bench_bytes;

/* A key is the library's own object. Failure is NULL or false. Signing is hedged, and the context
 * is empty. */
typedef struct bench_library {
    const char *name;
    const char *(*version)(void);
    bool classical; /* ignores the parameter set, and has no twin to check its signatures */
    bool slow;      /* gets shorter turns, or it would take up most of the run */

    void *(*generate)(bench_set set);
    /* The private key in a form of the library's choice; the public key as pkEncode's bytes. */
    bool (*write)(void *key, bench_bytes *private_key, bench_bytes *public_key);
    void *(*read_private)(bench_set set, const bench_bytes *private_key);
    void *(*read_public)(bench_set set, const bench_bytes *public_key);
    bool (*sign)(void *key, const bench_bytes *message, bench_bytes *signature);
    bool (*verify)(void *key, const bench_bytes *message, const bench_bytes *signature);
    void (*release)(void *key);
} bench_library;

extern const bench_library bench_selvage;

/* What a module in peers/ exports. The list ends with NULL. */
extern __attribute__((visibility("default"))) const bench_library *const bench_libraries[];

#endif
