"""Peers and signers behind nginx, and behind the proxy in HTTPS_PROXY."""

import base64
from contextlib import closing

import pytest
import yaml
from cryptography.x509.oid import ExtendedKeyUsageOID as Usage

from support.connect_proxy import ConnectProxy
from support.guard import eventually
from support.msp import credential, write_msp, write_private
from support.nginx import Nginx
from support.ports import free_port
from support.scripted_peer import ScriptedPeer
from support.signer import DEV_TOKEN

NAME = "peer0.example.test"
ANY = [Usage.ANY_EXTENDED_KEY_USAGE]


@pytest.fixture
def peer():
    with ScriptedPeer() as running:
        yield running


@pytest.fixture
def nginx(serve, tmp_path):
    return lambda *args, **options: Nginx(serve, tmp_path, *args, **options)


@pytest.fixture
def run(selvage, tmp_path):
    def command(name, address, *options, env=None, **settings):
        profile = {"peer": address, "channel": "mychannel", "msp_id": "Org1MSP", "msp_dir": "msp"}
        (tmp_path / "user.yaml").write_text(yaml.safe_dump(profile | settings))
        words = (name, "--json", "--profile", tmp_path / "user.yaml", *options, "asset", "Do")
        return selvage(*words, env=env).json()

    write_msp(tmp_path / "msp", credential())
    return command


@pytest.fixture
def issue(tmp_path):
    """Writes tls.crt, tls.key and ca.crt, with those extended key usages."""

    def files(of_ca=(), of_server=()):
        authority = credential("tls-ca", usages=of_ca)
        server = credential(issuer=authority, hosts=(NAME, "127.0.0.1"), usages=of_server)
        write_private(tmp_path / "tls.crt", server.certificate_pem)
        write_private(tmp_path / "tls.key", server.key_pem())
        write_private(tmp_path / "ca.crt", authority.certificate_pem)
        return tmp_path

    return files


@pytest.fixture
def proxy_to():
    proxies = []
    yield lambda target: proxies.append(ConnectProxy(target)) or proxies[-1]
    for proxy in proxies:
        proxy.close()


def test_no_call_of_a_load_is_lost_or_doubled_when_nginx_ends_connections(
    selvage, site_on_sandbox, nginx, tmp_path
):
    site = site_on_sandbox
    profile = yaml.safe_load(site.profile().read_text())
    front = nginx(f"grpc_pass {profile['peer']}", "keepalive_requests 7;")
    profile |= {"peer": front.address, "msp_dir": str(site.dir / profile["msp_dir"])}
    (tmp_path / "user.yaml").write_text(yaml.safe_dump(profile))
    burst = ("--rate", "2000", "--duration", "50ms")
    call = ("asset", "CreateAsset", "{key}", "buyer", "{payload}")
    report = selvage.ok("load", "--json", "--profile", tmp_path / "user.yaml", *burst, *call).json()
    assert (report["steps"][0]["valid"], report["failures"]) == (100, [])

    def submits():
        return [call for call in front.calls() if call[3].endswith("/Submit")]

    eventually(lambda: len(submits()) >= 100)
    assert len(submits()) == 100
    assert len({call[0] for call in front.calls()}) >= 200 // 7


def test_a_request_that_is_too_large_for_nginx(run, peer, nginx, tmp_path):
    front = nginx(f"grpc_pass {peer.address}")
    (tmp_path / "large").write_bytes(bytes(2 << 20))
    error = run("query", front.address, "--arg-file", tmp_path / "large")["error"]
    assert (error["code"], "HTTP 413" in error["message"]) == ("limit", True)
    assert "client_max_body_size" in error["hint"]


def test_a_transaction_that_is_too_large_for_nginx_has_no_unknown_outcome(run, peer, nginx):
    peer.result = bytes(2 << 20)
    answer = run("submit", nginx(f"grpc_pass {peer.address}").address)
    assert (answer["error"]["code"], "outcome" in answer) == ("limit", False)
    assert peer.calls == ["Endorse"]


def test_nginx_with_nothing_behind_it(run, peer, nginx):
    front = nginx(f"grpc_pass 127.0.0.1:{free_port()}")
    error = run("query", front.address)["error"]
    assert (error["code"], "HTTP 502" in error["message"]) == ("unavailable", True)
    assert "cannot reach the service behind it" in error["hint"]
    assert run("submit", [front.address, peer.address])["outcome"] == "valid"
    assert peer.calls == ["Endorse", "Submit", "CommitStatus"]


@pytest.mark.parametrize(
    ("status", "hint"),
    [
        (403, "access rules"),
        (404, "gRPC service"),
        (429, "rate"),
        (503, "no running"),
        (504, "gave up"),
    ],
)
def test_each_status_of_an_ingress_has_its_hint(run, nginx, status, hint):
    assert hint in run("query", nginx(f"return {status}").address)["error"]["hint"]


@pytest.mark.parametrize(
    ("usages", "works"),
    [
        ({"of_ca": ANY}, True),
        ({"of_server": ANY}, True),
        ({"of_ca": [Usage.CODE_SIGNING]}, False),
        ({"of_ca": ANY, "of_server": [Usage.CLIENT_AUTH]}, False),
    ],
)
def test_the_usage_any_serves_for_tls(selvage, serve, run, peer, nginx, issue, usages, works):
    tls = issue(**usages)
    answer = run("query", nginx(f"grpc_pass {peer.address}", tls=tls).address, tls_ca="ca.crt")
    assert answer["ok"] if works else "not meant for" in answer["error"]["message"]
    front = nginx(f"proxy_pass http://{start_signer(serve)}", tls=tls)
    answer = list_keys(selvage, front.address, tls)
    assert answer["ok"] if works else "purpose" in answer["error"]["message"]


