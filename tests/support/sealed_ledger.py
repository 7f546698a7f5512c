"""A made-up ledger under version 2 of the trust file, with three organisations and endorsers.

ledger = SealedLedger(tmp_path)
alice, peer = ledger.client("alice"), ledger.endorser("peer0", "Org2MSP")
call = ledger.call(alice).endorse(peer, mode=ROLLED).seal()
ledger.add(call.envelope)
ledger.put([ledger.roll_up(peer, call.endorsement_seals)])
selvage("audit", *ledger.save())
"""

import os
import time

from support.made_up_ledger import GENESIS, MadeUpLedger
from support.sealed_calls import Identity, SealedCall, SealKey, message, pem_of
from support.verifier import merkle
from support.verifier.records import CLIENT, ENDORSER, ENROLMENT, NAMES, POSTED, REVOCATION, ROLLUP

MSP_IDS = ("Org1MSP", "Org2MSP", "Org3MSP")
DAY_S = 86400


def record_by(signer, kind, *values, version=1, attachment=b"", genesis=GENESIS):
    """`signer` is an Identity with a key, and `values` are the body's fields from the fourth."""
    body = message(genesis, signer.msp_id, signer.key.id, *values)
    signature = signer.key.sign(body, f"selvage {NAMES[kind]} v{version}".encode())
    return message(version, kind, body, signature, attachment)


def enrolment_by(signer, holder, role, expires, *, version=2, address="peer:7051", **options):
    values = [holder.key.der, role, expires]
    if role in (CLIENT, ENDORSER):
        values += [holder.subject, holder.issuer, holder.attributes if version > 1 else b""]
        values += [address if role == ENDORSER else b""]
    return record_by(signer, ENROLMENT, *values, version=version, **options)


def rollup_by(holder, seals, series, predecessor=None, **options):
    """The first of its series."""
    digests, before = [seal.digest for seal in seals], predecessor.key.id if predecessor else b""
    values = (series, 1, b"", len(digests), merkle.root(digests), before)
    version, attachment = 2 if predecessor else 1, b"".join(digests)
    return record_by(holder, ROLLUP, *values, version=version, attachment=attachment, **options)


def posted_signature_of(holder, seal, kind=1, genesis=GENESIS):
    body = message(genesis, holder.msp_id, holder.key.id, seal.digest, kind)
    return message(1, POSTED, body, seal.signature)


class SealedLedger(MadeUpLedger):
    """Everything must be sealed in `asset`. Roots sign the records, unless `by` is an issuer."""

    def __init__(self, folder):
        super().__init__(folder)
        self.roots = {name: Identity("root", name, SealKey()) for name in MSP_IDS}
        self.trust["version"] = 2
        self.trust["rules"] = [{"chaincode": "asset", "seals": "everything"}]
        self.trust["roots"] = [
            {"msp_id": name, "public_key": pem_of("PUBLIC KEY", root.key.der)}
            for name, root in self.roots.items()
        ]
        self.expires = int(time.time()) + DAY_S

    def put(self, records, code=0):
        """It writes nothing, which a rule on the whole channel allows."""
        call = self.call(Identity("clerk"), "selvage-registry", ("put", *records), effects=b"")
        self.add(call.envelope, code=code)

    def enrolment_of(self, holder, role, *, by=None, expires=None, **options):
        """`options` may have `version` and `address`."""
        signer = by or self.roots[holder.msp_id]
        return enrolment_by(signer, holder, role, expires or self.expires, **options)

    def revocation_of(self, holder, from_block, by=None):
        return record_by(by or self.roots[holder.msp_id], REVOCATION, holder.key.id, from_block)

    def roll_up(self, holder, seals, predecessor=None, series=None):
        return rollup_by(holder, seals, series or os.urandom(16), predecessor)

    def holder(
        self, role, name, msp_id="Org1MSP", algorithm="ml-dsa-44", attributes=b"", **options
    ):
        """An Identity whose new key is enrolled, in a block of its own."""
        made = Identity(name, msp_id, SealKey(algorithm), attributes)
        self.put([self.enrolment_of(made, role, **options)])
        return made

    def client(self, *args, **options):
        return self.holder(CLIENT, *args, **options)

    def endorser(self, *args, **options):
        return self.holder(ENDORSER, *args, **options)

    def call(self, client, *args, **options):
        return SealedCall(GENESIS, client, *args, **options)
