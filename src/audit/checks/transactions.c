#include "audit/checks/transactions.h"

#include <inttypes.h>

#include "audit/checkpoints/history.h"
#include "audit/checks/seal_review.h"
#include "audit/checks/whole_channel.h"
#include "evidence/rules/call.h"

enum {
    ODD_TRANSACTIONS_SHOWN = 10
};

static slv_audit_place place_of(const slv_examined *tx)
{
    bool is_read = tx->parsed || tx->has_header;
    return (slv_audit_place){tx->block, is_read ? tx->envelope.header.tx_id : SLV_EMPTY};
}

static void check_channel(slv_audit_result *result, const slv_examined *tx)
{
    slv_error why;
    if (result->channel.len &&
        slv_call_check_channel(&tx->envelope.header, result->channel, &why) != SLV_OK) {
        slv_audit_add_finding(result, SLV_FINDING_WRONG_CHANNEL, place_of(tx), "%s", why.message);
    }
}

static bool check_id_is_new(const slv_transactions *checks, const slv_examined *tx)
{
    slv_error why;
    if (!tx->id_is_true && slv_header_check_tx_id(&tx->envelope.header, &why) != SLV_OK) {
        slv_audit_add_finding(checks->result, SLV_FINDING_BAD_TX_ID, place_of(tx), "%s",
                              why.message);
        return false;
    }
    const slv_tx_entry *valid = slv_table_find(&checks->index, tx->id);
    const slv_spent_id *invalid = slv_table_find(&checks->spent, tx->id);
    const slv_id_uses earlier = {valid ? &valid->block : NULL, invalid ? &invalid->block : NULL};
    if (slv_call_check_replay(earlier, tx->block, &why) != SLV_OK) {
        slv_audit_add_finding(checks->result, SLV_FINDING_DUPLICATE_TX_ID, place_of(tx), "%s",
                              why.message);
        return false;
    }
    return true;
}

slv_status slv_transactions_spend(slv_transactions *checks, const uint8_t id[SLV_SHA256_BYTES],
                                  uint64_t block, slv_error *err)
{
    slv_spent_id spent = {.block = block};
    memcpy(spent.id, id, sizeof spent.id);
    return slv_table_find(&checks->spent, id) ? SLV_OK : slv_table_add(&checks->spent, &spent, err);
}

/* For a fault that any member can have Fabric commit. True if it is a finding. */
static bool report_form(slv_transactions *checks, const slv_examined *tx, const char *kind,
                        const slv_error *why)
{
    const slv_trust *trust = checks->seals->basis.trust;
    if (!trust || slv_trust_covers_channel(trust, tx->block) ||
        slv_call_needs_seal(&tx->requirement, tx->namespaces_are_sound)) {
        slv_audit_add_finding(checks->result, kind, place_of(tx), "%s", why->message);
        return true;
    }
    if (++checks->odd <= ODD_TRANSACTIONS_SHOWN) {
        slv_audit_add_notice(checks->result, SLV_NOTICE_ODD_TRANSACTION,
                             "transaction %zu of block %" PRIu64
                             " needs no seal, and none is checked: %s",
                             tx->index, tx->block, why->message);
    }
    return false;
}

static void check_namespaces(slv_audit_result *result, const slv_examined *tx)
{
    slv_error why;
    if (!tx->namespaces_are_sound && slv_call_check_namespaces(&tx->effects, &why) != SLV_OK) {
        slv_audit_add_finding(result, SLV_FINDING_BAD_NAMESPACE, place_of(tx), "%s", why.message);
    }
}

/* A forger can mend this hash, so it proves nothing and is not worth hashing every proposal twice.
 * It serves to point at the transaction in a block that is already known to be damaged. */
static slv_status check_proposal_hash(slv_audit_result *result, const slv_examined *tx,
                                      slv_error *err)
{
    bool answered = false;
    SLV_TRY(slv_transaction_is_answered(&tx->envelope.header, &tx->transaction, &tx->effects,
                                        &answered, err));
    if (!answered) {
        slv_audit_add_finding(result, SLV_FINDING_ALTERED_TRANSACTION, place_of(tx),
                              "its request is not the one that the endorsers saw");
    }
    return SLV_OK;
}

