#include "audit/seals.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "audit/acknowledged.h"
#include "audit/history.h"
#include "base/encoding.h"
#include "evidence/rules/call.h"
#include "evidence/rules/unrequired.h"

enum {
    /* Anyone can post junk, and it must not crowd out the report. */
    IGNORED_RECORDS_SHOWN = 10,
    IGNORED_SEALS_SHOWN = 10,
};

slv_status slv_seals_init(slv_seals *seals, const slv_audit_basis *basis, slv_audit_result *result,
                          slv_tx_index *index, slv_error *err)
{
    *seals = (slv_seals){.basis = *basis, .result = result};
    if (!basis->trust) {
        return SLV_OK;
    }
    seals->rule_met = calloc(basis->trust->rule_count + 1, sizeof *seals->rule_met);
    if (!seals->rule_met) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_keyring_new(basis->trust, &seals->keyring, err));
    if (!basis->history || !basis->history->quest) {
        slv_keyring_forget_client_signatures(seals->keyring);
    }
    SLV_TRY(slv_revived_keys_init(&seals->revived, basis->trust, err));
    seals->rollups = (slv_rollups){
        .trust = basis->trust, .keyring = seals->keyring, .result = result, .index = index};
    SLV_TRY(slv_newer_records_init(&seals->newer, basis->tables_beside, err));
    return slv_rollups_init(&seals->rollups, basis->tables_beside, err);
}

void slv_seals_clear(slv_seals *seals)
{
    slv_rollups_clear(&seals->rollups);
    slv_newer_records_clear(&seals->newer);
    slv_revived_keys_clear(&seals->revived);
    slv_keyring_free(seals->keyring);
    free((void *)seals->rule_met);
    *seals = (slv_seals){0};
}

bool slv_seals_are_checked(const slv_seals *seals)
{
    return seals->keyring || seals->basis.key_count;
}

static slv_status offer(slv_seals *seals, slv_view bytes, slv_audit_place place, bool valid,
                        slv_error *why)
{
    slv_record record = {0};
    if (slv_record_parse(bytes, &record, NULL) != SLV_OK || record.kind != SLV_RECORD_ROLLUP) {
        SLV_TRY(slv_keyring_add(seals->keyring, bytes, place.block, valid, why));
        seals->edition++;
        if (record.kind == SLV_RECORD_REVOCATION) {
            seals->reviewed = seals->newer.checked = 0;
            slv_rollups_reopen(&seals->rollups);
        }
        return SLV_OK;
    }
    if (!valid) {
        SLV_TRY(slv_rollups_add_stranded(&seals->rollups, &record, place.block, why));
        return slv_fail(why, SLV_E_VERIFY, SLV_NO_HINT, "the roll-up is in an invalid transaction");
    }
    return slv_rollups_add(&seals->rollups, &record, place, why);
}

slv_status slv_seals_learn(slv_seals *seals, slv_view record, slv_audit_place place, bool valid,
                           slv_error *err)
{
    slv_audit_result *result = seals->result;
    slv_error why;
    size_t doubts = slv_keyring_doubt_count(seals->keyring);
    uint64_t forged = seals->rollups.forged;
    slv_status status = offer(seals, record, place, valid, &why);
    SLV_TRY(
        slv_revived_keys_add(&seals->revived, record, place, valid, status == SLV_OK, result, err));
    if (seals->basis.history) {
        SLV_TRY(slv_history_add_record(seals->basis.history, record, place.block, status == SLV_OK,
                                       err));
    }
    if (status == SLV_OK) {
        result->records.accepted++;
        return SLV_OK;
    }
    if (status != SLV_E_VERIFY && status != SLV_E_UNSUPPORTED) {
        return slv_fail(err, status, why.hint, "%s", why.message);
    }
    bool junk = status == SLV_E_VERIFY;
    uint64_t *count = junk ? &result->records.ignored : &result->records.unsupported;
    ++*count;
    if (slv_keyring_doubt_count(seals->keyring) > doubts) {
        return slv_newer_records_add(&seals->newer, seals->basis.trust, record, place, &why, err);
    }
    if (slv_void_revocations_add(&seals->void_revocations, seals->basis.trust, seals->keyring,
                                 record, place.block) ||
        (*count <= IGNORED_RECORDS_SHOWN && seals->rollups.forged == forged)) {
        slv_audit_add_notice(result,
                             junk ? SLV_NOTICE_IGNORED_RECORD : SLV_NOTICE_UNSUPPORTED_RECORD,
                             "a record in block %" PRIu64 ", transaction %.*s, is ignored: %s",
                             place.block, SLV_SHOW(place.tx_id), why.message);
    }
    return SLV_OK;
}

