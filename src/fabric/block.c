#include "fabric/block.h"

#include <inttypes.h>

#include "base/pb.h"
#include "crypto/encoding/der.h"
#include "crypto/hash.h"

bool slv_block_list_next(slv_block_list *list, slv_view *item)
{
    if (!list->tagged) {
        return !slv_reader_done(&list->rest) &&
               slv_read_delimited(&list->rest, item, NULL) == SLV_OK;
    }
    slv_pb_list fields = {.rest = list->rest, .number = 1};
    bool found = slv_pb_list_next(&fields, item);
    list->rest = fields.rest;
    return found;
}

static slv_view metadata_slot(slv_block_list metadata, slv_block_slot wanted)
{
    slv_view item;
    for (size_t slot = 0; slv_block_list_next(&metadata, &item); slot++) {
        if (slot == wanted) {
            return item;
        }
    }
    return SLV_EMPTY;
}

static slv_status check_header(const slv_block *block, slv_error *err)
{
    if (block->number == UINT64_MAX) { /* the height, one more, could not be told */
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the block number is out of range");
    }
    if (block->data_hash.len != SLV_BLOCK_HASH_BYTES) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "the data hash is %zu bytes, not %d",
                        block->data_hash.len, SLV_BLOCK_HASH_BYTES);
    }
    if (block->previous_hash.len != (block->number ? SLV_BLOCK_HASH_BYTES : 0)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT,
                        "block %" PRIu64 " cannot have a previous hash of %zu bytes", block->number,
                        block->previous_hash.len);
    }
    return SLV_OK;
}

static slv_status parse_header(slv_view header, slv_block *block, slv_error *err)
{
    SLV_TRY(SLV_PB_PARSE(header, "BlockHeader", err, SLV_PB_NUMBER(1, "number", &block->number),
                         SLV_PB_BYTES(2, "previous_hash", &block->previous_hash),
                         SLV_PB_BYTES(3, "data_hash", &block->data_hash)));
    return check_header(block, err);
}

static slv_status parse_list(slv_view message, const char *type, slv_block_list *list,
                             slv_error *err)
{
    slv_pb_list items;
    SLV_TRY(SLV_PB_PARSE(message, type, err, SLV_PB_LIST(1, "an item", &items)));
    *list = (slv_block_list){.rest = items.rest, .count = items.count, .tagged = true};
    return SLV_OK;
}

slv_status slv_block_parse(slv_view protobuf, slv_block *block, slv_error *err)
{
    slv_view header;
    slv_view data;
    slv_view metadata;
    SLV_TRY(SLV_PB_PARSE(protobuf, "Block", err, SLV_PB_BYTES(1, "header", &header),
                         SLV_PB_BYTES(2, "data", &data), SLV_PB_BYTES(3, "metadata", &metadata)));
    SLV_TRY(parse_header(header, block, err));
    SLV_TRY(parse_list(data, "BlockData", &block->envelopes, err));
    SLV_TRY(parse_list(metadata, "BlockMetadata", &block->metadata, err));
    block->codes = metadata_slot(block->metadata, SLV_BLOCK_VALIDATION_CODES);
    return SLV_OK;
}

static slv_status read_header(slv_reader *in, slv_block *block, slv_error *err)
{
    SLV_TRY(slv_read_varint(in, &block->number, err));
    SLV_TRY(slv_read_delimited(in, &block->data_hash, err));
    SLV_TRY(slv_read_delimited(in, &block->previous_hash, err));
    return check_header(block, err);
}

static slv_status read_list(slv_reader *in, slv_block_list *list, slv_error *err)
{
    uint64_t count;
    SLV_TRY(slv_read_varint(in, &count, err));
    slv_view start = in->rest;
    for (uint64_t i = 0; i < count; i++) {
        slv_view item;
        SLV_TRY(slv_read_delimited(in, &item, err));
    }
    *list = (slv_block_list){.rest = slv_reader_of(slv_view_head(start, start.len - in->rest.len)),
                             .count = (size_t)count};
    return SLV_OK;
}

slv_status slv_block_parse_record(slv_view record, slv_block *block, slv_error *err)
{
    slv_reader in = slv_reader_of(record);
    SLV_TRY_IN(read_header(&in, block, err), err, "malformed header");
    SLV_TRY_IN(read_list(&in, &block->envelopes, err), err, "malformed list of envelopes");
    SLV_TRY_IN(read_list(&in, &block->metadata, err), err, "malformed metadata");
    if (!slv_reader_done(&in)) {
        return slv_fail(err, SLV_E_FORMAT, SLV_NO_HINT, "%zu bytes follow the block's metadata",
                        in.rest.len);
    }
    block->codes = metadata_slot(block->metadata, SLV_BLOCK_VALIDATION_CODES);
    return SLV_OK;
}

bool slv_block_sniff(slv_view start)
{
    slv_block block;
    slv_pb_field first;
    slv_reader in = slv_reader_of(start);
    if (slv_pb_read_field(&in, &first, NULL) == SLV_OK && first.number == 1) {
        return parse_header(first.bytes, &block, NULL) == SLV_OK;
    }
    uint64_t len;
    in = slv_reader_of(start);
    return slv_read_varint(&in, &len, NULL) == SLV_OK && read_header(&in, &block, NULL) == SLV_OK;
}

