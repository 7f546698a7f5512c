/* The rules that come from a trust file, or from bare keys. */
#include "consortium.h"
#include "fabric/transaction.h"

/* The transaction is in block 2. */
static const slv_audit_result *audit_one(slv_view envelope)
{
    test_ledger ledger = enrolled_ledger();
    ledger_commit(&ledger, envelope);
    return audit(&ledger);
}

TEST(verifies_a_seal_whose_key_chains_to_the_root)
{
    const slv_audit_result *result = audit_one(FORGE(&alice, .key = key));
    assert_ok(slv_audit_conclude(result, &test_error));
    assert_string_equal(classes_of(result), "1 verified, 2 unsealed");
    assert_int_equal(result->records.accepted, 1);
}

TEST(reads_the_records_of_a_block_before_its_seals)
{
    test_ledger ledger = genesis;
    const slv_view two[] = {FORGE(&alice, .key = key), put(enrolment(key, &alice, root))};
    ledger_add_block(&ledger, two, 2, SLV_LITERAL("\0\0"));
    assert_string_equal(classes_of(audit(&ledger)), "1 verified, 2 unsealed");
}

TEST(requires_a_seal_for_every_kind_of_effect_whatever_is_called)
{
    for (forge_effect effect = FORGE_WRITE; effect <= FORGE_EVENT; effect++) {
        const char *wanted = effect == FORGE_READ ? "" : "missing_seal@2";
        assert_string_equal(findings_of(audit_one(FORGE(&alice, .effect = effect))), wanted);
        slv_view indirect =
            FORGE(&alice, .chaincode = "other", .target = "asset", .effect = effect);
        assert_string_equal(findings_of(audit_one(indirect)), wanted);
    }
    assert_string_equal(findings_of(audit_one(FORGE(&alice, .target = "other"))), "");
}

TEST(requires_a_seal_only_where_a_rule_is_in_force_and_the_transaction_valid)
{
    test_ledger ledger = enrolled_ledger();
    ledger_commit(&ledger, FORGE(&alice, .chaincode = "late"));
    ledger_commit(&ledger, FORGE(&alice, .chaincode = "late"));
    ledger_add(&ledger, SLV_TX_MVCC_READ_CONFLICT, FORGE(&alice));
    assert_string_equal(findings_of(audit(&ledger)), "missing_seal@3");
}

TEST(counts_the_writes_that_a_forger_could_pose_as)
{
    test_ledger ledger = enrolled_ledger();
    ledger_commit(&ledger, FORGE(&batch));
    ledger_commit(&ledger, FORGE(&batch, .effect = FORGE_READ));
    ledger_commit(&ledger, FORGE(&outsider));
    ledger_commit(&ledger, FORGE(&outsider, .key = stranger));
    const slv_audit_result *result = audit(&ledger);
    assert_ok(slv_audit_conclude(result, &test_error));
    assert_int_equal(result->transactions.exempt_writes, 1);
    assert_int_equal(result->transactions.unlisted_msp_writes, 2);
    assert_string_equal(classes_of(result), "5 unsealed, 1 unchecked");
}

static slv_view input_of(slv_view bytes)
{
    slv_envelope envelope;
    slv_transaction transaction;
    assert_ok(slv_envelope_parse(bytes, &envelope, &test_error));
    assert_ok(slv_transaction_parse(&envelope, &transaction, &test_error));
    return transaction.proposal.input;
}

