"""The proxy as a relay: its listeners, what reaches its nodes, slow clients and a stop."""

import base64
import contextlib
import hashlib
import queue
import secrets
import signal
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
import pytest
import yaml

from support.grpc_server import GrpcServer
from support.guard import eventually
from support.msp import credential, write_private
from support.ports import free_port
from support.program import TIMEOUT_S
from support.proxy import ANYWHERE, BROADCAST, code_in, failure, profile_at, refusal
from support.proxy_stage import Node, ProxyStage, made_up
from support.tls_relay import issue_tls
from support.wire import field, one

DELIVER = "protos.Deliver/Deliver"
SUBMIT = "gateway.Gateway/Submit"
GUARD_SAYS = "selvage guard refused (code=missing_seal, retry=no): no seal"
EXPLAINS = "; selvage proxy explains (code=guard_needs_request_seal): a guard sees only request"


@pytest.fixture
def stage(selvage, serve, tmp_path):
    with ProxyStage(selvage, serve, tmp_path) as made:
        made.enrol()
        yield made


def endorse(caller):
    return caller.endorse(caller.write("a"))


def blocks(caller, request, method=DELIVER):
    return list(caller.stream(method, [request]))


def test_each_listener_leads_to_its_own_node(stage):
    other = stage.enter_context(Node())
    second = {"listen": f"unix:{stage.dir}/s", "peer": other.address, "orderer": other.address}
    user = stage.start(listeners=[stage.listener, second])
    on_socket = stage.proxy.caller(listener=1)
    on_socket.send(made_up(user))
    on_socket.broadcast(made_up(user))
    user.send(made_up(user))
    assert (len(stage.node.envelopes), len(other.envelopes)) == (1, 2)


@pytest.mark.parametrize("seals", ["transactions", "everything"])
def test_a_call_goes_to_the_peers_of_its_own_channel(stage, seals):
    def refuse(_, context):
        context.abort(grpc.StatusCode.UNKNOWN, "the second channel's peer")

    calls = ("Evaluate", "Endorse", "Submit", "CommitStatus", "ChaincodeEvents")
    handler = grpc.stream_stream_rpc_method_handler(refuse)
    services = {
        "gateway.Gateway": dict.fromkeys(calls, handler),
        "protos.Endorser": {"ProcessProposal": handler},
        "protos.Deliver": {"Deliver": handler},
    }
    peer = stage.enter_context(GrpcServer(services, 4))
    rules = [stage.rule | {"seals": seals}]
    trust = stage.ledger.trust | {"channel": "second", "genesis": "22" * 32, "rules": rules}
    (stage.dir / "second.yaml").write_text(yaml.safe_dump(trust))
    profile = profile_at(peer.address, stage.profile(), stage.dir)
    second = {"trust": str(stage.dir / "second.yaml"), "profile": str(profile)}
    channels = [*stage.proxy.settings["channels"], second]
    stage.start(informed=False, listeners=[{"listen": ANYWHERE}], channels=channels)

    user = stage.proxy.caller(channel="second")
    proposal = user.propose("asset", "Create", secret=b"price")
    for call, *args in (
        (user.evaluate, proposal),
        (user.endorse, proposal),
        (user.process, user.signed(bytes(proposal))),
        (user.send, made_up(user, "selvage-registry", "put")),
        (user.committed, proposal),
        (blocks, user, user.signed(field(1, "second")), "gateway.Gateway/ChaincodeEvents"),
        (blocks, user, user.seek(0)),
    ):
        assert "the second channel's peer" in failure(call, *args).details()


def test_goes_on_with_the_next_node_and_says_when_there_is_none(stage):
    gone = f"127.0.0.1:{free_port()}"
    either = [gone, stage.node.address]
    user = stage.start(
        listeners=[
            {"listen": ANYWHERE, "peer": either, "orderer": ", ".join(either)},
            {"listen": ANYWHERE, "peer": gone, "orderer": gone},
        ]
    )
    user.send(made_up(user))
    assert user.broadcast(made_up(user)) == [(200, "")]
    assert len(stage.node.envelopes) == 2

    cut_off = stage.proxy.caller(listener=1)
    assert refusal(endorse, cut_off) == ("UNAVAILABLE", "peer_unavailable")
    assert refusal(cut_off.broadcast, made_up(user)) == ("UNAVAILABLE", "orderer_unavailable")
    assert gone in failure(cut_off.send, made_up(user)).details()


