#include "tools/demo/story.h"

#include <inttypes.h>
#include <stdio.h>

#include "audit/classical/classical.h"
#include "audit/input/input.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "crypto/keys/key.h"
#include "fabric/validation.h"
#include "services/guard/policy.h"
#include "tools/demo/forgery.h"
#include "tools/demo/organisation.h"

#define OWNER        "buyer"
#define FORGED_OWNER "thief"

enum {
    TRANSACTIONS_SHOWN = 3,
    GUARD_PATIENCE_MS = 30000, /* for a busy machine; a guard takes well under a second */
    GUARD_RETRY_MS = 100,
};

typedef struct story {
    const slv_story_config *config;
    slv_deployment deployment;
    slv_organisation org;
    char first_tx_id[SLV_TX_ID_CHARS + 1];
    slv_writer spare; /* a sealed write that is endorsed and never ordered, so it leaves no trace */
} story;

static void story_clear(story *s)
{
    slv_writer_clear(&s->spare);
    slv_organisation_clear(&s->org);
    slv_deployment_clear(&s->deployment);
}

static slv_status check_wanted(const story *s, slv_error *err)
{
    return *s->config->interrupted ? slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "interrupted")
                                   : SLV_OK;
}

static slv_status start(story *s, slv_error *err)
{
    const slv_story_config *config = s->config;
    slv_deployment *deployment = &s->deployment;
    const char *backend;
    SLV_TRY(slv_key_backend_name(&backend, err));
    SLV_TRY(slv_deployment_open(deployment, config->dir, err));
    if (config->profile) {
        SLV_TRY(slv_deployment_connect(deployment, config->profile, config->ledger, err));
        deployment->addresses = config->addresses;
    } else {
        SLV_TRY(slv_deployment_start_sandbox(deployment, err));
    }
    SLV_TRY(slv_organisation_found(&s->org, deployment, err));
    SLV_TRY(slv_deployment_start_signer(deployment, err));
    config->say("1. Start");
    config->say("   %s on %s, channel %s", config->profile ? "Fabric peer" : "Sandbox peer",
                deployment->connection.peer, slv_gateway_channel(deployment->gateway));
    config->say("   Signer on %s, ML-DSA back end: %s", deployment->signer.address, backend);
    return SLV_OK;
}

static slv_status make_trust(story *s, slv_error *err)
{
    slv_organisation *org = &s->org;
    uint64_t block;
    s->config->say("2. Trust");
    s->config->say("   trust.yaml pins %s's root %.8s, and says: writes to `%s` must be sealed",
                   org->msp_id, slv_hex(slv_key_id(org->root)).text, SLV_DEMO_CHAINCODE);
    SLV_TRY(slv_organisation_enrol(org, &block, err));
    s->config->say("   The root enrols the signer's ML-DSA-65 key %.8s: block %" PRIu64,
                   slv_hex(slv_key_id(org->user_key)).text, block);
    return SLV_OK;
}

typedef struct asset_id {
    char text[48];
} asset_id;

/* Named after this run's root, so that the demo can run twice on one network. */
static asset_id asset(const story *s, uint64_t number)
{
    asset_id id;
    (void)snprintf(id.text, sizeof id.text, "bolt-%.6s-%" PRIu64,
                   slv_hex(slv_key_id(s->org.root)).text, number);
    return id;
}

/* Proposes and seals the creation of an asset. `growth` is what the seal adds to the block. */
static slv_status seal_creation(story *s, const asset_id *id, slv_writer *sealed, size_t *growth,
                                slv_error *err)
{
    const slv_view args[] = {slv_view_text(id->text), SLV_LITERAL(OWNER),
                             SLV_LITERAL("40 m of linen")};
    const slv_request request = {.chaincode = SLV_DEMO_CHAINCODE,
                                 .function = "CreateAsset",
                                 .args = args,
                                 .arg_count = SLV_COUNT(args)};
    SLV_AUTO(slv_writer_clear) slv_writer proposed = {0};
    SLV_TRY(slv_gateway_propose(s->deployment.gateway, &request, &proposed, err));
    SLV_TRY(slv_signer_client_seal(s->deployment.client, SLV_DEMO_KEY_NAME,
                                   slv_writer_view(&proposed), s->config->mode, sealed, err));
    slv_proposed before;
    slv_proposed after;
    SLV_TRY(slv_proposed_parse(slv_writer_view(&proposed), &before, err));
    SLV_TRY(slv_proposed_parse(slv_writer_view(sealed), &after, err));
    *growth = after.body.proposal.payload.input.len - before.body.proposal.payload.input.len;
    return SLV_OK;
}

static slv_status try_sealed_write(story *s, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer submission = {0};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    return slv_gateway_endorse(s->deployment.gateway, slv_writer_view(&s->spare), &submission,
                               &outcome, err);
}

