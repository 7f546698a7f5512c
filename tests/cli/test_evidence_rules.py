"""The rules of evidence beyond the vectors: notices, followers, guards, receipts."""

import time

import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa

from support.block_files import read_blocks
from support.follower import Follower
from support.guard_stage import Stage
from support.made_up_ledger import MVCC_READ_CONFLICT, MadeUpLedger, Member
from support.msp import credential, write_msp
from support.proposal import Proposal
from support.scripted_deliver import ScriptedDeliver
from support.scripted_ends import transaction
from support.signer import public_der
from support.verifier import CLIENT, key_id
from support.verifier.records import WITNESS
from support.wire import field, one

DAY_S = 86400
ALICE = Member()
new_key = mldsa.MLDSA44PrivateKey.generate


class Ledger(MadeUpLedger):
    def __init__(self, folder, selvage):
        super().__init__(folder)
        self.selvage = selvage
        (self.key,) = self.enrol(ALICE)

    def enrolment_as(self, role, key, by=None, lasts_s=DAY_S):
        fields = field(4, public_der(key.public_key())) + field(5, role)
        fields += field(6, int(time.time()) + lasts_s)
        fields += field(7, ALICE.subject) + field(8, ALICE.subject) if role == CLIENT else b""
        return self._record(1, "enrolment", fields, by)

    def newer_revocation(self, by):
        body = self._body(by, field(4, "news"))
        signature = by.sign(body, b"selvage revocation v2")
        return field(1, 2) + field(2, 2) + field(3, body) + field(4, signature)

    def issuer(self):
        self.put([self.enrolment(key := new_key())])
        return key

    def run(self, command, *words):
        _, trust, blocks = self.save()
        paths = () if command == "verify-receipt" else (blocks,)
        return self.selvage(command, "--json", "--trust", trust, *words, *paths, cwd=self.folder)

    def add_witness(self):
        """Of another organisation."""
        root = self.folder / "auditor.key"
        self.selvage.ok("root", "create", "--out", root)
        pin = {"msp_id": "Auditor", "public_key": root.with_suffix(".pub").read_text()}
        self.trust["roots"].append(pin)
        given = ("--trust", self.save()[1], "--authority", root, "--out", self.folder / "witness")
        self.selvage.ok("witness", "create", *given)

    def checkpoint(self, name="checkpoint"):
        return self.run("checkpoint", "--witness", "witness", "--out", name)

    def prove(self, envelope, *checkpoints):
        given = (f"--checkpoint={name}" for name in checkpoints or ["checkpoint"])
        return self.run("prove", *given, "--out", "receipt", one(envelope, 1, 1, 1, 5))


@pytest.fixture
def ledger(tmp_path, selvage):
    return Ledger(tmp_path, selvage)


@pytest.fixture
def follow(serve, ledger, tmp_path):
    """Gives the peer the ledger as it is now, and starts a follower unless one is passed."""
    with ScriptedDeliver() as peer:
        peer.write_profile(tmp_path / "profile.yaml", write_msp(tmp_path / "msp", credential()))

        def follow(*options, running=None):
            _, trust, blocks = ledger.save()
            peer.have(list(read_blocks(blocks.parent)))
            files = ("--profile", tmp_path / "profile.yaml", "--state", tmp_path / "state")
            follower = running or Follower(serve, "--trust", trust, *files, *options)
            return follower.await_height(len(ledger.blocks))

        yield follow


def kinds(listed):
    return [each["kind"] for each in listed]


def refusal(result):
    assert result.returncode == 1, result.stdout
    return result.json()["error"]["message"]


def in_rollup_mode(member, key):
    """A call that only names the key."""
    proposal = Proposal.of(member, "asset", ["Create"])
    seal = field(1, 1) + field(2, key_id(key.public_key())) + field(3, 2)
    header = proposal.header
    writes = field(2, field(1, "asset") + field(2, field(3, field(1, "key"))))
    action = field(1, field(1, proposal.input + field(1001, seal)))
    action += field(2, field(1, field(2, field(1, writes))))
    data = field(1, field(1, one(header, 2)) + field(2, action))
    return field(1, field(1, header) + field(2, data)) + field(2, "signature")


class TestAReplayOfAnInvalidCall:
    def test_is_found_after_a_restart(self, ledger, follow):
        ledger.add(call := ALICE.call(key=ledger.key), code=MVCC_READ_CONFLICT)
        assert follow().service.stop() == 0
        ledger.add(call)
        follower = follow()
        assert "resuming at block 3" in follower.service.stderr
        assert kinds(follower.events("finding")) == ["duplicate_tx_id"]
        assert follower.metric("transactions", **{"class": "verified"}) == 0

    def test_is_never_witnessed(self, ledger):
        ledger.add_witness()
        ledger.add(call := ALICE.call(key=ledger.key), code=MVCC_READ_CONFLICT)
        ledger.add(call)
        assert "duplicate_tx_id" in refusal(ledger.checkpoint())


