#include "base/encoding.h"
#include "base/pb.h"
#include "evidence/formats/record.h"
#include "evidence/formats/registry.h"
#include "services/registry/chaincode.h"
#include "support/mock_peer.h"

#define S                  SLV_LITERAL
#define RUN(f, tx_id, ...) mock_peer_run(&(f)->peer, tx_id, MOCK_WORDS(__VA_ARGS__))

#define FIXTURE(f) SHIM_FIXTURE(f, .package_id = "r:1", .chaincode = slv_registry_chaincode)

static slv_view keep(shim_fixture *f, slv_writer *bytes)
{
    slv_view copy;
    assert_ok(slv_arena_copy(&f->peer.memory, slv_writer_view(bytes), &copy, &test_error));
    slv_writer_clear(bytes);
    return copy;
}

/* Of a version that nobody knows, and with no real signature: the registry minds neither. */
static slv_view record(shim_fixture *f, uint64_t kind, slv_view body)
{
    slv_writer out = {0};
    slv_pb_write_number(&out, 1, 7);
    slv_pb_write_number(&out, 2, kind);
    slv_pb_write_bytes(&out, 3, body);
    slv_pb_write_bytes(&out, 4, S("signature"));
    return keep(f, &out);
}

static slv_view hex_after(shim_fixture *f, const char *prefix, slv_view bytes)
{
    slv_writer out = {0};
    slv_write_text(&out, prefix);
    slv_write_hex(&out, bytes);
    return keep(f, &out);
}

static slv_view hash_after(shim_fixture *f, const char *prefix, slv_view bytes)
{
    uint8_t hash[SLV_SHA384_BYTES];
    assert_ok(slv_hash_once(SLV_SHA384, bytes, hash, &test_error));
    return hex_after(f, prefix, SLV_VIEW_OF(hash));
}

TEST(stores_a_record_its_index_entry_and_the_head)
{
    FIXTURE(f);
    assert_view_equal(RUN(&f, "q", S("head"))->payload, SLV_EMPTY);
    slv_view revocation = record(&f, 2, S("a"));
    assert_int_equal(RUN(&f, "tx1", S("put"), revocation)->status, 200);
    assert_int_equal(f.peer.key_count, 3);
    assert_view_equal(mock_peer_get(&f.peer, hash_after(&f, "record/", revocation)), revocation);
    assert_view_equal(mock_peer_get(&f.peer, hash_after(&f, "index/02/", revocation)), S("tx1"));
    assert_view_equal(RUN(&f, "q", S("head"))->payload, S("tx1"));
}

TEST(put_reads_only_its_own_records_so_that_puts_do_not_conflict)
{
    FIXTURE(f);
    RUN(&f, "tx1", S("put"), record(&f, 1, S("a")), record(&f, 1, S("b")));
    assert_int_equal(f.peer.received[FABRIC__CHAINCODE_MESSAGE__TYPE__GET_STATE], 2);
}

TEST(the_first_transaction_to_bring_a_record_wins)
{
    FIXTURE(f);
    slv_view first = record(&f, 1, S("a"));
    RUN(&f, "tx1", S("put"), first);
    assert_int_equal(RUN(&f, "tx2", S("put"), first)->status, 200);
    assert_view_equal(mock_peer_get(&f.peer, S("head")), S("tx1"));
    RUN(&f, "tx3", S("put"), record(&f, 1, S("b")), first);
    assert_view_equal(mock_peer_get(&f.peer, S("head")), S("tx3"));
    assert_view_equal(mock_peer_get(&f.peer, hash_after(&f, "index/01/", first)), S("tx1"));
}

TEST(kinds_from_64_stay_out_of_state)
{
    FIXTURE(f);
    assert_int_equal(RUN(&f, "tx1", S("put"), record(&f, 64, S("a")))->status, 200);
    assert_int_equal(f.peer.key_count, 0);
    RUN(&f, "tx2", S("put"), record(&f, 63, S("a")));
    assert_int_equal(f.peer.key_count, 3);
}

TEST(names_the_record_that_is_malformed_or_too_large)
{
    FIXTURE(f);
    static const uint8_t zeros[SLV_RECORD_MAX_BYTES];
    slv_view medium = SLV_VIEW(zeros, SLV_STORED_RECORD_MAX_BYTES);
    mock_assert_refused(RUN(&f, "tx", S("put"), record(&f, 1, S("a")), S("junk")), "record 2: ");
    mock_assert_refused(RUN(&f, "tx", S("put"), record(&f, 1, medium)), "the limit is 16384");
    assert_int_equal(RUN(&f, "tx", S("put"), record(&f, 64, medium))->status, 200);
    mock_assert_refused(RUN(&f, "tx", S("put"), record(&f, 64, SLV_VIEW_OF(zeros))),
                        "the limit is 1048576");
}

