#include "audit/checkpoints/witness.h"

#include <inttypes.h>

#include "audit/checkpoints/receipt_builder.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "evidence/rules/receipt_check.h"
#include "evidence/rules/witness.h"

static slv_status check_sound(const slv_history *history, const slv_audit_result *result,
                              slv_error *err)
{
    const slv_finding *finding = &result->first_about_history;
    if (finding->kind) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("`selvage audit` lists every finding"),
                        "the history is not sound (%s): %s", finding->kind, finding->message);
    }
    if (history->has_gaps) {
        return slv_fail(err, SLV_E_NOT_FOUND,
                        SLV_HINT("use a peer that has the channel from block 0"),
                        "blocks or their validation codes are missing");
    }
    return SLV_OK;
}

typedef struct witness_chain {
    slv_view records[SLV_WITNESS_CHAIN_MAX];
    size_t count;
} witness_chain;

static slv_status find_chain(const slv_witness *witness, const slv_keyring *keyring,
                             witness_chain *found, slv_error *err)
{
    const slv_credential *latest = NULL;
    for (const slv_credential *at = NULL; (at = slv_keyring_next(keyring, at));) {
        if (at->enrolment.role == SLV_ROLE_WITNESS &&
            slv_view_equal(slv_key_public_der(at->key), slv_key_public_der(witness->key))) {
            latest = at;
        }
    }
    if (witness->enrolment.len) {
        found->records[found->count++] = witness->enrolment;
    } else if (!latest) {
        const char *hint = witness->remote
                               ? "read blocks that reach its enrolment"
                               : "pass the enrolment that `selvage witness create` wrote";
        return slv_fail(err, SLV_E_NOT_FOUND, hint,
                        "key %s is not enrolled as a witness on this ledger",
                        slv_hex(slv_key_id(witness->key)).text);
    } else {
        slv_chain chain = slv_credential_chain(latest, SLV_NO_LAST_BLOCK);
        for (; found->count < chain.count; found->count++) {
            found->records[found->count] = chain.links[found->count]->record;
        }
    }
    return SLV_OK;
}

static slv_status sign_here(void *context, const slv_statement *statement, slv_writer *record,
                            slv_error *err)
{
    const slv_witness *witness = context;
    return slv_statement_sign(statement, witness->key, record, err);
}

static slv_status sign(const slv_history *history, const slv_audit_result *result,
                       const slv_trust *trust, slv_witness *witness, const witness_chain *chain,
                       slv_writer *file, slv_error *err)
{
    slv_record record;
    slv_enrolment enrolment;
    SLV_TRY_IN(slv_record_parse(chain->records[chain->count - 1], &record, err), err,
               "the witness's enrolment");
    SLV_TRY(slv_enrolment_parse(&record, &enrolment, err));
    slv_merkle_node transactions;
    slv_merkle_node standings;
    SLV_TRY(slv_merkle_root(&history->transactions, &transactions, NULL, err));
    SLV_TRY(slv_history_standings_root(history, NULL, &standings, NULL, err));
    const slv_statement statement = {
        .origin = {SLV_VIEW_OF(trust->genesis), enrolment.origin.msp_id, slv_key_id(witness->key)},
        .height = result->height,
        .tip_hash = SLV_VIEW_OF(result->tip_hash),
        .time_s = slv_clock_unix_s(),
        .transactions = {history->transactions.count, SLV_VIEW_OF(transactions.bytes)},
        .standings = {slv_history_standings_count(history), SLV_VIEW_OF(standings.bytes)},
    };
    slv_statement_signer signer =
        witness->remote ? witness->remote->signer : (slv_statement_signer){sign_here, witness};
    return slv_checkpoint_sign(&statement, trust, slv_writer_view(&history->revocations), signer,
                               chain->records, chain->count, file, err);
}

/* As an audit of the same blocks would. */
static slv_status try_out(slv_view file, const slv_trust *trust, const slv_keyring *keyring,
                          slv_error *err)
{
    slv_checkpoint checkpoint;
    SLV_TRY(slv_checkpoint_parse(file, &checkpoint, err));
    return slv_signed_statement_verify(&checkpoint.signed_statement, trust, keyring, err);
}

