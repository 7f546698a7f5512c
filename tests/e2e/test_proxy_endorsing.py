"""Under a rule on everything, the proxy collects the endorsements and their seals itself."""

import json
import signal
import time

import grpc
import pytest
import yaml

from support.block_files import read_blocks
from support.consortium import NO_SIGNER
from support.endorser import Endorser
from support.guard import eventually
from support.held_relay import HeldRelay
from support.ports import free_port
from support.proxy import ANYWHERE, Caller, Proxy, code_in, failure, profile_at, refusal
from support.user import transaction_of
from support.wire import every, one

ENDORSEMENT_SEAL = 1002
PROCESS_PROPOSAL = "protos.Endorser/ProcessProposal"


@pytest.fixture
def endorsers(serve, consortium, network):
    consortium.change_rule(seals="everything")
    consortium.new_client("user1")
    peers = ["peer0.org1"] if network.kind == "sandbox" else ["peer0.org1", "peer0.org2"]
    return [Endorser(serve, consortium, peer).enrol().start() for peer in peers]


@pytest.fixture
def proxy(serve, consortium, endorsers):
    return Proxy(serve, consortium).start()


def details(error):
    """The organisation and the text of each peer's failure."""
    status = dict(error.trailing_metadata())["grpc-status-details-bin"]
    return [(one(any_, 2, 2).decode(), one(any_, 2, 3).decode()) for any_ in every(status, 3)]


def test_seals_each_endorsement_of_a_gateway_call(consortium, endorsers, proxy, key):
    caller = proxy.caller()
    proposal = caller.propose("asset", "CreateAsset", key, "buyer", "linen", secret=b"price")
    commit = caller.commit(proposal)

    report = consortium.audit(commit)
    assert (report["findings"], report["transactions"]["verified"]) == ([], 1)
    (block,) = (b for b in read_blocks(consortium.network.ledger) if b.number == commit["block"])
    (envelope,) = (each for each in block.envelopes if one(each, 1, 1, 1, 5) == proposal.tx_id)
    sealers = {one(seal, 2).hex() for seal in every(envelope, ENDORSEMENT_SEAL)}
    assert sealers == {endorser.enrolment["key_id"] for endorser in endorsers}
    assert b"price" not in envelope


def test_a_chaincodes_refusal_comes_as_from_the_gateway(network, proxy, key):
    with Caller(network.profile()) as direct:
        errors = [
            failure(caller.endorse, caller.propose("asset", "TransferAsset", key, "thief"))
            for caller in (direct, proxy.caller())
        ]
    assert errors[0].code() == errors[1].code() == grpc.StatusCode.ABORTED
    assert errors[0].details() == errors[1].details()
    assert set(details(errors[0])) == set(details(errors[1]))


def test_without_an_endorser_a_write_fails_and_a_read_passes(endorsers, proxy, key):
    caller = proxy.caller()
    caller.commit(caller.write(key))
    endorsers[-1].service.stop()

    error = failure(caller.endorse, caller.write(f"{key}-2"))
    assert error.code() == grpc.StatusCode.ABORTED
    assert {(org, code_in(text)) for org, text in details(error)} == {
        (f"{endorsers[-1].org.title()}MSP", ("no_endorser", "yes"))
    }
    assert caller.endorse(caller.propose("asset", "ReadAsset", key))
    assert json.loads(caller.evaluate(caller.propose("asset", "ReadAsset", key)))["id"] == key


def test_asks_for_a_new_endorsement_when_it_lacks_the_seals(network, proxy, key):
    caller = proxy.caller()
    before_restart = caller.envelope(caller.write(key))
    with Caller(network.profile()) as direct:
        around_it = direct.envelope(direct.write(key))
    caller = proxy.start().caller()
    for envelope in (before_restart, around_it):
        assert refusal(caller.send, envelope) == ("FAILED_PRECONDITION", "endorse_again")


