"""A default revocation: the signer stops first, no honest seal is a finding, and it lands."""

import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import yaml

from support.block_files import Call, read_blocks
from support.consortium import Consortium, finding, findings, refusal, wait_until
from support.guard import eventually
from support.ports import free_port
from support.rollups import start_rolling
from support.user import VALID, User
from support.wire import every, one

ENDORSEMENT_POLICY_FAILURE = 10


@pytest.fixture
def consortium(selvage, serve, full_site, tmp_path):
    return Consortium(selvage, serve, full_site, tmp_path)


@pytest.fixture
def user(full_site):
    with User(full_site.profile()) as user:
        yield user


def version(consortium, name="user1"):
    return consortium.api.call("GET", f"/v1/transit/keys/{name}").data["keys"]["1"]


def sealed_write(consortium, user, asset):
    proposal = user.propose("asset", "CreateAsset", asset, "buyer", "linen")
    return proposal.sealed_by(consortium.api, "user1")


def profile_with_peer(consortium, address):
    usual = consortium.network.profile()
    profile = usual.with_stem(f"{consortium.dir.name}-elsewhere")
    profile.write_text(yaml.safe_dump(yaml.safe_load(usual.read_text()) | {"peer": address}))
    return ("--profile", profile)


@pytest.mark.parametrize(
    ("mode", "naming"), [("inline", "--key"), ("rollup", "--key-id"), ("rollup", "--public")]
)
def test_makes_no_seal_a_finding_under_load(serve, consortium, key, mode, naming):
    start_rolling(serve, consortium)
    consortium.run.ok("signer", "create-key", "user1", "--seal-mode", mode)
    key_id = consortium.enrol("--key", "user1")["key_id"]
    public = consortium.dir / "user1.pub"
    public.write_text(version(consortium)["public_key"])
    commits = []

    def load(worker):
        for number in range(2000):
            call = ("asset", "CreateAsset", f"{key}-{worker}-{number}", "buyer", "linen")
            result = consortium.run("submit", "--json", "--seal", "user1", *call)
            if result.returncode:
                return result.stderr
            commits.append(result.json())
        return "the signer never stopped"

    with ThreadPoolExecutor() as pool:
        workers = [pool.submit(load, worker) for worker in range(4)]
        eventually(lambda: len(commits) >= 4)
        named = {"--key": "user1", "--key-id": key_id, "--public": public}[naming]
        revoked = consortium.revoke(naming, named)
    assert all("revoked" in worker.result() for worker in workers), workers[0].result()
    report = consortium.audit(revoked)
    assert (report["findings"], report["transactions"]["verified"]) == ([], len(commits))


def test_waits_for_a_transaction_that_was_sealed_before_the_stop(consortium, user, key):
    key_id = consortium.new_client("user1")["key_id"]
    held = sealed_write(consortium, user, key)
    with ThreadPoolExecutor() as pool:
        revoking = pool.submit(consortium.revoke, "--key-id", key_id)
        eventually(lambda: version(consortium)["stopped"])
        for _ in range(3):
            user.transact(user.propose("selvage-registry", "head"))
        assert user.transact(held) == VALID
    report = consortium.audit(revoking.result())
    assert (report["ok"], report["transactions"]["verified"]) == (True, 1)


def test_leaves_a_leaked_key_no_block_to_spare(consortium, user, key):
    consortium.new_client("user1")
    never_sent = sealed_write(consortium, user, key)
    revoked = consortium.revoke("--key", "user1", "--grace", "1s")
    assert revoked["from_block"] == revoked["block"]
    assert user.transact(never_sent) == VALID
    report = consortium.audit({"block": revoked["block"] + 1})
    assert [kind for _, kind, _ in findings(report)] == ["revoked_key"]


