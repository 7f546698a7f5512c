#include "audit/seals.h"

#include <inttypes.h>
#include <stdlib.h>

#include "audit/history.h"
#include "audit/posting.h"
#include "base/encoding.h"

enum {
    IGNORED_RECORDS_SHOWN = 10 /* anyone can post junk, and it must not crowd out the report */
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
    seals->rollups = (slv_rollups){
        .trust = basis->trust, .keyring = seals->keyring, .result = result, .index = index};
    return SLV_OK;
}

void slv_seals_clear(slv_seals *seals)
{
    slv_rollups_clear(&seals->rollups);
    slv_keyring_free(seals->keyring);
    free(seals->rule_met);
    *seals = (slv_seals){0};
}

bool slv_seals_are_checked(const slv_seals *seals)
{
    return seals->keyring || seals->basis.key_count;
}

static slv_status offer(slv_seals *seals, slv_view bytes, slv_audit_place place, bool valid,
                        slv_error *why)
{
    slv_record record;
    if (slv_record_parse(bytes, &record, NULL) != SLV_OK || record.kind != SLV_RECORD_ROLLUP) {
        return slv_keyring_add(seals->keyring, bytes, place.block, valid, why);
    }
    if (!valid) {
        return slv_fail(why, SLV_E_VERIFY, SLV_NO_HINT, "the roll-up is in an invalid transaction");
    }
    return slv_rollups_add(&seals->rollups, &record, place, why);
}

static slv_status learn_record(slv_seals *seals, slv_view record, slv_audit_place place, bool valid,
                               slv_error *err)
{
    slv_audit_result *result = seals->result;
    slv_error why;
    slv_status status = offer(seals, record, place, valid, &why);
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
    if (++*count <= IGNORED_RECORDS_SHOWN) {
        slv_audit_add_notice(result,
                             junk ? SLV_NOTICE_IGNORED_RECORD : SLV_NOTICE_UNSUPPORTED_RECORD,
                             "a record in block %" PRIu64 ", transaction %.*s, is ignored: %s",
                             place.block, SLV_SHOW(place.tx_id), why.message);
    }
    return SLV_OK;
}

slv_status slv_seals_learn(slv_seals *seals, const slv_block *block, slv_error *err)
{
    if (!seals->keyring) {
        return SLV_OK;
    }
    slv_block_list rest = block->envelopes;
    slv_view envelope;
    for (size_t i = 0; slv_block_list_next(&rest, &envelope); i++) {
        slv_posting posting = slv_posting_of(envelope, seals->basis.trust->registry);
        slv_audit_place place = {block->number, posting.tx_id};
        bool valid = slv_block_code(block, i) == SLV_TX_VALID;
        for (slv_view record; slv_posting_next(&posting, &record);) {
            SLV_TRY(learn_record(seals, record, place, valid, err));
        }
    }
    return SLV_OK;
}

/* Every chaincode that it touches counts, not the one that it names: a forger can write anywhere.
 */
