"""The signer on the wire, and its commands as clients."""

import http.server
import signal
import socket
import threading

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import mldsa

from support.msp import credential, write_private
from support.ports import free_port
from support.signer import KEYS, dev_signer, proposal, public_der, read_answer

BODY_LIMIT = 32 << 20


@pytest.fixture
def signer(serve):
    return dev_signer(serve)


def begin_post(connection, path, length, token):
    connection.putrequest("POST", path)
    connection.putheader("X-Vault-Token", token)
    connection.putheader("Content-Length", length)
    connection.endheaders()


def test_refuses_an_oversize_body_before_it_is_sent(signer):
    with signer.connect() as connection:
        begin_post(connection, "/v1/seal/k", BODY_LIMIT + 1, signer.token)
        assert read_answer(connection.getresponse()).refusal == (413, "body_too_large")


@pytest.mark.parametrize("chunked", [False, True])
def test_a_client_that_sends_an_oversize_body_still_reads_why(signer, chunked):
    body = [bytes(1 << 20)] * 40 if chunked else bytes(40 << 20)
    assert signer.call("POST", "/v1/seal/k", body).refusal == (413, "body_too_large")
    assert signer.call("GET", "/healthz").data == {"status": "ok"}


def test_checks_the_token_before_it_reads_a_large_body(signer):
    with signer.connect() as connection:
        begin_post(connection, "/v1/seal/k", BODY_LIMIT, "wrong")
        assert read_answer(connection.getresponse()).refusal == (403, "invalid_token")


def test_lists_in_each_of_vaults_spellings(signer):
    signer.create_key("a@org1.example.com")
    for method, path in [("LIST", KEYS), ("GET", f"{KEYS}?list=true"), ("LIST", f"{KEYS}/")]:
        assert signer.call(method, path).data["keys"] == ["a@org1.example.com"]


def test_finishes_a_request_that_is_under_way_when_it_is_stopped(signer):
    with socket.create_connection(("127.0.0.1", signer.service.port), timeout=60) as slow:
        head = f"POST {KEYS}/k HTTP/1.1\r\nHost: s\r\nX-Vault-Token: {signer.token}\r\n"
        slow.sendall(f"{head}Content-Length: 2\r\nExpect: 100-continue\r\n\r\n".encode())
        assert slow.recv(4096).startswith(b"HTTP/1.1 100")
        assert signer.call("GET", "/healthz").status == 200
        signer.service.process.send_signal(signal.SIGTERM)
        signer.service.wait_for("stopping")
        slow.sendall(b"{}")
        assert slow.recv(4096).startswith(b"HTTP/1.1 200")
    assert signer.service.process.wait(60) == 0


def test_serves_on_a_unix_socket_and_removes_it(selvage, serve, tmp_path_factory):
    path = tmp_path_factory.mktemp("s") / "socket"
    signer = dev_signer(serve, f"unix:{path}")
    assert "key k: ml-dsa-65" in selvage.ok("signer", "create-key", "k", env=signer.env).stdout
    signer.service.stop()
    assert not path.exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--dev"], "--dev needs an admin token"),
        (["--dev", "--keystore", "k.db"], "takes no --keystore"),
        ([], "--keystore is missing"),
        (["--keystore", "k.db"], "either --passphrase-file or --key-file"),
    ],
)
def test_will_not_start_half_configured(selvage, args, cause):
    result = selvage("signer", "--listen", "127.0.0.1:0", *args)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_create_key_has_defaults_and_can_be_repeated(selvage, signer):
    key = selvage.ok("signer", "create-key", "alice", "--json", env=signer.env).json()
    assert (key["type"], key["role"], key["latest_version"]) == ("ml-dsa-65", "client", 1)
    assert key["ok"] is True
    assert selvage.ok("signer", "create-key", "alice", "--json", env=signer.env).json() == key
    other = selvage("signer", "create-key", "alice", "--role", "issuer", "--json", env=signer.env)
    assert (other.returncode, other.json()["error"]["code"]) == (3, "exists")
    listed = selvage.ok("signer", "list-keys", env=signer.env).stdout.splitlines()
    assert [line.split() for line in listed[1:]] == [["alice", "ml-dsa-65", "client"]]


