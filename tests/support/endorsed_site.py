"""A network under rules on everything: a rolling signer, an endorser beside each peer, a proxy."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import yaml

from support.block_files import read_blocks
from support.consortium import Consortium
from support.endorser import Endorser
from support.guard import eventually
from support.program import TIMEOUT_S
from support.proxy import ANYWHERE, Proxy
from support.rollups import start_rolling
from support.user import VALID
from support.wire import every, one

MODES = ("inline", "rollup")
TRANSACTION_SEAL, ENDORSEMENT_SEAL = 1001, 1002


def peers_of(network):
    return sorted(".".join(path.name.split(".")[:2]) for path in network.dir.glob("*/*/*/peers/*"))


def peer_metric(network, peer, series):
    """The sum of a real peer's series that begin so."""
    core = yaml.safe_load((network.dir / "nodes" / peer / "core.yaml").read_text())
    with closing(HTTPConnection(core["operations"]["listenAddress"], timeout=TIMEOUT_S)) as link:
        link.request("GET", "/metrics")
        lines = link.getresponse().read().decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(series))


def height_of(network, peer):
    return peer_metric(network, peer, 'ledger_blockchain_height{channel="mychannel"}')


class EndorsedSite:
    """Org1's user1 has the key `user1`. The proxy has a listener for each organisation's peer0.

    The options: `chaincodes` have rules, organisations `without` get no endorsers yet, and the
    endorsers also serve the channel `second`.
    """

    def __init__(self, selvage, serve, network, folder, **options):
        self._serve, self.network = serve, network
        self.mode, self.stopped_peers = None, set()
        self.consortium = consortium = Consortium(selvage, serve, network, folder)
        (rule,) = yaml.safe_load(consortium.trust.read_text())["rules"]
        self.rules = [
            rule | {"chaincode": name, "seals": "everything"}
            for name in options.get("chaincodes", ["asset"])
        ]
        consortium.change_trust(rules=self.rules)
        self._trusts = [consortium.trust]
        if "second" in options:
            self._trusts.append(consortium.on_channel(options["second"]).trust)
        start_rolling(serve, consortium, profile=network.profile(), trust=self._trusts)

        self.peers, self.endorsers = peers_of(network), {}
        ready = [peer for peer in self.peers if not peer.endswith(options.get("without", ()))]
        with ThreadPoolExecutor() as pool:  # so that they share blocks
            client = pool.submit(consortium.new_client, "user1")
            self.endorsers = dict(zip(ready, pool.map(self.add_endorser, ready), strict=True))
            client.result()
        first = [Endorser(serve, consortium, peer) for peer in self.peers if "peer0" in peer]
        self.orgs = [each.org for each in first]
        listeners = [{"listen": ANYWHERE, "peer": each.settings["peer"]} for each in first]
        self.proxy = Proxy(serve, consortium, listeners=listeners)

    def add_endorser(self, peer):
        """Enrolled, and not yet started."""
        trusts = list(map(str, self._trusts))
        endorser = Endorser(self._serve, self.consortium, peer, trust=trusts)
        return endorser.enrol(also=self._trusts[1:])

    def start(self, mode):
        """Starts whatever does not run in that mode."""
        for service in (*self.endorsers.values(), self.proxy):
            if mode != self.mode or service.service.process.poll() is not None:
                service.start(mode=mode)
        self.mode, self.user = mode, self.caller()
        return self

    def caller(self, at="org1"):
        """Org1's user1, at the listener that stands for that organisation's peer."""
        return self.proxy.caller(listener=self.orgs.index(at))

    def commit(self, proposal, *named, by=None):
        """Gives the organisations that endorsed it, once every peer has it and it is valid."""
        user = by or self.user
        transaction = user.endorse(proposal, *named)
        assert user.submit(proposal, transaction) == VALID
        self.await_peers()
        return endorsers_of(transaction)

    def await_peers(self):
        """A peer that is behind would read other versions of the keys, or know no collection."""
        if len(self.peers) > 1:
            peers = [peer for peer in self.peers if peer not in self.stopped_peers]
            height = max(height_of(self.network, peer) for peer in peers)
            eventually(lambda: all(height_of(self.network, peer) >= height for peer in peers))

    def audit(self, *options):
        """Once every roll-up is posted."""
        drained = self.consortium.run.ok("signer", "drain", "--json").json()
        return self.consortium.audit(drained, *options)

    def envelopes(self):
        """By transaction id."""
        envelopes = (each for block in read_blocks(self.network.ledger) for each in block.envelopes)
        return {one(each, 1, 1, 1, 5): each for each in envelopes}

    def modes_in(self, proposal):
        """Of its transaction seal and then of each endorsement's, with None for no seal."""
        envelope = eventually(lambda: self.envelopes().get(proposal.tx_id))
        seals = (one(envelope, TRANSACTION_SEAL), *every(envelope, ENDORSEMENT_SEAL))
        return [("inline" if one(seal, 5) else "rollup") if seal else None for seal in seals]


def endorsers_of(transaction):
    """Their organisations, such as ["org1", "org3"]."""
    endorsements = every(one(transaction, 2, 1, 2, 2), 2)
    return sorted(one(each, 1, 1).decode().removesuffix("MSP").lower() for each in endorsements)
