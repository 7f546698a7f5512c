"""Keys and signatures go both ways with PyPI's cryptography and with the openssl command."""

import base64
import hashlib
import os
import shutil

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, mldsa, rsa
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat

from support.paths import OPTIMISED
from support.program import Program

MESSAGE = bytes(range(256)) * 600  # longer than one read
CONTEXT = b"interop"
ML_DSA = {
    "ml-dsa-44": mldsa.MLDSA44PrivateKey,
    "ml-dsa-65": mldsa.MLDSA65PrivateKey,
    "ml-dsa-87": mldsa.MLDSA87PrivateKey,
}
PLAIN = serialization.NoEncryption()
ECDSA = ec.ECDSA(hashes.SHA256())
SIGN = ["sign", "--key", "key", "--context-hex", CONTEXT.hex(), "--out", "sig"]
VERIFY = ["verify", "--public", "key", "--context-hex", CONTEXT.hex(), "--signature", "sig"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_bytes(MESSAGE)
    return tmp_path


@pytest.fixture(scope="module")
def openssl():
    fetched = shutil.which(OPTIMISED / "openssl/bin/openssl")  # by scripts/install-openssl
    path = os.environ.get("SELVAGE_TEST_OPENSSL") or fetched or shutil.which("openssl")
    if not path or "ML-DSA-65" not in Program(path)("list", "-signature-algorithms").stdout:
        pytest.skip("needs OpenSSL 3.5 or later on PATH or in SELVAGE_TEST_OPENSSL")
    return Program(path)


def arguments_for(algorithm):
    """What cryptography's sign and verify take after the signature."""
    if algorithm == "ecdsa-p256":
        return len(CONTEXT).to_bytes(4, "big") + CONTEXT + MESSAGE, ECDSA
    return MESSAGE, CONTEXT


def public_pem(key):
    return key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)


@pytest.mark.parametrize("algorithm", [*ML_DSA, "ecdsa-p256"])
def test_cryptography_reads_our_keys_and_signatures(selvage, folder, algorithm):
    selvage.ok("key", "generate", "--algorithm", algorithm, "--out", "key")
    selvage.ok(*SIGN, "file")
    key = serialization.load_pem_private_key((folder / "key").read_bytes(), None)
    assert selvage.ok("key", "public", "key").stdout_bytes == public_pem(key)
    key.public_key().verify((folder / "sig").read_bytes(), *arguments_for(algorithm))


@pytest.mark.parametrize("algorithm", [*ML_DSA, "ecdsa-p256"])
def test_reads_cryptographys_keys_and_signatures(selvage, folder, algorithm):
    is_ml_dsa = algorithm in ML_DSA
    key = ML_DSA[algorithm].generate() if is_ml_dsa else ec.generate_private_key(ec.SECP256R1())
    (folder / "sig").write_bytes(key.sign(*arguments_for(algorithm)))
    forms = [PrivateFormat.PKCS8] + ([] if is_ml_dsa else [PrivateFormat.TraditionalOpenSSL])
    files = [
        key.private_bytes(how, form, PLAIN)
        for form in forms
        for how in (Encoding.PEM, Encoding.DER)
    ]
    for content in [public_pem(key), *files]:
        (folder / "key").write_bytes(content)
        assert algorithm in selvage.ok(*VERIFY, "file").stdout


def test_cryptography_verifies_each_half_of_a_composite(selvage, folder):
    selvage.ok("key", "generate", "--algorithm", "ml-dsa-65-ecdsa-p256", "--out", "key")
    selvage.ok(*SIGN, "file")
    pem = selvage.ok("key", "public", "key").stdout
    raw = base64.b64decode("".join(pem.splitlines()[1:-1]))[-(1952 + 65) :]
    signature = (folder / "sig").read_bytes()
    label = b"COMPSIG-MLDSA65-ECDSA-P256-SHA512"
    signed = b"CompositeAlgorithmSignatures2025" + label + bytes([len(CONTEXT)]) + CONTEXT
    signed += hashlib.sha512(MESSAGE).digest()
    mldsa.MLDSA65PublicKey.from_public_bytes(raw[:1952]).verify(signature[:3309], signed, label)
    classical = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), raw[1952:])
    classical.verify(signature[3309:], signed, ECDSA)


