#include "audit/input/merge.h"

#include <inttypes.h>
#include <stdlib.h>

#include <utlist.h>

#include "base/text.h"
#include "fabric/block_file.h"

typedef struct slv_merge_cursor {
    slv_block_file *file;
    slv_block_copy at; /* `block` is NULL once the file has ended */
    uint64_t passed;
    bool spent; /* `at` was given out or compared */
    struct slv_merge_cursor *next;
} cursor;

static void close_cursor(slv_merge *merge, cursor *done)
{
    LL_DELETE(merge->cursors, done);
    slv_block_file_close(done->file);
    free(done);
}

void slv_merge_clear(slv_merge *merge)
{
    while (merge->cursors) {
        close_cursor(merge, merge->cursors);
    }
}

/* Damage ends a file, since no length after it can be believed; the other files go on. */
static slv_status advance(slv_merge *merge, cursor *reader, slv_error *err)
{
    uint64_t expected = reader->at.block ? reader->at.block->number + 1 : SLV_AUDIT_NO_BLOCK;
    slv_error why = {0};
    slv_status status = slv_block_file_next(reader->file, &reader->at.block, &why);
    slv_block_file_position position = slv_block_file_tell(reader->file);
    uint64_t unread = position.size - position.offset;
    uint64_t passed = reader->at.block ? position.offset : position.size;
    merge->bytes_passed += passed - reader->passed;
    reader->passed = passed;
    reader->spent = false;
    if (status == SLV_E_FORMAT) {
        slv_audit_add_finding(
            merge->result, SLV_FINDING_DAMAGED_FILE, (slv_audit_place){.block = expected},
            "%s; the %" PRIu64 " bytes from there on are not read", why.message, unread);
    } else if (status != SLV_OK) {
        return slv_fail(err, status, why.hint, "%s", why.message);
    } else if (position.torn) {
        slv_audit_add_notice(merge->result, SLV_NOTICE_TORN_TAIL,
                             "%s ends in an unfinished record (%" PRIu64
                             " byte%s at offset %" PRIu64
                             "), as a running or crashed node leaves it",
                             reader->at.origin, unread, slv_plural(unread), position.offset);
    }
    if (!reader->at.block) {
        close_cursor(merge, reader);
    }
    return SLV_OK;
}

static slv_status open_next(slv_merge *merge, slv_error *err)
{
    cursor *reader = calloc(1, sizeof *reader);
    if (!reader) {
        return slv_fail_memory(err);
    }
    LL_APPEND(merge->cursors, reader);
    reader->at.origin = merge->waiting->path;
    merge->waiting = merge->waiting->next;
    SLV_TRY(slv_block_file_open(reader->at.origin, &reader->file, err));
    reader->at.bytes = slv_block_file_buffer(reader->file);
    return advance(merge, reader, err);
}

static bool comes_before(const slv_block *a, const slv_block *b)
{
    if (a->number != b->number) {
        return a->number < b->number;
    }
    return slv_block_code(a, 0) != SLV_TX_NOT_VALIDATED &&
           slv_block_code(b, 0) == SLV_TX_NOT_VALIDATED;
}

static const cursor *best_cursor(const slv_merge *merge)
{
    const cursor *best = merge->cursors;
    for (const cursor *other = best; other; other = other->next) {
        best = comes_before(other->at.block, best->at.block) ? other : best;
    }
    return best;
}

static slv_status refill(slv_merge *merge, slv_error *err)
{
    for (cursor *reader = merge->cursors, *following; reader; reader = following) {
        following = reader->next;
        if (reader->spent) {
            SLV_TRY(advance(merge, reader, err));
        }
    }
    while (merge->waiting && (!merge->cursors || merge->waiting->first_block <=
                                                     best_cursor(merge)->at.block->number)) {
        SLV_TRY(open_next(merge, err));
    }
    return SLV_OK;
}

slv_status slv_merge_next(slv_merge *merge, slv_block_copy *next, slv_error *err)
{
    SLV_TRY(refill(merge, err));
    const cursor *best = best_cursor(merge);
    if (!best) {
        *next = (slv_block_copy){0};
        return SLV_OK;
    }
    for (cursor *reader = merge->cursors; reader; reader = reader->next) {
        reader->spent = reader->at.block->number == best->at.block->number;
        if (reader->spent && reader != best) {
            slv_chain_compare(merge->result, best->at, reader->at);
        }
    }
    *next = best->at;
    return SLV_OK;
}
