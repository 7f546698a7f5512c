"""Signers and peers whose answers are huge, or never end."""

import contextlib
import itertools
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from limits import http2
from limits.capped import MIB, assert_refused, capped, lasting
from limits.profile import profile_with
from limits.table import past, row
from support.program import TIMEOUT_S
from support.scripted_peer import ScriptedPeer, fail, stall

OK = b"HTTP/1.1 200 OK\r\n"
HEADERS = b"A: b\r\n" * 1000
# RFC 7541: ":status: 200" by its index, and a literal value for content-type.
GRPC_HEADERS = b"\x88\x0f\x10\x10application/grpc"


@contextlib.contextmanager
def answering(start, repeated=b"", after=b"\r\n\r\n", greeting=b""):
    """Once `after` has come, sends `start` and then up to 1 GiB of `repeated`."""

    def serve():
        connection, _ = listener.accept()
        with connection, contextlib.suppress(ConnectionError):
            connection.settimeout(TIMEOUT_S)
            connection.sendall(greeting)
            received = b""
            while after not in received and (more := connection.recv(MIB)):
                received += more
            rest = itertools.repeat(repeated, 1024 * MIB // len(repeated) if repeated else 0)
            for piece in itertools.chain([start], rest):
                connection.sendall(piece)
            while connection.recv(MIB):
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as thread:
        listener.settimeout(TIMEOUT_S)
        served = thread.submit(serve)
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        served.result()


def ask_signer(start, repeated=b"", **caps):
    with answering(start, repeated) as address:
        return capped("signer", "list-keys", "--json", "--signer", address, **caps)


@pytest.mark.slow
@past("Client: A signer's answer")
def test_an_endless_body(limit):
    result = ask_signer(OK + b"\r\n", bytes(MIB), holding=3 * limit.most)
    assert_refused(result, limit, f"the answer is over {limit.most} bytes")


@pytest.mark.parametrize(
    ("start", "repeated"),
    [
        (OK, HEADERS),
        (b"", b"HTTP/1.1 100 Continue\r\n\r\n" * 1000),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n0\r\n", HEADERS),
    ],
    ids=["headers", "interim answers", "trailers"],
)
@past("Client: Its headers")
def test_endless_headers(start, repeated, limit):
    assert_refused(ask_signer(start, repeated), limit, f"headers are over {limit.most} bytes")


@past("Client: Values in its JSON")
def test_counts_values_before_it_parses_them(limit):
    body = b"[" + b"{}," * limit.most + b"{}]"
    result = ask_signer(OK + b"Content-Length: %d\r\n\r\n" % len(body) + body, holding=16 * MIB)
    assert_refused(result, limit, f"has over {limit.most} values")


def query(address, *options):
    return capped("query", "--json", profile_with(peer=address), "a", "Read", *options)


def ask_peer(length, *options):
    """The peer announces a message of that length, and sends none of it."""
    answer = http2.frame(http2.HEADERS, 1, GRPC_HEADERS, http2.END_HEADERS)
    answer += http2.frame(http2.DATA, 1, b"\0" + length.to_bytes(4, "big"))
    with answering(answer, after=b"mychannel", greeting=http2.frame(http2.SETTINGS, 0)) as address:
        return query(address, *options)


@past("gRPC: A message")
def test_refuses_a_message_by_its_announced_length(limit):
    most = limit.most
    result = ask_peer(most + 1)
    assert (result.returncode, result.json()["error"]["code"]) == (3, "limit")
    assert f"the limit is {most}" in result.stderr


def test_a_length_that_lies_takes_no_memory_and_only_the_time_allowed():
    result = ask_peer(row("gRPC: A message").most, "--timeout", "500ms")
    assert_refused(result, row("Client: A call of the peer"), "within")


@pytest.mark.slow
@past("Client: A call of the peer")
def test_an_answer_that_never_comes(limit):
    with ScriptedPeer() as peer, lasting(limit):
        peer.faults["Evaluate"] = stall
        result = query(peer.address)
    assert (result.returncode, result.json()["error"]["code"]) == limit.exit


@pytest.mark.slow
@past("Client: A peer's silence")
def test_a_peer_that_goes_silent(limit):
    with lasting(limit):
        result = ask_peer(1)
    assert_refused(result, limit, f"silent for {limit.most} ms")


@past("Client: Peers in a profile")
def test_too_many_peers(limit):
    assert_refused(query(["127.0.0.1:1"] * (limit.most + 1)), limit, f"the limit is {limit.most}")


@past("Client: An error's text")
def test_cuts_a_long_error(limit):
    with ScriptedPeer() as peer:
        peer.faults["Evaluate"] = fail(grpc.StatusCode.UNKNOWN, "a" * 4 * limit.most)
        error = query(peer.address).json()["error"]
    assert len(error["message"]) == limit.most
    assert "aaaa" in error["message"]
