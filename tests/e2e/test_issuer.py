"""An issuer whose key is on the signer."""

import base64
import hashlib

from support.consortium import refusal
from support.signer import b64
from support.wire import field, one


def test_enrols_and_revokes_until_it_is_revoked_itself(consortium, key):
    issuer = consortium.new_issuer_on_signer("issuer")
    consortium.new_client("user1", issuer=issuer)
    consortium.write(key, "--seal", "user1")
    report = consortium.audit(consortium.revoke("--key", "user1", issuer=issuer))
    assert (report["ok"], report["transactions"]["verified"]) == (True, 1)

    consortium.revoke("--key", issuer)
    consortium.run.ok("signer", "create-key", "user2")
    _, message = refusal(consortium.record("enrol", "--key", "user2", issuer=issuer))
    assert "issuer 'issuer' is revoked" in message


def test_signs_only_for_its_own_channel_and_organisation_and_logs_it(consortium):
    consortium.new_issuer_on_signer("issuer")
    consortium.run.ok("signer", "create-key", "idle", "--role", "issuer")
    consortium.new_client("user1")
    api = consortium.api
    version = api.call("GET", "/v1/transit/keys/issuer").data["keys"]["1"]
    own = one(base64.b64decode(version["enrolment"]["record"]), 3)
    good = {
        1: one(own, 1),
        2: b"Org1MSP",
        3: bytes.fromhex(version["key_id"]),
        4: one(own, 4),
        5: 3,  # a witness
        6: 2**32,
    }

    def draft(changes=None):
        body = b"".join(field(*entry) for entry in (good | (changes or {})).items())
        return field(1, 1) + field(2, 1) + field(3, body)

    def issue(*drafts, name="issuer", token=None):
        return api.call("POST", f"/v1/issue/{name}", {"drafts": list(map(b64, drafts))}, token)

    for changes in ({1: bytes(32)}, {2: b"Org2MSP"}, {3: bytes(16)}, {5: 1}):
        assert issue(draft(), draft(changes)).refusal == (403, "not_issuable")
    for bad in (
        b"",
        b"anything",
        draft({4: b"no key"}),
        draft({9: b"x"}),
        draft() + field(4, b"x"),
    ):
        assert issue(draft(), bad).refusal == (400, "invalid_draft")
    assert issue(*[draft()] * 101).refusal == (400, "invalid_field")
    assert issue(draft(), name="user1").refusal == (403, "wrong_role")
    assert issue(draft(), name="idle").refusal == (403, "not_enrolled")
    policy = {"operations": ["seal", "sign", "enrol"], "keys": ["*"]}
    token = api.call("POST", "/v1/tokens/other", policy).data["token"]
    assert issue(draft(), token=token).refusal == (403, "permission_denied")

    (record,) = map(base64.b64decode, issue(draft()).body["records"])
    assert record.startswith(draft())
    (logged,) = (line for line in consortium.signing_log.open() if "enrolment" in line)
    assert hashlib.sha384(record).hexdigest() in logged


def test_a_token_stops_only_the_keys_that_it_covers(consortium):
    key_id = consortium.new_client("user1")["key_id"]
    policy = {"operations": ["enrol"], "keys": ["other-*"]}
    token = consortium.api.call("POST", "/v1/tokens/other", policy).data["token"]
    assert not consortium.revoke("--key-id", key_id, env={"SELVAGE_TOKEN": token})["signer_told"]
    assert not consortium.api.call("GET", "/v1/transit/keys/user1").data["keys"]["1"]["revoked"]
