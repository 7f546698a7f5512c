"""The endorser between a caller and a scripted peer, with a real signer."""

import hashlib
import queue
import signal
import threading
from dataclasses import replace
from types import SimpleNamespace

import grpc
import pytest
import yaml

from support.endorser import RESPONSE_SALT, RESPONSE_SEAL, code_in
from support.grpc_server import GrpcServer
from support.guard import eventually
from support.msp import credential, write_private
from support.operations import Operations
from support.ports import free_port
from support.program import TIMEOUT_S
from support.proposal import Proposal
from support.proxy import failure
from support.sealed_calls import ENDORSEMENT_CONTEXT, SealKey, pem_of
from support.service import Services
from support.signer import dev_signer, enrolment
from support.user import CHANNEL_OPTIONS
from support.verifier.seal import transient_mac
from support.verifier.strict import prefixed, sha384
from support.wire import field, one

CA = credential("ca")
PEER = credential("peer0", issuer=CA, hosts=["127.0.0.1"])
PEER_IDENTITY = field(1, "Org1MSP") + field(2, PEER.certificate_pem)
CREATOR = field(1, "Org1MSP") + field(2, credential("alice", issuer=CA).certificate_pem)
GENESIS = {"mychannel": bytes(32), "second": bytes([2]) * 32}
PROCESS_PROPOSAL = "/protos.Endorser/ProcessProposal"


def propose(channel="mychannel", **options):
    user = SimpleNamespace(creator=CREATOR, channel=channel)
    return Proposal.of(user, "asset", ["Create"], **options)


def signed(proposal):
    return field(1, bytes(proposal)) + field(2, "for the peer to check")


def response_to(request, status=200, endorser=PEER_IDENTITY):
    header, call = one(request, 1, 1), one(request, 1, 2, 1)
    digest = hashlib.sha256(one(header, 1) + one(header, 2) + field(1, call)).digest()
    response = field(4, field(1, status)) + field(5, field(1, digest) + field(2, "results"))
    return response + (endorser and field(6, field(1, endorser) + field(2, "signature")))


class Peer(GrpcServer):
    """`answer` gives the responses to a request, which goes to `requests`."""

    def __init__(self, credentials=None):
        self.requests = queue.SimpleQueue()
        self.answer = lambda request, _: [response_to(request)]
        handler = grpc.unary_stream_rpc_method_handler(self._process)
        super().__init__({"protos.Endorser": {"ProcessProposal": handler}}, 4, credentials)

    def _process(self, request, context):
        self.requests.put(request)
        return iter(self.answer(request, context))


class Stage(Operations):
    metric_prefix = "selvage_endorser"

    def __init__(self, serve, folder, signer):
        self._serve, self.signer = serve, signer
        self.dir, self.config = folder, folder / "endorser.yaml"
        self.peer = serve.enter_context(Peer())
        root = {"msp_id": "Org1MSP", "public_key": pem_of("PUBLIC KEY", SealKey().der)}
        for name, genesis in GENESIS.items():
            trust = {"version": 2, "channel": name, "genesis": genesis.hex(), "roots": [root]}
            (folder / f"{name}.yaml").write_text(yaml.safe_dump(trust))
        self.settings = {
            "listen": "127.0.0.1:0",
            "peer": self.peer.address,
            "trust": [f"{name}.yaml" for name in GENESIS],
            "operations": "127.0.0.1:0",
        }

    def write(self, **changes):
        self.config.write_text(yaml.safe_dump(self.settings | changes))
        return ("endorser", "--config", self.config)

    def start(self, **changes):
        self.service = self._serve(*self.write(**changes), env=self.signer.env)
        self.dial()
        return self

    def dial(self, credentials=None):
        address = self.service.address
        self.channel = self._serve.enter_context(
            grpc.secure_channel(address, credentials, CHANNEL_OPTIONS)
            if credentials
            else grpc.insecure_channel(address, CHANNEL_OPTIONS)
        )

    def process(self, request):
        return self.channel.unary_unary(PROCESS_PROPOSAL)(request, timeout=TIMEOUT_S)

    def refusal(self, request):
        error = failure(self.process, request)
        code, retry = code_in(error.details())
        assert (retry == "yes") == (error.code() == grpc.StatusCode.UNAVAILABLE)
        return error.code().name, code

    def signer_at(self, address):
        token = write_private(self.dir / "token", self.signer.token.encode())
        return {"url": f"http://{address}", "token_file": str(token)}


