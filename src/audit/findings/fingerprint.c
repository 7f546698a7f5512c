#include "audit/findings/fingerprint.h"

#include "crypto/hash.h"

typedef struct block_digest {
    uint64_t number;
    uint8_t digest[SLV_FINDING_FINGERPRINT_BYTES];
} block_digest;

typedef struct repeats {
    uint8_t name[SLV_FINDING_FINGERPRINT_BYTES];
    uint32_t count;
} repeats;

slv_status slv_fingerprints_init(slv_fingerprints *all, const char *beside, slv_error *err)
{
    const slv_table_shape blocks = {"blocks", sizeof(block_digest), sizeof(uint64_t)};
    const slv_table_shape given = {"findings", sizeof(repeats), SLV_FINDING_FINGERPRINT_BYTES};
    SLV_TRY(slv_table_init(&all->blocks, blocks, beside, err));
    return slv_table_init(&all->given, given, beside, err);
}

void slv_fingerprints_clear(slv_fingerprints *all)
{
    slv_table_clear(&all->blocks);
    slv_table_clear(&all->given);
}

static slv_status shorten(const slv_writer *message, uint8_t digest[SLV_FINDING_FINGERPRINT_BYTES],
                          slv_error *err)
{
    uint8_t whole[SLV_SHA384_BYTES];
    SLV_TRY(slv_writer_check(message, err));
    SLV_TRY(slv_hash_once(SLV_SHA384, slv_writer_view(message), whole, err));
    memcpy(digest, whole, SLV_FINDING_FINGERPRINT_BYTES);
    return SLV_OK;
}

/* The header stands for the content, and for all blocks before. Honest peers may differ on why a
 * transaction is invalid, so only whether it is counts. */
slv_status slv_fingerprints_add_block(slv_fingerprints *all, const slv_block *block, slv_error *err)
{
    if (!all->blocks.shape.item_bytes) {
        return SLV_OK;
    }
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_write_u64_be(&message, block->number);
    slv_write_delimited(&message, block->previous_hash);
    slv_write_delimited(&message, block->data_hash);
    for (size_t i = 0; i < block->envelopes.count; i++) {
        slv_write_u8(&message, slv_block_code(block, i) == SLV_TX_VALID);
    }
    block_digest item = {.number = block->number};
    SLV_TRY(shorten(&message, item.digest, err));
    return slv_table_add(&all->blocks, &item, err);
}

slv_view slv_fingerprints_block_digest(const slv_fingerprints *all, uint64_t block)
{
    const block_digest *item = all->blocks.count ? slv_table_find(&all->blocks, &block) : NULL;
    return item ? SLV_VIEW_OF(item->digest) : SLV_EMPTY;
}

slv_status slv_fingerprints_restore_block(slv_fingerprints *all, uint64_t block, slv_view digest,
                                          slv_error *err)
{
    block_digest item = {.number = block};
    if (!all->blocks.shape.item_bytes || digest.len != sizeof item.digest) {
        return SLV_OK;
    }
    memcpy(item.digest, digest.data, digest.len);
    return slv_table_add(&all->blocks, &item, err);
}

/* Trust files keep the result, so what goes into it must never change. The message is left out: its
 * words may, and so may its numbers, as the ledger grows. */
slv_status slv_fingerprints_next(slv_fingerprints *all, const char *kind, uint64_t block,
                                 slv_view tx_id, slv_view subject,
                                 uint8_t fingerprint[SLV_FINDING_FINGERPRINT_BYTES])
{
    slv_view digest = slv_fingerprints_block_digest(all, block);
    if (!digest.len) {
        return SLV_E_NOT_FOUND;
    }
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    slv_write(&message, digest);
    slv_write_delimited(&message, slv_view_text(kind));
    slv_write_delimited(&message, tx_id);
    slv_write_delimited(&message, subject);
    repeats first = {.count = 1};
    SLV_TRY(shorten(&message, first.name, NULL));
    repeats *earlier = slv_table_find(&all->given, first.name);
    SLV_TRY(earlier ? SLV_OK : slv_table_add(&all->given, &first, NULL));
    slv_write_u32_be(&message, earlier ? earlier->count++ : 0);
    return shorten(&message, fingerprint, NULL);
}
