"""The calls of one_rule_cases.py, before the audit, a follower, receipts and the verifier."""

import csv
import io
import re
import time
from collections import Counter
from contextlib import contextmanager, suppress
from copy import copy, deepcopy
from functools import partial

import pytest

from cli.one_rule_cases import CLASSES, FREE, REQUESTS, TRANSACTIONS, Cases
from support.api import api_driver
from support.block_files import read_blocks
from support.follower import Follower
from support.made_up_witness import MadeUpWitness
from support.msp import credential, write_msp
from support.scripted_deliver import ScriptedDeliver
from support.sealed_calls import ROLLED, Identity, SealKey, effects_of, pem_of
from support.sealed_ledger import DAY_S, SealedLedger
from support.verifier import Refused, Verifier
from support.verifier.records import CLIENT, WITNESS
from support.verifier.witnessed import check_receipt
from support.wire import field

# `prove` reads the whole ledger for each, so it is given only these.
PROVEN = (
    "every seal and a request seal in asset",
    "another call's seal after a request seal in requested",
    "an excused seal is not judged",
    "after an upgrade",
    "a request, versions (1, 2), 1 void",
    "64 endorsements",
    "proven, inline, proven",
    "a roll-up before its seal",
    "an endorser's successor",
    "a client with ml-dsa-65-ecdsa-p256 in mode 2",
)
UNPROVEN = {
    "other writes, by the client": "endorsement 1, by Org1MSP: the result is not what key",
    "inline, unproven, inline": "roll-up",
    "no successor, and a late roll-up": "revoked",
    "before an upgrade": "version 1",
}

