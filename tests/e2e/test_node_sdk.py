"""The official Node SDK and a Node chaincode get the same answers from both networks."""

import base64
import json
import secrets
from dataclasses import replace

import pytest

from support.node import GatewayError

UNKNOWN = 2
INVALID_ARGUMENT = 3
FAILED_PRECONDITION = 9
ABORTED = 10

SIGNATURE_BYTES = 3309  # ML-DSA-65
SIGNATURE_FIELD = bytes.fromhex("d23e ed19")  # field 1002, and that length


def test_reads_what_was_committed(sdk, key):
    sdk.transact("put", key, "grüße ✓")
    assert sdk.evaluate("get", key) == "grüße ✓"
    sdk.transact("remove", key)
    assert sdk.evaluate("get", key) == ""


def test_neither_evaluating_nor_endorsing_writes(sdk, key):
    assert sdk.evaluate("increment", key) == "1"
    assert sdk.endorse("increment", key)["result"] == "1"
    assert sdk.evaluate("get", key) == ""


def test_a_read_does_not_see_its_own_transactions_write(sdk, key):
    sdk.transact("put", key, "old")
    assert sdk.transact("putThenGet", key, "new")["result"] == "old"


@pytest.mark.parametrize(
    ("org", "user", "msp_id"), [("org1", "admin", "Org1MSP"), ("org2", "user1", "Org2MSP")]
)
def test_chaincode_sees_its_caller(network, sdk, org, user, msp_id):
    assert replace(sdk, profile=network.profile(org, user)).evaluate("caller") == msp_id


def test_carries_a_large_value(sdk, key):
    value = key * 32768
    sdk.transact("put", key, value)
    assert sdk.evaluate("get", key) == value


def test_transient_data_reaches_the_chaincode_but_not_the_block(sdk, key):
    done = sdk.transact("putTransient", key, transient={key: "for your eyes only"})
    assert sdk.evaluate("get", key) == "18 bytes"
    block = base64.b64decode(sdk.blocks(done["block"])[0]["bytes"])
    assert key.encode() in block
    assert b"for your eyes only" not in block


@pytest.mark.parametrize("count", [0, 1, 100, 101, 250])
def test_a_range_gives_every_key_in_order(sdk, key, count):
    sdk.transact("putMany", key, count + 1)
    keys = json.loads(sdk.evaluate("keys", key, f"{key}{count:04}"))
    assert keys == [f"{key}{n:04}" for n in range(count)]


def test_pages_follow_their_bookmark(sdk, key):
    sdk.transact("putMany", key, 3)
    first = json.loads(sdk.evaluate("page", key, f"{key}~", 2, ""))
    second = json.loads(sdk.evaluate("page", key, f"{key}~", 2, first["bookmark"]))
    assert first["keys"] == [f"{key}0000", f"{key}0001"]
    assert second["keys"] == [f"{key}0002"]


def test_refuses_a_write_after_a_paginated_query(sdk, key):
    with pytest.raises(GatewayError, match="paginated query"):
        sdk.endorse("pageThenPut", key, f"{key}~", key)


def test_finds_composite_keys(sdk, key):
    for group, name in [(key, "b"), (key, "a"), (f"{key}x", "c")]:
        sdk.transact("tag", group, name)
    assert json.loads(sdk.evaluate("tagged", key)) == ["a", "b"]


@pytest.mark.parametrize(
    ("step", "code", "message"),
    [
        ("evaluate", UNKNOWN, "evaluate call to endorser returned error: chaincode response 500"),
        ("endorse", ABORTED, "failed to endorse transaction, see attached details"),
    ],
)
def test_passes_on_a_chaincodes_refusal(sdk, step, code, message):
    with pytest.raises(GatewayError, match=message) as raised:
        getattr(sdk, step)("refuse", "100% « no »")
    assert raised.value.code == code
    assert raised.value.details[0]["message"] == "chaincode response 500, 100% « no »"
    assert raised.value.details[0]["mspId"] == "Org1MSP"


@pytest.mark.parametrize("step", ["evaluate", "endorse"])
def test_refuses_an_unknown_chaincode(sdk, step):
    with pytest.raises(GatewayError, match="absent") as raised:
        getattr(replace(sdk, chaincode="absent"), step)("get", "key")
    assert raised.value.code == FAILED_PRECONDITION


def test_a_sealed_proposal_commits_with_its_signature_in_the_block(selvage, serve, sdk, key):
    token = secrets.token_hex(32)
    signer = serve("signer", "--dev", "--listen", "127.0.0.1:0", env={"SELVAGE_TOKEN": token})
    url = f"http://{signer.address}"
    selvage.ok("signer", "create-key", "--signer", url, "app", env={"SELVAGE_TOKEN": token})

    done = sdk.transact("put", key, "x", seal={"url": url, "token": token, "key": "app"})
    assert sdk.evaluate("get", key) == "x"
    signature = base64.b64decode(done["proposal"]).partition(SIGNATURE_FIELD)[2][:SIGNATURE_BYTES]
    assert len(signature) == SIGNATURE_BYTES
    assert base64.b64decode(sdk.blocks(done["block"])[0]["bytes"]).count(signature) == 1


@pytest.mark.parametrize(
    ("method", "request_hex"),
    [
        *((method, "") for method in ("Evaluate", "Endorse", "Submit", "CommitStatus")),
        ("Evaluate", "1a030a01ff"),  # each of these three holds the byte 0xff as its message
        ("Endorse", "1a030a01ff"),
        ("CommitStatus", "0a01ff"),
    ],
)
def test_refuses_a_malformed_request(sdk, method, request_hex):
    with pytest.raises(GatewayError) as raised:
        sdk.ask("raw", method=f"/gateway.Gateway/{method}", hex=request_hex)
    assert raised.value.code == INVALID_ARGUMENT
