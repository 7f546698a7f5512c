"""What the kernel says about processes, for tests of what is left running."""

import re
from pathlib import Path

from support.program import Program


def running(pid):
    try:
        stat = Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False
    return stat.rpartition(") ")[2][0] != "Z"


def with_descendants(pids):
    found = set()
    for pid in pids:
        found.add(int(pid))
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            try:
                found |= with_descendants(listing.read_text().split())
            except OSError:
                continue  # the thread has just ended
    return found


def listening_addresses(pids):
    """Every TCP and UDP address on which these processes listen."""
    rows = Program("ss").ok("--no-header", "-lntup").stdout.splitlines()
    return {row.split()[4] for row in rows if pids & set(map(int, re.findall(r"pid=(\d+)", row)))}
