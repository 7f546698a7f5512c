/* The rules that need no trust file. */
#include "audit/checks/chain.h"
#include "fabric/envelope.h"
#include "support/ledger.h"

static forge_client alice;

static int set_up(__attribute__((unused)) void **state)
{
    alice = forge_make_client("Org1MSP", "alice");
    return 0;
}

static test_ledger honest_ledger(size_t height)
{
    test_ledger ledger = ledger_start();
    while (ledger.height < height) {
        ledger_commit(&ledger, FORGE(&alice));
    }
    return ledger;
}

static const slv_audit_result *audit(const test_ledger *ledger)
{
    return ledger_audit(ledger, (slv_audit_basis){0});
}

static const char *findings_after(slv_validation_code code, slv_view envelope)
{
    test_ledger ledger = ledger_start();
    ledger_add(&ledger, code, envelope);
    return findings_of(audit(&ledger));
}

TEST(passes_an_honest_ledger)
{
    test_ledger ledger = honest_ledger(3);
    ledger_add(&ledger, SLV_TX_MVCC_READ_CONFLICT, FORGE(&alice));
    ledger_commit(&ledger, forge_config_envelope(FORGE_CHANNEL));
    const slv_audit_result *result = audit(&ledger);
    assert_ok(slv_audit_conclude(result, &test_error));
    assert_view_equal(result->channel, SLV_LITERAL(FORGE_CHANNEL));
    assert_int_equal(result->height, 5);
    assert_int_equal(result->transactions.invalid, 1);
    assert_string_equal(classes_of(result), "4 unsealed");
    assert_string_equal(notices_of(result), "");
}

TEST(does_not_pass_without_a_block)
{
    assert_fails(slv_audit_conclude(audit(&(test_ledger){0}), &test_error), SLV_E_NOT_FOUND,
                 "no block");
}

TEST(names_the_transaction_behind_a_bad_data_hash)
{
    test_ledger ledger = ledger_start();
    const slv_view three[] = {FORGE(&alice), FORGE(&alice, .argument = SLV_LITERAL("100 euros")),
                              FORGE(&alice)};
    ledger_add_block(&ledger, three, SLV_COUNT(three), SLV_LITERAL("\0\0\0"));
    ledger_commit(&ledger, FORGE(&alice));
    ledger_tamper(&ledger, 1, "100 euros");
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(findings_of(result), "bad_data_hash@1 altered_transaction@1");
    assert_view_equal(result->findings->next->place.tx_id, slv_envelope_tx_id(three[1]));
    assert_int_equal(result->height, 3);
    assert_fails(slv_audit_conclude(result, &test_error), SLV_E_VERIFY, "2 findings");
}

TEST(finds_a_block_that_was_replaced_whole)
{
    test_ledger ledger = honest_ledger(4);
    ledger.height = 2;
    ledger_commit(&ledger, FORGE(&alice));
    ledger.height = 4;
    assert_string_equal(findings_of(audit(&ledger)), "broken_chain@3");
}

TEST(names_missing_blocks_and_goes_on)
{
    test_ledger ledger = honest_ledger(5);
    ledger.blocks[2] = ledger.blocks[4];
    ledger.height = 3;
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(findings_of(result), "missing_blocks@2");
    assert_string_equal(result->findings->message, "blocks 2 to 3 are missing");
    assert_int_equal(result->height, 5);
}

TEST(refuses_blocks_out_of_order)
{
    test_ledger ledger = honest_ledger(2);
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    SLV_AUTO(slv_audit_freep) slv_audit *engine = NULL;
    assert_ok(slv_audit_new(&(slv_audit_basis){0}, &result, &engine, &test_error));
    assert_ok(slv_audit_add_blocks(engine, &ledger.blocks[1], 1, &test_error));
    assert_fails(slv_audit_add_blocks(engine, &ledger.blocks[1], 1, &test_error), SLV_E_FORMAT,
                 "block 1 comes after block 1");
}

TEST(notes_a_late_start)
{
    test_ledger ledger = honest_ledger(4);
    ledger.first = 2;
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(notices_of(result), "late_start");
    assert_int_equal(result->first_block, 2);
    assert_ok(slv_audit_conclude(result, &test_error));
}

