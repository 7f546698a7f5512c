"""A made-up ledger with the seals of envelopes, and the commands that report on it."""

from support.audit_case import AuditCase
from support.sealed_calls import message
from support.sealed_ledger import SealedLedger
from support.wire import field


class SealedCase(AuditCase, SealedLedger):
    """`alice` is a client, and `peers` endorse for the three organisations."""

    def __init__(self, selvage, folder):
        super().__init__(selvage, folder)
        self.alice = self.client("alice")
        self.peers = [self.endorser(f"peer{n}", f"Org{n}MSP") for n in (1, 2, 3)]

    def require(self, seals, **rule):
        self.trust["rules"] = [{"chaincode": "asset", "seals": seals, **rule}]

    def prove(self, call, *options):
        """Adds the call unless it is there, and has `prove` write `receipt`."""
        if not any(call.envelope in block.envelopes for block in self.blocks):
            self.add(call.envelope)
        root, witness = self.folder / "root.key", self.folder / "witness.key"
        checkpoint, self.receipt = self.folder / "checkpoint", self.folder / "receipt"
        self.selvage.ok("root", "create", "--out", root)
        pin = {"msp_id": "Auditor", "public_key": root.with_suffix(".pub").read_text()}
        self.trust["roots"].append(pin)
        *trust, blocks = self.save()
        self.selvage.ok("witness", "create", *trust, "--authority", root, "--out", witness)
        self.selvage.ok("checkpoint", *trust, "--witness", witness, "--out", checkpoint, blocks)
        files = ("--checkpoint", checkpoint, "--out", self.receipt)
        return self.selvage("prove", *trust, *files, *options, call.tx_id, blocks)

    def verify(self, *options):
        return self.selvage("verify-receipt", "--trust", self.path, *options, self.receipt)


def repeated(number, items):
    return b"".join(field(number, each) for each in items)


def collection(name, writes=(), metadata=()):
    return message(name, repeated(2, writes) + repeated(3, metadata))


def namespace(name, writes=(), metadata=(), collections=()):
    return message(name, repeated(3, writes) + repeated(4, metadata)) + repeated(3, collections)


def effects(*namespaces, event=b"", response=b""):
    return message(repeated(2, namespaces), event, response)
