"""The signer as its operator sees it: TLS, signals, probes, metrics, and clients that misbehave."""

import contextlib
import http.client
import os
import select
import shutil
import signal
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.msp import credential, write_msp, write_private
from support.paths import OPTIMISED, RECORDED
from support.ports import free_port
from support.program import Program
from support.signer import DEV_TOKEN, KEYS, Keystore, Signer, proposal, read_answer

HALF_A_REQUEST = b"POST /v1/seal/k HTTP/1.1\r\nHost: s\r\nContent-Length: 900\r\n\r\n{"


class Pki:
    def __init__(self, folder):
        self.folder, self.ca = folder, credential("ca")
        self.ca_file = write_private(folder / "ca.pem", self.ca.certificate_pem)
        cert, key = self.issue("server")
        self.options = ("--tls-cert", cert, "--tls-key", key)

    def issue(self, name, issuer=None, **more):
        self.last = credential(name, issuer=issuer or self.ca, hosts=["127.0.0.1"], **more)
        cert = write_private(self.folder / f"{name}.pem", self.last.certificate_pem)
        return cert, write_private(self.folder / f"{name}.key", self.last.key_pem())

    def context(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.ca_file)
        context.set_alpn_protocols(["h2", "http/1.1"])
        return context


class SecureSigner(Signer):
    def connect(self):
        link = http.client.HTTPSConnection(self.service.address, timeout=60, context=self.context)
        return contextlib.closing(link)


@pytest.fixture
def pki(tmp_path):
    return Pki(tmp_path)


def start(serve, *options, pki=None):
    command = (
        "signer",
        "--dev",
        "--listen",
        "127.0.0.1:0",
        *options,
        *(pki.options if pki else ()),
    )
    service = serve(*command, env={"SELVAGE_TOKEN": DEV_TOKEN})
    signer = (SecureSigner if pki else Signer)(service, DEV_TOKEN)
    signer.context = pki and pki.context()
    return signer


@pytest.fixture(params=["plain", "tls"])
def either(request, serve, pki):
    return lambda *options: start(serve, *options, pki=pki if request.param == "tls" else None)


def dial(signer, secure=True):
    raw = socket.create_connection(("127.0.0.1", signer.service.port), timeout=30)
    if secure and signer.context:
        return signer.context.wrap_socket(raw, server_hostname="127.0.0.1")
    return raw


def await_metric(signer, name, value):
    """Gives up long before any default limit of the signer could bring the value about."""
    deadline = time.monotonic() + 8
    while (found := signer.metrics()[name]) != value:
        assert time.monotonic() < deadline, f"{name} stays at {found}"
        time.sleep(0.05)


def test_counts_requests_by_route_and_outcome_and_names_no_key(serve):
    signer = start(serve, "--cached-keys", "1")
    for name in ["alice", "bob", "alice"]:
        signer.create_key(name)
        assert signer.seal(name, proposal(credential())).status == 200
    signer.seal("alice", b"x", token="wrong")
    signer.call("GET", "/alice")
    found = signer.metrics()
    assert found['requests_total{route="/v1/seal/{}",outcome="ok"}'] == 3
    assert found['requests_total{route="/v1/seal/{}",outcome="invalid_token"}'] == 1
    assert found['requests_total{route="-",outcome="unknown_route"}'] == 1
    assert found['request_duration_seconds_count{route="/v1/seal/{}"}'] == 4
    assert (found["cached_keys"], found["key_loads_total"]) == (1, 3)
    assert not any("alice" in name for name in found)


def test_has_a_worker_for_each_core_that_it_may_use(serve):
    cores = os.sched_getaffinity(0)
    assert start(serve).metrics()["workers"] == len(cores)
    os.sched_setaffinity(0, {min(cores)})
    try:
        assert start(serve).metrics()["workers"] == 1
    finally:
        os.sched_setaffinity(0, cores)


def test_carries_large_bodies_and_early_refusals(either):
    signer = either("--max-body", "4000000")
    signer.create_key("k")
    sent = proposal(credential(), argument=os.urandom(2_000_000))
    assert len(signer.seal("k", sent).data["proposal"]) > 2_666_666
    assert signer.call("POST", "/v1/seal/k", bytes(6_000_000)).refusal == (413, "body_too_large")


def test_a_client_that_hangs_up_gives_its_place_back_at_once(either):
    signer = either()
    for sent in [b"POST /v1", HALF_A_REQUEST[:30], HALF_A_REQUEST] * 5:
        with dial(signer) as client:
            client.sendall(sent)
    await_metric(signer, "connections", 1)