TEST(never_takes_a_missing_code_for_valid)
{
    test_ledger ledger = honest_ledger(3);
    ledger.blocks[1].codes = SLV_EMPTY;
    ledger.blocks[2].codes = SLV_LITERAL("\0\0");
    ledger_add(&ledger, SLV_TX_NOT_VALIDATED, FORGE(&alice));
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(findings_of(result), "bad_validation_codes@2");
    assert_string_equal(notices_of(result), "no_validation_codes");
    assert_int_equal(result->transactions.unvalidated, 3);
}

TEST(finds_a_moved_boundary_that_keeps_the_data_hash)
{
    test_ledger honest = ledger_start();
    test_ledger moved = honest;
    const slv_view two[] = {FORGE(&alice), FORGE(&alice)};
    ledger_add_block(&honest, two, 2, SLV_LITERAL("\0\0"));
    slv_writer both = {0};
    slv_write(&both, two[0]);
    slv_write(&both, two[1]);
    ledger_add(&moved, SLV_TX_BAD_PAYLOAD, forge_keep(&both));
    assert_view_equal(moved.blocks[1].data_hash, honest.blocks[1].data_hash);
    assert_string_equal(findings_of(audit(&moved)), "malformed_envelope@1");
}

/* The first carries a whole envelope in an unknown field, and the second ends in a group. */
TEST(takes_no_other_boundary_whatever_a_member_appends)
{
    const slv_view data = test_hex("0a01411201421a060a0143120144"
                                   "0a01451201461b1c"
                                   "0a0147120148");
    const size_t ends[] = {14, 22, 28};
    for (size_t start = 0, nth = 0; nth < SLV_COUNT(ends); start = ends[nth++]) {
        for (size_t end = start + 1; end <= data.len; end++) {
            slv_view one = slv_view_skip(slv_view_head(data, end), start);
            bool next_may_start = end == data.len || data.data[end] == 0x0a;
            bool taken = next_may_start && slv_envelope_check_encoding(one, NULL) == SLV_OK;
            assert_int_equal(taken, end == ends[nth]);
        }
    }
}

TEST(takes_the_envelopes_that_an_orderer_takes)
{
    const slv_validation_code invalid = SLV_TX_BAD_PAYLOAD;
    const char *const taken[] = {
        "0a0141120142",
        "0a01411201421a0143",             /* an unknown field */
        "0a01411201421a810043188000",     /* with padded numbers */
        "0a01411201421b0a01431b1c1c",     /* groups, which have field numbers of their own */
        "0a014112014208011d434343431800", /* a known number with another wire type */
    };
    for (size_t i = 0; i < SLV_COUNT(taken); i++) {
        assert_string_equal(findings_after(invalid, test_hex(taken[i])), "");
    }
    const char *const refused[] = {
        "0a0141",             /* no signature */
        "0a00120142",         /* no payload */
        "1201420a0141",       /* out of order */
        "0a01411a0143120142", /* an unknown field in between */
        "0a810041120142",     /* a padded length */
        "0a01411201421b",     /* a group that does not end */
        "0a01411201421c",     /* or begin */
        "0a01411201421f",     /* no wire type */
    };
    for (size_t i = 0; i < SLV_COUNT(refused); i++) {
        assert_string_equal(findings_after(invalid, test_hex(refused[i])), "malformed_envelope@1");
    }
}

