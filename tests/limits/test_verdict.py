"""More findings than can be acknowledged, and more chaincodes than a verdict counts."""

import json
from pathlib import Path

from limits.capped import MIB, assert_refused, capped
from limits.table import past
from support.made_up_ledger import MadeUpLedger, Member

ACKNOWLEDGE = ("trust", "acknowledge", "--json", "--reason", "why", "--report")


def with_entries(count, reason="why"):
    entries = "".join(
        f"    - {{kind: missing_seal, block: {n}, tx_id: {n:064x}, fingerprint: {n:048x}}}\n"
        for n in range(count)
    )
    group = f"\nacknowledged:\n  - reason: {reason}\n    findings:\n{entries}"
    Path("changed").write_text(Path("trust").read_text() + group)
    return capped("trust", "show", "--json", "changed", holding=64 * MIB)


@past("YAML: Acknowledged findings")
def test_entries(limit):
    assert len(with_entries(limit.most).json()["acknowledged"]) == limit.most
    assert_refused(with_entries(limit.most + 1), limit, f"the limit is {limit.most}")


@past("YAML: The reason")
def test_a_reason(limit):
    assert with_entries(1, "x" * limit.most).returncode == 0
    assert_refused(with_entries(1, "x" * (limit.most + 1)), limit, f"the limit is {limit.most}")


@past("Audit: A report that")
def test_a_saved_report(limit):
    with open("report", "wb") as file:
        file.truncate(limit.most + 1)
    assert_refused(capped(*ACKNOWLEDGE, "report", "trust"), limit, str(limit.most))
    Path("report").write_text(json.dumps([0] * 2_000_001))
    assert_refused(capped(*ACKNOWLEDGE, "report", "trust", holding=32 * MIB), limit, "2000000")


@past("Audit: Chaincodes that the verdict")
def test_chaincodes(here, limit):
    ledger, alice = MadeUpLedger(here), Member()
    ledger.add(*(alice.call(f"junk{n}") for n in range(limit.most + 1)))
    result = capped("audit", "--json", "--threads", 1, *ledger.save(), holding=32 * MIB)
    assert f"{limit.most + 1} writes to more than {limit.most} chain" in result.json()["verdict"]
