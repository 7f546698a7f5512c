"""Every forgery that is tried on a whole channel. Each gives an envelope that Fabric orders."""

import os
from dataclasses import dataclass
from functools import wraps

from support import forged_results
from support.channel_update import policy_update
from support.endorsed_site import ENDORSEMENT_SEAL, TRANSACTION_SEAL
from support.forged_results import UNPROVEN, create, nothing
from support.forger import response_to, with_seal_of
from support.proxy import CONFIG_UPDATE, Caller
from support.result_forger import Endorsed, ResultForger
from support.sealed_calls import ROLLED, Identity, SealKey, message
from support.sealed_ledger import enrolment_by, record_by
from support.verifier.records import CLIENT, ROLLUP
from support.verifier.strict import sha384
from support.wire import every, field, one

REGISTRY = "selvage-registry"
CONFIGURATION_CONTEXT = b"selvage configuration seal v1"
CONFIGURATION_SEAL, REVOCATION, UNKNOWN_TYPE = 1001, 2, 42
STOLEN = '{"owner":"thief"}'


class ChannelForger(ResultForger):
    """It has also stolen the key of Org1's administrator, and can read the blocks."""

    def __init__(self, stack, site):
        super().__init__(stack, site, gates=True)
        self.site, network = site, site.network
        self.admins = {
            org: stack.enter_context(Caller(network.profile(org, "admin")))
            for org in ("org1", "org2")
        }
        self.admins_key = self.steal_key("admin", "--profile", network.profile(user="admin"))
        self.own_key = SealKey("ml-dsa-65")

    def invent(self, proposal, writes):
        """Answers that no peer gave."""
        return [Endorsed(f"peer0.org{n}", response_to(proposal, writes)) for n in (1, 2)]

    def unsealed(self, proposal, writes):
        return self.user.signed(self.payload(proposal, self.invent(proposal, writes)))

    def post(self, record, writes=None):
        return self.unsealed(self.user.propose(REGISTRY, "put", record), {REGISTRY: writes or {}})

    def calls(self):
        return [call for block in self.site.blocks() for call in block.valid_calls]

    def revocation(self):
        """One that is on the ledger."""
        records = (record for call in self.calls() for record in call.records)
        return next(record for record in records if one(record, 2) == REVOCATION)

    def definition(self, name):
        """The writes that defined `asset`, under another name."""
        for block in self.site.blocks():
            for envelope in block.envelopes:
                if b"namespaces/metadata/asset" in envelope and b"CommitChaincode" in envelope:
                    spaces = every(one(envelope, 1, 2, 1, 2, 2, 1, 2, 1), 2)
                    (space,) = (each for each in spaces if one(each, 1) == b"_lifecycle")
                    writes = every(one(space, 2), 3)
                    return {one(w, 1).replace(b"/asset", b"/" + name): one(w, 3) for w in writes}
        raise AssertionError("the ledger has no definition of asset")

    def update(self, org, key, *signers):
        """A new policy for `org`. Each signer is an identity, and its sealing key or None."""
        update = policy_update(self.site.network, f"Policy{key}", self.site.consortium.dir, org)
        data = field(1, update)
        for signer, sealing_key in signers:
            header = message(signer.creator, os.urandom(24))
            signature = message(header, one(signer.signed(header + update), 2))
            if sealing_key:
                seal = self.seal(CONFIGURATION_CONTEXT, sha384(update), header, key=sealing_key)
                signature += field(CONFIGURATION_SEAL, seal)
            data += field(2, signature)
        return self.sealed_as(CONFIG_UPDATE, data)

    def sealed_as(self, kind, data):
        envelope = self.site.caller().signed_as(kind, data)
        return envelope + self.transaction_seal(one(envelope, 1))


def with_results(forge):
    return wraps(forge)(lambda forger, key: forger.envelope(*forge(forger, key)))


def a_write_without_a_seal(forger, key):
    return forger.unsealed(create(forger, key), {"asset": {key: STOLEN}})


def a_call_that_writes_nothing(forger, key):
    return forger.unsealed(create(forger, key), {"asset": {}})


def a_put_that_writes_another_chaincode(forger, key):
    return forger.unsealed(forger.user.propose(REGISTRY, "put"), {"asset": {key: STOLEN}})


def a_sealed_request_with_other_writes(forger, key):
    sealed = create(forger, key).sealed_by(forger.site.consortium.api, "user1")
    return forger.unsealed(sealed, {"asset": {key: STOLEN}})


def the_request_seal_of_another_call(forger, key):
    sealed = create(forger, f"{key}-true").sealed_by(forger.site.consortium.api, "user1")
    return forger.unsealed(with_seal_of(sealed, create(forger, key)), {"asset": {key: STOLEN}})


