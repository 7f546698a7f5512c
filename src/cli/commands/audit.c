/* selvage audit */
#include "base/log.h"
#include "cli/options/key.h"
#include "cli/options/ledger.h"
#include "cli/options/signer.h"
#include "cli/options/witness_files.h"
#include "client/trust_file.h"
#include "crypto/keys/key_file.h"
#include "report/audit/outputs.h"
#include "report/audit/text.h"
#include "report/output.h"

enum {
    CHECKPOINT_EVERY_MS = 3600 * 1000,
    CHECKPOINT_EVERY_MIN_MS = 1000,
};

static const slv_option follow_options[] = {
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

/* Refuses options that mean nothing with --follow, or nothing without it. Call it first. */
static slv_status check_follow_usage(const slv_args *args, slv_error *err)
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
    const char *excluded = slv_args_any(args, SLV_NAMES("public", "list", "html"));
    if (follow && excluded) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("run a second audit for that"),
                        "--%s does not go with --follow", excluded);
    }
    return SLV_OK;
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
static slv_status check_signer(slv_witness_files *witness, const slv_trust *trust, slv_error *err)
{
    slv_status status = slv_witness_files_check(witness, trust, err);
    return status == SLV_E_UNAVAILABLE || status == SLV_E_TIMEOUT ? SLV_OK : status;
}

static slv_status run_follow(const slv_args *args, slv_ledger_choice *ledger,
                             const slv_audit_basis *basis, slv_error *err)
{
    SLV_AUTO(slv_classical_freep) slv_classical *classical = NULL;
    SLV_TRY(slv_classical_new(ledger->input.classical, basis->pool, &classical, err));
    slv_follow_config config = {
        .peer = ledger->input.peer,
        .basis = *basis,
        .trust_path = slv_args_value(args, "trust"),
        .classical = classical,
        .state = slv_args_value(args, "state"),
        .checkpoint_path = slv_args_value(args, "checkpoint-out"),
        .events = slv_args_has(args, "json") ? &slv_follow_as_json : &slv_follow_as_text,
    };
    slv_address operations;
    if (slv_args_has(args, "operations")) {
        SLV_TRY(slv_args_address(args, "operations", NULL, &operations, err));
        config.operations = &operations;
    }
    SLV_AUTO(slv_witness_files_clear) slv_witness_files files = {0};
    if (config.checkpoint_path) {
        SLV_TRY(
            slv_args_require_one(args, "the witness", SLV_NAMES("witness", "witness-key"), err));
        SLV_TRY(read_schedule(args, &config.checkpoint_every_ms, err));
        SLV_TRY(slv_args_witness(args, config.checkpoint_path, &files, ledger, err));
        SLV_TRY(check_signer(&files, basis->trust, err));
        config.witness = &files.witness;
    }
    config.checkpoints = ledger->checkpoints;
    config.checkpoint_count = ledger->checkpoint_count;
    slv_log_as_service("audit");
    return slv_follow(&config, err);
}

enum {
    PUBLIC_KEYS_MAX = 1024
};

typedef struct public_keys {
    slv_key *keys[PUBLIC_KEYS_MAX];
    size_t count;
} public_keys;

static void public_keys_clear(public_keys *given)
{
    while (given->count) {
        slv_key_free(given->keys[--given->count]);
    }
}

static slv_status read_public_keys(const slv_args *args, public_keys *given, slv_error *err)
{
    if (slv_args_nth(args, "public", PUBLIC_KEYS_MAX)) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("enrol the keys, and pass --trust"),
                        "--public may be given at most %d times", PUBLIC_KEYS_MAX);
    }
    for (const char *path; (path = slv_args_nth(args, "public", given->count)); given->count++) {
        SLV_TRY(slv_key_file_read(path, SLV_EMPTY, &given->keys[given->count], err));
    }
    return SLV_OK;
}

static slv_status audit_and_report(const slv_args *args, slv_audit_input *input,
                                   slv_audit_basis *basis, slv_error *err)
{
    SLV_AUTO(slv_audit_outputs_clear)
    slv_audit_outputs outputs = {.json = slv_args_has(args, "json"),
                                 .list_path = slv_args_value(args, "list"),
                                 .html_path = slv_args_value(args, "html")};
    SLV_TRY(slv_audit_outputs_open(&outputs, input, basis, err));
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    SLV_TRY(slv_audit_run(input, basis, &result, err));
    return slv_audit_outputs_write(&outputs, &result, basis, err);
}

