"""A replica's backlog outlives the version of the key that sealed it."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.serialization import Encoding

from support.consortium import NO_SIGNER, Consortium, findings
from support.follower import Follower
from support.held_relay import HeldRelay
from support.msp import credential
from support.ports import free_port
from support.rollups import RollingSigner, new_rolling_client, start_rolling
from support.signer import Signer
from support.verifier.ledger import Verifier
from support.verifier.witnessed import check_receipt

AT_ONCE = ("--announce", "0s", "--drain", "0s")
SIGNATURE_BYTES = 3309  # a roll-up is the only request of a signer that is as long


class Replica(RollingSigner):
    """A second signer on the consortium's keystore, which has the key `user1`."""

    def __init__(self, serve, consortium):
        start_rolling(serve, consortium)
        self.key_id = new_rolling_client(consortium, "user1")["key_id"]
        super().__init__(serve, consortium, "replica", count=2)
        self.consortium, self.profile = consortium, self.settings["profile"]

    def start_through(self, peer):
        profile = self.profile.with_stem(self.consortium.dir.name)
        profile.write_text(
            yaml.safe_dump(yaml.safe_load(self.profile.read_text()) | {"peer": peer})
        )
        self.start(profile=profile)

    def write(self, asset):
        return self.consortium.write(asset, "--seal", "user1", "--signer", self.address)

    def die_with_backlog(self, key):
        """Two of its three seals are in a stored roll-up."""
        self.start_through(f"127.0.0.1:{free_port()}")
        commits = [self.write(f"{key}-{n}") for n in range(3)]
        self.service.wait_for("cannot post roll-ups")
        self.service.kill()
        with closing(sqlite3.connect(self.settings["journal"])) as journal:
            assert journal.execute("SELECT seals FROM rollups").fetchall() == [(2,)]
        self.settings["profile"] = self.profile
        return commits

    def sql(self, script):
        with closing(sqlite3.connect(self.settings["journal"])) as journal:
            journal.executescript(script)

    def drain(self):
        return self.consortium.run.ok("signer", "drain", "--json", "--signer", self.address).json()

    def metric(self, name):
        return Signer(self.service, self.consortium.token).metrics()[name]


@pytest.fixture
def replica(serve, consortium):
    return Replica(serve, consortium)


def standing(consortium, through):
    report = consortium.audit(through)
    counts = report["transactions"]
    return findings(report), counts["verified"], counts["pending"]


def pending_to_a_follower(serve, consortium, through):
    state = ("--trust", consortium.trust, "--state", consortium.dir / "state")
    follower = Follower(serve, *state, "--profile", consortium.network.profile("org2"))
    follower.await_event("caught_up")
    pending = follower.await_height(through["block"] + 1).metric(
        "transactions", **{"class": "pending"}
    )
    follower.stop_under_load()
    return pending


def test_the_next_version_proves_what_a_replica_held(serve, consortium, replica, key):
    witness = consortium.new_key_file("witness", "witness")
    commits = replica.die_with_backlog(key)
    (revoked,) = consortium.rotate("--key", "user1", *AT_ONCE)["revoked"]
    assert standing(consortium, revoked) == ([], 0, 3)
    assert pending_to_a_follower(serve, consortium, revoked) == 3

    drained = replica.start().drain()
    assert (drained["lost"], standing(consortium, drained)) == (0, ([], 3, 0))
    for _ in ("from the blocks", "from its state"):
        assert pending_to_a_follower(serve, consortium, drained) == 0

    trust, ledger = ("--trust", consortium.trust), consortium.network.ledger
    checkpoint, verifier = consortium.dir / "checkpoint", Verifier(consortium.trust)
    consortium.run.ok("checkpoint", *trust, "--witness", witness, "--out", checkpoint, ledger)
    for tx_id in (commits[0]["tx_id"], commits[2]["tx_id"]):
        receipt = consortium.dir / tx_id
        consortium.run.ok(
            "prove", *trust, "--checkpoint", checkpoint, "--out", receipt, tx_id, ledger
        )
        proven = consortium.run.ok("verify-receipt", "--json", *trust, receipt).json()
        assert proven["key_id"] == replica.key_id != proven["successor_key_id"]
        assert check_receipt(verifier.trust, receipt.read_bytes()) == tx_id


def test_a_backlog_waits_for_a_successor_and_says_so(consortium, replica, key):
    """Only the ledger tells the signers of this revocation."""
    replica.die_with_backlog(key)
    revoked = consortium.record("revoke", "--key-id", replica.key_id, env=NO_SIGNER).json()
    for _ in ("at first", "after a restart"):
        replica.start().service.wait_for("'user1', and 3 wait: version 1 is revoked")
        assert (
            replica.metric("rollup_backlog_seals") == replica.metric("rollup_stranded_seals") == 3
        )
        assert replica.service.stop() == 0
        assert "until the next start: 3 (version 1 is revoked" in replica.service.stderr
    assert standing(consortium, revoked) == ([], 0, 3)

    replica.start()
    consortium.rotate("--key", "user1", *AT_ONCE)
    assert standing(consortium, replica.drain()) == ([], 3, 0)
    assert replica.metric("rollup_backlog_seals") == replica.metric("rollup_stranded_seals") == 0


