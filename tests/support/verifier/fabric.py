"""Fabric's blocks and transactions."""

import hashlib

from cryptography import x509

from support.verifier.signatures import der
from support.verifier.strict import Cursor, Refused, at, fields, repeated, require, uint

CONFIGURATION, CALL = 1, 3
VALID, NOT_VALIDATED = 0, 254


class Block:
    def __init__(self, stored):
        cursor = Cursor(stored)
        self.number, self.data_hash, self.previous = cursor.varint(), cursor.sized(), cursor.sized()
        self.envelopes = [cursor.sized() for _ in range(cursor.varint())]
        self.codes = [cursor.sized() for _ in range(cursor.varint())][2]
        self.is_configuration = (
            len(self.envelopes) == 1 and type_of(self.envelopes[0]) == CONFIGURATION
        )
        if self.is_configuration and self.codes in (b"", bytes([NOT_VALIDATED])):
            self.codes = bytes([VALID])
        require(len(self.codes) == len(self.envelopes), "it needs a peer's blocks")
        require(NOT_VALIDATED not in self.codes, "it needs a peer's blocks")
        number = self.number.to_bytes(self.number.bit_length() // 8 + 1, "big")
        header = der(0x30, der(2, number) + der(4, self.previous) + der(4, self.data_hash))
        self.hash = hashlib.sha256(header).digest()

    @property
    def intact(self):
        return hashlib.sha256(b"".join(self.envelopes)).digest() == self.data_hash

    def entries(self):
        """Each envelope, and whether it is valid."""
        return zip(self.envelopes, (code == VALID for code in self.codes), strict=True)


def blocks_of(content):
    cursor = Cursor(content)
    while cursor:
        try:
            stored = cursor.sized()
        except Refused:
            return
        yield Block(stored)


def type_of(envelope):
    try:
        return uint(at(envelope, 1, 1, 1), 1)
    except Refused:
        return None


def well_delimited(envelope):
    try:
        found = [(number, wire, bool(value)) for number, wire, value, _ in fields(envelope)]
    except Refused:
        return False
    return found[:2] == [(1, 2, True), (2, 2, True)] and all(each[0] > 2 for each in found[2:])


class Header:
    def __init__(self, header):
        self.channel_header, self.signature_header = at(header, 1), at(header, 2)
        self.time = uint(at(self.channel_header, 3), 1)
        self.channel, self.tx_id = at(self.channel_header, 4), at(self.channel_header, 5)
        self.creator, self.nonce = at(self.signature_header, 1), at(self.signature_header, 2)
        self.msp_id = at(self.creator, 1)

    @property
    def certificate(self):
        return x509.load_pem_x509_certificate(at(self.creator, 2))


def _is_written(namespace):
    lists = [repeated(at(namespace, 2), number) for number in (3, 4)]
    lists += [repeated(at(each, 2), number) for each in repeated(namespace, 3) for number in (2, 3)]
    return any(lists)


class Call(Header):
    def __init__(self, envelope):
        super().__init__(at(envelope, 1, 1))
        entries = repeated(at(envelope, 1, 2), 1)
        require(type_of(envelope) == CALL and len(entries) == 1, "not a call")
        self.chaincode = at(self.channel_header, 7, 2, 2)
        self._action_header, self.input = at(entries[0], 1), at(entries[0], 2, 1, 1)
        effects = at(entries[0], 2, 2, 1, 2)
        self._namespaces = repeated(at(effects, 1), 2)
        self.touched = {at(each, 1) for each in self._namespaces if _is_written(each)}
        self.touched |= {at(effects, 2, 1)} if at(effects, 2) else set()

    def flaw(self, channel):
        if self.channel != channel:
            return "wrong_channel"
        if self.tx_id != hashlib.sha256(self.nonce + self.creator).hexdigest().encode():
            return "bad_tx_id"
        return "header_mismatch" if self._action_header != self.signature_header else None

    def posted(self, registry):
        arguments = repeated(at(self.input, 1, 3), 1) if self.chaincode == registry else []
        if arguments[:1] == [b"put"]:
            return arguments[1:]
        spaces = (each for each in self._namespaces if at(each, 1) == registry)
        writes = (write for each in spaces for write in repeated(at(each, 2), 3))
        return [at(write, 3) for write in writes if at(write, 1).startswith(b"record/")]
