"""A peer that is put together from the methods of others."""

import grpc

from support.grpc_server import GrpcServer
from support.scripted_ends import OPTIONS

GATEWAY, DELIVER = "gateway.Gateway", "protos.Deliver"
# Left to itself, grpcio cancels calls when over a thousand wait, or when one has waited long.
ROOMY = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.server.max_pending_requests", 100_000),
    ("grpc.server.max_pending_requests_hard_limit", 100_000),
    ("grpc.server_max_unrequested_time_in_server", 600),
]


def relay(start, gateway, blocks):
    """`gateway` maps each method to an address or a handler. `blocks` is an address."""

    def dial(address):
        return start.enter_context(grpc.insecure_channel(address, OPTIONS))

    def unary(name, to):
        method = None if callable(to) else dial(to).unary_unary(f"/{GATEWAY}/{name}")
        return grpc.unary_unary_rpc_method_handler(
            lambda request, context: method(request) if method else to(context)
        )

    def streaming(name):
        method = dial(blocks).stream_stream(f"/{DELIVER}/{name}")
        return grpc.stream_stream_rpc_method_handler(lambda seeks, _: method(seeks))

    services = {
        GATEWAY: {name: unary(name, to) for name, to in gateway.items()},
        DELIVER: {name: streaming(name) for name in ("Deliver", "DeliverFiltered")},
    }
    return start.enter_context(GrpcServer(services, 4, options=OPTIONS + ROOMY)).address
