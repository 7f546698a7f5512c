"""The vectors' ledgers. What each must come to is stated here, not computed."""

import base64
import textwrap

from compat.vector_parts import (
    CHANNEL,
    CONFIGURATION,
    GENESIS,
    MSP_ID,
    TIME,
    Request,
    name_of,
    record,
    seed_of,
    writing,
)
from support.verifier import merkle
from support.verifier.records import CLIENT, ENROLMENT, ISSUER, REVOCATION, ROLLUP, WITNESS
from support.verifier.seal import ROLLUP as ROLLED
from support.verifier.strict import at, sha384
from support.wire import field

EXPIRES = TIME + 86400
START = [["configuration"], ["enrol issuer", "enrol alice"]]
ROLLED_UP = ["first", "second", "third"]
WHOLE_STORY = [
    *START,
    ["inline", "!unsealed", *ROLLED_UP],
    ["roll up", "revoke alice from 4"],
]
# alice's key is also enrolled to CAROL. These are the subjects of later certificates.
CAROL = "carol,OU=client+OU=org1"
SUBJECTS = {
    "units apart": "carol,OU=client,OU=org1",
    "units swapped": "carol,OU=org1,OU=client",
    "printable strings": "=carol,OU=org1,OU=client",
    "another case": "Carol,OU=client+OU=org1",
    "a unit less": "carol,OU=client",
}
# The blocks that follow START; the counts of verified, classical and pending; the findings.
LEDGERS = {
    "whole story": (WHOLE_STORY[2:], (4, 0, 0), []),
    "no seal is due": ([["read", "elsewhere", "exempt", "!unsealed"]], (0, 0, 0), []),
    "a seal is due": (
        [["unsealed"], ["indirect"], ["event"]],
        (0, 0, 0),
        [("missing_seal", 2), ("missing_seal", 3), ("missing_seal", 4)],
    ),
    "spoilt seals": (
        [["changed"], ["trailing"], ["seal of version 2"], ["inline"], ["inline"]],
        (1, 0, 0),
        [("bad_signature", 2), ("invalid_seal", 3), ("invalid_seal", 4), ("duplicate_tx_id", 6)],
    ),
    "wrong keys": (
        [["as bob"], ["expired"], ["enrol ecdsa", "classical"], ["classical elsewhere"]],
        (0, 1, 0),
        [("wrong_identity", 2), ("expired_key", 3), ("forbidden_algorithm", 4)],
    ),
    "names are compared by meaning": (
        [["enrol carol", *list(SUBJECTS)[:3]], ["another case"], ["a unit less"]],
        (3, 0, 0),
        [("wrong_identity", 3), ("wrong_identity", 4)],
    ),
    "enrolments that do not count": (
        [["!enrol ecdsa", "enrol ecdsa for another channel", "classical"]],
        (0, 0, 0),
        [("unknown_key", 2)],
    ),
    "a revocation counts in an invalid call, and reaches back": (
        [["read"], ["read again"], ["inline"], ["!revoke alice from 4"]],
        (0, 0, 0),
        [("revoked_key", 4)],
    ),
    "a revocation posted through another chaincode": (
        [["read"], ["revoke alice indirectly"], ["inline"]],
        (0, 0, 0),
        [("revoked_key", 4)],
    ),
    "a revoked issuer's enrolment is void": (
        [["inline"], ["revoke issuer from 1"]],
        (0, 0, 0),
        [("revoked_key", 2)],
    ),
    "a revoked issuer's revocation is void": (
        [["read"], ["revoke alice from 4"], ["inline"], ["revoke issuer from 3"]],
        (1, 0, 0),
        [],
    ),
    "pending, and overdue": (
        [["first"], ["second"], ["read"], ["read again"]],
        (0, 0, 1),
        [("overdue_seal", 2)],
    ),
    "a roll-up before its seals": ([["roll up"], ROLLED_UP], (3, 0, 0), []),
    "a forged roll-up": ([["first"], ["forge a roll-up"]], (0, 0, 1), [("forged_rollup", 3)]),
    "a gap in a series": ([["roll up again"]], (0, 0, 0), [("rollup_gap", 2)]),
    "a roll-up after the revocation": (
        [["first"], ["revoke alice from 4"], ["roll up"]],
        (0, 0, 1),
        [("revoked_rollup", 4)],
    ),
    "junk, and a new kind": ([["post junk", "post a new kind", "inline"]], (1, 0, 0), []),
    "a revocation of version 2": ([["revoke in version 2"]], (0, 0, 0), [("newer_record", 2)]),
}


def trust_file(root):
    pem = textwrap.wrap(base64.b64encode(root.der).decode(), 64)
    pem = ["-----BEGIN PUBLIC KEY-----", *pem, "-----END PUBLIC KEY-----"]
    lines = [
        *("version: 1", f"channel: {CHANNEL}", f'genesis: "{GENESIS.hex()}"'),
        *("rollup_deadline_blocks: 2", "rules:", "  - chaincode: asset", "    exempt:"),
        f"      - {{msp_id: {MSP_ID}, subject: CN=batch}}",
        *("roots:", f"  - msp_id: {MSP_ID}", "    public_key: |"),
        *(f"      {line}" for line in pem),
    ]
    return "\n".join(lines) + "\n"


