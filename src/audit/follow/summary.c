/* In protobuf:
 *
 *     Block  { 1 hash, 2 root of the transactions so far, 3 Record..., 4 Entry..., 5 the block
 *              itself if it is a configuration, 6 how many transactions so far,
 *              7 the ids that invalid calls used up..., 8 its digest for fingerprints }
 *     Record { 1 bytes, 2 tx_id, 3 valid }
 *     Entry  { 1 id if it is new, 2 time, 3 class, 4 msp_id, 5 key_id, 6 which of the key's
 *              enrolments, 7 digest if pending, 8 whether a seal is due,
 *              9 its endorsements' seals..., each with 4 to 7,
 *              10 whether its enrolments must bind attributes }
 *     Totals { 1 channel, 2 partial, 3 rules met, 4 leaves, 5 peaks, 6 has gaps, 7 counts,
 *              8 acknowledgements that matched, 9 names of rules, 10 transaction seals,
 *              11 excused endorsements } */
#include "audit/follow/summary.h"

#include "audit/checks/rule_names.h"
#include "audit/findings/acknowledged.h"
#include "evidence/formats/posting.h"
#include "fabric/block_writer.h"

enum {
    COUNTS = 9
};

typedef struct counts {
    uint64_t *at[COUNTS];
} counts;

/* Those that the entries and the records do not give again. */
static counts counts_of(slv_audit_result *result)
{
    slv_audit_counts *txs = &result->transactions;
    slv_audit_signature_counts *signatures = &result->signatures;
    return (counts){{&txs->total, &txs->valid, &txs->invalid, &txs->unvalidated,
                     &txs->exempt_writes, &txs->unlisted_msp_writes, &signatures->creators,
                     &signatures->endorsers, &signatures->orderers}};
}

static slv_status fail_damaged(const char *what, slv_error *err)
{
    return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "%s is damaged", what);
}

static void write_records(slv_writer *summary, const slv_audited *tx, const char *registry)
{
    slv_posting posting = slv_posting_of(tx->envelope, registry);
    for (slv_view bytes; slv_posting_next(&posting, &bytes);) {
        SLV_AUTO(slv_writer_clear) slv_writer record = {0};
        slv_pb_write_bytes(&record, 1, bytes);
        slv_pb_write_bytes(&record, 2, posting.tx_id);
        slv_pb_write_number(&record, 3, tx->code == SLV_TX_VALID);
        slv_pb_write_nested(summary, 3, &record);
    }
}

static slv_status replay_record(slv_view item, slv_audit *audit, slv_error *err)
{
    slv_view bytes;
    uint64_t valid;
    slv_audit_place place = {.block = audit->result->height - 1};
    SLV_TRY(SLV_PB_PARSE(item, "Record", err, SLV_PB_BYTES(1, "bytes", &bytes),
                         SLV_PB_BYTES(2, "tx_id", &place.tx_id),
                         SLV_PB_NUMBER(3, "valid", &valid)));
    return audit->trust ? slv_seals_learn(&audit->seals, bytes, place, valid, err)
                        : fail_damaged("a record", err);
}

/* `digest` is NULL unless the seal is pending. */
static void write_seal(slv_writer *entry, const slv_keyring *keyring,
                       const slv_credential *credential, const uint8_t *digest)
{
    slv_view msp_id = credential->enrolment.origin.msp_id;
    slv_view key_id = slv_key_id(credential->key);
    uint64_t nth = 0;
    for (const slv_credential *at = slv_keyring_first_of_key(keyring, msp_id, key_id);
         at != credential; at = slv_credential_next_of_key(at)) {
        nth++;
    }
    slv_pb_write_bytes(entry, 4, msp_id);
    slv_pb_write_bytes(entry, 5, key_id);
    slv_pb_write_number(entry, 6, nth);
    slv_pb_write_bytes(entry, 7, digest ? SLV_VIEW(digest, SLV_SEAL_DIGEST_BYTES) : SLV_EMPTY);
}

