#include "consortium.h"
#include "evidence/formats/rollup.h"
#include "fabric/transaction.h"

#define SERIES SLV_LITERAL("0123456789abcdef")

static slv_view sealed(const slv_key *by)
{
    return FORGE(&alice, .key = by, .rollup = true);
}

static slv_view digest_of(slv_view bytes)
{
    slv_envelope envelope;
    slv_transaction transaction;
    slv_seal seal;
    slv_writer digest = {0};
    assert_ok(slv_envelope_parse(bytes, &envelope, &test_error));
    assert_ok(slv_transaction_parse(&envelope, &transaction, &test_error));
    assert_ok(slv_seal_read(transaction.proposal.input, &seal, &test_error));
    assert_ok(slv_seal_digest(&envelope.header, seal.covered,
                              slv_write_space(&digest, SLV_SEAL_DIGEST_BYTES), &test_error));
    return forge_keep(&digest);
}

/* Of `envelope`'s seal and of one that was never submitted. It follows `after`, if there is one. */
static slv_view rollup(const slv_key *by, slv_view envelope, slv_view after)
{
    SLV_AUTO(slv_writer_clear) slv_writer digests = {0};
    slv_write(&digests, digest_of(sealed(by)));
    slv_write(&digests, digest_of(envelope));
    slv_rollup fields = {
        .origin = {.genesis = SLV_VIEW_OF(trust.genesis), .msp_id = SLV_LITERAL("Org1MSP")},
        .series = SERIES,
        .number = 1,
        .digests = slv_writer_view(&digests)};
    uint8_t link[SLV_ROLLUP_LINK_BYTES];
    if (after.len) {
        slv_record record;
        slv_rollup previous;
        assert_ok(slv_record_parse(after, &record, &test_error));
        assert_ok(slv_rollup_parse(&record, &previous, &test_error));
        assert_ok(slv_rollup_link(&record, link, &test_error));
        fields.number = previous.number + 1;
        fields.previous = SLV_VIEW_OF(link);
    }
    slv_writer out = {0};
    assert_ok(slv_rollup_sign(&fields, by, &out, &test_error));
    return forge_keep(&out);
}

/* Of `envelope`'s seal, which `predecessor` made. */
static slv_view successors_rollup(const slv_key *by, const slv_key *predecessor, slv_view envelope)
{
    const slv_rollup fields = {
        .origin = {.genesis = SLV_VIEW_OF(trust.genesis), .msp_id = SLV_LITERAL("Org1MSP")},
        .series = SERIES,
        .number = 1,
        .predecessor_id = slv_key_id(predecessor),
        .digests = digest_of(envelope)};
    slv_writer out = {0};
    assert_ok(slv_rollup_sign(&fields, by, &out, &test_error));
    return forge_keep(&out);
}

static void assert_audit(const test_ledger *ledger, const char *findings, const char *classes)
{
    const slv_audit_result *result = audit(ledger);
    assert_string_equal(findings_of(result), findings);
    assert_string_equal(classes_of(result), classes);
}

TEST(a_rollup_may_land_before_its_seal_after_it_or_twice)
{
    test_ledger ledger = enrolled_ledger();
    slv_view early = sealed(key);
    slv_view late = sealed(key);
    slv_view first = rollup(key, early, SLV_EMPTY);
    ledger_commit(&ledger, early);
    ledger_add(&ledger, SLV_TX_MVCC_READ_CONFLICT, put(first));
    assert_audit(&ledger, "", "1 pending, 2 unsealed");
    ledger_commit(&ledger, put(first));
    ledger_commit(&ledger, put(rollup(key, late, first)));
    ledger_commit(&ledger, late);
    ledger_commit(&ledger, put(first));
    assert_audit(&ledger, "", "2 verified, 5 unsealed");
    assert_ok(slv_audit_conclude(audit(&ledger), &test_error));
}

TEST(a_rollup_proves_no_other_keys_seal)
{
    test_ledger ledger = enrolled_ledger();
    slv_view tx = sealed(key);
    ledger_commit(&ledger, put(enrolment(stranger, &bob, root)));
    ledger_commit(&ledger, put(rollup(stranger, tx, SLV_EMPTY)));
    ledger_commit(&ledger, tx);
    assert_audit(&ledger, "", "1 pending, 4 unsealed");
}

