"""When a key is good."""

from types import SimpleNamespace

from support.verifier.names import has_names
from support.verifier.records import CLIENT, ENROLMENT, ISSUER, NEWEST, REVOCATION
from support.verifier.signatures import Key, UnknownAlgorithm
from support.verifier.strict import NEVER, Refused, require


class NewerRecord(Refused):
    """An authority signed it, and it cannot be read."""

    def __init__(self, landed):
        super().__init__("a newer record")
        self.landed = SimpleNamespace(**landed)


class Keys:
    """A name is an MSP id and a key id. `by` is the name of an issuer, or None for a root."""

    def __init__(self, trust):
        self.trust = trust
        self.enrolments, self.revocations = [], []

    def enrolled(self, name, role, block):
        return [e for e in self.enrolments if (e.name, e.role) == (name, role) and e.block <= block]

    def _authority(self, record, block):
        name = (record.msp_id, record.signer_id)
        roots = [root for root in self.trust.roots if (root.msp_id, root.key.id) == name]
        if roots:
            require(any(block in root.blocks for root in roots), "the root is not in force")
            return roots[0].key, None
        issuers = self.enrolled(name, ISSUER, block)
        require(issuers and self.earliest_revocation(name, ISSUER) > block, "no authority")
        return issuers[0].key, name

    def accept(self, record, block, valid=True):
        require(record.kind in NEWEST, "of no account")
        require(valid or (record.kind, record.version) != (ENROLMENT, 1), "in an invalid call")
        signer, by = self._authority(record, block)
        require(record.genesis == self.trust.genesis and record.signed_by(signer), "not signed")
        landed = {"block": block, "by": by, "record": record}
        if record.version > NEWEST[record.kind]:
            raise NewerRecord(landed)
        if record.kind == REVOCATION:
            body = record.revocation()
            name = (record.msp_id, body.key_id)
            self.revocations.append(SimpleNamespace(name=name, **vars(body), **landed))
        elif all(each.record.standing_hash != record.standing_hash for each in self.enrolments):
            self._enrol(record.enrolment(), landed)

    def _enrol(self, body, landed):
        require(body.role != ISSUER or not landed["by"], "only a root enrols an issuer")
        try:
            key = Key(body.public_key)
        except UnknownAlgorithm as unknown:
            raise NewerRecord(landed) if body.role == ISSUER else unknown from None
        name = (body.msp_id, key.id)
        require(key.post_quantum or body.role == CLIENT, "a classical authority")
        require(all(e.key.der == key.der for e in self.enrolments if e.name == name), "id taken")
        first = self.role_of(name, landed["block"])
        require(landed["by"] or not first or first.by or first.role == body.role, "another role")
        self.enrolments.append(SimpleNamespace(name=name, key=key, **vars(body), **landed))

    def is_void(self, landed):
        return bool(landed.by) and self.earliest_revocation(landed.by, ISSUER) <= landed.block

    def earliest_revocation(self, name, role):
        own = (each for each in self.revocations if each.name == name)
        counted = (r for r in own if not r.by or (role != ISSUER and not self.is_void(r)))
        return min((each.from_block for each in counted), default=NEVER)

    def role_of(self, name, block):
        """The enrolment that gives the key its role in that block."""
        own = [e for e in self.enrolments if e.name == name and e.block <= block]
        ranked = [e for e in own if not e.by] + [e for e in own if not self.is_void(e)]
        return ranked[0] if ranked else None

    def revoked_from(self, enrolment):
        name, role = enrolment.name, enrolment.role
        if self.is_void(enrolment) or self.role_of(name, enrolment.block).role != role:
            return 0
        last = self.role_of(name, NEVER)
        return min(self.earliest_revocation(name, role), NEVER if last.role == role else last.block)

    def is_good(self, enrolment, block, time):
        issuers = self.enrolled(enrolment.by, ISSUER, block) if enrolment.by else [enrolment]
        alive = enrolment.expires > time and any(each.expires > time for each in issuers)
        return alive and block < self.revoked_from(enrolment)

    def successor(self, name, landed, sealer, call, block):
        """The enrolment by which the roll-up of `name`, in the block `landed`, proves a seal."""
        for each in self.enrolled(name, sealer.role, landed):
            algorithm = each.key.algorithm
            allowed = each.key.post_quantum and self.trust.allows_everywhere(algorithm, block)
            if (
                (allowed or algorithm == sealer.key.algorithm)
                and has_names(each, sealer.subject, sealer.issuer)
                and (
                    sealer.version == 1 or (each.version, each.attributes) == (2, sealer.attributes)
                )
                and self.is_good(each, landed, call.time)
                and block < self.revoked_from(each)
            ):
                return each
        return None
