"""A transaction seal says whether its call initialises a chaincode, since a token's scope goes by
that. Whoever tells the signer otherwise gets a seal that nobody accepts."""

from support.sealed_ledger import SealedLedger
from support.verifier import Verifier


def test_a_seal_must_be_right_about_is_init(selvage, tmp_path):
    ledger = SealedLedger(tmp_path)
    alice, peer = ledger.client("alice"), ledger.endorser("peer")
    expected = {}
    for is_init in (False, True):
        for told in (False, True):
            call = ledger.call(alice, is_init=is_init).endorse(peer)
            call.is_init = told
            ledger.add(call.seal().envelope)
            expected[call.tx_id] = "verified" if told == is_init else "bad_signature"

    _, trust, blocks = ledger.save()
    verdicts = Verifier(trust).audit(blocks).verdicts
    assert {tx_id: verdicts[tx_id] for tx_id in expected} == expected
    report = selvage("audit", "--json", *ledger.save()).json()
    found = {finding["tx_id"]: finding["kind"] for finding in report["findings"]}
    assert found == {tx_id: kind for tx_id, kind in expected.items() if kind != "verified"}
    assert report["transactions"]["verified"] == 2
