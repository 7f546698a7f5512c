"""Clients and chaincodes that go past what the sandbox takes."""

import queue
import re

import grpc
import pytest

from limits.capped import MIB, lasting
from limits.table import past
from support.block_files import read_blocks
from support.program import TIMEOUT_S
from support.scripted_ends import COMPLETED, OPTIONS, TRANSACTION, ScriptedChaincode, message
from support.user import User
from support.wire import field, one

PROFILE = "sandbox/org1-user1.yaml"


@pytest.fixture
def chaincode():
    """It answers nothing by itself."""
    with ScriptedChaincode("a") as scripted:
        yield scripted


@pytest.fixture
def connect(start, here, chaincode):
    """Starts a sandbox. Gives a user, and a function from a name to the Gateway's method."""

    def connected(*options, **caps):
        named = f"--chaincode=asset={chaincode.address}"
        sandbox = start("sandbox", "--dir=sandbox", "--listen=127.0.0.1:0", named, *options, **caps)
        channel = start.enter_context(grpc.insecure_channel(sandbox.address, OPTIONS))
        user = start.enter_context(User(here / PROFILE))
        return user, lambda name: channel.unary_unary(f"/gateway.Gateway/{name}")

    return connected


def evaluation(user, *arguments):
    return field(3, user.signed(bytes(user.propose("asset", "Read", *arguments))))


def submit(user, method, size):
    """An invalid transaction of about that size, which the ledger keeps like any other."""
    proposal = user.propose("asset", "Write")
    envelope = user.signed(field(1, proposal.header) + field(2, bytes(size)))
    method("Submit")(
        field(1, proposal.tx_id) + field(2, user.channel) + field(3, envelope), TIMEOUT_S
    )


def all_that_was_said(error):
    return error.details() + "".join(repr(value) for _, value in error.trailing_metadata())


def first_failure(method, requests):
    """Evaluates them all at once."""
    ended = queue.SimpleQueue()
    calls = [method("Evaluate").future(request) for request in requests]
    for call in calls:
        call.add_done_callback(ended.put)
    return all_that_was_said(ended.get(timeout=TIMEOUT_S).exception())


@pytest.mark.slow
@past("Sandbox: An envelope")
def test_an_envelope(connect, limit):
    user, method = connect(holding=3 * limit.most)
    with pytest.raises(grpc.RpcError) as refused:
        submit(user, method, limit.most)
    assert f"the limit is {limit.most}" in all_that_was_said(refused.value)


@pytest.mark.slow
@past("Sandbox: The ledger")
def test_a_full_ledger(connect, here, limit):
    user, method = connect(holding=limit.most + 256 * MIB, cpu_s=120)
    file, size = here / "sandbox/ledger/blockfile_000000", 32 * MIB
    for _ in range(limit.most // size - 1):
        submit(user, method, size)
    with pytest.raises(grpc.RpcError) as refused:
        submit(user, method, size)
    assert f"its limit of {limit.most // MIB} MiB" in all_that_was_said(refused.value)
    assert limit.most - size < file.stat().st_size <= limit.most
    file.unlink()  # pytest keeps the folders of its last runs


@pytest.mark.slow
@past("Sandbox: Calls running")
def test_calls_running(connect, limit):
    user, method = connect("--execute-timeout=10m", holding=64 * MIB)
    said = first_failure(method, (evaluation(user) for _ in range(limit.most + 1)))
    assert f"already running {limit.most} transactions" in said


@pytest.mark.slow
@past("gRPC: Bytes that wait")
def test_a_chaincode_that_never_reads(connect, limit):
    """A registry or a guard stops taking work long before this, but the sandbox does not."""
    user, method = connect("--execute-timeout=10m", holding=4 * limit.most)
    size = 16 * MIB  # a chaincode is sent its arguments twice
    large = (evaluation(user, bytes(size)) for _ in range(limit.most // (2 * size) + 3))
    waiting = re.search(r"is not reading: (\d+) bytes wait", first_failure(method, large))
    assert limit.most < int(waiting[1]) < limit.most + 3 * size


@pytest.mark.slow
@past("Sandbox: A call of a chaincode")
def test_a_chaincode_that_never_answers(connect, limit):
    user, method = connect()
    with lasting(limit), pytest.raises(grpc.RpcError) as refused:
        method("Evaluate")(evaluation(user), TIMEOUT_S)
    assert "timeout expired while executing" in all_that_was_said(refused.value)


@past("Sandbox: A chaincode's error")
def test_a_long_error(connect, chaincode, limit):
    user, method = connect()
    call = method("Evaluate").future(evaluation(user), TIMEOUT_S)
    end = chaincode.accept()
    while one(asked := end.receive(), 1) != TRANSACTION:
        pass
    end.send(message(COMPLETED, field(1, 500) + field(2, "#" * 100 * limit.most), asked))
    assert call.exception().details().count("#") == limit.most


@past("Sandbox: Transactions in a block")
def test_a_full_block(connect, here, limit):
    user, method = connect("--batch-timeout=30s")
    for _ in range(2 * limit.most + 1):
        submit(user, method, 1)
    sizes = [len(block.envelopes) for block in read_blocks(here / "sandbox/ledger")]
    assert sizes[1:] == [limit.most, limit.most]
