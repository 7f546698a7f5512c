"""What the guard knows of the keys, when its peer is down, behind, rolled back or full of junk."""

import contextlib
import json
import os
import shutil
import sqlite3

import pytest
import yaml
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from support.guard import eventually
from support.guard_stage import RECORDED, Stage
from support.keyed_stage import ALICE, KeyedStage, new_key
from support.made_up_ledger import MVCC_READ_CONFLICT, Member
from support.ports import free_port
from support.scripted_ends import transaction, unsealed
from support.scripted_registry import ENDORSEMENT_POLICY_FAILURE


@pytest.fixture
def stage(serve, tmp_path):
    with KeyedStage(serve, tmp_path) as made:
        yield made


def revoke(stage, **how):
    stage.ledger.revoke(stage.key, len(stage.ledger.blocks), by=stage.issuer, **how)
    stage.publish()
    stage.settle()


def state_of(guard):
    return contextlib.closing(sqlite3.connect(guard.config.parent / guard.settings["state"]))


def count_records(guard):
    with state_of(guard) as state:
        return state.execute("SELECT count(*) FROM records").fetchone()[0]


def test_a_revocation_outlasts_a_rollback_and_a_crash(stage):
    stage.start()
    assert stage.verdict() is None
    revoke(stage)
    assert stage.verdict() == "revoked_key"

    stage.registry.height -= 1
    stage.guard.service.wait_for("no longer has the blocks")
    stage.settle()
    assert stage.verdict() == "revoked_key"
    stage.guard.service.kill()
    stage.restart()
    assert stage.verdict() == "revoked_key"

    stage.restart(state="new.db")
    assert stage.verdict() is None


def test_a_revocation_comes_with_its_block_and_not_with_the_next_poll(stage):
    stage.start(poll_interval="1h", max_view_age="2h")
    eventually(stage.guard.ready)
    stage.ledger.revoke(stage.key, 0)
    stage.publish()
    eventually(lambda: stage.verdict() == "revoked_key")
    assert stage.registry.heights_given == 1


def test_a_revocation_counts_in_an_invalid_transaction_and_an_enrolment_does_not(stage):
    other = new_key()
    stage.ledger.put([stage.ledger.enrolment(other, ALICE)], code=MVCC_READ_CONFLICT)
    stage.start()
    revoke(stage, code=ENDORSEMENT_POLICY_FAILURE)
    assert (stage.verdict(), stage.verdict(other)) == ("revoked_key", "unknown_key")


def test_revoking_an_issuer_voids_what_it_signed_after_a_restart_too(stage):
    (late,) = stage.ledger.enrol(ALICE, by=stage.issuer)
    stage.ledger.revoke(stage.issuer, 3)
    for _ in range(2):
        stage.start()
        assert (stage.verdict(), stage.verdict(late)) == (None, "revoked_key")


@pytest.mark.parametrize("crowd", ["honest", "junk"])
def test_is_never_fresh_on_a_part_of_many_revocations(stage, crowd):
    ledger = stage.ledger
    for _ in range(3):
        ledger.put(
            ledger.junk_revocation()
            if crowd == "junk"
            else ledger.revocation(os.urandom(16), 1, by=stage.issuer)
            for _ in range(900)
        )
    ledger.revoke(stage.key, 3, by=stage.issuer)
    stage.registry.withheld = range(len(ledger.blocks) - 1, len(ledger.blocks))
    guard = stage.start(mode="observe")
    eventually(lambda: len(ledger.blocks) - 2 in stage.registry.streamed)

    stage.registry.down = True  # half-way
    guard.service.wait_for("the test has taken the peer down")
    assert not guard.ready()
    stage.registry.down, stage.registry.withheld = False, range(0)
    eventually(guard.ready)
    stage.restart(mode="enforce")
    eventually(guard.ready)
    assert stage.verdict() == "revoked_key"


