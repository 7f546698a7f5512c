/* selvage witness create, selvage checkpoint */
#include <inttypes.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/args.h"
#include "cli/options/job.h"
#include "cli/options/key.h"
#include "cli/options/signer.h"
#include "cli/options/witness_files.h"
#include "client/trust_file.h"
#include "crypto/keys/key_file.h"
#include "report/audit/json.h"
#include "report/output.h"

static slv_status enrol_witness(const slv_args *args, const slv_key *key, slv_writer *record,
                                slv_error *err)
{
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_AUTO(slv_key_freep) slv_key *root = NULL;
    slv_enrolment enrolment = {.origin.genesis = SLV_VIEW_OF(trust.genesis),
                               .public_key = slv_key_public_der(key),
                               .role = SLV_ROLE_WITNESS};
    SLV_TRY(slv_args_expiry(args, &enrolment.expires_s, err));
    SLV_TRY(slv_trust_file_read(slv_args_value(args, "trust"), &trust, err));
    SLV_TRY(slv_args_read_private_key(args, slv_args_value(args, "authority"), &root, err));
    enrolment.version = trust.version;
    for (size_t i = 0; i < trust.root_count; i++) {
        if (slv_view_equal(slv_key_id(trust.roots[i].key), slv_key_id(root))) {
            enrolment.origin.msp_id = slv_view_text(trust.roots[i].msp_id);
            return slv_enrolment_sign(&enrolment, root, record, err);
        }
    }
    return slv_fail(err, SLV_E_VERIFY,
                    SLV_HINT("an issuer enrols a witness with `selvage enrol --role witness`"),
                    "key %s is not a root in the trust file", slv_hex(slv_key_id(root)).text);
}

static slv_status run_witness_create(const slv_args *args, slv_error *err)
{
    const char *path = slv_args_value(args, "out");
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    SLV_AUTO(slv_writer_clear) slv_writer beside = {0};
    SLV_TRY(slv_key_generate(SLV_ML_DSA_65, &key, err));
    SLV_TRY(enrol_witness(args, key, &record, err));
    SLV_TRY(slv_witness_enrolment_path(path, &beside, err));
    SLV_TRY(slv_key_file_create(path, key, err));
    slv_status status =
        slv_file_create(slv_writer_text(&beside), slv_writer_view(&record), SLV_MODE_PUBLIC, err);
    if (status != SLV_OK) {
        unlink(path); /* just made, and no use without its enrolment */
        return status;
    }
    slv_hex_string id = slv_hex(slv_key_id(key));
    if (slv_args_has(args, "json")) {
        return slv_print_json(slv_json_pack("{s:b, s:s}", "ok", true, "key_id", id.text), err);
    }
    slv_print_line("Made witness %s. Keep %s and %s together.", id.text, path,
                   slv_writer_text(&beside));
    return SLV_OK;
}

static slv_status print_made(const slv_args *args, slv_view file, size_t earlier_count,
                             slv_error *err)
{
    slv_checkpoint made;
    SLV_TRY(slv_checkpoint_parse(file, &made, err));
    const slv_statement *statement = &made.signed_statement.statement;
    if (slv_args_has(args, "json")) {
        return slv_print_json(slv_json_pack("{s:b, s:o, s:I}", "ok", true, "checkpoint",
                                            slv_statement_json(statement), "extends",
                                            (int64_t)earlier_count),
                              err);
    }
    slv_print_line("Signed blocks 0 to %" PRIu64 ", with %" PRIu64 " transactions, into %s.",
                   statement->height - 1, statement->transactions.count,
                   slv_args_value(args, "out"));
    slv_print_line("  tip hash  %s", slv_hex(statement->tip_hash).text);
    slv_print_line("  root      %s", slv_hex(statement->transactions.root).text);
    if (earlier_count) {
        slv_print_line("  The history agrees with %zu earlier checkpoint%s.", earlier_count,
                       slv_plural(earlier_count));
    }
    return SLV_OK;
}

static slv_status run_checkpoint(const slv_args *args, slv_error *err)
{
    const char *out = slv_args_value(args, "out");
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    SLV_AUTO(slv_witness_files_clear) slv_witness_files files = {0};
    SLV_AUTO(slv_ledger_choice_clear) slv_ledger_choice ledger = {0};
    SLV_TRY(slv_args_require_one(args, "the witness", SLV_NAMES("witness", "witness-key"), err));
    SLV_TRY(slv_args_ledger(args, 0, &ledger, err));
    SLV_TRY(slv_trust_file_read(slv_args_value(args, "trust"), &trust, err));
    SLV_TRY(slv_args_witness(args, out, &files, &ledger, err));
    SLV_TRY(slv_file_try_replace(out, err));
    SLV_TRY(slv_witness_files_check(&files, &trust, err));

    SLV_AUTO(slv_writer_clear) slv_writer file = {0};
    SLV_TRY(slv_audit_write_checkpoint(&ledger.input, &trust, &files.witness, ledger.checkpoints,
                                       ledger.checkpoint_count, &file, err));
    SLV_TRY(slv_file_replace(out, slv_writer_view(&file), SLV_MODE_PUBLIC, err));
    return print_made(args, slv_writer_view(&file), ledger.checkpoint_count, err);
}

static const slv_option witness_options[] = {
    {.name = "authority",
     .value = "KEYFILE",
     .help = "the private key of a root in it",
     .required = true},
    {.name = "out",
     .value = "KEYFILE",
     .help = "the new key; its enrolment goes beside it",
     .required = true,
     .is_output = true},
    {0},
};

static const slv_option checkpoint_options[] = {
    {.name = "witness", .value = "KEYFILE", .help = "the key that signs"},
    {.name = "witness-key", .value = "NAME", .help = "or a witness on the signer"},
    {.name = "out",
     .value = "FILE",
     .help = "the checkpoint; one that is there is extended",
     .required = true,
     .is_output = true},
    {.name = "checkpoint",
     .value = "FILE",
     .help = "another that the history must agree with",
     .repeatable = true},
    {0},
};

const slv_command slv_checkpoint_commands[] = {
    {
        .name = "witness create",
        .summary = "Make a key that signs checkpoints, with no registry and no peer",
        .options = {slv_trust_option, witness_options, slv_expires_option, slv_passphrase_option,
                    slv_json_option},
        .details = "The passphrase is the root's. The new key file is not encrypted.",
        .example =
            "selvage witness create --trust trust.yaml --authority org1-root.key --out witness.key",
        .run = run_witness_create,
    },
    {
        .name = "checkpoint",
        .summary = "Sign a channel's whole history into a file",
        .operands = "[PATH...]",
        .options = {slv_trust_option, checkpoint_options, slv_passphrase_option, slv_ledger_options,
                    slv_signer_options, slv_json_option},
        .details =
            "It reads a peer's block files, as `audit` does, or with --profile a live peer.\n"
            "Keep the file where whoever can write to the ledger cannot.",
        .example =
            "selvage checkpoint --trust trust.yaml --witness witness.key --out checkpoint ledger/",
        .run = run_checkpoint,
    },
    {0},
};
