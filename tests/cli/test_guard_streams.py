"""The guard's connections: TLS, package ids, several peers, flow control, metrics and stopping."""

import re
import signal
import time
from pathlib import Path

import grpc
import pytest

from support.guard import eventually
from support.guard_stage import DONE, PACKAGE_ID, Stage
from support.msp import credential, write_private
from support.scripted_ends import COMPLETED, KEEPALIVE, RESPONSE, message, unsealed
from support.wire import field

GET_STATE = 8
CA = credential("ca")
SECURITY = ("plain", "tls", "mutual")


@pytest.fixture
def stage(serve, tmp_path):
    with Stage(serve, tmp_path) as made:
        yield made


def pem_pair(name, issuer=CA):
    holder = credential(name, issuer=issuer, hosts=["127.0.0.1"])
    return holder.key_pem(), holder.certificate_pem


def secure(stage, front, back, chaincode_ca=CA):
    """Starts the guard with that much TLS on each side."""
    ca = str(write_private(stage.dir / "ca.pem", CA.certificate_pem))
    own = str(write_private(stage.dir / "guard.pem", b"".join(pem_pair("guard"))))
    settings, upstream = {}, {}
    if front != "plain":
        settings = {"tls_cert": own, "tls_key": own}
    if front == "mutual":
        settings["tls_client_ca"] = ca
    if back != "plain":
        upstream = {"tls_ca": ca}
        offer = [pem_pair("chaincode", chaincode_ca)]
        credentials = grpc.ssl_server_credentials(offer, CA.certificate_pem, back == "mutual")
        stage.chaincode = stage.new_chaincode(credentials=credentials)
    if back == "mutual":
        upstream |= {"tls_client_cert": own, "tls_client_key": own}
    stage.guard.start(**settings, upstream={"address": stage.chaincode.address, **upstream})


def peer_credentials(front):
    identity = pem_pair("peer") if front == "mutual" else ()
    return None if front == "plain" else grpc.ssl_channel_credentials(CA.certificate_pem, *identity)


@pytest.mark.parametrize("front", SECURITY)
@pytest.mark.parametrize("back", SECURITY)
def test_relays_with_any_security_on_each_side(stage, front, back):
    secure(stage, front, back)
    link = stage.connect(peer_credentials(front))
    link.query(unsealed())
    assert link.write(unsealed()) == "missing_seal"


def test_mutual_tls_turns_away_a_peer_without_a_certificate(stage):
    secure(stage, "mutual", "plain")
    with pytest.raises(grpc.RpcError):
        stage.dial(peer_credentials("tls")).receive()
    stage.guard.service.wait_for("it sent no client certificate")


def test_does_not_talk_to_a_chaincode_from_another_ca(stage):
    secure(stage, "plain", "tls", chaincode_ca=credential("other"))
    with pytest.raises(grpc.RpcError, match=r"cannot reach the chaincode.*certificate"):
        stage.dial().receive()
    assert stage.guard.metric("connect_failures_total") == 1


def test_names_both_ids_when_the_chaincode_has_the_wrong_one(stage):
    stage.chaincode.package_id = "asset_0.9:0123"
    stage.guard.start()
    both = f"'asset_0.9:0123', and the guard expects '{PACKAGE_ID}'"
    with pytest.raises(grpc.RpcError, match=both):
        stage.dial().receive()
    stage.guard.service.wait_for(both)
    assert stage.guard.metric("connect_failures_total") == 1


def test_peers_get_their_own_id_whatever_the_chaincode_is_called(stage):
    stage.chaincode.package_id = "inner"
    stage.guard.start(upstream={"address": stage.chaincode.address, "package_id": "inner"})
    assert stage.connect().registered_as == PACKAGE_ID


