/* Reads the blocks of one file, and never changes it: a node's blockfile_NNNNNN, or the single
 * Block protobuf, in any form of fabric/saved.h. The content tells which it is. */
#ifndef SLV_FABRIC_BLOCK_FILE_H
#define SLV_FABRIC_BLOCK_FILE_H

#include "base/file.h"
#include "fabric/block.h"

/* Fabric's own limit on a message, and so on a block, is 100 MiB unless it is raised. */
#define SLV_BLOCK_MAX_BYTES (512 * SLV_MIB)

typedef struct slv_block_file slv_block_file;

typedef struct slv_block_file_position {
    uint64_t offset; /* of the block last read, or of what could not be read */
    uint64_t size;   /* when the file was opened: what a running peer adds later is not read */
    bool torn;       /* the file ends inside a record, as after a crash or during a write */
} slv_block_file_position;

SLV_MUST_CHECK slv_status slv_block_file_open(const char *path, slv_block_file **file,
                                              slv_error *err);
void slv_block_file_close(slv_block_file *file);
SLV_DEFINE_AUTO(slv_block_file, slv_block_file_close)

/* Whether the file starts like blocks. One that does not can still be read, to learn why. */
bool slv_block_file_is_plausible(const slv_block_file *file);
/* SLV_E_UNSUPPORTED, with the reason, for a block that was decoded to JSON. */
SLV_MUST_CHECK slv_status slv_block_file_refuse_json(const slv_block_file *file, slv_error *err);
/* Whether it is one fetched block, and not a node's file. */
bool slv_block_file_is_single(const slv_block_file *file);

/* `*block` lasts until the next call, and is NULL at the end and at a torn last record. Block
 * numbers only rise. Damage is SLV_E_FORMAT, with the path and the offset in its message. */
SLV_MUST_CHECK slv_status slv_block_file_next(slv_block_file *file, const slv_block **block,
                                              slv_error *err);

/* What the last block borrows from. The caller may swap that memory for other, and so keep it. */
slv_writer *slv_block_file_buffer(slv_block_file *file);

slv_block_file_position slv_block_file_tell(const slv_block_file *file);

#endif
