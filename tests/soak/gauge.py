"""What a process holds, by the kernel's count and by malloc's."""

import os
import struct
from pathlib import Path

from soak.judge import KIB, Sample
from support.guard import eventually
from support.program import Program

READING = struct.Struct("Q")
OWN_THREADS = 1


class Gauge:
    """For one process at a time, which is started with `env`."""

    def __init__(self, folder, name):
        library = folder / f"{name}-gauge.so"
        source = Path(__file__).with_name("heap_gauge.c")
        Program("cc").ok("-shared", "-fPIC", "-pthread", "-o", library, source)
        self._reading = folder / f"{name}.heap"
        self._reading.write_bytes(READING.pack(0))
        self.env = {
            "LD_PRELOAD": library,
            "HEAP_GAUGE_FILE": self._reading,
            "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0",  # what it caches would count as in use
        }

    def heap_bytes(self):
        """The next reading. Fails if the library was not loaded, as nothing would seem to grow."""
        self._forget()
        return eventually(lambda: READING.unpack(self._reading.read_bytes())[0])

    def _forget(self):
        with self._reading.open("r+b") as mapped:  # never shortened, which would raise SIGBUS
            mapped.write(READING.pack(0))

    def measure(self, pid, callers=0):
        # From the page tables. The figures in `status` can be off by some pages for each core.
        _, *lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        memory = {name: int(amount) * KIB for name, amount, _ in map(str.split, lines)}
        return Sample(
            resident_bytes=memory["Rss:"],
            anonymous_bytes=memory["Anonymous:"] + memory["Swap:"],
            heap_bytes=self.heap_bytes(),
            descriptors=len(os.listdir(f"/proc/{pid}/fd")),
            callers=callers,
            threads=len(os.listdir(f"/proc/{pid}/task")) - OWN_THREADS,
        )
