"""A service takes a changed trust file while it runs."""

import hashlib
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from support.guard import eventually
from support.keyed_stage import ALICE, KeyedStage, new_key
from support.made_up_ledger import GENESIS
from support.proxy import refusal
from support.proxy_stage import ProxyStage, made_up
from support.scripted_ends import unsealed
from support.signer import transaction_subject


@pytest.fixture
def stage(serve, tmp_path):
    with KeyedStage(serve, tmp_path) as made:
        yield made


def pin(root):
    pem = root.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    return {"msp_id": "Org1MSP", "public_key": pem.decode()}


def replace(folder, content):
    (folder / "draft").write_text(content if isinstance(content, str) else yaml.safe_dump(content))
    return (folder / "draft").rename(folder / "trust.yaml")


def reload(stage, **changes):
    stage.ledger.trust |= changes
    path = replace(stage.dir, stage.ledger.trust)
    stage.guard.service.process.send_signal(signal.SIGHUP)
    stage.guard.await_trust(path)


def test_takes_new_rules_without_a_signal_and_without_reading_a_block(stage):
    rule = stage.ledger.trust["rules"][0]
    rule["from_block"] = 1000
    guard = stage.start()
    stage.settle()
    link = stage.connect()
    assert link.write(unsealed()) is None

    stage.registry.streamed.clear()
    rule["from_block"] = 0
    path = replace(stage.dir, stage.ledger.trust)
    guard.await_trust(path)
    assert (link.write(unsealed()), stage.verdict()) == ("missing_seal", None)
    assert (guard.metric("trust_info"), stage.registry.streamed) == (1, [])
    assert guard.service.stderr.count("the trust file in force") == 2
    assert hashlib.sha384(path.read_bytes()).hexdigest() in guard.service.stderr


def test_a_rule_on_the_whole_channel_is_one_for_a_guard_to_enforce(stage):
    stage.ledger.trust |= {"version": 2, "rules": [{"whole_channel": True, "seals": "requests"}]}
    guard = stage.start()
    stage.settle()
    assert (stage.connect().write(unsealed()), stage.verdict()) == ("missing_seal", None)
    assert "no rule names" not in guard.service.stderr


def test_keeps_the_old_file_for_one_that_it_cannot_take(stage):
    guard, good = stage.start(), stage.ledger.trust
    link = stage.connect()
    cases = {
        "line 2": "version: 1\n]",
        "it is for channel other": good | {"channel": "other"},
        "another genesis hash": good | {"genesis": "ab" * 32},
        "another registry": good | {"registry": "other"},
        "no rule to enforce": good | {"rules": []},
        "No such file": None,
    }
    for cause, content in cases.items():
        path = replace(stage.dir, content or "")
        if not content:
            path.unlink()
        guard.service.process.send_signal(signal.SIGHUP)
        guard.service.wait_for(f"error: mychannel: keeping the old trust file: .*{cause}")
        eventually(lambda: guard.metric("trust_reload_failed") == 1)
        assert (link.write(unsealed()), stage.verdict()) == ("missing_seal", None)

    assert guard.has_in_force(replace(stage.dir, good))
    eventually(lambda: guard.metric("trust_reload_failed") == 0)


def test_the_old_view_serves_while_the_blocks_are_read_for_a_new_root(stage):
    root, good, gone = new_key(), new_key(), new_key()
    stage.ledger.put([stage.ledger.enrolment(key, ALICE, root) for key in (good, gone)])
    stage.ledger.revoke(gone, 0, by=root)
    guard = stage.start()
    stage.settle()
    stage.registry.withheld = range(4, 5)  # the enrolments come, and the revocation does not
    reload(stage, roots=[*stage.ledger.trust["roots"], pin(root)])
    assert [stage.verdict(key) for key in (stage.key, good, gone)] == [None] + ["unknown_key"] * 2

    stage.ledger.revoke(stage.key, 0, by=stage.issuer)
    stage.publish()
    eventually(lambda: stage.verdict() == "revoked_key")
    assert stage.verdict(gone) == "unknown_key"

    stage.registry.withheld = range(0)
    eventually(lambda: stage.verdict(good) is None)
    assert stage.verdict(gone) == "revoked_key"
    assert "error" not in guard.service.stderr


