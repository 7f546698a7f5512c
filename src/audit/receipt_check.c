#include "audit/receipt_check.h"

#include "base/encoding.h"

/* A receipt cannot tell that its own witness, or whoever enrolled that, has since been revoked. */
static slv_status check_witness(const slv_receipt *receipt, const slv_receipt_terms *terms,
                                slv_error *err)
{
    slv_view witness_id = receipt->testimony.statement.origin.signer_id;
    if (terms->witness_count == 0) {
        return SLV_OK;
    }
    for (size_t i = 0; i < terms->witness_count; i++) {
        if (slv_view_equal(terms->witness_ids[i], witness_id)) {
            return SLV_OK;
        }
    }
    return slv_fail(err, SLV_E_VERIFY,
                    SLV_HINT("ask for a receipt under your witness's checkpoint"),
                    "the receipt's witness is key %s, which %s does not name",
                    slv_hex(witness_id).text, terms->witnesses_name);
}

slv_status slv_receipt_verify_dated(const slv_receipt *receipt, const slv_receipt_terms *terms,
                                    slv_proven *proven, slv_error *err)
{
    SLV_TRY_IN(slv_receipt_verify(receipt, terms->trust, proven, err), err, "%s", terms->name);
    for (size_t i = 0; i < terms->checkpoint_count; i++) {
        const slv_given_checkpoint *other = &terms->checkpoints[i];
        SLV_TRY_IN(slv_receipt_check_date(receipt, proven, terms->trust,
                                          &other->checkpoint.testimony, err),
                   err, "%s", other->name);
    }
    return SLV_OK;
}

slv_status slv_receipt_accept(const slv_receipt *receipt, const slv_receipt_terms *terms,
                              slv_proven *proven, slv_error *err)
{
    SLV_TRY(check_witness(receipt, terms, err));
    SLV_TRY(slv_receipt_verify_dated(receipt, terms, proven, err));
    for (size_t i = 0; i < terms->checkpoint_count; i++) {
        const slv_given_checkpoint *other = &terms->checkpoints[i];
        SLV_TRY_IN(
            slv_receipt_check_revocations(receipt, proven, terms->trust, &other->checkpoint, err),
            err, "%s", other->name);
    }
    return SLV_OK;
}

bool slv_receipt_expired_before_checkpoint(const slv_receipt *receipt, const slv_proven *proven)
{
    return slv_credential_expiry(proven->verdict.credential, receipt->block) <=
           receipt->testimony.statement.time_s;
}