def test_a_sealed_write_to_an_alias_has_no_receipt(ledger):
    ledger.add_witness()
    ledger.add(call := ALICE.call("asset\0", key=ledger.key))
    assert ledger.checkpoint().returncode == 0
    assert "which no chaincode can have" in refusal(ledger.prove(call))


class TestABackdatedSeal:
    @pytest.fixture(autouse=True)
    def expired(self, ledger):
        ledger.add_witness()
        ledger.put([ledger.enrolment_as(CLIENT, key := new_key(), lasts_s=-DAY_S)])
        self.honest, self.backdated = (ALICE.call(key=key, age_s=2 * DAY_S) for _ in range(2))
        ledger.add(self.honest)

    def test_is_found_by_a_follower_that_is_given_a_checkpoint(self, ledger, follow, tmp_path):
        ledger.checkpoint()
        ledger.add(self.backdated)
        assert follow().service.stop() == 0
        (found,) = follow("--checkpoint", tmp_path / "checkpoint").events("finding")
        assert (found["kind"], found["block"]) == ("expired_key", 4)

    def test_is_found_by_a_follower_that_has_written_one(self, ledger, follow, tmp_path):
        follower = follow("--witness", tmp_path / "witness", "--checkpoint-out", tmp_path / "own")
        follower.await_event("checkpoint")
        ledger.add(self.backdated)
        (found,) = follow(running=follower).events("finding")
        assert (found["kind"], found["block"]) == ("expired_key", 4)

    def test_has_no_receipt_that_stands_against_the_earlier_checkpoint(self, ledger, tmp_path):
        ledger.checkpoint("earlier")
        ledger.add(self.backdated)
        ledger.checkpoint()
        assert "expired at" in refusal(ledger.prove(self.backdated, "earlier", "checkpoint"))
        assert ledger.prove(self.backdated).json()["expired_before_checkpoint"] is True
        assert "expired at" in refusal(
            ledger.run("verify-receipt", "--checkpoint=earlier", "receipt")
        )
        (tmp_path / "receipt").unlink()
        assert ledger.prove(self.honest, "earlier", "checkpoint").returncode == 0


class TestAReceipt:
    def test_fails_if_the_witness_ended_the_root_sooner(self, ledger):
        ledger.add_witness()
        ledger.revoke(ledger.key, from_block=3)
        ledger.add(call := ALICE.call(key=ledger.key))
        ledger.trust["roots"][0]["to_block"] = 1
        ledger.checkpoint()
        assert ledger.prove(call).returncode == 0
        del ledger.trust["roots"][0]["to_block"]
        assert "other roots or ranges" in refusal(ledger.run("verify-receipt", "receipt"))

    def test_stays_good_when_the_root_is_replaced_later(self, ledger):
        ledger.add_witness()
        ledger.add(call := ALICE.call(key=ledger.key))
        ledger.checkpoint()
        ledger.prove(call)
        old, auditor = ledger.trust["roots"]
        new = auditor | {"msp_id": old["msp_id"], "from_block": 3}
        ledger.trust["roots"] = [new, auditor, old | {"to_block": 2}]
        assert ledger.run("verify-receipt", "receipt").json()["root_ranges_compared"] is True

    @pytest.mark.parametrize("secret", [b"", b"price"])
    def test_says_what_it_cannot_show(self, ledger, selvage, tmp_path, monkeypatch, secret):
        plain = Proposal.of
        monkeypatch.setattr(Proposal, "of", lambda *a, **k: plain(*a, **k, secret=secret))
        ledger.add_witness()
        ledger.add(call := ALICE.call(key=ledger.key))
        ledger.checkpoint()
        proven = ledger.prove(call).json()
        assert proven["has_transient_data"] == bool(secret)
        assert proven["expired_before_checkpoint"] is False
        assert {"validity", "block"} <= set(proven["on_witness_word"])
        text = selvage.ok("verify-receipt", "--trust", "trust.yaml", "receipt", cwd=tmp_path).stdout
        assert "as valid in block 2 of mychannel, by the witness's word" in text
        assert ("neither shown nor checked" in text) == bool(secret)


class TestJunk:
    def test_is_a_limited_number_of_notices(self, ledger):
        rollups = (ledger.rollup(ledger.key, 1) for _ in range(12))
        ledger.put([each[:-48] + bytes(48) for each in rollups])
        ledger.add(*(ALICE.call("other", key=new_key()) for _ in range(12)))
        result = ledger.run("audit")
        told = kinds(result.json()["notices"])
        assert (result.returncode, told.count("forged_rollup"), told.count("ignored_seal")) == (
            0,
            10,
            10,
        )

    def test_in_rollup_mode_hides_no_excused_write(self, ledger, follow):
        ledger.trust["rules"][0]["exempt"] = [{"msp_id": "Org1MSP", "subject": "CN=alice"}]
        ledger.add(in_rollup_mode(ALICE, ledger.key))
        result = ledger.run("audit")
        assert (result.returncode, result.json()["transactions"]["exempt_writes"]) == (0, 1)
        for _ in range(2):
            follower = follow()
            ledger.add(ALICE.call("other"))
            assert follow(running=follower).metric("excused_writes", reason="exempt") == 1
            assert follower.service.stop() == 0


