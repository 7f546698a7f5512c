/* The one verdict on a transaction's seal, for whoever has to give it. */
#ifndef SLV_EVIDENCE_RULES_VERDICT_H
#define SLV_EVIDENCE_RULES_VERDICT_H

#include "evidence/formats/envelope_seal.h"
#include "evidence/keys/keyring.h"
#include "evidence/rules/call.h"

/* The costly part of a verdict, for one who does it for many seals at once. It counts only if `key`
 * turns out to be the seal's. */
typedef struct slv_seal_work {
    const slv_key *key;
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    const slv_credential *bound; /* an enrolment that names the creator, or NULL */
    bool signature_is_good;      /* the one inside the seal, under that key and over that digest */
} slv_seal_work;

/* A transaction as it is put before the judge. */
typedef struct slv_case {
    const slv_header *header;
    slv_view input;
    const slv_seal *seal; /* the creator's, or NULL to read it now */
    /* Set once the transaction has an envelope, which may carry a transaction seal. */
    const slv_envelope *envelope;
    slv_view genesis;
    const slv_endorsed *endorsed; /* to judge this endorsement's seal, and not the creator's */
    slv_requirement requirement;
    uint64_t block; /* where it is, or the next block for a proposal */
    int64_t time_s; /* what expiry is judged by */
    /* Set while the transaction is still a proposal. Its transient data and the signature of a
     * roll-up seal are then checked too; neither reaches a block. */
    const slv_proposal *proposal;
    const slv_seal_work *done; /* or NULL */
} slv_case;

/* Where keys come from: a keyring, or else bare keys, which stand for anyone and never expire. */
typedef struct slv_key_source {
    const slv_keyring *keyring;
    const slv_key *const *keys;
    size_t key_count;
} slv_key_source;

/* The key with that name, in whatever standing; or NULL. */
const slv_key *slv_key_source_find(const slv_key_source *source, slv_view msp_id, slv_view key_id);

typedef enum slv_verdict_outcome {
    SLV_OUTCOME_UNSEALED,  /* with SLV_FAULT_MISSING_SEAL if a rule requires one */
    SLV_OUTCOME_VERIFIED,  /* a good post-quantum signature by a key in good standing */
    SLV_OUTCOME_CLASSICAL, /* the same with ECDSA, which never counts as post-quantum */
    SLV_OUTCOME_PENDING,   /* roll-up mode: the key is good, but no signature has been seen */
    SLV_OUTCOME_REJECTED,  /* always with a fault */
} slv_verdict_outcome;

typedef struct slv_verdict {
    slv_verdict_outcome outcome;
    slv_fault fault;
    slv_error why; /* with a fault */
    /* The call passes in spite of its fault, as if it had no seal. No rule requires one, and no
     * enrolled key signed: any member can attach bytes, and could as well have left them off. */
    bool ignored;
    slv_seal seal;
    /* With SLV_FAULT_REVOKED_KEY all else has been checked, and this is what the seal would be if
     * the revocation turned out void. */
    slv_verdict_outcome unless_revoked;
    /* The rest is set unless the transaction is unsealed, or rejected for another fault. */
    const slv_key *key;
    const slv_credential *credential; /* NULL for a bare key */
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
} slv_verdict;

/* The seal that is judged for a call's creator, where the rules ask for `level`. */
SLV_MUST_CHECK slv_status slv_due_seal_read(const slv_envelope *envelope, slv_view input,
                                            slv_seal_level level, slv_seal *seal, slv_error *err);

/* Of a seal whose signature is good under this key. */
slv_verdict_outcome slv_outcome_under(const slv_key *key);

/* Fails only when it could not judge. A bad seal is SLV_OK, with a fault in the verdict. */
SLV_MUST_CHECK slv_status slv_judge(const slv_case *subject, const slv_key_source *source,
                                    slv_verdict *verdict, slv_error *err);

#endif
