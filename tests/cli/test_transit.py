"""The Transit routes that sign, verify and rotate, checked against PyPI's cryptography."""

import base64
import hashlib
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, mldsa

from support.service import Services
from support.signer import DEV_TOKEN, KEYS, Signer, b64, dev_signer

MESSAGE, CONTEXT = b"a message", b"a context"
INPUT = b64(MESSAGE)
MU = {"prehashed": True, "hash_algorithm": "mldsa-mu"}
COMPOSITE = "ml-dsa-65-ecdsa-p256"
TYPES = ("ml-dsa-44", "ml-dsa-65", "ml-dsa-87", COMPOSITE, "ecdsa-p256")


@pytest.fixture(scope="module")
def signer():
    """With a key of each type, named for it."""
    with Services() as serve:
        started = dev_signer(serve)
        for name in TYPES:
            assert started.call("POST", f"{KEYS}/{name}", {"type": name}).data["type"] == name
        yield started


def sign(signer, key, token=None, **fields):
    return signer.call("POST", f"/v1/transit/sign/{key}", {"input": INPUT, **fields}, token)


def verify(signer, key, signature, token=None, **fields):
    body = {"input": INPUT, "signature": signature, **fields}
    return signer.call("POST", f"/v1/transit/verify/{key}", body, token)


def raw(result):
    prefix, version, encoded = result["signature"].split(":")
    assert (prefix, version) == ("vault", f"v{result['key_version']}")
    return base64.b64decode(encoded, validate=True)


@pytest.mark.parametrize(
    "fields", [{"type": "mldsa-44"}, {"type": "ml-dsa", "parameter_set": "44"}]
)
def test_takes_both_spellings_of_a_type(signer, fields):
    assert signer.call("POST", f"{KEYS}/{fields['type']}", fields).data["type"] == "ml-dsa-44"


def test_ml_dsa_alone_asks_for_a_parameter_set(signer):
    answer = signer.call("POST", f"{KEYS}/x", {"type": "ml-dsa"})
    assert answer.refusal == (400, "invalid_field")
    assert "'parameter_set'" in answer.cause


@pytest.mark.parametrize("key", TYPES[:3])
def test_cryptography_verifies_ml_dsa_under_its_context_only(signer, key):
    signature = raw(sign(signer, key, signature_context=b64(CONTEXT)).data)
    signer.public_key(key).verify(signature, MESSAGE, CONTEXT)
    with pytest.raises(InvalidSignature):
        signer.public_key(key).verify(signature, MESSAGE)


def test_cryptography_verifies_ecdsa(signer):
    digest = b64(hashlib.sha256(MESSAGE).digest())
    for fields in ({}, {"input": digest, "prehashed": True}):
        signature = raw(sign(signer, "ecdsa-p256", **fields).data)
        signer.public_key("ecdsa-p256").verify(signature, MESSAGE, ec.ECDSA(hashes.SHA256()))


def test_verifies_what_cryptography_signs(signer):
    private = mldsa.MLDSA65PrivateKey.generate()
    pem = private.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    imported = signer.call("POST", f"{KEYS}/theirs/import", {"private_key": pem.decode()}).data
    assert imported["imported_key"] is signer.call("GET", f"{KEYS}/theirs").data["imported_key"]
    assert imported["imported_key"] is True
    signature = "vault:v1:" + b64(private.sign(MESSAGE, CONTEXT))
    assert verify(signer, "theirs", signature, signature_context=b64(CONTEXT)).data["valid"]
    assert not verify(signer, "theirs", signature).data["valid"]


@pytest.mark.parametrize("marshalling", ["asn1", "jws"])
@pytest.mark.parametrize("key", TYPES)
def test_verifies_its_own_signature_for_that_message_only(signer, key, marshalling):
    form = {"marshaling_algorithm": marshalling}
    signature = sign(signer, key, **form).data["signature"]
    assert marshalling == "asn1" or not set(signature) & set("+/=")
    assert verify(signer, key, signature, **form).data == {"valid": True}
    assert verify(signer, key, signature, input=b64(b"another"), **form).data == {"valid": False}