static void note_rules_met(const slv_seals *seals, const slv_examined *tx)
{
    const slv_trust *trust = seals->basis.trust;
    slv_effects rest = tx->effects;
    for (slv_view chaincode; slv_effects_next_chaincode(&rest, &chaincode);) {
        for (size_t i = 0; i < trust->rule_count; i++) {
            if (!seals->rule_met[i] && slv_view_is(chaincode, trust->rules[i].chaincode)) {
                seals->rule_met[i] = true;
            }
        }
    }
}

static slv_key_source keys_of(const slv_seals *seals)
{
    return (slv_key_source){seals->keyring, seals->basis.keys, seals->basis.key_count};
}

static slv_case case_of(const slv_examined *tx)
{
    return (slv_case){
        .header = &tx->envelope.header,
        .input = tx->transaction.proposal.input,
        .demand = tx->ruling.demand,
        .block = tx->block,
        .time_s = tx->envelope.header.time_s,
        .done = &tx->ruling.work,
    };
}

static slv_status ask_verdict(const slv_seals *seals, const slv_examined *tx, slv_verdict *verdict,
                              slv_error *err)
{
    const slv_case subject = case_of(tx);
    const slv_key_source keys = keys_of(seals);
    return slv_judge(&subject, &keys, verdict, err);
}

/* True if there is a signature to verify. Whatever fails here is left for the verdict to name. */
static bool make_claim(const slv_seals *seals, slv_examined *tx, slv_claim *claim)
{
    const slv_header *header = &tx->envelope.header;
    const slv_key_source keys = keys_of(seals);
    slv_seal_work *work = &tx->ruling.work;
    const slv_seal *seal = &tx->seal;
    if (!tx->seal_is_read || !seal->present ||
        slv_seal_digest(header, seal->covered, work->digest, NULL) != SLV_OK) {
        return false;
    }
    work->key = slv_key_source_find(&keys, header->creator.msp_id, seal->key_id);
    *claim = (slv_claim){work->key, SLV_VIEW_OF(work->digest), SLV_SEAL_CONTEXT, seal->signature,
                         SLV_E_VERIFY};
    return work->key && seal->mode == SLV_SEAL_INLINE;
}

static void verify_together(const slv_seals *seals, slv_examined *txs, size_t count)
{
    slv_claim claims[SLV_SEALS_AT_ONCE];
    slv_seal_work *claimants[SLV_SEALS_AT_ONCE];
    size_t claim_count = 0;
    for (slv_examined *tx = txs; tx < txs + count; tx++) {
        tx->ruling = (slv_ruling){.edition = seals->edition};
        if (slv_examined_is_call(tx) && make_claim(seals, tx, &claims[claim_count])) {
            claimants[claim_count++] = &tx->ruling.work;
        }
    }
    bool all_good = slv_key_verify_batch(claims, claim_count, NULL) == SLV_OK;
    for (size_t i = 0; i < claim_count; i++) {
        claimants[i]->signature_is_good = all_good || claims[i].status == SLV_OK;
    }
}

