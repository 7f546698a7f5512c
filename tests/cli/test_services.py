"""What the signer, the guard, the registry and `audit --follow` all do alike."""

import contextlib
import signal
import ssl
import urllib.error

import pytest
from grpc import ssl_server_credentials

from support.block_files import read_blocks
from support.follower import Follower
from support.guard import eventually
from support.guard_stage import PACKAGE_ID, Stage
from support.msp import credential, write_msp, write_private
from support.operations import Operations
from support.paths import RECORDED
from support.scripted_deliver import ScriptedDeliver
from support.scripted_ends import (
    COMPLETED,
    REGISTERED,
    RESPONSE,
    PeerEnd,
    message,
    unsealed,
)
from support.signer import DEV_TOKEN
from support.wire import field, one

ANY_PORT = "127.0.0.1:0"
CA = credential("ca")
GET_STATE, READY = 8, 4
every_service = pytest.mark.parametrize("name", ["signer", "guard", "registry", "audit"])
every_listener = pytest.mark.parametrize("name", ["signer", "guard", "registry"])


class Running(Operations):
    def __init__(self, name, service):
        self.metric_prefix, self.service = f"selvage_{name}", service

    @property
    def operations_address(self):
        is_signer = self.metric_prefix == "selvage_signer"
        return self.service.address if is_signer else super().operations_address

    def reload(self, expected):
        self.service.process.send_signal(signal.SIGHUP)
        self.service.wait_for(expected)


class Starter(contextlib.ExitStack):
    """Each method starts a service. `pem` is a file with a certificate and its key."""

    def __init__(self, serve, folder):
        super().__init__()
        self.serve, self.dir = serve, folder

    def __call__(self, name, pem=None):
        return Running(name, getattr(self, name)(pem))

    def listen(self, *command, pem, env=None):
        tls = ("--tls-cert", pem, "--tls-key", pem) if pem else ()
        return self.serve(*command, "--listen", ANY_PORT, *tls, env=env)

    def signer(self, pem):
        return self.listen("signer", "--dev", pem=pem, env={"SELVAGE_TOKEN": DEV_TOKEN})

    def registry(self, pem):
        return self.listen("registry", "--id", "r:1", "--operations", ANY_PORT, pem=pem)

    def guard(self, pem):
        stage = self.enter_context(Stage(self.serve, self.dir))
        stage.guard.start(**({"tls_cert": str(pem), "tls_key": str(pem)} if pem else {}))
        if not pem:
            stage.connect()  # it is not ready before a peer has dialled
        return stage.guard.service

    def audit(self, _):
        peer, profile = self.enter_context(ScriptedDeliver()), self.dir / "profile.yaml"
        peer.write_profile(profile, write_msp(self.dir / "msp", credential()))
        peer.have(list(read_blocks(RECORDED / "ledger"))[:1])
        trust = RECORDED / "trust.yaml"
        return Follower(self.serve, "--trust", trust, "--profile", profile).service


@pytest.fixture
def start(serve, tmp_path):
    with Starter(serve, tmp_path) as starter:
        yield starter


def issue(path, days=(-1, 30), issuer=CA):
    holder = credential("service", issuer=issuer, days=days, hosts=["127.0.0.1"])
    write_private(path, holder.certificate_pem + holder.key_pem())
    return holder


def certificate_of(running):
    address = ("127.0.0.1", running.service.port)
    return ssl.get_server_certificate(address, timeout=30).encode()


@every_service
def test_answers_probes(start, selvage, name):
    running = start(name)
    eventually(running.ready)
    assert "ok" in running.get("/healthz")
    assert running.metric("ready") == 1
    assert running.metric("build_info", version=selvage.ok("--version").stdout.split()[1]) == 1
    assert f"\nselvage_{name}_certificate_expiry_timestamp_seconds 0\n" in running.get("/metrics")
    with pytest.raises(urllib.error.HTTPError) as refusal:
        running.get("/nothing")
    with refusal.value:
        assert refusal.value.code == 404


@every_service
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_outlives_sighup_and_stops_cleanly(start, name, number):
    running = start(name)
    eventually(running.ready)
    running.reload("reloaded")
    assert running.ready()
    assert running.service.stop(number) == 0
    assert "stopping" in running.service.stderr


@every_listener
def test_sighup_takes_a_good_certificate_and_keeps_it_for_a_bad_one(start, tmp_path, name):
    first = issue(pem := tmp_path / "tls.pem")
    running = start(name, pem)
    assert certificate_of(running) == first.certificate_pem
    second = issue(pem, days=(-1, 90))
    running.reload("reloaded")
    assert certificate_of(running) == second.certificate_pem

    issue(pem, days=(-2, -1))
    running.reload("keeping the old.*valid only from")
    write_private(pem, first.certificate_pem + second.key_pem())
    running.reload("keeping the old.*does not belong")
    pem.unlink()
    running.reload("keeping the old.*No such file")
    assert certificate_of(running) == second.certificate_pem
    if name != "signer":  # whose metrics are under TLS; test_signer_operation.py reads them
        expiry = running.metric("certificate_expiry_timestamp_seconds")
        assert expiry == second.certificate.not_valid_after_utc.timestamp()


@every_listener
def test_does_not_start_with_an_expired_certificate(start, tmp_path, name):
    issue(pem := tmp_path / "tls.pem", days=(-2, -1))
    with pytest.raises(pytest.fail.Exception, match="is valid only from"):
        start(name, pem)


def test_the_guard_reloads_the_ca_of_its_chaincode(serve, tmp_path):
    ca = write_private(tmp_path / "ca.pem", credential("another").certificate_pem)
    holder = issue(tmp_path / "chaincode.pem")
    offer = ssl_server_credentials([(holder.key_pem(), holder.certificate_pem)])
    with Stage(serve, tmp_path) as stage:
        stage.chaincode = stage.new_chaincode(credentials=offer)
        stage.guard.start(upstream={"address": stage.chaincode.address, "tls_ca": str(ca)})
        stage.dial()
        eventually(lambda: stage.guard.metric("connect_failures_total"))
        write_private(ca, CA.certificate_pem)
        Running("guard", stage.guard.service).reload("reloaded")
        assert stage.connect().registered_as == PACKAGE_ID


def test_the_registry_finishes_a_transaction_before_it_stops(start):
    running = start("registry")
    with contextlib.closing(PeerEnd(running.service.address)) as peer:
        peer.receive()
        call = unsealed() + field(3, field(1, "head"))
        peer.send(message(REGISTERED), message(READY), call)
        assert one(peer.receive(), 1) == GET_STATE
        running.service.process.send_signal(signal.SIGTERM)
        running.service.wait_for("stopping")
        assert (running.ready(), running.metric("ready")) == (False, 0)
        peer.send(message(RESPONSE, b"the head", call))
        answer = peer.receive()
        assert (one(answer, 1), one(answer, 3, 3)) == (COMPLETED, b"the head")
        assert running.service.process.wait(30) == 0
