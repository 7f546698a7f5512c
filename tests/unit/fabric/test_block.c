/* Blocks and transactions, against bytes that Fabric wrote and answers that its own code gave. */
#include "fabric/block_file.h"
#include "fabric/block_writer.h"
#include "fabric/genesis.h"
#include "fabric/transaction.h"
#include "support/support.h"

#define PEER_FILE "ledgers/trade/peer/blockfile_000000"

static cJSON *load_expected(void)
{
    cJSON *expected = NULL;
    slv_view text = test_data_file("ledgers/trade/expected.json");
    assert_ok(slv_json_parse_next(&text, SIZE_MAX, &expected, &test_error));
    return expected;
}

static slv_view text_at(const cJSON *object, const char *key)
{
    return slv_json_view(slv_json_get(object, key));
}

static int64_t number_at(const cJSON *object, const char *key)
{
    assert_true(slv_json_is_integer(slv_json_get(object, key)));
    return slv_json_integer_value(slv_json_get(object, key));
}

static void assert_hash(slv_view bytes, const cJSON *object, const char *key)
{
    uint8_t hash[SLV_SHA256_BYTES];
    assert_ok(slv_hash_once(SLV_SHA256, bytes, hash, &test_error));
    assert_view_equal(SLV_VIEW_OF(hash), test_hex_field(object, key));
}

static size_t count_deletes(slv_pb_list writes)
{
    size_t deletes = 0;
    for (slv_view write; slv_pb_list_next(&writes, &write);) {
        uint64_t is_delete;
        assert_ok(SLV_PB_PARSE(write, "KVWrite", &test_error, SLV_PB_NUMBER(2, "", &is_delete)));
        deletes += is_delete;
    }
    return deletes;
}

static void compare_effects(slv_effects effects, const cJSON *expected)
{
    const cJSON *rwsets = slv_json_get(expected, "rwset");
    assert_int_equal(effects.namespaces.count, slv_json_count(rwsets));
    for (size_t i = 0; i < slv_json_count(rwsets); i++) {
        const cJSON *wanted = slv_json_at(rwsets, i);
        slv_rwset rwset;
        assert_true(slv_rwsets_next(&effects.namespaces, &rwset));
        assert_view_equal(rwset.name, text_at(wanted, "namespace"));
        assert_int_equal(rwset.reads.count, number_at(wanted, "reads"));
        assert_int_equal(rwset.range_queries, number_at(wanted, "range_queries"));
        assert_int_equal(rwset.writes.count, number_at(wanted, "writes_incl_deletes"));
        assert_int_equal(count_deletes(rwset.writes), number_at(wanted, "deletes"));
        assert_int_equal(rwset.private_writes, number_at(wanted, "private_hashed_writes"));
    }
    assert_view_equal(effects.event_name, text_at(expected, "event"));
    assert_view_equal(effects.event_chaincode,
                      effects.has_event ? text_at(expected, "chaincode") : SLV_EMPTY);
}

static void compare_arguments(slv_view input, const cJSON *expected)
{
    slv_invocation call;
    assert_ok(slv_invocation_parse(input, &call, &test_error));
    const cJSON *lengths = slv_json_get(expected, "arg_lengths");
    assert_int_equal(call.args.count, slv_json_count(lengths));
    slv_view arg = SLV_EMPTY;
    for (size_t i = 0; slv_pb_list_next(&call.args, &arg); i++) {
        assert_int_equal(arg.len, slv_json_integer_value(slv_json_at(lengths, i)));
        if (i == 0) {
            assert_view_equal(arg, text_at(expected, "function"));
        }
    }
    if (slv_json_get(expected, "last_arg_sha256")) {
        assert_hash(arg, expected, "last_arg_sha256");
    }
}

static void compare_transaction(const slv_envelope *envelope, const cJSON *expected)
{
    slv_transaction transaction;
    slv_effects effects;
    uint8_t hash[SLV_SHA256_BYTES];
    assert_ok(slv_transaction_parse(envelope, &transaction, &test_error));
    assert_ok(slv_effects_parse(&transaction, &effects, &test_error));
    assert_ok(slv_transaction_hash_proposal(&envelope->header, &transaction, hash, &test_error));
    assert_view_equal(SLV_VIEW_OF(hash), effects.proposal_hash);
    assert_view_equal(envelope->header.chaincode, text_at(expected, "chaincode"));
    assert_int_equal(transaction.endorsements.count, number_at(expected, "endorsements"));
    assert_int_equal(transaction.proposal.transient.count,
                     number_at(expected, "transient_entries"));
    compare_arguments(transaction.proposal.input, expected);
    compare_effects(effects, expected);
}

