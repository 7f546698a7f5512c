#include "services/guard/filter.h"
#include "services/guard/message.h"
#include "support/guarded.h"

static slv_filter filter;
/* What the last message in made come out. */
static slv_view peer_got, chaincode_got;
static size_t sent_to_peer;
static slv_guard_cause reported;

static slv_view copy_of(slv_view bytes)
{
    slv_writer out = {0};
    slv_write(&out, bytes);
    return forge_keep(&out);
}

static void to_peer(__attribute__((unused)) void *user, slv_view message)
{
    peer_got = copy_of(message);
    sent_to_peer++;
}

static void to_chaincode(__attribute__((unused)) void *user, slv_view message)
{
    chaincode_got = copy_of(message);
}

static void report(__attribute__((unused)) void *user, const slv_filter_report *made)
{
    reported = made->refusal;
}

static slv_view message_of(uint64_t type, const slv_arrival *tx, bool event)
{
    slv_writer out = {0};
    slv_pb_write_number(&out, 1, type);
    slv_pb_write_bytes(&out, 3, SLV_LITERAL("payload"));
    slv_pb_write_bytes(&out, 4, tx->tx_id);
    if (type == SLV_CC(TRANSACTION) || type == SLV_CC(INIT)) {
        slv_pb_write_bytes(&out, 5, tx->signed_proposal);
    }
    if (event) {
        slv_pb_write_item(&out, 6, SLV_EMPTY);
    }
    slv_pb_write_bytes(&out, 7, tx->channel);
    slv_pb_write_number(&out, 99, 1); /* a field of some later Fabric */
    return forge_keep(&out);
}

static slv_status chaincode_sends_bytes(slv_view bytes)
{
    peer_got = chaincode_got = SLV_EMPTY;
    return slv_filter_from_chaincode(&filter, bytes, &test_error);
}

/* Each says whether the message reached the other side as it was, and nothing else was sent. */
static bool peer_sends(uint64_t type, const slv_arrival *tx)
{
    slv_view bytes = message_of(type, tx, false);
    peer_got = chaincode_got = SLV_EMPTY;
    assert_ok(slv_filter_from_peer(&filter, bytes, FORGE_NOW_S, GUARDED_STEADY_MS, &test_error));
    return slv_view_equal(chaincode_got, bytes) && !peer_got.len;
}

static bool chaincode_sends(uint64_t type, const slv_arrival *tx)
{
    slv_view bytes = message_of(type, tx, false);
    assert_ok(chaincode_sends_bytes(bytes));
    return slv_view_equal(peer_got, bytes) && !chaincode_got.len;
}

static slv_view registration(const char *id)
{
    slv_writer out = {0};
    slv_write_cc_register(&out, slv_view_text(id));
    return forge_keep(&out);
}

static void assert_failed(const slv_arrival *tx, const char *words)
{
    slv_cc_message message;
    uint64_t status;
    slv_view text;
    assert_ok(slv_cc_message_parse(peer_got, &message, &test_error));
    assert_ok(SLV_PB_PARSE(message.payload, "Response", &test_error,
                           SLV_PB_NUMBER(1, "status", &status), SLV_PB_BYTES(2, "message", &text)));
    assert_int_equal(message.type, SLV_CC(COMPLETED));
    assert_view_equal(message.tx_id, tx->tx_id);
    assert_view_equal(message.channel, tx->channel);
    assert_null(message.event.data);
    assert_int_equal(status, 500);
    assert_true(slv_view_contains(text, slv_view_text(words)));
}

static slv_package_ids package_ids;

static int connect_afresh(void **state)
{
    slv_writer_clear(&package_ids);
    slv_package_ids_add(&package_ids, SLV_LITERAL("outer:1"));
    slv_filter_clear(&filter);
    guarded_reset(state);
    guarded_accept(guarded_enrolment(world.key, SLV_ROLE_CLIENT, world.root));
    filter = (slv_filter){.policy = &world.policy,
                          .output = {to_peer, to_chaincode, report, NULL},
                          .package_ids = &package_ids};
    return (int)chaincode_sends_bytes(registration("inner:1"));
}

TEST(gives_the_peer_its_own_id_and_names_a_wrong_one)
{
    assert_view_equal(peer_got, registration("outer:1"));
    filter.introduced = false;
    assert_fails(chaincode_sends_bytes(registration("stray:2")), SLV_E_VERIFY,
                 "registers as 'stray:2', and the guard expects 'inner:1'");
    assert_int_equal(peer_got.len, 0);
}

static bool is_request(uint64_t type)
{
    return type != SLV_CC(COMPLETED) && type != SLV_CC(ERROR);
}

