/* Holding a proven transaction's date against a checkpoint from before its block. */
#include "evidence/receipt.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "evidence/rules/call_time.h"

static slv_status check_unexpired(const slv_credential *credential, uint64_t block, int64_t time_s,
                                  slv_error *err)
{
    int64_t expires_s = slv_credential_expiry(credential, block);
    if (expires_s <= time_s) {
        return slv_fail(err, SLV_E_VERIFY, SLV_NO_HINT,
                        "key %s expired at %s, and this shows that it was used after %s",
                        slv_hex(slv_key_id(credential->key)).text, slv_time_text(expires_s).text,
                        slv_time_text(time_s).text);
    }
    return SLV_OK;
}

slv_status slv_receipt_check_date(const slv_receipt *receipt, const slv_proven *proven,
                                  const slv_trust *trust, const slv_testimony *other,
                                  slv_error *err)
{
    SLV_TRY(slv_testimony_verify(other, trust, NULL, err));
    if (other->statement.height > receipt->block) {
        return SLV_OK;
    }
    int64_t time_s = slv_call_time_after(proven->envelope.header.time_s, other->statement.time_s);
    SLV_TRY(check_unexpired(proven->verdict.credential, receipt->block, time_s, err));
    return proven->successor ? check_unexpired(proven->successor, SLV_NO_LAST_BLOCK, time_s, err)
                             : SLV_OK;
}