/* SLV_OK if `status` and `err` are the guard's refusal for that fault. */
static slv_status expect_refusal(slv_status status, slv_fault fault, slv_error *err)
{
    if (status == SLV_OK) {
        return slv_fail(err, SLV_E_VERIFY, SLV_HINT("--listen must be the address that peers dial"),
                        "a write got through that the guard should refuse as %s",
                        slv_fault_name(fault));
    }
    char expected[80];
    (void)snprintf(expected, sizeof expected, SLV_REFUSAL_PREFIX "(code=%s,",
                   slv_fault_name(fault));
    return status == SLV_E_REJECTED && strstr(err->message, expected) ? SLV_OK : status;
}

static slv_status try_revoked_key(story *s, slv_error *err)
{
    return expect_refusal(try_sealed_write(s, err), SLV_FAULT_REVOKED_KEY, err);
}

/* The guard learns of a record from its block, so what follows from one takes a moment to hold. */
static slv_status await_guard(story *s, slv_status (*holds)(story *, slv_error *), slv_error *err)
{
    int64_t deadline_ms = slv_clock_steady_ms() + GUARD_PATIENCE_MS;
    for (;;) {
        slv_status status = holds(s, err);
        if (status == SLV_OK || slv_clock_steady_ms() > deadline_ms) {
            return status;
        }
        SLV_TRY(check_wanted(s, err));
        slv_sleep_ms(GUARD_RETRY_MS);
    }
}

static slv_status post_guard(story *s, slv_error *err)
{
    const asset_id id = asset(s, 0);
    size_t growth;
    SLV_TRY(seal_creation(s, &id, &s->spare, &growth, err));
    SLV_TRY(slv_deployment_start_guard(&s->deployment, err));
    return await_guard(s, try_sealed_write, err);
}

static slv_status submit_one(story *s, uint64_t number, slv_error *err)
{
    const asset_id id = asset(s, number);
    size_t growth;
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    SLV_TRY(seal_creation(s, &id, &sealed, &growth, err));
    SLV_TRY(slv_gateway_transact(s->deployment.gateway, slv_writer_view(&sealed), &outcome, err));
    if (number == 1) {
        memcpy(s->first_tx_id, outcome.tx_id, sizeof s->first_tx_id);
    }
    if (number <= TRANSACTIONS_SHOWN) {
        s->config->say("   CreateAsset %s %s: tx %.8s, +%zu bytes, %s in block %" PRIu64, id.text,
                       OWNER, outcome.tx_id, growth, slv_validation_name(outcome.validation_code),
                       outcome.block);
    }
    return SLV_OK;
}

static slv_status submit(story *s, slv_error *err)
{
    uint64_t count = s->config->transactions;
    s->config->say("3. Seal and submit");
    for (uint64_t number = 1; number <= count; number++) {
        SLV_TRY(check_wanted(s, err));
        SLV_TRY(submit_one(s, number, err));
    }
    uint64_t rollup_block = 0;
    SLV_TRY(slv_signer_client_drain(s->deployment.client, SLV_DEMO_KEY_NAME, &rollup_block, err));
    if (rollup_block) {
        s->config->say("   The signer rolls their digests up, %" PRIu64 " in all: block %" PRIu64,
                       count, rollup_block);
    } else if (count > TRANSACTIONS_SHOWN) {
        s->config->say("   and %" PRIu64 " more", count - TRANSACTIONS_SHOWN);
    }
    return SLV_OK;
}

static slv_status steal(story *s, slv_error *err)
{
    const asset_id id = asset(s, 1);
    const slv_view args[] = {slv_view_text(id.text), SLV_LITERAL(FORGED_OWNER)};
    const slv_request request = {.chaincode = SLV_DEMO_CHAINCODE,
                                 .function = "TransferAsset",
                                 .args = args,
                                 .arg_count = SLV_COUNT(args)};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    s->config->say("4. The guard on %s stands between the peers and `%s`",
                   s->deployment.guard.address, SLV_DEMO_CHAINCODE);
    SLV_TRY(expect_refusal(slv_gateway_invoke(s->deployment.gateway, &request, &outcome, err),
                           SLV_FAULT_MISSING_SEAL, err));
    s->config->say("   TransferAsset %s %s, with no seal: REFUSED, %s", id.text, FORGED_OWNER,
                   slv_fault_name(SLV_FAULT_MISSING_SEAL));
    return SLV_OK;
}

static slv_status look(story *s, slv_error *err)
{
    const asset_id id = asset(s, 1);
    const slv_view arg = slv_view_text(id.text);
    const slv_request request = {
        .chaincode = SLV_DEMO_CHAINCODE, .function = "ReadAsset", .args = &arg, .arg_count = 1};
    SLV_AUTO(slv_writer_clear) slv_writer answer = {0};
    SLV_TRY(slv_gateway_query(s->deployment.gateway, &request, &answer, err));
    if (!strstr(slv_writer_text(&answer), "\"owner\":\"" OWNER "\"")) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "%s no longer belongs to %s", id.text,
                        OWNER);
    }
    s->config->say("   ReadAsset %s, with no seal: a query passes, and the owner is still %s",
                   id.text, OWNER);
    return SLV_OK;
}

