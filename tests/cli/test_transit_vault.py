"""The same requests go to a real Vault and to the signer, each with an ECDSA key of its own."""

import copy
import hashlib

import pytest

from support.service import Services
from support.signer import b64, dev_signer
from support.vault import dev_vault

pytestmark = pytest.mark.slow

INPUT = b64(b"a message")
DIGEST = b64(hashlib.sha256(b"a message").digest())
GOOD = "<a signature that this server made>"
OLD = "<the same bytes, said to be by version 1>"

# Their values are random, or words for people, so only their types are compared.
VARYING = {"request_id", "signature", "public_key", "creation_time", "error"}
ONLY_OURS = {"code", "hint", "role", "seal_mode", "sealing_version", "key_id", "enrolment"}
ONLY_OURS |= {"key_info", "revoked", "channels", "stopped", "stopped_versions"}


def sign(**fields):
    return "POST", "sign/k", {"input": INPUT, **fields}


def verify(signature=GOOD, **fields):
    return "POST", "verify/k", {"input": INPUT, "signature": signature, **fields}


def batch(route, *items, **fields):
    return "POST", f"{route}/k", {"batch_input": list(items), **fields}


ALIKE = {
    "create": ("POST", "keys/new", {"type": "ecdsa-p256"}),
    "create again": ("PUT", "keys/k", {"type": "ecdsa-p256", "exportable": False}),
    "create an unknown type": ("POST", "keys/x", {"type": "rot13"}),
    "read": ("GET", "keys/k"),
    "read no key": ("GET", "keys/absent"),
    "list": ("LIST", "keys"),
    "list by GET": ("GET", "keys/?list=true"),
    "rotate": ("POST", "keys/rotating/rotate"),
    "rotate no key": ("POST", "keys/absent/rotate"),
    "unknown route": ("POST", "absent/k", {}),
    "wrong method": ("GET", "sign/k"),
    "wrong token": ("POST", "sign/k", {}, "wrong"),
    "body is a list": ("POST", "sign/k", "[]"),
    "sign": sign(),
    "sign by PUT": ("PUT", "sign/k", {"input": INPUT}),
    "sign nothing": ("POST", "sign/k", {}),
    "sign with no key": ("POST", "sign/absent", {"input": INPUT}),
    "sign with a hash in the path": ("POST", "sign/k/sha2-512", {"input": INPUT}),
    "sign with a wrong hash in the path": ("POST", "sign/k/md5", {"input": INPUT}),
    "sign bad base64": sign(input="!"),
    "sign a list": sign(input=[]),
    "version 0": sign(key_version=0),
    "version 1": sign(key_version=1),
    "version in quotes": sign(key_version="1"),
    "version in words": sign(key_version="one"),
    "prehashed": sign(input=DIGEST, prehashed=True),
    "prehashed in quotes": sign(input=DIGEST, prehashed="true"),
    "prehashed in words": sign(input=DIGEST, prehashed="maybe"),
    "unknown hash": sign(hash_algorithm="md5"),
    "no hash": sign(hash_algorithm="none"),
    "jws": sign(marshaling_algorithm="jws"),
    "unknown marshalling": sign(marshaling_algorithm="xml"),
    "RSA's fields": sign(signature_algorithm="pkcs1v15", salt_length="auto", context=""),
    "batch": batch("sign", {"input": INPUT, "reference": "a"}, {"input": ""}, key_version=1),
    "batch that partly fails": batch(
        "sign", {"input": "!", "reference": "a"}, {"input": INPUT}, {"reference": "c"}, {"input": 1}
    ),
    "batch that wholly fails": batch("sign", {"input": "!"}),
    "batch for a future version": batch("sign", {"input": INPUT}, key_version=9),
    "batch beside an input": batch("sign", {"input": INPUT}, input="!"),
    "empty batch": batch("sign"),
    "verify": verify(),
    "verify a digest": verify(input=DIGEST, prehashed=True),
    "verify another message": verify(input=DIGEST),
    "verify under another hash": verify(hash_algorithm="sha2-384"),
    "verify under another version": verify(OLD),
    "verify no input": ("POST", "verify/k", {"signature": GOOD}),
    "verify no signature": ("POST", "verify/k", {"input": INPUT}),
    "verify with no key": ("POST", "verify/absent", {"input": INPUT, "signature": GOOD}),
    "verify a short jws": verify("vault:v1:AAAA", marshaling_algorithm="jws"),
    **{
        f"verify {text!r}": verify(text)
        for text in ("", "x", "vault:v1", "vault:v1:", "vault:v1:!", "vault:v1:AAAA")
    },
    **{
        f"verify version {version}": verify(f"vault:v{version}:MAYCAQECAQE=")
        for version in ("x", -1, 0, 1, 9)
    },
    "verify a batch": batch(
        "verify",
        {"input": INPUT, "signature": GOOD, "reference": "a"},
        {"input": DIGEST, "signature": GOOD},
        {"input": INPUT, "signature": "x", "reference": "c"},
        {"input": "!", "signature": GOOD},
        {"signature": GOOD},
    ),
    "verify a batch that lacks a signature": batch(
        "verify", {"input": INPUT, "signature": GOOD}, {"input": INPUT}
    ),
    "verify an empty batch": batch("verify"),
}

