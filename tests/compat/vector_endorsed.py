"""The vectors' member `endorsed`: transaction and endorsement seals, under a trust file of
version 2. What each ledger and receipt must come to is stated here, not computed."""

from dataclasses import replace

import yaml

from compat.vector_parts import CHANNEL, CONFIGURATION, GENESIS, TIME, block_file, seed_of
from support.made_up_witness import MadeUpWitness
from support.sealed_calls import ROLLED, Identity, SealedCall, effects_of, message, pem_of
from support.sealed_ledger import enrolment_by, record_by, rollup_by
from support.verifier.ledger import Audit
from support.verifier.records import CLIENT, ENDORSER, REVOCATION, WITNESS
from support.verifier.seal import transient_mac
from support.verifier.trust import Trust
from support.wire import field

KEYS = dict.fromkeys(("root 2", "bob", "peer 1", "peer 2"), "ml-dsa-44")
EXPIRES = TIME + 86400
CLERK = b'{"attrs":{"role":"clerk"}}'
START = [["configuration"], ["enrol"]]
STORY = [
    ["inline", "rolled up", "by a retired key", "excused"],
    ["other writes", "a third endorsement"],
    ["roll up", "enrol next"],
    ["revoke peer 2 from 5", "roll up as next"],
]
# The blocks that follow START; the counts of verified and pending; the findings.
LEDGERS = {
    "story": (STORY, (4, 0), [("bad_signature", 3), ("missing_seal", 3)]),
    "a transaction seal serves a rule on requests": ([["in requests"]], (1, 0), []),
    "a request seal serves no other": (
        [["a request seal in transactions"]],
        (0, 0),
        [("missing_seal", 2)],
    ),
    "a request seal is not displaced": ([["a request seal, and a claim"]], (1, 0), []),
    "junk is no seal, or an invalid one": (
        [["junk in requests"], ["junk in transactions"]],
        (0, 0),
        [("missing_seal", 2), ("invalid_seal", 3)],
    ),
    "spoilt endorsements": (
        [["unendorsed"], ["a place too many"], ["another answer"], ["two certificates"]],
        (0, 0),
        [("missing_seal", 2), ("invalid_seal", 3), ("wrong_response", 4), ("duplicate_signer", 5)],
    ),
    "wrong keys": (
        [["a client endorses"], ["another peer's key"], ["other attributes"]],
        (0, 0),
        [("unknown_key", 2), ("wrong_identity", 3), ("wrong_identity", 4)],
    ),
    "a seal of another channel": ([["for another channel"]], (0, 0), [("bad_signature", 2)]),
    "pending while any seal is": ([["rolled up"], ["roll up as alice"]], (0, 1), []),
    "overdue": (
        [["by a retired key"], ["enrol next"], ["roll up as alice"], ["excused"]],
        (1, 0),
        [("overdue_seal", 2)],
    ),
    "an endorser's revocation reaches back": (
        [["inline"], ["revoke peer 2 from 2"]],
        (0, 0),
        [("revoked_key", 2)],
    ),
    "one body in two versions": (
        [["enrol bob in version 1"], ["by bob"], ["!enrol bob in version 2"], ["by bob again"]],
        (1, 0),
        [("unknown_key", 3)],
    ),
}
# Of the ledger `story`.
RECEIPTS = {
    "inline": True,
    "rolled up": True,
    "by a retired key": True,
    "other writes": False,
    "a third endorsement": False,
}


class Cast:
    def __init__(self, keys):
        self.roots = [
            Identity("root", f"Org{n}MSP", keys[name]) for n, name in ((1, "root"), (2, "root 2"))
        ]
        self.alice = Identity("alice", key=keys["alice"], attributes=CLERK)
        self.bob = Identity("bob", key=keys["bob"])
        self.one, self.two = (Identity("peer", f"Org{n}MSP", keys[f"peer {n}"]) for n in (1, 2))
        self.heir = replace(self.two, key=keys["next"])
        self.witness = Identity("witness", key=keys["witness"])
        self.calls = {}

    def trust_file(self):
        rules = [
            {"chaincode": "requests"},
            {"chaincode": "transactions", "seals": "transactions"},
            {"chaincode": "asset", "seals": "everything"},
            {"chaincode": "adopted", "seals": "everything", "endorser_msp_ids": ["Org1MSP"]},
        ]
        roots = [
            {"msp_id": r.msp_id, "public_key": pem_of("PUBLIC KEY", r.key.der)} for r in self.roots
        ]
        terms = {"version": 2, "channel": CHANNEL, "genesis": GENESIS.hex()}
        terms |= {"rollup_deadline_blocks": 2, "rules": rules, "roots": roots}
        return yaml.safe_dump(terms, sort_keys=False)

    def call(self, name, chaincode="asset", args=("Create",), client=None, **options):
        fixed = {"channel": CHANNEL, "nonce": seed_of(f"nonce of {name}")[:24], "seconds": TIME}
        self.calls[name] = SealedCall(
            GENESIS, client or self.alice, chaincode, args, **fixed, **options
        )
        return self.calls[name]

    def put(self, name, *records):
        self.call(name, "selvage-registry", ("put", *records))

    def enrolment(self, holder, role, **options):
        (root,) = (each for each in self.roots if each.msp_id == holder.msp_id)
        return enrolment_by(root, holder, role, EXPIRES, genesis=GENESIS, **options)

    def rollup(self, holder, seal, predecessor=None):
        return rollup_by(holder, [seal], seal.digest[:16], predecessor, genesis=GENESIS)


