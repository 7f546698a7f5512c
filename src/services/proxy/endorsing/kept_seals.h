/* Endorsement seals, from Endorse until Submit. Clients drop fields that they do not know, so the
 * seals cannot travel through them. */
#ifndef SLV_SERVICES_PROXY_ENDORSING_KEPT_SEALS_H
#define SLV_SERVICES_PROXY_ENDORSING_KEPT_SEALS_H

#include "evidence/formats/envelope_seal.h"

/* About 3,500 transactions with two endorsers. Beyond it the oldest go. Those of transactions that
 * have been submitted get a third of it at most. */
#define SLV_KEPT_SEALS_MAX_BYTES ((size_t)24 << 20)

/* Start from {0}. */
typedef struct slv_kept_seals {
    struct slv_kept_seal *by_subject;
    struct slv_kept_seal *waiting; /* the oldest first */
    struct slv_kept_seal *used;    /* a client may submit again, or to every orderer */
    size_t bytes;
    size_t used_bytes;
    uint64_t added;
} slv_kept_seals;

void slv_kept_seals_clear(slv_kept_seals *seals);

/* A copy, of a seal that has been verified. It takes the place of any other for that subject. */
SLV_MUST_CHECK slv_status slv_kept_seals_add(slv_kept_seals *seals, const slv_seal_subject *subject,
                                             slv_view seal, slv_error *err);

/* `seal` is empty if there is none, and otherwise lasts until the next addition. */
SLV_MUST_CHECK slv_status slv_kept_seals_use(slv_kept_seals *seals, const slv_seal_subject *subject,
                                             slv_view *seal, slv_error *err);

#endif
