#include "audit/checks/chain.h"

#include <inttypes.h>

#include "base/encoding.h"
#include "base/text.h"
#include "fabric/envelope.h"

static void report_gap(slv_audit_result *result, uint64_t first, uint64_t last)
{
    slv_audit_place place = {.block = first};
    if (first == last) {
        slv_audit_add_finding(result, SLV_FINDING_MISSING_BLOCKS, place,
                              "block %" PRIu64 " is missing", first);
    } else {
        slv_audit_add_finding(result, SLV_FINDING_MISSING_BLOCKS, place,
                              "blocks %" PRIu64 " to %" PRIu64 " are missing", first, last);
    }
}

static void check_link(slv_audit_result *result, const slv_block *block)
{
    slv_view tip_hash = SLV_VIEW_OF(result->tip_hash);
    if (block->number > result->height) {
        report_gap(result, result->height, block->number - 1);
    } else if (!slv_view_equal(block->previous_hash, tip_hash)) {
        slv_audit_add_finding(
            result, SLV_FINDING_BROKEN_CHAIN, (slv_audit_place){.block = block->number},
            "it follows a block with the hash %s, but block %" PRIu64 " has %s",
            slv_hex(block->previous_hash).text, block->number - 1, slv_hex(tip_hash).text);
    }
}

slv_status slv_chain_extend(slv_audit_result *result, const slv_block *block, bool data_intact,
                            slv_error *err)
{
    slv_audit_place place = {.block = block->number};
    if (result->height) {
        check_link(result, block);
    }
    if (!data_intact) {
        slv_audit_add_finding(result, SLV_FINDING_BAD_DATA_HASH, place,
                              "its transactions do not have the hash that its header records");
    }
    if (block->codes.len && block->codes.len != block->envelopes.count) {
        slv_audit_add_finding(result, SLV_FINDING_BAD_VALIDATION_CODES, place,
                              "it has %zu validation code%s for %zu transaction%s",
                              block->codes.len, slv_plural(block->codes.len),
                              block->envelopes.count, slv_plural(block->envelopes.count));
    }
    if (result->blocks++ == 0) {
        result->first_block = block->number;
    }
    result->height = block->number + 1;
    return slv_block_hash_header(block, result->tip_hash, err);
}

/* Honest peers may differ on why a transaction is invalid, and an orderer does not know. */
static bool validity_differs(slv_validation_code one, slv_validation_code other)
{
    return one != SLV_TX_NOT_VALIDATED && other != SLV_TX_NOT_VALIDATED &&
           (one == SLV_TX_VALID) != (other == SLV_TX_VALID);
}

/* What the first difference is about, or NULL. Metadata is left out: each node has its own. */
static const char *find_difference(const slv_block *one, const slv_block *other, slv_view *tx_id)
{
    if (one->envelopes.count != other->envelopes.count) {
        return "the number of transactions";
    }
    slv_block_list ours = one->envelopes;
    slv_block_list theirs = other->envelopes;
    slv_view our;
    slv_view their;
    for (size_t i = 0; slv_block_list_next(&ours, &our) && slv_block_list_next(&theirs, &their);
         i++) {
        bool same = slv_view_equal(our, their);
        if (!same || validity_differs(slv_block_code(one, i), slv_block_code(other, i))) {
            *tx_id = slv_envelope_tx_id(our);
            return same ? "whether this transaction is valid" : "this transaction's content";
        }
    }
    bool same_header = slv_view_equal(one->previous_hash, other->previous_hash) &&
                       slv_view_equal(one->data_hash, other->data_hash);
    return same_header ? NULL : "the block's header";
}

void slv_chain_compare(slv_audit_result *result, slv_block_copy one, slv_block_copy other)
{
    slv_audit_place place = {.block = one.block->number};
    const char *subject = find_difference(one.block, other.block, &place.tx_id);
    if (subject) {
        slv_audit_add_finding(result, SLV_FINDING_CONFLICTING_BLOCKS, place,
                              "%s and %s disagree on %s", one.origin, other.origin, subject);
    }
}