@pytest.mark.parametrize("key", TYPES[:3])
def test_a_signature_of_mu_is_one_of_the_message(signer, key):
    public = signer.public_key(key)
    tr = hashlib.shake_256(public.public_bytes_raw()).digest(64)
    mu = b64(hashlib.shake_256(tr + bytes([0, len(CONTEXT)]) + CONTEXT + MESSAGE).digest(64))
    by_field = sign(signer, key, input=mu, **MU).data
    by_path = sign(signer, f"{key}/mldsa-mu", input=mu, prehashed=True).data
    for result in (by_field, by_path):
        public.verify(raw(result), MESSAGE, CONTEXT)
        assert verify(signer, key, result["signature"], input=mu, **MU).data["valid"]


@pytest.mark.parametrize(
    ("key", "fields", "words"),
    [
        ("ml-dsa-65", {**MU, "input": b64(bytes(63))}, "mu is 63 bytes"),
        ("ml-dsa-65", {"hash_algorithm": "mldsa-mu"}, "'prehashed' is not set"),
        ("ml-dsa-65", {**MU, "signature_context": INPUT}, "mu already holds the context"),
        ("ml-dsa-65", {"prehashed": True}, "does not sign a digest"),
        ("ml-dsa-65", {"context": INPUT}, "'signature_context'"),
        ("ml-dsa-65", {"signature_context": b64(bytes(256))}, "the limit is 255"),
        ("ml-dsa-65", {"hash_algorithm": "md5"}, "cannot be 'md5'"),
        ("ml-dsa-65", {"input": "!"}, "'input'"),
        (COMPOSITE, MU, "needs a plain ML-DSA key"),
        ("ecdsa-p256", MU, "needs a plain ML-DSA key"),
        ("ecdsa-p256", {"signature_context": INPUT}, "ECDSA has no context"),
        ("ecdsa-p256", {"prehashed": True}, "the digest is 9 bytes"),
    ],
)
def test_refuses_what_it_would_not_sign_as_asked(signer, key, fields, words):
    signature = sign(signer, key).data["signature"]
    for answer in (sign(signer, key, **fields), verify(signer, key, signature, **fields)):
        assert answer.refusal == (400, "invalid_field")
        assert words in answer.cause


def test_a_batch_item_takes_its_own_context_or_else_the_requests(signer):
    items = [{"input": INPUT, "signature_context": own} for own in (None, b64(b"own"), "")]
    answer = sign(signer, "ml-dsa-65", batch_input=items, signature_context=b64(CONTEXT))
    for result, context in zip(answer.data["batch_results"], (CONTEXT, b"own", b""), strict=True):
        signer.public_key("ml-dsa-65").verify(raw(result), MESSAGE, context)


def test_a_refused_item_has_a_code_and_leaves_the_others(signer):
    items = [{"input": INPUT, "key_version": 1, "reference": "é\n"}, {"input": INPUT}]
    refused, signed = sign(signer, "ml-dsa-44", batch_input=items).data["batch_results"]
    assert refused == {
        "key_version": 0,
        "error": "unknown field 'key_version'",
        "code": "invalid_field",
        "reference": "é\n",
    }
    signer.public_key("ml-dsa-44").verify(raw(signed), MESSAGE)


def test_a_batch_holds_a_thousand_items(signer):
    full = [{"input": INPUT}] * 1000
    results = sign(signer, "ecdsa-p256", batch_input=full).data["batch_results"]
    assert len({result["signature"] for result in results}) == 1000
    answer = sign(signer, "ecdsa-p256", batch_input=[*full, {"input": INPUT}])
    assert answer.refusal == (400, "batch_too_large")


@pytest.mark.parametrize("role", ["client", "issuer", "witness"])
def test_a_key_with_a_role_serves_no_transit_route_even_once_rotated(signer, role):
    signer.create_key(role, role)
    rotated = signer.call("POST", f"{KEYS}/{role}/rotate").data
    assert (rotated["role"], rotated["latest_version"], rotated["sealing_version"]) == (role, 2, 1)
    for answer in (
        sign(signer, role),
        sign(signer, role, key_version=1),
        sign(signer, role, input=b64(bytes(64)), **MU),
        sign(signer, role, batch_input=[{"input": INPUT}]),
        verify(signer, role, "vault:v1:AAAA"),
    ):
        assert answer.refusal == (403, "wrong_role")
    changed = signer.call("POST", f"{KEYS}/{role}/rotate", {"role": "none"})
    assert changed.refusal == (400, "invalid_field")