def test_junk_is_neither_kept_nor_read_again_and_takes_one_line(stage):
    ledger = stage.ledger
    honest = ledger.enrolment(new_key(), ALICE)
    for _ in range(3):
        ledger.put([honest, b"junk", *(ledger.junk_revocation() for _ in range(700))])
    guard = stage.start()
    stage.settle()
    assert stage.verdict() is None
    assert guard.service.stderr.count("ignored") == 1
    assert "ignored 2103 records" in guard.service.stderr
    assert count_records(guard) == 3

    stage.registry.streamed.clear()
    stage.restart()
    stage.settle()
    assert (stage.verdict(), stage.registry.streamed) == (None, [])
    assert "ignored" not in guard.service.stderr


@pytest.mark.parametrize("on_snapshot", [False, True])
def test_one_id_twice_in_a_block_stalls_nothing(stage, on_snapshot):
    ledger = stage.ledger
    records = [ledger.junk_revocation(), ledger.revocation(stage.key, 3)]
    put = Member("clerk").call("selvage-registry", "put", args=records)
    ledger.add(put, put)
    ledger.blocks[-1].metadata[2] = bytes([ENDORSEMENT_POLICY_FAILURE, 0])
    stage.registry.first_block = 3 * on_snapshot
    stage.start()
    eventually(stage.guard.ready)
    assert stage.verdict() == "revoked_key"


def test_an_idle_guard_makes_no_call_for_its_peer_to_log(stage):
    stage.start()
    stage.settle()
    calls = stage.registry.calls
    for _ in range(3):
        stage.settle()
    assert stage.registry.calls == calls
    assert stage.registry.queries == []


def test_judges_more_keys_than_it_keeps_in_memory(stage):
    keys = stage.ledger.enrol(ALICE, 1000) + stage.ledger.enrol(ALICE, 100)
    stage.ledger.revoke(keys[0], 0)
    stage.start()
    eventually(stage.guard.ready)
    assert [stage.verdict(key) for key in keys[::-1]] == [None] * 1099 + ["revoked_key"]
    assert (stage.verdict(keys[-1]), stage.verdict(keys[0])) == (None, "revoked_key")


def test_reads_a_history_again_that_was_replaced_while_it_was_away(stage):
    stage.pad(3)
    stage.start()
    stage.settle()
    stage.guard.service.stop()
    del stage.ledger.blocks[3:]
    stage.ledger.revoke(stage.key, 3)
    stage.pad(5)
    stage.start()
    assert stage.verdict() == "revoked_key"


def roll_back(stage, height, new_blocks):
    eventually(stage.guard.ready)
    stage.settle()
    del stage.ledger.blocks[height:]
    stage.pad(new_blocks)


@pytest.mark.parametrize("new_blocks", [0, 3])
def test_an_enrolment_goes_with_its_block(stage, new_blocks):
    (key,) = stage.ledger.enrol(ALICE)
    stage.start()
    assert stage.verdict(key) is None
    roll_back(stage, 3, new_blocks)
    stage.publish()
    eventually(lambda: stage.verdict(key) == "unknown_key")

    stage.ledger.put([stage.ledger.enrolment(key, ALICE)])
    stage.publish()
    eventually(lambda: stage.verdict(key) is None)


def test_a_lost_revocation_of_an_issuer_voids_its_enrolments_and_not_its_revocations(stage):
    stage.ledger.revoke(stage.issuer, 3)
    stage.start()
    roll_back(stage, 3, 3)
    (late,) = stage.ledger.enrol(ALICE, by=stage.issuer)
    stage.ledger.revoke(stage.key, 0, by=stage.issuer)
    stage.start()
    assert (stage.verdict(), stage.verdict(late)) == ("revoked_key", "revoked_key")


def test_rules_go_by_the_height_that_the_peer_has_now(stage):
    stage.ledger.trust["rules"][0]["to_block"] = 20
    stage.pad(30)
    stage.start()
    roll_back(stage, 3, 2)
    stage.start()
    assert stage.connect().write(unsealed()) == "missing_seal"


