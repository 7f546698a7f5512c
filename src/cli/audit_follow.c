#include "cli/audit_follow.h"

#include <inttypes.h>

#include "audit/follow.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/audit_json.h"
#include "cli/audit_report.h"
#include "cli/witness_files.h"
#include "report/output.h"

enum {
    CHECKPOINT_EVERY_MS = 3600 * 1000,
    CHECKPOINT_EVERY_MIN_MS = 1000,
};

const slv_option slv_follow_options[] = {
    {.name = "follow", .help = "keep auditing the peer's new blocks, until stopped"},
    {.name = "state",
     .value = "FILE",
     .help = "with --follow: keep its place here, and resume",
     .is_output = true},
    {.name = "operations", .value = "HOST:PORT", .help = "with --follow: serve probes and metrics"},
    {.name = "witness",
     .value = "KEYFILE",
     .help = "with --follow: sign checkpoints with this key"},
    {.name = "witness-key", .value = "NAME", .help = "or with this witness on the signer"},
    {.name = "checkpoint-out",
     .value = "FILE",
     .help = "where; one that is there is extended",
     .is_output = true},
    {.name = "checkpoint-every", .value = "DURATION", .help = "how often (default: 1h)"},
    {0},
};

/* A witness on the signer will do wherever one in a file does, but has no passphrase. */
static bool has_what_is_needed(const slv_args *args, const char *option, const char *needed)
{
    return slv_args_has(args, needed) ||
           (strcmp(needed, "witness") == 0 && strcmp(option, "passphrase-file") != 0 &&
            slv_args_has(args, "witness-key"));
}

slv_status slv_follow_check_usage(const slv_args *args, slv_error *err)
{
    static const char *const needs[][2] = {
        {"follow", "profile"},
        {"state", "follow"},
        {"operations", "follow"},
        {"witness", "follow"},
        {"witness", "trust"},
        {"witness", "checkpoint-out"},
        {"witness-key", "follow"},
        {"witness-key", "trust"},
        {"witness-key", "checkpoint-out"},
        {"checkpoint-out", "witness"},
        {"checkpoint-every", "witness"},
        {"passphrase-file", "witness"},
        {"signer", "witness-key"},
        {"token-file", "witness-key"},
    };
    static const char *const excluded[] = {"public", "list", "html"};
    bool follow = slv_args_has(args, "follow");
    if (follow) {
        slv_print_json_on_one_line();
    }
    for (size_t i = 0; i < SLV_COUNT(needs); i++) {
        if (slv_args_has(args, needs[i][0]) &&
            !has_what_is_needed(args, needs[i][0], needs[i][1])) {
            return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--%s needs --%s", needs[i][0],
                            needs[i][1]);
        }
    }
    for (size_t i = 0; follow && i < SLV_COUNT(excluded); i++) {
        if (slv_args_has(args, excluded[i])) {
            return slv_fail(err, SLV_E_USAGE, SLV_HINT("run a second audit for that"),
                            "--%s does not go with --follow", excluded[i]);
        }
    }
    return SLV_OK;
}

static slv_status print_finding(const slv_finding *finding, slv_error *err)
{
    slv_print_finding(finding);
    return slv_print_finish(err);
}

static slv_status print_notice(const slv_notice *notice, slv_error *err)
{
    slv_print_line("%-14s%s", "notice", notice->message);
    return slv_print_finish(err);
}

static slv_status print_caught_up(const slv_audit_result *result, uint64_t findings, slv_error *err)
{
    const uint64_t *classes = result->transactions.by_class;
    slv_print_line("%-14sat block %" PRIu64 ": %" PRIu64 " verified, %" PRIu64 " pending, %" PRIu64
                   " finding%s",
                   "caught up", result->height - 1, classes[SLV_CLASS_VERIFIED],
                   classes[SLV_CLASS_PENDING], findings, slv_plural(findings));
    return slv_print_finish(err);
}

static slv_status print_checkpoint(const slv_statement *statement, slv_error *err)
{
    slv_print_line("%-14ssigned blocks 0 to %" PRIu64, "checkpoint", statement->height - 1);
    return slv_print_finish(err);
}

static slv_status print_acknowledgement(const slv_audit_result *result, size_t position,
                                        slv_error *err)
{
    slv_print_acknowledgement(result, position);
    return slv_print_finish(err);
}