TEST(get_answers_in_the_order_asked)
{
    FIXTURE(f);
    slv_view a = record(&f, 1, S("a"));
    slv_view b = record(&f, 2, S("b"));
    RUN(&f, "tx", S("put"), a, b);
    SLV_AUTO(slv_writer_clear) slv_writer wanted = {0};
    slv_pb_write_item(&wanted, 1, b);
    slv_pb_write_item(&wanted, 1, a);
    assert_view_equal(
        RUN(&f, "q", S("get"), hash_after(&f, "", b), hash_after(&f, " ", a))->payload,
        slv_writer_view(&wanted));
    mock_assert_refused(RUN(&f, "q", S("get"), hash_after(&f, "", S("c"))), "there is no record");
    mock_assert_refused(RUN(&f, "q", S("get"), S("abcd")), "which is 96 hex digits");
}

/* Checks the order, from `*last` on, and gives the count. */
static size_t list_page(shim_fixture *f, slv_view *last, uint64_t *more)
{
    slv_pb_list entries;
    const mock_response *response = RUN(f, "q", S("list"), S("1"), hex_after(f, "", *last));
    assert_ok(SLV_PB_PARSE(response->payload, "page", &test_error,
                           SLV_PB_LIST(1, "entries", &entries), SLV_PB_NUMBER(2, "more", more)));
    size_t count = 0;
    for (slv_view entry; slv_pb_list_next(&entries, &entry); count++) {
        slv_view hash;
        slv_view tx_id;
        assert_ok(SLV_PB_PARSE(entry, "entry", &test_error, SLV_PB_BYTES(1, "hash", &hash),
                               SLV_PB_BYTES(2, "tx_id", &tx_id)));
        assert_true(slv_view_compare(*last, hash) < 0);
        assert_view_equal(tx_id, mock_peer_get(&f->peer, hex_after(f, "index/01/", hash)));
        *last = hash;
    }
    return count;
}

TEST(lists_one_kind_in_pages_of_1000)
{
    FIXTURE(f);
    slv_view words[1 + SLV_REGISTRY_BATCH_MAX + 1] = {S("put")};
    for (size_t i = 1; i < SLV_COUNT(words); i++) {
        words[i] = record(&f, 1, SLV_VIEW(&i, sizeof i));
    }
    mock_assert_refused(mock_peer_run(&f.peer, "tx", words, SLV_COUNT(words)),
                        "put takes 1 to 1000 arguments, not 1001");
    assert_int_equal(mock_peer_run(&f.peer, "tx1", words, SLV_COUNT(words) - 1)->status, 200);
    RUN(&f, "tx2", S("put"), record(&f, 2, S("other")), record(&f, 10, S("kinds")));
    slv_view last = SLV_EMPTY;
    uint64_t more = 0;
    assert_int_equal(list_page(&f, &last, &more), 1000);
    assert_false(more);

    RUN(&f, "tx3", S("put"), words[SLV_COUNT(words) - 1]);
    last = SLV_EMPTY;
    assert_int_equal(list_page(&f, &last, &more), 1000);
    assert_true(more);
    assert_int_equal(list_page(&f, &last, &more), 1);
    assert_false(more);
    assert_int_equal(list_page(&f, &last, &more), 0);
}

TEST(says_what_is_wrong_with_a_call)
{
    FIXTURE(f);
    mock_assert_refused(RUN(&f, "q", S("delete")), "no function 'delete'; it has put, head");
    mock_assert_refused(RUN(&f, "q", S("put")), "put takes 1 to 1000 arguments, not 0");
    mock_assert_refused(RUN(&f, "q", S("head"), S("x")), "head takes no arguments");
    mock_assert_refused(RUN(&f, "q", S("list"), S("64")), "'64' is not a kind that is kept");
    mock_assert_refused(RUN(&f, "q", S("list"), S("enrolment")), "1 is an enrolment");
    mock_assert_refused(RUN(&f, "q", S("list"), S("1"), S("zz")), "'zz' is not a record's hash");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stores_a_record_its_index_entry_and_the_head),
        cmocka_unit_test(put_reads_only_its_own_records_so_that_puts_do_not_conflict),
        cmocka_unit_test(the_first_transaction_to_bring_a_record_wins),
        cmocka_unit_test(kinds_from_64_stay_out_of_state),
        cmocka_unit_test(names_the_record_that_is_malformed_or_too_large),
        cmocka_unit_test(get_answers_in_the_order_asked),
        cmocka_unit_test(lists_one_kind_in_pages_of_1000),
        cmocka_unit_test(says_what_is_wrong_with_a_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
