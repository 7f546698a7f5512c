"""Reconstructs the paper's evaluation on real Fabric. Run it again to resume after a stop."""

import argparse
import signal
import subprocess
import sys
import time
from pathlib import Path

from bench.command import count
from bench.paper import calibration, report
from bench.paper.plan import PRESETS, trials
from bench.paper.results import Results
from bench.paper.scenarios import Runner
from bench.paper.start import alone_in, new_setting, resumable, say, start_afresh
from bench.paper.testbed import Testbed, require_programs
from bench.signer.servers import BenchError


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
    parser.add_argument("--seed", type=count, metavar="N", default=1)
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