static slv_status check_usage(const slv_args *args, slv_error *err)
{
    bool trust = slv_args_has(args, "trust");
    SLV_TRY(check_follow_usage(args, err));
    if (trust && slv_args_has(args, "public")) {
        return slv_fail(err, SLV_E_USAGE,
                        SLV_HINT("a trust file accepts only the keys that are enrolled"),
                        "give --trust or --public, not both");
    }
    if (!trust && slv_args_has(args, "checkpoint")) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("its witness must chain to a root"),
                        "--checkpoint needs --trust");
    }
    return SLV_OK;
}

static slv_status run_audit(const slv_args *args, slv_error *err)
{
    const char *trust_path = slv_args_value(args, "trust");
    SLV_TRY(check_usage(args, err));
    SLV_AUTO(slv_ledger_choice_clear) slv_ledger_choice ledger = {0};
    SLV_TRY(slv_args_ledger(args, 0, &ledger, err));
    SLV_AUTO(slv_history_clear)
    slv_history history = {.checkpoints = ledger.checkpoints,
                           .checkpoint_count = ledger.checkpoint_count};
    SLV_AUTO(slv_trust_clear) slv_trust trust = {0};
    if (trust_path) {
        SLV_TRY(slv_trust_file_read(trust_path, &trust, err));
    }
    SLV_AUTO(public_keys_clear) public_keys given = {0};
    SLV_TRY(read_public_keys(args, &given, err));
    uint64_t threads = slv_core_count();
    SLV_TRY(slv_args_u64(args, "threads", 1, SLV_THREADS_MAX, &threads, err));
    SLV_AUTO(slv_thread_pool_freep) slv_thread_pool *pool = NULL;
    SLV_TRY(slv_thread_pool_new(threads, &pool, err));
    ledger.input.classical = slv_args_has(args, "classical");
    slv_audit_basis basis = {
        .trust = trust_path ? &trust : NULL,
        .keys = (const slv_key *const *)given.keys,
        .key_count = given.count,
        .history = ledger.checkpoint_count ? &history : NULL,
        .pool = pool,
    };
    return slv_args_has(args, "follow") ? run_follow(args, &ledger, &basis, err)
                                        : audit_and_report(args, &ledger.input, &basis, err);
}

static const slv_option audit_options[] = {
    {.name = "trust", .value = "FILE", .help = "check keys, seals and rules against a trust file"},
    {.name = "public",
     .value = "KEYFILE",
     .help = "check seals against this key alone, without a registry",
     .repeatable = true},
    {.name = "checkpoint",
     .value = "FILE",
     .help = "hold the history against this checkpoint",
     .repeatable = true},
    {.name = "classical", .help = "also check the signatures of creators, endorsers and orderers"},
    {.name = "threads", .value = "N", .help = "how many to use (default: one for each core)"},
    {0},
};

static const slv_option output_options[] = {
    {.name = "list",
     .value = "FILE",
     .help = "write who signed what as CSV; - for standard output"},
    {.name = "html", .value = "FILE", .help = "write a report as one self-contained page"},
    {0},
};

const slv_command slv_audit_commands[] = {
    {
        .name = "audit",
        .summary = "Check a ledger's hash chain, keys and seals",
        .operands = "[PATH...]",
        .options = {audit_options, slv_ledger_options, output_options, follow_options,
                    slv_passphrase_option, slv_signer_options, slv_json_option},
        .details =
            "Each PATH is a block file, a single block, or a folder of either, such as a\n"
            "peer's data folder. They may overlap and come in any order, and are only read.\n"
            "Exits with 0 when the audit is whole, finds nothing and leaves nothing pending;\n"
            "with 1 for findings or pending seals; with 3 when it could not check everything.\n"
            "With --follow it runs until stopped, and --json prints one event on each line.",
        .example = "selvage audit --trust trust.yaml /var/hyperledger/production",
        .run = run_audit,
    },
    {0},
};