static slv_demand demand_of(const slv_trust *trust, const slv_examined *tx)
{
    slv_demand demand =
        slv_call_demand(trust, &tx->envelope.header, &tx->transaction, &tx->effects, tx->block);
    if (!tx->namespaces_are_sound) {
        demand.exempt = demand.unlisted_msp = false; /* nobody is excused for such a write */
    }
    return demand;
}

void slv_seals_weigh(const slv_seals *seals, slv_examined *txs, size_t count)
{
    assert(count <= SLV_SEALS_AT_ONCE);
    if (!slv_seals_are_checked(seals)) {
        return;
    }
    verify_together(seals, txs, count);
    for (slv_examined *tx = txs; tx < txs + count; tx++) {
        slv_ruling *ruling = &tx->ruling;
        slv_verdict verdict;
        if (!slv_examined_has_effects(tx)) {
            continue;
        }
        if (seals->basis.trust) {
            ruling->demand = demand_of(seals->basis.trust, tx);
            note_rules_met(seals, tx);
        }
        if (!tx->is_loose && ask_verdict(seals, tx, &verdict, NULL) == SLV_OK &&
            verdict.fault == SLV_FAULT_NONE) {
            ruling->faultless = true;
            ruling->outcome = verdict.outcome;
            ruling->credential = verdict.credential;
        }
    }
}

static slv_seal_class class_of(slv_verdict_outcome outcome)
{
    switch (outcome) {
    case SLV_OUTCOME_UNSEALED:
        return SLV_CLASS_UNSEALED;
    case SLV_OUTCOME_VERIFIED:
        return SLV_CLASS_VERIFIED;
    case SLV_OUTCOME_CLASSICAL:
        return SLV_CLASS_CLASSICAL;
    case SLV_OUTCOME_PENDING:
        return SLV_CLASS_PENDING;
    case SLV_OUTCOME_REJECTED:
        break;
    }
    return SLV_CLASS_REJECTED;
}

/* Where blocks or codes were missing, so may a key's enrolment be. Such an audit cannot pass in any
 * case. */
static bool may_lack_enrolments(const slv_seals *seals)
{
    const slv_audit_result *result = seals->result;
    return seals->keyring && (result->partial || result->blocks < result->height);
}

static void note_ignored(slv_seals *seals, const slv_tx_entry *entry, const slv_error *why)
{
    if (++seals->ignored <= IGNORED_SEALS_SHOWN) {
        slv_audit_add_notice(seals->result, SLV_NOTICE_IGNORED_SEAL,
                             "the seal of transaction %s, in block %" PRIu64
                             ", is ignored, as no rule requires it: %s",
                             slv_hex(SLV_VIEW_OF(entry->id)).text, entry->block, why->message);
    }
}

static void count_excuse(slv_audit_counts *counts, const slv_demand *demand)
{
    if (!demand->rule) {
        counts->exempt_writes += demand->exempt;
        counts->unlisted_msp_writes += demand->unlisted_msp;
    }
}

static void acquit(slv_seals *seals, const slv_examined *tx, slv_verdict_outcome outcome,
                   const slv_credential *credential, slv_tx_entry *entry)
{
    entry->seal_class = class_of(outcome);
    entry->credential = credential;
    if (outcome == SLV_OUTCOME_UNSEALED) {
        count_excuse(&seals->result->transactions, &tx->ruling.demand);
    }
}

