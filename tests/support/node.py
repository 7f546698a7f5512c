"""The client and the chaincode of tests/node, which are built on Fabric's official libraries."""

import contextlib
import json
import shutil
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.paths import ROOT
from support.program import TIMEOUT_S, clean_environment

FOLDER = ROOT / "tests/node"
PROBE = "probe"


def require_node():
    if not shutil.which("node"):
        pytest.skip("Node.js is not on PATH")
    if not (FOLDER / "node_modules").is_dir():
        pytest.skip(f"the Node packages are missing: run npm ci in {FOLDER}")


def start_probe(serve, address, package_id=PROBE):
    """Runs chaincode.cjs as a service, and returns once it listens."""
    require_node()
    service = serve.other(
        "node",
        "node_modules/.bin/fabric-chaincode-node",
        "server",
        f"--chaincode-address={address}",
        f"--chaincode-id={package_id}",
        cwd=FOLDER,
    )
    # The shim announces itself before it has bound its port.
    host, _, port = address.rpartition(":")
    deadline = time.monotonic() + TIMEOUT_S
    while service.process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(ConnectionRefusedError), socket.create_connection((host, port)):
            return service
        time.sleep(0.05)
    return pytest.fail(f"the Node chaincode did not start\n{service.stdout}{service.stderr}")


class GatewayError(Exception):
    """`code` is gRPC's; `details` holds what each endorser said."""

    def __init__(self, message, details, code=None):
        super().__init__(" / ".join([message, *(detail["message"] for detail in details)]))
        self.code = code
        self.details = details


class NodeProcess(contextlib.AbstractContextManager):
    """One process for many requests, as Node is slow to start. Each call has a gRPC deadline."""

    def __init__(self):
        require_node()
        self._process = subprocess.Popen(
            ["node", FOLDER / "client/main.js"],
            env=clean_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __exit__(self, *exception):
        with self._process:
            self._process.kill()

    def send(self, **request):
        print(json.dumps(request, default=str), file=self._process.stdin, flush=True)

    def receive(self):
        answer = json.loads(self._process.stdout.readline())
        if "error" in answer:
            raise GatewayError(**answer["error"])
        return answer["result"]


@dataclass
class Client:
    """One user of one chaincode. Options are those that tests/node/client reads from a request."""

    node: NodeProcess
    profile: Path
    chaincode: str = PROBE

    def send(self, action, **options):
        self.node.send(action=action, profile=self.profile, chaincode=self.chaincode, **options)

    def ask(self, action, **options):
        self.send(action, **options)
        return self.node.receive()

    def evaluate(self, *args, **options):
        return self.ask("evaluate", args=list(map(str, args)), **options)

    def endorse(self, *args, **options):
        """Gives txId, result, proposal and transaction, and submits nothing."""
        return self.ask("endorse", args=list(map(str, args)), **options)

    def submit(self, endorsed, **options):
        """Waits for the commit, and gives txId, code and block."""
        return self.ask("submit", transaction=endorsed["transaction"], **options)

    def transact(self, *args, **options):
        """Endorses and submits, and insists on a valid commit."""
        endorsed = self.endorse(*args, **options)
        status = self.submit(endorsed)
        if status["code"] != 0:
            pytest.fail(f"{args} was committed with validation code {status['code']}")
        return endorsed | status

    def blocks(self, start, count=1):
        """Waits for them. Each has number, txIds, codes and bytes."""
        return self.ask("blocks", start=start, count=count)

    def seek(self, start, stop):
        """From and to "oldest", "newest" or a number, without waiting. Gives blocks and status."""
        return self.ask("seek", start=start, stop=stop)
