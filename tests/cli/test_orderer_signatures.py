"""What every audit checks of Fabric's own signatures: no edit passes without an orderer's key."""

from copy import deepcopy
from dataclasses import replace

import pytest

from support.block_files import Block, Call, read_blocks, write_mended
from support.classical import Lab, Party, damaged, msp, plain_audit
from support.made_up_ledger import MadeUpLedger, Member
from support.orderer import Orderer
from support.paths import RECORDED

BLOCKS = list(read_blocks(RECORDED / "ledger"))
TIP = BLOCKS[-1].number


@pytest.fixture
def lab(selvage, tmp_path):
    lab = Lab(selvage, tmp_path)
    lab.configure()
    return lab


def outcome(lab):
    report = plain_audit(lab.selvage, lab.folder)
    return report["exit"], report["found"]


def edited(envelope):
    return envelope[:-1] + bytes([envelope[-1] ^ 1])


@pytest.mark.parametrize("options", [(), ("--trust", RECORDED / "trust.yaml"), ("--classical",)])
@pytest.mark.parametrize("number", [0, 1, 5, TIP])
def test_finds_an_edit_of_any_block_under_a_mended_chain(selvage, tmp_path, number, options):
    blocks = deepcopy(BLOCKS)
    blocks[number].envelopes[0] = blocks[number].envelopes[0].replace(b"mychannel", b"mychannal", 1)
    report = plain_audit(selvage, *options, write_mended(blocks, tmp_path / "blockfile_000000"))
    assert report["exit"] == 1
    assert ("bad_orderer_signature", TIP) in report["found"]


def test_finds_a_block_that_was_dropped_or_added(selvage, tmp_path):
    for order in (BLOCKS[:9] + BLOCKS[10:], [*BLOCKS, BLOCKS[-1]]):
        blocks = [replace(block, number=number) for number, block in enumerate(order)]
        report = plain_audit(selvage, write_mended(blocks, tmp_path / "ledger"))
        assert ("bad_orderer_signature", len(blocks) - 1) in report["found"]


@pytest.mark.parametrize(
    ("slot", "kind"), [(b"", "missing_orderer_signature"), (b"\xff", "bad_orderer_signature")]
)
def test_finds_a_stripped_signature(lab, slot, kind):
    lab.commit(slot=slot)
    assert outcome(lab) == (1, [(kind, 1)])
    lab.commit()  # which vouches for the block before it
    assert outcome(lab) == (0, [])


def test_takes_no_signature_but_an_orderers(lab):
    signers = (Party.root("OrdererMSP").issue("mallory"), lab.members["endorser"])
    for number, signer in enumerate(signers, 1):
        lab.commit(orderer=signer)
        assert outcome(lab) == (1, [("untrusted_orderer", number)])


def test_a_swapped_configuration_does_not_vouch_for_itself(lab):
    ca = Party.root("OrdererMSP")
    mallory = ca.issue("mallory")
    lab.configure(signer=mallory, orderer=msp(ca))
    lab.commit(orderer=mallory)
    assert outcome(lab) == (1, [("untrusted_orderer", 1)])


def test_follows_a_change_of_orderers(lab):
    ca = Party.root("OrdererMSP")
    successor, retired = ca.issue("successor"), ca.issue("retired")
    lab.configure(orderer=msp(ca, crls=[ca.revoke(retired)]))
    assert outcome(lab) == (0, [])
    lab.commit(orderer=successor)
    assert outcome(lab) == (0, [])
    lab.commit()
    assert outcome(lab) == (1, [("untrusted_orderer", 3)])
    lab.commit(orderer=retired)
    assert outcome(lab) == (1, [("revoked_orderer", 4)])


def test_needs_a_readable_ordering_service_and_no_other_organisation(lab):
    lab.configure(creator=b"\xff")
    lab.commit()
    assert outcome(lab) == (0, [])
    lab.configure(orderer=b"\xff")
    lab.commit()
    assert outcome(lab) == (1, [("malformed_configuration", 3)])


def test_one_good_signature_of_a_consenter_is_enough(lab):
    one, two = (lab.cas["orderer"].issue(name) for name in ("one", "two"))
    lab.configure(consenters=[one, two])
    lab.commit(orderers=[(1, damaged(one)), (7, one), (2, two)])
    assert outcome(lab) == (0, [])
    lab.commit(orderers=[(1, two), (2, one)])
    assert outcome(lab) == (1, [("bad_orderer_signature", 3)])
    lab.commit(orderers=[(7, one)])
    assert outcome(lab) == (1, [("untrusted_orderer", 4)])