def test_relays_no_method_but_its_own(stage):
    user = stage.start()
    assert refusal(blocks, user, b"", "discovery.Discovery/Discover") == (
        "UNIMPLEMENTED",
        "no_discovery",
    )
    for method in ("gossip.Gossip/Ping", "orderer.Cluster/Step"):
        assert failure(blocks, user, b"", method).code() == grpc.StatusCode.UNIMPLEMENTED
    assert stage.node.metadata == []


def test_a_listener_with_a_token_serves_only_its_bearers_and_keeps_it_from_fabric(stage):
    token = secrets.token_hex(16)
    file = write_private(stage.dir / "token", f"{token}\r\n".encode())
    user = stage.start(listeners=[stage.listener | {"token_file": str(file)}])
    for wrong in (None, "Bearer", f"Bearer {token[:-1]}", f"Bearer {token}0", f"Digest {token}"):
        user.metadata = [("authorization", wrong)] if wrong else []
        assert refusal(user.send, made_up(user)) == ("UNAUTHENTICATED", "bad_token")
    assert refusal(user.broadcast, made_up(user)) == ("UNAUTHENTICATED", "bad_token")
    assert stage.node.envelopes == []

    user.metadata = [("authorization", f"bearer {token}"), ("trace", "7")]
    endorse(user)
    (passed,) = stage.node.metadata
    assert (passed["trace"], "authorization" in passed) == ("7", False)
    assert token[:-1] not in stage.proxy.service.stderr


def test_explains_a_guards_refusal_and_no_other(stage):
    def refuse(said):
        detail = field(
            3, field(1, "type.googleapis.com/gateway.ErrorDetail") + field(2, field(3, said))
        )
        status = field(1, 10) + field(2, "failed to endorse") + detail

        def answer(_, context):
            context.set_trailing_metadata([("grpc-status-details-bin", status)])
            context.abort(grpc.StatusCode.ABORTED, "failed to endorse")

        stage.node.answer = answer
        error = failure(endorse, user)
        details = dict(error.trailing_metadata())["grpc-status-details-bin"]
        assert (error.code().name, one(details, 1), one(details, 3)) == (
            "ABORTED",
            10,
            one(status, 3),
        )
        assert one(details, 2).decode() == error.details()
        return error.details()

    user = stage.start()
    assert refuse(GUARD_SAYS).startswith(f"failed to endorse{EXPLAINS}")
    assert refuse(GUARD_SAYS.replace("missing_seal", "stale_view")) == "failed to endorse"

    for status, explained in ((500, True), (200, False)):
        reply = field(4, field(1, status) + field(2, GUARD_SAYS)) + field(5, "payload")
        stage.node.answer = lambda *_, reply=reply: reply
        response = user.process(b"proposal")
        assert (response.status, response.payload) == (status, b"payload")
        assert response.message.startswith(GUARD_SAYS + EXPLAINS) == explained


class Certificates:
    def __init__(self, folder):
        authority = credential("tlsca")
        self.server, self.proxy, self.client = (
            issue_tls(folder / name, authority) for name in ("server", "proxy", "client")
        )
        self.ca = str(self.server / "ca.crt")
        self.listening = {"tls_cert": f"{self.server}/tls.crt", "tls_key": f"{self.server}/tls.key"}

    def dialling_as(self, folder):
        files = {"tls_client_cert": f"{folder}/tls.crt", "tls_client_key": f"{folder}/tls.key"}
        return {"tls_ca": self.ca} | files

    def demanding_node(self):
        key, cert, ca = ((self.server / n).read_bytes() for n in ("tls.key", "tls.crt", "ca.crt"))
        return Node(grpc.ssl_server_credentials([(key, cert)], ca, require_client_auth=True))


def hash_of(folder):
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert((folder / "tls.crt").read_text())).digest()


