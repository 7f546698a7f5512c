"""The paper's network, a signer, and a guard for each organisation. It outlasts a stop.

The chaincode's one process serves two names of the same length: `asset` directly, and `cloth`
through the guards. So no node is touched between two runs. The guards are paused for the arms that
do without them, as their polling of the registry is part of what they cost.
"""

import contextlib
import http.client
import json
import re
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.paper.ledger import Tail
from bench.paper.results import ALGORITHMS
from bench.signer.servers import SELVAGE, BenchError, Keystore, Server
from bench.size.site import run
from support.block_files import Block

OPEN, GUARDED = "asset", "cloth"
SEALING_KEY = "client"
ORGS = ("org1", "org2")
NEEDED = ("peer", "orderer", "configtxgen", "cryptogen", "osnadmin", "couchdb", "setpriv")
NETWORK = (
    "2 organisations, 4 peers with a CouchDB each, 3 Raft orderers, TLS, and Go chaincode as a "
    "service; blocks are cut at 100 transactions or 250 ms"
)
LAUNCHER_PORTS = 29
SETTLE_TIMEOUT_S = 120
STATE_COMMIT_S = 0.1  # a peer writes its block file first, and then its state


def require_programs() -> None:
    if missing := [program for program in NEEDED if not shutil.which(program)]:
        raise BenchError(
            f"{', '.join(missing)} not on PATH; docs/network.md says where to get them"
        )


def fabric_version() -> str:
    return run("peer", "version").partition("Version:")[2].split()[0].lstrip("v")


