#include <stdio.h>

#include "base/text.h"
#include "support/mock_peer.h"

#define TYPE(name) FABRIC__CHAINCODE_MESSAGE__TYPE__##name
#define S          SLV_LITERAL

static slv_status write_range(slv_shim_tx *tx, const slv_view *args, slv_writer *payload,
                              slv_error *err)
{
    uint64_t limit = 0;
    slv_shim_entries found;
    SLV_TRY(slv_u64_parse(args[2], &limit, err));
    SLV_TRY(slv_shim_range(tx, args[0], args[1], limit, &found, err));
    slv_write_format(payload, "%zu", found.count);
    if (found.count > 0) {
        slv_write_format(payload, " %.*s..%.*s", SLV_SHOW(found.at[0].key),
                         SLV_SHOW(found.at[found.count - 1].value));
    }
    return SLV_OK;
}

static slv_status chaincode(slv_shim_tx *tx, const slv_shim_call *call, slv_writer *payload,
                            void *user, slv_error *err)
{
    (void)user;
    slv_view value;
    if (slv_view_is(call->function, "swap")) { /* the old value must outlast the write */
        SLV_TRY(slv_shim_get(tx, call->args[0], &value, err));
        SLV_TRY(slv_shim_put(tx, call->args[0], call->args[1], err));
        slv_write(payload, value);
    } else if (slv_view_is(call->function, "insist")) {
        return slv_shim_get(tx, S("a"), &value, NULL) ? slv_shim_get(tx, S("b"), &value, err)
                                                      : SLV_OK;
    } else if (slv_view_is(call->function, "delete")) {
        return slv_shim_delete(tx, call->args[0], err);
    } else if (slv_view_is(call->function, "range")) {
        return write_range(tx, call->args, payload, err);
    } else if (slv_view_is(call->function, "fail")) {
        return slv_fail(err, SLV_E_USAGE, "a hint", "%.*s", SLV_SHOW(call->args[0]));
    } else if (slv_view_is(call->function, "flood")) {
        (void)slv_write_space(payload, SLV_GRPC_MAX_MESSAGE_BYTES);
    } else {
        slv_write_format(payload, "%.*s %.*s %zu %d", SLV_SHOW(call->channel),
                         SLV_SHOW(call->tx_id), call->arg_count, call->is_init);
    }
    return SLV_OK;
}

#define FIXTURE(f, ...)                                                                            \
    SHIM_FIXTURE(f, .package_id = "test:0123", .chaincode = chaincode, __VA_ARGS__)
#define RUN(peer, ...) mock_peer_run(peer, "tx", MOCK_WORDS(__VA_ARGS__))

TEST(registers_and_tells_the_chaincode_of_the_call)
{
    FIXTURE(f, .workers = 1);
    assert_view_equal(f.peer.registered_id, S("test:0123"));
    const mock_response *response = RUN(&f.peer, S("show"), S(""), S("x"));
    assert_int_equal(response->status, 200);
    assert_view_equal(response->payload, S("mychannel tx 2 0"));

    mock_peer_send(&f.peer, TYPE(INIT), S("first"), SLV_EMPTY);
    test_wait(f.loop, f.peer.response_count == 2);
    assert_view_equal(f.peer.responses->payload, S("mychannel first 0 1"));
}

TEST(reads_writes_and_deletes_keys_with_any_bytes)
{
    FIXTURE(f, .workers = 1);
    assert_view_equal(RUN(&f.peer, S("swap"), S("\0k\0"), S("\xff\0"))->payload, SLV_EMPTY);
    assert_view_equal(RUN(&f.peer, S("swap"), S("\0k\0"), S("new"))->payload, S("\xff\0"));
    assert_int_equal(RUN(&f.peer, S("delete"), S("\0k\0"))->status, 200);
    assert_int_equal(f.peer.key_count, 0);
    mock_assert_refused(RUN(&f.peer, S("swap"), S(""), S("v")), "a key cannot be empty");
}

static void start_swaps(mock_peer *peer, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char id[24];
        (void)snprintf(id, sizeof id, "%04zu", i);
        mock_peer_start(peer, id, MOCK_WORDS(S("swap"), slv_view_text(id), slv_view_text(id)));
    }
}

TEST(a_range_follows_pages_and_closes_a_cursor_that_it_leaves)
{
    FIXTURE(f, .workers = 4);
    start_swaps(&f.peer, 250);
    test_wait(f.loop, f.peer.response_count == 250);
    assert_view_equal(RUN(&f.peer, S("range"), S("0010"), S(""), S("999"))->payload,
                      S("240 0010..0249"));
    assert_view_equal(RUN(&f.peer, S("range"), S("1"), S("2"), S("9"))->payload, S("0"));
    assert_int_equal(f.peer.received[TYPE(QUERY_STATE_CLOSE)], 0);
    assert_view_equal(RUN(&f.peer, S("range"), S("0"), S("0240"), S("101"))->payload,
                      S("101 0000..0100"));
    assert_int_equal(f.peer.received[TYPE(QUERY_STATE_CLOSE)], 1);
}

