#include "tools/inspect/range_reader.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "base/log.h"
#include "client/registry.h"
#include "fabric/block_file.h"
#include "fabric/envelope.h"

#define NODE_FILE_PATTERN "*blockfile_[0-9][0-9][0-9][0-9][0-9][0-9]"
#define NODE_FILE_DIGITS  6
#define WARNINGS_SHOWN    10

void slv_range_reader_clear(slv_range_reader *reader)
{
    slv_merge_clear(&reader->merge);
    slv_sources_clear(&reader->sources);
    slv_audit_result_clear(&reader->trouble);
    slv_writer_clear(&reader->fetched);
}

/* A node's file ends where its next one starts, so one block of a long ledger costs one file. */
static bool ends_before(const slv_source *source, uint64_t number)
{
    if (fnmatch(NODE_FILE_PATTERN, source->path, 0) != 0) {
        return false;
    }
    size_t len = strlen(source->path);
    for (const slv_source *later = source->next; later && later->first_block <= number;
         later = later->next) {
        if (later->first_block > source->first_block && strcmp(later->path, source->path) > 0 &&
            strlen(later->path) == len &&
            strncmp(later->path, source->path, len - NODE_FILE_DIGITS) == 0) {
            return true;
        }
    }
    return false;
}

slv_status slv_range_reader_open(slv_range_reader *reader, slv_error *err)
{
    const slv_audit_input *input = reader->input;
    if (input->peer) {
        return slv_gateway_height(input->peer, &reader->peer_height, err);
    }
    SLV_AUTO(slv_audit_result_clear) slv_audit_result unshown = {0};
    SLV_TRY(slv_sources_find(input->paths, input->path_count, &reader->sources, err));
    SLV_TRY(slv_sources_choose_channel(&reader->sources, input->channel, NULL, &unshown, err));
    for (slv_source **link = &reader->sources.first; *link;) {
        slv_source *source = *link;
        if (ends_before(source, reader->first)) {
            *link = source->next;
        } else {
            link = &source->next;
        }
    }
    reader->merge = (slv_merge){.waiting = reader->sources.first, .result = &reader->trouble};
    return SLV_OK;
}

slv_status slv_range_reader_is_one_fetched_block(const slv_range_reader *reader, bool *is,
                                                 slv_error *err)
{
    const slv_source *only = reader->sources.first;
    *is = false;
    if (only && reader->input->path_count == 1 &&
        strcmp(only->path, reader->input->paths[0]) == 0) {
        SLV_AUTO(slv_block_file_closep) slv_block_file *file = NULL;
        SLV_TRY(slv_block_file_open(only->path, &file, err));
        *is = slv_block_file_is_single(file);
    }
    return SLV_OK;
}

/* The sandbox has no index, and a channel's policy may keep a reader from Fabric's. */
slv_status slv_range_reader_seek(slv_range_reader *reader, slv_view tx_id, slv_error *err)
{
    if (!reader->input->peer) {
        return SLV_OK;
    }
    const slv_registry_client registry = {.gateway = reader->input->peer};
    slv_error why;
    uint64_t number;
    slv_status status = slv_registry_block_of(&registry, tx_id, true, &number, &why);
    if (status == SLV_OK) {
        reader->first = reader->last = number;
    } else if (strstr(why.message, "no such transaction ID")) {
        reader->ended = true;
    } else if (status == SLV_E_NOT_FOUND) {
        return slv_fail(err, status, why.hint, "%s", why.message);
    }
    return SLV_OK;
}

/* Up to the height that the peer had at the start. */
static slv_status next_from_peer(slv_range_reader *reader, const slv_block **block, slv_error *err)
{
    slv_gateway *peer = reader->input->peer;
    if (reader->first >= reader->peer_height) {
        return SLV_OK;
    }
    if (!reader->subscribed) {
        reader->subscribed = true;
        reader->last = reader->last < reader->peer_height ? reader->last : reader->peer_height - 1;
        SLV_TRY(slv_gateway_subscribe(peer, reader->first, reader->last, err));
    }
    slv_writer_truncate(&reader->fetched, 0);
    SLV_TRY(slv_gateway_await_block(peer, &reader->fetched, &reader->block, err));
    *block = &reader->block;
    return SLV_OK;
}

static slv_status next_from_files(slv_range_reader *reader, const slv_block **block, slv_error *err)
{
    slv_block_copy next;
    do {
        SLV_TRY(slv_merge_next(&reader->merge, &next, err));
    } while (next.block && next.block->number < reader->first);
    *block = next.block && next.block->number <= reader->last ? next.block : NULL;
    return reader->trouble.failed ? slv_fail_memory(err) : SLV_OK;
}

slv_status slv_range_reader_next(slv_range_reader *reader, const slv_block **block, slv_error *err)
{
    *block = NULL;
    if (!reader->ended) {
        SLV_TRY(reader->input->peer ? next_from_peer(reader, block, err)
                                    : next_from_files(reader, block, err));
    }
    reader->ended = !*block || (*block)->number == reader->last;
    if (!reader->ended) {
        reader->first = (*block)->number + 1;
    }
    return SLV_OK;
}

void slv_range_reader_find_genesis(const slv_audit_input *input, slv_writer *genesis,
                                   slv_writer *channel)
{
    SLV_AUTO(slv_range_reader_clear) slv_range_reader reader = {.input = input};
    const slv_block *block = NULL;
    uint8_t hash[SLV_BLOCK_HASH_BYTES];
    if (slv_range_reader_open(&reader, NULL) == SLV_OK &&
        slv_range_reader_next(&reader, &block, NULL) == SLV_OK && block &&
        slv_block_hash_header(block, hash, NULL) == SLV_OK) {
        slv_write(genesis, SLV_VIEW_OF(hash));
        slv_write(channel, slv_block_channel(block));
    }
}

static void warn_of(const slv_finding *finding)
{
    if (strcmp(finding->kind, SLV_FINDING_CONFLICTING_BLOCKS) == 0) {
        slv_log_warning("block %" PRIu64 ": %s", finding->place.block, finding->message);
    } else {
        slv_log_warning("%s", finding->message);
    }
}

slv_status slv_range_reader_report(const slv_range_reader *reader, bool damage_matters,
                                   slv_error *err)
{
    if (reader->sources.unreadable_count) {
        slv_log_warning("some files were left out: %s", reader->sources.unreadable.message);
    }
    for (const slv_notice *notice = reader->trouble.notices; notice; notice = notice->next) {
        slv_log_warning("%s", notice->message);
    }
    const slv_finding *damage = NULL;
    uint64_t shown = 0;
    for (const slv_finding *finding = reader->trouble.findings; finding; finding = finding->next) {
        if (damage_matters && !damage && strcmp(finding->kind, SLV_FINDING_DAMAGED_FILE) == 0) {
            damage = finding;
        } else if (shown < WARNINGS_SHOWN) {
            warn_of(finding);
            shown++;
        }
    }
    uint64_t more = reader->trouble.finding_count - shown - (damage != NULL);
    if (more) {
        slv_log_warning("and %" PRIu64 " more, which `selvage audit` names", more);
    }
    return damage ? slv_fail(err, SLV_E_FORMAT, SLV_HINT("copy or fetch the blocks again"), "%s",
                             damage->message)
                  : SLV_OK;
}
