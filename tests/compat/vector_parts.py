"""What the test vectors are made of. Nothing here is random, or depends on the time."""

import hashlib
from datetime import datetime
from functools import cache

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)
from cryptography.x509.name import _ASN1Type

from compat.library import LibraryKey
from support.block_files import header_der, header_hash
from support.orderer import ORDERER
from support.sealed_calls import ML_DSA, message
from support.verifier import merkle
from support.verifier.records import NAMES
from support.verifier.seal import CONTEXT, INLINE
from support.verifier.signatures import COMPOSITE, ECDSA, LABEL, composite_message, spki
from support.verifier.strict import at, prefixed, sha384
from support.wire import field, varint

CHANNEL, MSP_ID, TIME = "vectors", "Org1MSP", 1800000000


def seed_of(name):
    return hashlib.sha256(b"selvage vector " + name.encode()).digest()


def ecdsa_key(name):
    return ec.derive_private_key(int.from_bytes(seed_of(name), "big"), ec.SECP256R1())


class SeededKey:
    """cryptography makes the keys. It has no deterministic ML-DSA, so libselvage signs that."""

    def __init__(self, name, algorithm):
        self.name, self.algorithm, self.seed = name, algorithm, seed_of(name)
        raw = b""
        if algorithm in ML_DSA:
            key = ML_DSA[algorithm].from_seed_bytes(self.seed)
            self._half = LibraryKey(
                key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
            )
            raw += key.public_key().public_bytes_raw()
        if algorithm in (COMPOSITE, ECDSA):
            point = ecdsa_key(name).public_key()
            raw += point.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.der = spki(algorithm, raw)
        self.id = sha384(self.der)[:16]

    def _sign_ecdsa(self, data):
        return ecdsa_key(self.name).sign(data, ec.ECDSA(hashes.SHA256(), True))

    def sign(self, data, context):
        if self.algorithm == ECDSA:
            return self._sign_ecdsa(prefixed(context) + data)
        if self.algorithm == COMPOSITE:
            both = composite_message(data, context)
            return self._half.sign(both, LABEL) + self._sign_ecdsa(both)
        return self._half.sign(data, context)


def name_of(user):
    """`user` is a CN, and perhaps more of a name. A leading = asks for PrintableStrings."""
    name = x509.Name.from_rfc4514_string(f"CN={user.removeprefix('=')}")
    if not user.startswith("="):
        return name
    return x509.Name(x509.NameAttribute(a.oid, a.value, _ASN1Type.PrintableString) for a in name)


@cache
def creator_of(user):
    key = ecdsa_key(f"certificate of {user}")
    dates = (datetime(2026, 1, 1), datetime(2036, 1, 1))
    draft = x509.CertificateBuilder(name_of("ca"), name_of(user), key.public_key(), 1, *dates)
    made = draft.sign(ecdsa_key("ca"), hashes.SHA256(), ecdsa_deterministic=True)
    return message(MSP_ID, made.public_bytes(Encoding.PEM))


class Request:
    """A call on its way to a block. `name` fixes its nonce."""

    def __init__(self, name, *arguments, chaincode="asset", user="alice", time=TIME, pem=None):
        nonce, creator = seed_of(f"nonce of {name}")[:24], creator_of(user)
        creator = message(MSP_ID, pem(at(creator, 2))) if pem else creator
        self.tx_id = hashlib.sha256(nonce + creator).hexdigest()
        named = field(2, field(2, chaincode))
        self.channel_header = message(3, 0, field(1, time), CHANNEL, self.tx_id, 0, named)
        self.signature_header = message(creator, nonce)
        listed = b"".join(field(1, each) for each in arguments or ("Create", "linen"))
        self.chaincode, self.input = chaincode, field(1, named + field(3, listed))

    def sealed(self, key, mode=INLINE, transient=b"", version=1):
        self.seal = message(version, key.id, mode, transient)
        self.input += field(1001, self.seal)
        self.digest = sha384(
            *map(prefixed, (self.channel_header, self.signature_header, self.input))
        )
        self.signature = key.sign(self.digest, CONTEXT)
        self.input += field(1002, self.signature) if mode == INLINE else b""
        return self

    @property
    def header(self):
        return message(self.channel_header, self.signature_header)

    def proposal(self, entries=(), signature=b"", salt=b""):
        transient = b"".join(field(2, message(*entry)) for entry in entries)
        return message(self.header, field(1, self.input) + transient, message(signature, salt))

    def envelope(self, effects=None):
        """By default it writes to its own chaincode."""
        effects = writing(self.chaincode) if effects is None else effects
        action = message(field(1, self.input), field(1, field(2, effects)))
        transaction = field(1, message(self.signature_header, action))
        return message(message(self.header, transaction), "not a signature")


def writing(namespace, key="key", value="value"):
    return field(1, field(2, message(namespace, field(3, message(key, 0, value)))))


CONFIGURATION = ORDERER.configuration(CHANNEL)
GENESIS = header_hash(0, b"", hashlib.sha256(CONFIGURATION).digest())


def record(kind, signer, *values, version=1, genesis=GENESIS, attachment=b""):
    body = message(genesis, MSP_ID, signer.id, *values)
    context = f"selvage {NAMES.get(kind, 'novelty')} v{version}".encode()
    return message(version, kind, body, signer.sign(body, context), attachment)


def block_file(blocks, envelopes):
    """`blocks` is as in the vectors: names of envelopes, with ! before an invalid one and ? before
    one that was not validated. A name "no codes" or "a code more" is about its block."""
    content = previous = b""
    for number, names in enumerate(blocks):
        listed = [name for name in names if name not in ("no codes", "a code more")]
        held = [envelopes[name.lstrip("!?")] for name in listed]
        codes = bytes({"!": 11, "?": 254}.get(name[0], 0) for name in names)
        codes = b"" if "no codes" in names else codes
        data_hash = hashlib.sha256(b"".join(held)).digest()
        stored = varint(number) + _sized(data_hash) + _sized(previous)
        signed = ORDERER.signatures(header_der(number, previous, data_hash)) if number else b""
        for items in (held, [signed, b"", codes]):
            stored += varint(len(items)) + b"".join(map(_sized, items))
        content += _sized(stored)
        previous = header_hash(number, previous, data_hash)
    return content


def _sized(data):
    return varint(len(data)) + data


def path_of(position, leaves):
    """By RFC 9162's recursion, which is not how a path is checked."""
    if len(leaves) == 1:
        return b""
    left = merkle.split(len(leaves))
    if position < left:
        return path_of(position, leaves[:left]) + merkle.root(leaves[left:])
    return path_of(position - left, leaves[left:]) + merkle.root(leaves[:left])


def inclusion_of(leaf, leaves):
    return message(leaves.index(leaf), path_of(leaves.index(leaf), leaves))
