"""`selvage registry`: its options, its TLS as another library sees it, and a peer's calls."""

import base64
import hashlib
import signal
import socket
import ssl

import pytest

from support.msp import credential, write_private
from support.ports import free_port
from support.wire import every, field, one

NAME = "selvage-registry"
ID = ("--id", f"{NAME}:{'0' * 64}")
ANYWHERE = ("--listen", "127.0.0.1:0")
SETTINGS_FRAME = 4


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_announces_its_port_and_stops_cleanly(serve, number):
    registry = serve("registry", *ID, *ANYWHERE)
    with socket.create_connection(("127.0.0.1", registry.port)) as connection:
        assert connection.recv(9)[3] == SETTINGS_FRAME
        assert registry.stop(number) == 0
    assert registry.stdout == f"listening on 127.0.0.1:{registry.port}\n"


def test_takes_fabrics_variables_and_prefers_options(serve):
    address = f"127.0.0.1:{free_port()}"
    env = {"CHAINCODE_ID": f"{ID[1]}\r\n", "CHAINCODE_SERVER_ADDRESS": f"{address}\r\n"}
    assert serve("registry", env=env).address == address
    assert serve("registry", *ANYWHERE, env=env).address != address


@pytest.mark.parametrize(
    ("args", "env", "cause"),
    [
        (ANYWHERE, {}, "give the package id with --id or CHAINCODE_ID"),
        (("--id", f"{ID[1]}, Label: {NAME}", *ANYWHERE), {}, "is not a package id"),
        ((*ID, "--listen", "9999"), {}, "--listen: '9999' is not an address: it has no port"),
        (ID, {"CHAINCODE_SERVER_ADDRESS": "a:b"}, "CHAINCODE_SERVER_ADDRESS: 'a:b' is not"),
        ((*ID, *ANYWHERE, "--tls-cert", "a.crt"), {}, "certificate needs its key"),
        ((*ID, *ANYWHERE, "--tls-client-ca", "a.crt"), {}, "needs a certificate and its key"),
    ],
)
def test_refuses_bad_usage(selvage, args, env, cause):
    result = selvage("registry", *args, env=env)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_names_a_port_that_is_taken(selvage, serve):
    first = serve("registry", *ID, *ANYWHERE)
    result = selvage("registry", *ID, "--listen", first.address)
    assert (result.returncode, result.stdout) == (3, "")
    assert f"cannot listen on {first.address}: Address already in use" in result.stderr


def test_mutual_tls_admits_its_ca_and_logs_the_others(serve, tmp_path):
    ca = credential("ca")
    (tmp_path / "ca.crt").write_bytes(ca.certificate_pem)
    for name in ("registry", "peer"):
        holder = credential(name, issuer=ca, hosts=[name])
        write_private(tmp_path / f"{name}.pem", holder.certificate_pem + holder.key_pem())
    files = ("--tls-cert=registry.pem", "--tls-key=registry.pem", "--tls-client-ca=ca.crt")
    registry = serve("registry", *ID, *ANYWHERE, *files, cwd=tmp_path)
    context = ssl.create_default_context(cafile=tmp_path / "ca.crt")
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # test certificates have no key identifiers
    context.set_alpn_protocols(["h2"])

    def greet():
        with (
            socket.create_connection(("127.0.0.1", registry.port)) as plain,
            context.wrap_socket(plain, server_hostname="registry") as connection,
        ):
            return connection.selected_alpn_protocol(), connection.recv(9)[3]

    with pytest.raises(ssl.SSLError, match="CERTIFICATE_REQUIRED"):
        greet()
    registry.wait_for("it sent no client certificate")
    context.load_cert_chain(tmp_path / "peer.pem")
    assert greet() == ("h2", SETTINGS_FRAME)


def test_serves_a_peer_across_a_restart(selvage, serve, tmp_path):
    registry = serve("registry", *ID, *ANYWHERE)
    serve("sandbox", "--dir", tmp_path, *ANYWHERE, f"--chaincode={NAME}={registry.address}")
    profile = ("--profile", tmp_path / "org1-user1.yaml")
    record = field(1, 1) + field(2, 2) + field(3, "body") + field(4, "signature")
    digest = hashlib.sha384(record).digest()
    (tmp_path / "record").write_bytes(record)
    put = selvage.ok("submit", *profile, "--json", "--arg-file", tmp_path / "record", NAME, "put")

    assert registry.stop() == 0
    serve("registry", *ID, "--listen", registry.address)

    def query(*words):
        answer = selvage.ok("query", *profile, "--json", NAME, *words).json()
        return base64.b64decode(answer["result_base64"])

    tx_id = put.json()["tx_id"].encode()
    assert query("head") == tx_id
    assert one(query("list", "2"), 1) == field(1, digest) + field(2, tx_id)
    assert every(query("get", digest.hex().upper()), 1) == [record]