def test_a_client_that_only_stops_sending_gets_its_answer(serve):
    with dial(start(serve)) as client:
        client.sendall(b"GET /readyz HTTP/1.1\r\nHost: s\r\n\r\n")
        client.shutdown(socket.SHUT_WR)
        assert client.makefile("rb").read().startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize("opening", [b"GET /", HALF_A_REQUEST[:33], HALF_A_REQUEST])
def test_trickling_bytes_keeps_no_place_and_delays_nobody(either, opening):
    signer = either("--workers", "1", "--idle-timeout", "500ms", "--request-timeout", "500ms")
    with dial(signer) as slow, contextlib.suppress(ConnectionError):
        slow.sendall(opening)
        for _ in range(200):
            assert signer.call("GET", "/readyz").status == 200
            if select.select([slow], [], [], 0.05)[0]:
                break
            slow.sendall(b"x")
        assert slow.recv(100) == b""
    assert signer.metrics()['turned_away_total{reason="too_slow"}'] == 1


def test_a_stalled_handshake_keeps_no_place_and_delays_nobody(serve, pki):
    signer = start(serve, "--workers", "1", "--idle-timeout", "1s", pki=pki)
    with dial(signer, secure=False) as stalled:
        stalled.sendall(b"\x16\x03\x01\x02\x00\x01")
        assert signer.metrics()["connections"] == 2
        assert stalled.recv(100) == b""


def test_a_client_that_never_reads_loses_its_place(either):
    signer = either("--workers", "1", "--request-timeout", "500ms")
    with dial(signer) as deaf:
        deaf.sendall(b"GET /metrics HTTP/1.1\r\nHost: s\r\n\r\n" * 6000)
        await_metric(signer, 'turned_away_total{reason="too_slow"}', 1)


def test_tells_a_connection_too_many(either):
    signer = either("--max-connections", "1")
    with dial(signer):
        assert signer.call("GET", "/readyz").refusal == (503, "overloaded")


def test_fails_readiness_but_serves_while_it_drains(either):
    signer = either("--drain-delay", "5m")
    signer.service.process.send_signal(signal.SIGTERM)
    signer.service.wait_for("stopping")
    assert signer.call("GET", "/readyz").refusal == (503, "not_ready")
    with signer.connect() as link:
        link.request("GET", "/healthz")
        response = link.getresponse()
        assert (response.status, response.headers["Connection"]) == (200, "close")
    assert signer.service.stop() == 0


def test_a_stop_loses_no_request_of_a_busy_client(either):
    signer = either()

    def ask_until_told_to_close():
        with signer.connect() as link:
            while True:
                link.request("POST", f"{KEYS}/k", "{}", {"X-Vault-Token": signer.token})
                response = link.getresponse()
                assert read_answer(response).status == 200
                if response.will_close:
                    return

    with ThreadPoolExecutor(3) as pool:
        clients = [pool.submit(ask_until_told_to_close) for _ in range(3)]
        try:
            await_metric(signer, "connections", 4)
        finally:
            assert signer.service.stop() == 0
        for client in clients:
            client.result()


def test_sighup_takes_a_good_certificate_and_keeps_the_old_for_a_bad_one(serve, pki):
    signer = start(serve, pki=pki)

    def reload(expected):
        signer.service.process.send_signal(signal.SIGHUP)
        signer.service.wait_for(expected)
        with dial(signer) as client:
            return ssl.DER_cert_to_PEM_cert(client.getpeercert(binary_form=True)).encode()

    with signer.connect() as old:
        old.connect()
        pki.issue("server", days=(-1, 90))
        good = pki.last.certificate
        pem = pki.last.certificate_pem
        assert reload("reloaded") == pem
        old.request("GET", "/readyz")
        assert old.getresponse().status == 200
    cert, key = pki.issue("server", days=(-2, -1))
    assert reload("keeping the old.*valid only from") == pem
    key.write_bytes(credential().key_pem())
    assert reload("keeping the old.*does not belong") == pem
    cert.unlink()
    assert reload("keeping the old.*No such file") == pem
    expiry = signer.metrics()["certificate_expiry_timestamp_seconds"]
    assert expiry == good.not_valid_after_utc.timestamp()


