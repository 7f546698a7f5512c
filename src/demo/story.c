#include "demo/story.h"

#include <inttypes.h>
#include <stdio.h>

#include "audit/files.h"
#include "authority/authority.h"
#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "crypto/key.h"
#include "crypto/key_file.h"
#include "demo/forgery.h"
#include "demo/stage.h"
#include "evidence/shelf.h"
#include "fabric/certificate.h"
#include "fabric/channel.h"

#define KEY_NAME     "user1"
#define OWNER        "buyer"
#define FORGED_OWNER "thief"

enum {
    TRANSACTIONS_SHOWN = 3
};

typedef struct story {
    const slv_story_config *config;
    slv_stage stage;
    slv_key *root;
    slv_trust trust;
    char first_tx_id[SLV_TX_ID_CHARS + 1];
} story;

static void story_clear(story *s)
{
    slv_trust_clear(&s->trust);
    slv_key_free(s->root);
    slv_stage_clear(&s->stage);
}

static slv_status check_wanted(const story *s, slv_error *err)
{
    return *s->config->interrupted ? slv_fail(err, SLV_E_UNAVAILABLE, SLV_NO_HINT, "interrupted")
                                   : SLV_OK;
}

static const char *msp_of(const story *s)
{
    return slv_identity_msp_id(slv_gateway_identity(s->stage.gateway));
}

static slv_status start(story *s, slv_error *err)
{
    const slv_story_config *config = s->config;
    slv_stage *stage = &s->stage;
    const char *backend;
    SLV_TRY(slv_key_backend_name(&backend, err));
    SLV_TRY(slv_stage_open(stage, config->dir, err));
    if (config->profile) {
        SLV_TRY(slv_stage_connect(stage, config->profile, config->ledger, err));
    } else {
        SLV_TRY(slv_stage_start_sandbox(stage, err));
    }
    SLV_TRY(slv_stage_start_signer(stage, err));
    config->say("1. Start");
    config->say("   %s on %s, channel %s", config->profile ? "Fabric peer" : "Sandbox peer",
                stage->connection.peer, slv_gateway_channel(stage->gateway));
    config->say("   Signer on %s, ML-DSA back end: %s", stage->signer.address, backend);
    return SLV_OK;
}

static slv_status write_trust(story *s, slv_error *err)
{
    slv_genesis genesis;
    slv_root root = {.msp_id = msp_of(s), .key = s->root, .blocks.last = SLV_NO_LAST_BLOCK};
    slv_rule rule = {.chaincode = SLV_DEMO_CHAINCODE,
                     .blocks.last = SLV_NO_LAST_BLOCK,
                     .algorithms = SLV_POST_QUANTUM_ALGORITHMS};
    SLV_TRY(slv_channel_fetch_genesis(s->stage.gateway, &genesis, err));
    SLV_TRY(slv_gateway_height(s->stage.gateway, &rule.blocks.first, err));
    slv_trust draft = {.channel = genesis.channel,
                       .registry = SLV_SHELF_DEFAULT_NAME,
                       .roots = &root,
                       .root_count = 1,
                       .rules = &rule,
                       .rule_count = 1};
    memcpy(draft.genesis, genesis.hash, sizeof draft.genesis);

    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_trust_encode(&draft, &text, err));
    SLV_TRY(slv_file_create(slv_stage_path(&s->stage, "trust.yaml"), slv_writer_view(&text),
                            SLV_MODE_PUBLIC, err));
    return slv_trust_parse(slv_writer_view(&text), &s->trust, err);
}

static slv_status make_trust(story *s, slv_error *err)
{
    SLV_TRY(slv_key_generate(SLV_ML_DSA_65, &s->root, err));
    SLV_TRY(slv_key_file_create(slv_stage_path(&s->stage, "root.key"), s->root, err));
    SLV_TRY(write_trust(s, err));
    s->config->say("2. Trust");
    s->config->say("   trust.yaml pins %s's root %.8s, and says: writes to `%s` must be sealed",
                   msp_of(s), slv_hex(slv_key_id(s->root)).text, SLV_DEMO_CHAINCODE);
    return SLV_OK;
}

static slv_status enrol(story *s, slv_error *err)
{
    slv_stage *stage = &s->stage;
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_signer_client_create_key(stage->client, KEY_NAME, SLV_ML_DSA_65,
                                         slv_role_name(SLV_ROLE_CLIENT), err));
    SLV_TRY(slv_signer_client_public_key(stage->client, KEY_NAME, &key, err));

    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_TRY(slv_certificate_parse(
        slv_identity_certificate_pem(slv_gateway_identity(stage->gateway)), &certificate, err));
    const slv_authority authority = {stage->gateway, &s->trust, msp_of(s), slv_key_id(s->root)};
    const slv_enrolment enrolment = {
        .public_key = slv_key_public_der(key),
        .role = SLV_ROLE_CLIENT,
        .expires_s = slv_clock_unix_s() + SLV_DAY_S,
        .cert_subject = certificate.subject,
        .cert_issuer = certificate.issuer,
    };
    SLV_AUTO(slv_docket_clear) slv_docket docket = {0};
    SLV_TRY(slv_authority_draft_enrolment(&authority, enrolment, KEY_NAME, &docket, err));
    SLV_TRY(slv_docket_sign(&docket, s->root, err));
    SLV_TRY(slv_authority_check_records(&authority, &docket, err));
    SLV_TRY(slv_authority_post_batch(&authority, &docket, err));
    SLV_TRY(slv_signer_client_store_enrolment(stage->client, KEY_NAME, docket.items->record, err));
    s->config->say("   The root enrols the signer's ML-DSA-65 key %.8s: block %" PRIu64,
                   slv_hex(slv_key_id(key)).text, docket.items->landing.block);
    return SLV_OK;
}