slv_status slv_audit_sign_checkpoint(const slv_checkpoint_signing *by, const slv_keyring *keyring,
                                     const slv_audit_result *result, slv_error *err)
{
    witness_chain chain = {0};
    SLV_TRY(check_sound(by->history, result, err));
    slv_witness witness = *by->witness;
    SLV_AUTO(slv_key_freep) slv_key *remote_key = NULL;
    if (witness.remote) {
        SLV_TRY(
            witness.remote->find_key(witness.remote->signer.context, by->trust, &remote_key, err));
        witness.key = remote_key;
    }
    SLV_TRY(find_chain(&witness, keyring, &chain, err));
    size_t start = by->file->len;
    SLV_TRY(sign(by->history, result, by->trust, &witness, &chain, by->file, err));
    SLV_TRY_IN(try_out(slv_view_skip(slv_writer_view(by->file), start), by->trust, keyring, err),
               err, "the checkpoint would not be trusted");
    return SLV_OK;
}

static slv_status sign_at_end(void *context, const slv_audit_tables *kept, slv_audit_result *result,
                              slv_error *err)
{
    return slv_audit_sign_checkpoint(context, kept->keyring, result, err);
}

static slv_status audit_on_all_cores(const slv_audit_input *input, slv_audit_basis basis,
                                     slv_audit_result *result, slv_error *err)
{
    SLV_AUTO(slv_thread_pool_freep) slv_thread_pool *pool = NULL;
    SLV_TRY(slv_thread_pool_new(slv_core_count(), &pool, err));
    basis.pool = pool;
    return slv_audit_run(input, &basis, result, err);
}

slv_status slv_audit_write_checkpoint(const slv_audit_input *input, const slv_trust *trust,
                                      const slv_witness *witness, slv_given_checkpoint *earlier,
                                      size_t earlier_count, slv_writer *file, slv_error *err)
{
    SLV_AUTO(slv_history_clear)
    slv_history history = {.checkpoints = earlier, .checkpoint_count = earlier_count};
    slv_checkpoint_signing checkpoint = {trust, witness, &history, file};
    const slv_audit_observer signing = {&checkpoint, .finish = sign_at_end};
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    return audit_on_all_cores(
        input, (slv_audit_basis){trust, .history = &history, .observers = &signing}, &result, err);
}

static slv_status search(const slv_audit_input *input, const slv_trust *trust,
                         slv_given_checkpoint *checkpoint, slv_receipt_builder *builder,
                         slv_error *err)
{
    const slv_statement *statement = &checkpoint->checkpoint.signed_statement.statement;
    slv_audit_input covered = *input;
    covered.height = statement->height;
    SLV_AUTO(slv_history_clear)
    slv_history history = {.checkpoints = checkpoint, .checkpoint_count = 1, .builder = builder};
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    SLV_TRY(
        audit_on_all_cores(&covered, (slv_audit_basis){trust, .history = &history}, &result, err));
    SLV_TRY(check_sound(&history, &result, err));
    if (!builder->receipt.envelope.len) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_HINT("check the id, or make a later checkpoint"),
                        "no valid transaction in blocks 0 to %" PRIu64 " has the id %.80s",
                        statement->height - 1, builder->tx_id);
    }
    slv_merkle_node root;
    SLV_TRY(slv_history_standings_root(&history, NULL, &root, NULL, err));
    if (!slv_view_equal(SLV_VIEW_OF(root.bytes), statement->standings.root)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("make a checkpoint under this trust file"),
                        "the witness's trust file accepted other records than this one does");
    }
    return SLV_OK;
}

slv_status slv_audit_write_receipt(const slv_audit_input *input, const slv_trust *trust,
                                   slv_given_checkpoint *checkpoint, const char *tx_id,
                                   slv_writer *file, slv_error *err)
{
    SLV_AUTO(slv_receipt_builder_clear)
    slv_receipt_builder builder = {.tx_id = tx_id, .trust = trust};
    SLV_TRY(search(input, trust, checkpoint, &builder, err));
    if (builder.needs_second_pass) {
        SLV_TRY(search(input, trust, checkpoint, &builder, err));
    }
    builder.receipt.signed_statement = checkpoint->checkpoint.signed_statement;
    SLV_AUTO(slv_proven_clear) slv_proven proven = {0};
    SLV_TRY_IN(slv_receipt_verify(&builder.receipt, trust, &proven, err), err,
               "cannot prove it as of this checkpoint");
    slv_write_receipt(file, &builder.receipt);
    return slv_writer_check(file, err);
}