def test_checks_both_sides_of_a_gap(lab):
    for _ in range(2):
        lab.commit(orderer=damaged(lab.members["orderer"]))
        lab.commit()
    lab.path(2).unlink()
    lab.path(4).unlink()
    found = [("missing_blocks", 2), ("bad_orderer_signature", 1), ("bad_orderer_signature", 3)]
    assert outcome(lab) == (1, found)


def test_accuses_no_orderer_that_a_missing_block_may_have_brought(lab):
    ca = Party.root("OrdererMSP")
    lab.configure(orderer=msp(ca))
    lab.commit(orderer=ca.issue("successor"))
    lab.path(1).unlink()
    report = plain_audit(lab.selvage, lab.folder)
    assert (report["found"], report["noted"]) == (
        [("missing_blocks", 1)],
        ["unknown_configuration"],
    )
    assert "configuration" in report["partial"]


def test_the_verdict_says_what_a_late_start_leaves_open(lab):
    lab.commit()
    assert "made-up orderer" not in plain_audit(lab.selvage, lab.folder)["verdict"]
    lab.path(0).unlink()
    stranger = Party.root("Nobody")
    lab.commit(orderer=stranger.issue("mallory"))
    assert "made-up orderer" in plain_audit(lab.selvage, lab.folder)["verdict"]
    lab.configure(orderer=msp(stranger))
    assert "made-up orderer" in plain_audit(lab.selvage, lab.folder)["verdict"]


def test_holds_a_late_start_to_the_certificate_that_the_signature_carries(lab):
    lab.path(0).unlink()
    lab.commit()
    report = plain_audit(lab.selvage, lab.folder)
    assert (report["exit"], report["noted"]) == (0, ["late_start", "unknown_configuration"])
    lab.commit(orderer=damaged(lab.members["orderer"]))
    assert outcome(lab) == (1, [("bad_orderer_signature", 2)])
    lab.commit(orderers=[(1, lab.members["orderer"])])  # a number names nobody here
    assert outcome(lab) == (3, [])


def test_says_that_nobody_signs_block_0(lab):
    report = plain_audit(lab.selvage, lab.folder)
    assert (report["exit"], report["noted"]) == (0, ["unsigned_genesis"])


def test_finds_a_block_0_that_is_no_configuration(selvage, tmp_path):
    block = Block(0, 0, [Member().call()], [b"", b"", b"\0"])
    report = plain_audit(selvage, write_mended([block], tmp_path / "ledger"))
    assert report["found"] == [("malformed_configuration", 0)]


def test_checks_the_longest_of_several_copies(selvage, tmp_path):
    blocks = deepcopy(BLOCKS)
    blocks[-1].envelopes[0] = edited(blocks[-1].envelopes[0])
    copies = (write_mended(BLOCKS[:-1], tmp_path / "a"), write_mended(blocks, tmp_path / "b"))
    assert plain_audit(selvage, *copies)["found"] == [("bad_orderer_signature", TIP)]


@pytest.mark.parametrize(
    ("sign", "kind"),
    [
        (None, "bad_orderer_signature"),
        (lambda _: b"", "missing_orderer_signature"),
        (Orderer("mallory").signatures, "untrusted_orderer"),
    ],
)
def test_nothing_is_signed_or_proven_over_an_edited_tip(selvage, tmp_path, sign, kind):
    def run(command, *args):
        return selvage(*command.split(), "--trust", "trust.yaml", *args, cwd=tmp_path)

    ledger = MadeUpLedger(tmp_path)
    selvage.ok("root", "create", "--out", tmp_path / "root.key")
    pin = {"msp_id": "Auditor", "public_key": (tmp_path / "root.pub").read_text()}
    ledger.trust["roots"].append(pin)
    call = Member().call(key=ledger.enrol(Member())[0])
    ledger.add(call)
    path = ledger.save()[-1]
    run("witness create", "--authority", "root.key", "--out", "w.key")
    assert run("checkpoint", "--witness", "w.key", "--out", "true", path).returncode == 0

    *earlier, tip = read_blocks(path)
    write_mended([*earlier, replace(tip, envelopes=[edited(call)], sign=sign)], path)
    for refused in (
        run("checkpoint", "--witness", "w.key", "--out", "new", path),
        run("prove", "--checkpoint", "true", "--out", "new", Call(call).tx_id, path),
    ):
        assert (refused.returncode, "the history is not sound" in refused.stderr) == (1, True)
        assert not (tmp_path / "new").exists()
    assert kind in run("checkpoint", "--witness", "w.key", "--out", "new", path).stderr
