"""One table of calls, put before the guard, the audit, `verify-receipt` and the C API."""

import time
from dataclasses import dataclass, replace

import pytest

from cli.test_evidence_rules import ALICE, Ledger, new_key
from compat.vector_parts import inclusion_of, message
from support.api import api_driver
from support.guard_stage import Stage
from support.made_up_ledger import ROLLUP_MODE, Member
from support.proposal import Proposal
from support.scripted_ends import transaction
from support.verifier import CLIENT, key_id, merkle
from support.verifier.records import STATEMENT, WITNESS
from support.verifier.strict import NEVER, sha384
from support.wire import field, one

REVOKED_FROM = 1

# What the guard refuses with and what the audit finds, each under a rule and without one; and the
# words with which a receipt fails. `=` stands for the case's own name, and None for a pass.
TABLE = {
    "inline": ((None, None), (None, None), None),
    "rolled_up": ((None, None), (None, None), None),
    "by_successor": ((None, None), (None, None), None),
    "stale_seal": (("=", "="), (None, None), None),
    "missing_seal": (("=", None), ("=", None), " seal"),
    "invalid_seal": (("=", None), ("=", None), "malformed"),
    "bad_signature": (("=", None), ("=", None), "is not what key"),
    "unknown_key": (("=", None), ("=", None), "has no client enrolment"),
    "wrong_identity": (("=", "="), ("=", "="), "subject"),
    "expired_key": (("=", "="), ("=", "="), "expired at"),
    "revoked_key": (("=", "="), ("=", "="), "is revoked in block"),
    "forged_in_revoked_name": (("bad_signature", None), ("bad_signature", None), "is not what key"),
    "never_rolled_up": ((None, None), ("overdue_seal", None), "its roll-up is missing"),
    "by_stranger": ((None, None), ("overdue_seal", None), "may not prove the seals"),
    "wrong_channel": (("unknown_channel",) * 2, ("=", "="), "was made for channel"),
    "bad_namespace": ((None, None), ("=", "="), "which no chaincode can have"),
    "header_mismatch": ((None, None), ("=", None), "another creator or nonce"),
}


@dataclass
class Case:
    proposal: Proposal
    keys: tuple = ()  # those whose enrolments its receipt holds
    rollup: bytes = b""
    envelope: bytes = b""
    block: int = 0


