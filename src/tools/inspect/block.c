#include "tools/inspect/block.h"

#include "evidence/formats/envelope_seal.h"
#include "fabric/transaction.h"
#include "tools/inspect/transaction.h"

typedef struct block_counts {
    bool dated;
    int64_t time_s; /* of the first envelope that can be read */
    size_t invalid;
    size_t sealed;
} block_counts;

/* A damaged seal is still a seal. */
static bool is_sealed(const slv_envelope *envelope)
{
    slv_transaction transaction;
    slv_seal seal;
    if (slv_transaction_seal_read(envelope, &seal, NULL) != SLV_OK || seal.present) {
        return true;
    }
    if (slv_transaction_parse(envelope, &transaction, NULL) != SLV_OK) {
        return false;
    }
    slv_status status = slv_seal_read(transaction.proposal.input, &seal, NULL);
    return status != SLV_OK || seal.present;
}

static block_counts count(const slv_block *block)
{
    block_counts sum = {0};
    slv_block_list rest = block->envelopes;
    slv_view bytes;
    for (size_t index = 0; slv_block_list_next(&rest, &bytes); index++) {
        sum.invalid += slv_block_code(block, index) != SLV_TX_VALID;
        slv_envelope envelope;
        if (slv_envelope_parse(bytes, &envelope, NULL) == SLV_OK) {
            sum.time_s = sum.dated ? sum.time_s : envelope.header.time_s;
            sum.dated = true;
            sum.sealed += is_sealed(&envelope);
        }
    }
    return sum;
}

cJSON *slv_describe_block_briefly(const slv_block *block)
{
    slv_error why;
    uint8_t hash[SLV_BLOCK_HASH_BYTES];
    SLV_DESCRIBE_TRY(slv_block_hash_header(block, hash, &why), &why);
    const block_counts sum = count(block);
    bool has_codes = slv_block_code(block, 0) != SLV_TX_NOT_VALIDATED;
    return SLV_OBJECT(
        {"number", slv_describe_number(block->number)},
        {"channel", slv_json_text(slv_block_channel(block))},
        {"time", sum.dated ? slv_describe_time(sum.time_s) : cJSON_CreateNull()},
        {"config", cJSON_CreateBool(slv_block_is_config(block))},
        {"hash", slv_json_hex(SLV_VIEW_OF(hash))},
        {"previous_hash", slv_describe_hash(block->previous_hash)},
        {"data_hash", slv_json_hex(block->data_hash)},
        {"transaction_count", slv_describe_number(block->envelopes.count)},
        {"invalid_count", has_codes ? slv_describe_number(sum.invalid) : cJSON_CreateNull()},
        {"sealed_count", slv_describe_number(sum.sealed)});
}

cJSON *slv_describe_transaction(const slv_block *block, size_t index, slv_view envelope,
                                const slv_described_channel *channel)
{
    slv_validation_code code = slv_block_code(block, index);
    cJSON *place = SLV_OBJECT({"block", slv_describe_number(block->number)},
                              {"index", slv_describe_number(index)},
                              {"validation", slv_json_string(slv_validation_name(code))},
                              {"validation_code", slv_json_integer(code)});
    return slv_describe_both(place, slv_describe_envelope(envelope, channel));
}

cJSON *slv_describe_block(const slv_block *block, const slv_described_channel *channel)
{
    cJSON *list = cJSON_CreateArray();
    slv_block_list rest = block->envelopes;
    slv_view envelope;
    for (size_t index = 0; list && slv_block_list_next(&rest, &envelope); index++) {
        list = slv_describe_item(list, slv_describe_transaction(block, index, envelope, channel));
    }
    return SLV_OBJECT_WITH(slv_describe_block_briefly(block), {"transactions", list});
}