@pytest.fixture(scope="module")
def signer(selvage):
    with Services() as serve:
        signer = dev_signer(serve)
        key = signer.create_key("peer", "endorser")
        for name, genesis in GENESIS.items():
            record = enrolment(key, PEER, "endorser", version=2, genesis=genesis)
            assert signer.enrol("peer", record, channel=name).status == 200
        yield signer


@pytest.fixture
def stage(serve, tmp_path, signer):
    return Stage(serve, tmp_path, signer)


def checked_seal(signer, response, channel="mychannel"):
    """The Seal message, whose signature is good for this response on that channel."""
    sealed = one(response, RESPONSE_SEAL)
    signature = one(sealed, 5)
    seal = sealed.removesuffix(field(5, signature))
    covered = (GENESIS[channel], seal, sha384(one(response, 5)), one(response, 6, 1))
    digest = sha384(*map(prefixed, (ENDORSEMENT_CONTEXT, *covered)))
    signer.public_key("peer").verify(signature, digest, ENDORSEMENT_CONTEXT)
    return seal


def test_shows_the_hash_of_each_trust_file_as_it_changes(stage):
    stage.start()
    changed = stage.dir / "second.yaml"
    changed.write_text(changed.read_text() + "rules: [{whole_channel: true}]\n")
    stage.await_trust(changed)
    assert stage.has_in_force(stage.dir / "mychannel.yaml")
    assert one(stage.process(signed(propose("second"))), RESPONSE_SEAL)


def test_adds_a_seal_for_the_proposals_channel_and_changes_nothing_else(stage, signer):
    stage.start()
    for channel in GENESIS:
        request = signed(propose(channel))
        response = stage.process(request)
        assert stage.peer.requests.get_nowait() == request
        assert response == response_to(request) + field(RESPONSE_SEAL, one(response, RESPONSE_SEAL))
        assert not one(checked_seal(signer, response, channel), 4)
        assert stage.metric("responses_total", channel=channel, outcome="sealed") == 1
    assert stage.metric("open_calls") == 0


def test_commits_to_transient_data_under_a_fresh_salt(stage, signer):
    stage.start()
    request = signed(propose(secret=b"the price"))
    responses = [stage.process(request) for _ in range(2)]
    for response in responses:
        salt = one(response, RESPONSE_SALT)
        assert len(salt) == 32
        mac = transient_mac(salt, [(b"secret", b"the price")])
        assert one(checked_seal(signer, response), 4) == mac
    assert len({one(response, RESPONSE_SALT) for response in responses}) == 2


def test_passes_what_is_no_endorsement_of_the_proposal(stage):
    stage.start()
    request = signed(propose())
    others = [
        response_to(request, 500, endorser=b""),
        response_to(request, 400),
        response_to(request, endorser=b""),
        response_to(signed(propose())),
        response_to(request) + field(5, "a second payload"),
        b"\xff",
        b"",
    ]
    for response in others:
        stage.peer.answer = lambda *_, response=response: [response]
        assert stage.process(request) == response
    assert stage.metric("responses_total", outcome="passed") == len(others)

    stage.peer.answer = lambda request, _: [response_to(request)]
    without_channel = signed(propose(""))
    assert stage.process(without_channel) == response_to(without_channel)


def test_passes_the_peers_error_even_after_its_response(stage):
    def deny(request, context):
        yield from [response_to(request)] * responses_first
        context.abort(grpc.StatusCode.UNKNOWN, "access denied")

    stage.start().peer.answer = deny
    for responses_first in (0, 1):
        error = failure(stage.process, signed(propose()))
        assert (error.code().name, error.details()) == ("UNKNOWN", "access denied"), responses_first