def test_imports_a_key_under_one_name_only(selvage, signer, tmp_path):
    key = mldsa.MLDSA65PrivateKey.generate()
    form = (serialization.Encoding.DER, serialization.PrivateFormat.PKCS8)
    path = write_private(tmp_path / "key", key.private_bytes(*form, serialization.NoEncryption()))
    selvage.ok("signer", "import-key", "a", path, env=signer.env)
    assert public_der(signer.public_key("a")) == public_der(key.public_key())
    again = selvage("signer", "import-key", "b", path, "--role", "none", env=signer.env)
    assert (again.returncode, "under another name" in again.stderr) == (3, True)
    assert signer.call("GET", KEYS).data["keys"] == ["a"]


def test_imports_nothing_but_a_private_key(signer):
    signer.create_key("a")
    public = signer.call("GET", f"{KEYS}/a").data["keys"]["1"]["public_key"]
    locked = credential().key_pem(passphrase=b"secret").decode()
    for text in ("junk", public, locked):
        answer = signer.call("POST", f"{KEYS}/b/import", {"private_key": text})
        assert answer.refusal == (400, "invalid_key")


def test_a_token_works_from_its_creation_to_its_revocation(selvage, signer, tmp_path):
    signer.create_key("app-1")
    token = selvage.ok("signer", "create-token", "shop", "--key", "app-*", env=signer.env).stdout
    assert signer.seal("app-1", proposal(credential()), token.strip()).status == 200

    saved = write_private(tmp_path / "token", f"\ufeff{token.strip()} \r\n".encode())
    denied = selvage("signer", "list-keys", "--token-file", saved, env=signer.env)
    assert denied.returncode == 3
    assert "token 'shop' does not have the operation 'read'" in denied.stderr
    again = signer.call("POST", "/v1/tokens/shop", {"operations": ["read"], "keys": ["*"]})
    assert again.refusal == (409, "token_exists")
    shop = selvage.ok("signer", "list-tokens", "--json", env=signer.env).json()["tokens"][1]
    assert shop.pop("creation_time")
    assert shop == {"name": "shop", "operations": ["seal"], "keys": ["app-*"]}

    selvage.ok("signer", "revoke-token", "shop", env=signer.env)
    answer = signer.seal("app-1", proposal(credential()), token.strip())
    assert answer.refusal == (403, "invalid_token")
    assert signer.call("DELETE", "/v1/tokens/shop").refusal == (404, "token_not_found")


@pytest.mark.parametrize(("first", "second"), [("admin", "read"), ("read", "admin")])
def test_an_admin_token_needs_no_keys_named(selvage, signer, first, second):
    selvage.ok("signer", "create-token", "t", "--allow", first, "--allow", second, env=signer.env)
    tokens = selvage.ok("signer", "list-tokens", "--json", env=signer.env).json()["tokens"]
    assert [token["keys"] for token in tokens if token["name"] == "t"] == [["*"]]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["create-token", "t"], "say which keys"),
        (["create-token", "t", "--allow", "seal", "--allow", "read"], "say which keys"),
        (["create-token", "t", "--key", "k", "--allow", "all"], "unknown operation 'all'"),
        (["create-key", "../tokens/t"], "not a valid name"),
        (["create-key", "k", "--role", "boss"], "unknown role 'boss'"),
    ],
)
def test_a_mistake_on_the_command_line_is_bad_usage(selvage, signer, args, cause):
    result = selvage("signer", *args, env=signer.env)
    assert result.returncode == 2
    assert cause in result.stderr


def test_names_a_signer_that_is_down(selvage):
    address = f"127.0.0.1:{free_port()}"
    result = selvage("signer", "list-keys", "--signer", address, env={"SELVAGE_TOKEN": "t"})
    assert result.returncode == 3
    assert f"signer at {address}" in result.stderr
    assert "check that the service is running" in result.stderr


@pytest.fixture
def redirector():
    """A server that sends every caller on to itself, and notes the paths that it was asked for."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_response(307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_token_follows_no_redirect(selvage, redirector):
    result = selvage("signer", "list-keys", "--signer", redirector.url, env={"SELVAGE_TOKEN": "t"})
    assert "unexpected answer with HTTP status 307" in result.stderr
    assert redirector.paths == [f"{KEYS}/"]


def test_the_token_takes_no_proxy_to_loopback(selvage, signer, redirector):
    proxies = {"http_proxy": redirector.url, "ALL_PROXY": redirector.url}
    selvage.ok("signer", "list-keys", env=signer.env | proxies)
    assert redirector.paths == []
