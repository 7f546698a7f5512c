#include "audit/checks/seals.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "audit/checkpoints/history.h"
#include "audit/findings/acknowledged.h"
#include "base/encoding.h"
#include "evidence/rules/hindsight.h"
#include "evidence/rules/rollup_proof.h"
#include "evidence/rules/submitted.h"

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
    slv_seals_set_genesis(seals, basis->trust->genesis);
    seals->rule_met = calloc(basis->trust->rule_count + 1, sizeof *seals->rule_met);
    if (!seals->rule_met) {
        return slv_fail_memory(err);
    }
    SLV_TRY(slv_keyring_new(basis->trust, &seals->keyring, err));
    if (!basis->history || !basis->history->builder) {
        slv_keyring_forget_client_signatures(seals->keyring);
    }
    SLV_TRY(slv_revived_keys_init(&seals->revived, basis->trust, err));
    seals->rollups = (slv_rollups){.trust = basis->trust,
                                   .keyring = seals->keyring,
                                   .result = result,
                                   .index = index,
                                   .endorsers = &seals->endorsers};
    SLV_TRY(slv_table_init(&seals->endorsers, SLV_ENDORSERS_SHAPE, basis->tables_beside, err));
    SLV_TRY(slv_newer_records_init(&seals->newer, basis->tables_beside, err));
    return slv_rollups_init(&seals->rollups, basis->tables_beside, err);
}

