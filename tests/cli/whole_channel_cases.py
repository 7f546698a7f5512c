"""One ledger under rules on the whole channel, and what each of its envelopes must come to.

Each case has a block to itself. Late records land after them all, from the block `hindsight`.
"""

from contextlib import contextmanager
from dataclasses import dataclass, replace

from support.made_up_ledger import GENESIS, MVCC_READ_CONFLICT
from support.sealed_calls import (
    ENDORSEMENT_CONTEXT,
    ROLLED,
    Identity,
    SealKey,
    effects_of,
    message,
)
from support.sealed_ledger import SealedLedger, posted_signature_of
from support.sealed_updates import (
    REGISTRY,
    SealedUpdate,
    configuration_after,
    namespace_of,
    storing,
)
from support.verifier.records import CLIENT, ENDORSER
from support.verifier.signatures import ECDSA
from support.wire import field, one

BAD_WRITE, UNGATED = "bad_registry_write", "ungated_envelope"
READ_ONLY = field(1, namespace_of({"key": b""}, {}, "asset"))
A_VERSION = field(2, message(1))


@dataclass
class Case:
    sent: object  # a SealedCall, a SealedUpdate, or the bytes of an envelope
    verdict: str | None  # a class, or a finding; None for an invalid envelope without one
    block: int
    valid: bool


def unsealed(identity):
    return replace(identity, key=None)


