"""Ledgers with whatever a test needs in them.

Keys, seals and the orderer's signatures are true; creators' and endorsers' signatures are not.
"""

import hashlib
import os
import time
from dataclasses import replace

import yaml
from cryptography.hazmat.primitives.asymmetric import mldsa
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from support.block_files import Block, header_hash, write_mended
from support.msp import credential
from support.orderer import ORDERER
from support.paths import RECORDED
from support.proposal import Proposal
from support.signer import public_der
from support.verifier import CLIENT, key_id, merkle
from support.verifier.records import ISSUER
from support.wire import field, one

MVCC_READ_CONFLICT = 11
ROLLUP_MODE = 2
CONFIGURATION = ORDERER.configuration("mychannel")
GENESIS = header_hash(0, b"", hashlib.sha256(CONFIGURATION).digest())


class Member:
    channel = "mychannel"

    def __init__(self, name="alice", msp_id="Org1MSP"):
        made = credential(name)
        self.subject = made.certificate.subject.public_bytes()
        self.creator = field(1, msp_id) + field(2, made.certificate_pem)

    def call(
        self,
        chaincode="asset",
        function="Create",
        *,
        key=None,
        tx_id=None,
        age_s=0,
        args=(),
        rwset=None,
    ):
        """The envelope of a transaction that writes to its chaincode: `rwset`, or one key."""
        proposal = Proposal.of(self, chaincode, [function, *args], age_s=age_s)
        proposal = proposal.sealed_with(key) if key else proposal
        return self.envelope(proposal, chaincode, tx_id=tx_id, rwset=rwset)

    @staticmethod
    def envelope(proposal, chaincode, *, tx_id=None, rwset=None):
        channel_header, signature_header = one(proposal.header, 1), one(proposal.header, 2)
        if tx_id is not None:
            channel_header = channel_header.replace(field(5, proposal.tx_id), field(5, tx_id))
        writes = field(2, field(1, chaincode) + (rwset or field(2, field(3, field(1, "key")))))
        endorsed = field(1, field(2, field(1, writes)))
        action = field(1, field(1, proposal.input)) + field(2, endorsed)
        data = field(1, field(1, signature_header) + field(2, action))
        header = field(1, channel_header) + field(2, signature_header)
        return field(1, field(1, header) + field(2, data)) + field(2, "signature")


class MadeUpLedger:
    """Org1MSP has a root, and `asset` must be sealed.

    Blocks are signed as they are written, so a test that changes one has the orderer's key.
    """

    def __init__(self, folder):
        self.folder = folder
        self.blocks = [Block(0, 0, [CONFIGURATION], [b"", b"", b"\0", b"", b""])]
        self.root = mldsa.MLDSA65PrivateKey.generate()
        pem = self.root.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
        self.trust = yaml.safe_load((RECORDED / "trust.yaml").read_text()) | {
            "genesis": GENESIS.hex(),
            "rules": [{"chaincode": "asset", "from_block": 0}],
            "roots": [{"msp_id": "Org1MSP", "from_block": 0, "public_key": pem.decode()}],
        }

    def add(self, *envelopes, code=0):
        metadata = [b"", b"", bytes([code]) * len(envelopes), b"", b""]
        self.blocks.append(
            Block(0, len(self.blocks), list(envelopes), metadata, ORDERER.signatures)
        )

    def _body(self, signer, fields):
        origin = field(1, bytes.fromhex(self.trust["genesis"])) + field(2, "Org1MSP")
        return origin + field(3, key_id(signer.public_key())) + fields

    def _record(self, kind, name, fields, signer=None, version=1):
        body = self._body(signer or self.root, fields)
        signature = (signer or self.root).sign(body, f"selvage {name} v{version}".encode())
        return field(1, version) + field(2, kind) + field(3, body) + field(4, signature)

    def put(self, records, code=0):
        self.add(Member("clerk").call("selvage-registry", "put", args=records), code=code)

    def enrolment(self, key, member=None, by=None, version=1):
        """Of a client, or without `member` of an issuer."""
        fields = field(4, public_der(key.public_key())) + field(5, CLIENT if member else ISSUER)
        fields += field(6, int(time.time()) + 86400)
        fields += field(7, member.subject) + field(8, member.subject) if member else b""
        return self._record(1, "enrolment", fields, by, version)

    def revocation(self, key, from_block, by=None):
        """`key` may be a key's id."""
        revoked = key if isinstance(key, bytes) else key_id(key.public_key())
        fields = field(4, revoked) + (field(5, from_block) if from_block else b"")
        return self._record(2, "revocation", fields, by)

    def enrol(self, member, count=1, by=None):
        """Gives the new keys."""
        keys = [mldsa.MLDSA44PrivateKey.generate() for _ in range(count)]
        self.put([self.enrolment(key, member, by) for key in keys])
        return keys

    def revoke(self, key, from_block, by=None, code=0):
        self.put([self.revocation(key, from_block, by)], code)

    def junk_revocation(self):
        """Well formed, unlike any other, and signed by no one."""
        body = self._body(self.root, field(4, os.urandom(16)) + field(5, 1))
        return field(1, 1) + field(2, 2) + field(3, body) + field(4, "junk")

    def rollup(self, key, digest_count, series=None):
        """The first of its series, of seals that are never submitted."""
        return self._rollup(key, [os.urandom(48) for _ in range(digest_count)], series)

    def rolled_up_call(self, member, key):
        """The envelope of a write to `asset` in roll-up mode, and the roll-up that proves it."""
        proposal = Proposal.of(member, "asset", ["Create"])
        seal = field(1, 1) + field(2, key_id(key.public_key())) + field(3, ROLLUP_MODE)
        sealed = replace(proposal, input=proposal.input + field(1001, seal))
        return member.envelope(sealed, "asset"), self._rollup(key, [sealed.seal_digest])

    def _rollup(self, key, digests, series=None):
        fields = field(4, series or os.urandom(16)) + field(5, 1)
        fields += field(7, len(digests)) + field(8, merkle.root(digests))
        return self._record(64, "rollup", fields, key) + field(5, b"".join(digests))

    def save(self):
        """Gives the arguments of its audit."""
        trust = self.folder / "trust.yaml"
        trust.write_text(yaml.safe_dump(self.trust))
        return "--trust", trust, write_mended(self.blocks, self.folder / "blockfile_000000")
