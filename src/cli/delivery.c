#include "cli/delivery.h"

#include "authority/request_file.h"
#include "cli/docket_report.h"
#include "cli/progress.h"

slv_status slv_deliver_check(const slv_desk *desk, slv_docket *docket, slv_error *err)
{
    SLV_TRY(slv_desk_sign(desk, docket, err));
    return slv_authority_check_records(&desk->authority, docket, err);
}

slv_status slv_deliver_to_ledger(const slv_desk *desk, slv_docket *docket, slv_error *err)
{
    while (docket->landed < docket->count) {
        SLV_TRY(slv_authority_post_batch(&desk->authority, docket, err));
    }
    return SLV_OK;
}

/* The ledger keeps each organisation's keys apart, so it would not object. But the signer would
 * switch, and the tokens of one organisation would seal as a user of the other. */
static slv_status check_same_msp(const slv_desk *desk, const slv_docket_item *item, slv_error *err)
{
    SLV_AUTO(slv_held_key_clear) slv_held_key held = {0};
    SLV_TRY(slv_signer_client_read_key(desk->signer, item->key_name, &held, err));
    if (!slv_held_key_is_enrolled(&held, held.sealing_version)) {
        return SLV_OK;
    }

    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    slv_enrolment current;
    SLV_TRY(slv_held_key_enrolment(&held, held.sealing_version, &record, &current, err));
    if (!slv_view_equal(current.origin.msp_id, item->draft.origin.msp_id)) {
        return slv_fail(err, SLV_E_EXISTS, SLV_HINT("make a key under another name"),
                        "key %s on the signer is enrolled in %.*s", item->key_name,
                        SLV_SHOW(current.origin.msp_id));
    }
    return SLV_OK;
}

slv_status slv_deliver_enrolments(const slv_desk *desk, slv_docket *docket, slv_error *err)
{
    for (const slv_docket_item *item = docket->items; item; item = item->next) {
        SLV_TRY_IN(item->key_name ? check_same_msp(desk, item, err) : SLV_OK, err, "cannot enrol");
    }
    SLV_TRY_IN(slv_deliver_check(desk, docket, err), err, "cannot enrol");
    size_t done = 0;
    for (const slv_docket_item *item = docket->items; item; item = item->next) {
        slv_progress("Enrolling", done++, docket->count);
        /* The ledger comes first: a seal made before its key is there could never be verified. */
        if (!slv_docket_item_landed(item)) {
            SLV_TRY_IN(slv_authority_post_batch(&desk->authority, docket, err), err,
                       "cannot enrol");
        }
        if (item->key_name) {
            SLV_TRY_IN(
                slv_signer_client_store_enrolment(desk->signer, item->key_name, item->record, err),
                err, "key %s is on the ledger, but the signer was not told; run this again",
                item->key_name);
        }
    }
    slv_progress_end();
    return SLV_OK;
}

/* The signer comes first, as each seal from now on would be a finding. But a signer that is down
 * must not keep a revocation off the ledger, so its failure is held back until that is done. */
static slv_status revoke(const slv_args *args, const slv_desk *desk, slv_docket *docket,
                         slv_error *err)
{
    slv_revoked revoked = {.item = docket->items,
                           .checked = !slv_args_has(args, "unchecked"),
                           .has_signer = desk->signer != NULL};
    SLV_TRY_IN(slv_desk_sign(desk, docket, err), err, "cannot revoke");
    SLV_TRY_IN(revoked.checked ? slv_authority_check_records(&desk->authority, docket, err)
                               : slv_authority_check_drafts(&desk->authority, docket, err),
               err, "cannot revoke");
    slv_error untold = {0};
    slv_status told = SLV_E_NOT_FOUND;
    if (desk->signer) {
        told = slv_signer_client_store_revocation(desk->signer, revoked.item->record,
                                                  &revoked.stopped, &untold);
    }
    SLV_TRY_IN(slv_deliver_to_ledger(desk, docket, err), err, "%s",
               told == SLV_OK ? "the signer has stopped using the key, but the ledger may not have "
                                "the revocation; run this again"
                              : "cannot revoke");
    if (told != SLV_OK && told != SLV_E_NOT_FOUND) {
        return slv_fail(err, told, untold.hint,
                        "the key is revoked on the ledger, but the signer was not told and may go "
                        "on sealing; run this again: %s",
                        untold.message);
    }
    return slv_report_revoked(args, &revoked, err);
}

slv_status slv_deliver_and_report(const slv_args *args, const slv_desk *desk, slv_docket *docket,
                                  slv_error *err)
{
    if (desk->request_path) {
        SLV_TRY(slv_authority_check_drafts(&desk->authority, docket, err));
        SLV_TRY(slv_request_file_create(desk->request_path, docket, err));
        return slv_report_prepared(args, desk->request_path, docket, err);
    }
    if (!slv_draft_enrols(&docket->items->draft)) {
        return revoke(args, desk, docket, err);
    }
    SLV_TRY(slv_deliver_enrolments(desk, docket, err));
    return slv_report_enrolled(args, docket, err);
}
