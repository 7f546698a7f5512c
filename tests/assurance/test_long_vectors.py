"""C2SP's accumulated vectors: the long ones on this processor, and the short ones on aarch64."""

import json
import os
import platform
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.paths import ROOT
from support.program import Program

pytestmark = pytest.mark.slow

SETS = ["ML-DSA-87", "ML-DSA-65", "ML-DSA-44"]  # the slowest starts first


def in_parallel(function, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(function, items))


@pytest.fixture(scope="module")
def digests(outside_data):
    lines = outside_data("vectors/cctv-accumulated.jsonl").read_text().splitlines()
    return {(case.get("alg"), case.get("iterations")): case for case in map(json.loads, lines)}


def test_reaches_the_digests_of_ten_thousand_keys_and_of_every_rounding(built, backend, digests):
    (rounding,) = (case for case in digests.values() if case["kind"] == "field-ops")
    runs = [((built("accumulate"), name, 10_000), digests[name, 10_000]) for name in SETS]
    runs.append(((built("field_ops"),), rounding))

    def run(command):
        return Program(*command, timeout=300).ok(env={"SELVAGE_BACKEND": backend}).stdout

    found = in_parallel(run, [command for command, _ in runs])
    assert found == [f"{backend} {case['hash']}" for _, case in runs]


@pytest.mark.skipif(platform.machine() == "aarch64", reason="the other tests run on aarch64")
def test_the_portable_code_reaches_the_digests_on_aarch64(digests, tmp_path):
    # This much of base needs no library, once the linker has dropped what is not called.
    base = ["bytes", "clock", "error", "log", "secret_memory", "text"]
    sources = [
        *(ROOT / "src/crypto/mldsa").rglob("*.c"),
        *(ROOT / f"src/base/{name}.c" for name in base),
        ROOT / "tests/assurance/accumulate.c",
    ]
    compiler = Program("aarch64-linux-gnu-gcc", "-std=gnu11", "-O2", "-Wall", "-Wextra", "-Werror")
    options = ["-D_GNU_SOURCE", "-ffunction-sections", f"-I{ROOT}/src", f"-I{ROOT}/include"]
    in_parallel(
        lambda source: compiler.ok(
            *options, "-c", source, "-o", tmp_path / f"{source.parent.name}_{source.stem}.o"
        ),
        sources,
    )
    program = tmp_path / "accumulate"
    compiler.ok("-static", "-Wl,--gc-sections", *tmp_path.glob("*.o"), "-o", program)

    found = in_parallel(lambda name: Program("qemu-aarch64").ok(program, name, 100).stdout, SETS)
    assert found == [f"portable {digests[name, 100]['hash']}" for name in SETS]