def test_keeps_the_seals_for_a_client_that_assembles(serve, consortium, endorsers, key):
    listeners = [{"listen": "127.0.0.1:0", "peer": each.settings["peer"]} for each in endorsers]
    proxy = Proxy(serve, consortium, listeners=listeners).start()
    callers = [proxy.caller(listener=n) for n in range(len(listeners))]
    caller, proposal = callers[0], callers[0].write(key)
    request = caller.signed(bytes(proposal))
    assert not one(caller.ask_endorser(request), 1001)

    responses = [each.process(request) for each in callers]
    assert caller.broadcast(caller.signed(transaction_of(proposal, responses))) == [(200, "")]
    report = consortium.audit(caller.committed(proposal))
    assert (report["findings"], report["transactions"]["verified"]) == ([], 1)


@pytest.mark.parametrize("network", ["sandbox"], indirect=True)
def test_a_client_that_asks_one_peer_waits_as_long_as_it_likes(
    serve, consortium, network, endorsers, key
):
    peer = endorsers[0].settings["peer"]
    profile = profile_at(peer, network.profile(), consortium.dir, timeout="1s")
    channels = [{"trust": str(consortium.trust), "profile": str(profile)}]
    proxy = Proxy(serve, consortium, listeners=[{"listen": ANYWHERE, "peer": peer}])
    caller = proxy.start(channels=channels).caller()
    eventually(lambda: proxy.metric("view_age_seconds") >= 0)

    endorsers[0].start(signer_timeout="5m")
    consortium.signer.process.send_signal(signal.SIGSTOP)
    call = caller.stream(PROCESS_PROPOSAL, [caller.signed(bytes(caller.write(key)))])
    time.sleep(1.5)
    consortium.signer.process.send_signal(signal.SIGCONT)
    assert [one(response, 4, 1) for response in call] == [200]


@pytest.mark.parametrize("network", ["sandbox"], indirect=True)
def test_excuses_no_endorsement_while_it_cannot_tell_that_a_rule_has_begun(
    serve, consortium, network, endorsers, key
):
    peer = yaml.safe_load(network.profile().read_text())["peer"]
    relay = HeldRelay(peer, refusing=True)
    serve.callback(relay.close)
    profile = profile_at(relay.address, network.profile(), consortium.dir)
    caller = (
        Proxy(serve, consortium, listeners=[{"listen": ANYWHERE, "peer": peer}])
        .start(channels=[{"trust": str(consortium.trust), "profile": str(profile)}])
        .caller()
    )
    proposal = caller.write(key)
    request = caller.signed(bytes(proposal))
    assert refusal(caller.process, request) == ("UNAVAILABLE", "keys_unavailable")

    def response():
        try:
            return caller.process(request)
        except grpc.RpcError as error:
            if code_in(error.details()) != ("keys_unavailable", "yes"):
                raise
            return None

    relay.refusing = False
    caller.send(caller.signed(transaction_of(proposal, [eventually(response)])))
    report = consortium.audit(caller.committed(proposal))
    assert (report["findings"], report["transactions"]["verified"]) == ([], 1)


@pytest.mark.parametrize("network", ["sandbox"], indirect=True)
def test_takes_no_seal_by_what_it_knew_before_a_restart(serve, consortium, network, endorsers, key):
    (endorser,) = endorsers
    listeners = [{"listen": ANYWHERE, "peer": endorser.settings["peer"]}]
    proxy = Proxy(serve, consortium, listeners=listeners, state="proxy.db").start()
    caller = proxy.caller()
    caller.commit(caller.write(key))
    proxy.service.stop()
    consortium.revoke("--key-id", endorser.enrolment["key_id"], "--from-block", 0, env=NO_SIGNER)

    profile = profile_at(f"127.0.0.1:{free_port()}", network.profile(), consortium.dir)
    caller = proxy.start(
        channels=[{"trust": str(consortium.trust), "profile": str(profile)}]
    ).caller()
    request = caller.signed(bytes(caller.write(f"{key}-2")))
    assert refusal(caller.process, request) == ("UNAVAILABLE", "keys_unavailable")