def add_root(stage):
    """Gives a key that the new root has enrolled, and one that it has also revoked."""
    root, good, gone = new_key(), new_key(), new_key()
    stage.ledger.put([stage.ledger.enrolment(key, ALICE, root) for key in (good, gone)])
    stage.ledger.revoke(gone, 0, by=root)
    stage.start()
    stage.settle()
    pem = root.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    stage.ledger.trust["roots"].append({"msp_id": "Org1MSP", "public_key": pem.decode()})
    return good, gone


def test_the_old_view_serves_while_the_blocks_are_read_for_a_new_root(stage):
    good, gone = add_root(stage)
    stage.registry.withheld = range(4, 5)  # the enrolments come, and the revocation does not
    guard = stage.start()
    guard.service.wait_for("fresh, but for the new roots")
    eventually(lambda: count_records(guard) == 4)
    assert [stage.verdict(key) for key in (stage.key, good, gone)] == [None] + ["unknown_key"] * 2
    revoke(stage)
    assert stage.verdict() == "revoked_key"

    stage.registry.withheld = range(0)
    eventually(lambda: stage.verdict(good) is None)
    assert stage.verdict(gone) == "revoked_key"


def test_what_a_root_signed_after_its_end_stops_counting_at_once(stage):
    (late,) = stage.ledger.enrol(ALICE)
    stage.start()
    assert stage.verdict(late) is None
    stage.ledger.trust["roots"][0]["to_block"] = 2
    stage.registry.withheld = range(1, 2)
    stage.start()
    eventually(stage.guard.ready)
    assert (stage.verdict(), stage.verdict(late)) == (None, "unknown_key")


def test_guards_that_share_a_state_each_hear_of_a_revocation(serve, stage, tmp_path):
    stage.start()
    (other := tmp_path / "other").mkdir()
    with Stage(serve, other, tmp_path, tmp_path / "trust.yaml") as second:
        second.guard.start(state=str(tmp_path / stage.guard.settings["state"]))
        assert stage.verdict() is None
        stage.ledger.revoke(stage.key, 0)
        second.registry.have(stage.ledger.blocks)
        eventually(lambda: count_records(stage.guard) == 3)
    stage.publish()
    stage.settle()
    assert stage.verdict() == "revoked_key"


def test_a_guard_that_was_cut_off_hears_of_what_another_stored_meanwhile(serve, stage, tmp_path):
    stage.start()
    assert stage.verdict() is None
    stage.registry.down = True
    stage.guard.service.wait_for("the test has taken the peer down")
    stage.ledger.revoke(stage.key, 0)
    stage.publish()
    (other := tmp_path / "other").mkdir()
    with Stage(serve, other, tmp_path, tmp_path / "trust.yaml") as second:
        second.guard.start(state=str(tmp_path / stage.guard.settings["state"]))
        eventually(second.guard.ready)
    stage.registry.down = False
    stage.settle()
    assert stage.verdict() == "revoked_key"


def test_goes_stale_at_once_if_it_cannot_store_a_revocation(stage):
    guard = stage.start(max_view_age="1h")
    stage.settle()
    with state_of(guard) as state:
        state.execute(
            "CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT RAISE(FAIL, 'full'); END"
        )
        stage.ledger.revoke(stage.key, 0)
        stage.publish()
        guard.service.wait_for("cannot store the keys")
        assert stage.verdict() == "stale_view"
        state.execute("DROP TRIGGER full")
    eventually(guard.ready)
    assert stage.verdict() == "revoked_key"


def test_a_damaged_record_is_not_passed_over(stage):
    stage.ledger.revoke(stage.key, 0)
    guard = stage.start()
    stage.settle()
    guard.service.stop()
    with state_of(guard) as state, state:
        state.execute("UPDATE records SET record = substr(record, 2) WHERE block = 3")
    stage.restart()
    assert stage.verdict() == "stale_view"


