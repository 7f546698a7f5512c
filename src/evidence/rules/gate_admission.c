#include "evidence/rules/gate_admission.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "evidence/rules/gate_records.h"
#include "evidence/rules/registry_writes.h"

/* Seals are judged as if in this block, by which every known revocation has begun. */
#define DISTANT_BLOCK (SLV_NO_LAST_BLOCK - 1)

enum {
    FIELD_PAYLOAD = 1,
    FIELD_SIGNATURE = 2,
    SIGNATURE_MAX_BYTES = 4627, /* ML-DSA-87's, the longest */
};

slv_status slv_gate_rules_init(slv_gate_rules *rules, const slv_trust *file, slv_error *err)
{
    *rules = (slv_gate_rules){file, *file};
    rules->opened.has_gates = true;
    rules->opened.gated = (slv_block_range){0, SLV_NO_LAST_BLOCK};
    rules->opened.rules = calloc(file->rule_count + 1, sizeof *file->rules);
    return rules->opened.rules ? SLV_OK : slv_fail_memory(err);
}

void slv_gate_rules_clear(slv_gate_rules *rules)
{
    free(rules->opened.rules);
    *rules = (slv_gate_rules){0};
}

static const slv_trust *rules_at(slv_gate_rules *rules, uint64_t height)
{
    slv_trust *opened = &rules->opened;
    opened->rule_count = 0;
    for (size_t i = 0; i < rules->file->rule_count; i++) {
        if (rules->file->rules[i].blocks.last >= height) {
            slv_rule *rule = &opened->rules[opened->rule_count++];
            *rule = rules->file->rules[i];
            rule->blocks = (slv_block_range){0, SLV_NO_LAST_BLOCK};
        }
    }
    return opened;
}

static slv_status check_seal_field(const slv_pb_field *field, slv_error *err)
{
    const bool is_creators = field->number == SLV_FIELD_TRANSACTION_SEAL;
    slv_seal seal;
    if (!is_creators && !field->bytes.len) {
        return SLV_OK;
    }
    SLV_TRY(slv_envelope_seal_parse(
        field->bytes, is_creators ? SLV_TRANSACTION_SEAL : SLV_ENDORSEMENT_SEAL, &seal, err));
    if (seal.signature.len > SIGNATURE_MAX_BYTES) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT,
                        "a seal's signature has %zu bytes; the limit is %d", seal.signature.len,
                        SIGNATURE_MAX_BYTES);
    }
    return SLV_OK;
}

/* No signature covers these fields, and an orderer's limits do not count them. So there is room for
 * one seal beside each of Fabric's signatures, and for nothing else. */
static slv_status check_fields(const slv_submitted *read, slv_gate_decision *decision)
{
    slv_error *err = &decision->why;
    slv_seal seal;
    slv_endorsements endorsements;
    bool has_endorsement_seals = false;
    /* No seal covers it either, and Fabric ignores whatever follows its DER. */
    if (read->envelope.signature.len > SIGNATURE_MAX_BYTES) {
        return slv_gate_fail(decision, SLV_GATE_MALFORMED_ENVELOPE, SLV_NO_HINT,
                             "its creator's signature has %zu bytes; the limit is %d",
                             read->envelope.signature.len, SIGNATURE_MAX_BYTES);
    }
    for (slv_reader in = slv_reader_of(read->envelope.bytes); !slv_reader_done(&in);) {
        slv_pb_field field;
        SLV_TRY(slv_gate_blame(decision, SLV_GATE_MALFORMED_ENVELOPE,
                               slv_pb_read_field(&in, &field, err)));
        if (field.number == FIELD_PAYLOAD || field.number == FIELD_SIGNATURE) {
            continue;
        }
        const bool is_endorsers = read->is_call && field.number == SLV_FIELD_ENDORSEMENT_SEAL;
        if (field.number != SLV_FIELD_TRANSACTION_SEAL && !is_endorsers) {
            return slv_gate_fail(decision, SLV_GATE_UNKNOWN_FIELD, SLV_NO_HINT,
                                 "the Envelope has a field numbered %" PRIu32, field.number);
        }
        if (is_endorsers && !has_endorsement_seals) {
            SLV_TRY(slv_gate_blame(
                decision, SLV_FAULT_INVALID_SEAL,
                slv_endorsements_open(&read->envelope, &read->transaction, &endorsements, err)));
            has_endorsement_seals = true;
        }
        SLV_TRY(slv_gate_blame(decision, SLV_FAULT_INVALID_SEAL, check_seal_field(&field, err)));
    }
    return slv_gate_blame(decision, SLV_FAULT_INVALID_SEAL,
                          slv_transaction_seal_read(&read->envelope, &seal, err));
}

