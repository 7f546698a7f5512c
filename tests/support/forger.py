"""Someone who has broken ECDSA, played with the keys that the test network generated for itself."""

import hashlib
from dataclasses import replace

import yaml

from support.user import Response, User, transaction_of
from support.wire import field, one

DEFINED_VERSION = "1"  # of every chaincode that network/net deploys
SEAL, SIGNATURE = 1001, 1002


def peer_as_user(network, peer, folder):
    """Such as "peer0.org1", as an identity to sign with."""
    profile = yaml.safe_load(network.profile(peer.partition(".")[2]).read_text())
    (msp,) = network.dir.glob(f"identities/**/peers/{peer}.*/msp")
    path = folder / f"{peer}.yaml"
    where = {"msp_dir": str(msp), "tls_ca": str(network.dir / profile["tls_ca"])}
    path.write_text(yaml.safe_dump(profile | where))
    return User(path)


class Forger:
    """Poses as Org1's user1 and as a peer of each organisation. No chaincode or guard is asked."""

    def __init__(self, stack, network, folder):
        self.victim = stack.enter_context(User(network.profile()))
        self._endorsers = [
            stack.enter_context(peer_as_user(network, f"peer0.{org}", folder))
            for org in ("org1", "org2")
        ]

    def commit(self, proposal, chaincode, key, value):
        """Has `proposal` write there, whatever it asks for, and gives the validation code."""
        payload = response_to(proposal, {chaincode: {key: value}})
        responses = [
            Response(200, "", b"", payload, endorsement_by(peer, payload))
            for peer in self._endorsers
        ]
        return self.victim.submit(proposal, transaction_of(proposal, responses))


def response_to(proposal, writes):
    """A response payload. `writes` has each namespace's keys, and None for one that it deletes."""
    rwset = b""
    for namespace, values in writes.items():
        entries = (
            field(3, field(1, key) + (field(2, 1) if value is None else field(3, value)))
            for key, value in values.items()
        )
        rwset += field(2, field(1, namespace) + field(2, b"".join(entries)))
    called = field(2, one(proposal.header, 1, 7, 2, 2)) + field(3, DEFINED_VERSION)
    action = field(1, rwset) + field(3, field(1, 200)) + field(4, called)
    request = one(proposal.header, 1) + one(proposal.header, 2) + field(1, proposal.input)
    return field(1, hashlib.sha256(request).digest()) + field(2, action)


def endorsement_by(peer, payload):
    return field(1, peer.creator) + field(2, one(peer.signed(payload + peer.creator), 2))


def with_seal_of(sealed, proposal):
    """`proposal`, with the seal that anyone can read in the block of `sealed`."""
    fields = (field(n, one(sealed.input, n)) for n in (SEAL, SIGNATURE) if one(sealed.input, n))
    return replace(proposal, input=proposal.input + b"".join(fields))
