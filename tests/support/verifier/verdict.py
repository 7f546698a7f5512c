"""The verdict on a call, short of its roll-ups."""

from contextlib import suppress
from itertools import combinations
from types import SimpleNamespace

from support.verifier.attributes import attributes_of
from support.verifier.fabric import Identity
from support.verifier.names import has_names
from support.verifier.records import CLIENT, ENDORSER
from support.verifier.seal import (
    read_configuration_seal,
    read_endorsement_seal,
    read_seal,
    read_transaction_seal,
)
from support.verifier.strict import Refused, at, repeated, require
from support.verifier.trust import EVERYTHING, NO_RULE, REQUESTS

MOST_ENDORSEMENTS = 64


class Fault(Refused):
    def __init__(self, kind, signed=False):
        super().__init__(kind)
        self.kind, self.signed = kind, signed


def _names(enrolment, identity):
    made = identity.certificate
    if not made or not has_names(
        enrolment, made.subject.public_bytes(), made.issuer.public_bytes()
    ):
        return False
    return enrolment.version == 1 or enrolment.attributes == attributes_of(made)


def _one_signer(one, other):
    same = (one.msp_id, one.attributes) == (other.msp_id, other.attributes)
    return one.key.id == other.key.id or (same and has_names(one, other.subject, other.issuer))


class Verdict:
    """`fault` is a finding's kind, "unsealed", "unchecked" or None. With None, `good` has the
    creator's seal and each that is due: the `seal`, its first good `enrolment`, and its `place`
    among the endorsements. With `whole`, a request seal is passed over."""

    def __init__(self, keys, call, block, whole=False):
        self._keys, self._call, self._block, self._whole = keys, call, block, whole
        self._rules = self._applying()
        self.level = max((rule.level for rule in self._rules), default=NO_RULE)
        self.fault, self.good = None, []
        try:
            self._judge_all()
        except Fault as fault:
            unruled = "unsealed" if fault.kind == "missing_seal" else "unchecked"
            self.fault = fault.kind if self.level or fault.signed else unruled

    def _applying(self):
        return self._keys.trust.requirements(self._call, self._block)

    def _judge_all(self):
        try:
            self._judge(self._creators_seal(), self._call, CLIENT, self._rules)
            if self.level == EVERYTHING:
                self._judge_others()
                self._count_signers()
        except Fault:
            raise
        except Refused:
            raise Fault("invalid_seal") from None

    def _creators_seal(self):
        call, genesis = self._call, self._keys.trust.genesis
        if self.level > REQUESTS or self._whole:
            return read_transaction_seal(call, genesis)
        if seal := read_seal(call, call.input):
            return seal
        with suppress(Refused):
            return read_transaction_seal(call, genesis)
        return None

    def _judge(self, seal, identity, role, rules, place=None):
        keys, block = self._keys, self._block
        if not seal:
            raise Fault("missing_seal")
        found = keys.enrolled((identity.msp_id, seal.key_id), role, block)
        found = [each for each in found if each.version == 2 or self.level <= REQUESTS]
        if not found:
            raise Fault("unknown_key")
        key, own = found[0].key, [each for each in found if _names(each, identity)]
        signed = bool(seal.signature) and key.signed(seal.digest, seal.context, seal.signature)
        good = [each for each in own if keys.is_good(each, block, self._call.time)]
        if not own:
            raise Fault("wrong_identity", signed)
        if any(key.algorithm not in rule.algorithms for rule in rules):
            raise Fault("forbidden_algorithm")
        if seal.signature and not signed:
            raise Fault("bad_signature")
        if not good:
            revoked = keys.revoked_from(own[-1]) <= block
            raise Fault("revoked_key" if revoked else "expired_key", signed)
        held = SimpleNamespace(seal=seal, enrolment=good[0], place=place, who=identity.creator)
        self.good.append(held)

    def _judge_others(self):
        call = self._call
        if not call.answers_its_request:
            raise Fault("wrong_response")
        if not call.endorsements:
            raise Fault("missing_seal")
        seals = repeated(call.envelope, 1002) or [b""] * len(call.endorsements)
        require(len(seals) == len(call.endorsements) <= MOST_ENDORSEMENTS, "a wrong count")
        endorsers = [(Identity(at(each, 1)), at(each, 2))[0] for each in call.endorsements]
        strict = [rule for rule in self._rules if rule.level == EVERYTHING]
        for place, (endorser, sealed) in enumerate(zip(endorsers, seals, strict=True)):
            if rules := [rule for rule in strict if rule.lists(endorser.msp_id)]:
                seal = read_endorsement_seal(call, self._keys.trust.genesis, endorser, sealed)
                self._judge(seal, endorser, ENDORSER, rules, place)

    def _count_signers(self):
        for one, other in combinations(self.good[1:], 2):
            if one.who != other.who and _one_signer(one.enrolment, other.enrolment):
                raise Fault("duplicate_signer")

    @property
    def post_quantum(self):
        return all(each.enrolment.key.post_quantum for each in self.good)


class UpdateVerdict(Verdict):
    """The same, on a configuration update."""

    def _applying(self):
        update, rules = self._call, self._keys.trust.on_whole_channel(self._block)
        rules = [rule for rule in rules if rule.level > REQUESTS]
        if update.signers is None:
            return rules
        return [rule for rule in rules if any(map(rule.binds, (update, *update.signers)))]

    def _creators_seal(self):
        return read_transaction_seal(self._call, self._keys.trust.genesis)

    def _judge_others(self):
        update = self._call
        require(update.signers is not None, "the signatures cannot be read")
        for place, signer in enumerate(update.signers):
            rules = [r for r in self._rules if r.level == EVERYTHING and r.binds(signer)]
            if rules and signer.creator == update.creator and not signer.sealed:
                self.good.append(self.good[0])
            elif rules:
                seal = read_configuration_seal(update, self._keys.trust.genesis, signer)
                self._judge(seal, signer, CLIENT, rules, place)
