/* Writes blocks of valid transactions to the files of a peer's data folder. */
#ifndef SLV_BENCH_AUDIT_BLOCK_STORE_H
#define SLV_BENCH_AUDIT_BLOCK_STORE_H

#include "fabric/block.h"
#include "fabric/identity.h"

#define BENCH_BLOCK_TRANSACTIONS 100

/* A block that has no place in the chain yet, so that any thread can make one. Start from {0}. */
typedef struct bench_block {
    slv_writer envelopes[BENCH_BLOCK_TRANSACTIONS];
    size_t count;
    slv_writer storage;
    slv_block built;
} bench_block;

/* Gives the next envelope to fill. There must be room for one. */
slv_writer *bench_block_add(bench_block *block);
/* Hashes the envelopes and adds the metadata. The next envelope starts another block. */
SLV_MUST_CHECK slv_status bench_block_finish(bench_block *block, slv_error *err);
void bench_block_clear(bench_block *block);

/* Start from {.fd = -1}, and set `orderer`. */
typedef struct bench_store {
    const slv_identity *orderer;
    slv_writer folder;
    slv_writer path; /* of the open file */
    slv_writer framed;
    int fd;
    size_t file_bytes;

    uint64_t files;
    uint64_t bytes;
    uint64_t height;
    uint64_t transactions;
    uint8_t tip_hash[SLV_BLOCK_HASH_BYTES];
} bench_store;

SLV_MUST_CHECK slv_status bench_store_open(bench_store *store, const char *data_folder,
                                           const char *channel, slv_error *err);
/* Links a finished block to the tip, signs it and writes it. Never overwrites a file. */
SLV_MUST_CHECK slv_status bench_store_append(bench_store *store, const bench_block *block,
                                             slv_error *err);
/* The next block starts a new file. */
void bench_store_end_file(bench_store *store);
void bench_store_clear(bench_store *store);

#endif