/* A replayed transaction has a good signature, and must not count as verified for that. */
static void reject_if_faulted(const slv_audit_result *result, uint64_t findings_before,
                              slv_judged *judged)
{
    if (result->raised_count > findings_before && judged->entry.seal_class != SLV_CLASS_UNSEALED) {
        judged->entry.seal_class = SLV_CLASS_REJECTED;
        judged->entry.credential = NULL;
        judged->endorsements = NULL;
    }
}

static slv_status check_call(slv_transactions *checks, const slv_examined *tx, bool suspect,
                             slv_judged *judged, slv_error *err)
{
    slv_audit_result *result = checks->result;
    uint64_t findings_before = result->raised_count;
    check_channel(result, tx);
    judged->id_is_new = check_id_is_new(checks, tx);
    slv_error why;
    bool is_odd =
        slv_call_check_action_header(&tx->envelope.header, &tx->transaction, &why) != SLV_OK &&
        !report_form(checks, tx, SLV_FINDING_HEADER_MISMATCH, &why);
    check_namespaces(result, tx);
    if (suspect) {
        SLV_TRY(check_proposal_hash(result, tx, err));
    }
    slv_tx_entry *entry = &judged->entry;
    memcpy(entry->id, tx->id, sizeof entry->id);
    entry->time_s =
        slv_history_time_of(checks->seals->basis.history, tx->block, tx->envelope.header.time_s);
    if (is_odd) {
        slv_seals_excuse(checks->seals, tx, entry);
        return SLV_OK;
    }
    SLV_TRY(slv_seals_judge(checks->seals, tx, judged, err));
    reject_if_faulted(result, findings_before, judged);
    if (judged->endorsements) {
        result->transactions.transaction_seals += judged->kind == SLV_TRANSACTION_SEAL;
        result->transactions.excused_endorsements += slv_judged_count_excused(judged);
    }
    return SLV_OK;
}

/* Fabric holds a call to its channel and its id whatever its form. */
static void check_malformed(slv_transactions *checks, const slv_examined *tx, slv_judged *judged)
{
    if (tx->has_header) {
        check_channel(checks->result, tx);
        judged->id_is_new = check_id_is_new(checks, tx);
        memcpy(judged->entry.id, tx->id, sizeof judged->entry.id);
    }
    slv_error why;
    if (slv_examined_explain(tx, &why) != SLV_OK &&
        !report_form(checks, tx, SLV_FINDING_MALFORMED_TRANSACTION, &why)) {
        slv_seals_excuse(checks->seals, tx, &judged->entry);
    }
}

slv_status slv_transactions_check(slv_transactions *checks, slv_examined *tx, bool suspect,
                                  slv_judged *judged, slv_error *err)
{
    *judged = (slv_judged){.entry = {.block = tx->block, .seal_class = SLV_CLASS_UNSEALED}};
    if (slv_examined_is_call(tx)) {
        SLV_TRY(check_call(checks, tx, suspect, judged, err));
    } else if (tx->parsed) {
        const uint64_t findings_before = checks->result->raised_count;
        check_channel(checks->result, tx); /* the orderer makes these, without an id */
        SLV_TRY(slv_seals_judge_configuration(checks->seals, tx, judged, err));
        reject_if_faulted(checks->result, findings_before, judged);
    } else {
        check_malformed(checks, tx, judged);
    }
    return slv_transactions_enter(checks, judged, err);
}

slv_status slv_transactions_enter(slv_transactions *checks, const slv_judged *judged,
                                  slv_error *err)
{
    const slv_tx_entry *entry = &judged->entry;
    checks->result->transactions.by_class[entry->seal_class]++;
    if (!judged->id_is_new) {
        return SLV_OK;
    }
    SLV_TRY(slv_table_add(&checks->index, entry, err));
    return slv_seals_keep(checks->seals, judged, err);
}
