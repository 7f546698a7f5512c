"""Ledgers that hold more than is checked or shown."""

import csv
import io
import shutil

import pytest

from limits.capped import MIB, assert_refused, capped
from limits.table import past
from support.block_files import Block, write_mended
from support.classical import Chain, Party, configuration, msp, transaction
from support.made_up_ledger import GENESIS, MadeUpLedger, Member
from support.sealed_ledger import SealedLedger
from support.sealed_updates import SealedUpdate
from support.wire import field


@past("Audit: A configuration's")
def test_consenters_of_a_configuration(here, limit):
    ca = Party.root("OrdererMSP")
    orderer = ca.issue("orderer")
    envelope = configuration(orderer, [], [msp(ca)], [orderer] * (limit.most + 1))
    Chain(here).add(envelope, orderers=[])
    result = capped("audit", "--json", "--classical", "--threads", 1, "0.block")
    assert_refused(result, limit, f"consenters; the limit is {limit.most}")


@past("Audit: An MSP's roots")
def test_roots_of_an_msp(here, limit):
    ca = Party.root("OrdererMSP")
    envelope = configuration(ca.issue("orderer"), [], [msp(*[ca] * (limit.most + 1))])
    Chain(here).add(envelope, orderers=[])
    result = capped("audit", "--json", "--classical", "--threads", 1, "0.block")
    assert_refused(result, limit, f"roots; the limit is {limit.most}")


@past("Audit: Endorsements of a call", "Audit: Signatures of a configuration update")
def test_sealed_signers(here, limit):
    ledger = SealedLedger(here)
    ledger.trust["rules"] = [{"whole_channel": True}]
    alice, peer = ledger.client("alice"), ledger.endorser("peer")
    for count in (limit.most, limit.most + 1):
        if "update" in limit.name:
            ledger.add(SealedUpdate(GENESIS, alice).sign(*[alice] * count).seal().configuration)
        else:
            ledger.add(ledger.call(alice).endorse(*[peer] * count).seal().envelope)
    report = capped("audit", "--json", "--threads", 1, *ledger.save()).json()
    (found,) = report["findings"]
    assert (report["transactions"]["verified"], f"`{found['kind']}`") == (1, limit.beyond)
    assert found["message"].endswith(f"the limit is {limit.most}")


@past("Audit: Findings in the summary")
def test_findings_in_the_summary(here, limit):
    most = limit.most
    ledger = write_mended([Block(0, 0, [b"\xff"] * (most + 7), [])], here / "blockfile_000000")
    result = capped("audit", "--threads", 1, ledger)
    assert result.stdout.count("in block 0") == most
    assert "more findings" in result.stdout


@pytest.mark.slow
@past("Inspect: Blocks listed")
def test_blocks_listed_as_json(here, limit):
    blocks = [Block(0, number, [], []) for number in range(limit.most + 1)]
    ledger = write_mended(blocks, here / "blockfile_000000")
    result = capped("inspect", "--json", ledger, holding=256 * MIB, cpu_s=20)
    assert_refused(result, limit, f"at most {limit.most} blocks")


@pytest.mark.slow
@past("Inspect: Transactions, arguments")
def test_items_that_are_inspected(here, limit):
    ledger = MadeUpLedger(here)
    ledger.add(Member().call(args=["a"] * limit.most))
    result = capped("inspect", "--json", "--block", 1, ledger.save()[-1], holding=256 * MIB)
    assert_refused(result, limit, f"more than {limit.most} transactions, arguments")


def classical_findings(here, definition, *blocks):
    """Of a channel with one MSP. Each block is its one transaction and its orderers."""
    chain = Chain(here / "chain")
    chain.folder.mkdir()
    chain.add(configuration(blocks[0][1][0], [definition], [definition]), orderers=[])
    for envelope, orderers in blocks:
        chain.add(envelope, orderers=orderers)
    words = ("audit", "--json", "--classical", "--threads", 1, "chain")
    return capped(*words, holding=32 * MIB).json()["findings"]


