#include "audit/checks/seal_review.h"

#include "audit/checkpoints/history.h"
#include "audit/findings/acknowledged.h"
#include "base/encoding.h"
#include "evidence/rules/hindsight.h"

/* The seals beside a configuration's are by clients' keys. */
static bool is_endorsers(const slv_credential *credential)
{
    return credential->enrolment.role == SLV_ROLE_ENDORSER;
}

slv_status slv_seals_keep(slv_seals *seals, const slv_judged *judged, slv_error *err)
{
    if (!judged->entry.credential) {
        return SLV_OK;
    }
    const size_t position = seals->rollups.index->count - 1;
    if (judged->is_pending) {
        uint32_t number;
        SLV_TRY(slv_rollups_await(&seals->rollups, judged->digest, &number, err));
        slv_tx_index_at(seals->rollups.index, position)->digest = number & SLV_DIGESTS_MAX;
    }
    uint32_t kept = 0;
    for (size_t i = 0; judged->endorsements && i < judged->endorsements->count; i++) {
        const slv_judged_endorsement *next = &judged->endorsements->each[i];
        if (!next->credential) {
            continue;
        }
        slv_endorser_entry entry = {(uint32_t)position, kept++, .credential = next->credential};
        if (next->is_pending) {
            SLV_TRY(slv_rollups_await(&seals->rollups, next->digest, &entry.digest, err));
        }
        SLV_TRY(slv_table_add(&seals->endorsers, &entry, err));
        if (is_endorsers(next->credential)) {
            seals->result->transactions.endorsement_seals++;
        }
    }
    return SLV_OK;
}

static void review(slv_seals *seals, size_t position, slv_tx_entry *entry)
{
    slv_error why;
    entry->time_s = slv_history_time_of(seals->basis.history, entry->block, entry->time_s);
    slv_fault fault = slv_keyring_recheck_among(entry->credential, slv_tx_entry_stand_ins(entry),
                                                entry->block, entry->time_s, &why);
    const slv_endorser_entry *endorser;
    for (uint32_t i = 0; fault == SLV_FAULT_NONE &&
                         (endorser = slv_endorser_entry_of(&seals->endorsers, position, i));
         i++) {
        fault = slv_keyring_recheck(endorser->credential, entry->block, entry->time_s, &why);
        if (fault != SLV_FAULT_NONE) {
            slv_error_prefix(&why, "%s by %.*s",
                             is_endorsers(endorser->credential) ? "an endorsement"
                                                                : "an administrator's signature",
                             SLV_SHOW(endorser->credential->enrolment.origin.msp_id));
        }
    }
    if (fault == SLV_FAULT_NONE) {
        return;
    }
    entry->credential = NULL;
    if (slv_ruling_on_lapse(entry->due, entry->digest != 0) == SLV_RULING_IGNORED) {
        slv_seals_note_ignored(seals, entry, &why);
        slv_rollups_reclassify(&seals->rollups, entry, SLV_CLASS_UNCHECKED);
        return;
    }
    slv_hex_string tx_id = slv_hex(SLV_VIEW_OF(entry->id));
    slv_audit_add_finding(seals->result, slv_fault_name(fault),
                          (slv_audit_place){entry->block, slv_view_text(tx_id.text)}, "%s",
                          why.message);
    slv_tx_entry_reclassify(entry, seals->result, SLV_CLASS_REJECTED);
}

/* A mistyped name makes a rule that nothing can break. */
static void note_idle_rules(const slv_seals *seals)
{
    const slv_trust *trust = seals->basis.trust;
    for (size_t i = 0; i < trust->rule_count; i++) {
        if (!seals->rule_met[i] && !slv_rule_is_whole_channel(&trust->rules[i])) {
            slv_audit_add_notice(
                seals->result, SLV_NOTICE_IDLE_RULE,
                "a rule names the chaincode '%s', in which nothing was ever written",
                trust->rules[i].chaincode);
        }
    }
}

void slv_seals_review(slv_seals *seals, slv_tx_index *index)
{
    if (seals->basis.history && seals->reviewed == 0) {
        slv_history_authenticate(seals->basis.history, seals->basis.trust, seals->keyring);
    }
    for (; seals->reviewed < index->count; seals->reviewed++) {
        slv_tx_entry *entry = slv_tx_index_at(index, seals->reviewed);
        if (entry->credential) {
            review(seals, seals->reviewed, entry);
        }
    }
    if (seals->keyring) {
        slv_rollups_review(&seals->rollups);
        slv_acknowledged_reject(seals->result, index);
        slv_revived_keys_note(&seals->revived, seals->keyring, seals->result);
        slv_newer_records_review(&seals->newer, seals->keyring, seals->result);
    }
}

void slv_seals_remark(const slv_seals *seals)
{
    if (seals->keyring) {
        slv_rollups_note_pending(&seals->rollups);
        note_idle_rules(seals);
    }
}
