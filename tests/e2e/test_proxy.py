"""Clients that know nothing of seals, through the proxy, to the audit of the peer's block file."""

import base64
import dataclasses
import json
import os
import shutil

import pytest

from support.block_files import read_blocks
from support.channel_update import add_policy
from support.consortium import Consortium
from support.guard import eventually
from support.guarded_asset import NAME as GUARDED
from support.guarded_asset import Site as GuardedSite
from support.node import PROBE
from support.ports import free_port
from support.proxy import Caller, Proxy, code_in, failure, profile_at, refusal
from support.rollups import start_rolling
from support.sites import Site
from support.user import transaction_of
from support.wire import every, field, one

ALGORITHMS = ("ml-dsa-44", "ml-dsa-65", "ml-dsa-87", "ml-dsa-65-ecdsa-p256")


@pytest.fixture
def proxy(serve, consortium):
    consortium.change_rule(seals="transactions")
    consortium.new_client("user1")
    return Proxy(serve, consortium).start()


def verified(consortium, commit):
    report = consortium.audit(commit)
    assert report["findings"] == []
    return report["transactions"]["verified"]


def test_the_short_form_seals_for_the_official_sdk(serve, consortium, network, sdk, key):
    consortium.new_client("user1")
    options = ("--profile", network.profile(), "--trust", consortium.trust)
    proxy = serve("proxy", "--listen", "127.0.0.1:0", *options, env=consortium.run.env)
    profile = profile_at(proxy.address, network.profile(), consortium.dir)
    application = dataclasses.replace(sdk, profile=profile, chaincode="asset")

    commit = application.transact("CreateAsset", key, "buyer", "linen")
    assert json.loads(application.evaluate("ReadAsset", key))["owner"] == "buyer"
    assert verified(consortium, commit) == 1
    assert "warning" not in proxy.stderr


def test_seals_what_a_client_assembles_and_broadcasts(serve, consortium, network, proxy, key):
    caller = proxy.caller()
    with Caller(network.profile("org2")) as other:
        peers = [caller] if network.kind == "sandbox" else [caller, other]
        proposals = [caller.write(f"{key}-{n}") for n in range(3)]
        envelopes = []
        for proposal in proposals:
            responses = [peer.process(caller.signed(bytes(proposal))) for peer in peers]
            envelopes.append(caller.signed(transaction_of(proposal, responses)))

    replies = caller.broadcast(*envelopes[:2], envelopes[2] + field(1001, "mine"), envelopes[2])
    assert [status for status, _ in replies] == [200, 200, 400]
    assert code_in(replies[2][1]) == ("already_sealed", "no")
    commits = [caller.committed(proposal) for proposal in proposals[:2]]
    assert verified(consortium, commits[1]) == 2


@pytest.mark.parametrize("mode", ["inline", "rollup"])
def test_seals_with_every_algorithm_and_with_keys_of_a_moment_ago(serve, consortium, key, mode):
    consortium.change_rule(seals="transactions")
    start_rolling(serve, consortium)
    proxy = Proxy(serve, consortium, mode=mode).start()
    caller, key_ids = proxy.caller(), {}
    for algorithm in ALGORITHMS:
        enrolled = consortium.new_client(algorithm, algorithm=algorithm)
        commit = caller.commit(caller.write(f"{key}-{algorithm}"))
        key_ids[commit["tx_id"]] = enrolled["key_id"]
        last = consortium.run.ok("signer", "drain", "--json").json()["block"]
        consortium.revoke("--key-id", enrolled["key_id"])

    assert verified(consortium, {"block": max(last, commit["block"])}) == len(ALGORITHMS)
    seals = seals_in(consortium.network.ledger)
    assert {tx_id: one(seals[tx_id], 2).hex() for tx_id in key_ids} == key_ids
    assert {bool(one(seals[tx_id], 5)) for tx_id in key_ids} == {mode == "inline"}


def seals_in(ledger):
    envelopes = (envelope for block in read_blocks(ledger) for envelope in block.envelopes)
    return {one(each, 1, 1, 1, 5).decode(): one(each, 1001) for each in envelopes}


def test_picks_the_key_by_the_creator_and_sends_nothing_without_one(
    consortium, network, proxy, key
):
    theirs = proxy.caller("org2")
    proposal = theirs.write(key)
    envelope = theirs.envelope(proposal)
    assert refusal(theirs.send, envelope) == ("FAILED_PRECONDITION", "no_key")

    as_org2 = ("--profile", network.profile("org2"))
    consortium.new_client("theirs", *as_org2, authority=consortium.roots["org2"])
    theirs.send(envelope)
    theirs.committed(proposal)
    ours = proxy.caller()
    assert verified(consortium, ours.commit(ours.write(f"{key}-2"))) == 2