# Those of docs/http-api.md: the request, Vault's status, and ours.
UNLIKE = {
    "broken JSON": (("POST", "sign/k", "{"), 500, 400),
    "future version": (sign(key_version=9), 500, 400),
    "negative version": (sign(key_version=-1), 500, 400),
    "batch is text": (sign(batch_input="x"), 500, 400),
    "item is a number": (batch("sign", 1), 500, 400),
    "unknown field": (sign(imput=INPUT), 200, 400),
    "context": (sign(context=INPUT), 200, 400),
    "signature_context": (sign(signature_context=INPUT), 200, 400),
    "short digest": (sign(prehashed=True), 200, 400),
    "SHA-1": (sign(hash_algorithm="sha1"), 200, 400),
    "unpadded base64": (sign(input="aGk"), 400, 200),
    "create with other settings": (
        ("POST", "keys/k", {"type": "ecdsa-p256", "role": "client"}),
        200,
        409,
    ),
    "list by plain GET": (("GET", "keys"), 405, 200),
}


class Side:
    def __init__(self, server):
        self.server = server
        self.empty_list = self.ask("LIST", "keys")
        for name in ("k", "rotating"):
            assert self.ask("POST", f"keys/{name}", {"type": "ecdsa-p256"}).status == 200
        assert self.ask("POST", "keys/k/rotate").status == 200
        self.good = self.ask(*sign()).data["signature"]

    def ask(self, method, path, body=None, token=None):
        body = copy.deepcopy(body)
        items = body.get("batch_input", []) if isinstance(body, dict) else []
        for fields in (body, *items):
            if isinstance(fields, dict) and fields.get("signature") in (GOOD, OLD):
                version = ":v2:" if fields["signature"] == GOOD else ":v1:"
                fields["signature"] = self.good.replace(":v2:", version)
        return self.server.call(method, f"/v1/transit/{path}", body, token)


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    with Services() as serve:
        yield Side(dev_vault(serve, tmp_path_factory.mktemp("vault"))), Side(dev_signer(serve))


def comparable(value, name=None):
    if name in VARYING or name == "errors":
        return type(value)
    if isinstance(value, dict):
        return {key: comparable(item, key) for key, item in value.items() if key not in ONLY_OURS}
    return [comparable(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("case", ALIKE)
def test_answers_with_vaults_status_and_fields(sides, case):
    theirs, ours = (side.ask(*ALIKE[case]) for side in sides)
    assert (ours.status, comparable(ours.body)) == (theirs.status, comparable(theirs.body))


def test_an_empty_list_is_not_found(sides):
    assert [side.empty_list.status for side in sides] == [404, 404]


@pytest.mark.parametrize("case", UNLIKE)
def test_differs_where_the_docs_say_so(sides, case):
    request, *statuses = UNLIKE[case]
    assert [side.ask(*request).status for side in sides] == statuses


@pytest.mark.parametrize("marshalling", ["asn1", "jws"])
@pytest.mark.parametrize("bits", [224, 256, 384, 512])
@pytest.mark.parametrize("family", ["sha2", "sha3"])
def test_each_verifies_what_the_other_signs_with_one_key(sides, family, bits, marshalling):
    vault, ours = sides
    vault.ask("POST", "keys/shared", {"type": "ecdsa-p256", "exportable": True})
    private = vault.ask("GET", "export/signing-key/shared").data["keys"]["1"]
    ours.ask("POST", "keys/shared/import", {"private_key": private})
    fields = {"input": INPUT, "marshaling_algorithm": marshalling}
    for signer, verifier in ((vault, ours), (ours, vault)):
        signature = signer.ask("POST", f"sign/shared/{family}-{bits}", fields).data["signature"]
        check = {**fields, "signature": signature, "hash_algorithm": f"{family}-{bits}"}
        assert verifier.ask("POST", "verify/shared", check).data == {"valid": True}
