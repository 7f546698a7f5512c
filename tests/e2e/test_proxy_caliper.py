"""Caliper, with each SDK that it binds. Only its connection profile knows of the proxy."""

import json
import re

import pytest

from support.proxied import CHAINCODE
from support.slow_node import MODULES, SOURCES, connection_profile, node_with

pytestmark = pytest.mark.slow

GATEWAY_SDK = "@hyperledger/fabric-gateway"
COUNT = 20


def run_caliper(proxied, sdk, folder, org):
    """One round, with a worker that is a child process, no monitor and no binding step."""
    certificate, key = (str(path) for path in proxied.credentials(org))
    user = {
        "name": "user1",
        "clientSignedCert": {"path": certificate},
        "clientPrivateKey": {"path": key},
    }
    organisation = {
        "mspid": f"{org.title()}MSP",
        "identities": {"certificates": [user]},
        "connectionProfile": {"path": "connection.json", "discover": False},
    }
    workload = {
        "module": str(SOURCES / "workload.cjs"),
        "arguments": {"chaincode": CHAINCODE, "prefix": folder.name},
    }
    rate = {"type": "fixed-rate", "opts": {"tps": 20}}
    writes = {"label": "writes", "txNumber": COUNT, "rateControl": rate, "workload": workload}
    files = {
        "connection.json": connection_profile(org, proxied.peers, proxied.orderer),
        "network.json": {
            "name": "proxied",
            "version": "2.0.0",
            "caliper": {"blockchain": "fabric"},
            "channels": [{"channelName": "mychannel", "contracts": [{"id": CHAINCODE}]}],
            "organizations": [organisation],
        },
        "benchmark.json": {"test": {"workers": {"number": 1}, "rounds": [writes]}},
    }
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    launch = (MODULES / "@hyperledger/caliper-cli/caliper.js", "launch", "manager")
    options = ("--caliper-networkconfig=network.json", "--caliper-benchconfig=benchmark.json")
    node = node_with(sdk, folder)
    return node.ok(*launch, *options, "--caliper-flow-only-test", cwd=folder).stdout


def successes_and_failures(output):
    return tuple(map(int, re.search(r"\| writes +\| (\d+) +\| (\d+) ", output).groups()))


@pytest.mark.parametrize("sdk", [GATEWAY_SDK, "fabric-network"])
def test_every_transaction_of_a_round_is_verified(proxied, sdk, tmp_path):
    output = run_caliper(proxied, sdk, tmp_path, "org1")
    assert successes_and_failures(output) == (COUNT, 0), output
    assert list(proxied.outcomes().values()) == ["verified"] * COUNT


def test_its_log_has_the_proxys_refusal(proxied, tmp_path):
    output = run_caliper(proxied, GATEWAY_SDK, tmp_path, "org2")
    assert successes_and_failures(output) == (0, COUNT), output
    assert "selvage proxy refused (code=no_key, retry=no)" in output
    assert proxied.outcomes() == {}
