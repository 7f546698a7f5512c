#include "support/ledger.h"

#include <inttypes.h>

#include "fabric/block_writer.h"

test_ledger ledger_start(void)
{
    test_ledger ledger = {0};
    ledger_commit(&ledger, forge_config_envelope(FORGE_CHANNEL));
    return ledger;
}

void ledger_add_block(test_ledger *ledger, const slv_view *envelopes, size_t count, slv_view codes)
{
    assert_in_range(ledger->height, 0, LEDGER_BLOCKS_MAX - 1);
    slv_block_draft draft = {
        .number = ledger->height,
        .envelopes = envelopes,
        .envelope_count = count,
        .metadata[SLV_BLOCK_VALIDATION_CODES] = codes,
    };
    uint8_t previous[SLV_BLOCK_HASH_BYTES];
    if (ledger->height) {
        assert_ok(
            slv_block_hash_header(&ledger->blocks[ledger->height - 1], previous, &test_error));
        draft.previous_hash = SLV_VIEW_OF(previous);
    }
    slv_writer record = {0};
    slv_block *block = &ledger->blocks[ledger->height++];
    assert_ok(slv_block_build(&draft, &record, block, &test_error));
    assert_ok(slv_block_parse_record(forge_keep(&record), block, &test_error));
}

void ledger_add(test_ledger *ledger, slv_validation_code code, slv_view envelope)
{
    const uint8_t codes[] = {(uint8_t)code};
    ledger_add_block(ledger, &envelope, 1, SLV_VIEW_OF(codes));
}

void ledger_commit(test_ledger *ledger, slv_view envelope)
{
    ledger_add(ledger, SLV_TX_VALID, envelope);
}

void ledger_tamper(test_ledger *ledger, size_t block, const char *text)
{
    slv_view data = ledger->blocks[block].envelopes.rest.rest;
    uint8_t *found = memmem(data.data, data.len, text, strlen(text));
    assert_non_null(found);
    *found ^= 1;
}

const slv_audit_result *ledger_audit(const test_ledger *ledger, slv_audit_basis basis)
{
    static slv_audit_result result;
    slv_audit_result_clear(&result);
    SLV_AUTO(slv_audit_freep) slv_audit *audit = NULL;
    assert_ok(slv_audit_new(&basis, &result, &audit, &test_error));
    for (size_t i = ledger->first; i < ledger->height; i++) {
        assert_ok(slv_audit_add_blocks(audit, &ledger->blocks[i], 1, &test_error));
    }
    assert_ok(slv_audit_finish(audit, &test_error));

    const slv_audit_counts *counts = &result.transactions;
    uint64_t classed = 0;
    for (size_t i = 0; i < SLV_CLASSES; i++) {
        classed += counts->by_class[i];
    }
    assert_int_equal(classed, counts->valid);
    assert_int_equal(counts->valid + counts->invalid + counts->unvalidated, counts->total);
    return &result;
}

const char *findings_of(const slv_audit_result *result)
{
    slv_writer text = {0};
    for (const slv_finding *each = result->findings; each; each = each->next) {
        slv_write_format(&text, "%s%s@%" PRIu64, text.len ? " " : "", each->kind,
                         each->place.block);
    }
    return (const char *)forge_keep(&text).data;
}

const char *notices_of(const slv_audit_result *result)
{
    slv_writer text = {0};
    for (const slv_notice *each = result->notices; each; each = each->next) {
        slv_write_format(&text, "%s%s", text.len ? " " : "", each->kind);
    }
    return (const char *)forge_keep(&text).data;
}

const char *classes_of(const slv_audit_result *result)
{
    slv_writer text = {0};
    for (slv_seal_class each = 0; each < SLV_CLASSES; each++) {
        uint64_t count = result->transactions.by_class[each];
        if (count) {
            slv_write_format(&text, "%s%" PRIu64 " %s", text.len ? ", " : "", count,
                             slv_seal_class_name(each));
        }
    }
    return (const char *)forge_keep(&text).data;
}
