"""A peer's answers about the registry, replayed from a ledger, for a test to put out of step."""

import hashlib
import time
from dataclasses import dataclass

import grpc

from support.grpc_server import GrpcServer
from support.scripted_peer import Proposal
from support.wire import Reader, every, field, one

NOT_FOUND, SUCCESS = 404, 200


@dataclass
class Transaction:
    block: int
    header: bytes
    payload: bytes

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


def read_ledger(folder):
    """The Block messages of a block file, and its transactions by id."""
    blocks, transactions = [], {}
    file = Reader((folder / "blockfile_000000").read_bytes())
    while not file.done():
        stored = Reader(file.delimited())
        number, data_hash, previous = stored.varint(), stored.delimited(), stored.delimited()
        envelopes = [stored.delimited() for _ in range(stored.varint())]
        slots = [stored.delimited() for _ in range(stored.varint())]
        header = field(1, number) + field(2, previous) + field(3, data_hash)
        data, metadata = (b"".join(field(1, each) for each in part) for part in (envelopes, slots))
        blocks.append(field(1, header) + field(2, data) + field(3, metadata))
        for envelope in envelopes if number else ():
            found = Transaction(number, one(envelope, 1, 1), one(envelope, 1, 2, 1, 2, 1))
            transactions[found.tx_id] = found
    return blocks, transactions


class ScriptedRegistry(GrpcServer):
    """Serves the ledger as it was at `height`, from a peer whose blocks begin at `first_block`."""

    def __init__(self, ledger):
        self._blocks, self.transactions = read_ledger(ledger)
        self.height = len(self._blocks)
        self.first_block = 0
        self.listing_heights = []  # for the next listings, as if from peers that lag
        self.down = False
        self.commit_status_s = 0
        self.queries = []
        gateway = {
            "Evaluate": grpc.unary_unary_rpc_method_handler(self._evaluate),
            "CommitStatus": grpc.unary_unary_rpc_method_handler(self._commit_status),
        }
        deliver = {"Deliver": grpc.stream_stream_rpc_method_handler(self._deliver)}
        super().__init__({"gateway.Gateway": gateway, "protos.Deliver": deliver}, threads=2)

    def add_idle_enrolments(self, count):
        """Records that count for nothing, in as many transactions of the newest block."""
        added = {}
        for n in range(count):
            record = field(1, 1) + field(2, 1) + field(3, str(n)) + field(4, "unsigned")
            payload = field(1, field(1, field(3, field(1, "put") + field(1, record))))
            put = Transaction(self.height - 1, field(1, field(5, f"{n:064x}")), payload)
            added[put.tx_id] = put
        self.transactions = self.transactions | added  # at once, since the server is reading it

    def _puts(self, height):
        in_order = sorted(self.transactions.values(), key=lambda t: t.block)
        return [t for t in in_order if t.block < height and t.args[0] == b"put"]

    def _records(self, height):
        puts = self._puts(height)
        return {hashlib.sha384(r).digest(): (r, put) for put in puts for r in put.args[1:]}

    def _head(self, height=None):
        return "".join(put.tx_id for put in self._puts(height or self.height)[-1:])

    def _list(self, kind):
        height = self.listing_heights.pop(0) if self.listing_heights else self.height
        entries = (
            field(1, field(1, name) + field(2, put.tx_id))
            for name, (record, put) in sorted(self._records(height).items())
            if one(record, 2) == int(kind)
        )
        return b"".join(entries) + field(3, self._head(height))

    def _get(self, *names):
        records = self._records(self.height)
        return b"".join(field(1, records[bytes.fromhex(name)][0]) for name in names)

    def _evaluate(self, request, context):
        if self.down:
            context.abort(grpc.StatusCode.UNAVAILABLE, "the test has taken the peer down")
        self.queries.append(proposal := Proposal(request))
        function, *args = (arg.decode() for arg in proposal.args)
        if proposal.chaincode != b"qscc":
            result = getattr(self, f"_{function}")(*args)
        elif function == "GetChainInfo":
            result = field(1, self.height) + field(2, bytes(32))
        elif (block := self.transactions[args[1]].block) >= self.first_block:
            result = self._blocks[block]
        else:
            context.abort(grpc.StatusCode.UNKNOWN, "Ledger bootstrapped from a snapshot.")
        return field(1, field(1, SUCCESS) + field(3, result))

    def _commit_status(self, request, _):
        time.sleep(self.commit_status_s)
        return field(2, self.transactions[one(request, 1, 1).decode()].block)

    def _deliver(self, requests, _):
        start = one(next(requests), 1, 2, 1)
        number = self.height - 1 if every(start, 1) else one(start, 3, 1) or 0
        if number >= self.first_block:
            yield field(2, self._blocks[number])
        yield field(1, SUCCESS if number >= self.first_block else NOT_FOUND)
