"""An application on fabric-network 2.2, whose connection profile names the proxy's listeners."""

import json

import pytest

from support.proxied import CHAINCODE
from support.slow_node import SOURCES, connection_profile, node_with

pytestmark = pytest.mark.slow


@pytest.fixture
def application(proxied, tmp_path):
    node = node_with("fabric-network", tmp_path)

    def use(name, *args, org="org1", **options):
        request = {
            "connectionProfile": connection_profile(org, proxied.peers, proxied.orderer),
            "discovery": False,
            "mspId": f"{org.title()}MSP",
            "credentials": proxied.credentials(org),
            "chaincode": CHAINCODE,
            "use": name,
            "args": args,
        } | options
        result = node.ok(SOURCES / "fabric-network.cjs", stdin=json.dumps(request, default=str))
        return json.loads(result.stdout.splitlines()[-1])

    return use


def test_writes_private_data_and_hears_of_it(proxied, application, key):
    script = json.dumps([["putPrivate", key], ["emit", "sold", key]])
    options = {"transient": {"secret": "the price"}, "nextBlock": proxied.next_block}
    seen = application("listen", "run", script, **options)

    assert proxied.outcomes() == {seen["txId"]: "verified"}
    assert seen["event"] == ["sold", key]
    assert seen["inBlock"] == [seen["txId"], "the price"]
    assert application("evaluate", "run", json.dumps([["getPrivate", key]])) == '["the price"]'


def test_a_chaincodes_error_comes_from_each_peer(proxied, application):
    message = application("submit", "refuse", "sold out")["message"]
    for org in proxied.peers:
        assert f"peer={org}, status=500, message=sold out" in message


def test_peers_that_disagree_get_nothing_committed(proxied, application, key):
    """This SDK compares no results, so one endorsement does not fit the transaction."""
    seen = application("submit", "putRandom", key)
    if proxied.seals == "everything":
        assert "peers gave different results" in seen["message"]
        assert proxied.outcomes() == {}
    else:
        assert seen["transactionCode"] == "ENDORSEMENT_POLICY_FAILURE"


def test_an_orderers_refusal_keeps_its_status(proxied, application, key):
    def submit_late(msp, end_ms):
        credentials = (msp / "signcerts/cert.pem", msp / "keystore/priv_sk")
        return application("submitLate", "put", key, "x", credentials=credentials, afterMs=end_ms)

    seen = proxied.with_expiring_certificate(submit_late)
    assert "orderer response status: BAD_REQUEST" in seen["message"]


def test_a_conflict_gives_a_transaction_error(proxied, application, key):
    seen = application("loseRace", "increment", key)
    assert (seen["thrown"], seen["transactionCode"]) == ("TransactionError", "MVCC_READ_CONFLICT")
    assert list(proxied.outcomes().values()) == ["verified", "MVCC_READ_CONFLICT"]


def test_the_proxys_refusal_says_why(proxied, application, key):
    seen = application("submit", "put", key, "linen", org="org2")
    assert "selvage proxy refused (code=no_key, retry=no)" in seen["message"]
    assert proxied.outcomes() == {}


def test_discovery_is_refused_with_the_remedy(proxied, application, key):
    seen = application("submit", "put", key, "linen", discovery=True)
    assert "turn discovery off" in seen["message"]
    assert proxied.outcomes() == {}
