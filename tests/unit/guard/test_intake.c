#include <stdlib.h>
#include <unistd.h>

#include "guard/intake.h"
#include "support/guarded.h"

static char path[] = "/tmp/selvage-guard-state-XXXXXX";
static slv_database *state_file;
static slv_intake intake;

static void stop(void)
{
    slv_intake_clear(&intake);
    slv_database_closep(&state_file);
    state_file = NULL;
}

static void restart(void)
{
    stop();
    slv_channel_view_clear(&world.view);
    assert_ok(slv_channel_view_init(&world.view, &world.trust, &test_error));
    assert_ok(slv_guard_state_open(path, &state_file, &test_error));
    assert_ok(slv_intake_start(&intake, &world.view, state_file, &test_error));
}

static void forget_all(void)
{
    stop();
    unlink(path);
    restart();
}

static int start_afresh(void **state)
{
    stop();
    unlink(path);
    guarded_reset(state);
    restart();
    return 0;
}

static slv_view offer(slv_view record, uint64_t block)
{
    slv_writer hash = {0};
    assert_ok(
        slv_hash_once(SLV_SHA384, record, slv_write_space(&hash, SLV_SHA384_BYTES), &test_error));
    const slv_kept_record kept = {forge_keep(&hash), record, block};
    assert_ok(slv_intake_offer(&intake, &kept, &test_error));
    return kept.hash;
}

static bool settles(void)
{
    bool settled = false;
    assert_ok(slv_intake_conclude(&intake, &settled, &test_error));
    return settled;
}

static const char *standing(void)
{
    const slv_key_use use = {SLV_LITERAL("Org1MSP"), slv_key_id(world.key),
                             SLV_ROLE_CLIENT,        NULL,
                             world.view.height,      FORGE_NOW_S};
    const slv_credential *credential;
    return slv_fault_name(slv_keyring_check(world.view.keyring, &use, &credential, NULL));
}

TEST(takes_records_in_any_order_and_never_forgets_a_revocation)
{
    slv_view hash = offer(guarded_revocation(world.key, 7, world.issuer), 7);
    offer(guarded_enrolment(world.key, SLV_ROLE_CLIENT, world.issuer), 5);
    offer(guarded_enrolment(world.issuer, SLV_ROLE_ISSUER, world.root), 3);
    assert_true(settles());
    assert_string_equal(standing(), "revoked_key");
    restart();
    assert_string_equal(standing(), "revoked_key");
    assert_false(slv_intake_wants(&intake, hash));
}

/* Offers what the issuer signed in blocks 10 and 20, and then revokes the issuer between them. */
static void offer_twins(const slv_view twins[2], size_t first)
{
    const uint64_t blocks[] = {10, 20};
    offer(guarded_enrolment(world.issuer, SLV_ROLE_ISSUER, world.root), 3);
    offer(twins[first], blocks[first]);
    offer(twins[!first], blocks[!first]);
    offer(guarded_revocation(world.issuer, 15, world.root), 25);
}

TEST(a_revocation_outlives_its_issuer_though_a_later_one_was_met_first)
{
    const slv_view twins[] = {guarded_revocation(world.key, 10, world.issuer),
                              guarded_revocation(world.key, 0, world.issuer)};
    for (size_t first = 0; first < 2; first++) {
        forget_all();
        offer(guarded_enrolment(world.key, SLV_ROLE_CLIENT, world.root), 5);
        offer_twins(twins, first);
        assert_string_equal(standing(), "revoked_key");
        restart();
        assert_string_equal(standing(), "revoked_key");
    }
}

TEST(an_enrolment_that_was_signed_twice_counts_from_the_earlier_block)
{
    const slv_view twins[] = {guarded_enrolment(world.key, SLV_ROLE_CLIENT, world.issuer),
                              guarded_enrolment(world.key, SLV_ROLE_CLIENT, world.issuer)};
    for (size_t first = 0; first < 2; first++) {
        forget_all();
        offer_twins(twins, first);
        assert_string_equal(standing(), "none");
        restart();
        assert_string_equal(standing(), "none");
    }
}

TEST(asks_again_for_a_record_whose_issuer_a_scan_missed)
{
    slv_view record = guarded_enrolment(world.key, SLV_ROLE_CLIENT, world.issuer);
    slv_view hash = offer(record, 5);
    assert_false(settles());
    assert_true(slv_intake_wants(&intake, hash));
    offer(record, 5);
    offer(guarded_enrolment(world.issuer, SLV_ROLE_ISSUER, world.root), 3);
    assert_true(settles());
    assert_string_equal(standing(), "none");
}

TEST(gives_junk_up_after_a_few_scans)
{
    slv_view hash = SLV_EMPTY;
    for (int scan = 1; scan <= 3; scan++) {
        hash = offer(SLV_LITERAL("junk"), 5);
        assert_int_equal(settles(), scan == 3);
    }
    assert_false(slv_intake_wants(&intake, hash));
}

