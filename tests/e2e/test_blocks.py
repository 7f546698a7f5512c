"""Deliver, and what the blocks hold."""

import base64
import shutil
from dataclasses import replace

import pytest

from support.node import NodeProcess
from support.program import Program

SUCCESS = 200
BAD_REQUEST = 400
FORBIDDEN = 403
NOT_FOUND = 404


def numbers(answer):
    return [block["number"] for block in answer["blocks"]], answer["status"]


def test_seeks_the_oldest_the_newest_and_numbered_blocks(sdk, key):
    first = sdk.transact("put", key, "1")["block"]
    last = sdk.transact("put", key, "2")["block"]
    assert numbers(sdk.seek("oldest", "oldest")) == ([0], SUCCESS)
    assert numbers(sdk.seek("newest", "newest")) == ([last], SUCCESS)
    assert numbers(sdk.seek(first, last)) == ([first, last], SUCCESS)
    assert numbers(sdk.seek("oldest", "newest")) == (list(range(last + 1)), SUCCESS)
    assert numbers(sdk.seek(last, last + 1)) == ([last], NOT_FOUND)
    assert numbers(sdk.seek(last, first)) == ([], BAD_REQUEST)


def test_delivers_nothing_to_a_stranger(sdk):
    answer = sdk.ask("seek", start="oldest", stop="newest", mspId="Org2MSP")
    assert numbers(answer) == ([], FORBIDDEN)


def test_waits_for_new_blocks(sdk, key):
    last = sdk.transact("put", key, "0")["block"]
    with NodeProcess() as other:
        listener = replace(sdk, node=other)
        listener.evaluate("get", key)  # so that it is running before the blocks exist
        listener.send("blocks", start=last + 1, count=3)
        sent = [[sdk.transact("put", key, n)["txId"]] for n in range(3)]
        assert [block["txIds"] for block in other.receive()] == sent


def test_a_committed_transaction_is_in_the_block_file(network, sdk, key):
    tx_id = sdk.transact("put", key, "x")["txId"]
    assert tx_id.encode() in (network.ledger / "blockfile_000000").read_bytes()


@pytest.fixture
def decode():
    """Fabric's own reading of a block."""
    if not shutil.which("configtxlator"):
        pytest.skip("configtxlator is not on PATH")
    configtxlator = Program("configtxlator", "proto_decode", "--type", "common.Block")
    return lambda block: configtxlator.ok(stdin=block).json()


def test_configtxlator_decodes_the_genesis_block(network, sdk, decode):
    block = decode(network.genesis.read_bytes())
    payload = block["data"]["data"][0]["payload"]
    members = payload["data"]["config"]["channel_group"]["groups"]["Application"]["groups"]
    names = [member["values"]["MSP"]["value"]["config"]["name"] for member in members.values()]
    assert payload["header"]["channel_header"]["channel_id"] == "mychannel"
    assert sorted(names) == ["Org1MSP", "Org2MSP"]
    assert decode(base64.b64decode(sdk.blocks(0)[0]["bytes"]))["header"] == block["header"]


def decode_action(sdk, decode, done):
    [envelope] = decode(base64.b64decode(sdk.blocks(done["block"])[0]["bytes"]))["data"]["data"]
    [action] = envelope["payload"]["data"]["actions"]
    return action["payload"]["action"]["proposal_response_payload"]["extension"]


def decode_rwset(sdk, decode, done):
    namespaces = decode_action(sdk, decode, done)["results"]["ns_rwset"]
    return next(each["rwset"] for each in namespaces if each["namespace"] == sdk.chaincode)


def test_configtxlator_decodes_reads_and_writes(sdk, decode, key):
    written = sdk.transact("put", key, "41")
    read = {"key": key, "version": {"block_num": str(written["block"]), "tx_num": "0"}}

    [query] = decode_rwset(sdk, decode, sdk.transact("countInto", key, f"{key}0", f"{key}z"))[
        "range_queries_info"
    ]
    assert query["raw_reads"]["kv_reads"] == [read]
    assert (query["start_key"], query["end_key"], query["itr_exhausted"]) == (key, f"{key}0", True)

    rwset = decode_rwset(sdk, decode, sdk.transact("increment", key))
    assert rwset["reads"] == [read]
    assert rwset["writes"] == [{"key": key, "is_delete": False, "value": "NDI="}]  # "42"


def test_configtxlator_decodes_an_event(sdk, decode):
    done = sdk.transact("emit", "moved", "hi")
    assert decode_action(sdk, decode, done)["events"] == {
        "chaincode_id": "probe",
        "event_name": "moved",
        "payload": "aGk=",
        "tx_id": done["txId"],
    }
