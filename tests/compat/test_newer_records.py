"""What a later release may put on a ledger. Junk stops nothing; an authority is heard."""

import pytest
import yaml
from cryptography.hazmat.primitives.asymmetric import mldsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from compat.vector_parts import message
from support.block_files import read_blocks
from support.follower import Follower
from support.guard import refusal_in
from support.guard_stage import Stage
from support.made_up_ledger import MadeUpLedger, Member
from support.msp import credential, write_msp
from support.proposal import Proposal
from support.scripted_deliver import ScriptedDeliver
from support.scripted_ends import transaction
from support.signer import public_der
from support.verifier import Verifier, key_id, merkle
from support.verifier.records import ENROLMENT, ISSUER, NAMES, REVOCATION, ROLLUP, WITNESS
from support.verifier.records import LAST_SECOND as FOR_EVER
from support.verifier.witnessed import check_checkpoint
from support.wire import field, one

NEWER = "is of version 2, and this Selvage reads up to version 1"
ED25519 = bytes.fromhex("302a300506032b6570032100") + bytes(32)


class Ledger(MadeUpLedger):
    """Alice's key is enrolled in block 1, and seals a write in block 2."""

    def __init__(self, folder):
        super().__init__(folder)
        self.alice = Member()
        (self.key,) = self.enrol(self.alice)
        self.sealed = self.alice.call(key=self.key)
        self.add(self.sealed)

    def record(self, kind, *values, version=2, by=None):
        by = by or self.root
        origin = (bytes.fromhex(self.trust["genesis"]), "Org1MSP", key_id(by.public_key()))
        body = message(*origin, *values)
        context = f"selvage {NAMES.get(kind, 'novelty')} v{version}".encode()
        return message(version, kind, body, by.sign(body, context))

    def post(self, *arguments, **options):
        self.put([self.record(*arguments, **options)])


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path)


def with_newer_seal(carrier):
    start = b"\xca\x3e\x16\x08"  # field 1001, its length, and the tag of its version
    return carrier.replace(start + b"\x01", start + b"\x02")


def audit(selvage, ledger):
    """The exit code, and what it says by kind. The other verifier must have the same findings."""
    _, trust, blocks = ledger.save()
    result = selvage("audit", "--json", "--trust", trust, blocks)
    report = result.json()
    found = [(each["kind"], each["block"]) for each in report["findings"]]
    assert Verifier(trust).audit(blocks).findings == found
    said = report["findings"] + report["notices"]
    return result.returncode, {each["kind"]: each["message"] for each in said}


@pytest.mark.parametrize(
    ("kind", "values", "options", "code", "reported", "text"),
    [
        (REVOCATION, ["news"], {}, 1, "newer_record", f"revocation {NEWER}; upgrade"),
        (ENROLMENT, ["news"], {"version": 3}, 1, "newer_record", "enrolment is of version 3, and"),
        (ENROLMENT, [ED25519, ISSUER, 1], {"version": 1}, 1, "newer_record", "not supported"),
        (
            ENROLMENT,
            [ED25519, WITNESS, 1],
            {"version": 1},
            0,
            "unsupported_record",
            "not supported",
        ),
        (ENROLMENT, [ED25519, 9, 1], {"version": 1}, 0, "unsupported_record", "unknown role 9"),
        (ROLLUP, ["news"], {"version": 3}, 0, "unsupported_record", "rollup is of version 3, and"),
        (9, ["news"], {"version": 1}, 0, "unsupported_record", "unknown kind 9"),
    ],
    ids=["revocation", "enrolment", "issuer's algorithm", "algorithm", "role", "roll-up", "kind"],
)
def test_the_audit_of_a_roots_record(selvage, ledger, kind, values, options, code, reported, text):
    ledger.post(kind, *values, **options)
    status, said = audit(selvage, ledger)
    assert (status, list(said)) == (code, [reported])
    assert text in said[reported]


def test_only_an_authoritys_newer_record_counts(selvage, ledger):
    ledger.post(REVOCATION, "news", by=ledger.key)
    renumbered = b"\x08\x02" + ledger.record(REVOCATION, bytes(16), version=1)[2:]
    ledger.put([renumbered, message(2, REVOCATION, "no origin", "no signature")])
    status, said = audit(selvage, ledger)
    assert (status, list(said)) == (0, ["unsupported_record"])
    assert f"no known authority signed it: the revocation {NEWER}" in said["unsupported_record"]


def test_junk_cannot_crowd_out_the_finding(selvage, ledger):
    ledger.put([message(2, REVOCATION, f"junk {number}", "none") for number in range(20)])
    ledger.post(REVOCATION, "news")
    assert "newer_record" in audit(selvage, ledger)[1]


