"""What each report of an audit says about how far the seals reach."""

import re

import pytest

from support.follower import Follower
from support.msp import credential, write_msp
from support.scripted_deliver import ScriptedDeliver
from support.sealed_calls import ROLLED, Identity
from support.sealed_case import SealedCase

COUNTS = ("transaction_seals", "endorsement_seals", "excused_endorsements")
CAVEATS = ("results", "endorsements", "excused_endorsements")


@pytest.fixture
def case(selvage, tmp_path):
    return SealedCase(selvage, tmp_path)


@pytest.fixture
def mixed(case):
    """One call with each kind of seal, and one more under the rule on everything."""
    case.trust["rules"] = [
        {"chaincode": "asset", "seals": "everything", "endorser_msp_ids": ["Org1MSP"]},
        {"chaincode": "stock", "seals": "transactions"},
        {"chaincode": "notes"},
    ]
    first, _, third = case.peers
    case.calls = [
        case.call(case.alice, "notes").seal_request().endorse(first),
        case.call(case.alice, "stock").endorse(first).seal(),
        case.call(case.alice).endorse(*case.peers).seal(),
        case.call(case.alice).endorse(first, third).seal(),
    ]
    case.add(*(call.envelope for call in case.calls))
    return case


def counts_of(report):
    return [report[name] for name in COUNTS]


def seals_by_key(page):
    rows = re.findall(r"<tr>(.*?)</tr>", page.split("<section id=keys>")[1], re.S)
    cells = [[re.sub("<.*?>", "", cell).strip() for cell in row.split("</td>")] for row in rows]
    return {bytes.fromhex(row[0]): int(row[5]) for row in cells if len(row) == 7}


def test_counts_each_kind_of_seal_and_says_what_the_lesser_ones_leave_open(mixed):
    assert mixed.verdict() == (
        "ok: 4 of 4 required seals are good; 3 seals cover a whole transaction, and 2 an "
        "endorsement; 1 covers only a request; 3 endorsements are excused"
    )
    report = mixed.audit()
    assert counts_of(report["transactions"]) == [3, 2, 3]
    assert (report["coverage"]["request_only"], report["coverage"]["transaction_only"]) == (1, 1)
    assert report["coverage"]["excused_endorsers"] == [
        {"msp_id": "Org2MSP", "endorsements": 1},
        {"msp_id": "Org3MSP", "endorsements": 2},
    ]
    results, endorsements, excused = map(mixed.caveat, CAVEATS)
    assert results.endswith("Calls that have only that: 1.")
    assert endorsements.endswith("Calls whose endorsements needed no seal: 1.")
    assert ": 2 by Org3MSP, 1 by Org2MSP." in excused
    assert "3 transaction seals, 2 endorsement seals, 3 excused endorsements" in mixed.run().stdout
    assert "1 on a request alone, 3 on a whole transaction, 2 on an endorsement" in mixed.page()


def test_the_list_names_each_calls_seals(mixed):
    rows = {row["tx_id"]: row for row in mixed.rows()}
    cells = ("seal_kind", "endorsement_seals", "excused_endorsements", "class")
    assert [tuple(rows[call.tx_id][name] for name in cells) for call in mixed.calls] == [
        ("request", "", "", "verified"),
        ("transaction", "", "", "verified"),
        ("transaction", "1", "2", "verified"),
        ("transaction", "1", "1", "verified"),
    ]
    assert {
        row["seal_kind"] for row in rows.values() if row["chaincode"] == "selvage-registry"
    } == {""}


def test_with_everything_sealed_no_caveat_limits_the_results(case):
    case.add(case.call(case.alice).endorse(*case.peers).seal().envelope)
    kinds = {each["kind"] for each in case.audit()["caveats"]}
    assert "claimed_time" in kinds
    assert not kinds & set(CAVEATS)


def test_a_replay_adds_to_no_count(mixed):
    mixed.add(mixed.calls[2].envelope)
    report = mixed.audit()
    assert [each["kind"] for each in report["findings"]] == ["duplicate_tx_id"]
    assert counts_of(report["transactions"]) == [3, 2, 3]
    assert mixed.rows()[-1]["endorsement_seals"] == ""


def test_invented_organisations_do_not_crowd_out_the_busiest(case):
    case.require("everything", endorser_msp_ids=["Org1MSP"])
    invented = [Identity("peer", f"Junk{n}") for n in range(12)]
    case.add(case.call(case.alice).endorse(*invented, *case.peers).seal().envelope)
    case.add(case.call(case.alice).endorse(*case.peers[:2]).seal().envelope)
    said = case.caveat("excused_endorsements")
    assert ": 2 by Org2MSP, 1 by Junk0, " in said
    assert "1 by Junk8, and 4 by others." in said


def test_an_endorsers_key_counts_the_seals_of_good_calls(case):
    first, second, third = case.peers
    case.add(case.call(case.alice).endorse(first, second).seal().envelope)
    case.add(case.call(case.alice).endorse(first).seal().envelope)
    case.add(case.call(case.alice).endorse(first).endorse(third, mode=ROLLED).seal().envelope)
    expected = {case.alice.key.id: 2, first.key.id: 2, second.key.id: 1, third.key.id: 0}
    assert seals_by_key(case.page()) == expected


def test_a_follower_has_the_counts_and_keeps_them_over_a_restart(mixed, serve, tmp_path):
    profile = tmp_path / "profile.yaml"
    *trust, _ = mixed.save()
    with ScriptedDeliver() as peer:
        peer.write_profile(profile, write_msp(tmp_path / "msp", credential()))
        peer.have(mixed.blocks)
        for _ in range(2):
            follower = Follower(serve, *trust, "--profile", profile, "--state", tmp_path / "state")
            assert counts_of(follower.await_event("caught_up")) == [3, 2, 3]
            follower.await_height(len(mixed.blocks))
            seals = [follower.metric("seals", kind=kind) for kind in ("transaction", "endorsement")]
            assert [*seals, follower.metric("excused_endorsements")] == [3, 2, 3]
            assert follower.service.stop() == 0
