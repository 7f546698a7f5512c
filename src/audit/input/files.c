#include "audit/input/files.h"

#include <assert.h>

#include "audit/input/merge.h"
#include "base/file.h"
#include "base/pb.h"
#include "base/text.h"

#define SNAPSHOT_NOTE           "bootstrappingSnapshot.info"
#define SNAPSHOT_NOTE_MAX_BYTES SLV_KIB

/* A peer that joined from a snapshot notes, beside its block files, the block that they follow. */
static slv_status follow_snapshot(slv_audit *audit, slv_block_copy first, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    slv_write_path_beside(&path, first.origin, SNAPSHOT_NOTE);
    SLV_TRY(slv_writer_check(&path, err));
    SLV_AUTO(slv_writer_clear) slv_writer note = {0};
    slv_status status =
        slv_file_read_regular(slv_writer_text(&path), SNAPSHOT_NOTE_MAX_BYTES, &note, err);
    if (status != SLV_OK) {
        return status == SLV_E_NOT_FOUND ? SLV_OK : status;
    }
    uint64_t number;
    slv_view hash;
    if (SLV_PB_PARSE(slv_writer_view(&note), SNAPSHOT_NOTE, NULL,
                     SLV_PB_NUMBER(1, "last_block_num", &number),
                     SLV_PB_BYTES(2, "last_block_hash", &hash)) != SLV_OK ||
        hash.len != SLV_BLOCK_HASH_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("copy it from the peer again, or leave it out"),
                        "%s is damaged", slv_writer_text(&path));
    }
    if (number < first.block->number) {
        slv_audit_start_after(audit, number, hash.data);
    }
    return SLV_OK;
}

static slv_status fail_without_blocks(const slv_sources *sources, const slv_audit_result *result,
                                      slv_error *err)
{
    assert(sources->first); /* a path without a source has failed before */
    if (result->findings) {
        return slv_fail(err, SLV_E_FORMAT, SLV_HINT("copy or fetch the blocks again"),
                        "no block can be read: %s", result->findings->message);
    }
    return slv_fail(err, SLV_E_NOT_FOUND, SLV_HINT("copy or fetch the blocks again"),
                    "there is no whole block in %s", sources->first->path);
}

typedef struct feeding {
    const slv_audit_input *input;
    slv_merge merge;
    slv_block_copy next;
    uint64_t total_bytes;
} feeding;

static void feeding_clear(feeding *feed)
{
    slv_merge_clear(&feed->merge);
}

static slv_status fill(void *context, slv_batch *batch, slv_error *err)
{
    feeding *feed = context;
    const slv_audit_input *input = feed->input;
    while (feed->next.block && !slv_batch_is_full(batch)) {
        bool last = input->height && feed->next.block->number + 1 >= input->height;
        slv_batch_take(batch, feed->next.block, feed->next.bytes);
        feed->next.block = NULL;
        SLV_TRY(last ? SLV_OK : slv_merge_next(&feed->merge, &feed->next, err));
    }
    if (input->progress) {
        input->progress(feed->merge.bytes_passed, feed->total_bytes);
    }
    return SLV_OK;
}

static slv_status feed_all(slv_audit *audit, const slv_sources *sources,
                           const slv_audit_input *input, slv_audit_result *result, slv_error *err)
{
    SLV_AUTO(feeding_clear)
    feeding feed = {input, .merge = {.waiting = sources->first, .result = result}};
    for (const slv_source *source = sources->first; source; source = source->next) {
        feed.total_bytes += source->size;
    }
    SLV_TRY(slv_merge_next(&feed.merge, &feed.next, err));
    if (!feed.next.block) {
        return fail_without_blocks(sources, result, err);
    }
    if (feed.next.block->number > 0) {
        SLV_TRY(follow_snapshot(audit, feed.next, err));
    }
    return slv_audit_add_all(audit, (slv_batch_source){fill, &feed}, err);
}

slv_status slv_audit_feed_files(slv_audit *audit, const slv_audit_input *input,
                                const slv_trust *trust, slv_audit_result *result, slv_error *err)
{
    SLV_AUTO(slv_sources_clear) slv_sources sources = {0};
    SLV_TRY(slv_sources_find(input->paths, input->path_count, &sources, err));
    if (sources.unreadable_count) {
        slv_audit_add_notice(result, SLV_NOTICE_UNREADABLE_FILES,
                             "left out %zu file%s that may or may not hold blocks: %s",
                             sources.unreadable_count, slv_plural(sources.unreadable_count),
                             sources.unreadable.message);
    }
    SLV_TRY(slv_sources_choose_channel(&sources, input->channel, trust ? trust->channel : NULL,
                                       result, err));
    return feed_all(audit, &sources, input, result, err);
}