static slv_status revoke_key(story *s, slv_error *err)
{
    uint64_t block;
    SLV_TRY(slv_organisation_revoke(&s->org, &block, err));
    SLV_TRY(await_guard(s, try_revoked_key, err));
    s->config->say(
        "   The root revokes key %.8s in block %" PRIu64 ". A write under that key: REFUSED, %s",
        slv_hex(slv_key_id(s->org.user_key)).text, block, slv_fault_name(SLV_FAULT_REVOKED_KEY));
    return SLV_OK;
}

static slv_status audit(story *s, const char *folder, const slv_trust *trust,
                        slv_audit_result *result, slv_error *err)
{
    const char *path = slv_deployment_path(&s->deployment, folder);
    const slv_audit_input input = {.paths = &path, .path_count = 1};
    const slv_audit_basis basis = {.trust = trust};
    return slv_audit_run(&input, &basis, result, err);
}

static slv_status prove(story *s, slv_error *err)
{
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    SLV_TRY(slv_ledger_copy(s->deployment.peer_ledger,
                            slv_deployment_path(&s->deployment, "ledger"), NULL, err));
    SLV_TRY(audit(s, "ledger", &s->org.trust, &result, err));
    SLV_TRY(slv_audit_conclude(&result, err));
    uint64_t verified = result.transactions.by_class[SLV_CLASS_VERIFIED];
    if (verified != s->config->transactions) {
        return slv_fail(
            err, SLV_E_VERIFY, SLV_HINT("--ledger must be that of the profile's own peer"),
            "the audit verified %" PRIu64 " seals of %" PRIu64, verified, s->config->transactions);
    }
    SLV_TRY(slv_organisation_witness(&s->org, slv_deployment_path(&s->deployment, "ledger"), err));
    s->config->say(
        "5. Audit, from the peer's block file and trust.yaml alone; then sign a checkpoint");
    s->config->say("   OK. Blocks: %" PRIu64 ", seals verified: %" PRIu64 ", findings: %" PRIu64,
                   result.blocks, verified, result.finding_count);
    return SLV_OK;
}

static slv_status forge(story *s, slv_error *err)
{
    const slv_forgery forgery = {s->first_tx_id, SLV_LITERAL(OWNER), SLV_LITERAL(FORGED_OWNER)};
    SLV_TRY(slv_ledger_copy(slv_deployment_path(&s->deployment, "ledger"),
                            slv_deployment_path(&s->deployment, "tampered"), &forgery, err));
    s->config->say("6. Tamper with a copy: in tx %.8s, `%s` becomes `%s`, and every hash is mended",
                   s->first_tx_id, OWNER, FORGED_OWNER);

    SLV_AUTO(slv_audit_result_clear) slv_audit_result hashes = {0};
    SLV_TRY(audit(s, "tampered", NULL, &hashes, err));
    for (const slv_finding *found = hashes.findings; found; found = found->next) {
        if (strcmp(found->kind, SLV_FINDING_BAD_ORDERER_SIGNATURE) != 0) {
            return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the forged hash chain: %s",
                            found->message);
        }
    }
    s->config->say(
        "   The hash chain holds. Fabric has only ECDSA left to tell the copy is false.");

    SLV_AUTO(slv_audit_result_clear) slv_audit_result seals = {0};
    SLV_TRY(audit(s, "tampered", &s->org.trust, &seals, err));
    const slv_finding *finding = seals.findings;
    if (!finding || !slv_view_is(finding->place.tx_id, s->first_tx_id)) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the audit missed the forgery");
    }
    s->config->say("   The audit FAILS: %s in block %" PRIu64 ", tx %.8s", finding->kind,
                   finding->place.block, s->first_tx_id);
    s->config->say("     %s", finding->message);
    return SLV_OK;
}

static void conclude(const slv_story_config *config)
{
    config->say("%s", "");
    if (config->profile) {
        config->say("This was real, unmodified Fabric.");
    } else {
        config->say(
            "This was the sandbox, not Fabric: one built-in peer that speaks its protocols.");
    }
    if (config->dir) {
        config->say("Try: selvage audit --trust %s/trust.yaml %s/tampered", config->dir,
                    config->dir);
    } else {
        config->say("Add --dir DIR to keep the ledger and the trust file.");
    }
}

slv_status slv_story_tell(const slv_story_config *config, slv_error *err)
{
    static slv_status (*const scenes[])(story *, slv_error *) = {
        start, make_trust, post_guard, submit, steal, look, revoke_key, prove, forge};
    SLV_AUTO(story_clear) story s = {.config = config};
    for (size_t i = 0; i < SLV_COUNT(scenes); i++) {
        slv_status status = scenes[i](&s, err);
        /* Ctrl-C also stops the services, which is no cause to name. */
        SLV_TRY(check_wanted(&s, err));
        SLV_TRY(status);
    }
    conclude(config);
    return SLV_OK;
}