static void compare_envelope(slv_view bytes, slv_validation_code code, const cJSON *expected)
{
    slv_envelope envelope;
    assert_ok(slv_envelope_parse(bytes, &envelope, &test_error));
    assert_int_equal(bytes.len, number_at(expected, "envelope_bytes"));
    assert_int_equal(code, number_at(expected, "validation_code"));
    assert_view_equal(slv_view_text(slv_validation_name(code)), text_at(expected, "validation"));
    assert_view_equal(envelope.header.tx_id, text_at(expected, "tx_id"));
    assert_view_equal(envelope.header.creator.msp_id, text_at(expected, "creator_msp"));
    assert_int_equal(slv_header_check_tx_id(&envelope.header, NULL) == SLV_OK,
                     cJSON_IsTrue(slv_json_get(expected, "tx_id_matches_nonce_creator")));
    if (slv_view_is(text_at(expected, "type"), "CONFIG")) {
        assert_int_equal(envelope.header.type, SLV_HEADER_CONFIG);
    } else {
        compare_transaction(&envelope, expected);
    }
}

/* Slot 0 is a Metadata whose value is an OrdererBlockMetadata; slot 4 a Metadata of the hash. */
static void compare_metadata(slv_block_list metadata, const cJSON *expected)
{
    const cJSON *lengths = slv_json_get(expected, "metadata_lengths");
    slv_view slots[SLV_BLOCK_SLOTS];
    assert_int_equal(metadata.count, SLV_BLOCK_SLOTS);
    for (size_t i = 0; i < SLV_BLOCK_SLOTS; i++) {
        assert_true(slv_block_list_next(&metadata, &slots[i]));
        assert_int_equal(slots[i].len, slv_json_integer_value(slv_json_at(lengths, i)));
    }
    assert_hash(slots[SLV_BLOCK_SIGNATURES], expected, "signatures_metadata_sha256");
    slv_view value;
    slv_view config;
    slv_pb_list signatures;
    uint64_t last_config;
    assert_ok(SLV_PB_PARSE(slots[SLV_BLOCK_SIGNATURES], "Metadata", &test_error,
                           SLV_PB_BYTES(1, "", &value), SLV_PB_LIST(2, "", &signatures)));
    assert_ok(SLV_PB_PARSE(value, "value", &test_error, SLV_PB_BYTES(1, "", &config)));
    assert_ok(SLV_PB_PARSE(config, "LastConfig", &test_error, SLV_PB_NUMBER(1, "", &last_config)));
    assert_int_equal(signatures.count, number_at(expected, "orderer_signatures"));
    assert_int_equal(last_config, number_at(expected, "last_config"));
    assert_ok(SLV_PB_PARSE(slots[SLV_BLOCK_COMMIT_HASH], "Metadata", &test_error,
                           SLV_PB_BYTES(1, "", &value)));
    assert_view_equal(value, test_hex_field(expected, "commit_hash"));
}

static void compare_block(const slv_block *block, const cJSON *expected)
{
    uint8_t hash[SLV_BLOCK_HASH_BYTES];
    bool intact;
    assert_ok(slv_block_hash_header(block, hash, &test_error));
    assert_ok(slv_block_check_data(block, &intact, &test_error));
    assert_true(intact);
    assert_int_equal(block->number, number_at(expected, "number"));
    assert_view_equal(SLV_VIEW_OF(hash), test_hex_field(expected, "header_hash"));
    assert_view_equal(block->previous_hash, test_hex_field(expected, "previous_hash"));
    assert_view_equal(block->data_hash, test_hex_field(expected, "data_hash"));
    compare_metadata(block->metadata, expected);

    SLV_AUTO(slv_writer_clear) slv_writer protobuf = {0};
    slv_block_write(&protobuf, block);
    assert_int_equal(protobuf.len, number_at(expected, "protobuf_bytes"));

    const cJSON *transactions = slv_json_get(expected, "transactions");
    assert_int_equal(block->envelopes.count, slv_json_count(transactions));
    slv_block_list rest = block->envelopes;
    for (size_t i = 0; i < block->envelopes.count; i++) {
        slv_view envelope;
        assert_true(slv_block_list_next(&rest, &envelope));
        compare_envelope(envelope, slv_block_code(block, i), slv_json_at(transactions, i));
    }
}

static const slv_block *next_block(slv_block_file *file)
{
    const slv_block *block;
    assert_ok(slv_block_file_next(file, &block, &test_error));
    return block;
}

TEST(reads_every_field_as_fabric_does)
{
    SLV_AUTO(slv_json_freep) cJSON *expected = load_expected();
    const cJSON *blocks = slv_json_get(expected, "blocks");
    SLV_AUTO(slv_block_file_closep) slv_block_file *file = NULL;
    assert_ok(slv_block_file_open(test_data_path(PEER_FILE), &file, &test_error));
    size_t count = 0;
    for (const slv_block *block; (block = next_block(file)); count++) {
        compare_block(block, slv_json_at(blocks, count));
    }
    assert_int_equal(count, number_at(expected, "height"));
    assert_false(slv_block_file_tell(file).torn);
}