/* Releases `fields`. */
static slv_status emit(const char *event, cJSON *fields, slv_error *err)
{
    cJSON *line = slv_json_pack("{s:s}", "event", event);
    if (slv_json_merge(line, fields) != 0) {
        cJSON_Delete(SLV_TAKE(line));
    }
    SLV_TRY(slv_print_json(line, err));
    return slv_print_finish(err);
}

static slv_status emit_finding(const slv_finding *finding, slv_error *err)
{
    return emit("finding", slv_finding_json(finding), err);
}

static slv_status emit_notice(const slv_notice *notice, slv_error *err)
{
    return emit("notice", slv_notice_json(notice), err);
}

static slv_status emit_caught_up(const slv_audit_result *result, uint64_t findings, slv_error *err)
{
    return emit("caught_up",
                slv_json_pack("{s:I, s:o, s:I}", "height", (int64_t)result->height, "tip_hash",
                              slv_json_hex(SLV_VIEW_OF(result->tip_hash)), "finding_count",
                              (int64_t)findings),
                err);
}

static slv_status emit_checkpoint(const slv_statement *statement, slv_error *err)
{
    return emit("checkpoint", slv_statement_json(statement), err);
}

static slv_status emit_acknowledgement(const slv_audit_result *result, size_t position,
                                       slv_error *err)
{
    const slv_acknowledged *all = &result->acknowledged;
    return emit(all->matched[position] ? "acknowledged" : "unmatched_acknowledgement",
                slv_acknowledgement_json(&all->entries.each[position]), err);
}

static slv_status read_schedule(const slv_args *args, int64_t *every_ms, slv_error *err)
{
    *every_ms = CHECKPOINT_EVERY_MS;
    SLV_TRY(slv_args_duration(args, "checkpoint-every", every_ms, err));
    return *every_ms >= CHECKPOINT_EVERY_MIN_MS
               ? SLV_OK
               : slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--checkpoint-every must be 1s or more");
}

/* A wrong name or token should not wait for the first checkpoint. But a signer that is away must
 * not keep the audit from starting. */
static slv_status check_signer(slv_signer_witness *witness, const slv_trust *trust, slv_error *err)
{
    slv_status status = slv_signer_witness_check(witness, trust, err);
    return status == SLV_E_UNAVAILABLE || status == SLV_E_TIMEOUT ? SLV_OK : status;
}

slv_status slv_run_follow(const slv_args *args, slv_ledger_choice *ledger,
                          const slv_audit_basis *basis, slv_error *err)
{
    static const slv_follow_events as_text = {print_finding, print_notice, print_caught_up,
                                              print_checkpoint, print_acknowledgement};
    static const slv_follow_events as_json = {emit_finding, emit_notice, emit_caught_up,
                                              emit_checkpoint, emit_acknowledgement};
    SLV_AUTO(slv_classical_freep) slv_classical *classical = NULL;
    SLV_TRY(ledger->input.classical ? slv_classical_new(basis->pool, &classical, err)
                                    : slv_classical_new_minimal(&classical, err));
    slv_follow_config config = {
        .peer = ledger->input.peer,
        .basis = *basis,
        .classical = classical,
        .state = slv_args_value(args, "state"),
        .checkpoint_path = slv_args_value(args, "checkpoint-out"),
        .events = slv_args_has(args, "json") ? &as_json : &as_text,
    };
    slv_address operations;
    if (slv_args_has(args, "operations")) {
        SLV_TRY(slv_args_blame(
            "operations", slv_address_parse(slv_args_value(args, "operations"), &operations, err),
            err));
        config.operations = &operations;
    }
    SLV_AUTO(slv_witness_files_clear) slv_witness_files files = {0};
    if (config.checkpoint_path) {
        SLV_TRY(
            slv_args_require_one(args, "the witness", SLV_NAMES("witness", "witness-key"), err));
        SLV_TRY(read_schedule(args, &config.checkpoint_every_ms, err));
        SLV_TRY(slv_args_witness(args, config.checkpoint_path, &files, ledger, err));
        SLV_TRY(files.witness.remote ? check_signer(&files.on_signer, basis->trust, err) : SLV_OK);
        config.witness = &files.witness;
    }
    config.checkpoints = ledger->checkpoints;
    config.checkpoint_count = ledger->checkpoint_count;
    slv_log_as_service("audit");
    return slv_follow(&config, err);
}
