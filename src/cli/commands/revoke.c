/* selvage revoke */
#include "base/text.h"
#include "cli/args.h"
#include "cli/options/gateway.h"
#include "cli/options/job.h"
#include "cli/options/key.h"
#include "cli/options/signer.h"
#include "enrol/revocation.h"
#include "report/enrolment.h"

static slv_status read_order(const slv_args *args, slv_writer *key_id, slv_revocation *order,
                             slv_error *err)
{
    SLV_TRY(slv_args_require_one(args, "the key", SLV_NAMES("key", "public", "key-id"), err));
    SLV_TRY(slv_args_hex(args, "key-id", key_id, err));
    if (slv_args_has(args, "key-id") && key_id->len != SLV_KEY_ID_BYTES) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "--key-id has %zu hex digits; a key id has %d", 2 * key_id->len,
                        2 * SLV_KEY_ID_BYTES);
    }
    *order = (slv_revocation){.key_id = slv_writer_view(key_id),
                              .reason = slv_view_text(slv_args_value(args, "reason"))};
    if (order->reason.len > SLV_REASON_MAX_BYTES || !slv_is_utf8(order->reason)) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "--reason is at most %d bytes of UTF-8",
                        SLV_REASON_MAX_BYTES);
    }
    return slv_args_u64(args, "from-block", 0, INT64_MAX, &order->from_block, err);
}

static slv_status run_revoke(const slv_args *args, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer key_id = {0};
    slv_revocation order;
    SLV_TRY(read_order(args, &key_id, &order, err));
    slv_revocation_plan plan = {.find_first_block = !slv_args_has(args, "from-block"),
                                .unchecked = slv_args_has(args, "unchecked"),
                                .grace_ms = SLV_DEFAULT_GRACE_MS,
                                .key_name = slv_args_value(args, "key")};
    SLV_TRY(slv_args_duration(args, "grace", &plan.grace_ms, err));
    if (!plan.find_first_block && slv_args_count(args, "trust") > 1 && order.from_block) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("revoke on one channel at a time"),
                        "--from-block is a block of one channel; with several, it can only be 0");
    }
    SLV_AUTO(slv_key_job_clear) slv_key_job job = {0};
    SLV_TRY(slv_args_open_job(args, &job, err));
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    if (!key_id.len) {
        slv_role role;
        SLV_TRY(slv_args_read_subject(args, &job, true, &key, &role, err));
        order.key_id = slv_key_id(key);
    }
    for (slv_job_channel *channel = job.channels; channel; channel = channel->next) {
        SLV_TRY(slv_authority_draft_revocation(&channel->authority, order, &channel->records, err));
    }
    slv_revoked revoked;
    SLV_TRY(slv_args_allow_bypass(args, &job, err));
    SLV_TRY(slv_revoke(&job, &plan, &revoked, err));
    return slv_report_revoked(slv_args_has(args, "json"), &job, &revoked, err);
}

static const slv_option revoke_options[] = {
    {.name = "key-id", .value = "HEX", .help = "the key, by its id"},
    {.name = "from-block",
     .value = "N",
     .help = "the first block in which it is no good (default: past its last seal)"},
    {.name = "grace",
     .value = "DURATION",
     .help = "the longest wait for a seal to reach a block (default: 30s)"},
    {.name = "reason", .value = "TEXT", .help = "why; it goes on the ledger"},
    {.name = "unchecked", .help = "do not check first that the revocation will have an effect"},
    {0},
};

const slv_command slv_revoke_commands[] = {
    {
        .name = "revoke",
        .summary = "End a key for good, from a block on",
        .options = {slv_trusts_option, slv_authority_options, slv_subject_options,
                    slv_organisation_options, revoke_options, slv_passphrase_option,
                    slv_gateway_options, slv_orderer_options, slv_signer_options, slv_json_option},
        .details =
            "If the key leaked, give the block of the leak: the audit then reports every seal\n"
            "since. Revoking an issuer voids the records that it signed from that block on.\n"
            "Given a signer, it stops the key there first, on every channel. It exits with 3\n"
            "until each of the key's channels has the revocation in a valid transaction.",
        .example = "selvage revoke --profile user1.yaml --trust trust.yaml --authority root.key "
                   "--key user1",
        .run = run_revoke,
    },
    {0},
};
