"""The signing log: what the signer writes, and what `check-log` makes of it."""

import base64
import hashlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.msp import credential
from support.service import Services
from support.signer import DEV_TOKEN, KEYS, Keystore, Signer, b64, proposal
from support.signing_log import entries, head_of, rechain
from support.wire import one

ALICE = credential("alice")


def start(serve, log):
    options = ("--dev", "--listen", "127.0.0.1:0", "--signing-log", log)
    env = {"SELVAGE_TOKEN": DEV_TOKEN, "SELVAGE_LOG": "debug"}
    signer = Signer(serve("signer", *options, env=env), DEV_TOKEN)
    signer.create_key("alice")
    return signer


def seal(signer, times=1):
    for _ in range(times):
        assert signer.seal("alice", proposal(ALICE)).status == 200


@pytest.fixture
def log(tmp_path):
    return tmp_path / "signing.log"


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    """A start and five seals."""
    path = tmp_path_factory.mktemp("log") / "signing.log"
    with Services() as serve:
        seal(start(serve, path), 5)
    return path.read_text().splitlines(keepends=True)


@pytest.fixture
def check(selvage):
    return lambda text, *more: selvage("signer", "check-log", "-", *more, stdin="".join(text))


def test_a_seal_is_logged_with_the_digest_that_its_signature_covers(serve, log):
    signer = start(serve, log)
    policy = {"operations": ["seal"], "keys": ["alice"]}
    token = signer.call("POST", "/v1/tokens/shop", policy).data["token"]
    answer = signer.seal("alice", proposal(ALICE), token).data
    assert signer.seal("alice", b"not a proposal").status == 400

    _, entry = entries(log)
    expected = {"n": "2", "event": "seal", "token": "shop", "key": "alice", "version": "1"}
    assert entry.items() >= (expected | {"tx_id": answer["tx_id"]}).items()
    signature = one(base64.b64decode(answer["proposal"]), 2, 1, 2, 1, 1002)
    digest = bytes.fromhex(entry["digest"])
    signer.public_key("alice").verify(signature, digest, b"selvage seal v1")


def test_each_signature_of_a_batch_is_logged_and_no_input_is(serve, log):
    signer = start(serve, log)
    signer.create_key("plain", role=None)
    signer.call("POST", f"{KEYS}/plain/rotate", {})
    inputs = [b"a private order", b"another private order"]
    batch = {"batch_input": [{"input": b64(data)} for data in inputs]}
    assert signer.call("POST", "/v1/transit/sign/plain", batch).status == 200
    logged = [(e["event"], e["key"], e["version"], e["digest"]) for e in entries(log)[1:]]
    assert logged == [("sign", "plain", "2", hashlib.sha384(i).hexdigest()) for i in inputs]

    broken = {"input": inputs[0].decode() + "!"}
    assert signer.call("POST", "/v1/transit/sign/plain", broken).status == 400
    private = proposal(ALICE, argument=inputs[0], transient=inputs[1], function="private")
    assert signer.seal("alice", private).status == 200
    signer.service.stop()
    written = log.read_text() + signer.service.stderr
    assert "key=alice" in written
    for secret in ["private", b64(inputs[0]), inputs[0].hex(), b64(private)[:40], DEV_TOKEN]:
        assert secret not in written


def test_the_chain_is_the_documented_one(lines, check):
    assert len(lines) == 6
    assert rechain(lines) == lines
    summary = f"entries 1 to 6 form one chain, with 5 signatures\nhead {head_of(lines[-1])}\n"
    assert check(lines).stdout == summary


@pytest.mark.parametrize(
    ("tamper", "cause"),
    [
        (lambda t: [*t[:2], t[2].replace("alice", "bob"), *t[3:]], "line 3: entry 3 was altered"),
        (lambda t: [*t[:5], t[5].replace("admin", "shop")], "line 6: entry 6 was altered"),
        (lambda t: t[:2] + t[3:], "line 3: entry 4 is where entry 3 belongs"),
        (lambda t: [*t[:3], t[4], t[3], t[5]], "line 4: entry 5 is where entry 4 belongs"),
        (lambda t: t[:2] + t[1:], "line 3: entry 2 is where entry 3 belongs"),
        (lambda t: t[1:], "line 1: it is entry 2, and those before it are missing"),
        (lambda t: [t[0], t[1][:90] + "\n", *t[2:]], "line 2: it was altered"),
        (lambda t: [t[0], t[1].strip() + " " * 2000 + "x\n", *t[2:]], "line 2: it was altered"),
        (lambda t: [*t, "a note"], "line 7: it was altered"),
        (lambda t: [], "no entry"),
    ],
)
def test_names_the_first_line_that_is_wrong(lines, check, tamper, cause):
    result = check(tamper(lines))
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr


def test_only_an_earlier_head_shows_a_cut_or_a_rewrite(lines, check):
    head = head_of(lines[3])
    rewritten = rechain([lines[0], lines[1].replace("admin", "shop"), *lines[2:]])
    assert check(lines, "--head", head).returncode == 0
    for text, cause in [(lines[:3], "the log was cut"), (rewritten, "the chain was rewritten")]:
        assert check(text).returncode == 0
        result = check(text, "--head", head)
        assert (result.returncode, cause in result.stderr) == (1, True)


def test_a_head_stands_in_for_the_lines_up_to_it(lines, check):
    assert check(lines[3:], "--head", head_of(lines[2]), "--json").json()["first"] == 4
    assert check(lines[3:], "--head", head_of(lines[1]), "--partial").returncode == 1
    assert check(lines, "--head", "6").returncode == 2


def test_reads_a_log_saved_on_windows_and_refuses_a_later_format(lines, check):
    saved = "\ufeff" + "".join(lines).replace("\n", "\r\n") + "\r\n"
    assert check(saved).stdout == check(lines).stdout
    later = check([*lines, "v2 n=7\n"])
    assert (later.returncode, "of version 2" in later.stderr) == (3, True)


@pytest.mark.parametrize(
    ("lost", "zeros", "last_whole"),
    [(0, 0, 6), (1, 0, 6), (2, 0, 5), (200, 0, 5), (0, 10_000, 6), (200, 10_000, 5)],
)
def test_goes_on_after_a_torn_last_line(serve, log, lines, check, lost, zeros, last_whole):
    text = "".join(lines)
    log.write_text(text[: len(text) - lost] + "\0" * zeros)
    assert check(log.read_text(), "--json").json()["last"] == last_whole
    torn_bytes = log.stat().st_size - len("".join(lines[:last_whole]))
    seal(start(serve, log))
    result = check(log.read_text(), "--head", head_of(lines[last_whole - 1]), "--json").json()
    assert (result["last"], result["torn_lines"]) == (last_whole + 2, 0)
    assert int(entries(log)[last_whole].get("torn_bytes", 0)) == max(torn_bytes, 0)


@pytest.mark.parametrize(
    "content", [b"notes", b"notes\n", b"notes\nv1 n=", b"SQLite" + bytes(9000)]
)
def test_leaves_a_file_that_is_no_log_alone(selvage, log, content):
    log.write_bytes(content)
    options = ("--dev", "--listen", "127.0.0.1:0", "--signing-log", log)
    result = selvage("signer", *options, env={"SELVAGE_TOKEN": DEV_TOKEN})
    assert (result.returncode, "not a line of a signing log" in result.stderr) == (3, True)
    assert log.read_bytes() == content


def test_it_is_beside_the_keystore_and_has_one_writer(selvage, serve, tmp_path):
    keystore = Keystore(selvage, tmp_path)
    keystore.start(serve)
    second = selvage(*keystore.command)
    assert (second.returncode, "another signer is writing" in second.stderr) == (3, True)
    assert [entry["event"] for entry in entries(keystore.log)] == ["start"]
    assert keystore.log.stat().st_mode & 0o777 == 0o600


def test_rotation_under_load_and_while_stopped_keeps_one_chain(selvage, serve, log):
    signer = start(serve, log)
    oldest, sealed = log.rename(f"{log}.2"), 0
    deadline = time.monotonic() + 30
    with ThreadPoolExecutor(4) as pool:
        while not (log.exists() and b"seal" in log.read_bytes()) and time.monotonic() < deadline:
            sealed += len(list(pool.map(lambda _: seal(signer), range(8))))
    signer.service.kill()
    older = log.rename(f"{log}.1")
    signer = start(serve, log)
    signer.service.stop()

    result = selvage.ok("signer", "check-log", oldest, older, log, "--json").json()
    assert (result["signatures"], entries(older)[0]["event"]) == (sealed, "rotate")
    assert result["head"] in signer.service.stderr
    assert selvage("signer", "check-log", oldest, log).returncode == 1
    assert selvage("signer", "check-log", older, log).returncode == 1
    assert result["head"] in selvage.ok("signer", "check-log", older, log, "--partial").stdout