static void write_entry(slv_writer *summary, const slv_judged *judged, const slv_keyring *keyring)
{
    SLV_AUTO(slv_writer_clear) slv_writer entry = {0};
    slv_pb_write_bytes(&entry, 1, judged->id_is_new ? SLV_VIEW_OF(judged->entry.id) : SLV_EMPTY);
    slv_pb_write_number(&entry, 2, (uint64_t)judged->entry.time_s);
    slv_pb_write_number(&entry, 3, judged->entry.seal_class);
    if (judged->entry.credential) {
        write_seal(&entry, keyring, judged->entry.credential,
                   judged->is_pending ? judged->digest : NULL);
    }
    slv_pb_write_number(&entry, 8, judged->entry.due);
    slv_pb_write_number(&entry, 10, judged->entry.binds_attributes);
    for (size_t i = 0; judged->endorsements && i < judged->endorsements->count; i++) {
        const slv_judged_endorsement *next = &judged->endorsements->each[i];
        SLV_AUTO(slv_writer_clear) slv_writer seal = {0};
        if (next->credential) {
            write_seal(&seal, keyring, next->credential, next->is_pending ? next->digest : NULL);
            slv_pb_write_nested(&entry, 9, &seal);
        }
    }
    slv_pb_write_nested(summary, 4, &entry);
}

static bool copy_exactly(void *to, size_t len, slv_view from)
{
    if (from.len == len) {
        memcpy(to, from.data, len);
    }
    return from.len == len;
}

static slv_status read_seal(slv_view item, const slv_keyring *keyring, slv_judged_endorsement *seal,
                            slv_error *err)
{
    slv_view msp_id;
    slv_view key_id;
    slv_view digest;
    uint64_t nth;
    SLV_TRY(SLV_PB_PARSE(item, "Entry", err, SLV_PB_BYTES(4, "msp_id", &msp_id),
                         SLV_PB_BYTES(5, "key_id", &key_id), SLV_PB_NUMBER(6, "enrolment", &nth),
                         SLV_PB_BYTES(7, "digest", &digest)));
    seal->credential = keyring ? slv_keyring_first_of_key(keyring, msp_id, key_id) : NULL;
    for (; seal->credential && nth; nth--) {
        seal->credential = slv_credential_next_of_key(seal->credential);
    }
    seal->is_pending = copy_exactly(seal->digest, sizeof seal->digest, digest);
    return (key_id.len || seal->is_pending) && !seal->credential
               ? fail_damaged("a transaction", err)
               : SLV_OK;
}

static slv_status replay_entry(slv_view item, slv_audit *audit, slv_error *err)
{
    slv_view id;
    uint64_t time_s;
    uint64_t seal_class;
    uint64_t due;
    uint64_t binds_attributes;
    slv_pb_list sealed;
    slv_judged_endorsement creator;
    SLV_TRY(SLV_PB_PARSE(item, "Entry", err, SLV_PB_BYTES(1, "id", &id),
                         SLV_PB_NUMBER(2, "time", &time_s), SLV_PB_NUMBER(3, "class", &seal_class),
                         SLV_PB_NUMBER(8, "due", &due), SLV_PB_LIST(9, "endorsements", &sealed),
                         SLV_PB_NUMBER(10, "binds_attributes", &binds_attributes)));
    SLV_TRY(read_seal(item, audit->seals.keyring, &creator, err));
    slv_judged_endorsements *endorsements = &audit->seals.endorsements;
    bool may_be_pending = creator.is_pending;
    endorsements->count = 0;
    for (slv_view seal;
         endorsements->count < SLV_ENDORSEMENTS_MAX && slv_pb_list_next(&sealed, &seal);) {
        slv_judged_endorsement *next = &endorsements->each[endorsements->count++];
        SLV_TRY(read_seal(seal, audit->seals.keyring, next, err));
        may_be_pending = may_be_pending || next->is_pending;
    }
    slv_judged judged = {.entry = {.block = audit->result->height - 1,
                                   .credential = creator.credential,
                                   .seal_class = (slv_seal_class)seal_class,
                                   .binds_attributes = binds_attributes,
                                   .due = due & 3},
                         .is_pending = creator.is_pending,
                         .endorsements = endorsements};
    memcpy(judged.digest, creator.digest, creator.is_pending ? sizeof judged.digest : 0);
    judged.entry.time_s = slv_history_time_of(audit->history, judged.entry.block, (int64_t)time_s);
    judged.id_is_new = copy_exactly(judged.entry.id, sizeof judged.entry.id, id);
    bool repeated = judged.id_is_new && slv_table_find(&audit->transactions.index, judged.entry.id);
    if (repeated || seal_class >= SLV_CLASSES || sealed.count > SLV_ENDORSEMENTS_MAX ||
        (seal_class == SLV_CLASS_PENDING && (!may_be_pending || !creator.credential))) {
        return fail_damaged("a transaction", err);
    }
    return slv_transactions_enter(&audit->transactions, &judged, err);
}

