/* The table of algorithms. Each is ML-DSA, ECDSA P-256, or the two side by side. */
#ifndef SLV_CRYPTO_KEYS_ALGORITHM_H
#define SLV_CRYPTO_KEYS_ALGORITHM_H

#include "crypto/keys/key.h"
#include "crypto/mldsa/mldsa.h"

typedef struct slv_scheme {
    slv_algorithm algorithm;
    const char *name;
    slv_view identifier;           /* the contents of its DER AlgorithmIdentifier */
    const slv_mldsa_params *mldsa; /* NULL without an ML-DSA half */
    bool ecdsa;
    const char *label; /* of a composite: keeps either half from being of use alone */
} slv_scheme;

/* NULL for a number that names no algorithm. */
const slv_scheme *slv_scheme_of(slv_algorithm algorithm);

/* Reads an AlgorithmIdentifier. SLV_E_UNSUPPORTED, naming it, for one that is not in the table. */
SLV_MUST_CHECK slv_status slv_scheme_read(slv_reader *in, const slv_scheme **scheme,
                                          slv_error *err);

#endif
