"""POST /v1/stop: a version that is about to be revoked."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.guard import eventually
from support.msp import credential
from support.signer import Keystore, enrolment, proposal, revocation

ALICE = credential("alice")


@pytest.fixture
def keystore(selvage, tmp_path):
    return Keystore(selvage, tmp_path)


@pytest.fixture
def signer(keystore, serve):
    signer = keystore.start(serve)
    signer.enrol("alice", enrolment(signer.create_key("alice"), ALICE))
    return signer


def test_an_idle_version_stops_for_good_and_shows_until_it_is_revoked(
    selvage, serve, keystore, signer
):
    key_id = signer.key_id("alice")
    idle = {"name": "alice", "version": 1, "recent_seals": [], "unlisted_age_ms": None}
    assert signer.stop_key(key_id).data == signer.stop_key(key_id).data == idle
    signer.service.kill()
    signer = keystore.start(serve)
    answer = signer.seal("alice", proposal(ALICE))
    assert (answer.refusal, answer.cause) == (
        (403, "key_revoked"),
        "key 'alice' is stopped, to be revoked",
    )
    again = enrolment(signer.public_key("alice"), ALICE, days=2)
    assert signer.enrol("alice", again).refusal == (403, "key_revoked")
    version = signer.key("alice")["keys"]["1"]
    assert (version["stopped"], version["revoked"]) == (True, False)

    signer.enrol("alice", enrolment(signer.rotate("alice"), ALICE))
    assert signer.sealer("alice", proposal(ALICE)) == 2
    listed = selvage.ok("signer", "list-keys", env=signer.env).stdout
    assert listed.endswith("client  stopped and not yet revoked: version 1\n")
    signer.revoke(revocation(key_id))
    assert selvage.ok("signer", "list-keys", env=signer.env).stdout.endswith("client\n")


def test_lists_every_seal_that_any_replica_gave_out(serve, keystore, signer, tmp_path):
    signer.enrol("bob", enrolment(signer.create_key("bob"), ALICE))
    crashed = keystore.start(serve, "--signing-log", tmp_path / "crashed.log")
    given = [crashed.seal("alice", proposal(ALICE, channel="south")).data["tx_id"]]
    crashed.service.kill()
    other_key = signer.seal("bob", proposal(ALICE)).data["tx_id"]
    replica = keystore.start(serve, "--signing-log", tmp_path / "replica.log")

    def seal_until_refused(through):
        for _ in range(240):
            answer = through.seal("alice", proposal(ALICE))
            if answer.status != 200:
                assert answer.refusal == (403, "key_revoked")
                return
            given.append(answer.data["tx_id"])

    with ThreadPoolExecutor(4) as pool:
        callers = [pool.submit(seal_until_refused, each) for each in (signer, replica) * 2]
        eventually(lambda: len(given) > 20)
        stopped = signer.stop_key(signer.key_id("alice")).data
        assert replica.sealer("alice", proposal(ALICE)) == "key_revoked"
    for caller in callers:
        caller.result()

    seals = stopped["recent_seals"]
    assert set(given) <= {seal["tx_id"] for seal in seals}
    assert other_key not in str(seals)
    assert seals == sorted(seals, key=lambda seal: seal["age_ms"])
    assert (seals[-1]["tx_id"], seals[-1]["channel"]) == (given[0], "south")
    assert stopped["unlisted_age_ms"] is None


def test_refuses_what_it_cannot_stop(signer):
    key_id = signer.key_id("alice")
    for operation, key, refusal in [
        ("enrol", "bob", (404, "key_not_found")),
        ("seal", "alice", (403, "permission_denied")),
    ]:
        policy = {"operations": [operation], "keys": [key]}
        token = signer.call("POST", f"/v1/tokens/{operation}", policy).data["token"]
        assert signer.stop_key(key_id, token).refusal == refusal
    assert signer.stop_key(bytes(16)).refusal == (404, "key_not_found")
    for bad in ("", "ab", "z" * 32, 7):
        assert signer.call("POST", "/v1/stop", {"key_id": bad}).refusal == (400, "invalid_field")
    signer.create_key("plain", "none")
    assert signer.stop_key(signer.key_id("plain")).refusal == (403, "wrong_role")
    assert signer.sealer("alice", proposal(ALICE)) == 1
