"""The two ends of a chaincode stream on grpcio, moved one message at a time by a test."""

import hashlib
import os
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc

from support.grpc_server import GrpcServer
from support.msp import credential
from support.program import TIMEOUT_S
from support.wire import field, one

REGISTER, REGISTERED, TRANSACTION, COMPLETED, ERROR = 1, 2, 5, 6, 7
PUT_STATE, RESPONSE, KEEPALIVE = 9, 13, 18
# Left to itself, grpcio widens its window and so takes in what the test has not read.
OPTIONS = [("grpc.http2.bdp_probe", 0), ("grpc.enable_http_proxy", 0)]
# And it drops, at random, some of the errors whose trailers are over 8 KiB.
OPTIONS += [("grpc.max_metadata_size", 1 << 16)]
CREATOR = field(1, "Org1MSP") + field(2, credential("user1").certificate_pem)


def message(kind, payload=b"", about=b""):
    """`about` is a message of the same transaction."""
    return field(1, kind) + field(3, payload) + field(4, one(about, 4)) + field(7, one(about, 7))


def transaction(signed_proposal):
    header = one(signed_proposal, 1, 1, 1)
    ids = field(4, one(header, 5)) + field(7, one(header, 4))
    return field(1, TRANSACTION) + ids + field(5, signed_proposal)


def unsealed(channel="mychannel"):
    nonce, name = os.urandom(24), field(2, field(2, "asset"))
    tx_id = hashlib.sha256(nonce + CREATOR).hexdigest()
    purpose = field(1, 3) + field(3, field(1, int(time.time()))) + field(4, channel)
    header = field(1, purpose + field(5, tx_id) + field(7, name))
    header += field(2, field(1, CREATOR) + field(2, nonce))
    payload = field(1, field(1, name + field(3, field(1, "write"))))
    return transaction(field(1, field(1, header) + field(2, payload)) + field(2, b"unread"))


class End:
    """Reads only when it is asked to. `sent` counts the messages that gRPC has taken."""

    def __init__(self):
        self.sent = 0
        self._outbox = queue.SimpleQueue()
        self._inbox = None
        self._reader = ThreadPoolExecutor(1)

    def outgoing(self):
        for each in iter(self._outbox.get, None):
            yield each
            self.sent += 1

    def send(self, *messages):
        for each in messages:
            self._outbox.put(each)

    def receive(self, timeout_s=TIMEOUT_S):
        return self._reader.submit(next, self._inbox).result(timeout_s)

    def close(self):
        self._outbox.put(None)


class PeerEnd(End):
    def __init__(self, address, credentials=None):
        super().__init__()
        self._channel = (
            grpc.secure_channel(address, credentials, OPTIONS)
            if credentials
            else grpc.insecure_channel(address, OPTIONS)
        )
        self._inbox = self._channel.stream_stream("/protos.Chaincode/Connect")(self.outgoing())

    def close(self):
        self._channel.close()
        super().close()


class ChaincodeEnd(End):
    def __init__(self, requests):
        super().__init__()
        self._inbox = requests
        self.ended = threading.Event()

    def close(self):
        self.ended.set()
        super().close()


class ScriptedChaincode(GrpcServer):
    """Registers on each stream, if it has an id, and hands it to the test through `accept`."""

    def __init__(self, package_id, credentials=None):
        self.package_id = package_id
        self._streams = queue.SimpleQueue()
        connect = {"Connect": grpc.stream_stream_rpc_method_handler(self._connect)}
        super().__init__({"protos.Chaincode": connect}, 8, credentials, OPTIONS)

    def _connect(self, requests, context):
        end = ChaincodeEnd(requests)
        if not context.add_callback(end.close):
            end.close()
        if self.package_id:
            end.send(message(REGISTER, field(2, self.package_id)))
        self._streams.put(end)
        return end.outgoing()

    def accept(self):
        return self._streams.get(timeout=TIMEOUT_S)