TEST(takes_no_proof_from_a_forged_signature_or_a_swapped_digest)
{
    slv_view tx = sealed(key);
    slv_view signed_by_another = rollup(stranger, tx, SLV_EMPTY);
    memcpy(memmem(signed_by_another.data, signed_by_another.len, slv_key_id(stranger).data,
                  SLV_KEY_ID_BYTES),
           slv_key_id(key).data, SLV_KEY_ID_BYTES);
    slv_view swapped = rollup(key, sealed(key), SLV_EMPTY);
    memcpy((uint8_t *)swapped.data + swapped.len - SLV_SEAL_DIGEST_BYTES, digest_of(tx).data,
           SLV_SEAL_DIGEST_BYTES);

    const slv_view forgeries[] = {signed_by_another, swapped};
    for (size_t i = 0; i < SLV_COUNT(forgeries); i++) {
        test_ledger ledger = enrolled_ledger();
        ledger_commit(&ledger, tx);
        ledger_commit(&ledger, put(forgeries[i]));
        assert_audit(&ledger, "", "1 pending, 3 unsealed");
    }
}

TEST(finds_a_gap_until_it_is_filled_and_a_fork_for_good)
{
    test_ledger ledger = enrolled_ledger();
    slv_view first = rollup(key, sealed(key), SLV_EMPTY);
    slv_view rival = rollup(key, sealed(key), SLV_EMPTY);
    ledger_commit(&ledger, put(rollup(key, sealed(key), first)));
    assert_string_equal(findings_of(audit(&ledger)), "rollup_gap@2");

    test_ledger forked = ledger;
    ledger_commit(&forked, put(rival));
    assert_string_equal(findings_of(audit(&forked)), "conflicting_rollup@2");

    ledger_commit(&ledger, put(first));
    assert_string_equal(findings_of(audit(&ledger)), "");
    ledger_commit(&ledger, put(rival));
    assert_string_equal(findings_of(audit(&ledger)), "conflicting_rollup@4");
}

TEST(a_rollup_must_come_before_its_keys_revocation)
{
    test_ledger ledger = enrolled_ledger();
    slv_view tx = sealed(key);
    slv_view record = rollup(key, tx, SLV_EMPTY);
    ledger_commit(&ledger, tx);
    ledger_commit(&ledger, put(record));
    ledger_commit(&ledger, put(revocation(key, 4, root)));
    ledger_commit(&ledger, put(record)); /* anyone can replay it */
    assert_audit(&ledger, "", "1 verified, 5 unsealed");
    ledger_commit(&ledger, put(revocation(key, 3, root)));
    assert_audit(&ledger, "revoked_rollup@3", "1 pending, 6 unsealed");
}

TEST(a_rollup_does_not_save_a_seal_from_after_the_revocation)
{
    test_ledger ledger = enrolled_ledger();
    slv_view tx = sealed(key);
    ledger_commit(&ledger, put(rollup(key, tx, SLV_EMPTY)));
    ledger_commit(&ledger, put(revocation(key, 3, root)));
    ledger_commit(&ledger, tx);
    assert_audit(&ledger, "revoked_key@4", "4 unsealed, 1 rejected");
}

TEST(a_seal_is_overdue_after_the_deadline_until_its_rollup_comes)
{
    trust.rollup_deadline_blocks = 1;
    test_ledger ledger = enrolled_ledger();
    slv_view tx = sealed(key);
    ledger_commit(&ledger, tx);
    ledger_commit(&ledger, FORGE(&batch));
    assert_audit(&ledger, "", "1 pending, 3 unsealed");
    ledger_commit(&ledger, FORGE(&batch));
    assert_audit(&ledger, "overdue_seal@2", "4 unsealed, 1 rejected");
    ledger_commit(&ledger, put(rollup(key, tx, SLV_EMPTY)));
    assert_audit(&ledger, "", "1 verified, 5 unsealed");
    trust.rollup_deadline_blocks = SLV_ROLLUP_DEADLINE_BLOCKS;
}

TEST(misses_no_rollup_that_it_could_not_have_seen)
{
    trust.rollup_deadline_blocks = 1;
    test_ledger ledger = enrolled_ledger();
    slv_view tx = sealed(key);
    slv_view first = rollup(key, tx, SLV_EMPTY);
    slv_view posting = put(first);
    ledger_commit(&ledger, tx);
    ledger_add_block(&ledger, &posting, 1, SLV_EMPTY); /* an orderer's copy */
    ledger_commit(&ledger, put(rollup(key, sealed(key), first)));
    const slv_audit_result *result = audit(&ledger);
    assert_string_equal(findings_of(result), "");
    assert_int_equal(result->transactions.by_class[SLV_CLASS_PENDING], 1);
    assert_non_null(result->partial);
    trust.rollup_deadline_blocks = SLV_ROLLUP_DEADLINE_BLOCKS;
}

