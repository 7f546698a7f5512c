#include "audit/files.h"

#include "audit/merge.h"
#include "base/file.h"
#include "base/pb.h"
#include "base/text.h"

#define SNAPSHOT_NOTE           "bootstrappingSnapshot.info"
#define SNAPSHOT_NOTE_MAX_BYTES SLV_KIB

enum {
    CHANNELS_NAMED_MAX = 16
};

typedef struct channels {
    slv_view names[CHANNELS_NAMED_MAX];
    size_t count;
    slv_writer text; /* the names, for a message */
} channels;

static void channels_clear(channels *list)
{
    slv_writer_clear(&list->text);
}

static void note_channel(channels *list, slv_view name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (slv_view_equal(list->names[i], name)) {
            return;
        }
    }
    if (name.len && list->count < CHANNELS_NAMED_MAX) {
        slv_view shown = list->count + 1 < CHANNELS_NAMED_MAX ? name : SLV_LITERAL("...");
        slv_write_format(&list->text, "%s%.*s", list->count ? ", " : "", SLV_SHOW(shown));
        list->names[list->count++] = name;
    }
}

/* Drops the files of every other channel, and says whether any of this one is left. */
static bool keep_channel(slv_sources *sources, slv_view wanted, slv_audit_result *result)
{
    SLV_AUTO(channels_clear) channels others = {0};
    bool found = false;
    for (slv_source **link = &sources->first; *link;) {
        slv_view channel = (*link)->channel;
        found |= slv_view_equal(channel, wanted);
        if (channel.len && !slv_view_equal(channel, wanted)) {
            note_channel(&others, channel);
            *link = (*link)->next;
        } else {
            link = &(*link)->next;
        }
    }
    if (others.count) {
        slv_audit_add_notice(result, SLV_NOTICE_OTHER_CHANNELS,
                             "the files of other channels are left out: %s",
                             slv_writer_text(&others.text));
    }
    return found;
}

/* A lone channel is audited even if the trust file names another: that is then a finding. */
static slv_status choose_channel(slv_sources *sources, const char *asked, const slv_trust *trust,
                                 slv_audit_result *result, slv_error *err)
{
    SLV_AUTO(channels_clear) channels present = {0};
    for (const slv_source *source = sources->first; source; source = source->next) {
        note_channel(&present, source->channel);
    }
    if (present.count == 0 || (present.count == 1 && !asked)) {
        return SLV_OK;
    }
    if (!asked && !trust) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("choose one with --channel NAME"),
                        "these blocks belong to several channels: %s",
                        slv_writer_text(&present.text));
    }
    slv_view wanted = slv_view_text(asked ? asked : trust->channel);
    if (!keep_channel(sources, wanted, result)) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT,
                        "there are no blocks of channel '%.*s' here, only of: %s", SLV_SHOW(wanted),
                        slv_writer_text(&present.text));
    }
    return SLV_OK;
}

/* A peer that joined from a snapshot notes, beside its block files, the block that they follow. */
static slv_status follow_snapshot(slv_audit *audit, slv_block_copy first, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer path = {0};
    slv_write_path_beside(&path, first.origin, SNAPSHOT_NOTE);
    SLV_TRY(slv_writer_check(&path, err));
    SLV_AUTO(slv_writer_clear) slv_writer note = {0};
    slv_status status = slv_file_read(slv_writer_text(&path), SNAPSHOT_NOTE_MAX_BYTES, &note, err);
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
    SLV_TRY(choose_channel(&sources, input->channel, trust, result, err));
    return feed_all(audit, &sources, input, result, err);
}
