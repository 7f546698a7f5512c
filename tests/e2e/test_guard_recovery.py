"""Whatever restarts around a guard, calls under way fail at once and the next ones succeed."""

import base64
import contextlib
import functools
import sqlite3
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from support.consortium import NO_SIGNER, Consortium
from support.guard import Guard, eventually, refusal_in
from support.network import Network
from support.node import require_node, start_probe
from support.ports import free_port
from support.service import Services
from support.sites import rejoin_from_snapshot
from support.wire import every

NAME = "recovering"
PEER = "peer0.org1"
QUERY_LIMIT = 2
# Longer than any timeout on the way, so a stalled call can end early only by being failed.
FOR_EVER_MS = 600_000
AT_ONCE_S = 15  # half of what a peer would wait


@dataclass
class Site:
    """A network on which NAME is expected at `address`, and whose first peer can be stopped."""

    dir: Path
    address: str
    package_id: str
    stop_peer: Callable[[], object]
    start_peer: Callable[[], object]

    def profile(self, org="org1", user="user1"):
        return self.dir / f"{org}-{user}.yaml"


def new_address():
    return f"127.0.0.1:{free_port()}"


def sandbox_site(serve, folder):
    address = new_address()
    registry = serve("registry", "--listen", "127.0.0.1:0", "--id", "registry").address
    command = ("sandbox", "--dir", folder, "--listen", new_address())
    command += (f"--chaincode=selvage-registry={registry}", f"--chaincode={NAME}={address}")
    runs = [serve(*command)]
    return Site(
        folder, address, NAME, lambda: runs[-1].kill(), lambda: runs.append(serve(*command))
    )


def fabric_site(network):
    address = new_address()
    stop, start = (functools.partial(network.net.ok, verb, PEER) for verb in ("stop", "start"))
    return Site(network.dir, address, network.deploy(NAME, address), stop, start)


class Rig:
    """A guard in front of the Node chaincode, and a client with the key `till`."""

    def __init__(self, selvage, serve, site, folder, name=NAME):
        self.site, self.name = site, name
        self.consortium = Consortium(selvage, serve, site, folder)
        self.consortium.change_rule(chaincode=name)
        self.consortium.new_client("till")
        upstream = new_address()
        self.new_chaincode = functools.partial(start_probe, serve, upstream, site.package_id)
        self.chaincode = self.new_chaincode()
        self.guard = Guard(
            serve,
            self.consortium,
            chaincode=name,
            listen=site.address,
            package_id=site.package_id,
            upstream=upstream,
            poll_interval="200ms",
        ).start()

    def put(self, *options):
        return self.consortium.run("submit", *options, self.name, "put", "key", "value")

    def check_recovery(self):
        eventually(lambda: self.put("--seal", "till").returncode == 0, timeout=60)
        eventually(lambda: refusal_in(self.put().stderr) == ("missing_seal", "no"))

    def interrupt_call(self, interruption):
        """Gives the error of a call that was under way."""
        stalls = self.chaincode.stdout.count("stalling")
        with ThreadPoolExecutor() as pool:
            call = pool.submit(self.consortium.run, "query", NAME, "stall", FOR_EVER_MS)
            eventually(lambda: self.chaincode.stdout.count("stalling") > stalls)
            interruption()
            result = call.result(AT_ONCE_S)
        assert result.returncode != 0
        return result.stderr


@pytest.fixture(
    scope="module", params=["sandbox", pytest.param("fabric", marks=pytest.mark.fabric)]
)
def rig(request, selvage, tmp_path_factory):
    require_node()
    with Services() as serve:
        if request.param == "fabric":
            site = fabric_site(request.getfixturevalue("fabric_network"))
        else:
            site = sandbox_site(serve, tmp_path_factory.mktemp("sandbox"))
        yield Rig(selvage, serve, site, tmp_path_factory.mktemp("consortium"))


def test_recovers_when_the_chaincode_restarts(rig):
    error = rig.interrupt_call(rig.chaincode.kill)
    assert refusal_in(error) == ("chaincode_unavailable", "yes")
    assert rig.put("--seal", "till").returncode != 0
    rig.guard.service.wait_for("cannot reach the chaincode")
    rig.chaincode = rig.new_chaincode()
    rig.check_recovery()


def test_recovers_when_the_guard_crashes(rig):
    rig.interrupt_call(rig.guard.service.kill)
    rig.guard.start()
    rig.check_recovery()


