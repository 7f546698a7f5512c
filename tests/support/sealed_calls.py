"""Calls with transaction and endorsement seals, and who makes them, as docs/formats.md has it.

Each step signs what the call holds at that moment, so a test spoils a call by changing it between
steps. Seals and certificates are true; creators' and endorsers' ECDSA signatures are not.
"""

import base64
import hashlib
import os
import time
from dataclasses import dataclass
from functools import cached_property

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, mldsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from support.verifier.signatures import COMPOSITE, ECDSA, LABEL, composite_message, spki
from support.verifier.strict import prefixed, sha384
from support.wire import field

INLINE, ROLLED = 1, 2
REQUEST_CONTEXT = b"selvage seal v1"
TRANSACTION_CONTEXT = b"selvage transaction seal v1"
ENDORSEMENT_CONTEXT = b"selvage endorsement seal v1"
ATTRIBUTES_OID = bytes.fromhex("06082a03040506070801")
ML_DSA = {
    "ml-dsa-44": mldsa.MLDSA44PrivateKey,
    "ml-dsa-65": mldsa.MLDSA65PrivateKey,
    "ml-dsa-87": mldsa.MLDSA87PrivateKey,
    COMPOSITE: mldsa.MLDSA65PrivateKey,
}


def message(*values, first=1):
    """Fields numbered from `first`, in canonical form."""
    return b"".join(field(number, value) for number, value in enumerate(values, first) if value)


