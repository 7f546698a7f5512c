"""Fabric's blocks and transactions."""

import hashlib
import re
from contextlib import suppress

from support.verifier import loose
from support.verifier.pem import certificate_in
from support.verifier.signatures import der
from support.verifier.strict import Cursor, Refused, at, repeated, require, uint

CONFIGURATION, CALL = 1, 3
VALID, NOT_VALIDATED = 0, 254
NAMESPACE = re.compile(rb"[a-zA-Z0-9]+([-_][a-zA-Z0-9]+)*|_lifecycle")


class Block:
    def __init__(self, stored):
        cursor = Cursor(stored)
        self.number, self.data_hash, self.previous = cursor.varint(), cursor.sized(), cursor.sized()
        self.envelopes = [cursor.sized() for _ in range(cursor.varint())]
        self.codes = [cursor.sized() for _ in range(cursor.varint())][2]
        self.is_configuration = (
            len(self.envelopes) == 1 and type_of(self.envelopes[0]) == CONFIGURATION
        )
        self.codes_fit = len(self.codes) in (0, len(self.envelopes))
        if len(self.codes) != len(self.envelopes):
            self.codes = bytes([NOT_VALIDATED]) * len(self.envelopes)
        self.unvalidated = NOT_VALIDATED in self.codes
        if self.is_configuration and self.unvalidated:
            self.codes = bytes([VALID])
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
    cursor = Cursor(envelope)
    try:
        for tag in (0x0A, 0x12):
            require(cursor.varint() == tag and cursor.sized(), "no payload, or no signature")
        tail = loose.fields(envelope[cursor.at :])
        require(all(tag not in (0x0A, 0x12) for tag, _ in tail), "it comes twice")
    except Refused:
        return False
    return True


class Identity:
    """A creator, or an endorser."""

    def __init__(self, creator):
        self.creator, self.msp_id, self._pem = creator, at(creator, 1), at(creator, 2)

    @property
    def certificate(self):
        """None if it cannot be read."""
        return certificate_in(self._pem)


class Header(Identity):
    def __init__(self, header):
        self.channel_header, self.signature_header = at(header, 1), at(header, 2)
        seconds = uint(at(self.channel_header, 3), 1)
        self.time = seconds if seconds < 2**63 else seconds - 2**64
        self.channel, self.tx_id = at(self.channel_header, 4), at(self.channel_header, 5)
        self.nonce = at(self.signature_header, 2)
        super().__init__(at(self.signature_header, 1))

    @property
    def id_is_true(self):
        return self.tx_id == hashlib.sha256(self.nonce + self.creator).hexdigest().encode()


def is_collection_written(collection):
    return any([*(repeated(at(collection, 2), number) for number in (2, 3)), at(collection, 3)])


def _is_written(namespace):
    lists = [repeated(at(namespace, 2), number) for number in (3, 4)]
    return any([*lists, *map(is_collection_written, repeated(namespace, 3))])


def read_effects(response):
    """The namespaces, the names of those that are written, and the event's chaincode."""
    effects = at(response, 2)
    namespaces, event = repeated(at(effects, 1), 2), at(effects, 2)
    at(response, 1)
    at(event, 3)
    written = [(at(each, 1), _is_written(each)) for each in namespaces]
    chaincode = {at(event, 1)} if event else set()
    return namespaces, {name for name, is_written in written if is_written}, chaincode


class LooseSender(Header):
    def __init__(self, signature_header):
        self.creator, self.nonce = (loose.last(tag, signature_header) for tag in (0x0A, 0x12))
        self.msp_id, self._pem = (loose.last(tag, self.creator) for tag in (0x0A, 0x12))


class LooseHeader(LooseSender):
    """All that must be readable for a call to use its id up."""

    def __init__(self, envelope):
        channel_header, signature_header = loose.headers_in(envelope)
        super().__init__(signature_header)
        self.channel, self.tx_id = (loose.last(tag, channel_header) for tag in (0x22, 0x2A))


def needs_no_seal(trust, envelope, block):
    if trust.whole_level(block):
        return False
    try:
        senders = [LooseHeader(envelope)]
        signature_header, response = loose.action_in(envelope)
        _, written, event = read_effects(response)
    except Refused:
        return False
    with suppress(Refused):
        senders.append(LooseSender(signature_header))
    for sender in senders:
        sender.touched = written | event
    required = any(trust.requirements(sender, block) for sender in senders)
    return all(map(NAMESPACE.fullmatch, written)) and not required


class Posting(Header):
    """All that must be readable for the arguments of a `put` to count."""

    def __init__(self, envelope):
        super().__init__(at(envelope, 1, 1))
        require(type_of(envelope) == CALL, "not a call")
        self.chaincode = at(self.channel_header, 7, 2, 2)
        at(envelope, 2)
        entries = repeated(at(envelope, 1, 2), 1)
        require(len(entries) == 1, "not one action")
        self._action_header, self.input = at(entries[0], 1), at(entries[0], 2, 1, 1)
        self.response = at(entries[0], 2, 2, 1)
        self.envelope, self._proposal_payload = envelope, at(entries[0], 2, 1)
        repeated(self._proposal_payload, 2)
        self.endorsements = repeated(at(entries[0], 2, 2), 2)

    def _arguments(self):
        try:
            at(self.input, 1, 2, 2)
            uint(at(self.input, 1, 3), 3)
            return repeated(at(self.input, 1, 3), 1)
        except Refused:
            return []

    def is_put(self, registry):
        return self.chaincode == registry and self._arguments()[:1] == [b"put"]

    def posted(self, registry):
        if self.is_put(registry):
            return self._arguments()[1:]
        spaces = [each for each in read_effects(self.response)[0] if at(each, 1) == registry]
        writes = (write for each in spaces[:1] for write in repeated(at(each, 2), 3))
        return [at(write, 3) for write in writes if at(write, 1).startswith(b"record/")]


class Call(Posting):
    def __init__(self, envelope):
        super().__init__(envelope)
        _, self.written, event = read_effects(self.response)
        self.touched = self.written | event

    @property
    def function(self):
        first = b"".join(self._arguments()[:1])
        return first if len(first) <= 1024 else b""

    @property
    def is_init(self):
        with suppress(Refused):
            at(self.input, 1, 2, 2)
            repeated(at(self.input, 1, 3), 1)
            return bool(uint(at(self.input, 1, 3), 3))
        return False

    @property
    def answers_its_request(self):
        request = self.channel_header + self.signature_header + self._proposal_payload
        return at(self.response, 1) == hashlib.sha256(request).digest()

    def flaw(self, channel):
        if self.channel != channel:
            return "wrong_channel"
        if not self.id_is_true:
            return "bad_tx_id"
        if self._action_header != self.signature_header:
            return "header_mismatch"
        return None if all(map(NAMESPACE.fullmatch, self.written)) else "bad_namespace"
