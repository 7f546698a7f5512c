"""docs/whole-channel.md on a real network under load: to gates one orderer at a time, and back."""

import pytest

from support.gate import code_in
from support.gated_site import GatedSite, needs_tools
from support.network import Network
from support.processes import listening_addresses
from support.proxy import failure
from support.retrying_load import RetryingLoad, text_of

pytestmark = [pytest.mark.fabric, needs_tools]


def unsealed_write(site):
    """As from a client that goes around the proxy."""
    direct = site.caller_at(site.network.nodes()["peer0.org1"]["address"])
    return direct, direct.envelope(direct.write("unsealed"))


def orderers_ports(site):
    nodes = site.network.nodes()
    return listening_addresses({int(nodes[name]["pid"]) for name in site.orderers})


def test_no_transaction_fails_on_the_way_there_and_back(selvage, serve, tmp_path):
    network = serve.enter_context(Network(tmp_path / "network"))
    network.up("--leveldb", "--batch-timeout", "50ms")
    site = GatedSite(selvage, serve, network, tmp_path)
    site.enrol_administrators()
    site.cover_channel()
    ports, env = orderers_ports(site), network.env()

    with RetryingLoad(site) as load:
        for orderer in site.orderers:
            load.await_commits()
            site.gate("observe", "--seal", orderer)
        site.gate("enforce")
        first = site.height
        site.consortium.change_trust(gates={"from_block": first})
        load.await_commits()

        direct, envelope = unsealed_write(site)
        assert code_in(text_of(failure(direct.send, envelope))) == ("missing_seal", "no")
        for orderer in site.orderers:
            with site.caller_at(network.nodes()[orderer]["address"]) as old_port:
                assert failure(old_port.broadcast, envelope).code().name == "UNAVAILABLE"
        refused = site.net("ungate", site.orderers[0])
        assert (refused.returncode, "pass --seal" in refused.stderr) == (3, True)
        assert site.net("status").returncode == 0

        site.consortium.change_trust(gates={"from_block": first, "to_block": site.height})
        for orderer in site.orderers:
            load.await_commits()
            site.net.ok("ungate", "--seal", orderer)
        load.await_commits()

    report, classes = site.audit()
    print(f"{len(load.created)} assets; retries: {dict(load.retries)}")
    assert (report["ok"], report["findings"]) == (True, [])
    load.check(classes)
    assert (orderers_ports(site), network.env()) == (ports, env)
    assert not [name for name in network.nodes() if name.startswith("gate")]