def test_a_listener_with_mutual_tls_holds_a_deliver_request_to_its_client(stage):
    tls = Certificates(stage.dir)
    stage.start(listeners=[stage.listener | tls.listening | {"tls_client_ca": tls.ca}])
    stranger = stage.proxy.caller(tls_ca=tls.ca)
    assert failure(endorse, stranger).code() == grpc.StatusCode.UNAVAILABLE

    user = stage.proxy.caller(**tls.dialling_as(tls.client))
    for claimed in (b"", hash_of(tls.proxy)):
        assert refusal(blocks, user, user.seek(0, claimed)) == (
            "FAILED_PRECONDITION",
            "tls_binding",
        )
    request = user.seek(0, hash_of(tls.client))
    assert blocks(user, request) == [field(1, 200)]
    assert stage.node.seeks == [request]


def test_binds_to_its_own_certificate_only_what_its_own_identity_asked(stage):
    tls = Certificates(stage.dir)
    node = stage.enter_context(tls.demanding_node())
    to_node = {"address": node.address} | tls.dialling_as(tls.proxy)
    user = stage.start(listeners=[{"listen": ANYWHERE, "peer": to_node}])
    admin = stage.proxy.caller("org1", "admin")

    user.creator = field(1, "Org1MSP") + field(2, one(user.creator, 2).replace(b"\n", b"\r\n"))
    request = user.seek(5, hash_of(tls.client))
    blocks(user, request)
    (rebound,) = node.seeks
    assert one(rebound, 1) == one(request, 1).replace(hash_of(tls.client), hash_of(tls.proxy))
    forged = admin.signed(one(request, 1))
    assert refusal(blocks, admin, forged) == ("PERMISSION_DENIED", "bad_creator_signature")

    node.blocks = lambda: [field(1, 400)]
    theirs = [admin.seek(5), admin.seek(5, hash_of(tls.proxy))]
    assert refusal(blocks, admin, theirs[0]) == ("FAILED_PRECONDITION", "tls_binding")
    assert blocks(admin, theirs[1]) == [field(1, 400)]
    assert node.seeks[1:] == theirs


def test_sighup_renews_a_listeners_certificate(stage):
    old = Certificates(stage.dir)
    plain = dict(stage.listener)
    stage.start(listeners=[plain, stage.listener | old.listening])
    assert stage.proxy.metric("certificate_expiry_timestamp_seconds") > 0
    renewed = Certificates(stage.dir)
    stage.proxy.service.process.send_signal(signal.SIGHUP)
    stage.proxy.service.wait_for("reloaded")
    endorse(stage.proxy.caller(listener=1, tls_ca=renewed.ca))
    assert len(stage.node.metadata) == 1


def test_clients_that_neither_read_nor_send_delay_no_other(stage):
    user = stage.start()
    sent, finished = [], threading.Event()

    def endless():
        while not finished.is_set():
            sent.append(1)
            yield field(2, bytes(1 << 20))

    def never():
        finished.wait()
        yield from ()

    stage.node.blocks = endless
    stage.callback(finished.set)
    slow = stage.proxy.caller()
    calls = [slow.stream(DELIVER, [slow.seek(0)]) for _ in range(3)]
    calls += [slow.stream(each, never()) for each in (SUBMIT, BROADCAST)]
    eventually(lambda: len(sent) > 6 and stage.proxy.metric("open_calls") == len(calls))
    for _ in range(5):
        user.send(made_up(user))
    assert len(sent) < 200

    for call in calls:
        call.cancel()
    eventually(lambda: stage.proxy.metric("open_calls") == 0)
    impatient = stage.start(request_timeout="100ms")
    late = impatient.stream(SUBMIT, never())
    assert refusal(list, late) == ("DEADLINE_EXCEEDED", "slow_request")


