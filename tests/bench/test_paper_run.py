"""The evaluation as a whole: its report, its care for files, and a resume on real Fabric."""

import csv
import re
import shutil
import signal
import sys

import pytest

from bench.paper.plan import PRESETS, trials
from bench.paper.results import ROW_FILES, Results
from bench.paper.testbed import Testbed as Bed
from bench.signer.servers import BenchError
from support.paths import ROOT
from support.ports import free_port
from support.program import Program

RESULTS = ROOT / "bench/results"
COMMAND = (sys.executable, "-m", "bench.paper.main")
bench = Program(*COMMAND, env={"PYTHONPATH": f"{ROOT}:{ROOT / 'tests'}"}, timeout=900)


def test_the_rows_read_back_as_they_were_written(tmp_path):
    Results.read(RESULTS).write(tmp_path)
    for name in ROW_FILES:
        assert (tmp_path / name).read_text() == (RESULTS / name).read_text()


@pytest.mark.slow
def test_the_report_is_whole_in_one_page(tmp_path):
    for name in ROW_FILES:
        shutil.copy(RESULTS / name, tmp_path)
    assert "\n|" in bench.ok("--report", "--out", tmp_path).stdout  # the summary's tables
    page = (tmp_path / "report.html").read_text()
    scenarios = ["Load", "Stress", "Payload", "Resources", "Primitives", "Blocks"]
    assert re.findall(r"<h2>\d\. (\w+)", page) == scenarios
    assert page.count("<svg") == 4
    assert not re.search(r'<script|src=|href="[^#]|\bnan\b', page)


def test_names_a_folder_that_holds_something_else(tmp_path):
    (tmp_path / "setting.json").write_text('{"theme": "dark"}')
    result = bench("--report", "--out", tmp_path)
    assert (result.returncode, "does not hold an evaluation's files" in result.stderr) == (3, True)


def test_removes_no_folder_that_it_did_not_make(tmp_path):
    (tmp_path / "thesis").touch()
    with pytest.raises(BenchError, match="is not a testbed"):
        Bed(tmp_path, 0).remove()
    assert (tmp_path / "thesis").exists()


@pytest.mark.slow
@pytest.mark.fabric
@pytest.mark.skipif(not shutil.which("couchdb"), reason="CouchDB is not on PATH")
def test_resumes_after_a_kill_and_after_an_interrupt(serve, tmp_path):
    out, work = tmp_path / "out", tmp_path / "work"
    options = ("--quick", "--out", out, "--work", work, "--port-base", free_port(33))
    try:
        for stop, run, code in ((signal.SIGKILL, 4, -9), (signal.SIGINT, 25, 3)):
            service = serve.other(*COMMAND, *options, env=bench.env, cwd=ROOT)
            service.wait_for(rf"^{run}/", timeout=400)
            assert service.stop(stop) == code
            so_far = Results.read(out).runs
        refusal = bench(*options, "--seed=2", cwd=ROOT)
        assert (refusal.returncode, "whose seed is 1" in refusal.stderr) == (3, True)
        assert "was resumed 2 times" in bench.ok(*options, cwd=ROOT).stdout
    finally:
        Program(ROOT / "network/net")("down", "--dir", work / "testbed/network")

    assert Results.read(out).runs[: len(so_far)] == so_far
    with (out / "runs.csv").open() as file:
        rows = [(row["scenario"], row["arm"], int(row["repeat"])) for row in csv.DictReader(file)]
    assert rows == [(t.scenario, t.arm, t.repeat) for t in trials(PRESETS["quick"], 1)]
    assert not (work / "testbed").exists()
