"""An HTTP proxy on loopback that takes CONNECT, and leads every name to one address."""

import socket
from contextlib import suppress

from support.held_relay import HeldRelay


class ConnectProxy(HeldRelay):
    def __init__(self, target):
        self.answer = b"HTTP/1.1 200 Connection established\r\nVia: test\r\n\r\n"
        self.requests = []  # the lines of each
        super().__init__(target)

    def _join(self, near):
        head = b""
        while not head.endswith(b"\r\n\r\n") and (byte := near.recv(1)):
            head += byte
        self.requests.append(head.decode().splitlines())
        with suppress(OSError):
            near.sendall(self.answer)
        if b" 200 " in self.answer:
            super()._join(near)
        else:
            with near, suppress(OSError):
                near.shutdown(socket.SHUT_WR)
