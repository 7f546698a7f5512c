#include "audit/transactions.h"

#include <inttypes.h>

#include "base/encoding.h"

/* One transaction on its way through the checks. */
typedef struct subject {
    slv_audit_place place;
    slv_envelope envelope;
    slv_transaction transaction;
    slv_effects effects;
    slv_tx_entry entry;
    bool id_is_new; /* true to its nonce and creator, and not seen before */
} subject;

static bool is_config(const subject *tx)
{
    return tx->envelope.header.type == SLV_HEADER_CONFIG;
}

static slv_status parse(slv_view bytes, subject *tx, slv_error *why)
{
    SLV_TRY(slv_envelope_parse(bytes, &tx->envelope, why));
    tx->place.tx_id = tx->envelope.header.tx_id;
    tx->entry.time_s = tx->envelope.header.time_s;
    if (is_config(tx)) {
        return SLV_OK;
    }
    SLV_TRY(slv_transaction_parse(&tx->envelope, &tx->transaction, why));
    return slv_effects_parse(&tx->transaction, &tx->effects, why);
}

static void check_channel(slv_audit_result *result, const subject *tx)
{
    slv_view channel = tx->envelope.header.channel;
    if (result->channel.len && !slv_view_equal(channel, result->channel)) {
        slv_audit_add_finding(result, SLV_FINDING_WRONG_CHANNEL, tx->place,
                              "it was made for channel '%.*s', not for '%.*s'", SLV_SHOW(channel),
                              SLV_SHOW(result->channel));
    }
}

/* A seal covers the id, so an id that commits only once is what keeps a seal from being replayed.
 */
static slv_status check_id(slv_transactions *checks, subject *tx, slv_error *err)
{
    slv_error why;
    slv_status status = slv_header_check_tx_id(&tx->envelope.header, &why);
    if (status == SLV_E_VERIFY) {
        slv_audit_add_finding(checks->result, SLV_FINDING_BAD_TX_ID, tx->place, "%s", why.message);
        return SLV_OK;
    }
    if (status != SLV_OK) {
        return slv_fail(err, status, why.hint, "%s", why.message);
    }
    SLV_AUTO(slv_writer_clear) slv_writer id = {0};
    SLV_TRY(slv_hex_decode(tx->place.tx_id, &id, err));
    SLV_TRY(slv_writer_check(&id, err));
    memcpy(tx->entry.id, id.data, sizeof tx->entry.id);

    const slv_tx_entry *earlier = slv_tx_index_find(&checks->index, tx->entry.id);
    if (earlier) {
        slv_audit_add_finding(checks->result, SLV_FINDING_DUPLICATE_TX_ID, tx->place,
                              "a valid transaction in block %" PRIu64 " has the same id",
                              earlier->block);
    }
    tx->id_is_new = !earlier;
    return SLV_OK;
}

/* A peer checks the endorsements against the action's copy, and a seal covers the payload's. */
static void check_action_header(slv_audit_result *result, const subject *tx)
{
    if (!slv_view_equal(tx->transaction.action_header, tx->envelope.header.signature_header)) {
        slv_audit_add_finding(result, SLV_FINDING_HEADER_MISMATCH, tx->place,
                              "its action names another creator or nonce than its envelope");
    }
}

/* A forger can mend this hash, so it proves nothing and is not worth hashing every proposal twice.
 * It serves to point at the transaction in a block that is already known to be damaged. */
static slv_status check_proposal_hash(slv_audit_result *result, const subject *tx, slv_error *err)
{
    uint8_t hash[SLV_SHA256_BYTES];
    SLV_TRY(slv_transaction_hash_proposal(&tx->envelope.header, &tx->transaction, hash, err));
    if (!slv_view_equal(SLV_VIEW_OF(hash), tx->effects.proposal_hash)) {
        slv_audit_add_finding(result, SLV_FINDING_ALTERED_TRANSACTION, tx->place,
                              "its request is not the one that the endorsers saw");
    }
    return SLV_OK;
}

static slv_status check_parsed(slv_transactions *checks, subject *tx, bool suspect, slv_error *err)
{
    slv_audit_result *result = checks->result;
    uint64_t findings_before = result->finding_count;
    check_channel(result, tx);
    if (is_config(tx)) {
        return SLV_OK; /* the orderer makes these, without an id */
    }
    SLV_TRY(check_id(checks, tx, err));
    check_action_header(result, tx);
    if (suspect) {
        SLV_TRY(check_proposal_hash(result, tx, err));
    }
    uint8_t digest[SLV_SEAL_DIGEST_BYTES];
    SLV_TRY(slv_seals_judge(checks->seals, &tx->envelope.header, tx->transaction.proposal.input,
                            tx->effects, &tx->entry, digest, err));
    /* A replayed transaction has a good signature, and must not count as verified for that. */
    if (result->finding_count > findings_before && tx->entry.seal_class != SLV_CLASS_UNSEALED) {
        tx->entry.seal_class = SLV_CLASS_REJECTED;
        tx->entry.credential = NULL;
    }
    if (!tx->id_is_new) {
        return SLV_OK;
    }
    SLV_TRY(slv_tx_index_add(&checks->index, &tx->entry, err));
    bool awaits = tx->entry.seal_class == SLV_CLASS_PENDING && tx->entry.credential;
    return awaits ? slv_rollups_await(&checks->seals->rollups, digest, err) : SLV_OK;
}

slv_status slv_transactions_check(slv_transactions *checks, slv_audited *audited, bool suspect,
                                  slv_error *err)
{
    subject tx = {.place.block = audited->block,
                  .entry = {.block = audited->block, .seal_class = SLV_CLASS_UNSEALED}};
    slv_error why;
    if (parse(audited->envelope, &tx, &why) == SLV_OK) {
        SLV_TRY(check_parsed(checks, &tx, suspect, err));
    } else {
        slv_audit_add_finding(checks->result, SLV_FINDING_MALFORMED_TRANSACTION, tx.place, "%s",
                              why.message);
    }
    checks->result->transactions.by_class[tx.entry.seal_class]++;
    audited->seal_class = tx.entry.seal_class;
    audited->entry = tx.id_is_new ? checks->index.count - 1 : SLV_NO_ENTRY;
    return SLV_OK;
}
