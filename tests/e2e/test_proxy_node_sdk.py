"""An application on the official Node SDK, which dials the proxy in its peer's place."""

import json

import pytest

from support.node import Client
from support.proxied import CHAINCODE
from support.proxy import code_in

FAILED_PRECONDITION, ABORTED = 9, 10
MVCC_READ_CONFLICT = 11
SECRET = {"transientData": {"secret": "the price"}}


@pytest.fixture
def application(proxied, node):
    def use(name, *args, profile=None, **options):
        client = Client(node, profile or proxied.profile(), CHAINCODE)
        return client.ask("ordinary", use=name, args=args, options=options)

    return use


@pytest.fixture
def error(proxied, application):
    """The error of a call, which must be the same without the proxy."""

    def of(name, *args, **options):
        direct = application(name, *args, profile=proxied.network.profile(), **options)
        through = application(name, *args, **options)
        assert in_any_order(through) == in_any_order(direct)
        assert proxied.outcomes() == {}
        return through

    return of


def in_any_order(error):
    """An organisation's peers answer in any order, and the proxy names those with no endorser."""
    details = {(org, text) for org, text in error["details"] if "code=no_endorser" not in text}
    return error | {"details": details}


def test_writes_private_data_and_hears_of_it_in_each_kind_of_event(proxied, application, key):
    script = json.dumps([["putPrivate", key], ["emit", "sold", key]])
    seen = application("listen", "run", script, nextBlock=proxied.next_block, **SECRET)

    assert proxied.outcomes() == {seen["txId"]: "verified"}
    assert seen["event"] == [seen["txId"], "sold", key]
    assert seen["filteredIds"] == [seen["txId"]]
    assert seen["txId"] in seen["wholeBlock"]
    assert "the price" not in seen["wholeBlock"]
    assert "the price" in seen["privateWrites"]
    assert application("evaluate", "run", json.dumps([["getPrivate", key]])) == '["the price"]'


def test_signs_offline(proxied, application, key):
    tx_id = application("offline", "put", key, "linen")
    assert proxied.outcomes() == {tx_id: "verified"}


def test_names_its_endorsers(proxied, application, key):
    both = ["Org1MSP", "Org2MSP"]
    assert application("submit", "increment", key, endorsingOrganizations=both) == "1"
    assert list(proxied.outcomes().values()) == ["verified"]


def test_a_chaincodes_error_keeps_its_type_and_details(error):
    endorsing = error("submit", "refuse", "sold out")
    assert (endorsing["thrown"], endorsing["code"]) == ("EndorseError", ABORTED)
    assert ["Org1MSP", "chaincode response 500, sold out"] in endorsing["details"]
    evaluating = error("evaluate", "refuse", "sold out")
    assert evaluating["thrown"] == "GatewayError"
    assert "sold out" in evaluating["message"]


def test_peers_that_disagree_give_an_endorse_error(error, key):
    seen = error("submit", "putRandom", key)
    assert (seen["thrown"], seen["code"]) == ("EndorseError", ABORTED)
    assert ["Org2MSP", "ProposalResponsePayloads do not match"] in seen["details"]


def test_a_conflict_gives_a_commit_error(proxied, application, key):
    seen = application("loseRace", "increment", key)
    assert (seen["thrown"], seen["code"]) == ("CommitError", MVCC_READ_CONFLICT)
    assert list(proxied.outcomes().values()) == ["verified", "MVCC_READ_CONFLICT"]


def test_an_orderers_refusal_gives_a_submit_error(proxied, node, key):
    def submit_late(msp, end_ms):
        request = {"args": ["put", key, "linen"], "options": {"afterMs": end_ms}}
        client = Client(node, proxied.profile(), CHAINCODE)
        return client.ask("ordinary", use="submitLate", mspDir=msp, **request)

    seen = proxied.with_expiring_certificate(submit_late)
    assert (seen["thrown"], seen["code"]) == ("SubmitError", ABORTED), seen
    assert "status=BAD_REQUEST, info=broadcast client identity expired" in seen["message"]


def test_the_proxys_refusal_is_a_submit_error_that_says_why(proxied, application, key):
    seen = application("submit", "put", key, "linen", profile=proxied.profile("org2"))
    assert (seen["thrown"], seen["code"]) == ("SubmitError", FAILED_PRECONDITION)
    assert code_in(seen["message"].removeprefix("9 FAILED_PRECONDITION: ")) == ("no_key", "no")
    assert proxied.outcomes() == {}