/* A record says twice where it ends: by its length and by its structure. Tearing leaves both
 * unfinished, while a damaged length leaves the structure whole. Where damage has hit both, the
 * next block gives it away, since nothing inside a block can hold that block's own hash. */
bool slv_block_record_is_torn(slv_view start)
{
    slv_block block;
    slv_reader in = slv_reader_of(start);
    if (read_header(&in, &block, NULL) != SLV_OK) {
        return start.len < SLV_BLOCK_SNIFF_BYTES; /* too short to hide a block */
    }
    uint8_t hash[SLV_BLOCK_HASH_BYTES];
    if (slv_block_hash_header(&block, hash, NULL) != SLV_OK ||
        memmem(start.data, start.len, hash, sizeof hash)) {
        return false;
    }
    return read_list(&in, &block.envelopes, NULL) != SLV_OK ||
           read_list(&in, &block.metadata, NULL) != SLV_OK;
}

slv_validation_code slv_block_code(const slv_block *block, size_t index)
{
    if (block->codes.len != block->envelopes.count || index >= block->codes.len) {
        return SLV_TX_NOT_VALIDATED;
    }
    return (slv_validation_code)block->codes.data[index];
}

/* X.690, 8.3: two's complement in the fewest bytes, so a set top bit needs a zero before it. */
static void write_der_integer(slv_writer *out, uint64_t value)
{
    uint8_t bytes[1 + sizeof value];
    size_t start = sizeof bytes;
    do {
        bytes[--start] = (uint8_t)value;
        value >>= 8;
    } while (value || bytes[start] & 0x80);
    slv_der_write(out, SLV_DER_INTEGER, slv_view_skip(SLV_VIEW_OF(bytes), start));
}

void slv_block_write_header_der(slv_writer *out, const slv_block *block)
{
    SLV_AUTO(slv_writer_clear) slv_writer fields = {0};
    write_der_integer(&fields, block->number);
    slv_der_write(&fields, SLV_DER_OCTET_STRING, block->previous_hash);
    slv_der_write(&fields, SLV_DER_OCTET_STRING, block->data_hash);
    slv_der_write_nested(out, SLV_DER_SEQUENCE, &fields);
}

slv_status slv_block_hash_header(const slv_block *block, uint8_t hash[SLV_BLOCK_HASH_BYTES],
                                 slv_error *err)
{
    SLV_AUTO(slv_writer_clear) slv_writer header = {0};
    slv_block_write_header_der(&header, block);
    SLV_TRY(slv_writer_check(&header, err));
    return slv_hash_once(SLV_SHA256, slv_writer_view(&header), hash, err);
}

slv_status slv_block_check_data(const slv_block *block, bool *intact, slv_error *err)
{
    SLV_AUTO(slv_hash_clear) slv_hash hash = {0};
    slv_hash_start(&hash, SLV_SHA256);
    slv_view envelope;
    for (slv_block_list rest = block->envelopes; slv_block_list_next(&rest, &envelope);) {
        slv_hash_add(&hash, envelope);
    }
    uint8_t digest[SLV_SHA256_BYTES];
    SLV_TRY(slv_hash_finish(&hash, digest, err));
    *intact = slv_view_equal(SLV_VIEW_OF(digest), block->data_hash);
    return SLV_OK;
}

slv_view slv_block_signatures_slot(const slv_block *block)
{
    return metadata_slot(block->metadata, SLV_BLOCK_SIGNATURES);
}

slv_status slv_block_signatures_parse_slot(slv_view slot, slv_block_signatures *signatures,
                                           slv_error *err)
{
    return SLV_PB_PARSE(slot, "Metadata", err, SLV_PB_BYTES(1, "value", &signatures->value),
                        SLV_PB_LIST(2, "signatures", &signatures->items));
}

slv_status slv_block_signatures_parse(const slv_block *block, slv_block_signatures *signatures,
                                      slv_error *err)
{
    return slv_block_signatures_parse_slot(slv_block_signatures_slot(block), signatures, err);
}

slv_status slv_block_signature_parse(slv_view item, slv_block_signature *signature, slv_error *err)
{
    slv_view identifier_header;
    *signature = (slv_block_signature){0};
    SLV_TRY(SLV_PB_PARSE(item, "MetadataSignature", err,
                         SLV_PB_BYTES(1, "signature_header", &signature->header),
                         SLV_PB_BYTES(2, "signature", &signature->signature),
                         SLV_PB_BYTES(3, "identifier_header", &identifier_header)));
    signature->by_consenter = !signature->header.len && identifier_header.len;
    if (!signature->by_consenter) {
        return SLV_PB_PARSE(signature->header, "SignatureHeader", err,
                            SLV_PB_BYTES(1, "creator", &signature->creator));
    }
    signature->header = identifier_header;
    return SLV_PB_PARSE(identifier_header, "IdentifierHeader", err,
                        SLV_PB_NUMBER(1, "identifier", &signature->consenter));
}

bool slv_block_last_config(const slv_block *block, uint64_t *number)
{
    slv_block_signatures signatures;
    slv_view last;
    return slv_block_signatures_parse(block, &signatures, NULL) == SLV_OK &&
           SLV_PB_PARSE(signatures.value, "OrdererBlockMetadata", NULL,
                        SLV_PB_BYTES(1, "last_config", &last)) == SLV_OK &&
           last.data &&
           SLV_PB_PARSE(last, "LastConfig", NULL, SLV_PB_NUMBER(1, "index", number)) == SLV_OK;
}
