"""The gRPC relay between grpcio's client and grpcio's server, with the guard as its policy."""

import queue
import threading

import grpc
import pytest

from support.grpc_server import GrpcServer
from support.guard_stage import PACKAGE_ID, Stage
from support.scripted_ends import OPTIONS, REGISTER, TIMEOUT_S, message
from support.wire import field

HOUR_S = 3600
METADATA = (("trace", "one"), ("trace", "two"), ("id-bin", bytes(range(256))))


@pytest.fixture
def call(serve, tmp_path):
    """Gives the client's end of a call, the server's context, and an event for its end there."""
    contexts, ended = queue.SimpleQueue(), threading.Event()

    def connect(_, context):
        context.add_callback(ended.set)
        context.send_initial_metadata(METADATA[::-1])
        contexts.put(context)
        yield message(REGISTER, field(2, PACKAGE_ID))
        ended.wait(TIMEOUT_S)

    methods = {"protos.Chaincode": {"Connect": grpc.stream_stream_rpc_method_handler(connect)}}
    requests = queue.SimpleQueue()
    with Stage(serve, tmp_path) as stage, GrpcServer(methods, 1, None, OPTIONS) as server:
        stage.guard.start(upstream={"address": server.address})
        with grpc.insecure_channel(stage.guard.service.address, OPTIONS) as channel:
            method = channel.stream_stream("/protos.Chaincode/Connect")
            client = method(iter(requests.get, None), timeout=HOUR_S, metadata=METADATA)
            yield client, contexts.get(timeout=TIMEOUT_S), ended
            requests.put(None)


def test_carries_metadata_the_deadline_and_cancellation(call):
    client, context, ended = call
    received = [tuple(each) for each in context.invocation_metadata() if each.key != "user-agent"]
    assert tuple(received) == METADATA
    assert tuple(map(tuple, client.initial_metadata())) == METADATA[::-1]
    assert HOUR_S * 0.9 < context.time_remaining() < HOUR_S * 1.1  # grpcio rounds it up
    assert not ended.is_set()
    client.cancel()
    assert ended.wait(TIMEOUT_S)