@pytest.mark.slow  # it waits for the drain to give up
def test_a_drain_fails_while_seals_wait_for_a_successor(consortium, replica, key):
    replica.die_with_backlog(key)
    consortium.revoke("--key", "user1")
    answer = Signer(replica.start().service, consortium.token).call("POST", "/v1/drain/user1")
    assert answer.refusal == (503, "not_drained")
    assert "seals of key 'user1' still wait (3): version 1 is revoked" in answer.cause


def test_seals_are_kept_when_a_revocation_overtakes_their_rollup(consortium, replica, key):
    with closing(HeldRelay(yaml.safe_load(replica.profile.read_text())["peer"])) as relay:
        replica.start_through(relay.address)
        replica.write(f"{key}-1")
        replica.drain()
        replica.write(f"{key}-2")
        with ThreadPoolExecutor() as pool:
            with relay.held_at(SIGNATURE_BYTES):
                drain = pool.submit(replica.drain)
                assert relay.holding.wait(30)
                consortium.rotate("--key", "user1", *AT_ONCE)
            found, verified, pending = standing(consortium, drain.result())
        assert ([kind for _, kind, _ in found], verified, pending) == (["revoked_rollup"], 2, 0)
        assert "a revocation of key 'user1' overtook its roll-up" in replica.service.stderr
        assert replica.service.stop() == 0


def certificates_of_two_cas(consortium):
    """The user's own, and one for the same subject from a CA of another name."""
    profile = consortium.network.profile()
    msp = profile.parent / yaml.safe_load(profile.read_text())["msp_dir"]
    (own,), ca = (msp / "signcerts").iterdir(), credential("another ca")
    old = x509.load_pem_x509_certificate(own.read_bytes())
    dates = (old.not_valid_before_utc, old.not_valid_after_utc)
    draft = x509.CertificateBuilder(ca.certificate.subject, old.subject, old.public_key(), 1)
    made = draft.not_valid_before(dates[0]).not_valid_after(dates[1]).sign(ca.key, hashes.SHA256())
    other = consortium.dir / "other.pem"
    other.write_bytes(made.public_bytes(Encoding.PEM))
    return own, other


@pytest.mark.parametrize("journal_names_the_ca", [True, False])
def test_seals_wait_for_a_successor_of_their_own_ca(consortium, replica, key, journal_names_the_ca):
    own, other = certificates_of_two_cas(consortium)
    replica.die_with_backlog(key)
    if not journal_names_the_ca:
        replica.sql("DELETE FROM cert_issuers")
    consortium.enrol("--key", "user1", "--cert", other)
    consortium.rotate("--key", "user1", *AT_ONCE)
    replica.start().service.wait_for("'user1', and 3 wait: version 1 is revoked")
    assert replica.metric("rollup_stranded_seals") == 3

    consortium.enrol("--key", "user1", "--cert", own)
    assert standing(consortium, replica.drain()) == ([], 3, 0)


@pytest.mark.parametrize(
    "forgery",
    [
        "UPDATE rollup_tags SET tag = zeroblob(32)",
        "DROP TRIGGER forget_rollup_tag; DROP TABLE rollup_tags; PRAGMA user_version = 1",
    ],
)
def test_a_successor_signs_no_rollup_on_a_revoked_signature_alone(
    consortium, replica, key, forgery
):
    """The row is then all that the holder of a leaked version could have written."""
    replica.die_with_backlog(key)
    replica.sql(forgery)
    consortium.rotate("--key", "user1", *AT_ONCE)
    drained = consortium.run("signer", "drain", "--json", "--signer", replica.start().address)
    assert (drained.returncode, drained.json()["lost"]) == (1, 2)
    assert standing(consortium, drained.json()) == ([], 1, 2)


def test_a_journal_with_only_the_first_tables_is_posted_whole(consortium, replica, key):
    replica.die_with_backlog(key)
    replica.sql(
        "DROP TRIGGER forget_cert_issuer; DROP TRIGGER forget_rollup_tag;"
        "DROP TABLE cert_issuers; DROP TABLE rollup_tags; DROP TABLE losses;"
        "PRAGMA user_version = 1"
    )
    assert standing(consortium, replica.start().drain()) == ([], 3, 0)


def test_each_channel_has_its_own_succession(selvage, serve, full_site, tmp_path, key):
    first = Consortium(selvage, serve, full_site, tmp_path)
    second = first.on_channel(full_site.second)
    both = ("--trust", second.trust)
    first.new_client("user1", *both)
    options = (*first.keystore, "--listen", "127.0.0.1:0", "--signing-log", tmp_path / "b.log")
    options += ("--rollup-trust", first.trust, "--rollup-trust", second.trust)
    options += ("--rollup-profile", full_site.profile(), "--rollup-interval", "1h")
    replica = serve("signer", *options)
    first.run.ok("signer", "set-mode", "user1", "rollup", "--signer", replica.address)
    for number, channel in enumerate((first, second, second)):
        channel.write(f"{key}-{number}", "--seal", "user1", "--signer", replica.address)
    replica.kill()
    first.run.ok("signer", "set-mode", "user1", "inline")
    first.rotate("--key", "user1", *both, *AT_ONCE)

    replica = serve("signer", *options)
    assert (
        first.run.ok("signer", "drain", "--json", "--signer", replica.address).json()["lost"] == 0
    )
    for channel, seals in ((first, 1), (second, 2)):
        last = channel.write(f"{key}-last", "--seal", "user1")
        assert standing(channel, last) == ([], seals + 1, 0)
