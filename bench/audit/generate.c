/* bench_audit_generate plain|inline|rollup FOLDER COUNT...
 *
 * Fills FOLDER as a peer's data folder, and adds a trust.yaml. Ids, hashes, certificates, key
 * records, seals and the orderer's signatures are true. Those of clients and endorsers are
 * filler of the right length, so these ledgers are no use for `audit --classical`.
 *
 * Each COUNT, in rising order, is a number of asset transactions at which a block file ends and no
 * seal is pending. The files up to there are a whole ledger, which a line of JSON describes. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "base/secret.h"
#include "base/text.h"
#include "base/thread_pool.h"
#include "bench/audit/block_store.h"
#include "bench/audit/transaction.h"
#include "evidence/formats/rollup.h"
#include "tools/sandbox/orderer.h"

#define FIXED_ARGS 3
#define COUNT_MAX  100000000

/* Blocks are made a batch at a time. A roll-up of each client, with 250 digests, follows. */
#define BATCH_BLOCKS       20
#define BATCH_TRANSACTIONS ((size_t)BATCH_BLOCKS * BENCH_BLOCK_TRANSACTIONS)

/* A client's roll-ups so far. */
typedef struct series {
    uint8_t id[SLV_ROLLUP_SERIES_BYTES];
    uint64_t number;
    uint8_t link[SLV_ROLLUP_LINK_BYTES];
} series;

typedef struct step {
    bench_block block;
    slv_status status;
    slv_error err;
} step;

typedef struct generator {
    slv_seal_mode mode;
    bench_consortium consortium;
    bench_store store;
    slv_thread_pool *pool;
    series series[BENCH_CLIENTS];
    bench_block records; /* the block at hand, when it is not one of assets */

    uint64_t assets;   /* before this batch */
    size_t batch_size; /* in transactions */
    step steps[BATCH_BLOCKS];
    uint8_t digests[BATCH_TRANSACTIONS][SLV_SEAL_DIGEST_BYTES];
} generator;

static void generator_clear(generator *g)
{
    slv_thread_pool_free(g->pool);
    bench_consortium_clear(&g->consortium);
    bench_store_clear(&g->store);
    bench_block_clear(&g->records);
    for (size_t i = 0; i < BATCH_BLOCKS; i++) {
        bench_block_clear(&g->steps[i].block);
    }
}

static slv_status commit_records(generator *g, slv_error *err)
{
    SLV_TRY(bench_block_finish(&g->records, err));
    return bench_store_append(&g->store, &g->records, err);
}

static slv_status post(generator *g, const slv_writer *record, slv_error *err)
{
    return bench_write_posting(&g->consortium, slv_writer_view(record),
                               bench_block_add(&g->records), err);
}

/* Block 0 configures the channel, and block 1 enrols the keys. */
static slv_status start_channel(generator *g, slv_error *err)
{
    SLV_TRY(slv_configuration_write(&g->consortium.channel, bench_block_add(&g->records), err));
    SLV_TRY(commit_records(g, err));
    memcpy(g->consortium.genesis, g->store.tip_hash, sizeof g->consortium.genesis);
    for (size_t i = 0; i < BENCH_ENROLMENTS; i++) {
        SLV_AUTO(slv_writer_clear) slv_writer record = {0};
        SLV_TRY(bench_consortium_enrol(&g->consortium, i, &record, err));
        SLV_TRY(post(g, &record, err));
    }
    return commit_records(g, err);
}

static slv_status make_block(generator *g, size_t index, slv_error *err)
{
    bench_block *block = &g->steps[index].block;
    for (size_t i = index * BENCH_BLOCK_TRANSACTIONS;
         i < g->batch_size && block->count < BENCH_BLOCK_TRANSACTIONS; i++) {
        SLV_TRY(bench_write_asset(&g->consortium, g->assets + i, g->mode, bench_block_add(block),
                                  g->digests[i], err));
    }
    return bench_block_finish(block, err);
}

static void take_step(void *context, size_t index)
{
    generator *g = context;
    g->steps[index].status = make_block(g, index, &g->steps[index].err);
}