def test_lands_without_endorsers_and_finishes_later(consortium, full_site, user, key):
    consortium.new_client("user1")
    stolen = sealed_write(consortium, user, key)
    with full_site.registry_down():
        result = consortium.record("revoke", "--key", "user1", "--grace", "0s")
        report = result.json()
        assert (result.returncode, report["ok"], report["valid"]) == (3, False, False)
        assert "counts, but has no valid commit" in result.stderr
        assert (report["checked"], report["signer_told"]) == (True, True)
        assert user.transact(stolen) == VALID

    late = {"block": report["block"] + 1, "tx_id": stolen.tx_id.decode()}
    assert findings(consortium.audit(late)) == [finding("revoked_key", late)]
    block = next(each for each in read_blocks(full_site.ledger) if each.number == report["block"])
    (envelope,) = block.envelopes
    endorsed = one(envelope, 1, 2, 1, 2, 2)
    assert (Call(envelope).tx_id, block.codes[0]) == (report["tx_id"], ENDORSEMENT_POLICY_FAILURE)
    assert (len(one(endorsed, 1, 1)), every(endorsed, 2)) == (32, [])

    again = consortium.revoke("--key", "user1", "--grace", "0s")
    assert (again["valid"], again["from_block"]) == (True, report["from_block"])


def test_lands_while_another_organisation_cannot_endorse(selvage, serve, fabric_network, tmp_path):
    address, name = f"127.0.0.1:{free_port()}", "registry-of-one"
    ids = fabric_network.deploy(name, address, "--org2-address", f"127.0.0.1:{free_port()}")
    serve("registry", "--listen", address, "--id", ids.split()[0])
    consortium = Consortium(selvage, serve, fabric_network, tmp_path)
    consortium.change_trust(registry=name)
    result = consortium.record("revoke", "--key-id", "00" * 16, "--unchecked")
    assert (result.returncode, "Org2MSP" in result.stderr) == (3, True)
    assert consortium.audit(result.json())["records"]["accepted"] == 1


def test_a_network_that_is_down_does_not_keep_the_signer_sealing(consortium):
    issuer = consortium.new_issuer("issuer")
    key_id = consortium.new_client("user1")["key_id"]
    nowhere = profile_with_peer(consortium, f"127.0.0.1:{free_port()}")
    nowhere += ("--orderer", f"127.0.0.1:{free_port()}")
    wrong = consortium.record(
        "revoke", "--key", "user1", *nowhere, authority=consortium.roots["org2"]
    )
    assert (wrong.returncode, version(consortium)["stopped"]) == (1, False)

    code, message = refusal(
        consortium.record("revoke", "--key-id", key_id, *nowhere, authority=issuer)
    )
    assert (code, "the signer has stopped using the key" in message) == (3, True)
    assert version(consortium)["stopped"]
    assert consortium.revoke("--key", "user1")["valid"]