def test_keeps_from_the_peer_what_it_cannot_read_or_seal(stage):
    stage.start()
    good = propose(secret=b"one")
    entry = field(2, field(1, "secret") + field(2, "two"))
    purpose, author = one(good.header, 1), one(good.header, 2)
    other_type = purpose.replace(field(1, 3), field(1, 1), 1)
    malformed = [
        b"\xff",
        b"",
        signed(good) + field(1, bytes(propose())),
        signed(replace(good, tail=field(2, field(1, good.input)))),
        signed(replace(good, input=good.input + good.input)),
        signed(replace(good, header=field(1, other_type) + field(2, author))),
        signed(replace(good, header=field(1, purpose) + field(2, one(propose().header, 2)))),
        field(1, field(1, good.header) + field(2, one(bytes(good), 2) + entry)),
    ]
    for request in malformed:
        assert stage.refusal(request) == ("INVALID_ARGUMENT", "malformed_proposal")
    assert stage.refusal(signed(propose("third"))) == ("FAILED_PRECONDITION", "unknown_channel")
    assert stage.metric("refusals_total", code="malformed_proposal") == len(malformed)
    for method in ("/gateway.Gateway/Endorse", "/protos.Deliver/Deliver"):
        call = stage.channel.unary_unary(method)
        assert failure(call, signed(good)).code().name == "UNIMPLEMENTED"
    assert stage.peer.requests.empty()


def test_refuses_a_response_that_no_peer_would_give(stage):
    stage.start()
    for answer in (
        lambda request, _: [response_to(request) + field(RESPONSE_SEAL, "another's")],
        lambda request, _: [response_to(request) + field(RESPONSE_SALT, b"")],
        lambda request, _: [response_to(request)] * 2,
    ):
        stage.peer.answer = answer
        stream = stage.channel.unary_stream(PROCESS_PROPOSAL)(signed(propose()), timeout=TIMEOUT_S)
        assert code_in(failure(list, stream).details()) == ("bad_response", "no")


def test_gives_no_endorsement_without_its_seal(stage):
    stranger = field(1, "Org1MSP") + field(2, credential("peer1", issuer=CA).certificate_pem)
    stage.start().peer.answer = lambda request, _: [response_to(request, endorser=stranger)]
    assert stage.refusal(signed(propose())) == ("FAILED_PRECONDITION", "no_key")

    stage.peer.answer = lambda request, _: [response_to(request)]
    wrong = stage.signer_at(stage.signer.service.address)
    write_private(stage.dir / "token", b"not-a-token")
    stage.start(signers=[wrong])
    assert stage.refusal(signed(propose())) == ("FAILED_PRECONDITION", "signer_refused")

    stage.start(signers=[stage.signer_at(f"127.0.0.1:{free_port()}")])
    assert stage.refusal(signed(propose())) == ("UNAVAILABLE", "signer_unavailable")
    assert not stage.ready()


def test_goes_on_to_the_next_signer(stage, signer):
    addresses = [f"127.0.0.1:{free_port()}", signer.service.address]
    stage.start(signers=[stage.signer_at(address) for address in addresses])
    assert checked_seal(signer, stage.process(signed(propose())))
    assert [stage.metric("signer_up", signer=f"http://{each}") for each in addresses] == [0, 1]
    assert stage.ready()


def test_is_not_ready_without_its_peer(stage):
    stage.start(peer=f"127.0.0.1:{free_port()}")
    assert stage.refusal(signed(propose())) == ("UNAVAILABLE", "peer_unavailable")
    eventually(lambda: not stage.ready())
    assert stage.metric("peer_up") == 0


