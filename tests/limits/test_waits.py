"""Those who never answer, or never finish asking. Each test takes as long as its limit."""

import signal
import socket
import sqlite3
from contextlib import closing

import pytest

from limits import http2
from limits.capped import SCRYPT_BYTES, assert_refused, capped, dial, lasting
from limits.table import past, row
from support.signer import read_answer

pytestmark = pytest.mark.slow

HALF_A_REQUEST = b"POST /v1/seal/a HTTP/1.1\r\nHost: a\r\nContent-Length: 900\r\n\r\n{"


@past("Client: The wait for it")
def test_a_signer_that_never_answers(limit):
    with socket.create_server(("127.0.0.1", 0)) as silent, lasting(limit):
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        result = capped("signer", "list-keys", "--json", "--signer", address)
    assert_refused(result, limit, "timed out")


@past("gRPC: A handshake")
def test_a_client_that_never_greets(start, limit):
    registry = start.registry()
    with lasting(limit), dial(registry) as connection:
        assert next(http2.frames(connection))[0] == http2.SETTINGS
        while connection.recv(1000):
            pass
    registry.wait_for("handshake")


@pytest.mark.parametrize(
    ("limit", "sent"),
    [
        (row("Signer: A new connection's"), b"GET /"),
        (row("Signer: From a request's"), HALF_A_REQUEST),
    ],
    ids=["first line", "body"],
)
def test_a_request_that_never_ends(start, limit, sent):
    signer = start.signer()
    with lasting(limit), dial(signer.service, 2 * limit.seconds) as connection:
        connection.sendall(sent)
        assert connection.recv(1) == b""
    assert signer.metrics()['turned_away_total{reason="too_slow"}'] == 1


@past("Signer: The time between requests")
def test_an_idle_connection(start, limit):
    with start.signer().connect() as connection, lasting(limit):
        connection.request("GET", "/healthz")
        assert read_answer(connection.getresponse()).status == 200
        connection.sock.settimeout(2 * limit.seconds)
        assert connection.sock.recv(1) == b""


@past("Signer: Requests under way at a stop")
def test_a_request_that_outlasts_a_stop(start, limit):
    signer = start.signer()
    with dial(signer.service, 3 * limit.seconds) as connection:
        connection.sendall(HALF_A_REQUEST)
        assert signer.metrics()["connections"] == 2
        with lasting(limit):
            signer.service.process.send_signal(signal.SIGTERM)
            assert connection.recv(1) == b""
    assert signer.service.process.wait(30) == 0


@past("Files: The wait for a database")
def test_a_locked_database(limit):
    keystore = ("--keystore", "signer.db", "--key-file", "secret")
    assert capped("signer", "init", *keystore, holding=SCRYPT_BYTES).returncode == 0
    with closing(sqlite3.connect("signer.db")) as database, lasting(limit):
        database.execute("BEGIN EXCLUSIVE")
        result = capped("signer", "recover", "name", *keystore, holding=SCRYPT_BYTES)
    assert_refused(result, limit, "locked")
