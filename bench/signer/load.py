"""One turn of load, from wrk or in the library."""

import json
import os
import statistics
import subprocess
from dataclasses import dataclass

from bench.signer.servers import BenchError, pinned
from bench.signer.workload import Workload


@dataclass
class Turn:
    count: int
    wall_s: float
    cpu_s: float
    p99_us: float


def library_turn(core: int) -> Turn:
    command = pinned([core], "build/bench/signer/bench_library_rate")
    result = json.loads(subprocess.check_output(command))
    durations = result["durations_ns"]
    p99_ns = statistics.quantiles(durations, n=100)[-1]
    return Turn(len(durations), sum(durations) / 1e9, result["cpu_s"], p99_ns / 1e3)


def wrk_turn(
    work: Workload, core: int, connections: int, seconds: int = 1, keys: int = 0, stride: int = 1
) -> Turn:
    """post.lua says what `keys` and `stride` do. A request that fails ends the benchmark."""
    url = f"http://{work.server.address}{work.path}"
    command = pinned([core], "wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=10s")
    settings = {"BENCH_BODY": json.dumps(work.body), "BENCH_TOKEN": work.server.token}
    settings |= {"BENCH_KEYS": str(keys), "BENCH_STRIDE": str(stride)}
    before_s = work.server.cpu_s()
    output = subprocess.check_output(
        [*command, "--script=bench/signer/post.lua", url], env=os.environ | settings
    )
    cpu_s = work.server.cpu_s() - before_s
    result = json.loads(output.splitlines()[-1])
    if result["failures"] or not result["requests"]:
        raise BenchError(f"{result['failures']} of {result['requests']} requests to {url} failed")
    return Turn(result["requests"], result["wall_us"] / 1e6, cpu_s, result["p99_us"])
