/* The public calls of <selvage/audit.h>. */
#include <selvage/audit.h>

#include <inttypes.h>
#include <stdlib.h>

#include "api/input.h"
#include "audit/checked_audit.h"
#include "audit/findings/verdict.h"
#include "audit/input/files.h"
#include "fabric/block_file.h"

struct slv_auditor {
    slv_arena arena; /* the checkpoints */
    slv_history history;
    slv_coverage coverage;
    slv_audit_observer coverage_observer;
    slv_audit_basis basis;
    slv_audit_result result;
    slv_checked_audit checked;
    slv_error failure; /* the first, which every later call repeats */

    const char *line; /* of the verdict; NULL until the audit has been finished */
    slv_audit_verdict verdict;
    slv_writer lists[SLV_LIST_CAVEATS + 1]; /* of slv_auditor_item, by slv_auditor_list */
};

SLV_DEFINE_AUTO(slv_auditor, slv_auditor_free)

slv_status slv_auditor_new(const slv_trust *trust, const slv_view *checkpoints,
                           size_t checkpoint_count, unsigned flags, size_t threads,
                           slv_auditor **auditor, slv_error *err)
{
    if (flags & ~(unsigned)SLV_AUDIT_CLASSICAL) {
        return slv_fail(err, SLV_E_UNSUPPORTED, SLV_NO_HINT, "unknown flags in %#x", flags);
    }
    if (threads > SLV_THREADS_MAX) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "more than %d threads", SLV_THREADS_MAX);
    }
    if (checkpoint_count && !trust) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("its witness must chain to a root"),
                        "a checkpoint needs a trust file");
    }
    SLV_AUTO(slv_auditor_freep) slv_auditor *made = calloc(1, sizeof *made);
    if (!made) {
        return slv_fail_memory(err);
    }
    if (checkpoint_count) {
        SLV_TRY(slv_input_read_checkpoints(checkpoints, checkpoint_count, &made->arena,
                                           &made->history.checkpoints, err));
        made->history.checkpoint_count = checkpoint_count;
        made->basis.history = &made->history;
    }
    if (trust) {
        SLV_TRY(slv_coverage_init(&made->coverage, trust, err));
        made->coverage_observer = slv_coverage_observer(&made->coverage);
        made->basis.observers = &made->coverage_observer;
        made->basis.trust = trust;
    }
    SLV_TRY(slv_thread_pool_new(threads ? threads : slv_core_count(), &made->basis.pool, err));
    SLV_TRY(slv_checked_audit_init(&made->checked, &made->basis, flags & SLV_AUDIT_CLASSICAL,
                                   &made->result, err));
    *auditor = SLV_TAKE(made);
    return SLV_OK;
}

void slv_auditor_free(slv_auditor *auditor)
{
    if (!auditor) {
        return;
    }
    for (size_t i = 0; i < SLV_COUNT(auditor->lists); i++) {
        slv_writer_clear(&auditor->lists[i]);
    }
    slv_audit_verdict_clear(&auditor->verdict);
    slv_checked_audit_clear(&auditor->checked);
    slv_thread_pool_free(auditor->basis.pool);
    slv_audit_result_clear(&auditor->result);
    slv_coverage_clear(&auditor->coverage);
    slv_history_clear(&auditor->history);
    slv_arena_clear(&auditor->arena);
    free(auditor);
}

/* Takes the outcome of a step that wrote to `failure`, and keeps it if it is one. */
static slv_status remember(slv_auditor *auditor, slv_status status, slv_error *err)
{
    auditor->failure.status = status;
    if (status != SLV_OK && err) {
        *err = auditor->failure;
    }
    return status;
}

static slv_status check_open(slv_auditor *auditor, slv_error *err)
{
    if (auditor->line && auditor->failure.status == SLV_OK) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("make a new auditor"),
                        "the audit has been finished");
    }
    return remember(auditor, auditor->failure.status, err);
}

static slv_status add_block(slv_auditor *auditor, slv_view bytes, slv_error *err)
{
    slv_block block;
    SLV_TRY(slv_input_check_size(bytes, "the block", SLV_BLOCK_MAX_BYTES, err));
    SLV_TRY_IN(slv_block_parse(bytes, &block, err), err, "in place of block %" PRIu64,
               auditor->result.height);
    return slv_audit_add_blocks(auditor->checked.audit, &block, 1, err);
}

slv_status slv_auditor_add_block(slv_auditor *auditor, slv_view block, slv_error *err)
{
    SLV_TRY(check_open(auditor, err));
    return remember(auditor, add_block(auditor, block, &auditor->failure), err);
}

static slv_status add_paths(slv_auditor *auditor, const slv_audit_input *input, slv_error *err)
{
    if (input->path_count == 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "name the blocks to audit");
    }
    if (auditor->result.blocks) {
        return slv_fail(err, SLV_E_USAGE, SLV_HINT("give all paths in one call"),
                        "paths must come before any other blocks");
    }
    return slv_audit_feed_files(auditor->checked.audit, input, auditor->basis.trust,
                                &auditor->result, err);
}

slv_status slv_auditor_add_paths(slv_auditor *auditor, const char *const *paths, size_t path_count,
                                 const char *channel, slv_error *err)
{
    SLV_TRY(check_open(auditor, err));
    const slv_audit_input input = {.paths = paths, .path_count = path_count, .channel = channel};
    return remember(auditor, add_paths(auditor, &input, &auditor->failure), err);
}

