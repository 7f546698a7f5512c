/* A round: every library takes one turn at every task. */
#ifndef BENCH_CRYPTO_ROUND_H
#define BENCH_CRYPTO_ROUND_H

#include "base/json.h"

#include "bench/crypto/turn.h"

#define BENCH_ENTRANTS_MAX 8

typedef struct bench_field {
    bench_entrant entrants[BENCH_ENTRANTS_MAX];
    size_t count;
    size_t cross_checks; /* signatures that a library other than their maker has accepted */
} bench_field;

/* Appends an object for each turn to the array `turns`. SLV_E_VERIFY if two libraries disagree
 * about a signature. */
SLV_MUST_CHECK slv_status bench_round(bench_field *field, size_t round, cJSON *turns,
                                      slv_error *err);

#endif
