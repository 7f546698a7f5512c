"""A real network under a rule on the whole channel, whose one endpoint is an enforcing gate."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import yaml

from support.block_files import read_blocks
from support.consortium import Consortium
from support.endorsed_site import height_of, peers_of
from support.endorser import Endorser
from support.gate import Gate
from support.guard import eventually
from support.made_up_update import CONFIG_UPDATE
from support.program import Program
from support.proxy import ANYWHERE, Proxy
from support.wire import field, one

ORGS = ("org1", "org2")


class SealedChannel:
    """Each organisation's administrator has a key on the signer, named as the organisation is."""

    def __init__(self, selvage, serve, network, folder):
        self.network, self.dir = network, folder
        self.consortium = consortium = Consortium(selvage, serve, network, folder)
        self.envs = {org: network.env(org) for org in ORGS}
        self.gate = Gate(serve, consortium, mode="enforce").start()
        with ThreadPoolExecutor() as pool:  # so that they share blocks
            keys = [pool.submit(self.new_key, org, org) for org in ORGS]
            endorsers = [Endorser(serve, consortium, f"peer0.{org}") for org in ORGS]
            list(pool.map(Endorser.enrol, endorsers))
            self.key_ids = dict(zip(ORGS, (each.result() for each in keys), strict=True))
        self._leave_only_the_gate()
        first = {"from_block": self.await_peers()}
        consortium.change_trust(rules=[{"whole_channel": True} | first], gates=first)
        self.gate.await_trust(consortium.trust)
        peers = [{"peer": each.start().settings["peer"]} for each in endorsers]
        listeners = [{"listen": ANYWHERE} | peer for peer in peers]
        self.proxy = Proxy(serve, consortium, listeners=listeners).start()
        eventually(lambda: self.proxy.metric("view_height") == first["from_block"])

    def _leave_only_the_gate(self):
        def edit(channel):
            values = channel["groups"]["Orderer"]["groups"]["OrdererMSP"]["values"]
            values["Endpoints"]["value"]["addresses"] = [self.gate.address]

        update, env = self.prepare(edit), self.envs["org1"]
        (msp,) = self.network.dir.glob("identities/orderer*/*/users/Admin*/msp")
        admin = env | {"CORE_PEER_LOCALMSPID": "OrdererMSP", "CORE_PEER_MSPCONFIGPATH": msp}
        Program("peer", env=admin).ok("channel", "signconfigtx", "-f", update)
        assert self.submit(update, "org1", *self.to_gate).returncode == 0

    @property
    def to_gate(self):
        return ("-o", self.gate.address, "--tls", "--cafile", self.gate.tls_ca)

    def new_key(self, name, org, *options):
        """Gives its id."""
        profile = ("--profile", self.network.profile(org, "admin"))
        self.consortium.new_client(name, *profile, *options, authority=self.consortium.roots[org])
        return self.consortium.api.key_id(name).hex()

    def with_root(self, org):
        """The trust file as it would be with a new root for that organisation."""
        root = self.consortium.roots[org] = self.dir / f"{uuid.uuid4().hex}.key"
        self.consortium.run.ok("root", "create", "--out", root)
        trust = yaml.safe_load(self.consortium.trust.read_text())
        pin = {"msp_id": f"{org.title()}MSP", "public_key": root.with_suffix(".pub").read_text()}
        return yaml.safe_dump(trust | {"roots": [*trust["roots"], pin]})

    def put_in_force(self, trust):
        self.consortium.trust.write_text(trust)
        for service in (self.gate, self.proxy):
            service.await_trust(self.consortium.trust)

    def await_peers(self):
        """Gives the height, once every peer has the gate's."""
        peers = peers_of(self.network)
        height = max(self.gate.metric("view_height"), *(height_of(self.network, p) for p in peers))
        eventually(lambda: all(height_of(self.network, peer) >= height for peer in peers))
        return int(height)

    def configurations(self):
        blocks = read_blocks(self.network.ledger)
        return [block for block in blocks if one(block.envelopes[0], 1, 1, 1, 1) == 1]

    def prepare(self, edit):
        """The file of an update that does what `edit` does to the channel's group, in JSON."""
        tool, path = Program("configtxlator"), self.dir / f"{uuid.uuid4().hex}.pb"
        original = one(self.configurations()[-1].envelopes[0], 1, 2, 1)
        config = tool.ok("proto_decode", "--type=common.Config", stdin=original).json()
        edit(config["channel_group"])
        updated = tool.ok("proto_encode", "--type=common.Config", stdin=json.dumps(config))
        (self.dir / "original").write_bytes(original)
        (self.dir / "updated").write_bytes(updated.stdout_bytes)
        both = ("--original", self.dir / "original", "--updated", self.dir / "updated")
        update = tool.ok("compute_update", "--channel_id", self.network.channel, *both)
        header = field(1, field(1, CONFIG_UPDATE) + field(4, self.network.channel))
        path.write_bytes(field(1, field(1, header) + field(2, field(1, update.stdout_bytes))))
        return path

    def sign(self, update, org):
        Program("peer", env=self.envs[org]).ok("channel", "signconfigtx", "-f", update)

    def seal(self, update, org, *options):
        """In the shell that `peer` is set up in."""
        words = ("config", "sign", update, "--trust", self.consortium.trust, *options)
        return self.consortium.run(*words, env=self.envs[org] | {"SELVAGE_PROFILE": None})

    def submit(self, update, org, *orderer):
        """By default through the proxy. If it is taken, returns once every peer has its block."""
        before = len(self.configurations())
        orderer = orderer or ("-o", self.proxy.addresses[0])
        words = ("channel", "update", "-f", update, "-c", self.network.channel, *orderer)
        result = Program("peer", env=self.envs[org])(*words)
        if result.returncode == 0:
            eventually(lambda: len(self.configurations()) > before)
            self.await_peers()
        return result

    def audit(self):
        report = self.consortium.audit({"block": self.await_peers() - 1})
        assert (report["ok"], report["findings"]) == (True, [])
        return report
