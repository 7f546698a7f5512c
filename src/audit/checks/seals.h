/* The audit's side of evidence/: learns keys from the ledger, and asks for a verdict on each seal.
 */
#ifndef SLV_AUDIT_CHECKS_SEALS_H
#define SLV_AUDIT_CHECKS_SEALS_H

#include "audit/audit.h"
#include "audit/checks/examined.h"
#include "audit/checks/newer_records.h"
#include "audit/checks/revived_keys.h"
#include "audit/checks/rollups.h"
#include "audit/checks/void_revocations.h"

#define SLV_SEALS_AT_ONCE 16

typedef struct slv_seals {
    slv_audit_basis basis;
    slv_keyring *keyring;    /* only with a trust file */
    slv_rollups rollups;     /* likewise */
    slv_table endorsers;     /* likewise; of slv_endorser_entry */
    slv_newer_records newer; /* likewise */
    bool *rule_met;          /* for each rule, whether anything was written in its chaincode */
    slv_revived_keys revived;
    slv_void_revocations void_revocations;
    slv_audit_result *result;
    slv_judged_endorsements endorsements; /* of the call that was judged last */
    size_t reviewed;  /* entries of the index that no revocation since can have changed */
    uint64_t ignored; /* seals that no rule requires, and no enrolled key signed */
    bool has_genesis; /* the trust file's, or else that of a block 0 */
    uint8_t genesis[SLV_GENESIS_BYTES];
} slv_seals;

void slv_seals_set_genesis(slv_seals *seals, const uint8_t genesis[SLV_GENESIS_BYTES]);

SLV_MUST_CHECK slv_status slv_seals_init(slv_seals *seals, const slv_audit_basis *basis,
                                         slv_audit_result *result, slv_tx_index *index,
                                         slv_error *err);
void slv_seals_clear(slv_seals *seals);

/* Whether there is anything to check a seal against. */
bool slv_seals_are_checked(const slv_seals *seals);

/* Takes one record. Those of a block come before its seals, which they may bear on. */
SLV_MUST_CHECK slv_status slv_seals_learn(slv_seals *seals, slv_view record, slv_audit_place place,
                                          bool valid, slv_error *err);

/* Does the costly work on up to SLV_SEALS_AT_ONCE seals. Threads may call it together. */
void slv_seals_prepare(const slv_seals *seals, slv_examined *txs, size_t count);

/* For each valid call whose effects could be read. */
void slv_seals_note_rules_met(slv_seals *seals, slv_effects effects);

/* In a call's turn: sets the class, the credential and the digest. */
SLV_MUST_CHECK slv_status slv_seals_judge(slv_seals *seals, const slv_examined *tx,
                                          slv_judged *judged, slv_error *err);

/* The last step of that. `creator` is the use that the creator's key was judged for. */
void slv_seals_take_verdict(slv_seals *seals, const slv_verdict *verdict,
                            const slv_requirement *requirement, const slv_key_use *creator,
                            slv_audit_place place, slv_judged *judged);

/* For a seal with a fault, where no rule requires one. */
void slv_seals_note_ignored(slv_seals *seals, const slv_tx_entry *entry, const slv_error *why);

/* In place of a verdict, for a call in an odd form of which no rule requires a seal. */
void slv_seals_excuse(slv_seals *seals, const slv_examined *tx, slv_tx_entry *entry);

#endif