@past("Audit: Certificates in a chain")
def test_namesakes_in_a_chain(here, limit):
    def lineage(name, namesakes):
        cas = [Party.root("Org1MSP", name)]
        for _ in range(namesakes):
            cas.append(cas[-1].issue(name, names_issuer=False, ca=True))
        return cas

    longest, beyond = lineage("one", limit.most), lineage("other", limit.most + 1)
    definition = msp(longest[0], beyond[0], intermediates=longest[1:] + beyond[1:])
    node = longest[-1].issue("node")
    blocks = [(transaction(user, node), [node]) for user in (node, beyond[-1].issue("user"))]
    findings = classical_findings(here, definition, *blocks)
    assert [(each["kind"], each["block"]) for each in findings] == [("untrusted_creator", 2)]


@pytest.mark.slow
@past("Audit: A block's signatures")
def test_signatures_and_endorsements(here, limit):
    ca = Party.root("Org1MSP")
    crowd = [ca.issue("node")] * (limit.most + 1)
    findings = classical_findings(here, msp(ca), (transaction(crowd[0], *crowd), crowd))
    assert [each["kind"] for each in findings] == [
        "bad_orderer_signature",
        "bad_endorser_signature",
    ]
    assert all(f"more than {limit.most}" in each["message"] for each in findings)


def junk(here, count):
    """The arguments that audit a ledger with that many findings."""
    ledger = MadeUpLedger(here)
    ledger.add(*[field(1, "x") + field(2, "y")] * count)
    return ledger.save()


def page_of(here, *arguments, **caps):
    capped("audit", "--threads", 1, "--html", "page.html", *arguments, **caps)
    return (here / "page.html").read_text()


@pytest.mark.slow
@past("Audit: Findings in the JSON")
def test_findings_in_the_json(here, limit):
    arguments = junk(here, limit.most + 107)
    report = capped("audit", "--json", "--threads", 1, *arguments, holding=192 * MIB).json()
    assert len(report["findings"]) == limit.most + 100
    assert report["transactions"]["total"] > limit.most + 107


@past("Audit: Findings of each kind")
def test_findings_on_the_page(here, limit):
    page = page_of(here, *junk(here, limit.most + 7))
    assert page.count("<div class=finding>") == limit.most
    assert "And 7 more" in page


@past("Audit: Notices on the page")
def test_notices_on_the_page(here, limit):
    for number in range(limit.most + 7):
        (here / f"copies/{number}").mkdir(parents=True)
        torn = shutil.copyfile("ledger/blockfile_000000", f"copies/{number}/blockfile_000000")
        with open(torn, "ab") as file:
            file.write(b"\x7f\x01")
    page = page_of(here, "copies", holding=64 * MIB)
    assert page.count("<li>torn_tail") == limit.most
    assert "And 7 more" in page


@pytest.mark.slow
@past("Audit: Enrolments on the page")
def test_enrolments_on_the_page(here, limit):
    ledger = MadeUpLedger(here)
    for _ in range(limit.most // 100):
        ledger.enrol(Member(), 100)
    ledger.enrol(Member(), 7)
    page = page_of(here, *ledger.save(), holding=128 * MIB, cpu_s=30)
    assert f"{limit.most + 7:,} enrolments" in page
    assert "And 7 more" in page


@past("Audit: Text in a cell")
def test_text_in_a_cell(here, limit):
    ledger = MadeUpLedger(here)
    ledger.add(*(Member().call(function="a" * size) for size in (limit.most, limit.most + 1)))
    result = capped("audit", "--threads", 1, "--list", "-", *ledger.save())
    *_, whole, cut = (each["function"] for each in csv.DictReader(io.StringIO(result.stdout)))
    assert (whole, cut) == ("a" * limit.most, whole + "...")
