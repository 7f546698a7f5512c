"""What keeps a transaction off the ledger, or makes it invalid there."""

import pytest

from support.node import GatewayError

VALID = 0
DUPLICATE_TXID = 9
ENDORSEMENT_POLICY_FAILURE = 10
MVCC_READ_CONFLICT = 11
PHANTOM_READ_CONFLICT = 12

FAILED_PRECONDITION = 9
ABORTED = 10


@pytest.mark.parametrize("before", [0, 1], ids=["absent key", "present key"])
def test_the_second_of_two_increments_conflicts(sdk, key, before):
    if before:
        sdk.transact("increment", key)
    first, second = sdk.endorse("increment", key), sdk.endorse("increment", key)
    assert sdk.submit(first)["code"] == VALID
    assert sdk.submit(second)["code"] == MVCC_READ_CONFLICT
    assert sdk.evaluate("get", key) == str(before + 1)


@pytest.mark.parametrize("change", [("remove",), ("put", "1")], ids=["deleted", "same value"])
def test_a_read_conflicts_with_any_later_write(sdk, key, change):
    sdk.transact("put", key, "1")
    stale = sdk.endorse("increment", key)
    sdk.transact(change[0], key, *change[1:])
    assert sdk.submit(stale)["code"] == MVCC_READ_CONFLICT
    assert sdk.evaluate("get", key) != "2"


def test_blind_writes_do_not_conflict(sdk, key):
    first, second = sdk.endorse("put", key, "a"), sdk.endorse("put", key, "b")
    assert [sdk.submit(first)["code"], sdk.submit(second)["code"]] == [VALID, VALID]
    assert sdk.evaluate("get", key) == "b"


@pytest.mark.parametrize(
    ("suffix", "value", "code"),
    [
        ("0000x", "y", PHANTOM_READ_CONFLICT),
        ("0005", "y", PHANTOM_READ_CONFLICT),
        ("0001", "y", PHANTOM_READ_CONFLICT),
        ("0001", None, PHANTOM_READ_CONFLICT),
        ("0009", "y", VALID),
    ],
    ids=["inserted", "appended", "changed", "deleted", "at the range's end"],
)
def test_a_range_must_be_unchanged(sdk, key, suffix, value, code):
    sdk.transact("putMany", key, 2)
    counting = sdk.endorse("countInto", key, f"{key}0009", f"{key}z")
    if value:
        sdk.transact("put", key + suffix, value)
    else:
        sdk.transact("remove", key + suffix)
    assert sdk.submit(counting)["code"] == code


@pytest.mark.parametrize(("suffix", "code"), [("0000", PHANTOM_READ_CONFLICT), ("0140", VALID)])
def test_an_abandoned_range_depends_only_on_what_was_fetched(sdk, key, suffix, code):
    sdk.transact("putMany", key, 150)
    first = sdk.endorse("firstInto", key, f"{key}9", f"{key}z")
    sdk.transact("remove", key + suffix)
    assert sdk.submit(first)["code"] == code


def test_a_resubmitted_envelope_is_stored_as_a_duplicate(sdk, key):
    done = sdk.transact("put", key, "first")
    later = sdk.transact("put", key, "second")
    status = sdk.submit(done)
    assert (status["code"], status["block"]) == (VALID, done["block"])  # that of the first time
    [block] = sdk.blocks(later["block"] + 1)
    assert (block["txIds"], block["codes"]) == ([done["txId"]], [DUPLICATE_TXID])
    assert sdk.evaluate("get", key) == "second"


def test_refuses_a_proposal_whose_id_is_on_the_ledger(sdk, key):
    done = sdk.transact("put", key, "x")
    with pytest.raises(GatewayError, match=f"duplicate transaction found .{done['txId']}"):
        sdk.evaluate(proposal=done["proposal"])


@pytest.mark.parametrize(
    ("step", "code"), [("evaluate", FAILED_PRECONDITION), ("endorse", ABORTED)]
)
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"badSignature": True}, r"access denied: channel \[mychannel\] creator org \[Org1MSP\]"),
        ({"mspId": "Org2MSP"}, "access denied: .* creator org unknown"),
        ({"mspId": "Org9MSP"}, "access denied: .* creator org unknown"),
        ({"txId": "ab" * 32}, "incorrectly computed txid"),
    ],
    ids=["bad signature", "another member's CA", "no member", "wrong id"],
)
def test_refuses_a_proposal_that_is_not_authentic(sdk, key, step, code, fault, message):
    with pytest.raises(GatewayError, match=f"error validating proposal: {message}") as raised:
        getattr(sdk, step)("put", key, "x", **fault)
    assert raised.value.code == code


def test_an_envelope_with_a_bad_signature_gets_no_block(sdk, key):
    endorsed = sdk.endorse("put", key, "x")
    with pytest.raises(GatewayError, match="response from orderer: status=FORBIDDEN") as raised:
        sdk.submit(endorsed, badSignature=True)
    assert raised.value.code == ABORTED
    assert sdk.submit(endorsed)["code"] == VALID


def test_writes_that_were_altered_after_endorsement_are_invalid(sdk, key):
    endorsed = sdk.endorse("put", key, "pay 100")
    status = sdk.submit(endorsed, alter=["pay 100", "pay 999"])
    assert status["code"] == ENDORSEMENT_POLICY_FAILURE
    assert sdk.evaluate("get", key) == ""