static slv_demand demand_of(slv_seals *seals, const slv_header *header, slv_effects effects,
                            uint64_t block)
{
    const slv_trust *trust = seals->basis.trust;
    slv_demand demand = {0};
    for (slv_view chaincode; trust && slv_effects_next_chaincode(&effects, &chaincode);) {
        slv_demand_add(&demand, trust, chaincode, block, &header->creator);
        for (size_t i = 0; i < trust->rule_count; i++) {
            seals->rule_met[i] |= slv_view_is(chaincode, trust->rules[i].chaincode);
        }
    }
    return demand;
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

/* Not knowing a key is not always its owner's fault. Where no rule asks for a seal, an organisation
 * may seal under a root that is not pinned here. And where blocks or codes were missing, so may the
 * enrolment be; such an audit cannot pass in any case. */
static bool excuses_unknown_key(const slv_seals *seals, const slv_demand *demand)
{
    const slv_audit_result *result = seals->result;
    return seals->keyring && (!demand->rule || result->partial || result->blocks < result->height);
}

static void count_excuse(slv_audit_counts *counts, const slv_demand *demand)
{
    if (!demand->rule) {
        counts->exempt_writes += demand->exempt;
        counts->unlisted_msp_writes += demand->unlisted_msp;
    }
}

slv_status slv_seals_judge(slv_seals *seals, const slv_header *header, slv_view input,
                           slv_effects effects, slv_tx_entry *entry,
                           uint8_t digest[SLV_SEAL_DIGEST_BYTES], slv_error *err)
{
    if (!slv_seals_are_checked(seals)) {
        slv_seal seal;
        bool unsealed = slv_seal_read(input, &seal, NULL) == SLV_OK && !seal.present;
        entry->seal_class = unsealed ? SLV_CLASS_UNSEALED : SLV_CLASS_UNCHECKED;
        return SLV_OK;
    }
    const slv_case subject = {
        .header = header,
        .input = input,
        .demand = demand_of(seals, header, effects, entry->block),
        .block = entry->block,
        .time_s = entry->time_s,
    };
    const slv_key_source keys = {seals->keyring, seals->basis.keys, seals->basis.key_count};
    slv_verdict verdict;
    SLV_TRY(slv_judge(&subject, &keys, &verdict, err));
    entry->seal_class = class_of(verdict.outcome);
    memcpy(digest, verdict.digest, sizeof verdict.digest);
    if (verdict.fault == SLV_FAULT_UNKNOWN_KEY && excuses_unknown_key(seals, &subject.demand)) {
        entry->seal_class = SLV_CLASS_UNCHECKED;
        count_excuse(&seals->result->transactions, &subject.demand);
    } else if (verdict.fault == SLV_FAULT_REVOKED_KEY) {
        /* Left to the review: a root may yet revoke the issuer that revoked this key. */
        entry->seal_class = class_of(verdict.unless_revoked);
        entry->credential = verdict.credential;
    } else if (verdict.fault != SLV_FAULT_NONE) {
        slv_audit_add_finding(seals->result, slv_fault_name(verdict.fault),
                              (slv_audit_place){entry->block, header->tx_id}, "%s",
                              verdict.why.message);
    } else if (verdict.outcome == SLV_OUTCOME_UNSEALED) {
        count_excuse(&seals->result->transactions, &subject.demand);
    } else {
        entry->credential = verdict.credential;
    }
    return SLV_OK;
}

static void review(slv_audit_result *result, slv_tx_entry *entry)
{
    slv_error why;
    slv_fault fault = slv_keyring_recheck(entry->credential, entry->block, entry->time_s, &why);
    if (fault == SLV_FAULT_NONE) {
        return;
    }
    slv_hex_string tx_id = slv_hex(SLV_VIEW_OF(entry->id));
    slv_audit_add_finding(result, slv_fault_name(fault),
                          (slv_audit_place){entry->block, slv_view_text(tx_id.text)}, "%s",
                          why.message);
    slv_audit_reclassify(result, &entry->seal_class, SLV_CLASS_REJECTED);
    entry->credential = NULL;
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

static void note_revived_keys(const slv_seals *seals)
{
    for (const slv_credential *at = NULL; (at = slv_keyring_next(seals->keyring, at));) {
        if (slv_credential_is_revived(at)) {
            slv_audit_add_notice(
                seals->result, SLV_NOTICE_REVIVED_KEY,
                "key %s of %.*s is good again, as the issuer that revoked it is revoked",
                slv_hex(slv_key_id(at->key)).text, SLV_SHOW(at->enrolment.origin.msp_id));
        }
    }
}

void slv_seals_review(slv_seals *seals, slv_tx_index *index)
{
    for (size_t i = 0; i < index->count; i++) {
        if (index->entries[i].credential) {
            review(seals->result, &index->entries[i]);
        }
    }
    if (seals->keyring) {
        slv_rollups_review(&seals->rollups);
        note_idle_rules(seals);
        note_revived_keys(seals);
    }
}
