"""What the scripted gRPC servers share."""

from concurrent.futures import ThreadPoolExecutor

import grpc


class GrpcServer:
    """Serves on loopback while it is entered. `services` is {name: {method: handler}}."""

    def __init__(self, services, threads, credentials=None, options=None):
        handlers = [grpc.method_handlers_generic_handler(*service) for service in services.items()]
        self._server = grpc.server(ThreadPoolExecutor(threads), handlers, options=options)
        port = (
            self._server.add_secure_port("127.0.0.1:0", credentials)
            if credentials
            else self._server.add_insecure_port("127.0.0.1:0")
        )
        self.address = f"127.0.0.1:{port}"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop(None).wait()
