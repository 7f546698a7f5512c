#include "base/pb.h"
#include "fabric/deliver.h"
#include "support/support.h"

/* A DeliverResponse with an empty block 5. */
static slv_writer block_response(void)
{
    static const uint8_t hash[SLV_BLOCK_HASH_BYTES] = {1};
    SLV_AUTO(slv_writer_clear) slv_writer header = {0};
    SLV_AUTO(slv_writer_clear) slv_writer block = {0};
    slv_writer response = {0};
    slv_pb_write_number(&header, 1, 5);
    slv_pb_write_bytes(&header, 2, SLV_VIEW_OF(hash));
    slv_pb_write_bytes(&header, 3, SLV_VIEW_OF(hash));
    slv_pb_write_nested(&block, 1, &header);
    slv_pb_write_item(&block, 2, SLV_EMPTY);
    slv_pb_write_nested(&response, 2, &block);
    return response;
}

TEST(takes_only_the_block_that_was_asked_for)
{
    SLV_AUTO(slv_writer_clear) slv_writer bytes = block_response();
    slv_view response = slv_writer_view(&bytes);
    slv_delivered delivered;
    assert_ok(slv_deliver_read_block(response, 5, &delivered, &test_error));
    assert_ok(slv_deliver_read_block(response, SLV_DELIVER_NEWEST, &delivered, &test_error));
    assert_int_equal(delivered.block.number, 5);
    assert_fails(slv_deliver_read_block(response, 0, &delivered, &test_error), SLV_E_FORMAT,
                 "sent block 5 instead");
}

TEST(a_status_is_never_a_block)
{
    const struct {
        uint64_t sent;
        slv_status status;
        const char *cause;
    } answers[] = {
        {404, SLV_E_NOT_FOUND, "no such channel or block"},
        {403, SLV_E_DENIED, "refuses this identity"},
        {400, SLV_E_REJECTED, "request bad"},
        {503, SLV_E_UNAVAILABLE, "cannot deliver"},
        {200, SLV_E_FORMAT, "status 200 in place of a block"},
    };
    for (size_t i = 0; i < SLV_COUNT(answers); i++) {
        SLV_AUTO(slv_writer_clear) slv_writer response = {0};
        slv_delivered delivered;
        slv_pb_write_number(&response, 1, answers[i].sent);
        assert_fails(slv_deliver_read_block(slv_writer_view(&response), 0, &delivered, &test_error),
                     answers[i].status, answers[i].cause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_only_the_block_that_was_asked_for),
        cmocka_unit_test(a_status_is_never_a_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
