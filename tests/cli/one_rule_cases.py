"""One ledger of calls with transaction and endorsement seals, and what each must come to.

The calls come first. Most roll-ups and revocations land after them all, from the block `hindsight`.
"""

from dataclasses import dataclass, replace
from itertools import product

from support.made_up_ledger import MVCC_READ_CONFLICT
from support.sealed_calls import (
    ATTRIBUTES_OID,
    INLINE,
    ROLLED,
    Identity,
    SealedCall,
    SealKey,
    attribute_extension,
    der,
    effects_of,
    message,
)
from support.sealed_ledger import DAY_S, SealedLedger
from support.verifier.records import CLIENT, ENDORSER, ISSUER
from support.verifier.signatures import ALGORITHMS, ECDSA
from support.wire import field

CLASSES = ("verified", "classical", "pending", "unsealed", "unchecked")
CLERK, ADMIN = b'{"attrs":{"role":"clerk"}}', b'{"attrs":{"role":"admin"}}'
# The chaincodes, by what their rules ask for. `asset` has a rule on everything.
FREE, REQUESTS, TRANSACTIONS = "free", "requested", "transacted"


@dataclass
class Case:
    call: SealedCall
    verdict: str  # a class, or a finding
    block: int
    by_request: bool  # its request seal is the one that counts


def extensions(*each):
    return der(0xA3, der(0x30, *each))