def test_a_follower_withdraws_a_newer_record_once_it_is_void(ledger, follow):
    issuer = ledger.issuer()
    ledger.put([ledger.newer_revocation(issuer)])
    follower = follow()
    assert (kinds(follower.events("finding")), follower.metric("findings")) == (["newer_record"], 1)
    ledger.revoke(issuer, from_block=3)
    assert follow(running=follower).metric("findings") == 0
    assert follower.service.stop() == 0
    assert follow().service.stop() == 0


def proposed(key):
    proposal = Proposal.of(ALICE, "asset", ["Create"]).sealed_with(key)
    return transaction(field(1, bytes(proposal)) + field(2, "unread"))


def test_a_guard_and_the_audit_give_each_key_the_same_role(ledger, serve, tmp_path):
    rogue, honest = ledger.issuer(), ledger.issuer()
    promoted, squatted, freed, below = (new_key() for _ in range(4))
    ledger.put([ledger.enrolment_as(CLIENT, promoted, by=honest)])
    ledger.put([ledger.enrolment_as(WITNESS, squatted, by=honest)])
    ledger.put([ledger.enrolment_as(WITNESS, key, by=rogue) for key in (ledger.key, freed)])
    ledger.put([ledger.enrolment_as(CLIENT, key, by=honest) for key in (squatted, freed)])
    ledger.put([ledger.enrolment(promoted), ledger.enrolment(below, ALICE, by=promoted)])
    ledger.revoke(rogue, from_block=6)
    cases = [(ledger.key, None), (freed, None), (below, None)]
    cases += [(promoted, "revoked_key"), (squatted, "revoked_key")]
    first = len(ledger.blocks)
    for key, _ in cases:
        ledger.add(ALICE.call(key=key))
    found = {each["block"]: each["kind"] for each in ledger.run("audit").json()["findings"]}
    assert [found.get(first + n) for n in range(len(cases))] == [code for _, code in cases]
    with Stage(serve, tmp_path, tmp_path, ledger.save()[1]) as stage:
        for _ in ("from the blocks", "from its state"):
            stage.guard.start()
            link = stage.connect()
            assert [link.attempt(proposed(key)) for key, _ in cases] == [code for _, code in cases]


def test_a_guard_passes_an_unknown_key_before_its_rule(ledger, serve, tmp_path):
    ledger.trust["rules"][0]["from_block"] = 100
    ledger.revoke(ledger.key, from_block=2)
    with Stage(serve, tmp_path, tmp_path, ledger.save()[1]) as stage:
        stage.guard.start()
        link = stage.connect()
        assert link.write(proposed(new_key())) is None
        assert link.refusal_of(proposed(ledger.key)) == "revoked_key"


def against_later(ledger, *revocations):
    """Posts the revocations, and verifies against a new checkpoint."""
    ledger.put(revocations)
    assert ledger.checkpoint("later").returncode == 0
    return ledger.run("verify-receipt", "--checkpoint=later", "receipt")


def make_receipt(ledger, call):
    ledger.add_witness()
    assert (ledger.checkpoint().returncode, ledger.prove(call).returncode) == (0, 0)


def test_a_receipt_fails_against_a_checkpoint_that_revokes_its_key(ledger):
    ledger.add(call := ALICE.call(key=ledger.key))
    make_receipt(ledger, call)
    assert against_later(ledger, ledger.revocation(ledger.key, 3)).returncode == 0
    message = refusal(against_later(ledger, ledger.revocation(ledger.key, 2)))
    assert message.endswith("is revoked from block 2")


def test_or_revokes_it_from_the_block_of_its_rollup(ledger):
    call, rollup = ledger.rolled_up_call(ALICE, ledger.key)
    ledger.add(call)
    ledger.put([rollup])
    make_receipt(ledger, call)
    assert against_later(ledger, ledger.revocation(ledger.key, 4)).returncode == 0
    assert "from block 3" in refusal(against_later(ledger, ledger.revocation(ledger.key, 3)))


def test_or_revokes_its_issuer_from_the_block_of_the_enrolment(ledger):
    (key,) = ledger.enrol(ALICE, by=(issuer := ledger.issuer()))
    ledger.add(call := ALICE.call(key=key))
    make_receipt(ledger, call)
    assert against_later(ledger, ledger.revocation(issuer, 4)).returncode == 0
    assert "an issuer" in refusal(against_later(ledger, ledger.revocation(issuer, 3)))


def test_a_revocation_that_may_be_void_is_settled_by_a_new_receipt(ledger):
    issuer = ledger.issuer()
    ledger.add(call := ALICE.call(key=ledger.key))
    make_receipt(ledger, call)
    revocations = ledger.revocation(ledger.key, 1, by=issuer), ledger.revocation(issuer, 4)
    assert "does not show that to be void" in refusal(against_later(ledger, *revocations))
    (ledger.folder / "receipt").unlink()
    assert ledger.prove(call, "later").returncode == 0
    assert against_later(ledger, b"junk").returncode == 0