def test_one_proxy_seals_for_two_channels(selvage, serve, full_site, tmp_path, key):
    first = Consortium(selvage, serve, full_site, tmp_path)
    second = first.on_channel(full_site.second)
    first.new_client("user1", "--trust", second.trust)
    channels = [
        {"trust": str(each.trust), "profile": str(full_site.profile())} for each in (first, second)
    ]
    proxy = Proxy(serve, first, channels=channels).start()
    for consortium, name in ((first, "mychannel"), (second, full_site.second.name)):
        caller = proxy.caller(channel=name)
        proposal = caller.write(key)
        assert caller.broadcast(caller.envelope(proposal)) == [(200, "")]
        assert verified(consortium, caller.committed(proposal)) == 1


def test_an_argument_of_5_mib_passes(consortium, proxy, key):
    caller, data = proxy.caller(), os.urandom(5 << 20)
    assert verified(consortium, caller.commit(caller.write(key, data))) == 1
    asset = json.loads(caller.evaluate(caller.propose("asset", "ReadAsset", key)))
    assert base64.b64decode(asset["data"]) == data


def test_fabrics_errors_pass_with_their_status_and_details(network, proxy, key):
    def seen_by(caller):
        error = failure(caller.endorse, caller.propose("asset", "DeleteAsset", key))
        details = dict(error.trailing_metadata())["grpc-status-details-bin"]
        return error.code(), error.details(), one(every(details, 3)[0], 2, 3)

    with Caller(network.profile()) as direct:
        assert seen_by(proxy.caller()) == seen_by(direct)
        assert b"does not exist" in seen_by(direct)[2]


def test_a_registry_put_passes_as_it_is(consortium, proxy):
    through = ("--profile", proxy.profile("org1", "admin"))
    enrolled = consortium.new_client("admin", *through)
    consortium.audit(enrolled)
    assert seals_in(consortium.network.ledger)[enrolled["tx_id"]] == b""
    assert proxy.metric("envelopes_total", outcome="needs_no_seal") == 1


def test_relays_blocks_of_peers_and_of_orderers(network, proxy):
    caller = proxy.caller()
    methods = ["protos.Deliver/Deliver", "orderer.AtomicBroadcast/Deliver"]
    if network.kind == "fabric":
        methods.append("protos.Deliver/DeliverWithPrivateData")
    for method in methods:
        block, status = caller.stream(method, [caller.seek(0)])
        block = one(block, 2) or one(block, 4, 1)
        assert (one(block, 1), one(status, 1)) == (one(network.genesis.read_bytes(), 1), 200)
    filtered, _ = caller.stream("protos.Deliver/DeliverFiltered", [caller.seek(0)])
    assert one(filtered, 3, 1) == b"mychannel"


def test_relays_chaincode_events_or_the_peers_word_that_it_has_none(network, sdk, proxy, key):
    caller = proxy.caller()
    commit = caller.commit(caller.propose(PROBE, "emit", "moved", key))
    start = field(3, field(1, commit["block"]))
    request = (
        field(1, caller.channel) + field(2, PROBE) + field(3, caller.creator) + field(4, start)
    )
    events = caller.stream("gateway.Gateway/ChaincodeEvents", [caller.signed(request)])
    if network.kind == "sandbox":
        assert "the sandbox does not have" in failure(next, events).details()
    else:
        assert one(next(events), 1, 4) == key.encode()
        events.cancel()


@pytest.mark.fabric
@pytest.mark.skipif(not shutil.which("configtxlator"), reason="configtxlator is not on PATH")
def test_a_configuration_update_keeps_its_seal(selvage, serve, fabric_network, tmp_path, key):
    consortium = Consortium(selvage, serve, fabric_network, tmp_path)
    proxy = Proxy(serve, consortium).start()

    def sealed_by(name):
        add_policy(fabric_network, name, tmp_path, ("-o", proxy.addresses[0]))

        def in_block():
            envelopes = (block.envelopes[0] for block in read_blocks(fabric_network.ledger))
            return next((each for each in envelopes if name.encode() in each), None)

        return one(eventually(in_block), 1, 2, 2, 1001, 2).hex()

    assert sealed_by(f"Plain{key}") == ""
    enrolled = consortium.new_client("admin", "--profile", fabric_network.profile("org1", "admin"))
    assert sealed_by(f"Sealed{key}") == enrolled["key_id"]


def test_explains_the_refusal_of_a_guard_that_enforces(selvage, serve, tmp_path):
    listen = f"127.0.0.1:{free_port()}"
    registry = serve("registry", "--listen", "127.0.0.1:0", "--id", "registry").address
    chaincodes = (f"--chaincode={GUARDED}={listen}", f"--chaincode=selvage-registry={registry}")
    serve("sandbox", "--dir", tmp_path / "net", "--listen", "127.0.0.1:0", *chaincodes)
    site = GuardedSite(selvage, serve, Site(tmp_path / "net"), tmp_path, listen, "id")
    caller = Proxy(serve, site.consortium).start().caller()
    proposal = site.write("a1")
    assert "guard_needs_request_seal" in failure(caller.endorse, proposal).details()
    assert "guard_needs_request_seal" in caller.process(caller.signed(bytes(proposal))).message
