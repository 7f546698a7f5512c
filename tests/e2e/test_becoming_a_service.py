"""Chaincode that peers launch becomes a guarded service, as docs/adoption.md says, under load."""

import json

import pytest

from support.consortium import Consortium
from support.guard import Guard
from support.lifecycle import Administrator, allow_launching, package
from support.load import Caller, Load
from support.network import Network
from support.node import FOLDER, PROBE, require_node, start_probe
from support.ports import free_port

pytestmark = [pytest.mark.fabric, pytest.mark.slow]

ORGS = ("org1", "org2")


def put(key):
    return (PROBE, "put", key, "linen")


@pytest.fixture
def fabric(selvage, tmp_path):
    require_node()
    with Network(tmp_path / "network") as network:
        network.up("--leveldb", "--chaincodes", "selvage-registry")
        allow_launching(network)
        yield network


def test_each_organisation_moves_to_a_guarded_service_and_back(selvage, serve, fabric, tmp_path):
    admins = {org: Administrator(fabric, org, PROBE) for org in ORGS}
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
