/* Brings the libraries into one process. */
#ifndef BENCH_CRYPTO_LOAD_H
#define BENCH_CRYPTO_LOAD_H

#include "bench/crypto/round.h"

/* Enters Selvage, then the modules that lie beside this program. They stay loaded for good. */
SLV_MUST_CHECK slv_status bench_load(bench_field *field, slv_error *err);

#endif
