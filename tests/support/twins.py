"""One chaincode on real Fabric, which Org1's peers reach through a guard and Org2's directly."""

import json
import shutil
from dataclasses import dataclass

import pytest

from support.guard import Guard, eventually
from support.node import start_probe
from support.ports import free_port
from support.signer import Signer
from support.user import VALID, User, transaction_of
from support.wire import every, field, one

GO_PROBE = "selvage-probe-chaincode"
KEY_NAME = "user1"
SHARED_COLLECTION = {
    "name": "shared",
    "policy": "OR('Org1MSP.member', 'Org2MSP.member')",
    "requiredPeerCount": 0,
    "maxPeerCount": 3,
}


def require_go_probe():
    if not shutil.which(GO_PROBE):
        pytest.skip(
            f"{GO_PROBE} is not on PATH: in tests/probe-chaincode, run "
            f"go build -mod=mod -o FOLDER_ON_PATH/{GO_PROBE}"
        )


def start_go_probe(serve, address, package_id):
    serve.other(GO_PROBE, "--listen", address, "--id", package_id)


@dataclass
class Twins:
    """Org1's user1 makes every proposal. A script is a list of tests/probe-chaincode's steps."""

    name: str
    org1: User
    org2: User
    signer: Signer

    def start(self, serve, consortium, fabric_network, language):
        """The definition has a collection, and requires initialisation, which is left to do."""
        front, back = (f"127.0.0.1:{free_port()}" for _ in range(2))
        collections = consortium.dir / "collections.json"
        collections.write_text(json.dumps([SHARED_COLLECTION]))
        options = ("--org2-address", back, "--collections", collections, "--init-required")
        guarded_id, direct_id = fabric_network.deploy(self.name, front, *options).split()
        {"go": start_go_probe, "node": start_probe}[language](serve, back, direct_id)
        upstream = {"address": back, "package_id": direct_id}
        settings = {"listen": front, "package_id": guarded_id, "upstream": upstream}
        guard = Guard(serve, consortium, chaincode=self.name, **settings).start()
        probe = self.sealed([], is_init=True)
        eventually(lambda: all(response.endorsement for response in self.responses(probe)))
        return guard

    def unsealed(self, script, function="run", **options):
        return self.org1.propose(self.name, function, json.dumps(script), **options)

    def sealed(self, script, **options):
        return self.unsealed(script, **options).sealed_by(self.signer, KEY_NAME)

    def responses(self, proposal):
        """With the guard and without it, to the very same bytes."""
        signed = self.org1.signed(bytes(proposal))
        return self.org1.process(signed), self.org2.process(signed)

    def agreed(self, proposal):
        """Insists that both peers endorse, and endorse the same."""
        guarded, direct = self.responses(proposal)
        assert (guarded.status, direct.status) == (200, 200), (guarded.message, direct.message)
        assert all((guarded.payload, guarded.endorsement, direct.endorsement))
        identical = guarded.payload == direct.payload  # pytest would take minutes to show 5 MiB
        assert identical
        return guarded, direct

    def read(self, *script):
        return json.loads(self.agreed(self.unsealed(script))[0].result)

    def submit(self, proposal, responses):
        """Gives the validation code, once both peers have the block."""
        code = self.org1.submit(proposal, transaction_of(proposal, responses))
        assert self.org2.await_commit(proposal) == code
        return code

    def commit(self, *script, **options):
        """Seals it. The channel's policy needs both endorsements. Gives the guarded response."""
        proposal = self.sealed(script, **options)
        responses = self.agreed(proposal)
        assert self.submit(proposal, responses) == VALID
        return responses[0]


def effects_of(response):
    """The namespaces that the peer saw written, and "event" if there is one."""
    action = one(response.payload, 2)
    found = {"event"} if one(action, 2) else set()
    for namespace in every(one(action, 1), 2):
        public, hashed = one(namespace, 2), [one(each, 2) for each in every(namespace, 3)]
        private = any(every(rwset, 2) + every(rwset, 3) for rwset in hashed)
        if private or every(public, 3) + every(public, 4):
            found.add(one(namespace, 1).decode())
    return found


def policy_of(msp_id):
    """In hex, a key's endorsement policy that one member of the organisation satisfies."""
    return (field(2, field(1, 0)) + field(3, field(2, field(1, msp_id)))).hex()
