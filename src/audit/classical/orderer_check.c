#include "audit/classical/orderer_check.h"

#include <inttypes.h>

#include "audit/classical/classical.h"
#include "fabric/block.h"
#include "fabric/envelope.h"
#include "fabric/proposal.h"

/* Why a signature does not vouch for its block. `kind` is NULL when it does. */
typedef struct objection {
    const char *kind;
    slv_error why;
    bool needs_configuration; /* to be judged at all */
} objection;

void slv_orderer_check_clear(slv_orderer_check *check)
{
    slv_signatories_clear(&check->signatories);
    slv_writer_clear(&check->header_der);
    slv_writer_clear(&check->signatures);
}

slv_status slv_orderer_check_start_from(slv_orderer_check *check, const slv_block *configuration,
                                        slv_error *err)
{
    slv_signatories_clear(&check->signatories);
    check->started_late = false;
    SLV_TRY_IN(slv_channel_config_read_orderers(configuration, &check->signatories.config, err),
               err, "the configuration in block %" PRIu64, configuration->number);
    return SLV_OK;
}

static slv_status verify(EVP_PKEY *key, const EVP_MD *digest, slv_view message, slv_view signature,
                         slv_error *why)
{
    return slv_x509_verify(key, digest, message, slv_x509_trim_signature(key, signature), why);
}

/* With no configuration there is no MSP to ask, nor to say which of Fabric's two hashes it uses. */
static slv_status verify_by_own_certificate(const slv_block_signature *signature, slv_view message,
                                            slv_error *why)
{
    slv_creator creator;
    SLV_AUTO(X509_freep) X509 *certificate = NULL;
    SLV_TRY(slv_creator_parse(signature->creator, &creator, why));
    SLV_TRY(slv_x509_decode(creator.certificate, &certificate, why));
    SLV_TRY(slv_x509_check_key(certificate, why));
    EVP_PKEY *key = X509_get0_pubkey(certificate);
    if (verify(key, EVP_sha256(), message, signature->signature, why) == SLV_OK) {
        return SLV_OK;
    }
    return verify(key, EVP_sha3_256(), message, signature->signature, why);
}

static slv_status judge_by_configuration(slv_signatories *signatories,
                                         const slv_block_signature *signature, slv_view message,
                                         objection *found, slv_error *err)
{
    slv_view identity = signature->creator;
    if (signature->by_consenter) {
        identity = slv_channel_config_consenter(signatories->config, signature->consenter);
        if (!identity.len) {
            found->kind = SLV_FINDING_UNTRUSTED_ORDERER;
            slv_error_set(&found->why, SLV_E_NOT_FOUND, SLV_NO_HINT,
                          "the channel has no consenter %" PRIu64, signature->consenter);
            return SLV_OK;
        }
    }
    const slv_signatory *signer;
    SLV_TRY(slv_signatories_find(signatories, identity, &signer, err));
    slv_error why;
    const char *reason = signer->objection;
    if (signer->membership == SLV_MEMBERSHIP_REVOKED) {
        found->kind = SLV_FINDING_REVOKED_ORDERER;
    } else if (!signer->orders || signer->membership == SLV_MEMBERSHIP_IDEMIX) {
        found->kind = SLV_FINDING_UNTRUSTED_ORDERER;
        reason = "it has no certificate of the ordering service's MSPs";
    } else if (signer->membership != SLV_MEMBERSHIP_GOOD) {
        found->kind = SLV_FINDING_UNTRUSTED_ORDERER;
    } else if (verify(signer->key, signer->digest, message, signature->signature, &why) != SLV_OK) {
        found->kind = SLV_FINDING_BAD_ORDERER_SIGNATURE;
        reason = why.message;
    }
    slv_error_set(&found->why, SLV_E_VERIFY, SLV_NO_HINT, "orderer %s: %s", signer->name, reason);
    slv_signatories_trim(signatories);
    return SLV_OK;
}

