#include "audit/classical/batch.h"

#include "audit/classical/classical.h"

typedef struct slv_claim_batch_item item;

static const struct part {
    const char *noun;
    const char *bad_signature;
    const char *untrusted;
    const char *revoked;
} parts[] = {
    [SLV_SIGNS_AS_CREATOR] = {"creator", SLV_FINDING_BAD_CREATOR_SIGNATURE,
                              SLV_FINDING_UNTRUSTED_CREATOR, SLV_FINDING_REVOKED_CREATOR},
    [SLV_SIGNS_AS_ENDORSER] = {"endorser", SLV_FINDING_BAD_ENDORSER_SIGNATURE,
                               SLV_FINDING_UNTRUSTED_ENDORSER, SLV_FINDING_REVOKED_ENDORSER},
    [SLV_SIGNS_AS_ORDERER] = {"orderer", SLV_FINDING_BAD_ORDERER_SIGNATURE,
                              SLV_FINDING_UNTRUSTED_ORDERER, SLV_FINDING_REVOKED_ORDERER},
};

static slv_status verify(const slv_signed_claim *claim, const slv_signatory *signatory,
                         slv_error *why)
{
    slv_view message = claim->message[0];
    SLV_AUTO(slv_writer_clear) slv_writer joined = {0};
    if (claim->message[1].len || claim->message[2].len) {
        for (size_t i = 0; i < SLV_COUNT(claim->message); i++) {
            slv_write(&joined, claim->message[i]);
        }
        SLV_TRY(slv_writer_check(&joined, why));
        message = slv_writer_view(&joined);
    }
    return slv_x509_verify(signatory->key, signatory->digest, message,
                           slv_x509_trim_signature(signatory->key, claim->signature), why);
}

static void verify_step(void *context, size_t index)
{
    item *at = &((slv_claim_batch *)context)->items[index];
    if (at->signatory->membership == SLV_MEMBERSHIP_GOOD) {
        at->status = verify(&at->claim, at->signatory, &at->why);
    }
}

static void accuse(slv_audit_result *result, const item *at, const char *kind, const char *why)
{
    slv_audit_add_finding(result, kind, at->claim.place, "%s %s: %s", parts[at->claim.part].noun,
                          at->signatory->name, why);
}

static void count_good(slv_audit_signature_counts *counts, slv_signing_part part)
{
    if (part == SLV_SIGNS_AS_CREATOR) {
        counts->creators++;
    } else if (part == SLV_SIGNS_AS_ENDORSER) {
        counts->endorsers++;
    } else if (part == SLV_SIGNS_AS_ORDERER) {
        counts->orderers++;
    }
}

static slv_status report(slv_claim_batch *batch, const item *at, slv_audit_result *result,
                         slv_error *err)
{
    const struct part *part = &parts[at->claim.part];
    const slv_signatory *signatory = at->signatory;
    if (signatory->membership == SLV_MEMBERSHIP_UNTRUSTED) {
        accuse(result, at, part->untrusted, signatory->objection);
    } else if (signatory->membership == SLV_MEMBERSHIP_REVOKED) {
        accuse(result, at, part->revoked, signatory->objection);
    } else if (at->claim.part == SLV_SIGNS_AS_ORDERER && !signatory->orders) {
        accuse(result, at, part->untrusted, "its MSP is not one of the ordering service's");
    } else if (signatory->membership == SLV_MEMBERSHIP_IDEMIX) {
        batch->idemix++;
    } else if (at->status == SLV_E_VERIFY) {
        accuse(result, at, part->bad_signature, at->why.message);
    } else if (at->status == SLV_OK) {
        count_good(&result->signatures, at->claim.part);
    } else {
        return slv_fail(err, at->status, at->why.hint, "%s", at->why.message);
    }
    return SLV_OK;
}

slv_status slv_claim_batch_settle(slv_claim_batch *batch, slv_audit_result *result, slv_error *err)
{
    size_t count = batch->count;
    batch->count = 0;
    slv_thread_pool_run(batch->pool, count, verify_step, batch);
    for (size_t i = 0; i < count; i++) {
        SLV_TRY(report(batch, &batch->items[i], result, err));
    }
    slv_signatories_trim(&batch->signatories);
    return SLV_OK;
}

slv_status slv_claim_batch_add(slv_claim_batch *batch, const slv_signed_claim *claim,
                               slv_audit_result *result, slv_error *err)
{
    item *added = &batch->items[batch->count];
    added->claim = *claim;
    SLV_TRY(slv_signatories_find(&batch->signatories, claim->identity, &added->signatory, err));
    return ++batch->count < SLV_CLAIM_BATCH_MAX ? SLV_OK
                                                : slv_claim_batch_settle(batch, result, err);
}
