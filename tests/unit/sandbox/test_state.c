/* What a client cannot arrange from outside: commits in the middle of a simulation. */
#include "support/support.h"
#include "tools/sandbox/rwset.h"

#define CHAINCODE SLV_LITERAL("asset")

static void put(slv_state *world, const char *key, const char *value, uint64_t block)
{
    assert_ok(slv_state_put(world, CHAINCODE, slv_view_text(key), slv_view_text(value), block,
                            &test_error));
}

static void expect_range(const slv_snapshot *snapshot, const char *start, const char *end,
                         const char *wanted)
{
    SLV_AUTO(slv_writer_clear) slv_writer found = {0};
    slv_view bound = slv_view_text(end);
    for (const slv_state_entry *entry = slv_snapshot_first(snapshot, slv_view_text(start), bound);
         entry; entry = slv_snapshot_next(snapshot, entry, bound)) {
        slv_write_format(&found, "%.*s=%.*s ", SLV_SHOW(entry->key), SLV_SHOW(entry->value));
    }
    assert_string_equal(slv_writer_text(&found), wanted);
}

static slv_validation_code check(const slv_rwset_builder *builder)
{
    SLV_AUTO(slv_writer_clear) slv_writer results = {0};
    slv_rwset_builder_write(&results, builder);
    slv_pb_list namespaces;
    assert_ok(slv_rwsets_parse(slv_writer_view(&results), &namespaces, &test_error));
    return slv_mvcc_check(builder->snapshot.state, namespaces);
}

TEST(a_snapshot_does_not_see_later_blocks)
{
    SLV_AUTO(slv_state_clear) slv_state world = {0};
    put(&world, "c", "1", 1);
    put(&world, "a", "2", 2);
    put(&world, "b", "3", 3);
    put(&world, "a", "", 4);
    put(&world, "c", "5", 5);
    expect_range(&(slv_snapshot){&world, CHAINCODE, 1}, "", "", "");
    expect_range(&(slv_snapshot){&world, CHAINCODE, 3}, "", "", "a=2 c=1 ");
    expect_range(&(slv_snapshot){&world, CHAINCODE, 6}, "", "", "b=3 c=5 ");
    expect_range(&(slv_snapshot){&world, CHAINCODE, 4}, "aa", "c", "b=3 ");
    expect_range(&(slv_snapshot){&world, CHAINCODE, 4}, "c", "a", "");
}

TEST(chaincodes_do_not_share_keys)
{
    SLV_AUTO(slv_state_clear) slv_state world = {0};
    put(&world, "sa", "1", 1);
    assert_non_null(slv_snapshot_get(&(slv_snapshot){&world, CHAINCODE, 2}, SLV_LITERAL("sa")));
    expect_range(&(slv_snapshot){&world, SLV_LITERAL("assets"), 2}, "", "", "");
}

TEST(a_commit_during_a_simulation_is_unseen_and_conflicts)
{
    SLV_AUTO(slv_state_clear) slv_state world = {0};
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    put(&world, "a", "old", 1);
    slv_rwset_builder builder = {.snapshot = {&world, CHAINCODE, 2}, .arena = &arena};
    put(&world, "a", "new", 2);
    assert_int_equal(check(&builder), SLV_TX_VALID);

    slv_view value;
    assert_ok(slv_rwset_builder_get(&builder, SLV_LITERAL("a"), &value, &test_error));
    assert_view_equal(value, SLV_LITERAL("old"));
    assert_int_equal(check(&builder), SLV_TX_MVCC_READ_CONFLICT);
}

TEST(a_key_that_arrives_during_a_range_query_is_a_phantom)
{
    SLV_AUTO(slv_state_clear) slv_state world = {0};
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    put(&world, "a", "1", 1);
    put(&world, "c", "1", 1);
    slv_rwset_builder builder = {.snapshot = {&world, CHAINCODE, 2}, .arena = &arena};
    slv_range *range = NULL;
    assert_ok(slv_rwset_builder_open_range(&builder, SLV_EMPTY, SLV_EMPTY, &range, &test_error));
    assert_view_equal(slv_rwset_builder_take(&builder, range)->key, SLV_LITERAL("a"));
    put(&world, "b", "2", 2);
    assert_int_equal(check(&builder), SLV_TX_VALID);

    assert_view_equal(slv_rwset_builder_take(&builder, range)->key, SLV_LITERAL("c"));
    assert_int_equal(check(&builder), SLV_TX_PHANTOM_READ_CONFLICT);
}

TEST(a_write_beyond_the_limit_is_refused_and_not_recorded)
{
    static const uint8_t large[2048];
    SLV_AUTO(slv_arena_clear) slv_arena arena = {.limit = 1024};
    slv_rwset_builder builder = {.arena = &arena};
    assert_fails(slv_rwset_builder_put(&builder, SLV_LITERAL("a"), SLV_VIEW_OF(large), &test_error),
                 SLV_E_LIMIT, "1024 bytes");
    assert_int_equal(builder.writes.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_does_not_see_later_blocks),
        cmocka_unit_test(chaincodes_do_not_share_keys),
        cmocka_unit_test(a_commit_during_a_simulation_is_unseen_and_conflicts),
        cmocka_unit_test(a_key_that_arrives_during_a_range_query_is_a_phantom),
        cmocka_unit_test(a_write_beyond_the_limit_is_refused_and_not_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
