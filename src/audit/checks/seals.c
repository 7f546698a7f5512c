#include "audit/checks/seals.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "audit/checkpoints/history.h"
#include "base/encoding.h"
#include "evidence/rules/hindsight.h"
#include "evidence/rules/rollup_proof.h"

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

void slv_seals_note_ignored(slv_seals *seals, const slv_tx_entry *entry, const slv_error *why)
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

void slv_seals_take_verdict(slv_seals *seals, const slv_verdict *verdict,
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
        slv_seals_note_ignored(seals, entry, &verdict->why);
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
    slv_seals_take_verdict(seals, &verdict, &tx->requirement, &creator,
                           (slv_audit_place){tx->block, tx->envelope.header.tx_id}, judged);
    return SLV_OK;
}
