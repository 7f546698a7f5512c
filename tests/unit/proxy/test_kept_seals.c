#include "services/proxy/endorsing/kept_seals.h"
#include "support/support.h"

#define SEAL_BYTES 3338
#define CAPACITY   (SLV_KEPT_SEALS_MAX_BYTES / SEAL_BYTES)

static slv_seal_subject subject_of(size_t number)
{
    slv_seal_subject subject = {.endorser = SLV_LITERAL("peer0")};
    memcpy(subject.hash, &number, sizeof number);
    return subject;
}

static void add(slv_kept_seals *seals, size_t number)
{
    static const uint8_t seal[SEAL_BYTES];
    const slv_seal_subject subject = subject_of(number);
    assert_ok(slv_kept_seals_add(seals, &subject, SLV_VIEW_OF(seal), &test_error));
}

static slv_view use(slv_kept_seals *seals, slv_seal_subject subject)
{
    slv_view seal;
    assert_ok(slv_kept_seals_use(seals, &subject, &seal, &test_error));
    return seal;
}

TEST(gives_the_latest_seal_of_that_response_and_endorser_again_and_again)
{
    SLV_AUTO(slv_kept_seals_clear) slv_kept_seals seals = {0};
    slv_seal_subject subject = subject_of(1);
    add(&seals, 1);
    assert_ok(slv_kept_seals_add(&seals, &subject, SLV_LITERAL("later"), &test_error));
    assert_true(slv_view_is(use(&seals, subject), "later"));
    assert_true(slv_view_is(use(&seals, subject), "later"));
    assert_int_equal(use(&seals, subject_of(2)).len, 0);
    subject.endorser = SLV_LITERAL("peer1");
    assert_int_equal(use(&seals, subject).len, 0);
}

TEST(keeps_an_unsubmitted_seal_while_submitted_ones_come_and_go)
{
    SLV_AUTO(slv_kept_seals_clear) slv_kept_seals seals = {0};
    add(&seals, 0);
    for (size_t i = 1; i < 2 * CAPACITY; i++) {
        add(&seals, i);
        assert_int_equal(use(&seals, subject_of(i)).len, SEAL_BYTES);
    }
    assert_int_equal(use(&seals, subject_of(0)).len, SEAL_BYTES);
    assert_int_equal(use(&seals, subject_of(1)).len, 0);
}

TEST(drops_the_oldest_at_its_limit)
{
    SLV_AUTO(slv_kept_seals_clear) slv_kept_seals seals = {0};
    for (size_t i = 0; i < 2 * CAPACITY; i++) {
        add(&seals, i);
    }
    assert_in_range(seals.bytes, 0, SLV_KEPT_SEALS_MAX_BYTES + 2 * SEAL_BYTES);
    assert_int_equal(use(&seals, subject_of(CAPACITY / 2)).len, 0);
    assert_int_equal(use(&seals, subject_of(CAPACITY * 5 / 4)).len, SEAL_BYTES);
}

TEST(keeps_a_submitted_seal_for_a_retry_when_queries_have_filled_it)
{
    SLV_AUTO(slv_kept_seals_clear) slv_kept_seals seals = {0};
    for (size_t i = 0; i <= CAPACITY; i++) {
        add(&seals, i);
    }
    for (size_t i = 1; i < 100; i++) {
        assert_int_equal(use(&seals, subject_of(CAPACITY)).len, SEAL_BYTES);
        add(&seals, CAPACITY + i);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_latest_seal_of_that_response_and_endorser_again_and_again),
        cmocka_unit_test(keeps_an_unsubmitted_seal_while_submitted_ones_come_and_go),
        cmocka_unit_test(drops_the_oldest_at_its_limit),
        cmocka_unit_test(keeps_a_submitted_seal_for_a_retry_when_queries_have_filled_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
