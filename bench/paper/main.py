"""Reconstructs the paper's evaluation on real Fabric. Run it again to resume after a stop."""

import argparse
import contextlib
import dataclasses
import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from bench.crypto.report import cpu_name
from bench.paper import calibration, report
from bench.paper.plan import PRESETS, trials
from bench.paper.results import Results, Setting
from bench.paper.scenarios import Runner
from bench.paper.testbed import NETWORK, Testbed, fabric_version, require_programs
from bench.signer.servers import BenchError

FREE_BYTES = {"full": 10e9, "quick": 2e9}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def new_setting(options: argparse.Namespace) -> Setting:
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    machine = f"{cpu_name()}, {len(os.sched_getaffinity(0))} cores, {memory_gib:.0f} GiB"
    plan = json.loads(json.dumps(dataclasses.asdict(PRESETS[options.preset])))
    commit = (
        subprocess.run(
            ["git", "describe", "--always", "--dirty"], capture_output=True, text=True
        ).stdout.strip()
        if shutil.which("git")
        else ""
    )
    return Setting(
        time.strftime("%Y%m%d-%H%M%S"),
        commit,
        options.preset,
        options.seed,
        machine,
        fabric_version(),
        "CouchDB",
        NETWORK,
        plan,
    )


def resumable(options: argparse.Namespace, bed: Testbed, wanted: Setting) -> Results | None:
    """A testbed is removed only once its report is written."""
    if options.fresh or bed.name() is None:
        return None
    results = Results.read(options.out) if (options.out / "setting.json").exists() else None
    if not results or results.setting.name != bed.name():
        raise BenchError(
            f"{bed.folder} is of an unfinished evaluation whose results are not in {options.out}: "
            "resume that with its --out, or pass --fresh"
        )
    for name in ("preset", "seed", "plan", "fabric_version", "machine"):
        if getattr(results.setting, name) != getattr(wanted, name):
            raise BenchError(
                f"{options.out} holds an unfinished evaluation whose {name} is "
                f"{getattr(results.setting, name)}: resume that, or pass --fresh"
            )
    results.setting.resumed += 1
    say(f"resuming after {len(results.runs)} runs")
    return results


def start_afresh(options: argparse.Namespace, bed: Testbed, setting: Setting) -> Results:
    bed.remove()
    if (free := shutil.disk_usage(options.work).free) < FREE_BYTES[options.preset]:
        raise BenchError(
            f"it needs {FREE_BYTES[options.preset] / 1e9:.0f} GB, and {options.work} has "
            f"{free / 1e9:.1f}"
        )
    if earlier := [path for name in report.FILES if (path := options.out / name).exists()]:
        archive = options.out / f"before-{setting.name}"
        archive.mkdir()
        for path in earlier:
            shutil.move(path, archive)
        say(f"the earlier results are now in {archive}")
    options.out.mkdir(parents=True, exist_ok=True)
    (results := Results(setting)).write(options.out)
    return results


def carry_on(bed: Testbed, results: Results, out: Path, start_s: float) -> None:
    setting, plan = results.setting, PRESETS[results.setting.preset]
    say("warming up")
    calibration.warm_up(bed, plan)
    if not results.runs:
        setting.saturation_rate = calibration.saturation_rate(bed, plan)
        setting.sign_delay_us = calibration.sign_delay_us(bed, plan)
        say(
            f"plain saturates near {setting.saturation_rate:g} a second; ECDSA waits "
            f"{setting.sign_delay_us} µs"
        )
    runner, planned = Runner(bed, plan, results), trials(plan, setting.seed)
    for order in range(len(results.runs), len(planned)):
        run = runner.carry_out(planned[order], order)
        setting.elapsed_s = round(time.monotonic() - start_s)
        results.write(out)
        valid = f": {run.valid} of {run.scheduled} valid" if run.scheduled else ""
        say(f"{order + 1}/{len(planned)} {run.scenario} {run.arm}{valid}")
    setting.finished = True
    results.write(out)


@contextlib.contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BenchError(f"another evaluation is using {folder}") from None
        yield


def evaluate(options: argparse.Namespace) -> str:
    require_programs()
    with alone_in(options.work):
        bed, wanted = Testbed(options.work / "testbed", options.port_base), new_setting(options)
        results = resumable(options, bed, wanted) or start_afresh(options, bed, wanted)
        start_s = time.monotonic() - results.setting.elapsed_s
        if not results.setting.finished:
            say("starting the network")
            with bed.running(results.setting.name):
                carry_on(bed, results, options.out, start_s)
        summary = report.write(options.out)
        bed.remove()
        return summary


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument(
        "--quick",
        dest="preset",
        action="store_const",
        const="quick",
        default="full",
        help="a trial of a few minutes",
    )
    parser.add_argument("--fresh", action="store_true", help="give up an unfinished evaluation")
    parser.add_argument("--report", action="store_true", help="only write the report again")
    parser.add_argument("--seed", type=int, choices=range(2**32), metavar="N", default=1)
    parser.add_argument("--out", type=Path, default=Path("bench/results"), metavar="DIR")
    parser.add_argument("--work", type=Path, default=Path("build/evaluation"), metavar="DIR")
    parser.add_argument("--port-base", type=int, default=23051, metavar="PORT")
    options = parser.parse_args()
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    try:
        print(report.write(options.out) if options.report else evaluate(options))
    except (BenchError, OSError, subprocess.TimeoutExpired) as error:
        say(f"bench: error: {error}")
        return 3
    except KeyboardInterrupt:
        say("bench: stopped; the same command resumes it")
        return 3
    return 0


if __name__ == "__main__":
    sys.exit(main())