TEST(writes_both_encodings_byte_for_byte)
{
    slv_view fetched = test_data_file("ledgers/trade/7-mvcc-from-peer.block");
    SLV_AUTO(slv_block_file_closep) slv_block_file *file = NULL;
    assert_ok(slv_block_file_open(test_data_path(PEER_FILE), &file, &test_error));
    SLV_AUTO(slv_writer_clear) slv_writer framed = {0};
    for (const slv_block *block; (block = next_block(file));) {
        SLV_AUTO(slv_writer_clear) slv_writer protobuf = {0};
        slv_block_write(&protobuf, block);
        if (block->number == 7) {
            assert_view_equal(slv_writer_view(&protobuf), fetched);
        }
        slv_block again;
        assert_ok(slv_block_parse(slv_writer_view(&protobuf), &again, &test_error));
        slv_block_write_framed(&framed, &again);
    }
    assert_view_equal(slv_writer_view(&framed), test_data_file(PEER_FILE));
}

TEST(hashes_the_number_as_a_minimal_der_integer)
{
    const struct {
        uint64_t number;
        const char *der; /* with no previous hash and a data hash of "A" */
    } cases[] = {
        {0, "30080201000400040141"},
        {127, "300802017f0400040141"},
        {128, "3009020200800400040141"},
        {256, "3009020201000400040141"},
        {UINT64_MAX - 1, "3010020900fffffffffffffffe0400040141"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        const slv_block block = {.number = cases[i].number, .data_hash = SLV_LITERAL("A")};
        uint8_t got[SLV_BLOCK_HASH_BYTES];
        uint8_t wanted[SLV_BLOCK_HASH_BYTES];
        assert_ok(slv_block_hash_header(&block, got, &test_error));
        assert_ok(slv_hash_once(SLV_SHA256, test_hex(cases[i].der), wanted, &test_error));
        assert_memory_equal(got, wanted, sizeof got);
    }
}

TEST(takes_every_proper_prefix_of_a_record_for_torn_and_nothing_longer)
{
    slv_view file = test_data_file("ledgers/upstream-snapshot/blockfile_000000");
    slv_reader in = slv_reader_of(file);
    slv_view record;
    assert_ok(slv_read_delimited(&in, &record, &test_error));
    for (size_t len = 0; len < record.len + 200; len++) {
        assert_int_equal(slv_block_record_is_torn(SLV_VIEW(record.data, len)), len < record.len);
    }
}

TEST(names_the_channel_of_a_genesis_block)
{
    SLV_AUTO(slv_json_freep) cJSON *expected = load_expected();
    const char *const names[] = {"ledgers/trade/0-genesis-from-orderer.block", PEER_FILE};
    for (size_t i = 0; i < SLV_COUNT(names); i++) {
        slv_genesis genesis;
        assert_ok(slv_genesis_read(test_data_path(names[i]), &genesis, &test_error));
        assert_view_equal(slv_view_text(genesis.channel), text_at(expected, "channel"));
        assert_view_equal(
            SLV_VIEW_OF(genesis.hash),
            test_hex_field(slv_json_at(slv_json_get(expected, "blocks"), 0), "header_hash"));
    }
}

TEST(refuses_what_is_not_a_genesis_block)
{
    slv_genesis genesis;
    assert_fails(slv_genesis_read(test_data_path("ledgers/trade/7-mvcc-from-peer.block"), &genesis,
                                  &test_error),
                 SLV_E_FORMAT, "this is block 7");
    assert_fails(slv_genesis_read(test_data_path("ledgers/README.md"), &genesis, &test_error),
                 SLV_E_FORMAT, "does not hold a block");

    SLV_AUTO(slv_writer_clear) slv_writer storage = {0};
    const slv_block_draft draft = {.envelopes = &SLV_LITERAL("junk"), .envelope_count = 1};
    slv_block block;
    assert_ok(slv_block_build(&draft, &storage, &block, &test_error));
    assert_fails(slv_genesis_of(&block, &genesis, &test_error), SLV_E_FORMAT, "configuration");
    block.envelopes = (slv_block_list){0};
    assert_fails(slv_genesis_of(&block, &genesis, &test_error), SLV_E_FORMAT, "the hash");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_every_field_as_fabric_does),
        cmocka_unit_test(writes_both_encodings_byte_for_byte),
        cmocka_unit_test(hashes_the_number_as_a_minimal_der_integer),
        cmocka_unit_test(takes_every_proper_prefix_of_a_record_for_torn_and_nothing_longer),
        cmocka_unit_test(names_the_channel_of_a_genesis_block),
        cmocka_unit_test(refuses_what_is_not_a_genesis_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
