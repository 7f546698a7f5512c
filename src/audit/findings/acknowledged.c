#include "audit/findings/acknowledged.h"

#include "audit/findings/acknowledged_sets.h"
#include "base/encoding.h"

const char *slv_acknowledged_refusal(const char *kind, bool has_tx_id)
{
    if (slv_finding_is_about_history(kind) || strcmp(kind, SLV_FINDING_ALTERED_TRANSACTION) == 0 ||
        (!has_tx_id && strcmp(kind, SLV_FINDING_WRONG_CHANNEL) == 0)) {
        return "it says that these blocks may not be the channel's true history";
    }
    if (strcmp(kind, SLV_FINDING_NEWER_RECORD) == 0) {
        return "it says that later findings may go unseen";
    }
    return NULL;
}

static void mark(slv_audit_result *result, size_t position)
{
    if (!result->acknowledged.matched[position]) {
        result->acknowledged.matched[position] = true;
        result->acknowledged.matched_count++;
        result->acknowledged.finding_count++;
    }
}

/* Findings about the history may come from the thread that reads. They return before anything that
 * the audit's own thread changes is looked at. */
bool slv_acknowledged_match(slv_audit_result *result, slv_finding *finding, slv_view subject,
                            uint8_t storage[SLV_FINDING_FINGERPRINT_BYTES])
{
    const slv_audit_place place = finding->place;
    if (slv_acknowledged_refusal(finding->kind, place.tx_id.len > 0)) {
        return false;
    }
    slv_status status = slv_fingerprints_next(&result->fingerprints, finding->kind, place.block,
                                              place.tx_id, subject, storage);
    if (status != SLV_OK) {
        if (status != SLV_E_NOT_FOUND) {
            result->failed = true;
        }
        return false;
    }
    finding->fingerprint = SLV_VIEW(storage, SLV_FINDING_FINGERPRINT_BYTES);

    char tx_id[SLV_TX_ID_CHARS + 1] = "";
    const slv_view name = slv_acknowledgement_tx_id(place.tx_id);
    memcpy(tx_id, name.data, name.len);
    slv_acknowledgement wanted = {finding->kind, place.block, .tx_id = tx_id};
    memcpy(wanted.fingerprint, storage, sizeof wanted.fingerprint);
    const slv_acknowledgements entries = result->acknowledged.entries;
    const slv_acknowledgement *entry = slv_acknowledgements_find(entries, &wanted);
    if (entry) {
        mark(result, (size_t)(entry - entries.each));
    }
    return entry != NULL;
}

/* Most findings have rejected theirs already. But one about Fabric's own signatures changes no
 * class, and an audit that does not check those must not count the transaction either. The
 * credential stays, so that a later revocation still raises its finding. */
bool slv_acknowledged_reject_one(slv_audit_result *result, slv_tx_index *index,
                                 slv_audit_place place)
{
    const slv_view tx_id = slv_acknowledgement_tx_id(place.tx_id);
    SLV_AUTO(slv_writer_clear) slv_writer id = {0};
    if (tx_id.len && slv_hex_decode(tx_id, &id, NULL) != SLV_OK) {
        result->failed = true;
    }
    slv_tx_entry *tx = id.len == sizeof tx->id ? slv_table_find(index, id.data) : NULL;
    if (!tx || tx->block != place.block) {
        return false;
    }
    if (slv_seal_class_is_good(tx->seal_class)) {
        slv_audit_reclassify(result, &tx->seal_class, SLV_CLASS_REJECTED);
    }
    return tx->seal_class == SLV_CLASS_PENDING;
}

void slv_acknowledged_reject(slv_audit_result *result, slv_tx_index *index)
{
    const slv_acknowledgements entries = result->acknowledged.entries;
    for (size_t i = 0; i < entries.count; i++) {
        const slv_audit_place place = {entries.each[i].block, slv_view_text(entries.each[i].tx_id)};
        slv_acknowledged_reject_one(result, index, place);
    }
    slv_acknowledged_sets_review(result, index);
}

void slv_acknowledged_write_entry(slv_writer *out, const slv_finding *finding)
{
    slv_acknowledgement entry = {finding->kind, finding->place.block, .tx_id = ""};
    if (finding->fingerprint.len == sizeof entry.fingerprint) {
        memcpy(entry.fingerprint, finding->fingerprint.data, sizeof entry.fingerprint);
        slv_write(out, SLV_VIEW(&entry, sizeof entry));
    }
}

void slv_acknowledged_write_state(slv_writer *out, const slv_audit_result *result)
{
    for (size_t i = 0; i < result->acknowledged.entries.count; i++) {
        slv_write_u8(out, result->acknowledged.matched[i]);
    }
}

void slv_acknowledged_restore(slv_audit_result *result, slv_view state)
{
    for (size_t i = 0; i < state.len && i < result->acknowledged.entries.count; i++) {
        if (state.data[i] && !result->acknowledged.entries.each[i].count) {
            mark(result, i);
        }
    }
}
