"""A gate before a running orderer, with a real proxy, endorsers and signer behind the client."""

import pytest

from support.endorser import Endorser
from support.gate import Gate, cover_whole_channel, outcomes
from support.proxy import ANYWHERE, Proxy


class Site:
    def __init__(self, serve, consortium, network):
        cover_whole_channel(consortium)
        self.client = consortium.new_client("user1")
        peers = ["peer0.org1"] if network.kind == "sandbox" else ["peer0.org1", "peer0.org2"]
        self.endorsers = [Endorser(serve, consortium, peer).enrol().start() for peer in peers]
        self.gate = Gate(serve, consortium, mode="enforce").start()
        listener = {"listen": ANYWHERE, "orderer": self.gate.as_orderer}
        self.proxy = Proxy(serve, consortium, listeners=[listener]).start()
        self.user = self.proxy.caller()

    def commit(self, asset):
        proposal = self.user.write(asset)
        assert outcomes(self.user.broadcast(self.user.envelope(proposal))) == [200]
        return self.user.committed(proposal)


@pytest.fixture
def site(serve, consortium, network):
    return Site(serve, consortium, network)


def test_orders_what_is_sealed_and_nothing_else(consortium, site, key):
    proposal = site.user.write(f"{key}-bare")
    bare = site.user.envelope(proposal)
    assert outcomes(site.gate.caller().broadcast(bare)) == [(403, "missing_seal")]

    report = consortium.audit(site.commit(key))
    assert (report["findings"], report["transactions"]["verified"]) == ([], 1)

    assert outcomes(site.gate.start(mode="observe").caller().broadcast(bare)) == [200]
    site.user.committed(proposal)
    (row,) = site.gate.refused()
    assert (row["msp_id"], row["chaincode"], row["code"]) == ("Org1MSP", "asset", "missing_seal")
    assert "user1@org1" in row["identity"].lower()
