"""How long `audit --follow` takes to report a finding, on real Fabric."""

import json
import select
import subprocess
import time
from pathlib import Path
from typing import IO, Any

from bench.signer.servers import SELVAGE, BenchError
from bench.size.site import Site, asset, open_site

PORT_BASE = 17051
WRITES = 30
TIMEOUT_S = 60


def await_event(lines: IO[bytes], name: str) -> Any:
    while select.select([lines], [], [], TIMEOUT_S)[0] and (line := lines.readline()):
        if (event := json.loads(line)).get("event") == name:
            return event
    raise BenchError(f"audit --follow printed no {name} event")


def time_one(site: Site, lines: IO[bytes]) -> float:
    """From before the client starts, so it overstates the time from the block."""
    start = time.monotonic()
    commit = json.loads(site.selvage("submit", "--json", "asset", "CreateAsset", *asset(256)))
    finding = await_event(lines, "finding")
    if (finding["kind"], finding["tx_id"]) != ("missing_seal", commit["tx_id"]):
        raise BenchError(f"audit --follow reported {finding}, and not the unsealed write")
    return time.monotonic() - start


def finding_delays_s() -> list[float]:
    with open_site(PORT_BASE, [], "1h") as site:
        trust = Path(f"{site.trust}.strict")
        pin = f"Org1MSP={site.root.with_suffix('.pub')}"
        site.selvage("trust", "create", "--root", pin, "--require", "asset", "--out", trust)
        command = [SELVAGE, "audit", "--follow", "--json", f"--trust={trust}"]
        command += [f"--profile={site.env['SELVAGE_PROFILE']}", f"--state={trust}.state"]
        with subprocess.Popen(
            command, bufsize=0, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as follower:
            try:
                assert follower.stdout
                await_event(follower.stdout, "caught_up")
                return [time_one(site, follower.stdout) for _ in range(WRITES)]
            finally:
                follower.terminate()