def sealed_requests(keys):
    alice = keys["alice"]
    rolled = {name: Request(name).sealed(alice, ROLLED) for name in ROLLED_UP}
    return rolled | {"inline": Request("inline").sealed(alice)}


def rollup(key, number, previous, digests):
    terms = (seed_of("series")[:16], number, previous, len(digests), merkle.root(digests))
    return record(ROLLUP, key, *terms, attachment=b"".join(digests))


def good_records(keys):
    root, issuer, alice = keys["root"], keys["issuer"], keys["alice"]
    names = (name_of("alice").public_bytes(), name_of("ca").public_bytes())
    requests = sealed_requests(keys)
    return {
        "issuer": record(ENROLMENT, root, issuer.der, ISSUER, EXPIRES),
        "alice": record(ENROLMENT, issuer, alice.der, CLIENT, EXPIRES, *names),
        "witness": record(ENROLMENT, root, keys["witness"].der, WITNESS, EXPIRES),
        "revocation": record(REVOCATION, issuer, alice.id, 4, "retired"),
        "rollup": rollup(alice, 1, b"", [requests[name].digest for name in ROLLED_UP]),
    }


def _posted(keys, records):
    root, issuer, alice = keys["root"], keys["issuer"], keys["alice"]
    names = (name_of("alice").public_bytes(), name_of("ca").public_bytes())
    ecdsa = (keys["ecdsa"].der, CLIENT, EXPIRES, *names)
    carol = (alice.der, CLIENT, EXPIRES, name_of(CAROL).public_bytes(), names[1])
    return {
        "enrol carol": record(ENROLMENT, issuer, *carol),
        "enrol issuer": records["issuer"],
        "enrol alice": records["alice"],
        "enrol ecdsa": record(ENROLMENT, issuer, *ecdsa),
        "enrol ecdsa for another channel": record(ENROLMENT, issuer, *ecdsa, genesis=bytes(32)),
        "revoke alice from 4": records["revocation"],
        "revoke issuer from 1": record(REVOCATION, root, issuer.id, 1),
        "revoke issuer from 3": record(REVOCATION, root, issuer.id, 3),
        "revoke in version 2": record(REVOCATION, issuer, alice.id, 0, "", "news", version=2),
        "post junk": b"\x08\x02" + records["revocation"][2:],
        "post a new kind": record(9, issuer, "news"),
        "roll up": records["rollup"],
        "roll up again": rollup(alice, 2, sha384(at(records["rollup"], 3)), [bytes(48)]),
        "forge a roll-up": records["rollup"][:-48] + bytes(48),
    }


def envelopes(keys, records):
    alice, ecdsa = keys["alice"], keys["ecdsa"]
    changed, trailing = Request("changed").sealed(alice), Request("trailing").sealed(alice, ROLLED)
    changed.input = changed.input.replace(b"linen", b"denim")
    trailing.input += field(5, "more")
    requests = sealed_requests(keys) | {
        "unsealed": Request("unsealed"),
        "elsewhere": Request("elsewhere", chaincode="other"),
        "exempt": Request("exempt", user="batch"),
        "changed": changed,
        "trailing": trailing,
        "seal of version 2": Request("newer").sealed(alice, ROLLED, version=2),
        "as bob": Request("as bob", user="bob").sealed(alice, ROLLED),
        "expired": Request("expired", time=EXPIRES).sealed(alice, ROLLED),
        "classical": Request("classical").sealed(ecdsa),
        "classical elsewhere": Request("classical elsewhere", chaincode="other").sealed(ecdsa),
    }
    requests |= {name: Request(name, user=user).sealed(alice) for name, user in SUBJECTS.items()}
    for name, posted in _posted(keys, records).items():
        requests[name] = Request(name, "put", posted, chaincode="selvage-registry")
    stored = (f"record/{sha384(records['revocation']).hex()}", records["revocation"])
    effects = {
        "read": b"",
        "read again": b"",
        "indirect": writing("asset"),
        "event": field(2, field(1, "asset")),
        "revoke alice indirectly": writing("selvage-registry", *stored),
    }
    made = {name: request.envelope() for name, request in requests.items()}
    for name, effect in effects.items():
        made[name] = Request(name, chaincode="other" if effect else "asset").envelope(effect)
    return {"configuration": CONFIGURATION} | made


def ledgers():
    return {
        name: {
            "blocks": START + blocks,
            **dict(zip(("verified", "classical", "pending"), counts, strict=True)),
            "findings": [{"kind": kind, "block": block} for kind, block in findings],
        }
        for name, (blocks, counts, findings) in LEDGERS.items()
    }
