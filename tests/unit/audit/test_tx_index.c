#include "audit/tx_index.h"
#include "support/support.h"

static slv_tx_entry entry_for(uint64_t number)
{
    slv_tx_entry entry = {.block = number};
    assert_ok(slv_hash_once(SLV_SHA256, SLV_VIEW(&number, sizeof number), entry.id, &test_error));
    return entry;
}

TEST(finds_what_was_added_and_nothing_else_as_it_grows)
{
    const uint64_t count = 20000;
    SLV_AUTO(slv_tx_index_clear) slv_tx_index index = {0};
    for (uint64_t i = 0; i < count; i++) {
        slv_tx_entry entry = entry_for(i);
        assert_null(slv_tx_index_find(&index, entry.id));
        assert_ok(slv_tx_index_add(&index, &entry, &test_error));
    }
    for (uint64_t i = 0; i < count; i++) {
        slv_tx_entry entry = entry_for(i);
        assert_ptr_equal(slv_tx_index_find(&index, entry.id), &index.entries[i]);
        assert_int_equal(index.entries[i].block, i);
    }
}

TEST(tells_apart_ids_that_differ_only_at_the_end)
{
    SLV_AUTO(slv_tx_index_clear) slv_tx_index index = {0};
    slv_tx_entry entry = entry_for(1);
    assert_ok(slv_tx_index_add(&index, &entry, &test_error));
    entry.id[SLV_SHA256_BYTES - 1] ^= 1;
    assert_null(slv_tx_index_find(&index, entry.id));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_what_was_added_and_nothing_else_as_it_grows),
        cmocka_unit_test(tells_apart_ids_that_differ_only_at_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
