/* Memory for secrets, and where they come from. */
#ifndef SLV_BASE_SECRET_H
#define SLV_BASE_SECRET_H

#include "base/bytes.h"

/* Zeroes memory in a way that the optimiser keeps. */
void slv_wipe(void *data, size_t len);

/* Compares in time that depends on the lengths alone. */
bool slv_secret_equal(slv_view a, slv_view b);

/* Fills `out` from OpenSSL's private generator. A failure of the source is an error. */
SLV_MUST_CHECK slv_status slv_random(void *out, size_t len, slv_error *err);

/* Zeroed memory between two guard pages, locked against swapping and left out of core dumps. It is
 * aligned to 64 bytes; secrets of that size or less share their page with others. Warns once, and
 * carries on, when the system will not lock it. NULL if memory is out. */
void *slv_secret_alloc(size_t len);
/* Wipes and releases it; `len` is what was asked for. Accepts NULL. */
void slv_secret_free(void *data, size_t len);

#endif
