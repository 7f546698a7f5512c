"""selvage key: making key files, and reading them as people save them."""

import base64
import hashlib
import json
import stat
import textwrap

import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa

from support.msp import credential, write_private
from support.signer import dev_signer, public_der

ALGORITHMS = ["ml-dsa-44", "ml-dsa-65", "ml-dsa-87", "ml-dsa-65-ecdsa-p256", "ecdsa-p256"]


def der_of(pem):
    return base64.b64decode("".join(pem.splitlines()[1:-1]))


@pytest.fixture
def key(selvage, tmp_path):
    selvage.ok("key", "generate", "--out", tmp_path / "key")
    return tmp_path / "key"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_generates_a_private_file_and_describes_it(selvage, tmp_path, algorithm):
    path = tmp_path / "key"
    made = selvage.ok("key", "generate", "--algorithm", algorithm, "--out", path, "--json")
    public = selvage.ok("key", "public", path).stdout
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert made.stderr == ""
    assert made.json() == {
        "ok": True,
        "algorithm": algorithm,
        "post_quantum": algorithm != "ecdsa-p256",
        "private": True,
        "key_id": hashlib.sha384(der_of(public)).hexdigest()[:32],
    }
    info = selvage.ok("key", "info", "--json", "-", stdin=public)
    assert info.json() == made.json() | {"private": False}


def test_the_default_is_ml_dsa_65(selvage, key):
    lines = selvage.ok("key", "info", key).stdout.splitlines()
    assert lines[:2] == ["algorithm  ml-dsa-65", "holds      a private key"]


