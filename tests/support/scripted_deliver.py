"""A peer's Deliver service on grpcio, which gives out as many blocks as the test has released."""

import threading

import grpc
import yaml

from support.block_files import linked
from support.grpc_server import GrpcServer
from support.wire import every, field, one

SUCCESS, FORBIDDEN, NOT_FOUND = 200, 403, 404


def block_messages(blocks):
    for block, previous, data_hash, slots in linked(blocks):
        header = field(1, block.number) + field(2, previous) + field(3, data_hash)
        data, metadata = (
            b"".join(field(1, item) for item in items) for items in (block.envelopes, slots)
        )
        yield field(1, header) + field(2, data) + field(3, metadata)


class ScriptedDeliver(GrpcServer):
    """It makes every hash right, so changed blocks look as a forger would leave them."""

    def __init__(self):
        self.refusal = None  # a status to answer with
        self.frozen = False  # it keeps its connections, and answers nothing
        self.streamed = None  # other blocks, for a request that waits for more
        self.faults = {}  # by a block's number, a function of the call's context
        self.sent = []  # the blocks' numbers
        self._blocks = []
        self._changed = threading.Condition()
        self._calls = []
        handlers = {"Deliver": grpc.stream_stream_rpc_method_handler(self._deliver)}
        super().__init__({"protos.Deliver": handlers}, threads=8)

    def write_profile(self, path, msp, **changes):
        """That of a client of this peer."""
        profile = {"peer": self.address, "channel": "mychannel", "msp_id": "Org1MSP"}
        path.write_text(yaml.safe_dump(profile | {"msp_dir": str(msp)} | changes))

    def have(self, blocks):
        with self._changed:
            self._blocks = list(block_messages(blocks))
            self._changed.notify_all()

    def hang_up(self):
        for call in self._calls:
            call.cancel()

    def _deliver(self, requests, context):
        self._calls.append(context)
        seek = one(next(requests), 1, 2)
        first, last = (
            len(self._blocks) - 1 if every(one(seek, end), 1) else one(seek, end, 3, 1) or 0
            for end in (1, 2)
        )
        waits = not one(seek, 3)
        if waits and self.streamed:
            self.have(self.streamed)
        for number in range(first, last + 1):
            with self._changed:
                while context.is_active() and (
                    self.frozen or (waits and number >= len(self._blocks))
                ):
                    self._changed.wait(0.05)
                block = self._blocks[number : number + 1]
            if self.refusal or not block:
                yield field(1, self.refusal or NOT_FOUND)
                return
            if number in self.faults:
                self.faults[number](context)
            self.sent.append(number)
            yield field(2, block[0])
        yield field(1, SUCCESS)