def test_recovers_when_the_peer_restarts(rig):
    rig.guard.start(max_view_age="2s")
    try:
        rig.site.stop_peer()
        eventually(lambda: not rig.guard.ready())
    finally:
        rig.site.start_peer()
    rig.check_recovery()
    eventually(rig.guard.ready)


@pytest.fixture(scope="module")
def own_network(selvage, tmp_path_factory):
    """Org1's peers send KEEPALIVE. Org2's stay silent, and so come to send HTTP/2 pings.

    Org1's also end every range of state after QUERY_LIMIT keys.
    """
    require_node()
    with Network(tmp_path_factory.mktemp("own") / "network") as network:
        network.up("--leveldb", "--chaincodes", "selvage-registry")
        peers = (PEER, "peer1.org1")
        network.net.ok("stop", *peers)
        for peer in peers:
            file = network.dir / "nodes" / peer / "core.yaml"
            core = yaml.safe_load(file.read_text())
            core["chaincode"]["keepalive"] = 2
            core["ledger"]["state"]["totalQueryLimit"] = QUERY_LIMIT
            file.write_text(yaml.safe_dump(core))
        network.net.ok("start", *peers)
        yield network


@pytest.fixture(scope="module")
def own_rig(selvage, own_network, tmp_path_factory):
    with Services() as serve:
        yield Rig(selvage, serve, fabric_site(own_network), tmp_path_factory.mktemp("consortium"))


@pytest.mark.slow
@pytest.mark.fabric
def test_survives_five_idle_minutes(serve, own_network, own_rig):
    own_rig.check_recovery()
    peers = own_rig.guard.metric("peers")
    assert peers >= 2

    # The same chaincode with no guard shows that KEEPALIVE is on: Node's shim exits on it.
    address = new_address()
    bare = start_probe(serve, address, own_network.deploy("bare", address))
    own_rig.consortium.run("query", "bare", "get", "key")
    time.sleep(305)
    assert bare.process.poll() is not None

    assert own_rig.guard.metric("peers") == peers
    assert own_rig.guard.service.stderr.count("has connected") == peers
    assert own_rig.put("--seal", "till").returncode == 0


@pytest.mark.fabric
def test_follows_an_upgrade_to_a_new_package_and_notices_one_that_goes_around_it(
    selvage, serve, fabric_network, tmp_path
):
    require_node()
    name, listen = "upgraded", new_address()
    site = Site(fabric_network.dir, listen, fabric_network.deploy(name, listen), None, None)
    rig = Rig(selvage, serve, site, tmp_path, name)
    guard = rig.guard
    rig.check_recovery()

    second = fabric_network.deploy(name, listen.replace("127.0.0.1", "localhost"))
    assert second != site.package_id
    rig.check_recovery()
    eventually(guard.ready)

    elsewhere = new_address()
    third = fabric_network.deploy(name, elsewhere)
    start_probe(serve, elsewhere, third)
    guard.service.wait_for(f"'{third}', and no peer has dialled")
    eventually(lambda: rig.put().returncode == 0)
    assert (guard.ready(), guard.metric("bypassed")) == (False, 1)


@pytest.mark.slow
@pytest.mark.fabric
def test_works_on_a_peer_that_joined_from_a_snapshot(own_network, own_rig):
    consortium, guard = own_rig.consortium, own_rig.guard
    ids = {name: consortium.new_client(name)["key_id"] for name in ("old", "late")}
    consortium.revoke("--key-id", ids["old"], env=NO_SIGNER)
    assert own_rig.put("--seal", "till").returncode == 0
    rejoin_from_snapshot(own_network)

    listing = consortium.run.ok("query", "--json", "selvage-registry", "list", "1").json()
    assert len(every(base64.b64decode(listing["result_base64"]), 1)) == 3 > QUERY_LIMIT
    guard.start(state="snapshot.db")
    guard.service.wait_for("the view of the keys is fresh", timeout=20)
    own_rig.check_recovery()
    assert refusal_in(own_rig.put("--seal", "old").stderr) == ("revoked_key", "no")
    consortium.revoke("--key-id", ids["late"], env=NO_SIGNER)
    eventually(lambda: refusal_in(own_rig.put("--seal", "late").stderr) == ("revoked_key", "no"))
    # Three enrolments and a revocation are from before the snapshot, and have no block.
    with contextlib.closing(sqlite3.connect(consortium.dir / "snapshot.db")) as state:
        placed = [known for (known,) in state.execute("SELECT placed FROM records")]
    assert sorted(placed) == [False] * 4 + [True]
