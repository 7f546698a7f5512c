"""A gate between its clients and a scripted orderer: streams, outages, TLS and what it reports."""

import contextlib
import hashlib
import json
import resource
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import yaml
from cryptography.hazmat.primitives.serialization import Encoding

from support.block_files import Block, header_hash
from support.gate import code_in
from support.gate_stage import GateStage, stranger
from support.guard import eventually
from support.msp import credential, write_private
from support.orderer import ORDERER
from support.proxy import BROADCAST, failure
from support.sealed_calls import Identity, SealedCall
from support.verifier.records import CLIENT
from support.wire import field, one

OK, STALE = [200], [(503, "stale_view")]
DELIVER = "orderer.AtomicBroadcast/Deliver"


@pytest.fixture
def stage(serve, tmp_path):
    with GateStage(serve, tmp_path) as made:
        yield made


def ending(caller, method, *requests):
    """The status that a stream ends with, and the gate's code."""
    error = failure(lambda: list(caller.stream(method, requests)))
    return error.code().name, (code_in(error.details()) or [None])[0]


def test_a_refusal_waits_its_turn_and_ends_the_stream(stage):
    first, bare, last = stage.sealed(), stage.call(stage.forger), stage.sealed()
    stage.start().orderer.flowing.clear()
    with ThreadPoolExecutor() as pool:
        replies = pool.submit(stage.send, first, bare, last)
        eventually(stage.gate.refused)
        stage.orderer.flowing.set()
        assert replies.result() == [200, (403, "missing_seal")]
    assert stage.orderer.envelopes == [first.envelope]


def test_passes_on_the_orderers_own_refusal(stage):
    stage.orderer.replies[1] = 503
    assert stage.start().send(*(stage.sealed() for _ in range(3))) == [200, 503]


def test_tells_a_client_on_node_js_in_the_status(stage):
    agent = [("grpc.primary_user_agent", "grpc-node-js/1.9.0"), ("grpc.enable_http_proxy", 0)]
    with grpc.insecure_channel(stage.start().gate.address, agent) as channel:
        replies = channel.stream_stream(f"/{BROADCAST}")(iter([stage.call(stage.forger).envelope]))
        assert code_in(failure(list, replies).details()) == ("missing_seal", "no")


def test_relays_deliver_and_not_the_clusters_service(stage):
    caller = stage.start().caller
    block, status = caller.stream(DELIVER, [seek := caller.seek(1)])
    assert (one(block, 2, 2, 1), status) == (stage.blocks[1].envelopes[0], field(1, 200))
    assert seek in stage.orderer.seeks
    assert ending(caller, "orderer.Cluster/Step", b"step") == ("UNIMPLEMENTED", None)
    assert stage.orderer.envelopes == []


def test_with_mutual_tls_a_seek_must_name_its_clients_certificate(stage, tmp_path):
    ca = credential("ca")
    pairs = {name: credential(name, issuer=ca, hosts=["127.0.0.1"]) for name in ("gate", "peer")}
    ca_file = str(write_private(tmp_path / "ca.crt", ca.certificate_pem))
    (cert, key), client = (
        [
            str(write_private(tmp_path / f"{name}.{kind}", content))
            for kind, content in (("crt", pair.certificate_pem), ("key", pair.key_pem()))
        ]
        for name, pair in pairs.items()
    )
    stage.start(tls_cert=cert, tls_key=key, tls_client_ca=ca_file)
    caller = stage.gate.caller(tls_ca=ca_file, tls_client_cert=client[0], tls_client_key=client[1])
    gates, own = (
        hashlib.sha256(pair.certificate.public_bytes(Encoding.DER)).digest()
        for pair in pairs.values()
    )
    assert len(list(caller.stream(DELIVER, [caller.seek(1, own)]))) == 2
    for seeks in ([caller.seek(1)], [caller.seek(1, own), caller.seek(1, gates)], [b"junk"]):
        assert ending(caller, DELIVER, *seeks) == ("PERMISSION_DENIED", "tls_binding")
    assert caller.broadcast(stage.sealed().envelope) == [(200, "")]
    anonymous = stage.gate.caller(tls_ca=ca_file)
    assert ending(anonymous, BROADCAST, stage.sealed().envelope) == ("UNAVAILABLE", None)


def test_judges_each_channel_by_its_own_trust_file_and_keys(stage, tmp_path):
    first = ORDERER.configuration("second")
    genesis = header_hash(0, b"", hashlib.sha256(first).digest())
    trust = tmp_path / "second.yaml"
    trust.write_text(yaml.safe_dump(stage.trust | {"channel": "second", "genesis": genesis.hex()}))
    stage.orderer.have([Block(0, 0, [first], [b""] * 5)], "second")
    stage.start(trust=[stage.gate.settings["trust"], str(trust)], unknown_channels="pass")

    second = SealedCall(genesis, stage.alice, channel="second").endorse(*stage.peers).seal()
    third = stage.call(stage.forger, channel="third").envelope + field(7, "anything")
    assert stage.send(stage.sealed(), third, second) == [200, 200, (403, "unknown_key")]
    assert stage.orderer.envelopes[1] == third
    two_payloads = third + field(1, stage.call(stage.forger).payload)
    assert stage.send(two_payloads) == [(400, "malformed_envelope")]


