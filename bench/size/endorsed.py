"""What a transaction seal and two endorsement seals add to a peer's block files."""

import subprocess
import sys
from pathlib import Path

from bench.endorser.site import KEYS, profile_of, staged, two_peers
from bench.guard.sites import Network, run
from bench.proxy.report import DRIVER
from bench.signer.servers import SELVAGE, BenchError
from bench.size.layouts import BLOCK, NET_OPTIONS, SEALS
from support.block_files import read_blocks


def grow(network: Network, profile: Path, drained: tuple[str, ...] = ()) -> float:
    """Bytes a transaction. Each key's roll-up pays for a whole block, as under its own signer."""
    height = len(list(read_blocks(network.dir / "ledger")))
    flood = [DRIVER, "flood", str(SEALS), str(profile)]
    done = subprocess.run(flood, input="", capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BenchError(f"a transaction failed: {done.stderr}")
    for key in drained:
        run(SELVAGE, "signer", "drain", key)

    blocks = list(read_blocks(network.dir / "ledger"))[height:]
    counts = [len(block.valid_calls) for block in blocks]
    if counts != [BLOCK] * (SEALS // BLOCK) + [1] * len(drained):
        raise BenchError(f"the blocks hold {counts} transactions; the machine is too busy")
    return sum(block.size for block in blocks) / SEALS


def measure(port_base: int) -> dict[str, float]:
    """For no seals, and for each mode."""
    with two_peers(port_base, *NET_OPTIONS) as network:
        sizes = {"none": grow(network, profile_of(network, "org1"))}
        for mode, drained in (("rollup", KEYS), ("inline", ())):
            print(f"three seals: {mode}", file=sys.stderr)
            with staged(network, mode) as stage:
                sizes[mode] = grow(network, stage.through_proxy, drained)
                stage.check_audit(SEALS)
        return sizes
