"""A peer that serves a ledger's blocks and its registry, for a test to put out of step."""

import hashlib
import threading
from dataclasses import dataclass

import grpc

from support.block_files import header_hash, read_blocks
from support.grpc_server import GrpcServer
from support.scripted_deliver import NOT_FOUND, SUCCESS, block_messages
from support.scripted_peer import Proposal
from support.wire import every, field, one

ENDORSEMENT_POLICY_FAILURE = 10


@dataclass
class Transaction:
    block: int
    header: bytes
    payload: bytes
    valid: bool

    @property
    def tx_id(self):
        return one(self.header, 1, 5).decode()

    @property
    def args(self):
        return every(one(self.payload, 1, 1, 3), 1)

    @property
    def signed_proposal(self):
        """Without the client's signature, which no ledger keeps and no guard reads."""
        return field(1, field(1, self.header) + field(2, self.payload)) + field(2, b"unread")


class ScriptedRegistry(GrpcServer):
    """Serves the ledger as it was at `height`, from a peer whose blocks begin at `first_block`."""

    def __init__(self, ledger):
        self._changed = threading.Condition()
        self.have(list(read_blocks(ledger / "blockfile_000000")))
        self.first_block = 0
        self.state_height = None  # for the registry's answers, as if from a peer that lags
        self.query_limit = 1000  # entries in a page, which then says that there are no more
        self.failing_query = None  # a function of the query, true for one that is to fail
        self.withheld = range(0)  # blocks that a stream stops at
        self.down = False
        self.queries = []
        self.calls = 0  # each of which a peer logs
        self.heights_given = 0
        self.streamed = []  # the numbers of the blocks
        gateway = {
            "Evaluate": grpc.unary_unary_rpc_method_handler(self._evaluate),
            "CommitStatus": grpc.unary_unary_rpc_method_handler(self._commit_status),
        }
        deliver = {"Deliver": grpc.stream_stream_rpc_method_handler(self._deliver)}
        super().__init__({"gateway.Gateway": gateway, "protos.Deliver": deliver}, threads=16)

    def have(self, blocks):
        transactions, records = {}, {}
        for block in blocks[1:]:
            for envelope, code in zip(block.envelopes, block.codes, strict=True):
                parts = one(envelope, 1, 1), one(envelope, 1, 2, 1, 2, 1)
                call = Transaction(block.number, *parts, code == 0)
                transactions.setdefault(call.tx_id, call)
                for record in call.args[1:] if call.valid and call.args[0] == b"put" else ():
                    records.setdefault(hashlib.sha384(record).hexdigest(), (record, call))
        messages = list(block_messages(blocks))
        with self._changed:
            self.transactions, self._records = transactions, dict(sorted(records.items()))
            self._blocks, self.height = messages, len(blocks)
            self._changed.notify_all()

    def _list(self, kind, after=""):
        entries = [
            field(1, field(1, bytes.fromhex(name)) + field(2, put.tx_id))
            for name, (record, put) in self._records.items()
            if name > after
            and put.block < (self.state_height or self.height)
            and one(record, 2) == int(kind)
        ]
        return b"".join(entries[: self.query_limit])

    def _get(self, *names):
        return b"".join(field(1, self._records[name][0]) for name in names)

    def _chain_info(self):
        header = one(self._blocks[self.height - 1], 1)
        tip = header_hash(self.height - 1, one(header, 2), one(header, 3))
        snapshot = field(4, field(1, self.first_block - 1)) if self.first_block else b""
        self.heights_given += 1
        return field(1, self.height) + field(2, tip) + snapshot

    def _check_up(self, context):
        if self.down:
            context.abort(grpc.StatusCode.UNAVAILABLE, "the test has taken the peer down")

    def _evaluate(self, request, context):
        self.calls += 1
        self._check_up(context)
        self.queries.append(proposal := Proposal(request))
        if self.failing_query and self.failing_query(proposal):
            context.abort(grpc.StatusCode.UNAVAILABLE, "the test fails this query")
        function, *args = (arg.decode() for arg in proposal.args)
        if proposal.chaincode != b"qscc":
            result = getattr(self, f"_{function}")(*args)
        elif function == "GetChainInfo":
            result = self._chain_info()
        elif (block := self.transactions[args[1]].block) >= self.first_block:
            result = self._blocks[block]
        else:
            context.abort(grpc.StatusCode.UNKNOWN, "Ledger bootstrapped from a snapshot.")
        return field(1, field(1, SUCCESS) + field(3, result))

    def _commit_status(self, request, _):
        """As Fabric does, it answers for the first with that id."""
        self.calls += 1
        call = self.transactions[one(request, 1, 1).decode()]
        return field(1, 0 if call.valid else ENDORSEMENT_POLICY_FAILURE) + field(2, call.block)

    def _stream(self, number, context):
        while context.is_active():
            self._check_up(context)
            with self._changed:
                if number >= self.height or number in self.withheld:
                    self._changed.wait(0.02)
                    continue
            self.streamed.append(number)
            yield field(2, self._blocks[number])
            number += 1

    def _deliver(self, requests, context):
        self.calls += 1
        for request in requests:
            self._check_up(context)
            seek = one(request, 1, 2)
            newest, waits = bool(every(one(seek, 1), 1)), not one(seek, 3)
            number = self.height - 1 if newest else one(seek, 1, 3, 1) or 0
            if not self.first_block <= number < self.height + waits:
                yield field(1, NOT_FOUND)
                return
            yield from self._stream(number, context) if waits else [field(2, self._blocks[number])]
            self.heights_given += newest
            yield field(1, SUCCESS)