def test_nor_does_a_peer_that_hangs(consortium):
    consortium.new_client("user1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hung = profile_with_peer(consortium, f"127.0.0.1:{silent.getsockname()[1]}")
        words = consortium.words("revoke", "--key", "user1", *hung, "--timeout", "10m")
        with consortium.killed_afterwards(*words) as process:
            wait_until(lambda: version(consortium)["stopped"], process)


def test_a_wrong_command_stops_no_key(consortium, key):
    issuer = consortium.new_issuer_on_signer("issuer")
    key_id = consortium.new_client("user1")["key_id"]
    stray = consortium.dir / "stray.key"
    consortium.run.ok("key", "generate", "--out", stray)
    org2 = consortium.roots["org2"]
    for cause, options, by in [
        ("neither a root nor an issuer", ("--key-id", key_id), {"authority": org2}),
        ("neither a root nor an issuer", ("--key", "user1"), {"authority": stray}),
        ("is not enrolled", ("--key-id", key_id, "--msp-id", "Org2MSP"), {"authority": org2}),
        ("is not enrolled", ("--key-id", key_id[::-1]), {}),
        ("is a root of Org2MSP", ("--key-id", key_id, "--unchecked"), {"authority": org2}),
        ("only a root can revoke", ("--key", issuer), {"issuer": issuer}),
    ]:
        code, message = refusal(consortium.record("revoke", *options, **by))
        assert (code, cause in message) == (1, True), message
    assert not version(consortium)["stopped"]
    assert not version(consortium, issuer)["stopped"]


def test_preparing_a_revocation_stops_the_signer_before_it_fixes_the_block(consortium):
    consortium.new_client("user1")
    request, public = consortium.dir / "request.json", consortium.roots["org1"].with_suffix(".pub")
    consortium.revoke("--key", "user1", "--prepare", request, authority=public)
    assert version(consortium)["stopped"]
    assert not version(consortium)["revoked"]


def test_a_signer_without_a_peer_is_told_what_an_issuer_revocation_voids(consortium, key):
    issuer = consortium.new_issuer("issuer")
    consortium.new_client("early", authority=issuer)
    leak = consortium.new_client("late", authority=issuer)["block"]
    result = consortium.record("revoke", "--public", issuer, "--from-block", leak)
    assert (result.returncode, "key late has no good enrolment" in result.stderr) == (0, True)
    consortium.write(f"{key}-early", "--seal", "early")
    assert "expired" in consortium.run("submit", "--seal", "late", "asset", "Put").stderr

    consortium.enrol("--key", "late")
    report = consortium.audit(consortium.write(key, "--seal", "late"))
    assert (report["ok"], report["transactions"]["verified"]) == (True, 2)


def test_a_signer_without_a_peer_is_told_of_an_issuer_renewal(consortium):
    def valid_until():
        (channel,) = version(consortium)["channels"]
        return channel["enrolment"]["valid_until"]

    issuer = consortium.dir / "issuer.key"
    consortium.run.ok("key", "generate", "--out", issuer)
    as_issuer = ("--public", issuer, "--role", "issuer", "--expires")
    first = consortium.enrol(*as_issuer, "1h")["expires"]
    consortium.new_client("user1", authority=issuer)
    assert valid_until() == first
    assert consortium.enrol(*as_issuer, "2h")["expires"] == valid_until() != first


def test_a_view_that_is_slow_to_catch_up_does_not_hold_the_record_back(consortium):
    consortium.new_client("user1")
    issuer = consortium.new_key_file("issuer", "issuer", env={"XDG_CACHE_HOME": consortium.dir})
    (cache,) = consortium.cache.glob("selvage/*.db")
    with closing(sqlite3.connect(cache)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        revoked = consortium.revoke("--key", "user1", "--timeout", "4s", authority=issuer)
    assert (revoked["valid"], revoked["checked"]) == (True, False)


def test_rotate_adds_no_version_under_an_expired_issuer(consortium):
    consortium.new_client("user1")
    issuer = consortium.dir / "issuer.key"
    consortium.run.ok("key", "generate", "--out", issuer)
    expires = consortium.enrol("--public", issuer, "--role", "issuer", "--expires", "6s")["expires"]
    eventually(lambda: time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()) > expires)
    code, message = refusal(consortium.record("rotate", "--key", "user1", authority=issuer))
    assert (code, "expired at" in message) == (1, True)
    assert list(consortium.api.key("user1")["keys"]) == ["1"]


def test_passes_over_a_version_only_if_the_ledger_lacks_it_too(consortium):
    key_id = consortium.new_client("user1")["key_id"]
    consortium.new_client("user2")
    for name in ("user1", "user2"):
        consortium.run.ok("signer", "rotate-key", name)
    assert consortium.revoke("--key", "user1")["key_id"] == key_id

    public = consortium.dir / "user2.pub"
    public.write_text(consortium.api.key("user2")["keys"]["2"]["public_key"])
    consortium.enrol("--public", public)
    assert "pick one with --key-version" in consortium.record("revoke", "--key", "user2").stderr
