"""A peer of the reference network takes no block from another peer."""

import contextlib
import re

import pytest
import yaml

from support.endorsed_site import height_of, peer_metric
from support.guard import eventually

pytestmark = pytest.mark.fabric
SENDER, CUT_OFF = "peer0.org1", "peer1.org1"
USUAL_BUFFER_BLOCKS = 20


def restart_with(network, peer, change):
    path = network.dir / "nodes" / peer / "core.yaml"
    core = yaml.safe_load(path.read_text())
    change(core["peer"])
    path.write_text(yaml.safe_dump(core))
    network.net.ok("stop", peer)
    network.net.ok("start", peer)


def test_a_gossiped_block_is_dropped(selvage, network):
    """One peer gossips true blocks, and the other has no orderer to get them from."""
    network.up("--leveldb", "--chaincodes", "selvage-registry", "--batch-timeout", "50ms")
    restart_with(
        network, SENDER, lambda peer: peer["deliveryclient"].update(blockGossipEnabled=True)
    )
    restart_with(network, CUT_OFF, lambda peer: peer["gossip"].update(orgLeader=False))
    eventually(
        lambda: peer_metric(network, CUT_OFF, "gossip_membership_total_peers_known") == 3, 120
    )
    height = height_of(network, CUT_OFF)

    def dropped():
        return re.search(r"cannot enqueue block with sequence of \d+", network.log(CUT_OFF))

    for _ in range(USUAL_BUFFER_BLOCKS - 1):  # Fabric's default would take every one of these
        selvage.ok("submit", "--profile", network.profile("org2"), "selvage-registry", "head")
        with contextlib.suppress(AssertionError):
            eventually(dropped, 3)
            break
    assert dropped()
    assert height_of(network, CUT_OFF) == height < height_of(network, SENDER)
