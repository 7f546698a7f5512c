"""A proposal in pieces, so that a test can seal it, spoil it, or show it to several peers."""

import base64
import hashlib
import hmac
import os
import time
from dataclasses import dataclass, replace

from support.signer import public_der
from support.wire import field, one

ENDORSER_TRANSACTION, INLINE = 3, 1


def unsigned_proposal():
    """The least that can be sealed, as a Gateway SDK exports it."""
    creator, nonce = field(1, "Org1MSP"), bytes(24)
    tx_id = hashlib.sha256(nonce + creator).hexdigest()
    channel_header = field(1, 3) + field(4, "mychannel") + field(5, tx_id)
    header = field(1, channel_header) + field(2, field(1, creator) + field(2, nonce))
    payload = field(1, field(1, field(3, field(1, "Create"))))
    return field(1, tx_id) + field(2, field(1, field(1, header) + field(2, payload)))


@dataclass(frozen=True)
class Proposal:
    header: bytes
    input: bytes
    secret: bytes = b""  # the transient data, under that name
    tail: bytes = b""  # the fields after the payload

    @classmethod
    def of(cls, user, chaincode, args, *, secret=b"", is_init=False, age_s=0):
        nonce = os.urandom(24)
        tx_id = hashlib.sha256(nonce + user.creator).hexdigest()
        name = field(2, field(2, chaincode))
        channel = field(1, ENDORSER_TRANSACTION) + field(3, field(1, int(time.time()) - age_s))
        channel += field(4, user.channel) + field(5, tx_id) + field(7, name)
        header = field(1, channel) + field(2, field(1, user.creator) + field(2, nonce))
        call = b"".join(field(1, arg) for arg in args) + (field(3, 1) if is_init else b"")
        return cls(header, field(1, name + field(3, call)), secret)

    @property
    def tx_id(self):
        return one(self.header, 1, 5)

    @property
    def seal_digest(self):
        """`input` ends with its seal, and has no signature."""
        return hashlib.sha384(
            _framed(one(self.header, 1), one(self.header, 2), self.input)
        ).digest()

    def __bytes__(self):
        transient = self.secret and field(2, field(1, "secret") + field(2, self.secret))
        return field(1, self.header) + field(2, field(1, self.input) + transient) + self.tail

    def sealed_by(self, signer, name):
        proposed = field(1, self.tx_id) + field(2, field(1, bytes(self)))
        sealed = one(base64.b64decode(signer.seal(name, proposed).data["proposal"]), 2, 1)
        extension = one(sealed, 3)
        return replace(self, input=one(sealed, 2, 1), tail=extension and field(3, extension))

    def sealed_with(self, key):
        """As docs/formats.md has it, with no signer to refuse a key that is no good."""
        seal = field(1, 1) + field(2, hashlib.sha384(public_der(key.public_key())).digest()[:16])
        seal, tail = seal + field(3, INLINE), b""
        if self.secret:
            salt = os.urandom(32)
            seal += field(4, hmac.digest(salt, _framed(b"secret", self.secret), "sha384"))
            tail = field(3, field(2, salt))
        sealed = replace(self, input=self.input + field(1001, seal), tail=tail)
        signature = key.sign(sealed.seal_digest, b"selvage seal v1")
        return replace(sealed, input=sealed.input + field(1002, signature))


def _framed(*parts):
    return b"".join(len(part).to_bytes(4, "big") + part for part in parts)
