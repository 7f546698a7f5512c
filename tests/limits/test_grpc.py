"""Clients that ask too much of a gRPC server. The registry stands for all three servers."""

import contextlib

import pytest

from limits import http2
from limits.capped import MIB, dial
from limits.table import past, row

CONNECT = "/protos.Chaincode/Connect"
MAX_CONCURRENT_STREAMS, REFUSED_STREAM = 3, 7


def first(kind, connection):
    return next(each[1:] for each in http2.frames(connection) if each[0] == kind)


@past("gRPC: A message")
def test_refuses_a_message_by_its_announced_length(start, limit):
    with dial(registry := start.registry()) as connection:
        prefix = b"\0" + (limit.most + 1).to_bytes(4, "big")
        connection.sendall(http2.calls(CONNECT, 1) + http2.frame(http2.DATA, 1, prefix))
        registry.wait_for(f"a message is {limit.most + 1} bytes; the limit is {limit.most}")


@past("gRPC: Connections")
@pytest.mark.usefixtures("many_files")
def test_connections(start, limit):
    registry = start.registry(holding=32 * MIB)
    with contextlib.ExitStack() as held:
        for _ in range(limit.most):
            connection = held.enter_context(dial(registry))
            connection.sendall(http2.calls(CONNECT, 0))
            assert connection.recv(1)
        assert held.enter_context(dial(registry)).recv(1) == b""


@past("gRPC: Calls on one connection")
def test_calls_on_one_connection(start, limit):
    with dial(start.registry(holding=32 * MIB)) as connection:
        _, settings = first(http2.SETTINGS, connection)
        assert MAX_CONCURRENT_STREAMS.to_bytes(2, "big") + limit.most.to_bytes(4, "big") in settings
        connection.sendall(http2.calls(CONNECT, limit.most + 1))
        stream, code = first(http2.RST_STREAM, connection)
    assert (stream // 2, code[-1]) == (limit.most, REFUSED_STREAM)


@pytest.mark.slow
@past("gRPC: Frames that wait")
def test_a_client_that_calls_and_never_reads(start, limit):
    # Each call beyond the allowed ones is reset. The kernel's buffers take the first megabytes.
    allowed = row("gRPC: Calls on one connection").most
    numbers = range(allowed, 12 * limit.most)
    more = (http2.frame(http2.HEADERS, 2 * n + 1, b"", http2.END_HEADERS) for n in numbers)
    flood = http2.calls(CONNECT, allowed) + b"".join(more)
    with dial(registry := start.registry(holding=64 * MIB)) as connection:
        with contextlib.suppress(ConnectionError):
            connection.sendall(flood)
        registry.wait_for("it sends and does not read")
