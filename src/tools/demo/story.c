#include "tools/demo/story.h"

#include <inttypes.h>
#include <stdio.h>

#include "audit/input/input.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "fabric/validation.h"
#include "tools/demo/ledger_copy.h"

enum {
    TRANSACTIONS_SHOWN = 3,
    PATIENCE_MS = 30000, /* for a busy machine; a service takes well under a second */
    RETRY_MS = 100,
};

void slv_story_clear(slv_story *story)
{
    slv_consortium_clear(&story->consortium);
    slv_deployment_clear(&story->deployment);
}

static slv_status check_wanted(const slv_story *story, slv_error *err)
{
    return *story->config->interrupted
               ? slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "interrupted")
               : SLV_OK;
}

/* As one word of a POSIX shell, which no command takes for an option. */
static void write_for_shell(slv_writer *out, const char *path)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/._-";
    const char *quote = path[strspn(path, plain)] ? "'" : "";
    slv_write_format(out, "%s%s", *path == '-' ? "./" : "", quote);
    for (const char *at = path; *at; at++) {
        slv_write(out, *at == '\'' ? SLV_LITERAL("'\\''") : SLV_VIEW((const uint8_t *)at, 1));
    }
    slv_write_format(out, "%s", quote);
}

static void conclude(const slv_story *story)
{
    const slv_demo_config *config = story->config;
    config->say("%s", "");
    if (story->on_fabric) {
        config->say("This was real, unmodified Fabric.");
    } else {
        config->say(
            "This was the sandbox, not Fabric: one built-in peer that speaks its protocols.");
    }
    if (config->dir) {
        SLV_AUTO(slv_writer_clear) slv_writer dir = {0};
        write_for_shell(&dir, config->dir);
        config->say("Try: selvage audit --trust %s/trust.yaml %s/tampered", slv_writer_text(&dir),
                    slv_writer_text(&dir));
    } else {
        config->say("Add --dir DIR to keep the ledger and the trust file.");
    }
}

slv_status slv_story_tell(slv_story *story, const slv_story_step *steps, void *own, slv_error *err)
{
    SLV_TRY(slv_deployment_open(&story->deployment, story->config->dir, err));
    for (; *steps; steps++) {
        slv_status status = (*steps)(own, err);
        /* Ctrl-C also stops the services, which is no cause to name. */
        SLV_TRY(check_wanted(story, err));
        SLV_TRY(status);
    }
    conclude(story);
    return SLV_OK;
}

slv_status slv_story_await(const slv_story *story, slv_story_step step, void *own, slv_status final,
                           slv_error *err)
{
    const int64_t deadline_ms = slv_clock_steady_ms() + PATIENCE_MS;
    for (;;) {
        slv_status status = step(own, err);
        if (status == SLV_OK || status == final || slv_clock_steady_ms() > deadline_ms) {
            return status;
        }
        SLV_TRY(check_wanted(story, err));
        slv_sleep_ms(RETRY_MS);
    }
}

slv_status slv_story_start_signer(slv_story *story, slv_error *err)
{
    slv_deployment *deployment = &story->deployment;
    const char *backend;
    SLV_TRY(slv_key_backend_name(&backend, err));
    SLV_TRY(slv_deployment_start_signer(deployment, err));
    story->config->say("   %s peer on %s, channel %s", story->on_fabric ? "Fabric" : "Sandbox",
                       deployment->connection.peer, slv_gateway_channel(deployment->gateway));
    story->config->say("   Signer on %s, ML-DSA back end: %s", deployment->signer_address, backend);
    return SLV_OK;
}

/* Named after this run's root, so that the demo can run twice on one network. */
slv_asset_id slv_story_asset(const slv_story *story, uint64_t number)
{
    slv_asset_id id;
    (void)snprintf(id.text, sizeof id.text, "bolt-%.6s-%" PRIu64,
                   slv_hex(slv_key_id(story->consortium.roots->key)).text, number);
    return id;
}

slv_status slv_story_propose_creation(const slv_story *story, uint64_t number, slv_writer *proposed,
                                      slv_error *err)
{
    const slv_asset_id id = slv_story_asset(story, number);
    const slv_view args[] = {slv_view_text(id.text), SLV_LITERAL(SLV_DEMO_OWNER),
                             SLV_LITERAL("40 m of linen")};
    const slv_request request = {SLV_DEMO_CHAINCODE, "CreateAsset", args,
                                 .arg_count = SLV_COUNT(args)};
    return slv_gateway_propose(story->deployment.gateway, &request, proposed, err);
}

slv_status slv_story_propose_theft(const slv_story *story, slv_writer *proposed, slv_error *err)
{
    const slv_asset_id id = slv_story_asset(story, 1);
    const slv_view args[] = {slv_view_text(id.text), SLV_LITERAL(SLV_DEMO_THIEF)};
    const slv_request request = {SLV_DEMO_CHAINCODE, "TransferAsset", args,
                                 .arg_count = SLV_COUNT(args)};
    return slv_gateway_propose(story->deployment.gateway, &request, proposed, err);
}

