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
    """Poses as Org1's user1, whose key it has stolen. It asks the true endorsers like anyone."""

    def __init__(self, stack, site):
        self._site, network, consortium = site, site.network, site.consortium
        self.user = stack.enter_context(User(network.profile()))
        self._peers = {
            peer: stack.enter_context(peer_as_user(network, peer, consortium.dir))
            for peer in site.endorsers
        }
        self._genesis = bytes.fromhex(yaml.safe_load(consortium.trust.read_text())["genesis"])
        self._key = SealKey("ml-dsa-65")
        public = consortium.dir / "stolen.pub"
        public.write_text(pem_of("PUBLIC KEY", self._key.der))
        consortium.enrol("--public", public)

    def ask(self, proposal, *peers):
        """The true answers of these peers, by default one of each organisation."""
        request, answers = self.user.signed(bytes(proposal)), []
        for peer in peers or ("peer0.org1", "peer0.org2"):
            response = self._site.endorsers[peer].caller().ask_endorser(request)
            sealed = one(response, RESPONSE_SEAL)
            assert sealed, one(response, 4, 2)
            if one(sealed, 3) != INLINE:
                sealed = sealed.removesuffix(field(5, one(sealed, 5)))
            answers.append(Endorsed(peer, one(response, 5), sealed))
        return answers

    def await_peers(self):
        self._site.await_peers()

    def on_second_channel(self):
        elsewhere = copy.copy(self.user)
        elsewhere.channel = SECOND
        return elsewhere

    def _seal(self, context, *covered):
        seal = message(1, self._key.id, INLINE)
        digest = sha384(*map(prefixed, (context, self._genesis, seal, *covered)))
        return seal + field(5, self._key.sign(digest, context))

    def sealed_by_client(self, endorsed):
        covered = (sha384(endorsed.payload), self._peers[endorsed.peer].creator)
        return replace(endorsed, seal=self._seal(ENDORSEMENT_CONTEXT, *covered))

    def commit(self, proposal, answers):
        """Signs for every peer, seals as the client, and gives the validation code."""
        responses = [
            Response(
                200, "", b"", each.payload, endorsement_by(self._peers[each.peer], each.payload)
            )
            for each in answers
        ]
        payload = transaction_of(proposal, responses)
        headers = (one(proposal.header, 1), one(proposal.header, 2))
        function = every(one(proposal.input, 1, 3), 1)[0]
        own = self._seal(TRANSACTION_CONTEXT, sha384(payload), *headers, function)
        seals = b"".join(field(ENDORSEMENT_SEAL, each.seal) for each in answers)
        return self.user.submit(proposal, payload, field(TRANSACTION_SEAL, own) + seals)

    def reissue(self, attributes):
        """The user's identity, with a certificate from its own CA that has these attributes."""
        (ca,) = self._site.network.dir.glob("identities/*/org1.*/ca")
        ca_key = serialization.load_pem_private_key((ca / "priv_sk").read_bytes(), None)
        old = x509.load_pem_x509_certificate(one(self.user.creator, 2))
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
        reissued = copy.copy(self.user)
        reissued.creator = field(1, "Org1MSP") + field(2, pem)
        return reissued
