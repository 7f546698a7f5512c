/* selvage audit */
#include "cli/audit_follow.h"
#include "cli/audit_outputs.h"
#include "cli/key_options.h"
#include "cli/signer_options.h"
#include "client/trust_file.h"
#include "crypto/keys/key_file.h"
#include "report/output.h"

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
    SLV_AUTO(slv_audit_outputs_clear) slv_audit_outputs outputs = {0};
    SLV_TRY(slv_audit_outputs_open(&outputs, args, input, basis, err));
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    SLV_TRY(slv_audit_run(input, basis, &result, err));
    return slv_audit_outputs_write(&outputs, &result, basis, err);
}

static slv_status check_usage(const slv_args *args, slv_error *err)
{
    bool trust = slv_args_has(args, "trust");
    SLV_TRY(slv_follow_check_usage(args, err));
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
    return slv_args_has(args, "follow") ? slv_run_follow(args, &ledger, &basis, err)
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

const slv_command slv_audit_commands[] = {
    {
        .name = "audit",
        .summary = "Check a ledger's hash chain, keys and seals",
        .operands = "[PATH...]",
        .max_operands = SLV_ANY_NUMBER,
        .options = {audit_options, slv_ledger_options, slv_audit_output_options, slv_follow_options,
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
