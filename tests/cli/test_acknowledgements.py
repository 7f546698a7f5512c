"""What an acknowledgement covers, and what it never does."""

import html
import json

import pytest
import yaml
from cryptography.hazmat.primitives.asymmetric import mldsa

from support.audit_case import AuditCase, places, tx_id_of
from support.block_files import VALIDATION_CODES
from support.follower import Follower
from support.made_up_ledger import Member
from support.msp import credential, write_msp
from support.paths import RECORDED
from support.scripted_deliver import ScriptedDeliver

ALICE = Member()


@pytest.fixture
def case(selvage, tmp_path):
    return AuditCase(selvage, tmp_path)


@pytest.fixture
def follow(case, serve):
    with ScriptedDeliver() as peer:
        profile = case.folder / "profile.yaml"
        peer.write_profile(profile, write_msp(case.folder / "msp", credential()))

        def start():
            peer.have(case.blocks)
            options = ("--trust", case.path, "--profile", profile, "--state", case.folder / "state")
            follower = Follower(serve, *options)
            follower.await_event("caught_up")
            return follower

        start.peer = peer
        yield start


def edit_entries(case, change):
    trust = yaml.safe_load(case.path.read_text())
    for entry in trust["acknowledged"][0]["findings"]:
        entry |= change
    case.path.write_text(yaml.safe_dump(trust))


def test_every_report_lists_them_and_the_next_finding_shows(case, selvage):
    (key,) = case.enrol(ALICE)
    forged = ALICE.call()
    case.add(ALICE.call(key=key), forged)
    reason = '=INC-7: <b>"reversed"</b> # by Zoë'
    assert case.acknowledge(reason=reason).returncode == 0

    assert case.verdict() == "ok: 1 of 2 required seals are good; 1 finding is acknowledged"
    report = case.audit()
    assert (report["finding_count"], report["findings"]) == (0, [])
    assert places(report["acknowledged"]) == [("missing_seal", 2, tx_id_of(forged))]
    assert report["acknowledged"][0]["reason"] == reason
    assert f"transaction {tx_id_of(forged)}\n{' ' * 14}{reason}\n" in case.run().stdout
    assert [row["acknowledged"] for row in case.rows()[-2:]] == ["", f"missing_seal: {reason}"]
    page = case.page()
    assert (reason in page, reason in html.unescape(page)) == (False, True)
    shown = selvage.ok("trust", "show", "--json", case.path).json()
    assert shown["acknowledged"] == report["acknowledged"]
    assert reason in selvage.ok("trust", "show", case.path).stdout

    case.add(later := ALICE.call())
    assert places(case.audit()["findings"]) == [("missing_seal", 3, tx_id_of(later))]


def test_an_entry_that_was_written_once_keeps_matching(selvage, tmp_path):
    entry = {
        "kind": "missing_seal",
        "block": 10,
        "tx_id": "fe79455a1d26845e35383b3a73c1246d6cd1021f71c6fdb54a0af93d41463af8",
        "fingerprint": "02dcaeaab5e3a4e09d9da7e0b1eb5be3e0cf7f7ae19ec472",
    }
    trust = yaml.safe_load((RECORDED / "trust.yaml").read_text())
    trust["acknowledged"] = [{"reason": "why", "findings": [entry]}]
    (tmp_path / "trust.yaml").write_text(yaml.safe_dump(trust))
    report = selvage("audit", "--json", "--trust", tmp_path / "trust.yaml", RECORDED / "ledger")
    assert report.json()["acknowledged"] == [entry | {"reason": "why"}]


def test_a_revocation_that_reaches_further_back_raises_new_findings(case):
    (key,) = case.enrol(ALICE)
    case.add(first := ALICE.call(key=key))
    case.add(second := ALICE.call(key=key))
    case.revoke(key, 3)
    case.acknowledge()
    assert (case.audit()["ok"], case.audit()["transactions"]["verified"]) == (True, 1)

    case.revoke(key, 2)
    report = case.audit()
    assert places(report["findings"]) == [("revoked_key", 2, tx_id_of(first))]
    assert places(report["acknowledged"]) == [("revoked_key", 3, tx_id_of(second))]
    assert report["transactions"]["verified"] == 0