slv_status slv_gate_read(slv_view bytes, slv_submitted *read, slv_gate_decision *decision)
{
    decision->cause = SLV_GATE_ADMITTED;
    decision->needs_new_record = false;
    SLV_TRY(slv_gate_blame(decision, SLV_GATE_MALFORMED_ENVELOPE,
                           slv_submitted_read(bytes, read, &decision->why)));
    return check_fields(read, decision);
}

static bool is_posting(const slv_submitted *read, const slv_trust *trust)
{
    return read->is_call && slv_call_is_posting(&read->envelope.header, &read->transaction,
                                                &read->effects, trust->registry);
}

static slv_posting posting_of(const slv_submitted *read, const slv_trust *trust)
{
    return slv_posting_of_call(&read->envelope.header, &read->transaction, trust->registry);
}

void slv_gate_list_keys(const slv_submitted *read, const slv_trust *trust, slv_writer *key_ids)
{
    slv_seal seal;
    slv_endorsements rest;
    if (slv_transaction_seal_read(&read->envelope, &seal, NULL) == SLV_OK) {
        slv_write(key_ids, seal.key_id);
    }
    if (read->is_call && slv_seal_read(read->transaction.proposal.input, &seal, NULL) == SLV_OK) {
        slv_write(key_ids, seal.key_id);
    }
    if (!read->is_call && slv_update_signatures_open(&read->update, &rest, NULL) == SLV_OK) {
        for (slv_endorsed next; slv_endorsements_next(&rest, &next);) {
            if (slv_endorsement_seal_read(&next, &seal, NULL) == SLV_OK) {
                slv_write(key_ids, seal.key_id);
            }
        }
    }
    if (is_posting(read, trust)) {
        slv_gate_list_record_signers(posting_of(read, trust), key_ids);
    }
}

/* An envelope from the future would outlive the limit, so the limit holds in both directions. */
static slv_status check_age(const slv_header *header, const slv_gate_case *subject,
                            slv_gate_decision *decision)
{
    if (header->time_s < subject->now_s - subject->max_age_s ||
        header->time_s > subject->now_s + subject->max_age_s) {
        return slv_gate_fail(decision, SLV_GATE_STALE_ENVELOPE, SLV_NO_HINT,
                             "it is dated %s, more than %" PRId64 " s from the gate's %s",
                             slv_time_text(header->time_s).text, subject->max_age_s,
                             slv_time_text(subject->now_s).text);
    }
    return SLV_OK;
}

static slv_status fail_stale(slv_gate_decision *decision)
{
    return slv_gate_fail(decision, SLV_GATE_STALE_VIEW, SLV_NO_HINT,
                         "the gate has not had the newest keys from its orderer");
}

/* An enrolment of version 1 counts only in a valid transaction, and an orderer's blocks do not say
 * which those are. Only a rule on requests gets this far with one. */
static slv_status check_version(const slv_header *header, int64_t time_s,
                                slv_gate_decision *decision)
{
    const slv_verdict *verdict = &decision->verdict;
    const slv_key_use use = {
        .role = SLV_ROLE_CLIENT, .creator = &header->creator, .block = DISTANT_BLOCK};
    const slv_credential *closest = slv_credential_closest(verdict->credential, &use);
    if (closest->enrolment.version < 2) {
        return slv_gate_fail(decision, SLV_FAULT_UNKNOWN_KEY,
                             SLV_HINT("run `selvage upgrade-keys`"),
                             "key %s has only an enrolment of version 1, which serves no gate",
                             slv_hex(verdict->seal.key_id).text);
    }
    if (closest != verdict->credential) {
        decision->cause =
            (slv_gate_cause)slv_keyring_recheck(closest, DISTANT_BLOCK, time_s, &decision->why);
    }
    return decision->cause == SLV_GATE_ADMITTED ? SLV_OK : SLV_E_DENIED;
}

