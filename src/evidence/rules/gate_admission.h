/* What a gate lets through to its orderer. It gives the audit's verdict, and is stricter where the
 * audit has hindsight: what is not proven now is refused, and so is what is about to be. */
#ifndef SLV_EVIDENCE_RULES_GATE_ADMISSION_H
#define SLV_EVIDENCE_RULES_GATE_ADMISSION_H

#include "evidence/rules/submitted.h"

/* A fault of a seal is a cause with the same number. These come after them. */
typedef enum slv_gate_cause {
    SLV_GATE_ADMITTED = SLV_FAULT_NONE,
    SLV_GATE_MALFORMED_ENVELOPE = SLV_FAULTS,
    SLV_GATE_UNKNOWN_FIELD,
    SLV_GATE_UNKNOWN_CHANNEL,
    SLV_GATE_STALE_ENVELOPE,
    SLV_GATE_PENDING_SEAL,
    SLV_GATE_NEWER_RECORD,
    SLV_GATE_UNTRUSTED_RECORD,
    SLV_GATE_OLD_RECORD,
    SLV_GATE_RECORD_UNDER_WAY,
    SLV_GATE_STALE_VIEW,
    SLV_GATE_TLS_BINDING,
    SLV_GATE_STATE_UNAVAILABLE,
    SLV_GATE_ORDERER_UNAVAILABLE,
    SLV_GATE_OVERLOADED,
    SLV_GATE_STOPPING,
    SLV_GATE_CAUSES,
} slv_gate_cause;

/* A trust file as a gate enforces it: each rule that has not ended holds already, and every orderer
 * has a gate. It borrows from the file's. Start from {0}. */
typedef struct slv_gate_rules {
    const slv_trust *file;
    slv_trust opened;
} slv_gate_rules;

SLV_MUST_CHECK slv_status slv_gate_rules_init(slv_gate_rules *rules, const slv_trust *file,
                                              slv_error *err);
void slv_gate_rules_clear(slv_gate_rules *rules);

typedef struct slv_gate_decision {
    slv_gate_cause cause;
    slv_error why;
    /* It is admitted for its records alone, and so only if one of them is new to the gate. */
    bool needs_new_record;
    slv_verdict verdict; /* these two say which seals were verified, once it is admitted */
    slv_judged_endorsements others;
} slv_gate_decision;

/* As slv_fail. */
#define slv_gate_fail(decision, its_cause, hint, ...)                                              \
    ((decision)->cause = (slv_gate_cause)(its_cause),                                              \
     slv_fail(&(decision)->why, SLV_E_DENIED, hint, __VA_ARGS__))

/* Gives `status`, of a call that has left its error in `decision->why`, a cause. */
static inline slv_status slv_gate_blame(slv_gate_decision *decision, int cause, slv_status status)
{
    if (status != SLV_OK) {
        decision->cause = status == SLV_E_MEMORY ? SLV_GATE_OVERLOADED : (slv_gate_cause)cause;
    }
    return status;
}

/* All that needs no keys: it is whole, and its Envelope has no field but well-formed seals. After a
 * failure, `read` has as much of the header as could be read. */
SLV_MUST_CHECK slv_status slv_gate_read(slv_view bytes, slv_submitted *read,
                                        slv_gate_decision *decision);

/* Appends the ids of the clients' keys that the keyring must have, to judge it. */
void slv_gate_list_keys(const slv_submitted *read, const slv_trust *trust, slv_writer *key_ids);

typedef struct slv_gate_case {
    const slv_keyring *keyring;
    uint64_t height;
    bool is_view_fresh;
    int64_t now_s;
    int64_t max_age_s;
} slv_gate_case;

/* For what slv_gate_read has passed, on the rules' channel. Only SLV_OK admits it. */
SLV_MUST_CHECK slv_status slv_gate_admit(const slv_submitted *read, slv_gate_rules *rules,
                                         const slv_gate_case *subject, slv_gate_decision *decision);

#endif
