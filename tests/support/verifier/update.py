"""A configuration update, and its administrators' signatures."""

from support.verifier.fabric import Header, Identity, type_of
from support.verifier.strict import Refused, at, repeated, require, sha384

UPDATE, MOST_SIGNATURES = 2, 64


class Signer(Identity):
    def __init__(self, signature):
        self.header, self.sealed = at(signature, 1), at(signature, 1001)
        at(signature, 2)
        super().__init__(at(self.header, 1))


class Update(Header):
    """`signers` is None if they cannot be read, or are too many."""

    function, is_init = b"", False

    def __init__(self, envelope):
        super().__init__(at(envelope, 1, 1))
        require(type_of(envelope) == UPDATE, "not an update")
        at(envelope, 2)
        self.envelope, self.update = envelope, at(envelope, 1, 2, 1)
        self.channels = {self.channel, at(self.update, 1)}
        self.name = sha384(at(envelope, 1))[:32].hex()
        try:
            self.signers = [*map(Signer, repeated(at(envelope, 1, 2), 2))]
            require(len(self.signers) <= MOST_SIGNATURES, "too many")
        except Refused:
            self.signers = None
