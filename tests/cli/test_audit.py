"""`selvage audit` on ledgers that real Fabric wrote, as they are and as they get damaged."""

import hashlib
import json
import os
import random
import shutil
import threading

import pytest

from support.program import Program
from support.wire import varint

GOOD_TIP = "ba00545bfd2681a2453c26b281ea932fedf53bc40c5dd5a9091ab8df8fc4d371"
SNAPSHOT_TIP = "331a1c16f16eb7fbe13318e04e37f59fc199b4c72352680a4ca1995397f8371e"
FIRST_FILE = "blockfile_000000"
SNAPSHOT_NOTE = "bootstrappingSnapshot.info"


def read_varint(data, at):
    end = next(i for i in range(at, len(data)) if data[i] < 0x80) + 1
    return sum((byte & 0x7F) << 7 * i for i, byte in enumerate(data[at:end])), end


def split_records(data):
    """Each record of a block file, with the length in front of it."""
    records, at = [], 0
    while at < len(data):
        length, start = read_varint(data, at)
        records.append(data[at : start + length])
        at = start + length
    return records


def metadata_offset(record):
    """Where the part of a record starts that no hash covers."""
    _, at = read_varint(record, read_varint(record, 0)[1])
    for _ in range(2):
        at = sum(read_varint(record, at))
    count, at = read_varint(record, at)
    for _ in range(count):
        at = sum(read_varint(record, at))
    return at


def flipped(data, at, bit=0):
    return data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :]


def save(path, *parts):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(parts))
    return path


def kinds(entries):
    return [entry["kind"] for entry in entries]


def found(report):
    return [(finding["kind"], finding["block"]) for finding in report["findings"]]


@pytest.fixture
def audit(selvage):
    def run(*args, exits=0):
        result = selvage("audit", "--json", *args)
        assert result.returncode == exits, result.stdout + result.stderr
        report = result.json()
        assert report["ok"] is (exits == 0)
        return report

    return run


@pytest.fixture(scope="module")
def ledgers(outside_data):
    return outside_data("ledgers")


@pytest.fixture(scope="module")
def expected(ledgers):
    return json.loads((ledgers / "trade/expected.json").read_text())


@pytest.fixture(scope="module")
def records(ledgers):
    return split_records((ledgers / "trade/peer" / FIRST_FILE).read_bytes())


@pytest.fixture(scope="module")
def example_key(outside_data):
    return outside_data("vectors/rfc9881/ML-DSA-65.pub")


@pytest.fixture
def trust(expected, example_key, tmp_path):
    """Pins the trade channel. With `rules`, the YAML of its rules."""

    def write(rules=""):
        key = "".join(f"      {line}\n" for line in example_key.read_text().splitlines())
        text = (
            f"version: 1\nchannel: tradechannel\ngenesis: {expected['blocks'][0]['header_hash']}\n"
            f"roots:\n  - msp_id: Org1MSP\n    public_key: |\n{key}{rules}"
        )
        return save(tmp_path / "trust.yaml", text.encode())

    return write


def test_counts_a_peers_ledger_as_fabric_does(audit, ledgers, expected):
    report = audit(ledgers / "trade/peer" / FIRST_FILE)
    assert report["channel"] == expected["channel"]
    assert report["height"] == expected["height"]
    assert report["tip_hash"] == expected["last_header_hash"]
    nonzero = {name: count for name, count in report["transactions"].items() if count}
    assert nonzero == {"total": 56, "valid": 51, "invalid": 5, "unsealed": 51}
    assert report["findings"] == report["notices"] == []


def test_prints_a_summary(selvage, ledgers, expected):
    lines = selvage.ok("audit", ledgers / "trade/peer").stdout.splitlines()
    assert [line for line in lines if not line.startswith(" ")] == [
        "channel       tradechannel",
        "blocks        17 (0 to 16)",
        f"tip hash      {expected['last_header_hash']}",
        "transactions  56 (51 valid, 5 invalid)",
        "valid ones    51 unsealed",
        "seals         not checked: that takes --trust FILE",
        "caveats       No trust file was given, so no seal, key or rule was checked.",
        "result        ok: the hashes of 17 blocks were checked, and no seal, as there is no "
        "trust file",
    ]


