"""Networks that batch transactions, have a second channel, and whose registry can be stopped."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from support.guard import eventually
from support.ports import free_port
from support.program import Program

SECOND = "second"
PEER = "peer0.org1"


@dataclass
class Channel:
    name: str
    ledger: Path


class Site:
    def __init__(self, folder):
        self.dir = folder
        self.ledger = folder / "ledger"

    def profile(self, org="org1", user="user1"):
        return self.dir / f"{org}-{user}.yaml"

    @cached_property
    def second(self):
        return Channel(SECOND, self.dir / "channels" / SECOND / "ledger")


class SandboxSite(Site):
    def __init__(self, serve, folder):
        super().__init__(folder)
        self._serve = serve
        self._registry_address = f"127.0.0.1:{free_port()}"
        self._start_registry()
        anywhere = ("--listen", "127.0.0.1:0")
        chaincodes = (
            f"--chaincode=selvage-registry={self._registry_address}",
            f"--chaincode=asset={serve('demo', 'chaincode', *anywhere).address}",
        )
        options = ("--channel", SECOND, "--batch-timeout", "50ms")
        serve("sandbox", "--dir", folder, *anywhere, *chaincodes, *options)

    def _start_registry(self):
        self._registry = self._serve("registry", "--listen", self._registry_address, "--id", "any")

    @contextmanager
    def registry_down(self):
        self._registry.stop()
        try:
            yield
        finally:
            self._start_registry()


class FabricSite(Site):
    def __init__(self, network):
        super().__init__(network.dir)
        self._net = network.net

    @cached_property
    def second(self):
        self._net.ok("channel", SECOND)
        return super().second

    @contextmanager
    def registry_down(self):
        self._net.ok("stop", "selvage-registry")
        try:
            yield
        finally:
            self._net.ok("start", "selvage-registry")


def rejoin_from_snapshot(network):
    """Leaves Org1 with one peer, which has no blocks from before now."""
    env = network.env("org1")
    peer, data = Program("peer", env=env), network.dir / "nodes" / PEER / "data"
    at = ("--peerAddress", env["CORE_PEER_ADDRESS"])
    at += ("--tlsRootCertFile", env["CORE_PEER_TLS_ROOTCERT_FILE"])
    peer.ok("snapshot", "submitrequest", "-c", network.channel, *at)
    (snapshot,) = eventually(lambda: list(data.glob("snapshots/completed/*/*")))
    network.net.ok("stop", PEER, "peer1.org1")
    shutil.rmtree(data / "ledgersData")
    network.net.ok("start", PEER)
    peer.ok("channel", "joinbysnapshot", "--snapshotpath", snapshot)
    eventually(lambda: "No joinbysnapshot" in peer.ok("channel", "joinbysnapshotstatus").stdout)
