"""A second verifier, written from docs/formats.md on PyPI's cryptography, with none of our C."""

import hashlib

import yaml
from cryptography import x509
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    PublicFormat,
    load_der_public_key,
    load_pem_public_key,
)

from support.wire import Reader, every, field, one

ENROLMENT, ISSUER, CLIENT = 1, 1, 2


def valid_payloads(block_file):
    """The payload of each valid transaction in a peer's block file."""
    blocks = Reader(block_file.read_bytes())
    while not blocks.done():
        block = Reader(blocks.delimited())
        _number, _data_hash, _previous_hash = block.varint(), block.delimited(), block.delimited()
        envelopes = [block.delimited() for _ in range(block.varint())]
        codes = [block.delimited() for _ in range(block.varint())][2]
        yield from (one(item, 1) for item, code in zip(envelopes, codes, strict=True) if code == 0)


def key_id(key):
    der = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return hashlib.sha384(der).digest()[:16]


def prefixed(data):
    return len(data).to_bytes(4, "big") + data


class Verifier:
    """Checks enrolments and inline seals. It knows nothing of rules, expiry or revocation."""

    def __init__(self, trust_file):
        trust = yaml.safe_load(trust_file.read_text())
        self.genesis = bytes.fromhex(trust["genesis"])
        self.clients = {}
        self.authorities = {}
        for root in trust["roots"]:
            key = load_pem_public_key(root["public_key"].encode())
            self.authorities[root["msp_id"].encode(), key_id(key)] = key

    def learn(self, record):
        body = one(record, 3)
        authority = self.authorities.get((one(body, 2), one(body, 3)))
        if one(record, 2) != ENROLMENT or not authority:
            return
        authority.verify(one(record, 4), body, b"selvage enrolment v1")
        assert one(body, 1) == self.genesis
        key = load_der_public_key(one(body, 4))
        if one(body, 5) == ISSUER:
            self.authorities[one(body, 2), key_id(key)] = key
        elif one(body, 5) == CLIENT:
            self.clients[one(body, 2), key_id(key)] = (key, one(body, 7), one(body, 8))

    def check_seal(self, header, proposal_input):
        """Whether it is sealed by a known key. A bad seal by such a key raises."""
        creator = one(header, 2, 1)
        enrolled = self.clients.get((one(creator, 1), one(proposal_input, 1001, 2)))
        if not enrolled:
            return False
        key, subject, issuer = enrolled
        certificate = x509.load_pem_x509_certificate(one(creator, 2))
        assert certificate.subject.public_bytes() == subject
        assert certificate.issuer.public_bytes() == issuer
        signature = one(proposal_input, 1002)
        covered = proposal_input.removesuffix(field(1002, signature))
        message = prefixed(one(header, 1)) + prefixed(one(header, 2)) + prefixed(covered)
        key.verify(signature, hashlib.sha384(message).digest(), b"selvage seal v1")
        return True

    def sealed_in(self, block_file):
        """The ids of the transactions whose seals verify."""
        tx_ids = []
        for payload in valid_payloads(block_file):
            header = one(payload, 1)
            if one(header, 1, 1) != 3:  # not a chaincode transaction
                continue
            proposal_input = one(payload, 2, 1, 2, 1, 1)
            if one(header, 1, 7, 2, 2) == b"selvage-registry":
                for record in every(one(proposal_input, 1, 3), 1)[1:]:
                    self.learn(record)
            elif self.check_seal(header, proposal_input):
                tx_ids.append(one(header, 1, 5).decode())
        return tx_ids
