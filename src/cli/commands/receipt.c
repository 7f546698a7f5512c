/* selvage prove, selvage verify-receipt */
#include <inttypes.h>

#include "audit/checkpoints/witness.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/args.h"
#include "cli/options/ledger.h"
#include "client/trust_file.h"
#include "evidence/rules/receipt_check.h"
#include "report/audit/json.h"
#include "report/output.h"
#include "tools/inspect/description.h"

enum {
    ARGUMENTS_SHOWN = 20
};

static void print_call(slv_pb_list args)
{
    size_t shown = 0;
    for (slv_view arg; shown < ARGUMENTS_SHOWN && slv_pb_list_next(&args, &arg); shown++) {
        SLV_AUTO(slv_writer_clear) slv_writer text = {0};
        slv_view start = slv_view_head(arg, 200);
        slv_write_escaped(&text, start);
        slv_print_line("%-12s %s%s", shown ? "argument" : "function", slv_writer_text(&text),
                       start.len < arg.len ? " ..." : "");
    }
    if (args.count > shown) {
        slv_print_line("%-12s and %zu more; --json has them all", "", args.count - shown);
    }
}

static void print_proven(const slv_receipt *receipt, const slv_proven *proven, slv_view subject,
                         slv_pb_list args)
{
    const slv_header *header = &proven->envelope.header;
    const slv_statement *statement = &receipt->signed_statement.statement;
    slv_print_line("transaction  %.*s", SLV_SHOW(header->tx_id));
    slv_print_line("committed    as valid in block %" PRIu64 " of %.*s, by the witness's word",
                   receipt->block, SLV_SHOW(header->channel));
    slv_print_line("sealed by    %.*s of %.*s", SLV_SHOW(subject),
                   SLV_SHOW(header->creator.msp_id));
    slv_print_line(
        "with         %s key %s, %s", slv_algorithm_name(slv_key_algorithm(proven->verdict.key)),
        slv_hex(proven->verdict.seal.key_id).text, slv_seal_mode_name(proven->verdict.seal.mode));
    if (proven->seals[0].successor) {
        slv_print_line("proven by    %s key %s, of the same identity",
                       slv_algorithm_name(slv_key_algorithm(proven->seals[0].successor->key)),
                       slv_hex(slv_key_id(proven->seals[0].successor->key)).text);
    }
    slv_print_line("dated        %s, by its own word", slv_time_text(header->time_s).text);
    if (slv_receipt_expired_before_checkpoint(receipt, proven)) {
        slv_print_line("expiry       before the checkpoint: only that date says the key was good");
    }
    slv_print_line("chaincode    %.*s", SLV_SHOW(header->chaincode));
    print_call(args);
    slv_print_line("transient    %s", proven->verdict.seal.transient.len
                                          ? "data was sealed too, and is neither shown nor checked"
                                          : "no data was sealed");
    slv_print_line("witnessed    by key %s of %.*s, at %s",
                   slv_hex(statement->origin.signer_id).text, SLV_SHOW(statement->origin.msp_id),
                   slv_time_text(statement->time_s).text);
    slv_print_line("revocations  after block %" PRIu64 " are not in the receipt",
                   statement->height - 1);
    if (!statement->scopes.len) {
        slv_print_line(
            "roots        the checkpoint does not say for which blocks the witness had them");
    }
}

static cJSON *proven_json(const slv_receipt *receipt, const slv_proven *proven, slv_view subject,
                          slv_pb_list args)
{
    const slv_header *header = &proven->envelope.header;
    cJSON *encoded = cJSON_CreateArray();
    for (slv_view arg; slv_pb_list_next(&args, &arg);) {
        encoded = slv_json_appended(encoded, slv_describe_value(arg));
    }
    cJSON *successor = proven->seals[0].successor
                           ? slv_json_hex(slv_key_id(proven->seals[0].successor->key))
                           : NULL;
    /* clang-format off */
    return slv_json_pack("{s:b, s:o, s:o, s:I, s:s, s:o, s:o, s:o, s:o, s:o, s:s, s:s, s:o*, s:b, s:b, s:b,"
                     " s:[s, s, s], s:o}",
                     "ok", true,
                     "tx_id", slv_json_text(header->tx_id),
                     "channel", slv_json_text(header->channel),
                     "block", (int64_t)receipt->block,
                     "time", slv_time_text(header->time_s).text,
                     "chaincode", slv_json_text(header->chaincode),
                     "args", encoded,
                     "msp_id", slv_json_text(header->creator.msp_id),
                     "cert_subject", slv_json_text(subject),
                     "key_id", slv_json_hex(proven->verdict.seal.key_id),
                     "algorithm", slv_algorithm_name(slv_key_algorithm(proven->verdict.key)),
                     "mode", slv_seal_mode_name(proven->verdict.seal.mode),
                     "successor_key_id", successor,
                     "has_transient_data", proven->verdict.seal.transient.len > 0,
                     "expired_before_checkpoint", slv_receipt_expired_before_checkpoint(receipt, proven),
                     "root_ranges_compared", receipt->signed_statement.statement.scopes.len > 0,
                     "on_witness_word", "validity", "block", "revocations",
                     "checkpoint", slv_statement_json(&receipt->signed_statement.statement));
    /* clang-format on */
}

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

static slv_status print(const slv_args *args, const slv_receipt *receipt, const slv_proven *proven,
                        slv_error *err)
{
    slv_invocation call;
    SLV_TRY(slv_invocation_parse(proven->transaction.proposal.input, &call, err));
    SLV_AUTO(slv_writer_clear) slv_writer subject = {0};
    slv_write_name(&subject, proven->verdict.credential->enrolment.cert_subject);
    if (slv_args_has(args, "json")) {
        return slv_print_json(proven_json(receipt, proven, slv_writer_view(&subject), call.args),
                              err);
    }
    print_proven(receipt, proven, slv_writer_view(&subject), call.args);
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
    SLV_TRY(slv_file_create(out, slv_writer_view(&file), SLV_MODE_PUBLIC, err));
    return print(args, &receipt, &proven, err);
}

static slv_status run_verify_receipt(const slv_args *args, slv_error *err)
{
    const char *path = args->operands[0];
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
    return print(args, &receipt, &proven, err);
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
        .options = {slv_trust_option, verify_options, slv_json_option},
        .example = "selvage verify-receipt --trust trust.yaml receipt",
        .run = run_verify_receipt,
    },
    {0},
};