REFUSALS = {
    "unsealed": "no post-quantum seal",
    "classical": "no post-quantum seal",
    "unchecked": "is not what key|has no client enrolment|roll-up is missing",
    "pending": "roll-up is missing|does not have this seal|may not prove|is revoked in block",
    "missing_seal": "without a (transaction )?seal|it has no seal|nobody endorsed",
    "invalid_seal": "malformed|version|places for|the limit is 64",
    "bad_signature": "is not what key",
    "unknown_key": "has no (client|endorser) enrolment|version 1|has no root",
    "wrong_identity": "is enrolled to|not an X.509 certificate|the creator: ",
    "expired_key": "expired at",
    "revoked_key": "is revoked in block|in another role|other Fabric CA attributes|version 1",
    "forbidden_algorithm": "do not allow",
    "wrong_response": "the answer to another request",
    "duplicate_signer": "one identity or one key",
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return Cases(tmp_path_factory.mktemp("cases"))


@pytest.fixture
def ledger(cases, tmp_path):
    made = copy(cases)
    made.folder, made.trust, made.blocks = tmp_path, deepcopy(cases.trust), list(cases.blocks)
    return made


@pytest.fixture(params=["command", "library"])
def ask(request, selvage):
    if request.param == "library":
        return lambda *words: api_driver()(*words)
    return lambda command, *words: selvage(command, "--json", *words)


def verdicts_of(ledger, overdue=False):
    late = {"pending": "overdue_seal"} if overdue else {}
    return {name: late.get(case.verdict, case.verdict) for name, case in ledger.cases.items()}


def check_findings(ledger, findings, overdue=False):
    names = {case.call.tx_id: name for name, case in ledger.cases.items()}
    found = [(names.get(each["tx_id"], "a roll-up"), each["kind"]) for each in findings]
    wanted = [each for each in verdicts_of(ledger, overdue).items() if each[1] not in CLASSES]
    wanted += [("a roll-up", "revoked_rollup")] * len(ledger.late_rollups)
    assert (Counter(found) - Counter(wanted), Counter(wanted) - Counter(found)) == ({}, {})


def check_counts(ledger, count_of, overdue=False):
    wanted = Counter(verdicts_of(ledger, overdue).values())
    for name in ("verified", "classical", "pending", "unchecked"):
        assert count_of(name) == wanted[name], name


def witness_of(ledger, at=None):
    _, trust, blocks = ledger.save()
    witness = Identity("witness", key=SealKey())
    enrolment = ledger.enrolment_of(witness, WITNESS, expires=ledger.expires + 9 * DAY_S)
    return MadeUpWitness(Verifier(trust).audit(blocks), witness, enrolment, at or int(time.time()))


def written(path, content):
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("overdue", [False, True], ids=["in time", "overdue"])
def test_the_second_verifier(ledger, overdue):
    ledger.trust["rollup_deadline_blocks"] = 1 if overdue else 1000
    _, trust, blocks = ledger.save()
    verdicts = Verifier(trust).audit(blocks).verdicts
    got = {name: verdicts[case.call.tx_id] for name, case in ledger.cases.items()}
    assert got == verdicts_of(ledger, overdue)


@pytest.mark.parametrize(("threads", "overdue"), [(1, False), (3, False), (2, True)])
def test_the_audit(ledger, ask, threads, overdue):
    ledger.trust["rollup_deadline_blocks"] = 1 if overdue else 1000
    report = ask("audit", "--threads", threads, *ledger.save()).json()
    check_findings(ledger, report["findings"], overdue)
    check_counts(ledger, report["transactions"].get, overdue)


def test_the_list_has_each_class_and_the_key_that_counts(ledger, selvage):
    listed = selvage("audit", "--list", "-", *ledger.save()).stdout
    rows = {row["tx_id"]: row for row in csv.DictReader(io.StringIO(listed))}
    for name, case in ledger.cases.items():
        row = rows[case.call.tx_id]
        allowed = [case.verdict] if case.verdict in CLASSES else ["rejected", "unsealed"]
        assert row["class"] in allowed, name
        assert case.verdict != "verified" or row["key_id"] == case.call.client.key.id.hex(), name


@contextmanager
def following(serve, tmp_path):
    """Runs a follower up to `height`, from the state that the last one left, and kills it."""
    with ScriptedDeliver() as peer:
        peer.write_profile(tmp_path / "profile", write_msp(tmp_path / "msp", credential()))
        files = ("--profile", tmp_path / "profile", "--state", tmp_path / "state")

        def follow(ledger, height=None):
            _, trust, file = ledger.save()
            peer.have(blocks := list(read_blocks(file))[:height])
            peer.sent.clear()
            follower = Follower(serve, "--trust", trust, *files).await_height(len(blocks))
            follower.await_event("caught_up")
            counts = {name: follower.metric("transactions", **{"class": name}) for name in CLASSES}
            follower.service.kill()
            return follower.events("finding"), counts, min(peer.sent)

        yield follow


@pytest.fixture
def follow(serve, tmp_path):
    with following(serve, tmp_path) as follow:
        yield follow


def test_a_follower_that_is_restarted_before_and_after_the_last_records(ledger, follow):
    findings, _, _ = follow(ledger, ledger.hindsight)
    for _ in range(2):
        more, counts, first_read = follow(ledger)
        findings += more
        assert first_read >= ledger.hindsight - 1
        check_findings(ledger, findings)
        check_counts(ledger, counts.get)


def test_an_endorsers_seal_becomes_overdue_after_a_restart(tmp_path, follow):
    ledger = SealedLedger(tmp_path)
    ledger.trust["rollup_deadline_blocks"] = 1
    alice, peer = ledger.client("alice"), ledger.endorser("peer")
    late, proven = (ledger.call(alice).endorse(peer, mode=ROLLED).seal() for _ in range(2))
    ledger.add(late.envelope, proven.envelope)
    findings, counts, _ = follow(ledger)
    assert (findings, counts["pending"]) == ([], 2)
    ledger.put([ledger.roll_up(peer, proven.endorsement_seals)])
    ledger.add(ledger.call(alice, FREE).envelope)
    (finding,), counts, _ = follow(ledger)
    assert (finding["kind"], finding["tx_id"]) == ("overdue_seal", late.tx_id)
    assert peer.key.id.hex() in finding["message"]
    assert (counts["verified"], counts["pending"]) == (1, 0)


@pytest.fixture(scope="module")
def receipts(cases):
    witness = witness_of(cases)
    return {
        name: witness.receipt(case.call, case.call.request_seal if case.by_request else None)
        for name, case in cases.cases.items()
    }


def check_receipts(ledger, receipts, verify):
    trust, file = ledger.save()[1], ledger.folder / "receipt"
    for name, receipt in receipts.items():
        case, result = ledger.cases[name], verify("--trust", trust, written(file, receipt))
        assert result.returncode == (0 if case.verdict == "verified" else 1), (name, result.stdout)
        wanted = REFUSALS.get(case.verdict, case.call.tx_id)
        assert re.search(wanted, result.stdout), (name, result.stdout)


def test_receipts(ledger, receipts, selvage):
    check_receipts(ledger, receipts, partial(selvage, "verify-receipt", "--json"))


def test_receipts_in_the_library(ledger, receipts):
    one_of_each = {case.verdict: name for name, case in ledger.cases.items()}.values()
    some = {name: receipts[name] for name in (*one_of_each, *PROVEN)}
    check_receipts(ledger, some, partial(api_driver(), "verify-receipt"))


def test_receipts_before_the_second_verifier(ledger, receipts):
    trust, got = Verifier(ledger.save()[1]).trust, {}
    for name, receipt in receipts.items():
        with suppress(Refused):
            got[name] = check_receipt(trust, receipt)
    good = {name: case for name, case in ledger.cases.items() if case.verdict == "verified"}
    assert got == {name: case.call.tx_id for name, case in good.items()}


def test_prove(ledger, selvage, tmp_path):
    witness = witness_of(ledger)
    _, trust, blocks = ledger.save()
    given = ("--trust", trust, "--checkpoint", written(tmp_path / "signed", witness.checkpoint()))
    for number, name in enumerate([*PROVEN, *UNPROVEN]):
        tx_id, out = ledger.cases[name].call.tx_id, tmp_path / f"receipt{number}"
        result = selvage("prove", *given, "--out", out, tx_id, blocks)
        if name in UNPROVEN:
            assert (result.returncode, out.exists()) == (1, False), name
            assert UNPROVEN[name] in result.stderr, name
        else:
            assert result.returncode == 0, (name, result.stderr)
            assert check_receipt(witness.audit.trust, out.read_bytes()) == tx_id, name


class TestOneCall:
    """A call with every seal, whose endorser `peer` is of another organisation."""

    @pytest.fixture(autouse=True)
    def _ledger(self, tmp_path):
        self.ledger = SealedLedger(tmp_path)
        self.alice = self.ledger.client("alice")
        self.peer = self.ledger.endorser("peer", "Org2MSP", expires=self.ledger.expires - 3600)
        self.call = self.ledger.call(self.alice).seal_request().endorse(self.peer).seal()

    def verify(self, ask, receipt, *checkpoints):
        folder = self.ledger.folder
        given = [written(folder / f"other{n}", each) for n, each in enumerate(checkpoints)]
        options = [word for path in given for word in ("--checkpoint", path)]
        receipt = written(folder / "receipt", receipt)
        return ask("verify-receipt", "--trust", self.ledger.save()[1], *options, receipt)

    def receipt(self):
        self.ledger.add(self.call.envelope)
        return witness_of(self.ledger).receipt(self.call)

    @pytest.mark.parametrize(("after", "code"), [(0, 1), (1, 0)])
    def test_a_later_checkpoint_revokes_the_endorser(self, ask, after, code):
        receipt = self.receipt()
        self.ledger.put([self.ledger.revocation_of(self.peer, len(self.ledger.blocks) - 1 + after)])
        result = self.verify(ask, receipt, witness_of(self.ledger).checkpoint())
        assert (result.returncode, "an endorser" in result.stdout) == (code, bool(code))

    def test_a_later_checkpoint_revokes_an_endorsers_successor(self, ask):
        heir = self.ledger.endorser("peer", "Org2MSP")
        self.call = self.ledger.call(self.alice).endorse(self.peer, mode=ROLLED).seal()
        self.ledger.put([self.ledger.roll_up(heir, self.call.endorsement_seals, self.peer)])
        receipt = self.receipt()
        assert self.verify(ask, receipt).returncode == 0
        self.ledger.put([self.ledger.revocation_of(heir, len(self.ledger.blocks) - 1)])
        result = self.verify(ask, receipt, witness_of(self.ledger).checkpoint())
        assert (result.returncode, "the successor" in result.stdout) == (1, True)

    def test_an_earlier_checkpoint_shows_that_the_endorser_had_expired(self, ask):
        earlier = witness_of(self.ledger, at=self.ledger.expires - 60).checkpoint()
        result = self.verify(ask, self.receipt(), earlier)
        assert result.returncode == 1
        assert f"key {self.peer.key.id.hex()} expired" in result.stdout
        given = ("--checkpoint", written(self.ledger.folder / "earlier", earlier))
        report = ask("audit", *given, *self.ledger.save()).json()
        assert [each["kind"] for each in report["findings"]] == ["expired_key"]

    def test_the_witness_must_know_the_endorsers_roots(self, ask):
        receipt = self.receipt()
        pem = pem_of("PUBLIC KEY", SealKey().der)
        self.ledger.trust["roots"].append({"msp_id": "Org2MSP", "public_key": pem})
        result = self.verify(ask, receipt)
        assert (result.returncode, "Org2MSP" in result.stdout) == (1, True)

    def test_a_reader_with_a_lesser_rule_takes_the_receipt(self, ask):
        receipt = self.receipt()
        for rules in ([], [{"chaincode": "asset"}]):
            self.ledger.trust["rules"] = rules
            assert self.verify(ask, receipt).returncode == 0
            assert check_receipt(Verifier(self.ledger.save()[1]).trust, receipt) == self.call.tx_id

    def test_an_enrolment_does_not_borrow_the_standing_of_its_earlier_version(self, ask):
        holder = self.ledger.client("old", version=1)
        self.call = self.ledger.call(holder).endorse(self.peer).seal()
        receipt, landed = self.receipt(), witness_of(self.ledger).audit.keys.enrolments[-1]
        receipt = receipt.replace(landed.record.bare, self.ledger.enrolment_of(holder, CLIENT))
        result = self.verify(ask, receipt)
        assert (result.returncode, "does not vouch" in result.stdout) == (1, True)
        with pytest.raises(Refused, match="unvouched"):
            check_receipt(Verifier(self.ledger.save()[1]).trust, receipt)


def test_a_transaction_seal_serves_a_trust_file_of_version_1(tmp_path, ask):
    ledger = SealedLedger(tmp_path)
    ledger.trust |= {"version": 1, "rules": [{"chaincode": "asset"}]}
    calls = [ledger.call(ledger.client("alice", version=version)).seal() for version in (1, 2)]
    ledger.add(*(call.envelope for call in calls))
    result = ask("audit", *ledger.save())
    assert (result.returncode, result.json()["transactions"]["verified"]) == (0, 2)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_block_of_calls_with_more_seals_than_a_batch_has_room_for(tmp_path, selvage, threads):
    ledger = SealedLedger(tmp_path)
    alice, peers = ledger.client("alice"), [ledger.endorser(f"peer{n}") for n in range(7)]
    ledger.add(ledger.call(alice, FREE, ["x" * (5 << 20)]).envelope)  # the keys are known by now
    calls = [ledger.call(alice).endorse(*peers) for _ in range(34)]
    for place, call in enumerate(calls[12:19]):
        call.endorsement_seals[place] = calls[0].endorsement_seals[place]
    ledger.add(*(call.seal().envelope for call in calls))
    report = selvage("audit", "--json", "--threads", threads, *ledger.save()).json()
    found = sorted((each["tx_id"], each["kind"]) for each in report["findings"])
    assert found == sorted((call.tx_id, "bad_signature") for call in calls[12:19])
    assert report["transactions"]["verified"] == 27


def test_bare_keys_check_a_transaction_seal_against_block_0(tmp_path, selvage):
    ledger, alice = SealedLedger(tmp_path), Identity("alice", key=SealKey())
    calls = [ledger.call(alice, chaincode).seal() for chaincode in (FREE, REQUESTS, TRANSACTIONS)]
    calls[1].effects = effects_of(value="nylon")
    calls[2].tail = field(1002, "junk")
    ledger.add(*(call.envelope for call in calls), ledger.call(alice).seal_request().envelope)
    key = written(tmp_path / "alice.pub", pem_of("PUBLIC KEY", alice.key.der).encode())
    report = selvage("audit", "--json", "--public", key, ledger.save()[2]).json()
    found = [(each["tx_id"], each["kind"]) for each in report["findings"]]
    assert (report["transactions"]["verified"], found) == (3, [(calls[1].tx_id, "bad_signature")])

    # As on a peer that joined from a snapshot.
    file = ledger.save()[2]
    written(file, file.read_bytes()[next(read_blocks(file)).size :])
    result = selvage("audit", "--json", "--public", key, file)
    counts = result.json()["transactions"]
    assert (result.returncode, counts["verified"], counts["unchecked"]) == (3, 1, 3)
