"""A guard that cannot wait for every block, or get them, starts from the registry's state."""

import contextlib
import hashlib
import os
import sqlite3

import pytest

from support.guard import eventually
from support.keyed_stage import ALICE, KeyedStage, new_key
from support.scripted_registry import ENDORSEMENT_POLICY_FAILURE

LONG = 300  # blocks: more than a seed reads again


@pytest.fixture
def stage(serve, tmp_path):
    with KeyedStage(serve, tmp_path) as made:
        yield made


def start_on_snapshot(stage, **changes):
    """No block has followed the snapshot yet."""
    stage.registry.first_block = len(stage.ledger.blocks)
    stage.start(**changes)
    eventually(stage.guard.ready)


def test_a_seed_serves_until_the_older_blocks_have_been_read(stage):
    ledger, registry = stage.ledger, stage.registry
    gone, unendorsed, recent = ledger.enrol(ALICE, 3, by=stage.issuer)
    ledger.revoke(gone, 0, by=stage.issuer)
    ledger.revoke(unendorsed, 0, code=ENDORSEMENT_POLICY_FAILURE)
    stage.pad(LONG)
    registry.state_height = len(ledger.blocks)  # the peer that answers lacks the next block
    ledger.revoke(recent, 0)
    registry.withheld = range(1, 2)
    guard = stage.start(mode="enforce")
    eventually(guard.ready)
    verdicts = [stage.verdict(key) for key in (stage.key, gone, recent)]
    assert verdicts == [None, "revoked_key", "revoked_key"]
    assert all(query.endorsers == [b"Org1MSP"] for query in registry.queries)

    registry.queries.clear()
    stage.restart()
    eventually(guard.ready)
    assert registry.queries == []  # it seeds once

    registry.withheld = range(0)
    eventually(lambda: stage.verdict(unendorsed) == "revoked_key")


def test_a_key_that_was_looked_up_before_the_seed_is_judged_anew(stage):
    stage.pad(2)
    stage.ledger.revoke(stage.key, 0, by=stage.issuer)
    stage.pad(LONG)
    stage.registry.withheld = range(4, 5)
    stage.registry.failing_query = lambda _: True
    stage.start().service.wait_for("the test fails this query")
    assert stage.verdict() == "stale_view"
    stage.registry.failing_query = None
    eventually(stage.guard.ready)
    assert stage.verdict() == "revoked_key"


def test_does_not_go_on_from_a_reading_that_believed_a_root_which_has_leaked(stage):
    """The thief revoked the issuer, so that the issuer's honest revocation was passed over."""
    ledger = stage.ledger
    ledger.revoke(stage.issuer, 3)
    ledger.revoke(stage.key, 0, by=stage.issuer)
    stage.pad(LONG)
    stage.start()
    eventually(stage.guard.ready)
    ledger.trust["roots"][0]["to_block"] = 2
    stage.registry.withheld = range(1, 2)
    stage.start()
    eventually(stage.guard.ready)
    assert stage.verdict() == "revoked_key"


def test_reads_on_where_the_peer_cuts_a_listing_short(stage):
    keys = stage.ledger.enrol(ALICE, 12, by=stage.issuer)
    stage.ledger.put([stage.ledger.revocation(key, 0, stage.issuer) for key in keys])
    stage.registry.query_limit = 5
    start_on_snapshot(stage)
    assert {stage.verdict(key) for key in keys} == {"revoked_key"}
    assert stage.verdict() is None


def test_a_seed_that_fails_half_way_leaves_the_view_stale(stage):
    stage.ledger.revoke(stage.key, 0, by=stage.issuer)
    registry = stage.registry
    registry.failing_query = lambda query: query.args[:2] == [b"list", b"2"]
    registry.first_block = len(stage.ledger.blocks)
    for _ in range(2):
        guard = stage.start(mode="observe")
        guard.service.wait_for("the test fails this query")
        assert not guard.ready()
    registry.failing_query = None
    eventually(guard.ready)
    stage.restart(mode="enforce")
    assert stage.verdict() == "revoked_key"


def test_takes_an_enrolment_that_is_listed_before_its_issuer(stage):
    ledger, issuer, key = stage.ledger, new_key(), new_key()
    while True:
        records = [ledger.enrolment(issuer), ledger.enrolment(key, ALICE, issuer)]
        if hashlib.sha384(records[1]).digest() < hashlib.sha384(records[0]).digest():
            break
    ledger.put(records)
    start_on_snapshot(stage)
    assert stage.verdict(key) is None


def test_asks_for_the_block_of_no_junk(stage):
    for _ in range(20):
        stranger = stage.ledger.revocation(os.urandom(16), 1, by=new_key())
        stage.ledger.put([stage.ledger.junk_revocation(), stranger])
    start_on_snapshot(stage)
    assert sum(query.args[0] == b"GetBlockByTxID" for query in stage.registry.queries) == 2


def test_follows_the_blocks_after_a_snapshot(stage):
    start_on_snapshot(stage)
    assert stage.verdict() is None
    stage.ledger.revoke(stage.key, 3, by=stage.issuer, code=ENDORSEMENT_POLICY_FAILURE)
    stage.publish()
    eventually(lambda: stage.verdict() == "revoked_key")
    stage.registry.queries.clear()
    stage.restart()
    assert stage.verdict() == "revoked_key"
    assert all(query.chaincode == b"qscc" for query in stage.registry.queries)


def test_assumes_the_worst_of_records_from_before_a_snapshot_until_it_gets_their_blocks(stage):
    ledger = stage.ledger
    (gone,) = ledger.enrol(ALICE)
    ledger.revoke(gone, 0, by=stage.issuer)
    ledger.revoke(stage.issuer, 5)
    start_on_snapshot(stage)
    assert (stage.verdict(), stage.verdict(gone)) == ("revoked_key", "revoked_key")

    stage.registry.first_block = 0
    stage.restart()
    eventually(lambda: stage.verdict() is None)
    assert stage.verdict(gone) == "revoked_key"


@pytest.mark.parametrize(("to_block", "verdict"), [(1, "unknown_key"), (2, None)])
def test_a_root_must_have_been_in_force_up_to_the_snapshot(stage, to_block, verdict):
    stage.ledger.trust["roots"][0]["to_block"] = to_block
    stage.registry.first_block = 3
    stage.pad(2)
    stage.start()
    eventually(stage.guard.ready)
    assert stage.verdict() == verdict


def test_keeps_a_record_without_a_block_from_a_state_of_version_1(stage, tmp_path):
    """The peer no longer has the revocation."""
    record = stage.ledger.revocation(stage.key, 0, by=stage.issuer)
    with contextlib.closing(sqlite3.connect(tmp_path / "old.db")) as state, state:
        state.executescript(
            "PRAGMA application_id = 1397511751; PRAGMA user_version = 1;"
            "CREATE TABLE records (sequence INTEGER PRIMARY KEY, genesis BLOB, hash BLOB,"
            " block INTEGER, record BLOB, UNIQUE (genesis, hash)) STRICT"
        )
        row = (
            bytes.fromhex(stage.ledger.trust["genesis"]),
            hashlib.sha384(record).digest(),
            record,
        )
        state.execute("INSERT INTO records VALUES (1, ?, ?, -1, ?)", row)
    start_on_snapshot(stage, state="old.db")
    assert stage.verdict() == "revoked_key"