static slv_status replay_spent_id(slv_view id, slv_audit *audit, slv_error *err)
{
    if (id.len != SLV_SHA256_BYTES) {
        return fail_damaged("an invalid transaction", err);
    }
    return slv_transactions_spend(&audit->transactions, id.data, audit->result->height - 1, err);
}

void slv_summary_add_transaction(slv_writer *summary, const slv_audit *audit, const slv_audited *tx)
{
    if (audit->trust) {
        write_records(summary, tx, audit->trust->registry);
    }
    if (tx->spent_id) {
        slv_pb_write_bytes(summary, 7, (slv_view){tx->spent_id, SLV_SHA256_BYTES});
    }
    if (tx->judged) {
        write_entry(summary, tx->judged, audit->seals.keyring);
    }
}

slv_status slv_summary_end_block(slv_writer *summary, const slv_audit *audit,
                                 const slv_block *block, slv_error *err)
{
    slv_pb_write_bytes(summary, 1, SLV_VIEW_OF(audit->result->tip_hash));
    if (audit->history && !audit->history->has_gaps) {
        slv_merkle_node root;
        SLV_TRY(slv_merkle_root(&audit->history->transactions, &root, NULL, err));
        slv_pb_write_bytes(summary, 2, SLV_VIEW_OF(root.bytes));
        slv_pb_write_number(summary, 6, audit->history->transactions.count);
    }
    if (slv_block_is_config(block)) {
        SLV_AUTO(slv_writer_clear) slv_writer whole = {0};
        slv_block_write(&whole, block);
        slv_pb_write_nested(summary, 5, &whole);
    }
    slv_pb_write_bytes(summary, 8,
                       slv_fingerprints_block_digest(&audit->result->fingerprints, block->number));
    return slv_writer_check(summary, err);
}

slv_status slv_summary_replay_block(slv_view summary, slv_audit *audit, slv_classical *classical,
                                    slv_error *err)
{
    slv_audit_result *result = audit->result;
    slv_view hash;
    slv_view root;
    slv_view configuration;
    slv_view block_digest;
    uint64_t leaves;
    slv_pb_list records;
    slv_pb_list entries;
    slv_pb_list spent_ids;
    SLV_TRY(SLV_PB_PARSE(
        summary, "Block", err, SLV_PB_BYTES(1, "hash", &hash), SLV_PB_BYTES(2, "root", &root),
        SLV_PB_LIST(3, "records", &records), SLV_PB_LIST(4, "entries", &entries),
        SLV_PB_BYTES(5, "configuration", &configuration), SLV_PB_NUMBER(6, "leaves", &leaves),
        SLV_PB_BYTES(8, "digest", &block_digest), SLV_PB_LIST(7, "spent_ids", &spent_ids)));
    if (!copy_exactly(result->tip_hash, sizeof result->tip_hash, hash)) {
        return fail_damaged("a block's hash", err);
    }
    SLV_TRY(
        slv_fingerprints_restore_block(&result->fingerprints, result->height, block_digest, err));
    result->blocks = ++result->height;
    for (slv_view item; slv_pb_list_next(&records, &item);) {
        SLV_TRY(replay_record(item, audit, err));
    }
    for (slv_view item; slv_pb_list_next(&entries, &item);) {
        SLV_TRY(replay_entry(item, audit, err));
    }
    for (slv_view id; slv_pb_list_next(&spent_ids, &id);) {
        SLV_TRY(replay_spent_id(id, audit, err));
    }
    if (audit->history) {
        slv_history_reach(audit->history, result->height, hash, leaves, root);
    }
    if (classical && configuration.len) {
        slv_block block;
        SLV_TRY(slv_block_parse(configuration, &block, err));
        /* A malformed one was a finding in its turn, and leaves no configuration now as then. */
        slv_status status = slv_classical_start_from(classical, &block, err);
        SLV_TRY(status == SLV_E_FORMAT ? SLV_OK : status);
    }
    return SLV_OK;
}

