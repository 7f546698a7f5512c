/* What the proxy must know of an envelope before it seals it. No I/O. */
#ifndef SLV_SERVICES_PROXY_SEALING_ENVELOPE_H
#define SLV_SERVICES_PROXY_SEALING_ENVELOPE_H

#include "evidence/rules/submitted.h"
#include "services/proxy/refusal.h"
#include "services/proxy/sealing/creators.h"

/* Takes only a whole call or a configuration update, with none of the seals' fields. It does not
 * check the creator's signature. */
SLV_MUST_CHECK slv_status slv_proxy_envelope_read(slv_view bytes, slv_submitted *read,
                                                  slv_proxy_refusal *refusal);

/* Borrows from the envelope. The subjects have no genesis hash yet. */
typedef struct slv_proxy_checked_envelope {
    bool is_good;
    slv_proxy_refusal refusal; /* unless it is */
    slv_submitted read;
    slv_seal_subject subject;  /* of its transaction seal */
    slv_seal_subject response; /* of its endorsement seals, but for the endorser */
} slv_proxy_checked_envelope;

/* All the work that grows with its size: it reads it, checks the creator's signature and hashes it.
 * `creator` is as for slv_proxy_verify_creator. */
void slv_proxy_envelope_check(slv_view bytes, const slv_x509_verifier *creator,
                              slv_proxy_checked_envelope *checked);

/* Whether it is a `put` that changes nothing but the registry, whose records sign themselves. */
bool slv_proxy_envelope_is_posting(const slv_submitted *read, const slv_trust *trust);

#endif