class Testbed:
    def __init__(self, folder: Path, port_base: int) -> None:
        self.folder = folder.absolute()
        self.network = self.folder / "network"
        self.trust = self.folder / "trust.yaml"
        self._port_base = port_base
        self._label = self.folder / "evaluation"  # written first
        self._made = self.folder / "made.json"  # written last
        self._services: dict[str, subprocess.Popen[str]] = {}
        self._tails: list[Tail] = []
        self.env = {"SELVAGE_PROFILE": str(self._profile("org1"))}

    def _profile(self, org: str) -> Path:
        return self.network / f"{org}-user1.yaml"

    def _guard_address(self, org: str, operations: bool = False) -> str:
        return f"127.0.0.1:{self._port_base + LAUNCHER_PORTS + 2 * ORGS.index(org) + operations}"

    def _net(self, *words: str) -> str:
        return run("network/net", *words, "--dir", self.network)

    def _nodes(self) -> dict[str, str]:
        """Each node's pid, or "-". The launcher exits with 1 when one is stopped."""
        status = ["network/net", "status", "--dir", str(self.network)]
        rows = subprocess.run(status, capture_output=True, text=True).stdout.splitlines()[1:]
        return {row.split()[0]: row.split()[-1] for row in rows}

    def selvage(self, *words: str | Path) -> str:
        return run(SELVAGE, *words, env=self.env)

    def name(self) -> str | None:
        """Of the evaluation that it was made for."""
        return self._label.read_text() if self._label.exists() else None

    def remove(self) -> None:
        if self.folder.exists() and self.name() is None:
            raise BenchError(f"{self.folder} is not a testbed: name another --work folder")
        if self.network.exists():
            self._net("down")
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def _serve(self, name: str, *words: str | Path) -> str:
        """Gives its address. It ends with this process, however that ends."""
        log = self.folder / f"{name}.log"
        with log.open("a") as errors:
            self._services[name] = service = subprocess.Popen(
                ["setpriv", "--pdeathsig=KILL", SELVAGE, *words],
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                start_new_session=True,
            )
        if not service.stdout or not (announced := service.stdout.readline()):
            raise BenchError(f"{name} did not start:\n{log.read_text()[-2000:]}")
        return announced.split()[-1]

    def _start_signer(self, options: list[str], token: str) -> None:
        rollups = [f"--rollup-trust={self.trust}", f"--rollup-profile={self._profile('org1')}"]
        address = self._serve("signer", "signer", *options, *rollups, "--listen=127.0.0.1:0")
        self.signer = Server(self._services["signer"].pid, address, token)
        self.env |= {"SELVAGE_SIGNER": address, "SELVAGE_TOKEN": token}

    def _configure_guard(self, org: str, package_id: str) -> None:
        command = shlex.split((self.network / "nodes" / OPEN / "run").read_text())
        address, its_id = (command[command.index(flag) + 1] for flag in ("--listen", "--id"))
        settings = {
            "chaincode": GUARDED,
            "mode": "enforce",
            "listen": self._guard_address(org),
            "package_id": package_id,
            "upstream": {"address": address, "package_id": its_id},
            "operations": self._guard_address(org, operations=True),
            "state": f"guard-{org}.db",
            "channels": [{"trust": str(self.trust), "profile": str(self._profile(org))}],
        }
        (self.folder / f"guard-{org}.yaml").write_text(json.dumps(settings))

    def _make(self, name: str) -> None:
        self.remove()
        self.folder.mkdir(parents=True)
        self._label.write_text(name)
        self._net("up", f"--port-base={self._port_base}")
        addresses = (self._guard_address("org1"), f"--org2-address={self._guard_address('org2')}")
        for org, package_id in zip(
            ORGS, self._net("deploy", GUARDED, *addresses).split(), strict=True
        ):
            self._configure_guard(org, package_id)
        root = self.folder / "root.key"
        self.selvage("root", "create", "--out", root)
        pin = f"Org1MSP={root.with_suffix('.pub')}"
        self.selvage("trust", "create", "--root", pin, "--require", GUARDED, "--out", self.trust)
        keystore = Keystore(self.folder)
        self._start_signer(keystore.options, keystore.token)
        self.selvage("signer", "create-key", SEALING_KEY)
        self.selvage("enrol", "--trust", self.trust, "--authority", root, "--key", SEALING_KEY)
        for algorithm in ALGORITHMS:
            self.signer.call("POST", f"/v1/transit/keys/{algorithm}", {"type": algorithm})
        self._made.touch(0o600)
        self._made.write_text(json.dumps({"options": keystore.options, "token": keystore.token}))

    def _wake(self) -> None:
        nodes = list(self._nodes())
        self._net("start", *(node for node in nodes if node.startswith("couchdb")))
        self._net("start", *nodes)
        self._start_signer(**json.loads(self._made.read_text()))

    @contextlib.contextmanager
    def running(self, name: str) -> Iterator[None]:
        """Afterwards every process has ended, and the files are still there."""
        try:
            self._wake() if self._made.exists() else self._make(name)
            for org in ORGS:
                self._serve(f"guard-{org}", "guard", "--config", self.folder / f"guard-{org}.yaml")
            nodes = self._nodes()
            self.kinds = {int(pid): kind_of(node) for node, pid in nodes.items()}
            self.kinds |= {service.pid: kind_of(role) for role, service in self._services.items()}
            ledger = (
                (self.network / "ledger").resolve().relative_to(self.network / "nodes/peer0.org1")
            )
            peers = (self.network / "nodes" / node for node in nodes if kind_of(node) == "peer")
            self._tails = [Tail(peer / ledger) for peer in peers]
            yield
        finally:
            while self._services:
                with self._services.popitem()[1] as service:
                    service.send_signal(signal.SIGCONT)
                    service.terminate()
            if names := self._nodes():
                self._net("stop", *names)

    def set_guards(self, running: bool) -> None:
        """They wake between any two runs, to answer the peers' pings and renew their views."""
        guards = {org: self._services[f"guard-{org}"] for org in ORGS}
        for guard in guards.values():
            guard.send_signal(signal.SIGCONT)
        deadline = time.monotonic() + SETTLE_TIMEOUT_S
        for org, guard in guards.items():
            operations = json.loads((self.folder / f"guard-{org}.yaml").read_text())["operations"]
            while not has_fresh_view(operations):
                if time.monotonic() > deadline:
                    raise BenchError(f"{org}'s guard cannot read the registry; see {self.folder}")
                time.sleep(STATE_COMMIT_S)
            if not running:
                guard.send_signal(signal.SIGSTOP)

    def check_alive(self) -> None:
        """A node that had died would make the others look quick."""
        for pid, kind in self.kinds.items():
            if not Path(f"/proc/{pid}/cwd").exists():
                raise BenchError(f"a {kind} has ended; the logs are in {self.folder}")

    def settle(self) -> list[Block]:
        """Waits until all peers have the same blocks, and gives the first one's new ones."""
        blocks: list[Block] = []
        deadline = time.monotonic() + SETTLE_TIMEOUT_S
        while time.monotonic() < deadline:
            news = [tail.read() for tail in self._tails]
            blocks += news[0]
            if not any(news) and len({tail.height for tail in self._tails}) == 1:
                return blocks
            time.sleep(STATE_COMMIT_S)
        raise BenchError(f"the peers did not come to rest in {SETTLE_TIMEOUT_S} s")

    def audit(self) -> Any:
        """The counts of transactions. Fails unless there is no finding, and nothing pending."""
        report = self.selvage("audit", "--json", "--trust", self.trust, self.network / "ledger")
        return json.loads(report)["transactions"]


def has_fresh_view(operations: str) -> bool:
    with contextlib.closing(
        http.client.HTTPConnection(operations, timeout=SETTLE_TIMEOUT_S)
    ) as link:
        link.request("GET", "/metrics")
        return bool(
            re.search(rb"^selvage_guard_view_age_seconds\S* [01]$", link.getresponse().read(), re.M)
        )


def kind_of(name: str) -> str:
    kinds = ("peer", "orderer", "couchdb", "guard", "signer")
    return next((kind for kind in kinds if name.startswith(kind)), "chaincode")
