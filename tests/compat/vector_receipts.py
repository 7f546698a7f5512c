"""The checkpoint of the vectors' whole story, and receipts under it."""

from compat.vector_ledgers import ROLLED_UP, WHOLE_STORY, sealed_requests
from compat.vector_parts import MSP_ID, TIME, block_file, inclusion_of, message, record
from support.verifier import merkle
from support.verifier.fabric import blocks_of
from support.verifier.records import STATEMENT
from support.verifier.strict import NEVER, at, sha384
from support.verifier.witnessed import transaction_leaves
from support.wire import field

# Each record's block and `revoked_from`, in the order of the tree.
STANDINGS = {"rollup": (3, NEVER), "issuer": (1, NEVER), "alice": (1, 4)}


class Witness:
    def __init__(self, keys, records, envelopes):
        self.keys, self.records, self.envelopes = keys, records, envelopes
        self.block_file = block_file(WHOLE_STORY, envelopes)
        self.blocks = list(blocks_of(self.block_file))
        self.transactions = transaction_leaves(self.blocks)
        self.standings = {
            name: sha384(at(records[name], 3)) + b"".join(n.to_bytes(8, "big") for n in numbers)
            for name, numbers in STANDINGS.items()
        }
        revoked = sha384(at(records["revocation"], 3))
        self.noted = field(1, message(revoked, 3, MSP_ID, keys["alice"].id, 4))

    def testimony(self):
        standings = list(self.standings.values())
        statement = record(
            *(STATEMENT, self.keys["witness"], len(self.blocks), self.blocks[-1].hash, TIME + 60),
            *(len(self.transactions), merkle.root(self.transactions)),
            *(len(standings), merkle.root(standings), sha384(self.noted), self.keys["root"].id),
        )
        return message(1, statement, self.records["witness"])

    def checkpoint(self):
        return b"selvage checkpoint\n" + self.testimony() + field(4, self.noted)

    def _vouched(self, name):
        signed = message(1, 64, *(at(self.records[name], n) for n in (3, 4)))
        inclusion = inclusion_of(self.standings[name], list(self.standings.values()))
        held = signed if name == "rollup" else self.records[name]
        return field(8, message(held, *STANDINGS[name], inclusion))

    def receipt(self, name):
        envelope, requests = self.envelopes[name], sealed_requests(self.keys)
        (leaf,) = (each for each in self.transactions if each.startswith(sha384(envelope)))
        place = (2, WHOLE_STORY[2].index(name), inclusion_of(leaf, self.transactions))
        content = self.testimony() + message(envelope, *place, first=4)
        content += self._vouched("issuer") + self._vouched("alice")
        digest = b""
        if name in ROLLED_UP:
            content += self._vouched("rollup")
            digests = [requests[each].digest for each in ROLLED_UP]
            digest = inclusion_of(requests[name].digest, digests)
        return b"selvage receipt\n" + content + field(9, digest)

    def receipts(self):
        requests = sealed_requests(self.keys)
        sibling = merkle.root([requests["first"].digest])
        signature = at(self.records["alice"], 4)
        spoilt = {
            "changed argument": ("inline", b"linen", b"denim"),
            "changed time": ("inline", field(6, TIME + 60), field(6, TIME + 61)),
            "hidden revocation": ("inline", message(0, 1, 4), message(0, 1, 5)),
            "bad enrolment": ("inline", signature[:16], bytes(16)),
            "wrong digest path": ("second", sibling, bytes(48)),
        }
        good = {
            name: {"valid": True, "tx_id": requests[name].tx_id, "receipt": self.receipt(name)}
            for name in ("inline", "second")
        }
        return good | {
            name: {"valid": False, "like": like, "replace": [old, new]}
            for name, (like, old, new) in spoilt.items()
        }