void slv_summary_write_totals(slv_writer *totals, const slv_audit *audit)
{
    SLV_AUTO(slv_writer_clear) slv_writer list = {0};
    slv_pb_write_bytes(totals, 1, audit->result->channel);
    slv_pb_write_bytes(totals, 2, slv_view_text(audit->result->partial));
    if (audit->trust) {
        for (size_t i = 0; i < audit->trust->rule_count; i++) {
            slv_write_u8(&list, audit->seals.rule_met[i]);
        }
        slv_pb_write_nested(totals, 3, &list);
        slv_pb_write_number(totals, 4, audit->history->transactions.count);
        slv_pb_write_bytes(totals, 5, SLV_VIEW_OF(audit->history->transactions.peaks));
        slv_pb_write_number(totals, 6, audit->history->has_gaps);
    }
    slv_writer_truncate(&list, 0);
    /* What a review has counted, the first one after a replay counts again. */
    slv_audit_result unreviewed = *audit->result;
    unreviewed.transactions.exempt_writes -= audit->seals.rollups.exempt_writes;
    unreviewed.transactions.unlisted_msp_writes -= audit->seals.rollups.unlisted_msp_writes;
    const counts all = counts_of(&unreviewed);
    for (size_t i = 0; i < COUNTS; i++) {
        slv_write_varint(&list, *all.at[i]);
    }
    slv_pb_write_nested(totals, 7, &list);
    slv_writer_truncate(&list, 0);
    slv_acknowledged_write_state(&list, audit->result);
    slv_pb_write_nested(totals, 8, &list);
    slv_writer_truncate(&list, 0);
    slv_rule_names_write_state(&list, audit->result);
    slv_pb_write_nested(totals, 9, &list);
    slv_pb_write_number(totals, 10, audit->result->transactions.transaction_seals);
    slv_pb_write_number(totals, 11, audit->result->transactions.excused_endorsements);
}

slv_status slv_summary_replay_totals(slv_view totals, slv_audit *audit, slv_error *err)
{
    slv_audit_result *result = audit->result;
    slv_view channel;
    slv_view partial;
    slv_view rules_met;
    slv_view peaks;
    slv_view acknowledged;
    slv_view rule_names;
    slv_reader numbers;
    uint64_t leaves;
    uint64_t has_gaps;
    SLV_TRY(SLV_PB_PARSE(
        totals, "Totals", err, SLV_PB_BYTES(1, "channel", &channel),
        SLV_PB_BYTES(2, "partial", &partial), SLV_PB_BYTES(3, "rules_met", &rules_met),
        SLV_PB_NUMBER(4, "leaves", &leaves), SLV_PB_BYTES(5, "peaks", &peaks),
        SLV_PB_NUMBER(6, "has_gaps", &has_gaps), SLV_PB_BYTES(7, "counts", &numbers.rest),
        SLV_PB_BYTES(8, "acknowledged", &acknowledged), SLV_PB_BYTES(9, "rule_names", &rule_names),
        SLV_PB_NUMBER(10, "transaction_seals", &result->transactions.transaction_seals),
        SLV_PB_NUMBER(11, "excused_endorsements", &result->transactions.excused_endorsements)));
    slv_acknowledged_restore(result, acknowledged);
    SLV_TRY(slv_rule_names_restore(result, rule_names, err));
    result->channel = slv_audit_keep(result, channel);
    result->partial = partial.len ? (const char *)slv_audit_keep(result, partial).data : NULL;
    const counts all = counts_of(result);
    for (size_t i = 0; i < COUNTS; i++) {
        SLV_TRY(slv_read_varint(&numbers, all.at[i], err));
    }
    if (!audit->trust) {
        return SLV_OK;
    }
    slv_merkle *tree = &audit->history->transactions;
    if (rules_met.len != audit->trust->rule_count ||
        !copy_exactly(tree->peaks, sizeof tree->peaks, peaks)) {
        return fail_damaged("the summary", err);
    }
    tree->count = leaves;
    audit->history->has_gaps = has_gaps;
    for (size_t i = 0; i < rules_met.len; i++) {
        audit->seals.rule_met[i] = rules_met.data[i];
    }
    return SLV_OK;
}