def test_finishes_a_call_before_it_stops_and_takes_no_new_one(stage, signer):
    may_answer = threading.Event()
    stage.start().peer.answer = lambda request, _: [response_to(request)] * may_answer.wait(60)
    under_way = stage.channel.unary_unary(PROCESS_PROPOSAL).future(signed(propose()))
    stage.peer.requests.get(timeout=TIMEOUT_S)
    stage.service.process.send_signal(signal.SIGTERM)
    stage.service.wait_for("stopping")
    assert stage.refusal(signed(propose())) == ("UNAVAILABLE", "stopping")
    may_answer.set()
    assert checked_seal(signer, under_way.result(TIMEOUT_S))
    assert stage.service.process.wait(TIMEOUT_S) == 0


def test_cancels_at_the_peer_what_its_caller_gives_up(stage):
    cancelled = threading.Event()

    def wait(_, context):
        if context.add_callback(cancelled.set):
            cancelled.wait(TIMEOUT_S)
        cancelled.set()
        return []

    stage.start().peer.answer = wait
    under_way = stage.channel.unary_unary(PROCESS_PROPOSAL).future(signed(propose()))
    stage.peer.requests.get(timeout=TIMEOUT_S)
    under_way.cancel()
    assert cancelled.wait(TIMEOUT_S / 2)
    assert stage.metric("open_calls") == 0


def test_has_mutual_tls_on_both_sides(serve, stage, signer):
    files = {"ca": CA.certificate_pem, "cert": PEER.certificate_pem, "key": PEER.key_pem()}
    for name, content in files.items():
        write_private(stage.dir / name, content)
    pair = (files["key"], files["cert"])
    peer = serve.enter_context(Peer(grpc.ssl_server_credentials([pair], files["ca"], True)))
    link = {"address": peer.address, "tls_ca": "ca"}
    own = {"tls_cert": "cert", "tls_key": "key", "tls_client_ca": "ca"}

    stage.start(peer=link | {"tls_client_cert": "cert", "tls_client_key": "key"}, **own)
    stage.dial(grpc.ssl_channel_credentials(files["ca"]))
    assert failure(stage.process, signed(propose())).code().name == "UNAVAILABLE"
    assert peer.requests.empty()
    stage.dial(grpc.ssl_channel_credentials(files["ca"], *pair))
    assert checked_seal(signer, stage.process(signed(propose())))

    stage.start(peer=link)
    assert stage.refusal(signed(propose())) == ("UNAVAILABLE", "peer_unavailable")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"peer": "peer0.example.com:7051"}, "is not on loopback"),
        ({"peer": {"address": "peer0.example.com:7051", "tls_ca": "ca"}}, "is not on loopback"),
        ({"peer": "127.0.0.1:0"}, "'peer' has port 0"),
        ({"peer": {"address": "127.0.0.1:1", "tls_server_name": "p"}}, "but no 'tls_ca'"),
        ({"peer": None}, "peer"),
        ({"peer": "127.0.0.1:7051", "listen": "localhost:7051"}, "would call itself"),
        ({"peer": "127.0.0.1:7051", "operations": "127.0.0.1:7051"}, "a port of its own"),
        ({"trust": None}, "'trust' must list 1 to 256 files"),
        ({"trust": ["second.yaml"] * 2}, "two trust files are for channel second"),
        ({"trust": "absent.yaml"}, "absent.yaml"),
        ({"mode": "quick"}, "unknown mode 'quick'"),
        ({"channels": []}, "channels"),
        ({"version": 2, "novelty": 1}, "version 2"),
    ],
)
def test_names_what_is_wrong_with_its_file(selvage, stage, changes, cause):
    result = selvage(*stage.write(**changes), "--check", env=stage.signer.env)
    assert result.returncode != 0
    assert cause in result.stderr


def test_takes_a_distant_peer_on_the_operators_word(selvage, stage):
    peer = {"address": "peer0.example.com:7051", "link_is_protected": True}
    result = selvage.ok(*stage.write(peer=peer), "--check", env=stage.signer.env)
    assert "peer0.example.com:7051, no TLS, on a link that you protect" in result.stdout
