"""Nothing that a member can get into a block makes an audit take its file for another channel's."""

import pytest

from support.block_files import VALIDATION_CODES, Block, read_blocks, write_mended
from support.classical import plain_audit
from support.made_up_ledger import MadeUpLedger, Member
from support.paths import RECORDED

BAD_PAYLOAD, TARGET_CHAIN_NOT_FOUND = 2, 13
NAMINGS = {"a node's": "blockfile_{:06}", "any": "part {}"}


class Stranger(Member):
    channel = "other"


def split(path, folder, starts, naming):
    """Cuts a block file before each of these blocks."""
    content, sizes = path.read_bytes(), [block.size for block in read_blocks(path)]
    offsets = [sum(sizes[:start]) for start in starts]
    folder.mkdir()
    for index, (start, end) in enumerate(zip(offsets, [*offsets[1:], None], strict=True)):
        (folder / naming.format(index)).write_bytes(content[start:end])
    return folder


@pytest.fixture
def ledger(tmp_path):
    """Block 2 has only invalid envelopes, one of another channel. Block 3 lacks its seal."""
    ledger = MadeUpLedger(tmp_path)
    ledger.add(Member().call("other"))
    ledger.add(b"\x0a\x01\xff\x12\x01!", Stranger().call())
    ledger.blocks[2].metadata[VALIDATION_CODES] = bytes([BAD_PAYLOAD, TARGET_CHAIN_NOT_FOUND])
    ledger.add(Member().call())
    return ledger


@pytest.mark.parametrize("naming", NAMINGS.values(), ids=NAMINGS)
@pytest.mark.parametrize("starts", [(0, 2), (0, 2, 3), (0, 1, 2, 3)])
def test_invalid_envelopes_hide_no_file(selvage, ledger, tmp_path, naming, starts):
    *trust, path = ledger.save()
    report = plain_audit(selvage, *trust, split(path, tmp_path / "files", starts, naming))
    assert (report["found"], report["noted"]) == ([("missing_seal", 3)], [])


@pytest.mark.parametrize("naming", NAMINGS.values(), ids=NAMINGS)
def test_an_orderers_envelopes_hide_no_file(selvage, ledger, tmp_path, naming):
    for block in ledger.blocks:
        block.metadata[VALIDATION_CODES] = b""
    files = split(ledger.save()[-1], tmp_path / "files", (0, 2), naming)
    report = plain_audit(selvage, "--channel", "mychannel", files)
    assert (report["height"], report["noted"]) == (4, ["no_validation_codes"])


@pytest.mark.parametrize("naming", NAMINGS.values(), ids=NAMINGS)
def test_a_file_that_continues_the_chain_is_read_whatever_it_says(
    selvage, ledger, tmp_path, naming
):
    ledger.blocks[3].envelopes = [Stranger().call("other")]
    *trust, path = ledger.save()
    report = plain_audit(selvage, *trust, split(path, tmp_path / "files", (0, 3), naming))
    assert report["found"] == [("wrong_channel", 3)]


@pytest.mark.parametrize("naming", NAMINGS.values(), ids=NAMINGS)
@pytest.mark.parametrize("starts", [(0, 2), (2,)], ids=["whole", "from a snapshot"])
def test_invalid_envelopes_bring_no_file_into_another_channel(
    selvage, outside_data, ledger, tmp_path, naming, starts
):
    class Intruder(Member):
        channel = "lab"

    ledger.blocks[2].envelopes[1] = Intruder().call()
    files = split(ledger.save()[-1], tmp_path / "files", starts, naming)
    report = plain_audit(selvage, "--channel", "lab", outside_data("ledgers/sealed"), files)
    assert (report["exit"], report["noted"]) == (0, ["other_channels"])


def test_invalid_envelopes_do_not_name_the_channel_of_a_late_start(selvage, ledger, tmp_path):
    report = plain_audit(selvage, split(ledger.save()[-1], tmp_path / "files", (2,), "part {}"))
    assert (report["channel"], report["found"]) == ("mychannel", [])


def test_a_second_copy_with_other_names_changes_nothing(selvage, tmp_path):
    parts = split(RECORDED / "ledger/blockfile_000000", tmp_path / "parts", (0, 4, 9), "part {}")
    assert plain_audit(selvage, parts, RECORDED / "ledger") == plain_audit(selvage, parts)


def test_the_shared_case(selvage, outside_data):
    case = outside_data("cases/hidden-file")
    report = plain_audit(selvage, "--trust", case / "trust.yaml", case / "ledger")
    assert (report["exit"], report["found"]) == (1, [("missing_seal", 4)])


def test_reads_a_file_whose_hashes_spell_text(selvage, tmp_path):
    path = write_mended([Block(0, 0, [b"try 46245573"], [])], tmp_path / "part")
    assert "try 46245573" in path.read_text(encoding="utf-8")
    assert plain_audit(selvage, tmp_path)["height"] == 1
