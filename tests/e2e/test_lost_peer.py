"""A user's commands go on when the first of their profile's peers is lost."""

from contextlib import closing

import pytest
import yaml

from support.follower import Follower
from support.held_relay import HeldRelay
from support.program import Program


def listing(network, peers, folder):
    profile = yaml.safe_load(network.profile().read_text())
    for path in ("msp_dir", "tls_ca"):
        if path in profile:
            profile[path] = str(network.dir / profile[path])
    (folder / "user.yaml").write_text(yaml.safe_dump(profile | {"peer": peers}))
    return {"SELVAGE_PROFILE": folder / "user.yaml"}


def test_a_transaction_commits_once_through_the_second_peer(selvage, network, tmp_path, key):
    address = yaml.safe_load(network.profile().read_text())["peer"]
    with closing(HeldRelay(address, refusing=True)) as lost:
        client = Program(*selvage.prefix, env=listing(network, [lost.address, address], tmp_path))
        result = client.ok("submit", "--json", "asset", "CreateAsset", key, "buyer", "hello")
        assert result.json()["outcome"] == "valid"
        assert key in client.ok("query", "asset", "ReadAsset", key).stdout


@pytest.mark.fabric
def test_a_peer_stops_under_a_follower(selvage, serve, fabric_network, tmp_path, key):
    network = fabric_network
    peers = [network.nodes()[name]["address"] for name in ("peer1.org1", "peer0.org1")]
    env = listing(network, peers, tmp_path)
    client = Program(*selvage.prefix, env=env)
    follower = Follower(serve, "--profile", env["SELVAGE_PROFILE"]).await_height(1)
    network.net.ok("stop", "peer1.org1")
    try:
        create = ("submit", "--json", "asset", "CreateAsset", key, "buyer", "hello")
        follower.await_height(client.ok(*create).json()["block"] + 1)
    finally:
        network.net.ok("start", "peer1.org1")
