"""A peer that gives the registry too much, or leaves it waiting."""

import contextlib

import pytest

from limits.capped import MIB, lasting
from limits.table import past, row
from support.scripted_ends import COMPLETED, REGISTERED, RESPONSE, TRANSACTION, PeerEnd, message
from support.wire import field, one

GET_STATE = 8
RUNNING = row("Registry: Transactions running at once")


@pytest.fixture
def connect(start):
    def connected(**caps):
        peer = start.enter_context(contextlib.closing(PeerEnd(start.registry(**caps).address)))
        peer.receive()
        peer.send(message(REGISTERED))
        return peer

    return connected


def call(*words, tx_id="a"):
    arguments = b"".join(field(1, word) for word in words)
    return field(1, TRANSACTION) + field(3, arguments) + field(4, str(tx_id))


def outcome(peer):
    """The id, status and error of the next transaction to end. Reads go unanswered."""
    while one(answer := peer.receive(), 1) != COMPLETED:
        pass
    return one(answer, 4).decode(), one(answer, 3, 1), one(answer, 3, 2).decode()


def record(kind, size):
    """Of exactly that size."""
    head, tail = field(1, 1) + field(2, kind), field(4, "signature")
    excess = len(head + field(3, bytes(size - 20)) + tail) - (size - 20)
    return head + field(3, bytes(size - excess)) + tail


@past("Registry: Records in a `put`")
@pytest.mark.parametrize("function", ["put", "get"])
def test_arguments(connect, limit, function):
    peer = connect()
    peer.send(call(function, *["a"] * (limit.most + 1)))
    _, status, cause = outcome(peer)
    assert status == 500
    assert f"{function} takes 1 to {limit.most} arguments" in cause


@pytest.mark.parametrize(
    ("limit", "kind"),
    [(row("Registry: A record of a kind"), 63), (row("Registry: Any other record"), 64)],
    ids=str,
)
def test_size_of_a_record(connect, limit, kind):
    peer = connect()
    peer.send(call("put", record(kind, limit.most + 1)))
    _, status, cause = outcome(peer)
    assert status == 500
    assert f"is {limit.most + 1} bytes; the limit is {limit.most}" in cause


@past(RUNNING.name)
def test_one_more_waits_for_a_place(connect, limit):
    peer = connect()
    peer.send(*(call("head", tx_id=n) for n in range(limit.most)))
    reads = [peer.receive() for _ in range(limit.most)]
    assert {one(read, 1) for read in reads} == {GET_STATE}
    # The first would end at once if it had a place. A twin is refused without one.
    peer.send(call("absent", tx_id="waits"), call("head", tx_id=0))
    assert "still running" in outcome(peer)[2]
    peer.send(message(RESPONSE, about=reads[0]))
    assert [outcome(peer)[0] for _ in range(2)] == [one(reads[0], 4).decode(), "waits"]


@pytest.mark.slow
@past("Registry: Transactions running or waiting")
def test_transactions_that_wait(connect, limit):
    peer = connect(holding=64 * MIB)
    peer.send(*(call("head", tx_id=n) for n in range(limit.most + 1)))
    tx_id, status, cause = outcome(peer)
    assert (tx_id, status) == (str(limit.most), 500)
    assert f"busy with {limit.most} transactions" in cause


@pytest.mark.slow
@past("Registry: Their bytes")
def test_bytes_that_wait(connect, limit):
    peer = connect(holding=limit.most + 64 * MIB)
    peer.send(*(call("head", tx_id=n) for n in range(RUNNING.most)))
    count = limit.most // (8 * MIB)
    peer.send(*(call("put", bytes(8 * MIB), tx_id=f"large{n}") for n in range(count)))
    tx_id, status, cause = outcome(peer)
    assert (tx_id, status) == (f"large{count - 1}", 500)
    assert "busy" in cause


@pytest.mark.slow
@past("Registry: The wait for a peer")
def test_a_read_that_is_never_answered(connect, limit):
    peer = connect()
    with lasting(limit):
        peer.send(call("head"))
        assert one(peer.receive(), 1) == GET_STATE
        answer = peer.receive(2 * limit.seconds)
    assert (one(answer, 1), one(answer, 3, 1)) == (COMPLETED, 500)
    assert "did not answer" in one(answer, 3, 2).decode()
