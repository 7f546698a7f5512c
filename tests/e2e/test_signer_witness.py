"""A witness whose key is on the signer."""

import base64
import hashlib
import http.server
import json
import threading

import pytest

from support.consortium import refusal
from support.follower import Follower
from support.signer import KEYS, b64
from support.wire import field, one


@pytest.fixture
def witness(consortium):
    """The id of the key `witness`, once the audited peer has its enrolment."""
    issuer = consortium.new_issuer_on_signer("issuer")
    consortium.run.ok("signer", "create-key", "witness", "--role", "witness")
    enrolled = consortium.enrol("--key", "witness", issuer=issuer)
    consortium.audit(enrolled)
    return enrolled["key_id"]


def checkpoint(consortium, name="witness", env=None):
    out = ("--out", consortium.dir / "checkpoint", consortium.network.ledger)
    words = ("checkpoint", "--json", "--trust", consortium.trust, "--witness-key", name, *out)
    return consortium.run(*words, env=env)


def token_for(consortium, *operations):
    policy = {"operations": operations, "keys": ["witness"]}
    return consortium.api.call("POST", f"/v1/tokens/{'-'.join(operations)}", policy).data["token"]


def test_signs_a_checkpoint_that_an_audit_accepts(consortium, witness):
    made = checkpoint(
        consortium, env={"SELVAGE_TOKEN": token_for(consortium, "checkpoint", "read")}
    )
    assert made.json()["checkpoint"]["witness"] == witness
    file = consortium.dir / "checkpoint"
    audit = ("audit", "--trust", consortium.trust, "--checkpoint", file, consortium.network.ledger)
    consortium.run.ok(*audit)

    record = one(file.read_bytes().partition(b"\n")[2], 2)
    (logged,) = (line for line in consortium.signing_log.open() if "=checkpoint " in line)
    assert f"digest={hashlib.sha384(record).hexdigest()}" in logged

    consortium.run.ok("signer", "create-key", "idle", "--role", "witness")
    assert "is not enrolled on mychannel" in refusal(checkpoint(consortium, "idle"))[1]
    assert refusal(checkpoint(consortium, "issuer")) == (
        2,
        "key issuer has the role issuer, and is no witness",
    )
    consortium.api.call("POST", "/v1/stop", {"key_id": witness})
    before = file.read_bytes()
    assert "is stopped" in refusal(checkpoint(consortium))[1]
    assert file.read_bytes() == before


def test_signs_only_its_own_well_formed_statements(consortium, witness):
    api = consortium.api
    (channel,) = api.call("GET", f"{KEYS}/witness").data["channels"]
    good = {1: bytes.fromhex(channel["genesis"]), 2: b"Org1MSP", 3: bytes.fromhex(witness)}
    good |= {4: 9, 5: bytes(32), 6: 1, 8: bytes(48), 10: bytes(48), 11: bytes(48), 12: bytes(16)}

    def draft(changes=None, kind=65):
        body = b"".join(field(*entry) for entry in (good | (changes or {})).items())
        return field(1, 1) + field(2, kind) + field(3, body)

    def sign(bytes_, name="witness", token=None):
        return api.call("POST", f"/v1/checkpoint/{name}", {"draft": b64(bytes_)}, token)

    assert base64.b64decode(sign(draft()).body["record"]).startswith(draft())
    for changes in ({1: bytes(32)}, {2: b"Org2MSP"}, {3: bytes(16)}):
        assert sign(draft(changes)).refusal == (403, "not_issuable")
    for bad in (b"text", draft(kind=1), draft({5: b"x"}), draft({13: 1}), draft() + field(4, b"x")):
        assert sign(bad).refusal == (400, "invalid_draft")
    assert sign(draft(), "issuer").refusal == (403, "wrong_role")
    others = token_for(consortium, "seal", "sign", "issue", "enrol")
    assert sign(draft(), token=others).refusal == (403, "permission_denied")
    assert consortium.signing_log.read_text().count("=checkpoint ") == 1


@pytest.mark.parametrize(
    ("offset", "cause"), [(-1, "would not be trusted"), (20, "did not sign the statement")]
)
def test_a_wrong_answer_makes_no_checkpoint(consortium, witness, offset, cause):
    class Relay(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            body = consortium.api.call(self.command, self.path, sent or None).body
            if "record" in body:
                record = bytearray(base64.b64decode(body["record"]))
                record[offset] ^= 1
                body["record"] = b64(record)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def do_GET(self):
            self.do_POST()

    with http.server.HTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,)).start()
        result = checkpoint(consortium, env={"SELVAGE_SIGNER": f"127.0.0.1:{relay.server_port}"})
        relay.shutdown()
    assert cause in refusal(result)[1]
    assert not (consortium.dir / "checkpoint").exists()


def test_a_following_audit_takes_up_the_next_version(consortium, serve, witness):
    options = ("--trust", consortium.trust, "--profile", consortium.network.profile())
    options += ("--checkpoint-out", consortium.dir / "checkpoint", "--checkpoint-every", "1s")
    wrong = consortium.run("audit", "--follow", "--json", *options, "--witness-key", "nobody")
    assert "no key named 'nobody'" in refusal(wrong)[1]

    follower = Follower(serve, *options, "--witness-key", "witness", env=consortium.api.env)
    assert follower.await_event("checkpoint")["witness"] == witness
    consortium.run.ok("signer", "rotate-key", "witness")
    successor = consortium.enrol("--key", "witness", "--key-version", 2, issuer="issuer")["key_id"]
    assert successor != witness
    follower.service.wait_for(f'"witness": "{successor}"')
