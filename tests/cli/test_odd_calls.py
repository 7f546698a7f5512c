"""Calls in forms that Fabric commits and a strict reader refuses. Any member can send them."""

import hashlib

import pytest

from support.audit_case import AuditCase, places, tx_id_of
from support.classical import Lab, Party, damaged
from support.made_up_ledger import MVCC_READ_CONFLICT, MadeUpLedger, Member
from support.proposal import Proposal
from support.verifier import Verifier
from support.wire import field, one

ALICE, BOB = Member(), Member("bob")
TAIL = b"\x18\x80\x00"  # field 3 is 0, and not in the fewest bytes
FORMS = ["tail", "payload", "header", "identity", "action", "endorsement", "two actions"]
# Whether Go decodes an envelope that ends so.
TAILS = {
    "padded": (TAIL, True),
    "a group": (b"\x1b\x08\x01\x1c", True),
    "the deepest groups": (b"\x1b" * 10001 + b"\x1c" * 10001, True),
    "deeper groups": (b"\x1b" * 10002 + b"\x1c" * 10002, False),
    "a group that another closes": (b"\x1b\x24", False),
    "field 0": (b"\x00\x00", False),
    "field 2^29": (b"\x80\x80\x80\x80\x10\x00", False),
    "65 bits": (b"\x18" + b"\x80" * 9 + b"\x02", False),
}


@pytest.fixture
def case(selvage, tmp_path):
    return AuditCase(selvage, tmp_path)


def found(case):
    """Kinds and blocks, once the independent verifier agrees."""
    findings = [place[:2] for place in places(case.audit()["findings"])]
    assert Verifier(case.path).audit(case.folder / "blockfile_000000").findings == findings
    return findings


def with_header(envelope, header):
    return field(1, field(1, header) + field(2, one(envelope, 1, 2))) + field(2, "signature")


def signed_call(form, creator, endorser, seen=b""):
    """`seen` is what the endorser saw beyond the request."""

    def odd(place):
        return TAIL if form == place else b""

    proposal = Proposal.of(creator, "other", ["linen"])
    channel_header, signature_header = (one(proposal.header, number) for number in (1, 2))
    asked = field(1, proposal.input)
    response = field(1, hashlib.sha256(channel_header + signature_header + asked + seen).digest())
    identity = endorser.creator + odd("identity")
    endorsement = field(1, identity) + field(2, endorser.sign(response + identity))
    parts = [field(1, response), field(2, endorsement + odd("endorsement"))]
    parts = parts if form == "two actions" else [b"".join(parts)]
    action = field(1, asked) + b"".join(field(2, part) for part in parts) + odd("action")
    header = field(1, channel_header)
    header += field(2, signature_header + (field(9, "more") if form == "header" else b""))
    data = field(1, field(1, signature_header) + field(2, action))
    payload = field(1, header) + field(2, data) + odd("payload")
    return field(1, payload) + field(2, creator.sign(payload)) + odd("tail")


@pytest.mark.parametrize("form", FORMS)
def test_classical_checks_an_odd_call_as_a_peer_does(selvage, tmp_path, form):
    (tmp_path / "blocks").mkdir()
    lab = Lab(selvage, tmp_path / "blocks")
    lab.configure()
    made = MadeUpLedger(tmp_path)
    made.trust |= {"genesis": lab.tip.hex(), "channel": Party.channel}
    trust = made.save()[:2]
    creator, endorser, orderer = (lab.members[part] for part in ("creator", "endorser", "orderer"))
    lab.add(signed_call(form, creator, endorser), orderers=[orderer])
    report = lab.audit(*trust)
    assert (report["exit"], report["found"]) == (0, [])
    assert report["signatures"] == {"creators": 1, "endorsers": 1, "orderers": 1}

    faults = {
        "untrusted_creator": signed_call(form, Party.root("Nobody").issue("mallory"), endorser),
        "bad_creator_signature": signed_call(form, damaged(creator), endorser),
        "bad_endorser_signature": signed_call(form, creator, damaged(endorser)),
        "unrelated_endorsement": signed_call(form, creator, endorser, seen=b"more"),
    }
    lab.add(*faults.values(), orderers=[orderer])
    assert lab.audit(*trust)["found"] == [(kind, 2) for kind in faults]


def test_a_call_that_cannot_be_read_at_all_is_a_finding_to_acknowledge(case):
    case.add(field(1, field(1, one(ALICE.call("other"), 1, 1))) + field(2, "signature"))
    assert found(case) == [("malformed_transaction", 1)]
    case.acknowledge()
    assert case.verdict().startswith("ok: 0 of 1 required seals are good")


@pytest.mark.parametrize("name", TAILS)
def test_an_invalid_call_spends_its_id_if_fabric_can_decode_it(case, name):
    tail, spends = TAILS[name]
    case.add((call := ALICE.call("other")) + tail, code=MVCC_READ_CONFLICT)
    case.add(call)
    assert found(case) == [("duplicate_tx_id", 2)] * spends


@pytest.mark.parametrize(
    ("before", "spends"),
    [(field(4, "other"), True), (field(4, b"\xff"), False), (field(3, b"\x08"), False)],
)
def test_so_does_one_with_an_odd_channel_header(case, before, spends):
    call = ALICE.call("other")
    header = field(1, before + one(call, 1, 1, 1)) + field(2, one(call, 1, 1, 2))
    case.add(with_header(call, header), code=MVCC_READ_CONFLICT)
    case.add(call)
    assert found(case) == [("duplicate_tx_id", 2)] * spends


@pytest.mark.parametrize("tails", [(TAIL, b""), (b"", TAIL), (TAIL, TAIL)])
def test_valid_odd_calls_commit_once(case, tails):
    call = ALICE.call("other")
    case.add(*(call + tail for tail in tails))
    assert places(case.audit()["findings"]) == [("duplicate_tx_id", 1, tx_id_of(call))]
    assert found(case) == [("duplicate_tx_id", 1)]


def test_an_odd_call_that_needs_no_seal_is_excused(case):
    exempt = [{"msp_id": "Org1MSP", "subject": "CN=bob"}]
    case.trust["rules"][0] |= {"exempt": exempt, "msp_ids": ["Org1MSP"]}
    case.add(BOB.call() + TAIL, Member("carol", "Org2MSP").call() + TAIL)
    assert found(case) == []
    assert case.verdict().endswith("to 1 chaincode need none, 1 as exempt, 1 by unlisted MSPs")
    case.add(ALICE.call() + TAIL)
    assert found(case) == [("malformed_transaction", 2)]


def test_an_exempt_sender_does_not_excuse_the_action_of_another(case):
    case.trust["rules"][0]["exempt"] = [{"msp_id": "Org1MSP", "subject": "CN=bob"}]
    case.add(with_header(ALICE.call(), one(BOB.call(), 1, 1)) + TAIL)
    assert found(case) == [("malformed_transaction", 1)]


@pytest.mark.parametrize(
    ("chaincode", "tail"), [("asset", TAIL), ("asset\0", b""), ("asset\0", TAIL)]
)
def test_the_verdict_counts_an_acknowledged_write_as_required_and_not_good(case, chaincode, tail):
    (key,) = case.enrol(ALICE)
    case.add(ALICE.call(key=key), ALICE.call(chaincode) + tail)
    case.acknowledge()
    assert case.verdict() == "ok: 1 of 2 required seals are good; 1 finding is acknowledged"