class Cases(SealedLedger):
    def __init__(self, folder):
        super().__init__(folder)
        self.cases, self._later, self._last, self.late_rollups = {}, [], [], []
        self.trust["rules"] += [
            {"chaincode": REQUESTS},
            {"chaincode": TRANSACTIONS, "seals": "transactions"},
            {"chaincode": "any", "seals": "everything", "algorithms": list(ALGORITHMS)},
        ]
        self.alice = self.client("alice")
        self.peers = [self.endorser("peer", "Org1MSP"), self.endorser("peer", "Org2MSP")]
        for part in (
            *(self._levels, self._junk, self._changes, self._borrowed_seals, self._forms),
            *(self._adoption, self._roles, self._attributes, self._versions, self._upgrades),
            *(self._duplicates, self._many, self._modes, self._successors, self._standing),
            self._algorithms,
        ):
            part()
        self.hindsight = len(self.blocks)
        self.put(self._later)
        self.put(self._last)

    def expect(self, name, call, verdict, by_request=False):
        assert name not in self.cases
        self.cases[name] = Case(call, verdict, len(self.blocks), by_request)
        self.add(call.envelope)
        return call

    def endorsed(self, *peers, client=None, chaincode="asset", mode=INLINE):
        call = self.call(client or self.alice, chaincode)
        return call.endorse(*(peers or self.peers), mode=mode)

    def issuer(self, msp_id="Org1MSP"):
        return self.holder(ISSUER, "issuer", msp_id)

    def _levels(self):
        seals = {
            "no seal": lambda call: call,
            "a request seal": lambda call: call.seal_request(),
            "a transaction seal": lambda call: call.seal(),
            "both seals": lambda call: call.seal_request().seal(),
            "every seal": lambda call: call.endorse(*self.peers).seal(),
            "every seal and a request seal": lambda c: c.seal_request().endorse(*self.peers).seal(),
        }
        good_from = {FREE: 1, REQUESTS: 1, TRANSACTIONS: 2, "asset": 4}
        for (chaincode, first), (n, name) in product(good_from.items(), enumerate(seals)):
            call = seals[name](self.call(self.alice, chaincode))
            lacking = "unsealed" if chaincode == FREE else "missing_seal"
            by_request = first == 1 and bool(call.request_seal)
            verdict = "verified" if n >= first else lacking
            self.expect(f"{name} in {chaincode}", call, verdict, by_request)
        both = effects_of(REQUESTS)[2:] + effects_of("asset")[2:]
        call = self.call(self.alice, REQUESTS, effects=field(1, both)).seal()
        self.expect("the strictest of the chaincodes that it writes", call, "missing_seal")
        for name, args in {"no function": [""], "the longest function": ["f" * 1024]}.items():
            self.expect(name, self.call(self.alice, TRANSACTIONS, args).seal(), "verified")
        call = self.call(self.alice, TRANSACTIONS, is_init=True)
        self.expect("an initialisation", call.seal(), "verified")
        call = self.call(self.alice, TRANSACTIONS, is_init=True)
        call.is_init = False
        self.expect("an initialisation that its signer was not shown", call.seal(), "bad_signature")
        call = self.call(self.alice, TRANSACTIONS, ["f" * 1025])
        call.function = b""
        self.expect("a first argument that is no function", call.seal(), "verified")

    def _junk(self):
        """Whoever passes an envelope on can add to it."""
        mine, other = self.alice.key.id, self.call(self.alice).seal().transaction_seal
        malformed = {
            "bytes": field(1001, "junk") + field(1002, "junk"),
            "an empty field": field(1001, b""),
            "a number": field(1001, 7) + field(1002, 7),
            "two seals": field(1001, bytes(other)) * 2,
        }
        well_formed = {
            "another call's seal": field(1001, bytes(other)),
            "a claim of roll-up mode": field(1001, message(1, mine, ROLLED)),
            "an unknown key": field(1001, message(1, bytes(16), ROLLED)),
        }
        for name, junk in (malformed | well_formed).items():
            for chaincode in (FREE, REQUESTS):
                call = self.call(self.alice, chaincode).seal_request()
                call.tail = junk
                self.expect(f"{name} after a request seal in {chaincode}", call, "verified", True)
            call = self.call(self.alice, REQUESTS).seal_request()
            call.input, call.tail = call.input.replace(b"Create", b"Delete"), junk
            self.expect(f"{name} after a bad request seal", call, "bad_signature", True)
        verdicts = {FREE: "unsealed", REQUESTS: "missing_seal", TRANSACTIONS: "invalid_seal"}
        for (name, junk), chaincode in product(malformed.items(), verdicts):
            call = self.call(self.alice, chaincode)
            call.tail = junk
            self.expect(f"{name} alone in {chaincode}", call, verdicts[chaincode])
        for name, junk in well_formed.items():
            call = self.call(self.alice, FREE)
            call.tail = junk
            self.expect(f"{name} alone in {FREE}", call, "unchecked")
        call = self.call(self.alice, TRANSACTIONS).seal()
        call.tail = field(1002, "junk") + field(1003, 7)
        self.expect("junk where no endorsement seal is due", call, "verified")
        call = self.call(self.alice, TRANSACTIONS).seal_request(key=SealKey()).seal()
        self.expect("a bad request seal where none is due", call, "verified")
        # The work that is done ahead on one seal must not count for the other.
        call = self.call(self.alice, TRANSACTIONS).seal_request().seal()
        call.effects = effects_of(TRANSACTIONS, "nylon")
        self.expect("a good request seal and a bad transaction seal", call, "bad_signature")

    def _changes(self):
        changes = {
            "other writes": lambda call: setattr(call, "effects", effects_of(value="nylon")),
            "another read version": lambda call: setattr(call, "effects", effects_of(version=2)),
        }
        for name, change in changes.items():
            call = self.endorsed().seal()
            change(call)
            self.expect(name, call, "bad_signature")
            call = self.endorsed()
            change(call)
            self.expect(f"{name}, by the client", call.seal(), "bad_signature")
        call = self.endorsed().seal()
        call.endorsements.pop(), call.endorsement_seals.pop()
        self.expect("an endorsement less", call, "bad_signature")
        self.expect(
            "an endorsement more", self.endorsed().seal().endorse(*self.peers), "bad_signature"
        )
        call = self.endorsed()
        call.proposal_hash = call.response[2:34]
        call.input, call.function = call.input.replace(b"Create", b"Delete"), b"Delete"
        self.expect("other arguments, by the client", call.seal(), "wrong_response")
        honest, call = self.endorsed(), self.call(self.alice)
        call.proposal_hash = honest.response[2:34]
        call.endorsements, call.endorsement_seals = honest.endorsements, honest.endorsement_seals
        self.expect("the whole answer to another request", call.seal(), "wrong_response")
        third = Identity("peer", "Org3MSP")
        for place in range(3):
            call = self.endorsed(*self.peers[:place], third, *self.peers[place:])
            self.expect(f"an unsealed endorsement in place {place}", call.seal(), "missing_seal")
        self.expect("no endorsement is sealed", self.endorsed(third).seal(), "missing_seal")
        call = self.endorsed(*self.peers, replace(third, key=SealKey()))
        self.expect("an invented endorsement", call.seal(), "unknown_key")

    def _borrowed_seals(self):
        call = self.endorsed()
        call.endorsement_seals[1] = self.endorsed().endorsement_seals[1]
        self.expect("an endorsement seal of another call", call.seal(), "bad_signature")
        call = self.endorsed()
        call.transaction_seal = self.endorsed().seal().transaction_seal
        self.expect("the transaction seal of another call", call, "bad_signature")
        for kind in ("endorsement", "transaction"):
            call = self.call(self.alice)
            for step, act in (
                ("endorsement", lambda c: c.endorse(*self.peers)),
                ("transaction", SealedCall.seal),
            ):
                call.genesis = bytes(32) if step == kind else self.call(self.alice).genesis
                act(call)
            self.expect(f"the {kind} seal of another channel", call, "bad_signature")
        call = self.endorsed()
        call.endorsement_seals.reverse()
        self.expect("seals in the wrong order", call.seal(), "unknown_key")
        call = self.endorsed(replace(self.peers[0], name="other peer"))
        self.expect("the key of another peer", call.seal(), "wrong_identity")
        call = self.endorsed(self.peers[0])
        call.endorsements = self.endorsed(replace(self.peers[0], serial=2)).endorsements
        self.expect("a seal for another certificate of that peer", call.seal(), "bad_signature")
        call = self.call(self.alice, TRANSACTIONS).seal_request()
        call.transaction_seal = call.request_seal
        self.expect("a request seal as a transaction seal", call, "bad_signature")

    def _forms(self):
        spoilers = {
            "a place too few": lambda seals: seals[:1],
            "a place too many": lambda seals: [*seals, b""],
            "a seal that is cut short": lambda seals: [seals[0], bytes(seals[1])[:-1]],
            "an inline seal without a signature": lambda seals: [seals[0], seals[1].message],
            "a field after the signature": lambda s: [s[0], bytes(s[1]) + field(6, "more")],
            "two signatures": lambda s: [s[0], bytes(s[1]) + field(5, s[1].signature)],
            "a seal of version 2": lambda seals: [seals[0], b"\x08\x02" + bytes(seals[1])[2:]],
        }
        for name, spoil in spoilers.items():
            call = self.endorsed()
            call.endorsement_seals = spoil(call.endorsement_seals)
            self.expect(name, call.seal(), "invalid_seal")
        call = self.endorsed()
        call.endorsements[1] += field(1, self.peers[0].creator)
        self.expect("an endorsement with two endorsers", call.seal(), "invalid_seal")
        call = self.call(self.alice).endorse(*self.peers, transient=bytes(48))
        self.expect("endorsers commit to transient data", call.seal(), "verified")
        call = self.endorsed().seal(transient=bytes(48))
        self.expect("the creator commits to transient data", call, "invalid_seal")
        for verdict, spoil in {"verified": bytes, "bad_signature": lambda s: s[::-1]}.items():
            call = self.endorsed(mode=ROLLED).seal(ROLLED)
            last = call.endorsement_seals[-1]
            last.signature = spoil(last.signature)
            for seal in (call.transaction_seal, *call.endorsement_seals):
                seal.mode = INLINE
            self.expect(f"roll-up mode with its signatures, {verdict}", call, verdict)

    def _adoption(self):
        one, two = self.peers
        bare_one, bare_two = (replace(peer, key=None) for peer in self.peers)
        stranger = Identity("peer", "Org4MSP")

        def require(**terms):
            rule = {"chaincode": "adopted", "seals": "everything", "from_block": len(self.blocks)}
            self.trust["rules"].append(rule | terms)

        def expect(name, verdict, *peers):
            self.expect(name, self.endorsed(*peers, chaincode="adopted").seal(), verdict)

        require(seals="transactions")
        expect("before anyone adopts", "verified", bare_one, bare_two)
        require(endorser_msp_ids=["Org1MSP"])
        expect("the second is excused", "verified", one, bare_two, stranger)
        expect("an excused seal is not judged", "verified", one, replace(two, key=SealKey()))
        expect("everyone is excused", "verified", bare_two)
        expect("the first is not excused", "missing_seal", bare_one, two)
        require(endorser_msp_ids=["Org2MSP"], to_block=len(self.blocks) + 2)
        expect("the second has adopted", "missing_seal", one, bare_two)
        expect("the first is still bound", "missing_seal", bare_one, two)
        expect("both have adopted", "verified", one, two, stranger)
        expect("the second's rule has ended", "verified", one, bare_two)
        require(msp_ids=["Org2MSP"])
        expect("a rule on other creators", "verified", one, bare_two)
        require(exempt=[{"msp_id": "Org1MSP", "subject": "CN=alice"}])
        expect("a rule that exempts the creator", "verified", one, bare_two)
        require()
        expect("an organisation without a root", "unknown_key", one, replace(stranger, key=two.key))

    def _roles(self):
        self.expect("a client endorses", self.endorsed(self.alice).seal(), "unknown_key")
        self.expect("an endorser calls", self.endorsed(client=self.peers[0]).seal(), "unknown_key")
        issuer = self.issuer()
        client, peer = self.client("carol", by=issuer), self.endorser("peer1", by=issuer)
        self.expect("an issuer's keys", self.endorsed(peer, client=client).seal(), "verified")
        self.put([self.enrolment_of(client, ENDORSER, by=issuer)])
        self.expect("a client in a second role", self.endorsed(client).seal(), "revoked_key")

    def _attributes(self):
        clerk, plain = self.client("clerk", attributes=CLERK), self.alice
        own, other = attribute_extension(CLERK), attribute_extension(ADMIN)
        unrelated = der(0x30, der(6, b"\x2a\x03\x63"), der(1, b"\xff"), der(4, b"any"))
        critical = der(0x30, ATTRIBUTES_OID, der(1, b"\xff"), der(4, CLERK))
        # Readers that let an arc be padded take this for the attributes' identifier.
        padded = der(0x30, der(6, b"\x2a\x80" + ATTRIBUTES_OID[3:]), der(4, ADMIN))
        unique_ids = der(0x81, b"\0a") + der(0x82, b"\0b")
        same = {
            "a renewal": replace(clerk, serial=2),
            "attributes among other extensions": replace(clerk, tail=extensions(unrelated, own)),
            "critical attributes": replace(clerk, tail=extensions(critical)),
            "attributes after unique ids": replace(clerk, tail=unique_ids + extensions(own)),
            "no attributes, in version 1": replace(plain, version=1),
        }
        different = {
            "other attributes": replace(clerk, attributes=ADMIN),
            "attributes that are spelt anew": replace(clerk, attributes=CLERK + b" "),
            "missing attributes": replace(clerk, attributes=b""),
            "added attributes": replace(plain, attributes=ADMIN),
            "added attributes after unique ids": replace(plain, tail=unique_ids + extensions(own)),
            "other attributes first": replace(clerk, tail=extensions(other, own)),
            "other attributes last": replace(clerk, tail=extensions(own, other)),
            "the same attributes twice": replace(clerk, tail=extensions(own, own)),
            "empty attributes": replace(plain, tail=extensions(attribute_extension(b""))),
            "attributes in version 1": replace(clerk, version=1),
            "a second list of extensions": replace(clerk, tail=extensions(own) + extensions(other)),
            "attributes cut short": replace(clerk, tail=extensions(own[:-1])),
            "an extension without a value": replace(
                plain, tail=extensions(der(0x30, der(6, b"*")))
            ),
            "attributes under a padded identifier": replace(plain, tail=extensions(padded)),
        }
        for holders, verdict in ((same, "verified"), (different, "wrong_identity")):
            for name, holder in holders.items():
                self.expect(name, self.call(holder, TRANSACTIONS).seal(), verdict)
        call = self.call(different["other attributes"], REQUESTS).seal_request()
        self.expect("other attributes under a request seal", call, "wrong_identity")
        peer = self.endorser("peer2", attributes=CLERK)
        self.expect("an endorser's attributes", self.endorsed(peer).seal(), "verified")
        call = self.endorsed(replace(peer, attributes=ADMIN)).seal()
        self.expect("an endorser's other attributes", call, "wrong_identity")

    def _versions(self):
        old = self.client("old", attributes=CLERK, version=1)
        verdicts = {REQUESTS: "verified", TRANSACTIONS: "unknown_key", "asset": "unknown_key"}
        for chaincode, verdict in verdicts.items():
            call = self.endorsed(client=old, chaincode=chaincode).seal()
            self.expect(f"version 1 in {chaincode}", call, verdict)
        peer = self.endorser("old peer", version=1)
        self.expect("an endorser of version 1", self.endorsed(peer).seal(), "unknown_key")
        peer = self.endorser("nowhere", address="two words")
        self.expect("an endorser without an address", self.endorsed(peer).seal(), "unknown_key")
        for version, verdict in ((1, "unknown_key"), (2, "verified")):
            holder = Identity("stranded", key=SealKey())
            self.put([self.enrolment_of(holder, CLIENT, version=version)], MVCC_READ_CONFLICT)
            call = self.call(holder, REQUESTS).seal()
            self.expect(f"version {version} in an invalid call", call, verdict)

    def _upgrades(self):
        """Keys with an enrolment of each version."""
        # Without attributes, and with the same expiry, the two have one body.
        holder = self.client("upgraded", version=1)
        self.expect("before an upgrade", self.call(holder, TRANSACTIONS).seal(), "unknown_key")
        self.put([self.enrolment_of(holder, CLIENT)])
        self.expect("after an upgrade", self.call(holder, TRANSACTIONS).seal(), "verified")

        uses = {
            "a request": (REQUESTS, CLERK),
            "a request with other attributes": (REQUESTS, ADMIN),
            "a transaction": (TRANSACTIONS, CLERK),
        }
        verdicts = {
            1: ("verified", "revoked_key", "verified"),
            2: ("verified", "verified", "revoked_key"),
        }
        for void, order in product(verdicts, ((1, 2), (2, 1))):
            holder, issuer = Identity("twice", key=SealKey(), attributes=CLERK), self.issuer()
            for version in order:
                by = issuer if version == void else None
                self.put([self.enrolment_of(holder, CLIENT, version=version, by=by)])
            self._later.append(self.revocation_of(issuer, 1))
            for (name, (chaincode, attributes)), verdict in zip(
                uses.items(), verdicts[void], strict=True
            ):
                call = self.call(replace(holder, attributes=attributes), chaincode).seal(ROLLED)
                self._later.append(self.roll_up(holder, [call.transaction_seal]))
                self.expect(f"{name}, versions {order}, {void} void", call, verdict)

    def _duplicates(self):
        peer = self.peers[0]
        second_key, neighbour = self.endorser("peer"), self.endorser("neighbour")
        alias, abroad = replace(peer, name="alias"), replace(peer, msp_id="Org3MSP")
        self.put([self.enrolment_of(each, ENDORSER) for each in (alias, abroad)])
        others = {
            "the same certificate twice": (peer, "verified"),
            "the same certificate with two keys": (second_key, "verified"),
            "two peers of one organisation": (neighbour, "verified"),
            "one name with other attributes": (self.endorser("peer", attributes=CLERK), "verified"),
            "two certificates of one identity": (replace(peer, serial=2), "duplicate_signer"),
            "two certificates and two keys": (replace(second_key, serial=2), "duplicate_signer"),
            "one key under two names": (alias, "duplicate_signer"),
            "one key in two organisations": (abroad, "duplicate_signer"),
        }
        for name, (other, verdict) in others.items():
            self.expect(name, self.endorsed(peer, self.peers[1], other).seal(), verdict)

    def _many(self):
        peers = [Identity(f"peer{n}", "Org3MSP", SealKey()) for n in range(8)]
        self.put([self.enrolment_of(peer, ENDORSER) for peer in peers])
        self.expect("eight endorsements", self.endorsed(*peers).seal(), "verified")
        for bad in (0, 5, 6, 7):  # the first six are verified ahead, in a batch
            call = self.endorsed(*peers)
            call.endorsement_seals[bad] = self.endorsed(peers[bad]).endorsement_seals[0]
            self.expect(f"a bad seal in place {bad} of eight", call.seal(), "bad_signature")
        for count, verdict in ((64, "verified"), (65, "invalid_seal")):
            call = self.endorsed(*(peers * 9)[:count], mode=ROLLED).seal()
            self.expect(f"{count} endorsements", call, verdict)
            self._later += map(self.roll_up, peers, ([seal] for seal in call.endorsement_seals))
        call = self.endorsed(*peers[:1] * 63, Identity("peer", "Org3MSP"), mode=ROLLED).seal()
        self.expect("the last of 64 is unsealed", call, "missing_seal")

    def _modes(self):
        holders, proven = (*self.peers, self.alice), ([], [], [])
        for ways in product(("inline", "proven", "unproven"), repeat=3):
            modes = [INLINE if way == "inline" else ROLLED for way in ways]
            call = self.endorsed(self.peers[0], mode=modes[0])
            call.endorse(self.peers[1], mode=modes[1]).seal(modes[2])
            seals = (*call.endorsement_seals, call.transaction_seal)
            for way, seal, listed in zip(ways, seals, proven, strict=True):
                listed += [seal] if way == "proven" else []
            self.expect(", ".join(ways), call, "pending" if "unproven" in ways else "verified")
        self._later += map(self.roll_up, holders, proven)
        call = self.endorsed(self.peers[0], mode=ROLLED).seal()
        self.put([self.roll_up(self.peers[0], call.endorsement_seals)])
        self.expect("a roll-up before its seal", call, "verified")
        call = self.expect("the client's roll-up", self.endorsed(mode=ROLLED).seal(), "pending")
        self._later.append(self.roll_up(self.alice, call.endorsement_seals))
        call = self.expect("one peer's roll-up", self.endorsed(mode=ROLLED).seal(), "pending")
        self._later.append(self.roll_up(self.peers[0], call.endorsement_seals))
        call = self.endorsed(mode=ROLLED)
        self._later += map(self.roll_up, self.peers, ([seal] for seal in call.endorsement_seals))
        call.effects = effects_of(value="nylon")
        self.expect("other writes than were rolled up", call.seal(), "pending")
        call = self.expect(
            "rolled up where no rule is", self.call(self.alice, FREE).seal(ROLLED), "verified"
        )
        self._later.append(self.roll_up(self.alice, [call.transaction_seal]))

    def _successors(self):
        heirs = {
            "an endorser's successor": (self.endorser("retired"), "verified"),
            "another peer as successor": (self.peers[0], "pending"),
            "a client as successor": (self.client("retired"), "pending"),
            "a successor with attributes": (self.endorser("retired", attributes=CLERK), "pending"),
            "no successor, and a late roll-up": (None, "pending"),
        }
        retired = self.endorser("retired")
        for name, (heir, verdict) in heirs.items():
            call = self.expect(name, self.endorsed(retired, mode=ROLLED).seal(), verdict)
            self._last.append(
                self.roll_up(heir or retired, call.endorsement_seals, heir and retired)
            )
        self.late_rollups.append(self._last[-1])
        self._later.append(self.revocation_of(retired, len(self.blocks)))
        for versions in product((1, 2), repeat=2):
            sealer, heir = (self.client("moved", version=version) for version in versions)
            call = self.call(sealer, REQUESTS).seal(ROLLED)
            verdict = "pending" if versions == (2, 1) else "verified"
            self.expect(f"a client and its successor in the versions {versions}", call, verdict)
            self._later.append(self.roll_up(heir, [call.transaction_seal], sealer))

    def _standing(self):
        def expect(name, peer, verdict, mode=INLINE):
            call = self.endorsed(self.peers[0]).endorse(peer, mode=mode).seal()
            return self.expect(name, call, verdict)

        def new(**options):
            return self.endorser("mortal", "Org2MSP", **options)

        past = self.expires - 2 * DAY_S
        expect("an expired endorser", peer := new(expires=past), "expired_key")
        self.put([self.enrolment_of(peer, ENDORSER)])
        expect("a renewed endorser", peer, "verified")
        issuer = self.holder(ISSUER, "issuer", "Org2MSP", expires=past)
        expect("an endorser of an expired issuer", new(by=issuer), "expired_key")
        expect("before its enrolment", peer := Identity("new", key=SealKey()), "unknown_key")
        self.put([self.enrolment_of(peer, ENDORSER)])

        self.put([self.revocation_of(peer := new(), len(self.blocks) + 2)])
        expect("just before a revocation", peer, "verified")
        expect("just after a revocation", peer, "revoked_key")
        expect("just before a backdated revocation", peer := new(), "verified")
        call = self.endorsed(peer, mode=ROLLED).seal()
        self.put([self.roll_up(peer, call.endorsement_seals)])
        self._later.append(self.revocation_of(peer, len(self.blocks)))
        expect("just after a backdated revocation", peer, "revoked_key")
        self.expect("rolled up in advance of a backdated revocation", call, "revoked_key")
        issuer = self.issuer("Org2MSP")
        expect("an endorser of a revoked issuer", new(by=issuer), "revoked_key")
        self._later.append(self.revocation_of(issuer, 1))

        # Its revocation stands when these calls are judged, and must hide nothing.
        peer, issuer, since = new(), self.issuer("Org2MSP"), len(self.blocks)
        self.put([self.revocation_of(peer, 1, by=issuer)])
        expect("a void revocation", peer, "verified")
        expect("a void revocation, unproven", peer, "pending", ROLLED)
        call = expect("a void revocation, proven", peer, "verified", ROLLED)
        self._later.append(self.roll_up(peer, call.endorsement_seals[1:]))
        call = self.endorsed(peer)
        call.effects = effects_of(value="nylon")
        self.expect("a void revocation, and other writes", call.seal(), "bad_signature")
        call = self.endorsed(peer, Identity("peer", "Org3MSP")).seal()
        self.expect("a void revocation, and an unsealed endorsement", call, "missing_seal")
        call = self.endorsed(peer, replace(peer, serial=2)).seal()
        self.expect("a void revocation, and a duplicate", call, "duplicate_signer")
        call = self.endorsed(peer).endorse(self.peers[0], mode=ROLLED).seal()
        self.expect("a void revocation, and another's unproven seal", call, "pending")
        client = self.client("dave", "Org2MSP")
        self.put([self.revocation_of(client, 1, by=issuer)])
        call = self.endorsed(Identity("peer", "Org3MSP"), client=client).seal()
        self.expect("the creator's void revocation", call, "missing_seal")
        self.put([self.revocation_of(issuer, since)])

    def _algorithms(self):
        for algorithm in ALGORITHMS:
            client, peer = (
                self.holder(role, algorithm, algorithm=algorithm) for role in (CLIENT, ENDORSER)
            )
            is_classical = algorithm == ECDSA
            for mode in (INLINE, ROLLED):
                call = self.endorsed(client=client, chaincode="any").seal(mode)
                verdict = "classical" if is_classical else "verified"
                self.expect(f"a client with {algorithm} in mode {mode}", call, verdict)
            self._later.append(self.roll_up(client, [call.transaction_seal]))
            call = self.endorsed(peer, chaincode="any").seal()
            verdict = "unknown_key" if is_classical else "verified"
            self.expect(f"an endorser with {algorithm}", call, verdict)
        call = self.endorsed(client=client).seal()
        self.expect("a classical client, by default", call, "forbidden_algorithm")
        large = self.client("large", algorithm="ml-dsa-87")
        rule = {"chaincode": "narrow", "seals": "everything", "from_block": len(self.blocks)}
        self.trust["rules"] += [
            rule | {"endorser_msp_ids": ["Org1MSP"], "algorithms": ["ml-dsa-87"]},
            rule | {"endorser_msp_ids": ["Org2MSP"]},
        ]
        for peer, verdict in zip(self.peers, ("forbidden_algorithm", "verified"), strict=True):
            call = self.endorsed(peer, client=large, chaincode="narrow").seal()
            self.expect(f"the algorithms of {peer.msp_id}'s endorsers", call, verdict)