def test_prefers_the_hybrid_key_exchange_with_a_newer_openssl(serve, pki):
    prefix = OPTIMISED / "openssl"
    if not (prefix / "lib/libssl.so.3").exists():
        pytest.skip("no OpenSSL in build/openssl: the system's is new enough, or none could be got")
    libraries = {"LD_LIBRARY_PATH": prefix / "lib", "SELVAGE_TOKEN": DEV_TOKEN}
    service = serve("signer", "--dev", "--listen", "127.0.0.1:0", *pki.options, env=libraries)
    offer = ("-groups", "X25519:X25519MLKEM768", "-connect", service.address)
    result = Program(prefix / "bin/openssl").ok("s_client", "-brief", *offer, stdin="")
    assert "Negotiated TLS1.3 group: X25519MLKEM768" in result.stderr


def test_sighup_without_tls_does_no_harm(serve):
    signer = start(serve)
    signer.service.process.send_signal(signal.SIGHUP)
    signer.service.wait_for("reloaded")
    assert signer.call("GET", "/readyz").status == 200


def test_commands_check_the_signer_and_show_a_client_certificate(selvage, serve, pki):
    signer = start(serve, "--tls-client-ca", pki.ca_file, pki=pki)
    env = signer.env | {"SELVAGE_SIGNER": f"https://{signer.service.address}"}

    def create(*options):
        return selvage("signer", "create-key", "k", *options, env=env)

    def identity(cert, key):
        return "--signer-ca", pki.ca_file, "--signer-cert", cert, "--signer-cert-key", key

    assert "name its CA" in create().stderr
    assert "a client certificate" in create("--signer-ca", pki.ca_file).stderr
    signer.service.wait_for("it sent no client certificate")
    assert create(*identity(*pki.issue("stranger", credential("ca2")))).returncode == 3
    signer.service.wait_for("not from the CA that is trusted")
    cert, key = pki.issue("client")
    assert "holds no certificate" in create("--signer-ca", key).stderr
    plain = create(*identity(cert, key), "--signer", signer.service.address)
    assert (plain.returncode, "not an https URL" in plain.stderr) == (2, True)
    assert create(*identity(cert, key)).returncode == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--listen", "192.0.2.1:0"], "loopback only"),
        (["--tls-cert", "c.pem"], "needs its key"),
        (["--tls-client-ca", "ca.pem"], "needs a certificate"),
        (["--idle-timeout", "0s"], "cannot be zero"),
        (["--workers", "0"], "--workers"),
    ],
)
def test_refuses_settings_that_cannot_work(selvage, options, cause):
    result = selvage("signer", "--dev", *options, env={"SELVAGE_TOKEN": "t"})
    assert (result.returncode, cause in result.stderr) == (2, True)


def test_remembers_nothing_past_a_change_by_another_process(selvage, serve, tmp_path):
    keystore = Keystore(selvage, tmp_path)
    first = keystore.start(serve)
    second = Signer(serve(*keystore.command, "--signing-log", tmp_path / "2.log"), keystore.token)
    policy = {"operations": ["read"], "keys": ["*"]}
    token = first.call("POST", "/v1/tokens/t", policy).data["token"]

    def read_twice():
        return [second.call("GET", f"{KEYS}/k", token=token).status for _ in range(2)]

    assert read_twice() == [404, 404]
    first.create_key("k")
    assert read_twice() == [200, 200]
    first.call("DELETE", "/v1/tokens/t")
    assert read_twice() == [403, 403]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--follow-trust", "trust.yaml"), "--follow-trust needs --follow-profile"),
        (("--follow-profile", "profile.yaml"), "--follow-profile needs --follow-trust"),
        (("--follow-state", "state"), "--follow-state needs --follow-trust"),
        (
            ("--follow-trust=trust.yaml",) * 2 + ("--follow-profile", "profile.yaml"),
            "two trust files are for the channel mychannel",
        ),
    ],
)
def test_refuses_half_a_set_up_for_following(selvage, tmp_path, options, cause):
    shutil.copy(RECORDED / "trust.yaml", tmp_path)
    write_msp(tmp_path / "msp", credential())
    profile = f"peer: 127.0.0.1:{free_port()}\nmsp_id: Org1MSP\nmsp_dir: msp\n"
    (tmp_path / "profile.yaml").write_text(profile)
    command = ("signer", "--dev", "--listen", "127.0.0.1:0", *options)
    result = selvage(*command, env={"SELVAGE_TOKEN": "a-token"}, cwd=tmp_path)
    assert (result.returncode, cause in result.stderr) == (2, True), result.stderr
