"""Clients and chaincodes that go past what the sandbox takes."""

import queue

import grpc
import pytest

from limits.capped import MIB, lasting
from limits.table import past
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

    def connected(**caps):
        named = f"--chaincode=asset={chaincode.address}"
        sandbox = start("sandbox", "--dir", "sandbox", "--listen", "127.0.0.1:0", named, **caps)
        channel = start.enter_context(grpc.insecure_channel(sandbox.address, OPTIONS))
        user = start.enter_context(User(here / PROFILE))
        return user, lambda name: channel.unary_unary(f"/gateway.Gateway/{name}")

    return connected


def evaluation(user):
    return field(3, user.signed(bytes(user.propose("asset", "Read"))))


def submit(user, method, size):
    """An invalid transaction of about that size, which the ledger keeps like any other."""
    proposal = user.propose("asset", "Write")
    envelope = user.signed(field(1, proposal.header) + field(2, bytes(size)))
    method("Submit")(
        field(1, proposal.tx_id) + field(2, user.channel) + field(3, envelope), TIMEOUT_S
    )


def all_that_was_said(error):
    return error.details() + "".join(repr(value) for _, value in error.trailing_metadata())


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
    user, method = connect(holding=64 * MIB)
    ended = queue.SimpleQueue()
    calls = [method("Evaluate").future(evaluation(user)) for _ in range(limit.most + 1)]
    for call in calls:
        call.add_done_callback(ended.put)
    error = ended.get(timeout=TIMEOUT_S).exception()
    assert f"already running {limit.most} transactions" in all_that_was_said(error)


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
