"""Chaincode that peers launch becomes a guarded service, as docs/adoption.md says, under load."""

import io
import json
import tarfile
from pathlib import Path

import pytest

from support.consortium import Consortium
from support.guard import Guard
from support.load import Caller, Load
from support.network import Network
from support.node import FOLDER, PROBE, require_node, start_probe
from support.ports import free_port
from support.program import Program

pytestmark = [pytest.mark.fabric, pytest.mark.slow]

ORGS = ("org1", "org2")


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


class Administrator:
    """Fabric's lifecycle commands, for one organisation and the one definition of `probe`."""

    def __init__(self, network, org):
        self._network = network
        self._org = org
        self._env = network.env(org)
        self._lifecycle = Program("peer", "lifecycle", "chaincode", env=self._env, timeout=120)
        self._definition = (
            *("-C", network.channel, "-n", PROBE, "-v", 1, "--sequence", 1),
            *("-o", self._env["ORDERER_ADDRESS"], "--tls", "--cafile", self._env["ORDERER_CA"]),
        )
        tls_ca = self._env["CORE_PEER_TLS_ROOTCERT_FILE"]
        self.peer = (
            "--peerAddresses",
            self._env["CORE_PEER_ADDRESS"],
            "--tlsRootCertFiles",
            tls_ca,
        )

    def install(self, package):
        nodes = self._network.nodes()
        for peer in ("peer0", "peer1"):
            address = nodes[f"{peer}.{self._org}"]["address"]
            self._lifecycle.ok("install", package, env={"CORE_PEER_ADDRESS": address})
        return self._lifecycle.ok("calculatepackageid", package).stdout.strip()

    def approve(self, package_id):
        self._lifecycle.ok("approveformyorg", *self._definition, "--package-id", package_id)

    def commit(self, other):
        self._lifecycle.ok("commit", *self._definition, *self.peer, *other.peer)


def package(path, kind, files):
    metadata = json.dumps({"type": kind, "label": path.stem}).encode()
    path.write_bytes(archive({"metadata.json": metadata, "code.tar.gz": archive(files)}))
    return path


def put(key):
    return (PROBE, "put", key, "linen")


@pytest.fixture
def fabric(selvage, tmp_path):
    require_node()
    with Network(tmp_path / "network") as network:
        network.up("--leveldb", "--chaincodes", "selvage-registry")
        # Peers look into their builder's folder at each use.
        (network.dir / "builder").unlink()
        (network.dir / "builder").symlink_to(Path(__file__).with_name("launching_builder"))
        yield network


def test_each_organisation_moves_to_a_guarded_service_and_back(selvage, serve, fabric, tmp_path):
    admins = {org: Administrator(fabric, org) for org in ORGS}
    launched = package(tmp_path / "launched.tgz", "node", {"folder": bytes(FOLDER)})
    for admin in admins.values():
        launched_id = admin.install(launched)
        admin.approve(launched_id)
    admins["org2"].commit(admins["org1"])
    consortium = Consortium(selvage, serve, fabric, tmp_path)
    consortium.change_rule(chaincode=PROBE)

    with Load(*(Caller(selvage, fabric.profile(org), put) for org in ORGS)) as load:
        load.go_on()
        guards = []
        for org, admin in admins.items():
            listen, upstream = (f"127.0.0.1:{free_port()}" for _ in range(2))
            connection = json.dumps({"address": listen, "dial_timeout": "10s"}).encode()
            service = package(tmp_path / f"{org}.tgz", "ccaas", {"connection.json": connection})
            package_id = admin.install(service)
            start_probe(serve, upstream, package_id)
            post = {"listen": listen, "upstream": upstream, "package_id": package_id}
            guards.append(Guard(serve, consortium, chaincode=PROBE, **post).start(mode="observe"))
            assert guards[-1].metric("transactions_total") == 0
            admin.approve(package_id)
            load.go_on()
            assert guards[-1].metric("transactions_total", outcome="would_refuse") > 0

        for admin, guard in zip(admins.values(), guards, strict=True):
            admin.approve(launched_id)
            load.go_on()
            guard.service.stop()
            load.go_on()

    print(load.summary())
