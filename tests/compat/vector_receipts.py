"""The checkpoints of the vectors' whole story and of their rotation, and receipts under them."""

from copy import copy

from compat.vector_ledgers import ROLLED_UP, ROTATION, WHOLE_STORY, sealed_requests
from compat.vector_parts import MSP_ID, TIME, block_file, inclusion_of, message, record
from support.verifier import merkle
from support.verifier.fabric import blocks_of
from support.verifier.records import STATEMENT
from support.verifier.strict import NEVER, at, prefixed, sha384
from support.verifier.witnessed import transaction_leaves
from support.wire import field

# Each record's block and `revoked_from`, in the order of the tree.
STANDINGS = {"rollup": (3, NEVER), "issuer": (1, NEVER), "alice": (1, 4)}
AFTER_ROTATION = {
    "rollup by next": (4, NEVER),
    "issuer": (1, NEVER),
    "alice": (1, 4),
    "next": (3, NEVER),
}


class Witness:
    root_ends, has_scopes = NEVER, True

    def __init__(self, keys, records, envelopes, story=WHOLE_STORY, vouched=STANDINGS):
        self.story, self.vouched = story, vouched
        self.keys, self.records, self.envelopes = keys, records, envelopes
        self.block_file = block_file(story, envelopes)
        self.blocks = list(blocks_of(self.block_file))
        self.transactions = transaction_leaves(self.blocks)
        self.standings = {
            name: sha384(at(records[name], 3)) + b"".join(n.to_bytes(8, "big") for n in numbers)
            for name, numbers in vouched.items()
        }
        revoked = sha384(at(records["revocation"], 3))
        self.noted = field(1, message(revoked, 3, MSP_ID, keys["alice"].id, 4))

    def _scopes(self):
        root, last = self.keys["root"].id, min(self.root_ends, len(self.blocks) - 1)
        names = prefixed(b"selvage-registry") + prefixed(MSP_ID.encode())
        return (
            sha384(names, root, bytes(8), last.to_bytes(8, "big"))[:16] if self.has_scopes else b""
        )

    def signed_statement(self, version=1):
        standings = list(self.standings.values())
        statement = record(
            *(STATEMENT, self.keys["witness"], len(self.blocks), self.blocks[-1].hash, TIME + 60),
            *(len(self.transactions), merkle.root(self.transactions)),
            *(len(standings), merkle.root(standings), sha384(self.noted), self.keys["root"].id),
            self._scopes(),
            version=2 if self.has_scopes else 1,
        )
        return message(version, statement, self.records["witness"])

    def checkpoint(self):
        return b"selvage checkpoint\n" + self.signed_statement() + field(4, self.noted)

    def _vouched(self, name):
        inclusion = inclusion_of(self.standings[name], list(self.standings.values()))
        held = self.records[name]
        held = held.removesuffix(field(5, at(held, 5)))
        return field(8, message(held, *self.vouched[name], inclusion))

    def receipt(self, name, version=1):
        envelope, requests = self.envelopes[name], sealed_requests(self.keys)
        (leaf,) = (each for each in self.transactions if each.startswith(sha384(envelope)))
        place = (2, self.story[2].index(name), inclusion_of(leaf, self.transactions))
        content = self.signed_statement(version) + message(envelope, *place, first=4)
        content += self._vouched("issuer") + self._vouched("alice")
        digest = b""
        if name in ROLLED_UP:
            rollup, _, _, *successor = self.vouched
            content += b"".join(map(self._vouched, [*successor, rollup]))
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
        ended, unscoped = copy(self), copy(self)
        ended.root_ends, unscoped.has_scopes = 2, False
        good["without scopes"] = good["inline"] | {"receipt": unscoped.receipt("inline")}
        refused = {
            "the witness ended the root sooner": {
                "valid": False,
                "receipt": ended.receipt("inline"),
            }
        }
        return (
            good
            | refused
            | {
                name: {"valid": False, "like": like, "replace": [old, new]}
                for name, (like, old, new) in spoilt.items()
            }
        )


def rotation(keys, records, envelopes):
    """The checkpoint of the ledger `rotation`, and receipts."""

    def witness(**standings):
        return Witness(keys, records, envelopes, ROTATION, AFTER_ROTATION | standings)

    tx_id = sealed_requests(keys)["second"].tx_id
    return witness().checkpoint(), {
        "by a successor": {
            "valid": True,
            "tx_id": tx_id,
            "receipt": witness().receipt("second", 2),
        },
        "by a successor, in version 1": {
            "valid": False,
            "like": "by a successor",
            "replace": [b"\n\x08\x02", b"\n\x08\x01"],
        },
        "by a revoked successor": {
            "valid": False,
            "receipt": witness(next=(3, 4)).receipt("second", 2),
        },
        "by a successor, of a revoked key": {
            "valid": False,
            "receipt": witness(alice=(1, 2)).receipt("second", 2),
        },
    }