static slv_status submit_one(story *s, uint64_t number, slv_error *err)
{
    /* Named after this run's root, so that the demo can run twice on one network. */
    char id[48];
    (void)snprintf(id, sizeof id, "bolt-%.6s-%" PRIu64, slv_hex(slv_key_id(s->root)).text, number);
    const slv_view args[] = {slv_view_text(id), SLV_LITERAL(OWNER), SLV_LITERAL("40 m of linen")};
    const slv_request request = {.chaincode = SLV_DEMO_CHAINCODE,
                                 .function = "CreateAsset",
                                 .args = args,
                                 .arg_count = SLV_COUNT(args)};
    SLV_AUTO(slv_writer_clear) slv_writer proposed = {0};
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    SLV_TRY(slv_gateway_propose(s->stage.gateway, &request, &proposed, err));
    SLV_TRY(slv_signer_client_seal(s->stage.client, KEY_NAME, slv_writer_view(&proposed),
                                   s->config->mode, &sealed, err));
    SLV_TRY(slv_gateway_transact(s->stage.gateway, slv_writer_view(&sealed), &outcome, err));
    if (number == 1) {
        memcpy(s->first_tx_id, outcome.tx_id, sizeof s->first_tx_id);
    }
    if (number <= TRANSACTIONS_SHOWN) {
        s->config->say("   CreateAsset %s %s: tx %.8s, +%zu bytes, %s in block %" PRIu64, id, OWNER,
                       outcome.tx_id, sealed.len - proposed.len,
                       slv_validation_name(outcome.validation_code), outcome.block);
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
    if (count > TRANSACTIONS_SHOWN) {
        s->config->say("   and %" PRIu64 " more", count - TRANSACTIONS_SHOWN);
    }
    return SLV_OK;
}

static slv_status audit(story *s, const char *folder, const slv_trust *trust,
                        slv_audit_result *result, slv_error *err)
{
    const char *path = slv_stage_path(&s->stage, folder);
    const slv_audit_input input = {.paths = &path, .path_count = 1};
    const slv_audit_basis basis = {.trust = trust};
    return slv_audit_files(&input, &basis, result, err);
}

static slv_status prove(story *s, slv_error *err)
{
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    SLV_TRY(slv_ledger_copy(s->stage.peer_ledger, slv_stage_path(&s->stage, "ledger"), NULL, err));
    SLV_TRY(audit(s, "ledger", &s->trust, &result, err));
    SLV_TRY(slv_audit_conclude(&result, err));
    uint64_t verified = result.transactions.by_class[SLV_CLASS_VERIFIED];
    if (verified != s->config->transactions) {
        return slv_fail(
            err, SLV_E_VERIFY, SLV_HINT("--ledger must be that of the profile's own peer"),
            "the audit verified %" PRIu64 " seals of %" PRIu64, verified, s->config->transactions);
    }
    s->config->say("4. Audit, from the peer's block file and trust.yaml alone");
    s->config->say("   OK. Blocks: %" PRIu64 ", seals verified: %" PRIu64 ", findings: %" PRIu64,
                   result.blocks, verified, result.finding_count);
    return SLV_OK;
}

static slv_status forge(story *s, slv_error *err)
{
    const slv_forgery forgery = {s->first_tx_id, SLV_LITERAL(OWNER), SLV_LITERAL(FORGED_OWNER)};
    SLV_TRY(slv_ledger_copy(slv_stage_path(&s->stage, "ledger"),
                            slv_stage_path(&s->stage, "tampered"), &forgery, err));
    s->config->say("5. Tamper with a copy: in tx %.8s, `%s` becomes `%s`, and every hash is mended",
                   s->first_tx_id, OWNER, FORGED_OWNER);

    SLV_AUTO(slv_audit_result_clear) slv_audit_result hashes = {0};
    SLV_TRY(audit(s, "tampered", NULL, &hashes, err));
    SLV_TRY_IN(slv_audit_conclude(&hashes, err), err, "the forged hash chain");
    s->config->say(
        "   The hash chain holds. Fabric has only ECDSA left to tell the copy is false.");

    SLV_AUTO(slv_audit_result_clear) slv_audit_result seals = {0};
    SLV_TRY(audit(s, "tampered", &s->trust, &seals, err));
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
    static slv_status (*const scenes[])(story *, slv_error *) = {start,  make_trust, enrol,
                                                                 submit, prove,      forge};
    SLV_AUTO(story_clear) story s = {.config = config};
    for (size_t i = 0; i < SLV_COUNT(scenes); i++) {
        slv_status status = scenes[i](&s, err);
        SLV_TRY(
            check_wanted(&s, err)); /* Ctrl-C also stops the services, which is no cause to name */
        SLV_TRY(status);
    }
    conclude(config);
    return SLV_OK;
}
