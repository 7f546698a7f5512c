/* Revocations that an issuer truly signed, and that are ignored because it is revoked. They may be
 * honest, so they have notices of their own, which neither junk nor copies can use up. */
#ifndef SLV_AUDIT_CHECKS_VOID_REVOCATIONS_H
#define SLV_AUDIT_CHECKS_VOID_REVOCATIONS_H

#include "evidence/keys/keyring.h"

/* The thief of an issuer's key can sign any number. */
#define SLV_VOID_REVOCATIONS_SHOWN 100

/* Start from {0}. */
typedef struct slv_void_revocations {
    uint8_t shown[SLV_VOID_REVOCATIONS_SHOWN][SLV_SHA384_BYTES]; /* their bodies' hashes */
    size_t count;
} slv_void_revocations;

/* For a record that the keyring has refused. True if it is a new one of these, and there is room.
 */
bool slv_void_revocations_add(slv_void_revocations *all, const slv_trust *trust,
                              const slv_keyring *keyring, slv_view bytes, uint64_t block);

#endif