TEST(checks_what_it_kept_against_a_new_trust_file)
{
    slv_view hash = offer(guarded_enrolment(world.key, SLV_ROLE_CLIENT, world.root), 5);
    world.roots[0].blocks.last = 4;
    restart();
    assert_false(settles());
    assert_string_equal(standing(), "unknown_key");
    assert_true(slv_intake_wants(&intake, hash));
}

TEST(watches_the_height_only_while_a_rule_or_a_revocation_lies_ahead)
{
    world.rule.blocks = (slv_block_range){5, 19};
    restart();
    slv_intake_raise_height(&intake, 19);
    assert_true(slv_intake_awaits_block(&intake));
    slv_intake_raise_height(&intake, 20);
    slv_intake_raise_height(&intake, 3);
    assert_false(slv_intake_awaits_block(&intake));
    offer(guarded_revocation(world.key, 30, world.root), 20);
    assert_true(slv_intake_awaits_block(&intake));
}

/* A fresh view at height 50, which has all that `records` hold and knows where none landed. */
static const char *standing_after_snapshot(const slv_view *records, size_t count)
{
    forget_all();
    slv_intake_raise_height(&intake, 50);
    for (size_t i = 0; i < count; i++) {
        offer(records[i], SLV_UNPLACED);
    }
    (void)settles();
    const char *before = standing();
    restart();
    slv_intake_raise_height(&intake, 50);
    (void)settles();
    assert_string_equal(standing(), before);
    return before;
}

TEST(assumes_the_worst_of_records_from_before_a_snapshot)
{
    const slv_view records[] = {
        guarded_enrolment(world.key, SLV_ROLE_CLIENT, world.issuer),
        guarded_enrolment(world.issuer, SLV_ROLE_ISSUER, world.root),
        guarded_revocation(world.issuer, 20, world.root),
    };
    assert_string_equal(standing_after_snapshot(records, 2), "none");
    assert_string_equal(standing_after_snapshot(records, 3), "unknown_key");

    const slv_view revoked[] = {
        guarded_revocation(world.key, 10, world.issuer),
        guarded_enrolment(world.key, SLV_ROLE_CLIENT, world.root),
        records[1],
        records[2],
    };
    assert_string_equal(standing_after_snapshot(revoked, 4), "revoked_key");
    world.roots[0].blocks.last = 30;
    assert_string_equal(standing_after_snapshot(revoked + 1, 1), "unknown_key");
}

TEST(dates_a_revocation_from_before_a_snapshot_by_its_issuers_first_enrolment)
{
    const slv_enrolment renewal = {
        .origin = {.genesis = SLV_VIEW_OF(world.trust.genesis), .msp_id = SLV_LITERAL("Org1MSP")},
        .public_key = slv_key_public_der(world.issuer),
        .role = SLV_ROLE_ISSUER,
        .expires_s = FORGE_NOW_S + 1};
    slv_writer renewed = {0};
    assert_ok(slv_enrolment_sign(&renewal, world.root, &renewed, &test_error));
    slv_intake_raise_height(&intake, 50);
    offer(guarded_revocation(world.key, 10, world.issuer), SLV_UNPLACED);
    offer(forge_keep(&renewed), 40);
    offer(guarded_enrolment(world.issuer, SLV_ROLE_ISSUER, world.root), SLV_UNPLACED);
    offer(guarded_enrolment(world.key, SLV_ROLE_CLIENT, world.root), SLV_UNPLACED);
    assert_true(settles());
    offer(guarded_revocation(world.issuer, 35, world.root), 50);
    assert_string_equal(standing(), "revoked_key");
}

TEST(refuses_the_state_of_a_later_selvage)
{
    assert_ok(slv_database_script(state_file, "PRAGMA user_version = 2", &test_error));
    stop();
    assert_fails(slv_guard_state_open(path, &state_file, &test_error), SLV_E_UNSUPPORTED,
                 "is of version 2");
}

#define FRESH(test) cmocka_unit_test_setup(test, start_afresh)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FRESH(takes_records_in_any_order_and_never_forgets_a_revocation),
        FRESH(a_revocation_outlives_its_issuer_though_a_later_one_was_met_first),
        FRESH(an_enrolment_that_was_signed_twice_counts_from_the_earlier_block),
        FRESH(asks_again_for_a_record_whose_issuer_a_scan_missed),
        FRESH(gives_junk_up_after_a_few_scans),
        FRESH(checks_what_it_kept_against_a_new_trust_file),
        FRESH(watches_the_height_only_while_a_rule_or_a_revocation_lies_ahead),
        FRESH(assumes_the_worst_of_records_from_before_a_snapshot),
        FRESH(dates_a_revocation_from_before_a_snapshot_by_its_issuers_first_enrolment),
        FRESH(refuses_the_state_of_a_later_selvage),
    };
    close(mkstemp(path));
    int failed = cmocka_run_group_tests(tests, NULL, guarded_clear);
    stop();
    unlink(path);
    return failed;
}