TEST(holds_only_valid_transactions_to_the_rules)
{
    const struct {
        slv_view envelope;
        const char *findings;
    } cases[] = {
        {test_hex("0a0141120142"), "malformed_transaction@1"},
        {FORGE(&alice, .two_actions = true), "malformed_transaction@1"},
        {FORGE(&alice, .channel = "other"), "wrong_channel@1"},
        {FORGE(&alice, .tx_id = "made up"), "bad_tx_id@1"},
        {FORGE(&alice, .other_action_header = true), "header_mismatch@1"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        assert_string_equal(findings_after(SLV_TX_VALID, cases[i].envelope), cases[i].findings);
        assert_string_equal(findings_after(SLV_TX_BAD_PAYLOAD, cases[i].envelope), "");
    }
}

TEST(finds_an_id_that_is_valid_twice)
{
    test_ledger ledger = ledger_start();
    slv_view envelope = FORGE(&alice);
    ledger_add(&ledger, SLV_TX_MVCC_READ_CONFLICT, FORGE(&alice));
    ledger_commit(&ledger, envelope);
    ledger_add(&ledger, SLV_TX_DUPLICATE_TXID, envelope);
    assert_string_equal(findings_of(audit(&ledger)), "");
    ledger_commit(&ledger, envelope);
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(findings_of(result), "duplicate_tx_id@4");
    assert_non_null(strstr(result->findings->message, "block 2"));
}

TEST(counts_the_findings_that_it_cannot_keep)
{
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    const uint64_t kept = SLV_AUDIT_FINDINGS_MAX + SLV_AUDIT_FINDINGS_EACH;
    for (uint64_t i = 0; i < kept + 2; i++) {
        slv_audit_add_finding(&result, SLV_FINDING_BAD_TX_ID, (slv_audit_place){.block = i}, "bad");
    }
    assert_int_equal(result.finding_count, kept + 2);
    assert_int_equal(result.findings->prev->place.block, kept - 1);
    slv_audit_add_finding(&result, SLV_FINDING_BROKEN_CHAIN, (slv_audit_place){0}, "rare");
    assert_string_equal(result.findings->prev->message, "rare");
}

static const char *disagreement(const slv_block *one, const slv_block *other)
{
    SLV_AUTO(slv_audit_result_clear) slv_audit_result result = {0};
    slv_chain_compare(&result, (slv_block_copy){one, .origin = "A"},
                      (slv_block_copy){other, .origin = "B"});
    slv_writer text = {0};
    slv_write_text(&text, result.findings ? result.findings->message : "");
    return (const char *)forge_keep(&text).data;
}

TEST(lets_copies_differ_only_as_honest_nodes_do)
{
    test_ledger ledger = honest_ledger(3);
    slv_block ours = ledger.blocks[1];
    slv_block theirs = ours;
    ours.codes = SLV_LITERAL("\x0b");
    assert_string_equal(disagreement(&ours, &theirs),
                        "A and B disagree on whether this transaction is valid");
    theirs.codes = SLV_LITERAL("\x0c");
    assert_string_equal(disagreement(&ours, &theirs), "");
    theirs.codes = SLV_EMPTY;
    assert_string_equal(disagreement(&ours, &theirs), "");
    theirs.previous_hash = ledger.blocks[2].previous_hash;
    assert_string_equal(disagreement(&ours, &theirs), "A and B disagree on the block's header");
    theirs.envelopes = ledger.blocks[2].envelopes;
    assert_string_equal(disagreement(&ours, &theirs),
                        "A and B disagree on this transaction's content");
    theirs.envelopes = (slv_block_list){0};
    assert_string_equal(disagreement(&ours, &theirs),
                        "A and B disagree on the number of transactions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_an_honest_ledger),
        cmocka_unit_test(does_not_pass_without_a_block),
        cmocka_unit_test(names_the_transaction_behind_a_bad_data_hash),
        cmocka_unit_test(finds_a_block_that_was_replaced_whole),
        cmocka_unit_test(names_missing_blocks_and_goes_on),
        cmocka_unit_test(refuses_blocks_out_of_order),
        cmocka_unit_test(notes_a_late_start),
        cmocka_unit_test(never_takes_a_missing_code_for_valid),
        cmocka_unit_test(finds_a_moved_boundary_that_keeps_the_data_hash),
        cmocka_unit_test(takes_no_other_boundary_whatever_a_member_appends),
        cmocka_unit_test(takes_the_envelopes_that_an_orderer_takes),
        cmocka_unit_test(holds_only_valid_transactions_to_the_rules),
        cmocka_unit_test(finds_an_id_that_is_valid_twice),
        cmocka_unit_test(counts_the_findings_that_it_cannot_keep),
        cmocka_unit_test(lets_copies_differ_only_as_honest_nodes_do),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
