/* The guard's story: what one organisation can do alone, with request seals. */
#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "audit/classical/classical.h"
#include "base/encoding.h"
#include "evidence/rules/fault.h"
#include "tools/demo/ledger_copy.h"
#include "tools/demo/story.h"

typedef struct guard_story {
    slv_story story;
    slv_guard_story_network network;
    const char *guard_address;
    uint8_t key_id[SLV_KEY_ID_BYTES];
    slv_writer spare; /* a sealed write that is endorsed and never ordered, so it leaves no trace */
} guard_story;

static void guard_story_clear(guard_story *s)
{
    slv_writer_clear(&s->spare);
    slv_story_clear(&s->story);
}

static slv_status start(void *own, slv_error *err)
{
    guard_story *s = own;
    slv_deployment *deployment = &s->story.deployment;
    if (s->story.on_fabric) {
        SLV_TRY(slv_deployment_connect(deployment, s->network.profile, s->network.ledger, err));
    } else {
        SLV_TRY(slv_port_reserve(&deployment->reserved, err));
        s->network.listen = deployment->reserved.address;
        s->network.package_id = SLV_DEMO_PACKAGE_ID;
        SLV_TRY(slv_deployment_start_asset(deployment, &s->network.upstream, err));
        SLV_TRY(slv_deployment_start_sandbox(deployment, s->network.listen, NULL, err));
    }
    SLV_TRY(slv_consortium_found(&s->story.consortium, deployment, err));
    SLV_TRY(slv_consortium_agree(&s->story.consortium, false, err));
    s->story.config->say("1. Start");
    return slv_story_start_signer(&s->story, err);
}

static slv_status enrol(void *own, slv_error *err)
{
    guard_story *s = own;
    const slv_root *root = s->story.consortium.roots;
    const slv_demo_key key = {SLV_DEMO_KEY_NAME, slv_gateway_identity(s->story.deployment.gateway),
                              .mode = s->story.config->mode};
    uint64_t block;
    s->story.config->say("2. Trust");
    s->story.config->say(
        "   trust.yaml pins %s's root %.8s, and says: writes to `%s` must be sealed", root->msp_id,
        slv_hex(slv_key_id(root->key)).text, SLV_DEMO_CHAINCODE);
    SLV_TRY(slv_consortium_enrol(&s->story.consortium, &key, s->key_id, &block, err));
    s->story.config->say("   The root enrols the signer's ML-DSA-65 key %.8s: block %" PRIu64,
                         slv_hex(SLV_VIEW_OF(s->key_id)).text, block);
    return SLV_OK;
}

static slv_status seal(const guard_story *s, slv_view proposed, slv_writer *sealed, slv_error *err)
{
    return slv_signer_client_seal(s->story.deployment.signer, SLV_DEMO_KEY_NAME, proposed, NULL,
                                  sealed, err);
}

