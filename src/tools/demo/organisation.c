#include "tools/demo/organisation.h"

#include "audit/checkpoints/witness.h"
#include "base/clock.h"
#include "base/file.h"
#include "client/peer/gateway.h"
#include "client/signer/records.h"
#include "crypto/keys/key.h"
#include "crypto/keys/key_file.h"
#include "evidence/formats/registry.h"
#include "fabric/certificate.h"

static slv_status write_trust(slv_organisation *org, slv_error *err)
{
    slv_genesis genesis;
    slv_root root = {.msp_id = org->msp_id, .key = org->root, .blocks.last = SLV_NO_LAST_BLOCK};
    slv_rule rule = {.chaincode = SLV_DEMO_CHAINCODE,
                     .blocks.last = SLV_NO_LAST_BLOCK,
                     .algorithms = SLV_POST_QUANTUM_ALGORITHMS};
    SLV_TRY(slv_gateway_fetch_genesis(org->deployment->gateway, &genesis, err));
    SLV_TRY(slv_gateway_height(org->deployment->gateway, &rule.blocks.first, err));
    /* The story is a few blocks long, and its signer drains before the audit. */
    slv_trust draft = {.version = SLV_TRUST_VERSION,
                       .channel = genesis.channel,
                       .rollup_deadline_blocks = 1,
                       .registry = SLV_REGISTRY_DEFAULT_NAME,
                       .roots = &root,
                       .root_count = 1,
                       .rules = &rule,
                       .rule_count = 1};
    memcpy(draft.genesis, genesis.hash, sizeof draft.genesis);

    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_trust_encode(&draft, &text, err));
    SLV_TRY(slv_file_create(slv_deployment_path(org->deployment, SLV_DEMO_TRUST_FILE),
                            slv_writer_view(&text), SLV_MODE_PUBLIC, err));
    return slv_trust_parse(slv_writer_view(&text), &org->trust, err);
}

slv_status slv_organisation_found(slv_organisation *org, slv_deployment *deployment, slv_error *err)
{
    org->deployment = deployment;
    org->msp_id = slv_identity_msp_id(slv_gateway_identity(deployment->gateway));
    SLV_TRY(slv_key_generate(SLV_ML_DSA_65, &org->root, err));
    SLV_TRY(slv_key_file_create(slv_deployment_path(deployment, "root.key"), org->root, err));
    SLV_TRY(write_trust(org, err));
    SLV_TRY(slv_authority_open(&deployment->connection, &org->trust, false, &org->authority, err));
    org->authority.signer_id = slv_key_id(org->root);
    return SLV_OK;
}

/* The list holds one draft. */
static slv_status post(const slv_organisation *org, slv_record_list *list, uint64_t *block,
                       slv_error *err)
{
    SLV_TRY(slv_record_list_sign(list, org->root, err));
    SLV_TRY(slv_authority_check_records(&org->authority, list, err));
    SLV_TRY(slv_authority_post_batch(&org->authority, list, err));
    *block = list->items->commit.block;
    return SLV_OK;
}

slv_status slv_organisation_enrol(slv_organisation *org, uint64_t *block, slv_error *err)
{
    slv_signer_client *signer = org->deployment->client;
    SLV_TRY(slv_signer_client_create_key(signer, SLV_DEMO_KEY_NAME, SLV_ML_DSA_65,
                                         slv_role_name(SLV_ROLE_CLIENT), err));
    SLV_TRY(slv_signer_client_public_key(signer, SLV_DEMO_KEY_NAME, &org->user_key, err));

    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_TRY(slv_certificate_parse(
        slv_identity_certificate_pem(slv_gateway_identity(org->deployment->gateway)), &certificate,
        err));
    slv_enrolment enrolment = {
        .version = org->trust.version,
        .public_key = slv_key_public_der(org->user_key),
        .role = SLV_ROLE_CLIENT,
        .expires_s = slv_clock_unix_s() + SLV_DAY_S,
    };
    SLV_TRY(slv_enrolment_set_holder(&enrolment, &certificate, err));
    SLV_AUTO(slv_record_list_clear) slv_record_list list = {0};
    SLV_TRY(
        slv_authority_draft_enrolment(&org->authority, enrolment, SLV_DEMO_KEY_NAME, &list, err));
    SLV_TRY(post(org, &list, block, err));
    const slv_landed_enrolment landed = {list.items->record, org->trust.channel,
                                         list.items->expires_s};
    return slv_signer_client_enrol(signer, SLV_DEMO_KEY_NAME, &landed, err);
}

slv_status slv_organisation_revoke(slv_organisation *org, uint64_t *block, slv_error *err)
{
    slv_revocation revocation = {.key_id = slv_key_id(org->user_key)};
    SLV_TRY(slv_gateway_height(org->deployment->gateway, &revocation.from_block, err));
    SLV_AUTO(slv_record_list_clear) slv_record_list list = {0};
    SLV_TRY(slv_authority_draft_revocation(&org->authority, revocation, &list, err));
    return post(org, &list, block, err);
}

slv_status slv_organisation_witness(slv_organisation *org, const char *ledger, slv_error *err)
{
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_key_generate(SLV_ML_DSA_65, &key, err));
    const slv_enrolment fields = {
        .origin = {.genesis = SLV_VIEW_OF(org->trust.genesis),
                   .msp_id = slv_view_text(org->msp_id)},
        .public_key = slv_key_public_der(key),
        .version = org->trust.version,
        .role = SLV_ROLE_WITNESS,
        .expires_s = slv_clock_unix_s() + SLV_DAY_S,
    };
    SLV_AUTO(slv_writer_clear) slv_writer enrolment = {0};
    SLV_TRY(slv_enrolment_sign(&fields, org->root, &enrolment, err));

    const slv_audit_input input = {.paths = &ledger, .path_count = 1};
    const slv_witness witness = {key, .enrolment = slv_writer_view(&enrolment)};
    SLV_AUTO(slv_writer_clear) slv_writer file = {0};
    SLV_TRY(slv_audit_write_checkpoint(&input, &org->trust, &witness, NULL, 0, &file, err));
    return slv_file_create(slv_deployment_path(org->deployment, "checkpoint"),
                           slv_writer_view(&file), SLV_MODE_PUBLIC, err);
}

void slv_organisation_clear(slv_organisation *org)
{
    slv_authority_clear(&org->authority);
    slv_trust_clear(&org->trust);
    slv_key_free(org->user_key);
    slv_key_free(org->root);
    *org = (slv_organisation){0};
}