def test_what_a_root_signed_after_its_end_stops_counting_at_once(stage):
    (late,) = stage.ledger.enrol(ALICE)
    stage.start(max_view_age="1h")
    assert stage.verdict(late) is None
    stage.registry.down = True
    reload(stage, roots=[stage.ledger.trust["roots"][0] | {"to_block": 2}])
    assert (stage.verdict(), stage.verdict(late)) == (None, "unknown_key")


def test_ending_a_leaked_root_revives_no_key_meanwhile(stage):
    """The thief revoked the issuer, so that the issuer's honest revocation was passed over."""
    stage.ledger.revoke(stage.issuer, 0)
    stage.ledger.revoke(stage.key, 0, by=stage.issuer)
    (other,) = stage.ledger.enrol(ALICE)
    stage.start(max_view_age="1h")
    stage.settle()
    stage.registry.down = True
    reload(stage, roots=[stage.ledger.trust["roots"][0] | {"to_block": 2}])
    assert stage.verdict() == "revoked_key"
    stage.registry.down = False
    eventually(lambda: stage.verdict(other) == "unknown_key")
    assert stage.verdict() == "revoked_key"


def test_a_pipe_is_read_once(stage):
    stage.publish()
    pipe = stage.dir / "pipe"
    os.mkfifo(pipe)
    (channel,) = stage.guard.settings["channels"]
    with ThreadPoolExecutor() as pool:
        pool.submit(pipe.write_bytes, (stage.dir / "trust.yaml").read_bytes())
        guard = stage.restart(channels=[channel | {"trust": str(pipe)}])
    guard.service.process.send_signal(signal.SIGHUP)
    guard.service.wait_for("reloaded")
    assert stage.verdict() is None


@pytest.fixture
def proxied(selvage, serve, tmp_path):
    """A proxy, and a signer that follows the ledger. Both read the one trust file."""
    with ProxyStage(selvage, serve, tmp_path) as made:
        made.enrol()
        made.signer.service.stop()
        follow = ("--follow-trust", tmp_path / "trust.yaml", "--follow-profile", made.profile())
        made.signer = made.keystore.start(serve, *follow)
        made.user = made.start(signers=[made.entry_for(made.signer)])
        yield made


def hang_up(proxied, content):
    path = replace(proxied.dir, content)
    for service in (proxied.proxy.service, proxied.signer.service):
        service.process.send_signal(signal.SIGHUP)
    proxied.proxy.await_trust(path)
    digest = hashlib.sha384(path.read_bytes()).hexdigest()
    eventually(lambda: any(digest in series for series in proxied.signer.metrics()))


def test_no_call_fails_while_roots_and_rules_come_and_go(proxied):
    trust, done = proxied.ledger.trust, threading.Event()

    def keep_sending():
        count = 0
        while not done.is_set():
            proxied.user.send(made_up(proxied.user))
            count += 1
        return count

    with ThreadPoolExecutor() as pool:
        senders = [pool.submit(keep_sending) for _ in range(3)]
        try:
            for turn in range(12):
                roots = trust["roots"] + [pin(new_key()) for _ in range(turn % 3)]
                rules = trust["rules"] + [{"chaincode": f"other{turn}"}]
                hang_up(proxied, trust | {"roots": roots, "rules": rules})
        finally:
            done.set()
        sent = sum(sender.result() for sender in senders)
    assert sent == len(proxied.sealed_by()) > 0
    assert set(proxied.sealed_by()) == {proxied.signer.key_id("user1")}

    rules = [proxied.rule | {"algorithms": ["ml-dsa-87"]}]
    hang_up(proxied, trust | {"rules": rules})
    assert refusal(proxied.user.send, made_up(proxied.user))[1] == "forbidden_algorithm"


def test_the_signer_heeds_a_revocation_by_a_new_root(proxied):
    ledger, root = proxied.ledger, new_key()
    ledger.put([ledger.revocation(proxied.signer.key_id("user1"), 0, by=root)])
    proxied.publish()
    proxied.await_view()
    subject = transaction_subject(proxied.users["user1"], GENESIS)
    assert proxied.signer.seal_subject(subject).status == 200
    hang_up(proxied, ledger.trust | {"roots": [*ledger.trust["roots"], pin(root)]})
    eventually(lambda: proxied.signer.seal_subject(subject).body.get("code") == "key_revoked")