TEST(rejects_a_bad_seal_and_names_its_transaction)
{
    slv_view copied = input_of(FORGE(&alice, .key = key));
    const struct {
        slv_view envelope;
        const char *findings;
    } cases[] = {
        {FORGE(&alice, .input = copied), "bad_signature@2"},
        {FORGE(&bob, .key = key, .chaincode = "unprotected"), "wrong_identity@2"},
        {FORGE(&alice, .key = key, .input_tail = test_hex("1001")), "invalid_seal@2"},
        {FORGE(&alice, .key = stranger), "unknown_key@2"},
        {FORGE(&alice, .key = stranger, .rollup = true), "unknown_key@2"},
        {FORGE(&bob, .key = key), "wrong_identity@2"},
        {FORGE(&alice, .key = key, .time_s = FORGE_NOW_S + SLV_DAY_S), "expired_key@2"},
        {FORGE(&alice, .key = key, .other_action_header = true), "header_mismatch@2"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        const slv_audit_result *result = audit_one(cases[i].envelope);
        assert_string_equal(findings_of(result), cases[i].findings);
        assert_view_equal(result->findings->place.tx_id, slv_envelope_tx_id(cases[i].envelope));
        assert_string_equal(classes_of(result), "2 unsealed, 1 rejected");
    }
}

TEST(does_not_verify_a_replay)
{
    test_ledger ledger = enrolled_ledger();
    slv_view envelope = FORGE(&alice, .key = key);
    ledger_commit(&ledger, envelope);
    ledger_commit(&ledger, envelope);
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(findings_of(result), "duplicate_tx_id@3");
    assert_string_equal(classes_of(result), "1 verified, 2 unsealed, 1 rejected");
}

TEST(checks_the_seal_in_a_block_with_a_broken_hash)
{
    test_ledger ledger = enrolled_ledger();
    ledger_commit(&ledger, FORGE(&alice, .key = key, .argument = SLV_LITERAL("100 euros")));
    ledger_commit(&ledger, FORGE(&alice, .key = key));
    ledger_tamper(&ledger, 2, "100 euros");
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(findings_of(result),
                        "bad_data_hash@2 altered_transaction@2 bad_signature@2");
    assert_string_equal(classes_of(result), "1 verified, 2 unsealed, 1 rejected");
}

TEST(never_counts_ecdsa_as_verified)
{
    test_ledger ledger = genesis;
    ledger_commit(&ledger, put(enrolment(classical, &alice, root)));
    ledger_commit(&ledger, FORGE(&alice, .key = classical, .chaincode = "unprotected"));
    ledger_commit(&ledger, FORGE(&alice, .key = classical));
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(findings_of(result), "forbidden_algorithm@3");
    assert_string_equal(classes_of(result), "2 unsealed, 1 classical, 1 rejected");
}

TEST(does_not_pass_with_a_pending_seal)
{
    const slv_audit_result *result = audit_one(FORGE(&alice, .key = key, .rollup = true));
    assert_string_equal(classes_of(result), "1 pending, 2 unsealed");
    assert_fails(slv_audit_conclude(result, &test_error), SLV_E_VERIFY, "1 seal pending");
}

TEST(learns_no_key_from_a_record_that_does_not_count)
{
    test_ledger ledger = genesis;
    slv_view good = enrolment(key, &alice, root);
    ledger_commit(&ledger, put(enrolment(key, &alice, stranger)));
    ledger_add(&ledger, SLV_TX_MVCC_READ_CONFLICT, put(good));
    ledger_commit(&ledger, FORGE(&bob, .chaincode = "other", .function = "put", .argument = good));
    ledger_commit(&ledger, FORGE(&bob, .chaincode = SLV_REGISTRY_DEFAULT_NAME, .argument = good));
    ledger_commit(&ledger, FORGE(&alice, .key = key));
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(findings_of(result), "unknown_key@5");
    assert_int_equal(result->records.ignored, 2);
}

TEST(shows_junk_without_failing)
{
    test_ledger ledger = enrolled_ledger();
    ledger_commit(&ledger, put(SLV_LITERAL("junk")));
    ledger_commit(&ledger, put(revocation(key, 0, stranger)));
    ledger_commit(&ledger, put(test_hex("0801103f1a0141220142"))); /* of kind 63 */
    ledger_commit(&ledger, FORGE(&alice, .key = key));
    const slv_audit_result *result = audit(&ledger);
    assert_ok(slv_audit_conclude(result, &test_error));
    assert_string_equal(notices_of(result),
                        "ignored_record ignored_record unsupported_record idle_rule");
    assert_int_equal(result->records.ignored, 2);
    assert_int_equal(result->records.unsupported, 1);
}

TEST(applies_a_revocation_that_reaches_back_from_an_invalid_transaction)
{
    test_ledger ledger = enrolled_ledger();
    slv_view stolen = FORGE(&alice, .key = key);
    ledger_commit(&ledger, FORGE(&alice, .key = key));
    ledger_commit(&ledger, stolen);
    ledger_commit(&ledger, FORGE(&alice, .key = key, .rollup = true));
    ledger_add(&ledger, SLV_TX_MVCC_READ_CONFLICT, put(revocation(key, 3, root)));
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(findings_of(result), "revoked_key@3 revoked_key@4");
    assert_view_equal(result->findings->place.tx_id, slv_envelope_tx_id(stolen));
    assert_string_equal(classes_of(result), "1 verified, 2 unsealed, 2 rejected");
}

TEST(rejects_a_seal_after_its_revocation_once)
{
    test_ledger ledger = enrolled_ledger();
    ledger_commit(&ledger, put(revocation(key, 2, root)));
    ledger_commit(&ledger, FORGE(&alice, .key = key));
    assert_string_equal(findings_of(audit(&ledger)), "revoked_key@3");
}

TEST(voids_the_seals_under_an_issuer_that_is_revoked_later)
{
    test_ledger ledger = genesis;
    ledger_commit(&ledger, put(enrolment(issuer, NULL, root)));
    ledger_commit(&ledger, put(enrolment(key, &alice, issuer)));
    ledger_commit(&ledger, FORGE(&alice, .key = key));
    assert_string_equal(classes_of(audit(&ledger)), "1 verified, 3 unsealed");
    ledger_commit(&ledger, put(revocation(issuer, 2, root)));
    assert_string_equal(findings_of(audit(&ledger)), "revoked_key@3");
}

TEST(clears_the_seals_that_a_rogue_issuer_revoked)
{
    test_ledger ledger = enrolled_ledger();
    ledger_commit(&ledger, put(enrolment(issuer, NULL, root)));
    ledger_commit(&ledger, put(revocation(key, 0, issuer)));
    ledger_commit(&ledger, FORGE(&alice, .key = key));
    assert_string_equal(findings_of(audit(&ledger)), "revoked_key@4");
    ledger_commit(&ledger, put(revocation(issuer, 3, root)));
    assert_string_equal(findings_of(audit(&ledger)), "");
    assert_string_equal(classes_of(audit(&ledger)), "1 verified, 5 unsealed");
    assert_string_equal(notices_of(audit(&ledger)), "revived_key idle_rule");
}

TEST(sees_a_record_that_another_chaincode_put)
{
    test_ledger ledger = enrolled_ledger();
    ledger_commit(&ledger, FORGE(&bob, .chaincode = "relay", .target = SLV_REGISTRY_DEFAULT_NAME,
                                 .state_key = SLV_REGISTRY_RECORD_PREFIX "00",
                                 .state_value = revocation(key, 3, root)));
    ledger_commit(&ledger, FORGE(&alice, .key = key));
    assert_string_equal(findings_of(audit(&ledger)), "revoked_key@3");
}

TEST(finds_a_ledger_that_is_not_the_pinned_one)
{
    test_ledger ledger = ledger_start();
    assert_string_equal(findings_of(audit(&ledger)), "wrong_genesis@0");
    ledger.height = 0;
    ledger_commit(&ledger, forge_config_envelope("other"));
    assert_string_equal(findings_of(audit(&ledger)), "wrong_genesis@0 wrong_channel@0");
}

TEST(neither_passes_nor_accuses_after_a_late_start)
{
    test_ledger ledger = enrolled_ledger();
    ledger_commit(&ledger, FORGE(&alice, .key = key));
    ledger.first = 2;
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(classes_of(result), "1 unchecked");
    assert_fails(slv_audit_conclude(result, &test_error), SLV_E_NOT_FOUND, "pinned genesis");
    ledger_commit(&ledger, FORGE(&alice));
    assert_string_equal(findings_of(audit(&ledger)), "missing_seal@3");
}

TEST(does_not_pass_when_codes_are_stripped)
{
    test_ledger ledger = enrolled_ledger();
    ledger.blocks[0].codes = SLV_EMPTY;
    assert_ok(slv_audit_conclude(audit(&ledger), &test_error));
    ledger_commit(&ledger, FORGE(&alice));
    ledger.blocks[2].codes = SLV_EMPTY;
    assert_fails(slv_audit_conclude(audit(&ledger), &test_error), SLV_E_NOT_FOUND,
                 "without validation codes");
}

TEST(checks_seals_against_bare_keys_or_not_at_all)
{
    test_ledger ledger = genesis;
    ledger_commit(&ledger, FORGE(&bob, .key = key));
    ledger_commit(&ledger, FORGE(&bob, .key = stranger));
    const slv_audit_result *result = ledger_audit(&ledger, (slv_audit_basis){0});
    assert_string_equal(classes_of(result), "1 unsealed, 2 unchecked");
    assert_ok(slv_audit_conclude(result, &test_error));

    const slv_key *const keys[] = {root, key};
    result = ledger_audit(&ledger, (slv_audit_basis){.keys = keys, .key_count = 2});
    assert_string_equal(findings_of(result), "unknown_key@2");
    assert_string_equal(classes_of(result), "1 verified, 1 unsealed, 1 rejected");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verifies_a_seal_whose_key_chains_to_the_root),
        cmocka_unit_test(reads_the_records_of_a_block_before_its_seals),
        cmocka_unit_test(requires_a_seal_for_every_kind_of_effect_whatever_is_called),
        cmocka_unit_test(requires_a_seal_only_where_a_rule_is_in_force_and_the_transaction_valid),
        cmocka_unit_test(counts_the_writes_that_a_forger_could_pose_as),
        cmocka_unit_test(rejects_a_bad_seal_and_names_its_transaction),
        cmocka_unit_test(does_not_verify_a_replay),
        cmocka_unit_test(checks_the_seal_in_a_block_with_a_broken_hash),
        cmocka_unit_test(never_counts_ecdsa_as_verified),
        cmocka_unit_test(does_not_pass_with_a_pending_seal),
        cmocka_unit_test(learns_no_key_from_a_record_that_does_not_count),
        cmocka_unit_test(shows_junk_without_failing),
        cmocka_unit_test(applies_a_revocation_that_reaches_back_from_an_invalid_transaction),
        cmocka_unit_test(rejects_a_seal_after_its_revocation_once),
        cmocka_unit_test(voids_the_seals_under_an_issuer_that_is_revoked_later),
        cmocka_unit_test(clears_the_seals_that_a_rogue_issuer_revoked),
        cmocka_unit_test(sees_a_record_that_another_chaincode_put),
        cmocka_unit_test(finds_a_ledger_that_is_not_the_pinned_one),
        cmocka_unit_test(neither_passes_nor_accuses_after_a_late_start),
        cmocka_unit_test(does_not_pass_when_codes_are_stripped),
        cmocka_unit_test(checks_seals_against_bare_keys_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
