#include "fabric/block_writer.h"

#include "base/pb.h"

static void write_array(slv_writer *out, const slv_view *items, size_t count)
{
    slv_write_varint(out, count);
    for (size_t i = 0; i < count; i++) {
        slv_write_delimited(out, items[i]);
    }
}

static void write_list(slv_writer *out, slv_block_list items)
{
    slv_write_varint(out, items.count);
    for (slv_view item; slv_block_list_next(&items, &item);) {
        slv_write_delimited(out, item);
    }
}

static void write_record_header(slv_writer *out, uint64_t number, slv_view data_hash,
                                slv_view previous_hash)
{
    slv_write_varint(out, number);
    slv_write_delimited(out, data_hash);
    slv_write_delimited(out, previous_hash);
}

slv_status slv_block_build(const slv_block_draft *draft, slv_writer *storage, slv_block *block,
                           slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash sum = {0};
    slv_hash_start(&sum, SLV_SHA256);
    for (size_t i = 0; i < draft->envelope_count; i++) {
        slv_hash_add(&sum, draft->envelopes[i]);
    }
    uint8_t data_hash[SLV_BLOCK_HASH_BYTES];
    SLV_TRY(slv_hash_finish(&sum, data_hash, err));

    slv_writer_truncate(storage, 0);
    write_record_header(storage, draft->number, SLV_VIEW_OF(data_hash), draft->previous_hash);
    write_array(storage, draft->envelopes, draft->envelope_count);
    write_array(storage, draft->metadata, SLV_BLOCK_SLOTS);
    SLV_TRY(slv_writer_check(storage, err));
    return slv_block_parse_record(slv_writer_view(storage), block, err);
}

static void write_list_message(slv_writer *out, uint32_t number, slv_block_list items)
{
    SLV_AUTO(slv_writer_clear) slv_writer message = {0};
    for (slv_view item; slv_block_list_next(&items, &item);) {
        slv_pb_write_item(&message, 1, item);
    }
    slv_pb_write_nested(out, number, &message);
}

void slv_block_write(slv_writer *out, const slv_block *block)
{
    SLV_AUTO(slv_writer_clear) slv_writer header = {0};
    slv_pb_write_number(&header, 1, block->number);
    slv_pb_write_bytes(&header, 2, block->previous_hash);
    slv_pb_write_bytes(&header, 3, block->data_hash);
    slv_pb_write_nested(out, 1, &header);
    write_list_message(out, 2, block->envelopes);
    write_list_message(out, 3, block->metadata);
}

void slv_block_write_framed(slv_writer *out, const slv_block *block)
{
    SLV_AUTO(slv_writer_clear) slv_writer record = {0};
    write_record_header(&record, block->number, block->data_hash, block->previous_hash);
    write_list(&record, block->envelopes);
    write_list(&record, block->metadata);
    out->failed |= record.failed;
    slv_write_delimited(out, slv_writer_view(&record));
}
