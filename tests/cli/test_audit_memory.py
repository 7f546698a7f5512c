"""An audit keeps only so many keys expanded, however many have sealed."""

import json

from support.made_up_ledger import MadeUpLedger, Member
from support.paths import OPTIMISED
from support.program import Program

KEYS = 2500
EXPANDED_KEY_KIB = 22  # of ML-DSA-44


def peak_kib(ledger):
    report = ledger.folder / "peak"
    meter = Program(OPTIMISED / "bench/audit/bench_audit_meter", report, OPTIMISED / "selvage")
    verified = meter.ok("audit", "--json", *ledger.save()).json()["transactions"]["verified"]
    return verified, json.loads(report.read_text())["peak_bytes"] / 1024


def test_keys_that_have_sealed_twice_do_not_all_stay_expanded(tmp_path):
    ledger, member = MadeUpLedger(tmp_path), Member()
    keys = [key for _ in range(KEYS // 100) for key in ledger.enrol(member, 100)]
    _, at_first = peak_kib(ledger)
    for start in range(0, KEYS, 50):
        ledger.add(*(member.call(key=key) for key in keys[start : start + 50] for _ in range(2)))
    verified, at_last = peak_kib(ledger)
    assert verified == 2 * KEYS
    assert at_last - at_first < KEYS * EXPANDED_KEY_KIB * 0.8
