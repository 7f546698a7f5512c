"""Requests past the signer's limits, to a signer that is capped and must outlive them all."""

import contextlib

import pytest

from limits.capped import MIB, CappedServices, dial
from limits.table import past, row
from support.msp import credential
from support.signer import DEV_TOKEN, KEYS, b64, enrolment, proposal, read_answer
from support.wire import field, one


@pytest.fixture(scope="module")
def signer():
    with CappedServices() as start:
        signer = start.signer(holding=32 * MIB)
        signer.create_key("plain", "none", type="ecdsa-p256")
        yield signer


def announce(signer, headers, path="/v1/seal/plain"):
    """Sends these headers alone, and no body."""
    with signer.connect() as connection:
        connection.putrequest("POST", path, skip_host=True, skip_accept_encoding=True)
        for name, value in headers.items():
            connection.putheader(name, value)
        connection.endheaders()
        return read_answer(connection.getresponse())


@past("Signer: A body")
def test_refuses_a_large_body_before_it_is_sent(signer, limit):
    answer = announce(signer, {"X-Vault-Token": DEV_TOKEN, "Content-Length": limit.most + 1})
    assert answer.refusal == limit.refusal
    assert f"limit of {limit.most} bytes" in answer.cause


@past("Signer: A body whose token")
def test_checks_the_token_before_it_reads_a_large_body(signer, limit):
    for length in (limit.most + 1, row("Signer: A body").most):
        answer = announce(signer, {"X-Vault-Token": "wrong", "Content-Length": length})
        assert answer.refusal == (403, "invalid_token")


