"""`selvage load`, held against what the ledger and Fabric's own SDK say."""

import base64
import csv
import hashlib
import json
import signal

import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import load_der_public_key

from support.block_files import read_blocks
from support.guard import eventually
from support.paths import SELVAGE_BIN
from support.program import Program
from support.rollups import start_rolling

CREATE = ("asset", "CreateAsset", "{key}", "buyer", "{payload}")
BRIEFLY = ("--rate", "10", "--duration", "400ms")
PHASES = ("wait", "sign", "endorse", "commit")


@pytest.fixture
def client(selvage, network):
    return Program(*selvage.prefix, env={"SELVAGE_PROFILE": network.profile()})


@pytest.fixture
def load(tmp_path):
    def run(program, *words, code=0):
        result = program("load", "--json", "--samples", tmp_path / "samples.csv", *words)
        assert result.returncode == code, result.stdout + result.stderr
        with (tmp_path / "samples.csv").open(newline="") as file:
            return result.json(), list(csv.DictReader(file))

    return run


def stored(program, row):
    asset = json.loads(program.ok("query", "asset", "ReadAsset", row["key"]).stdout)
    return asset | {"data": base64.b64decode(asset["data"])}


def causes(report):
    return {failure["cause"]: failure["count"] for failure in report["failures"]}


def test_counts_what_the_blocks_hold_on_the_schedule_that_was_asked(client, network, load):
    report, rows = load(client, "--rate", "4,10", "--duration", "500ms", *CREATE)
    assert [float(row["scheduled_ms"]) for row in rows] == [0, 250, 500, 600, 700, 800, 900]
    assert [(step["asked_rate"], step["valid"]) for step in report["steps"]] == [(4, 2), (10, 5)]
    assert rows[6]["key"] == f"load{report['key_prefix'][-10:]}-0000006"
    blocks = {
        call.tx_id: block.number
        for block in read_blocks(network.ledger)
        for call in block.valid_calls
    }
    assert [blocks[row["tx_id"]] for row in rows] == [int(row["block"]) for row in rows]

    totals = [float(row["total_ms"]) for row in rows]
    assert totals == pytest.approx(
        [sum(float(row[f"{p}_ms"]) for p in PHASES) for row in rows], abs=0.01
    )
    latency = report["latency_ms"]["total"]
    assert (latency["p50"], latency["p95"]) == pytest.approx(
        (sorted(totals)[3], max(totals)), rel=1e-3
    )
    end_ms = max(1000, *(float(row["scheduled_ms"]) + float(row["total_ms"]) for row in rows))
    assert report["achieved_rate"] == pytest.approx(7000 / end_ms, rel=1e-3)


@pytest.mark.parametrize("kind", ["text", "binary", "unicode"])
def test_payloads_are_of_their_kind_and_come_back_whole(client, load, kind):
    _, rows = load(client, *BRIEFLY, "--payload-kind", kind, "--payload-bytes", 5003, *CREATE)
    payloads = [stored(client, row)["data"] for row in rows]
    assert [hashlib.sha256(data).hexdigest() for data in payloads] == [
        row["payload_sha256"] for row in rows
    ]
    assert ({len(data) for data in payloads}, len(set(payloads))) == ({5003}, 4)
    if kind == "binary":
        assert len(set(payloads[0])) == 256
    else:
        widths = {len(letter.encode()) for letter in payloads[0].decode()}
        assert widths == ({1} if kind == "text" else {1, 2, 3, 4})


def test_fills_slots_inside_text_and_leaves_other_braces(client, load, key):
    owner = '{"n":{number},"of":"{key}","{other}":{}}{'
    _, rows = load(
        client, *BRIEFLY, "--key-prefix", key, "asset", "CreateAsset", "{key}", owner, ""
    )
    assert stored(client, rows[2])["owner"] == f'{{"n":2,"of":"{key}-0000002","{{other}}":{{}}}}{{'


def test_signs_payloads_as_the_paper_does(consortium, load):
    consortium.api.create_key("paper", role=None, type="ecdsa-p256")
    call = ("asset", "CreateAsset", "{key}", "{signature} {public_key}", "{payload}")
    _, rows = load(consortium.run, *BRIEFLY, "--sign", "paper", "--sign-delay", "20ms", *call)
    asset = stored(consortium.run, rows[-1])
    signature, public_key = map(base64.b64decode, asset["owner"].split())
    load_der_public_key(public_key).verify(signature, asset["data"], ec.ECDSA(SHA256()))
    assert min(float(row["sign_ms"]) for row in rows) >= 20


