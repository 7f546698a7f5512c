#include "fabric/proto.h"
#include "fabric/proto/chaincode.pb-c.h"
#include "support/support.h"

/* PutState{key: "\0k", value: "v"} */
#define PUT_STATE "0a02006b120176"

TEST(keys_keep_their_nuls_both_ways)
{
    Fabric__PutState put = FABRIC__PUT_STATE__INIT;
    put.key = slv_proto_bytes(SLV_LITERAL("\0k"));
    put.value = slv_proto_text("v");
    SLV_AUTO(slv_writer_clear) slv_writer packed = {0};
    slv_proto_write(&packed, &put.base);
    assert_view_equal(slv_writer_view(&packed), test_hex(PUT_STATE));

    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    Fabric__PutState *read = NULL;
    assert_ok(SLV_PROTO_UNPACK(fabric__put_state, test_hex(PUT_STATE), &arena, &read, &test_error));
    assert_view_equal(slv_proto_view(read->key), SLV_LITERAL("\0k"));
}

TEST(malformed_input_is_told_from_a_full_arena)
{
    SLV_AUTO(slv_arena_clear) slv_arena roomy = {.limit = 4096};
    SLV_AUTO(slv_arena_clear) slv_arena tight = {.limit = sizeof(Fabric__PutState)};
    Fabric__PutState *read = NULL;
    assert_fails(
        SLV_PROTO_UNPACK(fabric__put_state, test_hex("0a7f00"), &roomy, &read, &test_error),
        SLV_E_FORMAT, "malformed PutState");
    assert_fails(
        SLV_PROTO_UNPACK(fabric__put_state, test_hex(PUT_STATE), &tight, &read, &test_error),
        SLV_E_LIMIT, "PutState needs more");
    assert_null(read);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_keep_their_nuls_both_ways),
        cmocka_unit_test(malformed_input_is_told_from_a_full_arena),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