@past("Signer: A request's headers")
def test_size_of_headers(signer, limit):
    for size, status in [(limit.most // 2 - 1000, 200), (limit.most, limit.refusal[0])]:
        with dial(signer.service) as connection:
            connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: a\r\nA: %s\r\n\r\n" % (b"a" * size))
            assert connection.recv(12) == b"HTTP/1.1 %d" % status


@past("Signer: A header or an identity")
def test_size_of_an_identity_to_seal_for(signer, limit):
    def send(size):
        subject = {"genesis": b64(bytes(32)), "hash": b64(bytes(48)), "endorser": b64(bytes(size))}
        return signer.call("POST", "/v1/seal-endorsement", subject)

    assert send(limit.most).refusal == (400, "invalid_proposal")
    assert send(limit.most + 1).refusal == limit.refusal
    assert str(limit.most) in send(limit.most + 1).cause


@past("Signer: Their number")
def test_number_of_headers_and_of_query_arguments(signer, limit):
    headers = {"Host": "a"} | {f"H{n}": "a" for n in range(limit.most - 2)}
    headers["X-Vault-Token"] = "wrong"
    assert announce(signer, headers).refusal == (403, "invalid_token")
    assert announce(signer, headers | {"One-More": "a"}).refusal == limit.refusal
    assert signer.call("GET", "/healthz?" + "&".join("a" * limit.most)).status == 200
    assert signer.call("GET", "/healthz?a" + "&a" * limit.most).refusal == limit.refusal


@pytest.mark.parametrize(
    ("limit", "value"),
    [
        (row("Signer: Nesting of JSON"), lambda n: "[" * (n - 1) + "]" * (n - 1)),
        (row("Signer: Values in JSON"), lambda n: "[" + ",".join("0" * (n - 1)) + "]"),
    ],
)
def test_shape_of_json(signer, limit, value):
    def send(count):
        return signer.call("POST", f"{KEYS}/new", f'{{"role": {value(count)}}}')

    assert send(limit.most).cause == "'role' must be a string"
    assert send(limit.most + 1).refusal == limit.refusal
    assert send(2_000_000).refusal == limit.refusal


def batch(count):
    return "/v1/transit/sign/plain", {"batch_input": [{"input": b64(b"a")}] * count}


def token(name, **lists):
    return f"/v1/tokens/{name}", {"operations": ["seal"], "keys": ["*"]} | lists


@pytest.mark.parametrize(
    ("limit", "request_of"),
    [
        (row("Signer: Items in a batch"), batch),
        (row("Signer: The name of a key"), lambda n: (f"{KEYS}/{'a' * n}", {})),
        (row("Signer: The name of a key"), lambda n: token("a" * n)),
        (row("Signer: Entries in each list"), lambda n: token(f"keys{n}", keys=["a"] * n)),
        (row("Signer: Entries in each list"), lambda n: token(f"many{n}", channels=["a"] * n)),
        (row("Signer: A channel, chaincode"), lambda n: token(f"long{n}", functions=["a" * n])),
    ],
)
def test_takes_the_most_and_refuses_one_more(signer, limit, request_of):
    assert signer.call("POST", *request_of(limit.most)).status == 200
    assert signer.call("POST", *request_of(limit.most + 1)).refusal == limit.refusal


@past("Signer: Drafts")
def test_drafts(signer, limit):
    answer = signer.call("POST", "/v1/issue/plain", {"drafts": ["AA=="] * (limit.most + 1)})
    assert answer.refusal == limit.refusal
    assert f"1 to {limit.most} strings" in answer.cause


@past("Signer: Transient values")
def test_transient_values(signer, limit):
    signer.create_key("client")

    def seal(count):
        proposed = proposal(credential())
        entries = b"".join(field(2, field(1, f"{n}") + field(2, "a")) for n in range(count))
        changed = field(1, one(proposed, 2, 1, 1)) + field(2, one(proposed, 2, 1, 2) + entries)
        return signer.seal("client", field(1, one(proposed, 1)) + field(2, field(1, changed)))

    assert seal(limit.most).status == 200
    answer = seal(limit.most + 1)
    assert answer.refusal == limit.refusal
    assert f"the limit is {limit.most}" in answer.cause


@pytest.mark.slow
@past("Signer: Large bodies")
def test_large_bodies_in_all(start, limit):
    signer, size = start.signer(holding=3 * limit.most, cpu_s=30), row("Signer: A body").most

    def refusals(count):
        """Of that many bodies, each of which lacks its last byte until all have been sent."""
        with contextlib.ExitStack() as held:
            connections = [held.enter_context(signer.connect()) for _ in range(count)]
            headers = {"X-Vault-Token": DEV_TOKEN, "Content-Length": size}
            for each in connections:
                each.request("POST", "/v1/seal/a", bytes(size - 1), headers)
            for each in connections:
                each.send(b"\0")
            return {read_answer(each.getresponse()).refusal for each in connections}

    assert limit.refusal not in refusals(limit.most // size)
    assert limit.refusal in refusals(limit.most // size + 1)


@pytest.mark.slow
@past("Signer: Connections")
@pytest.mark.usefixtures("many_files")
def test_connections(start, limit):
    signer = start.signer(holding=2 * limit.most * row("Signer: A request's headers").most)
    with contextlib.ExitStack() as held:

        def ask():
            connection = held.enter_context(signer.connect())
            connection.request("GET", "/healthz")
            return read_answer(connection.getresponse())

        assert {ask().status for _ in range(limit.most)} == {200}
        assert ask().refusal == (503, "overloaded")
        for _ in range(limit.most):
            held.enter_context(dial(signer.service))
        assert held.enter_context(dial(signer.service)).recv(1) == b""


@pytest.mark.slow
@past("Signer: Keys kept expanded")
def test_keys_kept_expanded(start, limit):
    signer = start.signer(holding=64 * MIB)
    for number in range(limit.most + 1):
        signer.call("POST", f"{KEYS}/k{number}", {"type": "ml-dsa-44"})
        assert signer.call("POST", f"/v1/transit/sign/k{number}", {"input": "AA=="}).status == 200
    metrics = signer.metrics()
    assert (metrics["cached_keys"], metrics["key_loads_total"]) == (limit.most, limit.most + 1)


@past("Signer: Channels of a key")
def test_channels_of_a_key(signer, limit):
    key, user = signer.create_key("shared", type="ecdsa-p256"), credential()

    def enrol(number):
        return signer.enrol("shared", enrolment(key, user, genesis=number.to_bytes(32, "big")))

    assert {enrol(number).status for number in range(limit.most)} == {200}
    assert enrol(limit.most).refusal == limit.refusal
    assert len(enrol(0).data["channels"]) == limit.most


@past("Signer: Seals that a stop lists")
def test_seals_that_a_stop_lists(signer, limit):
    signer.create_key("busy", type="ecdsa-p256")
    proposed = proposal(credential())
    assert {signer.seal("busy", proposed).status for _ in range(limit.most + 1)} == {200}
    stopped = signer.stop_key(signer.key_id("busy")).data
    assert len(stopped["recent_seals"]) == limit.most
    assert stopped["unlisted_age_ms"] >= stopped["recent_seals"][-1]["age_ms"]