def test_its_seals_pass_the_audit_in_both_modes(serve, consortium, load):
    start_rolling(serve, consortium)
    consortium.new_client("user1")
    for mode in ("inline", "rollup"):
        load(consortium.run, *BRIEFLY, "--seal", "user1", "--mode", mode, *CREATE)
    report = consortium.audit(consortium.run.ok("signer", "drain", "--json").json())
    assert (report["ok"], report["transactions"]["verified"]) == (True, 8)


def test_names_each_failure_by_its_phase_and_cause(consortium, load):
    report, rows = load(consortium.run, *BRIEFLY, "asset", "DeleteAsset", "{key}", code=1)
    assert (causes(report), report["achieved_rate"], report["latency_ms"]) == (
        {"endorse.rejected": 4},
        0,
        None,
    )
    assert "does not exist" in report["failures"][0]["message"]
    assert {(row["outcome"], row["total_ms"]) for row in rows} == {("endorse.rejected", "")}
    report, _ = load(consortium.run, *BRIEFLY, "--seal", "nobody", *CREATE, code=1)
    assert causes(report) == {"sign.not_found": 4}


def test_does_not_wait_for_room_beyond_its_limit(client, load):
    report, _ = load(
        client, "--rate", 100000, "--duration", "1ms", "--max-in-flight", 1, *CREATE, code=1
    )
    assert causes(report) == {"endorse.not_sent": 100 - report["valid"]}


def test_gives_up_what_a_slow_signer_has_made_overdue(consortium, load):
    consortium.api.create_key("paper", role=None, type="ecdsa-p256")
    slow = (
        "--sign=paper",
        "--sign-delay=100000us",
        "--timeout=1s",
        "--rate=2000",
        "--duration=100ms",
    )
    report, _ = load(consortium.run, *slow, *CREATE[:3], "{signature}", "", code=1)
    assert causes(report)["wait.timeout"] >= 200 - 8 * 12


def test_reports_what_it_had_sent_when_it_is_interrupted(serve, client, network, key):
    words = ("load", "--json", "--rate=10", "--duration=1h", f"--key-prefix={key}", *CREATE)
    service = serve.other(SELVAGE_BIN, *words, env=client.env)
    eventually(lambda: client("query", "asset", "ReadAsset", f"{key}-0000002").returncode == 0)
    assert service.stop(signal.SIGINT) == 3
    report = json.loads(service.stdout)
    assert f"interrupted after {report['valid']} of 36000 transactions" in service.stderr
    assert (report["ok"], report["failures"]) == (False, [])
    keys = (call.input for block in read_blocks(network.ledger) for call in block.valid_calls)
    assert sum(key.encode() in each for each in keys) == report["valid"]


def test_samples_that_are_lost_leave_the_figures_and_are_not_ok(client):
    result = client("load", "--json", "--samples", "/dev/full", *BRIEFLY, *CREATE)
    report = result.json()
    assert (result.returncode, report["ok"], report["valid"]) == (3, False, 4)
    assert "cannot write /dev/full: No space left" in report["error"]["message"]


def test_fabrics_own_sdk_counts_the_same_amid_conflicts(client, network, sdk, load, key):
    """With -s it prints both rates. They depend on two clocks, so nothing is asserted of them."""
    load(client, "--rate=30", "--duration=1s", f"--key-prefix={key}", *CREATE)
    height = len(list(read_blocks(network.ledger)))
    sdk.send("watch", start=height, prefix=key, until=f"{key}-end")
    call = (f"--key-prefix={key}", "--keys=30", "asset", "UpdateAsset", "{key}", "{payload}")
    report = client("load", "--json", "--rate=25", "--duration=4s", *call).json()
    client.ok("submit", "asset", "CreateAsset", f"{key}-end", "buyer", "")
    seen = sdk.node.receive()

    valid = [each for each in seen if each["code"] == 0]
    conflicts = {"commit.mvcc_read_conflict": sum(each["code"] == 11 for each in seen)}
    failed = causes(report)
    failed.pop("endorse.rejected", 0)  # two endorsers that read a key on either side of a write
    assert report["valid"] == len(valid) > 0
    assert failed == {cause: count for cause, count in conflicts.items() if count}, report[
        "failures"
    ]
    span_ms = valid[-1]["arrivedMs"] - min(each["sentMs"] for each in seen)
    print(
        f"{len(valid)} valid; a second: {report['achieved_rate']} by load, "
        f"{1000 * len(valid) / span_ms:.4f} by the SDK"
    )
