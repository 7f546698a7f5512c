"""Sealed configuration updates, and the registry's writes, as docs/formats.md has them."""

import os
import time

from support.orderer import ORDERER
from support.sealed_calls import INLINE, TRANSACTION_CONTEXT, make_seal, message
from support.verifier.strict import sha384
from support.wire import field, one

CONFIGURATION_CONTEXT = b"selvage configuration seal v1"
REGISTRY = "selvage-registry"
UPDATE = 2


class SealedUpdate:
    """`SealedUpdate(genesis, alice).sign(admin1, admin2).seal().configuration`"""

    def __init__(self, genesis, client, channel="mychannel", nonce=None, seconds=None):
        self.genesis, self.client, self.channel = genesis, client, channel
        self._nonce = nonce or os.urandom(24)
        self.channel_header = message(UPDATE, 0, field(1, seconds or int(time.time())), channel)
        self.signature_header = message(client.creator, self._nonce)
        self.update = message(channel, 0, field(5, self._nonce.hex()))
        # Each signature is its header and its seal: a Seal, or any bytes.
        self.signatures, self.transaction_seal = [], None
        self.ending = b""  # of the payload

    @property
    def payload(self):
        signed = (
            message(header, "not a signature") + message(bytes(seal), first=1001)
            for header, seal in self.signatures
        )
        data = field(1, self.update) + b"".join(field(2, each) for each in signed)
        return message(message(self.channel_header, self.signature_header), data) + self.ending

    @property
    def tx_id(self):
        return sha384(self.payload)[:32].hex()

    @property
    def envelope(self):
        seal = message(bytes(self.transaction_seal or b""), first=1001)
        return message(self.payload, "not a signature") + seal

    @property
    def configuration(self):
        return configuration_after(self.envelope, self.channel)

    def sign(self, *administrators, mode=INLINE, transient=b"", context=CONFIGURATION_CONTEXT):
        """One without a key leaves its signature unsealed."""
        for each in administrators:
            header = message(each.creator, self._nonce + bytes([len(self.signatures)]))
            covered = (context, sha384(self.update), header)
            seal = each.key and make_seal(self.genesis, each.key, mode, transient, *covered)
            self.signatures.append((header, seal or b""))
        return self

    def seal(self, mode=INLINE, key=None):
        covered = (sha384(self.payload), self.channel_header, self.signature_header, b"")
        self.transaction_seal = make_seal(
            self.genesis, key or self.client.key, mode, b"", TRANSACTION_CONTEXT, *covered
        )
        return self


def configuration_after(last_update, channel="mychannel"):
    first = ORDERER.configuration(channel)
    data = one(first, 1, 2) + message(last_update, first=2)
    return message(message(one(first, 1, 1), data), "not a signature")


def storing(tx_id, *records):
    """The reads and the writes by which the registry stores new records, each by its key."""
    reads, writes = {}, {}
    for record in records:
        name = sha384(record).hex()
        reads[f"record/{name}"] = b""
        writes[f"record/{name}"] = field(3, record)
        writes[f"index/{one(record, 2):02}/{name}"] = writes["head"] = field(3, tx_id)
    return reads, writes


def namespace_of(reads, writes, name=REGISTRY, more=b"", collections=b""):
    """An entry of a set of results. `more` goes beside its reads and writes."""
    lists = ((1, reads), (3, writes))
    listed = (field(n, field(1, key) + rest) for n, each in lists for key, rest in each.items())
    return field(2, message(name, b"".join(listed) + more) + collections)
