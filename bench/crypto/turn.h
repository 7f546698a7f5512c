/* A turn: one library does one operation a number of times, and is timed. */
#ifndef BENCH_CRYPTO_TURN_H
#define BENCH_CRYPTO_TURN_H

#include "base/error.h"
#include "bench/crypto/library.h"

#define BENCH_KEYS     32 /* operations in a turn that takes a new key for each */
#define BENCH_MESSAGES 64 /* operations in a turn with one expanded key */

typedef enum bench_operation {
    BENCH_KEYGEN,
    BENCH_SIGN,
    BENCH_VERIFY
} bench_operation;

typedef enum bench_key_use {
    BENCH_EXPANDED, /* one key, read and used twice before the clock starts */
    BENCH_FREED,    /* each operation makes or reads a key, and frees it: the memory is warm */
    BENCH_KEPT,     /* the keys outlive the turn, so each needs memory of its own */
} bench_key_use;

typedef struct bench_task {
    bench_set set;
    bench_operation operation;
    bench_key_use use;
    const bench_bytes *messages; /* BENCH_MESSAGES of them */
} bench_task;

/* A library, and what its turns hand on: a BENCH_KEPT keygen leaves the keys that signing reads,
 * and signing leaves the signatures that verifying reads. */
typedef struct bench_entrant {
    const bench_library *library;
    bench_bytes private_keys[BENCH_KEYS];
    bench_bytes public_keys[BENCH_KEYS];
    bench_bytes signatures[BENCH_MESSAGES];
} bench_entrant;

size_t bench_turn_length(const bench_library *library, bench_key_use use);

/* Gives the mean processor time of one operation, the kernel's share included. */
SLV_MUST_CHECK slv_status bench_turn(bench_entrant *entrant, const bench_task *task,
                                     double *mean_us, slv_error *err);

#endif
