#include "tools/demo/ledger_copy.h"

#include <assert.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"
#include "fabric/block_file.h"
#include "fabric/block_writer.h"
#include "fabric/transaction.h"

typedef struct copier {
    const slv_tampering *tampering;
    bool started; /* a block has been changed, so all that follow must be too */
    uint8_t previous_hash[SLV_BLOCK_HASH_BYTES];
} copier;

/* `within` is a part of a private copy, which is why it may be written to. */
static void replace_all(slv_view within, slv_view old_text, slv_view new_text)
{
    assert(old_text.len == new_text.len);
    for (void *found; (found = memmem(within.data, within.len, old_text.data, old_text.len));) {
        memcpy(found, new_text.data, new_text.len);
        within = slv_view_skip(within, (size_t)((uint8_t *)found - within.data) + old_text.len);
    }
}

static slv_status alter_envelope(const slv_tampering *tampering, slv_view copy, slv_error *err)
{
    slv_envelope envelope;
    slv_transaction transaction;
    slv_effects effects;
    SLV_TRY(slv_envelope_parse(copy, &envelope, err));
    SLV_TRY(slv_transaction_parse(&envelope, &transaction, err));
    SLV_TRY(slv_effects_parse(&transaction, &effects, err));
    replace_all(transaction.proposal.input, tampering->old_text, tampering->new_text);
    replace_all(transaction.response, tampering->old_text, tampering->new_text);

    uint8_t hash[SLV_SHA256_BYTES];
    SLV_TRY(slv_transaction_hash_proposal(&envelope.header, &transaction, hash, err));
    replace_all(effects.proposal_hash, effects.proposal_hash, SLV_VIEW_OF(hash));
    return SLV_OK;
}

static slv_status copy_block(copier *c, const slv_block *block, slv_writer *out, slv_error *err)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    slv_view *envelopes = SLV_ARENA_NEW(&arena, slv_view, block->envelopes.count);
    if (!envelopes) {
        return slv_fail_memory(err);
    }
    slv_block_draft draft = {
        .number = block->number,
        .previous_hash = c->started ? SLV_VIEW_OF(c->previous_hash) : block->previous_hash,
        .envelopes = envelopes,
        .envelope_count = block->envelopes.count,
    };
    slv_block_list list = block->envelopes;
    for (slv_view *next = envelopes; slv_block_list_next(&list, next); next++) {
        if (c->tampering && slv_view_is(slv_envelope_tx_id(*next), c->tampering->tx_id)) {
            SLV_TRY(slv_arena_copy(&arena, *next, next, err));
            SLV_TRY(alter_envelope(c->tampering, *next, err));
            c->started = true;
        }
    }
    if (!c->started) {
        slv_block_write_framed(out, block);
        return SLV_OK;
    }
    list = block->metadata;
    for (size_t i = 0; i < SLV_BLOCK_SLOTS && slv_block_list_next(&list, &draft.metadata[i]); i++) {
    }
    SLV_AUTO(slv_writer_clear) slv_writer storage = {0};
    slv_block mended;
    SLV_TRY(slv_block_build(&draft, &storage, &mended, err));
    slv_block_write_framed(out, &mended);
    return slv_block_hash_header(&mended, c->previous_hash, err);
}

static slv_status copy_file(copier *c, const char *from, const char *to, slv_error *err)
{
    SLV_AUTO(slv_block_file_closep) slv_block_file *file = NULL;
    const slv_block *block;
    SLV_TRY(slv_block_file_open(from, &file, err));
    SLV_AUTO(slv_fd_close)
    int fd = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, SLV_MODE_PUBLIC);
    if (fd < 0) {
        return slv_fail_errno(err, "cannot create %s", to);
    }
    SLV_TRY(slv_block_file_next(file, &block, err));
    while (block) {
        SLV_AUTO(slv_writer_clear) slv_writer out = {0};
        SLV_TRY(copy_block(c, block, &out, err));
        SLV_TRY(slv_writer_check(&out, err));
        SLV_TRY(slv_fd_write(fd, to, slv_writer_view(&out), err));
        SLV_TRY(slv_block_file_next(file, &block, err));
    }
    return SLV_OK;
}

slv_status slv_ledger_copy(const char *from, const char *to, const slv_tampering *tampering,
                           slv_error *err)
{
    SLV_TRY(slv_folder_make(to, err));
    copier c = {.tampering = tampering};
    for (unsigned number = 0;; number++) {
        SLV_AUTO(slv_writer_clear) slv_writer source = {0};
        SLV_AUTO(slv_writer_clear) slv_writer target = {0};
        slv_write_format(&source, "%s/blockfile_%06u", from, number);
        slv_write_format(&target, "%s/blockfile_%06u", to, number);
        SLV_TRY(slv_writer_check(&source, err));
        SLV_TRY(slv_writer_check(&target, err));
        if (number > 0 && access(slv_writer_text(&source), F_OK) != 0) {
            return SLV_OK;
        }
        SLV_TRY(copy_file(&c, slv_writer_text(&source), slv_writer_text(&target), err));
    }
}