TEST(passes_everything_of_a_sealed_transaction_as_it_is)
{
    slv_arrival tx = ARRIVAL(.key = world.key);
    assert_true(peer_sends(SLV_CC(INIT), &tx));
    for (uint64_t type = SLV_CC(GET_STATE); type < 40; type++) {
        assert_true(chaincode_sends(type, &tx));
        assert_true(peer_sends(SLV_CC(RESPONSE), &tx));
    }
    slv_view end = message_of(SLV_CC(COMPLETED), &tx, true);
    assert_ok(chaincode_sends_bytes(end));
    assert_view_equal(peer_got, end);
    assert_int_equal(slv_filter_running(&filter), 0);
}

TEST(lets_no_unsealed_write_through_though_the_chaincode_ignores_the_error)
{
    const uint64_t reads = 1 << 8 | 1 << 11 | 1 << 14 | 1 << 15 | 1 << 16 | 1 << 17 | 1 << 18 |
                           1 << 19 | 1 << 20 | 1 << 22 | 1 << 25;
    for (uint64_t type = 0; type < 40; type++) {
        if (!is_request(type)) {
            continue;
        }
        slv_arrival tx = ARRIVAL(0);
        bool read = reads >> type & 1;
        assert_true(peer_sends(SLV_CC(TRANSACTION), &tx));
        assert_int_equal(chaincode_sends(type, &tx), read);
        if (!read) {
            assert_int_equal(peer_got.len, 0);
            assert_true(slv_view_contains(chaincode_got, SLV_LITERAL("code=missing_seal")));
        }
        assert_int_equal(chaincode_sends(SLV_CC(COMPLETED), &tx), read);
        if (!read) {
            assert_failed(
                &tx, "selvage guard refused (code=missing_seal, retry=no): a member of Org1MSP");
        }
    }
}

TEST(an_event_and_an_init_are_writes)
{
    slv_arrival tx = ARRIVAL(0);
    assert_true(peer_sends(SLV_CC(TRANSACTION), &tx));
    assert_ok(chaincode_sends_bytes(message_of(SLV_CC(COMPLETED), &tx, true)));
    assert_failed(&tx, "missing_seal");

    assert_false(peer_sends(SLV_CC(INIT), &tx));
    assert_int_equal(chaincode_got.len, 0);
    assert_failed(&tx, "missing_seal");
}

TEST(keeps_a_bad_seal_from_the_chaincode)
{
    slv_arrival tx = ARRIVAL(.key = world.issuer);
    assert_false(peer_sends(SLV_CC(TRANSACTION), &tx));
    assert_int_equal(chaincode_got.len, 0);
    assert_failed(&tx, "(code=unknown_key, retry=yes)");
}

TEST(passes_no_write_and_no_ending_after_the_end)
{
    slv_arrival tx = ARRIVAL(0);
    assert_true(peer_sends(SLV_CC(TRANSACTION), &tx));
    assert_true(chaincode_sends(SLV_CC(COMPLETED), &tx));
    sent_to_peer = 0;
    assert_false(chaincode_sends(SLV_CC(PUT_STATE), &tx));
    assert_false(chaincode_sends(SLV_CC(COMPLETED), &tx));
    assert_int_equal(sent_to_peer, 0);
}

TEST(a_seal_is_not_lent_to_a_twin_or_to_another_channel)
{
    slv_arrival tx = ARRIVAL(.key = world.key);
    slv_arrival elsewhere = tx;
    elsewhere.channel = SLV_LITERAL("other");
    assert_true(peer_sends(SLV_CC(TRANSACTION), &tx));
    assert_true(peer_sends(SLV_CC(TRANSACTION), &elsewhere));
    assert_false(chaincode_sends(SLV_CC(PUT_STATE), &elsewhere));
    assert_true(chaincode_sends(SLV_CC(PUT_STATE), &tx));

    assert_false(peer_sends(SLV_CC(TRANSACTION), &tx));
    assert_failed(&tx, "duplicate_transaction");
    assert_false(chaincode_sends(SLV_CC(PUT_STATE), &tx));
    assert_false(chaincode_sends(SLV_CC(COMPLETED), &tx));
}

TEST(observing_changes_nothing_and_reports_the_same)
{
    world.config.mode = SLV_GUARD_OBSERVE;
    const slv_arrival calls[] = {ARRIVAL(0), ARRIVAL(.key = world.issuer)};
    const int causes[] = {SLV_FAULT_MISSING_SEAL, SLV_FAULT_UNKNOWN_KEY};
    for (size_t i = 0; i < SLV_COUNT(calls); i++) {
        assert_true(peer_sends(SLV_CC(TRANSACTION), &calls[i]));
        assert_true(peer_sends(SLV_CC(TRANSACTION), &calls[i]));
        assert_int_equal(reported, SLV_CAUSE_DUPLICATE_TRANSACTION);
        assert_true(chaincode_sends(SLV_CC(COMPLETED), &calls[i]));

        assert_true(peer_sends(SLV_CC(TRANSACTION), &calls[i]));
        assert_true(chaincode_sends(SLV_CC(PUT_STATE), &calls[i]));
        assert_true(chaincode_sends(SLV_CC(COMPLETED), &calls[i]));
        assert_int_equal(reported, causes[i]);
        assert_true(chaincode_sends(SLV_CC(PUT_STATE), &calls[i]));
    }
}

