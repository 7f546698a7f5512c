"""The evaluation's order of runs, its statistics, and the figures that it derives."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats as scipy_stats

from bench.paper import stats, stress
from bench.paper.ledger import Tail
from bench.paper.plan import PRESETS, trials
from bench.paper.results import ARMS, CONTROL, Run, Sample
from bench.paper.sizes import matching_payload_bytes
from support.paths import RECORDED

OURS = [101.0, 99.5, 103.2, 100.4, 98.7, 102.9, 101.8, 100.1]
BASELINE = [99.0, 100.2, 98.1, 99.9, 100.6, 97.5]


def test_every_repeat_has_each_arm_at_each_rate_in_an_order_that_the_seed_fixes():
    plan = PRESETS["full"]
    load = [trial for trial in trials(plan, 1) if trial.scenario == "load"]
    repeats = [[(t.arm, t.rate) for t in load[at : at + 12]] for at in range(0, len(load), 12)]
    wanted = Counter((arm, rate) for arm in (*ARMS, CONTROL) for rate in plan.load_rates)
    assert [Counter(repeat) for repeat in repeats] == [wanted] * 10
    assert len({tuple(repeat) for repeat in repeats}) == 10
    assert trials(plan, 1) == trials(plan, 1) != trials(plan, 2)


def test_the_mean_has_students_interval():
    estimate = stats.mean([1, 2, 3])
    assert (estimate.low, estimate.high) == pytest.approx((2 - 2.4841, 2 + 2.4841), abs=1e-4)
    assert stats.mean([5]) == stats.Estimate(5)


def test_the_tests_and_the_ratio_are_scipys_welch_on_logarithms():
    ours, baseline = np.log(OURS), np.log(BASELINE)
    welch = scipy_stats.ttest_ind(ours, baseline, equal_var=False)
    sides = [
        scipy_stats.ttest_ind(
            ours - np.log(bound), baseline, equal_var=False, alternative=side
        ).pvalue
        for bound, side in ((0.95, "greater"), (1.05, "less"))
    ]
    tests, ratio = stats.test(OURS, BASELINE), stats.ratio(OURS, BASELINE)
    assert (tests.welch, tests.equivalence) == pytest.approx((welch.pvalue, max(sides)))
    assert (ratio.low, ratio.high) == pytest.approx(np.exp(welch.confidence_interval()))


@pytest.mark.parametrize(
    ("factor", "noise", "verdict"),
    [
        (1.0, 0.01, "within ±5%"),
        (1.03, 0.005, "differs, within ±5%"),
        (1.2, 0.01, "differs"),
        (1.0, 0.3, "undecided"),
    ],
)
def test_no_significant_difference_alone_is_undecided(factor, noise, verdict):
    baseline = list(100 * (1 + noise * np.linspace(-1, 1, 10)))
    assert stats.test([factor * value for value in baseline], baseline).verdict == verdict


def test_holms_correction():
    assert stats.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert stats.holm([0.6, 0.7]) == [1, 1]


def test_one_slow_run_widens_the_pooled_interval_however_many_samples_it_has():
    estimate = stats.pooled_percentile([[1.0] * 1000] * 9 + [[50.0] * 1000], 99)
    assert (estimate.low, estimate.value, estimate.high) == (1, 50, 50)


@pytest.mark.parametrize(
    ("interval", "verdict"),
    [((0.96, 1.1), "met"), ((0.9, 1.1), "undecided"), ((0.8, 0.94), "missed"), ((), "undecided")],
)
def test_a_target_goes_by_the_whole_interval(interval, verdict):
    assert stats.judge(stats.Estimate(1, *interval), at_least=0.95) == verdict


def queue_of(capacity, rates):
    """A server that takes one transaction at a time, through steps of 4 s."""
    samples, free_ms = [], 0
    for step, rate in enumerate(rates):
        for due_ms in np.arange(4 * rate) * 1000 / rate + 4000 * step:
            free_ms = max(free_ms, due_ms) + 1000 / capacity
            samples.append(Sample(0, rate, due_ms, "valid", total_ms=free_ms - due_ms))
    return samples


def test_the_peak_of_a_known_queue_is_its_capacity_and_it_recovers_when_it_has_drained():
    samples = queue_of(50, [25, 50, 100, 10, 10, 10])
    assert stress.overload_end_ms(samples, 4000, 3) == pytest.approx(16000)
    assert stress.peak_rate(samples, 4000, 3) == pytest.approx(50)
    assert stress.recovery_s(samples, 4000, 3) == pytest.approx(200 / (50 - 10), abs=0.11)
    assert stress.recovery_s(queue_of(50, [25, 50, 100, 10]), 4000, 3) is None


def test_predicts_the_payload_with_the_papers_ratio():
    runs = [
        Run("blocks", arm, 1, 0, payload_bytes=size, ledger_bytes_per_tx=base + 2 * size)
        for arm, base in (("paper-ecdsa", 4000), ("paper-mldsa", 4000 + 0.43 * 24000))
        for size in (256, 4096, 65536)
    ]
    assert matching_payload_bytes(runs) == 10000


def test_a_tail_takes_each_block_once_however_it_is_written(tmp_path):
    content = (RECORDED / "ledger/blockfile_000000").read_bytes()
    (tmp_path / "blockfile_000000").touch()
    tail, numbers = Tail(tmp_path), []
    for end in (1, 2, 100, 50_000, len(content) - 1, len(content)):
        (tmp_path / "blockfile_000000").write_bytes(content[:end])
        numbers += [block.number for block in tail.read()]
    assert (numbers, tail.height) == (list(range(13)), 13)
