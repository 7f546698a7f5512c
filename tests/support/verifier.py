"""A second verifier, written from docs/formats.md on PyPI's cryptography, with none of our C."""

import hashlib

import yaml
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    PublicFormat,
    load_der_public_key,
    load_pem_public_key,
)

from support.block_files import read_blocks
from support.wire import field, one

ENROLMENT, ROLLUP = 1, 64
ISSUER, CLIENT = 1, 2
INLINE_MODE, ROLLUP_MODE = 1, 2
DIGEST_BYTES = 48


def key_id(key):
    der = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return hashlib.sha384(der).digest()[:16]


def prefixed(data):
    return len(data).to_bytes(4, "big") + data


def merkle_root(leaves):
    if len(leaves) == 1:
        return hashlib.sha384(b"\0" + leaves[0]).digest()
    left = 1 << (len(leaves) - 1).bit_length() - 1
    return hashlib.sha384(b"\1" + merkle_root(leaves[:left]) + merkle_root(leaves[left:])).digest()


class Verifier:
    """Checks signatures. It knows nothing of rules, expiry, revocation or a series' numbering."""

    def __init__(self, trust_file):
        trust = yaml.safe_load(trust_file.read_text())
        self.genesis = bytes.fromhex(trust["genesis"])
        self.clients = {}
        self.authorities = {}
        self.proven = set()  # of (MSP id, key id, digest)
        for root in trust["roots"]:
            key = load_pem_public_key(root["public_key"].encode())
            self.authorities[root["msp_id"].encode(), key_id(key)] = key

    def learn_enrolment(self, record):
        body = one(record, 3)
        authority = self.authorities.get((one(body, 2), one(body, 3)))
        if not authority:
            return
        authority.verify(one(record, 4), body, b"selvage enrolment v1")
        assert one(body, 1) == self.genesis
        key = load_der_public_key(one(body, 4))
        if one(body, 5) == ISSUER:
            self.authorities[one(body, 2), key_id(key)] = key
        elif one(body, 5) == CLIENT:
            self.clients[one(body, 2), key_id(key)] = (key, one(body, 7), one(body, 8))

    def learn_rollup(self, record):
        body, attachment = one(record, 3), one(record, 5)
        signer = (one(body, 2), one(body, 3))
        if signer not in self.clients:
            return
        self.clients[signer][0].verify(one(record, 4), body, b"selvage rollup v1")
        starts = range(0, len(attachment), DIGEST_BYTES)
        digests = [attachment[start : start + DIGEST_BYTES] for start in starts]
        assert one(body, 1) == self.genesis
        if (one(body, 7), one(body, 8)) != (len(digests), merkle_root(digests)):
            raise InvalidSignature("the roll-up's digests are not the signed ones")
        self.proven.update((*signer, digest) for digest in digests)

    def learn(self, record):
        if one(record, 2) == ENROLMENT:
            self.learn_enrolment(record)
        elif one(record, 2) == ROLLUP:
            self.learn_rollup(record)

    def check_seal(self, header, proposal_input):
        """What must be in `proven` for it, or None for an unknown key. A bad seal raises."""
        creator = one(header, 2, 1)
        signer = (one(creator, 1), one(proposal_input, 1001, 2))
        if signer not in self.clients:
            return None
        key, subject, issuer = self.clients[signer]
        certificate = x509.load_pem_x509_certificate(one(creator, 2))
        assert certificate.subject.public_bytes() == subject
        assert certificate.issuer.public_bytes() == issuer
        signature = one(proposal_input, 1002)
        covered = proposal_input.removesuffix(field(1002, signature))
        message = prefixed(one(header, 1)) + prefixed(one(header, 2)) + prefixed(covered)
        digest = hashlib.sha384(message).digest()
        assert one(proposal_input, 1001, 3) == (INLINE_MODE if signature else ROLLUP_MODE)
        if signature:
            key.verify(signature, digest, b"selvage seal v1")
            self.proven.add((*signer, digest))
        return (*signer, digest)

    def sealed_in(self, ledger):
        """The ids of the transactions that their own signature or a roll-up proves."""
        claims = {}
        for block in read_blocks(ledger):
            for call in block.valid_calls:
                for record in call.records:
                    self.learn(record)
                claims[call.tx_id] = self.check_seal(call.header, call.input)
        return [tx_id for tx_id, claim in claims.items() if claim in self.proven]
