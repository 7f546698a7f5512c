"""The arithmetic of bench-crypto's report, on made-up turns."""

import runpy
from pathlib import Path

import pytest

report = runpy.run_path(str(Path(__file__).parents[2] / "bench/crypto/report.py"))


def summarise(ours, pqcrypto, aws_lc, operation="sign", key="expanded"):
    task = {"set": "ML-DSA-65", "operation": operation, "key": key, "count": 64}
    times = {"Selvage": ours, "pqcrypto-mldsa": pqcrypto, "aws-lc-sys": aws_lc}
    turns = [task | {"library": name, "us": us} for name in times for us in times[name]]
    (result,) = report["summarise"](turns)
    return result


def test_ratio_pairs_the_turns_of_each_round():
    result = summarise([10, 20, 40], [30, 80, 40], [99, 99, 99])
    assert (result.ratio, result.ratio_quartiles) == (3, (2, 3.5))
    assert result.us["Selvage"] == 20
    assert result.operations["Selvage"] == 192


def test_one_lucky_round_does_not_make_a_peer_the_faster():
    result = summarise([10, 10, 10], [1, 50, 50], [30, 30, 30])
    assert (result.faster_peer, result.ratio_quartiles) == ("aws-lc-sys", (3, 3))


@pytest.mark.parametrize(
    ("operation", "key", "least_us"),
    [("sign", "expanded", 170), ("verify", "expanded", 450), ("verify", "kept", 100)],
)
def test_target_is_met_from_its_ratio_up(operation, key, least_us):
    for peer_us, met in (least_us, True), (least_us - 0.1, False):
        assert summarise([100] * 2, [peer_us] * 2, [999] * 2, operation, key).met is met


def test_table_marks_a_missed_target():
    result = summarise([10, 10], [15, 15], [20, 20])
    *_, row = report["table"]("ML-DSA-65", [result], ["Selvage", "aws-lc-sys"])
    assert row == "| sign | expanded | 10.0 | 20.0 | **1.50** (1.50 to 1.50) | 1.7: **not met** |"
