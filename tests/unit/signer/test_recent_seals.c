/* What a stop can say about seals that the list no longer has, or has too many of. */
#include "services/signer/sealing/recent_seals.h"

#include "crypto/keys/key.h"
#include "support/support.h"

#define NOW_MS INT64_C(1800000000000)

static const uint8_t quiet[SLV_KEY_ID_BYTES] = {1};
static const uint8_t busy[SLV_KEY_ID_BYTES] = {2};
static const uint8_t idle[SLV_KEY_ID_BYTES] = {3};

static void add(slv_recent_seals *seals, const uint8_t *key_id, int64_t age_ms)
{
    slv_recent_seals_add(seals, SLV_VIEW(key_id, SLV_KEY_ID_BYTES), SLV_LITERAL("north"),
                         SLV_LITERAL("id"), NOW_MS - age_ms);
}

static void assert_lists(slv_recent_seals *seals, const uint8_t *key_id, size_t count,
                         int64_t unlisted_age_ms)
{
    SLV_AUTO(slv_json_freep) cJSON *listed = cJSON_CreateArray();
    int64_t age_ms;
    assert_ok(slv_recent_seals_list(seals, SLV_VIEW(key_id, SLV_KEY_ID_BYTES), NOW_MS, listed,
                                    &age_ms, &test_error));
    assert_int_equal(slv_json_count(listed), count);
    assert_int_equal(age_ms, unlisted_age_ms);
}

TEST(remembers_the_age_of_what_a_busy_key_pushed_out)
{
    SLV_AUTO(slv_recent_seals_closep) slv_recent_seals *seals = NULL;
    assert_ok(slv_recent_seals_open(NULL, &seals, &test_error));
    add(seals, quiet, 9000);
    add(seals, quiet, 8000);
    assert_lists(seals, quiet, 2, INT64_MAX);
    for (int64_t age_ms = SLV_RECENT_SEALS_KEPT; age_ms > 0; age_ms--) {
        add(seals, busy, age_ms);
    }
    assert_lists(seals, quiet, 0, 8000);
    assert_lists(seals, busy, SLV_RECENT_SEALS_LISTED, SLV_RECENT_SEALS_LISTED + 1);
    assert_lists(seals, idle, 0, INT64_MAX);
}

TEST(gives_only_the_age_of_an_old_seal)
{
    SLV_AUTO(slv_recent_seals_closep) slv_recent_seals *seals = NULL;
    assert_ok(slv_recent_seals_open(NULL, &seals, &test_error));
    add(seals, quiet, SLV_RECENT_SEALS_AGE_MS + 1);
    add(seals, quiet, SLV_RECENT_SEALS_AGE_MS);
    assert_lists(seals, quiet, 1, SLV_RECENT_SEALS_AGE_MS + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(remembers_the_age_of_what_a_busy_key_pushed_out),
        cmocka_unit_test(gives_only_the_age_of_an_old_seal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
