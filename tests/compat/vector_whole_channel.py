"""The vectors' member `whole_channel`: configurations, the registry, gates and posted signatures.
What each ledger and receipt must come to is stated here, not computed."""

from dataclasses import replace

import yaml

from compat.vector_endorsed import START, Cast, ledgers_of, steps_of
from compat.vector_parts import CHANNEL, CONFIGURATION, GENESIS, TIME, block_file, seed_of
from support.made_up_witness import MadeUpWitness
from support.sealed_calls import ROLLED, message
from support.sealed_ledger import posted_signature_of, record_by
from support.sealed_updates import (
    REGISTRY,
    SealedUpdate,
    configuration_after,
    namespace_of,
    storing,
)
from support.verifier.ledger import Audit
from support.verifier.records import CLIENT, ENDORSER, REVOCATION, WITNESS
from support.verifier.trust import Trust
from support.wire import field

BAD_WRITE, GATES_FROM = "bad_registry_write", 3
STORY = [["update"], ["init", "rolled up", "!init"], ["!post"], ["revoke bob from 5"]]
# The blocks that follow START; the counts of verified and pending; the findings.
LEDGERS = {
    "story": (STORY, (3, 0), []),
    "every namespace": ([["unsealed definition"]], (0, 0), [("missing_seal", 2)]),
    "a read needs seals only within gates": (
        [["read"], ["read again"]],
        (0, 0),
        [("missing_seal", 3)],
    ),
    "invalid envelopes": (
        [["!read"], ["!read again"], ["!rolled up", "!revoke bob from 5"]],
        (0, 0),
        [("ungated_envelope", 3)],
    ),
    "forged writes in the registry": (
        [["delete"], ["store without the index"], ["store again"]],
        (0, 0),
        [(BAD_WRITE, 2), (BAD_WRITE, 3), (BAD_WRITE, 4)],
    ),
    "spoilt updates": (
        [["unsealed signature"], ["changed update"], ["two certificates"], ["no update"]],
        (0, 0),
        [
            *(("missing_seal", 2), ("bad_signature", 3)),
            *(("duplicate_signer", 4), ("malformed_transaction", 5)),
        ],
    ),
    "a replayed update": ([["update"], ["update"]], (1, 0), [("replayed_update", 3)]),
    "a configuration that is marked invalid": (
        [["!update"]],
        (0, 0),
        [("malformed_transaction", 2)],
    ),
    "an administrator's revocation reaches back": (
        [["update"], ["revoke bob from 2"]],
        (0, 0),
        [("revoked_key", 2)],
    ),
    "a signature that is posted as another kind": ([["rolled up"], ["mispost"]], (0, 1), []),
}


def _update(cast, name, *administrators):
    made = SealedUpdate(GENESIS, cast.alice, CHANNEL, seed_of(f"nonce of {name}")[:24], TIME)
    return made.sign(*administrators)


def _updates(cast):
    bob, own = cast.bob, replace(cast.alice, key=None)
    signers = {
        "update": [bob, own],
        "unsealed signature": [replace(bob, key=None)],
        "changed update": [bob],
        "two certificates": [replace(cast.alice, serial=2), own],
    }
    updates = {name: _update(cast, name, *each) for name, each in signers.items()}
    updates["changed update"].update += field(4, "more")
    return {name: each.seal() for name, each in updates.items()}


def _calls(cast):
    def put(name, *records, stored=()):
        call = cast.call(name, REGISTRY, ("put", *records))
        reads, writes = storing(call.tx_id, *stored)
        changes.get(name, lambda *_: None)(reads, writes)
        call.effects = field(1, namespace_of(reads, writes))

    cast.call("init", is_init=True).endorse(cast.one).seal()
    rolled = cast.call("rolled up").endorse(cast.one).seal(ROLLED).transaction_seal
    cast.call("unsealed definition", "_lifecycle")
    for name in ("read", "read again"):
        cast.call(name, effects=b"")

    early, late = (
        record_by(cast.roots[0], REVOCATION, cast.bob.key.id, block, genesis=GENESIS)
        for block in (2, 5)
    )
    record, index, _ = storing("id", late)[1]
    changes = {
        "delete": lambda _, writes: writes.update({record: field(2, 1)}),
        "store without the index": lambda _, writes: writes.pop(index),
        "store again": lambda reads, _: reads.update({record: field(2, message(1))}),
    }
    holders = ((cast.alice, CLIENT), (cast.bob, CLIENT), (cast.one, ENDORSER))
    put("enrol", *(cast.enrolment(*each) for each in holders))
    put("revoke bob from 2", early)
    for name in ("revoke bob from 5", "store without the index", "store again"):
        put(name, late, stored=[late])
    put("delete", late)
    posted = posted_signature_of(cast.alice, rolled, genesis=GENESIS)
    put("post", posted)
    put("mispost", posted_signature_of(cast.alice, rolled, 2, GENESIS))
    return posted


def whole_channel(keys):
    cast = Cast(keys)
    posted, updates = _calls(cast), _updates(cast)
    terms = {"gates": {"from_block": GATES_FROM}, "rules": [{"whole_channel": True}]}
    trust = yaml.safe_dump(yaml.safe_load(cast.trust_file()) | terms, sort_keys=False)
    envelopes = {"configuration": CONFIGURATION, "no update": configuration_after(b"", CHANNEL)}
    envelopes |= {name: call.envelope for name, call in cast.calls.items()}
    envelopes |= {name: update.configuration for name, update in updates.items()}
    audit = Audit(Trust(trust), block_file(START + STORY, envelopes))
    witness = MadeUpWitness(audit, cast.witness, cast.enrolment(cast.witness, WITNESS), TIME + 60)

    init, rolled, update = cast.calls["init"], cast.calls["rolled up"], updates["update"]
    header, seal = update.signatures[0]
    headers = {name: getattr(init, name) for name in ("channel_header", "signature_header")}
    return {
        "genesis": GENESIS,
        "configuration_seal": steps_of(seal, update=update.update, signature_header=header),
        "transaction_seal": steps_of(
            init.transaction_seal, payload=init.payload, **headers, function=init.function
        )
        | {"init": b"init"},
        "update_id": update.tx_id,
        "trust": trust,
        "records": {"posted signature": posted},
        "envelopes": envelopes,
        "ledgers": ledgers_of(LEDGERS),
        "checkpoint": witness.checkpoint(),
        "receipts": {
            "rolled up": {"valid": True, "receipt": witness.receipt(rolled), "tx_id": rolled.tx_id}
        },
    }
