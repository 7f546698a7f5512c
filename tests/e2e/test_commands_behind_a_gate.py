"""Selvage's own commands, on a sandbox whose Gateway submits everything through a gate."""

import sqlite3
from contextlib import closing
from hashlib import sha256
from types import SimpleNamespace

import grpc
import pytest
import yaml

from support.consortium import Consortium
from support.gate import Gate, code_in, cover_whole_channel, outcomes
from support.grpc_server import GrpcServer
from support.guard import eventually
from support.ports import free_port
from support.proxy import Caller
from support.rollups import new_rolling_client, start_rolling
from support.scripted_peer import METHODS
from support.sealed_calls import message
from support.sites import Site
from support.user import Response, transaction_of
from support.wire import field, one

ANYWHERE = ("--listen", "127.0.0.1:0")


@pytest.fixture
def site(selvage, serve, tmp_path):
    """No key is enrolled yet."""
    network, gate_address = Site(tmp_path / "net"), f"127.0.0.1:{free_port()}"
    registry = serve("registry", *ANYWHERE, "--id", "any")
    chaincodes = (
        f"--chaincode=selvage-registry={registry.address}",
        f"--chaincode=asset={serve('demo', 'chaincode', *ANYWHERE).address}",
    )
    serve("sandbox", "--dir", network.dir, *ANYWHERE, *chaincodes, "--orderer", gate_address)
    consortium = Consortium(selvage, serve, network, tmp_path)
    cover_whole_channel(consortium, seals="transactions")
    gate = Gate(serve, consortium, mode="enforce", listen=gate_address)
    gate.address = gate_address
    gate.start()
    return SimpleNamespace(consortium=consortium, gate=gate, registry=registry, network=network)


def write(consortium, asset, *options):
    return consortium.write(asset, "--trust", consortium.trust, *options)


def test_keys_are_enrolled_rotated_and_revoked_and_every_seal_is_proven(serve, site):
    consortium = site.consortium
    start_rolling(serve, consortium, profile=site.network.profile())
    issuer = consortium.new_issuer_on_signer("issuer")
    new_rolling_client(consortium, "user1")
    write(consortium, "first", "--seal", "user1")
    assert site.gate.metric("kept_signatures") == 1
    consortium.rotate("--key", "user1", "--announce=0s", "--drain=0s", issuer=issuer)
    write(consortium, "second", "--seal", "user1")
    revoked = consortium.revoke("--key", "user1")

    report = consortium.audit(revoked)
    assert (report["ok"], report["transactions"]["verified"]) == (True, 2)
    eventually(lambda: site.gate.metric("kept_signatures") == 0)
    assert site.gate.refused() == []

    unsealed = consortium.run("submit", "asset", "CreateAsset", "third", "buyer", "linen")
    assert code_in(unsealed.stderr) == ("missing_seal", "no")


def test_a_revocation_gets_in_without_an_endorser_and_again_with_one(serve, site):
    consortium = site.consortium
    key_id = consortium.new_client("user1")["key_id"]
    site.registry.stop()
    assert consortium.record("revoke", "--key-id", key_id).returncode == 3
    assert site.gate.metric("envelopes_total", outcome="admitted") == 2
    serve("registry", "--listen", site.registry.address, "--id", "any")
    consortium.revoke("--key-id", key_id)
    assert site.gate.refused() == []


def test_a_key_is_revoked_though_one_of_its_seals_is_never_submitted(site):
    consortium = site.consortium
    key_id = consortium.new_client("user1")["key_id"]
    with Caller(site.network.profile()) as user:
        user.write("never").sealed_by(consortium.api, "user1")
    consortium.revoke("--key-id", key_id, "--grace=100ms")
    assert site.gate.refused() == []


def losing_a_commit_status(peer):
    """A way to that peer, on which the first answer to CommitStatus is lost."""
    lost = []

    def relay(method):
        def call(request, context):
            try:
                answer = peer.unary_unary(f"/gateway.Gateway/{method}")(request)
            except grpc.RpcError as error:
                context.set_trailing_metadata(error.trailing_metadata())
                context.abort(error.code(), error.details())
            if method == "CommitStatus" and not lost:
                lost.append(answer)
                context.abort(grpc.StatusCode.ABORTED, "the test loses this answer")
            return answer

        return grpc.unary_unary_rpc_method_handler(call)

    blocks = peer.stream_stream("/protos.Deliver/Deliver")
    deliver = grpc.stream_stream_rpc_method_handler(lambda requests, _: blocks(requests))
    gateway = {method: relay(method) for method in METHODS}
    return GrpcServer({"gateway.Gateway": gateway, "protos.Deliver": {"Deliver": deliver}}, 8)


def test_an_enrolment_succeeds_though_its_second_try_is_refused_as_old(site):
    profile = yaml.safe_load(site.network.profile().read_text())
    with grpc.insecure_channel(profile["peer"]) as peer, losing_a_commit_status(peer) as way:
        site.network.profile().write_text(yaml.safe_dump(profile | {"peer": way.address}))
        assert site.consortium.new_client("user1")["block"] == 1
    assert [row["code"] for row in site.gate.refused()] == ["old_record"]


def falsely_endorsed(caller, record):
    proposal = caller.propose("selvage-registry", "put", record)
    request = one(proposal.header, 1) + one(proposal.header, 2) + field(1, proposal.input)
    payload = message(sha256(request).digest(), field(3, field(1, 200)))
    response = Response(200, "", b"", payload, message(caller.creator, "not a signature"))
    return caller.signed(transaction_of(proposal, [response]))


def test_a_signer_goes_on_after_a_forger_has_used_its_roll_up_up(serve, site):
    consortium = site.consortium
    signer = start_rolling(serve, consortium, profile=site.network.profile(), interval="10ms")
    new_rolling_client(consortium, "user1")
    site.registry.stop()
    write(consortium, "first", "--seal", "user1")
    signer.service.wait_for("cannot post roll-ups")
    with closing(sqlite3.connect(signer.settings["journal"])) as journal:
        ((record,),) = journal.execute("SELECT record FROM rollups")
    with Caller(site.network.profile("org2")) as forger:
        assert outcomes(forger.broadcast(falsely_endorsed(forger, record))) == [200]
    eventually(lambda: site.gate.metric("view_height") == 4)

    serve("registry", "--listen", site.registry.address, "--id", "any")
    consortium.run.ok("signer", "drain")
    assert [row["code"] for row in site.gate.refused()] == ["old_record"]
    write(consortium, "second", "--seal", "user1")
    eventually(lambda: site.gate.metric("kept_signatures") == 0)
    report = consortium.audit({"block": site.gate.metric("view_height") - 1})
    assert (report["ok"], report["transactions"]["verified"]) == (True, 2)
