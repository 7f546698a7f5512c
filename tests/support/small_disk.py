"""Two ways for a folder to run out of room, and to get it back."""

import contextlib
import resource
import shutil
from pathlib import Path

import pytest

from support.program import Program


class SizeLimit:
    """`ulimit -f`: works everywhere. No file can grow past what the signing log has, and a bit."""

    def __init__(self, folder):
        self.folder = self.seen_from_here = folder
        self.prefix = ()

    @contextlib.contextmanager
    def full(self, pid):
        limit = (self.folder / "signer.db.log").stat().st_size + 100
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (limit, before[1]))
        self.prefix = ("prlimit", f"--fsize={limit}")
        yield
        self.prefix = ()
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


class Tmpfs:
    """A real ENOSPC: 2 MiB, mounted in a namespace that ends with the test."""

    def __init__(self, serve, folder):
        mount = ("unshare", "-rm", "sh", "-ec")
        script = 'mount -t tmpfs -o size=2m none "$0"'
        if not shutil.which("unshare") or Program(*mount)(script, folder).returncode:
            pytest.skip("mounting is not allowed here")
        holder = serve.other(*mount, f"{script}; echo mounted; exec sleep 600", folder)
        holder.wait_for("^mounted")
        pid = holder.process.pid
        self.folder = folder
        self.seen_from_here = Path(f"/proc/{pid}/root{folder}")
        self.prefix = ("nsenter", "-t", pid, "-U", "-m", "--preserve-credentials")

    @contextlib.contextmanager
    def full(self, _pid):
        filler = self.seen_from_here / "filler"
        with pytest.raises(OSError, match="No space"):
            filler.write_bytes(bytes(4 << 20))
        yield
        filler.unlink()