def test_covers_one_of_two_rollups_that_share_a_transaction(case):
    first, second = case.enrol(ALICE, 2)
    case.put([case.rollup(first, 1), case.rollup(second, 1)])
    case.revoke(second, 2)
    (known,) = case.audit()["findings"]
    case.acknowledge()
    case.revoke(first, 2)
    (new,) = case.audit()["findings"]
    assert places([new]) == places([known])
    assert new["message"] != known["message"]


def test_does_not_cover_other_content_under_the_same_id(case):
    forged = ALICE.call(args=["pay 10"])
    case.add(forged)
    case.acknowledge()
    case.blocks[1].envelopes = [forged.replace(b"pay 10", b"pay 99")]
    report = case.audit()
    assert places(report["findings"]) == [("missing_seal", 1, tx_id_of(forged))]
    assert places(report["unmatched_acknowledgements"]) == places(report["findings"])


@pytest.mark.parametrize("codes", [b"\x0b\0", b"\0\0"])
def test_does_not_cover_the_other_copy_of_an_id_in_its_block(case, codes):
    forged = ALICE.call(args=["pay 10"])
    case.add(forged, forged.replace(b"pay 10", b"pay 99"))
    case.blocks[1].metadata[VALIDATION_CODES] = b"\0\x09"
    case.acknowledge()
    case.blocks[1].metadata[VALIDATION_CODES] = b"\0\x0a"
    assert case.audit()["ok"]

    case.blocks[1].metadata[VALIDATION_CODES] = codes
    assert (case.audit()["ok"], case.audit()["acknowledged"]) == (False, [])


def test_tells_apart_findings_whose_ids_are_no_names(case):
    calls = [ALICE.call("other", tx_id=name * 64) for name in (b"\xff", b"\xff", b"\0", b" ")]
    case.add(*calls)
    report = case.audit()
    assert len({finding["fingerprint"] for finding in report["findings"]}) == 4
    case.acknowledge(report=report | {"findings": report["findings"][:1]})
    assert case.audit()["findings"] == report["findings"][1:]
    case.acknowledge()
    assert case.audit()["ok"]
    assert "bad_tx_id in this block: dealt with" in case.rows()[-1]["acknowledged"]


def test_an_acknowledged_finding_still_rejects_its_transaction(case):
    (key,) = case.enrol(ALICE)
    case.add(ALICE.call("asset\0", key=key))
    case.acknowledge()
    report = case.audit()
    assert (report["ok"], report["acknowledged"][0]["kind"]) == (True, "bad_namespace")
    assert (report["transactions"]["verified"], case.rows()[-1]["class"]) == (0, "rejected")


def test_a_transaction_that_an_entry_names_is_not_verified_and_gets_no_receipt(case, selvage):
    (key,) = case.enrol(ALICE)
    case.add(sealed := ALICE.call(key=key))
    root, witness = case.folder / "root.key", case.folder / "witness.key"
    selvage.ok("root", "create", "--out", root)
    case.trust["roots"] += [
        {"msp_id": "Auditor", "public_key": root.with_suffix(".pub").read_text()}
    ]
    *trust, blocks = case.save()
    checkpoint, receipt = case.folder / "checkpoint", case.folder / "receipt"
    selvage.ok("witness", "create", *trust, "--authority", root, "--out", witness)
    selvage.ok("checkpoint", *trust, "--witness", witness, "--out", checkpoint, blocks)
    prove = ("prove", *trust, "--checkpoint", checkpoint, tx_id_of(sealed), blocks, "--out")
    selvage.ok(*prove, receipt)

    finding = {"kind": "bad_endorser_signature", "block": 2, "tx_id": tx_id_of(sealed)}
    case.acknowledge(report={"findings": [finding | {"fingerprint": "ab" * 24}]})
    assert case.verdict() == (
        "ok: 0 of 1 required seals are good; 1 acknowledgement matches no finding"
    )
    assert case.rows()[-1]["acknowledged"] == "unmatched bad_endorser_signature: dealt with"
    assert "matches no finding" in case.run("--list", "-").stderr
    for result in selvage(*prove, case.folder / "new"), selvage("verify-receipt", *trust, receipt):
        assert (result.returncode, "acknowledges a finding" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"kind": "revoked_key"}, "the block differs"),
        ({"tx_id": "ab" * 32}, "the block differs"),
        ({"block": 2}, "its block was not read"),
        ({"kind": "bad_data_hash"}, "no finding of this kind can be acknowledged"),
    ],
)
def test_an_entry_must_be_exact_and_is_said_when_it_is_not(case, change, why):
    case.add(ALICE.call())
    case.acknowledge()
    edit_entries(case, change)
    result = case.run()
    assert (result.returncode, f"matches no finding: {why}" in result.stdout) == (1, True)
    assert f"No match: {why}" in case.page()