TEST(answers_a_keepalive_itself)
{
    const slv_arrival none = {0};
    assert_false(peer_sends(SLV_CC(KEEPALIVE), &none));
    assert_view_equal(peer_got, message_of(SLV_CC(KEEPALIVE), &none, false));
    assert_int_equal(chaincode_got.len, 0);
}

TEST(runs_a_bounded_number_and_fails_them_all_when_the_chaincode_goes)
{
    uint32_t id = 0;
    const slv_arrival tx = {.channel = SLV_LITERAL(FORGE_CHANNEL),
                            .tx_id = SLV_VIEW(&id, sizeof id)};
    for (; id < SLV_FILTER_RUNNING_MAX; id++) {
        assert_true(peer_sends(SLV_CC(TRANSACTION), &tx));
    }
    assert_false(peer_sends(SLV_CC(TRANSACTION), &tx));
    assert_failed(&tx, "(code=overloaded, retry=yes)");

    sent_to_peer = 0;
    slv_filter_abort(&filter, &(slv_error){.message = "lost \xff"});
    assert_int_equal(sent_to_peer, SLV_FILTER_RUNNING_MAX);
    id--;
    assert_failed(&tx, "(code=chaincode_unavailable, retry=yes): lost \\xff");
    assert_int_equal(slv_filter_running(&filter), 0);
}

TEST(ends_a_stream_that_is_full_of_transactions_which_never_end)
{
    uint32_t id = 0;
    const slv_arrival tx = {.channel = SLV_LITERAL(FORGE_CHANNEL),
                            .tx_id = SLV_VIEW(&id, sizeof id)};
    const int64_t late_ms = GUARDED_STEADY_MS + SLV_FILTER_ABANDONED_MS + 1;
    for (; id < SLV_FILTER_RUNNING_MAX - 1; id++) {
        assert_true(peer_sends(SLV_CC(TRANSACTION), &tx));
    }
    slv_view last_that_fits = message_of(SLV_CC(TRANSACTION), &tx, false);
    assert_ok(slv_filter_from_peer(&filter, last_that_fits, FORGE_NOW_S, late_ms, &test_error));

    id++;
    slv_view one_more = message_of(SLV_CC(TRANSACTION), &tx, false);
    assert_ok(slv_filter_from_peer(&filter, one_more, FORGE_NOW_S, late_ms - 1, &test_error));
    assert_failed(&tx, "overloaded");
    assert_fails(slv_filter_from_peer(&filter, one_more, FORGE_NOW_S, late_ms, &test_error),
                 SLV_E_LIMIT, "has left 10000 transactions unfinished");

    world.config.mode = SLV_GUARD_OBSERVE;
    assert_ok(slv_filter_from_peer(&filter, one_more, FORGE_NOW_S, late_ms, &test_error));
    assert_view_equal(chaincode_got, one_more);
}

TEST(ends_the_stream_on_a_message_that_could_be_read_two_ways)
{
    assert_fails(chaincode_sends_bytes(test_hex("08080809")), SLV_E_FORMAT, "type appears twice");
}

#define FRESH(test) cmocka_unit_test_setup(test, connect_afresh)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FRESH(gives_the_peer_its_own_id_and_names_a_wrong_one),
        FRESH(passes_everything_of_a_sealed_transaction_as_it_is),
        FRESH(lets_no_unsealed_write_through_though_the_chaincode_ignores_the_error),
        FRESH(an_event_and_an_init_are_writes),
        FRESH(keeps_a_bad_seal_from_the_chaincode),
        FRESH(passes_no_write_and_no_ending_after_the_end),
        FRESH(a_seal_is_not_lent_to_a_twin_or_to_another_channel),
        FRESH(observing_changes_nothing_and_reports_the_same),
        FRESH(answers_a_keepalive_itself),
        FRESH(runs_a_bounded_number_and_fails_them_all_when_the_chaincode_goes),
        FRESH(ends_a_stream_that_is_full_of_transactions_which_never_end),
        FRESH(ends_the_stream_on_a_message_that_could_be_read_two_ways),
    };
    return cmocka_run_group_tests(tests, NULL, guarded_clear);
}