def test_does_not_guess_validity_in_an_orderers_ledger(audit, ledgers, expected):
    report = audit(ledgers / "trade/orderer")
    assert report["tip_hash"] == expected["last_header_hash"]
    assert (report["transactions"]["valid"], report["transactions"]["unvalidated"]) == (0, 56)
    assert kinds(report["notices"]) == ["no_validation_codes"]


def test_reads_single_blocks(audit, ledgers, expected):
    for name, block in expected["single_blocks"].items():
        report = audit(ledgers / "trade" / name)
        assert (report["height"], report["tip_hash"]) == (block["number"] + 1, block["header_hash"])


def test_merges_overlapping_copies_and_takes_the_peers_codes(audit, ledgers):
    trade = ledgers / "trade"
    assert audit(trade, trade / "orderer", trade / "peer") == audit(trade / "peer")


def test_reads_fabrics_own_test_ledgers(audit, ledgers):
    good = audit(ledgers / "upstream-good")
    assert (good["first_block"], good["height"], good["tip_hash"]) == (0, 8, GOOD_TIP)
    late = audit(ledgers / "upstream-snapshot")
    assert (late["first_block"], late["height"], late["tip_hash"]) == (3, 7, SNAPSHOT_TIP)
    assert kinds(late["notices"]) == ["late_start"]


def test_ties_a_late_start_to_its_snapshot(audit, ledgers, tmp_path):
    blocks = split_records((ledgers / "upstream-snapshot" / FIRST_FILE).read_bytes())
    note = (ledgers / "upstream-snapshot" / SNAPSHOT_NOTE).read_bytes()
    save(tmp_path / SNAPSHOT_NOTE, note)
    save(tmp_path / FIRST_FILE, *blocks[1:])
    assert found(audit(tmp_path, exits=1)) == [("missing_blocks", 3)]
    save(tmp_path / FIRST_FILE, *blocks)
    save(tmp_path / SNAPSHOT_NOTE, flipped(note, 10))
    assert found(audit(tmp_path, exits=1)) == [("broken_chain", 3)]
    save(tmp_path / SNAPSHOT_NOTE, note[:10])
    assert f"{SNAPSHOT_NOTE} is damaged" in audit(tmp_path, exits=3)["error"]["message"]


def test_checks_seals_against_a_bare_key(audit, ledgers, example_key):
    assert audit(ledgers / "sealed")["transactions"]["unchecked"] == 7
    report = audit("--public", example_key, ledgers / "sealed", exits=1)
    assert (report["transactions"]["verified"], report["transactions"]["pending"]) == (4, 3)
    assert report["findings"] == []


def test_names_the_transaction_whose_signature_was_changed(audit, ledgers, example_key, tmp_path):
    blocks = split_records((ledgers / "sealed" / FIRST_FILE).read_bytes())
    signature_field = varint(1002 << 3 | 2) + varint(3309)
    blocks[11] = flipped(blocks[11], blocks[11].index(signature_field) + 100)
    report = audit("--public", example_key, save(tmp_path / FIRST_FILE, *blocks), exits=1)
    assert kinds(report["findings"]) == ["bad_data_hash", "altered_transaction", "bad_signature"]
    assert report["findings"][2]["block"] == 11
    assert report["findings"][2]["tx_id"].encode() in blocks[11]
    assert (report["transactions"]["verified"], report["transactions"]["rejected"]) == (3, 1)


def test_names_every_unsealed_write_to_a_protected_chaincode(audit, ledgers, expected, trust):
    def writes_assets(tx):
        return any(
            rwset["writes_incl_deletes"] or rwset["private_hashed_writes"]
            for rwset in tx.get("rwset", [])
            if rwset["namespace"] == "assets"
        )

    wanted = [
        ("missing_seal", block["number"], tx["tx_id"])
        for block in expected["blocks"][8:]
        for tx in block["transactions"]
        if tx["validation"] == "VALID" and writes_assets(tx)
    ]
    rules = "rules:\n  - chaincode: assets\n    from_block: 8\n"
    report = audit("--trust", trust(rules), ledgers / "trade", exits=1)
    assert wanted
    assert [(f["kind"], f["block"], f["tx_id"]) for f in report["findings"]] == wanted


def test_passes_with_a_trust_file_only_when_it_sees_everything(audit, ledgers, trust):
    path = trust()
    report = audit("--trust", path, ledgers / "trade/peer")
    assert report["trust_hash"] == hashlib.sha384(path.read_bytes()).hexdigest()
    for name, why in [("orderer", "validation codes"), ("7-mvcc-from-peer.block", "genesis")]:
        report = audit("--trust", path, ledgers / "trade" / name, exits=3)
        assert why in report["partial"]
        assert report["findings"] == []
    other = audit("--trust", path, ledgers / "sealed", exits=1)
    assert found(other) == [("wrong_genesis", 0), ("wrong_channel", 0)]


