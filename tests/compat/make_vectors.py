"""Prints docs/vectors.json. From tests/: ../build/venv/bin/python -m compat.make_vectors"""

import json

from compat import vector_endorsed, vector_ledgers, vector_whole_channel
from compat.vector_parts import Request, SeededKey, path_of, seed_of
from compat.vector_receipts import Witness, rotation
from support.verifier import merkle
from support.verifier.seal import ROLLUP, transient_mac
from support.verifier.signatures import COMPOSITE, ECDSA

KEYS = {
    "root": "ml-dsa-65",
    "issuer": "ml-dsa-44",
    "alice": "ml-dsa-44",
    "witness": "ml-dsa-44",
    "next": "ml-dsa-44",
    "large": "ml-dsa-87",
    "composite": COMPOSITE,
    "ecdsa": ECDSA,
} | vector_endorsed.KEYS
SALT, ENTRIES = seed_of("salt"), [(b"price", b"7"), (b"buyer", b"bob")]


def signatures(keys):
    def case(key, signature, valid, message=b"linen", context=b"selvage seal v1"):
        terms = {"message": message, "context": context, "signature": signature}
        return {"key": key, "valid": valid} | terms

    names = ("alice", "root", "large", "composite", "ecdsa")
    good = {name: keys[name].sign(b"linen", b"selvage seal v1") for name in names}
    both, other = good["composite"], keys["composite"].sign(b"denim", b"selvage seal v1")
    return {name: case(name, signature, True) for name, signature in good.items()} | {
        "other context": case("alice", good["alice"], False, context=b"selvage rollup v1"),
        "cut short": case("alice", good["alice"][:-1], False),
        "ecdsa, other context": case("ecdsa", good["ecdsa"], False, context=b""),
        "composite, bad ML-DSA half": case("composite", other[:3309] + both[3309:], False),
        "composite, bad ECDSA half": case("composite", both[:3309] + other[3309:], False),
    }


def trees():
    leaves = [bytes([number]) * 48 for number in range(7)]

    def case(position, count, valid=True, path=None):
        path = path_of(position, leaves[:count]) if path is None else path
        return {"position": position, "count": count, "path": path, "valid": valid}

    good = [case(position, count) for count in (1, 2, 3, 7) for position in range(count)]
    path = path_of(4, leaves)
    bad = [case(5, 7, False, path), case(4, 7, False, path[:-48]), case(1, 1, False, b"")]
    return {
        "leaves": leaves,
        "roots": [merkle.root(leaves[:count]) for count in range(len(leaves) + 1)],
        "inclusions": [*good, *bad, case(4, 7, False, path + bytes(48))],
    }


def seals(alice):
    mac = transient_mac(SALT, ENTRIES)
    sealed = Request("with transient data")
    steps = {
        name: getattr(sealed, name) for name in ("channel_header", "signature_header", "input")
    }
    steps |= {"salt": SALT, "entries": ENTRIES, "transient": mac}
    sealed.sealed(alice, transient=mac)
    steps |= {name: getattr(sealed, name) for name in ("seal", "digest", "signature")}
    rolled, plain = Request("rolled").sealed(alice, ROLLUP), Request("plain").sealed(alice)
    proposals = {
        "transient data": (True, sealed.proposal(ENTRIES, salt=SALT)),
        "changed entry": (False, sealed.proposal([ENTRIES[0], (b"buyer", b"eve")], salt=SALT)),
        "removed entries": (False, sealed.proposal(salt=SALT)),
        "added entries": (False, plain.proposal(ENTRIES, salt=SALT)),
        "roll-up mode": (True, rolled.proposal(signature=rolled.signature)),
        "roll-up mode, no signature": (False, rolled.proposal()),
    }
    return {
        "seal": steps | {"sealed_input": sealed.input},
        "proposals": {n: {"valid": valid, "proposal": p} for n, (valid, p) in proposals.items()},
    }


def vectors():
    keys = {name: SeededKey(name, algorithm) for name, algorithm in KEYS.items()}
    records = vector_ledgers.good_records(keys)
    envelopes = vector_ledgers.envelopes(keys, records)
    witness = Witness(keys, records, envelopes)
    rotation_checkpoint, rotation_receipts = rotation(keys, records, envelopes)
    return {
        "keys": {
            name: {"algorithm": k.algorithm, "seed": k.seed, "key_id": k.id, "public_key": k.der}
            for name, k in keys.items()
        },
        "signatures": signatures(keys),
        "merkle": trees(),
        **seals(keys["alice"]),
        "trust": vector_ledgers.trust_file(keys["root"]),
        "records": records,
        "envelopes": envelopes,
        "ledgers": vector_ledgers.ledgers(),
        "block_file": witness.block_file,
        "checkpoint": witness.checkpoint(),
        "rotation_checkpoint": rotation_checkpoint,
        "receipts": witness.receipts() | rotation_receipts,
        "endorsed": vector_endorsed.endorsed(keys, SALT, ENTRIES),
        "whole_channel": vector_whole_channel.whole_channel(keys),
    }


def text():
    return json.dumps(vectors(), indent=1, default=bytes.hex)


if __name__ == "__main__":
    print(text())
