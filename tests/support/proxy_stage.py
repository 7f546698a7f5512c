"""A real proxy and signer, with the ledger and the nodes played by the test."""

import contextlib
import hashlib
import queue
import threading
from types import SimpleNamespace

import grpc
import yaml

from support.grpc_server import GrpcServer
from support.guard import eventually
from support.made_up_ledger import MadeUpLedger
from support.msp import credential, write_msp, write_private
from support.program import TIMEOUT_S
from support.proxy import ANYWHERE, Proxy
from support.scripted_registry import ScriptedRegistry
from support.signer import Keystore
from support.user import Response, transaction_of
from support.wire import field, one

SUCCESS = field(1, 200)


class Node(GrpcServer):
    """A peer and an orderer that take everything, and keep what they were sent."""

    def __init__(self, credentials=None):
        self.envelopes, self.metadata, self.seeks = [], [], []
        self.arrived = queue.Queue()
        self.flowing = threading.Event()
        self.flowing.set()
        self.replies = {}  # to an envelope, by its position among all
        self.answer = lambda request, context: b""  # of Evaluate, Endorse and ProcessProposal
        self.blocks = lambda: [SUCCESS]

        def unary(handle):
            return grpc.unary_unary_rpc_method_handler(handle)

        proposal = unary(self._propose)
        deliver = grpc.stream_stream_rpc_method_handler(self._deliver)
        broadcast = grpc.stream_stream_rpc_method_handler(self._broadcast)
        services = {
            "gateway.Gateway": {"Submit": unary(self._submit), "Endorse": proposal},
            "protos.Endorser": {"ProcessProposal": proposal},
            "protos.Deliver": {"Deliver": deliver},
            "orderer.AtomicBroadcast": {"Broadcast": broadcast, "Deliver": deliver},
            "gossip.Gossip": {"Ping": proposal},
            "orderer.Cluster": {"Step": proposal},
            "discovery.Discovery": {"Discover": proposal},
        }
        super().__init__(services, 48, credentials, [("grpc.max_receive_message_length", -1)])

    def _propose(self, request, context):
        self.metadata.append(dict(context.invocation_metadata()))
        return self.answer(request, context)

    def _take(self, envelope):
        position = len(self.envelopes)
        self.envelopes.append(envelope)
        self.arrived.put(envelope)
        assert self.flowing.wait(TIMEOUT_S)
        return self.replies.get(position, SUCCESS)

    def _submit(self, request, _):
        self._take(one(request, 3))
        return b""

    def _broadcast(self, envelopes, _):
        for envelope in envelopes:
            yield (reply := self._take(envelope))
            if reply != SUCCESS:
                return

    def _deliver(self, requests, _):
        for request in requests:
            self.seeks.append(request)
            yield from self.blocks()


class ProxyStage(contextlib.ExitStack):
    """`asset` needs transaction seals. No key is enrolled, and the proxy has not started."""

    def __init__(self, selvage, serve, folder):
        super().__init__()
        self.dir, self.serve = folder, serve
        self.ledger = MadeUpLedger(folder)
        self.ledger.trust["version"] = 2
        self.rule = self.ledger.trust["rules"][0]
        self.rule["seals"] = "transactions"
        trust = self.ledger.save()[1]
        self.registry = self.enter_context(ScriptedRegistry(folder))
        self.node = self.enter_context(Node())
        self.users = {name: credential(name) for name in ("user1", "admin")}
        for name, user in self.users.items():
            write_msp(folder / name, user)
            settings = {"peer": self.registry.address, "msp_id": "Org1MSP", "msp_dir": name}
            self.profile(user=name).write_text(yaml.safe_dump(settings | {"channel": "mychannel"}))
        self.keystore = Keystore(selvage, folder)
        self.signer = self.keystore.start(serve)
        self.listener = {"listen": ANYWHERE, "peer": self.node.address}
        self.listener["orderer"] = self.node.address
        site = SimpleNamespace(dir=folder, trust=trust, network=self, run=self.signer)
        self.proxy = Proxy(serve, site, listeners=[self.listener])

    def profile(self, org="org1", user="user1"):
        return self.dir / f"{org}-{user}.yaml"

    def entry_for(self, signer):
        """An item of the proxy's `signers`."""
        token = write_private(self.dir / f"{signer.service.port}.token", signer.token.encode())
        return {"url": signer.service.address, "token_file": str(token)}

    def enrol(self, name="user1", version=2, signer=None, posted=True, **key_settings):
        """Tells the signer and, if it is `posted`, the ledger. Gives the key's id."""
        signer = signer or self.signer
        key = SimpleNamespace(public_key=lambda: public)
        public = signer.create_key(name, **key_settings)
        member = SimpleNamespace(subject=self.users[name].certificate.subject.public_bytes())
        self.record = self.ledger.enrolment(key, member, version=version)
        assert signer.enrol(name, self.record).status in (200, 204)
        if posted:
            self.ledger.put([self.record])
            self.publish()
        return signer.key_id(name)

    def publish(self):
        self.ledger.save()
        self.registry.have(self.ledger.blocks)

    def start(self, informed=True, **changes):
        """Gives user1, who dials the first listener."""
        self.publish()
        self.proxy.start(**changes)
        if informed:
            self.await_view()
        return self.proxy.caller()

    def await_view(self):
        """Returns once the proxy has every block, and knows that."""
        eventually(lambda: self.proxy.metric("view_height") == len(self.ledger.blocks))
        eventually(lambda: self.proxy.metric("view_age_seconds") >= 0)

    @staticmethod
    def send_patiently(caller, envelope):
        """Tries again as an SDK would, since a busy machine can outlast the proxy's patience."""

        def is_taken():
            try:
                caller.send(envelope)
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.UNAVAILABLE:
                    raise
                return False
            return True

        eventually(is_taken)

    def sealed_by(self):
        """The key id in each envelope that the node has got; empty where it has no seal."""
        return [one(envelope, 1001, 2) for envelope in self.node.envelopes]


def made_up(
    caller, chaincode="asset", function="Create", *, writes_to=None, data="a", endorser=b"", **more
):
    """A signed envelope that no peer has endorsed. It may claim that `endorser` has."""
    proposal = caller.propose(chaincode, function, data, **more)
    rwset = field(2, field(1, writes_to or chaincode) + field(2, field(3, field(1, "key"))))
    request = one(proposal.header, 1) + one(proposal.header, 2) + field(1, proposal.input)
    payload = field(1, hashlib.sha256(request).digest()) + field(2, field(1, rwset))
    endorsement = endorser and field(1, endorser) + field(2, "signature")
    return caller.signed(transaction_of(proposal, [Response(200, "", b"", payload, endorsement)]))