void slv_seals_clear(slv_seals *seals)
{
    slv_rollups_clear(&seals->rollups);
    slv_table_clear(&seals->endorsers);
    slv_newer_records_clear(&seals->newer);
    slv_revived_keys_clear(&seals->revived);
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
    slv_record record = {0};
    bool is_read = slv_record_parse(bytes, &record, NULL) == SLV_OK;
    /* A gate posts those with no peer's endorsement. Version 1 does not know the kind. */
    if (is_read && record.kind == SLV_RECORD_SIGNATURE && seals->basis.trust->version >= 2) {
        return slv_rollups_add(&seals->rollups, &record, place, why);
    }
    if (!is_read || record.kind != SLV_RECORD_ROLLUP) {
        SLV_TRY(slv_keyring_add(seals->keyring, bytes, place.block, valid, why));
        if (record.kind == SLV_RECORD_REVOCATION) {
            seals->reviewed = seals->newer.checked = 0;
            slv_rollups_reopen(&seals->rollups);
        }
        return SLV_OK;
    }
    if (!valid && !slv_proof_counts_if_invalid(seals->basis.trust, record.kind, place.block)) {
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
    size_t unreadable_records = slv_keyring_unreadable_count(seals->keyring);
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
    if (slv_keyring_unreadable_count(seals->keyring) > unreadable_records) {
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

void slv_seals_note_rules_met(slv_seals *seals, slv_effects effects)
{
    const slv_trust *trust = seals->basis.trust;
    for (slv_view chaincode; trust && slv_effects_next_chaincode(&effects, &chaincode);) {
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

static slv_view genesis_of(const slv_seals *seals)
{
    return seals->has_genesis ? SLV_VIEW_OF(seals->genesis) : SLV_EMPTY;
}

static bool can_check(const slv_seals *seals, const slv_seal *seal)
{
    return seal->kind == SLV_REQUEST_SEAL || seals->has_genesis;
}

void slv_seals_set_genesis(slv_seals *seals, const uint8_t genesis[SLV_GENESIS_BYTES])
{
    memcpy(seals->genesis, genesis, sizeof seals->genesis);
    seals->has_genesis = true;
}

/* Signatures, to be verified together. */
typedef struct batch {
    slv_key_source keys;
    size_t count;
    slv_claim claims[SLV_SEALS_AT_ONCE * (1 + SLV_ENDORSEMENTS_AHEAD)];
    slv_seal_work *claimants[SLV_SEALS_AT_ONCE * (1 + SLV_ENDORSEMENTS_AHEAD)];
} batch;

/* `work` has the seal's digest. */
static void add_claim(batch *to, const slv_creator *signer, const slv_seal *seal,
                      slv_seal_work *work)
{
    work->key = slv_key_source_find(&to->keys, signer->msp_id, seal->key_id);
    if (work->key && to->keys.keyring) {
        /* Of a key's enrolments, one of the latest version is the likeliest to serve. */
        const slv_credential *best =
            slv_keyring_first_of_key(to->keys.keyring, signer->msp_id, seal->key_id);
        for (const slv_credential *at = best; at; at = slv_credential_next_of_key(at)) {
            best = at->enrolment.version > best->enrolment.version ? at : best;
        }
        if (slv_enrolment_binds(&best->enrolment, signer, NULL) == SLV_OK) {
            work->bound = best;
        }
    }
    if (work->key && seal->signature.len) {
        to->claims[to->count] =
            (slv_claim){work->key, SLV_VIEW_OF(work->digest), slv_seal_context(seal->kind),
                        seal->signature, SLV_E_VERIFY};
        to->claimants[to->count++] = work;
    }
}

static void prepare_endorsements(const slv_seals *seals, slv_examined *tx, batch *to)
{
    slv_endorsements rest;
    slv_seal_subject subject;
    if (slv_endorsements_open(&tx->envelope, &tx->transaction, &rest, NULL) != SLV_OK ||
        slv_endorsement_subject(rest.response, SLV_EMPTY, genesis_of(seals), &subject, NULL) !=
            SLV_OK) {
        return;
    }
    for (slv_endorsed next;
         tx->endorsed_count < SLV_ENDORSEMENTS_AHEAD && slv_endorsements_next(&rest, &next);) {
        slv_seal_work *work = &tx->endorsed[tx->endorsed_count++];
        slv_seal seal;
        *work = (slv_seal_work){0};
        subject.endorser = next.identity;
        if (slv_endorsement_seal_read(&next, &seal, NULL) == SLV_OK && seal.present &&
            slv_envelope_seal_digest(&subject, &seal, work->digest, NULL) == SLV_OK) {
            add_claim(to, &next.endorser, &seal, work);
        }
    }
}

/* Whatever fails here is left for the verdict to name. */
void slv_seals_prepare(const slv_seals *seals, slv_examined *txs, size_t count)
{
    assert(count <= SLV_SEALS_AT_ONCE);
    batch all;
    all.keys = keys_of(seals);
    all.count = 0;
    for (slv_examined *tx = txs; slv_seals_are_checked(seals) && tx < txs + count; tx++) {
        slv_seal seal;
        tx->work = (slv_seal_work){0};
        tx->endorsed_count = 0;
        if (!slv_examined_is_call(tx) ||
            slv_due_seal_read(&tx->envelope, tx->transaction.proposal.input, tx->requirement.level,
                              &seal, NULL) != SLV_OK ||
            !seal.present || !can_check(seals, &seal) ||
            slv_creator_seal_digest(&tx->envelope, genesis_of(seals), &seal, tx->work.digest,
                                    NULL) != SLV_OK) {
            continue;
        }
        add_claim(&all, &tx->envelope.header.creator, &seal, &tx->work);
        if (tx->requirement.level == SLV_SEAL_EVERYTHING) {
            prepare_endorsements(seals, tx, &all);
        }
    }
    bool all_good = slv_key_verify_batch(all.claims, all.count, NULL) == SLV_OK;
    for (size_t i = 0; i < all.count; i++) {
        all.claimants[i]->signature_is_good = all_good || all.claims[i].status == SLV_OK;
    }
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

static void count_excuse(slv_audit_counts *counts, const slv_requirement *requirement)
{
    if (!requirement->rule && requirement->exempt) {
        counts->exempt_writes++;
    }
    if (!requirement->rule && requirement->unlisted_msp) {
        counts->unlisted_msp_writes++;
    }
}

static void excuse(slv_seals *seals, const slv_requirement *requirement, slv_tx_entry *entry)
{
    entry->seal_class = SLV_CLASS_UNCHECKED;
    entry->due = slv_requirement_due(requirement);
    count_excuse(&seals->result->transactions, requirement);
}

void slv_seals_excuse(slv_seals *seals, const slv_examined *tx, slv_tx_entry *entry)
{
    excuse(seals, &tx->requirement, entry);
}

static void take_verdict(slv_seals *seals, const slv_verdict *verdict,
                         const slv_requirement *requirement, const slv_key_use *creator,
                         slv_audit_place place, slv_judged *judged)
{
    slv_audit_result *result = seals->result;
    slv_tx_entry *entry = &judged->entry;
    memcpy(judged->digest, verdict->digest, sizeof judged->digest);
    entry->seal_class = slv_class_of(verdict->outcome);
    entry->due = slv_requirement_due(requirement);

    switch (slv_ruling_in_turn(verdict, seals->keyring && !slv_audit_saw_every_record(result))) {
    case SLV_RULING_UNSEALED:
        count_excuse(&result->transactions, requirement);
        break;
    case SLV_RULING_ACCEPTED:
        entry->seal_class = slv_class_of(verdict->unless_revoked);
        entry->credential =
            verdict->credential ? slv_credential_closest(verdict->credential, creator) : NULL;
        entry->binds_attributes = requirement->level != SLV_SEAL_REQUESTS;
        judged->is_pending = !verdict->seal.signature.len;
        judged->endorsements = &seals->endorsements;
        judged->kind = verdict->seal.kind;
        break;
    case SLV_RULING_UNDECIDED:
        excuse(seals, requirement, entry);
        break;
    case SLV_RULING_IGNORED:
        excuse(seals, requirement, entry);
        note_ignored(seals, entry, &verdict->why);
        break;
    case SLV_RULING_FAULTY:
        slv_audit_add_finding(result, slv_fault_name(verdict->fault), place, "%s",
                              verdict->why.message);
        break;
    }
}

slv_status slv_seals_judge(slv_seals *seals, const slv_examined *tx, slv_judged *judged,
                           slv_error *err)
{
    slv_audit_result *result = seals->result;
    slv_tx_entry *entry = &judged->entry;
    const slv_case subject = {
        .header = &tx->envelope.header,
        .input = tx->transaction.proposal.input,
        .envelope = &tx->envelope,
        .genesis = genesis_of(seals),
        .requirement = tx->requirement,
        .block = tx->block,
        .time_s = tx->envelope.header.time_s,
        .done = &tx->work,
    };
    slv_seal seal;
    bool is_read = !seals->keyring &&
                   slv_creator_seal_read(&tx->envelope, subject.input, &seal, NULL) == SLV_OK;
    if (!slv_seals_are_checked(seals) || (is_read && !can_check(seals, &seal))) {
        entry->seal_class = is_read && !seal.present ? SLV_CLASS_UNSEALED : SLV_CLASS_UNCHECKED;
        if (slv_seals_are_checked(seals)) {
            result->partial =
                "a transaction seal cannot be checked without block 0 or a trust file";
        }
        return SLV_OK;
    }
    const slv_key_source keys = keys_of(seals);
    slv_verdict verdict;
    const slv_call_case call = {subject, &tx->transaction, &tx->effects, tx->endorsed,
                                .done_count = tx->endorsed_count};
    SLV_TRY(slv_judge_call(&call, &keys, &verdict, &seals->endorsements, err));
    const slv_key_use creator = {.role = SLV_ROLE_CLIENT,
                                 .creator = &tx->envelope.header.creator,
                                 .bound = tx->work.bound,
                                 .block = tx->block};
    take_verdict(seals, &verdict, &tx->requirement, &creator,
                 (slv_audit_place){tx->block, tx->envelope.header.tx_id}, judged);
    return SLV_OK;
}

static slv_status read_last_update(const slv_examined *tx, const slv_trust *trust,
                                   slv_submitted *update, slv_error *why)
{
    slv_view bytes;
    SLV_TRY(slv_config_last_update(&tx->envelope, &bytes, why));
    if (!bytes.len) {
        return slv_fail(why, SLV_E_VERIFY, SLV_NO_HINT, "it has none");
    }
    SLV_TRY(slv_submitted_read(bytes, update, why));
    if (update->is_call) {
        return slv_fail(why, SLV_E_VERIFY, SLV_NO_HINT, "it is a chaincode transaction");
    }
    return slv_call_check_channel(&update->envelope.header, slv_view_text(trust->channel), why);
}

/* An update has no id of its own, so it goes by the hash of its payload. Block 0 is pinned. */
slv_status slv_seals_judge_configuration(slv_seals *seals, const slv_examined *tx,
                                         slv_judged *judged, slv_error *err)
{
    const slv_trust *trust = seals->basis.trust;
    if (!trust || !slv_rules_cover_configuration(trust, tx->block)) {
        return SLV_OK;
    }
    slv_tx_entry *entry = &judged->entry;
    slv_submitted update;
    slv_error why;
    if (read_last_update(tx, trust, &update, &why) != SLV_OK) {
        slv_audit_add_finding(seals->result, SLV_FINDING_MALFORMED_TRANSACTION,
                              (slv_audit_place){.block = tx->block},
                              "the update behind this configuration: %s", why.message);
        return SLV_OK;
    }
    SLV_TRY(slv_hash_once(SLV_SHA256, update.envelope.payload, entry->id, err));
    const slv_hex_string id = slv_hex(SLV_VIEW_OF(entry->id));
    const slv_audit_place place = {tx->block, slv_view_text(id.text)};
    if (slv_table_find(seals->rollups.index, entry->id)) {
        slv_audit_add_finding(seals->result, SLV_FINDING_DUPLICATE_TX_ID, place,
                              "an earlier configuration came from the same update");
        entry->seal_class = SLV_CLASS_REJECTED;
        return SLV_OK;
    }
    judged->id_is_new = true;
    entry->time_s =
        slv_history_time_of(seals->basis.history, tx->block, update.envelope.header.time_s);
    const slv_submitted_case subject = {trust, seals->keyring, tx->block,
                                        update.envelope.header.time_s};
    const slv_requirement requirement = slv_submitted_requirement(&update, trust, tx->block);
    slv_verdict verdict;
    SLV_TRY(slv_submitted_judge(&update, &subject, &verdict, &seals->endorsements, err));
    const slv_key_use creator = {
        .role = SLV_ROLE_CLIENT, .creator = &update.envelope.header.creator, .block = tx->block};
    take_verdict(seals, &verdict, &requirement, &creator, place, judged);
    return SLV_OK;
}

slv_status slv_seals_judge_invalid(slv_seals *seals, const slv_examined *tx, slv_error *err)
{
    const slv_trust *trust = seals->basis.trust;
    if (!trust || !slv_trust_is_gated(trust, tx->block) ||
        !slv_trust_covers_channel(trust, tx->block)) {
        return SLV_OK;
    }
    slv_submitted read;
    slv_verdict verdict;
    if (slv_submitted_read(tx->bytes, &read, &verdict.why) == SLV_OK &&
        slv_call_check_channel(&read.envelope.header, slv_view_text(trust->channel),
                               &verdict.why) == SLV_OK) {
        const slv_submitted_case subject = {trust, seals->keyring, tx->block,
                                            read.envelope.header.time_s};
        SLV_TRY(slv_submitted_judge(&read, &subject, &verdict, &seals->endorsements, err));
        if (slv_ruling_in_turn(&verdict, !slv_audit_saw_every_record(seals->result)) !=
            SLV_RULING_FAULTY) {
            return SLV_OK;
        }
    }
    slv_audit_add_finding(seals->result, SLV_FINDING_UNGATED_ENVELOPE,
                          (slv_audit_place){tx->block, slv_envelope_tx_id(tx->bytes)},
                          "envelope %zu is invalid, and no gate would have let it in: %s",
                          tx->index, verdict.why.message);
    return SLV_OK;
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
        seals->result->transactions.endorsement_seals++;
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
            slv_error_prefix(&why, "an endorsement by %.*s",
                             SLV_SHOW(endorser->credential->enrolment.origin.msp_id));
        }
    }
    if (fault == SLV_FAULT_NONE) {
        return;
    }
    entry->credential = NULL;
    if (slv_ruling_on_lapse(entry->due, entry->digest != 0) == SLV_RULING_IGNORED) {
        note_ignored(seals, entry, &why);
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
