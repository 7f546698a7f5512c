#include "audit/statistics/timeline.h"

#include "audit/statistics/tx_details.h"
#include "base/clock.h"

#define BEFORE_FABRIC_S INT64_C(1451606400) /* 2016-01-01T00:00:00Z */

static void note_time(slv_timeline *timeline, int64_t claimed_s)
{
    if (claimed_s < BEFORE_FABRIC_S || claimed_s > timeline->now_s + SLV_DAY_S) {
        timeline->impossible_times++;
    } else if (!timeline->block.time_s) {
        timeline->block.time_s = claimed_s;
    }
}

static slv_status see_transaction(void *context, const slv_audited *transaction, slv_error *err)
{
    (void)err;
    slv_timeline *timeline = context;
    slv_span *block = &timeline->block;
    const slv_tx_details claimed = slv_tx_details_of(transaction->envelope);
    block->bytes += transaction->envelope.len;
    block->signature_bytes += claimed.signature_bytes;
    if (transaction->code != SLV_TX_VALID) {
        return SLV_OK;
    }
    if (claimed.readable) {
        note_time(timeline, claimed.header.time_s);
    }
    if (transaction->entry == SLV_NO_ENTRY) {
        block->by_class[transaction->seal_class]++;
    }
    return SLV_OK;
}

static void extend(slv_span *span, const slv_span *later)
{
    span->blocks += later->blocks;
    span->last_block = later->last_block;
    span->time_s = span->time_s ? span->time_s : later->time_s;
    span->bytes += later->bytes;
    span->signature_bytes += later->signature_bytes;
    for (slv_seal_class each = 0; each < SLV_CLASSES; each++) {
        span->by_class[each] += later->by_class[each];
    }
}

static void join_pairs(slv_timeline *timeline)
{
    timeline->count /= 2;
    timeline->doublings++;
    for (size_t i = 0; i < timeline->count; i++) {
        timeline->spans[i] = timeline->spans[2 * i];
        extend(&timeline->spans[i], &timeline->spans[2 * i + 1]);
    }
}

static slv_status see_block(void *context, const slv_block *block, slv_audit_result *result,
                            slv_error *err)
{
    (void)result, (void)err;
    slv_timeline *timeline = context;
    slv_span read = timeline->block;
    timeline->block = (slv_span){0};
    read.blocks = 1;
    read.first_block = read.last_block = block->number;

    slv_span *last = timeline->count ? &timeline->spans[timeline->count - 1] : NULL;
    if (last && last->blocks >> timeline->doublings == 0) {
        extend(last, &read);
        return SLV_OK;
    }
    if (timeline->count == SLV_TIMELINE_SPANS) {
        join_pairs(timeline);
    }
    timeline->spans[timeline->count++] = read;
    return SLV_OK;
}

static slv_status add_final_classes(void *context, const slv_audit_tables *kept,
                                    slv_audit_result *result, slv_error *err)
{
    (void)result, (void)err;
    const slv_tx_index *index = kept->index;
    slv_timeline *timeline = context;
    slv_span *span = timeline->spans;
    for (size_t i = 0; i < index->count; i++) {
        const slv_tx_entry *entry = slv_tx_index_at(index, i);
        while (entry->block > span->last_block) {
            span++;
        }
        span->by_class[entry->seal_class]++;
    }
    return SLV_OK;
}

slv_audit_observer slv_timeline_observer(slv_timeline *timeline)
{
    return (slv_audit_observer){.context = timeline,
                                .transaction = see_transaction,
                                .block = see_block,
                                .finish = add_final_classes};
}
