#include "audit/statistics/coverage.h"

#include "audit/checks/examined.h"
#include "fabric/lifecycle.h"

/* Anyone can claim roll-up mode, so such a write counts as sealed only once that is proven. */
typedef struct awaiting_write {
    uint32_t entry;
    uint32_t chaincode;
} awaiting_write;

slv_status slv_coverage_init(slv_coverage *coverage, const slv_trust *trust, slv_error *err)
{
    const slv_table_shape shape = {"chaincodes", sizeof(slv_open_chaincode),
                                   SLV_COVERAGE_NAME_BYTES};
    const slv_table_shape msps = {"organisations", sizeof(slv_excused_msp),
                                  SLV_COVERAGE_NAME_BYTES};
    coverage->trust = trust;
    SLV_TRY(slv_table_init(&coverage->excused, msps, NULL, err));
    return slv_table_init(&coverage->chaincodes, shape, NULL, err);
}

void slv_coverage_clear(slv_coverage *coverage)
{
    slv_table_clear(&coverage->chaincodes);
    slv_table_clear(&coverage->excused);
    slv_writer_clear(&coverage->awaiting);
}

bool slv_coverage_is_vital(const slv_trust *trust, slv_view name)
{
    return slv_trust_has_rule(trust, name) || slv_view_is(name, SLV_LIFECYCLE);
}

static slv_status count_write(slv_coverage *coverage, slv_view name, const slv_audited *tx,
                              slv_error *err)
{
    slv_table *all = &coverage->chaincodes;
    const slv_view kept = slv_view_head(name, SLV_COVERAGE_NAME_BYTES);
    slv_open_chaincode first = {.name_len = kept.len};
    if (kept.len) {
        memcpy(first.name, kept.data, kept.len);
    }
    slv_open_chaincode *known = slv_table_find(all, first.name);
    if (!known && all->count >= SLV_COVERAGE_CHAINCODES_MAX &&
        !slv_coverage_is_vital(coverage->trust, name)) {
        coverage->more_chaincodes = true;
        return SLV_OK;
    }
    if (!known) {
        SLV_TRY(slv_table_add(all, &first, err));
        known = slv_table_at(all, all->count - 1);
    }
    if (tx->seal_class == SLV_CLASS_PENDING && tx->entry != SLV_NO_ENTRY) {
        const slv_open_chaincode *start = slv_table_at(all, 0);
        const awaiting_write write = {(uint32_t)tx->entry, (uint32_t)(known - start)};
        slv_write(&coverage->awaiting, SLV_VIEW(&write, sizeof write));
    } else if (!slv_seal_class_is_good(tx->seal_class)) {
        known->unsealed++;
    }
    return slv_writer_check(&coverage->awaiting, err);
}

static slv_status count_open(slv_coverage *coverage, const slv_audited *tx, slv_effects rest,
                             slv_error *err)
{
    bool writes = false;
    bool event_is_counted = false;
    for (slv_view name; slv_effects_next_chaincode(&rest, &name);) {
        bool has_event = slv_view_equal(name, rest.event_chaincode);
        if (!slv_view_is(name, coverage->trust->registry) && !(has_event && event_is_counted)) {
            SLV_TRY(count_write(coverage, name, tx, err));
            if (has_event) {
                event_is_counted = true;
            }
            writes = true;
        }
    }
    coverage->open_writes += writes;
    return SLV_OK;
}

/* An excused endorsement can claim any MSP. Past the limit, it is only in the audit's total. */
static slv_status count_excused(slv_table *all, slv_view msp_id, slv_error *err)
{
    const slv_view kept = slv_view_head(msp_id, SLV_COVERAGE_NAME_BYTES);
    slv_excused_msp first = {.msp_id_len = kept.len, .endorsements = 1};
    if (kept.len) {
        memcpy(first.msp_id, kept.data, kept.len);
    }
    slv_excused_msp *known = slv_table_find(all, first.msp_id);
    if (known) {
        known->endorsements++;
    }
    return known || all->count >= SLV_COVERAGE_MSPS_MAX ? SLV_OK : slv_table_add(all, &first, err);
}

static slv_status count_left_out(slv_coverage *coverage, const slv_judged *judged, slv_error *err)
{
    const slv_judged_endorsements *all = judged->endorsements;
    if (judged->kind == SLV_REQUEST_SEAL) {
        coverage->request_only++;
    } else if (all->count == 0) {
        coverage->transaction_only++;
    }
    for (const slv_judged_endorsement *at = all->each; at < all->each + all->count; at++) {
        if (!at->credential) {
            SLV_TRY(count_excused(&coverage->excused, at->endorsed.endorser.msp_id, err));
        }
    }
    return SLV_OK;
}

/* One whose update cannot be read has no verdict, and needed a seal all the same. */
static void count_configuration(slv_coverage *coverage, const slv_audited *tx)
{
    const slv_seal_due due = tx->judged->entry.due;
    if (slv_rules_cover_configuration(coverage->trust, tx->block) && due != SLV_DUE_EXEMPT &&
        due != SLV_DUE_UNLISTED_MSP) {
        coverage->required++;
        coverage->required_updates++;
    } else if (tx->block > 0) {
        coverage->open_updates++;
    }
}

static slv_status see_transaction(void *context, const slv_audited *tx, slv_error *err)
{
    slv_coverage *coverage = context;
    const slv_examined *examined = tx->examined;
    if (!tx->judged) {
        return SLV_OK; /* it is invalid */
    }
    if (examined->parsed && !slv_examined_is_call(examined)) {
        count_configuration(coverage, tx);
        return SLV_OK;
    }
    if (tx->judged->endorsements) {
        SLV_TRY(count_left_out(coverage, tx->judged, err));
    }
    if (!slv_call_needs_seal(&examined->requirement, examined->namespaces_are_sound)) {
        return count_open(coverage, tx, examined->effects, err);
    }
    coverage->required++;
    return SLV_OK;
}

/* One that is not in the index has a false id or a repeated one, so its seal is not good. */
static slv_status count_good(void *context, const slv_audit_tables *kept, slv_audit_result *result,
                             slv_error *err)
{
    (void)result, (void)err;
    const slv_tx_index *index = kept->index;
    slv_coverage *coverage = context;
    for (size_t i = 0; i < index->count; i++) {
        const slv_tx_entry *entry = slv_tx_index_at(index, i);
        if (entry->due == SLV_DUE_REQUIRED && slv_seal_class_is_good(entry->seal_class)) {
            coverage->required_good++;
        }
    }
    const awaiting_write *writes = (const void *)coverage->awaiting.data;
    for (size_t i = 0; i < coverage->awaiting.len / sizeof *writes; i++) {
        slv_open_chaincode *chaincode = slv_table_at(&coverage->chaincodes, writes[i].chaincode);
        chaincode->unsealed +=
            !slv_seal_class_is_good(slv_tx_index_at(index, writes[i].entry)->seal_class);
    }
    return SLV_OK;
}

slv_audit_observer slv_coverage_observer(slv_coverage *coverage)
{
    return (slv_audit_observer){
        .context = coverage, .transaction = see_transaction, .finish = count_good};
}
