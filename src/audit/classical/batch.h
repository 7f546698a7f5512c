/* Signatures that wait to be checked together, on every core, and be reported in their order. */
#ifndef SLV_AUDIT_CLASSICAL_BATCH_H
#define SLV_AUDIT_CLASSICAL_BATCH_H

#include "audit/classical/signatories.h"
#include "audit/findings/result.h"
#include "base/thread_pool.h"

#define SLV_CLAIM_BATCH_MAX 512

typedef enum slv_signing_part {
    SLV_SIGNS_AS_CREATOR,
    SLV_SIGNS_AS_ENDORSER,
    SLV_SIGNS_AS_ORDERER,
} slv_signing_part;

/* That an identity signed a message. Its views must last until the batch is settled. */
typedef struct slv_signed_claim {
    slv_signing_part part;
    slv_audit_place place;
    slv_view identity;   /* a SerializedIdentity */
    slv_view message[3]; /* joined */
    slv_view signature;
} slv_signed_claim;

/* Start from {0}, and set `pool` if there is one. */
typedef struct slv_claim_batch {
    slv_thread_pool *pool;
    slv_signatories signatories; /* settle the batch before its configuration changes */
    uint64_t idemix;             /* signatures that were passed over */
    size_t count;
    struct slv_claim_batch_item {
        slv_signed_claim claim;
        const slv_signatory *signatory;
        slv_status status;
        slv_error why;
    } items[SLV_CLAIM_BATCH_MAX];
} slv_claim_batch;

/* A batch that is full settles itself. */
SLV_MUST_CHECK slv_status slv_claim_batch_add(slv_claim_batch *batch, const slv_signed_claim *claim,
                                              slv_audit_result *result, slv_error *err);
/* Counts each good signature and adds a finding for each other, which empties the batch. */
SLV_MUST_CHECK slv_status slv_claim_batch_settle(slv_claim_batch *batch, slv_audit_result *result,
                                                 slv_error *err);

#endif