def test_encrypted_keys_go_both_ways_with_cryptography(selvage, folder):
    piped = ["--passphrase-file", "-"]
    selvage.ok("key", "generate", "--out", "key", *piped, stdin="pâss word\n")
    key = serialization.load_pem_private_key((folder / "key").read_bytes(), "pâss word".encode())
    theirs = serialization.BestAvailableEncryption(b"theirs")
    for encoding in (Encoding.PEM, Encoding.DER):
        (folder / "key").write_bytes(key.private_bytes(encoding, PrivateFormat.PKCS8, theirs))
        public = selvage.ok("key", "public", "key", *piped, stdin="theirs")
        assert public.stdout_bytes == public_pem(key)


def test_names_the_kinds_of_key_that_it_does_not_take(selvage):
    rsa_key = rsa.generate_private_key(65537, 2048)
    p256, p384 = (ec.generate_private_key(curve) for curve in (ec.SECP256R1(), ec.SECP384R1()))
    old = PrivateFormat.TraditionalOpenSSL
    for key, form, encryption, complaint in [
        (rsa_key, PrivateFormat.PKCS8, PLAIN, "rsaEncryption"),
        (rsa_key, old, PLAIN, "RSA PRIVATE KEY"),
        (p384, PrivateFormat.PKCS8, PLAIN, "secp384r1"),
        (p384, old, PLAIN, "secp384r1"),
        (p256, PrivateFormat.OpenSSH, PLAIN, "OPENSSH PRIVATE KEY"),
        (p256, old, serialization.BestAvailableEncryption(b"x"), "openssl pkcs8 -topk8"),
    ]:
        result = selvage(
            "key", "info", "--json", "-", stdin=key.private_bytes(Encoding.PEM, form, encryption)
        )
        assert (result.returncode, result.json()["error"]["code"]) == (3, "unsupported")
        assert complaint in result.stderr


PKEYUTL = [
    "pkeyutl",
    "-inkey",
    "key",
    "-in",
    "file",
    "-pkeyopt",
    f"hexcontext-string:{CONTEXT.hex()}",
]


@pytest.mark.parametrize("algorithm", ML_DSA)
def test_openssl_reads_our_keys_and_signatures(selvage, openssl, algorithm):
    selvage.ok("key", "generate", "--algorithm", algorithm, "--out", "key")
    selvage.ok(*SIGN, "file")
    assert (
        openssl.ok("pkey", "-in", "key", "-pubout").stdout
        == selvage.ok("key", "public", "key").stdout
    )
    openssl.ok(*PKEYUTL, "-verify", "-sigfile", "sig")


@pytest.mark.parametrize("algorithm", ML_DSA)
@pytest.mark.parametrize("form", ["seed-only", "priv-only", "seed-priv"])
def test_signs_as_openssl_does_with_its_keys(selvage, openssl, folder, algorithm, form):
    output = ["-provparam", f"ml-dsa.output_formats={form}"]
    openssl.ok("genpkey", "-algorithm", algorithm, *output, "-out", "key")
    openssl.ok(*PKEYUTL, "-sign", "-out", "sig")
    selvage.ok(*VERIFY, "file")
    selvage.ok(*SIGN, "--deterministic", "file")
    theirs = openssl.ok(*PKEYUTL, "-sign", "-pkeyopt", "deterministic:1")
    assert (folder / "sig").read_bytes() == theirs.stdout_bytes


def test_reads_openssls_certificates_and_encrypted_keys(selvage, openssl):
    selvage.ok("key", "generate", "--out", "key")
    public = selvage.ok("key", "public", "key").stdout
    openssl.ok("req", "-x509", "-key", "key", "-subj", "/CN=alice", "-text", "-out", "cert")
    assert selvage.ok("key", "public", "cert").stdout == public

    def read_encrypted(*how):
        openssl.ok("pkcs8", "-topk8", "-in", "key", "-passout", "pass:x", *how, "-out", "locked")
        return selvage("key", "public", "locked", "--passphrase-file", "-", stdin="x")

    assert read_encrypted("-v2", "aes-128-cbc").stdout == public
    assert read_encrypted("-scrypt").stdout == public
    assert (
        "scrypt's limits" in read_encrypted("-scrypt", "-scrypt_N", "16", "-scrypt_p", "17").stderr
    )
    assert "obsolete" in read_encrypted("-v1", "PBE-SHA1-3DES").stderr


def test_reads_openssls_ec_key_with_its_parameters_first(selvage, openssl):
    openssl.ok("ecparam", "-genkey", "-name", "prime256v1", "-out", "key")
    public = openssl.ok("pkey", "-in", "key", "-pubout").stdout
    assert selvage.ok("key", "public", "key").stdout == public
    compressed = openssl.ok("ec", "-in", "key", "-conv_form", "compressed").stdout
    assert selvage.ok("key", "public", "-", stdin=compressed).stdout == public
