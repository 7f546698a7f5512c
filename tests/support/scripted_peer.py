"""A Gateway on grpcio that a test can make misbehave, and that checks the client's signatures.

The sandbox and real Fabric show that the client works. This shows what it does when a peer lies,
stalls or fails at a chosen step.
"""

import hashlib
import threading

import grpc
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from support.grpc_server import GrpcServer
from support.wire import every, field, one

P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
METHODS = ("Evaluate", "Endorse", "Submit", "CommitStatus")


def check_signature(creator, message, signature):
    key = x509.load_pem_x509_certificate(one(creator, 2)).public_key()
    if isinstance(key, ec.EllipticCurvePublicKey):
        key.verify(signature, message, ec.ECDSA(hashes.SHA256()))
        assert utils.decode_dss_signature(signature)[1] <= P256_ORDER // 2
    else:
        key.verify(signature, message)


class Proposal:
    """What an Evaluate or Endorse request asks for."""

    def __init__(self, request):
        self.tx_id = one(request, 1).decode()
        self.channel = one(request, 2).decode()
        self.endorsers = every(request, 4)
        self.header = one(request, 3, 1, 1)
        self.payload = one(request, 3, 1, 2)
        self.creator = one(self.header, 2, 1)
        self.chaincode = one(self.header, 1, 7, 2, 2)
        self.input = one(self.payload, 1)
        self.args = every(one(self.input, 1, 3), 1)
        self.transient = {one(entry, 1): one(entry, 2) for entry in every(self.payload, 2)}
        check_signature(self.creator, one(request, 3, 1), one(request, 3, 2))
        assert self.tx_id == hashlib.sha256(one(self.header, 2, 2) + self.creator).hexdigest()


class ScriptedPeer(GrpcServer):
    """Set the attributes below, or put a function of the call's context in `faults[METHOD]`."""

    def __init__(self, credentials=None):
        self.result = b"done"
        self.validation_code = 0
        self.block = 7
        self.forged = {}  # parts of the endorsed transaction to replace; see _Endorse
        self.faults = {}
        self.calls = []
        self.proposal = None
        handlers = {
            name: grpc.unary_unary_rpc_method_handler(self._serve(name)) for name in METHODS
        }
        options = [("grpc.max_receive_message_length", 100 << 20)]
        super().__init__({"gateway.Gateway": handlers}, 2, credentials, options)

    def _serve(self, name):
        def handle(request, context):
            self.calls.append(name)
            if name in self.faults:
                return self.faults[name](context)
            return getattr(self, f"_{name}")(request)

        return handle

    def _response(self):
        return field(1, 200) + field(3, self.result)

    def _Evaluate(self, request):
        self.proposal = Proposal(request)
        return field(1, self._response())

    def _Endorse(self, request):
        self.proposal = proposal = Proposal(request)
        parts = {
            "header": proposal.header,
            "action_header": one(proposal.header, 2),
            "payload": field(1, proposal.input),
            "actions": 1,
        }
        parts |= {name: forge(proposal) for name, forge in self.forged.items()}
        endorsed = field(1, field(2, field(3, self._response())))
        payload = field(1, parts["payload"]) + field(2, endorsed)
        action = field(1, field(1, parts["action_header"]) + field(2, payload))
        return field(1, field(1, field(1, parts["header"]) + field(2, action * parts["actions"])))

    def _Submit(self, request):
        check_signature(self.proposal.creator, one(request, 3, 1), one(request, 3, 2))
        return b""

    def _CommitStatus(self, request):
        check_signature(one(request, 1, 3), one(request, 1), one(request, 2))
        self.asked_about = one(request, 1, 1).decode()
        return field(1, self.validation_code) + field(2, self.block)


def fail(code, message, *details):
    """A fault that ends the call. Each detail is (address, MSP ID, what that node said)."""

    def fault(context):
        status = field(1, code.value[0]) + field(2, message)
        for address, msp_id, said in details:
            detail = field(1, address) + field(2, msp_id) + field(3, said)
            status += field(
                3, field(1, "type.googleapis.com/gateway.ErrorDetail") + field(2, detail)
            )
        context.set_trailing_metadata([("grpc-status-details-bin", status)])
        context.abort(code, message)

    return fault


def stall(context):
    """A fault that says nothing until the client gives up."""
    ended = threading.Event()
    if context.add_callback(ended.set):
        ended.wait(60)
    return b""
