"""The three seal modes at steady rates. Each has its own key, and all run side by side."""

import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from bench.signer.servers import BenchError
from bench.size.site import Site, asset, open_site
from support.wire import one

MODES = ("inline", "rollup", "auto")
SATURATION = "saturation"
RATES = (1, 2, 3, 4, 8)  # seals an interval, close together around the break-even point
INTERVAL_S = 4
INTERVALS = 8
FLOOD = 256
CALLERS = 48
PAYLOAD_BYTES = 256  # the smallest, where evidence counts most


@dataclass
class Cost:
    bytes_each: float
    rolled_up: float  # the share of seals that were not inline


def write(site: Site, key: str) -> None:
    site.selvage("submit", "--seal", key, "asset", "CreateAsset", *asset(PAYLOAD_BYTES))


def load_steadily(site: Site) -> None:
    """Keys take turns through the interval, so that their roll-ups do not queue."""
    keys = [(rate, mode) for rate in RATES for mode in MODES]
    plan = sorted(
        ((number / rate + turn / len(keys)) * INTERVAL_S, f"{mode}-{rate}")
        for turn, (rate, mode) in enumerate(keys)
        for number in range(rate * INTERVALS)
    )
    start_s = time.monotonic()
    with ThreadPoolExecutor(CALLERS) as pool:
        writes = []
        for due_s, key in plan:
            time.sleep(max(0, start_s + due_s - time.monotonic()))
            writes.append(pool.submit(write, site, key))
    for done in writes:
        done.result()


def saturate(site: Site) -> None:
    with ThreadPoolExecutor(CALLERS) as pool:
        list(pool.map(lambda mode: write(site, f"{mode}-{SATURATION}"), MODES * FLOOD))


def costs(site: Site, key_ids: dict[str, bytes]) -> dict[str, Cost]:
    """Keys share blocks here, so each pays for its envelopes, and a block for each roll-up."""
    blocks = site.blocks()
    own_block = min(block.overhead for block in blocks[1:])  # block 0 has no signature
    size, seals, inline = Counter[bytes](), Counter[bytes](), Counter[bytes]()
    for call in (call for block in blocks for call in block.valid_calls):
        if key_id := one(call.input, 1001, 2):
            size[key_id] += call.size
            seals[key_id] += 1
            inline[key_id] += bool(one(call.input, 1002))
        for rollup in call.rollups:
            size[one(rollup, 3, 3)] += (call.size + own_block) // len(call.rollups)
    if site.audit()["transactions"]["verified"] != seals.total():
        raise BenchError("the audit did not verify every seal")
    return {
        name: Cost(size[key_id] / seals[key_id], 1 - inline[key_id] / seals[key_id])
        for name, key_id in key_ids.items()
    }


def measure(port_base: int) -> dict[str, dict[str, Cost]]:
    """For each rate, the cost of each mode."""
    rates = [*map(str, RATES), SATURATION]
    with open_site(port_base, ["--batch-timeout=50ms"], f"{INTERVAL_S}s") as site:
        keys = {f"{mode}-{rate}": ("ml-dsa-65", mode) for rate in rates for mode in MODES}
        key_ids = site.new_keys(keys)
        print("steady rates, then saturation", file=sys.stderr)
        load_steadily(site)
        saturate(site)
        site.selvage("signer", "drain")
        found = costs(site, key_ids)
    return {rate: {mode: found[f"{mode}-{rate}"] for mode in MODES} for rate in rates}
