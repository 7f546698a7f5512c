#include "audit/checks/whole_channel.h"

#include "audit/checkpoints/history.h"
#include "base/encoding.h"
#include "evidence/rules/hindsight.h"
#include "evidence/rules/submitted.h"

static slv_status read_last_update(const slv_examined *tx, const slv_trust *trust,
                                   slv_submitted *update, slv_error *why)
{
    slv_view bytes;
    SLV_TRY(slv_config_last_update(&tx->envelope, &bytes, why));
    if (!bytes.len) {
        return slv_fail(why, SLV_E_VERIFY, SLV_NO_HINT, "it has none");
    }
    SLV_TRY(slv_submitted_read(bytes, update, why));
    if (update->is_call) {
        return slv_fail(why, SLV_E_VERIFY, SLV_NO_HINT, "it is a chaincode transaction");
    }
    return slv_call_check_channel(&update->envelope.header, slv_view_text(trust->channel), why);
}

/* An update has no id of its own. Under SHA-256 its payload could be a call's nonce and creator. */
static slv_status name_update(const slv_submitted *update, slv_judged *judged, slv_error *err)
{
    uint8_t hash[SLV_SHA384_BYTES];
    SLV_TRY(slv_hash_once(SLV_SHA384, update->envelope.payload, hash, err));
    memcpy(judged->entry.id, hash, sizeof judged->entry.id);
    judged->update_id = slv_hex(SLV_VIEW_OF(judged->entry.id));
    judged->update = update->envelope.bytes;
    return SLV_OK;
}

slv_status slv_seals_judge_configuration(slv_seals *seals, const slv_examined *tx,
                                         slv_judged *judged, slv_error *err)
{
    const slv_trust *trust = seals->basis.trust;
    if (!trust || !slv_rules_cover_configuration(trust, tx->block)) {
        return SLV_OK;
    }
    slv_tx_entry *entry = &judged->entry;
    slv_submitted update;
    slv_error why;
    if (read_last_update(tx, trust, &update, &why) != SLV_OK) {
        slv_audit_add_finding(seals->result, SLV_FINDING_MALFORMED_TRANSACTION,
                              (slv_audit_place){.block = tx->block},
                              "the update behind this configuration: %s", why.message);
        return SLV_OK;
    }
    SLV_TRY(name_update(&update, judged, err));
    const slv_audit_place place = {tx->block, slv_view_text(judged->update_id.text)};
    /* No sign of a false history: a group that is removed and added again starts its versions anew,
     * and Fabric then takes an old update a second time. */
    if (slv_table_find(seals->rollups.index, entry->id)) {
        slv_audit_add_finding(seals->result, SLV_FINDING_REPLAYED_UPDATE, place,
                              "an earlier configuration came from the same update");
        entry->seal_class = SLV_CLASS_REJECTED;
        return SLV_OK;
    }
    judged->id_is_new = true;
    entry->time_s =
        slv_history_time_of(seals->basis.history, tx->block, update.envelope.header.time_s);
    const slv_submitted_case subject = {trust, seals->keyring, tx->block,
                                        update.envelope.header.time_s};
    const slv_requirement requirement = slv_submitted_requirement(&update, trust, tx->block);
    slv_verdict verdict;
    SLV_TRY(slv_submitted_judge(&update, &subject, &verdict, &seals->endorsements, err));
    const slv_key_use creator = {
        .role = SLV_ROLE_CLIENT, .creator = &update.envelope.header.creator, .block = tx->block};
    slv_seals_take_verdict(seals, &verdict, &requirement, &creator, place, judged);
    return SLV_OK;
}

slv_status slv_seals_judge_invalid(slv_seals *seals, const slv_examined *tx, bool is_configuration,
                                   slv_error *err)
{
    const slv_trust *trust = seals->basis.trust;
    if (trust && is_configuration && slv_rules_cover_configuration(trust, tx->block)) {
        slv_audit_add_finding(seals->result, SLV_FINDING_MALFORMED_TRANSACTION,
                              (slv_audit_place){.block = tx->block},
                              "this configuration is marked invalid, and orderers apply one "
                              "whatever its code");
        return SLV_OK;
    }
    if (!trust || !slv_trust_is_gated(trust, tx->block) ||
        !slv_trust_covers_channel(trust, tx->block)) {
        return SLV_OK;
    }
    slv_submitted read;
    slv_verdict verdict;
    if (slv_submitted_read(tx->bytes, &read, &verdict.why) == SLV_OK &&
        slv_call_check_channel(&read.envelope.header, slv_view_text(trust->channel),
                               &verdict.why) == SLV_OK) {
        const slv_submitted_case subject = {trust, seals->keyring, tx->block,
                                            read.envelope.header.time_s};
        SLV_TRY(slv_submitted_judge(&read, &subject, &verdict, &seals->endorsements, err));
        if (slv_ruling_in_turn(&verdict, !slv_audit_saw_every_record(seals->result)) !=
            SLV_RULING_FAULTY) {
            return SLV_OK;
        }
    }
    slv_audit_add_finding(seals->result, SLV_FINDING_UNGATED_ENVELOPE,
                          (slv_audit_place){tx->block, slv_envelope_tx_id(tx->bytes)},
                          "envelope %zu is invalid, and no gate would have let it in: %s",
                          tx->index, verdict.why.message);
    return SLV_OK;
}