def test_peers_run_one_transaction_side_by_side_and_fail_apart(stage):
    guard = stage.guard.start()
    links, call = [stage.connect() for _ in range(3)], unsealed()
    for link in links:
        link.to_chaincode(call)
    assert (guard.metric("peers"), guard.metric("running")) == (3, 3)

    links[0].peer.close()
    assert links[0].chaincode.ended.wait(30)
    links[1].chaincode.close()
    assert links[1].refusal() == ("chaincode_unavailable", "yes")
    assert guard.metric("connect_failures_total") == 0
    links[2].chaincode.send(done := message(COMPLETED, DONE, call))
    assert links[2].peer.receive() == done
    eventually(lambda: (guard.metric("peers"), guard.metric("running")) == (1, 0))


def settled(count):
    """The value at which `count` comes to rest."""
    last = None
    while (now := count()) != last:
        last = now
        time.sleep(0.3)
    return now


@pytest.mark.parametrize(
    ("sender", "kind", "reader"),
    [
        ("peer", RESPONSE, "chaincode"),
        ("chaincode", GET_STATE, "peer"),
        ("peer", KEEPALIVE, "peer"),  # which the guard answers itself
    ],
)
def test_holds_a_sender_back_while_the_reader_does_not_read(stage, sender, kind, reader):
    stage.guard.start()
    link = stage.connect()
    link.to_chaincode(call := unsealed())
    sender, reader = getattr(link, sender), getattr(link, reader)
    flood = [message(kind, bytes([n]) * (512 << 10), call) for n in range(128)]
    sender.send(*flood)
    assert settled(lambda: sender.sent) < len(flood) / 2
    stage.connect().query(unsealed())  # another peer is not held up
    assert all(reader.receive() == each for each in flood)


@pytest.mark.parametrize(("mode", "outcome"), [("enforce", "refused"), ("observe", "would_refuse")])
def test_counts_outcomes_and_names_callers_once(stage, mode, outcome):
    guard = stage.guard.start(mode=mode)
    eventually(guard.ready)
    link = stage.connect()
    link.query(unsealed())
    refusals = {link.write(unsealed()) for _ in range(3)}
    assert refusals == {"missing_seal" if mode == "enforce" else None}
    assert "ok" in guard.get("/healthz")
    assert guard.metric("enforcing") == (mode == "enforce")
    assert guard.metric("transactions_total") == 4
    assert guard.metric("transactions_total", outcome=outcome) == 3
    caller = {"code": "missing_seal", "msp_id": "Org1MSP", "subject": "CN=user1"}
    assert guard.metric("refusals_total", **caller) == 3
    assert guard.service.stderr.count("'CN=user1' of 'Org1MSP'") == 1


def test_documents_every_metric(stage):
    stage.guard.start()
    served = re.findall(r"^# TYPE (selvage_guard_\w+)", stage.guard.get("/metrics"), re.M)
    page = (Path(__file__).parents[2] / "docs/operation.md").read_text()
    common = re.findall(r"^\| `(\w+)", page.split("### Every service")[1].split("###")[0], re.M)
    documented = re.findall(r"selvage_guard_\w+", page) + [f"selvage_guard_{n}" for n in common]
    assert set(served) == set(documented)


def begin_to_stop(stage):
    stage.guard.start()
    link = stage.connect()
    link.to_chaincode(call := unsealed())
    stage.guard.service.process.send_signal(signal.SIGTERM)
    eventually(lambda: not stage.guard.ready())
    return link, call


def test_lets_a_running_transaction_finish_before_it_stops(stage):
    link, call = begin_to_stop(stage)
    link.chaincode.send(done := message(COMPLETED, DONE + field(3, bytes(3 << 20)), call))
    time.sleep(0.3)  # a peer that is slow to take a large result
    assert link.peer.receive() == done
    assert stage.guard.service.process.wait(30) == 0


def test_fails_a_transaction_that_outlasts_the_drain(stage):
    link, _ = begin_to_stop(stage)
    assert link.refusal() == ("chaincode_unavailable", "yes")
    assert stage.guard.service.process.wait(30) == 0