/* Rolls up the batch's transaction `first`, and the later ones of the same client. */
static slv_status post_rollup(generator *g, size_t first, slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer digests = {0};
    for (size_t i = first; i < g->batch_size; i += BENCH_CLIENTS) {
        slv_write(&digests, SLV_VIEW_OF(g->digests[i]));
    }
    SLV_TRY(slv_writer_check(&digests, err));
    const size_t owner = (g->assets + first) % BENCH_CLIENTS;
    const bench_user *client = &g->consortium.clients[owner];
    series *so_far = &g->series[owner];
    if (!so_far->number) {
        SLV_TRY(slv_random(so_far->id, sizeof so_far->id, err));
    }
    const slv_rollup rollup = {
        .origin = {.genesis = SLV_VIEW_OF(g->consortium.genesis),
                   .msp_id = slv_view_text(slv_identity_msp_id(client->identity))},
        .series = SLV_VIEW_OF(so_far->id),
        .number = so_far->number + 1,
        .previous = so_far->number ? SLV_VIEW_OF(so_far->link) : SLV_EMPTY,
        .digests = slv_writer_view(&digests),
    };
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    slv_record parsed;
    SLV_TRY(slv_rollup_sign(&rollup, client->key, &record, err));
    SLV_TRY(slv_record_parse(slv_writer_view(&record), &parsed, err));
    SLV_TRY(slv_rollup_link(&parsed, so_far->link, err));
    so_far->number++;
    return post(g, &record, err);
}

static slv_status add_batch(generator *g, size_t size, slv_error *err)
{
    const size_t blocks = (size + BENCH_BLOCK_TRANSACTIONS - 1) / BENCH_BLOCK_TRANSACTIONS;
    g->batch_size = size;
    slv_thread_pool_run(g->pool, blocks, take_step, g);
    for (const step *s = g->steps; s < g->steps + blocks; s++) {
        if (s->status != SLV_OK) {
            *err = s->err;
            return s->status;
        }
        SLV_TRY(bench_store_append(&g->store, &s->block, err));
    }
    if (g->mode == SLV_SEAL_ROLLUP) {
        for (size_t first = 0; first < BENCH_CLIENTS && first < size; first++) {
            SLV_TRY(post_rollup(g, first, err));
        }
        SLV_TRY(commit_records(g, err));
    }
    g->assets += size;
    return SLV_OK;
}

static slv_status grow_to(generator *g, const char *count, slv_error *err)
{
    uint64_t assets;
    SLV_TRY(slv_u64_parse(slv_view_text(count), &assets, err));
    if (assets <= g->assets || assets > COUNT_MAX) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT, "counts must rise, from 1 to %d", COUNT_MAX);
    }
    while (g->assets < assets) {
        const uint64_t left = assets - g->assets;
        SLV_TRY(add_batch(g, left < BATCH_TRANSACTIONS ? left : BATCH_TRANSACTIONS, err));
    }
    bench_store *store = &g->store;
    bench_store_end_file(store);
    (void)printf("{\"assets\": %" PRIu64 ", \"transactions\": %" PRIu64 ", \"height\": %" PRIu64
                 ", \"files\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"tip_hash\": \"%s\"}\n",
                 assets, store->transactions, store->height, store->files, store->bytes,
                 slv_hex(SLV_VIEW_OF(store->tip_hash)).text);
    return SLV_OK;
}

static slv_status run(int argc, char **argv, slv_error *err)
{
    if (argc <= FIXED_ARGS) {
        return slv_fail(err, SLV_E_USAGE, SLV_NO_HINT,
                        "usage: bench_audit_generate plain|inline|rollup FOLDER COUNT...");
    }
    SLV_AUTO(generator_clear) generator g = {.mode = BENCH_UNSEALED, .store.fd = -1};
    if (strcmp(argv[1], "plain") != 0) {
        SLV_TRY(slv_seal_mode_parse(slv_view_text(argv[1]), &g.mode, err));
    }
    SLV_TRY(slv_thread_pool_new(slv_core_count(), &g.pool, err));
    SLV_TRY(bench_consortium_init(&g.consortium, err));
    g.store.orderer = g.consortium.peers[0];
    SLV_TRY(bench_store_open(&g.store, argv[2], SLV_CHANNEL_NAME, err));
    SLV_TRY(start_channel(&g, err));
    const uint64_t first_asset_block = g.store.height;
    for (int i = FIXED_ARGS; i < argc; i++) {
        SLV_TRY(grow_to(&g, argv[i], err));
    }
    /* A plain ledger is that of a network whose rule is about to start. */
    const uint64_t sealed_from = g.mode == BENCH_UNSEALED ? g.store.height : first_asset_block;
    return bench_consortium_write_trust(&g.consortium, sealed_from, argv[2], err);
}

int main(int argc, char **argv)
{
    slv_error err;
    if (run(argc, argv, &err) == SLV_OK) {
        return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    (void)fprintf(stderr, "%s\n", err.message);
    return EXIT_FAILURE;
}
