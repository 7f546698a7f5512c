"""A reference network of the benchmark's own, with a trust file and a signer that rolls up."""

import contextlib
import json
import os
import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bench.signer.servers import SELVAGE, BenchError, free_address, running
from support.block_files import Block, read_blocks

COMMAND_TIMEOUT_S = 1200  # the launcher may have to build the chaincode


def run(*command: str | Path, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(
        command, env=env, capture_output=True, text=True, timeout=COMMAND_TIMEOUT_S
    )
    if done.returncode != 0:
        raise BenchError(f"{command[0]} {command[1]} failed: {done.stdout}{done.stderr}")
    return done.stdout


def asset(payload_bytes: int) -> list[str]:
    """The id, owner and data of a new asset, each of a fixed length."""
    return [secrets.token_hex(8), "buyer", secrets.token_hex(payload_bytes // 2)]


class Site:
    def __init__(self, folder: Path) -> None:
        self.trust = folder / "trust.yaml"
        self.root = folder / "root.key"
        self.ledger = folder / "network/ledger"
        self.env = {
            "SELVAGE_PROFILE": str(folder / "network/org1-user1.yaml"),
            "SELVAGE_SIGNER": free_address(),
            "SELVAGE_TOKEN": secrets.token_hex(16),
        }

    def selvage(self, *words: str | Path) -> str:
        return run(SELVAGE, *words, env=self.env)

    def new_keys(self, keys: dict[str, tuple[str, str]]) -> dict[str, bytes]:
        """Takes an algorithm and a seal mode for each name, and gives the enrolled keys' ids."""

        def enrol(name: str) -> bytes:
            algorithm, mode = keys[name]
            self.selvage(
                "signer", "create-key", name, "--algorithm", algorithm, "--seal-mode", mode
            )
            authority = ("--trust", self.trust, "--authority", self.root)
            answer = self.selvage("enrol", "--json", *authority, "--key", name)
            return bytes.fromhex(json.loads(answer)["key_id"])

        with ThreadPoolExecutor(len(keys)) as pool:
            return dict(zip(keys, pool.map(enrol, keys), strict=True))

    def blocks(self) -> list[Block]:
        return list(read_blocks(self.ledger))

    def audit(self) -> Any:
        """Fails unless every seal is proven: a ledger that is small for want of proof is no use."""
        return json.loads(self.selvage("audit", "--json", "--trust", self.trust, self.ledger))


@contextlib.contextmanager
def open_site(port_base: int, net_options: list[str], interval: str) -> Iterator[Site]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="selvage-size-")))
        launcher = os.environ | {"SELVAGE_NET_DIR": str(folder / "network")}
        stack.callback(run, "network/net", "down", env=launcher)
        run(
            "network/net", "up", "--leveldb", f"--port-base={port_base}", *net_options, env=launcher
        )

        site = Site(folder)
        site.selvage("root", "create", "--out", site.root)
        pin = f"Org1MSP={site.root.with_suffix('.pub')}"
        site.selvage("trust", "create", "--root", pin, "--out", site.trust)
        address, token = site.env["SELVAGE_SIGNER"], site.env["SELVAGE_TOKEN"]
        signer = [SELVAGE, "signer", "--dev", "--listen", address]
        signer += [
            f"--rollup-trust={site.trust}",
            f"--rollup-profile={site.env['SELVAGE_PROFILE']}",
        ]
        signer += [f"--rollup-journal={folder / 'journal'}", f"--rollup-interval={interval}"]
        stack.enter_context(running(signer, address, token, "/readyz", folder, site.env))
        yield site
