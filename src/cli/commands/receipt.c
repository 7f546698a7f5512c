/* selvage prove, selvage verify-receipt */
#include "audit/checkpoints/witness.h"
#include "base/encoding.h"
#include "base/file.h"
#include "cli/options/ledger.h"
#include "cli/options/private_value.h"
#include "client/trust_file.h"
#include "report/output.h"
#include "report/receipt/report.h"

static slv_status read_witness_ids(const slv_args *args, slv_arena *arena, slv_receipt_terms *terms,
                                   slv_error *err)
{
    terms->witness_count = slv_args_count(args, "witness-id");
    slv_view *ids = SLV_ARENA_NEW(arena, slv_view, terms->witness_count);
    if (!ids) {
        return slv_fail_memory(err);
    }
    for (size_t i = 0; i < terms->witness_count; i++) {
        slv_hex_string hex;
        SLV_AUTO(slv_writer_clear) slv_writer id = {0};
        SLV_TRY(
            slv_read_id(slv_args_nth(args, "witness-id", i), "key", SLV_KEY_ID_BYTES, &hex, err));
        SLV_TRY(slv_hex_decode(slv_view_text(hex.text), &id, err));
        SLV_TRY(slv_arena_copy(arena, slv_writer_view(&id), &ids[i], err));
    }
    terms->witness_ids = ids;
    terms->witnesses_name = "--witness-id";
    return SLV_OK;
}

static slv_status print(const slv_args *args, const slv_receipt_report *report, slv_error *err)
{
    if (slv_args_has(args, "json")) {
        return slv_print_json(slv_receipt_json(report), err);
    }
    slv_print_receipt(report);
    return SLV_OK;
}

static slv_given_checkpoint *highest_checkpoint(const slv_ledger_choice *given)
{
    slv_given_checkpoint *highest = given->checkpoints;
    for (slv_given_checkpoint *at = highest; at < given->checkpoints + given->checkpoint_count;
         at++) {
        if (at->checkpoint.signed_statement.statement.height >
            highest->checkpoint.signed_statement.statement.height) {
            highest = at;
        }
    }
    return highest;
}

static slv_status run_prove(const slv_args *args, slv_error *err)
{
    const char *out = slv_args_value(args, "out");
    slv_hex_string tx_id;
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_AUTO(slv_ledger_choice_clear) slv_ledger_choice ledger = {0};
    SLV_AUTO(slv_writer_clear) slv_writer file = {0};
    SLV_TRY(slv_read_tx_id(args->operands[0], &tx_id, err));
    SLV_TRY(slv_args_ledger(args, 1, &ledger, err));
    SLV_TRY(slv_trust_file_read(slv_args_value(args, "trust"), &trust, err));
    SLV_TRY(slv_file_try_create(out, err));
    SLV_TRY(slv_audit_write_receipt(&ledger.input, &trust, highest_checkpoint(&ledger), tx_id.text,
                                    &file, err));
    slv_receipt receipt;
    SLV_AUTO(slv_proven_clear) slv_proven proven = {0};
    SLV_TRY(slv_receipt_parse(slv_writer_view(&file), &receipt, err));
    const slv_receipt_terms terms = {out, &trust, .checkpoints = ledger.checkpoints,
                                     .checkpoint_count = ledger.checkpoint_count};
    SLV_TRY(slv_receipt_verify_dated(&receipt, &terms, &proven, err));
    SLV_AUTO(slv_receipt_content_clear) slv_receipt_content content = {0};
    SLV_TRY(slv_receipt_content_read(&proven, &content, err));
    SLV_TRY(slv_file_create(out, slv_writer_view(&file), SLV_MODE_PUBLIC, err));
    return print(args, &(slv_receipt_report){&receipt, .content = &content}, err);
}

static slv_status run_verify_receipt(const slv_args *args, slv_error *err)
{
    const char *path = args->operands[0];
    SLV_AUTO(slv_private_value_choice_clear) slv_private_value_choice secret = {0};
    SLV_TRY(slv_args_private_value(args, &secret, err));
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_AUTO(slv_writer_clear) slv_writer file = {0};
    SLV_TRY(slv_trust_file_read(slv_args_value(args, "trust"), &trust, err));
    SLV_TRY(slv_file_read(path, SLV_RECEIPT_MAX_BYTES, &file, err));
    slv_receipt receipt;
    SLV_TRY_IN(slv_receipt_parse(slv_writer_view(&file), &receipt, err), err, "%s", path);
    SLV_AUTO(slv_ledger_choice_clear) slv_ledger_choice given = {0};
    for (const char *name; (name = slv_args_nth(args, "checkpoint", given.checkpoint_count));) {
        SLV_TRY(slv_ledger_add_checkpoint(&given, name, err));
    }
    slv_receipt_terms terms = {path, &trust, .checkpoints = given.checkpoints,
                               .checkpoint_count = given.checkpoint_count};
    SLV_TRY(read_witness_ids(args, &given.arena, &terms, err));
    SLV_AUTO(slv_proven_clear) slv_proven proven = {0};
    SLV_TRY(slv_receipt_accept(&receipt, &terms, &proven, err));
    SLV_AUTO(slv_receipt_content_clear) slv_receipt_content content = {0};
    SLV_TRY(slv_receipt_content_read(&proven, &content, err));
    const slv_receipt_report report = {&receipt, &content, secret.given ? &secret.claim : NULL};
    if (secret.given) {
        SLV_TRY_IN(slv_receipt_content_check_private(&content, &secret.claim, err), err, "%s",
                   path);
    }
    return print(args, &report, err);
}

static const slv_option prove_options[] = {
    {.name = "checkpoint",
     .value = "FILE",
     .help = "one that covers the transaction and its roll-up; earlier ones test its date",
     .required = true,
     .repeatable = true},
    {.name = "out",
     .value = "FILE",
     .help = "the receipt to create",
     .required = true,
     .is_output = true},
    {0},
};

static const slv_option verify_options[] = {
    {.name = "checkpoint",
     .value = "FILE",
     .help = "another one, to test the transaction's date and its keys against",
     .repeatable = true},
    {.name = "witness-id",
     .value = "HEX",
     .help = "believe only this witness (default: any that chains to a root)",
     .repeatable = true},
    {0},
};

const slv_command slv_receipt_commands[] = {
    {
        .name = "prove",
        .summary = "Write a receipt that proves one sealed transaction",
        .operands = "TX_ID [PATH...]",
        .options = {slv_trust_option, prove_options, slv_ledger_options, slv_json_option},
        .details =
            "It reads a peer's block files, or with --profile a live peer. The receipt holds the\n"
            "whole transaction: its arguments, its writes and its endorsers.",
        .example =
            "selvage prove --trust trust.yaml --checkpoint checkpoint --out receipt $TX_ID ledger/",
        .run = run_prove,
    },
    {
        .name = "verify-receipt",
        .summary = "Check a receipt with the trust file alone",
        .operands = "RECEIPT",
        .options = {slv_trust_option, verify_options, slv_private_value_options, slv_json_option},
        .details =
            "Under a transaction seal it shows the writes too. With --collection, a key and a\n"
            "value, it exits with 1 unless the transaction wrote exactly that private value.",
        .example = "selvage verify-receipt --trust trust.yaml receipt",
        .run = run_verify_receipt,
    },
    {0},
};