def test_changes_no_file(audit, ledgers, tmp_path):
    def state():
        files = sorted(path for path in tmp_path.rglob("*") if path.is_file())
        return [(path, path.stat().st_mtime_ns, path.read_bytes()) for path in files]

    data = (ledgers / "trade/peer" / FIRST_FILE).read_bytes()
    save(tmp_path / FIRST_FILE, data[:-9])  # which Fabric itself would truncate on opening
    before = state()
    audit(tmp_path)
    assert state() == before


def test_reads_many_files_in_any_order_with_few_descriptors(selvage, records, expected, tmp_path):
    paths = [save(tmp_path / f"part {i}", record) for i, record in enumerate(records)]
    random.Random(1).shuffle(paths)
    limited = Program("sh", "-c", 'ulimit -n 12 && exec "$@"', "sh", *selvage.prefix)
    report = limited.ok("audit", "--json", *paths).json()
    assert (report["blocks"], report["tip_hash"]) == (17, expected["last_header_hash"])


def test_names_gaps_and_disagreement(audit, records, expected, tmp_path):
    start = save(tmp_path / "start", *records[:5])
    end = save(tmp_path / "end", *records[7:])
    assert found(audit(end, start, exits=1)) == [("missing_blocks", 5)]

    fork = save(tmp_path / "the fork", flipped(records[4], metadata_offset(records[4]) - 1))
    report = audit(start, fork, exits=1)
    assert found(report) == [("conflicting_blocks", 4)]
    assert report["findings"][0]["tx_id"] == expected["blocks"][4]["transactions"][-1]["tx_id"]
    assert f"{start} and {fork}" in report["findings"][0]["message"]


def test_finds_its_way_in_a_peers_data_folder(audit, ledgers, records, trust, tmp_path):
    data = tmp_path / "production"
    chains = data / "ledgersData/chains/chains"
    save(chains / "tradechannel" / FIRST_FILE, *records[:9])
    save(chains / "tradechannel/blockfile_000001", *records[9:])
    save(chains / "tradechannel/blockfile_000002")
    save(chains / "tradechannel/._0.block", b"\0\5\x16\7 Mac OS X")
    save(data / "ledgersData/chains/index/000001.log", random.Random(1).randbytes(4096))
    os.mkfifo(data / "pipe")
    (data / "loop").symlink_to(data)
    (data / "dangling").symlink_to(data / "nowhere")
    assert audit(data)["height"] == 17

    shutil.copytree(ledgers / "sealed", chains / "lab", copy_function=shutil.copyfile)
    error = audit(data, exits=2)["error"]
    assert "several channels: lab, tradechannel" in error["message"]
    assert "--channel" in error["hint"]
    assert audit("--channel", "lab", data)["channel"] == "lab"
    report = audit("--trust", trust(), data)
    assert (report["channel"], kinds(report["notices"])) == ("tradechannel", ["other_channels"])
    assert "only of: lab, trade" in audit("--channel", "lib", data, exits=3)["error"]["message"]


def test_says_which_files_it_could_not_open(audit, records, tmp_path):
    save(tmp_path / FIRST_FILE, *records)
    # A link to itself is a file that not even root can open.
    (tmp_path / "closed").symlink_to("closed")
    notices = audit(tmp_path)["notices"]
    assert kinds(notices) == ["unreadable_files"]
    assert str(tmp_path / "closed") in notices[0]["message"]
    (tmp_path / "closed.block").symlink_to("closed.block")
    assert "closed.block" in audit(tmp_path, exits=3)["error"]["message"]


@pytest.mark.parametrize("kept", [1, 2, 3, 40, 69, 70, 200, -40, -1])
def test_takes_a_torn_last_record_for_what_it_is(audit, records, tmp_path, kept):
    report = audit(save(tmp_path / FIRST_FILE, *records[:16], records[16][:kept]))
    assert report["height"] == 16
    assert kinds(report["notices"]) == ["torn_tail"]
    assert f"offset {sum(map(len, records[:16]))}" in report["notices"][0]["message"]