def test_each_newer_record_of_an_authority_is_a_finding(selvage, ledger):
    ledger.post(REVOCATION, "news")
    ledger.post(ENROLMENT, "more news", version=3)
    assert "the enrolment is of version 3" in audit(selvage, ledger)[1]["newer_record"]


def test_a_newer_seal_is_named_as_such(selvage, ledger):
    ledger.add(with_newer_seal(ledger.alice.call(key=ledger.key)))
    assert audit(selvage, ledger) == (1, {"invalid_seal": f"the seal {NEWER}"})


def test_a_follower_reports_a_newer_record_once_and_goes_on(serve, ledger, tmp_path):
    ledger.post(REVOCATION, "junk", by=ledger.key)
    ledger.post(REVOCATION, "news")
    ledger.add(ledger.alice.call(key=ledger.key))
    trust = ledger.save()[1]
    blocks = list(read_blocks(tmp_path))
    write_msp(tmp_path / "msp", credential())
    with ScriptedDeliver() as peer:
        profile = {
            "peer": peer.address,
            "channel": "mychannel",
            "msp_id": "Org1MSP",
            "msp_dir": "msp",
        }
        (tmp_path / "profile.yaml").write_text(yaml.safe_dump(profile))
        files = ("--profile", tmp_path / "profile.yaml", "--state", tmp_path / "state")
        for height, reported in ((4, []), (5, ["newer_record"]), (6, [])):
            peer.have(blocks[:height])
            follower = Follower(serve, "--trust", trust, *files).await_height(height)
            assert [event["kind"] for event in follower.events("finding")] == reported
            assert follower.service.stop() == (1 if height > 4 else 0)


def test_after_a_newer_record_a_witness_signs_the_history_but_vouches_for_no_key(
    selvage, ledger, tmp_path
):
    ledger.post(REVOCATION, "news")
    witness = mldsa.MLDSA44PrivateKey.generate()
    pem = witness.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    terms = (public_der(witness.public_key()), WITNESS, FOR_EVER)
    (tmp_path / "key").write_bytes(pem)
    (tmp_path / "key.enrolment").write_bytes(ledger.record(ENROLMENT, *terms, version=1))
    _, trust, blocks = saved = ledger.save()
    selvage.ok("checkpoint", "--witness", "key", "--out", "signed", *saved, cwd=tmp_path)

    other = Verifier(trust).audit(blocks)
    statement = check_checkpoint(other, (tmp_path / "signed").read_bytes())
    leaf = other.keys.enrolments[0].record.body_hash + (1).to_bytes(8, "big") + bytes(8)
    assert statement.standings_root == merkle.root([leaf])
    words = ("--json", "--checkpoint", "signed", "--out", "receipt", one(ledger.sealed, 1, 1, 1, 5))
    error = selvage("prove", *words, *saved, cwd=tmp_path).json()["error"]
    assert (error["code"], NEWER in error["message"]) == ("unsupported", True)
    assert not (tmp_path / "receipt").exists()


def test_a_guard_refuses_seals_until_the_root_voids_a_newer_record(serve, ledger, tmp_path):
    issuer = mldsa.MLDSA44PrivateKey.generate()
    ledger.post(ENROLMENT, public_der(issuer.public_key()), ISSUER, FOR_EVER, version=1)
    ledger.post(REVOCATION, "junk", by=ledger.key)
    ledger.post(REVOCATION, "news", by=issuer)
    ledger.revoke(issuer, from_block=5)

    def sealed():
        proposal = Proposal.of(ledger.alice, "asset", ["Create"]).sealed_with(ledger.key)
        return transaction(field(1, bytes(proposal)) + field(2, "unread"))

    with Stage(serve, tmp_path, tmp_path, ledger.save()[1]) as stage:

        def restart_at(height):
            stage.registry.height = height
            stage.guard.start()
            return stage.connect()

        assert restart_at(5).write(sealed()) is None
        assert restart_at(6).refusal_of(sealed()) == "newer_record"
        assert f"revocation {NEWER}; upgrade" in stage.guard.service.stderr
        assert restart_at(5).refusal_of(sealed()) == "newer_record"  # its peer was rolled back
        assert restart_at(7).write(sealed()) is None


def test_a_guard_names_the_version_of_a_newer_seal(serve, ledger, tmp_path):
    proposal = bytes(Proposal.of(ledger.alice, "asset", ["Create"]).sealed_with(ledger.key))
    with Stage(serve, tmp_path, tmp_path, ledger.save()[1]) as stage:
        stage.guard.start()
        link = stage.connect()
        link.peer.send(transaction(field(1, with_newer_seal(proposal)) + field(2, "unread")))
        answer = one(link.peer.receive(), 3, 2).decode()
    assert refusal_in(answer) == ("invalid_seal", "no")
    assert f"the seal {NEWER}" in answer
