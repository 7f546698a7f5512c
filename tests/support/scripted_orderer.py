"""An orderer on loopback, in front of a sandbox: that orders what this one takes."""

import grpc

from support.grpc_server import GrpcServer
from support.wire import field, one

SUCCESS, UNAVAILABLE = 200, 503


class ScriptedOrderer(GrpcServer):
    """Answers each Broadcast with `status`. Unless it `orders`, it loses what it takes."""

    def __init__(self, sandbox, tls=None, status=SUCCESS, orders=True):
        self.received, self._status, self._orders = [], status, orders
        self._sandbox = grpc.insecure_channel(sandbox)
        methods = {"Broadcast": self._broadcast, "Deliver": self._deliver}
        methods = {name: grpc.stream_stream_rpc_method_handler(f) for name, f in methods.items()}
        pair = tls and grpc.ssl_server_credentials([(tls.key_pem(), tls.certificate_pem)])
        super().__init__({"orderer.AtomicBroadcast": methods}, 8, pair)

    def __exit__(self, *_):
        super().__exit__()
        self._sandbox.close()

    def _broadcast(self, envelopes, _context):
        for envelope in envelopes:
            self.received.append(envelope)
            if self._status == SUCCESS and self._orders:
                header = one(envelope, 1, 1, 1)
                request = field(1, one(header, 5)) + field(2, one(header, 4)) + field(3, envelope)
                self._sandbox.unary_unary("/gateway.Gateway/Submit")(request)
            yield field(1, self._status) + field(2, "" if self._status == SUCCESS else "no leader")

    def _deliver(self, requests, context):
        blocks = self._sandbox.stream_stream("/protos.Deliver/Deliver")(iter([next(requests)]))
        context.add_callback(blocks.cancel)
        try:
            yield from blocks
        except grpc.RpcError:
            context.cancel()


def configuration(addresses, consensus="etcdraft", tls_root=b"", per_organisation=True):
    """The envelope of a configuration block, with only what says where the orderers are."""

    def entry(number, key, content):
        return field(number, field(1, key) + field(2, content))

    def value(key, content):
        return entry(3, key, field(2, content))

    listed = b"".join(field(1, address) for address in addresses)
    organisation = value("MSP", field(2, field(1, "OrdererMSP") + field(9, tls_root)))
    organisation += value("Endpoints", listed) if per_organisation else b""
    orderer = entry(2, "OrdererOrg", organisation) + value("ConsensusType", field(1, consensus))
    channel = entry(2, "Orderer", orderer)
    channel += b"" if per_organisation else value("OrdererAddresses", listed)
    header = field(1, field(1, 1) + field(4, "mychannel"))
    return field(1, field(1, header) + field(2, field(1, field(2, channel)))) + field(2, "none")