@pytest.mark.parametrize("block", [5, 16])
@pytest.mark.parametrize("length", [0, 100, 1 << 20, 1 << 30, 1 << 62])
def test_takes_no_damaged_length_for_a_torn_record(audit, records, tmp_path, block, length):
    body = records[block][read_varint(records[block], 0)[1] :]
    path = save(
        tmp_path / FIRST_FILE, *records[:block], varint(length), body, *records[block + 1 :]
    )
    report = audit(path, exits=1)
    assert found(report) == [("damaged_file", block)]
    assert f"{path}, offset {sum(map(len, records[:block]))}" in report["findings"][0]["message"]


def test_sees_the_blocks_behind_two_damaged_lengths(audit, records, tmp_path):
    start = read_varint(records[5], 0)[1]
    header_and_count, rest = records[5][start : start + 68], records[5][start + 68 :]
    fake = varint(1 << 21) + header_and_count + varint(1 << 20) + rest
    report = audit(save(tmp_path / FIRST_FILE, *records[:5], fake, *records[6:]), exits=1)
    assert found(report) == [("damaged_file", 5)]


# Two hashes fill a record's first 76 bytes, but for these: lengths, counts and the hashes' ends.
HEADER_SEAMS = (*range(5), *range(35, 38), *range(68, 76))


@pytest.mark.parametrize(
    ("blocks", "header", "samples"),
    [([2], HEADER_SEAMS, 5), pytest.param([1, 2], range(76), 25, marks=pytest.mark.slow)],
    ids=["quick", "thorough"],
)
def test_notices_a_flipped_bit_anywhere_outside_the_metadata(
    audit, records, tmp_path, blocks, header, samples
):
    chosen = random.Random(1)
    for block in blocks:
        end = metadata_offset(records[block])
        for at in [*header, *chosen.sample(range(76, end), samples)]:
            damaged = records[:4]
            damaged[block] = flipped(records[block], at, chosen.randrange(8))
            assert audit(save(tmp_path / FIRST_FILE, *damaged), exits=1)["findings"]


def test_reads_a_file_that_is_being_appended_to(audit, records, tmp_path):
    path = save(tmp_path / FIRST_FILE, records[0])
    rest = b"".join(records[1:])
    go = threading.Semaphore(0)

    def append():
        with path.open("ab", buffering=0) as file:
            for start in range(0, len(rest), 20000):
                go.acquire(timeout=5)
                for at in range(start, start + 20000, 10):
                    file.write(rest[at : at + 10])

    writer = threading.Thread(target=append)
    writer.start()
    heights = []
    for _ in range(0, len(rest), 20000):
        go.release()
        heights.append(audit(path)["height"])
    writer.join()
    assert heights == sorted(heights)
    assert audit(path)["height"] == 17


def test_shows_text_from_the_ledger_as_text(selvage, records, expected, tmp_path):
    tx_id = expected["blocks"][2]["transactions"][0]["tx_id"].encode()
    hostile = records[2].replace(tx_id, b"\x1b[2J\n\xff" + tx_id[6:])
    path = save(tmp_path / FIRST_FILE, *records[:2], hostile)
    text = selvage("audit", path).stdout
    assert "bad_tx_id in block 2, transaction \\x1b[2J\\x0a\\xff" in text
    assert "\x1b" not in text
    assert "bad_tx_id" in kinds(selvage("audit", "--json", path).json()["findings"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("absent", None, "No such file"),
        ("notes.txt", b"hello\n", "neither a block nor a block file"),
        ("0.block", b'{"header": {"number": "0"}}' * 9, "decoded to JSON"),
        (FIRST_FILE, b"", "no whole block"),
    ],
)
def test_says_why_it_cannot_read_a_file(audit, tmp_path, name, content, cause):
    if content is not None:
        save(tmp_path / name, content)
    message = audit(tmp_path / name, exits=3)["error"]["message"]
    assert cause in message
    assert name in message


def test_says_where_blocks_are_when_a_folder_has_none(audit, tmp_path):
    assert "ledgersData/chains" in audit(tmp_path, exits=3)["error"]["hint"]


def test_refuses_a_pipe_without_waiting(audit, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in audit(tmp_path / "pipe", exits=3)["error"]["message"]


def test_refuses_trust_and_bare_keys_together(audit, tmp_path):
    report = audit("--trust", "a", "--public", "b", tmp_path, exits=2)
    assert "not both" in report["error"]["message"]
