"""The keystore as a file: what it keeps, what it hides, and what it notices."""

import contextlib
import hashlib
import sqlite3

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import mldsa

from support.keystore_image import PASSPHRASE
from support.msp import credential, write_private
from support.signer import KEYS, Keystore, b64, enrolment, proposal, public_der

ALICE = credential("alice")


@pytest.fixture
def keystore(selvage, tmp_path):
    return Keystore(selvage, tmp_path)


def alter(keystore, script):
    with contextlib.closing(sqlite3.connect(keystore.path)) as database:
        database.executescript(script)


def add_token(signer, name):
    policy = {"operations": ["seal"], "keys": ["alice"]}
    return signer.call("POST", f"/v1/tokens/{name}", policy).data["token"]


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_restart_keeps_keys_enrolments_tokens_and_revocations(keystore, serve, end):
    signer = keystore.start(serve)
    key = signer.create_key("alice")
    signer.enrol("alice", enrolment(key, ALICE))
    kept, revoked = add_token(signer, "kept"), add_token(signer, "revoked")
    signer.call("DELETE", "/v1/tokens/revoked")
    getattr(signer.service, end)()

    signer = keystore.start(serve)
    assert public_der(signer.public_key("alice")) == public_der(key)
    assert signer.seal("alice", proposal(ALICE), kept).status == 200
    assert signer.seal("alice", proposal(ALICE), revoked).refusal == (403, "invalid_token")


def test_no_secret_reaches_the_files_or_the_log(keystore, serve):
    signer = keystore.start(serve)
    key = mldsa.MLDSA65PrivateKey.generate()
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8)
    pem = key.private_bytes(*form, serialization.NoEncryption()).decode()
    signer.call("POST", f"{KEYS}/alice/import", {"private_key": pem, "role": "client"})
    signer.enrol("alice", enrolment(key.public_key(), ALICE))
    token = add_token(signer, "shop")
    proposed = proposal(ALICE, argument=b"a private argument")
    assert signer.seal("alice", proposed, token).status == 200
    mistakes = [
        signer.call("POST", f"{KEYS}/b/import", f'{{"private_key": "{pem}"}}'),
        signer.call("DELETE", f"/v1/tokens/{token}"),
        signer.call("GET", f"/{token}"),
    ]
    assert [answer.status for answer in mistakes] == [400, 400, 404]

    files = list(keystore.path.parent.glob("signer.db*"))
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}
    written = b"".join(path.read_bytes() for path in files) + signer.service.stderr.encode()
    assert hashlib.sha384(token.encode()).digest() in written
    assert b"POST /v1/seal/{} name=alice token=shop" in written
    seed = key.private_bytes_raw()
    texts = [seed.hex(), pem.splitlines()[1][-24:], token, keystore.token, PASSPHRASE]
    for secret in [seed, b"a private argument", *(t.encode() for t in [*texts, b64(proposed)])]:
        assert secret not in written


def test_refuses_a_wrong_passphrase_and_leaves_the_file_alone(selvage, keystore):
    before = keystore.path.read_bytes()
    keystore.passphrase.write_text("incorrect horse\n")
    result = selvage(*keystore.command)
    assert (result.returncode, result.stdout) == (3, "")
    assert "wrong passphrase or key file" in result.stderr
    assert keystore.path.read_bytes() == before


def test_a_passphrase_saved_on_windows_is_the_same_one(keystore, serve):
    keystore.passphrase.write_bytes(f"\ufeff{PASSPHRASE}\r\n".encode())
    assert keystore.start(serve).call("GET", KEYS).status == 200


@pytest.mark.parametrize(
    ("first", "later"),
    [(b"ab" * 32, b"ab" * 32 + b"\r\n"), (b" " + bytes(range(225, 256)),) * 2],
    ids=["text", "binary"],
)
def test_a_key_file_opens_it(selvage, serve, tmp_path, first, later):
    key_file = write_private(tmp_path / "key", first)
    options = ("--keystore", "file:k?mode=memory", "--key-file", key_file)
    token = selvage.ok("signer", "init", *options, "--json", cwd=tmp_path).json()["token"]
    key_file.write_bytes(later)
    address = serve("signer", *options, "--listen", "127.0.0.1:0", cwd=tmp_path).address
    selvage.ok("signer", "list-keys", "--signer", address, env={"SELVAGE_TOKEN": token})


