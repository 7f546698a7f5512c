"""The vectors' ledgers. What each must come to is stated here, not computed."""

import base64
import textwrap
from itertools import product

from compat.vector_parts import (
    CHANNEL,
    CONFIGURATION,
    GENESIS,
    MSP_ID,
    TIME,
    Request,
    creator_of,
    message,
    name_of,
    record,
    seed_of,
    writing,
)
from support.verifier import merkle
from support.verifier.records import CLIENT, ENROLMENT, ISSUER, REVOCATION, ROLLUP, WITNESS
from support.verifier.seal import INLINE
from support.verifier.seal import ROLLUP as ROLLED
from support.verifier.strict import at, pieces, sha384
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
ALIASES = ["asset\0", "asset$$pdeals", "asset$$hdeals", "$asset", ".asset", "", "asset_"]
# How a creator's PEM is changed, so that it still has alice's certificate or so that it has not.
SAME_PEM = {
    "no label": lambda pem: pem.replace(b"CERTIFICATE", b""),
    "a header line": lambda pem: pem.replace(b"-----\n", b"-----\nNote: any\n\n", 1),
    "CR LF": lambda pem: pem.replace(b"\n", b" \r\n"),
    "after a broken block": lambda pem: b"text\n-----BEGIN A-----\n!\n-----END A-----\n" + pem,
    "before bob's": lambda pem: pem + at(creator_of("bob"), 2),
}
OTHER_PEM = {
    "after bob's": lambda pem: at(creator_of("bob"), 2).replace(b"CERTIFICATE", b"KEY") + pem,
    "after another block": lambda pem: b"-----BEGIN A-----\nAAAA\n-----END A-----\n" + pem,
    "a header that may begin a block": lambda pem: (
        pem.replace(b"-----\n", b"-----\nNote: -----BEGIN \n", 1) + pem
    ),
    "labels that differ": lambda pem: pem.replace(b"END CERTIFICATE", b"END KEY"),
}
WHOLE_TAILS = {"a group": b"\x1b\x0a\x00\x1c", "a padded varint": b"\x98\x00\x80\x00"}
BROKEN_TAILS = {"an open group": b"\x1b", "a second signature": b"\x12\x01s"}
# Fabric commits each. Some have a decoy, which writes elsewhere and which Fabric passes over.
ODD_FORMS = [
    "two headers",
    "two transactions",
    "two responses",
    "a response in a group",
    "a wide type",
]
ROTATED = [ROLLED_UP, ["enrol next", "revoke alice from 4"]]
ROTATION = [*START, *ROTATED, ["roll up as next"]]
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
    "a forged roll-up": ([["first"], ["forge a roll-up"]], (0, 0, 1), []),
    "a gap in a series": ([["roll up again"]], (0, 0, 0), [("rollup_gap", 2)]),
    "a roll-up after the revocation": (
        [["first"], ["revoke alice from 4"], ["roll up"]],
        (0, 0, 1),
        [("revoked_rollup", 4)],
    ),
    "rotation": (ROTATION[2:], (3, 0, 0), []),
    "a successor with another post-quantum algorithm": (
        [*ROTATED, ["enrol large", "roll up as large"]],
        (3, 0, 0),
        [],
    ),
    "a classical key succeeds no other": (
        [*ROTATED, ["enrol ecdsa", "roll up as ecdsa"]],
        (0, 0, 3),
        [],
    ),
    "a successor has the same identity": (
        [["first"], ["enrol next to bob", "roll up as next"], ["enrol next"]],
        (0, 0, 1),
        [],
    ),
    "a successor had not expired at the seal's time": (
        [["first"], ["enrol next briefly", "roll up as next"]],
        (0, 0, 1),
        [],
    ),
    "a successor names its predecessor": (
        [*ROTATED, ["roll up as next in version 1", "roll up as next for another key"]],
        (0, 0, 3),
        [],
    ),
    "a successor that is revoked": (
        [*ROTATED, ["roll up as next", "revoke next from 4"]],
        (0, 0, 3),
        [("revoked_rollup", 4)],
    ),
    "a successor proves nothing in advance of its revocation": (
        [["enrol next", "roll up as next"], ["first", "revoke next from 4"], ["second"]],
        (1, 0, 1),
        [],
    ),
    "a successor does not save a seal from after the revocation": (
        [["first"], ROTATED[1], ["second"], ["roll up as next"]],
        (1, 0, 0),
        [("revoked_key", 4)],
    ),
    "roll-ups that prove nothing do not hide one that does": (
        [*ROTATED, ["roll up", "roll up as next", "enrol ecdsa", "roll up as ecdsa"]],
        (3, 0, 0),
        [("revoked_rollup", 4)],
    ),
    "a successor proves again what a revocation reached back to": (
        [ROLLED_UP, ["enrol next"], ["roll up"], ["revoke alice from 4"], ["roll up as next"]],
        (3, 0, 0),
        [("revoked_rollup", 4)],
    ),
    "junk, and a new kind": ([["post junk", "post a new kind", "inline"]], (1, 0, 0), []),
    "a revocation of version 2": ([["revoke in version 2"]], (0, 0, 0), [("newer_record", 2)]),
    "a record of version 2 that is void": (
        [["read"], ["revoke in version 2"], ["revoke issuer from 3"]],
        (0, 0, 0),
        [],
    ),
    "a record of version 2 that is posted again": (
        [["revoke in version 2"], ["!revoke in version 2"], ["revoke issuer from 3"]],
        (0, 0, 0),
        [("newer_record", 2)],
    ),
    "namespaces that no chaincode has": (
        [[f"write to {name!r}"] for name in [*ALIASES, "_lifecycle", "Asset-2_b"]],
        (0, 0, 0),
        [("bad_namespace", block) for block in range(2, 2 + len(ALIASES))],
    ),
    "the hash of private data is a write": ([["private data"]], (0, 0, 0), [("missing_seal", 2)]),
    "an invalid call uses its id up": (
        [["!inline"], ["inline"]],
        (0, 0, 0),
        [("duplicate_tx_id", 3)],
    ),
    "but not within its block": ([["!inline", "inline", "!inline"], ["!inline"]], (1, 0, 0), []),
    "nor an id that it only claims": (
        [["!the id of inline", "!inline on another channel"], ["inline"]],
        (1, 0, 0),
        [],
    ),
    "seals that no rule requires, and no key signed": (
        [["trailing elsewhere", "changed elsewhere", "as bob elsewhere", "expired elsewhere"]],
        (0, 0, 0),
        [],
    ),
    "a claim of roll-up mode that no rule requires": (
        [["rolled elsewhere"], ["read"], ["revoke alice from 4"], ["rolled elsewhere again"]],
        (0, 0, 0),
        [],
    ),
    "a seal that no rule requires, and a key signed": (
        [["signed as bob elsewhere"]],
        (0, 0, 0),
        [("wrong_identity", 2)],
    ),
    "seconds are signed": ([["before 1970"]], (1, 0, 0), []),
    "code 254": ([["?unsealed", "inline"]], (1, 0, 0), []),
    "no codes": ([["no codes", "unsealed"]], (0, 0, 0), []),
    "too many codes": ([["unsealed", "a code more"]], (0, 0, 0), [("bad_validation_codes", 2)]),
    "a revocation counts without a code": (
        [["?revoke alice from 4"], ["read"], ["inline"]],
        (0, 0, 0),
        [("revoked_key", 4)],
    ),
    "what may follow a signature": (
        [[f"!{name}"] for name in WHOLE_TAILS | BROKEN_TAILS] + [["a group again"]],
        (0, 0, 0),
        [("malformed_envelope", 4), ("malformed_envelope", 5)],
    ),
    "odd forms that no rule could cover": (
        [[f"{name}, to other" for name in ODD_FORMS]],
        (0, 0, 0),
        [],
    ),
    "odd forms that a rule covers": (
        [[f"{name}, to asset"] for name in ODD_FORMS],
        (0, 0, 0),
        [("header_mismatch", 2)] + [("malformed_transaction", block) for block in range(3, 7)],
    ),
    "an odd call that is exempt": ([["exempt, with a tail"]], (0, 0, 0), []),
    "an invalid call with a tail uses its id up": (
        [["!first, with a tail"], ["first"]],
        (0, 0, 0),
        [("duplicate_tx_id", 3)],
    ),
    "one that Fabric cannot decode does not": (
        [["!first, with field 0"], ["first"]],
        (0, 0, 1),
        [],
    ),
    "a valid call with a tail does": (
        [["read, with a tail"], ["read"]],
        (0, 0, 0),
        [("duplicate_tx_id", 3)],
    ),
    "a stranded roll-up that is posted again too late": (
        [["first", "!roll up in vain"], ["revoke alice from 4"], ["roll up"]],
        (0, 0, 1),
        [],
    ),
    "a creator's PEM": (
        [list(SAME_PEM), *([name] for name in OTHER_PEM)],
        (len(SAME_PEM), 0, 0),
        [("wrong_identity", block) for block in range(3, 3 + len(OTHER_PEM))],
    ),
    "a put counts whatever its effects": (
        [["!revoke alice with broken effects"], ["read"], ["inline"]],
        (0, 0, 0),
        [("revoked_key", 4)],
    ),
    "a call that is malformed outside its effects posts nothing": (
        [["!revoke alice before a group"], ["read"], ["inline"]],
        (1, 0, 0),
        [],
    ),
    "an issuer gives no key a second role": (
        [["issuer enrols next as witness", "enrol next"], ["by next"]],
        (0, 0, 0),
        [("revoked_key", 3)],
    ),
    "an issuer ends no key by another role": (
        [["issuer enrols alice as witness"], ["inline"]],
        (1, 0, 0),
        [],
    ),
    "a void enrolment gives no role": (
        [
            ["root enrols large as issuer"],
            ["issuer enrols next as witness", "large enrols next"],
            ["by next"],
            ["revoke issuer from 3"],
        ],
        (1, 0, 0),
        [],
    ),
    "a root's role replaces an issuer's from its block": (
        [
            ["enrol large", "by large"],
            ["root enrols large as issuer", "large enrols next"],
            ["by next", "by large again"],
        ],
        (2, 0, 0),
        [("revoked_key", 4)],
    ),
    "a root gives no key a second role": (
        [
            ["root enrols large as client"],
            ["root enrols large as issuer", "large enrols next"],
            ["by next", "by large"],
        ],
        (1, 0, 0),
        [("unknown_key", 4)],
    ),
}
# The key `next` expires at TIME, a minute before the checkpoint of the whole story.
AFTER_CHECKPOINT = {
    "a checkpoint dates the blocks after it": (
        [*WHOLE_STORY[2:], ["enrol next briefly", "under way"], ["backdated"]],
        (5, 0, 0),
        [("expired_key", 5)],
    ),
}
PARTIAL = ("code 254", "no codes", "too many codes", "a revocation counts without a code")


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