static slv_status check_understood(const slv_header *header, const slv_keyring *keyring,
                                   slv_gate_decision *decision)
{
    const slv_judged_endorsements *others = &decision->others;
    SLV_TRY(slv_keyring_check_understood(keyring, header->creator.msp_id, &decision->why));
    for (const slv_judged_endorsement *at = others->each; at < others->each + others->count; at++) {
        if (at->credential) {
            SLV_TRY(slv_keyring_check_understood(keyring, at->endorsed.endorser.msp_id,
                                                 &decision->why));
        }
    }
    return SLV_OK;
}

/* A fault counts even where no rule asks for a seal, and the audit would let it pass unchecked. */
static slv_status check_seals(const slv_header *header, const slv_gate_case *subject,
                              int64_t time_s, slv_gate_decision *decision)
{
    const slv_verdict *verdict = &decision->verdict;
    if (verdict->seal.present && !subject->is_view_fresh) {
        return fail_stale(decision);
    }
    if (verdict->fault != SLV_FAULT_NONE) {
        decision->why = verdict->why;
        return slv_gate_blame(decision, (int)verdict->fault, SLV_E_DENIED);
    }
    if (verdict->outcome == SLV_OUTCOME_UNSEALED) {
        return SLV_OK;
    }
    if (verdict->outcome == SLV_OUTCOME_PENDING) {
        return slv_gate_fail(decision, SLV_GATE_PENDING_SEAL, SLV_NO_HINT,
                             "a seal claims roll-up mode, and brings no signature to check");
    }
    SLV_TRY(check_version(header, time_s, decision));
    return slv_gate_blame(decision, SLV_GATE_NEWER_RECORD,
                          check_understood(header, subject->keyring, decision));
}

/* A revocation only takes rights away, and is most needed when something is wrong. So it passes on
 * an old view too, if its signer is a root or is known as an issuer. */
static slv_status check_records(const slv_submitted *read, const slv_trust *trust,
                                const slv_gate_case *subject, slv_gate_decision *decision)
{
    const slv_posting posting = posting_of(read, trust);
    if (!subject->is_view_fresh && !slv_gate_posting_only_revokes(posting)) {
        return fail_stale(decision);
    }
    slv_status status = slv_gate_check_records(posting, read->envelope.bytes.len, trust,
                                               subject->keyring, subject->height, &decision->why);
    if (status == SLV_E_VERIFY && !subject->is_view_fresh) {
        return fail_stale(decision);
    }
    decision->needs_new_record = status == SLV_OK;
    return slv_gate_blame(decision, SLV_GATE_UNTRUSTED_RECORD, status);
}

slv_status slv_gate_admit(const slv_submitted *read, slv_gate_rules *rules,
                          const slv_gate_case *subject, slv_gate_decision *decision)
{
    const slv_header *header = &read->envelope.header;
    const slv_verdict *verdict = &decision->verdict;
    const slv_trust *trust = rules_at(rules, subject->height);
    decision->cause = SLV_GATE_ADMITTED;
    decision->needs_new_record = false;
    SLV_TRY(check_age(header, subject, decision));

    /* The audit will go by the time that the envelope claims. */
    const int64_t time_s = header->time_s > subject->now_s ? header->time_s : subject->now_s;
    const slv_submitted_case judged = {trust, subject->keyring, DISTANT_BLOCK, time_s};
    SLV_TRY(slv_gate_blame(
        decision, SLV_GATE_OVERLOADED,
        slv_submitted_judge(read, &judged, &decision->verdict, &decision->others, &decision->why)));
    SLV_TRY(check_seals(header, subject, time_s, decision));

    const bool is_sealed_whole =
        verdict->outcome == SLV_OUTCOME_VERIFIED && verdict->seal.kind == SLV_TRANSACTION_SEAL;
    if (!is_sealed_whole && slv_trust_covers_channel(trust, DISTANT_BLOCK) &&
        is_posting(read, trust)) {
        return check_records(read, trust, subject, decision);
    }
    return SLV_OK;
}
