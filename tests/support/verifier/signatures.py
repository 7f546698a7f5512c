"""Keys and signatures."""

import hashlib

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, mldsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from support.verifier.strict import Refused, prefixed, require, sha384

COMPOSITE, ECDSA = "ml-dsa-65-ecdsa-p256", "ecdsa-p256"
LABEL = b"COMPSIG-MLDSA65-ECDSA-P256-SHA512"
# The identifier in DER, and the key's length.
ALGORITHMS = {
    "ml-dsa-44": ("0609608648016503040311", 1312),
    "ml-dsa-65": ("0609608648016503040312", 1952),
    "ml-dsa-87": ("0609608648016503040313", 2592),
    COMPOSITE: ("06082b0601050507062d", 1952 + 65),
    ECDSA: ("06072a8648ce3d020106082a8648ce3d030107", 65),
}
ML_DSA = {
    "ml-dsa-44": mldsa.MLDSA44PublicKey,
    "ml-dsa-65": mldsa.MLDSA65PublicKey,
    "ml-dsa-87": mldsa.MLDSA87PublicKey,
}


class UnknownAlgorithm(Refused):
    pass


def der(tag, content):
    size = len(content)
    length = bytes([size]) if size < 128 else b"\x82" + size.to_bytes(2, "big")  # none has 128-255
    return bytes([tag]) + length + content


def spki(algorithm, raw):
    return der(0x30, der(0x30, bytes.fromhex(ALGORITHMS[algorithm][0])) + der(3, b"\0" + raw))


def key_id(key):
    """Of one of cryptography's public keys."""
    return sha384(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo))[:16]


def composite_message(message, context):
    start = b"CompositeAlgorithmSignatures2025" + LABEL + bytes([len(context)])
    return start + context + hashlib.sha512(message).digest()


def _verify_ecdsa(point, signature, message):
    key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
    key.verify(signature, message, ec.ECDSA(hashes.SHA256()))


class Key:
    def __init__(self, encoded):
        self.der, self.id = encoded, sha384(encoded)[:16]
        for name, (identifier, size) in ALGORITHMS.items():
            if der(0x30, bytes.fromhex(identifier)) in encoded[:32]:
                self.algorithm, self.raw = name, encoded[-size:]
                require(len(self.raw) == size and spki(name, self.raw) == encoded, "a bad key")
                return
        raise UnknownAlgorithm("an unknown algorithm")

    @property
    def post_quantum(self):
        return self.algorithm != ECDSA

    def signed(self, message, context, signature):
        try:
            self._verify(message, context, signature)
        except (InvalidSignature, ValueError):
            return False
        return True

    def _verify(self, message, context, signature):
        if self.algorithm == ECDSA:
            _verify_ecdsa(self.raw, signature, prefixed(context) + message)
        elif self.algorithm == COMPOSITE:
            both = composite_message(message, context)
            half = mldsa.MLDSA65PublicKey.from_public_bytes(self.raw[:1952])
            half.verify(signature[:3309], both, LABEL)
            _verify_ecdsa(self.raw[1952:], signature[3309:], both)
        else:
            ML_DSA[self.algorithm].from_public_bytes(self.raw).verify(signature, message, context)