TEST(keeps_apart_many_transactions_of_two_peers_with_the_same_ids)
{
    FIXTURE(f, .workers = 8);
    mock_peer_connect(&f.other, f.loop, f.server);
    start_swaps(&f.peer, 500);
    test_wait(f.loop, f.peer.response_count == 500);
    start_swaps(&f.peer, 500);
    start_swaps(&f.other, 500);
    test_wait(f.loop, f.peer.response_count == 1000 && f.other.response_count == 500);
    const mock_response *again = f.peer.responses;
    for (const mock_response *first = f.other.responses; first; first = first->next) {
        assert_int_equal(first->status, 200);
        assert_int_equal(first->payload.len, 0);
        assert_view_equal(again->payload, again->tx_id);
        again = again->next;
    }
}

TEST(a_failure_becomes_status_500_in_utf8)
{
    FIXTURE(f, .workers = 1);
    mock_assert_refused(RUN(&f.peer, S("fail"), S("é\xff")), "é\\xff; a hint");
    mock_assert_refused(RUN(&f.peer, S("flood")), "too many to send to the peer");
    f.peer.refusing = true;
    mock_assert_refused(RUN(&f.peer, S("delete"), S("k")), "the peer refused: not today");

    mock_peer_send(&f.peer, TYPE(TRANSACTION), S("bad"), S("\x0a\x7f"));
    test_wait(f.loop, f.peer.response_count == 4);
    mock_assert_refused(f.peer.responses, "ChaincodeInput");
}

TEST(refuses_a_running_id_and_too_many_transactions)
{
    FIXTURE(f, .workers = 1, .max_transactions = 2);
    f.peer.silent = true;
    start_swaps(&f.peer, 2);
    mock_assert_refused(mock_peer_run(&f.peer, "0000", MOCK_WORDS(S("show"))), "still running");
    mock_assert_refused(RUN(&f.peer, S("show")), "busy with 2 transactions");
}

TEST(a_lost_peer_frees_the_workers_for_others)
{
    FIXTURE(f, .workers = 2, .reply_timeout_ms = 2 * TEST_PATIENCE_MS);
    f.peer.silent = true;
    start_swaps(&f.peer, 10);
    test_wait(f.loop, f.peer.received[TYPE(GET_STATE)] == 2);
    mock_peer_clear(&f.peer);
    mock_peer_connect(&f.other, f.loop, f.server);
    assert_int_equal(RUN(&f.other, S("swap"), S("k"), S("v"))->status, 200);
}

TEST(asks_nothing_more_after_a_request_went_unanswered)
{
    FIXTURE(f, .workers = 1, .reply_timeout_ms = 20);
    f.peer.silent = true;
    mock_assert_refused(RUN(&f.peer, S("insist")), "the peer did not answer");
    assert_int_equal(f.peer.received[TYPE(GET_STATE)], 1);
    mock_peer_send(&f.peer, TYPE(RESPONSE), S("tx"), S("late"));
    assert_int_equal(RUN(&f.peer, S("show"))->status, 200);
}

TEST(echoes_keepalives_and_drops_a_peer_that_talks_nonsense)
{
    FIXTURE(f, .workers = 1);
    mock_peer_send(&f.peer, TYPE(KEEPALIVE), SLV_EMPTY, SLV_EMPTY);
    test_wait(f.loop, f.peer.received[TYPE(KEEPALIVE)] == 1);
    mock_peer_send(&f.peer, TYPE(PUT_STATE), SLV_EMPTY, SLV_EMPTY);
    test_wait(f.loop, !f.peer.stream);
    assert_view_equal(f.peer.last_words, S("a peer does not send messages of type 9"));
}

TEST(stops_with_transactions_in_flight)
{
    FIXTURE(f, .workers = 4, .reply_timeout_ms = 10 * TEST_PATIENCE_MS);
    f.peer.silent = true;
    start_swaps(&f.peer, 50);
    test_wait(f.loop, f.peer.received[TYPE(GET_STATE)] > 0);
    slv_grpc_server_free(SLV_TAKE(f.server));
    slv_shim_free(SLV_TAKE(f.shim));
    test_wait(f.loop, !f.peer.stream);
    assert_int_equal(f.peer.response_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(registers_and_tells_the_chaincode_of_the_call),
        cmocka_unit_test(reads_writes_and_deletes_keys_with_any_bytes),
        cmocka_unit_test(a_range_follows_pages_and_closes_a_cursor_that_it_leaves),
        cmocka_unit_test(keeps_apart_many_transactions_of_two_peers_with_the_same_ids),
        cmocka_unit_test(a_failure_becomes_status_500_in_utf8),
        cmocka_unit_test(refuses_a_running_id_and_too_many_transactions),
        cmocka_unit_test(a_lost_peer_frees_the_workers_for_others),
        cmocka_unit_test(asks_nothing_more_after_a_request_went_unanswered),
        cmocka_unit_test(echoes_keepalives_and_drops_a_peer_that_talks_nonsense),
        cmocka_unit_test(stops_with_transactions_in_flight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
