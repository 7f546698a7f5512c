"""A real gate, with its orderer and the ledger played by the test."""

import contextlib
import hashlib
import threading
from dataclasses import replace
from types import SimpleNamespace

import grpc
import yaml

from support.gate import Gate, outcomes
from support.grpc_server import GrpcServer
from support.guard import eventually
from support.msp import credential, write_msp
from support.program import TIMEOUT_S
from support.scripted_deliver import NOT_FOUND, SUCCESS, block_messages
from support.sealed_calls import INLINE, Identity, SealKey, message
from support.sealed_ledger import SealedLedger
from support.verifier.strict import prefixed, sha384
from support.wire import every, field, one

REGISTRY = "selvage-registry"
UNAVAILABLE = 503


class Orderer(GrpcServer):
    """Keeps what it is sent, and orders nothing by itself. Its blocks have no validation codes."""

    def __init__(self):
        self.envelopes, self.seeks = [], []
        self.replies = {}  # a status for an envelope, by its position among all
        self.flowing = threading.Event()
        self.flowing.set()
        self.has_leader = True  # without one, Raft delivers no blocks
        self.frozen = False
        self._channels, self._changed = {}, threading.Condition()
        methods = {"Broadcast": self._broadcast, "Deliver": self._deliver}
        methods = {name: grpc.stream_stream_rpc_method_handler(f) for name, f in methods.items()}
        step = {"Step": grpc.stream_stream_rpc_method_handler(self._broadcast)}
        super().__init__({"orderer.AtomicBroadcast": methods, "orderer.Cluster": step}, 48)

    def have(self, blocks, channel="mychannel"):
        bare = [replace(block, metadata=[b""] * 5) for block in blocks]
        with self._changed:
            self._channels[channel.encode()] = list(block_messages(bare))
            self._changed.notify_all()

    def _broadcast(self, envelopes, _):
        for envelope in envelopes:
            status = self.replies.get(len(self.envelopes), SUCCESS)
            self.envelopes.append(envelope)
            assert self.flowing.wait(TIMEOUT_S)
            yield field(1, status)
            if status != SUCCESS:
                return

    def _await_block(self, channel, number, waits, context):
        with self._changed:
            while context.is_active() and self.has_leader:
                blocks = self._channels.get(channel, [])
                if not self.frozen and (number < len(blocks) or not waits):
                    return field(2, blocks[number]) if blocks[number:] else field(1, NOT_FOUND)
                self._changed.wait(0.02)
        return field(1, UNAVAILABLE)

    def _deliver(self, requests, context):
        for request in requests:
            self.seeks.append(request)
            channel, seek = one(request, 1, 1, 1, 4), one(request, 1, 2)
            newest = len(self._channels.get(channel, [b""])) - 1
            first, last = (
                newest if every(one(seek, end), 1) else one(seek, end, 3, 1) or 0 for end in (1, 2)
            )
            for number in range(first, last + 1):
                yield (reply := self._await_block(channel, number, not one(seek, 3), context))
                if not one(reply, 2):
                    return
            yield field(1, SUCCESS)


class GateStage(SealedLedger, contextlib.AbstractContextManager):
    """The whole channel is under a rule, and behind gates. `alice` and `peers` are enrolled."""

    def __init__(self, serve, folder):
        super().__init__(folder)
        self.dir, self.forger = folder, Identity("mallory")
        self.trust |= {"rules": [{"whole_channel": True}], "gates": {"from_block": 0}}
        self.alice = self.client("alice")
        self.peers = [self.endorser(f"peer{n}", f"Org{n}MSP") for n in (1, 2)]
        self.orderer = Orderer().__enter__()
        write_msp(folder / "msp", credential("orderer"))
        settings = {"peer": self.orderer.address, "msp_id": "OrdererMSP", "msp_dir": "msp"}
        self.profile().write_text(yaml.safe_dump(settings | {"channel": "mychannel"}))
        site = SimpleNamespace(dir=folder, trust=self.save()[1], network=self)
        self.gate = Gate(serve, site, mode="enforce")
        self.caller = None

    def __exit__(self, *_):
        self.orderer.flowing.set()
        self.orderer.__exit__()

    def profile(self, *_):
        return self.dir / "profile.yaml"

    def start(self, informed=True, **changes):
        """With the trust file and the blocks as they are now."""
        self.save()
        self.orderer.have(self.blocks)
        self.gate.start(**changes)
        self.caller = self.gate.caller()
        if informed:
            eventually(self.gate.ready)
        return self

    def publish(self):
        """Returns once the gate has read every block."""
        self.orderer.have(self.blocks)
        eventually(lambda: self.gate.metric("view_height") == len(self.blocks))

    def put(self, records, code=0):
        self.add(self.posting(*records).envelope, code=code)

    def order(self, *envelopes):
        self.add(*envelopes)
        self.publish()

    def send(self, *envelopes):
        """In one stream. Each is an envelope or a call."""
        return outcomes(self.caller.broadcast(*(getattr(e, "envelope", e) for e in envelopes)))

    def sealed(self, client=None, mode=INLINE, **options):
        call = self.call(client or self.alice, **options)
        return call.endorse(*self.peers, mode=mode).seal(mode)

    def posting(self, *records, **options):
        """A `put` that nobody endorses or seals."""
        return self.call(self.forger, REGISTRY, ("put", *records), **{"effects": b""} | options)

    def update(self, submitter, *signers):
        """The envelope of a configuration update. One who has no key leaves no seal."""
        changes, signatures = field(1, "mychannel"), b""
        call = self.call(submitter)
        for signer in signers:
            header = message(signer.creator, b"nonce")
            covered = (b"selvage configuration seal v1", sha384(changes), header)
            seal = field(1001, self._seal(signer.key, *covered)) if signer.key else b""
            signatures += field(2, message(header, "not a signature") + seal)
        headers = (message(2, 0, one(call.channel_header, 3), "mychannel"), call.signature_header)
        payload = message(message(*headers), field(1, changes) + signatures)
        covered = (b"selvage transaction seal v1", sha384(payload), *headers, b"")
        seal = field(1001, self._seal(submitter.key, *covered)) if submitter.key else b""
        return message(payload, "not a signature") + seal

    def _seal(self, key, context, *covered):
        seal, genesis = message(1, key.id, INLINE), bytes.fromhex(self.trust["genesis"])
        digest = hashlib.sha384(b"".join(map(prefixed, (context, genesis, seal, *covered))))
        return seal + field(5, key.sign(digest.digest(), context))


def stranger(name="bob", msp_id="Org1MSP", algorithm="ml-dsa-44"):
    """One whose key is not enrolled."""
    return Identity(name, msp_id, SealKey(algorithm))


def seals_of(call):
    return [call.transaction_seal, *call.endorsement_seals]


def with_signatures(call):
    """Its envelope as a proxy sends it to a gate: every seal has its signature."""
    creators, *others = (seal.message + field(5, seal.signature) for seal in seals_of(call))
    tail = field(1001, creators) + b"".join(field(1002, each) for each in others)
    return message(call.payload, "not a signature") + tail