TEST(an_ecdsa_rollup_is_never_verified)
{
    test_ledger ledger = genesis;
    slv_view tx = FORGE(&alice, .chaincode = "free", .key = classical, .rollup = true);
    ledger_commit(&ledger, put(enrolment(classical, &alice, root)));
    ledger_commit(&ledger, tx);
    ledger_commit(&ledger, put(rollup(classical, tx, SLV_EMPTY)));
    assert_audit(&ledger, "", "3 unsealed, 1 classical");
}

TEST(a_successor_of_another_algorithm_must_pass_the_rules_of_the_seals_block)
{
    SLV_AUTO(slv_key_freep) slv_key *weaker = generate(SLV_ML_DSA_44);
    test_ledger ledger = enrolled_ledger();
    slv_view tx = sealed(key);
    ledger_commit(&ledger, tx);
    ledger_commit(&ledger, put(enrolment(weaker, &alice, root)));
    ledger_commit(&ledger, put(successors_rollup(weaker, key, tx)));
    trust.rules[1].algorithms = SLV_ALGORITHM_BIT(SLV_ML_DSA_65); /* from the block after it */
    assert_audit(&ledger, "", "1 verified, 4 unsealed");
    trust.rules[0].algorithms = SLV_ALGORITHM_BIT(SLV_ML_DSA_65);
    assert_audit(&ledger, "", "1 pending, 4 unsealed");
    trust.rules[0].algorithms = trust.rules[1].algorithms = SLV_POST_QUANTUM_ALGORITHMS;
}

TEST(a_successor_does_not_make_a_classical_seal_verified)
{
    test_ledger ledger = enrolled_ledger();
    slv_view tx = FORGE(&alice, .chaincode = "free", .key = classical, .rollup = true);
    ledger_commit(&ledger, put(enrolment(classical, &alice, root)));
    ledger_commit(&ledger, tx);
    ledger_commit(&ledger, put(successors_rollup(key, classical, tx)));
    assert_audit(&ledger, "", "4 unsealed, 1 classical");
}

TEST(a_successor_ends_with_the_issuer_that_enrolled_it)
{
    test_ledger ledger = enrolled_ledger();
    slv_view tx = sealed(key);
    ledger_commit(&ledger, tx);
    ledger_commit(&ledger, put(enrolment(issuer, NULL, root)));
    ledger_commit(&ledger, put(enrolment(stranger, &alice, issuer)));
    ledger_commit(&ledger, put(successors_rollup(stranger, key, tx)));
    assert_audit(&ledger, "", "1 verified, 5 unsealed");
    ledger_commit(&ledger, put(revocation(issuer, 4, root)));
    assert_audit(&ledger, "revoked_rollup@5", "1 pending, 6 unsealed");
}

TEST(one_digest_is_proven_with_a_path_alone)
{
    slv_view tx = sealed(key);
    slv_record record;
    slv_rollup fields;
    slv_merkle_path path;
    assert_ok(slv_record_parse(rollup(key, tx, SLV_EMPTY), &record, &test_error));
    assert_ok(slv_rollup_parse(&record, &fields, &test_error));
    assert_fails(slv_rollup_check_digests(&fields, digest_of(sealed(key)).data, &path, &test_error),
                 SLV_E_NOT_FOUND, "does not have");
    assert_ok(slv_rollup_check_digests(&fields, digest_of(tx).data, &path, &test_error));
    assert_ok(slv_merkle_check(digest_of(tx), path.index, fields.count, SLV_MERKLE_PATH_VIEW(&path),
                               fields.root, &test_error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rollup_may_land_before_its_seal_after_it_or_twice),
        cmocka_unit_test(a_rollup_proves_no_other_keys_seal),
        cmocka_unit_test(takes_no_proof_from_a_forged_signature_or_a_swapped_digest),
        cmocka_unit_test(finds_a_gap_until_it_is_filled_and_a_fork_for_good),
        cmocka_unit_test(a_rollup_must_come_before_its_keys_revocation),
        cmocka_unit_test(a_rollup_does_not_save_a_seal_from_after_the_revocation),
        cmocka_unit_test(a_seal_is_overdue_after_the_deadline_until_its_rollup_comes),
        cmocka_unit_test(misses_no_rollup_that_it_could_not_have_seen),
        cmocka_unit_test(an_ecdsa_rollup_is_never_verified),
        cmocka_unit_test(a_successor_of_another_algorithm_must_pass_the_rules_of_the_seals_block),
        cmocka_unit_test(a_successor_does_not_make_a_classical_seal_verified),
        cmocka_unit_test(a_successor_ends_with_the_issuer_that_enrolled_it),
        cmocka_unit_test(one_digest_is_proven_with_a_path_alone),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
