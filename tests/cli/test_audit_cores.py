"""An audit works ahead on several cores, and must come to what one core would, block by block."""

import pytest

from support.made_up_ledger import MadeUpLedger, Member

THREADS = (1, 2, 7)


def audits(selvage, ledger):
    arguments = ledger.save()
    first, *others = (selvage("audit", "--json", "--threads", n, *arguments) for n in THREADS)
    assert [other.stdout for other in others] == [first.stdout] * len(others)
    report = first.json()
    return report["transactions"], [(found["block"], found["kind"]) for found in report["findings"]]


def test_keys_count_from_their_block_whatever_was_read_ahead(selvage, tmp_path):
    ledger, alice = MadeUpLedger(tmp_path), Member()
    (key,) = ledger.enrol(alice)
    enrolment = ledger.blocks.pop().envelopes
    ledger.add(alice.call(key=key))
    ledger.add(alice.call(key=key), *enrolment)
    ledger.add(*(alice.call(key=key) for _ in range(40)))
    ledger.revoke(key, from_block=5)
    ledger.add(alice.call(key=key))
    counts, found = audits(selvage, ledger)
    assert (counts["verified"], found) == (41, [(1, "unknown_key"), (5, "revoked_key")])


@pytest.mark.parametrize("bad", [0, 3, 15, 16, 39])
def test_one_bad_signature_spoils_no_neighbour_in_a_later_batch(selvage, tmp_path, bad):
    ledger, alice = MadeUpLedger(tmp_path), Member()
    (key,) = ledger.enrol(alice)
    ledger.add(alice.call("other", args=[bytes(5 << 20)]))
    calls = [alice.call(key=key, args=["linen"]) for _ in range(40)]
    calls[bad] = calls[bad].replace(b"linen", b"nylon")
    ledger.add(*calls)
    counts, found = audits(selvage, ledger)
    assert (counts["verified"], found) == (39, [(3, "bad_signature")])


def test_a_block_larger_than_the_look_ahead_has_its_records_read_first(selvage, tmp_path):
    ledger, alice = MadeUpLedger(tmp_path), Member()
    (key,) = ledger.enrol(alice)
    enrolment = ledger.blocks.pop().envelopes
    filler = (alice.call("other") for _ in range(4200))
    ledger.add(alice.call(key=key), *filler, *enrolment, alice.call(key=key), alice.call())
    for _ in range(1100):
        ledger.add(alice.call("other"))
    counts, found = audits(selvage, ledger)
    assert (counts["verified"], counts["valid"], found) == (2, 5305, [(1, "missing_seal")])
