"""A profile's user on grpcio. Unlike an SDK, it shows what each peer answered, byte for byte."""

import contextlib
from dataclasses import dataclass

import grpc
import yaml
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from support.program import TIMEOUT_S
from support.proposal import Proposal
from support.scripted_peer import P256_ORDER
from support.wire import field, one

VALID = 0
TLS_FILES = ("tls_ca", "tls_client_key", "tls_client_cert")
CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.max_receive_message_length", -1),
    ("grpc.max_metadata_size", 1 << 16),
]


class RefusedError(Exception):
    """The Gateway's error, and what each endorser said."""


@dataclass
class Response:
    """One peer's ProposalResponse. A failure can have a payload too, but has no endorsement."""

    status: int
    message: str
    result: bytes
    payload: bytes
    endorsement: bytes


class User(contextlib.AbstractContextManager):
    def __init__(self, path):
        profile = yaml.safe_load(path.read_text())
        msp = path.parent / profile["msp_dir"]
        (certificate,), (key,) = (msp / "signcerts").iterdir(), (msp / "keystore").iterdir()
        self.channel = profile["channel"]
        self.creator = field(1, profile["msp_id"]) + field(2, certificate.read_bytes())
        self._key = serialization.load_pem_private_key(key.read_bytes(), None)
        if "tls_ca" in profile:
            names = [name for name in TLS_FILES if name in profile]
            roots = grpc.ssl_channel_credentials(
                *((path.parent / profile[n]).read_bytes() for n in names)
            )
            self._peer = grpc.secure_channel(profile["peer"], roots, CHANNEL_OPTIONS)
        else:
            self._peer = grpc.insecure_channel(profile["peer"], CHANNEL_OPTIONS)

    def __exit__(self, *_):
        self._peer.close()

    def signed(self, message):
        r, s = utils.decode_dss_signature(self._key.sign(message, ec.ECDSA(hashes.SHA256())))
        return field(1, message) + field(2, utils.encode_dss_signature(r, min(s, P256_ORDER - s)))

    def propose(self, chaincode, *args, **options):
        return Proposal.of(self, chaincode, args, **options)

    def ask_endorser(self, signed_proposal):
        """The ProposalResponse's bytes."""
        return self._call("protos.Endorser/ProcessProposal", signed_proposal)

    def process(self, signed_proposal):
        """Asks this user's peer alone, whoever signed."""
        answer = self.ask_endorser(signed_proposal)
        status, message, result = (one(answer, 4, number) for number in (1, 2, 3))
        return Response(status, message.decode(), result, one(answer, 5), one(answer, 6))

    def evaluate(self, proposal):
        return one(self._ask("Evaluate", proposal, self.signed(bytes(proposal))), 1, 3)

    def endorse(self, proposal, *msp_ids):
        """The transaction that the Gateway makes of it, still unsigned. It may name endorsers."""
        named = b"".join(field(4, msp_id) for msp_id in msp_ids)
        return one(self._ask("Endorse", proposal, self.signed(bytes(proposal)), named), 1, 1)

    def submit(self, proposal, transaction, tail=b""):
        return self.submit_envelope(proposal, self.signed(transaction) + tail)

    def submit_envelope(self, proposal, envelope):
        self._ask("Submit", proposal, envelope)
        return self.await_commit(proposal)

    def transact(self, proposal):
        return self.submit(proposal, self.endorse(proposal))

    def await_commit(self, proposal):
        """The validation code, once this user's peer has the block."""
        request = field(1, proposal.tx_id) + field(2, self.channel) + field(3, self.creator)
        return one(self._call("gateway.Gateway/CommitStatus", self.signed(request)), 1) or VALID

    def _ask(self, method, proposal, signed, more=b""):
        request = field(1, proposal.tx_id) + field(2, self.channel) + field(3, signed) + more
        return self._call(f"gateway.Gateway/{method}", request)

    def _call(self, method, request):
        try:
            return self._peer.unary_unary(f"/{method}")(request, timeout=TIMEOUT_S)
        except grpc.RpcError as error:
            details = dict(error.trailing_metadata()).get("grpc-status-details-bin", b"")
            raise RefusedError(f"{error.details()} {details.decode(errors='replace')}") from None


def transaction_of(proposal, responses):
    """What a Gateway would make of these peers' responses."""
    endorsements = (field(2, each.endorsement) for each in responses if each.endorsement)
    endorsed = field(1, responses[0].payload) + b"".join(endorsements)
    payload = field(1, field(1, proposal.input)) + field(2, endorsed)
    action = field(1, one(proposal.header, 2)) + field(2, payload)
    return field(1, proposal.header) + field(2, field(1, action))