def test_nothing_in_a_block_with_a_wrong_hash_is_covered(case, selvage):
    case.add(ALICE.call(args=["pay 10"]))
    case.acknowledge()
    blocks, before = case.folder / "blockfile_000000", case.path.read_bytes()
    blocks.write_bytes(blocks.read_bytes().replace(b"pay 10", b"pay 99"))
    report = selvage("audit", "--json", "--trust", case.path, blocks).json()
    assert {"bad_data_hash", "missing_seal"} <= {finding["kind"] for finding in report["findings"]}
    assert {finding["fingerprint"] for finding in report["findings"]} == {None}
    for options, cause in ((), "true history"), (("--kind", "missing_seal"), "no fingerprint"):
        result = case.acknowledge(*options, report=report)
        assert (result.returncode, cause in result.stderr) == (1, True)
    assert case.path.read_bytes() == before


def test_a_follower_lists_them_and_resumes_with_them(case, follow, selvage):
    (key,) = case.enrol(ALICE)
    case.add(first := ALICE.call(key=key))
    case.add(ALICE.call(), ALICE.call(key=key))
    case.revoke(key, 3)
    case.save()
    follower = follow()
    assert follower.service.stop() == 1
    acknowledge = ("trust", "acknowledge", case.path, "--report", "-", "--reason", "dealt with")
    assert selvage.ok(*acknowledge, "--json", stdin=follower.service.stdout).json()["added"] == 2
    stale = {"kind": "missing_seal", "block": 99, "tx_id": None, "fingerprint": "ab" * 24}
    case.acknowledge(report={"findings": [stale]})

    for _ in ("from block 0", "resumed"):
        follower = follow()
        assert places(follower.events("acknowledged")) == places(case.audit()["acknowledged"])
        assert places(follower.events("unmatched_acknowledgement")) == places([stale])
        names = ("findings", "acknowledged_findings", "unmatched_acknowledgements")
        assert [follower.metric(name) for name in names] == [0, 2, 1]
        assert follower.service.stop() == 0

    follower = follow()
    case.revoke(key, 2)
    follow.peer.have(case.blocks)
    found = follower.await_event("finding")
    assert (found["tx_id"], found["fingerprint"]) == (
        tx_id_of(first),
        case.audit()["findings"][0]["fingerprint"],
    )
    assert follower.service.stop() == 1


def test_a_follower_tells_of_a_misnamed_rule_and_goes_on(case, follow):
    case.add(ALICE.call("ASSET"))
    case.save()
    for _ in ("from block 0", "resumed"):
        follower = follow()
        assert "misnamed_rule" in [notice["kind"] for notice in follower.events("notice")]
        assert (follower.metric("partial"), follower.service.stop()) == (1, 3)
        assert "'ASSET'" in json.loads(follower.service.stdout.splitlines()[-1])["error"]["message"]


def test_a_follower_names_once_a_key_that_becomes_good_again(case, follow):
    issuer = mldsa.MLDSA44PrivateKey.generate()
    case.put([case.enrolment(issuer)])
    case.revoke(case.enrol(ALICE)[0], 3, by=issuer)
    case.save()
    follower = follow()
    for _ in range(2):
        case.revoke(issuer, 3)
        case.enrol(ALICE)
        follow.peer.have(case.blocks)
        follower.await_height(len(case.blocks))
    assert follower.service.stop() == 0
    assert [notice["kind"] for notice in follower.events("notice")].count("revived_key") == 1