static slv_status judge_again(slv_seals *seals, const slv_examined *tx, slv_judged *judged,
                              slv_error *err)
{
    slv_tx_entry *entry = &judged->entry;
    slv_verdict verdict;
    SLV_TRY(ask_verdict(seals, tx, &verdict, err));
    memcpy(judged->digest, verdict.digest, sizeof judged->digest);
    const slv_case subject = case_of(tx);
    if (verdict.fault == SLV_FAULT_NONE) {
        acquit(seals, tx, verdict.outcome, verdict.credential, entry);
    } else if (verdict.fault == SLV_FAULT_REVOKED_KEY) {
        /* Left to the review: a root may yet revoke the issuer that revoked this key. */
        acquit(seals, tx, verdict.unless_revoked, verdict.credential, entry);
    } else if (verdict.fault == SLV_FAULT_UNKNOWN_KEY && may_lack_enrolments(seals)) {
        entry->seal_class = SLV_CLASS_UNCHECKED;
        count_excuse(&seals->result->transactions, &subject.demand);
    } else if (seals->keyring && slv_seal_is_ignored(&subject, seals->keyring, &verdict)) {
        entry->seal_class = SLV_CLASS_UNCHECKED;
        count_excuse(&seals->result->transactions, &subject.demand);
        note_ignored(seals, entry, &verdict.why);
    } else {
        entry->seal_class = class_of(verdict.outcome);
        slv_audit_add_finding(seals->result, slv_fault_name(verdict.fault),
                              (slv_audit_place){tx->block, tx->envelope.header.tx_id}, "%s",
                              verdict.why.message);
    }
    return SLV_OK;
}

static void note_due(slv_tx_entry *entry, const slv_demand *demand)
{
    if (demand->rule) {
        entry->due = SLV_DUE_REQUIRED;
    } else if (demand->exempt) {
        entry->due = SLV_DUE_EXEMPT;
    } else if (demand->unlisted_msp) {
        entry->due = SLV_DUE_UNLISTED_MSP;
    }
}

void slv_seals_excuse(slv_seals *seals, const slv_examined *tx, slv_tx_entry *entry)
{
    entry->seal_class = SLV_CLASS_UNCHECKED;
    note_due(entry, &tx->ruling.demand);
    count_excuse(&seals->result->transactions, &tx->ruling.demand);
}

slv_status slv_seals_judge(slv_seals *seals, const slv_examined *tx, slv_judged *judged,
                           slv_error *err)
{
    const slv_ruling *ruling = &tx->ruling;
    if (!slv_seals_are_checked(seals)) {
        bool unsealed = tx->seal_is_read && !tx->seal.present;
        judged->entry.seal_class = unsealed ? SLV_CLASS_UNSEALED : SLV_CLASS_UNCHECKED;
        return SLV_OK;
    }
    note_due(&judged->entry, &ruling->demand);
    if (!ruling->faultless || ruling->edition != seals->edition) {
        return judge_again(seals, tx, judged, err);
    }
    memcpy(judged->digest, ruling->work.digest, sizeof judged->digest);
    acquit(seals, tx, ruling->outcome, ruling->credential, &judged->entry);
    return SLV_OK;
}

static void review(slv_seals *seals, slv_tx_entry *entry)
{
    slv_error why;
    entry->time_s = slv_history_time_of(seals->basis.history, entry->block, entry->time_s);
    slv_fault fault = slv_keyring_recheck(entry->credential, entry->block, entry->time_s, &why);
    if (fault == SLV_FAULT_NONE) {
        return;
    }
    entry->credential = NULL;
    if (entry->digest && entry->due != SLV_DUE_REQUIRED) {
        /* In roll-up mode anyone can name any key. */
        note_ignored(seals, entry, &why);
        slv_rollups_reclassify(&seals->rollups, entry, SLV_CLASS_UNCHECKED);
        return;
    }
    slv_hex_string tx_id = slv_hex(SLV_VIEW_OF(entry->id));
    slv_audit_add_finding(seals->result, slv_fault_name(fault),
                          (slv_audit_place){entry->block, slv_view_text(tx_id.text)}, "%s",
                          why.message);
    slv_audit_reclassify(seals->result, &entry->seal_class, SLV_CLASS_REJECTED);
}

/* A mistyped name makes a rule that nothing can break. */
static void note_idle_rules(const slv_seals *seals)
{
    const slv_trust *trust = seals->basis.trust;
    for (size_t i = 0; i < trust->rule_count; i++) {
        if (!seals->rule_met[i]) {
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
            review(seals, entry);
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