def test_rotations_at_once_each_add_a_version_and_the_old_ones_still_verify(signer):
    signer.create_key("turning", "none")
    old = sign(signer, "turning").data["signature"]
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: signer.call("POST", f"{KEYS}/turning/rotate"), range(8))
        assert sorted(answer.data["latest_version"] for answer in answers) == list(range(2, 10))
    assert sign(signer, "turning").data["key_version"] == 9
    assert verify(signer, "turning", old).data["valid"]
    assert not verify(signer, "turning", old.replace(":v1:", ":v2:")).data["valid"]
    assert sign(signer, "turning", key_version=10).refusal == (400, "unknown_version")
    assert verify(signer, "turning", "v1:AAAA").refusal == (400, "invalid_signature")


@pytest.mark.parametrize("operation", ["sign", "verify", "rotate"])
def test_each_route_needs_its_own_operation(signer, operation):
    signer.create_key("guarded", "none")
    policy = {"operations": [operation], "keys": ["guarded"]}
    token = signer.call("POST", f"/v1/tokens/{operation}", policy).data["token"]
    statuses = {
        "sign": sign(signer, "guarded/sha2-256", token).status,
        "verify": verify(signer, "guarded", "vault:v1:AAAA", token).status,
        "rotate": signer.call("POST", f"{KEYS}/guarded/rotate", token=token).status,
    }
    assert statuses == dict.fromkeys(statuses, 403) | {operation: 200}
    assert sign(signer, "ml-dsa-65", token).refusal == (403, "permission_denied")


def test_rotate_key_says_which_version_stays_in_use(signer, selvage):
    signer.create_key("bob")
    lines = selvage.ok("signer", "rotate-key", "bob", env=signer.env).stdout.splitlines()
    new_id = signer.call("GET", f"{KEYS}/bob").data["keys"]["2"]["key_id"]
    assert lines == [
        f"key bob: version 2, id {new_id}",
        "version 1 stays in use until this one is enrolled",
    ]


def test_logs_each_signature_and_nothing_that_it_refused(serve, tmp_path):
    log = tmp_path / "signing.log"
    options = ("--dev", "--listen", "127.0.0.1:0", "--signing-log", log)
    signer = Signer(serve("signer", *options, env={"SELVAGE_TOKEN": DEV_TOKEN}), DEV_TOKEN)
    signer.create_key("k", "none")
    signer.create_key("e", "none", type="ecdsa-p256")
    sign(signer, "k", batch_input=[{"input": INPUT}, {"input": "!"}, {"input": ""}])
    sign(signer, "k", input=b64(bytes(63)), **MU)
    verify(signer, "k", sign(signer, "k", input=b64(bytes(64)), **MU).data["signature"])
    sign(signer, "e", input=b64(bytes(32)), prehashed=True)
    signed = [
        ("sign", MESSAGE),
        ("sign", b""),
        ("sign-mu", bytes(64)),
        ("sign-prehashed", bytes(32)),
    ]
    assert re.findall(r"event=(\S+) .* digest=(\w+)", log.read_text()) == [
        (event, hashlib.sha384(data).hexdigest()) for event, data in signed
    ]


def test_a_client_pages_through_the_keys_that_it_may_read(serve):
    signer = dev_signer(serve)
    for name in ("b", "a", "hidden", "Z", "m", "ab"):
        signer.create_key(name, role=None)
    policy = {"operations": ["read"], "keys": ["a*", "b", "m", "Z"]}
    token = signer.call("POST", "/v1/tokens/reader", policy).data["token"]

    def page(query, method="LIST"):
        return signer.call(method, f"{KEYS}?{query}", token=token)

    for after, names in ("", ["Z", "a"]), ("a", ["ab", "b"]), ("b", ["m"]), ("aa", ["ab", "b"]):
        data = page(f"limit=2&after={after}").data
        assert data["keys"] == list(data["key_info"]) == names
    assert page("limit=1&after=b").data["keys"] == ["m"]
    assert page("after=m").refusal == (404, "key_not_found")
    assert page("after=m", "GET").data["keys"] == []
    for limit in ("", "0", "-1"):
        assert page(f"after=a&limit={limit}").data["keys"] == ["ab", "b", "m"]
    assert page("limit=ten").refusal == (400, "invalid_field")
