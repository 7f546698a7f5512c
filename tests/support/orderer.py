"""An ordering service for made-up ledgers. Nothing here is random, or depends on the time."""

import hashlib
from datetime import datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.serialization import Encoding

from support.wire import field

CONFIG, MSP_ID, FOUNDED_S = 1, "OrdererMSP", 1767225600


def _key(name):
    seed = hashlib.sha256(b"selvage orderer " + name.encode()).digest()
    return ec.derive_private_key(int.from_bytes(seed, "big"), ec.SECP256R1())


def _certificate(name, issuer):
    names = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (issuer, name))
    dates = (datetime(2026, 1, 1), datetime(2036, 1, 1))
    draft = x509.CertificateBuilder(*names, _key(name).public_key(), 1, *dates)
    draft = draft.add_extension(x509.BasicConstraints(name == issuer, None), True)
    made = draft.sign(_key(issuer), hashes.SHA256(), ecdsa_deterministic=True)
    return made.public_bytes(Encoding.PEM)


def _entry(number, key, value):
    return field(number, field(1, key) + field(2, value))


class Orderer:
    """One node and its CA. Another `name` gives other keys."""

    def __init__(self, name="orderer"):
        self._key = _key(name)
        self._root = _certificate(f"ca.{name}", f"ca.{name}")
        self._header = field(1, field(1, MSP_ID) + field(2, _certificate(name, f"ca.{name}")))

    def configuration(self, channel):
        """The envelope that makes it the channel's orderer. It names no other organisation."""
        msp = field(2, field(1, MSP_ID) + field(2, self._root))
        group = _entry(2, "Orderer", _entry(2, MSP_ID, _entry(3, "MSP", field(2, msp))))
        header = field(1, CONFIG) + field(3, field(1, FOUNDED_S)) + field(4, channel)
        payload = field(1, field(1, header)) + field(2, field(1, field(2, group)))
        return field(1, payload) + field(2, "not a signature")

    def signatures(self, header_der):
        """A block's first item of metadata."""
        signed = self._key.sign(self._header + header_der, ec.ECDSA(hashes.SHA256(), True))
        r, s = utils.decode_dss_signature(signed)
        low = utils.encode_dss_signature(r, min(s, self._key.curve.group_order - s))
        return field(2, field(1, self._header) + field(2, low))


ORDERER = Orderer()
