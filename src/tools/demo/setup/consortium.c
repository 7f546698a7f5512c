#include "tools/demo/setup/consortium.h"

#include "audit/checkpoints/witness.h"
#include "base/clock.h"
#include "base/file.h"
#include "client/signer/records.h"
#include "crypto/keys/key_file.h"
#include "evidence/formats/registry.h"
#include "fabric/certificate.h"

static const slv_root *find_root(const slv_consortium *consortium, const char *msp_id)
{
    for (size_t i = 0; i < consortium->root_count; i++) {
        if (strcmp(consortium->roots[i].msp_id, msp_id) == 0) {
            return &consortium->roots[i];
        }
    }
    return NULL;
}

static slv_status add_root(slv_consortium *consortium, const char *msp_id, const char *file,
                           slv_error *err)
{
    if (consortium->root_count == SLV_COUNT(consortium->roots)) {
        return slv_fail(err, SLV_E_LIMIT, SLV_NO_HINT, "the demo takes up to %d organisations",
                        SLV_DEMO_ORGANISATIONS_MAX);
    }
    slv_root *root = &consortium->roots[consortium->root_count++];
    *root = (slv_root){.msp_id = msp_id, .blocks.last = SLV_NO_LAST_BLOCK};
    SLV_TRY(slv_key_generate(SLV_ML_DSA_65, &root->key, err));
    return slv_key_file_create(slv_deployment_path(consortium->deployment, file), root->key, err);
}

slv_status slv_consortium_found(slv_consortium *consortium, slv_deployment *deployment,
                                slv_error *err)
{
    consortium->deployment = deployment;
    return add_root(consortium, slv_identity_msp_id(slv_gateway_identity(deployment->gateway)),
                    "root.key", err);
}

slv_status slv_consortium_admit(slv_consortium *consortium, const char *msp_id, slv_error *err)
{
    if (find_root(consortium, msp_id)) {
        return SLV_OK;
    }
    return add_root(consortium, msp_id,
                    slv_deployment_text(consortium->deployment, "%s-root.key", msp_id), err);
}

slv_status slv_consortium_agree(slv_consortium *consortium, bool whole_channel, slv_error *err)
{
    slv_deployment *deployment = consortium->deployment;
    slv_genesis genesis;
    slv_rule rule = {.chaincode = whole_channel ? SLV_WHOLE_CHANNEL : SLV_DEMO_CHAINCODE,
                     .level = whole_channel ? SLV_SEAL_EVERYTHING : SLV_SEAL_REQUESTS,
                     .blocks.last = SLV_NO_LAST_BLOCK,
                     .algorithms = SLV_POST_QUANTUM_ALGORITHMS};
    SLV_TRY(slv_gateway_fetch_genesis(deployment->gateway, &genesis, err));
    SLV_TRY(slv_gateway_height(deployment->gateway, &rule.blocks.first, err));
    /* A story is a few blocks long, and its signer drains before the audit. */
    slv_trust draft = {.version = SLV_TRUST_VERSION,
                       .channel = genesis.channel,
                       .rollup_deadline_blocks = whole_channel ? SLV_ROLLUP_DEADLINE_BLOCKS : 1,
                       .registry = SLV_REGISTRY_DEFAULT_NAME,
                       .has_gates = whole_channel,
                       .gated = rule.blocks,
                       .roots = consortium->roots,
                       .root_count = consortium->root_count,
                       .rules = &rule,
                       .rule_count = 1};
    memcpy(draft.genesis, genesis.hash, sizeof draft.genesis);

    SLV_AUTO(slv_writer_clear) slv_writer text = {0};
    SLV_TRY(slv_trust_encode(&draft, &text, err));
    SLV_TRY(slv_file_replace(slv_deployment_path(deployment, SLV_DEMO_TRUST_FILE),
                             slv_writer_view(&text), SLV_MODE_PUBLIC, err));
    slv_authority_clear(&consortium->authority);
    slv_trust_clear(&consortium->trust);
    SLV_TRY(slv_trust_parse(slv_writer_view(&text), &consortium->trust, err));
    return slv_authority_open(&deployment->connection, &consortium->trust, false,
                              &consortium->authority, err);
}

static const slv_authority *act_as(slv_consortium *consortium, const slv_root *root)
{
    consortium->authority.msp_id = root->msp_id;
    consortium->authority.signer_id = slv_key_id(root->key);
    return &consortium->authority;
}

/* The list holds one draft. */
static slv_status post(const slv_authority *authority, const slv_root *root, slv_record_list *list,
                       uint64_t *block, slv_error *err)
{
    SLV_TRY(slv_record_list_sign(list, root->key, err));
    SLV_TRY(slv_authority_check_records(authority, list, err));
    SLV_TRY(slv_authority_post_batch(authority, list, err));
    *block = list->items->commit.block;
    return SLV_OK;
}

