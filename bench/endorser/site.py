"""The reference network with a peer in each organisation, their endorsers, and a proxy."""

import contextlib
import json
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.guard.report import scratch
from bench.guard.sites import ANYWHERE, Network, reference_network, run, service
from bench.signer.servers import SELVAGE, BenchError, Keystore, Server, free_address

ORGS = ("org1", "org2")
KEYS = ("client", *ORGS)


@contextlib.contextmanager
def two_peers(port_base: int, *options: str) -> Iterator[Network]:
    """So every transaction has the same two endorsers, with the Gateway and with the proxy."""
    with (
        scratch() as folder,
        reference_network(folder, port_base, "--leveldb", *options) as network,
    ):
        network.net("stop", *(f"peer1.{org}" for org in ORGS))
        yield network


def profile_of(network: Network, org: str) -> Path:
    return network.dir / f"{org}-user1.yaml"


def peer_of(profile: Path) -> str:
    return profile.read_text().partition("peer:")[2].split()[0]


def redirected(profile: Path, address: str, *, tls: bool) -> Path:
    text = profile.read_text().replace(peer_of(profile), address)
    path = profile.with_name(f"through-{address}.yaml")
    path.write_text(text if tls else re.sub(r"tls_ca:.*\n", "", text))
    return path


@dataclass
class Stage:
    """Everything in `asset` must be sealed. One signer has the ML-DSA-65 keys of `KEYS`."""

    network: Network
    trust: Path
    signer: Server
    endorsers: dict[str, Server]
    proxy: Server

    @property
    def through_proxy(self) -> Path:
        return redirected(profile_of(self.network, "org1"), self.proxy.address, tls=False)

    def through_endorser(self, org: str) -> Path:
        return redirected(profile_of(self.network, org), self.endorsers[org].address, tls=True)

    def check_audit(self, transactions: int, *, others_are_unsealed: bool = False) -> None:
        """A figure is of no use unless each transaction has three seals that are proven."""
        ledger = self.network.dir / "ledger"
        command = [SELVAGE, "audit", "--json", "--trust", str(self.trust), str(ledger)]
        audit = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        counts = audit["transactions"]
        found = (counts["verified"], counts["endorsement_seals"])
        if found != (transactions, 2 * transactions) or not (audit["ok"] or others_are_unsealed):
            raise BenchError(f"the audit of {transactions} sealed transactions gave {counts}")


def create_trust(network: Network, folder: Path) -> Path:
    for org in ORGS:
        run(SELVAGE, "root", "create", "--out", folder / f"{org}.key")
    roots = (f"--root={org.title()}MSP={folder / org}.pub" for org in ORGS)
    rule = ("--require", "asset", "--seals", "everything")
    where = ("--profile", profile_of(network, "org1"), "--out", folder / "trust.yaml")
    run(SELVAGE, "trust", "create", *roots, *rule, *where)
    return folder / "trust.yaml"


def enrol(network: Network, trust: Path, org: str, *options: object) -> None:
    by = ("--authority", trust.with_name(f"{org}.key"), "--profile", profile_of(network, org))
    run(SELVAGE, "enrol", "--trust", trust, *by, *options)


def configure_endorser(network: Network, trust: Path, org: str, mode: str) -> Path:
    node, address = network.dir / f"nodes/peer0.{org}", free_address()
    (certificate,) = (node / "msp/signcerts").iterdir()
    run(SELVAGE, "signer", "create-key", org, "--role", "endorser", "--seal-mode", mode)
    enrol(network, trust, org, "--key", org, "--cert", certificate, "--address", address)
    peer = peer_of(profile_of(network, org))
    settings = {
        "listen": address,
        "tls_cert": str(node / "tls/server.crt"),
        "tls_key": str(node / "tls/server.key"),
        "peer": {"address": peer, "tls_ca": str(node / "tls/ca.crt")},
        "trust": str(trust),
    }
    (config := trust.with_name(f"{org}-endorser.yaml")).write_text(json.dumps(settings))
    return config


@contextlib.contextmanager
def staged(network: Network, mode: str) -> Iterator[Stage]:
    """Its rule starts at the next block. Roll-ups are posted only when a key is drained."""
    folder, profile = network.dir.with_name(mode), profile_of(network, "org1")
    folder.mkdir()
    trust, keystore = create_trust(network, folder), Keystore(folder)
    with contextlib.ExitStack() as stack:

        def serve(*args: object) -> Server:
            return stack.enter_context(service(folder, *args))

        rolling = (f"--rollup-trust={trust}", f"--rollup-profile={profile}", "--rollup-interval=1h")
        signer = serve("signer", *keystore.options, *ANYWHERE, *rolling)
        os.environ.update(SELVAGE_SIGNER=signer.address, SELVAGE_TOKEN=keystore.token)
        run(SELVAGE, "signer", "create-key", "client", "--seal-mode", mode)
        enrol(network, trust, "org1", "--key", "client")
        endorsers = {
            org: serve("endorser", "--config", configure_endorser(network, trust, org, mode))
            for org in ORGS
        }
        proxy = serve("proxy", *ANYWHERE, "--profile", profile, "--trust", trust)
        yield Stage(network, trust, signer, endorsers, proxy)
