/* A trust file: which channel, whose roots, and what must be sealed.
 *
 * It never changes once it is read, so any number of threads may share one. */
#ifndef SELVAGE_TRUST_H
#define SELVAGE_TRUST_H

#include <selvage/bytes.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct slv_trust slv_trust;

/* From the bytes of the file. */
SLV_API SLV_MUST_CHECK slv_status slv_trust_decode(slv_view file, slv_trust **trust,
                                                   slv_error *err);
/* After every proof and auditor that was made with it. Takes NULL. */
SLV_API void slv_trust_free(slv_trust *trust);

/* SHA-384 of the file, to compare with other organisations. It lasts as long as `trust`. */
SLV_API slv_view slv_trust_hash(const slv_trust *trust);
/* The 32 bytes of the header hash of the channel's block 0. It lasts as long as `trust`. */
SLV_API slv_view slv_trust_genesis(const slv_trust *trust);

#ifdef __cplusplus
}
#endif

#endif
