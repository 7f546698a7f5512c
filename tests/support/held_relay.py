"""A TCP relay on loopback whose traffic a test can hold back, lose or cut."""

import socket
import threading
from contextlib import contextmanager, suppress


class HeldRelay:
    def __init__(self, target, refusing=False):
        self.refusing = refusing  # it hangs up on new connections
        self._near_ends, self._silenced = [], set()
        host, port = target.rsplit(":", 1)
        self._target = (host, int(port))
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._flowing = threading.Event()
        self._flowing.set()
        self._trigger, self.holding = None, threading.Event()
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def silence(self):
        """The connections so far stay open and lose every byte, as when a firewall forgets them."""
        self._silenced = set(self._near_ends)

    def cut(self):
        self.refusing = True
        for near in self._near_ends:
            with suppress(OSError):
                near.shutdown(socket.SHUT_RDWR)

    @contextmanager
    def held_at(self, size):
        """Holds everything back from the moment a client sends that many bytes at once."""
        self._trigger = size
        try:
            yield
        finally:
            self._trigger = None
            self._flowing.set()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                self._near_ends.append(near)
                if self.refusing:
                    near.close()
                    continue
                threading.Thread(target=self._join, args=(near,), daemon=True).start()

    def _join(self, near):
        with near, socket.create_connection(self._target) as far:
            back = threading.Thread(target=self._copy, args=(far, near), daemon=True)
            back.start()
            self._copy(near, far, from_client=True)
            back.join()

    def _copy(self, source, sink, from_client=False):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if from_client and len(data) >= (self._trigger or len(data) + 1):
                    self._flowing.clear()
                    self.holding.set()
                self._flowing.wait()
                if self._silenced.isdisjoint((source, sink)):
                    sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
