#include "services/signer/routes/log_call.h"

#include "base/log.h"

static slv_status log_event(slv_call *call, slv_signing_event event, slv_error *err)
{
    event.time_s = call->now_s;
    event.token = &call->token_info.name;
    event.key = &call->name;
    slv_signing_log *log = call->signer->log;
    slv_status status = log ? slv_signing_log_append(log, &event, err) : SLV_OK;
    if (status != SLV_OK) {
        slv_log_error("%s", err->message);
    }
    return slv_blame(call, SLV_LOG_UNAVAILABLE, status);
}

slv_status slv_call_log_signature(slv_call *call, const char *event, int64_t version,
                                  slv_view input, slv_error *err)
{
    uint8_t digest[SLV_SHA384_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA384, input, digest, err));
    return log_event(
        call, (slv_signing_event){.event = event, .version = version, .digest = digest}, err);
}

slv_status slv_call_log_seal(slv_call *call, slv_seal_kind kind, int64_t version,
                             const uint8_t digest[SLV_SHA384_BYTES], slv_view tx_id, slv_error *err)
{
    static const char *const events[] = {
        [SLV_REQUEST_SEAL] = "seal",
        [SLV_TRANSACTION_SEAL] = "seal-transaction",
        [SLV_ENDORSEMENT_SEAL] = "seal-endorsement",
        [SLV_CONFIGURATION_SEAL] = "seal-configuration",
    };
    slv_signing_event event = {
        .event = events[kind], .version = version, .digest = digest, .tx_id = tx_id};
    return log_event(call, event, err);
}
