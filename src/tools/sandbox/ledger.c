#include "tools/sandbox/ledger.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "fabric/block_file.h"
#include "fabric/block_writer.h"
#include "fabric/transaction.h"
#include "tools/sandbox/orderer.h"
#include "tools/sandbox/rwset.h"

#define DAMAGE_HINT SLV_HINT("put back a good copy of the file, or start in a new folder")

typedef struct transaction_entry {
    slv_view tx_id;
    const slv_block *block;
    slv_validation_code code;
} transaction_entry;

struct slv_ledger {
    const char *path;
    int fd;
    uint64_t size;
    bool diverged; /* a failure has left the file ahead of memory */
    slv_arena arena;
    const slv_block **blocks;
    uint64_t height;
    uint8_t tip_hash[SLV_BLOCK_HASH_BYTES];
    slv_sorted transactions;
    slv_state state;
};

static slv_view previous_hash(const slv_ledger *ledger)
{
    return ledger->height ? SLV_VIEW_OF(ledger->tip_hash) : SLV_EMPTY;
}

/* Copies the block into the arena, where the state can refer to its values. */
static slv_status keep(slv_ledger *ledger, slv_view framed, const slv_block **kept, slv_error *err)
{
    slv_reader in = slv_reader_of(framed);
    slv_view record;
    SLV_TRY(slv_read_delimited(&in, &record, err));
    SLV_TRY(slv_arena_copy(&ledger->arena, record, &record, err));
    slv_block *block = SLV_ARENA_NEW(&ledger->arena, slv_block, 1);
    const slv_block **blocks =
        block ? reallocarray((void *)ledger->blocks, ledger->height + 1, sizeof(void *)) : NULL;
    if (!blocks) {
        return slv_fail_memory(err);
    }
    ledger->blocks = blocks;
    *kept = blocks[ledger->height] = block;
    return slv_block_parse_record(record, block, err);
}

static slv_status index_transaction(slv_ledger *ledger, const slv_block *block, slv_view bytes,
                                    slv_validation_code code, slv_error *err)
{
    slv_envelope envelope;
    SLV_TRY(slv_envelope_parse(bytes, &envelope, err));
    transaction_entry *entry = slv_sorted_obtain(&ledger->transactions, envelope.header.tx_id,
                                                 sizeof *entry, &ledger->arena);
    if (!entry) {
        return slv_fail_memory(err);
    }
    if (!entry->block) {
        entry->block = block;
        entry->code = code;
    }
    if (block->number == 0 || code != SLV_TX_VALID) {
        return SLV_OK;
    }
    slv_transaction transaction;
    slv_effects effects;
    SLV_TRY(slv_transaction_parse(&envelope, &transaction, err));
    SLV_TRY(slv_effects_parse(&transaction, &effects, err));
    return slv_mvcc_apply(&ledger->state, effects.namespaces, block->number, err);
}

/* The one way in which memory follows the file, at a commit and at a restart alike. */
static slv_status adopt(slv_ledger *ledger, slv_view framed, slv_error *err)
{
    const slv_block *block = NULL;
    SLV_TRY(keep(ledger, framed, &block, err));
    slv_block_list envelopes = block->envelopes;
    slv_view bytes;
    for (size_t i = 0; slv_block_list_next(&envelopes, &bytes); i++) {
        SLV_TRY(index_transaction(ledger, block, bytes, slv_block_code(block, i), err));
    }
    SLV_TRY(slv_block_hash_header(block, ledger->tip_hash, err));
    ledger->height++;
    ledger->size += framed.len;
    return SLV_OK;
}

static slv_status frame(const slv_ledger *ledger, const slv_block *block, slv_writer *framed,
                        slv_error *err)
{
    slv_block_write_framed(framed, block);
    if (framed->len > SLV_LEDGER_MAX_BYTES - ledger->size) {
        return slv_fail(err, SLV_E_LIMIT, SLV_HINT("start in a new folder"),
                        "the ledger has reached its limit of %zu MiB",
                        SLV_LEDGER_MAX_BYTES / SLV_MIB);
    }
    return slv_writer_check(framed, err);
}

static slv_status replay_block(slv_ledger *ledger, const slv_block *block, slv_error *err)
{
    bool intact = false;
    SLV_TRY(slv_block_check_data(block, &intact, err));
    if (!intact || block->number != ledger->height ||
        !slv_view_equal(block->previous_hash, previous_hash(ledger))) {
        return slv_fail(err, SLV_E_FORMAT, DAMAGE_HINT, "the hash chain is broken");
    }
    SLV_AUTO(slv_writer_clear) slv_writer framed = {0};
    SLV_TRY(frame(ledger, block, &framed, err));
    return adopt(ledger, slv_writer_view(&framed), err);
}

