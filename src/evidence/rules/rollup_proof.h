/* When a roll-up proves a seal: that of its own key, or of the key before it in a rotation. */
#ifndef SLV_EVIDENCE_RULES_ROLLUP_PROOF_H
#define SLV_EVIDENCE_RULES_ROLLUP_PROOF_H

#include "evidence/keys/keyring.h"

/* A seal, and a roll-up that has its digest. */
typedef struct slv_rollup_case {
    const slv_credential *sealer; /* its own standing is for the caller to check */
    uint64_t seal_block;
    int64_t seal_time_s;
    slv_view signer_id; /* of the key that signed the roll-up */
    uint64_t rollup_block;
} slv_rollup_case;

/* The roll-up proves the seal unless `credential` is revoked in `last_block`. */
typedef struct slv_rollup_prover {
    const slv_credential *credential; /* the sealer, or its successor */
    uint64_t last_block;
} slv_rollup_prover;

/* `msp_id` and `sealer_id` say whose seals the roll-up claims to hold. SLV_E_VERIFY if its signer
 * may not prove this one, by the records so far. */
SLV_MUST_CHECK slv_status slv_rollup_find_prover(const slv_rollup_case *subject, slv_view msp_id,
                                                 slv_view sealer_id, const slv_keyring *keyring,
                                                 slv_rollup_prover *prover, slv_error *err);

/* The enrolment that lets another key of the sealer's MSP prove the seal; or NULL. */
const slv_credential *slv_rollup_find_successor(const slv_rollup_case *subject,
                                                const slv_keyring *keyring);

/* For a roll-up that lands in `block`. Whether the key is revoked is left open, as that can still
 * change. SLV_E_VERIFY if the roll-up is to be ignored. */
SLV_MUST_CHECK slv_status slv_rollup_find_signer(const slv_record_origin *origin, uint64_t block,
                                                 const slv_keyring *keyring,
                                                 const slv_credential **credential, slv_error *err);

/* A thief could roll up seals that claim to be from before the theft. Expiry plays no part: a
 * roll-up has no time but the one that its poster claims. */
static inline bool slv_rollup_is_late(const slv_credential *signer, uint64_t block, slv_error *why)
{
    return slv_keyring_recheck_among(signer, SLV_STAND_INS_BY_NAME, block, 0, why) !=
           SLV_FAULT_NONE;
}

/* Whether one that is late counts against its signer. Any member can copy a timely one out of an
 * invalid transaction, and post it when it likes. `stranded_by` signed the first such copy. */
bool slv_rollup_lateness_counts(uint64_t block, const slv_credential *stranded_by,
                                uint64_t stranded_in);

/* Whether a roll-up or a posted signature counts even in an invalid call. A gate posts with no
 * peer's endorsement. And it cannot see which calls are valid, yet drops the signatures that a
 * roll-up proves. */
static inline bool slv_proof_counts_if_invalid(const slv_trust *trust, uint64_t kind,
                                               uint64_t block)
{
    return kind == SLV_RECORD_SIGNATURE || slv_trust_is_gated(trust, block);
}

/* For a seal that no roll-up proves, on a whole ledger. */
static inline bool slv_rollup_is_overdue(const slv_trust *trust, uint64_t waited_blocks)
{
    return waited_blocks > trust->rollup_deadline_blocks;
}

/* A roll-up among the others of its key and series. */
typedef struct slv_series_case {
    uint64_t number;
    bool has_rival;         /* an earlier one has its number and another body */
    slv_view previous;      /* the link that it names */
    slv_view landed_before; /* that of the first with the number before; empty if there is none */
    bool saw_every_rollup;
} slv_series_case;

typedef enum slv_series_fault {
    SLV_SERIES_SOUND,
    SLV_SERIES_RIVAL,
    SLV_SERIES_FORK,
    SLV_SERIES_GAP,
} slv_series_fault;

slv_series_fault slv_rollup_check_series(const slv_series_case *subject);

#endif
