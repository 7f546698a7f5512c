"""A witness who writes a receipt for any call, good or bad, from the second verifier's audit."""

from compat.vector_parts import inclusion_of
from support.sealed_calls import Seal, message
from support.sealed_ledger import record_by
from support.verifier import merkle
from support.verifier.records import ISSUER, STATEMENT
from support.verifier.strict import NEVER, sha384
from support.verifier.witnessed import standing_leaves, transaction_leaves
from support.wire import field, one


class MadeUpWitness:
    """`witness` is an Identity with a key, and `enrolment` is a root's record of it."""

    def __init__(self, audit, witness, enrolment, time):
        self.audit, keys, trust = audit, audit.keys, audit.trust
        self.transactions, self.standings = transaction_leaves(audit.blocks), standing_leaves(audit)
        self.noted = b"".join(
            field(1, message(r.record.body_hash, r.block, *r.name, r.from_block))
            for r in keys.revocations
        )
        height, msp_ids = len(audit.blocks), dict.fromkeys(root.msp_id for root in trust.roots)
        statement = record_by(
            *(witness, STATEMENT, height, audit.blocks[-1].hash, time),
            *(len(self.transactions), merkle.root(self.transactions)),
            *(len(self.standings), merkle.root(self.standings), sha384(self.noted)),
            b"".join(root.key.id for root in trust.roots),
            b"".join(trust.scope(msp_id, height) for msp_id in msp_ids),
            version=2,
            genesis=trust.genesis,
        )
        self.signed_statement = message(statement, enrolment, first=2)

    def checkpoint(self):
        return (
            b"selvage checkpoint\n"
            + field(1, 1)
            + self.signed_statement
            + message(self.noted, first=4)
        )

    def _chain(self, key_id):
        """Void enrolments are left out, unless the key has no others."""
        keys = self.audit.keys
        own = [each for each in keys.enrolments if each.key.id == key_id]
        own = [each for each in own if not keys.is_void(each)] or own
        return [link for e in own for link in [*keys.enrolled(e.by, ISSUER, NEVER), e]]

    def _vouched(self, landed):
        position = [*self.audit.rollups, *self.audit.keys.enrolments].index(landed)
        leaf = self.standings[position]
        standing = (landed.block, int.from_bytes(leaf[-8:], "big"))
        return field(8, message(landed.record.bare, *standing, inclusion_of(leaf, self.standings)))

    def receipt(self, call, creator_seal=None):
        """`call` is a SealedCall. The receipt rests on its transaction seal, if it has one."""
        creator_seal = creator_seal or call.transaction_seal or call.request_seal
        version = 1 if creator_seal is call.request_seal else 2
        landed, paths = [], []
        for seal in [creator_seal, *(call.endorsement_seals if version == 2 else [])]:
            paths.append(b"")
            if not isinstance(seal, Seal):
                continue
            landed += self._chain(one(seal.message, 2))
            for rollup in [each for each in self.audit.rollups if seal.digest in each.digests][-1:]:
                landed += [*self._chain(rollup.signer_id), rollup]
                paths[-1] = inclusion_of(seal.digest, rollup.digests)
                version = max(version, rollup.record.version)
        envelope = call.envelope
        (leaf,) = (each for each in self.transactions if each.startswith(sha384(envelope)))
        block, index = int.from_bytes(leaf[-16:-8], "big"), int.from_bytes(leaf[-8:], "big") // 2
        content = field(1, version) + self.signed_statement
        content += message(envelope, block, index, first=4)
        content += field(7, inclusion_of(leaf, self.transactions))
        content += b"".join(map(self._vouched, {id(each): each for each in landed}.values()))
        content += field(9, paths[0]) + b"".join(field(10, path) for path in paths[1:65])
        return b"selvage receipt\n" + content