def rollup(key, number, previous, digests, predecessor=b""):
    series = seed_of("series" + predecessor.hex())[:16]
    terms = (series, number, previous, len(digests), merkle.root(digests), predecessor)
    version = 2 if predecessor else 1
    return record(ROLLUP, key, *terms, version=version, attachment=b"".join(digests))


def good_records(keys):
    root, issuer, alice = keys["root"], keys["issuer"], keys["alice"]
    names = (name_of("alice").public_bytes(), name_of("ca").public_bytes())
    requests = sealed_requests(keys)
    digests = [requests[name].digest for name in ROLLED_UP]
    return {
        "issuer": record(ENROLMENT, root, issuer.der, ISSUER, EXPIRES),
        "alice": record(ENROLMENT, issuer, alice.der, CLIENT, EXPIRES, *names),
        "witness": record(ENROLMENT, root, keys["witness"].der, WITNESS, EXPIRES),
        "revocation": record(REVOCATION, issuer, alice.id, 4, "retired"),
        "rollup": rollup(alice, 1, b"", digests),
        "next": record(ENROLMENT, issuer, keys["next"].der, CLIENT, EXPIRES, *names),
        "rollup by next": rollup(keys["next"], 1, b"", digests, alice.id),
    }


def _posted(keys, records):
    root, issuer, alice = keys["root"], keys["issuer"], keys["alice"]
    names = (name_of("alice").public_bytes(), name_of("ca").public_bytes())
    ecdsa = (keys["ecdsa"].der, CLIENT, EXPIRES, *names)
    carol = (alice.der, CLIENT, EXPIRES, name_of(CAROL).public_bytes(), names[1])
    large = keys["large"]
    successor, digests = keys["next"], pieces(at(records["rollup"], 5), 48)
    bob = (successor.der, CLIENT, EXPIRES, name_of("bob").public_bytes(), names[1])
    return {
        "enrol next": records["next"],
        "enrol next to bob": record(ENROLMENT, issuer, *bob),
        "enrol next briefly": record(ENROLMENT, issuer, successor.der, CLIENT, TIME, *names),
        "enrol large": record(ENROLMENT, issuer, keys["large"].der, CLIENT, EXPIRES, *names),
        "revoke next from 4": record(REVOCATION, issuer, successor.id, 4),
        "roll up as next": records["rollup by next"],
        "roll up as next in version 1": rollup(successor, 1, b"", digests),
        "roll up as next for another key": rollup(successor, 1, b"", digests, root.id),
        "roll up as large": rollup(keys["large"], 1, b"", digests, alice.id),
        "roll up as ecdsa": rollup(keys["ecdsa"], 1, b"", digests, alice.id),
        "issuer enrols next as witness": record(ENROLMENT, issuer, successor.der, WITNESS, EXPIRES),
        "issuer enrols alice as witness": record(ENROLMENT, issuer, alice.der, WITNESS, EXPIRES),
        "root enrols large as issuer": record(ENROLMENT, root, large.der, ISSUER, EXPIRES),
        "root enrols large as client": record(ENROLMENT, root, large.der, CLIENT, EXPIRES, *names),
        "large enrols next": record(ENROLMENT, large, successor.der, CLIENT, EXPIRES, *names),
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


def _unrequired(alice):
    def elsewhere(name, mode, **options):
        return Request(name, chaincode="other", **options).sealed(alice, mode)

    requests = {
        "trailing elsewhere": elsewhere("junk", ROLLED),
        "changed elsewhere": elsewhere("altered", INLINE),
        "as bob elsewhere": elsewhere("claimed", ROLLED, user="bob"),
        "expired elsewhere": elsewhere("late", ROLLED, time=EXPIRES),
        "rolled elsewhere": elsewhere("unproven", ROLLED),
        "rolled elsewhere again": elsewhere("revoked", ROLLED),
        "signed as bob elsewhere": elsewhere("lent", INLINE, user="bob"),
    }
    requests["trailing elsewhere"].input += field(5, "more")
    changed = requests["changed elsewhere"]
    changed.input = changed.input.replace(b"linen", b"denim")
    return requests


def _odd_form(form, chaincode, key):
    request = Request(f"{form}, to {chaincode}", chaincode="other").sealed(key)
    true, decoy = (
        field(2, field(1, field(2, writing(name))))
        for name in (chaincode, "other" if chaincode == "asset" else "asset")
    )

    def transaction(endorsed, tail=b""):
        action = field(1, field(1, request.input)) + endorsed
        return field(2, field(1, message(request.signature_header + tail, action)))

    request.channel_header += field(1, 2**32 + 3) if form == "a wide type" else b""
    data = {
        "two headers": transaction(true, tail=field(9, "more")),
        "two transactions": transaction(decoy) + transaction(true),
        "two responses": transaction(decoy + true + field(2, field(2, "an endorsement"))),
        "a response in a group": transaction(true + b"\x1b" + decoy + b"\x1c"),
        "a wide type": transaction(true),
    }
    return message(field(1, request.header) + data[form], "not a signature")


def _oddities(records, key):
    """Envelopes that no client would make."""
    revoking = Request("odd", "put", records["revocation"], chaincode="selvage-registry")
    claiming, foreign = Request("claiming"), Request("inline")
    claiming.channel_header = foreign.channel_header
    foreign.channel_header = foreign.channel_header.replace(field(4, CHANNEL), field(4, "other"))
    private = field(1, field(2, message("asset", 0, message("deals", 0, bytes(32)))))
    made = {
        "the id of inline": claiming.envelope(),
        "inline on another channel": foreign.envelope(),
        "private data": Request("private data", chaincode="other").envelope(private),
        "revoke alice with broken effects": revoking.envelope(b"\xff"),
        "revoke alice before a group": revoking.envelope() + WHOLE_TAILS["a group"],
    }
    for form, chaincode in product(ODD_FORMS, ("asset", "other")):
        made[f"{form}, to {chaincode}"] = _odd_form(form, chaincode, key)
    for name, tail in (WHOLE_TAILS | BROKEN_TAILS).items():
        made[name] = Request(name, chaincode="other").envelope() + tail
    made["a group again"] = Request("again", chaincode="other").envelope() + WHOLE_TAILS["a group"]
    for name in [*ALIASES, "_lifecycle", "Asset-2_b"]:
        made[f"write to {name!r}"] = Request(name, chaincode="other").envelope(writing(name))
    return made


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
        "before 1970": Request("before 1970", time=2**64 - 1).sealed(alice),
        "backdated": Request("backdated", time=0).sealed(keys["next"]),
        "under way": Request("under way", time=TIME - 1).sealed(keys["next"]),
        "by next": Request("by next").sealed(keys["next"]),
        "by large": Request("by large").sealed(keys["large"]),
        "by large again": Request("by large again").sealed(keys["large"]),
        "classical": Request("classical").sealed(ecdsa),
        "classical elsewhere": Request("classical elsewhere", chaincode="other").sealed(ecdsa),
    }
    requests |= {name: Request(name, user=user).sealed(alice) for name, user in SUBJECTS.items()}
    for name, change in (SAME_PEM | OTHER_PEM).items():
        requests[name] = Request(name, pem=change).sealed(alice)
    requests |= _unrequired(alice)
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
    for name in ("first", "read", "exempt"):
        made[f"{name}, with a tail"] = made[name] + WHOLE_TAILS["a padded varint"]
    made["first, with field 0"] = made["first"] + b"\x00\x00"
    in_vain = Request("in vain", "put", records["rollup"], chaincode="selvage-registry")
    made["roll up in vain"] = in_vain.envelope()
    return {"configuration": CONFIGURATION} | made | _oddities(records, alice)


def ledgers():
    return {
        name: {
            "blocks": START + blocks,
            **dict(zip(("verified", "classical", "pending"), counts, strict=True)),
            "findings": [{"kind": kind, "block": block} for kind, block in findings],
            "partial": name in PARTIAL,
            "with_checkpoint": name in AFTER_CHECKPOINT,
        }
        for name, (blocks, counts, findings) in (LEDGERS | AFTER_CHECKPOINT).items()
    }
