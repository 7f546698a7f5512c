"""The signer and Vault, each on loopback and in a temporary folder."""

import contextlib
import http.client
import json
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SELVAGE = "build/selvage"
START_TIMEOUT_S = 60
# Drivers linked into `vault` look for a cloud and a desktop session whenever it starts.
KEEP_VAULT_LOCAL = {
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
    "DBUS_SESSION_BUS_ADDRESS": "disabled:",
}


class BenchError(Exception):
    """The run cannot give honest figures."""


def pinned(cores: list[int], *command: str) -> list[str]:
    return ["taskset", "--cpu-list", ",".join(map(str, cores)), *command]


@dataclass
class Server:
    pid: int
    address: str
    token: str
    ready_s: float = 0

    def call(self, method: str, path: str, body: dict[str, Any] | None = None) -> Any:
        with contextlib.closing(http.client.HTTPConnection(self.address, timeout=60)) as link:
            payload = None if body is None else json.dumps(body)
            link.request(method, path, payload, {"X-Vault-Token": self.token})
            response = link.getresponse()
            text = response.read()
        if response.status >= 300:
            raise BenchError(f"{method} {path} gave {response.status}: {text!r}")
        return json.loads(text or "{}")

    def cpu_s(self) -> float:
        """User and kernel time of all its threads."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def memory_mb(self, field: str) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


@contextlib.contextmanager
def running(
    command: list[str], address: str, token: str, probe: str, folder: Path, env: dict[str, str]
) -> Iterator[Server]:
    log = folder / f"{address}.log"
    start = time.monotonic()
    with log.open("wb") as output:
        environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **env}
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
    try:
        server = Server(process.pid, address, token)
        while not server.ready_s:
            if process.poll() is not None or time.monotonic() - start > START_TIMEOUT_S:
                raise BenchError(f"{command[3]} did not start:\n{log.read_text()}")
            time.sleep(0.005)
            with contextlib.suppress(OSError, BenchError):
                server.call("GET", probe)
                server.ready_s = time.monotonic() - start
        yield server
    finally:
        process.terminate()
        process.wait()


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


class Keystore:
    """A real one, so the signer runs as in production: with its access log and its signing log."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        key_file = folder / "key"
        key_file.touch(0o600)
        key_file.write_text(secrets.token_hex(32))
        self.options = ["--keystore", str(folder / "signer.db"), "--key-file", str(key_file)]
        init = [SELVAGE, "signer", "init", *self.options, "--json"]
        self.token: str = json.loads(subprocess.check_output(init))["token"]

    def serve(self, cores: list[int], *more: str) -> contextlib.AbstractContextManager[Server]:
        address = free_address()
        command = pinned(cores, SELVAGE, "signer", *self.options, "--listen", address, *more)
        return running(command, address, self.token, "/readyz", self.folder, {})


@contextlib.contextmanager
def vault(cores: list[int], folder: Path) -> Iterator[Server]:
    """At its fastest: storage in memory, the root token and no audit device."""
    address, token = free_address(), secrets.token_hex(16)
    command = pinned(cores, "vault", "server", "-dev", "-dev-no-store-token")
    command += [f"-dev-root-token-id={token}", f"-dev-listen-address={address}"]
    with running(command, address, token, "/v1/sys/mounts", folder, KEEP_VAULT_LOCAL) as server:
        server.call("POST", "/v1/sys/mounts/transit", {"type": "transit"})
        yield server
