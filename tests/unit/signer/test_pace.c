/* The mode `auto`, by simulation: what a stream of seals costs on the ledger in each mode. */
#include "services/signer/rollups/pace.h"

#include "support/support.h"

#define SECOND_NS INT64_C(1000000000)
#define MINUTE_NS (60 * SECOND_NS)
#define SEALS     20000
#define TICKS     128 /* in the mean gap between random seals */

static const slv_batching usual = {1000, MINUTE_NS};

static const struct {
    slv_algorithm algorithm;
    uint64_t inline_bytes;
    uint64_t rollup_bytes;
} prices[] = {
    {SLV_ML_DSA_44, 2448, 7611},
    {SLV_ML_DSA_65, 3337, 8500},
    {SLV_ML_DSA_87, 4655, 9818},
    {SLV_ML_DSA_65_ECDSA_P256, 3408, 8571},
};
#define ROLLED_SEAL_BYTES 73

typedef enum policy {
    INLINE,
    ROLLUP,
    AUTO,
} policy;

/* A seal in each tick with the same small chance: as near to Poisson as makes no difference. */
static int64_t random_gap(uint64_t *seed, int64_t mean_ns)
{
    int64_t ticks = 0;
    do {
        ticks++;
        *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    } while ((*seed >> 33) % TICKS);
    return ticks * mean_ns / TICKS;
}

static uint64_t cost(policy mode, size_t price, slv_batching batching, const int64_t *times)
{
    slv_pace pace = {0};
    uint64_t bytes = 0;
    uint64_t batch = 0;
    int64_t opened_ns = 0;
    for (const int64_t *now = times; now < times + SEALS; now++) {
        if (batch >= batching.count || *now - opened_ns >= batching.interval_ns) {
            batch = 0;
        }
        pace = slv_pace_after(pace, batching, *now);
        bool favoured =
            slv_pace_favours_rollup(pace, batching, prices[price].algorithm, batch > 0, *now);
        if (mode == INLINE || (mode == AUTO && !favoured)) {
            bytes += prices[price].inline_bytes;
            continue;
        }
        if (!batch++) {
            opened_ns = *now;
            bytes += prices[price].rollup_bytes;
        }
        bytes += ROLLED_SEAL_BYTES;
    }
    return bytes;
}

static void assert_auto_is_near_the_best(slv_batching batching, int64_t gap_ns, bool at_random)
{
    static int64_t times[SEALS];
    uint64_t seed = 1;
    for (size_t i = 1; i < SEALS; i++) {
        times[i] = times[i - 1] + (at_random ? random_gap(&seed, gap_ns) : gap_ns);
    }
    for (size_t price = 0; price < SLV_COUNT(prices); price++) {
        uint64_t inlined = cost(INLINE, price, batching, times);
        uint64_t rolled = cost(ROLLUP, price, batching, times);
        double ratio = (double)cost(AUTO, price, batching, times) /
                       (double)(inlined < rolled ? inlined : rolled);
        if (ratio > 1.05) {
            fail_msg("%s, a seal every %.4f s: %.3f times the better mode",
                     slv_algorithm_name(prices[price].algorithm), (double)gap_ns / 1e9, ratio);
        }
    }
}

/* In small steps where the two modes cost about the same. */
static void sweep(slv_batching batching, bool at_random)
{
    for (int64_t gap_ns = MINUTE_NS; gap_ns > SECOND_NS / 20000;) {
        assert_auto_is_near_the_best(batching, gap_ns, at_random);
        gap_ns = gap_ns > 10 * SECOND_NS ? gap_ns * 9 / 10 : gap_ns / 4;
    }
}

TEST(is_within_5_percent_for_evenly_spaced_seals)
{
    sweep(usual, false);
    sweep((slv_batching){1000, 5 * SECOND_NS}, false);
}

TEST(is_within_5_percent_for_random_seals)
{
    sweep(usual, true);
}

TEST(is_within_5_percent_when_the_count_keeps_batches_small)
{
    for (uint64_t count = 1; count <= 4; count++) {
        sweep((slv_batching){count, MINUTE_NS}, false);
    }
}

static unsigned inline_seals_of_burst(slv_pace *pace, slv_algorithm algorithm, int64_t at_ns)
{
    for (unsigned i = 0; i < 100; i++) {
        *pace = slv_pace_after(*pace, usual, at_ns + i);
        if (slv_pace_favours_rollup(*pace, usual, algorithm, false, at_ns + i)) {
            return i;
        }
    }
    return 100;
}

TEST(rolls_up_a_burst_from_its_third_seal_even_after_a_quiet_day)
{
    slv_pace pace = {0};
    assert_int_equal(inline_seals_of_burst(&pace, SLV_ML_DSA_65, 0), 2);
    for (int64_t hour = 1; hour <= 24; hour++) {
        pace = slv_pace_after(pace, usual, hour * 60 * MINUTE_NS);
    }
    assert_int_equal(inline_seals_of_burst(&pace, SLV_ML_DSA_65, 2000 * MINUTE_NS), 2);
}

TEST(never_rolls_up_ecdsa)
{
    assert_int_equal(inline_seals_of_burst(&(slv_pace){0}, SLV_ECDSA_P256, 0), 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(is_within_5_percent_for_evenly_spaced_seals),
        cmocka_unit_test(is_within_5_percent_for_random_seals),
        cmocka_unit_test(is_within_5_percent_when_the_count_keeps_batches_small),
        cmocka_unit_test(rolls_up_a_burst_from_its_third_seal_even_after_a_quiet_day),
        cmocka_unit_test(never_rolls_up_ecdsa),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
