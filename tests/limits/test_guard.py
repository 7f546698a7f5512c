"""Peers, chaincodes and seals that go past what a guard takes."""

import functools
import re
import signal

import grpc
import pytest

from limits.capped import MIB, lasting
from limits.table import past
from support.guard import eventually
from support.guard_stage import Stage
from support.made_up_ledger import MadeUpLedger, Member
from support.proposal import Proposal
from support.scripted_ends import RESPONSE, TRANSACTION, message, transaction, unsealed
from support.wire import field, one

ALICE = Member()


@pytest.fixture
def stage(start, here):
    """`stage.key` is Alice's."""
    (folder := here / "stage").mkdir()
    ledger = MadeUpLedger(folder)
    (key,) = ledger.enrol(ALICE)
    _, trust, _ = ledger.save()
    with Stage(functools.partial(start, holding=16 * MIB), folder, folder, trust) as made:
        made.key = key
        eventually(made.guard.start().ready)
        yield made


def write_by(member, key=None, age_s=0):
    proposal = Proposal.of(member, "asset", ["write"], age_s=age_s)
    proposal = proposal.sealed_with(key) if key else proposal
    return transaction(field(1, bytes(proposal)) + field(2, "unread"))


@past("Guard: A seal's distance")
def test_a_seals_distance_from_the_clock(stage, limit):
    link, most_s = stage.connect(), int(limit.seconds)
    for sign in (1, -1):
        assert link.write(write_by(ALICE, stage.key, sign * (most_s - 30))) is None
        assert link.refusal_of(write_by(ALICE, stage.key, sign * (most_s + 30))) == "stale_seal"


@pytest.mark.slow
@past("Guard: The age of its view")
def test_the_age_of_its_view(stage, limit):
    link = stage.connect()
    with lasting(limit, early_s=2):  # the view is as old as the last poll
        stage.registry.down = True
        eventually(lambda: not stage.guard.ready())
    assert link.refusal_of(write_by(ALICE, stage.key)) == "stale_view"


@pytest.mark.slow
@past("Guard: Transactions running on one stream")
def test_transactions_running(stage, limit):
    link = stage.connect()
    calls = [
        field(1, TRANSACTION) + field(4, str(n)) + field(7, ALICE.channel)
        for n in range(limit.most)
    ]
    link.peer.send(*calls)
    assert all(link.chaincode.receive() == each for each in calls)
    assert link.refusal_of(unsealed()) == "overloaded"


@past("Guard: A channel's name")
def test_a_long_id(stage, limit):
    link = stage.connect()

    def named(size):
        return (
            field(1, TRANSACTION)
            + field(4, "a" * (size - len(ALICE.channel)))
            + field(7, ALICE.channel)
        )

    link.query(named(limit.most))
    assert link.refusal_of(named(limit.most + 1)) == "malformed_proposal"


@pytest.mark.slow
@past("Guard: Unsent bytes")
def test_holds_back_a_flood_that_is_larger_than_its_memory(stage, limit):
    link = stage.connect()
    link.to_chaincode(call := unsealed())
    large, count = message(RESPONSE, bytes(limit.most), call), 96
    link.peer.send(*[large] * count)
    eventually(lambda: link.peer.sent >= 2)
    stage.connect().query(unsealed())
    assert link.peer.sent < count / 2
    assert all(link.chaincode.receive() == large for _ in range(count))


@pytest.mark.slow
@past("Guard: The wait for the chaincode")
def test_a_chaincode_that_never_registers(stage, limit):
    stage.chaincode.package_id = None
    with lasting(limit), pytest.raises(grpc.RpcError, match="does not register"):
        stage.dial().receive()


@pytest.mark.slow
@past("Guard: Transactions running at a stop")
def test_a_transaction_that_outlasts_a_stop(stage, limit):
    link = stage.connect()
    link.to_chaincode(unsealed())
    with lasting(limit):
        stage.guard.service.process.send_signal(signal.SIGTERM)
        assert link.refusal() == ("chaincode_unavailable", "yes")
    assert stage.guard.service.process.wait(30) == 0


def refuse_callers(stage, msp_ids):
    """Gives each series of the refusals, as its MSP ID and its count."""
    link, caller = stage.connect(), Member()
    for msp_id in msp_ids:
        caller.creator = field(1, msp_id) + field(2, one(ALICE.creator, 2))
        link.peer.send(write_by(caller, stage.key))
    assert {link.refusal()[0] for _ in msp_ids} == {"unknown_key"}
    series = r'^selvage_guard_refusals_total.*msp_id="(.*?)".* (\d+)$'
    return re.findall(series, stage.guard.get("/metrics"), re.M)


@pytest.mark.slow
@past("Guard: Series of")
def test_series_of_refusals(stage, limit):
    counts = [count for _, count in refuse_callers(stage, [str(n) for n in range(limit.most + 7)])]
    assert sorted(counts) == ["1"] * limit.most + ["7"]


@past("Guard: A label's value")
def test_a_long_label(stage, limit):
    series = refuse_callers(stage, ["a" * limit.most, "a" * (limit.most + 1)])
    assert sorted(series) == [("(other)", "1"), ("a" * limit.most, "1")]
