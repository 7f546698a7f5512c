"""What groups of processes have used, from /proc."""

import contextlib
import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

TICKS_PER_S = os.sysconf("SC_CLK_TCK")
PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")


@dataclass
class Usage:
    """Of the processes in one session, which for CouchDB includes its helpers."""

    cpu_s: float = 0
    resident_bytes: int = 0
    written_bytes: int = 0


def usage_of(sessions: set[int]) -> dict[int, Usage]:
    found = {session: Usage() for session in sessions}
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # the process has just ended
            fields = (folder / "stat").read_text().rpartition(")")[2].split()  # proc(5), from 3 on
            if usage := found.get(int(fields[3])):
                usage.cpu_s += (int(fields[11]) + int(fields[12])) / TICKS_PER_S
                usage.resident_bytes += int(fields[21]) * PAGE_BYTES
                io = dict(line.split(": ") for line in (folder / "io").read_text().splitlines())
                usage.written_bytes += int(io["write_bytes"])
    return found


@dataclass
class Spent:
    """By kind of process."""

    cpu_s: dict[str, float] = field(default_factory=dict)
    memory_mb: dict[str, float] = field(default_factory=dict)
    disk_bytes: dict[str, float] = field(default_factory=dict)


class Meter:
    def __init__(self, kinds: dict[int, str]) -> None:
        """Starts now. `kinds` names the kind of each session."""
        self._kinds = kinds
        self._before = usage_of(set(kinds))

    def read(self) -> Spent:
        spent, counts = Spent(), Counter(self._kinds.values())
        for session, now in usage_of(set(self._kinds)).items():
            kind, before = self._kinds[session], self._before[session]
            for totals, amount in (
                (spent.cpu_s, now.cpu_s - before.cpu_s),
                (spent.memory_mb, now.resident_bytes / 1e6 / counts[kind]),
                (spent.disk_bytes, now.written_bytes - before.written_bytes),
            ):
                totals[kind] = totals.get(kind, 0) + amount
        return spent
