"""A real guard, with the peer, the chaincode and the registry all played by the test."""

import contextlib
from types import SimpleNamespace

import yaml

from support.guard import Guard, refusal_in
from support.msp import credential, write_msp
from support.paths import ROOT
from support.scripted_ends import (
    COMPLETED,
    PUT_STATE,
    REGISTERED,
    RESPONSE,
    PeerEnd,
    ScriptedChaincode,
    message,
)
from support.scripted_registry import ScriptedRegistry
from support.wire import field, one

RECORDED = ROOT / "tests/recorded"
PACKAGE_ID = "asset:341c58209c55cc6a98cfaeb58cdf78b07b55027725b82600ed3414463943a3b1"  # as recorded
DONE = field(1, 200)


class Link:
    """One peer's stream, from both of its ends."""

    def __init__(self, peer, chaincode):
        self.registered_as = one(peer.receive(), 3, 2).decode()
        self.peer, self.chaincode = peer, chaincode.accept()
        self.to_chaincode(message(REGISTERED))

    def to_chaincode(self, sent):
        self.peer.send(sent)
        assert self.chaincode.receive() == sent

    def refusal(self):
        """The code and the advice in the next message to the peer, which must be a refusal."""
        answer = self.peer.receive()
        assert (one(answer, 1), one(answer, 3, 1)) == (COMPLETED, 500)
        return refusal_in(one(answer, 3, 2).decode())

    def refusal_of(self, call):
        """For a transaction that is refused before the chaincode sees it."""
        self.peer.send(call)
        return self.refusal()[0]

    def attempt(self, call):
        """For a sealed transaction: the code of its refusal, or None if the chaincode gets it."""
        marker = message(RESPONSE, about=call)
        self.peer.send(call, marker)
        if self.chaincode.receive() == marker:
            return self.refusal()[0]
        assert self.chaincode.receive() == marker
        self.chaincode.send(done := message(COMPLETED, DONE, call))
        assert self.peer.receive() == done
        return None

    def write(self, call):
        """Runs a transaction that writes. Gives the code of its refusal, or None."""
        self.to_chaincode(call)
        put, done = message(PUT_STATE, field(1, "key"), call), message(COMPLETED, DONE, call)
        self.chaincode.send(put, done)
        if (answer := self.peer.receive()) != put:
            self.chaincode.receive()
            return refusal_in(one(answer, 3, 2).decode())[0]
        assert self.peer.receive() == done
        self.to_chaincode(message(RESPONSE, about=call))
        return None

    def query(self, call):
        self.to_chaincode(call)
        self.chaincode.send(done := message(COMPLETED, DONE, call))
        assert self.peer.receive() == done


class Stage(contextlib.ExitStack):
    def __init__(self, serve, folder, ledger=RECORDED / "ledger", trust=RECORDED / "trust.yaml"):
        super().__init__()
        self.dir = folder
        write_msp(folder / "msp", credential())
        self.registry, profile = self.new_registry("reader", ledger)
        self.chaincode = self.new_chaincode()
        network = SimpleNamespace(profile=lambda: profile)
        self.guard = Guard(
            serve,
            SimpleNamespace(dir=folder, trust=trust, network=network),
            chaincode="asset",
            listen="127.0.0.1:0",
            package_id=PACKAGE_ID,
            upstream=self.chaincode.address,
            poll_interval="50ms",
        )

    def new_registry(self, name, ledger=RECORDED / "ledger"):
        """Gives it, and a profile that leads to it."""
        registry = self.enter_context(ScriptedRegistry(ledger))
        profile = self.dir / f"{name}.yaml"
        settings = {"peer": registry.address, "msp_id": "Org1MSP", "msp_dir": "msp"}
        profile.write_text(yaml.safe_dump(settings))
        return registry, profile

    def new_chaincode(self, package_id=PACKAGE_ID, credentials=None):
        return self.enter_context(ScriptedChaincode(package_id, credentials))

    def dial(self, credentials=None):
        peer = PeerEnd(self.guard.service.address, credentials)
        return self.enter_context(contextlib.closing(peer))

    def connect(self, credentials=None):
        return Link(self.dial(credentials), self.chaincode)
