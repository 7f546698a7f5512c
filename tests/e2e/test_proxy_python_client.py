"""A Python client on the bindings that are generated from Fabric's protos."""

import hashlib
import importlib
import os
from types import SimpleNamespace

import grpc
import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils

from support.program import TIMEOUT_S
from support.proxied import CHAINCODE
from support.proxy import code_in, failure
from support.scripted_peer import P256_ORDER
from support.user import CHANNEL_OPTIONS

pytestmark = pytest.mark.slow

MODULES = {
    "chaincode": "fabric_protos.peer.chaincode_pb2",
    "common": "fabric_protos.common.common_pb2",
    "gateway": "fabric_protos.gateway.gateway_pb2",
    "identities": "fabric_protos.msp.identities_pb2",
    "proposal": "fabric_protos.peer.proposal_pb2",
    "services": "fabric_protos.gateway.gateway_pb2_grpc",
    "transaction": "fabric_protos.peer.transaction_pb2",
}


class Application:
    """Calls the Gateway as that organisation's user1."""

    def __init__(self, pb, connection, proxied, org):
        certificate, key = (path.read_bytes() for path in proxied.credentials(org))
        identity = pb.identities.SerializedIdentity(mspid=f"{org.title()}MSP", id_bytes=certificate)
        self._pb, self._gateway = pb, pb.services.GatewayStub(connection)
        self._creator = identity.SerializeToString()
        self._key = serialization.load_pem_private_key(key, None)

    def _sign(self, message):
        r, s = utils.decode_dss_signature(self._key.sign(message, ec.ECDSA(hashes.SHA256())))
        return utils.encode_dss_signature(r, min(s, P256_ORDER - s))

    def _propose(self, args):
        pb, nonce = self._pb, os.urandom(24)
        tx_id = hashlib.sha256(nonce + self._creator).hexdigest()
        chaincode = {"name": CHAINCODE}
        extension = pb.proposal.ChaincodeHeaderExtension(chaincode_id=chaincode)
        channel = pb.common.ChannelHeader(
            type=pb.common.ENDORSER_TRANSACTION,
            channel_id="mychannel",
            tx_id=tx_id,
            extension=extension.SerializeToString(),
        )
        channel.timestamp.GetCurrentTime()
        author = pb.common.SignatureHeader(creator=self._creator, nonce=nonce)
        header = pb.common.Header(
            channel_header=channel.SerializeToString(), signature_header=author.SerializeToString()
        )
        spec = {"chaincode_id": chaincode, "input": {"args": [arg.encode() for arg in args]}}
        call = pb.chaincode.ChaincodeInvocationSpec(chaincode_spec=spec)
        payload = pb.proposal.ChaincodeProposalPayload(input=call.SerializeToString())
        proposal = pb.proposal.Proposal(
            header=header.SerializeToString(), payload=payload.SerializeToString()
        ).SerializeToString()
        return tx_id, {"proposal_bytes": proposal, "signature": self._sign(proposal)}

    def endorse(self, *args):
        """The request that submits the transaction."""
        tx_id, proposal = self._propose(args)
        names = {"transaction_id": tx_id, "channel_id": "mychannel"}
        request = self._pb.gateway.EndorseRequest(proposed_transaction=proposal, **names)
        envelope = self._gateway.Endorse(request, TIMEOUT_S).prepared_transaction
        envelope.signature = self._sign(envelope.payload)
        return self._pb.gateway.SubmitRequest(prepared_transaction=envelope, **names)

    def submit(self, request):
        """The name of its validation code."""
        pb = self._pb
        self._gateway.Submit(request, TIMEOUT_S)
        question = pb.gateway.CommitStatusRequest(
            transaction_id=request.transaction_id, channel_id="mychannel", identity=self._creator
        ).SerializeToString()
        signed = pb.gateway.SignedCommitStatusRequest(
            request=question, signature=self._sign(question)
        )
        code = self._gateway.CommitStatus(signed, TIMEOUT_S).result
        return pb.transaction.TxValidationCode.Name(code)


@pytest.fixture
def connect(proxied, serve):
    pb = SimpleNamespace(**{name: importlib.import_module(path) for name, path in MODULES.items()})

    def as_user_of(org):
        listener = proxied.peers[org]
        if listener.tls_ca:
            roots = grpc.ssl_channel_credentials(listener.tls_ca.read_bytes())
            connection = grpc.secure_channel(listener.address, roots, CHANNEL_OPTIONS)
        else:
            connection = grpc.insecure_channel(listener.address, CHANNEL_OPTIONS)
        return Application(pb, serve.enter_context(connection), proxied, org)

    return as_user_of


def test_commits_one_of_two_that_conflict(proxied, connect, key):
    application = connect("org1")
    first, second = (application.endorse("increment", key) for _ in range(2))
    assert (application.submit(first), application.submit(second)) == (
        "VALID",
        "MVCC_READ_CONFLICT",
    )
    assert proxied.outcomes() == {
        first.transaction_id: "verified",
        second.transaction_id: "MVCC_READ_CONFLICT",
    }


def test_gets_a_chaincodes_error_and_the_proxys_refusal(proxied, connect, key):
    application = connect("org2")
    error = failure(application.endorse, "refuse", "sold out")
    assert error.code() == grpc.StatusCode.ABORTED
    assert b"sold out" in dict(error.trailing_metadata())["grpc-status-details-bin"]

    error = failure(application.submit, application.endorse("put", key, "linen"))
    assert code_in(error.details()) == ("no_key", "no")
    assert proxied.outcomes() == {}
