"""More writes and endorsers than a receipt shows, and more organisations than an audit names."""

import pytest

from limits.capped import MIB, assert_refused, command
from limits.table import past
from support.program import Program
from support.sealed_calls import message
from support.sealed_case import SealedCase, effects, namespace


@pytest.fixture
def case(tmp_path):
    (tmp_path / "case").mkdir()
    case = SealedCase(Program(*command(holding=256 * MIB)), tmp_path / "case")
    case.require("transactions")
    return case


@past("Receipts: Writes")
def test_writes(case, limit):
    written = effects(namespace("asset", [b""] * (limit.most + 1)))
    result = case.prove(case.call(case.alice, effects=written).seal(), "--json")
    assert_refused(result, limit, f"more than {limit.most} writes")


@past("Receipts: Endorsements")
def test_endorsements(case, limit):
    call = case.call(case.alice)
    call.endorsements = [b""] * (limit.most + 1)
    assert_refused(case.prove(call.seal(), "--json"), limit, f"more than {limit.most} endorsements")


@past("Files: A private value")
def test_a_private_value(case, limit):
    case.prove(case.call(case.alice).seal())
    with (case.folder / "value").open("wb") as file:
        file.truncate(limit.most + 1)
    claim = ("--collection", "deals", "--key", "bolt", "--value-file", file.name)
    assert_refused(case.verify("--json", *claim), limit, str(limit.most))


@past("Audit: Organisations whose excused")
def test_excused_organisations(case, limit):
    case.require("everything", endorser_msp_ids=["Org1MSP"])
    claims = [message(message(f"Junk{n}", "no certificate")) for n in range(limit.most + 1)]
    for start in range(0, len(claims), 64):
        call = case.call(case.alice)
        call.endorsements = claims[start : start + 64]
        case.add(call.seal().envelope)
    report = case.audit("--threads", 1)
    assert len(report["coverage"]["excused_endorsers"]) == limit.most
    assert report["transactions"]["excused_endorsements"] == limit.most + 1
