/* What a whole program does for the keys that it may come to hold. A library leaves this to its
 * host. */
#ifndef SLV_CRYPTO_PROCESS_H
#define SLV_CRYPTO_PROCESS_H

#include "base/error.h"

/* Forbids core dumps, which would hold the stack of a signature in progress, and has OpenSSL keep
 * its private numbers in locked pages and wipe all that it frees. Call it first. */
SLV_MUST_CHECK slv_status slv_process_protect(slv_error *err);

/* For a service that holds keys for long. Also keeps the user's other processes from reading its
 * memory, and stops a crash handler that ignores the limit on core dumps. */
SLV_MUST_CHECK slv_status slv_process_seclude(slv_error *err);

#endif