static slv_status create_asset(slv_story *story, uint64_t number, slv_story_commit commit,
                               void *own, slv_error *err)
{
    const bool is_shown = number <= TRANSACTIONS_SHOWN;
    size_t seal_bytes = 0;
    SLV_AUTO(slv_writer_clear) slv_writer proposed = {0};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    SLV_TRY(slv_story_propose_creation(story, number, &proposed, err));
    SLV_TRY(commit(own, slv_writer_view(&proposed), &outcome, is_shown ? &seal_bytes : NULL, err));
    if (number == 1) {
        memcpy(story->first_tx_id, outcome.tx_id, sizeof story->first_tx_id);
        story->first_block = outcome.block;
    }
    if (is_shown) {
        story->config->say("   CreateAsset %s %s: tx %.8s, +%zu bytes, %s in block %" PRIu64,
                           slv_story_asset(story, number).text, SLV_DEMO_OWNER, outcome.tx_id,
                           seal_bytes, slv_validation_name(outcome.validation_code), outcome.block);
    }
    return SLV_OK;
}

slv_status slv_story_create_assets(slv_story *story, slv_story_commit commit, void *own,
                                   slv_error *err)
{
    const uint64_t count = story->config->transactions;
    for (uint64_t number = 1; number <= count; number++) {
        SLV_TRY(check_wanted(story, err));
        SLV_TRY(create_asset(story, number, commit, own, err));
    }
    uint64_t rollup_block = 0;
    SLV_TRY(slv_signer_client_drain(story->deployment.signer, NULL, &rollup_block, err));
    if (rollup_block) {
        story->config->say("   The signer rolls their digests up, for %" PRIu64
                           " in all: block %" PRIu64,
                           count, rollup_block);
    } else if (count > TRANSACTIONS_SHOWN) {
        story->config->say("   and %" PRIu64 " more", count - TRANSACTIONS_SHOWN);
    }
    return SLV_OK;
}

slv_status slv_story_read_asset(const slv_story *story, const char *owner, slv_writer *asset,
                                slv_error *err)
{
    const slv_asset_id id = slv_story_asset(story, 1);
    const slv_view arg = slv_view_text(id.text);
    const slv_request request = {SLV_DEMO_CHAINCODE, "ReadAsset", &arg, .arg_count = 1};
    SLV_AUTO(slv_json_freep) cJSON *fields = NULL;
    SLV_TRY(slv_gateway_query(story->deployment.gateway, &request, asset, err));
    SLV_TRY(slv_json_parse(slv_writer_view(asset), SIZE_MAX, &fields, err));
    if (!slv_view_is(slv_json_view(slv_json_get(fields, "owner")), owner)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "%s does not belong to %s", id.text, owner);
    }
    return SLV_OK;
}

bool slv_story_is_refusal(const slv_error *err, const char *service, const char *code)
{
    char expected[80];
    (void)snprintf(expected, sizeof expected, "selvage %s refused (code=%s,", service, code);
    return strstr(err->message, expected);
}

slv_status slv_story_audit(slv_story *story, const char *ledger, const slv_trust *trust,
                           slv_audit_result *result, slv_error *err)
{
    const char *path = slv_deployment_path(&story->deployment, ledger);
    const slv_audit_input input = {.paths = &path, .path_count = 1};
    const slv_audit_basis basis = {.trust = trust};
    return slv_audit_run(&input, &basis, result, err);
}

slv_status slv_story_keep_ledger(slv_story *story, slv_error *err)
{
    const char *copy = slv_deployment_path(&story->deployment, "ledger");
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    SLV_TRY(slv_ledger_copy(story->deployment.peer_ledger, copy, NULL, err));
    SLV_TRY(slv_story_audit(story, "ledger", &story->consortium.trust, &result, err));
    SLV_TRY(slv_audit_conclude(&result, err));
    const uint64_t verified = result.transactions.by_class[SLV_CLASS_VERIFIED];
    if (verified != story->config->transactions) {
        return slv_fail(err, SLV_E_VERIFY,
                        SLV_HINT("the ledger must be that of the profile's own peer"),
                        "the audit verified %" PRIu64 " transactions of %" PRIu64, verified,
                        story->config->transactions);
    }
    SLV_TRY(slv_consortium_witness(&story->consortium, copy, err));
    story->config->say("   OK. Blocks: %" PRIu64 ", transactions verified: %" PRIu64
                       ", findings: %" PRIu64,
                       result.blocks, verified, result.finding_count);
    return SLV_OK;
}

slv_status slv_story_expose(slv_story *story, const char *tx_id, slv_error *err)
{
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    SLV_TRY(slv_story_audit(story, "tampered", &story->consortium.trust, &result, err));
    const slv_finding *finding = result.findings;
    if (!finding || !slv_view_is(finding->place.tx_id, tx_id)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the audit missed the forgery");
    }
    story->config->say("   The audit FAILS: %s in block %" PRIu64 ", tx %.8s", finding->kind,
                       finding->place.block, tx_id);
    story->config->say("     %s", finding->message);
    return SLV_OK;
}
