"""The soak's judge finds each kind of leak, and takes no burst for one."""

import io
import os
import sys
from dataclasses import replace
from threading import Lock
from types import SimpleNamespace

import pytest

from soak.gauge import Gauge
from soak.judge import KIB, LEAST_SAMPLES, Callers, Sample, leaks
from soak.traffic import Sampler
from support.guard import eventually

COUNT = 400
CALLERS = Callers(most=4, descriptors=2)
FLAT = Sample(9000 * KIB, 3000 * KIB, 2000 * KIB, descriptors=20, callers=2, threads=3)


def life(**additions):
    """Each addition is a function of the sample's number."""
    return [
        replace(FLAT, **{name: getattr(FLAT, name) + add(n) for name, add in additions.items()})
        for n in range(COUNT)
    ]


@pytest.mark.parametrize(
    "additions",
    [
        {},
        {"anonymous_bytes": lambda n: 1500 * KIB * (n > 130)},
        {"anonymous_bytes": lambda n: 9000 * KIB * (n % 10 == 9)},
        {"heap_bytes": lambda n: 500 * KIB * ((n > 130) + (n > 260))},
        {"heap_bytes": lambda n: 9 * KIB * n * (n % 10 > 0)},
        {"descriptors": lambda n: n % 3 == 0, "threads": lambda n: n % 5 == 0},
        {"descriptors": lambda n: 4 * (n > 200), "callers": lambda n: 2 * (n > 200)},
    ],
    ids=[
        "flat",
        "one-step",
        "bursts",
        "doublings",
        "ever-busier",
        "passing",
        "more-callers",
    ],
)
def test_finds_no_leak(additions):
    assert leaks(life(**additions), CALLERS) == []


@pytest.mark.parametrize(
    ("additions", "found"),
    [
        ({"heap_bytes": lambda n: 200 * n}, "the heap grew by 9 KiB or more in most windows"),
        (
            {"resident_bytes": lambda n: 6 * KIB * n},
            "memory grew by 2100 KiB in all",
        ),
        ({"anonymous_bytes": lambda n: 1100 * KIB * (n // 150)}, "memory grew by 2200 KiB in all"),
        ({"descriptors": lambda n: n > 200}, "descriptors rose from 16 to 17"),
        ({"threads": lambda n: n > 200}, "threads rose from 3 to 4"),
        (
            {"descriptors": lambda n: 6 * (n > 200), "callers": lambda n: 3 * (n > 200)},
            "5 connections stayed open, for 4 callers",
        ),
    ],
    ids=["steady", "mapped-file", "at-each-restart", "descriptor", "thread", "connection"],
)
def test_finds_a_leak(additions, found):
    assert leaks(life(**additions), CALLERS) == [found]


def test_judges_no_sample_during_which_an_upset_began():
    stages = iter(("judged", "upset"))

    def sample():
        sampler.stage = next(stages)
        return FLAT

    operations = SimpleNamespace(metric=lambda _name: 7)
    part = SimpleNamespace(name="one", life=1, steady=Lock(), sample=sample, operations=operations)
    sampler = Sampler(io.StringIO(), [part], part)
    sampler.stage = "judged"
    sampler.take()
    sampler.take()
    assert (sampler.judged, sampler.transactions) == ({"one": [FLAT]}, [7])


def test_passes_nothing_on_too_few_samples():
    with pytest.raises(AssertionError, match="too few"):
        leaks(life()[: LEAST_SAMPLES - 1], CALLERS)


LEAKER = """
import os, sys, threading
kept = []
for line in open(sys.argv[1]):
    kept += [b"x" * 150_000, os.dup(1)]
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    print(line, end="", flush=True)
"""


def test_sees_the_leaks_of_a_real_process(serve, tmp_path):
    os.mkfifo(orders := tmp_path / "orders")
    gauge = Gauge(tmp_path, "leaker")
    leaker = serve.other(sys.executable, "-c", LEAKER, orders, env=gauge.env)
    samples = []
    with orders.open("w", buffering=1) as pipe:
        for number in range(LEAST_SAMPLES):
            print(number, file=pipe)
            leaker.wait_for(rf"^{number}$")
            eventually(lambda: not samples or gauge.heap_bytes() > samples[-1].heap_bytes)
            samples.append(gauge.measure(leaker.process.pid))
    memory, heap, *counts = leaks(samples, Callers())
    assert memory.startswith("memory grew")
    assert heap.startswith("the heap grew")
    assert counts == ["descriptors rose from 6 to 27", "threads rose from 3 to 24"]
