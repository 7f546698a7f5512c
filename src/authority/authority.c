#include "authority/authority.h"

#include "base/clock.h"
#include "base/log.h"
#include "evidence/registry.h"

enum {
    /* Each new record costs the registry three round trips to its peer, within one call's time. */
    BATCH_RECORDS = 100,
    ATTEMPTS_MAX = 8,
    FIRST_PAUSE_MS = 100, /* doubles each time: 13 s in all */
};

static slv_record_origin origin_of(const slv_authority *authority)
{
    return (slv_record_origin){.genesis = SLV_VIEW_OF(authority->trust->genesis),
                               .msp_id = slv_view_text(authority->msp_id),
                               .signer_id = authority->signer_id};
}

slv_status slv_authority_draft_enrolment(const slv_authority *authority, slv_enrolment enrolment,
                                         const char *key_name, slv_docket *docket, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer draft = {0};
    enrolment.origin = origin_of(authority);
    SLV_TRY(slv_enrolment_draft(&enrolment, &draft, err));
    return slv_docket_add(docket, slv_writer_view(&draft), key_name, err);
}

slv_status slv_authority_draft_revocation(const slv_authority *authority, slv_revocation revocation,
                                          slv_docket *docket, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer draft = {0};
    revocation.origin = origin_of(authority);
    SLV_TRY(slv_revocation_draft(&revocation, &draft, err));
    return slv_docket_add(docket, slv_writer_view(&draft), NULL, err);
}

/* Putting a record twice is harmless, so a transaction that was sent and then lost or invalidated
 * is simply made again. A refusal before that would only be repeated. */
static slv_status post(const slv_authority *authority, const slv_view *records, size_t count,
                       slv_outcome *outcome, slv_error *err)
{
    const slv_request request = {.chaincode = authority->trust->registry,
                                 .function = SLV_REGISTRY_PUT,
                                 .args = records,
                                 .arg_count = count};
    bool sent = false;
    for (int attempt = 0;; attempt++) {
        slv_outcome_clear(outcome);
        slv_status status = slv_gateway_invoke(authority->gateway, &request, outcome, err);
        sent |= outcome->stage != SLV_OUTCOME_NOT_SENT;
        if (status == SLV_OK || !sent || attempt + 1 == ATTEMPTS_MAX) {
            return status;
        }
        slv_log_warning("the record is not committed yet, trying again: %s",
                        err ? err->message : "");
        slv_sleep_ms(FIRST_PAUSE_MS << attempt);
    }
}

slv_status slv_authority_post_batch(const slv_authority *authority, slv_docket *docket,
                                    slv_error *err)
{
    slv_docket_item *batch[BATCH_RECORDS];
    slv_view records[BATCH_RECORDS];
    size_t count = 0;
    for (slv_docket_item *item = docket->items; item && count < BATCH_RECORDS; item = item->next) {
        if (!slv_docket_item_landed(item)) {
            batch[count] = item;
            records[count++] = item->record;
        }
    }
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    SLV_TRY(post(authority, records, count, &outcome, err));
    for (size_t i = 0; i < count; i++) {
        memcpy(batch[i]->landing.tx_id, outcome.tx_id, sizeof outcome.tx_id);
        batch[i]->landing.block = outcome.block;
    }
    docket->landed += count;
    return SLV_OK;
}

/* A transaction that writes nothing queues behind the others. If one of those changes `head`, it is
 * invalid, which serves as well. */
slv_status slv_authority_catch_up(const slv_authority *authority, slv_error *err)
{
    const slv_request request = {.chaincode = authority->trust->registry,
                                 .function = SLV_REGISTRY_HEAD};
    SLV_AUTO(slv_outcome_clear) slv_outcome outcome = {0};
    slv_status status = slv_gateway_invoke(authority->gateway, &request, &outcome, err);
    return outcome.stage == SLV_OUTCOME_IN_BLOCK ? SLV_OK : status;
}