def test_a_caller_that_leaves_during_its_seal_sends_nothing(stage):
    user = stage.start(signer_timeout="1m")
    signer = stage.signer.service.process
    signer.send_signal(signal.SIGSTOP)
    stage.callback(signer.send_signal, signal.SIGCONT)
    calls = [user.stream(SUBMIT, [field(3, made_up(user))]) for _ in range(20)]
    calls.append(user.stream(BROADCAST, [made_up(user)]))
    eventually(lambda: stage.proxy.metric("open_calls") == len(calls))
    for call in calls:
        call.cancel()
    eventually(lambda: stage.proxy.metric("open_calls") == 0)
    signer.send_signal(signal.SIGCONT)
    stage.send_patiently(user, last := made_up(user))
    assert [one(each, 1) for each in stage.node.envelopes] == [one(last, 1)]


@pytest.mark.parametrize("ending", ["cancel", "stop"])
def test_a_call_may_end_while_its_large_envelope_is_checked(stage, ending):
    user = stage.start()
    forged = field(1, one(made_up(user, data=bytes(8 << 20)), 1)) + field(2, "signature")
    calls = [user.stream(SUBMIT, [field(3, forged)]) for _ in range(4)]
    first = eventually(lambda: [call for call in calls if call.done()])[0]
    assert refusal(list, first) == ("PERMISSION_DENIED", "bad_creator_signature")
    for call in calls:
        call.cancel()
    if ending == "cancel":
        user.send(large := made_up(user, data=bytes(1 << 20)))
        assert [one(each, 1) for each in stage.node.envelopes] == [one(large, 1)]
    assert stage.proxy.service.stop() == 0


@contextlib.contextmanager
def keyless_signer(asked, may_answer):
    """Gives its address. Each request for a seal goes into `asked`, and waits for `may_answer`."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self, status, body):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            self.answer(200, b"{}")

        def do_POST(self):
            asked.put(self.rfile.read(int(self.headers["Content-Length"])))
            may_answer.acquire(timeout=TIMEOUT_S)
            self.answer(404, b'{"errors": ["no key"], "code": "no_key_for_identity"}')

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket.listen(64)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            may_answer.release(1000)
            server.shutdown()


def test_a_creator_that_has_had_a_seal_does_not_wait_behind_those_with_no_key(stage):
    asked, may_answer = queue.Queue(), threading.Semaphore(1)
    real = stage.entry_for(stage.signer)
    first = real | {"url": stage.enter_context(keyless_signer(asked, may_answer))}
    user = stage.start(signers=[first, real], signer_timeout="5m")
    user.send(made_up(user))
    asked.get(timeout=TIMEOUT_S)

    stranger = stage.proxy.caller("org1", "admin")
    flood = [stranger.stream(SUBMIT, [field(3, made_up(stranger))]) for _ in range(100)]
    eventually(lambda: stage.proxy.metric("open_calls") == len(flood))
    call = user.stream(SUBMIT, [field(3, envelope := made_up(user))])
    eventually(lambda: stage.proxy.metric("open_calls") == len(flood) + 1)
    ahead = 0
    while base64.b64encode(one(envelope, 1, 1, 2)) not in asked.get(timeout=TIMEOUT_S):
        ahead += 1
        may_answer.release()
    may_answer.release(len(flood))
    assert ahead < len(flood) // 2
    assert list(call) == [b""]
    assert {refusal(list, each)[1] for each in flood} == {"no_key"}


def test_a_stop_lets_a_submit_finish_and_sends_new_work_elsewhere(stage):
    user = stage.start()
    finished = threading.Event()
    stage.callback(finished.set)

    def waiting():
        yield field(2, "block")
        finished.wait()

    stage.node.blocks = waiting
    following = user.stream(DELIVER, [user.seek(0)])
    next(following)
    stage.node.flowing.clear()
    with ThreadPoolExecutor() as pool:
        submitted = pool.submit(user.send, made_up(user))
        stage.node.arrived.get(timeout=60)
        stage.proxy.service.process.send_signal(signal.SIGTERM)
        stage.proxy.service.wait_for("stopping")
        assert refusal(endorse, user) == ("UNAVAILABLE", "stopping")
        stage.node.flowing.set()
        assert submitted.result() == b""
    assert code_in(failure(next, following).details()) == ("stopping", "yes")
    assert stage.proxy.service.stop() == 0
