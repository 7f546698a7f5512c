"""Any member can post junk, or a true record again. That must neither accuse nor hide."""

import os

import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa

from support.audit_case import AuditCase
from support.made_up_ledger import MVCC_READ_CONFLICT, Member
from support.verifier import Verifier

ALICE = Member()


@pytest.fixture
def case(selvage, tmp_path):
    return AuditCase(selvage, tmp_path)


def found(case):
    return [(each["kind"], each["block"]) for each in case.audit()["findings"]]


def found_independently(case):
    return Verifier(case.path).audit(case.folder / "blockfile_000000").findings


def test_a_copy_of_a_rival_rollup_is_nothing_new(case):
    (key,) = case.enrol(ALICE)
    series = os.urandom(16)
    rivals = [case.rollup(key, 1, series) for _ in range(3)]
    for rollup in rivals:
        case.put([rollup])
    case.acknowledge()
    case.put(rivals)
    assert found(case) == []
    assert found_independently(case) == [("conflicting_rollup", 3), ("conflicting_rollup", 4)]
    case.put([case.rollup(key, 1, series)])
    assert found(case) == [("conflicting_rollup", 6)]


@pytest.mark.parametrize(("from_block", "findings"), [(3, []), (2, [("revoked_rollup", 4)])])
def test_a_stranded_rollup_accuses_only_a_key_that_was_revoked_by_then(case, from_block, findings):
    (key,) = case.enrol(ALICE)
    case.put([rollup := case.rollup(key, 1)], code=MVCC_READ_CONFLICT)
    case.revoke(key, from_block)
    case.put([rollup])
    assert found(case) == found_independently(case) == findings


def test_neither_junk_nor_copies_hide_a_revocation_by_a_revoked_issuer(case):
    case.put([case.enrolment(issuer := mldsa.MLDSA44PrivateKey.generate())])
    first, second = case.enrol(ALICE, 2)
    case.put([b"junk %d" % n for n in range(10)])
    case.revoke(issuer, 4)
    case.put([case.revocation(first, 5, by=issuer)] * 101)
    case.put([case.revocation(second, 5, by=issuer)[:-8] + bytes(8)])
    case.revoke(second, 5, by=issuer)
    notices = [each["message"] for each in case.audit()["notices"]]
    shown = [message.split(",")[0] for message in notices if message.endswith("is revoked")]
    assert shown == ["a record in block 5", "a record in block 7"]