def test_a_name_may_end_in_a_dot(run, peer, nginx, issue):
    by_name = f'if ($ssl_server_name != "{NAME}") {{ return 404; }}'
    front = nginx(f"grpc_pass {peer.address}", by_name, tls=issue())
    assert run("query", front.address, tls_ca="ca.crt", tls_server_name=f"{NAME}.")["ok"]
    error = run("query", front.address, tls_ca="ca.crt", tls_server_name="other.test.")["error"]
    assert "not for other.test" in error["message"]


class TestProxy:
    def test_tls_runs_through_it_to_a_name_that_only_it_knows(
        self, run, peer, nginx, issue, proxy_to
    ):
        proxy = proxy_to(nginx(f"grpc_pass {peer.address}", tls=issue()).address)
        env = {"HTTPS_PROXY": f"http://me:p%40ss@{proxy.address}/"}
        assert run("query", f"{NAME}:7051", tls_ca="ca.crt", env=env)["ok"]
        ((first, *headers),) = proxy.requests
        assert first == f"CONNECT {NAME}:7051 HTTP/1.1"
        assert f"Proxy-Authorization: Basic {base64.b64encode(b'me:p@ss').decode()}" in headers

    def test_loopback_goes_around_it(self, run, peer, proxy_to):
        proxy = proxy_to(peer.address)
        assert run("query", peer.address, env={"https_proxy": proxy.address})["ok"]
        assert not proxy.requests
        assert run("query", f"{NAME}:1", env={"https_proxy": proxy.address})["ok"]

    @pytest.mark.parametrize(
        ("answer", "cause", "hint"),
        [
            (b"HTTP/1.1 407 Who\r\n\r\n", "it answered HTTP 407", "password"),
            (b"HTTP/1.0 403 No\r\n\r\n", "it answered HTTP 403", "NO_PROXY"),
            (b"SSH-2.0-OpenSSH\r\n", "it does not speak HTTP", "HTTPS_PROXY"),
            (b"", "Connection reset", "running"),
        ],
    )
    def test_its_refusal_names_it(self, run, peer, proxy_to, answer, cause, hint):
        proxy = proxy_to(peer.address)
        proxy.answer = answer
        error = run("query", f"{NAME}:1", env={"HTTPS_PROXY": f"u:secret@{proxy.address}"})["error"]
        assert f"the proxy {proxy.address} of HTTPS_PROXY: {cause}" in error["message"]
        assert hint in error["hint"]
        assert "secret" not in str(error)


def start_signer(serve):
    return serve(
        "signer", "--dev", "--listen", "127.0.0.1:0", env={"SELVAGE_TOKEN": DEV_TOKEN}
    ).address


def list_keys(selvage, address, tls, env=None):
    settings = {"SELVAGE_SIGNER": f"https://{address}", "SELVAGE_TOKEN": DEV_TOKEN}
    settings["SELVAGE_SIGNER_CA"] = tls / "ca.crt"
    return selvage("signer", "list-keys", "--json", env=settings | (env or {})).json()


class TestSigner:
    def test_by_a_name_with_a_dot_through_a_proxy_and_in_http_1(self, selvage, serve, nginx, issue):
        tls = issue()
        front = nginx(f"proxy_pass http://{start_signer(serve)}", tls=tls)
        with closing(ConnectProxy(front.address)) as proxy:
            assert list_keys(selvage, f"{NAME}.", tls, {"HTTPS_PROXY": proxy.address})["ok"]
        assert [call[1] for call in eventually(front.calls)] == ["HTTP/1.1"]

    @pytest.mark.parametrize("password", ["p@s#s", "p%40s%23s"])
    def test_takes_the_proxy_as_a_peers_client_does(
        self, selvage, serve, nginx, issue, proxy_to, password
    ):
        tls = issue()
        proxy = proxy_to(nginx(f"proxy_pass http://{start_signer(serve)}", tls=tls).address)
        env = {"HTTPS_PROXY": f" http://me:{password}@{proxy.address}\r", "NO_PROXY": f".{NAME}"}
        env["https_proxy"] = f"127.0.0.1:{free_port()}"
        assert list_keys(selvage, NAME, tls, env)["ok"]
        basic = base64.b64encode(b"me:p@s#s").decode()
        assert f"Proxy-Authorization: Basic {basic}" in proxy.requests[0]

    def test_a_fault_names_the_proxy_and_never_its_password(self, selvage, issue, proxy_to):
        tls, down = issue(), f"127.0.0.1:{free_port()}"
        refusing = proxy_to(down)
        refusing.answer = b"HTTP/1.1 407 Who\r\n\r\n"
        for url, cause in (
            (f'"http://me:secret@{down}"', "HTTPS_PROXY is not a proxy's URL"),
            (f"http://me:secret@{down}", f"the proxy {down} of HTTPS_PROXY"),
            (f"http://me:secret@{refusing.address}", f"the proxy {refusing.address} of"),
        ):
            error = list_keys(selvage, NAME, tls, {"HTTPS_PROXY": url})["error"]
            assert cause in error["message"]
            assert "secret" not in str(error)

    @pytest.mark.parametrize(
        ("status", "hint"),
        [(404, "Selvage signer"), (413, "client_max_body_size"), (502, "behind")],
    )
    def test_an_ingress_gets_the_same_hints(self, selvage, nginx, issue, status, hint):
        tls = issue()
        error = list_keys(selvage, nginx(f"return {status}", tls=tls).address, tls)["error"]
        assert hint in error["hint"]