static void add_item(slv_auditor *auditor, slv_auditor_list list, const char *kind,
                     const char *message, slv_audit_place place)
{
    const slv_auditor_item item = {kind, message, place.block, place.tx_id};
    slv_write(&auditor->lists[list], SLV_VIEW(&item, sizeof item));
}

static slv_status make_lists(slv_auditor *auditor, slv_error *err)
{
    const slv_audit_result *result = &auditor->result;
    const slv_audit_place nowhere = {.block = SLV_AUDIT_NO_BLOCK};
    for (const slv_finding *at = result->findings; at; at = at->next) {
        add_item(auditor, SLV_LIST_FINDINGS, at->kind, at->message, at->place);
    }
    for (size_t i = 0; i < result->acknowledged.entries.count; i++) {
        const slv_acknowledgement *entry = &result->acknowledged.entries.each[i];
        add_item(auditor,
                 result->acknowledged.matched[i] ? SLV_LIST_ACKNOWLEDGED : SLV_LIST_UNMATCHED,
                 entry->kind, entry->reason,
                 (slv_audit_place){entry->block, slv_view_text(entry->tx_id)});
    }
    for (const slv_notice *at = result->notices; at; at = at->next) {
        add_item(auditor, SLV_LIST_NOTICES, at->kind, at->message, nowhere);
    }
    for (size_t i = 0; i < auditor->verdict.caveat_count; i++) {
        slv_caveat *caveat = &auditor->verdict.caveats[i];
        add_item(auditor, SLV_LIST_CAVEATS, caveat->kind, slv_writer_text(&caveat->message),
                 nowhere);
    }
    for (size_t i = 0; i < SLV_COUNT(auditor->lists); i++) {
        SLV_TRY(slv_writer_check(&auditor->lists[i], err));
    }
    return SLV_OK;
}

static slv_status finish(slv_auditor *auditor, slv_error *err)
{
    if (auditor->result.blocks == 0) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "no block was given to audit");
    }
    SLV_TRY(slv_audit_finish(auditor->checked.audit, err));
    SLV_TRY(slv_audit_verdict_init(&auditor->verdict, &auditor->result, &auditor->basis,
                                   &auditor->coverage, err));
    SLV_TRY(make_lists(auditor, err));
    auditor->line = slv_writer_text(&auditor->verdict.line);
    return slv_audit_conclude(&auditor->result, err);
}

slv_status slv_auditor_finish(slv_auditor *auditor, slv_error *err)
{
    SLV_TRY(check_open(auditor, err));
    return remember(auditor, finish(auditor, &auditor->failure), err);
}

const char *slv_auditor_verdict(const slv_auditor *auditor)
{
    return auditor->line;
}

uint64_t slv_auditor_count(const slv_auditor *auditor, slv_auditor_counter counter)
{
    const slv_audit_result *result = &auditor->result;
    const slv_audit_counts *counts = &result->transactions;
    const uint64_t values[] = {
        [SLV_COUNT_BLOCKS] = result->blocks,
        [SLV_COUNT_HEIGHT] = result->height,
        [SLV_COUNT_TRANSACTIONS] = counts->total,
        [SLV_COUNT_VALID] = counts->valid,
        [SLV_COUNT_INVALID] = counts->invalid,
        [SLV_COUNT_UNVALIDATED] = counts->unvalidated,
        [SLV_COUNT_VERIFIED] = counts->by_class[SLV_CLASS_VERIFIED],
        [SLV_COUNT_CLASSICAL] = counts->by_class[SLV_CLASS_CLASSICAL],
        [SLV_COUNT_PENDING] = counts->by_class[SLV_CLASS_PENDING],
        [SLV_COUNT_UNSEALED] = counts->by_class[SLV_CLASS_UNSEALED],
        [SLV_COUNT_REJECTED] = counts->by_class[SLV_CLASS_REJECTED],
        [SLV_COUNT_UNCHECKED] = counts->by_class[SLV_CLASS_UNCHECKED],
        [SLV_COUNT_REQUIRED] = auditor->coverage.required,
        [SLV_COUNT_REQUIRED_GOOD] = auditor->coverage.required_good,
        [SLV_COUNT_EXEMPT_WRITES] = counts->exempt_writes,
        [SLV_COUNT_UNLISTED_MSP_WRITES] = counts->unlisted_msp_writes,
        [SLV_COUNT_FINDINGS] = result->finding_count,
        [SLV_COUNT_ACKNOWLEDGED] = result->acknowledged.finding_count,
        [SLV_COUNT_TRANSACTION_SEALS] = counts->transaction_seals,
        [SLV_COUNT_ENDORSEMENT_SEALS] = counts->endorsement_seals,
        [SLV_COUNT_EXCUSED_ENDORSEMENTS] = counts->excused_endorsements,
    };
    return auditor->line && (size_t)counter < SLV_COUNT(values) ? values[counter] : 0;
}

const slv_auditor_item *slv_auditor_item_at(const slv_auditor *auditor, slv_auditor_list list,
                                            size_t index)
{
    if (!auditor->line || (size_t)list >= SLV_COUNT(auditor->lists)) {
        return NULL;
    }
    const slv_auditor_item *items = (const void *)auditor->lists[list].data;
    return index < auditor->lists[list].len / sizeof *items ? &items[index] : NULL;
}
