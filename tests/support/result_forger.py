"""Someone with every ECDSA key of a real network, and the sealing key of one enrolled client."""

import copy
import datetime
from dataclasses import dataclass, replace

import yaml
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from support.endorsed_site import ENDORSEMENT_SEAL, TRANSACTION_SEAL
from support.endorser import RESPONSE_SEAL
from support.forger import endorsement_by, peer_as_user
from support.sealed_calls import (
    ENDORSEMENT_CONTEXT,
    INLINE,
    TRANSACTION_CONTEXT,
    SealKey,
    message,
    pem_of,
)
from support.sites import SECOND
from support.user import Response, User, transaction_of
from support.verifier.strict import prefixed, sha384
from support.wire import every, field, one

FABRIC_CA_ATTRIBUTES = x509.ObjectIdentifier("1.2.3.4.5.6.7.8.1")


@dataclass(frozen=True)
class Endorsed:
    """What a peer is said to have answered. `seal` is as a block has it, and empty for none."""

    peer: str
    payload: bytes
    seal: bytes = b""


class ResultForger:
    """Poses as Org1's user1, whose key it has stolen. It asks the true endorsers like anyone.

    Before `gates` it sends each signature along, also in roll-up mode.
    """

    def __init__(self, stack, site, gates=False):
        self._site, network, consortium = site, site.network, site.consortium
        self._gates = gates
        self.user = stack.enter_context(User(network.profile()))
        self._peers = {
            peer: stack.enter_context(peer_as_user(network, peer, consortium.dir))
            for peer in site.endorsers
        }
        self.genesis = bytes.fromhex(yaml.safe_load(consortium.trust.read_text())["genesis"])
        self.key = self.steal_key("stolen")

    def steal_key(self, name, *holder):
        """A new key, enrolled with these options."""
        key, public = SealKey("ml-dsa-65"), self._site.consortium.dir / f"{name}.pub"
        public.write_text(pem_of("PUBLIC KEY", key.der))
        self._site.consortium.enrol("--public", public, *holder)
        return key

    def ask(self, proposal, *peers):
        """The true answers of these peers, by default one of each organisation."""
        request, answers = self.user.signed(bytes(proposal)), []
        for peer in peers or ("peer0.org1", "peer0.org2"):
            response = self._site.endorsers[peer].caller().ask_endorser(request)
            sealed = one(response, RESPONSE_SEAL)
            assert sealed, one(response, 4, 2)
            if one(sealed, 3) != INLINE and not self._gates:
                sealed = sealed.removesuffix(field(5, one(sealed, 5)))
            answers.append(Endorsed(peer, one(response, 5), sealed))
        return answers

    def await_peers(self):
        self._site.await_peers()

    def on_second_channel(self):
        elsewhere = copy.copy(self.user)
        elsewhere.channel = SECOND
        return elsewhere

    def seal(self, context, *covered, key=None, mode=INLINE):
        key = key or self.key
        seal = message(1, key.id, mode)
        digest = sha384(*map(prefixed, (context, self.genesis, seal, *covered)))
        return seal + field(5, key.sign(digest, context))

    def sealed_by_client(self, endorsed):
        covered = (sha384(endorsed.payload), self._peers[endorsed.peer].creator)
        return replace(endorsed, seal=self.seal(ENDORSEMENT_CONTEXT, *covered))

    def transaction_seal(self, payload, function=b"", **options):
        covered = (sha384(payload), one(payload, 1, 1), one(payload, 1, 2), function)
        return field(TRANSACTION_SEAL, self.seal(TRANSACTION_CONTEXT, *covered, **options))

    def payload(self, proposal, answers):
        """Signs for every peer."""
        responses = [
            Response(
                200, "", b"", each.payload, endorsement_by(self._peers[each.peer], each.payload)
            )
            for each in answers
        ]
        return transaction_of(proposal, responses)

    def envelope(self, proposal, answers, **options):
        """Sealed as the client."""
        payload = self.payload(proposal, answers)
        function = every(one(proposal.input, 1, 3), 1)[0]
        seals = b"".join(field(ENDORSEMENT_SEAL, each.seal) for each in answers)
        return (
            self.user.signed(payload) + self.transaction_seal(payload, function, **options) + seals
        )

    def commit(self, proposal, answers):
        """Gives the validation code."""
        return self.user.submit_envelope(proposal, self.envelope(proposal, answers))

    def reissue(self, attributes, user=None):
        """An identity of Org1, with a certificate from its own CA that has these attributes."""
        user = user or self.user
        (ca,) = self._site.network.dir.glob("identities/*/org1.*/ca")
        ca_key = serialization.load_pem_private_key((ca / "priv_sk").read_bytes(), None)
        old = x509.load_pem_x509_certificate(one(user.creator, 2))
        now = datetime.datetime.now(datetime.timezone.utc)
        builder = x509.CertificateBuilder(
            old.issuer, old.subject, old.public_key(), x509.random_serial_number()
        )
        builder = builder.not_valid_before(now - datetime.timedelta(minutes=1))
        builder = builder.not_valid_after(now + datetime.timedelta(days=1))
        for extension in old.extensions:
            builder = builder.add_extension(extension.value, extension.critical)
        if attributes:
            extension = x509.UnrecognizedExtension(FABRIC_CA_ATTRIBUTES, attributes)
            builder = builder.add_extension(extension, critical=False)
        pem = builder.sign(ca_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)
        reissued = copy.copy(user)
        reissued.creator = field(1, "Org1MSP") + field(2, pem)
        return reissued