def der(tag, *parts):
    content = b"".join(parts)
    size = len(content).to_bytes(max(1, (len(content).bit_length() + 7) // 8), "big")
    return bytes([tag] if len(content) < 128 else [tag, 0x80 + len(size)]) + size + content


class SealKey:
    """A new key of any algorithm."""

    def __init__(self, algorithm="ml-dsa-44"):
        self.algorithm, raw = algorithm, b""
        if algorithm in ML_DSA:
            self._ml_dsa = ML_DSA[algorithm].generate()
            raw += self._ml_dsa.public_key().public_bytes_raw()
        if algorithm in (COMPOSITE, ECDSA):
            self._ecdsa = ec.generate_private_key(ec.SECP256R1())
            point = self._ecdsa.public_key()
            raw += point.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.der = spki(algorithm, raw)
        self.id = sha384(self.der)[:16]

    def sign(self, data, context):
        if self.algorithm == ECDSA:
            return self._ecdsa.sign(prefixed(context) + data, ec.ECDSA(hashes.SHA256()))
        if self.algorithm == COMPOSITE:
            both = composite_message(data, context)
            classical = self._ecdsa.sign(both, ec.ECDSA(hashes.SHA256()))
            return self._ml_dsa.sign(both, LABEL) + classical
        return self._ml_dsa.sign(data, context)


def pem_of(label, encoded):
    body = base64.encodebytes(encoded).decode()
    return f"-----BEGIN {label}-----\n{body}-----END {label}-----\n"


def attribute_extension(attributes):
    return der(0x30, ATTRIBUTES_OID, der(4, attributes))


@dataclass(frozen=True)
class Identity:
    """A client or a peer, and the key that it seals with. `replace` reissues its certificate."""

    name: str
    msp_id: str = "Org1MSP"
    key: object = None
    attributes: bytes = b""
    serial: int = 1
    version: int = 3
    tail: bytes | None = None  # what follows the public key, in place of the attributes

    issuer = x509.Name.from_rfc4514_string("CN=ca").public_bytes()

    @property
    def subject(self):
        return x509.Name.from_rfc4514_string(f"CN={self.name}").public_bytes()

    @cached_property
    def certificate(self):
        """The same for the same fields. Its own key signs it."""
        secret = hashlib.sha256(f"{self.name} of {self.msp_id} {self.serial}".encode()).digest()
        key = ec.derive_private_key(int.from_bytes(secret, "big"), ec.SECP256R1())
        algorithm = der(0x30, bytes.fromhex("06082a8648ce3d040302"))
        tail = der(0xA3, der(0x30, attribute_extension(self.attributes)))
        signed = der(
            0x30,
            der(0xA0, der(2, bytes([self.version - 1]))) if self.version > 1 else b"",
            *(der(2, bytes([self.serial])), algorithm, self.issuer),
            *(der(0x30, der(0x17, b"260101000000Z"), der(0x17, b"490101000000Z")), self.subject),
            key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo),
            self.tail if self.tail is not None else tail if self.attributes else b"",
        )
        signature = key.sign(signed, ec.ECDSA(hashes.SHA256(), True))
        return der(0x30, signed, algorithm, der(3, b"\0", signature))

    @cached_property
    def creator(self):
        return message(self.msp_id, pem_of("CERTIFICATE", self.certificate))


@dataclass
class Seal:
    message: bytes
    digest: bytes
    signature: bytes  # made in either mode
    mode: int

    def __bytes__(self):
        return self.message + (field(5, self.signature) if self.mode == INLINE else b"")


def make_seal(genesis, key, mode, transient, context, *covered):
    seal = message(1, key.id, mode, transient)
    digest = sha384(*map(prefixed, (context, genesis, seal, *covered)))
    return Seal(seal, digest, key.sign(digest, context), mode)


def effects_of(namespace="asset", value="linen", version=1):
    """Of a call that reads a key at the block `version`, and writes it."""
    read, write = message("key", message(version)), message("key", 0, value)
    return field(1, field(2, message(namespace, field(1, read) + field(3, write))))


class SealedCall:
    """`SealedCall(genesis, alice).endorse(peer1, peer2).seal().envelope`"""

    def __init__(self, genesis, client, chaincode="asset", args=("Create",), **options):
        """`options` may have `channel`, `nonce`, `seconds`, `is_init` and `effects`."""
        self.genesis, self.client, self.function = genesis, client, args[0].encode()
        nonce = options.get("nonce") or os.urandom(24)
        self.tx_id = hashlib.sha256(nonce + client.creator).hexdigest()
        named, made = field(2, field(2, chaincode)), options.get("seconds", int(time.time()))
        channel = options.get("channel", "mychannel")
        self.channel_header = message(3, 0, field(1, made), channel, self.tx_id, 0, named)
        self.signature_header = message(client.creator, nonce)
        self.is_init = options.get("is_init", False)
        call = b"".join(field(1, each) for each in args) + (field(3, 1) if self.is_init else b"")
        self.input = field(1, named + field(3, call))
        self.effects = options.get("effects", effects_of(chaincode))
        self.proposal_hash = None  # the true one, unless it is set
        self.endorsements = []
        self.tail = b""  # what follows the seals in the envelope
        # Each is a Seal, or any bytes. An empty endorsement seal stands for none.
        self.request_seal, self.transaction_seal, self.endorsement_seals = None, None, []

    @property
    def response(self):
        request = self.channel_header + self.signature_header + field(1, self.input)
        return message(self.proposal_hash or hashlib.sha256(request).digest(), self.effects)

    @property
    def payload(self):
        endorsed = field(1, self.response) + b"".join(field(2, e) for e in self.endorsements)
        entry = message(self.signature_header, message(field(1, self.input), endorsed))
        return message(message(self.channel_header, self.signature_header), field(1, entry))

    @property
    def envelope(self):
        tail = b"" if self.transaction_seal is None else field(1001, bytes(self.transaction_seal))
        if any(self.endorsement_seals):
            tail += b"".join(field(1002, bytes(each)) for each in self.endorsement_seals)
        return message(self.payload, "not a signature") + tail + self.tail

    def _made(self, *terms):
        return make_seal(self.genesis, *terms)

    def seal_request(self, mode=INLINE, key=None):
        key = key or self.client.key
        seal = message(1, key.id, mode)
        self.input += field(1001, seal)
        digest = sha384(*map(prefixed, (self.channel_header, self.signature_header, self.input)))
        self.request_seal = Seal(seal, digest, key.sign(digest, REQUEST_CONTEXT), mode)
        self.input += field(1002, self.request_seal.signature) if mode == INLINE else b""
        return self

    def endorse(self, *peers, mode=INLINE, transient=b""):
        """A peer without a key leaves its endorsement unsealed."""
        for peer in peers:
            covered = (ENDORSEMENT_CONTEXT, sha384(self.response), peer.creator)
            seal = self._made(peer.key, mode, transient, *covered) if peer.key else b""
            self.endorsements.append(message(peer.creator, "not a signature"))
            self.endorsement_seals.append(seal)
        return self

    def seal(self, mode=INLINE, key=None, transient=b""):
        covered = (sha384(self.payload), self.channel_header, self.signature_header, self.function)
        covered += (b"init",) if self.is_init else ()
        key = key or self.client.key
        self.transaction_seal = self._made(key, mode, transient, TRANSACTION_CONTEXT, *covered)
        return self
