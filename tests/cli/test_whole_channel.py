"""The ledger of whole_channel_cases.py, before the audit, a follower, receipts and the verifier."""

import csv
import io
import re
from collections import Counter
from copy import copy, deepcopy
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from cli.one_rule_cases import CLASSES
from cli.test_one_rule import following, witness_of, written
from cli.whole_channel_cases import BAD_WRITE, UNGATED, Cases, unsealed
from support.made_up_ledger import GENESIS
from support.sealed_calls import ROLLED, Identity, SealedCall
from support.sealed_ledger import SealedLedger, posted_signature_of
from support.sealed_updates import SealedUpdate, configuration_after
from support.signer import public_der
from support.verifier import Refused, Verifier, merkle
from support.verifier.records import WITNESS
from support.verifier.witnessed import check_checkpoint, check_receipt, standing_leaves

NOT_VALIDATED = 254
POSTED = ("a posted signature", "posted in an invalid call", "both posted before their call")
UNPROVEN = {
    "late": "is revoked in block",
    "a forged posting": "roll-up is missing",
    "a sealed delete": "deletes the registry's key",
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return Cases(tmp_path_factory.mktemp("cases"))


@pytest.fixture
def ledger(cases, tmp_path):
    made = copy(cases)
    made.folder, made.trust, made.blocks = tmp_path, deepcopy(cases.trust), list(cases.blocks)
    return made


def check_findings(ledger, findings):
    """`findings` are pairs of a kind and a block."""
    names = {case.block: name for name, case in ledger.cases.items()}
    found = Counter((names.get(block, block), kind) for kind, block in findings)
    wanted = Counter(
        (name, case.verdict)
        for name, case in ledger.cases.items()
        if case.verdict not in (None, *CLASSES)
    )
    assert found == wanted, f"too many: {found - wanted}\nmissed: {wanted - found}"


def check_report(ledger, findings, count_of):
    check_findings(ledger, [(each["kind"], each["block"]) for each in findings])
    wanted = Counter(case.verdict for case in ledger.cases.values())
    for name in ("verified", "classical", "pending", "unchecked"):
        assert count_of(name) == wanted[name], name


def rows_of(selvage, ledger):
    listed = selvage("audit", "--list", "-", *ledger.save()).stdout
    return {int(row["block"]): row for row in csv.DictReader(io.StringIO(listed))}


def test_the_second_verifier(ledger):
    _, trust, blocks = ledger.save()
    audit = Verifier(trust).audit(blocks)
    check_findings(ledger, audit.findings)
    for name, case in ledger.cases.items():
        if case.verdict in ("verified", "pending"):
            assert audit.verdicts[case.sent.tx_id] == case.verdict, name


def test_the_audit_and_its_page(ledger, selvage, tmp_path):
    report = selvage("audit", "--json", "--html", tmp_path / "page", *ledger.save()).json()
    check_report(ledger, report["findings"], report["transactions"].get)
    named = {each["block"]: each["tx_id"] for each in report["findings"]}
    for name, case in ledger.cases.items():
        if case.valid and case.block in named and not isinstance(case.sent, bytes):
            assert named[case.block] == case.sent.tx_id, name
    page = (tmp_path / "page").read_text()
    assert all(kind in page for kind in (BAD_WRITE, UNGATED, "replayed_update"))


def test_the_list_has_each_class_and_who_sealed(ledger, selvage):
    rows = rows_of(selvage, ledger)
    for name, case in ledger.cases.items():
        row = rows[case.block]
        allowed = [case.verdict] if case.verdict in CLASSES else ["rejected", "unsealed"]
        assert row["class"] in (allowed if case.valid else [""]), name
        if case.verdict == "verified":
            who = case.sent.client
            wanted = (case.sent.tx_id, f"CN={who.name}", who.key.id.hex())
            assert (row["tx_id"], row["cert_subject"], row["key_id"]) == wanted, name


def test_a_follower_that_is_restarted(ledger, serve, tmp_path):
    with following(serve, tmp_path) as follow:
        findings, _, _ = follow(ledger, ledger.cases["a replayed update"].block)
        findings += follow(ledger, ledger.hindsight)[0]
        for _ in range(2):
            more, counts, first_read = follow(ledger)
            findings += more
            assert first_read >= ledger.hindsight - 1
            check_report(ledger, findings, counts.get)


def test_every_finding_can_be_acknowledged(ledger, selvage):
    findings = selvage("audit", "--json", *ledger.save()).json()["findings"]
    members = ("kind", "block", "tx_id", "fingerprint")
    listed = [{name: f[name] for name in members if f[name]} for f in findings if f["fingerprint"]]
    ledger.trust["acknowledged"] = [{"reason": "a drill", "findings": listed}]
    report = selvage("audit", "--json", *ledger.save()).json()
    assert [each["kind"] for each in report["findings"]] == ["wrong_channel"]
    wanted = sum(case.verdict == "verified" for case in ledger.cases.values())
    assert report["transactions"]["verified"] == wanted
    rows = rows_of(selvage, ledger)
    for name in ("an unsealed signature", "a replayed update", "a deleted revocation"):
        case = ledger.cases[name]
        assert rows[case.block]["acknowledged"] == f"{case.verdict}: a drill"


def test_a_checkpoint_and_its_receipts(ledger, selvage, tmp_path):
    _, trust, blocks = ledger.save()
    witness = witness_of(ledger)
    given = ("--trust", trust, "--checkpoint", written(tmp_path / "signed", witness.checkpoint()))
    for number, name in enumerate([*POSTED[1:], "posted in time"]):
        tx_id, out = ledger.cases[name].sent.tx_id, tmp_path / f"receipt{number}"
        selvage.ok("prove", *given, "--out", out, tx_id, blocks)
        assert check_receipt(witness.audit.trust, out.read_bytes()) == tx_id, name

    for name in (POSTED[0], "a sealed put", *UNPROVEN):
        case = ledger.cases[name]
        receipt = written(tmp_path / "receipt", witness.receipt(case.sent))
        result = selvage("verify-receipt", "--trust", trust, receipt)
        assert result.returncode == (0 if case.verdict == "verified" else 1), name
        if result.returncode:
            assert UNPROVEN[name] in result.stderr, name
            with pytest.raises(Refused):
                check_receipt(witness.audit.trust, receipt.read_bytes())


class TestOneUpdate:
    """`admin` signs, and `alice` submits it with a signature of her own."""

    @pytest.fixture(autouse=True)
    def _ledger(self, tmp_path, selvage):
        self.ledger = SealedLedger(tmp_path)
        self.ledger.trust["rules"] = [{"whole_channel": True}]
        self.alice, self.admin = self.ledger.client("alice"), self.ledger.client("admin", "Org2MSP")
        self.update = (
            SealedUpdate(GENESIS, self.alice).sign(self.admin, unsealed(self.alice)).seal()
        )
        self.audit = lambda *more: selvage("audit", "--json", *more, *self.ledger.save())

    def test_its_seals_are_no_endorsements(self, selvage):
        self.ledger.add(self.update.configuration)
        result = self.audit()
        counts = {"verified": 1, "endorsement_seals": 0, "excused_endorsements": 0}
        assert result.returncode == 0
        assert result.json()["transactions"].items() >= counts.items()
        row = rows_of(selvage, self.ledger)[len(self.ledger.blocks) - 1]
        cells = ("type", "seal_kind", "endorsement_seals", "excused_endorsements")
        assert [row[cell] for cell in cells] == ["CONFIG", "transaction", "", ""]

    @pytest.mark.parametrize(
        ("rule", "required", "caveat", "left_open"),
        [
            ({}, 1, None, "do nothing"),
            ({"seals": "transactions"}, 1, "lesser_rule", "invent endorsements and"),
            ({"endorser_msp_ids": ["Org1MSP"]}, 1, "lesser_rule", "invent other organisations"),
            ({"from_block": 99}, 0, "unsealed_configurations", "do nothing"),
            ({"whole_channel": False, "chaincode": "asset"}, 0, "unsealed_configurations", "give"),
        ],
    )
    def test_the_report_says_what_the_rule_leaves_open(
        self, tmp_path, rule, required, caveat, left_open
    ):
        self.ledger.trust["rules"][0] |= rule
        self.ledger.trust["gates"] = {"from_block": 50}
        self.ledger.add(self.update.configuration)
        report = self.audit("--html", tmp_path / "page").json()
        kinds = {each["kind"] for each in report["caveats"]}
        assert kinds & {"lesser_rule", "unsealed_configurations"} == ({caveat} - {None})
        assert [report["coverage"][name] for name in ("required", "required_good")] == [
            required
        ] * 2
        assert ("counting 1 configuration update" in report["verdict"]) == bool(required)
        assert ("due on the whole channel from block 0" in report["verdict"]) == (not caveat)
        page = (tmp_path / "page").read_text()
        assert f">{left_open}" in page
        assert "has a gate that enforces, from block 50." in page

    def test_each_key_has_sealed_once(self, tmp_path):
        self.ledger.add(self.update.configuration)
        self.audit("--html", tmp_path / "page")
        rows = (tmp_path / "page").read_text().split("<tr")
        for who in (self.alice, self.admin):
            (row,) = (each for each in rows if who.key.id.hex() in each)
            assert re.findall(r"<td[^>]*>(\d+)</td>", row)[-1] == "1"

    def test_a_later_revocation_names_the_administrator(self):
        self.ledger.add(self.update.configuration)
        self.ledger.put([self.ledger.revocation_of(self.admin, 1)])
        (finding,) = self.audit().json()["findings"]
        assert finding["message"].startswith("an administrator's signature by Org2MSP: ")

    @pytest.mark.parametrize(("seals", "code"), [("requests", 0), ("everything", 3)])
    def test_without_a_code_it_is_not_excused(self, seals, code):
        self.ledger.trust["rules"][0]["seals"] = seals
        self.ledger.add(configuration_after(b""), code=NOT_VALIDATED)
        result = self.audit()
        assert (result.returncode, result.json()["findings"]) == (code, [])
        _, trust, blocks = self.ledger.save()
        other = Verifier(trust).audit(blocks)
        assert (other.partial, other.findings) == (bool(code), [])

    def test_a_witness_signs_after_a_replay_and_a_posted_signature(self, selvage, tmp_path):
        self.ledger.add(self.update.seal(ROLLED).configuration)
        self.ledger.add(self.update.configuration)
        self.ledger.put([posted_signature_of(self.alice, self.update.transaction_seal)])
        key = tmp_path / "witness.key"
        selvage.ok("key", "generate", "--out", key)
        self.ledger.put([self.ledger.enrolment_of(holder_of(key), WITNESS)])
        _, trust, blocks = self.ledger.save()
        out = tmp_path / "signed"
        selvage.ok("checkpoint", "--trust", trust, "--witness", key, "--out", out, blocks)
        other = Verifier(trust).audit(blocks)
        statement = check_checkpoint(other, out.read_bytes())
        assert statement.standings_root == merkle.root(standing_leaves(other))


def holder_of(key_file):
    public = load_pem_private_key(key_file.read_bytes(), None).public_key()
    return Identity("witness", key=SimpleNamespace(der=public_der(public)))


class TestOnePostedSignature:
    @pytest.fixture(autouse=True)
    def _ledger(self, tmp_path):
        self.ledger = SealedLedger(tmp_path)
        self.alice = self.ledger.client("alice")
        self.call = SealedCall(GENESIS, self.alice).seal(ROLLED)
        self.ledger.add(self.call.envelope)
        self.ledger.put([posted_signature_of(self.alice, self.call.transaction_seal)])

    @pytest.mark.parametrize(("version", "verdict"), [(1, "pending"), (2, "verified")])
    def test_it_counts_from_version_2_of_the_trust_file(self, selvage, version, verdict):
        self.ledger.trust |= {"version": version, "rules": [{"chaincode": "asset"}]}
        _, trust, blocks = self.ledger.save()
        report = selvage("audit", "--json", "--trust", trust, blocks).json()
        assert (report["findings"], report["transactions"][verdict]) == ([], 1)
        assert Verifier(trust).audit(blocks).verdicts[self.call.tx_id] == verdict

    def test_inspect_shows_it(self, selvage, tmp_path):
        record = posted_signature_of(self.alice, self.call.transaction_seal)
        shown = selvage.ok("inspect", "--json", written(tmp_path / "record", record)).json()
        wanted = {"kind": "posted signature", "seal": "transaction", "msp_id": "Org1MSP"}
        wanted |= {"signer_id": self.alice.key.id.hex()}
        wanted |= {"digest": self.call.transaction_seal.digest.hex()}
        assert shown["record"].items() >= wanted.items()
        in_block = selvage.ok("inspect", "--block", 3, "--index", 0, self.ledger.save()[2]).stdout
        assert "posted signature" in in_block