class Cases(SealedLedger):
    def __init__(self, folder):
        super().__init__(folder)
        self.cases, self._later, self._last, self.trust["rules"] = {}, [], [], []
        self.alice, self.peer = self.client("alice"), self.endorser("peer")
        self.admins = [self.client("admin", f"Org{n}MSP") for n in (1, 2)]
        with self.rule():
            for part in (self._namespaces, self._puts, self._forged_puts, self._updates):
                part()
            for part in (self._forged_updates, self._signers, self._standing, self._postings):
                part()
            self.invalid("an unsealed invalid call without gates", self.call(self.alice), None)
            first = len(self.blocks)
            self._gated()
            self.trust["gates"] = {"from_block": first, "to_block": len(self.blocks) - 1}
            self.invalid("an unsealed invalid call after the gates", self.call(self.alice), None)
        self._excuses()
        self._levels()
        self.hindsight = len(self.blocks)
        self.put(self._later)
        self.put(self._last)

    @contextmanager
    def rule(self, **terms):
        first = len(self.blocks)
        yield
        blocks = {"from_block": first, "to_block": len(self.blocks) - 1}
        self.trust["rules"].append({"whole_channel": True} | blocks | terms)

    def expect(self, name, sent, verdict, code=0):
        assert name not in self.cases
        self.cases[name] = Case(sent, verdict, len(self.blocks), not code)
        as_committed = "configuration" if isinstance(sent, SealedUpdate) else "envelope"
        self.add(getattr(sent, as_committed, sent), code=code)
        return sent

    def invalid(self, name, sent, verdict):
        return self.expect(name, sent, verdict, MVCC_READ_CONFLICT)

    def sealed(self, *args, **options):
        return self.call(self.alice, *args, **options).endorse(self.peer).seal()

    def update(self, *administrators, by=None):
        return SealedUpdate(GENESIS, by or self.alice).sign(*(administrators or self.admins))

    def posting(self, *records, stored=None, change=None, chaincode=REGISTRY, **more):
        """`change` is given the reads and the writes that store `stored`, by default them all."""
        call = self.call(self.alice, chaincode, ("put", *records))
        reads, writes = storing(call.tx_id, *(records if stored is None else stored))
        if change:
            change(reads, writes)
        call.effects = field(1, namespace_of(reads, writes, **more))
        return call

    def _namespaces(self):
        for name in ("asset", "never-named", "_lifecycle"):
            self.expect(f"sealed in {name}", self.sealed(name), "verified")
            self.expect(f"unsealed in {name}", self.call(self.alice, name), "missing_seal")
        call = self.call(self.alice, "_lifecycle").endorse(unsealed(self.peer)).seal()
        self.expect("a definition with an unsealed endorsement", call, "missing_seal")
        self.expect("an Init call", self.sealed(is_init=True), "verified")
        self.expect("a read", self.call(self.alice, effects=READ_ONLY), "unsealed")
        event = self.call(self.alice, effects=field(2, message("asset", 0, "Sold")))
        self.expect("an event alone", event, "missing_seal")
        self.expect("an alias", self.sealed(effects=effects_of(REGISTRY + "\0")), "bad_namespace")
        call = self.call(self.alice, effects=READ_ONLY)
        odd = message(call.payload + field(1, b""), "not a signature")
        self.expect("a read with two headers", odd, "malformed_transaction")

    def _puts(self):
        old, new = self.junk_revocation(), self.enrolment_of(Identity("x", key=SealKey()), CLIENT)
        rollup = self.rollup(self.root, 1)
        self.stored = old
        for name, call in {
            "a put": self.posting(old),
            "a put of several, one of them twice": self.posting(new, self.junk_revocation(), new),
            "a repeat": self.posting(old, stored=[]),
            "a repeat beside a new record": self.posting(old, new, stored=[new]),
            "a put with a roll-up": self.posting(rollup, new, stored=[new]),
            "a put through another chaincode": self.posting(new, chaincode="relay"),
        }.items():
            self.expect(name, call, "unsealed")
        self.expect("a sealed put", self.posting(new).seal(), "verified")
        call = self.posting(new)
        call.effects = field(1, one(call.effects, 1) + one(effects_of(), 1))
        self.expect("a put that also writes elsewhere", call, "missing_seal")

    def _forged_puts(self):
        new, other = self.junk_revocation(), self.stored
        record, index, _ = storing("id", new)[1]
        old_record, old_index, _ = storing("id", other)[1]

        def writing(key, rest):
            return self.posting(new, change=lambda _, writes: writes.update({key: rest}))

        def without(*keys):
            return self.posting(new, change=lambda _, writes: [writes.pop(key) for key in keys])

        def reading(rest):
            return self.posting(new, change=lambda reads, _: reads.update({record: rest}))

        event, twice, hidden = (self.posting(new) for _ in range(3))
        event.effects += field(2, message(REGISTRY, 0, "Stored"))
        twice.effects = field(1, one(twice.effects, 1) * 2)
        deleting = namespace_of({}, {old_record: field(2, 1)})
        hidden.effects = field(1, namespace_of({}, {}) + deleting)
        collection = field(3, message("secrets", 0, bytes(32)))
        for name, call in {
            "a deleted revocation": writing(old_record, field(2, 1)),
            "a delete that has the right value": writing(record, field(2, 1) + field(3, new)),
            "a record that is emptied": writing(old_record, b""),
            "an overwritten record": writing(old_record, field(3, new)),
            "an overwritten index": writing(old_index, field(3, "0" * 64)),
            "an index with another id": writing(index, field(3, "0" * 64)),
            "a head with another id": writing("head", field(3, "0" * 64)),
            "an index of another kind": writing(index.replace("/02/", "/01/"), field(3, "0")),
            "another key": writing("key", field(3, "value")),
            "a write with two keys": writing(record, field(3, new) + field(1, old_record)),
            "a write with two values": writing(record, field(3, new) + field(3, "junk")),
            "a record that is no argument": self.posting(new, stored=[new, other]),
            "a stored roll-up": self.posting(self.rollup(self.root, 1)),
            "a record that is kept out of the index": without(index),
            "a record that leaves the head": without("head"),
            "an index without its record": without(record),
            "a head alone": without(record, index),
            "an old record with a new date": reading(A_VERSION),
            "a record that is read in block 0": reading(field(2, b"")),
            "a record that is not looked for": self.posting(new, change=lambda r, _: r.clear()),
            "an event of the registry": event,
            "a policy for a key": self.posting(new, more=field(4, message("head"))),
            "private data": self.posting(new, collections=collection),
            "the namespace twice": twice,
            "a delete behind an empty namespace": hidden,
            "a sealed delete": writing(old_record, field(2, 1)).endorse(self.peer).seal(),
            "a delete through another chaincode": self.sealed(effects=field(1, deleting)),
        }.items():
            self.expect(name, call, BAD_WRITE)
        padded = self.posting(new, more=b"\x9a\x00\x02\x10\x01")
        self.expect("a write under a padded tag", padded, "malformed_transaction")

    def _updates(self):
        first, second = self.admins
        self.sound = self.expect("an update", self.update().seal(), "verified")
        self.expect("a replayed update", self.sound, "replayed_update")
        own = self.update(second, unsealed(first), by=first).seal()
        self.expect("the submitter's own signature", own, "verified")
        both = self.update(first, second, unsealed(first), by=first).seal()
        self.expect("the submitter's own, with a seal and without", both, "verified")
        self.expect("one administrator twice", self.update(first, first).seal(), "verified")
        self.expect("64 signatures", self.update(*[unsealed(self.alice)] * 64).seal(), "verified")
        self.expect("an update that awaits a roll-up", self.update().seal(ROLLED), "pending")
        rolled = self.expect("a rolled-up update", self.update().seal(ROLLED), "verified")
        self._later.append(self.roll_up(self.alice, [rolled.transaction_seal]))

        # Its payload ends in a creator, so a call can have the payload's SHA-256 for its id.
        bait = self.update()
        bait.ending = field(9, self.alice.creator)
        self.expect("an update that looks like a nonce", bait.seal(), "verified")
        nonce = bait.payload.removesuffix(self.alice.creator)
        self.expect("a call with that nonce", self.sealed(nonce=nonce), "verified")

    def _forged_updates(self):
        first, second = self.admins
        changed, moved, swapped, foreign, junk, own_junk = (self.update() for _ in range(6))
        changed.update += field(4, "more")
        moved.signatures[1] = self.sound.signatures[1]
        swapped.signatures[0] = (swapped.signatures[0][0], swapped.signatures[1][1])
        foreign.genesis = bytes(32)
        foreign.sign(first).genesis = GENESIS
        junk.signatures[0] = (junk.signatures[0][0], b"junk")
        own_junk.signatures.append((message(self.alice.creator), b"junk"))
        unreadable = self.update()
        unreadable.signatures.append((message(first.creator) * 2, b""))
        stripped = self.update().seal()
        del stripped.signatures[1]
        self.expect("an update without a transaction seal", self.update(), "missing_seal")
        self.expect("a signature that is taken off", stripped, "bad_signature")
        for name, (update, verdict) in {
            "an unsealed signature": (self.update(first, unsealed(second)), "missing_seal"),
            "a changed update": (changed, "bad_signature"),
            "a seal from another update": (moved, "bad_signature"),
            "another administrator's seal": (swapped, "unknown_key"),
            "a seal for another ledger": (foreign, "bad_signature"),
            "an endorsement's seal": (
                self.update().sign(first, context=ENDORSEMENT_CONTEXT),
                "bad_signature",
            ),
            "a seal in roll-up mode": (self.update().sign(first, mode=ROLLED), "invalid_seal"),
            "a seal with transient data": (
                self.update().sign(first, transient=bytes(48)),
                "invalid_seal",
            ),
            "junk for a seal": (junk, "invalid_seal"),
            "junk for the submitter's seal": (own_junk, "invalid_seal"),
            "a signature with two creators": (unreadable, "invalid_seal"),
            "65 signatures": (self.update(*[unsealed(self.alice)] * 65), "invalid_seal"),
        }.items():
            self.expect(name, update.seal(), verdict)

        elsewhere, sent_elsewhere = self.update(), SealedUpdate(GENESIS, self.alice, "other")
        elsewhere.update = message("other")
        for name, last_update in {
            "no last update": b"",
            "junk for a last update": b"junk",
            "a call for a last update": self.sealed().envelope,
            "a configuration for a last update": self.sound.configuration,
            "an update of another channel": elsewhere.seal().envelope,
            "an update that was sent to another channel": sent_elsewhere.seal().envelope,
        }.items():
            self.expect(name, configuration_after(last_update), "malformed_transaction")
        self.expect("a bare update", self.update().seal().envelope, "malformed_transaction")
        astray = configuration_after(self.update().seal().envelope, "other")
        self.expect("a configuration of another channel", astray, "wrong_channel")
        self.invalid(
            "a configuration that is marked invalid", self.update(), "malformed_transaction"
        )

    def _signers(self):
        first = self.admins[0]
        renewed, spare = replace(first, serial=2), self.client("admin")
        alias = replace(first, name="alias")
        self.put([self.enrolment_of(alias, CLIENT)])
        for name, update in {
            "two certificates under one key": self.update(first, renewed),
            "two names under one key": self.update(first, alias),
            "two keys of one identity": self.update(first, replace(spare, serial=2)),
            "the submitter after itself": self.update(renewed, unsealed(first), by=first),
            "the submitter before itself": self.update(unsealed(first), renewed, by=first),
        }.items():
            self.expect(name, update.seal(), "duplicate_signer")
        for name, (signer, verdict) in {
            "the submitter's other certificate": (
                replace(self.alice, key=None, serial=2),
                "missing_seal",
            ),
            "an endorser for an administrator": (self.peer, "unknown_key"),
            "an administrator of version 1": (self.client("old", version=1), "unknown_key"),
            "a client's key for an administrator": (
                replace(first, key=self.alice.key),
                "wrong_identity",
            ),
            "other attributes": (replace(first, attributes=b"{}"), "wrong_identity"),
            "a classical administrator": (
                self.client("weak", algorithm=ECDSA),
                "forbidden_algorithm",
            ),
        }.items():
            self.expect(name, self.update(signer).seal(), verdict)

    def _standing(self):
        gone, expired = self.client("gone", "Org2MSP"), self.client("expired", expires=1)
        self.expect("an expired administrator", self.update(expired).seal(), "expired_key")
        self.expect("before a revocation", self.update(gone).seal(), "verified")
        self._later.append(self.revocation_of(gone, len(self.blocks)))
        self.expect(
            "an administrator who is revoked later", self.update(gone).seal(), "revoked_key"
        )
        own = self.update(unsealed(gone), by=gone).seal()
        self.expect("a submitter who is revoked later", own, "revoked_key")

    def _postings(self):
        def rolled(name, verdict, client=self.alice):
            call = self.call(client).endorse(self.peer).seal(ROLLED)
            return self.expect(name, call, verdict).transaction_seal

        def post(seal, by=self.alice, **options):
            return posted_signature_of(by, seal, **options)

        self._later.append(post(rolled("a posted signature", "verified")))
        self.put([post(rolled("posted in an invalid call", "verified"))], MVCC_READ_CONFLICT)
        seal = rolled("posted twice, and rolled up", "verified")
        self.put(
            [post(seal), post(seal), self.roll_up(self.alice, [seal], series=seal.digest[:16])]
        )
        self._later.append(post(seal))
        call = self.call(self.alice).endorse(self.peer, mode=ROLLED).seal(ROLLED)
        self.put([post(call.transaction_seal), post(*call.endorsement_seals, self.peer, kind=2)])
        self.expect("both posted before their call", call, "verified")

        forged = replace(rolled("a forged posting", "pending"), signature=seal.signature)
        self._later += [
            post(forged),
            post(rolled("posted as another kind", "pending"), kind=2),
            post(rolled("posted as no kind", "pending"), kind=3),
            post(rolled("posted in another key's name", "pending"), self.admins[0]),
            post(rolled("posted for another ledger", "pending"), genesis=bytes(32)),
            post(rolled("posted with an attachment", "pending")) + field(5, "more"),
        ]
        squatter = replace(self.alice, msp_id="Org3MSP")
        self.put([self.enrolment_of(squatter, ENDORSER)])
        self._later.append(post(rolled("posted in another organisation", "pending"), squatter))
        gone = self.client("leaver")
        timely, late = rolled("posted in time", "verified", gone), rolled("late", "pending", gone)
        self.put([post(timely, gone)])
        self._later += [post(late, gone), post(timely, gone)]
        self._last.append(self.revocation_of(gone, len(self.blocks)))

    def _gated(self):
        def read():
            return self.call(self.alice, effects=READ_ONLY)

        self.expect("a gated read", read(), "missing_seal")
        self.expect("a sealed read", read().endorse(self.peer).seal(), "verified")
        self.expect(
            "a read's unsealed endorsement",
            read().endorse(unsealed(self.peer)).seal(),
            "missing_seal",
        )
        new = self.junk_revocation()
        self.expect("a gated put", self.posting(new), "unsealed")
        self.expect("a gated repeat", self.posting(new, stored=[]), "unsealed")
        self.expect(
            "a gated get", self.call(self.alice, REGISTRY, ["get"], effects=b""), "missing_seal"
        )
        relayed = self.posting(new, chaincode="relay")
        self.expect("a gated put through another chaincode", relayed, "missing_seal")

        rolled = self.call(self.alice).endorse(self.peer).seal(ROLLED)
        self.expect("rolled up in an invalid call", rolled, "verified")
        self.put([self.roll_up(self.alice, [rolled.transaction_seal])], MVCC_READ_CONFLICT)

        gone = self.client("in flight")
        self.put([self.revocation_of(gone, 1)])
        for name, sent in {
            "a conflict": self.sealed(),
            "a resubmission": self.cases["sealed in asset"].sent,
            "a conflict in roll-up mode": self.call(self.alice).endorse(self.peer).seal(ROLLED),
            "a conflict of a revoked key": self.call(gone).endorse(self.peer).seal(),
            "a put that lost a race": self.posting(new),
            "an unendorsed put": self.call(self.alice, REGISTRY, ("put", new), effects=b""),
            "a sealed update among calls": self.update().seal().envelope,
        }.items():
            self.invalid(name, sent, None)

        changed, unanswered, misnamed = self.sealed(), read(), read()
        changed.effects = effects_of(value="nylon")
        unanswered.proposal_hash = bytes(32)
        misnamed.signature_header = message(self.alice.creator, "another nonce")
        unknown = message(message(message(message(9, 0, 0, "mychannel")), "data"), "signature")
        for name, sent in {
            "an unsealed invalid call": self.call(self.alice),
            "an invalid read": read(),
            "an invalid call with changed results": changed,
            "an invalid call that nobody endorsed": self.call(self.alice).seal(),
            "an invalid call with another answer": unanswered.endorse(self.peer).seal(),
            "an invalid call with a false id": misnamed.endorse(self.peer).seal(),
            "an invalid call of another channel": self.sealed(channel="other"),
            "an invalid call with an alias": self.sealed(effects=effects_of("asset\0")),
            "an invalid put without its head": self.posting(new, change=lambda _, w: w.pop("head")),
            "an unsealed update among calls": self.update().envelope,
            "an envelope of an unknown type": unknown,
            "an envelope of junk": message("junk", "signature"),
        }.items():
            self.invalid(name, sent, UNGATED)

    def _excuses(self):
        first, second = self.admins
        batch, outsider = Identity("batch"), Identity("admin", "Org3MSP")
        weak = self.client("batch", algorithm=ECDSA)
        exempt = [{"msp_id": "Org1MSP", "subject": "CN=batch"}]
        with self.rule(msp_ids=["Org1MSP", "Org2MSP"], exempt=exempt):
            for label, who in (("exempt", batch), ("unlisted", outsider)):
                self.expect(f"an {label} caller", self.call(who), "unsealed")
                self.expect(f"an {label} signer", self.update(first, who).seal(), "verified")
                self.expect(f"an {label} signer alone", self.update(who, by=who), "unsealed")
                self.expect(f"an {label} submitter", self.update(by=who), "missing_seal")
                call = self.call(who, effects=effects_of(REGISTRY))
                self.expect(f"an {label} write in the registry", call, BAD_WRITE)
            sealed = self.update(unsealed(second), by=self.client("clerk", "Org3MSP")).seal()
            self.expect("an unlisted submitter who seals", sealed, "missing_seal")
        with self.rule(seals="transactions", exempt=exempt):
            for label, who, verdict in (
                ("", batch, "missing_seal"),
                (" classical", weak, "forbidden_algorithm"),
            ):
                hiding = self.update(unsealed(first), by=who)
                hiding.signatures.append((message(first.creator) * 2, b""))
                hiding = hiding.seal() if who.key else hiding
                self.expect(f"an exempt{label} submitter hides the signers", hiding, verdict)
        with self.rule(endorser_msp_ids=["Org1MSP"]):
            update = self.update(unsealed(second)).seal()
            self.expect("an administrator whose peers are excused", update, "missing_seal")

    def _levels(self):
        def bare():
            return self.update(*map(unsealed, self.admins))

        self.expect("an update without a rule", bare(), "unsealed")
        forged = self.call(self.alice, effects=effects_of(REGISTRY))
        self.expect("a write in the registry without a rule", forged, "unsealed")
        with self.rule(seals="requests"):
            self.expect("an update under requests", bare(), "unsealed")
            self.expect("no last update under requests", configuration_after(b""), "unsealed")
            self.expect("a request seal", self.call(self.alice, "any").seal_request(), "verified")
            self.expect("no request seal", self.call(self.alice, "any"), "missing_seal")
            forged = self.call(self.alice, effects=effects_of(REGISTRY)).seal_request()
            self.expect("a write in the registry under requests", forged, BAD_WRITE)
        with self.rule(seals="transactions"):
            self.expect("an update under transactions", bare().seal(), "verified")
            self.expect("an unsealed update under transactions", bare(), "missing_seal")
        with self.rule(), self.rule(seals="requests", algorithms=["ml-dsa-87"]):
            self.expect(
                "a rule on requests has no say in an update", self.update().seal(), "verified"
            )
