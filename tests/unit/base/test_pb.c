#include "base/pb.h"
#include "support/support.h"

typedef struct sample {
    uint64_t size;
    slv_view name;
    slv_pb_list items;
} sample;

static slv_status parse(slv_view bytes, sample *out)
{
    return SLV_PB_PARSE(bytes, "Sample", &test_error, SLV_PB_NUMBER(1, "size", &out->size),
                        SLV_PB_BYTES(2, "name", &out->name), SLV_PB_LIST(3, "items", &out->items));
}

TEST(reads_its_fields_among_unknown_ones)
{
    sample read;
    assert_ok(parse(test_hex("1a0161"
                             "2001"
                             "089601"
                             "290102030405060708"
                             "12026869"
                             "3501020304"
                             "1a00"),
                    &read));
    assert_int_equal(read.size, 150);
    assert_view_equal(read.name, SLV_LITERAL("hi"));
    assert_int_equal(read.items.count, 2);
    slv_view item;
    assert_true(slv_pb_list_next(&read.items, &item));
    assert_view_equal(item, SLV_LITERAL("a"));
    assert_true(slv_pb_list_next(&read.items, &item));
    assert_view_equal(item, SLV_EMPTY);
    assert_false(slv_pb_list_next(&read.items, &item));
}

TEST(tells_absent_from_empty)
{
    sample read = {.size = 7};
    assert_ok(parse(test_hex("1200"), &read));
    assert_non_null(read.name.data);
    assert_int_equal(read.size, 0);
    assert_ok(parse(SLV_EMPTY, &read));
    assert_null(read.name.data);
}

TEST(rejects_what_two_readers_could_disagree_on)
{
    const char *cases[][2] = {
        {"08010801", "malformed Sample: size appears twice"},
        {"12001200", "name appears twice"},
        {"0a00", "size has the wrong wire type"},
        {"1801", "items has the wrong wire type"},
        {"880001", "shortest form"},
        {"2324", "unknown wire type 3"},
        {"0001", "out of range"},
        {"808080801001", "out of range"},
        {"120261", "cut short"},
        {"2901020304", "cut short"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        sample read;
        assert_fails(parse(test_hex(cases[i][0]), &read), SLV_E_FORMAT, cases[i][1]);
    }
}

TEST(a_field_knows_its_own_bytes)
{
    slv_reader in = slv_reader_of(test_hex("ca3e01aa0801"));
    slv_pb_field field;
    assert_ok(slv_pb_read_field(&in, &field, &test_error));
    assert_int_equal(field.number, 1001);
    assert_view_equal(field.raw, test_hex("ca3e01aa"));
    assert_view_equal(in.rest, test_hex("0801"));
}

TEST(writes_as_proto3_does)
{
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    slv_pb_write_number(&out, 1, 0);
    slv_pb_write_bytes(&out, 2, SLV_EMPTY);
    slv_pb_write_number(&out, 1, 150);
    slv_pb_write_bytes(&out, 2, SLV_LITERAL("hi"));
    slv_pb_write_item(&out, 3, SLV_EMPTY);
    assert_view_equal(slv_writer_view(&out), test_hex("089601120268691a00"));
    slv_pb_write_nested(&out, 4, &(slv_writer){.failed = true});
    assert_true(out.failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_its_fields_among_unknown_ones),
        cmocka_unit_test(tells_absent_from_empty),
        cmocka_unit_test(rejects_what_two_readers_could_disagree_on),
        cmocka_unit_test(a_field_knows_its_own_bytes),
        cmocka_unit_test(writes_as_proto3_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
