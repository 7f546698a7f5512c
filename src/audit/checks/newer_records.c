#include "audit/checks/newer_records.h"

#include <stdio.h>

typedef struct newer_record {
    uint8_t body_hash[SLV_SHA384_BYTES];
    const char *msp_id; /* the trust file's own string */
    uint8_t signer_id[SLV_KEY_ID_BYTES];
    uint64_t block;
    char tx_id[SLV_TX_ID_CHARS + 1];
    slv_error why;
} newer_record;

slv_status slv_newer_records_init(slv_newer_records *newer, const char *beside, slv_error *err)
{
    const slv_table_shape shape = {"newer records", sizeof(newer_record), SLV_SHA384_BYTES};
    return slv_table_init(&newer->all, shape, beside, err);
}

void slv_newer_records_clear(slv_newer_records *newer)
{
    slv_table_clear(&newer->all);
}

slv_status slv_newer_records_add(slv_newer_records *newer, const slv_trust *trust, slv_view record,
                                 slv_audit_place place, const slv_error *why, slv_error *err)
{
    slv_record frame;
    slv_record_origin origin;
    newer_record kept = {.block = place.block, .why = *why};
    SLV_TRY(slv_record_parse(record, &frame, err));
    SLV_TRY(slv_record_origin_parse(frame.body, &origin, err));
    SLV_TRY(slv_hash_once(SLV_SHA384, frame.body, kept.body_hash, err));
    kept.msp_id = slv_trust_find_msp(trust, origin.msp_id);
    memcpy(kept.signer_id, origin.signer_id.data, sizeof kept.signer_id);
    (void)snprintf(kept.tx_id, sizeof kept.tx_id, "%.*s", SLV_SHOW(place.tx_id));
    return slv_table_find(&newer->all, kept.body_hash) ? SLV_OK
                                                       : slv_table_add(&newer->all, &kept, err);
}

static bool is_void(const newer_record *record, const slv_keyring *keyring)
{
    return slv_keyring_voids(keyring, slv_view_text(record->msp_id), SLV_VIEW_OF(record->signer_id),
                             record->block);
}

static slv_audit_place place_of(const newer_record *record)
{
    return (slv_audit_place){record->block, slv_view_text(record->tx_id)};
}

void slv_newer_records_review(slv_newer_records *newer, const slv_keyring *keyring,
                              slv_audit_result *result)
{
    for (; newer->reviewed < newer->all.count; newer->reviewed++) {
        const newer_record *record = slv_table_at(&newer->all, newer->reviewed);
        if (!is_void(record, keyring)) {
            slv_audit_add_finding(result, SLV_FINDING_NEWER_RECORD, place_of(record),
                                  "a record that may end keys cannot be read, though %s; %s",
                                  record->why.message, record->why.hint);
        }
    }
}

static bool has_standing_record(const slv_newer_records *newer, const slv_keyring *keyring,
                                const newer_record *same_place)
{
    for (size_t i = 0; i < newer->all.count; i++) {
        const newer_record *record = slv_table_at(&newer->all, i);
        if (record->block == same_place->block && strcmp(record->tx_id, same_place->tx_id) == 0 &&
            !is_void(record, keyring)) {
            return true;
        }
    }
    return false;
}

bool slv_newer_records_next_void(slv_newer_records *newer, const slv_keyring *keyring,
                                 slv_audit_place *place)
{
    while (newer->checked < newer->all.count) {
        const newer_record *record = slv_table_at(&newer->all, newer->checked++);
        if (is_void(record, keyring) && !has_standing_record(newer, keyring, record)) {
            *place = place_of(record);
            return true;
        }
    }
    return false;
}
