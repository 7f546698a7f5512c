/* Where a value that was derived from a secret becomes public, and what secrets leave behind. */
#ifndef SLV_CRYPTO_MLDSA_SECRECY_H
#define SLV_CRYPTO_MLDSA_SECRECY_H

#include "base/secret.h"

/* With SLV_CHECK_SECRECY, a test can mark secrets as undefined and have valgrind report every
 * branch or address that depends on one. Each use needs a reason, here and in docs/ml-dsa.md. */
#ifdef SLV_CHECK_SECRECY
#include <valgrind/memcheck.h>
#define SLV_DECLASSIFY(data, len) ((void)VALGRIND_MAKE_MEM_DEFINED(data, len))
#else
#define SLV_DECLASSIFY(data, len) ((void)(data), (void)(len))
#endif

static inline uint32_t slv_declassified(uint32_t value)
{
    SLV_DECLASSIFY(&value, sizeof value);
    return value;
}

/* Wipes the stack just below the caller, where kernels have spilled their registers. */
void slv_wipe_spills(void);

#endif