static bool drop_unfinished_record(const slv_ledger *ledger)
{
    return ftruncate(ledger->fd, (off_t)ledger->size) == 0;
}

static slv_status replay(slv_ledger *ledger, slv_error *err)
{
    SLV_AUTO(slv_block_file_closep) slv_block_file *file = NULL;
    const slv_block *block = NULL;
    SLV_TRY(slv_block_file_open(ledger->path, &file, err));
    SLV_TRY(slv_block_file_next(file, &block, err));
    while (block) {
        SLV_TRY_IN(replay_block(ledger, block, err), err, "%s, block %" PRIu64, ledger->path,
                   ledger->height);
        SLV_TRY(slv_block_file_next(file, &block, err));
    }
    if (slv_block_file_tell(file).torn) {
        slv_log_warning("%s: dropping block %" PRIu64 ", which was only partly written",
                        ledger->path, ledger->height);
        if (!drop_unfinished_record(ledger)) {
            return slv_fail_errno(err, "cannot truncate %s", ledger->path);
        }
    }
    return SLV_OK;
}

SLV_DEFINE_AUTO(slv_ledger, slv_ledger_close)

slv_status slv_ledger_open(const char *path, slv_ledger **ledger, slv_error *err)
{
    SLV_AUTO(slv_ledger_closep) slv_ledger *opened = malloc(sizeof *opened);
    if (!opened) {
        return slv_fail_memory(err);
    }
    *opened = (slv_ledger){.fd = -1};
    SLV_TRY(slv_arena_copy_text(&opened->arena, slv_view_text(path), &opened->path, err));
    if (access(path, F_OK) != 0) {
        SLV_TRY(slv_file_create(path, SLV_EMPTY, SLV_MODE_PUBLIC, err));
    }
    opened->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NONBLOCK);
    if (opened->fd < 0) {
        return slv_fail_errno(err, "cannot open %s", path);
    }
    SLV_TRY(replay(opened, err));
    *ledger = SLV_TAKE(opened);
    return SLV_OK;
}

void slv_ledger_close(slv_ledger *ledger)
{
    if (ledger) {
        slv_fd_close(&ledger->fd);
        slv_state_clear(&ledger->state);
        slv_arena_clear(&ledger->arena);
        free((void *)ledger->blocks);
        free(ledger);
    }
}

static slv_status store(slv_ledger *ledger, slv_view framed, slv_error *err)
{
    slv_status status = slv_fd_write(ledger->fd, ledger->path, framed, err);
    if (status == SLV_OK && fdatasync(ledger->fd) != 0) {
        status = slv_fail_errno(err, "cannot write %s", ledger->path);
    }
    if (status != SLV_OK) {
        ledger->diverged = !drop_unfinished_record(ledger);
        return status;
    }
    status = adopt(ledger, framed, err);
    ledger->diverged = status != SLV_OK;
    return status;
}

slv_status slv_ledger_append(slv_ledger *ledger, const slv_identity *orderer,
                             const slv_view *envelopes, slv_view codes, slv_error *err)
{
    if (ledger->diverged) {
        return slv_fail(err, SLV_E_IO, SLV_NO_HINT,
                        "an earlier commit failed half way; restart it");
    }
    slv_block_draft draft = {
        .number = ledger->height,
        .previous_hash = previous_hash(ledger),
        .envelopes = envelopes,
        .envelope_count = codes.len,
        .metadata[SLV_BLOCK_VALIDATION_CODES] = codes,
    };
    SLV_AUTO(slv_writer_clear) slv_writer storage = {0};
    SLV_AUTO(slv_writer_clear) slv_writer framed = {0};
    slv_block block;
    SLV_TRY(slv_block_build(&draft, &storage, &block, err));
    SLV_AUTO(slv_writer_clear) slv_writer signatures = {0};
    SLV_TRY(slv_block_signatures_write(&signatures, orderer, &block, err));
    draft.metadata[SLV_BLOCK_SIGNATURES] = slv_writer_view(&signatures);
    SLV_TRY(slv_block_build(&draft, &storage, &block, err));
    SLV_TRY(frame(ledger, &block, &framed, err));
    return store(ledger, slv_writer_view(&framed), err);
}

uint64_t slv_ledger_height(const slv_ledger *ledger)
{
    return ledger->height;
}

slv_state *slv_ledger_state(slv_ledger *ledger)
{
    return &ledger->state;
}

const slv_block *slv_ledger_block(const slv_ledger *ledger, uint64_t number)
{
    return number < ledger->height ? ledger->blocks[number] : NULL;
}

const slv_block *slv_ledger_find(const slv_ledger *ledger, slv_view tx_id,
                                 slv_validation_code *code)
{
    const transaction_entry *entry = slv_sorted_find(&ledger->transactions, tx_id);
    if (entry && code) {
        *code = entry->code;
    }
    return entry ? entry->block : NULL;
}
