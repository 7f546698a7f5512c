"""selvage sign, verify and mu."""

import json
import os
import shutil
import sys

import pytest

from support import paths
from support.program import Program

SIGN = ["sign", "--key", "key", "--out", "sig"]
VERIFY = ["verify", "--public", "pub", "--signature", "sig"]


@pytest.fixture(scope="module")
def key_pair(selvage, tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    selvage.ok("key", "generate", "--out", folder / "key")
    (folder / "pub").write_text(selvage.ok("key", "public", folder / "key").stdout)
    return folder


@pytest.fixture
def run(selvage, key_pair, tmp_path, monkeypatch):
    """The program, in a folder with `key`, `pub` and `file`."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(key_pair, tmp_path, dirs_exist_ok=True)
    (tmp_path / "file").write_bytes(b"pay 10 to alice")
    return selvage


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_signs_quietly_and_verifies(run, tmp_path):
    signed = run.ok(*SIGN, "file")
    assert (signed.stdout, signed.stderr) == ("", "")
    assert (tmp_path / "sig").stat().st_size == 3309
    key_id = run.ok("key", "info", "--json", "pub").json()["key_id"]
    assert run.ok(*VERIFY, "file").stdout == f"good signature by ml-dsa-65 key {key_id}\n"
    assert run.ok(*VERIFY, "--json", "file").json() == {
        "ok": True,
        "algorithm": "ml-dsa-65",
        "key_id": key_id,
    }


def test_another_file_or_context_exits_with_1(run):
    context = ["--context-hex", "ab" * 255]
    run.ok(*SIGN, *context, "file")
    run.ok(*VERIFY, *context, "file")
    for args in (["file"], [*context, "pub"]):
        result = run(*VERIFY, "--json", *args)
        assert result.returncode == 1
        assert result.json()["error"]["code"] == "verification_failed"
        assert "sig is not a good signature" in result.stderr


@pytest.mark.parametrize("size", [0, 3308, 3309, 3310, 1 << 20])
def test_a_malformed_signature_exits_with_1(run, tmp_path, size):
    (tmp_path / "sig").write_bytes(b"\xff" * size)
    result = run(*VERIFY, "file")
    assert (result.returncode, result.stdout) == (1, "")


def test_a_missing_file_is_not_a_verdict(run):
    assert run(*VERIFY, "file").returncode == 3
    run.ok(*SIGN, "file")
    assert run(*VERIFY, "absent").returncode == 3


def test_works_in_a_pipe(run):
    signature = run.ok("sign", "--key", "key", "--out", "-", "-", stdin="pay 10 to alice")
    run.ok("verify", "--public", "pub", "--signature", "-", "file", stdin=signature.stdout_bytes)


def test_is_hedged_unless_deterministic(run):
    def signatures(*args):
        command = ["sign", "--key", "key", "--out", "-", *args, "file"]
        return {run.ok(*command).stdout_bytes for _ in range(2)}

    assert len(signatures()) == 2
    assert len(signatures("--deterministic")) == 1


def test_a_signed_mu_is_a_signature_of_the_file(run):
    run.ok("mu", "--public", "pub", "--context-hex", "0102", "--out", "mu", "file")
    run.ok(*SIGN, "--mu", "mu")
    run.ok(*VERIFY, "--mu", "mu")
    run.ok(*VERIFY, "--context-hex", "0102", "file")
    assert run(*VERIFY, "file").returncode == 1


@pytest.mark.parametrize("size", [0, 63, 65, 1 << 20])
def test_mu_is_exactly_64_bytes(run, size):
    result = run(*SIGN, "--mu", "-", stdin=bytes(size))
    assert result.returncode == 3
    assert "exactly 64 raw bytes" in result.stderr


def test_reproduces_nists_deterministic_signatures(run, tmp_path, outside_data):
    lines = outside_data("vectors/acvp-siggen-seed.jsonl").read_text().splitlines()
    cases = [case for case in map(json.loads, lines) if case["deterministic"]]
    assert {case["mode"] for case in cases} == {"pure", "mu"}
    for case in cases:
        pkcs8 = "3034020100300b060960864801650304031204228020" + case["seed"]
        (tmp_path / "key").write_bytes(bytes.fromhex(pkcs8))
        pure = case["mode"] == "pure"
        args = ["--context-hex", case["ctx"]] if pure else ["--mu"]
        run.ok(
            *SIGN, "--deterministic", *args, "-", stdin=bytes.fromhex(case["msg" if pure else "mu"])
        )
        assert (tmp_path / "sig").read_bytes().hex() == case["sig"], case["source"]


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        ("--key key --out key file", "would overwrite an input"),
        ("--key key --out ./file file", "would overwrite an input"),
        ("--key key --out soft file", "would overwrite an input"),
        ("--key key --out hard file", "would overwrite an input"),
        ("--key key --out file --passphrase-file file pub", "would overwrite an input"),
        ("--key key --out other file", "would overwrite a key"),
        ("--key key --out damaged file", "would overwrite a key"),
        ("--key key --out pub file", "would overwrite a key"),
        ("--key pub --out sig file", "cannot sign with pub: it holds a public key"),
        ("--key - --out sig -", "only one input"),
        ("--key key --out sig --context-hex 0g file", "not a hex digit"),
        (f"--key key --out sig --context-hex {'00' * 256} file", "the limit is 255"),
        ("--key key --out sig --mu --context-hex 00 file", "--mu takes no context"),
        ("--key other --out sig --deterministic file", "needs a plain ML-DSA key"),
    ],
    ids=lambda text: text[:48],
)
def test_bad_usage_changes_no_file(run, tmp_path, args, complaint):
    run.ok("key", "generate", "--algorithm", "ecdsa-p256", "--out", "other")
    (tmp_path / "damaged").write_text((tmp_path / "key").read_text()[:-9])
    (tmp_path / "soft").symlink_to("key")
    (tmp_path / "hard").hardlink_to("file")
    before = contents(tmp_path)
    result = run("sign", *args.split())
    assert result.returncode == 2
    assert complaint in result.stderr
    assert contents(tmp_path) == before


def test_keeps_a_file_that_is_redirected_into_it(run, tmp_path):
    shell = Program("sh", "-c", '"$0" sign --key key --out file - < file', paths.SELVAGE_BIN)
    assert "would overwrite an input" in shell().stderr
    assert (tmp_path / "file").read_bytes() == b"pay 10 to alice"


@pytest.mark.parametrize("algorithm", ["ml-dsa-65", "ecdsa-p256"])
def test_replaces_a_signature_only_with_a_new_one(run, tmp_path, algorithm):
    run.ok("key", "generate", "--algorithm", algorithm, "--out", "other")
    run.ok("sign", "--key", "other", "--out", "sig", "pub")
    before = contents(tmp_path)
    assert run(*SIGN, "absent").returncode == 3
    assert contents(tmp_path) == before
    run.ok(*SIGN, "file")
    run.ok(*VERIFY, "file")


def test_memory_does_not_grow_with_the_file(run, tmp_path):
    # A child's peak starts from its parent's, so a small new interpreter is the parent.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )

    def peak_kib(size):
        os.truncate(tmp_path / "file", size)
        parent = Program(sys.executable, "-S", "-c", measure)
        return int(parent.ok(paths.SELVAGE_BIN, *SIGN, "file", cwd=tmp_path).stdout)

    large_kib = 16 << 10
    assert peak_kib(large_kib * 1024) - peak_kib(1) < large_kib / 2
