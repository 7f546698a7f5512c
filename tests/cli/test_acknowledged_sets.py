"""One entry for many findings covers exactly those."""

import hashlib

import pytest
import yaml

from support.audit_case import AuditCase, places, tx_id_of
from support.made_up_ledger import MVCC_READ_CONFLICT, Member

ALICE = Member()


@pytest.fixture
def case(selvage, tmp_path):
    return AuditCase(selvage, tmp_path)


def add_unsealed(case, count=1001):
    case.add(*(ALICE.call() for _ in range(count)))


def entries(case):
    groups = yaml.safe_load(case.path.read_text())["acknowledged"]
    return [entry for group in groups for entry in group["findings"]]


def test_an_incident_takes_one_entry_and_every_report_names_it(case):
    add_unsealed(case)
    add_unsealed(case, 9)
    report = case.audit()
    assert case.acknowledge("--json", report=report).json()["added"] == 1010
    joined = b"".join(sorted(bytes.fromhex(each["fingerprint"]) for each in report["findings"]))
    digest = hashlib.sha384(joined).hexdigest()[:48]
    assert entries(case) == [
        {"kind": "missing_seal", "block": 1, "last_block": 2, "count": 1010, "fingerprint": digest}
    ]
    assert case.verdict().startswith("ok")
    assert case.verdict().endswith("1010 findings are acknowledged")
    title = "missing_seal 1010 times in blocks 1 to 2"
    assert title in case.run().stdout
    assert title in case.page()
    assert case.rows()[-1]["acknowledged"] == f"{title}: dealt with"
    again = case.acknowledge("--json", report=report).json()
    assert (again["added"], again["already_there"]) == (0, 1010)

    case.add(later := ALICE.call())
    assert places(case.audit()["findings"]) == [("missing_seal", 3, tx_id_of(later))]


def test_as_many_other_findings_are_not_covered(case):
    add_unsealed(case, 1002)
    case.blocks[1].metadata[2] = bytes([MVCC_READ_CONFLICT] + [0] * 1001)
    case.acknowledge()
    assert case.audit()["ok"]
    case.blocks[1].metadata[2] = bytes([0] * 1001 + [MVCC_READ_CONFLICT])
    report = case.audit()
    assert (report["finding_count"], len(report["unmatched_acknowledgements"])) == (1001, 1)


def test_a_later_finding_in_its_range_is_not_covered(case):
    first, second = case.enrol(ALICE, 2)
    case.add(*(ALICE.call(key=first) for _ in range(1001)), later := ALICE.call(key=second))
    case.revoke(first, 2)
    case.acknowledge()
    assert (case.audit()["ok"], case.audit()["transactions"]["verified"]) == (True, 1)
    case.revoke(second, 2)
    assert case.audit()["finding_count"] == 1002
    case.acknowledge("--tx", tx_id_of(later))
    assert case.verdict().endswith("1002 findings are acknowledged")


def test_a_new_set_does_not_reach_across_an_old_one(case):
    for _ in range(3):
        add_unsealed(case)
    case.acknowledge("--block", "2")
    case.acknowledge()
    assert [(each["block"], each["last_block"]) for each in entries(case)] == [
        (2, 2),
        (1, 1),
        (3, 3),
    ]
    assert case.audit()["ok"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("count: 1001", "count: 0", "a count above 0"),
        ("last_block: 1", "last_block: 0", "a last_block from its block on"),
        ("last_block: 1, ", "", "last_block"),
    ],
)
def test_half_a_set_is_refused(case, old, new, message):
    add_unsealed(case)
    case.acknowledge()
    case.path.write_text(case.path.read_text().replace(old, new))
    result = case.run()
    assert (result.returncode, message in result.stderr) == (3, True)


@pytest.mark.slow
def test_more_findings_than_a_report_lists_are_acknowledged_at_once(case):
    for _ in range(101):
        add_unsealed(case, 1000)
    report = case.audit()
    assert len(report["findings"]) < report["finding_count"] == 101_000
    assert case.acknowledge("--json", report=report).json()["added"] == 101_000
    assert case.audit()["ok"]
