"""Whether an evaluation resumes or starts afresh, and what becomes of the files that are there."""

import argparse
import contextlib
import dataclasses
import fcntl
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from bench.crypto.report import cpu_name
from bench.paper import report
from bench.paper.plan import PRESETS
from bench.paper.results import Results, Setting
from bench.paper.testbed import NETWORK, Testbed, fabric_version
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


@contextlib.contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BenchError(f"another evaluation is using {folder}") from None
        yield