static slv_status judge_signature(slv_orderer_check *check, slv_view value, slv_view item,
                                  objection *found, slv_error *err)
{
    slv_block_signature signature;
    if (slv_block_signature_parse(item, &signature, &found->why) != SLV_OK) {
        found->kind = SLV_FINDING_BAD_ORDERER_SIGNATURE;
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_write(&message, value);
    slv_write(&message, signature.header);
    slv_write(&message, slv_writer_view(&check->header_der));
    SLV_TRY(slv_writer_check(&message, err));
    if (check->signatories.config) {
        return judge_by_configuration(&check->signatories, &signature, slv_writer_view(&message),
                                      found, err);
    }
    if (signature.by_consenter || !check->started_late) {
        *found = (objection){SLV_FINDING_UNTRUSTED_ORDERER, .needs_configuration = true};
    } else if (verify_by_own_certificate(&signature, slv_writer_view(&message), &found->why) !=
               SLV_OK) {
        found->kind = SLV_FINDING_BAD_ORDERER_SIGNATURE;
    }
    return SLV_OK;
}

/* One good signature is enough, since Fabric overlooks bad ones beside it. Without one, the
 * objection is that to the first. */
static slv_status judge_block(slv_orderer_check *check, objection *first, slv_error *err)
{
    slv_block_signatures signatures;
    *first = (objection){.kind = SLV_FINDING_BAD_ORDERER_SIGNATURE};
    if (slv_block_signatures_parse_slot(slv_writer_view(&check->signatures), &signatures,
                                        &first->why) != SLV_OK) {
        return SLV_OK;
    }
    if (!signatures.items.count) {
        first->kind = SLV_FINDING_MISSING_ORDERER_SIGNATURE;
        slv_error_set(&first->why, SLV_E_VERIFY, SLV_NO_HINT, "no orderer has signed the block");
        return SLV_OK;
    }
    if (signatures.items.count > SLV_SIGNATURES_MAX) {
        slv_error_set(&first->why, SLV_E_LIMIT, SLV_NO_HINT, SLV_TOO_MANY_SIGNATURES);
        return SLV_OK;
    }
    slv_view item;
    for (size_t i = 0; first->kind && slv_pb_list_next(&signatures.items, &item); i++) {
        objection found = {0};
        SLV_TRY(judge_signature(check, signatures.value, item, &found, err));
        if (i == 0 || !found.kind) {
            *first = found;
        }
    }
    return SLV_OK;
}

static slv_status check_last_block(slv_orderer_check *check, slv_audit_result *result,
                                   slv_error *err)
{
    objection found;
    check->unchecked = false;
    SLV_TRY(judge_block(check, &found, err));
    if (!found.kind) {
        return SLV_OK;
    }
    if (found.needs_configuration ||
        (check->after_gap && strcmp(found.kind, SLV_FINDING_UNTRUSTED_ORDERER) == 0)) {
        result->partial = SLV_OR(result->partial, SLV_PARTIAL_WITHOUT_CONFIGURATION);
        slv_audit_add_notice(result, SLV_NOTICE_UNKNOWN_CONFIGURATION,
                             "the orderers' signatures on block %" PRIu64 " are not checked: the "
                             "configuration that was in force there is not at hand",
                             check->number);
        return SLV_OK;
    }
    slv_audit_add_finding(result, found.kind, (slv_audit_place){.block = check->number}, "%s",
                          found.why.message);
    return SLV_OK;
}

static slv_status keep_block(slv_orderer_check *check, const slv_block *block, slv_error *err)
{
    check->has_seen_block = true;
    check->number = block->number;
    check->unchecked = block->number > 0; /* nobody signs block 0 */
    slv_writer_truncate(&check->header_der, 0);
    slv_writer_truncate(&check->signatures, 0);
    slv_block_write_header_der(&check->header_der, block);
    slv_write(&check->signatures, slv_block_signatures_slot(block));
    SLV_TRY(slv_writer_check(&check->header_der, err));
    return slv_writer_check(&check->signatures, err);
}

slv_status slv_report_malformed_configuration(slv_status status, const slv_error *why,
                                              uint64_t block, slv_audit_result *result,
                                              slv_error *err)
{
    if (status == SLV_E_FORMAT) {
        slv_audit_add_finding(result, SLV_FINDING_MALFORMED_CONFIGURATION,
                              (slv_audit_place){.block = block}, "%s", why->message);
    } else if (status != SLV_OK) {
        return slv_fail(err, status, why->hint, "%s", why->message);
    }
    return SLV_OK;
}

slv_status slv_orderer_check_add(slv_orderer_check *check, const slv_block *block,
                                 slv_audit_result *result, slv_error *err)
{
    if (!check->has_seen_block) {
        check->started_late = result->first_block > 0 && !check->signatories.config;
    } else if (block->number != check->number + 1) {
        SLV_TRY(check->unchecked ? check_last_block(check, result, err) : SLV_OK);
        check->after_gap = true;
    }
    SLV_TRY(keep_block(check, block, err));
    if (block->number > 0 && !slv_block_is_config(block)) {
        return SLV_OK;
    }
    /* By the configuration before it, or a swapped one would vouch for itself. */
    SLV_TRY(check->unchecked ? check_last_block(check, result, err) : SLV_OK);
    slv_error why;
    slv_status status = slv_orderer_check_start_from(check, block, &why);
    check->after_gap = false;
    return slv_report_malformed_configuration(status, &why, block->number, result, err);
}

slv_status slv_orderer_check_tip(slv_orderer_check *check, slv_audit_result *result, slv_error *err)
{
    return check->unchecked ? check_last_block(check, result, err) : SLV_OK;
}

void slv_orderer_check_remark(const slv_orderer_check *check, bool genesis_is_pinned,
                              slv_audit_result *result)
{
    if (check->started_late && !result->partial) {
        slv_audit_add_notice(result, SLV_NOTICE_UNKNOWN_CONFIGURATION,
                             "no configuration is among the blocks, so the orderer's signature is "
                             "checked only against the certificate that it carries");
    } else if (result->height == 1 && !genesis_is_pinned) {
        slv_audit_add_notice(result, SLV_NOTICE_UNSIGNED_GENESIS,
                             "there is only block 0, which nobody signs: only a trust file can "
                             "vouch for it");
    }
}