static slv_status create_key(slv_signer_client *signer, const slv_demo_key *key, slv_role role,
                             slv_key **public_half, slv_error *err)
{
    SLV_AUTO(slv_json_freep)
    cJSON *body = slv_json_pack("{s:s, s:s, s:s?}", "type", slv_algorithm_name(SLV_ML_DSA_65),
                                "role", slv_role_name(role), "seal_mode", key->mode);
    const slv_signer_call call = {"POST", "/v1/transit/keys/", key->name, .body = body};
    SLV_TRY(slv_signer_client_call(signer, call, NULL, err));
    return slv_signer_client_public_key(signer, key->name, public_half, err);
}

slv_status slv_consortium_enrol(slv_consortium *consortium, const slv_demo_key *key,
                                uint8_t key_id[SLV_KEY_ID_BYTES], uint64_t *block, slv_error *err)
{
    slv_signer_client *signer = consortium->deployment->signer;
    const slv_role role = key->address ? SLV_ROLE_ENDORSER : SLV_ROLE_CLIENT;
    SLV_AUTO(slv_key_freep) slv_key *public_half = NULL;
    SLV_TRY(create_key(signer, key, role, &public_half, err));
    memcpy(key_id, slv_key_id(public_half).data, SLV_KEY_ID_BYTES);

    SLV_AUTO(slv_certificate_clear) slv_certificate certificate = {0};
    SLV_TRY(slv_certificate_parse(slv_identity_certificate_pem(key->holder), &certificate, err));
    slv_enrolment enrolment = {
        .version = consortium->trust.version,
        .public_key = slv_key_public_der(public_half),
        .role = role,
        .expires_s = slv_clock_unix_s() + SLV_DAY_S,
        .address = key->address ? slv_view_text(key->address) : SLV_EMPTY,
    };
    SLV_TRY(slv_enrolment_set_holder(&enrolment, &certificate, err));

    const slv_root *root = find_root(consortium, slv_identity_msp_id(key->holder));
    const slv_authority *authority = act_as(consortium, root);
    SLV_AUTO(slv_record_list_clear) slv_record_list list = {0};
    SLV_TRY(slv_authority_draft_enrolment(authority, enrolment, key->name, &list, err));
    SLV_TRY(post(authority, root, &list, block, err));
    const slv_landed_enrolment landed = {list.items->record, consortium->trust.channel,
                                         list.items->expires_s};
    return slv_signer_client_enrol(signer, key->name, &landed, err);
}

slv_status slv_consortium_revoke(slv_consortium *consortium, slv_view key_id, uint64_t *block,
                                 slv_error *err)
{
    const slv_authority *authority = act_as(consortium, consortium->roots);
    slv_revocation revocation = {.key_id = key_id};
    SLV_TRY(slv_gateway_height(consortium->deployment->gateway, &revocation.from_block, err));
    SLV_AUTO(slv_record_list_clear) slv_record_list list = {0};
    SLV_TRY(slv_authority_draft_revocation(authority, revocation, &list, err));
    return post(authority, consortium->roots, &list, block, err);
}

slv_status slv_consortium_witness(const slv_consortium *consortium, const char *ledger,
                                  slv_error *err)
{
    const slv_root *root = consortium->roots;
    const slv_trust *trust = &consortium->trust;
    SLV_AUTO(slv_key_freep) slv_key *key = NULL;
    SLV_TRY(slv_key_generate(SLV_ML_DSA_65, &key, err));
    const slv_enrolment fields = {
        .origin = {.genesis = SLV_VIEW_OF(trust->genesis), .msp_id = slv_view_text(root->msp_id)},
        .public_key = slv_key_public_der(key),
        .version = trust->version,
        .role = SLV_ROLE_WITNESS,
        .expires_s = slv_clock_unix_s() + SLV_DAY_S,
    };
    SLV_AUTO(slv_writer_clear) slv_writer enrolment = {0};
    SLV_TRY(slv_enrolment_sign(&fields, root->key, &enrolment, err));

    const slv_audit_input input = {.paths = &ledger, .path_count = 1};
    const slv_witness witness = {key, .enrolment = slv_writer_view(&enrolment)};
    SLV_AUTO(slv_writer_clear) slv_writer file = {0};
    SLV_TRY(slv_audit_write_checkpoint(&input, trust, &witness, NULL, 0, &file, err));
    return slv_file_create(slv_deployment_path(consortium->deployment, "checkpoint"),
                           slv_writer_view(&file), SLV_MODE_PUBLIC, err);
}

void slv_consortium_clear(slv_consortium *consortium)
{
    slv_authority_clear(&consortium->authority);
    slv_trust_clear(&consortium->trust);
    for (size_t i = 0; i < consortium->root_count; i++) {
        slv_key_free(consortium->roots[i].key);
    }
    *consortium = (slv_consortium){0};
}