def test_never_overwrites_a_file(selvage, key):
    before = key.read_bytes()
    result = selvage("key", "generate", "--out", key)
    assert (result.returncode, result.stdout) == (3, "")
    assert "File exists" in result.stderr
    assert key.read_bytes() == before
    assert list(key.parent.iterdir()) == [key]


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["--out", "key", "--algorithm", "rsa"], "unknown algorithm 'rsa'"),
        (["--out", "-"], "never written to standard output"),
    ],
)
def test_bad_usage_makes_no_key(selvage, tmp_path, args, complaint):
    result = selvage("key", "generate", *args, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert complaint in result.stderr
    assert not list(tmp_path.iterdir())


def test_an_encrypted_key_needs_its_passphrase(selvage, tmp_path):
    """The key is cryptography's, whose few iterations make it quick to open."""
    holder, piped = credential(), ["--passphrase-file", "-"]
    path = write_private(tmp_path / "key", holder.key_pem(passphrase="pâss word".encode()))
    plain = selvage.ok("key", "info", "-", stdin=holder.key_pem()).stdout
    assert selvage.ok("key", "info", path, *piped, stdin="\ufeffpâss word\r\n").stdout == plain

    missing = selvage("key", "info", path)
    wrong = selvage("key", "info", path, *piped, stdin="hunter2")
    assert (missing.returncode, wrong.returncode) == (3, 3)
    assert "no passphrase" in missing.stderr
    assert "--passphrase-file" in missing.stderr
    assert "passphrase is wrong" in wrong.stderr
    assert "hunter2" not in wrong.stderr


def test_an_empty_passphrase_does_not_give_a_plain_key(selvage, tmp_path):
    result = selvage("key", "generate", "--out", tmp_path / "key", "--passphrase-file", "-")
    assert result.returncode == 3
    assert "is empty" in result.stderr
    assert not list(tmp_path.iterdir())


SAVED_AS = {
    "DER": der_of,
    "CRLF": lambda pem: pem.replace("\n", "\r\n"),
    "CR": lambda pem: pem.replace("\n", "\r"),
    "BOM": lambda pem: pem.encode("utf-8-sig"),
    "UTF-16": lambda pem: pem.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16BE": lambda pem: pem.encode("utf-16-be"),
    "in YAML": lambda pem: "key: |\n" + textwrap.indent(pem, "    "),
    "no-break spaces": lambda pem: textwrap.indent(pem, "\u00a0\t"),
    "text around it": lambda pem: f"01: Zoë's key\n-----\n{pem}\nDo not share.\n",
    "no last newline": str.rstrip,
    "one line": lambda pem: pem.replace("\n", " "),
    "in a .env file": lambda pem: 'KEY="' + pem.replace("\n", "\\n") + '"\n',
}


@pytest.mark.parametrize("how", SAVED_AS)
def test_reads_a_key_however_it_was_saved(selvage, key, how):
    public = selvage.ok("key", "public", key).stdout
    for pem in (key.read_text(), public):
        assert selvage.ok("key", "public", "-", stdin=SAVED_AS[how](pem)).stdout == public


def test_a_bundle_stands_for_its_private_key_or_else_its_first(selvage, key, tmp_path):
    selvage.ok("key", "generate", "--out", tmp_path / "other")
    public = selvage.ok("key", "public", key).stdout
    other = selvage.ok("key", "public", tmp_path / "other").stdout
    assert selvage.ok("key", "public", "-", stdin=other + key.read_text()).stdout == public
    assert selvage.ok("key", "public", "-", stdin=public + other).stdout == public

    two = selvage("key", "public", "-", stdin=key.read_text() + (tmp_path / "other").read_text())
    assert two.returncode == 3
    assert "more than one private key" in two.stderr


def pkcs8(private_key):
    """Of ML-DSA-65."""

    def element(tag, content):
        size = len(content)
        return bytes([tag, size] if size < 128 else [tag, 0x82, *size.to_bytes(2, "big")]) + content

    return element(
        0x30, bytes.fromhex("020100300b0609608648016503040312") + element(4, private_key)
    )


# A bare seed may start as each of the other forms does.
@pytest.mark.parametrize("start", [b"\0\0", b"\x80\x1e", b"\x04\x1e", b"\x30\x1e"])
def test_reads_each_layout_of_a_seed(selvage, start):
    seed = start + bytes(range(30))
    expected = public_der(mldsa.MLDSA65PrivateKey.from_seed_bytes(seed).public_key())
    for layout in seed, b"\x04\x20" + seed, b"\x80\x20" + seed:
        assert der_of(selvage.ok("key", "public", "-", stdin=pkcs8(layout)).stdout) == expected


@pytest.mark.parametrize(
    "layout", [bytes(31), bytes(4032), b"\x04\x82\x17\x60" + bytes(5984)], ids=len
)
def test_another_layout_is_refused_with_those_that_are_read(selvage, layout):
    result = selvage("key", "public", "-", stdin=pkcs8(layout))
    assert result.returncode == 3
    assert f"of {len(layout)} bytes, is in none of the forms that are read: RFC" in result.stderr
    assert "bare or in an OCTET STRING" in result.stderr


def test_a_signers_description_is_a_key_until_it_has_two_versions(selvage, serve):
    signer = dev_signer(serve)
    first = signer.create_key("shop")
    shown = selvage.ok("key", "public", "-", stdin=json.dumps({"data": signer.key("shop")}))
    assert der_of(shown.stdout) == public_der(first)
    signer.rotate("shop")
    for description in {"data": signer.key("shop")}, signer.key("shop")["keys"]:
        result = selvage("key", "public", "-", stdin=json.dumps(description))
        assert (result.returncode, result.stdout) == (3, "")
        assert "describes 2 versions of a signer's key" in result.stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda pem: pem.replace("KEY-----\n", "KEY\n", 1),
        lambda pem: pem[:-30],
        lambda pem: pem[:40] + pem[41:],
        lambda pem: pem[:40] + pem[44:],
    ],
)
def test_a_damaged_key_is_named_and_not_quoted(selvage, key, damage):
    pem = key.read_text()
    key.write_text(damage(pem))
    result = selvage("key", "public", key)
    assert (result.returncode, result.stdout) == (3, "")
    assert f"cannot read a key from {key}" in result.stderr
    assert pem.splitlines()[1][-16:] not in result.stderr


@pytest.mark.parametrize(
    ("path", "complaint"),
    [("absent", "No such file"), (".", "not a folder"), ("/dev/zero", "limit of 1048576 bytes")],
)
def test_says_why_a_path_holds_no_key(selvage, tmp_path, path, complaint):
    result = selvage("key", "public", path, cwd=tmp_path)
    assert result.returncode == 3
    assert complaint in result.stderr


def test_warns_when_others_can_read_a_private_key(selvage, key):
    public = selvage.ok("key", "public", key)
    assert public.stderr == ""
    key.chmod(0o644)
    assert "chmod 600" in selvage.ok("key", "public", key).stderr
    key.write_text(public.stdout)
    assert selvage.ok("key", "public", key).stderr == ""
