"""What must happen, or be known, before the first run that counts."""

import statistics
import time

from bench.paper.generator import call_of, generate
from bench.paper.plan import Plan
from bench.paper.results import ARMS, PAPER_ECDSA, PAPER_MLDSA, PLAIN
from bench.paper.testbed import Testbed
from bench.signer.servers import BenchError

READY_TIMEOUT_S = 120
SATURATED_SHARE = 0.7  # of the asked rate; the wait for the last block alone costs about a tenth
MATCHING_ROUNDS = 3


def warm_up(bed: Testbed, plan: Plan) -> None:
    """Each arm, until a whole load of it commits: peers that have just started find none."""
    bed.set_guards(running=True)
    deadline = time.monotonic() + READY_TIMEOUT_S
    for arm in ARMS:
        call = call_of(arm, 0)
        while failures := generate(bed, call, plan.load_rates[-1:], plan.warm_up_s).report[
            "failures"
        ]:
            if time.monotonic() > deadline:
                raise BenchError(f"{arm} does not commit: {failures[0]['message']}")
    bed.selvage("signer", "drain")
    bed.settle()


def saturation_rate(bed: Testbed, plan: Plan) -> float:
    """What `plain` achieves at the first rate that it cannot keep up with."""
    rate = plan.load_rates[-1]
    while True:
        rate *= 2
        achieved = generate(bed, call_of(PLAIN, 0), [rate], max(plan.stress_step_s, 2)).report[
            "achieved_rate"
        ]
        bed.settle()
        if achieved < SATURATED_SHARE * rate:
            return float(round(achieved))


def sign_delay_us(bed: Testbed, plan: Plan) -> int:
    """Under load, as a signer whose caches have gone cold is slower than one in a loop."""
    calls_ms: dict[str, list[float]] = {PAPER_ECDSA: [], PAPER_MLDSA: []}
    for _ in range(MATCHING_ROUNDS):
        for arm, times in calls_ms.items():
            outcome = generate(bed, call_of(arm, 0), plan.load_rates, plan.warm_up_s)
            times += [float(row["sign_ms"]) for row in outcome.valid]
            bed.settle()
    ecdsa_ms, mldsa_ms = map(statistics.median, calls_ms.values())
    return max(0, round(1000 * (mldsa_ms - ecdsa_ms)))
