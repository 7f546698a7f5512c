"""`selvage rotate`: a client key is replaced while it is in use."""

import base64
import re
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from support.consortium import refusal, wait_until

AT_ONCE = ("--announce", "0s", "--drain", "0s")


def described(consortium):
    return consortium.api.call("GET", "/v1/transit/keys/user1").data


def revoked_versions(consortium):
    return {int(n): version["revoked"] for n, version in described(consortium)["keys"].items()}


def test_refuses_no_transaction_and_leaves_a_clean_audit(consortium, key):
    issuer = consortium.new_issuer_on_signer("issuer")
    old = consortium.new_client("user1", issuer=issuer)["key_id"]
    done = Event()

    def load(worker):
        commits = []
        for number in range(2000):
            last = done.is_set()
            commits.append(consortium.write(f"{key}-{worker}-{number}", "--seal", "user1"))
            if last:
                break
        return commits

    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(load, worker) for worker in range(3)]
        try:
            waits = ("--announce", "200ms", "--drain", "5s")
            rotated = consortium.rotate("--key", "user1", *waits, issuer=issuer)
        finally:
            done.set()
    commits = [commit for worker in workers for commit in worker.result()]

    (revoked,) = rotated["revoked"]
    assert (rotated["version"], revoked["key_id"]) == (2, old)
    blocks = [commit["block"] for commit in commits]
    assert min(blocks) < revoked["from_block"] <= revoked["block"] < max(blocks)
    report = consortium.audit({"block": max(blocks)})
    assert (report["findings"], report["transactions"]["verified"]) == ([], len(commits))


@pytest.mark.parametrize("stage", ["announce", "drain"])
def test_goes_on_from_where_it_was_killed(consortium, stage):
    enrolled = consortium.new_client("user1")
    waits = {"announce": "0s", "drain": "0s", stage: "1m"}
    options = [f"--{name}={wait}" for name, wait in waits.items()]
    sealing = 1 if stage == "announce" else 2
    words = consortium.words("rotate", "--key", "user1", *options)
    with consortium.killed_afterwards(*words) as process:
        consortium.audit({"block": enrolled["block"] + 1})
        wait_until(lambda: described(consortium)["sealing_version"] == sealing, process)
    assert revoked_versions(consortium) == {1: False, 2: False}
    assert "2 versions that are not" in refusal(consortium.record("revoke", "--key", "user1"))[1]

    rotated = consortium.rotate("--key", "user1", *AT_ONCE)
    assert revoked_versions(consortium) == {1: True, 2: False}
    assert consortium.audit(rotated["revoked"][0])["records"]["accepted"] == 3


def test_replaces_a_key_that_was_revoked(consortium, key):
    consortium.new_client("user1")
    consortium.revoke("--key", "user1")
    assert consortium.rotate("--key", "user1", *AT_ONCE)["revoked"] == []
    report = consortium.audit(consortium.write(key, "--seal", "user1"))
    assert (report["ok"], report["transactions"]["verified"]) == (True, 1)


def test_does_not_switch_to_a_version_that_readers_would_not_know(consortium):
    consortium.run.ok("signer", "create-key", "user1")
    words = ("rotate", "--key", "user1", *AT_ONCE)
    assert "not an enrolled client or endorser key" in refusal(consortium.record(*words))[1]
    consortium.enrol("--key", "user1")
    code, message = refusal(consortium.record(*words, authority=consortium.roots["org2"]))
    assert (code, "neither a root nor an issuer" in message) == (1, True)
    assert described(consortium)["sealing_version"] == 1


def test_signs_for_no_identity_that_only_the_signer_names(consortium):
    consortium.new_client("user1")
    record = base64.b64decode(described(consortium)["keys"]["1"]["enrolment"]["record"])
    altered = re.sub(rb"(?i)user1", b"Admin", record)
    assert altered != record
    assert consortium.api.enrol("user1", altered).status == 200

    result = consortium.record("rotate", "--key", "user1", *AT_ONCE)
    assert result.returncode == 1
    assert re.search("no enrolment that counts .* to CN=Admin", refusal(result)[1])
    assert described(consortium)["latest_version"] == 1


def test_does_not_repeat_what_a_leaked_issuer_said(consortium):
    issuer = consortium.new_issuer("issuer")
    enrolled = consortium.new_client("user1", authority=issuer)
    consortium.revoke("--public", issuer, "--from-block", str(enrolled["block"]))
    result = consortium.record("rotate", "--key", "user1", *AT_ONCE)
    assert result.returncode == 1
    assert "no enrolment that counts" in refusal(result)[1]

    consortium.enrol("--key", "user1")
    assert consortium.rotate("--key", "user1", *AT_ONCE)["version"] == 2
