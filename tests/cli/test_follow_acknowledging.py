"""Acknowledging what a follower found: it reports all that must be, and loses none of the rest."""

import json

import pytest

from cli.test_evidence_rules import ALICE, DAY_S, Ledger, kinds, new_key
from support.audit_case import AuditCase, places
from support.follower import Follower
from support.made_up_ledger import MVCC_READ_CONFLICT
from support.msp import credential, write_msp
from support.scripted_deliver import ScriptedDeliver
from support.verifier import CLIENT


@pytest.fixture
def case(selvage, tmp_path):
    return AuditCase(selvage, tmp_path)


@pytest.fixture
def follow(serve, tmp_path):
    """Gives the peer the ledger as it is now, and starts a follower unless one is passed."""
    with ScriptedDeliver() as peer:
        peer.write_profile(tmp_path / "profile.yaml", write_msp(tmp_path / "msp", credential()))

        def follow(ledger, *options, running=None):
            if not (tmp_path / "trust.yaml").exists():
                ledger.save()
            peer.have(ledger.blocks)
            files = ("--trust", tmp_path / "trust.yaml", "--profile", tmp_path / "profile.yaml")
            follower = running or Follower(serve, *files, "--state", tmp_path / "state", *options)
            return follower.await_height(len(ledger.blocks))

        yield follow


@pytest.fixture
def acknowledge(selvage, tmp_path):
    """Stops a follower, and acknowledges from its output."""

    def acknowledge(follower, *options):
        follower.service.stop()
        text = "".join(json.dumps(each) + "\n" for each in follower.events("finding"))
        words = ("trust", "acknowledge", tmp_path / "trust.yaml", "--report", "-")
        selvage.ok(*words, "--reason", "done", *options, stdin=text)

    return acknowledge


@pytest.mark.parametrize("own", [True, False])
def test_a_seal_stays_backdated_once_its_checkpoint_is_replaced(
    follow, acknowledge, selvage, tmp_path, own
):
    ledger = Ledger(tmp_path, selvage)
    ledger.add_witness()
    ledger.put([ledger.enrolment_as(CLIENT, key := new_key(), lasts_s=-DAY_S)])
    ledger.add(ALICE.call())
    witness = ("--witness", tmp_path / "witness", "--checkpoint-out", tmp_path / "checkpoint")
    if own:
        follower = follow(ledger, *witness)
        follower.await_event("checkpoint")
    else:
        ledger.checkpoint()
    ledger.add(ALICE.call(key=key, age_s=2 * DAY_S))
    if own:
        assert kinds(follow(ledger, running=follower).events("finding"))[-1] == "expired_key"
        follower.service.stop()
    replacing = follow(ledger, *witness)
    assert replacing.await_event("checkpoint")["height"] == len(ledger.blocks)
    replacing.service.stop()
    resumed = follow(ledger)
    assert resumed.metric("transactions", **{"class": "verified"}) == 0
    resumed.service.stop()

    acknowledge(follower if own else replacing, "--kind", "missing_seal")
    again = follow(ledger)
    assert kinds(again.events("finding")) == ["expired_key"]
    assert again.service.stop() == 1


def test_a_code_that_is_flipped_meanwhile_is_found_under_every_trust_file(
    case, follow, acknowledge
):
    case.add(ALICE.call())
    case.add(ALICE.call())
    acknowledge(follow(case), "--block", "1")
    case.blocks[2].metadata[2] = bytes([MVCC_READ_CONFLICT])
    follower = follow(case)
    assert places(follower.events("finding")) == [("altered_history", 2, None)]
    assert follower.service.stop() == 1
    case.path.write_text(case.path.read_text() + "# changed again\n")
    assert follow(case).service.stop() == 1


def test_another_reason_to_be_invalid_is_no_finding(case, follow, acknowledge):
    case.add(ALICE.call())
    case.add(ALICE.call(), code=MVCC_READ_CONFLICT)
    acknowledge(follow(case))
    case.blocks[2].metadata[2] = bytes([MVCC_READ_CONFLICT + 1])
    assert follow(case).service.stop() == 0


def test_each_finding_of_one_transaction_is_reported_once(case, follow, acknowledge):
    first, second = case.enrol(ALICE, 2)
    case.put([case.rollup(first, 1), case.rollup(second, 1)])
    case.revoke(second, 2)
    follower = follow(case)
    case.revoke(first, 2)
    assert kinds(follow(case, running=follower).events("finding")) == ["revoked_rollup"] * 2
    follower.service.stop()
    resumed = follow(case)
    assert (resumed.events("finding"), resumed.metric("findings")) == ([], 2)
    resumed.service.stop()
    acknowledge(follower)
    assert case.audit()["ok"]
    assert follow(case).service.stop() == 0


def test_a_set_holds_across_a_restart_until_a_later_finding_joins_it(case, follow, acknowledge):
    case.add(*(ALICE.call() for _ in range(1001)))
    acknowledge(follow(case))
    for _ in range(2):  # from the blocks, and then from the state
        follower = follow(case)
        assert [each["count"] for each in follower.events("acknowledged")] == [1001]
        assert follower.metric("acknowledged_findings") == 1001
        assert follower.service.stop() == 0

    first, second = case.enrol(ALICE, 2)
    case.add(*(ALICE.call(key=first) for _ in range(1001)), ALICE.call(key=second))
    case.revoke(first, 2)
    acknowledge(follow(case))
    assert follow(case).service.stop() == 0
    case.revoke(second, 2)
    follower = follow(case)
    assert kinds(follower.events("finding")) == ["revoked_key"] * 1002
    acknowledge(follower)
    assert follow(case).service.stop() == 0
