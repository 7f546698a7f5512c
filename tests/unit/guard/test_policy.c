#include <stdio.h>

#include "base/clock.h"
#include "support/guarded.h"

/* Such as "sealed", "read_only missing_seal" or "not revoked_key". */
static const char *decide(slv_arrival arrival)
{
    static const char *const admissions[] = {"sealed", "excused", "read_only", "not"};
    static char text[64];
    slv_decision decision;
    slv_guard_decide(&world.policy, &arrival, &decision);
    (void)snprintf(text, sizeof text, "%s%s%s", admissions[decision.admission],
                   decision.cause ? " " : "",
                   decision.cause ? slv_guard_cause_name(decision.cause) : "");
    return text;
}

static void enrol(void)
{
    guarded_accept(guarded_enrolment(world.key, SLV_ROLE_CLIENT, world.root));
}

static slv_arrival altered(slv_arrival arrival, const char *text)
{
    uint8_t *found =
        memmem(arrival.signed_proposal.data, arrival.signed_proposal.len, text, strlen(text));
    assert_non_null(found);
    found[strlen(text) - 1] ^= 2;
    return arrival;
}

TEST(lets_a_seal_write_and_anything_else_read)
{
    assert_string_equal(decide(ARRIVAL(.key = world.key)), "not unknown_key");
    enrol();
    assert_string_equal(decide(ARRIVAL(.key = world.key, .transient = "seven")), "sealed");
    assert_string_equal(decide(ARRIVAL(0)), "read_only missing_seal");
}

TEST(refuses_each_bad_seal_at_once)
{
    enrol();
    forge_client colleague = forge_make_client("Org1MSP", "colleague");
    slv_arrival late = ARRIVAL(.key = world.key, .time_s = FORGE_NOW_S + SLV_DAY_S);
    late.unix_s += SLV_DAY_S;
    assert_string_equal(decide(late), "not expired_key");
    assert_string_equal(decide(ARRIVAL(.client = &colleague, .key = world.key)),
                        "not wrong_identity");
    assert_string_equal(decide(altered(ARRIVAL(.key = world.key), "Buy")), "not bad_signature");
    assert_string_equal(decide(altered(ARRIVAL(.key = world.key), "\xca\x3e\x16\x08\x01")),
                        "not invalid_seal");
    assert_string_equal(decide(altered(ARRIVAL(.key = world.key, .transient = "seven"), "seven")),
                        "not changed_transient");
    world.rule.algorithms = SLV_ALGORITHM_BIT(SLV_ML_DSA_87);
    assert_string_equal(decide(ARRIVAL(.key = world.key)), "not forbidden_algorithm");
}

TEST(a_revocation_bites_at_its_block)
{
    enrol();
    guarded_accept(guarded_revocation(world.key, 11, world.root));
    assert_string_equal(decide(ARRIVAL(.key = world.key)), "sealed");
    world.view.height = 11;
    assert_string_equal(decide(ARRIVAL(.key = world.key)), "not revoked_key");
}

TEST(a_seal_ages_in_both_directions)
{
    enrol();
    assert_string_equal(decide(ARRIVAL(.key = world.key, .time_s = FORGE_NOW_S - 60)), "sealed");
    assert_string_equal(decide(ARRIVAL(.key = world.key, .time_s = FORGE_NOW_S - 61)),
                        "not stale_seal");
    assert_string_equal(decide(ARRIVAL(.key = world.key, .time_s = FORGE_NOW_S + 61)),
                        "not stale_seal");
}

TEST(organisations_move_one_at_a_time)
{
    const char *listed[] = {"Org1MSP"};
    forge_client other = forge_make_client("Org2MSP", "user");
    assert_string_equal(decide(ARRIVAL(.client = &other)), "read_only missing_seal");
    assert_string_equal(decide(ARRIVAL(.client = &other, .key = world.key)), "not unknown_key");
    world.rule.msp_ids = listed;
    world.rule.msp_count = 1;
    assert_string_equal(decide(ARRIVAL(.client = &other)), "excused");
    assert_string_equal(decide(ARRIVAL(.client = &other, .key = world.key)), "excused");
    assert_string_equal(decide(ARRIVAL(0)), "read_only missing_seal");
}

TEST(excuses_an_exempt_identity)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    slv_exemption exemption = {.msp_id = "Org1MSP"};
    assert_ok(slv_name_pattern_parse("CN=batch", &arena, &exemption.pattern, &test_error));
    world.rule.exempt = &exemption;
    world.rule.exempt_count = 1;
    forge_client batch = forge_make_client("Org1MSP", "batch");
    assert_string_equal(decide(ARRIVAL(.client = &batch)), "excused");
    assert_string_equal(decide(ARRIVAL(0)), "read_only missing_seal");
}

TEST(a_stale_view_fears_every_rule_to_come_and_none_that_has_ended)
{
    enrol();
    world.rule.blocks.first = 11;
    assert_string_equal(decide(ARRIVAL(0)), "excused");
    world.view.age_ms = world.config.max_view_age_ms + 1;
    assert_string_equal(decide(ARRIVAL(0)), "read_only stale_view");
    assert_string_equal(decide(ARRIVAL(.key = world.key)), "not stale_view");
    world.rule.blocks = (slv_block_range){0, 9};
    assert_string_equal(decide(ARRIVAL(0)), "excused");
    world.view.age_ms = INT64_MAX;
    assert_string_equal(decide(ARRIVAL(.key = world.key)), "not stale_view");
}

TEST(a_seal_counts_for_its_own_channel_and_transaction_alone)
{
    enrol();
    slv_arrival moved = ARRIVAL(.key = world.key, .channel = "other");
    assert_string_equal(decide(moved), "read_only unknown_channel");
    world.config.pass_other_channels = true;
    assert_string_equal(decide(moved), "excused");
    moved.channel = SLV_LITERAL(FORGE_CHANNEL);
    assert_string_equal(decide(moved), "read_only malformed_proposal");

    slv_arrival borrowed = ARRIVAL(0);
    borrowed.signed_proposal = ARRIVAL(.key = world.key).signed_proposal;
    assert_string_equal(decide(borrowed), "read_only malformed_proposal");
    borrowed.signed_proposal = SLV_EMPTY;
    assert_string_equal(decide(borrowed), "read_only malformed_proposal");
}

#define FRESH(test) cmocka_unit_test_setup(test, guarded_reset)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FRESH(lets_a_seal_write_and_anything_else_read),
        FRESH(refuses_each_bad_seal_at_once),
        FRESH(a_revocation_bites_at_its_block),
        FRESH(a_seal_ages_in_both_directions),
        FRESH(organisations_move_one_at_a_time),
        FRESH(excuses_an_exempt_identity),
        FRESH(a_stale_view_fears_every_rule_to_come_and_none_that_has_ended),
        FRESH(a_seal_counts_for_its_own_channel_and_transaction_alone),
    };
    return cmocka_run_group_tests(tests, NULL, guarded_clear);
}
