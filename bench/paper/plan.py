"""Which runs an evaluation has, and in what order."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass

from bench.paper.results import ALGORITHMS, ARMS, CONTROL, IDLE_ARMS

KIB = 1024
MATCHING = -1  # in place of a payload's size: the one that should give the paper's ratio


@dataclass(frozen=True)
class Plan:
    """At 10 and 18 a second, a block of 250 ms holds 3 and 5. No transaction then races the timer,
    and the median latency is that of a block's middle one, and does not jump between two."""

    load_rates: tuple[float, ...] = (10, 18)
    load_s: int = 8
    load_repeats: int = 10
    repeats: int = 3  # of every other scenario
    stress_steps: tuple[float, ...] = (0.5, 1, 1.5, 2, 3)  # times the saturation rate
    stress_step_s: int = 3
    recovery_steps: int = 14
    payload_sizes: tuple[int, ...] = (256, 16 * KIB, 256 * KIB, 1024 * KIB)
    payload_kinds: tuple[str, ...] = ("binary", "unicode")
    payload_rate: float = 2
    payload_s: int = 2
    resources_s: int = 10
    primitive_calls: int = 2000
    block_payloads: tuple[int, ...] = (256, 4 * KIB, 16 * KIB, 64 * KIB)
    block_rate: float = 10
    block_s: int = 3
    warm_up_s: int = 4


PRESETS = {
    "full": Plan(),
    "quick": Plan(
        load_rates=(10,),
        load_s=1,
        load_repeats=3,
        repeats=1,
        stress_steps=(0.5, 2),
        stress_step_s=2,
        recovery_steps=2,
        payload_sizes=(256, 1024 * KIB),
        payload_rate=1,
        payload_s=1,
        resources_s=2,
        primitive_calls=300,
        block_payloads=(256, 16 * KIB),
        block_s=1,
        warm_up_s=1,
    ),
}


@dataclass(frozen=True)
class Trial:
    scenario: str
    arm: str
    repeat: int
    rate: float = 0
    payload_bytes: int = 256
    payload_kind: str = "text"


def trials(plan: Plan, seed: int) -> list[Trial]:
    """Each repeat has every arm at every level once, shuffled, so that drift falls on all alike."""

    def shuffled(
        scenario: str,
        arms: tuple[str, ...],
        rates: tuple[float, ...],
        sizes: tuple[int, ...] = (256,),
        kinds: tuple[str, ...] = ("text",),
    ) -> Iterator[Trial]:
        for repeat in range(1, (plan.load_repeats if scenario == "load" else plan.repeats) + 1):
            levels = itertools.product(arms, rates, sizes, kinds)
            batch = [Trial(scenario, level[0], repeat, *level[1:]) for level in levels]
            dice.shuffle(batch)
            yield from batch

    dice = random.Random(seed)
    return [
        *shuffled("load", (*ARMS, CONTROL), plan.load_rates),
        *shuffled("resources", (*ARMS, *IDLE_ARMS), plan.load_rates[-1:]),
        *shuffled("primitives", ALGORITHMS, (0,)),
        *shuffled("stress", ARMS, (0,)),
        *shuffled("blocks", ARMS, (plan.block_rate,), plan.block_payloads),
        *shuffled("blocks", ARMS, (plan.block_rate,), (MATCHING,)),
        *shuffled("payload", ARMS, (plan.payload_rate,), plan.payload_sizes, plan.payload_kinds),
    ]
