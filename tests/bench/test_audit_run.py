"""bench-audit at a tiny size: what it generates, and what makes it stop. No time is asserted."""

import dataclasses
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

from bench.audit import baselines, ledgers, process
from bench.signer.servers import BenchError
from support.block_files import read_blocks, write_mended
from support.paths import ROOT
from support.program import Program

report = Program(
    sys.executable,
    "-m",
    "bench.audit.report",
    "--rounds=2",
    "--growth-rounds=1",
    env={"PYTHONPATH": ROOT / "tests"},
)


@pytest.fixture(autouse=True)
def in_the_repository(monkeypatch):
    monkeypatch.chdir(ROOT)
    if not Path(ledgers.GENERATE).is_file():
        pytest.fail(f"{ledgers.GENERATE} is missing: run cmake --build build --target bench_audit")


@pytest.fixture
def plain():
    with ledgers.generated("plain", [250]) as (ledger,):
        yield ledger


def targets(text):
    rows = [row.strip("| ").split(" | ") for row in text.splitlines()]
    return [row[0] for row in rows if row[-1] in ("met", "**missed**")]


def test_run_judges_each_target_and_leaves_no_ledger(tmp_path, toolbox):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    text = report.ok("--sizes", 2105, 3, env=toolbox.env | {"TMPDIR": scratch}).stdout
    assert "Skipped (ledgerutil not on PATH)" in text
    assert "| Inline, of the library's rate, 1 thread |" in text
    for name in "Inline", "Roll-up":
        assert f"{name}, time for each at 2,105 over that at 3" in targets(text)
        assert sum(row.startswith(f"{name}, peak memory") for row in targets(text)) == 1
    assert list(scratch.iterdir()) == []


@pytest.mark.skipif(not shutil.which("ledgerutil"), reason="Fabric's ledgerutil is not on PATH")
def test_ledgerutil_passes_a_generated_ledger_and_finds_a_change_in_its_last_block():
    assert targets(report.ok("--only=plain", "--sizes=250").stdout) == [
        "`audit`, times as fast as `ledgerutil`",
        "`audit --trust`, times as fast as `ledgerutil`",
    ]


def test_ledgerutil_that_passes_an_altered_block_stops_the_run(toolbox):
    toolbox.script("ledgerutil", 'mkdir "$4/channel" && echo [] >"$4/channel/blocks.json"')
    result = report("--only=plain", "--sizes=250", env=toolbox.env)
    assert result.returncode == 3
    assert "exited with 0, not 1" in result.stderr


def test_ledger_is_shaped_like_a_peers(plain, tmp_path):
    (path,) = plain.paths
    blocks = list(read_blocks(path))
    assert [len(block.envelopes) for block in blocks] == [1, 10, 100, 100, 50]
    calls = [call for block in blocks[2:] for call in block.valid_calls]
    assert len({call.tx_id for call in calls}) == 250
    assert all(call.writes == 1 and 4300 < call.size < 4500 for call in calls)
    assert write_mended(blocks, tmp_path / "mended").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("claim", "complaint"),
    [
        ({"mode": "inline"}, "verified 0, and the ledger has 250"),
        ({"transactions": 262}, "valid 261, and the ledger has 262"),
        ({"height": 6}, "blocks 5, and the ledger has 6"),
        ({"tip_hash": "00"}, "tip_hash .*, and the ledger has 00"),
    ],
)
def test_audit_that_passes_with_other_counts_is_refused(plain, claim, complaint):
    with pytest.raises(BenchError, match=complaint):
        ledgers.audit(dataclasses.replace(plain, **claim), threads=1)


def test_audit_with_a_finding_is_refused(plain):
    refused = pytest.raises(BenchError, match=r"(?s)exited with 1, not 0.*NOT OK: 2 findings")
    with baselines.last_block_altered(plain), refused:
        ledgers.audit(plain, threads=1)
    ledgers.audit(plain, threads=1)


def test_disk_that_is_too_small_is_named():
    too_many = shutil.disk_usage(tempfile.gettempdir()).total
    with pytest.raises(BenchError, match="GB free: set TMPDIR"):
        ledgers.check_space("inline", too_many)


def test_peak_memory_is_the_programs_own():
    _, large = process.run(sys.executable, "-c", "b'x' * 50_000_000")
    _, small = process.run("true")
    assert small.peak_bytes < 10_000_000  # pytest itself has several times that
    assert 50_000_000 < large.peak_bytes < 100_000_000
