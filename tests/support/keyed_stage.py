"""A guard's stage on a made-up ledger, which the test writes while the guard follows it."""

from cryptography.hazmat.primitives.asymmetric import mldsa

from support.guard import eventually
from support.guard_stage import Stage
from support.made_up_ledger import MadeUpLedger, Member
from support.proposal import Proposal
from support.scripted_ends import transaction
from support.wire import field

ALICE = Member()


def new_key():
    return mldsa.MLDSA44PrivateKey.generate()


def sealed(key):
    proposal = Proposal.of(ALICE, "asset", ["Create"]).sealed_with(key)
    return transaction(field(1, bytes(proposal)) + field(2, "unread"))


class KeyedStage(Stage):
    """The root enrols `issuer` in block 1, and that enrols `key` to ALICE in block 2."""

    def __init__(self, serve, folder):
        self.ledger = MadeUpLedger(folder)
        self.issuer = new_key()
        self.ledger.put([self.ledger.enrolment(self.issuer)])
        (self.key,) = self.ledger.enrol(ALICE, by=self.issuer)
        super().__init__(serve, folder, folder, self.ledger.save()[1])
        self._link = None

    def publish(self):
        """Gives the peer the blocks as they are now, and writes the trust file again."""
        self.ledger.save()
        self.registry.have(self.ledger.blocks)

    def pad(self, count):
        filler = ALICE.call("other")
        for _ in range(count):
            self.ledger.add(filler)

    def start(self, **changes):
        """Starts or restarts the guard, on all that was written so far."""
        self.publish()
        return self.restart(**changes)

    def restart(self, **changes):
        self._link = None
        return self.guard.start(**changes)

    def settle(self):
        """Returns once the guard has reached the peer's height: it asks again only then."""
        before = self.registry.heights_given
        eventually(lambda: self.registry.heights_given >= before + 3)

    def verdict(self, key=None):
        """The code with which a sealed write is refused, or None."""
        self._link = self._link or self.connect()
        return self._link.attempt(sealed(key or self.key))
