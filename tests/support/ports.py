"""Ports for a program that cannot take port 0, and addresses at which nothing listens.

A port stays free between being given out and being used: these lie below the ones that Linux picks
for port 0 and for outgoing connections, and each pytest worker goes round a share of its own.
"""

import contextlib
import os
import random
import socket

import pytest

PORTS = range(10000, 32000)


def are_free(ports):
    with contextlib.suppress(OSError), contextlib.ExitStack() as probes:
        for port in ports:
            probes.enter_context(socket.socket()).bind(("127.0.0.1", port))
        return True
    return False


class Share:
    def __init__(self, worker, workers):
        size = len(PORTS) // workers
        start = worker % workers * size  # one that replaces a crashed worker has a higher number
        self._ports = PORTS[start : start + size]
        self._next = random.randrange(size)  # apart from another run on this machine, most likely

    def take(self, count):
        """The first of `count` free ports in a row."""
        for _ in range(len(self._ports) // count):
            start = self._next if self._next + count <= len(self._ports) else 0
            self._next = start + count
            if are_free(self._ports[start : self._next]):
                return self._ports[start]
        pytest.fail(f"found no {count} free ports in a row")


OWN_SHARE = Share(
    int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")),
    int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")),
)


def free_port(in_a_row=1):
    return OWN_SHARE.take(in_a_row)
