/* Keeps one channel's files among those of a node that has several. */
#include "audit/input/sources.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <uthash.h>

#include "fabric/block_channel.h"
#include "fabric/block_file.h"

/* Tells which channel each file is of. A file that is taken for another channel's is left out, so
 * nothing that a member can get into a block has a say. In order, these do:
 *
 *  1. A node keeps the blockfile_NNNNNN of one channel in one folder.
 *  2. A block is of the channel of the block that its header follows.
 *  3. A configuration, or a transaction that a peer found valid, names its channel. */

/* The channel of a folder, or of the block with a header hash. */
typedef struct known {
    slv_view channel;
    UT_hash_handle hh;
} known;

typedef struct identifying {
    known *folders;
    known *headers;
    slv_arena *arena; /* has the entries and their keys */
    bool reads_to_the_end;
} identifying;

static void identifying_clear(identifying *so_far)
{
    HASH_CLEAR(hh, so_far->folders);
    HASH_CLEAR(hh, so_far->headers);
}

static slv_view look_up(known *table, slv_view key)
{
    known *found = NULL;
    if (key.len) {
        HASH_FIND(hh, table, key.data, key.len, found);
    }
    return found ? found->channel : SLV_EMPTY;
}

static slv_status remember(known **table, slv_view key, slv_view channel, slv_arena *arena,
                           slv_error *err)
{
    if (!key.len || !channel.len || look_up(*table, key).len) {
        return SLV_OK;
    }
    known *entry = SLV_ARENA_NEW(arena, known, 1);
    if (!entry) {
        return slv_fail_memory(err);
    }
    entry->channel = channel;
    HASH_ADD_KEYPTR(hh, *table, key.data, key.len, entry);
    return entry->hh.tbl ? SLV_OK : slv_fail_memory(err);
}

bool slv_source_is_numbered(const char *path)
{
    const char *slash = strrchr(path, '/');
    return fnmatch("blockfile_[0-9][0-9][0-9][0-9][0-9][0-9]", slash ? slash + 1 : path, 0) == 0;
}

/* Its folder's identity, however the path spells it. Empty unless a node named the file. */
static slv_view folder_of(const slv_source *source)
{
    return slv_source_is_numbered(source->path) ? SLV_VIEW_OF(source->folder) : SLV_EMPTY;
}

/* Leaves `channel` empty if the block does not tell. */
static slv_status ask_block(const identifying *so_far, const slv_block *block, slv_view *channel,
                            slv_error *err)
{
    *channel = look_up(so_far->headers, block->previous_hash);
    slv_view named = slv_block_proven_channel(block);
    if (channel->len || !named.len) {
        return SLV_OK;
    }
    bool intact;
    SLV_TRY(slv_block_check_data(block, &intact, err));
    return intact ? slv_arena_copy(so_far->arena, named, channel, err) : SLV_OK;
}

/* Reads at least until the channel is known, which nearly always takes one block. Gives the hash of
 * the last header that it read. Damage is reported when the file is read in earnest. */
static slv_status read_until_known(const identifying *so_far, slv_source *source,
                                   slv_view *last_header, slv_error *err)
{
    SLV_AUTO(slv_block_file_closep) slv_block_file *file = NULL;
    SLV_TRY(slv_block_file_open(source->path, &file, err));
    uint8_t hash[SLV_BLOCK_HASH_BYTES];
    slv_view last = SLV_EMPTY;
    while (!source->channel.len || so_far->reads_to_the_end) {
        const slv_block *block;
        slv_status status = slv_block_file_next(file, &block, err);
        if (!block) {
            SLV_TRY(status == SLV_E_FORMAT ? SLV_OK : status);
            break;
        }
        SLV_TRY(slv_block_hash_header(block, hash, err));
        last = SLV_VIEW_OF(hash);
        SLV_TRY(source->channel.len ? SLV_OK : ask_block(so_far, block, &source->channel, err));
    }
    return slv_arena_copy(so_far->arena, last, last_header, err);
}

static slv_status identify_all(slv_sources *sources, bool reads_to_the_end, slv_error *err)
{
    SLV_AUTO(identifying_clear)
    identifying so_far = {.arena = &sources->arena, .reads_to_the_end = reads_to_the_end};
    for (slv_source *source = sources->first; source; source = source->next) {
        slv_view last_header = SLV_EMPTY;
        source->channel = look_up(so_far.folders, folder_of(source));
        if (!source->channel.len || reads_to_the_end) {
            SLV_TRY(read_until_known(&so_far, source, &last_header, err));
        }
        SLV_TRY(remember(&so_far.folders, folder_of(source), source->channel, so_far.arena, err));
        SLV_TRY(remember(&so_far.headers, last_header, source->channel, so_far.arena, err));
    }
    /* A file that did not tell may come before one of its folder that did. */
    for (slv_source *source = sources->first; source; source = source->next) {
        if (!source->channel.len) {
            source->channel = look_up(so_far.folders, folder_of(source));
        }
    }
    return SLV_OK;
}

/* To learn which file a loose one follows takes the last header of each. That is worth a second
 * reading only where some file would be left out, and never for a node's own folders. */
static bool needs_last_headers(const slv_sources *sources)
{
    slv_view first = SLV_EMPTY;
    bool several = false;
    bool loose = false;
    for (const slv_source *source = sources->first; source; source = source->next) {
        first = first.len ? first : source->channel;
        several = several || (source->channel.len && !slv_view_equal(source->channel, first));
        loose = loose || !slv_source_is_numbered(source->path);
    }
    return several && loose;
}

static slv_status identify(slv_sources *sources, slv_error *err)
{
    SLV_TRY(identify_all(sources, false, err));
    return needs_last_headers(sources) ? identify_all(sources, true, err) : SLV_OK;
}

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
        if (slv_view_equal(channel, wanted)) {
            found = true;
        }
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

slv_status slv_sources_choose_channel(slv_sources *sources, const char *asked,
                                      const char *preferred, slv_audit_result *result,
                                      slv_error *err)
{
    SLV_TRY(identify(sources, err));
    SLV_AUTO(channels_clear) channels present = {0};
    for (const slv_source *source = sources->first; source; source = source->next) {
        note_channel(&present, source->channel);
    }
    if (present.count == 0 || (present.count == 1 && !asked)) {
        return SLV_OK;
    }
    if (!asked && !preferred) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("choose one with --channel NAME"),
                        "these blocks belong to several channels: %s",
                        slv_writer_text(&present.text));
    }
    slv_view wanted = slv_view_text(SLV_OR(asked, preferred));
    if (!keep_channel(sources, wanted, result)) {
        return slv_fail(err, SLV_E_NOT_FOUND, SLV_NO_HINT,
                        "there are no blocks of channel '%.*s' here, only of: %s", SLV_SHOW(wanted),
                        slv_writer_text(&present.text));
    }
    return SLV_OK;
}