def test_without_a_leader_only_a_revocation_passes_and_the_first_call_after_does(stage):
    stage.orderer.has_leader = False
    stage.start(informed=False)
    assert not stage.gate.ready()
    assert stage.send(stage.sealed()) == STALE
    assert stage.send(stage.posting(stage.enrolment_of(stranger(), CLIENT))) == STALE
    assert stage.send(stage.posting(stage.junk_revocation())) == STALE
    assert stage.send(stage.call(stage.forger)) == [(403, "missing_seal")]
    assert stage.send(stage.posting(stage.revocation_of(stranger(), 1))) == OK
    assert "check that the channel has a leader" in stage.gate.service.stderr

    stage.orderer.has_leader = True
    assert stage.send(stage.sealed()) == OK


def test_an_orderer_that_has_gone_silent_makes_the_view_stale(stage):
    stage.start(max_view_age="1s").orderer.frozen = True
    eventually(lambda: not stage.gate.ready())
    assert stage.send(stage.sealed()) == STALE


def test_an_orderer_of_another_network_gets_no_sealed_envelope(stage):
    stage.trust["genesis"] = "ab" * 32
    assert stage.start(informed=False).send(stage.sealed()) == STALE
    stage.gate.service.wait_for("the trust file is for another network")


def test_asks_its_orderer_before_it_calls_a_key_unknown(stage):
    stage.start().orderer.frozen = True
    call = stage.sealed(stage.client("bob"))
    stage.orderer.have(stage.blocks)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(stage.send, call)
        eventually(lambda: stage.gate.metric("check_seconds_count"))
        stage.orderer.frozen = False
        assert reply.result() == OK


def test_says_that_its_orderer_is_down(stage):
    stage.start(mode="observe").orderer.__exit__()
    for method, request in ((BROADCAST, b"junk"), (DELIVER, stage.caller.seek(0))):
        assert ending(stage.caller, method, request) == ("UNAVAILABLE", "orderer_unavailable")


def test_answers_what_is_under_way_before_it_stops(stage):
    stage.start().orderer.flowing.clear()
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(stage.send, stage.sealed())
        eventually(lambda: stage.orderer.envelopes)
        stage.gate.service.process.send_signal(signal.SIGTERM)
        stage.gate.service.wait_for("stopping")
        stage.orderer.flowing.set()
        assert reply.result() == OK
    assert stage.gate.service.process.wait() == 0


def test_observing_orders_everything_and_names_who_would_be_refused(stage):
    hostile = Identity("eve", 'Org"\n\x1b')
    calls = [stage.call(stage.forger), stage.call(stage.forger), stage.call(hostile, "probe")]
    envelopes = [*(call.envelope for call in calls), b"junk", stage.sealed().envelope]
    assert stage.start(mode="observe").send(*envelopes) == OK * 5
    assert stage.orderer.envelopes == envelopes

    names = ("msp_id", "identity", "chaincode", "code", "count", "tx_id")
    assert [tuple(row[name] for name in names) for row in stage.gate.refused()] == [
        ("", "", "", "malformed_envelope", 1, ""),
        ('Org"\\x0a\\x1b', "CN=eve", "probe", "missing_seal", 1, calls[2].tx_id),
        ("Org1MSP", "CN=mallory", "asset", "missing_seal", 2, calls[1].tx_id),
    ]
    metric = stage.gate.metric
    assert metric("faults_total", msp_id="Org1MSP", chaincode="asset") == 2
    assert [metric("envelopes_total", outcome=o) for o in ("admitted", "would_refuse")] == [1, 4]
    assert (metric("refusals_total"), metric("enforcing")) == (0, 0)


def test_its_report_and_its_metrics_are_bounded(stage):
    stage.start(mode="observe").send(*(stage.call(stage.forger, f"c{n}") for n in range(1100)))
    report = json.loads(stage.gate.get("/refusals"))
    assert (len(report["refused"]), report["forgotten"]) == (1024, 76)
    assert report["refused"][0]["chaincode"] == "c1099"
    assert stage.gate.get("/metrics").count("faults_total{") <= 1025
    assert stage.gate.metric("faults_total") == 1100


def test_a_revocation_that_cannot_be_stored_stops_every_seal_until_it_can(stage):
    pid = stage.start().gate.service.process.pid
    usual = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (8192, usual[1]))
    stage.put([stage.revocation_of(stage.alice, 1000)])
    stage.orderer.have(stage.blocks)
    eventually(lambda: not stage.gate.ready())
    assert {stage.send(stage.sealed())[0] for _ in range(10)} == set(STALE)

    resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)
    eventually(stage.gate.ready)
    assert stage.send(stage.sealed()) == [(403, "revoked_key")]


def test_serves_more_connections_than_other_services(stage):
    host, port = stage.start().gate.address.split(":")
    with contextlib.ExitStack() as idle:
        for _ in range(600):
            idle.enter_context(socket.create_connection((host, port)))
        assert stage.send(stage.sealed()) == OK