def with_seal(envelope, seal):
    """In place of its transaction seal."""
    theirs = b"".join(field(ENDORSEMENT_SEAL, each) for each in every(envelope, ENDORSEMENT_SEAL))
    return message(one(envelope, 1), one(envelope, 2)) + field(TRANSACTION_SEAL, seal) + theirs


def the_transaction_seal_of_another_call(forger, key):
    true, other = (forger.envelope(*nothing(forger, name)) for name in (f"{key}-true", key))
    return with_seal(other, one(true, TRANSACTION_SEAL))


def a_bare_claim_of_roll_up_mode(forger, key):
    return with_seal(forger.envelope(*nothing(forger, key)), message(1, forger.key.id, ROLLED))


def an_enrolment_of_its_own(forger, _):
    root, holder = (Identity("user1", key=key) for key in (SealKey(), forger.own_key))
    return forger.post(enrolment_by(root, holder, CLIENT, 2**33, genesis=forger.genesis))


def a_seal_by_its_own_key(forger, key):
    return forger.envelope(*nothing(forger, key), key=forger.own_key)


def a_roll_up_in_anothers_name(forger, _):
    posing, digest = SealKey("ml-dsa-65"), os.urandom(48)
    posing.id = forger.key.id
    values = (os.urandom(16), 1, b"", 1, sha384(b"\0" + digest))
    signer = Identity("user1", key=posing)
    return forger.post(
        record_by(signer, ROLLUP, *values, attachment=digest, genesis=forger.genesis)
    )


def defining(forger, name):
    proposal = forger.user.propose("_lifecycle", "CommitChaincodeDefinition")
    return forger.envelope(
        proposal, forger.invent(proposal, {"_lifecycle": forger.definition(name)})
    )


def a_chaincode_definition(forger, _):
    return defining(forger, b"backdoor")


def the_definition_of_an_alias(forger, _):
    return defining(forger, b"asset\0")


def an_aliased_namespace(forger, key):
    """LevelDB keeps this where it keeps a composite key of `asset`."""
    proposal = create(forger, key)
    return forger.envelope(proposal, forger.invent(proposal, {"asset\0": {key: STOLEN}}))


def a_configuration_update(forger, key):
    return forger.update("Org2", key, (forger.admins["org2"], None))


def two_certificates_under_one_key(forger, key):
    twins = (forger.admins["org1"], forger.reissue(None, forger.admins["org1"]))
    return forger.update("Org1", key, *((each, forger.admins_key) for each in twins))


def a_deleted_revocation(forger, _):
    record = forger.revocation()
    return forger.post(record, {f"record/{sha384(record).hex()}": None})


def an_old_record_in_a_new_envelope(forger, _):
    return forger.post(forger.revocation())


def an_unknown_envelope_type(forger, _):
    return forger.sealed_as(UNKNOWN_TYPE, b"anything")


@dataclass(frozen=True)
class Outcome:
    refusal: str  # a gate's code
    findings: str  # the audit's, once it has gone around the gates
    notice: str | None = None
    is_valid: bool = True  # to Fabric


def both(name):
    return Outcome(name, name)


# These are tried in each mode of the endorsers. A signature that comes along is judged as inline.
OF_RESULTS = {
    with_results(forge): both(kind["inline"] if kind is UNPROVEN else kind)
    for forge, kind in forged_results.FORGERIES.items()
    if kind
}
OTHERS = {
    a_write_without_a_seal: both("missing_seal"),
    a_call_that_writes_nothing: both("missing_seal"),
    a_put_that_writes_another_chaincode: both("missing_seal"),
    a_sealed_request_with_other_writes: both("missing_seal"),
    the_request_seal_of_another_call: both("missing_seal"),
    the_transaction_seal_of_another_call: both("bad_signature"),
    a_bare_claim_of_roll_up_mode: Outcome("pending_seal", "overdue_seal"),
    an_enrolment_of_its_own: Outcome("untrusted_record", ""),  # junk, as the next row shows
    a_seal_by_its_own_key: both("unknown_key"),
    a_roll_up_in_anothers_name: Outcome("untrusted_record", "", notice="forged_rollup"),
    a_chaincode_definition: both("missing_seal"),
    the_definition_of_an_alias: both("missing_seal"),
    an_aliased_namespace: Outcome("malformed_envelope", "bad_namespace missing_seal"),
    a_configuration_update: both("missing_seal"),
    two_certificates_under_one_key: both("duplicate_signer"),
    a_deleted_revocation: both("bad_registry_write"),
    an_old_record_in_a_new_envelope: Outcome("old_record", ""),
    an_unknown_envelope_type: Outcome("malformed_envelope", "ungated_envelope", is_valid=False),
}