def _calls(cast, transient):
    call, one, two = cast.call, cast.one, cast.two
    call("inline").endorse(one, two, transient=transient).seal()
    call("rolled up").endorse(one, mode=ROLLED).seal(ROLLED)
    call("by a retired key").endorse(two, mode=ROLLED).seal()
    call("excused", "adopted").endorse(replace(two, key=None), one).seal()
    call("in requests", "requests", is_init=True).seal()
    call("a request seal in transactions", "transactions").seal_request(ROLLED)
    call("a request seal, and a claim", "requests").seal_request().seal(ROLLED)
    for chaincode in ("requests", "transactions"):
        call(f"junk in {chaincode}", chaincode).tail = field(1001, "junk")
    for name in ("by bob", "by bob again"):
        call(name, "transactions", client=cast.bob).seal()

    endorsers = {
        "unendorsed": [],
        "a third endorsement": [one, two, Identity("other peer")],
        "two certificates": [one, replace(one, serial=2)],
        "a client endorses": [cast.alice],
        "another peer's key": [replace(one, name="other peer")],
    }
    for name, peers in endorsers.items():
        call(name).endorse(*peers, mode=ROLLED).seal(ROLLED)
    admin = replace(cast.alice, attributes=CLERK.replace(b"clerk", b"admin"))
    call("other attributes", "transactions", client=admin).seal(ROLLED)
    changed = call("other writes").endorse(one)
    changed.effects = effects_of(value="nylon")
    changed.seal()
    call("a place too many").endorse(one, mode=ROLLED).seal(ROLLED).tail = field(1002, b"")
    answered = call("another answer")
    answered.proposal_hash = bytes(32)
    answered.endorse(one, mode=ROLLED).seal(ROLLED)
    foreign = call("for another channel", "transactions")
    foreign.genesis = bytes(32)
    foreign.seal()


def _postings(cast):
    put, one, two = cast.put, cast.one, cast.two
    rolled, retired = cast.calls["rolled up"], cast.calls["by a retired key"]
    records = {
        "client": cast.enrolment(cast.alice, CLIENT),
        "endorser": cast.enrolment(one, ENDORSER),
    }
    put("enrol", *records.values(), cast.enrolment(two, ENDORSER))
    put("enrol next", cast.enrolment(cast.heir, ENDORSER))
    for version in (1, 2):
        put(f"enrol bob in version {version}", cast.enrolment(cast.bob, CLIENT, version=version))
    by_alice = cast.rollup(cast.alice, rolled.transaction_seal)
    put("roll up as alice", by_alice)
    put("roll up", by_alice, cast.rollup(one, *rolled.endorsement_seals))
    put("roll up as next", cast.rollup(cast.heir, *retired.endorsement_seals, two))
    for block in (2, 5):
        revocation = record_by(cast.roots[1], REVOCATION, two.key.id, block, genesis=GENESIS)
        put(f"revoke peer 2 from {block}", revocation)
    return records


def steps_of(seal, **covered):
    made = {"seal": seal.message, "digest": seal.digest, "signature": seal.signature}
    return covered | made | {"sealed": bytes(seal)}


def ledgers_of(table):
    return {
        name: {
            "blocks": START + blocks,
            **{"verified": verified, "classical": 0, "pending": pending},
            "findings": [{"kind": kind, "block": block} for kind, block in findings],
            **dict.fromkeys(("partial", "with_checkpoint"), False),
        }
        for name, (blocks, (verified, pending), findings) in table.items()
    }


def endorsed(keys, salt, entries):
    cast, transient = Cast(keys), transient_mac(salt, entries)
    _calls(cast, transient)
    records, inline = _postings(cast), cast.calls["inline"]
    envelopes = {"configuration": CONFIGURATION}
    envelopes |= {name: call.envelope for name, call in cast.calls.items()}
    audit = Audit(Trust(cast.trust_file()), block_file(START + STORY, envelopes))
    witness = MadeUpWitness(audit, cast.witness, cast.enrolment(cast.witness, WITNESS), TIME + 60)
    receipts = {
        name: {"valid": valid, "receipt": witness.receipt(cast.calls[name])}
        | ({"tx_id": cast.calls[name].tx_id} if valid else {})
        for name, valid in RECEIPTS.items()
    }
    spoilt = {
        "in version 1": ("inline", b"\n\x08\x02", b"\n\x08\x01"),
        "an endorser's hidden revocation": ("inline", message(0, 1, 5), message(0, 1, 6)),
    }
    receipts |= {
        name: {"valid": False, "like": like, "replace": [old, new]}
        for name, (like, old, new) in spoilt.items()
    }
    headers = {name: getattr(inline, name) for name in ("channel_header", "signature_header")}
    return {
        "genesis": GENESIS,
        "endorsement_seal": steps_of(
            inline.endorsement_seals[0], response=inline.response, endorser=cast.one.creator
        ),
        "transaction_seal": steps_of(
            inline.transaction_seal, payload=inline.payload, **headers, function=inline.function
        ),
        "trust": cast.trust_file(),
        "records": records,
        "envelopes": envelopes,
        "ledgers": ledgers_of(LEDGERS),
        "checkpoint": witness.checkpoint(),
        "receipts": receipts,
    }