static slv_status try_sealed_write(void *own, slv_error *err)
{
    guard_story *s = own;
    SLV_AUTO(slv_writer_clear) slv_writer submission = {0};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    return slv_gateway_endorse(s->story.deployment.gateway, slv_writer_view(&s->spare), &submission,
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
    return slv_story_is_refusal(err, "guard", slv_fault_name(fault)) ? SLV_OK : status;
}

static slv_status try_revoked_key(void *own, slv_error *err)
{
    return expect_refusal(try_sealed_write(own, err), SLV_FAULT_REVOKED_KEY, err);
}

static slv_status start_guard(void *own, slv_error *err)
{
    guard_story *s = own;
    slv_deployment *deployment = &s->story.deployment;
    SLV_AUTO(slv_writer_clear) slv_writer proposed = {0};
    SLV_TRY(slv_story_propose_creation(&s->story, 0, &proposed, err));
    SLV_TRY(seal(s, slv_writer_view(&proposed), &s->spare, err));

    /* The profile's path starts at the working folder, but one in the file starts at the file. */
    const char *profile = deployment->profile;
    if (*profile != '/') {
        char here[PATH_MAX];
        if (!getcwd(here, sizeof here)) {
            return slv_fail_errno(err, "cannot name the working folder");
        }
        profile = slv_deployment_text(deployment, "%s/%s", here, profile);
    }
    const slv_demo_setting settings[] = {
        {"chaincode", SLV_DEMO_CHAINCODE},
        {"mode", "enforce"},
        {"listen", s->network.listen},
        {"upstream", s->network.upstream},
        {"package_id", s->network.package_id},
        {"state", "guard.db"},
        {"channels:\n  - trust", SLV_DEMO_TRUST_FILE},
        {"    profile", profile},
        {0},
    };
    SLV_TRY(slv_deployment_start_configured(deployment, "guard", settings, &s->guard_address, err));
    return slv_story_await(&s->story, try_sealed_write, s, SLV_OK, err);
}

static slv_status seal_and_commit(void *own, slv_view proposed, slv_outcome *outcome,
                                  size_t *seal_bytes, slv_error *err)
{
    guard_story *s = own;
    SLV_AUTO(slv_writer_clear) slv_writer sealed = {0};
    SLV_TRY(seal(s, proposed, &sealed, err));
    if (seal_bytes) {
        slv_proposed before;
        slv_proposed after;
        SLV_TRY(slv_proposed_parse(proposed, &before, err));
        SLV_TRY(slv_proposed_parse(slv_writer_view(&sealed), &after, err));
        *seal_bytes =
            after.body.proposal.payload.input.len - before.body.proposal.payload.input.len;
    }
    return slv_gateway_transact(s->story.deployment.gateway, slv_writer_view(&sealed), outcome,
                                err);
}

static slv_status submit(void *own, slv_error *err)
{
    guard_story *s = own;
    s->story.config->say("3. Seal and submit");
    return slv_story_create_assets(&s->story, seal_and_commit, s, err);
}

static slv_status steal(void *own, slv_error *err)
{
    guard_story *s = own;
    const slv_asset_id id = slv_story_asset(&s->story, 1);
    SLV_AUTO(slv_writer_clear) slv_writer proposed = {0};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    s->story.config->say("4. The guard on %s stands between the peers and `%s`", s->guard_address,
                         SLV_DEMO_CHAINCODE);
    SLV_TRY(slv_story_propose_theft(&s->story, &proposed, err));
    SLV_TRY(expect_refusal(slv_gateway_transact(s->story.deployment.gateway,
                                                slv_writer_view(&proposed), &outcome, err),
                           SLV_FAULT_MISSING_SEAL, err));
    s->story.config->say("   TransferAsset %s %s, with no seal: REFUSED, %s", id.text,
                         SLV_DEMO_THIEF, slv_fault_name(SLV_FAULT_MISSING_SEAL));

    SLV_AUTO(slv_writer_clear) slv_writer asset = {0};
    SLV_TRY(slv_story_read_asset(&s->story, SLV_DEMO_OWNER, &asset, err));
    s->story.config->say("   ReadAsset %s, with no seal: a query passes, and the owner is still %s",
                         id.text, SLV_DEMO_OWNER);
    return SLV_OK;
}

static slv_status revoke_key(void *own, slv_error *err)
{
    guard_story *s = own;
    uint64_t block;
    SLV_TRY(slv_consortium_revoke(&s->story.consortium, SLV_VIEW_OF(s->key_id), &block, err));
    SLV_TRY(slv_story_await(&s->story, try_revoked_key, s, SLV_OK, err));
    s->story.config->say(
        "   The root revokes key %.8s in block %" PRIu64 ". A write under that key: REFUSED, %s",
        slv_hex(SLV_VIEW_OF(s->key_id)).text, block, slv_fault_name(SLV_FAULT_REVOKED_KEY));
    return SLV_OK;
}

static slv_status audit(void *own, slv_error *err)
{
    guard_story *s = own;
    s->story.config->say(
        "5. Audit, from the peer's block file and trust.yaml alone; then sign a checkpoint");
    return slv_story_keep_ledger(&s->story, err);
}

static slv_status tamper(void *own, slv_error *err)
{
    slv_story *story = &((guard_story *)own)->story;
    const slv_tampering tampering = {story->first_tx_id, SLV_LITERAL(SLV_DEMO_OWNER),
                                     SLV_LITERAL(SLV_DEMO_THIEF)};
    SLV_TRY(slv_ledger_copy(slv_deployment_path(&story->deployment, "ledger"),
                            slv_deployment_path(&story->deployment, "tampered"), &tampering, err));
    story->config->say(
        "6. Tamper with a copy: in tx %.8s, `%s` becomes `%s`, and every hash is mended",
        story->first_tx_id, SLV_DEMO_OWNER, SLV_DEMO_THIEF);

    SLV_AUTO(slv_audit_result_clear) slv_audit_result hashes = {0};
    SLV_TRY(slv_story_audit(story, "tampered", NULL, &hashes, err));
    for (const slv_finding *found = hashes.findings; found; found = found->next) {
        if (strcmp(found->kind, SLV_FINDING_BAD_ORDERER_SIGNATURE) != 0) {
            return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT, "the forged hash chain: %s",
                            found->message);
        }
    }
    story->config->say(
        "   The hash chain holds. Fabric has only ECDSA left to tell the copy is false.");
    return slv_story_expose(story, story->first_tx_id, err);
}

slv_status slv_guard_story_tell(const slv_demo_config *config,
                                const slv_guard_story_network *network, slv_error *err)
{
    static const slv_story_step steps[] = {start,      enrol, start_guard, submit, steal,
                                           revoke_key, audit, tamper,      NULL};
    SLV_AUTO(guard_story_clear)
    guard_story s = {.story = {.config = config, .on_fabric = network != NULL}};
    if (network) {
        s.network = *network;
    }
    return slv_story_tell(&s.story, steps, &s, err);
}
