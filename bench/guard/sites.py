"""A guard in front of `asset`, on the sandbox or on the reference network."""

import contextlib
import json
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.signer.servers import SELVAGE, BenchError, Server

DRIVER = "build/bench/guard/bench_guard_driver"
ANYWHERE = ("--listen", "127.0.0.1:0")


def run(*command: object) -> str:
    words = list(map(str, command))
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise BenchError(f"{' '.join(words[:2])}: {result.stderr.strip()}")
    return result.stdout


@contextlib.contextmanager
def service(folder: Path, *args: object) -> Iterator[Server]:
    log = folder / f"{args[0]}.log"
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            [SELVAGE, *map(str, args)], stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process,
    ):
        try:
            if not process.stdout or not (announced := process.stdout.readline()):
                raise BenchError(f"{args[0]} did not start:\n{log.read_text()}")
            yield Server(process.pid, announced.split()[-1], token="")
        finally:
            process.terminate()


@dataclass
class Site:
    """Org1 has a root, and `asset` must be sealed."""

    folder: Path
    profile: Path

    def __post_init__(self) -> None:
        self.root, self.trust = self.folder / "root.key", self.folder / "trust.yaml"
        run(SELVAGE, "root", "create", "--out", self.root)
        rules = ("--root", f"Org1MSP={self.root.with_suffix('.pub')}", "--require", "asset")
        run(SELVAGE, "trust", "create", *rules, "--profile", self.profile, "--out", self.trust)

    def record(self, command: str, key: Path, *options: str) -> None:
        signing = ("--trust", self.trust, "--authority", self.root, "--profile", self.profile)
        run(SELVAGE, command, *signing, "--public", key, *options)

    def generate_key(self) -> Path:
        key = self.folder / f"{time.monotonic_ns()}.key"
        run(SELVAGE, "key", "generate", "--out", key)
        return key

    def new_key(self) -> Path:
        key = self.generate_key()
        self.record("enrol", key)
        return key

    def drive(self, job: str, key: Path, count: int, *args: object) -> Any:
        return json.loads(run(DRIVER, job, self.profile, key, count, *args))

    def guard(
        self, listen: str, upstream: str, package_id: str
    ) -> contextlib.AbstractContextManager[Server]:
        """In enforce mode, with every default."""
        settings = {
            "chaincode": "asset",
            "mode": "enforce",
            "listen": listen,
            "upstream": upstream,
            "package_id": package_id,
            "state": "guard.db",
            "channels": [{"trust": str(self.trust), "profile": str(self.profile)}],
        }
        (config := self.folder / "guard.yaml").write_text(json.dumps(settings))  # also YAML
        return service(self.folder, "guard", "--config", config)


@contextlib.contextmanager
def sandbox(folder: Path) -> Iterator[Site]:
    """It serves the registry alone: the driver plays the peer that calls the guard."""
    with service(folder, "registry", *ANYWHERE, "--id", "registry") as registry:
        chaincode = f"--chaincode=selvage-registry={registry.address}"
        with service(folder, "sandbox", "--dir", folder / "net", *ANYWHERE, chaincode):
            yield Site(folder, folder / "net/org1-user1.yaml")


class Network:
    def __init__(self, folder: Path) -> None:
        self.dir = folder / "net"

    def net(self, *args: object) -> str:
        return run("network/net", *args, "--dir", self.dir)

    def sessions(self) -> set[int]:
        """Each node leads a session of its own, which also holds CouchDB's helpers."""
        return {int(file.read_text().split()[0]) for file in (self.dir / "pids").iterdir()}


@contextlib.contextmanager
def reference_network(folder: Path, port_base: int, *options: str) -> Iterator[Network]:
    network = Network(folder)
    try:
        network.net("up", "--port-base", port_base, *options)
        yield network
    finally:
        network.net("down")