def test_a_stale_view_stops_writes_but_not_queries_until_the_peer_is_back(stage):
    guard = stage.start(max_view_age="1s")
    link = stage.connect()
    stage.registry.down = True
    eventually(lambda: not guard.ready())
    assert stage.verdict() == link.write(unsealed()) == "stale_view"
    link.query(unsealed())
    assert guard.metric("view_age_seconds", channel="mychannel") >= 1
    assert "ok" in guard.get("/healthz")
    assert 1 <= guard.service.stderr.count("the test has taken the peer down") <= 2

    stage.registry.down = False
    eventually(lambda: stage.verdict() is None)


def test_goes_stale_while_its_peer_has_a_block_that_it_does_not_send(stage):
    guard = stage.start(max_view_age="1s")
    eventually(guard.ready)
    stage.registry.withheld = range(3, 4)
    stage.ledger.revoke(stage.key, 0)
    stage.publish()
    eventually(lambda: stage.verdict() == "stale_view")


def test_starts_without_its_peer(stage):
    profile = stage.dir / "reader.yaml"
    settings = yaml.safe_load(profile.read_text()) | {"peer": f"127.0.0.1:{free_port()}"}
    profile.write_text(yaml.safe_dump(settings))
    guard = stage.start()
    assert (guard.ready(), guard.metric("view_age_seconds")) == (False, -1)
    assert stage.verdict() == "stale_view"


def test_is_never_ready_on_another_network(stage):
    stage.ledger.trust["genesis"] = "ab" * 32
    guard = stage.start(mode="observe")
    guard.service.wait_for("the trust file is for another network")
    assert not guard.ready()


def test_each_channel_has_its_own_rules_and_its_own_view(stage):
    registry, profile = stage.new_registry("second-reader")
    trust = yaml.safe_load((RECORDED / "trust.yaml").read_text())
    trust["channel"], trust["rules"][0]["msp_ids"] = "second", ["Org2MSP"]
    (stage.dir / "second.yaml").write_text(yaml.safe_dump(trust))
    channels = [
        *stage.guard.settings["channels"],
        {"trust": "second.yaml", "profile": str(profile)},
    ]
    guard = stage.start(channels=channels, max_view_age="2s")
    link = stage.connect()
    verdicts = {"mychannel": "missing_seal", "second": None, "third": "unknown_channel"}
    # On a busy machine, a view may be stale for a moment.
    eventually(lambda: {name: link.write(unsealed(name)) for name in verdicts} == verdicts)

    registry.down = True
    eventually(lambda: not guard.ready())
    eventually(lambda: stage.verdict() is None)
    guard.start(pass_other_channels=True, channels=channels[:1])
    assert stage.connect().write(unsealed("third")) is None


@pytest.mark.parametrize("sample", ["guard-state.db", "guard-state-v2.db"])
def test_reads_a_state_file_of_each_version(serve, tmp_path, sample):
    """Only the file holds the key and its revocation: the peer has been rolled back past both."""
    commits = json.loads((RECORDED / "commits.json").read_text())
    shutil.copy(RECORDED / sample, tmp_path / "guard-state.db")
    query = "SELECT genesis, hash, block, record FROM records ORDER BY sequence"
    with contextlib.closing(sqlite3.connect(tmp_path / "guard-state.db")) as state:
        before = state.execute(query).fetchall()
    with Stage(serve, tmp_path) as stage:
        stage.registry.height = 1
        call = transaction(stage.registry.transactions[commits["revoked"]["tx_id"]].signed_proposal)
        for _ in range(2):
            stage.guard.start(state="guard-state.db")
            assert stage.connect().refusal_of(call) == "revoked_key"
        with state_of(stage.guard) as state:
            assert state.execute(query).fetchall() == before