class CaseLedger(Ledger):
    """A ledger with a call for each row, and a witness who writes a receipt for any of them."""

    def __init__(self, folder, selvage):
        super().__init__(folder, selvage)
        self.trust["rollup_deadline_blocks"] = 1
        self.witness, self.enrolled = new_key(), {}
        self.cases = self._cases()
        for case in self.cases.values():
            case.envelope = case.envelope or ALICE.envelope(case.proposal, "asset")
            case.block = len(self.blocks)
            self.add(case.envelope)
        self.rollups_block = len(self.blocks)
        self.put([case.rollup for case in self.cases.values() if case.rollup])
        self.add(ALICE.call("other"))

    def _enrolled(self, record_for, revoked_from=NEVER):
        key = new_key()
        self.enrolled[key] = (record_for(key), len(self.blocks), revoked_from)
        self.put([self.enrolled[key][0]])
        if revoked_from != NEVER:
            self.revoke(key, revoked_from)
        return key

    def _rolled_up(self, key, prover):
        proposal = Proposal.of(ALICE, "asset", ["Create"])
        seal = message(1, key_id(key.public_key()), ROLLUP_MODE)
        proposal = replace(proposal, input=proposal.input + field(1001, seal))
        digest = proposal.seal_digest
        proposal = replace(proposal, tail=field(3, field(1, key.sign(digest, b"selvage seal v1"))))
        if prover is None:
            return Case(proposal, (key,))
        if prover is key:
            return Case(proposal, (key,), self._rollup(key, [digest]))
        fields = (digest[:16], 1, b"", 1, merkle.root([digest]), key_id(key.public_key()))
        body = self._body(prover, message(*fields, first=4))
        rollup = message(2, 64, body, prover.sign(body, b"selvage rollup v2"), digest)
        return Case(proposal, (key, prover), rollup)

    def _cases(self):
        def sealed(key, by=ALICE, **options):
            return Case(Proposal.of(by, "asset", ["Create"], **options).sealed_with(key), (key,))

        def changed(case, old, new):
            spoilt = replace(case.proposal, input=case.proposal.input.replace(old, new))
            return replace(case, proposal=spoilt)

        good, successor = (self._enrolled(lambda key: self.enrolment(key, ALICE)) for _ in range(2))
        bobs = self._enrolled(lambda key: self.enrolment(key, Member("bob")))
        expired = self._enrolled(lambda key: self.enrolment_as(CLIENT, key, lasts_s=-60))
        revoked = self._enrolled(lambda key: self.enrolment(key, ALICE), REVOKED_FROM)
        abroad = Member()
        abroad.channel, abroad.creator = "other", ALICE.creator

        alias, mismatch = sealed(good), sealed(good)
        alias.envelope = ALICE.envelope(alias.proposal, "asset$$pdeals")
        nonce = one(mismatch.proposal.header, 2, 2)
        start, _, end = ALICE.envelope(mismatch.proposal, "asset").rpartition(nonce)
        mismatch.envelope = start + bytes(len(nonce)) + end
        seal_start = message(1, key_id(good.public_key()))
        return {
            "inline": sealed(good),
            "rolled_up": self._rolled_up(good, good),
            "by_successor": self._rolled_up(good, successor),
            "stale_seal": sealed(good, age_s=3600),
            "missing_seal": Case(Proposal.of(ALICE, "asset", ["Create"])),
            "invalid_seal": changed(
                sealed(good), seal_start + b"\x18\x01", seal_start + b"\x18\x09"
            ),
            "bad_signature": changed(sealed(good), b"Create", b"Delete"),
            "unknown_key": replace(sealed(new_key()), keys=()),
            "wrong_identity": sealed(bobs),
            "expired_key": sealed(expired),
            "revoked_key": sealed(revoked),
            "forged_in_revoked_name": changed(sealed(revoked), b"Create", b"Delete"),
            "never_rolled_up": self._rolled_up(good, None),
            "by_stranger": self._rolled_up(good, bobs),
            "wrong_channel": sealed(good, by=abroad),
            "bad_namespace": alias,
            "header_mismatch": mismatch,
        }

    def receipt(self, case):
        """Its trees hold only what this receipt needs."""
        vouched = [self.enrolled[key] for key in case.keys]
        if case.rollup:
            bare = case.rollup.removesuffix(field(5, one(case.rollup, 5)))
            vouched.append((bare, self.rollups_block, NEVER))
        standings = [leaf(one(record, 3), *numbers) for record, *numbers in vouched] or [bytes(64)]
        calls = [leaf(case.envelope, case.block, 1)]
        fields = (len(self.blocks), bytes(32), int(time.time()), 1, merkle.root(calls))
        fields += (len(standings), merkle.root(standings), sha384(b""))
        fields += (key_id(self.root.public_key()),)
        statement = self._record(STATEMENT, "checkpoint", message(*fields, first=4), self.witness)
        version = one(case.rollup, 1) if case.rollup else 1
        chain = self.enrolment_as(WITNESS, self.witness)
        content = message(version, statement, chain, case.envelope, case.block)
        for each, standing in zip(vouched, standings, strict=False):
            content += field(8, message(*each, inclusion_of(standing, standings)))
        path = self.folder / "receipt"
        path.write_bytes(b"selvage receipt\n" + content)
        return path


def leaf(hashed, first, second):
    return sha384(hashed) + first.to_bytes(8, "big") + second.to_bytes(8, "big")


@pytest.fixture(params=[0, 1], ids=["under a rule", "without one"])
def column(request):
    return request.param


@pytest.fixture
def ledger(column, tmp_path, selvage):
    made = CaseLedger(tmp_path, selvage)
    made.trust["rules"][0]["from_block"] = 1000 if column else 0
    return made


@pytest.fixture(params=["command", "library"])
def ask(request, selvage):
    if request.param == "library":
        return lambda *words: api_driver()(*words)
    return lambda command, *words: selvage(command, "--json", *words)


def expected(judge, column):
    codes = {name: row[judge][column] for name, row in TABLE.items()}
    return {name: name if code == "=" else code for name, code in codes.items()}


def test_the_guard(ledger, column, serve, tmp_path):
    wanted, got = expected(0, column), {}
    with Stage(serve, tmp_path, tmp_path, ledger.save()[1]) as stage:
        stage.guard.start()
        link = stage.connect()
        for name, case in ledger.cases.items():
            call = transaction(field(1, bytes(case.proposal)) + field(2, "unread"))
            # These two may read, and are refused only at a write.
            at_once = wanted[name] not in (None, "missing_seal", "unknown_channel")
            got[name] = link.attempt(call) if at_once else link.write(call)
    assert got == wanted


def test_the_audit(ledger, column, ask):
    report = ask("audit", *ledger.save()).json()
    names = {case.block: name for name, case in ledger.cases.items()}
    found = [(names[each["block"]], each["kind"]) for each in report["findings"]]
    assert sorted(found) == sorted(each for each in expected(1, column).items() if each[1])
    provable = [name for name, row in TABLE.items() if row[2] is None]
    assert report["transactions"]["verified"] == len(provable)


def test_receipts(ledger, ask):
    trust = ledger.save()[1]
    for name, (_, _, words) in TABLE.items():
        result = ask("verify-receipt", "--trust", trust, ledger.receipt(ledger.cases[name]))
        assert result.returncode == (1 if words else 0), (name, result.stdout)
        assert (words or ledger.cases[name].proposal.tx_id.decode()) in result.stdout, name