def test_refuses_a_short_key_file(selvage, tmp_path):
    key_file = write_private(tmp_path / "key", b"hunter2" + b"\n" * 32)
    result = selvage("signer", "init", "--keystore", tmp_path / "k.db", "--key-file", key_file)
    assert "fewer than 32 bytes" in result.stderr
    assert not (tmp_path / "k.db").exists()


def test_init_makes_a_private_file_at_the_documented_cost(selvage, keystore, tmp_path):
    path = tmp_path / "new.db"
    made = selvage.ok(
        "signer", "init", "--keystore", path, "--passphrase-file", keystore.passphrase
    )
    assert path.stat().st_mode & 0o777 == 0o600
    assert made.stdout.strip() != keystore.token
    with contextlib.closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT n, r, p FROM wrapping").fetchall() == [(1 << 16, 8, 2)]


def test_init_overwrites_nothing(selvage, keystore):
    before = keystore.path.read_bytes()
    result = selvage("signer", "init", *keystore.options)
    assert (result.returncode, result.stdout) == (3, "")
    assert keystore.path.read_bytes() == before

    keystore.path.rename(f"{keystore.path}-wal")
    assert "left from another keystore" in selvage("signer", "init", *keystore.options).stderr


def test_recover_adds_an_admin_token_while_the_signer_runs(selvage, keystore, serve):
    signer = keystore.start(serve)
    token = selvage.ok("signer", "recover", "second", *keystore.options).stdout.strip()
    assert signer.call("DELETE", "/v1/tokens/admin", token=token).status == 204


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda k: k.path.unlink(), "`selvage signer init` makes one"),
        (lambda k: k.path.write_bytes(b""), "not a Selvage keystore"),
        (lambda k: k.path.write_bytes(b"some text" * 100), "not a database"),
        (lambda k: k.path.write_bytes(k.path.read_bytes()[:5000]), "malformed"),
        (lambda k: alter(k, "PRAGMA application_id = 7"), "not a Selvage keystore"),
        (lambda k: alter(k, "PRAGMA user_version = 3"), "of version 3"),
        (lambda k: alter(k, "UPDATE wrapping SET n = 1 << 40"), "out of range"),
        (lambda k: alter(k, "DELETE FROM wrapping"), "no data key"),
    ],
)
def test_says_why_a_file_will_not_open(selvage, keystore, damage, cause):
    damage(keystore)
    result = selvage(*keystore.command)
    assert result.returncode == 3
    assert str(keystore.path) in result.stderr
    assert cause in result.stderr


INTRUDER = hashlib.sha384(b"intruder").hexdigest()
CASE_BLIND_KEYS = """
    CREATE TABLE blind (name COLLATE NOCASE, algorithm, role, seal_mode, latest_version,
                        sealing_version, imported, tag);
    INSERT INTO blind SELECT * FROM keys; DROP TABLE keys; ALTER TABLE blind RENAME TO keys"""


@pytest.mark.parametrize(
    ("script", "key", "token"),
    [
        (f"UPDATE tokens SET hash = x'{INTRUDER}'", "alice", "intruder"),
        ("UPDATE tokens SET policy = replace(policy, 'admin', 'seal')", "alice", None),
        ("UPDATE keys SET role = 'client'", "issuer", None),
        ("UPDATE enrolments SET valid_until_s = 1 << 40", "alice", None),
        ("UPDATE channels SET name = 'bob'", "bob", None),
        ("UPDATE states SET stopped_s = 1", "alice", None),
        ("UPDATE versions SET private_key = randomblob(82)", "alice", None),
        (CASE_BLIND_KEYS, "ALICE", None),
    ],
    ids=["token", "policy", "role", "enrolment", "channels", "state", "private key", "schema"],
)
def test_an_altered_row_grants_nothing(keystore, serve, script, key, token):
    signer = keystore.start(serve)
    signer.enrol("alice", enrolment(signer.create_key("alice"), ALICE))
    signer.create_key("bob")
    signer.create_key("issuer", "issuer")
    alter(keystore, script)
    answer = signer.seal(key, proposal(ALICE), token)
    assert answer.refusal == (503, "keystore_unavailable")
    assert "is damaged or was altered" in answer.cause
    assert answer.cause in signer.service.stderr
