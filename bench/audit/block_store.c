#include "bench/audit/block_store.h"

#include <assert.h>
#include <fcntl.h>
#include <inttypes.h>

#include "base/file.h"
#include "fabric/block_writer.h"
#include "tools/sandbox/orderer.h"

#define FILE_MAX_BYTES (64 * SLV_MIB)

slv_writer *bench_block_add(bench_block *block)
{
    assert(block->count < BENCH_BLOCK_TRANSACTIONS);
    slv_writer *envelope = &block->envelopes[block->count++];
    slv_writer_truncate(envelope, 0);
    return envelope;
}

slv_status bench_block_finish(bench_block *block, slv_error *err)
{
    static const uint8_t zeros[BENCH_BLOCK_TRANSACTIONS] = {0};
    static_assert(SLV_TX_VALID == 0, "the zeros are the validation codes");
    slv_view envelopes[BENCH_BLOCK_TRANSACTIONS];
    for (size_t i = 0; i < block->count; i++) {
        envelopes[i] = slv_writer_view(&block->envelopes[i]);
    }
    const slv_block_draft draft = {
        .envelopes = envelopes,
        .envelope_count = block->count,
        .metadata[SLV_BLOCK_VALIDATION_CODES] = SLV_VIEW(zeros, block->count),
    };
    block->count = 0;
    return slv_block_build(&draft, &block->storage, &block->built, err);
}

void bench_block_clear(bench_block *block)
{
    for (size_t i = 0; i < BENCH_BLOCK_TRANSACTIONS; i++) {
        slv_writer_clear(&block->envelopes[i]);
    }
    slv_writer_clear(&block->storage);
}

slv_status bench_store_open(bench_store *store, const char *data_folder, const char *channel,
                            slv_error *err)
{
    slv_write_format(&store->folder, "%s/ledgersData/chains/chains/%s", data_folder, channel);
    return slv_folder_make(slv_writer_text(&store->folder), err);
}

void bench_store_end_file(bench_store *store)
{
    slv_fd_close(&store->fd);
    store->fd = -1;
    store->file_bytes = 0;
}

static slv_status start_file(bench_store *store, slv_error *err)
{
    bench_store_end_file(store);
    slv_writer_truncate(&store->path, 0);
    slv_write_format(&store->path, "%s/blockfile_%06" PRIu64, slv_writer_text(&store->folder),
                     store->files++);
    const char *path = slv_writer_text(&store->path);
    store->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, SLV_MODE_PUBLIC);
    return store->fd < 0 ? slv_fail_errno(err, "cannot create %s", path) : SLV_OK;
}

slv_status bench_store_append(bench_store *store, const bench_block *block, slv_error *err)
{
    uint8_t previous_hash[SLV_BLOCK_HASH_BYTES];
    memcpy(previous_hash, store->tip_hash, sizeof previous_hash);
    slv_block linked = block->built;
    linked.number = store->height;
    linked.previous_hash = store->height ? SLV_VIEW_OF(previous_hash) : SLV_EMPTY;
    SLV_TRY(slv_block_hash_header(&linked, store->tip_hash, err));

    SLV_AUTO(slv_writer_clear) slv_writer signatures = {0};
    SLV_AUTO(slv_writer_clear) slv_writer metadata = {0};
    SLV_TRY(slv_block_signatures_write(&signatures, store->orderer, &linked, err));
    const slv_view slots[SLV_BLOCK_SLOTS] = {[SLV_BLOCK_SIGNATURES] = slv_writer_view(&signatures),
                                             [SLV_BLOCK_VALIDATION_CODES] = linked.codes};
    for (size_t i = 0; i < SLV_BLOCK_SLOTS; i++) {
        slv_write_delimited(&metadata, slots[i]);
    }
    SLV_TRY(slv_writer_check(&metadata, err));
    linked.metadata =
        (slv_block_list){slv_reader_of(slv_writer_view(&metadata)), .count = SLV_BLOCK_SLOTS};

    slv_writer *framed = &store->framed;
    slv_writer_truncate(framed, 0);
    slv_block_write_framed(framed, &linked);
    SLV_TRY(slv_writer_check(framed, err));
    if (store->fd < 0 || store->file_bytes + framed->len > FILE_MAX_BYTES) {
        SLV_TRY(start_file(store, err));
    }
    store->file_bytes += framed->len;
    store->bytes += framed->len;
    store->transactions += linked.envelopes.count;
    store->height++;
    return slv_fd_write(store->fd, slv_writer_text(&store->path), slv_writer_view(framed), err);
}

void bench_store_clear(bench_store *store)
{
    bench_store_end_file(store);
    slv_writer_clear(&store->folder);
    slv_writer_clear(&store->path);
    slv_writer_clear(&store->framed);
}
